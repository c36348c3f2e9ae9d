"""Vectors, matrices, functions, sets, integrals and random variables: what is read, printed and refused."""

from pathlib import Path

import pytest
from regretproof.errors import InputError
from regretproof.language.bundled import Usable
from regretproof.language.latex import latex
from regretproof.language.mathml import formula
from regretproof.language.reader import read_entries
from regretproof.language.source import split_blocks
from regretproof.language.text import show, statement_lines
from regretproof.logic.definedness import Definedness

DEFS = """\
def twice(a) = a + a
def centred(a) = a - E(a)
def ignored(a) = 1
def diameter(S) = sup(norm(a - b) for a in S for b in S)
"""
HEAD = """\
theorem t:
fix t, n: nat
fix c: real
fix x, y: vec
fix z: nat -> vec
fix A, B: mat
fix f: vec -> real
fix g: nat, vec -> real
fix h: real -> real
fix K: vec -> bool
fix L: nat, vec -> bool
fix J: real -> bool
fix X, Y: random real
fix V: random vec
fix C: random bool
fix N: random nat
fix M: nat -> random real
fix u: W -> real bounded
"""


def entry(text):
    return read_entries([split_blocks(text, Path("t.thm"))], Usable())[-1]


def statement(claim, *lines):
    return entry(DEFS + HEAD + "\n".join([*lines, f"show {claim}"])).statement


def meaning(claim, *lines):
    found = statement(claim, *lines)
    return found.meaning(found.conclusion.term)


AS_WRITTEN = """
    x + y - c * x == -x * c + y / 2
    x - (y - x) == -(x + y)
    x[0] + z[t][1] + (x - y)[n] + A[0, 1] + grad(f, x)[0] + I[0, 0] >= 0
    vector(x[i]**2 for i in range(dim)) != 0
    matrix(A[j, i] for i in range(dim) for j in range(dim)) == A.T
    vector(1 if i == 0 else 0 for i in range(dim)) == (x if c > 0 else 0)
    sum(z[i] for i in range(n) if i != t) == 0
    sum(outer(z[i], z[j]) for i in range(n) for j in range(i)) <= c * I
    A @ (B @ x) == (A @ B).T @ x + c * (A @ x)
    0 <= A < B
    A >= B > 0
    norm(x, inv(A)) + trace(A) + det(A) + eigmin(A) <= eigmax(A) and psd(A) and pd(B)
    x in K and y not in L[t] and all(f(v) >= 0 for v in K if v != x) and any(v != 0 for v in L[t])
    convex(K) and closed(L[t]) and convex(J) and convex(lambda v: norm(v) <= 1)
    convex(f) and convex(g[t], K) and convex(h, J) and convex(lambda s: s**2)
    strongly_convex(lambda v: norm(v)**2, 2) and lipschitz(f, c, K) and continuous(h) and smooth(f, c)
    differentiable(f) and subgradient(g[t], x, grad(g[t], x)) and grad(h, c) == g[t](proj(K, x))
    x in argmin(f(v) for v in K) and y in argmax(f(v) for v in vec if norm(v) <= 1)
    t in argmin(h(i) for i in range(1, n)) and c in argmax(h(s) for s in J) and n in argmin(k for k in nat)
    sup(f(v) for v in K if v != x) <= inf(h(s) for s in real if s > 0) + sup(1 / (k + 1) for k in nat)
    sup(h(k) for k in int if 1 <= k < n) == diameter(K) + bregman(f, x, y)
    integral(h(s) for s in interval(0, c)) <= integral(exp(-s) for s in interval(c, inf))
    sum(1 / k**2 for k in nat if k >= 1) == pi**2 / 6 and converges(c**k for k in nat)
    factorial(n) >= binomial(n, t) and tends_to(lambda k: 1 / (k + 1), 0)
    0 <= X <= 1 and c > 0
    E(X if C else 0) + P(C and X > 0) + Var(X) <= E(M[N], given=t) + P(C, given=t) + Var(X, given=t + 1)
    E(V) == E(V, given=t) and E(outer(V, V)) >= 0 and V[0] == E(V)[0] and V in K
    all(M[s] >= 0 and known(M[s], s) for s in range(n)) and known(N <= t, t)
    implies(always(X >= 0), E(X) >= 0)
    implies(c > 0, X > 0) or any(M[s] > 0 for s in range(N))
    independent(X, V, C) and independent(M[i] for i in range(1, n)) and bounded(f(V)) and bounded(V)
    martingale(M) and twice(X) >= E(twice(Y))
    E(X(w) * u(w) for w in W) == E(u, given=t) and bounded(V(w) for w in W) and known(u, t)
    all(E(X, given=t)(w) == M(t, v) for w in W for v in W if agree(w, v, t))
"""


