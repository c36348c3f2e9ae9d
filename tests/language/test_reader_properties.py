"""Random text with few brackets and reused names: the reader against Python, and against its own printer."""

import ast
import math
import re
from fractions import Fraction
from pathlib import Path
from random import Random

import pytest
from regretproof.checking.run import load
from regretproof.errors import InputError
from regretproof.evaluation.evaluator import Evaluator
from regretproof.evaluation.outcomes import Undefined
from regretproof.language.def_uses import template
from regretproof.language.reader import read_entries
from regretproof.language.source import split_blocks
from regretproof.language.text import statement_lines
from regretproof.logic.definedness import Definedness

HEAD = "theorem t:\nfix i, j: int\nfix x: real\nfix b: bool\nfix p: int -> real\nlet f(i: int) = x * i + j\n"
LEAVES = {
    "R": ["x", "0.1", "2.5e0", "i", "2"],
    "I": ["i", "j", "1", "2", "0"],
    "C": ["b", "x < 1"],
    "V": "ijx",
}
FORMS = {
    "R": """R + R; R - R; R * R; R / R; R % R; -R; +R; (R); R**2; R**-1; (R)**(I); (R if C else R); (C);
        I; p[I]; f(I); abs(R); max(R, R); min(R, R, R);
        sum(R for V in range(I)); prod(R for V in range(I, I) if C);
        sum(C for V in range(I) for V in range(2)); min(R for V in range(2) for V in range(I) if C);
        max([R for V in range(I, 3) if C if C])""",
    "I": "I + I; I - I; I * I; I // I; I % I; -I; (I); floor(R); ceil(R); (C); 2**abs(I); max(I, I)",
    "C": """R < R; R >= R; R == R; R != R; R <= R < R; R > R == R; R < R > R != R; C and C; C or C; not C;
        (C); (C) == (C); (C) != (C); (C if C else C);
        all(C for V in range(I)); any(C for V in range(I, I) if C);
        all(C for V in range(2) if C for V in range(I)); implies(C, C)""",
}


def text(random, kind, depth):
    if depth <= 0 or kind not in FORMS:
        return random.choice(LEAVES[kind])
    form = random.choice(FORMS[kind].split(";")).strip()
    return re.sub("[RICV]", lambda part: text(random, part[0], depth - random.randint(1, 2)), form)


def read(source):
    return read_entries([split_blocks(source, Path("t.thm"))], {})[0].statement


def claims(seed, count):
    """Those that are read. The others are refused with a message."""
    random = Random(seed)
    for _ in range(count):
        claim = text(random, "C", 4)
        try:
            yield random, claim, read(f"{HEAD}show {claim}")
        except InputError:
            continue


class Exactly(ast.NodeTransformer):
    """Python's own meaning, with fractions for floats."""

    def visit(self, node):
        match node := self.generic_visit(node):
            case ast.Constant(float(value)):
                source = f"Fraction('{value}')"
            case ast.BinOp(left, ast.Div() | ast.Pow() as op, right):
                source = f"{type(op).__name__}({ast.unparse(left)}, {ast.unparse(right)})"
            case ast.Call(ast.Name("implies"), [premise, conclusion]):
                source = f"not ({ast.unparse(premise)}) or ({ast.unparse(conclusion)})"
            case _:
                return node
        return ast.parse(source, mode="eval").body


def power(base, exponent):
    if exponent % 1 or abs(exponent) > 99:
        raise OverflowError
    value = Fraction(base) ** int(exponent)
    return value.numerator if value.denominator == 1 else value


class Squares:
    def __getitem__(self, index):
        return Fraction(index * index, 2)

    __call__ = __getitem__


def drawn(random):
    values = {"i": random.randint(-2, 3), "j": random.randint(0, 2), "b": random.random() < 0.5}
    return values | {"x": Fraction(random.randint(-4, 4), 2)}


