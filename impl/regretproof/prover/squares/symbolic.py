"""Finds a certificate whose weights are rational functions of the parameters.

A solver in floats takes no symbols, but it can tell at a few points whether a guess still leaves a
certificate. The guesses are those of a proof by hand: a fact is not needed, a term cancels, or a weight
makes a discriminant as small as it can be.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations

from regretproof.prover.limits import Limit
from regretproof.prover.squares.families import Affine, Entry, Family, Variable, mixed
from regretproof.prover.squares.ratios import Point
from regretproof.prover.squares.rounding import Spend, solved, unused


def failure(family: Family, points: Sequence[Point], spend: Spend) -> Point | None:
    """One of the points at which no member is a certificate."""
    for point, there in family.sampled(points):
        spend(1)
        if not (solved(there, spend) if family.free else there.is_certificate()):
            return point
    return None


def _spare(family: Family, points: Sequence[Point], spend: Spend) -> list[Affine]:
    found = [
        unused(there, centre, spend)
        for _, there in family.sampled(points)
        if (centre := solved(there, spend))
    ]
    return [{j: family.program.one} for j in family.weights if found and all(j in each for each in found)]


def _discriminants(family: Family) -> Iterator[Affine]:
    """The derivatives of each minor of size 2."""
    for block, size in enumerate(family.program.sizes):
        for k, m in combinations(range(size), 2):
            a, b, c = (family.values[Entry(block, *place)] for place in ((k, k), (k, m), (m, m)))
            for v in family.free:
                parts = ((a.get(v), c), (c.get(v), a), (b[v] * -2 if v in b else None, b))
                yield mixed((slope, value) for slope, value in parts if slope)


def _guesses(family: Family) -> Iterator[list[Affine]]:
    one = family.program.one
    entries = [variable for variable in family.values if isinstance(variable, Entry)]
    diagonal = [each for each in entries if each.row == each.column]
    off_diagonal = [each for each in entries if each.row != each.column]
    variables: list[Variable] = [*reversed(family.weights), *diagonal, *off_diagonal]
    for variable in variables:
        yield [{variable: one}]
    for each in off_diagonal:
        for k in sorted({each.row, each.column}):
            for way in (1, -1):
                yield [{Entry(each.block, k, k): one, each: one * way}]


def _narrowed(family: Family, points: list[Point], spend: Spend) -> Family | None:
    """Keeps each guess that leaves a certificate at these points."""

    def narrow(equations: list[Affine]) -> bool:
        nonlocal family
        spend(2)
        guess = family.where(equations)
        if guess is None or len(guess.free) == len(family.free):
            return False
        if (point := failure(guess, points, spend)) is not None:
            points.sort(key=lambda other: other is not point)
            return False
        family = guess
        return True

    if len(family.free) > 2:
        narrow(_spare(family, points, spend))
    for equations in _guesses(family):
        if family.free:
            narrow(equations)
    while family.free:
        # Where nothing else decides, as between equations that repeat each other, a weight may be zero.
        last_resorts: list[Affine] = [{variable: family.program.one} for variable in family.free]
        if not any(narrow([equation]) for equation in (*_discriminants(family), *last_resorts)):
            return None
    return family


def certificate(family: Family, points: Sequence[Point], spend: Spend) -> Family | None:
    """A member that is a certificate at all the points. One at which a try fails guides the next."""
    guides = list(points[:2])
    while failure(family, guides, spend) is None:
        member = _narrowed(family, guides, spend)
        if member is None or (point := failure(member, points, spend)) is None:
            return member
        guides.insert(0, point)
        if not Limit.GUIDING_POINTS.allows(len(guides)):
            break
    return None
