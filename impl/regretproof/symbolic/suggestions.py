"""What SymPy suggests to the prover. A suggestion may be wrong, since the kernel checks what comes of it.

SymPy does not count its steps, and a limit in seconds would make verdicts depend on the machine.
So it gets only small questions, and its calls are counted where even those may never end.
"""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from inspect import CO_GENERATOR
from itertools import count
from types import FrameType

import sympy
from sympy.concrete.gosper import gosper_normal, gosper_term
from sympy.core.cache import clear_cache
from sympy.polys.dispersion import dispersion

from regretproof.logic.algebra import is_arithmetic
from regretproof.logic.notation import plain
from regretproof.logic.terms import Symbol, Term, term_cache
from regretproof.symbolic.conversion import Conversion, Expression, Untranslatable

_MAX_TERM_SIZE = 400
_MAX_WEIGHT = 80
_MAX_SYMBOLS = 6
_MAX_DEGREE = 6  # times the number of unknowns
_MAX_SHIFT = 8  # between two factors, as 3 in 1 / (i * (i + 3)); the answer has that degree
_MAX_RATE = 16  # above and below the line, as 3 in exp(3 * x), which `solve` reads as a cube
_MAX_CALLS = 400_000  # of Python functions, in solving one equation


class _OutOfCalls(BaseException):
    """Not an `Exception`, since SymPy catches those and goes on."""


@contextmanager
def _counted_calls() -> Iterator[None]:
    """Leaves the block once it has made too many calls. `solve` can rewrite an equation for ever."""
    calls, usual = count(), sys.gettrace()

    def on_call(frame: FrameType, *_: object) -> None:
        # An exception is swallowed in a generator that is being closed, and the counting would then stop.
        if next(calls) > _MAX_CALLS and not frame.f_code.co_flags & CO_GENERATOR:
            raise _OutOfCalls

    clear_cache()  # so that the count does not depend on earlier questions
    with suppress(_OutOfCalls):
        sys.settrace(on_call)
        try:
            yield
        finally:
            sys.settrace(usual)


def _weight(expression: Expression) -> int:
    """Its size, with each power counted as repeated factors."""
    if expression.is_Pow and expression.exp.is_Rational:
        return _weight(expression.base) * int(max(abs(expression.exp.p), expression.exp.q))
    return 1 + sum(map(_weight, expression.args))


def _asked(
    terms: Iterable[Term], x: Symbol, question: Callable[..., Iterable[Expression]]
) -> tuple[Term, ...]:
    """The answers that are terms. The question gets x and the terms, whose other parts are unknowns."""
    conversion, terms, answers = Conversion(), list(terms), list[Term]()
    if sum(term.size for term in terms) > _MAX_TERM_SIZE:
        return ()
    with suppress(Exception):  # where SymPy has no method, it raises errors of every kind
        variable = conversion.unknown(x())
        given = [
            conversion.expression(t, lambda part: x in part.symbols or is_arithmetic(part)) for t in terms
        ]
        if len(conversion.terms) > _MAX_SYMBOLS or sum(map(_weight, given)) > _MAX_WEIGHT:
            return ()
        for answer in question(variable, *given):
            with suppress(Untranslatable):
                answers.append(plain(conversion.term(answer)))
    return tuple(answers)


def _is_tame(ratio: Expression, n: Expression) -> bool:
    """Whether it is a rational function of low degree, whose factors are not far apart."""
    if ratio is None or not ratio.is_rational_function(n):
        return False
    (top, bottom), _ = sympy.parallel_poly_from_expr(ratio.as_numer_denom(), n, field=True)
    if max(top.degree(), bottom.degree()) * len(ratio.free_symbols | {n}) > _MAX_DEGREE:
        return False
    return bool(max(dispersion(top, bottom), dispersion(bottom, top)) <= _MAX_SHIFT)


def _has_small_rates(expression: Expression, x: Expression) -> bool:
    """Also a multiple of a log becomes an exponent when the equation is solved."""
    places = [power.as_base_exp()[1] for power in expression.atoms(sympy.Pow, sympy.exp) if power.has(x)]
    places += [expression] if sum(log.has(x) for log in expression.atoms(sympy.log)) > 1 else []
    return all(max(abs(rate.p), rate.q) <= _MAX_RATE for p in places for rate in p.atoms(sympy.Rational))


