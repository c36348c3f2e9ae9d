"""A tagged theorem is a rule for those below it."""

import pytest
import regretproof
from regretproof.checking.run import load
from regretproof.errors import InputError
from regretproof.language import bundled
from regretproof.language.tags import Tag, usages
from regretproof.logic.terms import ONE, TRUE, subterms
from regretproof.prover.lemmas import Lemma, Library

DEFS = """
def softplus(x) = ln(1 + exp(x))
def wave(x) = (exp(x) - exp(-x)) / 2
def small(x) = exp(x) + x <= 1
def size(v, n) = sum(v[i]**2 for i in range(n))
"""
# Each has a tag, a lemma, and a theorem whose proof should apply it.
RULES = {
    "sign, also at a numeral": (
        "sign",
        "show x < softplus(x)",
        "show 2 * softplus(x * y) + softplus(3) > 2 * x * y + 3",
    ),
    "sign of arithmetic": ("sign", "assume 0 < x; show 0 < wave(x)", "assume y > 1; show wave(y - 1) > 0"),
    "sign of a function's def": (
        "sign",
        "show 2 * sum(p[i] for i in range(n)) - n <= size(p, n)",
        "assume sum(p[2 * i] for i in range(n)) == n; show n <= size(lambda i: p[2 * i], n)",
    ),
    "monotone": (
        "monotone",
        "assume 1 <= x <= y; show x * ln(x) <= y * ln(y)",
        "assume 2 <= x and 0 <= y; show x * ln(x) <= (x + y) * ln(x + y)",
    ),
    "rewrite under a sum": (
        "rewrite",
        "show softplus(-x) == softplus(x) - x",
        "show sum(softplus(-p[i]) - softplus(p[i]) + p[i] for i in range(n)) == 0",
    ),
    "forward from an instance": (
        "forward",
        "assume small(x); show x <= 0",
        "assume all(small(p[i]) for i in range(n)); show sum(p[i] for i in range(n)) <= 0",
    ),
    "forward from two facts": (
        "forward",
        "assume small(x) and small(y); show x + y <= 0",
        "assume small(p[0]) and small(p[1]); show p[0] + p[1] <= 0",
    ),
    "bound": ("bound", "assume 0 <= x; show x <= wave(x)", "show y * y - 1 <= wave(y * y)"),
    "intro": ("intro", "assume x <= 0; show small(x)", "show small(-y * y)"),
}


def theorem(header, lines):
    return (
        "\n    ".join(
            [f"theorem {header}:", "fix x, y: real", "fix n: nat", "fix p: nat -> real", *lines.split("; ")]
        )
        + "\n"
    )


def check(*theorems):
    return regretproof.check(DEFS + "".join(theorems), jobs=1)


@pytest.mark.parametrize("name", RULES)
def test_the_rule_is_applied_unasked(name):
    tag, lemma, claim = RULES[name]
    report = check(theorem(f"rule [{tag}]", lemma), theorem("t", claim))
    assert report.ok and "rule" in report["t"].steps[-1].lemmas


def test_a_rule_on_a_theory_takes_its_other_variables_from_the_facts():
    theory = "theory decay:\n fix c: real\n assume 0 < c < 1\n"
    theory += " rec w(t: nat): real\n  w(0) = 1\n  w(t + 1) = w(t) * c\n"
    rule = "theorem rule [sign]:\n include decay\n show all(w(t) <= 1 for t in nat) by induction\n"
    report = check(theory, rule, "theorem t:\n include decay\n fix T: nat\n show w(T) + w(2 * T) <= 2\n")
    assert report.ok and report["t"].steps[-1].lemmas == ("rule",)


def test_a_rule_that_fails_is_not_used():
    report = check(theorem("rule [sign]", "show 1 < softplus(x)"), theorem("t", "show 0 < softplus(y)"))
    assert [each.verdict for each in report] == ["refuted", "proved"]
    assert "rule" not in report["t"].steps[-1].lemmas


def test_a_rule_serves_what_is_below_it_but_not_what_it_rests_on():
    fact = "show 0 < exp(x)"
    texts = (
        theorem("a", fact),
        theorem("rule [sign]", f"use b; {fact}"),
        theorem("b", fact),
        theorem("c", fact),
    )
    assert [[rule.name for rule in entry.rules] for entry in load(["".join(texts)])] == [[], [], [], ["rule"]]


def test_rules_that_feed_themselves_come_to_an_end():
    rewrite = theorem("longer [rewrite]", "show abs(exp(x)) == abs(exp(x + 0 * abs(x)))")
    forward = theorem("further [forward]", "assume 1 <= abs(x); show 1 <= abs(2 * x)")
    assert check(rewrite, forward, theorem("t", "assume 1 <= abs(y); show 0 < abs(exp(y)) * abs(y)")).ok


@pytest.mark.parametrize(
    ("tag", "lines", "cause"),
    [
        ("sign", "assume x <= y; show exp(x) <= exp(y)", "holds all of the conclusion's variables"),
        ("monotone", "assume x <= y; show exp(x) <= exp(y) + 1", "not one function at two arguments"),
        ("monotone", "show 0 < exp(x) < exp(x) + 1", "not one comparison"),
        ("rewrite", "show x <= abs(x)", "no equation"),
        ("rewrite", "show x == ln(exp(x))", "applies no function"),
        ("rewrite", "show exp(x) == exp(x - y) * exp(y)", "y is only on the right"),
        ("rewrite", "show max(x, y) == max(y, x)", "never end"),
        ("forward", "show 0 < exp(x) and 0 < exp(y)", "hold all its variables"),
        ("intro", "assume exp(x) <= exp(y); show x <= y", "every comparison"),
        ("linear", "show exp(x + y) == exp(x) * exp(y)", "a sum of two terms"),
        ("bound", "assume x < y; show x <= y", "no term to match"),
        ("sing", "show 0 < exp(x)", "did you mean sign"),
    ],
)
def test_a_wrong_shape_is_refused_at_its_header(tag, lines, cause):
    text = "\n" + theorem(f"t [{tag}]", lines)
    with pytest.raises(InputError, match=f":2: .*{cause}"):
        load([text])


def test_an_unknown_lemma_or_variable_is_an_error():
    library = Library({"ln_one": Lemma("ln_one", (), TRUE, None)})
    assert library.apply("ln_one", None).claim is TRUE
    assert library.apply("ln_exp", None, x=ONE) is None  # as in the proof of an earlier lemma
    with pytest.raises(LookupError, match="no lemma ln_two"):
        library.apply("ln_two", None)
    with pytest.raises(LookupError, match="variables"):
        library.apply("ln_one", None, x=ONE)


def test_the_cues_of_a_standard_rule_hide_none_of_its_triggers():
    for name, (tags, operators) in bundled.standard_cues().items():
        for usage in (each for tag in tags for each in usages(Tag(tag), bundled.standard(name).statement)):
            assert not operators or operators & {term.op for term in subterms(usage.triggers[0])}, name


def test_a_line_on_logs_reads_no_lemma_on_sums():
    cues = bundled.standard_cues()
    assert cues["ln_pos"].operators == {"ln"} and cues["jensen_ln"].operators == {"sum"}
    assert cues["one_le_cosh"].operators == {"exp"} and not cues["one_div_le_one_div"].operators
