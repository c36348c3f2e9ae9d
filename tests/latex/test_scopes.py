import pytest
from latex.paper_readings import DECLARED, chains, hypotheses, paper
from regretproof.errors import InputError
from regretproof.latex.theorems import Theorems, readable_name

LINK = "\\[ a < b \\]\n"


def lines(*parts):
    """A part such as "a > 0" is assumed, and any other is written as it is."""
    return DECLARED + "".join(f"%@ assume {part}\n" if part[0] == "a" else f"{part}\n" for part in parts)


def in_force(*parts):
    return [hypotheses(chain) for chain in paper(lines(*parts)).chains]


def test_a_line_holds_forwards_to_the_end_of_its_scope():
    parts = [
        LINK,
        "a > 0",
        r"\begin{remark}",
        "a > 1",
        LINK,
        r"\end{remark}",
        "%@ begin",
        "a > 2",
        LINK,
        "%@ end",
        LINK,
    ]
    assert in_force(*parts) == [[], ["a > 0", "a > 1"], ["a > 0", "a > 2"], ["a > 0"]]


def test_each_item_is_a_scope():
    parts = [r"\begin{itemize}", "a > 0", r"\item", "a > 1", LINK, r"\item", LINK, r"\end{itemize}", LINK]
    assert in_force(*parts) == [["a > 0", "a > 1"], ["a > 0"], []]


def test_a_definition_holds_around_it():
    assert in_force(r"\newtheorem{dd}{Definition}\begin{dd}", "a > 0", r"\end{dd}", LINK) == [["a > 0"]]
    boxed = r"\newenvironment{dd}{\begin{box}\begin{definition}}{\end{definition}\end{box}}\begin{dd}"
    assert in_force(boxed, "a > 0", r"\end{dd}", LINK) == [["a > 0"]]


def test_a_proof_inherits_from_its_title_or_from_the_last_statement():
    stated = [r"\newtheorem{obs}{Observation}\begin{lemma}\label{first}", "a > 1", r"\end{lemma}"]
    stated += [r"\begin{obs}", "a > 2", r"\end{obs}\begin{example}", "a > 3", r"\end{example}"]
    titles = ("", r"[Proof of \cref{first}]", r"[Proof of \ref{later}]")
    proofs = [rf"\begin{{proof}}{title} {LINK} \end{{proof}}" for title in titles]
    assert in_force(*stated, *proofs) == [["a > 2"], ["a > 1"], []]


def test_a_claim_inside_a_proof_ends_with_it():
    inner = [
        r"\begin{proof}\begin{claim}",
        "a > 2",
        rf"\end{{claim}}\begin{{proof}}{LINK}\end{{proof}}",
        LINK,
    ]
    parts = [
        r"\begin{theorem}",
        "a > 1",
        r"\end{theorem}",
        *inner,
        rf"\end{{proof}}\begin{{proof}}{LINK}\end{{proof}}",
    ]
    assert in_force(*parts) == [["a > 1", "a > 2"], ["a > 1"], ["a > 1"]]


def test_a_name_that_is_declared_again_is_another_variable():
    read = paper(lines("a > 0", "%@ let u = a + 1", "%@ begin", "%@ fix a: nat", r"\[ a < u \]", "%@ end"))
    theorems = Theorems(read, readable_name)
    text = str(theorems.text(*theorems.parts[read.chains[0]]))
    assert text.split("\n    ")[1:5] == [
        "fix a_outer: real",
        "assume a_outer > 0",
        "let u = a_outer + 1",
        "fix a: nat",
    ]


def test_a_free_index_stands_for_each_value_in_its_range():
    index = "%@ index i in range(1, n + 1)"
    assert in_force(index, "%@ assume x[i] > 0", r"\[ x_i < 1 \] \[ \sum_i x_i < 1 \]") == [
        ["all(x[i] > 0 for i in range(1, n + 1))", "1 <= i <= n"],
        ["all(x[i] > 0 for i in range(1, n + 1))"],
    ]


def test_a_display_may_be_assumed_or_defined():
    rule = r"\[ x_{n+1} = x_n - a \quad \text{for all } n \ge 1 \]"
    read = paper(lines("%@ assume", rule, "%@ let", r"\[ u = a + b \]", r"\[ u < 1 \]"))
    (chain,) = read.chains
    assert hypotheses(chain) == ["all(x(n + 1) == x(n) - a for n in nat if n >= 1)"]
    assert chain.setting.visible["u"].text == "let u = a + b" and not read.skipped


def test_what_is_skipped():
    read = paper(LINK + lines("%@ skip", LINK, LINK, "%@ begin", "%@ skip all", LINK, LINK, "%@ end", LINK))
    assert (len(read.skipped), len(read.chains)) == (4, 2)


def test_a_line_continues_as_in_a_thm_file():
    recursion = "%@ rec S(k: nat): real\n%@   S(0) = 0  # a remark\n%@   S(k + 1) = S(k) + x[k]"
    text = lines(recursion, "%@ assume (a > 0\n%@   and b > 0)", r"\[ S_n < 1 \]")
    assert chains(text, "") == ["S(n) < 1"]


def test_private_notation():
    notation = "\\def\\gap#1#2{G_{XY}(#1 \\| #2)}\n%@ read \\gap{#1}{#2} as abs(#1 - #2)\n"
    assert chains(notation + r"\[ \gap{a}{b} \ge 0 \]") == ["abs(a - b) >= 0"]
    assert chains("%@ read \\text{total loss} as a + b\n\\[ \\text{total loss} < 1 \\]") == ["a + b < 1"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("%@ asume a > 0", "did you mean assume"),
        ("%@ fix a: nat", "a is already declared in this scope, on line 1"),
        ("%@ fix f: ?", "is not a sort"),
        ("%@ assume z > 0", "z"),
        ("%@ log = log10", "log = ln"),
        ("%@ index i in ?", "index NAME in RANGE"),
        ("%@ read D(#1) as f(#2)", "#2"),
        ("%@ end", "has no `%@ begin`"),
        ("%@ begin", "has no `%@ end`"),
        ("%@ assume", "no display follows"),
        ("%@ skip it", "skip all"),
        ("Text %@ assume a > 0", "a line of its own"),
    ],
)
def test_a_wrong_line_is_an_input_error(text, cause):
    with pytest.raises(InputError, match=f"paper.tex:4: .*{cause}"):
        paper(DECLARED + text)


@pytest.mark.parametrize("display", [r"a < 1/2n", r"a < \unknown", r"a < b \tag{if $b > 0$}"])
def test_a_hypothesis_that_cannot_be_read_is_an_input_error(display):
    with pytest.raises(InputError, match=r"paper.tex:5: this display is a hypothesis, but cannot be read"):
        paper(lines("%@ assume", rf"\[ {display} \]"))
