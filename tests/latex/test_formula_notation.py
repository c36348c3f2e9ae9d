"""How each piece of notation is read."""

# ruff: noqa: E501

import re
from pathlib import Path

import pytest
from latex.formula_scopes import scope_of, side
from regretproof.latex.formulas import read_condition, read_head, read_side
from regretproof.latex.tokens import Unread, tokenise

SCALARS = (
    "N, T, n, k, t: nat",
    "x, y, z, c, eta, lam, varepsilon, Delta, x_star, x_prime, x_plus, x_bar, L_max, L_cal, c_1: real",
    "a, b, y_hat, Reg: nat -> real",
    "ell, w, p: nat, nat -> real",
    "f: real -> real",
    "g: nat, real -> real",
    "S: nat -> bool",
    "index i in range(1, N + 1)",
    "index j in range(1, N + 1)",
    "log = ln",
)
VECTORS = (
    "T, t, n, i, j: nat",
    "eta, L: real",
    "a, b, u: vec",
    "x, g: nat -> vec",
    "A, B: mat",
    "V: nat -> mat",
    "F: vec -> real",
    "f: nat, vec -> real",
    "K: vec -> bool",
    "log = ln",
)
RANDOM = ("n, t: nat", "c, lam: real", "X, Y: random real", "Z: nat -> random real", "A, B: random bool")
OVER_I = "for i in range(1, N + 1)"
OVER_J = "for j in range(1, N + 1)"


def rows(table):
    """Each line is LaTeX, then ` ==> `, then the readings between ` OR `, or a part of the reason."""
    lines = table.replace("@i", OVER_I).replace("@j", OVER_J).strip().splitlines()
    return [tuple(line.split(" ==> ")) for line in lines]


