import pytest
from regretproof import check
from regretproof.audit.report.mathematics import definitions
from regretproof.checking.run import load
from regretproof.errors import InputError
from regretproof.language.mathml import formula
from regretproof.language.text import show
from regretproof.logic.definedness import Definedness

DEFS = """\
def sq(x) = x * x
def first(a, b) = a
def total(f, n) = sum(f[i] for i in range(n))
def twice(f, x) = f(f(x))
def mean(f, n) = total(f, n) / n
def two(n) = 2**n
def rows(m, n) = total(lambda i: total(m[i], i), n)
def last(h) = h[len(h) - 1]
def heads(mu, n) = expect(last(h) for h in paths(mu, 2, n))
def half = 1 / 2
"""
HEAD = """\
theorem t:
fix N, i: nat
fix x: real
fix p, q: nat -> real
fix m: nat, nat -> real
fix coin: H, nat -> real
"""


def statement(lines):
    return load([f"{DEFS}{HEAD}{lines}"])[0].statement


def content(stated):
    claim = stated.conclusion.term
    return stated.meaning(claim), set(Definedness(stated).obligations(claim)), stated.givens


@pytest.mark.parametrize(
    ("used", "written"),
    [
        ("sq(x + 1) > half", "(x + 1) * (x + 1) > 1 / 2"),
        ("sq(x > 0) > 0", "(x > 0) * (x > 0) > 0"),
        ("total(p, i) > 0", "sum(p[j] for j in range(i)) > 0"),
        ("total(lambda j: q[i] / j, N - 1) > 0", "sum(q[i] / j for j in range(N - 1)) > 0"),
        ("all(total(m[i], i) > 0 for i in nat)", "all(sum(m[i, j] for j in range(i)) > 0 for i in nat)"),
        ("all(total(lambda i: i, i) > 0 for i in int)", "all(sum(j for j in range(i)) > 0 for i in int)"),
        ("twice(ln, x) > twice(sq, x)", "ln(ln(x)) > (x * x) * (x * x)"),
        ("mean(p, N) > 0", "sum(p[j] for j in range(N)) / N > 0"),
        ("total(p, 2**(N - 1)) > 0", "sum(p[j] for j in range(2**(N - 1))) > 0"),
        ("p[two(N - 1)] > (-1)**two(N)", "p[2**(N - 1)] > (-1)**2**N"),
        ("rows(m, N) > 0", "sum(sum(m[j, k] for k in range(j)) for j in range(N)) > 0"),
        ("heads(coin, N) > 0", "expect(h[len(h) - 1] for h in paths(coin, 2, N)) > 0"),
        ("KL(p, q, N) >= 0", "sum(p[j] * ln(p[j] / q[j]) for j in range(N) if p[j] != 0) >= 0"),
        ("entropy(m[i], N) >= 0", "-sum(m[i, j] * ln(m[i, j]) for j in range(N) if m[i, j] != 0) >= 0"),
    ],
)
def test_a_use_means_its_text_written_out_and_reads_back(used, written):
    stated = statement(f"show {used}")
    assert content(stated) == content(statement(f"show {written}"))
    assert content(statement(f"show {show(stated.conclusion.term)}")) == content(stated)
    terms = [stated.conclusion.term, *(term for _, term in definitions(stated))]
    assert not set("@\\") & set("".join(map(formula, terms)))


def test_a_use_stays_folded_and_is_printed_as_written():
    text = "all(KL(m[t], lambda y: q[y] * t, N) >= sq(x - 1) for t in nat)"
    stated = statement(f"show {text}")
    assert show(stated.conclusion.term) == text and len(stated.definitions) == 2


def test_a_recursion_may_hand_itself_to_a_def():
    rec = "rec w(t: nat, k: nat)\nw(0, k) = 1\nw(t + 1, k) = {}\nshow w(N, 0) >= 0"
    written = statement(rec.format("sum(w(t, j) for j in range(k))"))
    assert content(statement(rec.format("total(w(t), k)"))) == content(written)
    with pytest.raises(InputError, match="only at t"):
        statement(rec.format("total(w(t + 1), k)"))


