"""Where the two sides are written alike, compares only the parts in which they differ."""

from collections import Counter
from collections.abc import Iterator

from regretproof.language.tags import Tag
from regretproof.logic.algebra import is_arithmetic, literal_exponent
from regretproof.logic.smtlib import Theory
from regretproof.logic.substitution import replace
from regretproof.logic.terms import ONE, ZERO, Term, eq, le, make, subterms
from regretproof.prover.algebra.polynomials import factors_of, product, total
from regretproof.prover.facts import Fact, assumed, by_schema, by_z3, schema_variables
from regretproof.prover.goals import Goal
from regretproof.prover.limits import Limit
from regretproof.prover.saturation.loop import by_saturation
from regretproof.prover.signs.arithmetic import ANY, NOT_NEGATIVE, Sign
from regretproof.prover.signs.of_terms import sign
from regretproof.prover.signs.side_conditions import by_monotonicity
from regretproof.prover.solving import nonlinear


def _operands(term: Term, op: str) -> list[Term]:
    if op == "mul" and term.op == "div":
        return [*_operands(term.args[0], op), ONE / term.args[1]]
    return [part for arg in term.args for part in _operands(arg, op)] if term.op == op else [term]


def _under_one_function(goal: Goal) -> Fact | None:
    """By a monotone rule, or for an equation, from the equations of the arguments."""
    context, (left, right) = goal.context, goal.claim.args
    if is_arithmetic(left) and left not in context.library.occurrences(
        Tag.MONOTONE, left, only_compound=True
    ):
        return None
    if found := by_monotonicity(context, goal.claim, prove=goal.prove):
        return found
    is_unary = left.op == right.op and len(left.args) == 1 and context.library.matching(Tag.MONOTONE, left)
    is_call = left.op == right.op == "apply" and left.data == right.data
    if goal.claim.op != "eq" or not (is_call or (is_unary and not left.args[0].inputs)):
        return None
    equations = []
    for one, other in zip(left.args, right.args, strict=True):
        if not (equation := goal.prove(context, eq(one, other))):
            return None
        equations.append(equation)
    return by_z3(goal.claim, equations)


def _differences(left: Term, right: Term) -> tuple[list[tuple[Term, Term]], list[Term]] | None:
    """The pairs of parts that differ, and the parts that are shared."""
    op = next((op for op in ("add", "mul") if op in (left.op, right.op)), None)
    if op is None and "div" in (left.op, right.op) and left.op != right.op:
        op = "mul"
    if op is None:
        if left.op != right.op or left.op not in ("div", "pow", "min", "max"):
            return None
        pairs = list(zip(left.args, right.args, strict=True))
    else:
        first, second = _operands(left, op), _operands(right, op)
        shared = Counter(first) & Counter(second)
        own = [list((Counter(parts) - shared).elements()) for parts in (first, second)]
        if len(own[0]) != len(own[1]):
            join = product if op == "mul" else total
            return ([(join(own[0]), join(own[1]))], list(shared)) if shared else None
        pairs = [*zip(*own, strict=True), *((part, part) for part in shared)]
    return [pair for pair in pairs if pair[0] is not pair[1]], [a for a, b in pairs if a is b]


def _orders(goal: Goal, first: Term, second: Term) -> Iterator[Fact | None]:
    relation = goal.claim.op
    for op in ("lt", "le") if relation == "lt" else [relation]:
        yield goal.prove(goal.context, make(op, first, second))
        if op != "eq":
            yield goal.prove(goal.context, make(op, second, first))


def _signed(goal: Goal, part: Term) -> Sign:
    found = sign(goal.context, part)
    is_factor = "add" not in (side.op for side in goal.claim.args)
    weak = by_saturation(goal.context, le(ZERO, part)) if found.signs is ANY and is_factor else None
    return Sign(NOT_NEGATIVE, weak) if weak else found


def _from_parts(goal: Goal, sides: list[Term], orders: list[Fact]) -> Fact | None:
    """The step from the parts to the whole, decided for variables in the place of the parts."""
    written = set(subterms(goal.claim))

    def written_parts(term: Term) -> list[Term]:
        return [term] if term in written else [part for arg in term.args for part in written_parts(arg)]

    parts = list(dict.fromkeys(part for side in sides for part in written_parts(side)))
    facts = [*orders, *(_signed(goal, part).fact for part in parts)]

    def schema(*values: Term) -> list[Term]:
        table = dict(zip(parts, values, strict=True))
        return [*(replace(fact.claim, table) for fact in facts), replace(goal.claim, table)]

    *premises, conclusion = schema(*schema_variables(parts))
    goal.context.session.spend(50)
    is_valid = nonlinear(conclusion, list(map(assumed, premises)), Limit.POLYNOMIAL_EFFORT)
    return is_valid and by_schema(schema, parts, facts, Theory.POLYNOMIAL)


def congruent(goal: Goal) -> Fact | None:
    left, right = goal.claim.args
    if proof := _under_one_function(goal):
        return proof
    is_power = left.op == right.op == "pow" and (
        literal_exponent(left) is None or left.args[1] is not right.args[1]
    )
    found = None if is_power and goal.claim.op != "eq" else _differences(left, right)
    if found is None or not found[0] or not Limit.DIFFERENCES.allows(len(found[0])):
        return None
    pairs, shared = found
    orders = []
    for pair in pairs:
        order = next(filter(None, _orders(goal, *pair)), None)
        if order is None:
            return None
        orders.append(order)
    if is_power:
        return goal.using(*orders)
    return _from_parts(goal, [*shared, *(side for pair in pairs for side in pair)], orders) or goal.using(
        *orders
    )


def _partner(goal: Goal, factor: Term, others: list[Term]) -> tuple[Term, Fact] | None:
    """One of the others that is at least the factor, or else 1. Those with its variables come first."""
    near = sorted(dict.fromkeys(others), key=lambda other: other.symbols.isdisjoint(factor.symbols))
    plausible = (other for other in (*near, ONE) if goal.context.is_plausible(le(factor, other)))
    for other in Limit.PARTNERS.first(plausible):
        if order := goal.prove(goal.context, le(factor, other)):
            return other, order
    return None


def by_factors(goal: Goal) -> Fact | None:
    """Cross-multiplies, and bounds each factor of the smaller side by one of the larger side, or by 1."""
    left, right = goal.claim.args
    quotient = factors_of(left / right)
    small, large = ([f for f, n in quotient for _ in range(way * n)] for way in (1, -1))
    if goal.claim.op != "le" or len(quotient) < 3 or not Limit.FACTORS.allows(len(small) + len(large)):
        return None
    orders: list[Fact | None] = []
    for factor in small:
        if (found := _partner(goal, factor, large)) is None:
            return None
        orders.append(found[1])
        if found[0] is not ONE:
            large.remove(found[0])
    orders += [goal.prove(goal.context, le(ONE, factor)) for factor in large]
    factors = [factor for side in (left, right) for factor, _ in factors_of(side)]
    return _from_parts(goal, factors, list(filter(None, orders))) if all(orders) else None