NAMES = r"""
\eta \lambda \varepsilon \Delta ==> eta * lam * varepsilon * Delta
ηλ ==> eta * lam
\mathrm{Reg}_T + \operatorname{Reg}_T + \text{Reg}_{T-1} + {\rm Reg}_1 ==> Reg(T) + Reg(T) + Reg(T - 1) + Reg(1)
L_{\max} + L_{\mathrm{max}} + L_{max} ==> L_max + L_max + L_max
e^x + \mathrm{e}^{-x} + e ==> exp(x) + exp(-x) + exp(1)
\mathcal{L} + {\cal L} + \hat{y}_t + \hat{y_t} + \bar x ==> L_cal + L_cal + y_hat(t) + y_hat(t) + x_bar
x^* + x' + x^+ + {x^*}^2 + x^{*2} + x'^2 ==> x_star + x_prime + x_plus + x_star**2 + x_star**2 + x_prime**2
\ell_{t,i} ==> ell(t, i)
\ell_t(i)^2 + \ell_t^2(i) ==> ell(t, i)**2 + ell(t, i)**2
w_{t+1}^{(i)} ==> w(t + 1, i)
f(x+y) + g_k(x-y) + a_k(x-y) + c(x)^2 ==> f(x + y) + g(k, x - y) + a(k) * (x - y) + c * x**2
w_{ij} + a_{ij} + w_{12} ==> w(i, j) + a(i * j) + w(1, 2)
w_{ij}(x - y) ==> w(i, j) * (x - y)
p_i^t + a_i^t ==> p(i, t) + a(i)**t
p_i^t(1 - \eta) ==> p(i, t) * (1 - eta)
p_i^t(k) ==> p(i, k)**t
p_i^t(k + 1) ==> p(i, k + 1)**t OR p(i, t) * (k + 1)
c_1 + a_1 ==> c_1 + a(1)
f^2(x) ==> f(x)**2
2\pi ==> 2 * pi
"""
FORMULAS = r"""
\sum_{t=k}^{n} a_t ==> sum(a(t) for t in range(k, n + 1))
\sum_{t=0}^{n-1} a_t ==> sum(a(t) for t in range(n))
\sum_{t=1}^3 a_t ==> sum(a(t) for t in range(1, 4))
\prod_{t \in [T]} a_t ==> prod(a(t) for t in range(1, T + 1))
\max_{1 \le s \le T} a_s ==> max(a(s) for s in range(1, T + 1))
\min_{s = 1, \ldots, T} a_s ==> min(a(s) for s in range(1, T + 1))
\sum_{s \in \{0, 1, \dots, T-1\}} a_s ==> sum(a(s) for s in range(T))
\sum\limits_i a_i ==> sum(a(i) @i)
\sum_{i<t} a_i ==> sum(a(i) @i if i < t)
\sum_{i \ne k} a_i ==> sum(a(i) @i if i != k)
\sum_{i \in S} a_i ==> sum(a(i) @i if S(i))
\sum_{i: a_i > 0} a_i ==> sum(a(i) @i if a(i) > 0)
\sum_{\substack{s=1 \\ s \neq k}}^n a_s ==> sum(a(s) for s in range(1, n + 1) if s != k)
\sum_{s \in [n] \setminus \{k\}} a_s ==> sum(a(s) for s in range(1, n + 1) if s != k)
\sum_{i,j} w_{ij} ==> sum(w(i, j) @i @j)
\sum_{i,j=1}^N w_{ij} ==> sum(w(i, j) @i @j)
\sum_{1 \le i, j \le N} w_{ij} ==> sum(w(i, j) @i @j)
\sum_{1 \le i < j \le N} w_{ij} ==> sum(w(i, j) @i for j in range(i + 1, N + 1))
\sum_j \sum_{i \ne j} a_i ==> sum(sum(a(i) @i if i != j) @j)
\sum_{i \ne j} a_i ==> sum(a(i) @i if i != j) OR sum(a(i) @i @j if i != j) OR sum(a(i) @j if i != j)
\sum_i a_i b_i + c ==> sum(a(i) * b(i) @i) + c
\sum_i a_i - b_i ==> sum(a(i) - b(i) @i)
\sum_i a_i - \sum_i b_i ==> sum(a(i) @i) - sum(b(i) @i)
\sum_i a_i - b_i + c ==> sum(a(i) - b(i) @i) + c OR sum(a(i) - b(i) + c @i)
\sum_{t=1}^N a_t - b_t ==> sum(a(t) for t in range(1, N + 1)) - b(t) OR sum(a(t) - b(t) for t in range(1, N + 1))
a_i + \sum_i a_i - b_i ==> a(i) + sum(a(i) @i) - b(i) OR a(i) + sum(a(i) - b(i) @i)
x/yz ==> x / (y * z) OR x / y * z
\sum_i a_i + b_i \sum_i a_i ==> sum(a(i) + b(i) * sum(a(i) @i) @i)
1/(2\eta) x ==> 1 / (2 * eta) * x
1/(n + 1)(n + 2) ==> 1 / ((n + 1) * (n + 2)) OR 1 / (n + 1) * (n + 2)
| \frac12 |x| + \frac12 |y|| ==> abs(1 / 2 * abs(x) + 1 / 2 * abs(y))
\ln \sum_i a_i c ==> ln(sum(a(i) * c @i))
\ln \sum_i a_i \cdot c ==> ln(sum(a(i) * c @i)) OR ln(sum(a(i) @i)) * c
1/\sum_i a_i c ==> 1 / sum(a(i) * c @i) OR 1 / (sum(a(i) @i) * c) OR 1 / sum(a(i) @i) * c
\mathbf{1}_S(k) + 1\{x > 0\} ==> (1 if S(k) else 0) + (1 if x > 0 else 0)
\begin{cases} x & a_t = 0 \\ y & a_t \neq 0 \end{cases} ==> (x if a(t) == 0 else y)
x/y/z ==> x / (y / z) OR x / y / z
xy/z + x/y \cdot z ==> x * y / z + x / y * z
\ln xy ==> ln(x) * y OR ln(x * y)
\ln x/y ==> ln(x) / y OR ln(x / y)
\ln(x)^2 ==> ln(x)**2 OR ln(x**2)
\ln(x)(y) ==> ln(x) * y OR ln(x * y)
\prod_i a_i\, c ==> prod(a(i) * c @i) OR prod(a(i) @i) * c
\prod_i a_i \prod_i b_i ==> prod(a(i) @i) * prod(b(i) @i)
|x|y|z| ==> abs(x) * y * abs(z) OR abs(x * abs(y) * z)
|x| - 2|y| + |x||y| ==> abs(x) - 2 * abs(y) + abs(x) * abs(y)
\bigl||x| - |y|\bigr| + ||x| - |y|| ==> abs(abs(x) - abs(y)) + abs(abs(x) - abs(y))
\log^2 x + \log_c x + \log_2 x ==> ln(x)**2 + ln(x) / ln(c) + log2(x)
\ln x^2 + \ln(x)\,y + \ln x \ln y + \ln\ln x ==> ln(x**2) + ln(x) * y + ln(x) * ln(y) + ln(ln(x))
\ln \sum_i a_i b_i ==> ln(sum(a(i) * b(i) @i))
\mathbf{1}\{x > 0\} + \mathbb{1}[x \le y] ==> (1 if x > 0 else 0) + (1 if x <= y else 0)
\mathds{1}_{\{k = n\}} \mathbb{I}(0 < x \le 1) ==> (1 if k == n else 0) * (1 if 0 < x and x <= 1 else 0)
\begin{cases} x & \text{if } x > 0, \\ 0 & \text{otherwise.} \end{cases} ==> (x if x > 0 else 0)
\begin{cases} x, & x > 0 \\ y, & \text{if $x \leq 0$} \end{cases} ==> (x if x > 0 else y)
\left\{\begin{array}{ll} x & x > 1 \\ y & x < 0 \end{array}\right. ==> (x if x > 1 else y if x < 0 else 1 / 0)
\underbrace{x + y}_{\text{gain} \ge 0} - \textcolor{red}{z} \label{a} \nonumber ==> x + y - z
\tfrac12 + {x \over y + 1} + \left(x + 1 \over y\right) ==> 1 / 2 + x / (y + 1) + (x + 1) / y
\sqrt x + \sqrt[3]{y} + \lfloor x \rfloor + \left\lceil y \right\rceil ==> sqrt(x) + y**(1 / 3) + floor(x) + ceil(y)
2 \times \mleft[ x - \Big\{ y - z \Big\} \mright]^2 ==> 2 * (x - (y - z))**2
\left( x + \right. \left. y \right) z ==> (x + y) * z
-x^2 + (-x)^2 + x^{-1} + 2^{-k} ==> -x**2 + (-x)**2 + x**(-1) + 2**(-k)
\min\{x, y\} + \max(x, 0)^2 + (x - y)_+ ==> min(x, y) + max(x, 0)**2 + max(x - y, 0)
\max\{a_s : s \in [n]\} ==> max(a(s) for s in range(1, n + 1))
10{,}000 + 1\,000 + .5 + 007 ==> 10000 + 1000 + 0.5 + 7
x + {y - z} ==> x + y - z
\sum_i {a_i - b_i} ==> sum(a(i) - b(i) @i)
\sum a_i + \prod b_j / \sum_1^n a_s ==> sum(a(i) @i) + prod(b(j) @j) / sum(a(s) for s in range(1, n + 1)) OR sum(a(i) @i) + prod(b(j) / sum(a(s) for s in range(1, n + 1)) @j)
\sum_i a_i \sum_i b_i ==> sum(a(i) @i) * sum(b(i) @i)
\max_i a_i / \min_i a_i ==> max(a(i) @i) / min(a(i) @i)
\sum_{t_1=1}^n \sum_{t'=1}^{t_1} a_{t'} ==> sum(sum(a(t_prime) for t_prime in range(1, t_1 + 1)) for t_1 in range(1, n + 1))
\cosh(x)^n ==> cosh(x)**n
\begin{cases} x \quad \text{if } x > 0 \\ y \quad \text{otherwise} \end{cases} ==> (x if x > 0 else y)
\inf_{\mu > 0} \mu x ==> inf(mu * x for mu in real if mu > 0) OR inf(mu for mu in real if mu > 0) * x
\sup_{u \in [0, 1]} u^2 ==> sup(u**2 for u in real if 0 <= u and u <= 1)
\int_0^1 f(u) + 1 \, du ==> integral(f(u) + 1 for u in interval(0, 1))
\int_{u=0}^{u=1} u \, du ==> integral(u for u in interval(0, 1))
-(k \bmod n) ==> -(k % n)
\int_1^\infty \frac{\mathrm{d}u}{u^2} ==> integral(1 / u**2 for u in interval(1, inf))
\sum_{k=0}^\infty \frac{x^k}{k!} ==> sum(x**k / factorial(k) for k in nat)
\sum_{k \ge 1} x^k ==> sum(x**k for k in nat if k >= 1)
\binom{n}{k} + {n \choose 2} + 2n! ==> binomial(n, k) + binomial(n, 2) + 2 * factorial(n)
"""
LINEAR_ALGEBRA = r"""
\langle a, b \rangle + a^\top b + a^T b + a \cdot b ==> inner(a, b) + inner(a, b) + inner(a, b) + inner(a, b)
a b^\top ==> outer(a, b)
2 \eta g_t^{\mathsf T} (x_t - u) ==> 2 * eta * inner(g(t), x(t) - u)
\eta a \cdot A b ==> eta * inner(a, A @ b)
a^\top A^{-1} B b / L ==> inner(a, inv(A) @ B @ b) / L
A^{-1} a a^\top A^\top ==> inv(A) @ outer(a, a) @ A.T
g_t^T x_t + A_{ij}^2 ==> inner(g(t), x(t)) + A[i - 1, j - 1]**2
\lVert a \lVert^2 + \nabla_x F(x_t)^\top a ==> norm(a)**2 + inner(grad(F, x(t)), a)
\min_{\|v\|_2 \le 1} F(v) ==> inf(F(v) for v in vec if norm(v) <= 1)
a a^\top b ==> a * inner(a, b)
\|a\| + \lVert a \rVert_2^2 + ||a|| \, ||b|| ==> norm(a) + norm(a)**2 + norm(a) * norm(b)
\|a\| \eta \|b\| ==> norm(a) * eta * norm(b)
\|a\|_1 ==> sum(abs(a[i1]) for i1 in range(dim))
\|a - b\|_\infty ==> max(abs((a - b)[i1]) for i1 in range(dim))
\|a\|_A + \|a\|_{V_t^{-1}}^2 ==> norm(a, A) + norm(a, inv(V(t)))**2
a_i + a(i) + A_{ij} + x_{t,i} + (Aa)_1 ==> a[i - 1] + a[i - 1] + A[i - 1, j - 1] + x(t)[i - 1] + (A @ a)[0]
a(1 - \eta) + A(a - b) ==> a * (1 - eta) + A @ (a - b)
x^{t+1} - x^t + x_i^t a ==> x(t + 1) - x(t) + x(t)[i - 1] * a
x_i^{(t)} ==> x(i)[t - 1] OR x(t)[i - 1]
\log\det(I + \eta A) + \operatorname{tr}(AB) ==> ln(det(I + eta * A)) + trace(A @ B)
\lambda_{\min}(A) + \det A ==> eigmin(A) + det(A)
\nabla f_t(x_t)^\top \nabla F(u) ==> inner(grad(f[t], x(t)), grad(F, u))
\Pi_K(x_t - \eta g_t) ==> proj(K, x(t) - eta * g(t))
1/L \nabla F(u) ==> 1 / L * grad(F, u)
\min_{v \in K} F(v) ==> inf(F(v) for v in K)
\min_{x \in K} (F(x_t) - F(x)) ==> inf(F(x(t)) - F(x_bare) for x_bare in K)
\sup_{\|v\| \le 1} \langle v, a \rangle ==> sup(inner(v, a) for v in vec if norm(v) <= 1)
\inf_{v \in \mathbb{R}^d} F(v) + \inf_w F(w) ==> inf(F(v) for v in vec) + inf(F(w) for w in vec)
"""
PROBABILITY = r"""
\mathbb{E}[X^2] - \mathbb{E}[X]^2 ==> E(X**2) - E(X)**2
\mathbb{E} XY - c + E[X] ==> E(X * Y) - c + E(X)
\mathbb{E} X \, \mathbb{E} Y + \mathbb{E}[X - c] c ==> E(X) * E(Y) + E(X - c) * c
\mathbb{E}[X - c] Y ==> E(X - c) * Y OR E((X - c) * Y)
\mathbb{E}(X - c) \exp(Y) ==> E(X - c) * exp(Y) OR E((X - c) * exp(Y))
\Pr(A \setminus B) + \Pr(\exists s \in [n] \text{ s.t. } Z_s > c) ==> P(A and not B) + P(any(Z(s) > c for s in range(1, n + 1)))
\mathbb{E}(X - c)^2 ==> E(X - c)**2 OR E((X - c)**2)
\Pr(X > c, Y \le c) + \mathbb{P}\{A \cup B^c\} ==> P(X > c and Y <= c) + P(A or not B)
\Pr[|X - c| \ge \lambda] ==> P(abs(X - c) >= lam)
\Pr(\exists s \in [n] : Z_s > c) ==> P(any(Z(s) > c for s in range(1, n + 1)))
\operatorname{Var}(X) + \mathbb{E}[X \mathbf{1}_A] ==> Var(X) + E(X * (1 if A else 0))
\mathbb{E}[|Z_t| \mid \mathcal{F}_{t-1}] ==> E(abs(Z(t)), given=t - 1)
\mathbb{E}\left[X \middle| \mathcal{F}_t\right] + \mathbb{E}[|X| | \mathcal{F}_t] ==> E(X, given=t) + E(abs(X), given=t)
"""
UNREAD = r"""
\epsilon ==> `epsilon` is not declared
\ell_t ==> declared with 2 arguments
x_t ==> declared with no argument
a_t^{(i)} ==> declared with 1 argument
a ==> a_bare
\ell_t(i) + \ell(k, n) ==> other places than the earlier
\bar x + \overline x ==> would both be `x_bar`
\sum_s a_s ==> %@ index s
\sum_{s<t} a_s ==> %@ index s
\sum_{s=1}^{n/2} a_s ==> whole number
\sum_{s \in \{1, 3, \dots, n\}} a_s ==> count up by one
x + \cdots + y ==> \dots
\sum w_{ij} ==> names no variable
\sum w_{t,i} ==> names no variable
\sum_i {a_i + c} ==> braces
\int_0^1 f(u) \, d\mu(x) ==> measure
f'(x) ==> grad(f, #1)
\eta_{\max} ==> `eta_max` is not declared
\sqrt 12 ==> one number
\prod_{s=n}^1 a_s ==> count down
I_t ==> `I` is not declared
a_t(x) ==> looks like a call
c[k] ==> looks like a call
G_\infty ==> `G_infty` is not declared
\max_{s = 1, \dots, x} a_s ==> whole number
f^{(k)}(x + y) ==> looks like a call
\exp^{-x} y ==> no power
\mathbf{1}[\bigcup_i \{a_i > 0\} \cap \{b_i > 0\}] ==> reaches
\mathbf{1}[x > 0, \forall i : a_i > 0] ==> covers
\mathbf{1}[\forall i, a_i > 0, b_i > 0] ==> colon
1 \ (n > 0) ==> inside a formula
x + 1 \quad [n > 0] ==> wide space
O(x) ==> hides a constant
x \pm y ==> \pm
f^{-1}(x) ==> inverse
2\frac12 ==> sum or a product
2{x-y} ==> braces
z - {x-y} ==> braces
{xy}^2 ==> braces
z - \underbrace{x+y}_{a} ==> braces
x + y \over z ==> outside braces
x^23 ==> one number
1e-3 ==> number or a difference
x \qquad y ==> wide space
exp(x) ==> italic letters
\mathbb{1}\{x\} ==> condition is needed
\mystery{x} ==> \mystery
(x + y ==> never closed
\|x\| ==> has a norm
x^\top y ==> transposed
\pi(x) ==> not declared
1/xyzc + 1/yzcx ==> more than 8
"""