@pytest.mark.parametrize("claim", [line.strip() for line in AS_WRITTEN.strip().splitlines()])
def test_a_claim_prints_as_it_is_written(claim):
    found = statement(claim)
    term = found.conclusion.term
    assert show(term) == claim
    assert formula(term).startswith("<math") and "outcome" not in latex(term)
    for other in (found.meaning(term), *Definedness(found).as_written(term).values()):
        assert "outcome" not in show(other) + latex(other)


@pytest.mark.parametrize(
    ("short", "long"),
    [
        ("inner(c, 2) + norm(c) > 0", "c * 2 + abs(c) > 0"),
        ("x in K", "K(x)"),
        ("E[X * c] == P[C]", "E(X * c) == P(C)"),
        ("x + y in (lambda v: norm(v) <= 1)", "norm(x + y) <= 1"),
        ("z[t, 0] == A[0][1]", "z[t][0] == A[0, 1]"),
        ("A <= B", "psd(B - A)"),
        ("A > 0", "pd(A - 0)"),
        ("all(f(v) > 0 for v in K)", "all(implies(K(v), f(v) > 0) for v in vec)"),
        ("all(f(x) > 0 for x in L[floor(x[0])])", "all(f(v) > 0 for v in vec if L(floor(x[0]), v))"),
        ("convex(g[t])", "convex(lambda v: g(t, v), lambda v: True)"),
        ("convex(norm)", "convex(lambda v: norm(v))"),
        ("sup(h(i) for i in range(n)) > 0", "max(h(i) for i in range(n)) > 0"),
        ("bregman(f, x, 0) == 0", "f(x) - f(0) - inner(grad(f, 0), x - 0) == 0"),
        ("X >= 0", "all(X(w) >= 0 for w in W)"),
        ("implies(X >= 0, E(X) >= 0)", "all(implies(X(w) >= 0, E(X(v) for v in W) >= 0) for w in W)"),
        ("not X > 0", "all(not X(w) > 0 for w in W)"),
        ("any(M[s] > 0 for s in nat)", "all(any(M[s](w) > 0 for s in nat) for w in W)"),
        ("P(C) == E(C)", "E(1 if C(w) else 0 for w in W) == E(C(w) for w in W)"),
        ("E(M[N]) == 0", "E(M(N(w), w) for w in W) == 0"),
        ("centred(X) == 0", "X - E(X) == 0"),
        ("E(centred(X)**2) == 0", "Var(X) == 0"),
        ("all(twice(X)(w) == (X + X)(w) for w in W)", "X + X == X + X"),
    ],
)
def test_two_texts_mean_the_same(short, long):
    assert meaning(short) is meaning(long)


def test_a_let_acts_outcome_by_outcome():
    found = meaning("scaled(X) == Z", "let scaled(a: real) = E(a * Y)", "let Z = X + 1")
    assert found is meaning("all(E(X(w) * Y(v) for v in W) == X(w) + 1 for w in W)")


def test_a_def_needs_a_random_argument_at_every_outcome():
    found = statement("ignored(ln(X)) == 1")
    assert Definedness(found).obligations(found.conclusion.term) == (meaning("0 < X"),)


