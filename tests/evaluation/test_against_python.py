"""Random claims over the whole language: the evaluator against Python itself, run on the claim's own text."""

import ast
import math
import operator
from fractions import Fraction
from functools import cache
from itertools import product
from pathlib import Path
from random import Random

import mpmath
import pytest
from regretproof.evaluation import walk
from regretproof.evaluation.evaluator import Evaluator
from regretproof.evaluation.outcomes import Undefined
from regretproof.language.reader import read_entries
from regretproof.language.source import split_blocks

HEAD = """theorem t:
    fix N: nat
    fix m: int
    fix x, y: real
    fix a: nat -> real
    fix f: W -> real bounded
    fix h: H
    let mu(s: H, z: nat) = a[len(s) + z]
    rec r(n: nat, u: real): real
        r(0, u) = 1 / u
        r(n + 1, u) = u if u == 2 else r(n, u + 1) / 2 + a[n]
    rec down(s: H): nat
        down(nil) = 2
        down(ext(s, z)) = down(s) - z
    show """
LEAVES = {
    "R": ["x", "y", "(1/3)", "N", "2"],
    "I": ["N", "m", "0", "1", "2"],
    "L": ["h", "ext(nil, 1)"],
    "C": ["x < y"],
}
FORMS = {
    "R": """(R + R); (R - R); (R * R); (R / R); (R % R); (-R); (abs(R)**R); ((R / 1)**I); ((-1)**R);
        ln(R); log2(R); I;
        exp(R); sqrt(R); tanh(R); sinh(R); cosh(R); sigmoid(R);
        abs(R); min(R, R); max(R, R); (R if C else R); a[I]; r(I, R); r(30, R);
        sum(R for $i in range(I, I)); prod(R for $i in range(I) if C); min(R for $i in range(I) if C);
        E(f(w) * R for w in W); E(ln(f(w) + R) for w in W); expect(R for $s in paths(mu, 2, I % 4 - 1))""",
    "I": "(I + I); (I - I); (I // I); (I % I); floor(R); ceil(R); (R // R); len(L); L[I]; down(L)",
    "L": "ext(L, I); L[:I]",
    "C": """(R < R); (R <= R); (R == R); (I != I); (I >= I); (L == L); (C and C); (C or C); (not C);
        implies(C, C); all(C for $i in range(I)); any(C for $i in range(I, I) if C); possible(mu, 2, L);
        all(C for $s in paths(mu, 2, 2)); any(f(w) > R for w in W)""",
}
SEQUENCE, HEIGHTS, PRIOR = [2, Fraction(1, 2), 0, -1], [3, 0], [Fraction(1, 4), Fraction(3, 4)]


def text(random, kind, depth, names):
    """`names` holds the leaves of each kind. A binder's variable is in scope only before its `for`."""
    if depth <= 0:
        return random.choice(names[kind])
    body, dollar, rest = random.choice(FORMS[kind].split(";")).strip().partition("$")
    inner = names
    if dollar:
        variable, sort = f"{rest[0]}{depth}", "I" if rest[0] == "i" else "L"
        inner, rest = {**names, sort: [*names[sort], variable, variable]}, variable + rest[1:]
    return "".join(
        text(random, sign, depth - random.randint(1, 2), scope) if sign in FORMS else sign
        for part, scope in ((body, inner), (rest, names))
        for sign in part
    )


class TooLarge(Exception):
    """For the oracle, which then says nothing."""


def need(condition, value):
    if not condition:
        raise ValueError
    return value


def exact(value):
    """Irrational numbers are good to 200 digits, so one very near a short fraction is that fraction."""
    if value and not 1e-40 < abs(value) < 1e40 and abs(value) > 1e-170:
        raise TooLarge
    short = Fraction(value).limit_denominator(10**30)
    value = short if abs(short - value) < 1e-170 else value
    return value.numerator if value.denominator == 1 else value


def real(function):
    def apply(*args):
        if max(map(abs, args)) > 90:
            raise TooLarge
        result = function(*(mpmath.mpf(arg.numerator) / arg.denominator for arg in args))
        return exact(Fraction(mpmath.nstr(need(mpmath.isfinite(result) and not result.imag, result), 210)))

    return apply


