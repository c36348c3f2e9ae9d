import re
from contextlib import suppress
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from regretproof.checking.run import load
from regretproof.errors import InputError
from regretproof.language.syntax import Calc, nested
from regretproof.language.text import show

CLEAN = """\
theorem sample:
    "A summary # with a hash."
    fix N, k: nat
    fix eta: real
    fix p: nat -> real
    let mass(n: nat) = sum(p[i] for i in range(n) if i != k)
    rec w(n: nat): real
        w(0) = 1
        w(n + 1) = w(n) * exp(-eta * p[n])
    assume eta > 0 and k < N  # a comment
    example N = 2, k = 0, eta = 1/2, p = [1, 2]
    use exp_tangent(x=eta)
    have all(w(n) > 0 for n in nat) by induction
    calc mass(N) - eta**(2)
        <= max(mass(N),
               0.5)
        >= -1
    show w(N) >= 0
"""


def meaning(entry):
    lines = [step.links if isinstance(step, Calc) else type(step) for step, _ in nested(entry.steps)]
    return entry.statement, entry.summary, lines, [example.values for example in entry.examples]


def claim(text, head="fix x, y: real\nfix N: nat\nfix p: nat -> real"):
    return load([f"theorem t:\n{head}\nshow {text}"])[0].statement.conclusion.term


def pasted(text):
    signs = {"<=": "≤", ">=": "≥", "!=": "≠", "->": "→", "**(2)": "²", " * ": " · ", "-": "−", ": nat": ": ℕ"}
    return re.sub("|".join(map(re.escape, signs)), lambda sign: signs[sign[0]], text)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("    ", "\t"),
        lambda text: text.replace("    ", "\u00a0"),
        lambda text: text.replace(" = ", "\f=\v").replace("fix ", "fix\u2028"),
        lambda text: text.replace("    ", ""),
        lambda text: text.replace("\n", "  \n").rstrip(),
        lambda text: text.replace("    calc", "   calc").replace("    assume", "          assume"),
        lambda text: text.replace("theorem", "Theorem").replace("show", "SHOW").replace("real", "Real"),
        lambda text: text.replace('"A', "“A").replace('."', ".”"),
        pasted,
    ],
)
def test_a_file_as_people_save_it_means_the_same(tmp_path, saved):
    (tmp_path / "a.thm").write_bytes(saved(CLEAN).encode())
    assert meaning(load([tmp_path])[0]) == meaning(load([CLEAN])[0])


def test_tags_come_from_the_theorem_and_from_its_proof():
    text = "theorem t [ sign ]:\nfix x: real\nshow exp(x) > 0\ntheorem u:\nfix x: real\nshow exp(x) > 0\n"
    assert [(entry.name, entry.tags) for entry in load([text])] == [("t", ("sign",)), ("u", ())]
    assert load([text + "proof u[Sign, sign]:\nshow"])[1].tags == ("sign",)


def test_example_none_is_kept():
    entries = load(
        [f"theorem t:\nfix none: real\nexample {rest}\nshow 1 > 0" for rest in ("None", "none = 1")]
    )
    assert [(entry.example_none, len(entry.examples)) for entry in entries] == [(True, 0), (False, 1)]


def test_an_indented_show_still_ends_the_theorem():
    (entry,) = load(["theorem t:\n have 1 > 0\n     show 2 > 0"])
    assert show(entry.statement.conclusion.term) == "2 > 0"


def test_numbers_are_exact_and_greek_names_are_names():
    assert claim("η == 0.1", "fix η: real").args[1].data == Fraction(1, 10)
    assert claim("x == 1e-3").args[1].data == Fraction(1, 1000)
    assert claim("p[N] > 0") is claim("p(N) > 0")


def test_superscripts_and_accents_are_read_as_meant():
    assert claim("−x²·y⁻¹ ≤ 2**x² + (x²)³") is claim("-(x**2) * y**(-1) <= 2**(x**2) + (x**2)**3")
    assert show(claim("p̂ > x̄", "fix x̄: real\nlet p̂ = 1")) == "p̂ > x̄"
    assert claim("x\u2009>\u200e\u2060 0") is claim("x > 0")


