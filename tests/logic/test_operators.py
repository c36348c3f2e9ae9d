"""Each row of the table of operators is complete, and all who read it agree with the independent model."""

import math
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
import z3
from logic.random_texts import theorem
from logic.total_model import PRIOR, value_of
from regretproof import check
from regretproof.errors import InputError
from regretproof.evaluation.evaluator import Evaluator, interval
from regretproof.evaluation.floats import DOMAIN_ERRORS, FLOATS, Cells, approximate
from regretproof.evaluation.numbers import Numbers
from regretproof.evaluation.outcomes import Undecided, Undefined
from regretproof.evaluation.prefixes.arrays import TOP, ArrayWalk
from regretproof.evaluation.quantifiers import decide_endless
from regretproof.evaluation.translation import Translation
from regretproof.evaluation.walk import Walk
from regretproof.evaluation.witnesses.witness import Finding
from regretproof.language.latex import latex
from regretproof.language.text import show
from regretproof.logic import axioms
from regretproof.logic.building import BUILDER
from regretproof.logic.definedness import Definedness
from regretproof.logic.notation import plain
from regretproof.logic.operators import (
    ANY,
    CALL,
    OPERATORS,
    TOTAL,
    Notation,
    Operator,
    UnknownOperator,
    scalars,
)
from regretproof.logic.statements import Claim, Statement
from regretproof.logic.substitution import function_of
from regretproof.logic.terms import BOOL, HISTORY, INT, REAL, TRUE, Symbol, make, number
from regretproof.refuter.search import Search

POINTS = {
    REAL: [-2, Fraction(-1, 2), 0, Fraction(1, 4), 3],
    INT: [-1, 0, 2],
    BOOL: [False, True],
    HISTORY: [(), (1, 0)],
}
POINTWISE = [row for row in scalars.ROWS if not row.binder]
EMPTY = Statement((), (), (), Claim(TRUE, 0))
X = Symbol("x", REAL)


def each(rows):
    return pytest.mark.parametrize("row", list(rows), ids=lambda row: row.name)


def applied(row):
    """The operator at variables, and those variables."""
    sorts = row.arguments[:1] * 2 if ... in row.arguments else row.arguments
    variables = [Symbol(f"v{place}", REAL if sort is ANY else sort) for place, sort in enumerate(sorts)]
    return make(row.name, *(variable() for variable in variables)), variables


def by_the_model(term, values):
    is_defined = all(value_of(claim, values) for claim in Definedness(EMPTY).obligations(term))
    return value_of(plain(term), values) if is_defined else None


def rigorously(term, values):
    try:
        value = Evaluator(EMPTY, values).value(term)
    except Undefined:
        return None
    return value if isinstance(value, tuple | bool) else float(value)


def in_floats(term, values):
    cells = Cells(10_000)
    cells.update({(v.name,): float(x) if v.result is REAL else x for v, x in values.items()})
    try:
        return FLOATS.code(term)(cells, ())
    except DOMAIN_ERRORS:
        return None


def in_arrays(term, values):
    given = {symbol.name: np.array([float(value)]) for symbol, value in values.items()}
    with np.errstate(all="ignore"):
        (value,) = ArrayWalk(EMPTY, given, np.ones(1), 1).value(term, TOP)
    return value.item() if np.isfinite(value) else None


def translated(term, variables):
    walk = Walk(EMPTY, {}, PRIOR, Numbers(1000, closed=True), decide_endless)
    walk.work, translation = 10**6, Translation(walk)
    unknowns = [translation.fresh(variable.result) for variable in variables]
    return translation, unknowns, translation.formula(function_of(variables, term), tuple(unknowns[::-1]))


def agree(found, expected):
    if found is None or expected is None or isinstance(expected, tuple):
        return found == expected
    return math.isclose(found, expected, abs_tol=1e-12)


