"""Where the two sides are written alike, compares only the parts in which they differ."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

from regretproof.logic.algebra import literal_exponent
from regretproof.logic.smtlib import Theory
from regretproof.logic.substitution import replace
from regretproof.logic.terms import ONE, ZERO, Term, eq, le, make, subterms
from regretproof.prover.algebra.polynomials import product, total
from regretproof.prover.domains import Domain
from regretproof.prover.facts import Fact, assumed, by_schema, by_z3, schema_variables
from regretproof.prover.goals import Goal
from regretproof.prover.saturation.loop import by_saturation
from regretproof.prover.signs.arithmetic import ANY, NOT_NEGATIVE, Sign
from regretproof.prover.signs.side_conditions import sign
from regretproof.prover.solving import nonlinear

_INCREASING = ("ln", "exp", "sqrt", "floor", "sum", "prod", "integral", "expect")


def _operands(term: Term, op: str) -> list[Term]:
    if op == "mul" and term.op == "div":
        return [*_operands(term.args[0], op), ONE / term.args[1]]
    return [part for arg in term.args for part in _operands(arg, op)] if term.op == op else [term]


def _under_one_operation(goal: Goal, left: Term, right: Term) -> Fact | None:
    context, relation = goal.context, goal.claim.op
    if left.args[:-1] != right.args[:-1]:
        return None
    keys = ("f", "g") if left.args[-1].inputs else ("x", "y")
    values = domain.values if (domain := Domain.of(left)) else {}
    values |= dict(zip(keys, (left.args[-1], right.args[-1]), strict=True))
    if relation == "eq" and not left.args[-1].inputs:
        inner = goal.prove(context, eq(left.args[-1], right.args[-1]))
        return inner and by_z3(goal.claim, [inner])
    name = f"{left.op}_congr" if relation == "eq" else f"{left.op}_{relation}_{left.op}"
    found = context.library.apply(name, lambda premise: goal.prove(context, premise), **values)
    return found if found and found.claim is goal.claim else None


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


def _power(goal: Goal, left: Term, right: Term, order: Fact) -> Fact | None:
    context, has_one_exponent = goal.context, left.args[1] is right.args[1]
    names = ["pow_le_pow_left"] if has_one_exponent else ["pow_le_pow_right", "pow_le_pow_right_of_le_one"]
    values = {"x": order.left, "y": order.right, "z": left.args[has_one_exponent]}
    found = (context.library.apply(name, partial(by_saturation, context), order, **values) for name in names)
    return next((fact for fact in found if fact and fact.claim is goal.claim), None)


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
    is_valid = nonlinear(conclusion, list(map(assumed, premises)), 100_000)
    return is_valid and by_schema(schema, parts, facts, Theory.POLYNOMIAL)


def congruent(goal: Goal) -> Fact | None:
    left, right = goal.claim.args
    if left.op == right.op and left.op in _INCREASING:
        return _under_one_operation(goal, left, right)
    found = _differences(left, right)
    if found is None or not 0 < len(found[0]) <= 4:
        return None
    pairs, shared = found
    orders = []
    for pair in pairs:
        order = next(filter(None, _orders(goal, *pair)), None)
        if order is None:
            return None
        orders.append(order)
    if left.op == right.op == "pow" and (literal_exponent(left) is None or left.args[1] is not right.args[1]):
        return goal.using(*orders) if goal.claim.op == "eq" else _power(goal, left, right, orders[0])
    return _from_parts(goal, [*shared, *(side for pair in pairs for side in pair)], orders) or goal.using(
        *orders
    )
