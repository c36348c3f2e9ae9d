import random
import subprocess
import sys
from fractions import Fraction
from xml.etree import ElementTree

import pytest
import sympy as sp
from regretproof import InputError, check, prove
from regretproof.checking.from_sympy import thm_text
from regretproof.checking.run import load
from regretproof.evaluation.evaluator import Evaluator
from regretproof.evaluation.outcomes import Undefined
from regretproof.logic.operators import OPERATORS
from regretproof.logic.terms import REAL, Symbol, make
from regretproof.symbolic.conversion import FUNCTIONS, Conversion
from sympy import Eq, Function, Ge, Idx, IndexedBase, Le, Piecewise, Product, Rational, Sum

x, y = sp.symbols("x y", real=True)
a = sp.Symbol("a", positive=True)
n = sp.Symbol("n", integer=True, nonnegative=True)
k, m = sp.symbols("k m", integer=True)
i, j, flag = sp.symbols("i j flag")
p, w = IndexedBase("p", real=True), IndexedBase("w", positive=True)
f = Function("f", real=True)


def lines(claim, *assuming):
    return [line.strip() for line in thm_text(claim, list(assuming)).splitlines()[1:]]


@pytest.mark.parametrize(
    ("claim", "assuming", "verdict"),
    [
        (sp.log(a) <= a - 1, [], "proved"),
        (Eq(Sum(i, (i, 1, n)), n * (n + 1) / 2), [], "proved"),
        (Eq(Sum(i, (i, 1, n)), n * (n - 1) / 2), [], "refuted"),
        (Sum(w[i] * p[i], (i, 1, n)) <= Sum(w[i], (i, 1, n)), [(p[i] <= 1, (i, 1, n))], "proved"),
        (Sum(p[i], (i, 0, n)) <= n + 1, [(p[i] <= 1, (i, 1, n))], "refuted"),
        (Ge(Sum(1, (i, 1, k)), 0, evaluate=False), [], "refuted"),
        (Ge(Sum(1, (i, 1, k)), 0, evaluate=False), [k >= 0], "proved"),
        (Sum(p[Idx("t", n)], Idx("t", n)) >= 0, [(p[Idx("t", n)] >= 0, Idx("t", n))], "proved"),
        (Sum(p[i] ** 2, (i, 0, n)) <= n + 1, [(abs(p[i]) <= 1, (i, 0, sp.oo))], "proved"),
        (Eq(p[-1], p[0]), [], "refuted"),
        (f(x + y) <= 1, [(f(x) <= 1, x)], "proved"),
        (f(y) <= 1, [(f(a) <= 1, a)], "refuted"),
        (sp.Or(x <= 0, sp.log(x) <= x), [], "proved"),
        (sp.sqrt(x) <= 1 + x**2, [], "undefined"),
        (sp.Implies(flag & (x > 1), x > 0), [], "proved"),
        (Eq(sp.harmonic(n + 1), sp.harmonic(n) + 1 / (n + 1)), [], "proved"),
        (sp.factorial(n) <= 2**n, [], "refuted"),
        (sp.factorial(n) <= n**n, [], "proved"),
        (sp.binomial(n, 2) <= n**2 / 2, [], "proved"),
        (Le(Sum(1 / i**2, (i, 1, sp.oo)), sp.pi / 2, evaluate=False), [], "refuted"),
        (Le(Sum(2**-i, (i, -1, sp.oo)), 3, evaluate=False), [], "refuted"),
        (Le(Sum(2**i, (i, 0, sp.oo)), 3, evaluate=False), [], "undefined"),
        (Le(sp.Integral(x, (x, 1, 0)), 0, evaluate=False), [], "proved"),
        (Le(sp.Integral(sp.exp(x), (x, -sp.oo, 1)), 2, evaluate=False), [], "refuted"),
        (x > 5, [x > 1, x < 0], "vacuous"),
        (Ge(-sp.Mod(k, 3), 0, evaluate=False), [], "refuted"),
        (Le(-sp.Mod(k, 3) / a, 0, evaluate=False), [], "proved"),
    ],
    ids=str,
)
def test_verdicts(claim, assuming, verdict):
    report = prove(claim, assuming)
    assert (report["claim"].verdict, report.ok) == (verdict, verdict == "proved")
    assert all(line in repr(report) for line in lines(claim, *assuming)[-1:])