@pytest.mark.parametrize(
    ("lines", "table"),
    [(SCALARS, NAMES), (SCALARS, FORMULAS), (VECTORS, LINEAR_ALGEBRA), (RANDOM, PROBABILITY)],
    ids=["names", "formulas", "vectors", "probability"],
)
def test_each_form_has_its_readings(lines, table):
    wrong = {}
    for text, expected in rows(table):
        try:
            found = side(text, *lines).readings
        except Unread as unread:
            found = (str(unread),)
        if set(found) != set(expected.split(" OR ")):
            wrong[text] = found
    assert not wrong, "\n".join(map(str, wrong.items()))


@pytest.mark.parametrize(("text", "reason"), rows(UNREAD))
def test_what_is_not_certain_is_unread(text, reason):
    with pytest.raises(Unread) as raised:
        side(text, *SCALARS)
    assert reason in str(raised.value)


@pytest.mark.parametrize(
    ("text", "lines", "reason"),
    [
        (r"\log x", ["x: real"], "%@ log"),
        (r"c_1", ["c: nat -> real", "c_1: real"], "may be `c_1`"),
        (r"\sum_{t=1}^3 x_t", ["x_t: real"], "varies here"),
        (r"\|a\|_*", VECTORS, "norm"),
        (r"\|A\|", VECTORS, "norm"),
        (r"A^{-1}_{ij}", VECTORS, "entry of a power"),
        (r"\nabla_a F(2a)", VECTORS, "gradient"),
        (r"\frac{d}{dx} x^2", ["d: nat", "x: real"], "derivative"),
        (r"\|a\|_0", VECTORS, "norm"),
        (r"e^t", ["t: nat", "e: nat -> real"], "does not fit"),
        (r"a \times b", VECTORS, "multiplies the vectors"),
        (r"x_{i,t+1}", VECTORS, "x[#2][#1 - 1]"),
        (r"ab", VECTORS, "multiplies the vectors"),
        (r"a + \eta", VECTORS, "adds"),
        (r"\nabla^2 F(a)", VECTORS, "Hessian"),
        (r"\mathbb{E}_t[X]", RANDOM, "%@ read"),
        (r"\mathbb{E}[X \mid Y]", RANDOM, "only the past"),
        (r"\Pr(A)", [*RANDOM, "P: real"], "hides"),
    ],
)
def test_the_declarations_decide_what_is_unread(text, lines, reason):
    with pytest.raises(Unread) as raised:
        side(text, *lines)
    assert reason in str(raised.value)


