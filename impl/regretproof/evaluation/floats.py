"""The arithmetic of floats. It is quick, and only guides a search."""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

from regretproof.evaluation import probability
from regretproof.evaluation.analysis import rules as analysis
from regretproof.evaluation.convex import claims
from regretproof.evaluation.convex import rules as convex
from regretproof.evaluation.float_numbers import FloatNumbers
from regretproof.evaluation.linear import rules as linear
from regretproof.evaluation.linear.tensors import Matrix, Vector
from regretproof.evaluation.outcomes import OutOfWork, Undecided, Undefined
from regretproof.evaluation.scalar import Arithmetic, Code, Join, Rule, Scope, all_or_any
from regretproof.evaluation.shapes import cost
from regretproof.evaluation.sub_gaussian import by_hoeffding
from regretproof.language.syntax import DIM
from regretproof.logic.operators import OPERATORS, Condition
from regretproof.logic.substitution import replace
from regretproof.logic.terms import INT, REAL, VEC, Sort, Symbol, Term

Key = tuple[Any, ...]  # a symbol's name, then its arguments

# How a term that may be undefined shows, and how one that floats cannot judge does.
DOMAIN_ERRORS = (Undefined, ZeroDivisionError, ValueError)
RANGE_ERRORS = (Undecided, OverflowError, RecursionError)
TIE = 1e-13  # numbers this close, relative to their size, count as equal
_SMALLEST = 1e-290
_MAX_BITS = 1000  # of an integer, so that a float can hold it
_LOOP_COST = 10
_ENTRY_COST = 4  # of an operation on an entry, beside a node
DIM_KEY = (DIM.name,)
_JITTER = [1 + 2e-14 * math.sin(step * step + 1) for step in range(61)]


class Cells(dict[Key, Any]):
    """The values of symbols at the arguments met so far. Work is counted in nodes evaluated."""

    numbers = FloatNumbers()
    makes_choices = False

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.work = self.roundings = 0
        self.memo: dict[Hashable, Any] = {}
        self.guessed = False  # whether a quantifier was taken as settled by some of its values

    def spend(self, steps: int) -> None:
        self.work += steps
        if self.work > self.limit:
            self.work -= steps
            raise OutOfWork

    def __missing__(self, key: Key) -> Any:
        raise Undecided(f"{key[0]} has no value")

    def charge(self, operations: int) -> None:
        self.spend(_ENTRY_COST * operations)

    @property
    def dim(self) -> int:
        dim: int = self[DIM_KEY]
        return dim

    def formula(self, symbol: Symbol) -> Any:
        """What gives all the symbol's values, such as a lambda or a definition."""
        return None

    def is_negative(self, index: int) -> bool:
        return index < 0

    def span(self, low: int, high: int, each: int) -> range:
        indices = range(low, high)
        self.spend(each * len(indices) + _LOOP_COST)
        return indices

    def weights(self) -> Sequence[float]:
        raise Undecided("no prior is given for W")

    def revealed(self) -> probability.Rows:
        return ()

    def points(self, sort: Sort, depth: int) -> Sequence[Any]:
        """The values that stand for an infinite sort, under so many real variables."""
        raise Undecided(f"no values are given for {sort}")


def whole_slack(value: float) -> float:
    """How far rounding may have moved a value from a whole number."""
    return 0 if isinstance(value, int) else min(TIE * abs(value), 1e-3)


def _not_underflowed(value: float) -> float:
    if -_SMALLEST < value < _SMALLEST:
        raise OverflowError
    return value


def _integer_power(base: int, exponent: int) -> int:
    if (abs(base).bit_length() - 1) * exponent > _MAX_BITS:
        raise OverflowError
    return int(base**exponent)


def _product(_: Cells, factors: list[float]) -> float:
    if len(factors) > _MAX_BITS and sum(type(x) is int and abs(x) > 1 for x in factors) > _MAX_BITS:
        raise OverflowError
    return _not_underflowed(math.prod(factors)) if all(factors) else 0


def _order(left: float, right: float) -> float:
    """left - right, and 0 for a tie."""
    scale = abs(left) + abs(right)
    if not scale < math.inf:
        raise OverflowError
    return left - right if abs(left - right) > TIE * scale else 0.0


# In place of the table's own, where rounding or the range of floats would mislead the search.
_CAREFUL: dict[str, Callable[..., Any]] = {
    "floor": lambda x: math.floor(x + whole_slack(x)),
    "ceil": lambda x: math.ceil(x - whole_slack(x)),
    "exp": lambda x: _not_underflowed(math.exp(x)),
    "pow": lambda a, b: _not_underflowed(math.pow(a, b)) if a else math.pow(a, b),
    "ipow": _integer_power,
}
_JOINS: dict[str, Join] = {
    "add": lambda _, values: sum(values),
    "mul": _product,
    "min": lambda _, values: min(values),
    "max": lambda _, values: max(values),
}
_RULES: dict[str, Rule] = {
    **linear.RULES,
    **probability.RULES,
    **convex.RULES,
    **claims.RULES,
    **analysis.FLOAT_RULES,
}