def test_use_takes_its_own_file_first_and_refuses_to_guess_between_others():
    lemma, user = "theorem a:\n show 1 > 0\n", "theorem b:\n use a\n show 1 > 0\n"
    own, entry, _ = load([lemma + user, lemma])
    assert entry.uses[0].lemma is own
    with pytest.raises(InputError, match="stated in both"):
        load([lemma, lemma.replace("1", "2"), user])


def test_use_takes_the_copy_in_its_own_folder_or_any_of_equal_copies(tmp_path):
    for name, bound in {"one/lemma": 1, "two/lemma": 2, "two/copy": 2}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / f"{name}.thm").write_text(f"theorem a:\n show {bound} > 0")
        (tmp_path / name).with_name("main.thm").write_text("theorem b:\n use a\n show 1 > 0")
    used = [use.lemma.statement.conclusion.term for entry in load([tmp_path]) for use in entry.uses]
    assert list(map(show, used)) == ["1 > 0", "2 > 0"]


@pytest.mark.parametrize(
    ("lines", "conclusion"),
    [
        (
            "fix ν, v, ρ, p, α, a, ο, o: real\nshow ν + ρ + α + ο == v + p + a + o",
            "ν + ρ + α + ο == v + p + a + o",
        ),
        (
            "fix o: real\nshow sum(o for ο in range(2) if ο > 0) == o",
            "sum(o for ο in range(2) if ο > 0) == o",
        ),
        ('"\u2067שלום\u2069, 定理\u2028two"\u200b\nshow x > 0 # \u202bمرحبا\u202c\x85 so\v', "x > 0"),
        ("show\u00a0x\u200d\ufe0e\u200c > \u202a0\u202c\u2028", "x > 0"),
        ("show 0 <= (x > 0) == 1", "0 <= (1 if x > 0 else 0) and (1 if x > 0 else 0) == 1"),
        ("show min(x, 1, 00) <= 0", "min(min(x, 1), 0) <= 0"),
        ("calc x\n <= 1\nfix y: real\n <= y\nexample x = 0\n < 3", "x < 3"),
        ("calc x\n <= 1\n assume x < 0\n < 2", "x < 2"),
        ("calc (x\n > 0)\n == (0 < x)", "(1 if x > 0 else 0) == (1 if 0 < x else 0)"),
        ("show x > 0\nexample x = 1", "x > 0"),
        ("show x > 0:\n let y = x\n have y > 0", "x > 0"),
        ("have y > 0\nlet y = 1\nassume x > y\nshow x > 0", "x > 0"),
        (
            "let max = max(x, 1)\nlet sum(n: nat) = sum(x for i in range(n))\nshow max > sum(1)",
            "max > sum[1]",
        ),
        ("let abs(y: real) = y\nshow abs(x) == x", "abs(x) == x"),
        ("fix y, z: real\nshow x == y == z <= 1", "x == y and y == z and z <= 1"),
        ("show x == 0 or (x > 0) == (1 / x > 0)", "x == 0 or ((x > 0) == (1 / x > 0))"),
        ("show 0 < x == 1", "0 < x and x == 1"),
        (
            "show max(0,5) > max(1,2,3) + min(0,1-x,x)",
            "max(0, 5) > max(max(1, 2), 3) + min(min(0, 1 - x), x)",
        ),
        ('"""See\nProof sketch:\nwe\nshow that x > 0."""\nshow x > 0', "x > 0"),
        ('show x > 0\n"""\ntheorem u:\n show 1 > 2\n"""', "x > 0"),
        ("show x > 0\n# theorem u:\n#  show 1 > 2", "x > 0"),
        ("rec s(t: nat)\ns(0) = x\ns(n + 1) = s(n) + n\nshow s(1) == x", "s[1] == x"),
        ("have all(i >= 0 for i in nat):\n let f(i: nat) = i + x\nshow x > 0", "x > 0"),
    ],
)
def test_odd_text_with_one_meaning_is_read(lines, conclusion):
    (entry,) = load([f"theorem t:\nfix x: real\n{lines}"])
    assert show(entry.statement.conclusion.term) == conclusion


def test_an_induction_on_histories_hides_no_name():
    text = "theorem t:\nfix label: nat\nshow all(len(h) >= 0 for h in H) by induction:\n have label >= 0"
    (entry,) = load([text])
    assert entry.steps[0].steps[0].claim.term.symbols == set(entry.statement.variables)


