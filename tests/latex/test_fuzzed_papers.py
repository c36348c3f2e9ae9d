import re
from contextlib import suppress
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st
from regretproof.errors import InputError
from regretproof.language import bundled
from regretproof.latex.reader import read_paper
from regretproof.latex.theorems import Theorems, readable_name

PIECES = r"""
    { } { } ( ) [ ] $ $$ \[ \] & && \\ \\ ^ _ # % , . : ; ~ = < + - / | \| \le \ge := =: \in \not \over
    \cdot \dots a b n x_n x_t t 1 2 \frac \sqrt \sum_{i=1}^n \left( \right) \left. \right. \quad \qquad
    \forall \implies \text{ \text{for~all~} \text{if} \text{~and~} \text{(by~it)} \mathrm{for} \stackrel
    \overset{(a)} \buildrel \mathop \tag \tag{x} \label \label{l} \eqref{l} \intertext{if} \eqno
    \textcolor{red} \color \hspace{1em} \boxed \xrightarrow \begin \end \begin{align} \end{align}
    \begin{aligned} \end{aligned} \begin{array}{l} \end{array} \begin{cases} \end{cases} \begin{lemma}
    \end{lemma} \begin{proof} \end{proof} \begin{definition} \item \begin{document} \def \def\m \def\m#1 \m
    \let \edef \newcommand \newcommand{\m}[1] \newenvironment \newtheorem \global \csname \endcsname
    \expandafter \iffalse \ifx \newif \else \fi \input \verb \DeclarePairedDelimiter \makeatletter é ≤
""".split()  # noqa: SIM905
LINES = ["assume", "let", "skip", "begin", "end", "use l", "have a > 0", "index t in range(n)", "fix a: nat"]
LINES += [
    "read \\m as a",
    "let u = (",
    "rec r(k: nat)",
    "example a = 1",
    "dim = d",
    "log = ln",
    "read #1 as #1",
]
SOUP = st.lists(
    st.sampled_from([*PIECES, "\n\n", "\\\n", "\0", *(f"\n%@ {line}\n" for line in LINES)]), max_size=25
)
SOURCES = [file.read_text() for file in sorted((Path(__file__).parent / "papers").glob("*.tex"))]


def read_or_refuse(text):
    """Each link is unread with a reason, or is in a theorem that the `.thm` reader takes."""
    with suppress(InputError):
        paper = read_paper(Path("paper.tex"), text, with_drafts=True)
        theorems = Theorems(paper, readable_name)
        theorems.refuse_wrong_uses(bundled.Usable())
        for chain in paper.chains:
            assert all(link.readings or link.reason for link in chain.links)
            for part in theorems.parts[chain]:
                try:
                    theorems.text(part).entry(bundled.Usable())
                except InputError as error:
                    raise AssertionError(error) from None


@settings(max_examples=100)
@given(SOUP, SOUP)
def test_any_tokens_are_read_or_refused(before, inside):
    declared = "%@ fix a, b: real\n%@ fix n: nat\n%@ fix x: nat -> real\n"
    read_or_refuse(
        declared + " ".join([*before[:5], r"\begin{align} a", *inside, r"\le b \end{align}", *before[5:]])
    )


@given(st.sampled_from(SOURCES), st.lists(st.tuples(st.integers(0), st.integers(0, 3), SOUP), max_size=3))
def test_a_damaged_paper_is_read_or_refused(source, changes):
    tokens = re.findall(r"\\[a-zA-Z]+|\w+|.", source, re.DOTALL)
    for place, length, soup in changes:
        start = place % len(tokens)
        tokens[start : start + length] = soup[:2]
    read_or_refuse("".join(tokens))
