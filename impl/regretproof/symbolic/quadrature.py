"""Integrals and series by mpmath, as a second opinion. Their errors are only estimated, and generously."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from mpmath.ctx_mp import MPContext

_MP = MPContext()
_MP.dps = 20
_SAFETY, _LEAST_ERROR = 1000, 1e-12
_STARTS = (6, 12)  # of the terms that are extrapolated
_FAR = (10**6, 10**9)
_NEGLIGIBLE = 1e-200

Function = Callable[[Fraction], Any]  # gives a fraction or an interval
Estimate = tuple[Any, Any]  # a value and its error


def _in_floats(function: Function) -> Callable[[Any], Any]:
    def at(x: Any) -> Any:
        mantissa, exponent = _MP.mpf(abs(x)).man_exp
        value = function(int(_MP.sign(x)) * int(mantissa) * Fraction(2) ** exponent)
        if isinstance(value, Fraction):
            return _MP.mpf(value.numerator) / value.denominator
        return _MP.mpf(value.mid.a)

    return at


def _estimate(value: Any, error: Any) -> Estimate:
    return value, _SAFETY * error + _LEAST_ERROR * abs(value)


def diverges(function: Function) -> bool:
    """Whether it seems to keep its sign, and to fall no faster than 1 / x."""
    near, far = (x * _in_floats(function)(x) for x in _FAR)
    return bool(near * far > 0 and abs(far) > 0.999 * abs(near))


def integral(function: Function, start: Any, end: Any | None) -> Estimate:
    """The ends are fractions or intervals, and None stands for infinity."""
    low = _in_floats(lambda _: start)(0)
    at = _in_floats(function)
    if end is not None:
        points = [low, _in_floats(lambda _: end)(0)]
    else:  # a function that falls fast cannot be evaluated very far out
        last = next((low + far for far in (1000, *_FAR) if abs(at(low + far)) < _NEGLIGIBLE), _MP.inf)
        points = [low, low + 1, low + 10, low + 100, last]
    return _estimate(*_MP.quad(at, points, error=True, maxdegree=5))


def series(function: Function) -> Estimate | None:
    """None if the terms begin or end too late to be extrapolated."""
    at = _in_floats(function)
    if len({not at(2**power) for power in range(3, 24, 2)}) > 1:
        return None
    first, second = (_MP.fsum(map(at, range(n))) + _MP.nsum(at, [n, _MP.inf], method="r+l") for n in _STARTS)
    return _estimate(second, abs(second - first))
