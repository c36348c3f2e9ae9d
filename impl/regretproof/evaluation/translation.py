"""Translates a term for Z3, where some values are known and the others are unknowns.

What Z3 cannot express becomes a new unknown, with some true facts about it. So a formula that Z3 finds valid
is true, and a model is only a suggestion. A fact must restrict new unknowns only, also where a term is
undefined: otherwise it hides values of the quantified variable.
"""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any

import z3
from flint import arb

from regretproof.evaluation.closed_forms import ClosedForm
from regretproof.evaluation.numbers import ball, midpoint
from regretproof.evaluation.outcomes import TooLong, Undefined
from regretproof.evaluation.quantifiers import finite_range
from regretproof.evaluation.shapes import as_lambdas, equation_at, limits, loose_indices
from regretproof.evaluation.values import Table, Value
from regretproof.evaluation.walk import Scope, Walk
from regretproof.logic.notation import written_out
from regretproof.logic.statements import Definition, Recursion
from regretproof.logic.terms import BOOL, HISTORY, INT, NAT, PARAMETER, REAL, TRUE, Sort, Symbol, Term

Expression = Any  # of Z3
_STEP_COST = 40  # beside a step of plain evaluation
_MAX_ORDERED = 8  # uses of exp or ln that are told how they compare


def is_unknown(value: Value) -> bool:
    return isinstance(value, z3.ExprRef)


def _real(expression: Expression) -> Expression:
    return z3.ToReal(expression) if z3.is_int(expression) else expression


