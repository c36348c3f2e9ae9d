"""sinh, cosh and sigmoid have only their rows in the table of operators, and work in every command."""

import pytest
from latex2mathml.converter import convert
from logic.random_texts import theorem
from regretproof import check, fuzz
from regretproof.language.latex import latex

TRUE = [
    "show cosh(x) >= 1 and cosh(x) <= exp(x**2 / 2)",
    "show 0 < sigmoid(x) < 1 and sigmoid(-x) == 1 - sigmoid(x)",
    "assume x < y; show sinh(x) < sinh(y) and sigmoid(2 * x) < sigmoid(2 * y)",
    "assume 0 <= x <= y; show cosh(x) <= cosh(y)",
    "assume sigmoid(x) <= sigmoid(y); show x <= y",
    "assume sinh(x) == 2 and cosh(y) == 3; show sinh(x) < cosh(y)",
    # A declared name keeps the meaning that it is given.
    "let sigmoid(u: real) = u + 2; show sigmoid(0) == 2",
    "fix sinh: real -> real; assume sinh(0) == 5; show sinh(0) > 4",
]
FALSE = [
    "show cosh(x) <= exp(x**2 / 3)",
    "show sigmoid(x) <= 0.999",
    "show x <= sinh(x)",
    "fix cosh: real; show cosh >= 1",
    "let sigmoid(u: real) = u; show 0 < sigmoid(x)",
]


def text_of(name, lines):
    return f"theorem {name}:\n" + "".join(f"    {line}\n" for line in lines.split("; "))


def test_they_are_proved_and_refuted():
    texts = [text_of(f"t{n}", f"fix x, y: real; {lines}") for n, lines in enumerate(TRUE + FALSE)]
    found = [(each.verdict, each.ok) for each in check("".join(texts), cache=False, jobs=1).theorems]
    assert found == [("proved", True)] * len(TRUE) + [("refuted", False)] * len(FALSE)


def test_they_are_typeset():
    term = theorem("fix x: real", "show sinh(x) + cosh(x) > sigmoid(x)").statement.conclusion.term
    assert all(f">{name}<" in convert(latex(term)) for name in ("sinh", "cosh", "sigmoid"))


class AlwaysZero:
    def __init__(self, n_experts):
        pass

    def predict(self, advice):
        return 0

    def update(self, advice, label):
        pass


@pytest.mark.parametrize(
    ("bound", "verdict"),
    [("ln(2 * cosh(T)) + sigmoid(T)", "not-found"), ("T * sigmoid(2) + sinh(1)", "violated")],
)
def test_they_are_fuzzed(tmp_path, bound, verdict):
    lines = "fix T: nat; fix advice: nat, nat -> int; fix label, prediction: nat -> int; "
    lines += "show sum(1 for t in range(T) if prediction[t] != label[t]) <= "
    (tmp_path / "b.thm").write_text(text_of("b", lines + bound))
    assert fuzz(AlwaysZero, bound=f"{tmp_path / 'b.thm'}:b", examples=30, seed=1).verdict == verdict
