"""SymPy repeats the kernel's algebra and calculus. An answer of None means that it could not tell."""

from collections.abc import Collection
from fractions import Fraction
from functools import cache
from itertools import product
from math import comb, prod

import sympy

from regretproof.logic.algebra import is_arithmetic
from regretproof.logic.operators import OPERATORS
from regretproof.logic.substitution import call, function_of, inputs_of, substitute
from regretproof.logic.terms import REAL, Symbol, Term, make, subterms
from regretproof.symbolic.conversion import Conversion, Expression

_MAX_SIZE = 20_000  # of a term, counted as a tree
_MAX_MONOMIALS = 200_000
_POINTS = tuple(Fraction(*point) for point in ((3, 7), (13, 5), (-2, 11)))
_MAX_SAMPLED_SYMBOLS = 3
_CONTINUOUS = (sympy.Add, sympy.Mul, sympy.Pow, sympy.exp, sympy.log, sympy.Abs, sympy.Min, sympy.Max)
_DIGITS = 60
_MAX_VALUE = 10**6
_TOLERANCE = 1e-20  # far above the rounding of values of that size


def _is_small(polynomial: Expression) -> bool:
    """Whether it has few enough monomials when it is multiplied out."""
    unknowns = len(polynomial.free_symbols)

    @cache
    def extent(part: Expression) -> tuple[int, int]:
        """Bounds on its monomials and on its degree."""
        if not part.args:
            return 1, 1 if part.is_Symbol else 0
        if part.is_Pow:
            count, degree = extent(part.base)
            count, degree = comb(count + int(part.exp) - 1, int(part.exp)), degree * int(part.exp)
        else:
            counts, degrees = zip(*map(extent, part.args), strict=True)
            count, degree = (sum(counts), max(degrees)) if part.is_Add else (prod(counts), sum(degrees))
        return min(count, comb(unknowns + degree, degree), _MAX_MONOMIALS + 1), degree

    return extent(polynomial)[0] <= _MAX_MONOMIALS


def _is_zero(rational: Expression) -> bool | None:
    """Of a rational function of symbols."""
    if rational.has(sympy.zoo, sympy.nan):
        return False
    top, _ = rational.as_numer_denom()
    if top.is_number:
        return bool(top == 0)
    if not _is_small(top):
        return None
    return not sympy.ring(sorted(top.free_symbols, key=str), sympy.QQ)[0].from_expr(top)


def is_identity(left: Term, right: Term) -> bool | None:
    """Whether the two are one rational function of their other parts."""
    if left.size + right.size > _MAX_SIZE:
        return None
    conversion = Conversion()
    return _is_zero(conversion.expression(left, is_arithmetic) - conversion.expression(right, is_arithmetic))


def is_derivative(function: Term, x: Symbol, slope: Term) -> bool | None:
    if function.size + slope.size > _MAX_SIZE:
        return None
    conversion = Conversion()
    # A function that the chain rule has passed through gives way to one that SymPy can differentiate.
    called = {
        term.data for term in subterms(function) if term.op == "apply" and term.args and x in term.symbols
    }
    function, slope = (substitute(each, {f: _sample(f) for f in called}) for each in (function, slope))

    def expression(term: Term) -> Expression:
        whole = conversion.expression(term, lambda part: x in part.symbols or _is_elementary(part))
        slopes = {symbol: part for symbol, part in conversion.terms.items() if part.op == "grad"}
        point = conversion.unknown(x()) if slopes else None
        return whole.xreplace(
            {
                symbol: expression(call(part.args[0], x()))
                .diff(point)
                .xreplace({point: expression(part.args[1])})
                for symbol, part in slopes.items()
                if whole.has(symbol) and x in part.symbols
            }
        )

    theirs, ours = expression(function).diff(conversion.unknown(x())), expression(slope)
    # SymPy's slope of x**n is n * x**n / x.
    if _cancels(theirs - ours) or _cancels(sympy.powsimp(sympy.expand_mul(theirs - ours))):
        return True
    return False if _differ(theirs, ours) else None


def _cancels(gap: Expression) -> bool | None:
    curved = [*gap.atoms(sympy.Function), *(p for p in gap.atoms(sympy.Pow) if not p.exp.is_Integer), sympy.E]
    return _is_zero(gap.xreplace({part: sympy.Dummy() for part in curved}))


def _sample(symbol: Symbol) -> Term:
    inputs = inputs_of(symbol)
    reals = make("add", *(each() for each in inputs if each.result is REAL))
    return function_of(inputs, make("exp", reals / (len(symbol.name) + 1)) + reals**3)


def is_continuous(function: Term, x: Symbol, conditions: Term, parts: Collection[Term]) -> bool | None:
    """Whether SymPy reads it as made by continuous operations from x and the parts, where the conditions
    keep each base and each argument of a logarithm from the edge of its domain."""
    conversion = Conversion()

    def expression(term: Term) -> Expression:
        return conversion.expression(term, lambda part: x in part.symbols and part not in parts)

    whole, sides = (
        expression(function),
        [t for t in subterms(conditions) if REAL.accepts(t.sort) and not t.loose],
    )
    guarded = [expression(side) for side in sides if x in side.symbols and not side.inputs]
    varying = [symbol for symbol, term in conversion.terms.items() if x in term.symbols]
    if any(conversion.terms[symbol] not in (x(), *parts) for symbol in varying if whole.has(symbol)):
        return False
    answers: set[bool | None] = {True}
    for node in (node for node in sympy.preorder_traversal(whole) if node.args and node.has(*varying)):
        if node.func not in _CONTINUOUS:
            return False
        is_partial = node.func is sympy.log or (node.is_Pow and not (node.exp.is_Integer and node.exp > 0))
        if is_partial and node.args[0].has(*varying):
            answers.add(True if node.args[0] in guarded else None if guarded else False)
    return False if False in answers else None if None in answers else True


def _is_elementary(term: Term) -> bool:
    return term.op in OPERATORS and OPERATORS[term.op].derivative is not None


def _differ(first: Expression, second: Expression) -> bool:
    """Whether numbers are found at which all their parts are real, and their values are far apart."""
    symbols = sorted(first.free_symbols | second.free_symbols, key=str)
    for point in product(_POINTS, repeat=min(len(symbols), _MAX_SAMPLED_SYMBOLS)):
        at = {s: sympy.Rational(point[k % len(point)] + k).evalf(_DIGITS) for k, s in enumerate(symbols)}
        parts = sympy.postorder_traversal(sympy.Tuple(first, second))
        values = (part.xreplace(at).evalf(_DIGITS) for part in parts if isinstance(part, sympy.Expr))
        is_tame = all(value.is_real and abs(value) < _MAX_VALUE for value in values)
        if is_tame and abs((first - second).xreplace(at).evalf(_DIGITS)) > _TOLERANCE:
            return True
    return False