class Translation:
    """`needs` gathers the conditions for all that was translated to be defined."""

    def __init__(self, walk: Walk) -> None:
        self.walk, self.context = walk, z3.Context()
        self.facts: list[Expression] = []
        self.needs: list[Expression] = []
        self.has_balls = self.is_discrete = False
        self._named: dict[object, Expression] = {}
        self._calls: dict[object, tuple[Value, list[Expression]]] = {}
        self._uses: dict[str, list[tuple[Expression, Expression]]] = {}

    def fresh(self, sort: Sort) -> Expression:
        integers = z3.IntSort(self.context)
        sorts = {
            BOOL: z3.BoolSort(self.context),
            REAL: z3.RealSort(self.context),
            HISTORY: z3.SeqSort(integers),
        }
        unknown = z3.FreshConst(sorts.get(sort, integers))
        self.is_discrete |= sort not in (REAL, BOOL)
        if sort is NAT:
            self.facts.append(unknown >= 0)
        return unknown

    def lift(self, value: Value) -> Expression:
        if is_unknown(value):
            return value
        if value is None or isinstance(value, bool):
            return self.fresh(BOOL) if value is None else z3.BoolVal(value, self.context)
        if isinstance(value, int | Fraction):
            if max(abs(value.numerator), value.denominator).bit_length() > 10_000:
                raise TooLong("a number is too large for Z3")
            return (z3.IntVal if isinstance(value, int) else z3.RealVal)(str(value), self.context)
        if isinstance(value, tuple):
            empty = z3.Empty(z3.SeqSort(z3.IntSort(self.context)))
            return reduce(z3.Concat, [z3.Unit(self.lift(label)) for label in value], empty)
        if isinstance(value, ClosedForm):
            return z3.Sum(
                [
                    self.lift(c) * self._irrational(ClosedForm({p: Fraction(1)}))
                    for p, c in value.terms.items()
                ]
            )
        self.has_balls = True
        return self._enclosed(ball(value))

    def _enclosed(self, enclosure: arb) -> Expression:
        unknown, scale = self.fresh(REAL), Fraction(2) ** 40
        low, high = (midpoint(end) * scale // 1 for end in (enclosure.lower(), enclosure.upper()))
        self.facts += [unknown >= self.lift(low / scale), unknown <= self.lift((high + 1) / scale)]
        return unknown

    def _irrational(self, product: ClosedForm) -> Expression:
        if (rational := product.rational()) is not None:
            return self.lift(rational)
        if product not in self._named:
            unknown = self._named[product] = self._enclosed(product.ball())
            square = (product * product).rational()
            self.facts.append(unknown > 0 if square is None else unknown * unknown == self.lift(square))
        return self._named[product]

    def all(self, formulas: Sequence[Expression]) -> Expression:
        return z3.And(*formulas, self.context)

    def is_open(self, term: Term, scope: Scope) -> bool:
        return any(is_unknown(scope[index]) for index in loose_indices(term))

    def formula(self, term: Term, scope: Scope = ()) -> Expression:
        return self.lift(self.value(term, scope))

    def _under(self, condition: Expression, term: Term, scope: Scope) -> Expression:
        """A term that is reached only if the condition holds."""
        outer, self.needs = self.needs, []
        result = self.formula(term, scope)
        self.needs = [*outer, z3.Implies(condition, self.all(self.needs))] if self.needs else outer
        return result

    def value(self, term: Term, scope: Scope) -> Value:
        """A plain value if the term has no unknown. A lambda's arguments are in the scope already."""
        while term.inputs:
            term = term.args[0]
        op, args = term.op, term.args
        if op == "bound":
            return scope[term.data[0]]
        if not self.is_open(term, scope):
            try:
                return self.walk.value(term, scope)
            except Undefined:
                self.needs.append(self.lift(False))
                return self.fresh(term.sort)
        self.walk.spend(_STEP_COST)
        if op == "apply":
            return self._application(term.data, tuple(self.value(arg, scope) for arg in args))
        if meaning := written_out(op, *args):
            return self.value(meaning, scope)
        if op in ("and", "or", "implies", "ite"):
            return self._lazy(term, scope)
        if any(arg.inputs for arg in args):
            return self._quantifier(term, scope) if op == "forall" else self._binder(term, scope)
        values = [self.value(arg, scope) for arg in args]
        if op in ("pow", "ipow"):
            return self._power(term, *values)
        return self._operation(op, *map(self.lift, values))

    def _lazy(self, term: Term, scope: Scope) -> Value:
        op, (first, *rest) = term.op, term.args
        head = self.value(first, scope)
        if op == "ite" and isinstance(head, bool):
            return self.value(rest[not head], scope)
        if isinstance(head, bool) and head == (op == "or"):
            return op != "and"
        head = self.lift(head)
        if op == "ite":
            return z3.If(head, self._under(head, rest[0], scope), self._under(z3.Not(head), rest[1], scope))
        for part in rest:
            following = self._under(z3.Not(head) if op == "or" else head, part, scope)
            head = {"and": z3.And, "or": z3.Or, "implies": z3.Implies}[op](head, following)
        return head

    def _operation(self, op: str, a: Expression, *others: Expression) -> Expression:
        b = others[0] if others else a
        if op in ("ln", "exp", "sqrt"):
            self.needs += [a > 0] if op == "ln" else [a >= 0] if op == "sqrt" else []
            return self.function(op, _real(a))
        self.is_discrete |= op == "floor"
        if op in ("div", "ext"):
            self.needs.append(b != 0 if op == "div" else b >= 0)
        if op in ("at", "take"):
            self.needs += [b >= 0, b < z3.Length(a) + int(op == "take")]
        # A label is not negative. As a fact, that would also rule out the values at which `ext` is undefined.
        operations: dict[str, Callable[[], Expression]] = {
            "add": lambda: sum(others, a), "mul": lambda: reduce(lambda x, y: x * y, others, a),
            "div": lambda: _real(a) / _real(b), "floor": lambda: z3.ToInt(_real(a)),
            "abs": lambda: z3.If(a >= 0, a, -a),
            "min": lambda: z3.If(a <= b, a, b), "max": lambda: z3.If(a >= b, a, b),
            "lt": lambda: a < b, "le": lambda: a <= b, "eq": lambda: a == b, "not": lambda: z3.Not(a),
            "len": lambda: z3.Length(a), "ext": lambda: z3.Concat(a, z3.Unit(b)),
            "at": lambda: z3.Abs(a[b]), "take": lambda: z3.SubSeq(a, self.lift(0), b),
        }  # fmt: skip
        return operations[op]()

    def function(self, op: str, argument: Expression) -> Expression:
        x, uses = z3.simplify(argument, som=True, sort_sums=True), self._uses.setdefault(op, [])
        for other, value in uses:
            if other.eq(x):
                return value
        y = self.fresh(REAL)
        if op == "exp":
            self.facts += [y > 0, y >= 1 + x, y * (1 - x) <= 1]
        else:
            known = z3.And(y <= x - 1, y * x >= x - 1) if op == "ln" else z3.And(y >= 0, y * y == x)
            self.facts.append(z3.Implies(x > 0 if op == "ln" else x >= 0, known))
        for other, value in uses[:_MAX_ORDERED] if op != "sqrt" else ():
            alike = z3.And((x < other) == (y < value), (x == other) == (y == value))
            self.facts.append(alike if op == "exp" else z3.Implies(z3.And(x > 0, other > 0), alike))
        uses.append((x, y))
        return y

    def _power(self, term: Term, base: Value, exponent: Value) -> Expression:
        a, b = self.lift(base), self.lift(exponent)
        if term.op == "ipow":
            self.needs.append(b >= 0)
        if isinstance(exponent, int) and abs(exponent) <= 12:
            product = reduce(lambda x, y: x * y, [a] * abs(exponent), self.lift(1))
            return (
                product
                if exponent >= 0 or term.op == "ipow"
                else self._operation("div", self.lift(1), product)
            )
        self.needs.append(z3.Or(a > 0, z3.And(a == 0, b >= 0), z3.And(a < 0, z3.IsInt(_real(b)))))
        if is_unknown(base) or self.walk.relation("gt", base, 0) is not True:
            logarithm = self.function("ln", _real(a))
        else:
            logarithm = self.lift(self.walk.arithmetic.ln(base))
        power, result = self.function("exp", _real(b * logarithm)), self.fresh(term.sort)
        applies = a > 0 if term.op == "pow" else z3.And(a > 0, b >= 0)
        self.facts += [z3.Implies(applies, result == power), z3.Implies(z3.And(a == 0, b > 0), result == 0)]
        self.facts.append(z3.Implies(b == 0, result == 1))
        return result

    def instances(self, quantifier: Term, scope: Scope) -> Iterable[Value]:
        """One unknown stands for an infinite range: a valid formula holds at the worst instance too."""
        lows, highs, paths = limits(quantifier)
        ends = [*(end for end, _ in (*lows, *highs)), *(paths or ())]
        if not any(self.is_open(end, (None, *scope)) for end in ends):
            try:
                if (values := finite_range(self.walk, quantifier, scope)) is not None:
                    return values
            except Undefined:
                self.needs.append(self.lift(False))
        return [self.fresh(quantifier.args[0].inputs[0])]

    def _quantifier(self, term: Term, scope: Scope) -> Expression:
        return self.all(
            [self.formula(term.args[0], (value, *scope)) for value in self.instances(term, scope)]
        )

    def _binder(self, term: Term, scope: Scope) -> Expression:
        op, body = term.op, term.args[-1]
        if op in ("integral", "bounded"):
            heights = [self.formula(body, (point, *scope)) for point in self.walk.points()]
            weighted = [self.lift(w) * height for w, height in zip(self.walk.weights(), heights, strict=True)]
            return self.lift(True) if op == "bounded" else z3.Sum(weighted)
        if op == "witness":
            raise TooLong("a choice has no value")
        plain = [self.value(arg, scope) for arg in term.args if not arg.inputs]
        if op in ("expect", "possible"):
            label, history = self.fresh(NAT), self.fresh(HISTORY)
            self._under(label < self.lift(plain[0]), term.args[0], (label, history, *scope))
            if op == "expect":
                self.needs.append(self.lift(plain[1]) >= 0)
                self.value(body, (history, *scope))
            return self.fresh(term.sort)
        low, high = map(self.lift, plain)
        is_total = op in ("sum", "prod")
        if not is_total:
            self.needs.append(low < high if term.args[2].args[0] is TRUE else self.lift(False))
        if any(map(is_unknown, plain)):
            index = self.fresh(INT)
            self._under(z3.And(low <= index, index < high), body, (index, *scope))
            return self.fresh(term.sort)
        items = [self.formula(body, (index, *scope)) for index in self.walk.span(*plain)]
        join = {"sum": "add", "prod": "mul", "least": "min", "greatest": "max"}[op]
        return reduce(lambda a, b: self._operation(join, a, b), items or [self.lift(int(op == "prod"))])

    def _application(self, symbol: Symbol, args: tuple[Value, ...]) -> Value:
        for sort, arg in zip(symbol.domain, args, strict=True):
            if sort is NAT and (is_unknown(arg) or self.walk.relation("ge", arg, 0) is not True):
                self.needs.append(self.lift(arg) >= 0)
                if not is_unknown(arg):
                    return self.fresh(symbol.result)
        # The arguments are kept in the entry, because Z3 reuses the number of an expression that is gone.
        lifted = [z3.simplify(self.lift(arg)) for arg in args]
        key = symbol, *(arg.get_id() for arg in lifted)
        if key not in self._calls:
            outer, self.needs = self.needs, []
            self._named[key] = lifted
            result = self.call(symbol, args)
            self._calls[key], self.needs = (result, self.needs), outer
        result, needs = self._calls[key]
        self.needs += [self.all(needs)] if needs else []
        return result

    def call(self, symbol: Symbol, args: tuple[Value, ...]) -> Value:
        definition = self.walk.statement.defined.get(symbol)
        if symbol in self.walk.values or definition is None:
            result = self._given(self.walk.values.get(symbol), symbol, args)
        elif isinstance(definition, Definition):
            result = self.value(as_lambdas(definition)[0], args[::-1])
        elif is_unknown(args[definition.position]):
            return self.at_unknown_step(definition, args)
        else:
            function, inputs = equation_at(definition, args)
            result = self.value(function, inputs[::-1])
        if symbol.result is NAT:
            self.needs.append(self.lift(result) >= 0)
        return result

    def at_unknown_step(self, recursion: Recursion, args: tuple[Value, ...]) -> Expression:
        raise TooLong("a recursion at an unknown step")

    def _given(self, given: Value, symbol: Symbol, args: tuple[Value, ...]) -> Value:
        if isinstance(given, list) and args and symbol.domain[-len(args)].carrier in (INT, PARAMETER):
            items = [self.lift(self._given(item, symbol, args[1:])) for item in given]
            result = items[-1]
            for place in reversed(range(len(items) - 1)):
                self.walk.spend(_STEP_COST)
                result = z3.If(self.lift(args[0]) <= place, items[place], result)
            return result
        if isinstance(given, Table):
            result = self.lift(self._given(given.default, symbol, ()))
            for key, entry in given.entries.items():
                self.walk.spend(_STEP_COST)
                matches = [self.lift(a) == self.lift(b) for a, b in zip(args, key, strict=True)]
                result = z3.If(self.all(matches), self.lift(self._given(entry, symbol, ())), result)
            return result
        if isinstance(given, Term):
            return self.value(given, args[: len(given.inputs)][::-1])
        if given is None or (callable(given) and any(map(is_unknown, args))):
            raise TooLong(f"{symbol.name} cannot be read at every argument")
        return self.walk.read(given, symbol, args)
