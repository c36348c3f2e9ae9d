from fractions import Fraction
from pathlib import Path

import mpmath
import pytest
from flint import arb
from hypothesis import given
from hypothesis import strategies as st
from regretproof.evaluation.evaluator import Evaluator, right_side
from regretproof.evaluation.outcomes import BadValue, Undefined
from regretproof.evaluation.values import Table
from regretproof.language.bundled import SPEC
from regretproof.language.reader import read_entries, read_files
from regretproof.language.source import split_blocks
from regretproof.language.text import show

DECLARATIONS = """
    fix x, y: real
    fix N: nat
    fix a: nat -> real
    fix g: H -> real
    fix f: W -> real bounded
    fix h: H
    let coin(s: H, z: nat) = 1 / 2
    let sure(s: H, z: nat) = 1 if z == 1 else 0
    rec count(n: nat): real
        count(0) = 0
        count(n + 1) = count(n) + 1 / 2
    rec down(n: nat): nat
        down(0) = 2
        down(n + 1) = down(n) - 1
    rec spared(n: nat): real
        spared(0) = 1 / 0
        spared(n + 1) = 1 if (n == 40 and ln(6) == ln(2) + ln(3)) or spared(n) > 0 else 0
    rec ones(s: H): nat
        ones(nil) = 0
        ones(ext(s, z)) = ones(s) + z
"""
VALUES = {"x": Fraction(3, 7), "y": 5, "N": 3, "a": [3, 2, 1]}
VALUES |= {"g": Table({((1, 0),): -1}, 1), "f": [2, 0], "h": (1, 0)}


def statement(claim):
    return read_entries([split_blocks(f"theorem t:{DECLARATIONS}    show {claim}", Path("t.thm"))], {})[
        0
    ].statement


def truths(claim, **values):
    """As written, and as the kernel sees it."""
    stated = statement(claim)
    evaluator = Evaluator(stated, VALUES | values, [Fraction(1, 4), Fraction(3, 4)])
    for term in (stated.conclusion.term, stated.meaning(stated.conclusion.term)):
        try:
            yield evaluator.truth(term)
        except Undefined:
            yield "undefined"


