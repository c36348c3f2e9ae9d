"""Tries the ways to find a certificate, the cheapest first."""

from collections.abc import Callable, Iterator, Sequence

from regretproof.prover.squares import scaling
from regretproof.prover.squares.families import Family, Program
from regretproof.prover.squares.parameters import Parameters
from regretproof.prover.squares.ratios import Point


def _is_hopeful(family: Family) -> bool:
    """False if a sign that no choice can change is wrong."""
    if family.free:
        fixed = (value for value in family.signed() if list(value) == [None])
        return all(value[None] >= 0 for value in fixed)
    return family.is_certificate()


def certificates(
    program: Program, parameters: Parameters, points: Sequence[Point], spend: Callable[[int], None]
) -> Iterator[Family]:
    """Families of one member, whose signs are right at the points, or at least seem so."""
    if not points:
        return
    spend(len(program.columns) // 4)
    sample = program.at(points[0]).solutions()
    if sample is None or not _is_hopeful(sample):
        return
    if not sample.free:
        yield from filter(None, [program.solutions()])
        return
    # Clarabel takes long to import, and many goals leave no choice for it to make.
    from regretproof.prover.squares import rounding, symbolic

    if units := scaling.units_of(program, parameters.variables):
        at_one = program.at(parameters.ones).solutions()
        if member := at_one and rounding.certificate(at_one, spend):
            yield scaling.rescaled(program, member, units)
        if not parameters.atoms:
            return
    if rounding.solved(sample, spend) and (family := program.solutions()):
        yield from filter(None, [symbolic.certificate(family, points, spend)])
