"""Floats that neither overflow nor underflow.

A wide number m * 2**e is kept as the complex number m + ei. A plain float is then a wide number too, and
numpy moves both kinds about alike. An operation gives plain floats whenever they can hold its result.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

_TINIEST, _LARGEST = np.finfo(float).smallest_subnormal, np.finfo(float).max
_PLAIN_EXPONENT = 1000


def is_wide(value: Any) -> bool:
    return bool(getattr(value, "dtype", None) == np.complex128)


def of(number: Fraction) -> Any:
    exponent = number.numerator.bit_length() - number.denominator.bit_length()
    if abs(exponent) < _PLAIN_EXPONENT:
        return float(number)
    return np.complex128(float(number / Fraction(2) ** exponent), exponent)


def _parts(value: Any) -> tuple[Any, Any]:
    """The mantissa and the exponent, which is 0 for zero, infinity and NaN."""
    mantissa, exponent = np.frexp(np.real(value).astype(float) if np.ndim(value) else float(np.real(value)))
    return mantissa, np.where(np.isfinite(mantissa) & (mantissa != 0), exponent + np.imag(value), 0)


def _scaled(mantissa: Any, exponent: Any) -> Any:
    return np.ldexp(mantissa, np.clip(exponent, -3000, 3000).astype(np.int32))


def _joined(mantissa: Any, exponent: Any) -> Any:
    number = np.empty(np.broadcast(mantissa, exponent).shape, complex)
    number.real, number.imag = mantissa, exponent
    mantissa, exponent = _parts(number)
    return _scaled(mantissa, exponent) if (abs(exponent) < _PLAIN_EXPONENT).all() else number


@np.errstate(all="ignore")
def narrowed(value: Any) -> Any:
    """The nearest float that has the same sign, and is zero or infinite only if the value is."""
    if not is_wide(value):
        return value
    mantissa, exponent = _parts(value)
    size = np.clip(abs(_scaled(mantissa, exponent)), _TINIEST, _LARGEST)
    return np.where(exponent == 0, mantissa, np.copysign(size, mantissa))


def _add(a: Any, b: Any) -> Any:
    (m, e), (n, f) = _parts(a), _parts(b)
    top = np.where(m == 0, f, np.where(n == 0, e, np.maximum(e, f)))
    return _joined(_scaled(m, e - top) + _scaled(n, f - top), top)


def _multiply(a: Any, b: Any) -> Any:
    (m, e), (n, f) = _parts(a), _parts(b)
    return _joined(m * n, e + f)


def _divide(a: Any, b: Any) -> Any:
    (m, e), (n, f) = _parts(a), _parts(b)
    return _joined(m / n, e - f)


def _subtract(a: Any, b: Any) -> Any:
    return _add(a, _multiply(-1.0, b))


def _log2(a: Any) -> Any:
    mantissa, exponent = _parts(a)
    return np.where(abs(exponent) < _PLAIN_EXPONENT, np.log2(narrowed(a)), np.log2(mantissa) + exponent)


def _exp2(a: Any) -> Any:
    whole = np.where(np.isfinite(a), np.floor(a), 0)
    return _joined(np.exp2(a - whole), whole)


def _absolute(a: Any) -> Any:
    return _joined(abs(np.real(a)), np.imag(a))


def _power(a: Any, b: Any) -> Any:
    plain = np.float_power(narrowed(a), b := narrowed(b))
    size = _exp2(np.where(b == 0, 0, _log2(_absolute(a)) * b))
    power = _multiply(np.float_power(np.sign(np.real(a)), b), size)
    # Where floats can hold the base and the power, theirs is the more accurate.
    fits = (abs(_parts(a)[1]) < _PLAIN_EXPONENT) & (abs(_parts(size)[1]) < _PLAIN_EXPONENT)
    return np.where(fits, plain, power)


def _compared(relation: np.ufunc) -> Callable[[Any, Any], Any]:
    def compare(a: Any, b: Any) -> Any:
        difference = np.real(_subtract(a, b))
        return np.where(np.isnan(difference), relation(np.real(a), np.real(b)), relation(difference, 0))

    return compare


def _extreme(relation: np.ufunc) -> Callable[[Any, Any], Any]:
    return lambda a, b: np.where(_compared(relation)(a, b) | np.isnan(a), a, b)


_WIDE: dict[Callable[..., Any], Callable[..., Any]] = {
    np.add: _add,
    np.subtract: _subtract,
    np.multiply: _multiply,
    np.divide: _divide,
    np.float_power: _power,
    np.abs: _absolute,
    np.log2: _log2,
    np.where: np.where,
    np.negative: lambda a: _multiply(-1.0, a),
    np.sqrt: lambda a: _power(a, 0.5),
    np.log: lambda a: _log2(a) * np.log(2),
    np.exp: lambda a: _exp2(narrowed(a) / np.log(2)),
    np.minimum: _extreme(np.less),
    np.maximum: _extreme(np.greater),
    **{f: _compared(f) for f in (np.less, np.less_equal, np.greater, np.greater_equal, np.equal)},
}


def apply(function: Callable[..., Any], *arguments: Any) -> Any:
    """A function of numpy on plain or wide numbers. One that has no wide form gets the nearest floats."""
    if not any(map(is_wide, arguments)):
        try:
            with np.errstate(over="raise", under="raise"):
                return function(*arguments)
        except FloatingPointError:
            pass
    with np.errstate(all="ignore"):
        return _WIDE[function](*arguments) if function in _WIDE else function(*map(narrowed, arguments))


def is_strained(function: Callable[..., Any], result: Any, *arguments: Any) -> bool:
    """Whether the function has no wide form, and one was needed for this result."""
    return function not in _WIDE and (any(map(is_wide, arguments)) or bool(np.isinf(result).any()))


def accumulate(combine: np.ufunc, cells: Any) -> Any:
    """The running totals along the first axis."""
    if not is_wide(cells):
        try:
            with np.errstate(over="raise", under="raise"):
                return combine.accumulate(cells, axis=0)
        except FloatingPointError:
            pass
    span = 1
    while span < len(cells):
        cells = np.concatenate([cells[:span], apply(combine, cells[:-span], cells[span:])])
        span *= 2
    return cells


def total(combine: np.ufunc, cells: Any) -> Any:
    """The total along the first axis."""
    if not is_wide(cells):
        try:
            with np.errstate(over="raise", under="raise"):
                return combine.reduce(cells, axis=0)
        except FloatingPointError:
            pass
    return accumulate(combine, cells)[-1]