def test_the_tables_of_the_manual_are_true():
    page = (Path(__file__).parents[2] / "docs" / "latex-notation.md").read_text("utf-8")
    lines = [line.removeprefix("fix ") for line in re.findall(r"^%@ (.*)", page, re.MULTILINE)]
    read, unread = page.partition("## Private notation")[0].split("## What is unread")
    table = re.findall(r"^\| `(.*?)` \| `(.*?)` \|", read, re.MULTILINE)
    assert len(table) == read.count("\n| `")
    assert {text: "` or `".join(side(text, *lines).readings) for text, _ in table} == dict(table)
    for cell in re.findall(r"^\| `(.*?)` \|", unread, re.MULTILINE):
        for text in cell.split("`, `"):
            with pytest.raises(Unread):
                side(text, *lines)


def test_a_sum_that_could_run_on_has_a_wider_reading():
    assert side(r"2\sum_i a_i + c", *SCALARS).wider == (f"2 * sum(a(i) + c {OVER_I})",)
    assert side(r"\sum_i a_i + \sum_i b_i", *SCALARS).wider == ()
    assert side(r"\mathbb{E} X - c", *RANDOM).wider == ("E(X - c)",)


def test_a_variable_that_is_free_in_the_other_side_makes_a_sum_ambiguous():
    found = read_side(tokenise(r"\sum_i a_i - b_i"), scope_of(*SCALARS), frozenset("i"))
    assert len(found.readings) == 2
    assert found.free == {"a", "b", "i", "N"}


