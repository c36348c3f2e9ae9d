"""The saturation loop: each source adds facts to the blackboard, until a linear combination is the goal."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from regretproof.logic.terms import ZERO, Term, make, subterms
from regretproof.prover import trace
from regretproof.prover.algebra.atoms import atoms_in
from regretproof.prover.algebra.constraints import Constraint
from regretproof.prover.algebra.polynomials import Poly, Stuck, polynomial
from regretproof.prover.context import Context, Table, remembered
from regretproof.prover.facts import Fact, by_z3, detached, flipped
from regretproof.prover.formulas import difference, has_parts, is_comparison
from regretproof.prover.instances import instance, written_values
from regretproof.prover.limits import Limit
from regretproof.prover.normal.core import equal, normal_formula, normal_poly
from regretproof.prover.saturation import monotone
from regretproof.prover.saturation.blackboard import Blackboard
from regretproof.prover.saturation.class_inequalities import add_class_inequalities, add_interpolations
from regretproof.prover.saturation.convex_means import add_jensen
from regretproof.prover.saturation.lemma_instances import apply_lemmas
from regretproof.prover.saturation.nonlinear import by_polynomial_solver
from regretproof.prover.saturation.norms import relate_vectors
from regretproof.prover.saturation.products import multiply
from regretproof.prover.saturation.quotients import quotient_facts
from regretproof.prover.saturation.reindex_sums import reindex_sums
from regretproof.prover.saturation.sum_pointwise_facts import sum_pointwise_facts
from regretproof.prover.signs.arithmetic import RELATION_SIGNS, is_within
from regretproof.prover.signs.of_terms import sign
from regretproof.prover.signs.side_conditions import evident, introduce
from regretproof.prover.solving import needed


class Source(NamedTuple):
    name: str
    add: Callable[[Blackboard], None]
    is_repeated: bool = True  # whether it has more to say in a later pass


def _gather_pointwise(board: Blackboard) -> None:
    _start(board)
    for sources in (_CHEAP, _FROM_LIBRARY) if Limit.NESTED_DOMAINS.allows(board.depth) else [_CHEAP]:
        for _ in _passes(board, sources):
            pass


def _interpolate(board: Blackboard) -> None:
    add_interpolations(board, saturate_with_library)


_PRODUCTS = Source("products of facts", multiply)
_CHEAP = (
    Source("classes of functions and sets", add_class_inequalities),
    Source("logs of hypotheses", monotone.take_logs_of_hypotheses),
    Source("norms in sight", relate_vectors),
    _PRODUCTS,
)
_FROM_LIBRARY = (
    Source("interpolation", _interpolate, is_repeated=False),
    Source("split and reindexed sums", reindex_sums),
    Source("bounds on arguments", monotone.want_arguments, is_repeated=False),
    Source("lemmas that match", apply_lemmas),
    Source("means of convex functions", add_jensen),
    Source("monotone functions", monotone.apply_monotone_rules, is_repeated=False),
    _PRODUCTS,
    Source(
        "pointwise facts added up", partial(sum_pointwise_facts, gather=_gather_pointwise), is_repeated=False
    ),
)
_BOARDS: Table[Term, Blackboard] = Table()
# The attempts that have failed without the library, and can go on with it.
_PAUSED: Table[Term, Iterator[Fact | None]] = Table()


def _start(board: Blackboard) -> None:
    board.learn(board.context.ground, are_assumed=True)
    board.describe()
    board.describe()
    board.learn(quotient_facts(board))


def _passes(board: Blackboard, sources: Sequence[Source]) -> Iterator[None]:
    """Yields whenever a source has added a fact."""
    for number in range(Limit.PASSES.most):
        at_start = board.size
        for source in sources if number == 0 else [each for each in sources if each.is_repeated]:
            before, board.source = board.size, source.name
            trace.current().tries[source.name] += 1
            source.add(board)
            board.source = None
            board.describe()
            if board.size > before:
                yield
        if board.size == at_start:
            return


@remembered()
def _needed(context: Context, claim: Term, *premises: Term) -> list[int] | None:
    context.session.spend(10 + len(premises))
    return needed(claim, premises)


def _by_linear_arithmetic(
    board: Blackboard, claim: Term, constraints: list[Constraint] | None
) -> Fact | None:
    if constraints is None:
        return None
    facts = [*(constraint.fact for constraint in constraints), *board.clauses.values()]
    places = _needed(board.context, claim, *(fact.claim for fact in facts))
    return None if places is None else by_z3(claim, [facts[place] for place in places])


def _closings(board: Blackboard, claim: Term, ways: tuple[int, ...]) -> Iterator[Fact | None]:
    """The claim, in normal form, from the cheap sources, and then from all."""

    def closed() -> Fact | None:
        useful = board.useful(ways) if ways else list(board.constraints.values())
        return _by_linear_arithmetic(board, claim, useful)

    _start(board)
    # At first every constraint is taken: equal indices or a contradiction can make any of them matter.
    if found := _by_linear_arithmetic(board, claim, list(board.constraints.values())):
        yield found
    for sources in (_CHEAP, _FROM_LIBRARY):
        found = next(filter(None, (closed() for _ in _passes(board, sources))), None)
        yield found or by_polynomial_solver(board, claim)


def _want_everything(board: Blackboard, claim: Term) -> None:
    """Only a contradiction or a logical step can give the claim, so every fact may matter."""
    board.learn(board.context.ground, are_assumed=True)
    sides = [
        polynomial(difference(part)) for part in subterms(claim) if not part.loose and is_comparison(part)
    ]
    for poly in [*sides, *(constraint.poly for constraint in board.constraints.values())]:
        board.want(poly, (1, -1))


def _attempts(context: Context, claim: Term, extra: tuple[Fact, ...]) -> Iterator[Fact | None]:
    """Yields at most twice: without the library, and with it."""
    ways = (1, -1) if claim.op == "eq" else (1,)
    if is_comparison(claim):
        if claim.op == "eq" and (found := equal(context, *claim.args)):
            yield found
        goal, equation = normal_poly(context, difference(claim))
        standard, signed = make(claim.op, ZERO, goal.term), sign(context, goal.term)
        if is_within(signed.signs, RELATION_SIGNS[claim.op]):
            yield by_z3(claim, [signed.fact, equation])
    else:
        goal, equation = Poly(), normal_formula(context, claim)
        standard = equation.right
    if not extra and not context.is_plausible(claim):
        return
    board = Blackboard(context, [claim], goal, by_saturation)
    board.want(goal, ways)
    board.learn(extra)
    if is_comparison(claim):
        prove = partial(by_saturation, context)
        for general in context.quantified:
            board.learn(instance(general, values, prove) for values in written_values(general.claim, claim))
    else:
        board.atoms |= dict.fromkeys(atoms_in(standard))
    if goal.is_constant:
        _want_everything(board, standard)
    _BOARDS.of(context)[claim] = board
    for found in _closings(board, standard, () if goal.is_constant else ways):
        if is_comparison(claim):
            yield found and by_z3(claim, [found, equation])
        else:
            yield found and detached(flipped(equation), found)


def _next(attempts: Iterator[Fact | None]) -> Fact | None:
    try:
        return next(attempts, None)
    except Stuck:
        return None


@remembered()
def _saturate(context: Context, claim: Term, extra: tuple[Fact, ...]) -> Fact | None:
    found = _next(attempts := _attempts(context, claim, extra))
    if not found and not extra:
        _PAUSED.of(context)[claim] = attempts
    return found


def saturate(context: Context, claim: Term, extra: tuple[Fact, ...] = ()) -> Fact | None:
    """The claim from the cheap sources, with the help of the `extra` facts."""
    return _saturate(context, claim, extra)


@remembered()
def saturate_with_library(context: Context, claim: Term) -> Fact | None:
    if paused := _PAUSED.of(context).pop(claim, None):
        return _next(paused)
    attempts = _attempts(context, claim, ())
    return _next(attempts) or _next(attempts)


def by_saturation(context: Context, claim: Term) -> Fact | None:
    """A lemma's premise, from the cheap sources alone."""
    if found := evident(context, claim):
        return found
    return introduce(context, claim, by_saturation) if has_parts(claim) else saturate(context, claim)


def gathered_about(
    context: Context, written: Sequence[Term], goal: Poly, others: Sequence[Poly]
) -> Blackboard:
    """The cheap facts on a goal, to which any multiples of the other polynomials may be added."""
    board = Blackboard(context, written, goal, by_saturation)
    board.want(goal)
    for poly in others:
        board.want(poly, (1, -1))
    _start(board)
    for _ in _passes(board, [source for source in _CHEAP if source is not _PRODUCTS]):
        pass
    return board


def gathered_for(context: Context, claim: Term) -> Blackboard:
    """The facts of the last attempt on the claim."""
    return _BOARDS.of(context).get(claim) or Blackboard(context, [], Poly(), by_saturation)