@pytest.mark.parametrize(
    ("claim", "cause"),
    [
        (sp.Symbol("z") ** 2 >= 0, "`z` need not be a real"),
        (IndexedBase("q")[0] >= 0, "`q` need not be a real"),
        (Function("g")(x) >= 0, "`g` need not be a real"),
        (sp.Symbol("z", extended_real=True) >= 1, "need not be a real"),
        (sp.Symbol("z", rational=True) >= 1, "rational=True"),
        (sp.Symbol("z", prime=True) >= 3, "prime=True"),
        (sp.Symbol("z", real=True, integer=False) >= 3, "integer=False"),
        (x >= 0.1, "Float"),
        (x >= sp.Symbol("x", positive=True), "two different symbols"),
        (Sum(p[k], (sp.Symbol("k"), 0, n)) >= x, "two different symbols"),
        (x**2 >= 0, "already reduced the claim to True"),
        (x**2 < 0, "already reduced the claim to False"),
        (x == y, "write Eq"),
        ("x > 0", "not str"),
        (x + 1, "not Add"),
        (x, "must be a condition"),
        (Piecewise((1, x > 0)) >= y, "may have no value"),
        (sp.Product(2**-i, (i, 0, sp.oo)) <= x, "only a Sum may end at oo"),
        (Le(sp.Integral(x, x), x, evaluate=False), "needs two ends"),
        (sp.binomial(x, 2) <= x, "only for integers"),
        (Sum(i, (i, 0, x)) <= x, "may not be an integer"),
        (Le(x, sp.oo, evaluate=False), "Infinity"),
        (sp.factorial(k) >= x, "at least 0"),
        (sp.zeta(x) <= 1, "zeta"),
        (Eq(x, sp.I * y), "ImaginaryUnit"),
        (f(x) <= f(x, y), "arguments"),
        ((p[i] > 0, (i, 0, "n")), "limits such as"),
    ],
    ids=str,
)
def test_what_has_no_exact_translation_is_refused_by_name(claim, cause):
    with pytest.raises(InputError, match=cause):
        prove(claim)


@pytest.mark.parametrize(
    ("assuming", "cause"),
    [([p[k] >= 0], "index of a sum"), ([x != 0], "write Eq"), (x > 0, "a list"), ([a < 0], "to False")],
)
def test_assumptions_that_would_be_misread_are_refused(assuming, cause):
    with pytest.raises(InputError, match=cause):
        prove(Sum(p[k], (k, 0, n)) >= x, assuming)


def test_assumptions_give_sorts_and_hypotheses():
    odd = sp.Symbol("odd", odd=True, negative=True)
    assert lines(w[Idx("t", n)] + p[k] <= odd / 2 + 0.5, a > 0) == [
        "fix k, odd, t: int",
        "fix n: nat",
        "fix p: int -> real",
        "fix w: nat -> real",
        "assume odd < 0",
        "assume odd % 2 == 1",
        "assume all(w[i] > 0 for i in nat)",
        "assume t >= 0",
        "assume t <= n - 1",
        "show p[k] + w[t] <= odd / 2 + 1/2",
    ]


def test_any_names_stay_apart_and_are_never_code():
    names = [
        "lambda",
        r"\eta_{1}",
        "eta_1",
        "sum",
        "exp",
        "ϵ",
        "ε",
        "x'",
        "x",
        "1",
        "",
        "a·b",
        "x²",
        "ℕ",
        "E",
    ]
    names += ["x: real\n    assume False", "__import__('os')", "real", "True", "a#b", "a@b", "KL", "\u3164"]
    symbols = [sp.Symbol(name, real=True) for name in names] + [sp.Dummy("x", real=True) for _ in range(2)]
    claim = sp.exp(sum(symbols)) >= Sum(sp.Symbol("x'") * x, (sp.Symbol("x'"), 0, 1))
    (entry,) = load([thm_text(claim, [])])
    assert len(entry.statement.variables) == len(entry.statement.conclusion.term.symbols) == len(symbols)
    assert not entry.statement.hypotheses


def _number(chance, depth, integers):
    def part():
        return _number(chance, depth - 1, integers)

    def index():
        return chance.choice(integers) + chance.randint(-1, 1)

    def total(kind):
        bound = chance.choice([i, j, k])
        return kind(_number(chance, depth - 1, [*integers, bound]), (bound, index(), index()))

    leaves = [
        index,
        lambda: x,
        lambda: p[index()],
        lambda: Rational(chance.randint(-3, 3), chance.randint(1, 2)),
    ]
    forms = [
        lambda: part() + part(),
        lambda: part() - part() * part(),
        lambda: part() / part(),
        lambda: -part(),
        lambda: part() ** index(),
        lambda: sp.Mod(chance.choice([x, k]), index()),
        lambda: chance.choice([sp.Min, sp.Max])(x, index(), p[index()]),
        lambda: (
            chance.choice([sp.Abs, sp.floor, sp.ceiling, sp.sign, sp.frac, sp.Heaviside])(x * index())
            + part()
        ),
        lambda: Piecewise((part(), _condition(chance, index)), (part(), x < index()), (part(), True)),
        lambda: total(Sum),
        lambda: total(Sum),
        lambda: total(Product),
    ]
    return chance.choice(forms if depth else leaves)()


