import pytest
from latex.paper_readings import DECLARED, chains, hypotheses, paper


def align(rows):
    return "\\begin{align}" + rows + "\\end{align}"


@pytest.mark.parametrize(
    "display",
    [
        r"\[ a \le b = c . \]",
        r"$$a \leq b = c \eqno(1)$$",
        r"\begin{equation*}\label{e} \begin{split} a &\le b \\ &= c, \end{split} \end{equation*}",
        r"\begin{eqnarray} \lefteqn{a} \nonumber \\ & \le & b \\[2pt] & = & c \end{eqnarray}",
        r"\begin{alignat}{2} a &\le b &\quad& \text{by (3)} \\ &= c && \text{(Jensen)} \end{alignat}",
        r"\begin{flalign*} a \le{}& b & \\ ={}& c \qedhere \end{flalign*}",
        r"\begin{gather} a \leqslant b \\ = c \end{gather}",
        r"\begin{multline} a \le \\ b \\ = c \end{multline}",
        r"\begin{displaymath} \boxed{a \le b = c} \end{displaymath}",
        r"\begin{IEEEeqnarray}{rCl} a & \le & b \\ & = & c \end{IEEEeqnarray}",
        r"\[ \begin{array}{rcll} a & \le & b & \mbox{(convexity)} \\ & = & c \end{array} \]",
        r"\[ \begin{aligned}[t] &a \\ &\quad \le b \\ &\quad = c \end{aligned} \]",
        align(r"a &\stackrel{(a)}{\le} b \tag{Lemma 2} \\ &\overset{\eqref{e}}{=} c"),
        align(r"a &\underset{\text{(i)}}{\le} b \\ \intertext{and so} &\mathop{=}\limits^{(ii)} c"),
        align(r"a &\le b \quad (\text{since } a > 0) \\ &= c \qquad \text{using $a = b$}"),
        align(r"a &\le b && \eqref{e} \\ &\textcolor{red}{= c} && [\text{Lemma 1}]"),
        align(r"\MoveEqLeft a \\ &{\color{red} \le} b \displaybreak[1] \\ &= c \text{.} \\"),
    ],
)
def test_layouts_of_one_chain(display):
    assert chains(display) == ["a <= b; b == c"]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (r"a &= b \\ &\quad + c \\ &\le d", ["a == b + c; b + c <= d"]),
        (r"a &= b + \\ & c", ["a == b + c"]),
        (r"a &= b \\ &\cdot c", ["a == b * c"]),
        (r"a &= b + c \\ &\cdot d", ["a == b + c * d | a == (b + c) * d"]),
        (r"a &= 2 \left( b \right. \\ &\quad \left. + c \right)", ["a == 2 * (b + c)"]),
        (r"a &= 2 \Big( b \nonumber \\ &+ c \Big)", ["a == 2 * (b + c)"]),
        (r"&a \\ &+ b \le c", ["a + b <= c"]),
        (r"a &< b \\ c &> d", ["a < b", "c > d"]),
        (r"a &< b, \\ -c &> d", ["a < b", "-c > d"]),
        (r"a &< b & c &> d \\ &< 1 & &> 2", ["a < b; b < 1", "c > d; d > 2"]),
        (r"a < b, \qquad c > d", ["a < b", "c > d"]),
        (r"a < b \quad\text{and}\quad c \ne d", ["a < b", "c != d"]),
        (r"a &= b \\ -c &= d", ["?", "?"]),
        (r"a &= b \\ &+ c \\ -d &= a", ["?", "?"]),
        (r"a &= b \\ &\quad (c + d) \\ &\le 1", ["?", "?"]),
        (r"a &= b - \\ &- c", ["?"]),
        (r"a = b \quad c = d", ["?", "?"]),
        (r"a, b \le c", ["?"]),
        (r"a \le b \addtocounter{equation}{1}\tag{\theequation}", ["a <= b"]),
        (r"\max(\lvert a {\rvert}, b) \le c", ["max(abs(a), b) <= c"]),
        (r"&a + b & a &\le 1 \\ && b &\le 1", ["~a <= 1", "~b <= 1"]),
        (r"a \le b. \qquad \blacksquare", ["a <= b"]),
        (r"u := a^2, \qquad a > 0", ["~a > 0"]),
        (r"a &< b \\ &\vdots \\ c &< d", ["a < b", "c < d"]),
        (r"a &< b \\ &\vdots \\ &< d", ["?; ?"]),
        (r"a &\le b && \text{the shape of $f$} \\ &\le c", ["~a <= b; b <= c"]),
        (r"\forall z \in \mathbb{R},\ z \le a", ["z <= a"]),
        (r"a &\le b \\ &\le \unknown \\ &\le c \\ &\le d", ["a <= b; ?; ?; c <= d"]),
        (r"a &\le (b \\ &\le c \\ &\le d", ["?; ?; c <= d"]),
        (r"a \approx b \le c", ["?; b <= c"]),
        (r"a \le b \implies c \le d", ["?; ?"]),
        (r"&a \le b \\ \iff &c \le d", ["?", "?"]),
        (r"a \overset{?}{\le} b \stackrel{d}{=} c", ["?; ?"]),
        (r"a \over b = c", ["?"]),
        (r"a \preceq b", ["?"]),
        (r"a \myle b", ["?"]),
        (r"a \le b \quad \text{a.s.}", ["?"]),
        (r"a \le b \quad \text{for some } n", ["?"]),
        (r"a \le b \le c \quad \text{where } c > 0", ["~a <= b; ?"]),
        (r"\text{If } a \le b", ["?"]),
        (r"a &\le b \tag{if $a < 0$} \\ &\le c", ["~a <= b; b <= c"]),
        (r"a &\le b \\ \intertext{and with high probability} &\le c", ["a <= b; ~b <= c"]),
        (r"a \le b \qquad (a < 0)", ["~a <= b"]),
        (r"a \le b, \qquad a < 0", ["~a <= b", "~a < 0"]),
        (r"a &\le b \\ c &\le d \quad \text{if } a < 0", ["~a <= b", "c <= d"]),
        (r"a &\le b \quad \text{if } a < 0 \\ c &\le d", ["a <= b", "c <= d"]),
    ],
)
def test_rows_breaks_and_text(rows, expected):
    assert chains(align(rows)) == expected