def by_evaluator(statement, values):
    try:
        return Evaluator(statement, values | {"p": Squares()}).truth(statement.conclusion.term)
    except Undefined:
        return "undefined"


def by_python(claim, values, defs):
    names = {
        "Fraction": Fraction, "Div": lambda a, b: Fraction(a) / b, "Pow": power, "p": Squares(),
        "floor": math.floor, "ceil": math.ceil, "prod": math.prod,
        "f": lambda i: values["x"] * i + values["j"],
        "all": lambda items: all(list(items)), "any": lambda items: any(list(items)),
    }  # fmt: skip
    for head, body in defs.items():
        exec(f"def {head}: return {body}", names)
    try:
        return eval(ast.unparse(Exactly().visit(ast.parse(claim, mode="eval"))), names | values)
    except (ZeroDivisionError, ValueError):
        return "undefined"
    except (OverflowError, NameError):  # Python forbids a later range the outer name that it rebinds
        return None


@pytest.mark.parametrize("seed", range(2))
def test_a_random_claim_means_what_python_makes_of_it(seed):
    outcomes = []
    for random, claim, statement in claims(seed, 250):
        values = drawn(random)
        expected, found = by_python(claim, values, {}), by_evaluator(statement, values)
        assert expected in (found, None), (claim, values)
        outcomes.append(found)
    assert min(map(outcomes.count, (True, False, "undefined"))) > 10


def content(statement):
    """All that the kernel is asked about it."""
    claims = [claim.term for claim in (*statement.hypotheses, statement.conclusion)]
    obligations = [set(Definedness(statement).obligations(claim)) for claim in claims]
    return set(statement.variables), set(statement.givens), list(map(statement.meaning, claims)), obligations


def printed_and_read(statement):
    return read("\n".join(["theorem t:", *statement_lines(statement)]))


@pytest.mark.parametrize("seed", range(2))
def test_a_random_statement_reads_back_as_itself(seed):
    for _, claim, statement in claims(seed, 250):
        # A decimal is printed as a quotient, whose obligations are listed although they are trivial.
        size = 3 if "." in claim else 4
        assert content(printed_and_read(statement))[:size] == content(statement)[:size], claim


def test_each_bundled_statement_reads_back_as_itself():
    for entry in load():
        (*again, owed_again), (*first, owed) = map(
            content, (printed_and_read(entry.statement), entry.statement)
        )
        assert again == first, entry.name
        # A `def` is printed written out, so its arguments no longer need a value by themselves.
        has_def = any(template(symbol) for symbol in entry.statement.defined)
        assert all(map(set.issubset if has_def else set.__eq__, owed_again, owed)), entry.name


DEFS = {
    "add(a, b)": "a + b",
    "pick(c, a)": "a if c else 0",
    "total(g, n)": "sum(g(i) for i in range(n))",
    "shifted(g, j)": "total(lambda i: g(i + j), 2)",
    "two(n)": "2**n",
}
USES = [
    "add(R, R)", "pick(C, R)", "total(p, I)", "total(lambda j: R, I)", "shifted(lambda i: R, I)",
    "p[two(abs(I))]", "sum(total(lambda j: add(i, R), i) for i in range(I))",
    "sum(shifted(lambda i: i * j, i) for j in range(2))",
]  # fmt: skip


def test_a_random_use_of_a_def_means_what_a_python_function_would():
    random, compared = Random(0), 0
    head = "".join(f"def {head} = {body}\n" for head, body in DEFS.items()) + HEAD
    for _ in range(200):
        sides = (re.sub("[RIC]", lambda part: text(random, part[0], 2), random.choice(USES)) for _ in "ab")
        claim = " < ".join(sides)
        try:
            statement = read(f"{head}show {claim}")
        except InputError:
            continue
        values = drawn(random)
        expected = by_python(claim, values, DEFS)
        assert expected in (by_evaluator(statement, values), None), (claim, values)
        compared += expected in (True, False)
    assert compared > 100
