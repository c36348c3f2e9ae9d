"""Random statements. Whatever the search reports is checked by Python itself, on the statement's own text."""

import ast
import math
from fractions import Fraction
from pathlib import Path
from random import Random

import mpmath
import pytest
from regretproof.language.reader import read_entries
from regretproof.language.source import split_blocks
from regretproof.refuter.search import Search

HEAD = "theorem t:\n    fix N, k: nat\n    fix m: int\n    fix x, y: real\n    fix a, b: nat -> real\n"
INTEGERS = ["N", "k", "m", "1", "2", "(N - 1)", "(k + 1)", "(m % 3)"]
FORMS = [
    *("({r} + {r})", "({r} - {r})", "({r} * {r})", "({r} / {r})", "(-{r})", "({r}**2)", "({r}**{n})"),
    *("ln({r})", "exp({r})", "sqrt({r})", "abs({r})", "min({r}, {r})", "floor({r})", "({r} if {c} else {r})"),
    *(
        "sum({r} for {i} in range({n}))",
        "prod({r} for {i} in range({n}))",
        "max({r} for {i} in range({n}, N))",
    ),
]
CONDITIONS = [
    *("{r} <= {r}", "{r} < {r}", "{r} >= {r}", "{r} == {r}", "{r} != {r}", "{r} > 0"),
    *("({c} and {c})", "({c} or {c})", "(not {c})"),
    *("all({c} for {i} in range({n}))", "all({c} for {i} in range(N))", "any({c} for {i} in range({n}))"),
]


def text(random, kind, depth, indices=()):
    if kind == "n":
        return random.choice([*INTEGERS, *indices, *indices])
    if kind == "r" and depth <= 0:
        index = random.choice([*indices * 4, "k", "0", text(random, "n", 0, indices)])
        return random.choice(["x", "y", "x", f"a[{index}]", f"b[{index}]", f"a[{index}]", "(1/3)", index])
    form = random.choice(FORMS if kind == "r" else CONDITIONS[: None if depth > 1 else 6])
    index = f"i{len(indices)}"
    body, _, rest = form.partition(" for {i}")
    for hole in "rcn":
        while f"{{{hole}}}" in body:
            inner = text(random, hole, depth - random.randint(1, 2), (*indices, *[index] * bool(rest)))
            body = body.replace(f"{{{hole}}}", inner, 1)
    return body + (f" for {index}" + rest.format(n=text(random, "n", 0, indices))) * bool(rest)


class Sequence:
    def __init__(self, written):
        self.written = written

    def __getitem__(self, index):
        if index < 0:
            raise ValueError("negative index")
        written = self.written
        if isinstance(written, dict):
            return python(written.get(str(index), written["else"]), {})
        return python(written[min(index, len(written) - 1)] if isinstance(written, list) else written, {})


def lifted(function):
    def apply(*args):
        result = function(
            *(mpmath.mpf(x.numerator) / x.denominator if isinstance(x, Fraction) else x for x in args)
        )
        if isinstance(result, mpmath.mpc) or not mpmath.isfinite(result):
            raise ValueError("outside the domain")
        return Fraction(mpmath.nstr(result, 200))

    return apply


def compare(relation, left, right):
    """Irrational numbers are good to 200 digits."""
    is_tie = abs(left - right) * 10**150 <= abs(left) + abs(right) or abs(left - right) * 10**180 < 1
    return eval(f"0 {relation} {0 if is_tie else 1 if right > left else -1}")


class Exactly(ast.NodeTransformer):
    def __init__(self, source):
        self.source = source

    def visit_Constant(self, node):
        exact = ast.parse(f"Fraction({ast.get_source_segment(self.source, node)!r})", mode="eval").body
        return exact if isinstance(node.value, float) else node

    def visit_BinOp(self, node):
        self.generic_visit(node)
        name = {ast.Div: "divide", ast.Pow: "power"}.get(type(node.op))
        return ast.Call(ast.Name(name, ast.Load()), [node.left, node.right], []) if name else node

    def visit_Compare(self, node):
        self.generic_visit(node)
        relation = ast.unparse(ast.Compare(ast.Constant(0), node.ops, [ast.Constant(0)])).split()[1]
        return ast.Call(
            ast.Name("compare", ast.Load()), [ast.Constant(relation), node.left, *node.comparators], []
        )


NAMES = {
    **{"ln": lifted(mpmath.log), "exp": lifted(mpmath.exp), "sqrt": lifted(mpmath.sqrt), "compare": compare},
    **{"floor": lambda x: math.floor(x + Fraction(1, 10**150)), "prod": math.prod, "Fraction": Fraction},
    **{"all": lambda items: False not in list(items), "any": lambda items: True in list(items)},
    "divide": lambda a, b: Fraction(a) / (b * compare("!=", b, 0)),
    "power": lambda a, b: Fraction(a) ** int(b) if b == int(b) else lifted(mpmath.power)(a, b),
}


def python(source, values):
    tree = ast.fix_missing_locations(Exactly(source).visit(ast.parse(source, mode="eval")))
    with mpmath.workdps(220):
        return eval(compile(tree, "claim", "eval"), NAMES | values)


def outcome(source, witness):
    values = {n: Sequence(v) if n in "ab" else python(v, {}) for n, v in witness.values.items()}
    try:
        return bool(python(source, values))
    except (ValueError, ZeroDivisionError):
        return "undefined"


def check_random_statement(seed, thorough=False):
    random = Random(seed)
    hypotheses = [text(random, "c", random.randint(1, 3)) for _ in range(random.randint(0, 3))]
    claim = text(random, "c", 4)
    source = HEAD + "".join(f"    assume {line}\n" for line in hypotheses) + f"    show {claim}\n"
    statement = read_entries([split_blocks(source, Path("t.thm"))], {})[0].statement
    search, term = Search(statement), statement.conclusion.term
    found = search.refute(term, thorough)
    if found.verdict:
        assert all(outcome(line, found.witness) is True for line in hypotheses), (source, found)
        expected = False if found.verdict == "refuted" else "undefined"
        assert outcome(claim, found.witness) == expected, (source, found)
        assert search.confirm(term, found.witness.to_json()).witness == found.witness
    if not search.plausible(statement.meaning(term)):
        assert found.verdict, source
    if seed % 8 == 0 and (witness := search.undefined_hypothesis(statement.hypotheses[:1]).witness):
        outcomes = [outcome(line, witness) for line in hypotheses]
        assert "undefined" in outcomes and False not in outcomes, (source, witness)
    return found.verdict


@pytest.mark.parametrize("first", range(0, 120, 40))
def test_findings_hold_in_plain_python(first):
    verdicts = {check_random_statement(seed) for seed in range(first, first + 40)}
    assert verdicts == {"refuted", "undefined", None}