def test_a_layout_holds_for_later_formulas():
    scope = scope_of(*VECTORS)
    read_side(tokenise("x^{(t)}"), scope)
    assert read_side(tokenise("x_i^{(t)}"), scope).readings == ("x(t)[i - 1]",)
    with pytest.raises(Unread, match="earlier"):
        read_side(tokenise("x_t"), scope)


def test_the_letter_of_a_sequence_alone_is_its_bare_name():
    found = side(r"x_t - x + x^2", "t: nat", "x: nat -> real", "x_bare: real")
    assert found.readings == ("x(t) - x_bare + x_bare**2",)


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        (r"D(#1 \Vert #2) as KL(#1, #2, N)", r"2D\bigl(a \,\|\, p_t\bigr)^2", "2 * KL(a, p[t], N)**2"),
        (r"d(#1, #2) as #1 - #2", r"d(x + y, z - 1) c", "((x + y) - (z - 1)) * c"),
        (r"\mathcal{X} as range(n)", r"\sum_{s \in {\cal X}} a_s / |\mathcal{X}|", "sum(a(s) / n for s in range(n))"),
        (r"\mathsf{L} as ell", r"\mathsf{L}_{t,i}^2", "ell(t, i)**2"),
        (r"\ell(#1, #2) as (#1 - #2)**2", r"\ell_t(i) + \ell(x, y)", "ell(t, i) + (x - y)**2"),
        (r"q as p[t]", r"q_i", "p[t](i)"),
        (r"\mathrm{KL} as KL", r"\mathrm{KL}(a, p_t, n)", "KL(a, p[t], n)"),
        (r"\lg as log2", r"\lg x", "log2(x)"),
        (r"\norm{#1} as abs(#1)", r"\norm{x - y}^2", "abs(x - y)**2"),
        (r"#1 \wedge #2 as min(#1, #2)", r"c + (x \wedge y)", "c + min(x, y)"),
        (r"\mathbb{E}_{#1 \sim a}[#2] as sum(a[#1] * #2 for #1 in range(n))", r"\mathbb{E}_{s \sim a}[b_s + 1]", "sum(a[s] * (b(s) + 1) for s in range(n))"),
    ],
)  # fmt: skip
def test_private_notation_reads_as_its_line_says(pattern, text, expected):
    assert side(text, *SCALARS, f"read {pattern}").readings == (expected,)


