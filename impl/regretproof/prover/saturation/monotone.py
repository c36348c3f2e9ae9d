"""Facts that follow from the monotone rules."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from regretproof.language.tags import Tag, conjuncts, renaming
from regretproof.logic.substitution import substitute
from regretproof.logic.terms import ONE, ZERO, Symbol, Term, le, lt, make, subterms
from regretproof.prover.algebra.polynomials import Stuck, is_group, polynomial
from regretproof.prover.context import Context
from regretproof.prover.facts import Fact, by_z3
from regretproof.prover.lemmas import LemmaRule, Prove
from regretproof.prover.limits import Limit
from regretproof.prover.normal.core import normal_poly
from regretproof.prover.saturation.blackboard import Blackboard
from regretproof.prover.saturation.constants import constant_bounds
from regretproof.prover.signs.arithmetic import POSITIVE
from regretproof.prover.signs.of_terms import sign
from regretproof.prover.signs.side_conditions import by_monotonicity, evident


class _Curve(NamedTuple):
    """A monotone rule in one number, with its other variables set. It has `x` left and `y` right."""

    rule: LemmaRule
    x: Symbol
    y: Symbol
    slope: int  # 1 if the function rises, and -1 if it falls
    others: tuple[tuple[Symbol, Term], ...]

    @property
    def relation(self) -> str:
        return self.rule.lemma.conclusion.op

    def at(self, argument: Term) -> Term:
        return substitute(self.rule.triggers[0], {**dict(self.others), self.x: argument})

    def image(self, order: Fact, prove: Prove) -> Fact | None:
        """How the function's values compare, from how its arguments do."""
        first, second = order.claim.args if self.slope > 0 else reversed(order.claim.args)
        if not (self.x.result.accepts(first.sort) and self.y.result.accepts(second.sort)):
            return None
        values = {**dict(self.others), self.x: first, self.y: second}
        return self.rule.instance(values, prove, given=[order])


def _curves(context: Context, term: Term) -> Iterator[tuple[_Curve, Term]]:
    """The ways to read the term as a monotone function, each with its argument. The strict ones are first."""
    found = context.library.matching(Tag.MONOTONE, term)
    for rule, values in sorted(found, key=lambda match: match.rule.lemma.conclusion.op != "lt"):
        (x, y), *more = (renaming(*rule.triggers) or {}).items()
        if more or x.domain or rule.lemma.conclusion.op == "eq":
            continue
        orders = {premise.args for premise in conjuncts(rule.lemma.premises) if premise.op in ("le", "lt")}
        others = tuple(pair for pair in values.items() if pair[0] != x)
        for slope, sides in ((1, (x(), y())), (-1, (y(), x()))):
            if sides in orders:
                yield _Curve(rule, x, y, slope, others), values[x]


def _needed_terms(board: Blackboard, within: int) -> Iterator[tuple[Term, int]]:
    """Each with 1 if it should be bounded from below and -1 if from above."""
    for atom, way in board.atom_needs(within):
        if atom.symbols:
            yield (ONE / atom, -way) if is_group(atom) else (atom, way)
    yield from ((term, way) for term in board.compound_terms(Tag.MONOTONE) for way in (1, -1))


def want_arguments(board: Blackboard) -> None:
    """A bound on a monotone function may come from a bound on its argument."""
    for term, way in list(_needed_terms(board, 2)):
        for curve, argument in _curves(board.context, term):
            board.want(polynomial(argument), [way * curve.slope], 2)
    board.describe()


def _is_near(board: Blackboard, fact: Fact | None) -> bool:
    try:
        atoms = normal_poly(board.context, fact.right - fact.left)[0].atoms if fact else ()
    except Stuck:
        return False
    new = [atom for atom in atoms if atom.symbols and atom.op != "apply" and not board.mentions(atom)]
    return any(atom in board.atoms for atom in atoms) and len(new) <= 1