@pytest.mark.parametrize(
    ("lines", "verdict"),
    [
        ("show first(1, 1 / x) == 1", "undefined"),
        ("show first(2**N, 1 / x) > 0", "undefined"),
        ("show twice(lambda y: first(1, 1 / y), x) == 1", "undefined"),
        ("assume x > 0\nexample x = sq(1 + 1)\nshow first(2**N, 1 / x) > 0", "proved"),
        ("show KL(p, q, 1) >= 0 or True", "undefined"),
        ("assume all(p[j] > 0 for j in nat)\nshow KL(p, p, N) == 0", "proved"),
        ("have sq(x - 1) >= 0\nuse exp_tangent(x=sq(x))\nshow exp(sq(x)) >= 2 * x", "proved"),
        ("show sq(x) >= 0\nproof t:\nlet y = sq(sq(x))\nhave total(sq, 0) <= y\nshow", "proved"),
        ("show total(p, N) >= 0", "refuted"),
        ("let entropy = 1\nlet sq(a: real, b: real) = sq(a - b)\nshow sq(x, x) < entropy", "proved"),
    ],
)
def test_verdicts(lines, verdict):
    assert check(f"{DEFS}{HEAD}{lines}", cache=False).theorems[0].verdict == verdict


def test_the_output_has_the_defs_that_the_statement_rests_on():
    (entry,) = load([f"{DEFS}{HEAD}let c = mean(p, N)\nhave sq(x) >= 0\nshow c > entropy(p, N)"])
    heads = [line.partition("(")[0] for line in entry.definition_lines()]
    assert heads == ["def entropy", "def total", "def mean", "let c = mean"]


def test_a_def_serves_its_own_file_only():
    theory = "def c = 1\ntheory a:\nlet one = c\n"
    (entry,) = load([theory, "def c = 2\ntheorem t:\ninclude a\nshow one < c"])
    assert show(entry.statement.meaning(entry.statement.conclusion.term)) == "1 < 2"
    with pytest.raises(InputError, match="unknown name c"):
        load([theory, "theorem t:\ninclude a\nshow one < c"])
    with pytest.raises(InputError, match="another meaning in the statement"):
        load(["def c = 1\ntheorem t:\nshow c > 0", "def c = 2\nproof t:\nhave c > 1"])


DOUBLING = "def f0(x) = x\n" + "".join(f"def f{k + 1}(x) = f{k}(f{k}(x))\n" for k in range(40))


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("def f(x: real) = x", 1, "no sorts"),
        ("def f(x):\n return x", 1, "one line"),
        ("def f(x, x) = x", 1, "same name"),
        ("def f(x) = x + y", 1, "sees only its parameters"),
        ("def f(x) = g(x)\ndef g(x) = x", 1, "unknown name g"),
        ("def exp(n) = 2 * exp(n - 1)", 1, "cannot use itself"),
        ("def f(x) = x\ndef f(x) = 1", 2, "already defined on line 1"),
        ("theorem t:\nfix x: real\ndef f(y) = y\nshow f(x) > 0", 3, "outside any theorem"),
        ("theorem t:\nshow f(1) > 0\ndef f(x) = x", 2, "unknown name f"),
        ("theorem t:\nshow KL(exp, exp, 1) == 0\ndef KL(p, q, n) = 1", 3, "another meaning on line 2"),
        ("def f(x) = x\ntheorem t:\nhave f(1) > 1\nlet f(y: real) = 2\nshow 1 > 0", 4, "another meaning"),
        ("def f(x) = x\ntheorem t:\nshow f(1, 2) > 0", 3, "takes 1 argument"),
        ("def f(p) = p[0]\ntheorem t:\nshow f(1) > 0", 3, r"by the `def` at <text 1>:1: p takes no arg"),
        ("def f(n) = len(n)\ntheorem t:\nshow f(1) > 0", 3, "must be of sort H"),
        ("def f(g) = g(g)\ntheorem t:\nshow f(f) > 0", 3, "limit"),
        ("def f(a, b) = 1 + a**b\ntheorem t:\nshow f(9, 9**9) > 0", 3, "limit"),
        (f"{DOUBLING}theorem t:\nshow f40(1) > 0", 43, "limit"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_wrong_input_names_its_line_and_cause(text, line, cause):
    with pytest.raises(InputError, match=cause) as error:
        load([f"{text}\n"])
    assert error.value.line == line
