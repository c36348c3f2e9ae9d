"""A random formula, typeset in many styles, reads back as itself or is unread.

Python is the judge: a reading is right if it has the value of the text that was typeset.
"""

# ruff: noqa: E501

import math
import re
from contextlib import suppress
from random import Random

import numpy as np
import pytest
from latex.formula_scopes import scope_of
from logic.random_texts import BINDERS, VARIABLES, drawn, theorem
from regretproof.language.latex import latex
from regretproof.latex.formulas import draft_sorts, head_name, read_condition, read_head, read_side
from regretproof.latex.tokens import Unread, tokenise

DECLARATIONS = (
    *("N, k: nat", "x, y, eta, x_star: real", "a: nat -> real", "f: real -> real", "w: nat, nat -> real"),
    *("u, v: vec", "g: nat -> vec", "A, B: mat", "X, Y: random real"),
)
SUM, LARGE, PRODUCT, FACTOR, ATOM = range(5)
# The kinds are R (real), I (index), C (condition), V (vector), M (matrix) and Z (random). A form is its rank,
# its `.thm` text with holes, and its styles. `<0:2>` is the first hole, in brackets if its rank is below 2.
# `@` is a new index.
FORMS = {
    "R": [
        (SUM, "<R> + <R>", "<0:0> + <1:1>", r"\underbrace{<0:0>}_{\ge 0} + {<1:1>}"),
        (SUM, "<R> - <R>", "<0:0> - <1:1>", r"\left. <0:0> \right. \left. - <1:1> \right."),
        (SUM, "-<R>", "- <0:1>"),
        (PRODUCT, "<R> * <R>", "<0:2> <1:2>", r"<0:2> \, <1:2>", r"<0:2> \cdot <1:2>", r"<0:2> \times <1:2>"),
        (FACTOR - 0.5, "<R> / <R>", r"\frac{<0:0>}{<1:0>}", r"\tfrac{<0:0>}{<1:0>}", r"{<0:0> \over <1:0>}"),
        (PRODUCT, "<R> / <R>", "<0:2> / <1:3>"),
        (FACTOR, "<R>**2", "<0:4>^2", "{<0:4>}^{2}"),
        (ATOM, "abs(<R>)", "|<0:0>|", r"\left| <0:0> \right|", r"\lvert <0:0> \rvert", r"\big| <0:0> \big|"),
        (FACTOR, "sqrt(abs(<R>))", r"\sqrt{|<0:0>|}", "|<0:0>|^{1/2}"),
        (PRODUCT, "ln(1 + <R>**2)", r"\ln(1 + <0:4>^2)", r"\log\left[1 + <0:4>^2\right]"),
        (PRODUCT, "ln(abs(<R>))", r"\ln |<0:0>|", r"\log_e \lvert <0:0> \rvert"),
        (PRODUCT, "tanh(<R>)", r"\tanh(<0:0>)"),
        (FACTOR, "exp(tanh(<R>))", r"e^{\tanh(<0:0>)}", r"\exp\bigl\{\tanh(<0:0>)\bigr\}"),
        (FACTOR, "max(<R>, <R>)", r"\max\{<0:0>, <1:0>\}", r"\max\left(<0:0>, <1:0>\right)"),
        (ATOM, "f(<R>)", "f(<0:0>)", r"f\!\mleft(<0:0>\mright)"),
        (FACTOR, "a(<I>)", "a_{<0:0>}", "{a}_{<0:0>}"),
        (FACTOR, "w(<I>, <I>)", "w_{<0:0>}^{(<1:0>)}"),
        (LARGE, "sum(<R@> for @ in range(1, N + 1))", r"\sum_{@=1}^N <0:1>", r"\sum\limits_{@ \in [N]} <0:1>"),
        (LARGE, "sum(<R@> - a(@) for @ in range(N))", r"\sum_{@=0}^{N-1} <0:1> - a_@"),
        (LARGE, "sum(x - a(@) * <R> for @ in range(N))", r"\sum_{@=0}^{N-1} x - a_@ <0:1>"),
        (LARGE, "sum(<R@> for @ in range(N) if <C@>)", r"\sum_{\substack{0 \le @ < N \\ <1:0>}} <0:1>"),
        (LARGE, "prod(<R@> for @ in range(k, N + 1))", r"\prod_{@=k}^{N} <0:1>", r"\prod_{k \le @ \le N} <0:1>"),
        (LARGE, "min(<R@> for @ in range(1, N + 1))", r"\min_{@ \in \{1, \dots, N\}} <0:1>"),
        (FACTOR, "1 if <C> else 0", r"\mathbf{1}\{<0:0>\}", r"\mathds{1}_{<0:0>}", r"\mathbb{I}[<0:0>]"),
        (LARGE, "<R> if <C> else <R>", r"\begin{cases} <0:0> & \text{if } <1:0> \\ <2:0> & \text{else} \end{cases}"),
        (PRODUCT, "inner(<V>, <V>)", r"\langle <0:0>, <1:0> \rangle", r"<0:4>^\top <1:2>", "<0:4>^T <1:3>"),
        (SUM, "inner(<V>, <V>)", r"<0:3> \cdot <1:3>"),
        (ATOM, "norm(<V>)", r"\|<0:0>\|", r"\lVert <0:0> \rVert", "||<0:0>||", r"\left\Vert <0:0> \right\Vert"),
        (FACTOR, "<V>[1]", "(<0:0>)_2"),
        (PRODUCT, "trace(<M>)", r"\operatorname{tr}(<0:0>)", r"\mathrm{Tr}\left[<0:0>\right]"),
        (PRODUCT, "E(<Z>)", r"\mathbb{E}[<0:0>]", r"\mathbf{E}\left(<0:0>\right)"),
        (LARGE, "E(X * <Z>)", r"\mathbb{E} X <0:2>"),
        (LARGE, "E((X - <R>) * <Z>)", r"\mathbb{E} (X - <0:1>) <1:2>", r"\mathbb{E} [X - <0:1>] <1:2>"),
        (LARGE, "E((X - <R>)**2)", r"\mathbb{E} (X - <0:1>)^2"),
    ],
    "I": [(SUM, "<I> + 1", "<0:0> + 1"), (PRODUCT, "2 * <I>", "2 <0:4>")],
    "C": [
        (SUM, "<R> <= <R>", r"<0:0> \leq <1:0>", r"<1:0> \geqslant <0:0>"),
        (SUM, "<I> != <I>", r"<0:0> \neq <1:0>", r"<0:0> \not= <1:0>"),
        (SUM, "<C> and <C>", r"<0:0> \text{ and } <1:0>", r"(<0:0>) \wedge (<1:0>)"),
    ],
    "V": [
        (SUM, "<V> - <V>", "<0:0> - <1:1>"),
        (PRODUCT, "<R> * <V>", "<0:2> <1:2>"),
        (PRODUCT, "<M> @ <V>", "<0:2> <1:2>"),
        (FACTOR, "g(<I>)", "g_{<0:0>}"),
    ],
    "M": [
        (SUM, "<M> + <M>", "<0:0> + <1:1>"),
        (PRODUCT, "<M> @ <M>", "<0:2> <1:2>"),
        (PRODUCT, "outer(<V>, <V>)", r"<0:2> <1:4>^{\top}"),
        (FACTOR, "<M>.T", r"<0:4>^\intercal", r"<0:4>^{\mathsf{T}}"),
    ],
    "Z": [
        (SUM, "<Z> - <R>", "<0:0> - <1:1>"),
        (PRODUCT, "<Z> * <Z>", "<0:2> <1:2>"),
        (FACTOR, "<Z>**2", "<0:4>^2"),
    ],
}  # fmt: skip
LEAVES = {
    "R": {"x": "x", "y": "y", "eta": r"\eta", "x_star": "{x^*}", "3": "{3}", "N": "N"},
    "I": {"k": "k", "N": "N"},
    "C": {"x < y": "x < y"},
    "V": {"u": "u", "v": "v"},
    "M": {"A": "A", "B": "B"},
    "Z": {"X": "X", "Y": "Y"},
}
BRACKETS = (("(", ")"), (r"\left(", r"\right)"), (r"\Bigl[", r"\Bigr]"), (r"\{", r"\}"))