def power(base, exponent):
    if abs(exponent) > 90:
        raise TooLarge
    return Fraction(base) ** exponent if isinstance(exponent, int) else real(mpmath.power)(base, exponent)


def index(items, place):
    if isinstance(place, slice):
        return items[: need(0 <= place.stop <= len(items), place.stop)]
    return items[
        need(0 <= place < len(items) if isinstance(items, tuple) else place >= 0, min(place, len(items) - 1))
    ]


def mu(history, label):
    return index(SEQUENCE, len(history) + label)


def mass(history):
    return math.prod(mu(history[:n], label) for n, label in enumerate(history))


def paths(source, alphabet, steps):
    return [history for history in product(range(alphabet), repeat=need(steps >= 0, steps)) if mass(history)]


@cache
def r(n, u):
    if n > 90:
        raise TooLarge
    if need(n >= 0, n) == 0:
        return 1 / Fraction(u)
    return u if u == 2 else Fraction(r(n - 1, u + 1)) / 2 + index(SEQUENCE, n - 1)


def span(*ends):
    if max(map(abs, ends)) > 30:
        raise TooLarge
    return range(*ends)


def compare(relation, left, right):
    return relation(left, right) if isinstance(left, tuple) else relation(exact(left - right), 0)


ORACLE = {
    **{name: real(getattr(mpmath, name)) for name in ("ln", "exp", "sqrt")},
    **{name: real(getattr(mpmath, name)) for name in ("tanh", "sinh", "cosh", "sigmoid")},
    "log2": real(lambda value: mpmath.log(value, 2)), "floor": math.floor, "ceil": math.ceil,
    "Add": operator.add, "Sub": operator.sub, "Mult": operator.mul, "Div": Fraction, "Pow": power,
    "FloorDiv": lambda a, b: math.floor(exact(Fraction(a, b))), "prod": math.prod,
    "Mod": lambda a, b: a - b * ORACLE["FloorDiv"](a, b),
    "Lt": operator.lt, "LtE": operator.le, "Eq": operator.eq, "NotEq": operator.ne, "Gt": operator.gt,
    "GtE": operator.ge, "exact": exact, "compare": compare, "index": index, "range": span,
    "all": lambda items: False not in list(items), "any": lambda items: True in list(items),
    "a": SEQUENCE, "f": HEIGHTS.__getitem__, "W": range(2), "r": r, "mu": mu, "nil": (), "paths": paths,
    "E": lambda items: exact(sum(map(operator.mul, items, PRIOR))), "mass": mass,
    "ext": lambda history, label: (*history, need(label >= 0, label)),
    "down": lambda history: need(sum(history) <= 2, 2 - sum(history)),
    "possible": lambda source, size, history: all(label < size for label in history) and mass(history) != 0,
}  # fmt: skip


class Exactly(ast.NodeTransformer):
    def rewritten(self, node):
        source = ast.unparse
        match node:
            case ast.BinOp(left, op, right):
                return f"exact({type(op).__name__}({source(left)}, {source(right)}))"
            case ast.Compare(left, [op], [right]):
                return f"compare({type(op).__name__}, {source(left)}, {source(right)})"
            case ast.Subscript(items, ast.Slice(_, end)):
                return f"index({source(items)}, slice({source(end)}))"
            case ast.Subscript(items, place):
                return f"index({source(items)}, {source(place)})"
            case ast.Call(ast.Name("implies"), [premise, conclusion]):
                return f"not ({source(premise)}) or ({source(conclusion)})"
            case ast.Call(ast.Name("sum" | "prod")):
                return f"exact({source(node)})"
            case ast.Call(ast.Name("expect"), [ast.GeneratorExp(body, [loop])]):
                return f"exact(sum(mass({source(loop.target)}) * ({source(body)}) {source(loop)}))"

    def visit(self, node):
        source = self.rewritten(self.generic_visit(node))
        return ast.parse(source, mode="eval").body if source else node


def by_python(claim, values):
    try:
        with mpmath.workdps(220):
            return eval(ast.unparse(Exactly().visit(ast.parse(claim, mode="eval"))), ORACLE | values)
    except (ValueError, ZeroDivisionError):
        return "undefined"
    except TooLarge:
        return None


