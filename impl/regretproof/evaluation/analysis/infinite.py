"""Series, integrals up to infinity, and limits. Each needs a bound that holds from some start on."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import pairwise

from flint import arb, ctx

from regretproof.evaluation.analysis.curves import Pass, has_value_everywhere, nodes, settled
from regretproof.evaluation.analysis.exponentials import Exponentials
from regretproof.evaluation.analysis.growth import Growth
from regretproof.evaluation.analysis.integrals import Integrand
from regretproof.evaluation.numbers import Number, ball, midpoint, sign
from regretproof.evaluation.outcomes import TooLong, Undecided
from regretproof.evaluation.values import Value

_FIRST_START, _STRIDE = 4, 4
_LAST_START = 2**40
_TERMS_PER_BIT = 8  # of the precision; a series is added up so far, unless its tail has no bound by then
_GROWTH_COST = 30  # for each operation, beside a step of plain evaluation
_PROBES = 16


def _from_each_start(walk: Pass, curve: Value, first: int, is_whole: bool) -> Iterator[tuple[Growth, Value]]:
    """The settled curve from ever later starts, where it is known to have a value."""
    start, size = max(first, _FIRST_START), len(list(nodes(curve)))
    for _ in range(_LAST_START.bit_length() // 2):
        walk.spend(_GROWTH_COST * size)
        growth = Growth(start, is_whole)
        try:
            plain = settled(curve, growth.sign)
            growth.parts(plain)
        except TooLong:
            raise
        except Undecided:
            pass
        else:
            yield growth, plain
        start *= _STRIDE


def _tail(walk: Pass, curve: Value, first: int, is_whole: bool) -> tuple[int, Number | None, Value]:
    """A start, the series or integral from there on or None if that diverges, and the curve there."""
    forms, best = Exponentials(walk.numbers, is_whole), None
    for growth, plain in _from_each_start(walk, curve, first, is_whole):
        start, terms = growth.start, forms.of(plain)
        if terms is not None and (decays := forms.decays(terms)) is not None:
            if not decays:
                return start, None, plain
            if is_whole:
                return start, forms.series(terms, start), plain
            return start, walk.numbers.neg(forms.value(forms.antiderivative(terms), start)), plain
        with suppress(Undecided):
            if growth.diverges(plain):
                return start, None, plain
        with suppress(Undecided):
            if (rest := growth.tail(plain)).is_finite():
                best = start, rest, plain
        is_far = is_whole and start * _STRIDE > _TERMS_PER_BIT * ctx.prec
        if best and (is_far or best[1].rad() < arb(2) ** -(ctx.prec // 2 + 8)):
            break
    if best is None:
        raise Undecided("a tail has no known bound")
    return best


def series(walk: Pass, curve: Value, at: Callable[[int], Number]) -> Number | None:
    """None if it diverges."""
    for index in range(_FIRST_START):  # a term with no value is most often among the first
        at(index)
    try:
        start, rest, _ = _tail(walk, curve, 0, is_whole=True)
    except Undecided:
        for index in range(_PROBES):
            at(index)
        raise
    first = walk.numbers.total(map(at, walk.span(0, start)))
    return None if rest is None else walk.numbers.add(first, rest)


def improper(integrand: Integrand, low: Number) -> Number | None:
    """None if it diverges."""
    walk, first = integrand.walk, int(midpoint(ball(low).upper())) + 2
    integrand.at(low)
    start, rest, plain = _tail(walk, integrand.curve, first, is_whole=False)
    if any(node.op == "floor" for node in nodes(plain)):
        raise TooLong("a function is not known to be continuous")
    # Arb is quick where the ends are in proportion to each other.
    points, later = [low], max(first, _FIRST_START)
    while later <= start:
        points, later = [*points, later], later * _STRIDE
    pieces = [piece for ends in pairwise(points) for piece in integrand.pieces(*ends)]
    if integrand.has_jumps(pieces) and not ((line := integrand.forms.line(plain)) and sign(line[0]) == 0):
        raise TooLong("a function with a jump is not known to be monotone")
    return None if rest is None else walk.numbers.add(integrand.area(pieces), rest)


def limit(walk: Pass, curve: Value, at: Callable[[int], Number], is_whole: bool) -> Number | None:
    """None if the curve grows beyond every bound. It must have values at the earlier points too."""
    for growth, plain in _from_each_start(walk, curve, 0, is_whole):
        with suppress(Undecided):
            found = growth.limit(plain)
            break
    else:
        raise Undecided("a limit is not known")
    for index in walk.span(0, growth.start if is_whole else 0):
        at(index)
    if not is_whole and not has_value_everywhere(curve):
        raise TooLong("a function is not known to have a value everywhere")
    return found