@pytest.mark.parametrize(
    ("trailer", "expected"),
    [
        (r"\quad \forall t \ge 1", ["t >= 1"]),
        (r", \qquad \text{for all } t \in [n] .", ["1 <= t <= n"]),
        (r"\text{ for every $t \in [n]$ and $a > 0$}", ["1 <= t <= n", "a > 0"]),
        (r", \quad t = 1, \dots, n", ["1 <= t <= n"]),
        (r", \; t = 1, \ldots, n,", ["1 <= t <= n"]),
        (r"&& \mbox{whenever } t \ge n \quad \text{(by induction)}", ["t >= n"]),
    ],
)
def test_a_condition_restricts_the_whole_chain(trailer, expected):
    (chain,) = paper(DECLARED + align(r"x_t &\le y_t \\ &\le a" + trailer)).chains
    assert [len(link.readings) for link in chain.links] == [1, 1]
    assert hypotheses(chain) == expected


def test_a_condition_may_come_first():
    (chain,) = paper(DECLARED + r"\[ \forall t \in [n]: \quad x_t \le a \]").chains
    assert hypotheses(chain) == ["1 <= t <= n"] and str(chain.links[0].readings[0]) == "x(t) <= a"


@pytest.mark.parametrize(
    "sign", [":=", r"\coloneqq", r"\triangleq", r"\stackrel{\mathrm{def}}{=}", r"\mathrel{\mathop:}="]
)
def test_a_definition_is_no_link(sign):
    read = paper(DECLARED + rf"\[ S_t {sign} x_t + a \] \[ S_n \le b \]")
    (chain,) = read.chains
    assert chain.setting.visible["S"].text == "let S(t: nat) = x(t) + a"


def test_a_chain_goes_on_from_a_definition():
    assert chains(r"\[ u := a + b \le c + d =: v \] \[ u \le v \]") == ["a + b <= c + d", "u <= v"]


def test_an_unread_definition_spoils_each_link_that_uses_its_name():
    assert chains(r"\[ x_{n+1} := x_n + 1 \] \[ x_n \le a \le b \]") == ["?", "?; a <= b"]
    assert chains(r"\[ u := 1/2n \] \[ u \le 1 \]") == ["?", "?"]


def test_an_unclosed_display_does_not_stop_the_next():
    assert chains("\\[ a < b\n\nText. \\[ c < d \\]") == ["?", "c < d"]


def test_inline_formulas_are_not_read():
    assert chains(r"$a < b$$c < d$ \(a < c\) costs \$ 5 $$ a < d $$") == ["a < d"]


def test_a_link_has_the_place_of_its_sign_and_its_own_source():
    text = (
        DECLARED
        + "\\def\\both#1#2{#1 \\le #2}\n"
        + align("a % why\n  &< b \\label{l} \\\\\n &= \\both{c}{d}")
    )
    places = [(link.place.line, link.place.column, link.source) for link in paper(text).chains[0].links]
    assert places == [(6, 4, "a < b"), (7, 3, "b = c"), (7, 5, r"\both{c}{d}")]
