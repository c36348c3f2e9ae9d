"""Applies the lemmas whose terms match a goal's, so that the prover grows by .thm text."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations

from flint import fmpq

from regretproof.language.tags import Tag
from regretproof.logic.algebra import is_arithmetic
from regretproof.logic.terms import BOOL, INT, REAL, SortError, Term, make, subterms, term_cache
from regretproof.prover.algebra.atoms import atoms_in, is_series, spare_terms
from regretproof.prover.algebra.polynomials import (
    Monomial,
    Poly,
    Stuck,
    factors_of,
    monomial_of,
    monomial_term,
    times,
)
from regretproof.prover.context import Table
from regretproof.prover.facts import Fact
from regretproof.prover.formulas import denial, difference, is_comparison, operators_in
from regretproof.prover.lemmas import Lemma, instantiated
from regretproof.prover.limits import Limit
from regretproof.prover.matching import Values
from regretproof.prover.normal.core import normal_poly
from regretproof.prover.operator_kinds import EXTREMES, SMOOTH, TOTALS
from regretproof.prover.saturation.blackboard import Blackboard
from regretproof.prover.saturation.suggestions import suggestions
from regretproof.prover.signs.side_conditions import evident

_PRODUCT_OF_SUMS, _SUM_OF_QUOTIENTS = "product of sums", "sum of quotients"
_REAL_FUNCTION, _REAL_POWER = "function of a real", "real power"
_INSTANCES: Table[tuple[Lemma, tuple[Term, ...]], Fact | None] = Table()
# Sums are everywhere, and Z3 knows the min and max of two.
_TELLING = {*SMOOTH, *TOTALS, *EXTREMES, "abs", "floor"} - {"sum"}


def _joined_logs(poly: Poly) -> Iterator[Term]:
    """The logs of products and quotients that the normal form has split."""
    groups: dict[Monomial, list[tuple[Term, fmpq]]] = defaultdict(list)
    for monomial, value in poly:
        for atom, power in monomial:
            if atom.op == "ln" and power == 1:
                groups[times(monomial, ((atom, -1),))].append((atom.args[0], value))
    for group in groups.values():
        pairs = [
            pair
            for pair in combinations(group, 2)
            if pair[0][1] * pair[1][1] < 0 and Limit.JOINED_LOGS.allows(len(group))
        ]
        quotients = [[(x, a / abs(a)) for x, a in pair] for pair in pairs]
        for members in [group, *quotients] if len(group) > 1 else ():
            unit = min(abs(value) for _, value in members)
            if all(
                (value / unit).denominator == 1 and abs(value / unit) <= Limit.JOINED_POWER.most
                for _, value in members
            ):
                yield make("ln", monomial_term(monomial_of((x, int(value / unit)) for x, value in members)))


def _targets(board: Blackboard) -> list[Term]:
    near = [
        source
        for constraint, source in board.sources.items()
        if any(a in board.atoms for a in constraint.poly.atoms)
    ]
    found = [
        *(board.near_atoms(1) or board.atoms),
        *_joined_logs(board.goal),
        *atoms_in(*board.written),
        *atoms_in(*near),
    ]
    sides = [
        side for claim in board.written if is_comparison(claim) for side in claim.args if is_arithmetic(side)
    ]
    return Limit.TARGETS.first(term for term in dict.fromkeys(found) if term.args and term.symbols) + sides


@term_cache
def _features(term: Term) -> frozenset[str]:
    """The telling operations in the term, and the other ways in which it may be nonlinear."""
    found = {inner.op for inner in subterms(term)} & _TELLING
    for inner in subterms(term):
        if inner.op == "apply" and REAL in inner.data.domain:
            found.add(_REAL_FUNCTION)
        if inner.op == "pow" and not is_arithmetic(inner):
            found.add(_REAL_POWER)
        sums = [n for factor, n in factors_of(inner) if factor.op == "sum"] if is_arithmetic(inner) else []
        if sums not in ([], [1]):
            found.add(_PRODUCT_OF_SUMS)
        if inner.op == "sum" and any(
            n < 0 and factor.loose for factor, n in factors_of(inner.args[2].args[0])
        ):
            found.add(_SUM_OF_QUOTIENTS)
    return frozenset(found)


def _is_relevant(board: Blackboard, claim: Term) -> bool:
    """Whether the claim speaks more of what the goal has than of new sums, logs and roots."""
    if not is_comparison(claim):
        return True
    poly, _ = normal_poly(board.context, difference(claim))
    compound = [atom for atom in poly.atoms if atom.op not in ("apply", "add") and atom.symbols]
    if claim.op == "eq" and any(a.op == "sum" and is_series(a) and a in board.atoms for a in compound):
        return True  # a closed form, whatever it brings
    # A function of sizes alone, such as the log that comes with every average, is no burden.
    compound = [
        a
        for a in compound
        if a in board.atoms or not all(arg.sort is INT and not arg.inputs for arg in a.args)
    ]
    known = sum(1 for atom in compound if board.mentions(atom))
    return any(atom in board.atoms for atom in poly.atoms) and 2 * known >= len(compound)


def _instance(board: Blackboard, lemma: Lemma, values: Values) -> Fact | None:
    context, key = board.context, (lemma, tuple(values.values()))
    pairs = tuple(values.items())
    instances = _INSTANCES.of(context)
    if key not in instances:
        try:
            premises = (instantiated(premise, pairs) for premise in lemma.premises if is_comparison(premise))
            # A premise that plainly fails is much cheaper to see than the conclusion's normal form.
            if any(evident(context, denial(premise)) for premise in premises):
                return None
            if not _is_relevant(board, instantiated(lemma.conclusion, pairs)):
                return None
            instances[key] = lemma.at(values, partial(board.prove, context))
        except (Stuck, SortError):
            instances[key] = None
    return instances[key]


def _instances(board: Blackboard, lemma: Lemma, suggested: Sequence[Values]) -> Iterator[Fact]:
    """A lemma whose premises are hard to refuse must not use up the effort of the others."""
    session, wasted = board.context.session, 0.0
    for values in suggested:
        session.spend(2)
        before = session.effort_left
        if found := _instance(board, lemma, values):
            yield found
        elif not Limit.WASTED_EFFORT.allows(int(wasted := wasted + before - session.effort_left)):
            return


def _lemma_facts(board: Blackboard, targets: Sequence[Term]) -> Iterator[Fact | None]:
    context = board.context
    near = [monomial_term(monomial) for (monomial, _), far in board.needs.items() if far <= 1]
    present = {feature for term in (*targets, *near) for feature in _features(term)}
    if "sqrt" in present:
        present.add(_PRODUCT_OF_SUMS)
    spare = spare_terms(context.variables, [*board.written, *board.atoms])
    spare += [
        atom
        for atom in board.atoms
        if atom.op in ("witness", "apply")
        and not (atom.op == "apply" and atom.args)
        and atom.sort is not BOOL
        and atom not in spare
    ]
    operators = frozenset[str]().union(*map(operators_in, targets))
    for lemma in (*context.library.tagged(Tag.BOUND, operators), *context.library.matched):
        wanted = _features(lemma.conclusion)
        if not wanted or not wanted.isdisjoint(present):
            yield from _instances(board, lemma, suggestions(lemma, targets, spare))


def _on_definitions(board: Blackboard) -> Iterator[Fact | None]:
    context = board.context
    for term in board.compound_terms(Tag.BOUND):
        for rule, values in context.library.matching(Tag.BOUND, term):
            yield rule.instance(values, partial(board.prove, context), context.known)


def _has_own_bounds(atom: Term) -> bool:
    """Whether this is a series, or a sum of one function's values. Lemmas bound those by themselves."""
    return atom.op == "sum" and (is_series(atom) or atom.args[2].args[0].op in SMOOTH)


def apply_lemmas(board: Blackboard) -> None:
    if board.matched:
        new = (atom for atom in board.near_atoms(2) if atom not in board.matched)
        targets = Limit.LATER_TARGETS.first(filter(_has_own_bounds, new))
    else:
        targets = _targets(board)
        board.learn(_on_definitions(board))
    board.matched.update(targets)
    # Under a binder, most lemmas on whole sums are left to the strategy that goes inside.
    targets = [term for term in targets if board.depth == 0 or term.op != "sum" or _has_own_bounds(term)]
    board.learn(_lemma_facts(board, targets) if targets else ())
