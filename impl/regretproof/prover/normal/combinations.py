"""The normal form of a vector or a matrix: a combination of atoms, whose coefficients are in normal form."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial, reduce

from regretproof.logic.substitution import function_of
from regretproof.logic.terms import ARRAYS, ONE, ZERO, Sort, Term, eq, term_cache
from regretproof.prover.algebra.constraints import ring_identity
from regretproof.prover.algebra.polynomials import Monomial, Poly, monomial_term, polynomial, rank, total
from regretproof.prover.context import Context
from regretproof.prover.facts import Fact, chain, deferred, flipped, rewritten, same
from regretproof.prover.normal.binders import last_index, separated
from regretproof.prover.normal.domains import Domain, body_at
from regretproof.prover.normal.entries import SPACES, Reader, by_entries, by_shared_lemma, read_off
from regretproof.prover.normal.steps import Normalise, Step
from regretproof.prover.signs.of_terms import identity

_JOINTS = ("plus", "scale", *(space.zero.op for space in SPACES.values()))


def is_combination(term: Term) -> bool:
    return term.op in _JOINTS


def _parts(term: Term, factor: Term = ONE) -> Iterator[tuple[Term, Term]]:
    if term.op == "scale":
        yield from _parts(term.args[1], term.args[0] if factor is ONE else factor * term.args[0])
    elif is_combination(term):
        yield from (part for arg in term.args for part in _parts(arg, factor))
    else:
        yield term, factor


@term_cache
def coefficients(term: Term) -> dict[Term, Term]:
    """Each atom of the vector or matrix with what multiplies it, in a fixed order."""
    found: dict[Term, list[Term]] = {}
    for atom, factor in _parts(term):
        found.setdefault(atom, []).append(factor)
    return {atom: total(found[atom]) for atom in sorted(found, key=rank)}


def combination(sort: Sort, parts: Iterable[tuple[Term, Term]]) -> Term:
    """The sum of these atoms, each times its coefficient."""
    terms = [atom if factor is ONE else factor * atom for atom, factor in parts if factor is not ZERO]
    return reduce(Term.__add__, terms) if terms else SPACES[sort].zero


def spread(term: Term, law: Callable[[Term], Fact | None]) -> Fact | None:
    """A linear function of a combination, in its values at the atoms. `law` goes down one operation."""
    step = law(term)
    inner = [spread(arg, law) for arg in term.args if is_combination(arg)]
    if step is None or not all(inner):
        return None
    kept = [same(arg) for arg in term.args if arg.sort not in ARRAYS]
    return chain(step, rewritten(step.right, [*kept, *filter(None, inner)]))


def _agree(left: Term, right: Term, factors: list[Fact], context: Context, at: Reader) -> Fact | None:
    """The two have one entry, since the `factors` equate their coefficients."""

    def law(part: Term) -> Fact | None:
        return read_off(context, at(part))

    first, second = (spread(side, law) if is_combination(side) else same(at(side)) for side in (left, right))
    if first is None or second is None:
        return None
    entries = list(map(at, coefficients(left)))
    gathered = total([factor.left * entry for factor, entry in zip(factors, entries, strict=True)])
    tidied = rewritten(gathered, [*factors, *map(same, entries)])
    steps = ring_identity(first.right, gathered), tidied, ring_identity(tidied.right, second.right)
    return chain(first, *steps, flipped(second))


def _leaves(term: Term) -> Iterator[Term]:
    if is_combination(term):
        yield from (leaf for arg in term.args for leaf in _leaves(arg))
    else:
        yield term


def collected(context: Context, term: Term, normal: Normalise) -> Fact:
    """`term == its normal form`, for a combination."""
    inside = rewritten(term, [normal(context, leaf) for leaf in _leaves(term)])
    written = coefficients(inside.right)
    factors = [normal(context, factor) for factor in written.values()]
    result = combination(term.sort, zip(written, (factor.right for factor in factors), strict=True))
    if result is inside.right:
        return inside
    agree = partial(_agree, inside.right, result, factors)
    proof = deferred(eq(inside.right, result), partial(by_entries, context, inside.right, result, agree))
    return chain(inside, proof)


def by_normal_forms(context: Context, left: Term, right: Term, normal: Normalise) -> Fact | None:
    """`left == right`, for vectors or matrices whose normal forms are the same."""
    first, second = normal(context, left), normal(context, right)
    return chain(first, flipped(second)) if first.right is second.right else None


def _total(context: Context, term: Term, normal: Normalise) -> Fact | None:
    """A sum of vectors is split until its body is one atom, times one monomial in the sum's variable."""
    low, high, f = term.args
    lemma = partial(by_shared_lemma, context, term.sort, a=low, b=high)
    if empty := lemma("total_empty", f=f):
        return empty
    last = last_index(low, high)
    if last is not None and (found := lemma("total_last", identity(context, high, last + 1), k=last, f=f)):
        return found
    inner, point = Domain("sum", (low, high)).open(context)
    body = body_at(term, point())
    groups: dict[tuple[Term, Monomial], Poly] = {}
    for atom, factor in coefficients(normal(inner, body).right).items():
        for monomial, value in polynomial(factor):
            outside, inside = separated(context, monomial, point)
            groups[atom, inside] = groups.get((atom, inside), Poly()) + Poly.single(outside, value)
    parts = [
        (outside.term, combination(term.sort, [(atom, monomial_term(inside))]))
        for (atom, inside), outside in groups.items()
    ]
    if parts == [(ONE, body)]:
        ((atom, factor),) = coefficients(body).items()
        if point in atom.symbols:
            return None
        steady = deferred(
            eq(body, factor * atom), partial(by_normal_forms, inner, body, factor * atom, normal)
        )
        return lemma(
            "total_const", inner.closed(steady, context), f=f, c=function_of([point], factor), v=atom
        )

    whole = SPACES[term.sort].zero
    split = lemma("total_of_zero")
    for scale, part in parts:
        step = lemma("total_linear", c=scale, f=function_of([point], part), g=function_of([point], whole))
        split = step and split and chain(step, rewritten(step.right, [split, same(step.right.args[0])]))
        whole = scale * part + whole
    pointwise = deferred(eq(body, whole), partial(by_normal_forms, inner, body, whole, normal))
    joined = lemma("total_congr", inner.closed(pointwise, context), f=f, g=function_of([point], whole))
    return joined and split and chain(joined, split)


STEPS: dict[str, Step] = {"total": _total}