def test_declarations_print_as_they_are_written():
    lines = [
        "theorem t:",
        "fix G: nat -> random vec",
        "let origin: vec = 0",
        "let one: random int = 1",
        "let size(t: nat) = norm(G[t])",
        "rec x(t: nat): random vec",
        "    x[0] = 0",
        "    x[t + 1] = x[t] - E(G[t], given=t)",
        "show norm(x[1] - origin) <= size[0] + one",
    ]
    assert list(statement_lines(entry("\n".join(lines)).statement)) == lines[1:]


def test_each_link_is_claimed_for_every_outcome():
    (calc,) = entry(HEAD + "calc 0 <= c <= X\n < Y").steps
    found = [statement("True").meaning(claim.term) for claim in (*calc.links, calc.ends)]
    assert found == list(map(meaning, ["0 <= c", "c <= X", "X < Y", "0 < Y"]))


@pytest.mark.parametrize(("chain", "ends"), [("0 == x - x == 0 * y", "0 == 0 * y"), ("0 <= A < B", "0 < B")])
def test_a_chain_of_vectors_or_matrices_has_ends(chain, ends):
    found = entry(f"{HEAD}calc {chain}").statement
    assert found.meaning(found.conclusion.term) is meaning(ends)


def test_a_lemma_takes_random_values_and_zeros():
    lines = "use integral_mono(f=X**2, g=c)\nuse exp_tangent(x=X)\nuse norm_definition(a=0)\nshow True"
    values = [value for use in entry(HEAD + lines).uses for value in use.values.values()]
    assert [(show(value), len(value.inputs)) for value in values] == [
        ("X**2", 1),
        ("c", 1),
        ("X", 0),
        ("0", 0),
    ]


@pytest.mark.parametrize("name", ["I", "pi", "dim", "P", "norm", "inf", "vec", "known", "bregman", "random"])
def test_a_declared_name_shadows_a_new_built_in_one(name):
    found = entry(f"theorem t:\nhave {name} >= 0\nlet {name} = 2\nshow {name} + 1 > 0")
    assert (found.constants, show(found.statement.meaning(found.statement.conclusion.term))) == (
        (),
        "0 < 2 + 1",
    )


def test_the_built_in_constants_and_the_random_variables_are_listed():
    found = entry("theorem t:\nfix X: random real\nlet c = trace(I)\nassume dim > 1\nshow X * c > 0")
    assert (found.constants, found.random_variables) == (("I", "dim"), ("X",))