def test_the_definitions_that_a_statement_rests_on_are_given_as_written():
    text = CLEAN.replace("    show w(N)", "    let  c = (0.5 +\n w(N))  # so\n    show c")
    assert load([text])[0].definition_lines() == [
        "rec w(n: nat): real",
        "    w(0) = 1",
        "    w(n + 1) = w(n) * exp(-eta * p[n])",
        "let c = (0.5 + w(N))",
    ]


def test_a_name_in_a_file_beside_is_not_taken_for_the_bundled_one(tmp_path):
    (tmp_path / "main.thm").write_text("theorem b:\n use hedge\n show 1 > 0")
    assert load([tmp_path / "main.thm"])[0].uses[0].lemma.file.name == "experts.thm"
    (tmp_path / "mine.thm").write_text("theorem hedge:\n show 1 > 2")
    with pytest.raises(InputError, match=r"mine\.thm, which is not being checked"):
        load([tmp_path / "main.thm"])
    main, mine = load([tmp_path])
    assert main.uses[0].lemma is mine


@pytest.mark.parametrize(
    ("lines", "line", "cause"),
    [
        ("show x^2 >= 0", 3, r"write \*\*"),
        ("show log(x) < x", 3, "ln or log2"),
        ("fix lambda: real\nshow x > 0", 3, "lam or λ"),
        ("show lambda * x > 0", 3, "lam or λ"),
        ("fix ϵ, ε: real\nshow ϵ == ε", 3, "one name"),
        ("fix ϵ: real\nshow ϵ == ϵ\nproof t:\nhave ε > 0", 6, "one name"),
        ("show 2x > 0", 3, r"needs its \*"),
        ("show |x| >= 0", 3, "abs"),
        ("show x = x", 3, "=="),
        ("assume x > 0, x < 1\nshow x > 0", 3, "`and`"),
        ("show (x >\n z)", 4, "unknown name z"),
        ("show (x > 0", 3, "never closed"),
        ("show x + 1", 3, "must be a condition"),
        ("fix p: nat -> real\nshow p[x] > 0", 4, "must be an integer"),
        ("show __import__('os').system('true') == 0", 3, "not a function|not part"),
        ("show x.real > 0", 3, "not part of the language"),
        ("asume x > 0\nshow x > 0", 3, "did you mean assume"),
        ("assume x > 0", 1, "claims nothing"),
        ("show x > 0\nshow x > 1", 4, "ends a theorem"),
        ("use ln_mull\nshow x > 0", 3, "did you mean ln_mul"),
        ("use exp_tangent(x=1, x=2)\nshow x > 0", 3, "each name once"),
        ("example x = 1, x = 2\nshow x > 0", 3, "each name once"),
        ("show x > 0\ntheorem t:\nshow 1 > 0", 4, "already stated"),
        ("show x > 0\nproof t:\nassume x > 0", 5, "belongs in the theorem"),
        ("show x > 0\nproof t:\nshow x >= x", 5, "not the conclusion"),
        ("show x > 0\nproof u:\nhave x > 0", 4, "not stated"),
        ("rec f(n: nat)\nf(0) = 0\nf(n + 1) = f(n + 1) + 1\nshow x > 0", 3, "only at n"),
        ("rec f(n: nat)\nf(0) = 0\nf(n) = f(n) + 1\nshow x > 0", 5, "exactly one argument"),
        (
            "rec f(n: nat)\nf(0) = 0\nf(n + 1) = 0\nrec f(n: nat)\nf(0) = 7\nf(n + 1) = 0",
            6,
            "already declared",
        ),
        ("fix b: bool\nshow b == x > 0", 4, "in brackets"),
        ("show \u00adx < 0", 3, "SOFT HYPHEN"),
        ("show x²**3 >= 0", 3, "needs brackets"),
        ("show (x²\n **3 >= 0)", 3, "needs brackets"),
        ("show x² ³ >= 0", 3, "needs brackets"),
        ("show max(x, 0)(x + 1) >= 0", 3, r"max\(x, 0\)` is not a function; a product"),
        ("show min(x, 1,000) <= 0", 3, "does not join digits"),
        ("show x + 1) > (x", 3, "no partner"),
        ("have implies(x > 0, x >= 0):\n have 1 > 0\n assume x > 0\nshow x > 0", 5, "whole theorem"),
        ("calc x <= x\nassume 0 <= x\n <= 1", 5, "put it in brackets"),
        ("calc (x + 1\n <= x)\n <= 1", 3, "counts as 0 or 1"),
        ('"""Open.\nshow 1 > 2\ntheorem u:\n"""Closed."""\nshow 2 > 1', 3, "closing quote"),
        ("fix f: (nat -> real) -> real\nshow x > 0", 3, "cannot take or give a function"),
        ("show x > 0 # fine\u2028assume x > 1", 3, "U.2028"),
        ("show x > \u202e 0", 3, "U.202E"),
        ("show all(x > 0 for x\u3164 in real)", 3, "invisible U.3164"),
        ("show \u0445 > 0", 3, "looks like it"),
        ("have implies(x > 0, x >= 0)\n assume x > 0\nshow x > 0", 4, "whole theorem"),
        ("have x > 0:\n show x > 0\n  assume x > 0\nshow x > 0", 5, "whole theorem"),
        ("calc 1 < x and x < 0\n <= 1", 3, "counts as 0 or 1"),
        ("calc (x + 1 <=\n x)\n <= 1", 3, "counts as 0 or 1"),
        ("calc (x + 1\n <= x)", 3, "counts as 0 or 1"),
        ("fix b: bool\ncalc sum(b == x > i for i in range(2)) >= 0", 4, "in brackets"),
        ("fix f: real -> real\ncalc f(x=1) = f(1)", 4, "write ==|not part"),
        ("have all(x * x >= 0 for x in real):\n have True:\n  let y = x\nshow 1 > 0", 5, "x of line 3"),
        ("show 1 > 0\nproof t:\nhave all(True for x in real):\n let y = x", 6, "x of line 5"),
        ("show all(x > 0 for \u0445 in real)", 3, "one name"),
        (r"show \frac{x}{2} \leq |x|^2", 3, r"a / b.*write <=.*abs.*write \*\*"),
        ("let x' = x\nshow x > 0", 3, "cannot be a name"),
        ("fix n: nat\nshow xⁿ > 0", 4, r"write x\*\*n"),
        ("fix n: nat\nshow nx > 0", 4, r"write n \* x"),
        ("fix t: nat\nfix p: nat -> real\nshow p_t > 0", 5, r"write p\[t\]"),
        ("show x x > 0", 3, r"needs its \*"),
        ("show ln x > 0", 3, r"ln\(x\)"),
        ("show math.exp(x) > 0", 3, "write exp alone"),
        ("show x > i for i in range(3)", 3, r"put all"),
        ("% a remark\nshow x > 0", 3, "starts with #"),
        ("show x > 0\nlemma u:\nshow 1 > 0", 4, "write `theorem`"),
        ("show x > 0\ntheorem u [sing]:\nshow 1 > 0", 4, "not a tag"),
        ("show x > 0\ntheorem u [sign forward]:\nshow 1 > 0", 4, "TAG, TAG"),
        ("show x > 0\nerratum u [sign]:\nshow 1 > 0", 4, "takes no tags"),
        ("example none\nexample x = 1\nshow x > 0", 4, "delete one"),
        ("show x > 0\n assume x > 1", 4, "ends on line 3"),
        ("calc x\n > 0\nassume x > 1", 5, "ends on line 4"),
        ("show x > 0:\n have 1 > 0\nassume x > 1", 5, "ends on line 3"),
        ("show x > 0:\nassume x > 1\n calc x > 0", 4, "ends on line 3"),
        ("show y > 0\nfix y: nat", 4, "ends on line 3"),
        ("show y > 0:\n let y = 1\n have 1 > 0", 4, "ends on line 3"),
        ("show exp(0) == 0\nrec exp(n: nat)\nexp(0) = 0\nexp(n + 1) = 0", 4, "ends on line 3"),
        ("calc x > 0\n# theorem u:\nassume x > 1\nshow x > 1", 5, "line 4 is a comment"),
        ("have abs(x) == x\nlet abs(y: real) = y\nshow x == x", 4, "another meaning on line 3"),
        ("assume ln(x) > 0\nfix ln: real -> real\nshow ln(x) > 0", 4, "another meaning on line 3"),
        ("let exp(n: nat) = 2 * exp(n - 1)\nshow x > 0", 3, "another meaning on line 3"),
        ("show abs(x) == x\nproof t:\nlet abs(y: real) = y", 5, "another meaning on line 3"),
        ("show x > 0\nproof t:\nlet x = 1", 5, "already declared"),
        ("fix nil: H\nrec f(h: H)\nf(nil) = 0\nf(ext(h, y)) = 0\nshow x > 0", 5, "built-in nil"),
        ("assume x >= 0 == -x <= 0\nshow x > 0", 3, "two ways"),
        ("show x < 1 != x >= 1", 3, "two ways"),
        ("show x <= x**2 == exp(x) <= exp(x**2)", 3, "two ways"),
        ("show x == 0 == -x == 0", 3, "two ways"),
        ("show (x > 0) or (x < 0) == (x != 1)", 3, "two ways"),
        ("fix p, q: bool\nshow p == q or p", 4, "two ways"),
        ("show x > 0 == True", 3, "two ways"),
        ("show max(x, 0,5) >= 1", 3, "does not join digits"),
        ("show max(x,-1,500) >= 1", 3, "does not join digits"),
        ("show min(0,5 * x, 1) <= 0", 3, "does not join digits"),
        ("calc (x + 5 <= x)\n <= x**2 + 1", 3, "counts as 0 or 1"),
        ("calc -1\n <= (x + 5 <= x)", 4, "counts as 0 or 1"),
        ("calc not x < 0\n <= 1", 3, "counts as 0 or 1"),
        ('"""Open.\nshow 1 > 2\ntheorem u:\n"""#2"""\nshow 2 > 1', 3, "left open"),
        (" '''Open.\nshow 1 > 2\ntheorem u:\n Not opened.'''\nshow 2 > 1", 3, "left open"),
        ("rec s(x: nat)\ns(0) = 0\ns(n + 1) = s(n) + x\nshow x > 0", 5, "argument 1"),
        ("rec s(x: nat)\ns(0) = x\ns(x + 1) = 0\nshow x > 0", 4, "argument 1"),
        ("rec s(t: nat, i: nat)\ns(i, 0) = i\ns(i, t + 1) = 0\nshow x > 0", 4, "keep it there"),
        ("let y = y + 1\nshow y > 0", 3, "unknown name y"),
    ],
)
def test_wrong_input_names_its_line_and_cause(lines, line, cause):
    with pytest.raises(InputError, match=cause) as error:
        load([f"theorem t:\nfix x: real\n{lines}"])
    assert error.value.line == line


