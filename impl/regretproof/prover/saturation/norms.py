"""Facts on the vectors in sight: Cauchy-Schwarz, the triangle inequality, and what their equations imply."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import reduce
from itertools import chain, combinations

from regretproof.logic.substitution import function_of
from regretproof.logic.terms import ARRAYS, INT, VEC, Term, le, make, subterms, term_cache
from regretproof.prover.algebra.polynomials import Poly, Stuck, polynomial, total
from regretproof.prover.context import Context, remembered
from regretproof.prover.facts import Fact, by_z3, rewritten, same
from regretproof.prover.formulas import has_vectors, operators_in
from regretproof.prover.limits import Limit
from regretproof.prover.normal.combinations import coefficients, is_combination
from regretproof.prover.normal.core import normal, normal_poly
from regretproof.prover.normal.domains import body_at
from regretproof.prover.normal.entries import ENTRIES, SPACES
from regretproof.prover.saturation.blackboard import Blackboard
from regretproof.prover.signs.side_conditions import by_lemma
from regretproof.prover.squares.families import Program
from regretproof.prover.squares.parameters import Parameters, leaves
from regretproof.prover.squares.ratios import without_denominators

_EUCLIDEAN = ("inner", "norm")


@term_cache
def _measures(term: Term) -> tuple[Term, ...]:
    if operators_in(term).isdisjoint(_EUCLIDEAN):
        return ()
    return tuple(each for each in subterms(term) if each.op in _EUCLIDEAN and not each.loose)


def written_measures(board: Blackboard) -> list[Term]:
    """The inner products and norms of the goal and the facts, as they were before the normal form."""
    return list(dict.fromkeys(each for claim in (*board.written, *board.stated) for each in _measures(claim)))


def atomic_vectors(board: Blackboard) -> list[Term]:
    """The atoms of the vectors that are measured. A sum is one, though `inner` passes through it."""
    atoms = (atom for atom in (*board.atoms, *board.by_atom) if atom.op in _EUCLIDEAN)
    found: dict[Term, Term] = {}
    for vector in dict.fromkeys(arg for term in (*atoms, *written_measures(board)) for arg in term.args):
        with suppress(Stuck):
            found |= coefficients(normal(board.context, vector).right)
    return list(found)


def inner_degree(poly: Poly) -> int:
    return max((sum(abs(n) for atom, n in monomial if atom.op == "inner") for monomial, _ in poly), default=0)


def _norms(board: Blackboard) -> list[Term]:
    """The vectors whose norms are in sight, those nearest to the goal first."""
    return Limit.NORMS.first(
        atom.args[0] for atom in dict.fromkeys([*board.atoms, *board.by_atom]) if atom.op == "norm"
    )


def _of_equations(board: Blackboard) -> Iterator[Fact]:
    """An equation that the normal form does not unfold is read at each index and vector in sight."""
    for claim, fact in list(board.clauses.items()):
        if claim.op != "eq" or fact.left.sort not in ARRAYS or fact.left is fact.right:
            continue
        entries = [atom for atom in board.atoms if atom.op == SPACES[fact.left.sort].entry]
        readings = [make(entry.op, fact.left, *entry.args[1:]) for entry in entries]
        if fact.left.sort is VEC and not entries:
            vectors = dict.fromkeys([*coefficients(fact.left - fact.right), *atomic_vectors(board)])
            readings = [make("inner", fact.left, vector) for vector in Limit.GRAM_VECTORS.first(vectors)]
        yield from (rewritten(reading, [*map(same, reading.args[1:]), fact]) for reading in readings)


def _of_total(context: Context, vector: Term, is_squared: bool) -> Iterator[Fact | None]:
    a, b, f = vector.args
    yield by_lemma(context, "norm_total_le", a=a, b=b, f=f)
    point = context.fresh(INT)
    body = body_at(vector, point())
    if is_squared:
        yield by_lemma(context, "inner_total_self_le", a=a, b=b, f=f)
    if is_squared and body.op == "scale" and point in body.args[0].symbols:
        p, x = (function_of([point], part) for part in body.args)
        yield by_lemma(context, "jensen_inner_self", a=a, b=b, p=p, x=x)


def _of_written(board: Blackboard) -> Iterator[Fact | None]:
    """What the normal form hides: that a square is not negative, and that a sum is one vector."""
    context, own = board.context, [each for claim in board.written for each in _measures(claim)]
    measures = dict.fromkeys([*own, *(atom for atom in board.atoms if atom.op == "norm")])
    for measure in (each for each in measures if each.args[0] is each.args[-1]):
        vector = measure.args[0]
        if is_combination(normal(context, vector).right) or "total" in operators_in(vector):
            yield by_lemma(context, "inner_self_nonneg", a=vector)
        for part in (part for part in coefficients(vector) if part.op == "total"):
            yield from _of_total(context, part, is_squared=measure in own)


def _of_entries(board: Blackboard) -> Iterator[Fact | None]:
    """How a norm compares with one entry, and with the sum of the sizes of all."""
    context, atoms = board.context, [*board.atoms, *board.by_atom]
    if any("entry" in operators_in(atom) for atom in atoms) and "inner" not in context.unfolded:
        for a in dict.fromkeys(
            each.args[0] for each in written_measures(board) if each.args[0] is each.args[-1]
        ):
            indices = (
                each.args[1] for each in atoms if each.op == "entry" and each.args[0] in coefficients(a)
            )
            yield from (
                by_lemma(context, "entry_le_norm", a=a, k=k)
                for k in Limit.INDICES.first(dict.fromkeys(indices))
            )
            if any(atom.op == "sum" and {"abs", "entry"} <= operators_in(atom) for atom in atoms):
                yield by_lemma(context, "norm_and_sum_abs", a=a)


def _roots(board: Blackboard) -> Iterator[Fact | None]:
    """A bound on the square of a norm bounds the norm, if the goal has norms or roots."""
    if any(atom.op in ("norm", "sqrt") for atom in board.goal.atoms):
        for claim, fact in list(board.stated.items()):
            for measure in _measures(fact.left) if claim.op == "le" else ():
                a = measure.args[0]
                if fact.left in (make("norm", a) ** 2, make("inner", a, a)) and not _measures(fact.right):
                    squared = normal(board.context, fact.left), normal(board.context, make("inner", a, a))
                    bound = by_z3(le(squared[1].left, fact.right), [fact, *squared])
                    yield by_lemma(board.context, "norm_le_sqrt", bound, a=a, c=fact.right)


def _cauchy_schwarz(board: Blackboard, norms: Sequence[Term]) -> Iterator[Fact | None]:
    context = board.context
    for a, b in combinations(norms, 2):
        poly, _ = normal_poly(context, make("inner", a, b))
        entries = [atom for atom in poly.atoms if "inner" in operators_in(atom)]
        is_wanted = any(atom in board.atoms for atom in entries) and all(map(board.mentions, entries))
        if is_wanted:
            yield from (by_lemma(context, "inner_le_norm_mul_norm", a=side, b=b) for side in (a, -a))
    is_about_numbers = not board.goal.is_constant and not any(map(has_vectors, board.goal.atoms))
    if is_about_numbers or inner_degree(board.goal) > 1:
        claims = [*board.written, *(claim for each, claim in board.sources.items() if board.is_assumed(each))]
        measures = dict.fromkeys(each for claim in claims for each in _measures(claim))
        products = (each.args for each in measures if each.args[0] is not each.args[-1])
        yield from (by_lemma(context, "inner_sq_le", a=a, b=b) for a, b in Limit.NORMS.first(products))


def _triangle(context: Context, sides: Sequence[Term]) -> Fact | None:
    """The norm of the sum is at most the sum of the norms."""
    partial_sums = [reduce(Term.__add__, sides[:end]) for end in range(1, len(sides) + 1)]
    steps = [
        by_lemma(context, "norm_plus_le", a=a, b=b) for a, b in zip(partial_sums, sides[1:], strict=False)
    ]
    claim = le(make("norm", partial_sums[-1]), total([make("norm", side) for side in sides]))
    return by_z3(claim, filter(None, steps)) if all(steps) else None


@remembered(())
def _polygon(context: Context, *vectors: Term) -> Sequence[Fact | None]:
    """If multiples of the vectors add up to zero in just one way, no side is longer than the others."""
    context.session.spend(5)
    polys = [{atom: polynomial(c) for atom, c in coefficients(vector).items()} for vector in vectors]
    parameters = Parameters(leaves(atom for each in polys for poly in each.values() for atom in poly.atoms))
    first, *others = ({atom: parameters.ratio(poly) for atom, poly in each.items()} for each in polys)
    found = Program(first, dict(enumerate(others)), (), (), False, parameters.one).solutions()
    if found is None or found.free or not all(found.values.values()):
        return ()
    _, weights = without_denominators([-parameters.one, *map(found.value, range(len(others)))])
    sides = [
        parameters.poly(weight.top).term * vector for weight, vector in zip(weights, vectors, strict=True)
    ]
    return [_triangle(context, [*sides[:place], *sides[place + 1 :]]) for place in range(len(sides))]


def _may_close(vectors: Iterable[Term]) -> bool:
    return min(Counter(atom for vector in vectors for atom in coefficients(vector)).values()) > 1


def _triangles(board: Blackboard, norms: Sequence[Term]) -> Iterator[Fact | None]:
    if any(atom.op == "norm" for atom in board.atoms):
        groups = chain.from_iterable(combinations(norms, n) for n in range(3, Limit.POLYGON_SIDES.most + 1))
        for vectors in Limit.POLYGONS.first(filter(_may_close, groups)):
            yield from _polygon(board.context, *vectors)


def relate_vectors(board: Blackboard) -> None:
    if all(operators_in(atom).isdisjoint((*_EUCLIDEAN, *ENTRIES)) for atom in (*board.atoms, *board.by_atom)):
        return
    with suppress(Stuck):
        board.learn([*_of_equations(board), *_of_written(board), *_of_entries(board), *_roots(board)])
        norms = _norms(board)
        board.learn(list(_cauchy_schwarz(board, norms)))
        board.learn(list(_triangles(board, norms)))
