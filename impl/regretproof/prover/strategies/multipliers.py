"""Lagrange multipliers for a pointwise inequality, from a linear programme on sampled numbers.

They are only a suggestion: the inequality that they give is then proved like any other.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import isfinite
from random import Random
from typing import NamedTuple

import z3

from regretproof.evaluation.floats import approximate
from regretproof.logic.terms import BOOL, INT, REAL, Term
from regretproof.prover.algebra.polynomials import total
from regretproof.prover.context import Context, remembered
from regretproof.prover.formulas import indicator
from regretproof.prover.limits import Limit
from regretproof.prover.signs.known_facts import instances_for
from regretproof.prover.signs.of_terms import sign

_TOLERANCE = 1e-6
_DENOMINATORS = (1, 2, 3, 4, 6, 8, 16)


class Direction(NamedTuple):
    """A term whose total is known not to be negative, so that a multiple can be taken from each point."""

    term: Term
    is_free: bool  # whether the total is 0, so that the multiple may be negative


def _leaves(term: Term) -> Iterator[Term]:
    """The outermost parts that are no function of numbers."""
    if term.op == "apply" or any(arg.inputs or arg.sort not in (BOOL, INT, REAL) for arg in term.args):
        yield term
    else:
        yield from (leaf for arg in term.args for leaf in _leaves(arg))


def _draw(leaf: Term, random: Random) -> float:
    if leaf.sort is not REAL:
        return random.randrange(2 if leaf.sort is BOOL else 6)
    size = random.choice([random.random(), random.random(), random.lognormvariate(0, 1)])
    return random.choice([size, -size])


def _samples(context: Context, terms: Sequence[Term]) -> Iterator[dict[Term, float]]:
    """Values for the terms' leaves, which meet the inequalities that are known of them."""
    own = dict.fromkeys(leaf for term in terms for leaf in _leaves(term))
    about = (
        *instances_for(context, list(own), (), sparingly=True),
        *(sign(context, x).fact for x in own if REAL.accepts(x.sort)),
    )
    claims = dict.fromkeys(fact.claim for fact in (*context.ground, *about) if fact.claim.op in ("le", "lt"))
    known = {claim: set(_leaves(claim)) for claim in claims if not own.keys().isdisjoint(_leaves(claim))}
    leaves = list(dict.fromkeys([*(leaf for claim in known for leaf in _leaves(claim)), *own]))
    random = Random(0)
    for _ in range(Limit.SAMPLES.most):
        values: dict[Term, float] = {}
        for leaf in leaves:
            ready = [claim for claim, needs in known.items() if leaf in needs and needs <= {*values, leaf}]
            draws = (values | {leaf: _draw(leaf, random)} for _ in range(Limit.DRAWS.most))
            met = next((each for each in draws if all(approximate(indicator(c), each) for c in ready)), None)
            if met is None:
                break
            values = met
        else:
            yield values


def _rows(context: Context, terms: Sequence[Term]) -> Iterator[list[float]]:
    """The terms' values at each sample, scaled so that the largest is 1."""
    for values in _samples(context, terms):
        row = [x for term in terms if (x := approximate(term, values)) is not None and isfinite(x)]
        if len(row) == len(terms) and any(row):
            yield [x / max(map(abs, row)) for x in row]


def _is_met(row: Sequence[float], multipliers: Sequence[Fraction]) -> bool:
    return row[0] + _TOLERANCE >= sum(x * m for x, m in zip(row[1:], multipliers, strict=True))


def _smallest(rows: Sequence[Sequence[float]], directions: Sequence[Direction]) -> list[Fraction] | None:
    """The multipliers of least total size that meet every row."""
    context = z3.Context()
    programme = z3.Optimize(ctx=context)
    programme.set(rlimit=Limit.LINEAR_EFFORT.most)
    ups, downs = ([z3.Real(f"{way}{n}", context) for n in range(len(directions))] for way in ("up", "down"))
    for up, down, each in zip(ups, downs, directions, strict=True):
        programme.add(up >= 0, down >= 0 if each.is_free else down == 0)
    for first, *others in rows:
        taken = [(up - down) * round(x / _TOLERANCE) for x, up, down in zip(others, ups, downs, strict=True)]
        programme.add(z3.Sum(taken) <= round(first / _TOLERANCE) + 2 * len(directions))
    programme.minimize(z3.Sum([*ups, *downs]))
    if programme.check() != z3.sat:
        return None
    model = programme.model()
    return [model.eval(up - down, True).as_fraction() for up, down in zip(ups, downs, strict=True)]


@remembered()
def combination(context: Context, body: Term, *directions: Direction) -> Term | None:
    """Simple multiples of the directions whose sum seems to stay below the body; None if 0 does, or none."""
    context.session.spend(200)
    rows = list(_rows(context, [body, *(each.term for each in directions)]))
    found = _smallest(rows, directions) if any(row[0] < -_TOLERANCE for row in rows) else None
    for denominator in _DENOMINATORS:
        rounded = [Fraction(round(value * denominator), denominator) for value in found or ()]
        if found and all(_is_met(row, rounded) for row in rows):
            return total([each.term * m for each, m in zip(directions, rounded, strict=True) if m])
    return None
