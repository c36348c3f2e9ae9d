"""Facts that tie together sums, or products, of one sequence over other ranges or in another order."""

from collections.abc import Iterator
from itertools import permutations

from regretproof.logic.algebra import is_arithmetic
from regretproof.logic.substitution import function_of
from regretproof.logic.terms import INT, ONE, Symbol, Term, subterms, term_cache
from regretproof.prover.algebra.atoms import is_series
from regretproof.prover.algebra.constraints import normal_indices
from regretproof.prover.algebra.polynomials import Stuck, factors_of, monomial_term, polynomial, times
from regretproof.prover.context import Context, remembered
from regretproof.prover.facts import Fact
from regretproof.prover.limits import Limit
from regretproof.prover.normal.core import normal_poly
from regretproof.prover.normal.domains import Domain, body_at
from regretproof.prover.operator_kinds import RANGE_TOTALS
from regretproof.prover.saturation.blackboard import Blackboard
from regretproof.prover.saturation.thresholds import cut_at_threshold
from regretproof.prover.signs.side_conditions import by_lemma

_MEANS = ("integral", "expect")


@remembered(())
def _splits(context: Context, first: Term, second: Term) -> list[Fact | None]:
    (a, b, f), (c, d, _) = first.args, second.args
    triples = [(a, b, d), (a, c, d), (a, c, b)]
    name = f"{first.op}_split"
    return [by_lemma(context, name, a=x, k=y, b=z, f=f) for x, y, z in triples if y is not x and y is not z]


@remembered(())
def _reindexed(context: Context, first: Term, second: Term) -> list[Fact | None]:
    """The first, shifted or reversed so that it has the body of the second."""
    (a, b, f), (c, d, g) = first.args, second.args
    shifts = dict.fromkeys(polynomial(shift, False).term for shift in (c - a, d - b, ONE, -ONE))
    moves = [("shift", shift) for shift in shifts if shift.symbols or shift.data]
    moves += [("reflect", polynomial(pivot - 1, False).term) for pivot in dict.fromkeys((a + d, b + c))]
    for name, k in moves:
        fact = by_lemma(context, f"{first.op}_{name}", a=a, b=b, f=f, k=k)
        try:
            atoms = normal_poly(context, fact.right)[0].atoms if fact else ()
        except Stuck:
            continue
        if any(atom.op == first.op and atom.args[2] is g for atom in atoms):
            return [fact]
    return []


@remembered()
def _telescoped(context: Context, later: Term, earlier: Term) -> Fact | None:
    """The difference of the two sums, if the first's term at i is the second's at i + 1."""
    a, b, f = earlier.args
    i = context.fresh(INT)
    is_next = normal_indices(body_at(later, i())).right is normal_indices(body_at(earlier, i() + 1)).right
    return by_lemma(context, "sum_telescope", a=a, b=b, f=f) if is_next else None


@term_cache
def _functions_and_offsets(body: Term) -> tuple[list[str], set[Term]]:
    parts = [t for t in subterms(body) if t.loose and t.args]
    kinds = sorted(f"{t.op} {t.data}" for t in parts if not is_arithmetic(t))
    return kinds, {t for t in parts if t.op == "add" and t.sort is INT}


def _could_be_reindexed(first: Term, second: Term) -> bool:
    """Whether the two use the same functions, and differ in their ranges or in an offset."""
    kinds, offsets = zip(*(_functions_and_offsets(each.args[2]) for each in (first, second)), strict=True)
    has_moved = first.args[:2] != second.args[:2] or offsets[0] != offsets[1]
    return kinds[0] == kinds[1] and has_moved and first.args[2].size >= second.args[2].size


def _without_offset(context: Context, series: Term) -> Iterator[Fact | None]:
    """The library states a series in i, and a goal may have it in i + 1."""
    a, b, f = series.args
    offsets = {
        t.args[1] for t in subterms(f) if t.op == "add" and [arg.op for arg in t.args] == ["bound", "number"]
    }
    if len(offsets) == 1:
        yield by_lemma(context, f"{series.op}_shift", a=a, b=b, f=f, k=offsets.pop())


@remembered()
def _exchanged(context: Context, outer: Term) -> Fact | None:
    """A sum of means is the mean of the sums. The outer term may be either."""
    first = Symbol("#first", outer.args[-1].inputs[0])
    factors = factors_of(body_at(outer, first()))
    kinds = _MEANS if outer.op == "sum" else ("sum",)
    inner = next((factor for factor, power in factors if factor.op in kinds and power == 1), None)
    if inner is None or any(first in arg.symbols for arg in inner.args[:-1]):
        return None
    second, scale = Symbol("#second", inner.args[-1].inputs[0]), monomial_term(times(factors, ((inner, -1),)))
    if outer.op == "sum":
        total, mean, weight = outer, inner, function_of([first], scale)
        table = function_of([first, second], body_at(inner, second()))
    else:
        total, mean, weight = inner, outer, function_of([second], ONE)
        table = function_of([second, first], scale * body_at(inner, second()))
    domain = Domain.of(mean)
    a, b, _ = total.args
    if domain is None:
        return None
    return by_lemma(context, f"sum_{mean.op}", **domain.values, a=a, b=b, c=weight, F=table)


def _links(board: Blackboard) -> Iterator[Fact | None]:
    needed = Limit.NEEDED_SUMS.first(atom for atom in board.atoms if atom.op in RANGE_TOTALS)
    stated = Limit.STATED_SUMS.first(
        a for a in board.by_atom if a.op in RANGE_TOTALS and a not in board.atoms
    )
    for series in filter(is_series, needed):
        yield from _without_offset(board.context, series)
    yield from (cut_at_threshold(board.context, atom) for atom in needed if atom.op == "sum")
    if any(term.op in _MEANS for term in subterms(*board.atoms)):
        yield from (
            _exchanged(board.context, atom) for atom in board.near_atoms(2) if atom.op in ("sum", *_MEANS)
        )
    for first, second in permutations(needed + stated, 2):
        if first.op != second.op or (first in stated and second in stated):
            continue
        if first.args[2] is second.args[2]:
            yield from _splits(board.context, first, second)
        elif _could_be_reindexed(first, second):
            yield from _reindexed(board.context, first, second)
            if first.op == "sum" and first.args[:2] == second.args[:2]:
                yield _telescoped(board.context, first, second)


def reindex_sums(board: Blackboard) -> None:
    """A sum that has been shifted may then be split, so this goes round twice."""
    board.learn(_links(board))
    board.learn(_links(board))