def test_an_example_gives_vectors_functions_and_a_filtration():
    line = (
        "example x = [1, 0], z = [[1, 2], 0], A = [[2, 1], [1, 1]], B = I, f = lambda v: inner([1, 2], v), "
        "K = lambda v: norm(v) <= 1, V = [0, 1], X = [1, -1], E = [1/2, 1/2], given = [[0, 0], [0, 1]]"
    )
    (example,) = entry(f"{HEAD}{line}\nshow True").examples
    values = {symbol.name: show(value) for symbol, value in example.values.items()}
    assert (example.dim, example.given) == (2, ((0, 0), (0, 1)))
    assert [values[name] for name in "xzAfV"] == [
        "[1, 0]",
        "lambda i: [1, 2] if i < 1 else 0",
        "[[2, 1], [1, 1]]",
        "lambda x: inner([1, 2], x)",
        "lambda w: [0, 1]",
    ]


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("have x * y == 0", "inner(a, b)"),
        ("have x @ y == 0", "inner(a, b)"),
        ("have x.T @ y == 0", "inner(x, y)"),
        ("have x <= y", "a[i] <= b[i]"),
        ("calc x <= y", "a[i] <= b[i]"),
        ("have A * B == 0", "A @ B"),
        ("have A * x == 0", "A @ x"),
        ("have A**2 == 0", "A @ A"),
        ("have x**2 == 0", "norm(x)**2"),
        ("have norm(x, 1) == 0", "Euclidean"),
        ("have norm(A) == 0", "eigmax(A.T @ A)"),
        ("have abs(x) == 0", "norm(x)"),
        ("have grad(f)(x) == 0", "grad(f, x)"),
        ("have ||x|| == 0", "write norm(x)"),
        ("have E[t] == t", "unknown name E"),
        ("have norm[t] == t", "unknown name norm"),
        ("have A >= c", "c * I"),
        ("have x + 1 == y", "cannot mix a vector and a number"),
        ("have A[0] == x", "two indices"),
        ("have x(n + 1) == y", "a product needs its *"),
        ("have vector(1 for i in range(n)) == x", "range(dim)"),
        ("have vector(1 for i in range(dim) if i > 0) == x", "no filter"),
        ("have convex(f(x))", "must be a function"),
        ("have convex(M)", "a vec or a real"),
        ("have convex(f, J)", "must be a number"),
        ("have convex(lambda v: v * v + q)", "unknown name q"),
        ("have x in f", "not a set"),
        ("have c < inf", "only in interval(a, inf)"),
        ("have integral(1 for s in interval(-inf, 0)) == 0", "only in interval(a, inf)"),
        ("have x == argmin(f(v) for v in K)", "only after `in`"),
        ("have min(f(v) for v in K) == 0", "write inf"),
        ("have all(s > 0 for s in interval(0, 1))", "for x in real if a <= x <= b"),
        ("have sum(1 for k in nat for j in range(k)) == 0", "one `for`"),
        ("have c <= O(sqrt(n))", "not supported: state the bound with its constant"),
        ("have E(X, given=N) == 0", "is random, but must be a time"),
        ("have known(X, N)", "is random, but must be a time"),
        ("have E(X, given=c > 0) == 0", "E(X if A else 0) / P(A)"),
        ("have E(X | Y) == 0", "E(X, given=t)"),
        ("have E(M) == 0", "X[t]"),
        ("have Var(V) == 0", "E(norm(X - E(X))**2)"),
        ("have P(X) == 0", "must be a condition"),
        ("have E(X for w in W) == 0", "X(w)"),
        ("have all(X >= u(w) for w in W)", "X(w)"),
        ("have E(lambda v: X) == 0", "X(v)"),
        ("have independent(M[i] for i in range(N))", "not random"),
        ("have all(M[s] > 0 for s in range(N) for r in nat) by induction", "random range"),
        ("let Z: real = X", "random real"),
        ("let Z(a: random real) = a", "write a `def`"),
        ("rec Z(s: nat)\nZ(0) = X\nZ(s + 1) = 0", "random real"),
        ("fix Z: random H", "after `random`"),
        ("fix Z: W -> random real", "cannot take an argument in W"),
        ("assume pi > 3\nfix pi: random real", "another meaning"),
        ("example dim = 1, x = [1, 2]", "dim is 1"),
        ("have <x, y> <= 1", "write inner(x, y)"),
        ("have x^\\top y <= 1", "A.T, or inner(x, y)"),
        ("have $N > 0$", "with no $ around it"),
        ("have sum_{i=1}^N i > 0", "write sum(x[i] for i in range(N))"),
        ("have gap_t > 0", "declare `fix gap: nat -> real` and write gap[t]"),
        ("have var(X) >= 0", "write Var(X)"),
        ("have [N + 1]**2 > 0", "write round brackets"),
        ("have N > 0,", "ends in a comma"),
        ("have N > 0;", "delete the ;"),
        ("have N >", "ends too early"),
        ("assume: N > 0", "delete the colon after `assume`"),
        ("calc N\n&\\le N + 1", "no & and no LaTeX command"),
        ("suppose N > 0", "a line starts with one of fix, assume"),
        ("example dim = 0", "from 1 on"),
        ("example E = [1], given = [[0, 1]]", "one entry for each weight"),
    ],
)
def test_a_fault_says_what_to_write(line, advice):
    with pytest.raises(InputError) as error:
        statement("True", line)
    assert advice in error.value.cause


def test_lambdas_whose_sorts_would_take_long_to_find_are_refused():
    claim = "unknown"
    for _ in range(30):
        claim = f"convex(lambda v: {claim} + v * v)"
    with pytest.raises(InputError, match=r"too many or too deep|unknown name"):
        statement(claim)
