import pytest
from regretproof import check
from regretproof.checking.run import load
from regretproof.errors import InputError
from regretproof.language.text import show

THEORIES = """\
theory size:
    fix N: nat
    assume N > 0
theory weights:
    "Positive weights."
    include size
    fix w: nat -> real
    assume all(w[i] > 0 for i in range(N))
    let total = sum(w[i] for i in range(N))
theory powers:
    include size
    rec twice(n: nat): int
        twice(0) = N
        twice(n + 1) = 2 * twice(n)
"""
THEOREM = "theorem t:\n include weights, powers\n include size\n show total > 0 and twice(1) > N\n"


def write(folder, **files):
    for name, text in files.items():
        file = folder / f"{name.replace('__', '/')}.thm"
        file.parent.mkdir(exist_ok=True)
        file.write_text(text)


def test_a_theory_that_arrives_by_several_ways_counts_once():
    (entry,) = load([THEORIES + THEOREM])
    assert [variable.name for variable in entry.statement.variables] == ["N", "w"]
    assert [(claim.line, claim.origin.theory, claim.origin.line) for claim in entry.statement.hypotheses] == [
        (16, "size", 3),
        (16, "weights", 8),
    ]
    assert entry.includes == ("size", "weights", "powers")
    assert entry.definition_lines()[:2] == [
        "let total = sum(w[i] for i in range(N))",
        "rec twice(n: nat): int",
    ]
    assert check(THEOREM + THEORIES, cache=False).theorems[0].verdict == "proved"


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (
            "theorem t:\nfix N: nat\ninclude weights\nshow N > 0",
            3,
            "weights declares N on .*:2, .* on line 2",
        ),
        ("theorem t:\ninclude weights\nlet total = 1\nshow N > 0", 3, "already declared on .*:9"),
        ("theory a:\nfix N: nat\ntheory b:\ninclude a\ninclude size", 5, "keep one"),
        ("theory a:\ninclude a", 2, "circle: a includes a"),
        ("theory a:\ninclude b\ntheory b:\ninclude a", 2, "circle: b includes a includes b"),
        ("theorem t:\ninclude weight\nshow 1 > 0", 2, "did you mean weights"),
        ("theorem t:\ninclude\nshow 1 > 0", 2, "include NAME"),
        ("theorem t:\nfix x: real\ninclude a\nshow x > 0\ntheory a:\nassume x > 0", 6, "unknown name x"),
        ("theory a:\nfix x: real\nshow x > 0", 3, "holds only"),
        ("theory a:\nfix x: real\ntheory a:\nfix y: real", 3, "already stated"),
        ("theorem t:\nshow 1 > 0\ninclude size", 3, "ends on line 2"),
        ("theorem t:\nhave 1 > 0:\n include size\nshow 1 > 0", 3, "whole theorem"),
        ("theorem t:\nshow 1 > 0\nproof t:\ninclude size", 4, "belongs in the theorem"),
        ("theorem t:\nuse size\nshow 1 > 0", 2, "no theorem is named size"),
        (
            "theorem t:\nhave abs(-1) < 0\ninclude a\nshow 1 > 0\ntheory a:\nlet abs(x: real) = x",
            6,
            "meaning",
        ),
        ("theory a:\nfix ϵ: real\ntheorem t:\ninclude a\nshow ε > 0", 5, "one name"),
    ],
)
def test_a_fault_is_reported_where_it_can_be_mended(tmp_path, text, line, cause):
    write(tmp_path, main=text, shared=THEORIES)
    with pytest.raises(InputError, match=cause) as error:
        load([tmp_path])
    assert (error.value.file.name, error.value.line) == ("main.thm", line)


def test_a_fault_in_a_theory_names_that_file(tmp_path):
    write(tmp_path, main=THEOREM, shared=THEORIES.replace("N > 0", "M > 0"))
    with pytest.raises(InputError, match=r"shared\.thm:3: unknown name M"):
        load([tmp_path])


