"""The values of the rows of logic/operators/analysis.py, for each arithmetic."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from flint import arb

from regretproof.evaluation.analysis import infinite, quadrature
from regretproof.evaluation.analysis.curves import curve_of
from regretproof.evaluation.analysis.integrals import Integrand
from regretproof.evaluation.outcomes import TooLong
from regretproof.evaluation.scalar import Arithmetic, Code, Rule, Scope, definite, pointwise
from regretproof.evaluation.shapes import cost, loose_indices
from regretproof.evaluation.values import Value
from regretproof.logic.terms import INT, Term, subterms, term_cache

_MAX_EXACT = 20_000  # of n in an exact n!
_MAX_IN_FLOATS = 170
# Takes the state, the lambda with its scope, its value at a point, and the other arguments.
_Find = Callable[..., Value]


def _rule(find: _Find, answer: Callable[..., Value] = lambda value, *_: value, ends: int = 0) -> Rule:
    """A condition and its operator ask the same question, which is answered once.

    `find` takes the first `ends` of the plain arguments, and `answer` what it found and the others.
    """

    def rule(arithmetic: Arithmetic, term: Term, args: list[Code]) -> Code:
        ((function, body),) = ((arg, code) for arg, code in zip(term.args, args, strict=True) if arg.inputs)
        plain = [code for arg, code in zip(term.args, args, strict=True) if not arg.inputs]
        used, each = loose_indices(function), cost(function.args[0])

        def code(state: Any, scope: Scope) -> Value:
            def at(x: Value) -> Value:
                state.spend(each)
                return body(state, (x, *scope))

            values = [arg(state, scope) for arg in plain]
            key = find, function, arithmetic.key([*values[:ends], *(scope[index] for index in used)])
            if key not in state.memo:
                state.memo[key] = [find(state, function, scope, at, *values[:ends])]
            return answer(state.memo[key][0], state, *values[ends:])

        return code

    return rule


def _exists(value: Value, _: Any) -> bool:
    return value is not None


def _rules(series: _Find, integral: _Find, improper: _Find) -> dict[str, Rule]:
    return {
        "series": _rule(series),
        "converges": _rule(series, _exists),
        "riemann": _rule(integral, ends=2),
        "integrable": _rule(integral, _exists, ends=2),
        "improper": _rule(improper, ends=1),
        "integrable_from": _rule(improper, _exists, ends=1),
    }


def _series(walk: Any, function: Term, scope: Scope, at: _Find) -> Value:
    at(0)
    return infinite.series(walk, curve_of(walk, function, scope), at)


def _integral(walk: Any, function: Term, scope: Scope, at: _Find, start: Value, end: Value) -> Value:
    at(start)
    return Integrand(walk, curve_of(walk, function, scope), at).integral(start, end)


def _improper(walk: Any, function: Term, scope: Scope, at: _Find, start: Value) -> Value:
    at(start)
    return infinite.improper(Integrand(walk, curve_of(walk, function, scope), at), start)


def _limit(walk: Any, function: Term, scope: Scope, at: _Find) -> Value:
    return infinite.limit(walk, curve_of(walk, function, scope), at, is_whole=function.inputs[0] is INT)


def _is_limit(found: Value, walk: Any, claimed: Value) -> bool | None:
    answer: bool | None = found is not None and walk.relation("eq", found, claimed)
    return answer


def _factorial(walk: Any, n: Value) -> Value:
    walk.spend(min(definite(n), _MAX_EXACT))
    return math.factorial(n) if n <= _MAX_EXACT else arb(n + 1).gamma()


def _binomial(walk: Any, n: Value, k: Value) -> int:
    if not 0 <= definite(k) <= definite(n):
        return 0
    if min(k, n - k) > _MAX_EXACT:
        raise TooLong("a binomial coefficient is too large")
    walk.spend(min(k, n - k))
    return math.comb(n, k)


@term_cache
def _has_corners(function: Term) -> bool:
    """An estimate of the error can miss a corner. A filter that a series starts with makes none."""
    body = function.args[0]
    is_filtered = (
        function.inputs == (INT,) and body.op == "ite" and body.args[0].op in ("le", "lt", "ge", "gt")
    )
    parts = subterms(*(body.args[1:] if is_filtered else [body]))
    return any(part.loose and part.op in ("ite", "abs", "min", "max", "floor", "mod") for part in parts)


def _in_floats(method: _Find) -> _Find:
    def find(cells: Any, function: Term, _: Scope, at: _Find, *ends: float) -> float | None:
        cells.guessed |= _has_corners(function)
        try:
            value: float = method(cells, at, *ends)
        except quadrature.Diverges:
            cells.guessed = True
            return None
        return value

    return find


def _is_near(found: float, cells: Any, claimed: float) -> bool:
    cells.guessed = True
    return math.isclose(found, claimed, rel_tol=1e-4, abs_tol=1e-4)


def _count_in_floats(count: Callable[..., int], _: Any, n: int, *k: int) -> int:
    if min([n, *k, *(n - each for each in k)]) > _MAX_IN_FLOATS:
        raise OverflowError
    return count(n, *k) if min(k, default=0) >= 0 else 0


_FAR = _rule(lambda cells, function, scope, at: quadrature.far_value(at), _is_near)

RIGOROUS_RULES = {
    **_rules(_series, _integral, _improper),
    **dict.fromkeys(("approaches", "tends_to"), _rule(_limit, _is_limit)),
    "factorial": pointwise(_factorial),
    "binomial": pointwise(_binomial),
}
FLOAT_RULES = {
    **_rules(_in_floats(quadrature.series), _in_floats(quadrature.integral), _in_floats(quadrature.improper)),
    **dict.fromkeys(("approaches", "tends_to"), _FAR),
    "factorial": pointwise(partial(_count_in_floats, math.factorial)),
    "binomial": pointwise(partial(_count_in_floats, math.comb)),
}