TRUE = """
ln(1) == 0 and log2(8) == 3 and log2(1/4) == -2 and sqrt(9/4) == 3/2 and 8**(2/3) == 4
ln(x * y) == ln(x) + ln(y) and exp(ln(x)) == x and sqrt(x)**2 == x and ln(exp(x)) == x
ln(2) / sqrt(8 * ln(2) / y) + sqrt(8 * ln(2) / y) * y / 8 == sqrt(y * ln(2) / 2)
sum(exp(-a[i]) / sum(exp(-a[j]) for j in range(N)) for i in range(N)) == 1
exp(ln(1 + exp(x))) == 1 + exp(x) and sqrt(1 + sqrt(2))**2 == 1 + sqrt(2) and 2**log2(3) == 3
floor(ln(8) / ln(2)) == 3 and ceil(sqrt(2)**2) == 2 and floor(-sqrt(2)) == -2 and tanh(ln(2)) == 3/5
0**0 == 1 and 0**x == 0 and (-2)**(ln(8) / ln(2)) == -8 and (-sqrt(2))**-2 == 1/2
-7 // 2 == -4 and -7 % 2 == 1 and 7 % -2 == -1 and (7/2) % 1 == 1/2
exp(1 / 10**100) > 1 + 1 / 10**100
sum(1 / 0 for i in range(3, 1)) == 0 and prod(0 for i in range(0)) == 1 and all(False for i in range(2, 2))
(True or 1 / 0 > 0) and not (False and 1 / 0 > 0)
implies(False, 1 / 0 > 0) and (1 if True else 1 / 0) == 1
min(1 / i for i in range(4) if i > 0) == 1/3 and max(a[i] for i in range(N)) == 3
E(f(w) for w in W) == 1/2 and bounded(f(w) for w in W) and any(f(w) == 0 for w in W)
expect(ones(s) for s in paths(coin, 2, 4)) == 2 and expect(1 / s[0] for s in paths(sure, 2, 1)) == 1
possible(coin, 2, h) and not possible(coin, 1, h) and not possible(sure, 2, h) and h[:2] == h
all(ones(s) == 3 for s in paths(sure, 2, 3))
all(a[n] >= a[n + 1] > 0 for n in nat) and all(a[n] == 1 for n in int if n > 1)
any(g(s) < 0 for s in H) and all(g(s) != 0 for s in H)
all((u + v)**2 <= 2 * u**2 + 2 * v**2 for u in real for v in real) and any(u**2 == 9/4 for u in real)
all(0 < a[n] / sqrt(n + 1) <= 3 for n in nat) and all(exp(-u) > 0 and abs(tanh(u)) < 1 for u in real)
all(len(ext(s, 1)) > len(s) for s in H) and all(2**n >= 1 for n in nat)
all(sqrt(2) * u >= u for u in real if u > 0)
all(count(n + 1) == count(n) + 1/2 and 1 / (1 + count(n)) > 0 for n in nat)
count(20000) == 10000 and down(2) == 0
spared(90) == 1
all(s[0] >= 0 for s in H if len(s) > 0)
all(n <= sum(a[i] for i in range(n)) <= 3 * n and prod(a[i] for i in range(n)) >= 1 for n in nat)
all(sum(a[i]**2 for i in range(n)) == sum(a[j] * a[j] for j in range(n)) for n in nat)
all(sum(2**-i for i in range(n)) < 2 and 1 <= max(a[i] for i in range(n + 1)) <= 3 for n in nat)
sum(a[i] for i in range(10**12)) == 10**12 + 3 and prod(a[i] for i in range(1, 10**12)) == 2
all(a[i] > 0 for i in range(10**12))
min(a[i] for i in range(10**12)) == 1 and sum(1 for i in range(-500, 500) if i > 450) == 49
"""
FALSE = """
ln(x * y) < ln(x) + ln(y)
sqrt(2) * sqrt(3) != sqrt(6)
all(a[n] > 1 for n in nat)
all(n != 10**12 for n in nat)
all(g(s) > 0 for s in H)
all(z != 1/3 for z in real)
any(a[n] > 3 for n in nat)
all(a[n] * n < 10**9 for n in nat)
all(abs(u - 1/3) > 1/10**9 for u in real)
all(sum(1 / (i + 1) for i in range(n)) < 2 for n in nat)
all(count(n) < 1 for n in nat)
all(count(n) == 0 for n in nat)
all(sum(a[i] for i in range(n)) == sum(a[i + 1] for i in range(n)) for n in nat)
all(sum(sum(i - j for j in range(n)) for i in range(2, n)) == 0 for n in nat)
all(sum(2**-i for i in range(n)) < 3/2 for n in nat)
all(a[i] == 1 for i in range(1, 10**12))
all(i != 500 for i in range(10**12))
all(2 * n >= 0 and ext(nil, 2 * n)[0] >= 0 for n in int)
"""
UNDEFINED = """
1 // 0 > 0
1 % 0 > 0
0 / (sqrt(2)**2 - 2) == 0
0 * ln(ln(6) - ln(2) - ln(3)) == 0
sqrt(-x) >= 0
0**-x > 0
(-8)**(1/3) < 0
a[2**(N - 4)] > 0
min(a[i] for i in range(N) if a[i] > 3) > 0
a[-1] > 0
count(-1) > 0
down(3) < 5
spared(40) == 1
all(ext(nil, 2 * n)[0] >= 0 for n in int)
h[2] >= 0
h[:3] == h
ext(h, -1) == h
expect(1 for s in paths(coin, 2, -1)) == 1
all(1 / (i - 2) > 0 for i in range(N))
any(1 / (i - 2) < 0 for i in range(N))
all(1 / (a[n] - 1) > 0 for n in nat)
all(a[n] > 0 for n in int)
all(1 / (n - 777) > 1 for n in nat)
all(ln(u * u) < u * u for u in real)
all(down(n) < 2 for n in nat)
E(1 / f(w) for w in W) > 0
sum(1 / (a[i] - 2) for i in range(10**12)) < 0
all(sum(1 / (a[i] - 1) for i in range(n)) >= 0 for n in nat)
"""


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        (claim, expected)
        for claims, expected in ((TRUE, True), (FALSE, False), (UNDEFINED, "undefined"))
        for claim in claims.strip().splitlines()
    ],
)
def test_meaning(claim, expected):
    assert list(truths(claim)) == [expected] * 2