def _known_points(context: Context, curve: _Curve) -> list[Term]:
    """The larger of 0 and 1 at which a rewrite rule gives the function's value, as for ln(1)."""
    return [x for x in (ONE, ZERO) if context.library.matching(Tag.REWRITE, curve.at(x))][:1]


def _ordered_pairs(board: Blackboard, needed: list[tuple[Term, int]]) -> Iterator[Fact | None]:
    """f(x) <= f(y), where the goal has both and the order of x and y can be shown."""
    context, prove = board.context, partial(board.prove, board.context)
    is_strict = any(claim.op == "lt" for claim in board.written)
    arguments: dict[_Curve, dict[int, list[Term]]] = {}
    for term, way in needed:
        for curve, argument in _curves(context, term):
            arguments.setdefault(curve, {1: [], -1: []})[way].append(argument)
    done = set()
    for curve, sides in arguments.items():
        points = _known_points(context, curve)
        small, large = ([*Limit.ORDERED_ARGUMENTS.first(sides[way]), *points] for way in (-1, 1))
        for x, y in ((x, y) for x in small for y in large if x is not y):
            claim = make(curve.relation, *((x, y) if curve.slope > 0 else (y, x)))
            if (values := (curve.at(x), curve.at(y))) not in done:
                order = prove(claim) if is_strict or claim.op == "le" else evident(context, claim)
                if found := order and curve.image(order, prove):
                    done.add(values)
                    yield found


def _orders(board: Blackboard, argument: Term, way: int) -> Iterator[Fact]:
    """The known bounds on the argument: from below if the way is 1, and from above if it is -1."""
    x = polynomial(argument)
    monomial, value = x.ordered[-1]
    for constraint in Limit.ARGUMENT_BOUNDS.first(board.by_monomial.get(monomial, ())):
        weight = value / constraint.poly[monomial]
        bound = x - constraint.poly.scaled(weight)
        if (weight * way > 0 or constraint.relation == "eq") and len(bound) <= Limit.SMALL_FACT.most:
            pair = (bound.term, x.term) if way > 0 else (x.term, bound.term)
            yield by_z3((lt if constraint.relation == "lt" else le)(*pair), [constraint.fact])


def _images(board: Blackboard, needed: list[tuple[Term, int]]) -> Iterator[Fact | None]:
    """f(x) <= f(u) for a known bound u on x, and likewise from below."""
    prove = partial(board.prove, board.context)
    for term, way in needed:
        done = set()
        for curve, argument in _curves(board.context, term):
            for order in _orders(board, argument, way * curve.slope) if polynomial(argument) else ():
                if order.claim not in done and curve.relation in (order.claim.op, "le"):
                    weakened = by_z3(make(curve.relation, *order.claim.args), [order])
                    if found := curve.image(weakened, prove):
                        done.add(order.claim)
                        yield found if _is_near(board, found) else None


def _logs_of_hypotheses(board: Blackboard) -> Iterator[Fact | None]:
    for source in list(board.sources.values()):
        lower = source.args if source.op == "eq" else source.args[:1]
        if source.symbols and any(sign(board.context, side).signs is POSITIVE for side in lower):
            stated, claim = board.stated[source], make(source.op, *(make("ln", side) for side in source.args))
            found = (
                by_z3(claim, [stated]) if source.op == "eq" else by_monotonicity(board.context, claim, stated)
            )
            yield found if _is_near(board, found) else None


def take_logs_of_hypotheses(board: Blackboard) -> None:
    """A log turns products into sums, and so it is the one function that is applied to whole hypotheses."""
    if any(term.op == "ln" and term.symbols for term in subterms(*board.atoms)):
        board.learn(_logs_of_hypotheses(board))


def apply_monotone_rules(board: Blackboard) -> None:
    board.learn(_ordered_pairs(board, list(_needed_terms(board, 1))))
    take_logs_of_hypotheses(board)
    board.learn(_images(board, list(_needed_terms(board, 1))))
    board.learn([constant_bounds(board.context, atom) for atom in board.atoms])
    board.describe()