class Floats(Arithmetic):
    rules = _RULES

    def number(self, term: Term) -> Code:
        numerator, denominator = term.data.as_integer_ratio()
        if max(abs(numerator), denominator).bit_length() > _MAX_BITS:
            return lambda c, s: _not_underflowed(0)
        value = numerator if denominator == 1 else numerator / denominator
        return lambda c, s: value

    def application(self, term: Term, args: list[Code]) -> Code:
        name, places = term.data.name, [arg.data[0] if arg.op == "bound" else None for arg in term.args]
        match places:
            case []:
                key = (name,)
                return lambda c, s: c[key]
            case [int(i)]:
                return lambda c, s: c[name, s[i]]
            case [int(i), int(j)]:
                return lambda c, s: c[name, s[i], s[j]]
            case [_]:
                (only,) = args
                return lambda c, s: c[name, only(c, s)]
            case [_, _]:
                first, second = args
                return lambda c, s: c[name, first(c, s), second(c, s)]
        return lambda c, s: c[(name, *[arg(c, s) for arg in args])]

    def operation(self, term: Term, args: list[Code]) -> Code | None:
        row = OPERATORS[term.op]
        function = _CAREFUL.get(term.op, row.floats)
        if function is None:
            return None
        match term.op, args:
            case "add", [a, b]:  # the commonest four are spared a call
                return lambda c, s: a(c, s) + b(c, s)
            case "sub", [a, b]:
                return lambda c, s: a(c, s) - b(c, s)
            case "mul", [a, b]:
                return lambda c, s: a(c, s) * b(c, s)
            case "div", [a, b]:
                return lambda c, s: a(c, s) / b(c, s)
            case _, [a]:
                return lambda c, s: function(a(c, s))
            case _, [a, b] if row.orders and any(arg.sort is REAL for arg in term.args):
                return lambda c, s: function(_order(a(c, s), b(c, s)), 0)
            case _, [a, b]:
                return lambda c, s: function(a(c, s), b(c, s))
        return lambda c, s: function(*[arg(c, s) for arg in args])

    def join(self, op: str) -> Join:
        return _JOINS[op]

    def is_zero(self, value: float) -> bool:
        return not value

    def key(self, values: list[Any]) -> tuple[Hashable, ...]:
        return tuple(values)

    def checks(self, condition: Condition) -> bool:
        return not condition.is_native

    def some_values(self, quantifier: Term) -> Callable[[Cells, Scope], Sequence[Any]]:
        """A few of the infinitely many values through which the quantifier runs."""
        sort, ends = quantifier.args[0].inputs[0], self.ends(quantifier)
        each, is_geometric = cost(quantifier.args[0].args[0]) + 3, claims.is_geometric(quantifier)

        def values(cells: Cells, scope: Scope) -> Sequence[Any]:
            if sort is REAL and by_hoeffding(self, cells, quantifier, scope):
                return [0.0]  # at a large value, exp would overflow
            low, high = ends(cells, scope)
            depth = sum(type(value) in (float, Vector, Matrix) for value in scope)
            found = cells.points(sort, depth)
            if is_geometric:
                others = [x if sort is VEC else Vector([x]) for x in found]
                points = claims.telling_points(self, cells, quantifier, scope, others, not depth)
                found = points if sort is VEC else [float(x) for (x,) in points]
            elif sort is INT and low is not None:
                found = [low + n for n in found if n >= 0]
            elif sort is INT and high is not None:
                found = [high - 1 - n for n in found if n >= 0]
            cells.span(0, len(found), each)
            return found

        return values

    def unsure(self, code: Code) -> Code:
        def guessed(cells: Cells, scope: Scope) -> Any:
            cells.guessed = True
            return code(cells, scope)

        return guessed

    def all_that_differ(self, quantifier: Term) -> Callable[[Cells, Scope], Sequence[Any]]:
        domain, some = self.domain(quantifier), self.some_values(quantifier)

        def values(cells: Cells, scope: Scope) -> Sequence[Any]:
            found = domain(cells, scope)
            cells.guessed |= found is None
            return some(cells, scope) if found is None else found

        return values

    def endless(self, quantifier: Term) -> Code:
        body, decisive = self.code(quantifier.args[0]), quantifier.op == "exists"
        values = self.some_values(quantifier)

        def sampled(cells: Cells, scope: Scope) -> bool | None:
            truth = all_or_any(decisive, [body(cells, (value, *scope)) for value in values(cells, scope)])
            cells.guessed |= truth != decisive
            return truth

        return sampled


class NoisyFloats(Floats):
    """Exaggerates rounding, to show what depends on it."""

    def finished(self, term: Term, code: Code) -> Code:
        if term.sort is not REAL or term.op in ("number", "bound", "lambda", "ite", "neg", "abs"):
            return code
        is_given = term.op == "apply"

        def jittered(cells: Cells, scope: Scope) -> float:
            value: float = code(cells, scope)
            cells.roundings += 1
            is_exact = is_given and value * 64 % 1 == 0
            return value if is_exact else value * _JITTER[cells.roundings % len(_JITTER)]

        return jittered


FLOATS, NOISY_FLOATS = Floats(), NoisyFloats()


def approximate(term: Term, atoms: Mapping[Term, float], work: int = 10_000) -> float | None:
    """The value of a closed term, given those of some of its parts. None if floats cannot tell."""
    names = {atom: Symbol(f"#atom{place}", atom.sort) for place, atom in enumerate(atoms)}
    term = replace(term, {atom: symbol() for atom, symbol in names.items()})
    if not term.symbols <= set(names.values()):
        return None
    cells = Cells(work)
    cells.update({(names[atom].name,): round(x) if atom.sort is INT else x for atom, x in atoms.items()})
    try:
        return float(FLOATS.code(term)(cells, ()))
    except (*DOMAIN_ERRORS, *RANGE_ERRORS):
        return None