@each(POINTWISE)
def test_every_arithmetic_gives_the_value_of_the_model_and_is_undefined_where_it_is(row):
    term, variables = applied(row)
    for point in product(*(POINTS[variable.result] for variable in variables)):
        values = dict(zip(variables, point, strict=True))
        expected = by_the_model(term, values)
        if row.name == "pow" and point[0] < 0 and point[1] == int(point[1]):
            assert expected is None  # a proof must show that a real exponent has a base that is not negative
            expected = Fraction(point[0]) ** point[1]
        assert agree(rigorously(term, values), expected), point
        assert agree(rigorously(plain(term), values), expected), point
        assert agree(in_floats(term, values), expected), point
        if HISTORY not in (row.result, *row.arguments):
            assert agree(in_arrays(term, values), expected), point


@each(POINTWISE)
def test_z3_is_told_nothing_false_and_knows_where_the_operator_is_defined(row):
    term, variables = applied(row)
    translation, unknowns, result = translated(term, variables)
    solver = z3.Solver(ctx=translation.context)
    solver.add(*translation.facts)
    for point in product(*(POINTS[variable.result] for variable in variables)):
        expected = rigorously(term, dict(zip(variables, point, strict=True)))
        there = [unknown == translation.lift(value) for unknown, value in zip(unknowns, point, strict=True)]
        is_defined = translation.all(translation.needs)
        assert solver.check(*there, is_defined if expected is None else z3.Not(is_defined)) == z3.unsat, point
        if isinstance(expected, float):
            there.append(
                z3.Abs(result - translation.lift(Fraction(expected))) < 1e-9 * z3.RealVal(1, solver.ctx)
            )
        elif expected is not None:
            there.append(result == translation.lift(expected))
        assert solver.check(*there) == z3.sat, point


ATTAINED = "use least_is_attained(P=lambda i: True)", "use greatest_is_attained(P=lambda i: True)"
MEANS = (
    "let S = sum(f[i] for i in range(a, b))",
    "have sum((b - a) * f[i] - S for i in range(a, b)) == 0",
    "have sum(S - (b - a) * f[i] for i in range(a, b)) == 0",
)


def test_what_z3_is_told_of_opaque_operations_follows_from_the_axioms():
    texts = []
    for use, facts in axioms.KNOWN_OF.items():
        for fact in (fact for fact in facts if fact not in axioms.AXIOMS.values()):
            lines = [f"show {show(fact)}"]
            if fact.op == "implies" and fact.args[1].op == "not":  # that some index exists
                premise, claim = map(show, fact.args)
                lines = [f"assume {premise}", *(MEANS if use.op == "sum" else ATTAINED), f"show {claim}"]
            lines = ["fix x, y, z, c: real", "fix a, b: int", "fix f: int -> real", *lines]
            texts.append(f"theorem t{len(texts)}:\n" + "".join(f"    {line}\n" for line in lines))
    report = check("".join(texts), cache=False, jobs=1)
    assert [each.verdict for each in report.theorems] == ["proved"] * 14, report


@each(POINTWISE)
def test_an_operator_reads_back_as_itself_and_is_typeset(row):
    term, variables = applied(row)
    lines = [f"fix {variable.name}: {variable.result}" for variable in variables]
    use = f"nil[:{show(term)}] == nil" if row.name == "ipow" else f"({show(term)}) == ({show(term)})"
    read = theorem(*lines, f"show {use}").statement.conclusion.term.args[0]
    assert term in (read, *read.args)
    assert row.notation.latex.removesuffix("<") in latex(term)


@each(row for row in OPERATORS.values() if row.inverse)
def test_an_inverse_undoes_its_function(row):
    undone = row.inverse.at(BUILDER, make(row.name, X()))
    points = [x for x in POINTS[REAL] if by_the_model(make(row.name, X()), {X: x}) is not None]
    for x in points:
        assert value_of(plain(undone), {X: x}) == pytest.approx(abs(x) if row.inverse.is_even else x)
    values = [by_the_model(make(row.name, X()), {X: x}) for x in points if x >= 0 or not row.inverse.is_even]
    assert values == sorted(set(values))