def _condition(chance, index):
    parts = [chance.choice([sp.Lt, sp.Ge, sp.Eq, sp.Ne])(chance.choice([x, m]), index()) for _ in range(2)]
    return chance.choice([sp.And, sp.Or, sp.Xor, sp.Implies, sp.Equivalent])(*parts)


def _by_sympy(expression, values):
    """The outermost ranges are written out by SymPy once their ends are numbers."""
    if isinstance(expression, Sum | Product):
        *inner, (index, first, last) = expression.limits
        body = expression.func(expression.function, *inner) if inner else expression.function
        members = expression.func(f(index), (index, _by_sympy(first, values), _by_sympy(last, values))).doit()
        return members.replace(f, lambda at: _by_sympy(body, {**values, index: at}))
    if isinstance(expression, sp.Indexed):
        return _by_sympy(expression.indices[0], values) * 3 + 1
    if isinstance(expression, Piecewise):
        return _by_sympy(next(v for v, test in expression.args if _by_sympy(test, values)), values)
    if not expression.args:
        return values.get(expression, expression)
    return expression.func(*(_by_sympy(arg, values) for arg in expression.args))


def test_the_text_that_is_checked_has_the_value_that_sympy_gives():
    chance, compared = random.Random(0), 0
    for _ in range(100):
        try:
            expression = _number(chance, 2, [n, k, m])
            (entry,) = load([thm_text(Eq(expression, y, evaluate=False), [])])
        except (ZeroDivisionError, InputError) as error:
            assert isinstance(error, ZeroDivisionError) or "Infinity" in str(error) or "NaN" in str(error)
            continue
        values = {s: sp.Integer(chance.randint(0 if s is n else -3, 3)) for s in (n, k, m)}
        values[x] = Rational(chance.randint(-5, 5), 2)
        given = {s.name: Fraction(v.p, v.q) for s, v in values.items()} | {"p": lambda at: at * 3 + 1, "y": 0}
        evaluator = Evaluator(entry.statement, {s.name: given[s.name] for s in entry.statement.variables})
        try:
            ours = evaluator.value(entry.statement.conclusion.term.args[0])
        except Undefined:
            continue
        assert Rational(ours.numerator, ours.denominator) == _by_sympy(expression, values), (
            expression,
            values,
        )
        compared += 1
    assert compared > 70


@pytest.mark.parametrize("op", [op for op in FUNCTIONS if set(OPERATORS[op].arguments) == {REAL}])
def test_sympys_function_of_an_operator_has_its_values(op):
    row, conversion = OPERATORS[op], Conversion()
    for point in ((0.75, 2.5), (2.5, -0.75)):
        point = point[: len(row.arguments)]
        theirs = FUNCTIONS[op](*map(Rational, point))
        assert (bool(theirs) if row.orders else float(theirs)) == pytest.approx(row.floats(*point))
    term = make(op, *(Symbol(name, REAL)() for name in "xy"[: len(row.arguments)]))
    assert row.orders or conversion.term(conversion.expression(term, lambda _: True)) is term


def test_a_notebook_gets_formulas_typeset_and_text_escaped(tmp_path):
    file = tmp_path / "<b>$_{%&.thm"
    file.write_text("theorem a_b:\n fix eta: real\n assume eta < 1\n calc eta / 2 <= eta\n <= 1\n")
    for result in (check(file), check(file)["a_b"]):
        page = ElementTree.fromstring(result._repr_html_().replace("<wbr>", ""))
        assert file.name in "".join(page.itertext()) and page.findall(".//mfrac") and not page.findall(".//b")
        source = result._repr_latex_()
        assert r"\frac{\eta}{2}" in source and r"\$\_\{\%\&" in source and "counterexample" in source


def test_an_easy_check_does_not_import_sympy():
    text = "theorem t:\n fix x: real\n show exp(x) >= x"
    script = f"import sys, regretproof; assert regretproof.check({text!r}); assert 'sympy' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True, timeout=600)


def test_an_integral_over_the_whole_line_is_cut_at_zero():
    whole = sp.Integral(sp.exp(-((x - 1) ** 2)), (x, -sp.oo, sp.oo))
    report = prove(Le(whole, sp.Rational(7, 4), evaluate=False))
    assert report["claim"].counterexample.left == "~1.77245"