def test_a_hole_takes_a_bare_letter_or_a_sequence_of_vectors():
    lines = (*VECTORS, "x_bare: vec", r"read \|#1\|_* as norm(#1)", r"read \delta #1 as #1[t + 1] - #1[t]")
    assert side(r"\|x\|_* A (\delta g)", *lines).readings == ("norm(x_bare) * A @ (g[t + 1] - g[t])",)


def test_the_longest_pattern_wins_and_its_sort_is_known():
    lines = (*VECTORS, r"read \nabla_t as g[t]", r"read \nabla_t^2 as V[t]")
    assert side(r"\nabla_t^\top \nabla_t^2 a", *lines).readings == ("inner(g[t], V[t] @ a)",)


def test_an_index_without_end_that_is_bounded_above_has_a_range():
    found = side(r"\sum_{j < k} a_j", "k: nat", "a: nat -> real", "index j in nat")
    assert found.readings == ("sum(a(j) for j in range(k))",)


def test_a_pattern_may_bind_an_index():
    found = side(r"M[a_i]", *SCALARS, "read M[#1] as sum(#1 * b[i] for i in range(n))")
    assert found.readings == ("sum(a(i) * b[i] for i in range(n))",)


def test_a_pattern_captures_no_name():
    with pytest.raises(Unread, match="another name"):
        side(r"M[w_i]", *SCALARS, "read M[#1] as sum(#1[i] for i in range(n))")
    with pytest.raises(Unread, match="another name"):
        side(r"M[a_k]", *SCALARS, "read M[#1] as sum(#1 * b[k] for k in range(n))")


