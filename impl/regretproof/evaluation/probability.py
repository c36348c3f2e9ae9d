"""The values of `given`, `known` and `independent` on a finite W.

A state's `revealed()` has a row for each time, with what each outcome shows then. The last row repeats.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import product
from typing import Any

from regretproof.evaluation.linear import tensors
from regretproof.evaluation.outcomes import Undecided
from regretproof.evaluation.scalar import (
    Arithmetic,
    Code,
    OwnConditions,
    Rule,
    Scope,
    all_or_any,
    definite,
    known,
    pointwise,
)
from regretproof.evaluation.shapes import cost, loose_indices
from regretproof.evaluation.values import Generic, Value, entry
from regretproof.logic.operators import UnknownOperator
from regretproof.logic.substitution import call, substitute
from regretproof.logic.terms import ARRAYS, INT, PARAMETER, Symbol, Term, eq, make

Rows = tuple[tuple[int, ...], ...]
Cell = tuple[int, ...]  # outcomes that agree, in their order
_MEMBER, _ONE, _OTHER = Symbol("#member", INT), Symbol("#one", PARAMETER), Symbol("#other", PARAMETER)


@lru_cache(maxsize=256)
def _cells_by_time(rows: Rows, count: int) -> list[tuple[Cell, ...]]:
    """Each outcome's cell: before time 0, and then after each row."""
    levels = [(tuple(range(count)),) * count]
    for row in rows:
        levels.append(tuple(tuple(v for v in cell if row[v] == row[w]) for w, cell in enumerate(levels[-1])))
    return levels


def cells_at(state: Any, time: Value) -> tuple[Cell, ...]:
    rows = () if state.is_negative(time) else state.revealed()
    before, *levels = _cells_by_time(rows, len(state.weights()))
    cells: tuple[Cell, ...] = entry(levels, time) if levels else before
    return cells


def _shown(state: Any, time: Value, outcome: int) -> int:
    return int(entry(state.revealed() or ((0,) * len(state.weights()),), time)[outcome])


def _agree(state: Any, one: int, other: int, time: Value) -> bool:
    return other in cells_at(state, time)[one]


def _given(arithmetic: Arithmetic, term: Term, args: list[Code]) -> Code:
    (time, outcome, body), function = args, term.args[-1]
    each, used = cost(function.args[0]) + 2, loose_indices(function)

    def mean_over(state: Any, scope: Scope, cell: Cell) -> Value:
        numbers, weights = state.numbers, [state.weights()[w] for w in cell]
        state.span(0, len(cell), each)
        mass = numbers.total(weights)
        if not numbers.compare(mass, 0):
            raise Undecided("a mean is given outcomes that have no weight")
        shares, values = (
            [numbers.div(weight, mass) for weight in weights],
            [body(state, (w, *scope)) for w in cell],
        )
        if term.sort in ARRAYS:
            return tensors.plus(
                state, *(tensors.scale(state, *pair) for pair in zip(shares, values, strict=True))
            )
        return numbers.dot(shares, values)

    def given(state: Any, scope: Scope) -> Value:
        cells = cells_at(state, time(state, scope))
        cell, values = cells[outcome(state, scope)], arithmetic.key([scope[index] for index in used])
        if (function, cell, values) not in state.memo:
            # The variable needs a value at every outcome. The search, though, may still be making the others.
            needed = [cell] if state.makes_choices else dict.fromkeys(cells)
            state.memo.update({(function, each, values): mean_over(state, scope, each) for each in needed})
        return state.memo[function, cell, values]

    return given


def _known(arithmetic: Arithmetic, term: Term, args: list[Code]) -> Code:
    (time, body), function = args, term.args[-1]
    are_equal = arithmetic.code(eq(*(make("bound", data=(place, function.sort)) for place in range(2))))
    each = cost(function.args[0]) + 4

    def is_known(state: Any, scope: Scope) -> bool | None:
        cells = cells_at(state, time(state, scope))
        values = [body(state, (w, *scope)) for w in state.span(0, len(cells), each)]
        pairs = ((values[w], values[cell[0]]) for w, cell in enumerate(cells) if w != cell[0])
        return all_or_any(False, [are_equal(state, pair) for pair in pairs])

    return is_known


def _is_equivalence(claim: Term) -> bool:
    """Whether its shape shows that it says of two outcomes that some values are the same at both."""
    match claim.op, claim.args:
        case "and", parts:
            return all(map(_is_equivalence, parts))
        case "implies", (premise, conclusion):
            return premise.symbols.isdisjoint({_ONE, _OTHER}) and _is_equivalence(conclusion)
        case "eq", (left, right):
            return _OTHER not in left.symbols and substitute(left, {_ONE: _OTHER()}) is right
    return False


def _classes(count: int, are_alike: Callable[[int, int], Value]) -> list[frozenset[int]]:
    members: dict[int, set[int]] = {}
    for outcome in range(count):
        first = next((each for each in (*members, outcome) if known(are_alike(outcome, each))), outcome)
        members.setdefault(first, set()).add(outcome)
    return list(map(frozenset, members.values()))


def _independent(arithmetic: Arithmetic, term: Term, args: list[Code]) -> Code:
    (low, high, alike), claim = args, call(term.args[-1], _MEMBER(), _ONE(), _OTHER())
    if not _is_equivalence(claim):
        raise UnknownOperator(term.op)
    each = cost(claim)

    def independent(state: Any, scope: Scope) -> bool | None:
        """Each member is independent of those before it together."""
        numbers, weights = state.numbers, state.weights()

        def mass(event: frozenset[int]) -> Value:
            return numbers.total([weights[w] for w in sorted(event)])

        def classes_of(member: Value) -> Sequence[frozenset[int]]:
            return _classes(len(weights), lambda w, v: alike(state, (v, w, member, *scope)))

        first, end = definite(low(state, scope)), high(state, scope)
        if isinstance(end, Generic) and end.compare(first) < 0:
            return True
        if isinstance(end, Generic):
            # Past every list the members repeat, and a third copy of one asks no more than a second does.
            far = Generic(direction=1)
            classes_of(far)
            past = max([first, *far.thresholds, *far.exceptions]) + 3
            end.compare(past)
            end = past
        joint, orders = [frozenset(range(len(weights)))], []
        for member in state.span(first, end, each * len(weights)):
            pairs = list(product(joint, classes_of(member)))
            state.spend(len(pairs))
            orders += [numbers.compare(mass(a & b), numbers.mul(mass(a), mass(b))) for a, b in pairs]
            joint = [a & b for a, b in pairs if a & b]
        return all_or_any(False, [None if order is None else not order for order in orders])

    return independent


def _written_out(arithmetic: Arithmetic, term: Term, args: list[Code]) -> Code:
    return arithmetic.by_definition(term)


RULES: dict[str, Rule] = {
    "shown": pointwise(_shown),
    "agree": pointwise(_agree),
    "known": _known,
    "independent": _independent,
    # W is finite, so their members are bounded wherever they have values.
    **dict.fromkeys(("independent_family", "independent_list"), OwnConditions(_written_out)),
    **dict.fromkeys(("given", "given_mean", "mean_at", "vector_mean_at"), _given),
}
