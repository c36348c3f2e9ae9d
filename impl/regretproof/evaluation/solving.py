"""Decides a quantifier over infinitely many values with Z3."""

import operator
from fractions import Fraction

import z3

from regretproof.evaluation.linear.tensors import Matrix, Vector
from regretproof.evaluation.numbers import simplest
from regretproof.evaluation.outcomes import TooLong, Undecided
from regretproof.evaluation.scalar import Scope
from regretproof.evaluation.shapes import as_lambdas
from regretproof.evaluation.translation import Translation
from regretproof.evaluation.unknowns import Expression
from regretproof.evaluation.values import Value
from regretproof.evaluation.walk import Walk
from regretproof.logic.statements import Recursion
from regretproof.logic.terms import HISTORY, INT, MAT, NAT, REAL, VEC, Symbol, Term

_RESOURCES = 300_000  # Z3's own count of steps, so that no answer depends on the machine
QUERY_COST = 25_000  # beside a step of plain evaluation
_BACKSTOP = 5000  # milliseconds, for the few loops that Z3 does not count
_PROBES = {INT: (0, 1, 2, 10, -1, 1000), HISTORY: ((), (0,), (1,), (0, 1)), VEC: (), MAT: ()}
_REAL_PROBES = (0, 1, -1, Fraction(1, 2), 10, -10)


def model_of(translation: Translation, goal: Expression) -> z3.ModelRef | bool:
    """A model of the goal; else whether there may be one."""
    translation.walk.spend(QUERY_COST)
    context = translation.context
    solver = z3.Solver(ctx=context) if translation.is_discrete else z3.Tactic("qfnra-nlsat", context).solver()
    solver.set(rlimit=_RESOURCES, timeout=_BACKSTOP)
    solver.add(*translation.facts, goal)
    answer = solver.check()
    return solver.model() if answer == z3.sat else bool(answer != z3.unsat)


def number_in(model: z3.ModelRef, unknown: Expression) -> Value:
    """An algebraic number is rounded."""
    if isinstance(unknown, Vector):
        return Vector(number_in(model, x) for x in unknown)
    if isinstance(unknown, Matrix):
        return Matrix({j: number_in(model, x) for j, x in row.items()} for row in unknown.rows)
    value = model.eval(unknown, model_completion=True)
    if z3.is_int_value(value) or z3.is_bool(value):
        return z3.is_true(value) if z3.is_bool(value) else value.as_long()
    value = value.approx(20) if z3.is_algebraic_value(value) else value
    return simplest(value.as_fraction()) if z3.is_rational_value(value) else 0


class _Inductive(Translation):
    """A recursion at an unknown step is known by an invariant, if induction gives one, and by one unfolding.

    The invariants are that it keeps its first value ("eq"), that it has a sign ("gt", "ge"), and that it
    is defined ("any").
    """

    def __init__(self, walk: Walk, invariants: dict[Symbol, str | None], unfolds: bool) -> None:
        super().__init__(walk)
        self.invariants, self.unfolds = invariants, unfolds

    def _holds(
        self, recursion: Recursion, invariant: str | None, args: Scope, value: Expression
    ) -> list[Expression]:
        if invariant == "eq":
            is_natural = [value >= 0] if recursion.symbol.result is NAT else []
            return [self.equal(value, self._aside(as_lambdas(recursion)[0], args[::-1])), *is_natural]
        return [getattr(operator, invariant)(value, 0)] if invariant in ("gt", "ge") else []

    def _invariant(self, recursion: Recursion) -> str | None:
        """None if the recursion is not even known to be defined everywhere."""
        symbol = recursion.symbol
        signs = ["gt", "ge"] if REAL.accepts(symbol.result.carrier) else []
        for invariant in ["eq", *signs] if symbol.result is NAT else ["eq", *signs, "any"]:
            step = _Inductive(self.walk, {**self.invariants, symbol: invariant}, unfolds=False)
            *args, label = (step.fresh(sort) for sort in (*symbol.domain, NAT))
            values = [step.formula(f, (*args, label)[: len(f.inputs)][::-1]) for f in as_lambdas(recursion)]
            claims = [
                claim for value in values for claim in step._holds(recursion, invariant, tuple(args), value)
            ]
            if model_of(step, z3.Not(step.all([*step.needs, *claims]))) is False:
                return invariant
        return None

    def at_unknown_step(self, recursion: Recursion, args: tuple[Value, ...]) -> Expression:
        symbol, place = recursion.symbol, recursion.position
        if symbol not in self.invariants:
            self.invariants[symbol] = self._invariant(recursion)
        value, invariant = self.fresh(symbol.result), self.invariants[symbol]
        if invariant == "eq":
            return self._aside(as_lambdas(recursion)[0], args[::-1])
        self.facts += self._holds(recursion, invariant, args, value)
        if invariant and self.unfolds and not recursion.label:
            self.unfolds = False
            earlier = (*args[:place], args[place] - 1, *args[place + 1 :])
            step = self._aside(as_lambdas(recursion)[1], earlier[::-1])
            naturals = [
                self.lift(a) >= 0 for a, sort in zip(earlier, symbol.domain, strict=True) if sort is NAT
            ]
            self.facts.append(z3.Implies(self.all(naturals), self.equal(value, step)))
            self.unfolds = True
        self.needs += [] if invariant else [self.lift(False)]
        return value


def decide(walk: Walk, quantifier: Term, scope: Scope) -> bool:
    function, decisive = quantifier.args[0], quantifier.op == "exists"
    sort, translation = function.inputs[0], _Inductive(walk, {}, unfolds=True)
    variable = translation.fresh(sort)
    body = translation.formula(function, (variable, *scope))
    may_be_undefined = z3.Not(translation.all(translation.needs))
    model = model_of(translation, z3.Or(may_be_undefined, body if decisive else z3.Not(body)))
    if model is False:
        return not decisive
    suggested = [] if model is True or sort is HISTORY else [number_in(model, variable)]
    probes = (*suggested, *_PROBES.get(sort, _REAL_PROBES))
    if any(walk.call(function, scope, value) is decisive for value in probes):
        model = model_of(translation, may_be_undefined) if translation.needs else False
        if model is False:
            return decisive
        for value in probes if model is True or sort is HISTORY else (number_in(model, variable), *probes):
            walk.call(function, scope, value)  # raises where the body is undefined
    raise (Undecided if translation.has_balls else TooLong)("a claim about infinitely many values is open")
