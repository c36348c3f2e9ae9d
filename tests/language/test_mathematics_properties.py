"""Random text on vectors and random variables: the reader against Python, and against its own printer."""

import ast
import re
from fractions import Fraction
from functools import cache
from itertools import product
from math import prod
from pathlib import Path
from random import Random

import numpy as np
from regretproof.errors import InputError
from regretproof.evaluation.witnesses.judging import judged
from regretproof.language.mathml import formula
from regretproof.language.reader import read_entries
from regretproof.language.source import split_blocks
from regretproof.language.text import statement_lines
from regretproof.logic.definedness import Definedness

DEFS = {"centred": ("a", "a - E(a)"), "twice": ("a", "a + a"), "later": ("a", "a * E(a + 1, given=1)")}
LETS = {"scaled": ("r", "E(r * Y) + X"), "Z": ("", "X * M[N]")}
HEAD = "\n".join(
    [
        *(f"def {name}({parameter}) = {body}" for name, (parameter, body) in DEFS.items()),
        "theorem t:\nfix c: real\nfix t: nat\nfix x: vec\nfix A: mat",
        "fix X, Y: random real\nfix N: random nat",
        "fix M: nat -> random real\nfix V: random vec\nfix B: random bool",
        "fix f: vec -> real\nfix g: nat, vec -> real\nfix h: real -> real",
        "fix K: vec -> bool\nfix J: real -> bool",
        "let scaled(r: real) = E(r * Y) + X\nlet Z = X * M[N]\n",
    ]
)
# A number, a time, a condition, a vector, a matrix, a function and a set.
LEAVES = {
    "①": ["X", "Y", "c", "0", "2", "Z", "N", "M[t]"],
    "②": ["t", "0", "1"],
    "③": ["B", "X < c", "c > 0"],
    "④": ["x", "V"],
    "⑤": ["A", "I"],
    "⑥": ["f", "g[t]", "g[N]", "norm"],
    "⑦": ["K"],
}
FORMS = {
    "①": """① + ①; ① - ①; ① * ①; -①; (①); (① if ③ else ①); E(①); E(①, given=②); P(③); P(③, given=②);
        Var(①); Var(①, given=②); M[N]; M[②]; (④)[0]; (⑤)[0, 1]; inner(④, ④); inner(①, ①); norm(①);
        trace(⑤); centred(①); twice(①); later(①); scaled(①); sum(① for t in range(N));
        sum(① for t in range(2) if ③)""",
    "③": """① < ①; ① == ①; ① <= ① <= ①; ③ and ③; ③ or ③; not ③; (③); implies(③, ③); always(③);
        known(①, ②); known(③, ②); known(④, ②); all(③ for t in range(2)); all(③ for t in range(N) if ③);
        any(③ for t in range(2)); ④ == ④; ④ != 0; ⑤ <= ⑤; 0 < ⑤; independent(①, ①);
        independent(③, ④, ①); independent(① for t in range(2))""",
    "④": """④ + ④; ④ - ④; -④; (①) * ④; ④ * 2; ④ / 2; (④); ⑤ @ ④; (④ if ③ else 0); E(④); E(④, given=②);
        centred(④); sum(④ for t in range(N)); vector(① for t in range(dim))""",
    "⑤": """⑤ + ⑤; ⑤ - ⑤; -⑤; 2 * ⑤; ⑤ @ ⑤; (⑤).T; outer(④, ④); E(⑤);
        matrix(① for t in range(dim) for c in range(dim))""",
}
# Python has no value for these, so they are only printed.
ENDLESS = {
    "①": """f(④); norm(④); norm(④, ⑤); sup(① for x in K if ③); inf(① for c in real if ③);
        sup(① for t in nat); sup(① for c in J for x in K); integral(① for c in interval(①, ①));
        integral(① for c in interval(①, inf)); sum(① for t in nat if ③); grad(lambda c: ①, ①);
        bregman(⑥, ④, ④); binomial(②, N); eigmin(⑤)""",
    "③": """convex(⑥); convex(⑦); convex(⑥, ⑦); closed(J); smooth(⑥, ①); lipschitz(h, ①, J); (④) in K;
        (④) not in K; (④) in argmin(① for x in K); (②) in argmax(① for t in range(N) if ③);
        all(③ for x in K); any(③ for x in K if ③); bounded(④); converges(① for t in nat);
        martingale(lambda t: ①); all(((①) + X)(w) > 0 for w in W)""",
    "④": "grad(⑥, ④); proj(⑦, ④); inv(⑤) @ ④",
    "⑥": "lambda x: ①",
    "⑦": "lambda x: ③",
}