def _by_growth(member: Expression, n: Expression) -> dict[Expression, Expression]:
    """The member as a rational function for each kind of growth, since Gosper's algorithm takes one kind.

    It is slow with parameters, so those that are only coefficients count as part of the growth.
    """
    top, bottom = member.as_numer_denom()
    bottom = sympy.factor_terms(bottom)
    powers = (each for each in member.atoms(sympy.Pow, sympy.exp) if not each.is_rational_function(n))
    tied = sympy.Tuple(n, bottom.as_independent(n, as_Add=False)[1], *powers).free_symbols

    def is_growth(factor: Expression) -> bool:
        return not factor.is_rational_function(n) or (not factor.is_number and not factor.has(*tied))

    kinds: dict[Expression, Expression] = defaultdict(int)
    for part in sympy.Add.make_args(sympy.expand(top)):
        growth = sympy.Mul(*filter(is_growth, sympy.Mul.make_args(part / bottom)))
        kinds[growth] += part / bottom / growth
    return kinds


def _summed(member: Expression, n: Expression) -> dict[Expression, Expression] | None:
    """An antidifference, as a rational function for each kind of growth."""
    kinds = _by_growth(member, n)
    for growth, rational in kinds.items():
        whole = sympy.together(rational) * growth.as_independent(n, as_Add=False)[1]
        is_tame = _has_small_rates(growth, n) and _is_tame(sympy.hypersimp(whole, n), n)
        if not is_tame or (factor := gosper_term(whole, n)) is None:
            return None
        kinds[growth] = sympy.factor(factor * rational)
    return kinds


def _multiplied(member: Expression, n: Expression) -> Expression | None:
    """An antiquotient that is a power times a rational function."""
    if not _is_tame(member, n):
        return None
    top, bottom = sympy.cancel(member).as_numer_denom()
    above, below, rising = gosper_normal(top, bottom, n, polys=False)
    below, above, falling = gosper_normal(below, above, n, polys=False)
    rate = sympy.cancel(above / below)
    return None if rate.has(n) else rate**n * sympy.factor(rising / falling)


@term_cache
def antidifference(member: Term, i: Symbol) -> Term | None:
    """An F with F(i + 1) - F(i) == member, so that a sum of the member telescopes."""

    def question(n: Expression, whole: Expression) -> Iterable[Expression]:
        if kinds := _summed(whole, n):
            yield sum(rational * growth for growth, rational in kinds.items())

    return next(iter(_asked([member], i, question)), None)


@term_cache
def antiderivative(body: Term, x: Symbol, is_positive: bool) -> Term | None:
    """An elementary F whose derivative is the body, where no parameter takes a special value."""

    def question(unknown: Expression, whole: Expression) -> Iterable[Expression]:
        point = sympy.Dummy(positive=True) if is_positive else unknown
        found = None
        with _counted_calls():
            found = sympy.integrate(
                whole.xreplace({unknown: point}), point, conds="none", meijerg=False, heurisch=False
            )
        if found is not None:  # of the cases in a `Piecewise`, the first is the usual one
            yield found.replace(sympy.Piecewise, lambda usual, *_: usual[0]).xreplace({point: unknown})

    return next(iter(_asked([body], x, question)), None)


@term_cache
def antiquotient(member: Term, i: Symbol) -> Term | None:
    """An F with F(i + 1) / F(i) == member, so that a product of the member telescopes."""
    return next(iter(_asked([member], i, lambda n, whole: filter(None, [_multiplied(whole, n)]))), None)


@term_cache
def solved_recurrence(factor: Term, offset: Term, first: Term, i: Symbol) -> Term | None:
    """x[i], where x[0] == first and x[i + 1] == factor * x[i] + offset.

    It goes by variation of constants, since `rsolve` fails on such as x[i + 1] == x[i] / 2 + i.
    """

    def question(n: Expression, c: Expression, d: Expression, start: Expression) -> Iterable[Expression]:
        if (free := _multiplied(c, n)) is None:
            return
        # Divided by the free solution, the sequence is a sum.
        if (kinds := _summed(d / (c * free), n) if d != 0 else {}) is not None:
            forced = sympy.Add(*(sympy.powsimp(part * growth * free) for growth, part in kinds.items()))
            yield (start - forced.subs(n, 0)) * free / free.subs(n, 0) + forced

    return next(iter(_asked([factor, offset, first], i, question)), None)


@term_cache
def roots(term: Term, x: Symbol) -> tuple[Term, ...]:
    """Values of x at which the term may be 0."""

    def question(unknown: Expression, whole: Expression) -> Iterable[Expression]:
        top, _ = sympy.factor_terms(whole).as_numer_denom()
        plainly = {"check": False, "simplify": False, "cubics": False, "quartics": False, "quintics": False}
        for factor in sympy.Mul.make_args(sympy.factor_terms(top)):
            if factor.has(unknown) and factor.func is not sympy.exp and _has_small_rates(factor, unknown):
                solutions = []
                with _counted_calls():
                    solutions = sympy.solve(factor, unknown, **plainly)
                yield from sorted(solutions, key=sympy.default_sort_key)

    return tuple(root for root in dict.fromkeys(_asked([term], x, question)) if x not in root.symbols)