def by_evaluator(claim, values):
    """As written, and as the kernel sees it."""
    statement = read_entries([split_blocks(HEAD + claim, Path("t.thm"))], {})[0].statement
    evaluator = Evaluator(statement, values | {"a": SEQUENCE, "f": HEIGHTS}, PRIOR, work=300_000)
    for term in (statement.conclusion.term, statement.meaning(statement.conclusion.term)):
        try:
            yield evaluator.truth(term)
        except Undefined:
            yield "undefined"


def drawn_values(random):
    reals = [0, 1, 2, -1, 4, Fraction(1, 2), Fraction(-7, 2), Fraction(9, 4)]
    values = {
        "N": random.randint(0, 3),
        "m": random.randint(-3, 3),
        "h": random.choice([(), (1, 0), (0, 0, 2)]),
    }
    return values | {"x": random.choice(reals), "y": random.choice(reals)}


def check_claim(seed):
    random = Random(seed)
    claim, values = text(random, "C", random.randint(3, 5), LEAVES), drawn_values(random)
    expected = by_python(claim, values)
    if expected is not None:
        truths = set(by_evaluator(claim, values))
        assert truths <= {expected, None}, (truths, expected, claim, values)
        return None if None in truths else expected
    return None


def check_endless_claim(seed):
    """A verdict on all numbers or histories must fit each instance that is tried."""
    random = Random(seed)
    kind, sort, points = random.choice(
        [
            ("I", "nat", range(7)),
            ("I", "int", range(-5, 7)),
            ("R", "real", [*range(-3, 4), Fraction(1, 3), Fraction(-1, 2), Fraction(1, 100)]),
            ("L", "H", [history for n in range(4) for history in product(range(3), repeat=n)]),
        ]
    )
    body = text(random, "C", random.randint(2, 4), {**LEAVES, kind: [*LEAVES[kind], *"vvvv"]})
    binder, values = random.choice(["all", "any"]), drawn_values(random)
    truth = next(by_evaluator(f"{binder}({body} for v in {sort})", values))
    if truth in (True, False):
        instances = {by_python(body, values | {"v": point}) for point in points} - {None}
        assert "undefined" not in instances, (body, sort, values)
        assert truth != (binder == "all") or instances <= {truth}, (binder, body, sort, values)
    return truth


BODIES = [
    "a[$]",
    "a[$ + 1]",
    "a[$] - a[v]",
    "2**-$",
    "x**$",
    "$",
    "1",
    "y",
    "(1 if $ == 2 else 0)",
    "1 / ($ - 3)",
]


def loop(random, high, variable="i"):
    op, body = (
        random.choice(["sum", "sum", "prod", "min", "max"]),
        random.choice(BODIES).replace("$", variable),
    )
    if variable == "i" and random.random() < 0.2:
        body = f"{body} * {loop(random, random.choice(['v', 'i + 1']), 'j')}"
    return f"{op}({body} for {variable} in range({random.choice([0, 0, 1])}, {high}))"


def check_loops_of_any_length(seed):
    """What Z3 concludes of loops with an unknown end must fit each instance that is tried."""
    random = Random(seed)
    other = random.choice(["0", "1", "2", "v", "3 * v + 6", "-v", loop(random, "v + 2")])
    body, values = (
        f"{loop(random, 'v + 2')} {random.choice(['<=', '>=', '==', '>'])} {other}",
        drawn_values(random),
    )
    truth = next(by_evaluator(f"all({body} for v in nat)", values))
    if truth is True:
        assert {by_python(body, values | {"v": point}) for point in range(7)} <= {True, None}, (body, values)
    return truth


def test_a_loop_that_is_cut_short_keeps_its_value(monkeypatch):
    monkeypatch.setattr(walk, "_LONG_LOOP", 1)
    assert sum(check_claim(seed) is not None for seed in range(1000, 1200)) > 100


@pytest.mark.parametrize(
    ("check", "count"), [(check_claim, 400), (check_endless_claim, 100), (check_loops_of_any_length, 40)]
)
def test_the_evaluator_agrees_with_python(check, count):
    verdicts = list(map(check, range(count)))
    assert min(map(verdicts.count, (True, False, "undefined"))) >= count / 10