def doubling(count):
    return (
        "let a0 = x\n" + "".join(f"let a{k + 1} = a{k} + a{k}\n" for k in range(count)) + f"show a{count} > 0"
    )


OVERSIZED = {
    "tower": "show 9**9**9**9 > 0",
    "exponent": "show 1e999999999 > 0",
    "digits": f"show {'9' * 20_000} > 0",
    "brackets": f"show {'(' * 5000}x{')' * 5000} > 0",
    "signs": f"show {'-' * 5000}x > 0",
    "sum": f"show {'x + ' * 5000}x > 0",
    "arguments": f"show min({'x, ' * 5000}x) > 0",
    "clauses": f"show all(x > 0 {'for i in nat ' * 1000})",
    "comparisons": f"show {'0 < (' * 60}x{') < 1' * 60}",
    "line": f"show {'x > 0 and ' * 6000}True",
    "names": f"fix {', '.join(f'v{k}' for k in range(2000))}: real",
    "definitions": doubling(100),
    "unfolded": "let a0 = x\n"
    + "".join(f"let a{k + 1} = a{k}{' + 1' * 100}\n" for k in range(12))
    + "show a12 > 0",
    "proof": "".join(f"{' ' * depth}have x > 0:\n" for depth in range(300)) + "show x > 0",
}


