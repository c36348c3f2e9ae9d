"""Families of formulas, for hypotheses such as convexity that speak of infinitely many arguments."""

from collections.abc import Callable, Collection
from fractions import Fraction
from functools import reduce
from itertools import chain, repeat

from regretproof.logic.substitution import function_of, inputs_of
from regretproof.logic.terms import (
    BOOL,
    HISTORY,
    INT,
    NIL,
    ONE,
    REAL,
    ZERO,
    Symbol,
    Term,
    ite,
    le,
    lt,
    make,
    number,
)
from regretproof.refuter.plans.clauses import Clause

LEADING = "a"  # ends the name of a formula's first coefficient
# Each gives a function of x with the coefficients a, b and c, and a subgradient of it.
_Family = Callable[[Term, Term, Term, Term], tuple[Term, Term]]
FAMILIES: tuple[_Family, ...] = (
    lambda x, a, b, c: (a * x**2, a * 2 * x),
    lambda x, a, b, c: (a * x + c, a),
    lambda x, a, b, c: (a * make("abs", x - b) + c, ite(lt(x, b), -a, ite(lt(b, x), a, ZERO))),
    lambda x, a, b, c: (make("min", make("max", a * x + c, ZERO), make("abs", b)), ZERO),
    lambda x, a, b, c: (a * (x - b) ** 2 + c, a * 2 * (x - b)),
    lambda x, a, b, c: (ite(le(x, b), c, a), ZERO),
    lambda x, a, b, c: (ite(le(x, b), c * (x - b), a * (x - b)), ite(le(x, b), c, a)),
    lambda x, a, b, c: (c, ZERO),
    lambda x, a, b, c: (ite(le(x, ZERO), c * x**2, a * x**2), ite(le(x, ZERO), c * 2 * x, a * 2 * x)),
    lambda x, a, b, c: (a * make("exp", b * x), a * b * make("exp", b * x)),
    lambda x, a, b, c: (make("min", make("max", x, -b), b), ite(lt(make("abs", x), b), ONE, ZERO)),
    lambda x, a, b, c: (a * (x / (make("abs", x) + 1) + 1) / 2, a / (make("abs", x) + 1) ** 2 / 2),
)
# Each gives the term at the index n, or at a history of that length. The first two serve integers too.
SEQUENCES: tuple[Callable[[Term, Term, Term], Term], ...] = (
    lambda n, a, c: c,
    lambda n, a, c: a * n + c,
    lambda n, a, c: c / number(2) ** n,
    lambda n, a, c: c / (n + 1),
    lambda n, a, c: c * a**n,
    lambda n, a, c: a / (n + 1) + c,
    lambda n, a, c: c / (n + 1) ** 2,
)
_FIRST = {INT: (ZERO, ONE), HISTORY: (NIL, make("ext", NIL, ONE))}
_POINTS: tuple[tuple[int | Fraction, ...], ...] = ((0, 1), (20, 10), (-10, -20))


def instances(clause: Clause) -> list[Clause]:
    """The clause at a few real numbers. That is enough to bound a constant of smoothness, or of Lipschitz."""
    reals = [variable.symbol for variable in clause.variables if variable.symbol.result is REAL]
    return [
        clause.substituted(dict(zip(reals, map(number, chain(points, repeat(Fraction(1, 2)))), strict=False)))
        for points in _POINTS
    ]


def first_instances(clause: Clause) -> list[Clause]:
    """The clause at the first few integers or histories."""
    endless = [variable.symbol for variable in clause.variables if variable.is_endless]
    return [clause.substituted({v: _FIRST[v.result][place] for v in endless}) for place in (0, 1)]


def sequence(symbol: Symbol, places: Collection[int], family: int) -> tuple[Term, list[Symbol]]:
    """A lambda for the symbol, and its coefficients, which take the arguments at the other places."""
    inputs = inputs_of(symbol)
    others = [variable for place, variable in enumerate(inputs) if place not in places]
    steps = (make("len", v()) if v.result is HISTORY else v() for v in inputs if v not in others)
    coefficients = [
        Symbol(f"#{symbol.name}#{c}", symbol.result, tuple(v.result for v in others)) for c in "ac"
    ]
    families = SEQUENCES if symbol.result is REAL else SEQUENCES[:2]
    a, c = (coefficient(*(v() for v in others)) for coefficient in coefficients)
    return function_of(
        inputs, families[family % len(families)](reduce(Term.__add__, steps), a, c)
    ), coefficients


def template(symbol: Symbol, family: int, primitive: Symbol | None) -> tuple[Term, list[Symbol]]:
    """A lambda for the symbol, and its coefficients. With `primitive`, the slope of that one's template."""
    inputs = inputs_of(symbol)
    indices = [variable for variable in inputs if variable.result is not REAL]
    coefficients: list[Symbol] = []
    parts = []
    for variable in inputs:
        if variable.result is REAL:
            stem = f"#{(primitive or symbol).name}{variable.name}"
            coefficients += [Symbol(stem + c, REAL, tuple(index.result for index in indices)) for c in "abc"]
            a, b, c = (coefficient(*(index() for index in indices)) for coefficient in coefficients[-3:])
            value, slope = FAMILIES[family % len(FAMILIES)](variable(), a, b, c)
            parts.append(slope if primitive else value)
    body = reduce(Term.__add__, parts)
    if symbol.result is BOOL:
        body = lt(body, ONE)
    elif symbol.result.carrier is INT:
        body = ite(lt(body, ONE), ZERO, number(1))
    return function_of(inputs, body), coefficients
