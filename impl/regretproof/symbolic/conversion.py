"""Terms as SymPy expressions, and back. No text is parsed in either direction."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import partial, reduce
from typing import Any

import sympy

from regretproof.language.integers import Integers
from regretproof.language.limits import MAX_DIGITS
from regretproof.language.printer import opposite
from regretproof.logic import kernel, solver
from regretproof.logic.definedness import conditions
from regretproof.logic.notation import plain, written_out
from regretproof.logic.operators import CALL, OPERATORS
from regretproof.logic.smtlib import Theory
from regretproof.logic.substitution import function_of
from regretproof.logic.terms import (
    BOOL,
    FALSE,
    INT,
    ONE,
    REAL,
    TRUE,
    ZERO,
    SortError,
    Symbol,
    Term,
    eq,
    implies,
    in_range,
    ite,
    le,
    lt,
    make,
    negation,
    number,
    subterms,
)

Expression = Any  # SymPy has no annotations

# A function of the table of operators needs a line here only if SymPy has another name for it.
_OTHER_NAMES = {
    "add": "Add", "mul": "Mul", "pow": "Pow", "mod": "Mod", "ceil": "ceiling",
    "abs": "Abs", "min": "Min", "max": "Max",
    "lt": "Lt", "le": "Le", "eq": "Eq", "gt": "Gt", "ge": "Ge", "ne": "Ne",
    "not": "Not", "and": "And", "or": "Or", "implies": "Implies",
}  # fmt: skip
_NAMES = {op: op for op, row in OPERATORS.items() if row.notation.form is CALL} | _OTHER_NAMES
FUNCTIONS = {op: getattr(sympy, name) for op, name in _NAMES.items() if hasattr(sympy, name)}
_OPERATORS = {function: op for op, function in FUNCTIONS.items()}
# SymPy's functions that the language writes out, by the function and the number of its arguments.
_MEANINGS: dict[tuple[Any, int], Callable[..., Term]] = {
    (sympy.log, 2): lambda x, base: make("ln", x) / make("ln", base),
    (sympy.frac, 1): lambda x: x - make("floor", x),
    (sympy.sign, 1): lambda x: ite(lt(ZERO, x), ONE, ite(lt(x, ZERO), -ONE, ZERO)),
    (sympy.Heaviside, 2): lambda x, at_zero: ite(lt(ZERO, x), ONE, ite(lt(x, ZERO), ZERO, at_zero)),
    (sympy.KroneckerDelta, 2): lambda i, j: ite(eq(i, j), ONE, ZERO),
    (sympy.UnevaluatedExpr, 1): lambda x: x,
}
_TOTALS = {sympy.Sum: "sum", sympy.Product: "prod"}
_K = sympy.Symbol("k")
# SymPy gives these a value at other numbers too, and the language only at integers, the first at least 0.
COUNTED = (sympy.factorial, sympy.binomial, sympy.harmonic)
_CONNECTIVES = (sympy.Not, sympy.And, sympy.Or, sympy.Implies, sympy.Equivalent, sympy.Xor, sympy.ITE)
_LINEAR_EFFORT = 200_000
_MAX_STEPS = 20_000


class Untranslatable(Exception):
    """An expression has no term that means exactly the same. Holds the cause."""


def brief(expression: Expression) -> str:
    return f"`{' '.join(str(expression).split()):.80}`"


def _partial_operations(term: Term) -> int:
    return sum(len(conditions(part.op, part.args)) for part in subterms(term) if part.op in OPERATORS)


def _fraction(value: Expression) -> Fraction:
    if value.is_Rational:
        return Fraction(int(value.p), int(value.q))
    _, _, exponent, bits = value._mpf_
    if abs(exponent) + bits <= MAX_DIGITS and (exact := _fraction(sympy.Rational(value))) == Fraction(
        str(value)
    ):
        return exact
    raise Untranslatable(f"the Float {brief(value)} is rounded: write a fraction, such as Rational(1, 10)")


class Conversion:
    """A term that SymPy is not told about becomes a symbol, which stands for it on the way back."""

    def __init__(self) -> None:
        self.terms: dict[Expression, Term] = {}
        self.facts: list[Term] = []  # what holds where the expression that is being read stands
        self._symbols: dict[Term, Expression] = {}
        self._steps = 0

    def unknown(self, term: Term) -> Expression:
        if term not in self._symbols:
            # Numbered names, since the form of SymPy's answers follows the order of its symbols.
            kind = {"integer": True} if term.sort is INT else {"real": True}
            self._symbols[term] = sympy.Symbol(f"v{len(self._symbols):04}", **kind)
            self.terms[self._symbols[term]] = term
        return self._symbols[term]

    def expression(self, term: Term, is_told: Callable[[Term], bool]) -> Expression:
        """Of a closed term. SymPy is told the operator of those parts that pass the test, if it has one."""
        if term.op == "number":
            return sympy.Rational(term.data.numerator, term.data.denominator)
        op = "pow" if term.op == "ipow" else term.op
        if not is_told(term):
            return self.unknown(term)
        if op == "div":
            return self.expression(term.args[0], is_told) / self.expression(term.args[1], is_told)
        if op in FUNCTIONS and all(REAL.accepts(part.sort) for part in (term, *term.args)):
            return FUNCTIONS[op](*(self.expression(arg, is_told) for arg in term.args))
        meaning = written_out(op, *term.args)
        return self.expression(meaning, is_told) if meaning else self.unknown(term)

    def is_known(self, claim: Term) -> bool:
        """Whether the claim follows from the facts by linear arithmetic."""
        powers = (term for term in subterms(claim) if term.op == "ipow" and not term.loose)
        facts = [*self.facts, *(implies(le(ONE, power.args[0]), le(ONE, power)) for power in powers)]
        plainly = kernel.query(plain(claim), tuple(map(plain, facts)), Theory.LINEAR)
        return solver.is_unsatisfiable(plainly, Theory.LINEAR, _LINEAR_EFFORT)

    @contextmanager
    def knowing(self, *facts: Term) -> Iterator[None]:
        self.facts += facts
        try:
            yield
        finally:
            for fact in facts:
                self.facts.remove(fact)

    @contextmanager
    def binding(self, index: Expression, value: Term) -> Iterator[None]:
        outer = self.terms
        self.terms = {**outer, index: value}
        try:
            yield
        finally:
            self.terms = outer

    def index_name(self, index: Expression) -> str:
        return "i"

    def other(self, expression: Expression, is_condition: bool) -> Term:
        """The term for a symbol that stands for none yet, or for a function that has no operator."""
        raise Untranslatable(
            f"{type(expression).__name__} is not supported, and it occurs in {brief(expression)}"
        )

    def condition(self, expression: Expression) -> Term:
        term = self._term(expression, is_condition=True)
        if term.sort is not BOOL:
            raise Untranslatable(f"{brief(expression)} is a number, but must be a condition")
        return term

    def term(self, expression: Expression) -> Term:
        """Raises `Untranslatable`."""
        return self._term(expression, is_condition=False)

    def integer(self, expression: Expression) -> Term:
        if expression.is_infinite:
            raise Untranslatable(f"a range ends at {brief(expression)}, and only a Sum may end at oo")
        term = Integers().needed(self.term(expression))
        if term.sort is not INT:
            advice = "declare its symbols with integer=True, or take its floor"
            raise Untranslatable(
                f"a range ends at {brief(expression)}, which may not be an integer: {advice}"
            )
        return term

    def variable(self, index: Expression) -> Symbol:
        """A new one for an index. The mark tells it from all others, and is not shown."""
        self._steps += 1
        return Symbol(f"{self.index_name(index)}#s{self._steps}", INT)

    def _term(self, expression: Expression, is_condition: bool) -> Term:
        self._steps += 1
        if self._steps > _MAX_STEPS:
            raise Untranslatable(f"written out in full, this is over the limit of {_MAX_STEPS:,} terms")
        try:
            return (
                self.terms.get(expression)
                or self._by_kind(expression)
                or self.other(expression, is_condition)
            )
        except SortError as error:
            raise Untranslatable(f"in {brief(expression)}: {error}") from None

    def _by_kind(self, expression: Expression) -> Term | None:
        kind, args = type(expression), expression.args
        if expression is sympy.true or expression is sympy.false:
            return TRUE if expression else FALSE
        if isinstance(expression, sympy.Rational | sympy.Float):
            return number(_fraction(expression))
        if expression is sympy.E:
            return make("exp", ONE)
        if expression is sympy.pi:
            return make("pi")
        if kind is sympy.Add:
            parts = sorted(map(self.term, args), key=lambda t: (opposite(t) is not None, t.op == "number"))
            return make("add", *parts)
        if kind in (sympy.Mul, sympy.Pow):
            return self._quotient(sympy.Mul.make_args(expression))
        if kind in _CONNECTIVES:
            return self._connective(kind, args)
        if kind is sympy.Piecewise:
            return self._cases(expression, args)
        if kind in _TOTALS:
            return self._total(_TOTALS[kind], expression.function, expression.limits)
        if kind is sympy.Integral:
            return self._integral(expression.function, expression.limits)
        if kind in COUNTED and (kind is sympy.binomial or len(args) == 1):
            counts = [Integers().evident(self.term(arg)) for arg in args]
            if any(count.sort is not INT for count in counts) or not self.is_known(le(ZERO, counts[0])):
                raise Untranslatable(
                    f"{brief(expression)} is supported only for integers, and the first must be at least 0"
                )
            if kind is sympy.harmonic:
                return self._total("sum", 1 / _K, ((_K, sympy.S.One, args[0]),))
            return make(kind.__name__, *counts)
        if (kind, len(args)) in _MEANINGS:
            return _MEANINGS[kind, len(args)](*map(self.term, args))
        if (op := _OPERATORS.get(kind)) in ("min", "max"):
            return reduce(partial(make, op), map(self.term, args))
        return make(op, *map(self.term, args)) if op else None

    def _power(self, base: Term, exponent: Term) -> Term:
        if exponent is number(Fraction(1, 2)):
            return make("sqrt", base)
        return base if exponent is ONE else base**exponent

    def _quotient(self, factors: tuple[Expression, ...]) -> Term:
        """SymPy keeps a / b as a * b**-1, and a root as a power."""
        scale, above, below = Fraction(1), list[Term](), list[Term]()
        for factor in factors:
            if type(factor) is sympy.Pow:
                base, exponent = map(self.term, factor.args)
                if exponent.op == "number" and exponent.data < 0:
                    below.append(self._power(base, -exponent))
                else:
                    above.append(self._power(base, exponent))
            elif (term := self.term(factor)).op == "number":
                scale *= term.data
            else:
                above.append(term)

        def product(numeral: int, others: list[Term]) -> Term:
            parts = others if numeral == 1 and others else [number(numeral), *others]
            return reduce(Term.__mul__, parts)

        top, bottom = product(abs(scale.numerator), above), product(scale.denominator, below)
        size = top if bottom is ONE else top / bottom
        return -size if scale < 0 else size

    def _connective(self, kind: Any, args: tuple[Expression, ...]) -> Term:
        parts = list(map(self.condition, args))
        if kind in (sympy.And, sympy.Or):
            # SymPy forgets their order, and x > 0 must be read before the ln(x) that it guards.
            parts.sort(key=_partial_operations)
        if kind is sympy.Equivalent:
            return make("and", *map(eq, parts, parts[1:]))
        if kind is sympy.Xor:
            return reduce(partial(make, "ne"), parts)
        return make("ite" if kind is sympy.ITE else _OPERATORS[kind], *parts)

    def _cases(self, whole: Expression, branches: tuple[Expression, ...]) -> Term:
        (value, test), *others = branches
        condition = self.condition(test)
        if condition is TRUE or (not others and self.is_known(condition)):
            return self.term(value)
        if not others:
            raise Untranslatable(f"{brief(whole)} may have no value: end the Piecewise with (value, True)")
        with self.knowing(condition):
            then = self.term(value)
        with self.knowing(negation(condition)):
            return ite(condition, then, self._cases(whole, tuple(others)))

    def _total(self, op: str, body: Expression, limits: tuple[Expression, ...]) -> Term:
        """SymPy's ranges include both ends, and the last of the limits is the outermost."""
        if not limits:
            return self.term(body)
        *inner, (index, first, last) = limits
        if op == "sum" and last is sympy.oo:
            return self._series(index, self.integer(first), partial(self._total, op, body, tuple(inner)))
        low, high = self.integer(first), self.after(last)

        def over(start: Term, end: Term) -> Term:
            variable = self.variable(index)
            with self.binding(index, variable()), self.knowing(in_range(variable(), start, end)):
                member = self._total(op, body, tuple(inner))
            return make(op, start, end, function_of([variable], member, named=True))

        if self.is_known(le(low, high)):
            return over(low, high)
        # By Karr's convention, a range that runs backwards takes away the members between its ends.
        return make("sub" if op == "sum" else "div", over(low, high), over(high, low))

    def _series(self, index: Expression, low: Term, member: Callable[[], Term]) -> Term:
        """One that may start below 0 is shifted, since a filter could only leave terms out."""
        k, is_late = self.variable(index), self.is_known(le(ZERO, low))
        with (
            self.binding(index, k() if is_late else k() + low),
            self.knowing(le(low if is_late else ZERO, k())),
        ):
            body = ite(make("ge", k(), low), member(), ZERO) if is_late and low is not ZERO else member()
        return make("series", function_of([k], body, named=True))

    def _integral(self, body: Expression, limits: tuple[Expression, ...]) -> Term:
        """One from minus infinity is read in the mirror, and one over the whole line is cut at 0."""
        if not limits:
            return self.term(body)
        *inner, (index, *ends) = limits
        if len(ends) != 2 or ends[0] is sympy.oo or ends[1] is -sympy.oo:
            raise Untranslatable(
                f"an integral over {brief(index)} needs two ends, with any -oo first and any oo last"
            )

        def over(*finite: Expression, way: int = 1) -> Term:
            x = self.variable(index)._replace(result=REAL)
            with self.binding(index, x() if way > 0 else -x()):
                function = function_of([x], self._integral(body, tuple(inner)), named=True)
            return make("riemann" if finite[1:] else "improper", *map(self.term, finite), function)

        if ends[0] is not -sympy.oo:
            return over(ends[0]) if ends[1] is sympy.oo else over(*ends)
        if ends[1] is not sympy.oo:
            return over(-ends[1], way=-1)
        return over(sympy.S.Zero, way=-1) + over(sympy.S.Zero)

    def after(self, last: Expression) -> Term:
        """The end of the range whose last member this is."""
        self.integer(last)
        return self.integer(last + 1)