class Table(dict):
    def __missing__(self, index):
        return self.formula(index)

    def __init__(self, formula):
        self.formula = formula

    def __call__(self, index):
        return self[index]


VALUES = {
    **{"N": 3, "k": 2, "m": -2, "x": 0.7, "y": -1.3, "eta": 0.4, "x_star": 2.1},
    **{"a": Table(lambda i: math.cos(i) + 0.2), "c": Table(lambda i: i * i % 5), "f": lambda z: z**3 + 0.5},
    **{"w": lambda t, i: math.sin(t + 2.5 * i), "g": lambda t: np.array([t + 0.5, 1 / (t + 2)])},
    **{"u": np.array([0.3, -1.1]), "v": np.array([1.7, 0.6])},
    **{"A": np.array([[1.2, 0.5], [-0.7, 0.9]]), "B": np.array([[0.1, 2.3], [0.8, -0.4]])},
    **{"X": np.array([0.5, 1.5, -2.0]), "Y": np.array([1.1, -0.3, 0.8]), "E": np.mean},
    **{name: getattr(math, name) for name in ("prod", "floor", "ceil")},
    **{name: getattr(np, name) for name in ("exp", "sqrt", "tanh", "inner", "outer", "trace")},
    **{"ln": np.log, "norm": np.linalg.norm, "implies": lambda p, q: not p or q},
}


def value_of(text):
    with suppress(ArithmeticError, ValueError), np.errstate(all="raise"):
        return eval(text, dict(VALUES))


def agree(one, other):
    return (
        other is not None and np.shape(other) == () and math.isclose(one, other, rel_tol=1e-7, abs_tol=1e-9)
    )


