"""The model of docs/trust.md, in which every term has a value. It shares no code with the evaluator.

Quantifiers run over a small window, so a test keeps the values that matter inside it.
"""

import math
import operator
from fractions import Fraction
from functools import cache
from itertools import product
from random import Random

from regretproof.logic.terms import BOOL, HISTORY, INT, NAT, PARAMETER, REAL

PRIOR = [Fraction(1, 4), Fraction(0), Fraction(3, 4)]
WINDOW = {
    BOOL: [False, True],
    INT: range(-9, 13),
    PARAMETER: range(len(PRIOR)),
    HISTORY: [history for length in range(4) for history in product(range(3), repeat=length)],
}
SAMPLES = WINDOW | {
    NAT: range(4),
    INT: range(-2, 4),
    HISTORY: WINDOW[HISTORY][:13],
    REAL: [Fraction(top, bottom) for top in range(-3, 4) for bottom in (1, 2)],
}


def random_values(symbols, random):
    """A function leans to one value, so that hypotheses about all its values hold now and then."""

    def value(symbol):
        usual, seed, lean = random.choice(SAMPLES[symbol.result]), random.random(), random.choice([0, 0.8, 1])

        @cache
        def function(*arguments):
            local = Random(f"{seed}{[str(argument) for argument in arguments]}")
            return usual if local.random() < lean else local.choice(SAMPLES[symbol.result])

        return function if symbol.domain else usual

    return {symbol: value(symbol) for symbol in sorted(symbols)}


def _equal(a, b):
    return math.isclose(a, b, abs_tol=1e-9) if float in (type(a), type(b)) else a == b


def _power(x, y):
    if x and y == int(y):
        return Fraction(x) ** int(y)
    return float(x) ** float(y) if x > 0 else int(y == 0)


def _expect(source, alphabet, steps, history, final):
    if steps <= 0:
        return final(history)
    return sum(
        source(history)(y) * _expect(source, alphabet, steps - 1, (*history, y), final)
        for y in range(alphabet)
    )


OPERATIONS = {
    "add": lambda *parts: sum(parts),
    "mul": lambda *parts: math.prod(parts),
    "div": lambda a, b: a / (b + Fraction(0)) if b else 0,
    "pow": _power,
    "ipow": lambda a, n: a**n if n >= 0 else 0,
    "exp": math.exp,
    "ln": lambda x: math.log(x) if x > 0 else 0,
    "sqrt": lambda x: math.sqrt(x) if x > 0 else 0,
    "abs": abs,
    "min": min,
    "max": max,
    "floor": math.floor,
    "eq": _equal,
    "le": lambda a, b: a < b or _equal(a, b),
    "lt": lambda a, b: a < b and not _equal(a, b),
    "not": operator.not_,
    "ite": lambda condition, a, b: a if condition else b,
    "sum": lambda a, b, f: sum(map(f, range(a, b))),
    "prod": lambda a, b, f: math.prod(map(f, range(a, b))),
    "least": lambda a, b, keep, f: min(map(f, filter(keep, range(a, b))), default=0),
    "greatest": lambda a, b, keep, f: max(map(f, filter(keep, range(a, b))), default=0),
    "integral": lambda f: sum(weight * f(point) for point, weight in enumerate(PRIOR)),
    "bounded": lambda f: True,
    "nil": tuple,
    "ext": lambda h, y: (*h, max(y, 0)),
    "len": len,
    "at": lambda h, n: h[n] if 0 <= n < len(h) else 0,
    "take": lambda h, n: (*h, *[0] * n)[: max(n, 0)],
    "expect": _expect,
    "possible": lambda source, alphabet, h: all(y < alphabet and source(h[:n])(y) for n, y in enumerate(h)),
}


def value_of(term, values, scope=()):
    """The value of a term without abbreviations."""
    if term.op == "number":
        return int(term.data) if term.sort is INT else term.data
    if term.op == "bound":
        return scope[term.data[0]]
    if term.op == "lambda":
        return lambda argument: value_of(term.args[0], values, (argument, *scope))
    lazily = (value_of(arg, values, scope) for arg in term.args)
    if term.op in ("and", "or"):
        return all(lazily) if term.op == "and" else any(lazily)
    if term.op == "implies":
        return not next(lazily) or next(lazily)
    args = list(lazily)
    if term.op == "apply":
        return values[term.data](*args) if args else values[term.data]
    if term.op == "forall":
        return all(map(args[0], WINDOW[term.args[0].inputs[0]]))
    return OPERATIONS[term.op](*args)