@pytest.mark.parametrize(
    "claim", ["sum(i for i in range(10**12)) > 0", "2**(y * 10**11) % 3 == 1", "exp(exp(exp(exp(y)))) > 1"]
)
def test_huge_work_is_undecided(claim):
    assert list(truths(claim)) == [None] * 2


@pytest.mark.parametrize(("low", "expected"), [(500, True), (501, False)])
def test_a_long_any_sees_its_one_member(low, expected):
    assert next(truths(f"any(i == 500 for i in range({low}, 10**12))")) is expected


def test_a_python_function_never_confirms_an_unbounded_claim():
    assert list(truths("all(a[n] > 0 for n in nat)", a=lambda n: 1000 - n)) == [None] * 2


def test_equal_balls_are_not_equal_numbers():
    assert list(truths("x == y", x=arb(1, 0.1), y=arb(1, 0.1))) == [None] * 2
    assert list(truths("x < y", x=arb(1, 0.1), y=arb(2, 0.1))) == [True] * 2


def test_undefined_names_the_subterm_and_its_indices():
    stated = statement("sum(ln(a[i] - j) for i in range(N) for j in range(2)) > 0")
    with pytest.raises(Undefined) as caught:
        Evaluator(stated, VALUES).truth(stated.conclusion.term)
    assert (show(caught.value.term), caught.value.indices) == ("ln(a[i] - j)", {"i": 2, "j": 1})


def test_an_override_replaces_the_definition():
    evaluator = Evaluator(statement("True"), {"count": [0, 0.5, 7]})
    assert evaluator.value("count", 2) == 7


def test_values_must_fit_their_sorts():
    stated = statement("N > 0")
    assert Evaluator(stated, VALUES, [1]).admissible()
    assert Evaluator(stated, VALUES, [2, -1]).admissible() is False
    for wrong in (-1, Fraction(1, 2)):
        assert Evaluator(stated, {"N": wrong}).admissible() is False
    with pytest.raises(BadValue, match="N has no value"):
        Evaluator(stated, {}).truth(stated.conclusion.term)


def test_right_side_of_a_bundled_bound():
    stated = next(e for e in read_files([SPEC], {}) if e.name == "macleod_4").statement
    bound = right_side(stated, {"lam": 2, "M": 8, "expert_mistakes": 3})
    assert float(bound) == pytest.approx(float(6 / mpmath.log(mpmath.mpf(4) / 3, 2)))


POSITIVE = st.recursive(
    st.sampled_from(["x", "y", "2", "6", "(x * x)"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(
            ["({} + {})", "({} * {})", "({} / {})", "sqrt({})", "ln(1 + {})", "exp(-sqrt({}))", "({}**x)"]
        ),
        inner,
        inner,
    ),
    max_leaves=5,
)


@given(POSITIVE, POSITIVE)
def test_closed_forms_agree_with_mpmath(left, right):
    """The tiny term is past the first pass, so the comparison is made on closed forms."""
    claim = f"ln({left} / {right}) + 1 / 10**50 > ln({left}) - ln({right})"
    assert list(truths(claim)) == [True] * 2
    stated = statement(f"exp(ln({left})) / sqrt({right})**2 > 0")
    evaluator = Evaluator(stated, VALUES)
    form = evaluator.ask(
        lambda walk: walk.value(stated.conclusion.term.args[0]) if walk.numbers.closed else None
    )
    printed = evaluator.value(form.as_term()) if hasattr(form, "as_term") else form
    names = {
        "x": mpmath.mpf(3) / 7,
        "y": mpmath.mpf(5),
        "ln": mpmath.log,
        "exp": mpmath.exp,
        "sqrt": mpmath.sqrt,
    }
    assert float(printed) == pytest.approx(float(eval(f"{left} / {right}", names)), rel=1e-9)