def text(random, kind, depth, tables):
    forms = [form.strip() for table in tables for form in table.get(kind, "").split(";") if form]
    if depth <= 0 or not forms or (kind in "⑥⑦" and random.random() < 0.5):
        return random.choice(LEAVES[kind])
    return re.sub(
        "[①-⑦]",
        lambda part: text(random, part[0], depth - random.randint(1, 2), tables),
        random.choice(forms),
    )


def read(source):
    return read_entries([split_blocks(source, Path("t.thm"))], {})[0].statement


def claims(random, count, depth, *tables):
    for _ in range(count):
        claim = text(random, "③", depth, tables)
        try:
            yield claim, read(f"{HEAD}show {claim}")
        except InputError:
            continue


class ByOutcome(ast.NodeTransformer):
    """Every value is taken at the outcome `w`. A form that takes a random variable gets a function of it."""

    def visit(self, node):
        match node:
            case ast.Call(ast.Name(name), [argument]) if name in DEFS:
                return self.visit(parsed(re.sub(r"\ba\b", f"({ast.unparse(argument)})", DEFS[name][1])))
            case ast.Call(ast.Name("independent"), [ast.GeneratorExp(member, _)]):
                return parsed(
                    f"independent(*[cache(lambda w, t=t: {self.source(member)}) for t in range(2)])"
                )
            case ast.Call(
                ast.Name("E" | "P" | "Var" | "always" | "independent" as name), arguments, keywords
            ):
                given = [f"cell=cell(w, {self.source(keyword.value)})" for keyword in keywords]
                variables = [f"cache(lambda w: {self.source(argument)})" for argument in arguments]
                return parsed(f"{name}({', '.join(variables + given)})")
            case ast.Call(ast.Name("known"), [argument, time]):
                return parsed(f"known(cache(lambda w: {self.source(argument)}), {self.source(time)})")
            case ast.Call(ast.Name("scaled"), [argument]):
                return parsed(
                    f"(lambda r: {self.source(parsed(LETS['scaled'][1]))})({self.source(argument)})"
                )
            case ast.Name("Z"):
                return self.visit(parsed(LETS["Z"][1]))
            case ast.Name("X" | "Y" | "N" | "M" | "V" | "B" as name):
                return parsed(f"{name}[w]")
            case ast.Compare(left, ops, rights):
                sides = [self.source(side) for side in (left, *rights)]
                links = (
                    f"compare({type(op).__name__!r}, {a}, {b})"
                    for op, a, b in zip(ops, sides, sides[1:], strict=False)
                )
                return parsed(" and ".join(links))
            case ast.BinOp(left, ast.MatMult(), right):
                return parsed(f"times({self.source(left)}, {self.source(right)})")
        return self.generic_visit(node)

    def source(self, node):
        return f"({ast.unparse(self.visit(node))})"


def parsed(source):
    return ast.parse(source, mode="eval").body


def array(entries):
    return np.array(entries, dtype=object) * Fraction(1)


def compare(op, left, right):
    gap = right - left
    if op in ("Eq", "NotEq"):
        return bool(np.all(gap == 0)) == (op == "Eq")
    gap = -gap if op.startswith("G") else gap
    minors = [gap] if np.ndim(gap) == 0 else [gap[0, 0], gap[1, 1], gap[0, 0] * gap[1, 1] - gap[0, 1] ** 2]
    is_symmetric = np.ndim(gap) == 0 or gap[0, 1] == gap[1, 0]
    return is_symmetric and all(minor >= 0 if op.endswith("E") else minor > 0 for minor in minors)


