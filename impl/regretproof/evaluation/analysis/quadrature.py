"""Integrals and series in floats. They only guide a search, and say so when they are rough."""

import math
from collections.abc import Callable
from itertools import count, pairwise
from typing import Protocol

from regretproof.evaluation.outcomes import OutOfWork, Undecided

Function = Callable[[float], float]

_ROUGH, _USELESS = 1e-9, 0.05  # relative errors
_SETTLED = 1e-6  # between two grids; the finer one then has about the square of this as its error
_HALVINGS = 4
_REACH, _FAR_REACH = 3.25, 4.0  # of the grids, whose points then come within 1e-17 of an end, or go to 1e18
_FIRST_TERMS = 24
_GREGORY = (1 / 2, -1 / 12, 1 / 24, -19 / 720, 3 / 160, -863 / 60480, 275 / 24192, -33953 / 3628800)
_NEGLIGIBLE = 1e-17


class Guessing(Protocol):
    guessed: bool


class Diverges(Exception):
    pass


def _judged(cells: Guessing, value: float, error: float, size: float) -> float:
    if not error <= _USELESS * size:
        raise Undecided("a sum or an integral is not known well enough")
    cells.guessed |= error > _ROUGH * size
    return value


def _on_a_grid(height: Function, low: float, high: float) -> tuple[float, float, float]:
    """The trapezoid rule on ever finer grids: the integral, its error, and the integral of its size."""
    step, total, size, before, change = 0.5, 0.0, 0.0, math.inf, math.inf
    for level in range(_HALVINGS + 1):
        places = range(math.ceil(low / step), math.floor(high / step) + 1)
        heights = [height(place * step) for place in places if not level or place % 2]
        total, size = total + sum(heights), size + sum(map(abs, heights))
        change, before = abs(total * step - before), total * step
        if change <= _SETTLED * size * step:
            return before, 0.0, size * step
        step /= 2
    return before, change, size * step * 2


def _or_zero(function: Function, x: float) -> float:
    """Far out, floats cannot hold a factor of a function that falls fast."""
    try:
        return function(x)
    except OutOfWork:
        raise
    except OverflowError:
        return 0.0


def integral(cells: Guessing, function: Function, low: float, high: float) -> float:
    """By Takahasi and Mori's substitution, which crowds the points towards the ends."""
    function(low), function(high)

    def height(t: float) -> float:
        share = 1 / (1 + math.exp(math.pi * abs(math.sinh(t))))
        x = low + (high - low) * share if t < 0 else high - (high - low) * share
        return _or_zero(function, x) * share * (1 - share) * math.pi * math.cosh(t) * (high - low)

    return _judged(cells, *_on_a_grid(height, -_REACH, _REACH))


def _beyond(function: Function, low: float, unit: float) -> tuple[float, float, float]:
    """As `_on_a_grid`, from `low` to infinity."""
    sizes = []
    for power in (*range(-1, 6), 9, 12, 18):
        try:
            sizes.append((abs(function(low + unit * 10.0**power)) * 10.0**power, power))
        except OutOfWork:
            raise
        except OverflowError:
            break
    if len(sizes) > 1 and sizes[-1][0] > max(sizes[-2][0] * 0.99, 0):
        raise Diverges
    if sizes and max(sizes)[0]:
        unit *= 10.0 ** min(max(sizes)[1], 5)  # where most of the area is

    def height(t: float) -> float:
        offset = unit * math.exp(math.pi / 2 * math.sinh(t))
        return _or_zero(function, low + offset) * offset * math.pi / 2 * math.cosh(t)

    value, error, size = _on_a_grid(height, -_FAR_REACH + 0.5, _FAR_REACH)
    return value, error + abs(height(_FAR_REACH)), size


def improper(cells: Guessing, function: Function, low: float) -> float:
    function(low)
    return _judged(cells, *_beyond(function, low, 1.0))


def _first_member(term: Callable[[int], float]) -> int:
    """Where the terms begin, if the first few are 0, as they are below a filter."""
    low = _FIRST_TERMS - 1
    high = next((2**power for power in range(5, 24) if _or_zero(term, 2**power)), None)  # type: ignore[arg-type]
    while high and high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if term(middle) else (middle, high)
    return high or 0


def _first_terms(term: Callable[[int], float], start: int, most: int) -> tuple[list[float], bool]:
    """And whether the later ones are negligible."""
    terms: list[float] = []
    for index in count(start):
        try:
            terms.append(term(index))
        except OutOfWork:
            raise
        except OverflowError:
            if len(terms) > 1 and abs(terms[-1]) > abs(terms[-2]) > 1:
                raise Diverges from None
            if not terms:
                raise
            return terms, True
        if len(terms) >= most:
            break
    return terms, max(map(abs, terms[-4:])) <= _NEGLIGIBLE * sum(map(abs, terms))


def series(cells: Guessing, term: Callable[[float], float]) -> float:
    """The first terms, and the integral of the others with Gregory's corrections."""
    start, most = 0, _FIRST_TERMS + len(_GREGORY)
    terms, is_complete = _first_terms(term, start, most)
    if not any(terms) and (start := _first_member(term)):
        terms, is_complete = _first_terms(term, start, most)
    if is_complete:
        return math.fsum(terms)
    total, size, last = math.fsum(terms[:_FIRST_TERMS]), sum(map(abs, terms)), terms[_FIRST_TERMS:]
    if all(a * b < 0 for a, b in pairwise(last)):
        if abs(last[-1]) >= abs(last[0]) and abs(_or_zero(term, start + 1000)) >= abs(last[-1]):
            raise Diverges
        sums = [math.fsum(terms[: _FIRST_TERMS + n]) for n in range(len(last) + 1)]
        while len(sums) > 2:
            sums = [(a + b) / 2 for a, b in pairwise(sums)]
        return _judged(cells, sum(sums) / 2, abs(sums[0] - sums[1]), size)
    try:
        area, error, beyond = _beyond(term, float(start + _FIRST_TERMS), _FIRST_TERMS)
    except (TypeError, ValueError):  # the terms have no values between the integers
        terms, is_complete = _first_terms(term, start, 8 * most)
        return _judged(cells, math.fsum(terms), 0 if is_complete else abs(terms[-1]) * len(terms), size)
    for weight in _GREGORY:
        correction, last = weight * last[0], [b - a for a, b in pairwise(last)]
        total += correction
    return _judged(cells, total + area, error + abs(correction), size + beyond)


def far_value(function: Callable[[int], float]) -> float:
    """A guess at the limit."""
    return _or_zero(function, 10**9)  # type: ignore[arg-type]