def typeset(random, kind, depth, indices=()):
    """A formula as `.thm` text and as LaTeX, with the rank of that."""
    if depth <= 0:
        leaves = LEAVES[kind] | {
            "I": {i: i for i in indices},
            "R": {f"a({i})": f"{{a_{i}}}" for i in indices},
        }.get(kind, {})
        return *random.choice(list(leaves.items())), SUM if kind == "C" else ATOM
    rank, form, *styles = random.choice(FORMS[kind])
    index, parts = "ijstl"[len(indices)], []

    def filled(hole):
        parts.append(
            typeset(random, hole[1], depth - random.randint(1, 2), (*indices, *index * len(hole[2])))
        )
        return f"({parts[-1][0]})"

    def placed(hole):
        _, text, own_rank = parts[int(hole[1])]
        left, right = random.choice(BRACKETS) if own_rank < int(hole[2]) else ("", "")
        return f"{left} {text} {right}"

    text = re.sub(r"<(\w)(@?)>", filled, re.sub(r"(?<=for )@|(?<=\()@", index, form))
    return text, re.sub(r"<(\d):(\d)>", placed, random.choice(styles).replace("@", index)), rank


@pytest.mark.parametrize("seed", range(3))
def test_a_formula_in_any_style_has_its_own_reading_or_none(seed):
    random, certain, count = Random(seed), 0, 400
    for _ in range(count):
        text, written, _ = typeset(random, "R", 4)
        try:
            readings = read_side(tokenise(written), scope_of(*DECLARATIONS, "log = ln")).readings
        except Unread:
            continue
        certain += len(readings) == 1
        if (expected := value_of(text)) is not None:
            assert any(agree(expected, value_of(each)) for each in readings), (written, text, readings)
    assert certain > 0.75 * count


def test_each_reading_is_in_the_language():
    random = Random(3)
    for _ in range(150):
        with suppress(Unread):
            side = read_side(tokenise(typeset(random, "R", 3)[1]), scope_of(*DECLARATIONS, "log = ln"))
            for reading in side.readings + side.wider:
                theorem(*(f"fix {line}" for line in DECLARATIONS), f"show {reading} <= 0")


def test_what_the_report_typesets_reads_back():
    random, read, count = Random(4), 0, 300
    for _ in range(count):
        text = re.sub(r"\bi(\d)", lambda index: "_ijn"[int(index[1])], drawn(random, BINDERS, "R", 3))
        left, _ = theorem(*VARIABLES, f"show {text} <= x").statement.conclusion.term.args
        with suppress(Unread):
            scope = scope_of(*(line.removeprefix("fix ") for line in VARIABLES))
            readings = read_side(tokenise(latex(left)), scope).readings
            read += 1
            if (expected := value_of(text)) is not None:
                assert any(agree(expected, value_of(each)) for each in readings), (latex(left), readings)
    assert read > 0.75 * count


STRAY = r"""{ } ^ _ ' ( ) [ ] | \| , : & \\ $ # 1 . ! = < \in \dots \left \right \over \frac \sum \int d \text
\begin{cases} \end{cases} \nabla \forall \infty \mid \mathbb{R} \max \arg \Pr \hat \bf \setminus \quad é ²"""


def test_a_damaged_formula_is_read_or_unread():
    random, stray = Random(5), [tokenise(text) for text in STRAY.split()]
    lines = (*DECLARATIONS, "index i in range(N)", r"read D(#1 \| #2) as #1 - #2", r"read #1^+ as max(#1, 0)")
    read = 0
    for _ in range(600):
        tokens = tokenise(typeset(random, random.choice("RRC"), 2)[1])
        for _ in range(random.randint(1, 3)):
            place = random.randrange(len(tokens) + 1)
            tokens[place : place + random.randint(0, 2)] = random.choice([[], random.choice(stray)])
        head_name(tokens)
        draft_sorts([tokens], scope_of())
        for reader in (read_side, read_condition, read_head):
            with suppress(Unread):
                reader(tokens, scope_of(*lines))
                read += 1
    assert read > 100


@pytest.mark.parametrize(
    "text",
    ["(" * 500 + "x" + ")" * 500, "{" * 5000, r"\ln" * 500 + " x", "x^{" * 500, r"\bf" * 5000, r"\right." * 5000, "|x" * 500 + "|",
     r"\sum_{i=1}^N" * 500 + "x", "x + " * 5000 + "x", "x" * 5000, r"\Pr(" + r"\neg" * 5000 + "(x > 0))", "x/y" * 300,
     "{" * 50 + "(x" + "}" * 50, "(|x|y|" * 40 + "x" + "|)" * 40, "(" * 40 + "A" + ")^4" * 40, r"\Pr(f(" * 25 + "x" + "))" * 25, "1" * 5000],
    ids=lambda text: text[:8],
)  # fmt: skip
def test_a_formula_past_the_limits_is_unread(text):
    with pytest.raises(Unread):
        read_side(tokenise(text), scope_of(*DECLARATIONS))
