"""Notation and macros of the kinds that real lecture notes use."""

import pytest
from latex.paper_readings import DECLARED, chains, hypotheses, paper

MORE = (
    DECLARED
    + """%@ fix u, v: vec
%@ fix M: mat
%@ fix K: vec -> bool
%@ fix G: vec, nat -> real
%@ fix J: vec, real -> real
%@ fix X, Y: random real
%@ fix A, B: random bool
%@ fix Regret: nat -> real
%@ index i, j in range(n)
%@ log = ln
"""
)


@pytest.mark.parametrize(
    ("side", "expected"),
    [
        ("log(a) + max(a, b) + Regret_n", "ln(a) + max(a, b) + Regret(n)"),
        (r"(a \vee 2b) + \frac{a \wedge 1}{2}", "max(a, 2 * b) + min(a, 1) / 2"),
        (r"\sum_{ij} x_i y_j", "sum(x(i) * y(j) for i in range(n) for j in range(n))"),
        (r"\cancel{a} + \textmd{Regret}_n", "a + Regret(n)"),
        (r"\mathbf{1}^\top u", "inner(vector(1 for i1 in range(dim)), u)"),
        (r"u' M v + (u - v)' u", "inner(u, M @ v) + inner(u - v, u)"),
        (r"\langle u | v \rangle + \langle u, v \rangle_M", "inner(u, v) + inner(u, M @ v)"),
        (r"\|M\|_F + \langle M, M \rangle", "sqrt(trace(M.T @ M)) + trace(M.T @ M)"),
        (r"\min_{r \in \{-1, 1\}} a r", "min(a * (-1), a * 1)"),
        (r"\sum_{t \in [2 : n]} x_t", "sum(x(t) for t in range(2, n + 1))"),
        (r"\Pr(X \in \{0, 1\})", "P(X == 0 or X == 1)"),
        (r"2 \sum_{r \in \{\pm 1\}} e^{r a}", "2 * (exp((-1) * a) + exp(1 * a))"),
        (r"\exp(<u, v>)", "exp(inner(u, v))"),
        (r"\|\mathcal{P}_K(u)\|", "norm(proj(K, u))"),
        (r"\|\nabla G(u; n)\|", "norm(grad(lambda i1: G(i1, n), u))"),
        (r"\nabla_a J(u, a)", "grad(lambda i1: J(u, i1), a)"),
        (r"\mathrm{Cov}(X, Y)", "E((X - E(X)) * (Y - E(Y)))"),
        (r"\Pr(\overline{A} \cap B^\complement)", "P(not A and not B)"),
        (r"\Pr(\overline{A \cup B})", "P(not (A or B))"),
        (r"{\rm I\kern-.3em E}[X] + 1\!\!1\{a > 0\}", "E(X) + (1 if a > 0 else 0)"),
    ],
)
def test_notation(side, expected):
    assert chains(f"\\[ {side} \\le 1 \\]", MORE) == [f"{expected} <= 1"]


@pytest.mark.parametrize(
    "side",
    [
        r"a \vee b",
        r"(a + b \vee c)",
        r"(a \vee b \wedge c)",
        r"\|\nabla J(u, a)\|",
        r"\|u'\|",
        r"\|M' u\|",
        r"\sum_{r \in \{a, b\}} r",
        r"\sum_{r \in \{1, 3\}, r > a} r",
    ],
)
def test_its_doubtful_neighbours_are_unread(side):
    assert chains(f"\\[ {side} \\le 1 \\]", MORE) == ["?"]


@pytest.mark.parametrize(
    "text",
    [
        r"$$ a \le b $$ $$ = c $$",
        "\\[ a \\le b = \\]\n\n\\[ = c \\]",
        r"\begin{align} a &\le b = \\ &= c \end{align}",
        r"\[ \resizebox{\hsize}{!}{$a \le b = c$} \]",
        r"\[ a \overset{\text{Lemma 2}}{\le} b \overset{\text{\ding{172}}}{=} c \quad \text{Jensen} \]",
        r"\[ a \le b = c (\text{due to the bound}) \]",
        r"\[ \min_z \delta(z) \] \[ a \le b = c \]",
    ],
)
def test_layouts(text):
    assert chains(text) == ["a <= b; b == c"]


def test_text_or_a_line_on_one_display_parts_it_from_the_next():
    assert chains(r"\[ a \le b \] and the second term is \[ \le c \]") == ["a <= b", "?"]
    assert chains("%@ assume\n\\[ a \\le b \\] \\[ \\le c \\]") == ["?"]


@pytest.mark.parametrize(
    ("display", "expected"),
    [
        (r"x_s \le 1, \quad s \ge 1", ["s >= 1"]),
        (r"x_s \le 1 \quad (s = 1, \dots, n)", ["1 <= s <= n"]),
        (r"a^2 \le 1, \quad a \in [0, 1]", ["0 <= a and a <= 1"]),
    ],
)
def test_conditions_with_no_word(display, expected):
    [chain] = paper(DECLARED + f"\\[ {display} \\]").chains
    assert chain.links[0].readings
    assert hypotheses(chain) == expected


def test_a_phrase_as_a_side_spoils_only_its_own_link():
    assert chains(r"\[ \text{total loss} = a \le b \]") == ["?; a <= b"]


def test_a_definition_may_name_its_right_side():
    assert chains(r"\[ c \le a + b := s \] \[ s \ge c \]") == ["c <= a + b", "s >= c"]


@pytest.mark.parametrize(
    ("preamble", "side"),
    [
        (r"\usepackage{physics}", r"\abs{a} + \qty(b)^2"),
        (r"\usepackage{commath}", r"\abs{a} + \del{b}^2"),
        (r"\newcommand{\f}[2][]{\ifthenelse{\equal{#1}{}}{|#2|}{#2^#1}}", r"\f{a} + \f[2]{b}"),
        (r"\newcommand{\f}[2][]{\ifstrempty{#1}{|#2|}{#2^#1}}", r"\f{a} + \f[2]{b}"),
        (r"\newcommand{\f}[2][]{\ifx\relax#1\relax |#2| \else #2^#1 \fi}", r"\f{a} + \f[2]{b}"),
        (r"\NewDocumentCommand\f{s o m}{\IfBooleanTF#1{|#3|}{#3}\IfValueT{#2}{^#2}}", r"\f*{a} + \f[2]{b}"),
        (r"\makeatletter \def\f{\@ifstar\g\h} \def\g#1{|#1|} \def\h#1{#1^2} \makeatother", r"\f*{a} + \f{b}"),
        (
            r"\def\each#1{\ifx\each#1\else\expandafter\def\csname v#1\endcsname{#1}\expandafter\each\fi}"
            r"\each abc\each",
            r"|\va| + \vb^2",
        ),
    ],
)
def test_macros_that_choose_by_their_arguments(preamble, side):
    assert chains(f"{preamble} \\[ {side} \\ge 0 \\]") == ["abs(a) + b**2 >= 0"]


@pytest.mark.parametrize(
    "test", [r"\ifthenelse{\equal{\mode}{}}{a}{b}", r"\ifx\mode\undefined a \else b \fi"]
)
def test_a_choice_by_something_else_is_not_made(test):
    assert chains(f"\\newcommand{{\\f}}{{{test}}} \\[ \\f \\ge 0 \\]") == ["?"]