def test_theories_alone_are_nothing_to_check():
    with pytest.raises(InputError, match="holds no theorem"):
        load([THEORIES])


def test_the_nearest_theory_is_meant_and_none_is_guessed(tmp_path):
    theory, theorem = "theory a:\nlet c = {}\n", "theorem t:\ninclude a\nshow c > 0\n"
    write(tmp_path, one__a=theory.format(1), one__t=theorem, two__a=theory.format(2))
    write(tmp_path, two__t=theorem + theory.format(3))
    assert [entry.definition_lines() for entry in load([tmp_path])] == [["let c = 1"], ["let c = 3"]]
    write(tmp_path, t=theorem)
    with pytest.raises(InputError, match="stated in both"):
        load([tmp_path])


def test_a_bundled_theory_never_stands_in_for_the_users_own(tmp_path):
    write(tmp_path, main="theorem t:\ninclude weighted_majority\nshow lam > 1")
    assert len(load([tmp_path])[0].statement.hypotheses) == 3
    write(tmp_path, theories__mine="theory weighted_majority:\nfix lam: real")
    assert load([tmp_path])[0].statement.hypotheses == ()
    with pytest.raises(InputError, match=r"mine\.thm, which is not being checked"):
        load([tmp_path / "main.thm"])


@pytest.mark.parametrize("place", ["mine", "theories__mine", "paper__setting__mine"])
def test_nor_for_one_in_a_folder_nearby(tmp_path, place):
    write(tmp_path, paper__main="theorem t:\ninclude weighted_majority\nshow lam > 1")
    write(tmp_path, **{place: "theory weighted_majority:\nfix lam: real"})
    with pytest.raises(InputError, match=r"mine\.thm, which is not being checked"):
        load([tmp_path / "paper" / "main.thm"])


def test_a_changed_theory_changes_the_verdict_and_the_source(tmp_path):
    found = {}
    for sign in (">", ">="):
        write(tmp_path, main=THEOREM, shared=THEORIES.replace("w[i] > 0", f"w[i] {sign} 0"))
        found[load([tmp_path])[0].source] = check(tmp_path).theorems[0].verdict
    assert list(found.values()) == ["proved", "refuted"]


def test_the_new_keywords_still_serve_as_names():
    text = "theorem t:\nrec theory(n: nat)\ntheory(0) = 1\ntheory(n + 1) = 2\n"
    text += "let include = 1\nshow theory(0) == include"
    assert show(load([text])[0].statement.conclusion.term) == "theory[0] == include"


@pytest.mark.parametrize(
    ("name", "use"), [("entropy(p, n)", "entropy(p, 0)"), ("sigmoid(x)", "sigmoid(p[0])")]
)
def test_nothing_bundled_stands_in_for_a_def_beside_an_included_theory(tmp_path, name, use):
    own, theorem = f"def {name} = 5\n", f"theorem t:\ninclude a\nshow {use} < 1"
    write(tmp_path, main=theorem, shared=f"{own}theory a:\nfix p: nat -> real")
    with pytest.raises(InputError, match=r"main\.thm:3: .*shared\.thm:1 serves only that file"):
        load([tmp_path])
    write(tmp_path, main=own + theorem)
    assert load([tmp_path])[0].definition_lines() == [own.strip()]


def test_a_def_does_not_rename_what_a_def_above_it_calls():
    with pytest.raises(InputError, match=":2: abs already has another meaning on line 1"):
        load(["def size(x) = abs(x)\ndef abs(x) = -1\ntheorem t:\nshow size(1) > 0"])


def test_the_statement_says_which_of_two_defs_of_one_name_a_line_means(tmp_path):
    shared = "def m(x) = x + 1\ntheory a:\nfix x: real\nassume m(x) > 1"
    write(tmp_path, main="def m(x) = x - 1\ntheorem t:\ninclude a\nshow m(x) > -2", shared=shared)
    assert load([tmp_path])[0].definition_lines() == [
        "def m(x) = x - 1  # only on line 4",
        "def m(x) = x + 1  # only in the theory a",
    ]