@pytest.mark.parametrize("name", OVERSIZED)
def test_input_past_a_limit_is_refused(name):
    with pytest.raises(InputError, match="limit"):
        load([f"theorem t:\nfix x: real\n{OVERSIZED[name]}"])


@pytest.mark.parametrize("content", [b"", b"# nothing\n\n", b'"A title"\n', "theorem t:".encode("utf-16")])
def test_a_file_with_no_theorem_is_an_error(tmp_path, content):
    (tmp_path / "a.thm").write_bytes(content)
    with pytest.raises(InputError, match=r"no theorem|UTF-8"):
        load([tmp_path / "a.thm"])


def test_a_folder_is_searched_but_not_its_hidden_parts(tmp_path):
    for name in (".venv/a.thm", "env/site-packages/a.thm", ".#a.thm"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(CLEAN)
    with pytest.raises(InputError, match=r"no \.thm file"):
        load([tmp_path])
    (tmp_path / "env" / "B.THM").write_text(CLEAN)
    assert len(load([tmp_path, tmp_path / "env" / "B.THM"])) == 1


def test_linked_folders_are_searched_once(tmp_path):
    for name in ("paper/own/a.thm", "lemmas/b.thm"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(CLEAN)
    for link, target in {
        "paper/lemmas": "lemmas",
        "paper/alias": "paper/own",
        "lemmas/back": "paper",
    }.items():
        (tmp_path / link).symlink_to(tmp_path / target)
    found = [entry.file.relative_to(tmp_path).as_posix() for entry in load([tmp_path / "paper"])]
    assert found == ["paper/own/a.thm", "paper/lemmas/b.thm"]


@pytest.mark.parametrize(
    "content", [b"", b"\\contentsline {theorem}{{Th\xe9or\xe8me}{1}{}}{1}{theorem.1}%\n"]
)
def test_what_latex_wrote_is_passed_over_unless_it_is_named(tmp_path, content):
    (tmp_path / "main.thm").write_bytes(content)
    (tmp_path / "bound.thm").write_text(CLEAN)
    assert len(load([tmp_path])) == 1
    with pytest.raises(InputError, match="no theorem"):
        load([tmp_path, tmp_path / "main.thm"])
    for own in (CLEAN, "lemma a:\n show 1 == 2", "theorem my bound:\n calc 1 == 2"):
        (tmp_path / "main.thm").write_text("\\section{Bounds}\n" + own)
        with pytest.raises(InputError, match="expected `theorem"):
            load([tmp_path])


@pytest.mark.parametrize(
    "text",
    [
        "-x**2 + (-x)**2 - (y - x) / (x * y) > 2**(-N)",
        "x - (y + 1) * -x != x / (y / 2) % 3",
        "not (x > 0 or y > 0) and (x if y > 0 else 1) < 2",
        "all(any(p[i] > p[j] for j in range(i)) for i in range(1, N) if i != 3)",
        "max(p[i] for i in range(N) if p[i] < x) <= sum(p[i] for i in range(N) if p[i] > 0)",
        "sum(p[i] for i in range(N) if i > 1 for j in range(i) for k in range(j, N) if j > 0) > 0",
        "x * (-2 * y) / (-3 * x) == (x**y)**2",
    ],
)
def test_a_printed_term_reads_back_as_itself(text):
    assert claim(show(claim(text))) is claim(text)


RICH = (
    CLEAN
    + """
theorem histories:
    fix mu: H, nat -> real
    fix f: W -> real bounded
    fix h: H
    rec g(h: H, w: W): real bounded
        g(nil, w) = f(w)
        g(ext(h, y), w) = g(h, w) * mu(h, y)
    example (h = [0, 1], mu = lambda h, y: 1/2, f = [1, 2], E = [1/2, 1/2])
    show expect(E(g(k, w) for w in W) for k in paths(mu, 2, len(h[:1]))) >= h[0]
proof histories:
    let c = 2
    have all(len(k) >= 0 for k in H) by induction on k with y:
        use sample(p=lambda i: i, eta=c)
        have len(k) >= 0
    show
"""
)
TOKENS = re.findall(r"\w+|\s+|\*\*|[<>=!]=|.", RICH)
ODD = [
    "\0",
    "\\",
    '"""',
    "{",
    "}",
    "1j",
    "...",
    "None",
    "*",
    ":=",
    "@",
    "\ud800",
    "\x0b",
    "bool",
    "int",
    "is",
]
EDITS = st.tuples(
    st.integers(0, len(TOKENS) - 1), st.integers(0, 3), st.sampled_from(["", *sorted(set(TOKENS)), *ODD])
)


def test_the_text_that_is_mutated_is_valid():
    assert [entry.name for entry in load([RICH])] == ["sample", "histories"]


@settings(max_examples=400)
@given(st.lists(EDITS, min_size=1, max_size=3))
def test_a_mutated_file_is_read_or_refused_with_a_message(edits):
    tokens = list(TOKENS)
    for place, length, token in edits:
        tokens[place : place + length] = [token]
    with suppress(InputError):
        assert load(["".join(tokens)])