def by_python(claim, values, weights, rows):
    """A sum of no vectors is the number 0 here, which NumPy spreads over the entries."""
    outcomes = range(len(weights))

    def cell(w, time):
        return [v for v in outcomes if all(row[v] == row[w] for row in rows[: time + 1])]

    def mean(variable, cell=outcomes):
        return sum(weights[w] * variable(w) for w in cell) / sum(weights[w] for w in cell)

    def independent(*variables):
        columns = [[tuple(np.ravel(each(w) + array([0, 0]))) for w in outcomes] for each in variables]

        def chance(*pairs):
            return sum(weights[w] for w in outcomes if all(column[w] == value for column, value in pairs))

        choices = (list(zip(columns, some, strict=True)) for some in product(*map(set, columns)))
        return all(chance(*pairs) == prod(map(chance, pairs)) for pairs in choices)

    names = {
        "cache": cache, "compare": compare, "cell": cell,
        "E": mean, "P": mean, "independent": independent, "dim": 2,
        "Var": lambda X, cell=outcomes: mean(lambda w: X(w) ** 2, cell) - mean(X, cell) ** 2,
        "always": lambda A: all(map(A, outcomes)), "implies": lambda p, q: not p or q,
        "known": lambda X, time: all(compare("Eq", X(w), X(v)) for w in outcomes for v in cell(w, time)),
        "inner": lambda a, b: np.sum(a * b), "norm": abs, "trace": np.trace, "I": array([[1, 0], [0, 1]]),
        "outer": lambda a, b: np.outer(a + array([0, 0]), b + array([0, 0])),
        "times": lambda A, b: A @ (b if np.ndim(b) else array([0, 0])),
        "vector": lambda entries: array(list(entries)),
        "matrix": lambda entries: array(list(entries)).reshape(2, 2),
    }  # fmt: skip
    source = ByOutcome().source(parsed(claim))
    try:
        return all(eval(source, names | values | {"w": w}) for w in outcomes)
    except (TypeError, IndexError):  # an entry of such a sum
        return None


def drawn(random):
    def numbers(*shape):
        return array(random.choices([-1, 0, 1, 1, 2], k=prod(shape))).reshape(shape)

    values = {
        "c": Fraction(random.randint(-1, 2)),
        "t": random.randint(0, 2),
        "x": numbers(2),
        "A": numbers(2, 2),
    }
    values |= {"X": numbers(4), "Y": numbers(2).repeat(2), "V": numbers(4, 2), "M": numbers(4, 3)}
    values |= {"N": random.choices(range(3), k=4), "B": random.choices([True, False], k=4)}
    odds = random.choice([[1, 1, 1, 1], [1, 2, 2, 4], [1, 1, 2, 3]])
    rows = random.choice([[], [[0, 0, 0, 0], [0, 0, 1, 1], [0, 1, 0, 1]], [[0, 1, 1, 1], [0, 0, 0, 1]]])
    return values, [Fraction(each, sum(odds)) for each in odds], rows


def by_evaluator(statement, values, weights, rows):
    tables = values | {"M": values["M"].T}
    written = {
        name: np.vectorize(str)(np.array(table, dtype=object)).tolist() for name, table in tables.items()
    }
    written |= {"f": "0", "g": "0", "h": "0", "K": "True", "J": "True"}
    stored = {"values": written, "prior": list(map(str, weights)), "given": rows, "dim": 2}
    return judged(statement, stored, lambda judge: judge.evaluator.truth(statement.conclusion.term))


def test_a_random_claim_means_what_it_does_outcome_by_outcome():
    random, compared = Random(0), []
    for claim, statement in claims(random, 150, 3, FORMS):
        case = drawn(random)
        if (expected := by_python(claim, *case)) is not None:
            assert by_evaluator(statement, *case) == expected, (claim, case)
            compared.append(expected)
    assert min(compared.count(True), compared.count(False)) > 25


def content(statement):
    """All that the kernel is asked about it."""
    claim = statement.conclusion.term
    return set(statement.givens), statement.meaning(claim), set(Definedness(statement).obligations(claim))


def test_a_random_statement_reads_back_as_itself():
    found = list(claims(Random(0), 120, 4, FORMS, ENDLESS))
    for claim, statement in found:
        again = read("\n".join(["theorem t:", *statement_lines(statement)]))
        assert content(again) == content(statement), claim
        assert "outcome" not in formula(statement.conclusion.term)
    assert len(found) > 80