BINDERS = {
    "sum": "sum(1 / (i - N) for i in range(3))",
    "prod": "prod(1 / (i - N) for i in range(3))",
    "least": "min(1 / (i - N) for i in range(3))",
    "greatest": "max(1 / (i - N) for i in range(3))",
    "forall": "all(1 / (i - N) < 0 for i in range(3))",
    "exists": "any(1 / (i - N) > 0 for i in range(3))",
    "integral": "E(1 / (2 - N) for w in W)",
    "bounded": "bounded(1 / (2 - N) for w in W)",
    "expect": "expect(len(h) / (2 - N) for h in paths(lambda h, y: 1 / 2, 2, 2))",
    "possible": "possible(lambda h, y: 1 / (2 - N), 2, ext(nil, 1))",
}


class WithPrior(Cells):
    def weights(self):
        return list(map(float, PRIOR))


@each(row for row in scalars.ROWS if row.binder and row.name != "witness")
def test_every_binder_is_entered(row):
    statement = theorem("fix N: nat", f"show ({BINDERS[row.name]}) == ({BINDERS[row.name]})").statement
    term, (N,) = statement.conclusion.term.args[0], statement.variables
    assert term.op == row.name
    expected, cells = by_the_model(term, {N: 5}), WithPrior(10_000)
    cells["N",] = 5
    assert Evaluator(statement, {N: 5}, PRIOR).value(term) == expected
    assert FLOATS.code(term)(cells, ()) == pytest.approx(float(expected))
    assert by_the_model(term, {N: 2}) is None
    with pytest.raises(Undefined):
        Evaluator(statement, {N: 2}, PRIOR).value(term)
    translation, (n,), _ = translated(term, [N])
    solver = z3.Solver(ctx=translation.context)
    assert solver.check(*translation.facts, n == 2, z3.Not(translation.all(translation.needs))) == z3.sat


def with_row(monkeypatch, name, arguments, **fields):
    row = Operator(name, arguments, REAL, Notation(CALL, name, name), TOTAL, **fields)
    monkeypatch.setitem(OPERATORS, name, row)


@pytest.mark.parametrize("takes_lambda", [False, True])
def test_an_operator_with_no_value_is_undecided(monkeypatch, takes_lambda):
    name, argument = f"valueless{takes_lambda}", function_of([X], make("ln", X())) if takes_lambda else X()
    with_row(monkeypatch, name, (REAL, (REAL, REAL) if takes_lambda else REAL))
    term = make(name, X(), argument)
    for ask in (rigorously, in_floats, lambda term, _: translated(term, [X])):
        with pytest.raises(Undecided):
            ask(term, {X: 1})
    with pytest.raises(InputError):
        in_arrays(term, {X: 1})
    claim = make("lt", term, term)
    search = Search(Statement((X,), (), (), Claim(claim, 0)))
    assert search.refute(claim, thorough=True) == Finding(None) and search.plausible(claim)


def test_a_binder_with_no_rule_has_no_obligations_that_are_known(monkeypatch):
    with_row(monkeypatch, "ruleless", (REAL, REAL, (REAL, REAL)))
    with pytest.raises(UnknownOperator):
        by_the_model(make("ruleless", number(-1), X(), function_of([X], make("ln", X()))), {X: 1})


def test_a_function_that_arb_knows_needs_only_its_row(monkeypatch):
    with_row(monkeypatch, "erf", (REAL,), ball="erf")
    assert rigorously(make("erf", X()), {X: 1}) == pytest.approx(math.erf(1))


def test_values_for_the_prover():
    root = make("sqrt", number(2))
    low, high = interval(root + 1)
    assert (low - 1) ** 2 < 2 < (high - 1) ** 2 and high - low < 1e-15
    assert interval(make("ln", number(0))) is None
    assert approximate(make("exp", X()) * 2 + root, {make("exp", X()): 3.0}) == pytest.approx(6 + 2**0.5)
    assert approximate(X() + 1, {}) is None
