import re
from pathlib import Path

import pytest
from regretproof.language.latex import latex
from regretproof.language.mathml import formula
from regretproof.language.reader import read_entries
from regretproof.language.source import split_blocks


def term(text):
    source = (
        "theorem t:\n    fix a, b, c, eps, long_name: real\n    fix n: nat\n    fix p: nat -> real\n"
        f"    fix P, Q, R: bool\n    show {text}\n"
    )
    (entry,) = read_entries([split_blocks(source, Path("t.thm"))], {})
    return entry.statement.conclusion.term


def compact(text):
    """Without spacing and grouping, which a reader does not see as structure."""
    return re.sub(r"\\[,;]|\\left|\\right|[ {}]", "", text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a - (b - c) < a - b - c", "a-(b-c)<a-b-c"),
        ("a * (b + c) == -(a + b)", r"a\cdot(b+c)=-(a+b)"),
        ("a - -b > a * -b", r"a-(-b)>a\cdot(-b)"),
        ("(-a)**2 != -a**2", r"(-a)^2\ne-a^2"),
        ("(a**b)**c <= (a / b)**c", r"(a^b)^c\le(\fracab)^c"),
        ("0 < eps <= 1", r"0<\varepsilon\le1"),
        ("(P or Q) and not (P and R)", r"(P\lorQ)\land\lnot(P\landR)"),
        ("implies(implies(P, Q), R)", r"(P\RightarrowQ)\RightarrowR"),
        ("(a < b) == (b > a)", "(a<b)=(b>a)"),
        ("all(p[i] > 0 for i in range(n)) or P", r"(\foralli\in[0,n):p_i>0)\lorP"),
        ("sum(p[i] + 1 for i in range(n)) > 0", r"\sum_0\lei<n(p_i+1)>0"),
        ("sum(p[i] for i in range(n)) * a > 0", r"(\sum_0\lei<np_i)\cdota>0"),
        ("a * sum(p[i] for i in range(n)) * b > 0", r"(a\cdot\sum_0\lei<np_i)\cdotb>0"),
        ("n // 2 % 3 == abs(a)", r"(\lfloor\fracn2\rfloor\textmod3)=|a|"),
        ("any(n > 0 for n in nat if P)", r"\existsn\in\mathbbN:P\landn>0"),
    ],
)
def test_brackets_keep_the_meaning(text, expected):
    assert compact(latex(term(text))) == expected


def test_a_filter_and_a_name_reach_the_page():
    html = formula(term("sum(long_name for i in range(n) if p[i] < 1) <= (a if P else b)"))
    assert "<mtext>long_name</mtext>" in html and "otherwise" in html
    assert html.count("&lt;") == 2 and "\\" not in html
