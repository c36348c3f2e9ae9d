"""Formulas that have a tempting reading which is not the author's."""

import pytest
import regretproof
from latex.paper_readings import DECLARED, chains, hypotheses, paper
from regretproof.errors import InputError

MORE = DECLARED + "%@ fix u, v: vec\n%@ index i in range(1, n + 1)\n"
CASES = r"a \ge \begin{cases} 1 & %s \\ 2 & %s \\ 3 & \text{otherwise} \end{cases}"


def read(rows):
    return chains("\\begin{align}" + rows + "\\end{align}", MORE)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (r"|a|_+ \ge b", ["max(a, 0) >= b"]),
        (r"\lfloor a \rfloor_+ \ge b", ["?"]),
        (r"[a] \le a", ["?"]),
        (r"\boxed{a + b} c \le \boxed{a + b} \le 1", ["?; a + b <= 1"]),
        (r"\max_{b \le a} a^2 \le 1", ["?"]),
        (r"1/(2n)(2n + 1) < 1", ["1 / (2 * n * (2 * n + 1)) < 1 | 1 / (2 * n) * (2 * n + 1) < 1"]),
        (r"\mathbb{E}[a]_+ < 1", ["max(E(a), 0) < 1 | E(max(a, 0)) < 1"]),
        (r"0{,}125 < 1{,}414 < 2{,}000 < 1{,}234{,}567", ["?; ?; 2000 < 1234567"]),
        (r"u_0 \le u_1 \le 1", ["?; u[0] <= 1"]),
        (r"2<u, v> - c \le 1", ["?; ?; ?"]),
        (r"a + <u, v> - c \le 1", ["a + inner(u, v) - c <= 1"]),
        (r"a &\le b \\ (c) &\le d", ["a <= b", "?"]),
        (r"(1) + (2) \le a", ["?"]),
        (r"a &\le b \\ \text{(II)} &\le c \\ &\le d", ["a <= b; ?; c <= d"]),
        (r"a &\le b \\ \eqref{e} &\le c", ["a <= b; ?"]),
        (r"a &\le b \\ \text{(by (2))} &\le c \\ \text{(Jensen)} &\le d", ["a <= b; b <= c; c <= d"]),
        (r"a &\le b \\ (b < 0) &\le c", ["a <= b; ~b <= c"]),
        (r"a \le b \ \ (2)", ["?", "?"]),
        (r"a \le b \qquad (2)", ["a <= b"]),
        (r"a = b \quad (\text{mod } n)", ["~a == b"]),
        (r"a = b \quad \text{(up to constants)}", ["~a == b"]),
        (r"x_n = b \text{ as } n \to \infty", ["~x(n) == b"]),
        (r"m^2 \ge m \quad \forall m \in [0, 1]", ["?"]),
        (r"m^2 \ge m \quad \forall m > 0", ["?"]),
        (r"x_k \ge 0 \quad \forall k > 0", ["x(k) >= 0"]),
        (r"a &\le b \text{ if } c > 0 \\ &\le d \text{ if } c > 1", ["?; ?"]),
        (r"r := x_n^2, \qquad \sum_{n=1}^3 r \ge 0", ["?"]),
        (r"r := x_n^2, \qquad \sum_{n=1}^3 r x_n \ge 0", ["sum(r * x(n) for n in range(1, 4)) >= 0"]),
        (r"s := a^2, \qquad b \le s + 1, \qquad s \ge 0", ["b <= s + 1", "s >= 0"]),
    ],
)
def test_the_tempting_reading_is_not_taken(rows, expected):
    assert read(rows) == expected


def test_an_accent_over_a_power_is_not_the_power_of_an_accent():
    assert chains(r"\[ \overline{a^2} \le \overline{a}^2 \le 1 \]", "%@ fix a_bar: real\n") == [
        "?; a_bar**2 <= 1"
    ]


def test_greek_names_are_not_spelled_with_letters():
    text = r"\[ \int_0^1 m u \, du \le \mu \] \[ n u \le 1 \]"
    assert chains(text, "%@ fix m, mu, nu: real\n") == ["integral(m * u for u in interval(0, 1)) <= mu", "?"]


@pytest.mark.parametrize(
    ("first", "second", "count"),
    [
        ("b > 0", "b > 1", 2),
        (r"b \le 0", r"b \ge 0", 2),
        ("b < 0", "c > 0", 2),
        ("b < c", r"c \le b < 1", 1),
        ("n = 1", "n = 2", 1),
        ("b < -1", r"b \ge 1/2", 1),
    ],
)
def test_each_of_two_cases_that_overlap_is_claimed(first, second, count):
    [shown] = read(CASES % (first, second))
    assert shown.count("a >= ") == count


@pytest.mark.parametrize(
    ("display", "expected"),
    [
        (r"a \le 1 / b \text{ for } b > 0", "implies(b > 0, a <= 1 / b)"),
        (r"a \le 1 / b \text{ for all } b > 0", "all(a <= 1 / b for b in real if b > 0)"),
        (r"x_n \le 1 / b \text{ for } n \ge 0, b > 0", "all(x(n) <= 1 / b for n in nat if b > 0)"),
        (r"\|u\| \le a \text{ for } u \ne 0", "all(norm(u) <= a for u in vec if u != 0)"),
        (r"x_i \le 1, \quad i \ge 2", "all(x(i) <= 1 for i in range(1, n + 1) if i >= 2)"),
    ],
)
def test_a_hypothesis_is_no_stronger_than_its_display(display, expected):
    [chain] = paper(MORE + f"%@ assume\n\\[ {display} \\]\n\\[ a \\le 0 \\]").chains
    assert hypotheses(chain) == [expected]


def test_a_hypothesis_for_every_round_cannot_use_a_name_of_one_round():
    with pytest.raises(InputError, match="`r` was defined with the fixed `n`"):
        paper(DECLARED + "\\[ r := x_n^2 \\]\n%@ assume\n\\[ r \\le y_n \\quad \\forall n \\]")


def test_a_choice_of_a_constant_is_not_refuted_for_hiding_its_hypotheses(tmp_path):
    file = tmp_path / "paper.tex"
    file.write_text(
        "%@ fix a, b: real\n%@ assume b <= a\n"
        r"\begin{proof} \[ a := 1 \] \[ b \le a \] \[ 2 \le 1 \] \end{proof}"
    )
    assert [each.verdict for each in regretproof.check(file, jobs=1).theorems] == ["open", "refuted"]


@pytest.mark.parametrize("title", [r"Proof of \thmlink{main}.", "Proof of Theorem 1", "Proof of the theorem"])
def test_a_proof_of_the_theorem_does_not_get_the_hypotheses_of_the_lemma_above_it(title):
    text = rf"""\newcommand\thmlink[1]{{\hyperref[#1]{{Result~\ref{{#1}}}}}}
\begin{{theorem}}\label{{main}}
%@ assume a > 0
\end{{theorem}}
\begin{{lemma}}
%@ assume a > 1
\end{{lemma}}
\begin{{proof}}[{title}] \[ a > 1 \] \end{{proof}}"""
    [chain] = paper(DECLARED + text).chains
    assert hypotheses(chain) == ["a > 0"]