@pytest.mark.parametrize(
    ("text", "sides", "binders", "test"),
    [
        (r"t \ge 1", [], (), "t >= 1"),
        (r"t \in [T]", [], (), "1 <= t <= T"),
        (r"s = 1,\dots,T", [], (("s", "range(1, T + 1)"),), None),
        (r"u, v \in \mathbb{R}", [], (("u", "real"), ("v", "real")), None),
        (r"0 < u \le 1", ["u"], (("u", "real"),), "0 < u and u <= 1"),
        (r"s \ge 1", ["a_s"], (("s", "nat"),), "s >= 1"),
        (r"s", ["a_s"], (("s", "nat"),), None),
        (r"x, y > 0 \text{ and } m \geq 2", [], (("m", "nat"),), "m >= 2 and x > 0 and y > 0"),
        (r"i \ne k", [], (("i", "range(1, N + 1)"),), "i != k"),
        (r"u \in (0, \infty)", [], (("u", "real"),), "u > 0"),
        (r"t", [], (), None),
    ],
)
def test_a_trailing_condition_binds_what_is_not_declared(text, sides, binders, test):
    assert read_condition(tokenise(text), scope_of(*SCALARS), list(map(tokenise, sides))) == (binders, test)


@pytest.mark.parametrize("text", [r"m \in \mathbb{N}", r"s \ge 1", r"m \le n"])
def test_a_condition_whose_range_is_in_doubt_is_unread(text):
    with pytest.raises(Unread):
        read_condition(tokenise(text), scope_of(*SCALARS), [tokenise("x")])


@pytest.mark.parametrize(
    ("text", "name", "parameters"),
    [
        (r"q_{t,i}", "q", (("t", "nat"), ("i", "nat"))),
        (r"\hat{h}_s(u)", "h_hat", (("s", "nat"), ("u", "real"))),
        (r"q_t(i)", "q", (("t", "nat"), ("i", "nat"))),
        (r"R_{\max}", "R_max", ()),
        (r"C_2", "C_2", ()),
    ],
)
def test_the_left_side_of_a_definition_gives_its_parameters(text, name, parameters):
    assert read_head(tokenise(text), scope_of(*SCALARS)) == (name, parameters)
