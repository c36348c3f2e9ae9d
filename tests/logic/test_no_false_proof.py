"""The whole checker, on statements that are often or always false."""

import re
from collections import Counter
from random import Random

import pytest
import regretproof
from logic.random_texts import PARTIAL, VARIABLES, drawn, theorem
from regretproof.checking.cache import Cache
from regretproof.checking.proving import Attempt, Proofs
from regretproof.checking.verdicts import unchecked
from regretproof.language import bundled
from regretproof.language.text import statement_lines
from regretproof.prover import search
from regretproof.refuter.search import Search

# Each is true for some choices of its parts and false or undefined for others.
SHAPES = [
    *("A ~ A + B**2", "abs(A) + abs(B) ~ abs(A + B)", "min(A, B) ~ max(A, B)", "A / B * B ~ A"),
    *("exp(A) ~ 1 + A", "ln(exp(A)) ~ A", "exp(ln(A)) ~ A", "sqrt(A**2) ~ A", "floor(A) ~ A", "A**N ~ 0"),
    *("sum(A for i in range(m)) ~ m * A", "sum(A for i in range(N)) ~ N * A", "A ~ B"),
    *("sum(a[i] + A for i in range(k, N)) ~ sum(a[i] for i in range(k, N))", "A * B ~ B * A"),
]
HYPOTHESES = ["True", "x > 0", "x > 0 and y > 0", "k < N and m > 0"]


def random_theorem(random):
    claim = random.choice(SHAPES).replace("~", random.choice(["<=", ">=", ">=", "==", "==", "<"]))
    for hole in "AB":
        claim = claim.replace(hole, drawn(random, PARTIAL, "R", random.choice([0, 0, 0, 1, 2])))
    return theorem(*VARIABLES, f"assume {random.choice(HYPOTHESES)}", f"show {claim}")


# For each subject: its variables, what may be assumed, the shapes of claims, and what fills $ and &.
SUBJECTS = [
    (
        "fix x, y: vec; fix A, B: mat",
        ["True", "psd(A)", "pd(A) and A <= B"],
        [
            "norm(x + y) ~ norm(x) + norm(y)",
            "inner(x, $ @ x) ~ 0",
            "$ @ & == & @ $",
            "$ <= &",
            "det($) ~ det(&)",
        ],
        ["A", "A", "B", "I", "A.T", "inv(A)", "outer(y, y)"],
    ),
    (
        "fix x, y: vec; fix f: vec -> real; fix K: vec -> bool",
        ["convex(f)", "convex(f) and smooth(f, 1)", "convex(K) and closed(K) and y in K"],
        ["f($) ~ f(&) + inner(grad(f, &), $ - &)", "f($) ~ f(&)", "norm($ - y) ~ norm(& - y)", "$ in K"],
        ["x", "x", "y", "proj(K, x)"],
    ),
    (
        "fix X, Y: random real",
        ["X >= 0", "known(X, 1)", "independent(X, Y)"],
        ["E($ * &) ~ E($) * E(&)", "E($ * &, given=1) ~ $ * E(&, given=1)", "E($) ~ E(&)", "Var($) ~ 0"],
        ["X", "X", "Y", "1 / X", "E(X, given=1)"],
    ),
    (
        "fix c: real",
        ["True", "0 < c < 1"],
        [
            "sum($ for k in nat) ~ sum(& for k in nat)",
            "converges($ for k in nat)",
            "tends_to(lambda k: $, 0)",
        ],
        ["c**k", "c**k", "c / (k + 1)", "1 / (k + 1)**2"],
    ),
]


def random_theorem_beyond_numbers(random):
    variables, hypotheses, shapes, parts = random.choice(SUBJECTS)
    claim = random.choice(shapes).replace("~", random.choice(["<=", ">=", "=="]))
    first = random.choice(parts)
    claim = claim.replace("$", first).replace("&", random.choice([first, random.choice(parts)]))
    return theorem(*variables.split("; "), f"assume {random.choice(hypotheses)}", f"show {claim}")


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("REGRETPROOF_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


@pytest.mark.parametrize(
    ("draw", "count", "least"), [(random_theorem, 150, 25), (random_theorem_beyond_numbers, 48, 6)]
)
def test_nothing_is_both_proved_and_refuted(monkeypatch, draw, count, least):
    """The checker spares the prover what is refuted. Here the prover is told nothing, and tries it all."""
    prove = search.prove
    monkeypatch.setattr(search, "prove", lambda context, claim, *_: prove(context, claim, 300))
    monkeypatch.setattr(Search, "plausible", lambda self, formula: True)
    random, proofs, seen = Random(7), Proofs(Cache()), Counter()
    for _ in range(count):
        entry = draw(random)
        claim = entry.statement.conclusion.term
        is_proved = Attempt(proofs, entry, lambda line: False).run().proves(claim)
        finding = Search(entry.statement).refute(claim, thorough=False)
        assert not (is_proved and finding.verdict), (entry.source, finding.witness)
        seen["proved" if is_proved else finding.verdict] += 1
    assert min(seen["proved"], seen["refuted"]) >= least and seen["undefined"] >= least // 3, seen


# For each bound: a piece of its conclusion, the same with a smaller constant, and a hypothesis that it needs.
BOUNDS = {
    "bushnaq_1_1": ("+ C", "+ C / 2", "out[p, z, y] == mu"),
    "bushnaq_1_2": ("+ C", "+ C / 2", "out[p, z, y] == star"),
    "bushnaq_1_3": ("+ K", "+ K / 2", "out[interpreter"),
    "bushnaq_2_1": ("+ complexity", "+ complexity / 2", "/ 2**eps"),
    "macleod_4": ("c2 * log2(M)", "c2 * log2(M) / 4", "vote[t, a] <="),
    "mixture_bound": ("- log2(prior[k])", "- 0.9 * log2(prior[k])", "== 1"),
    "garbage_bits": ("1 / 2**C", "1 / 2**(0.9 * C)", "same[p]"),
    "program_mixture_bound": ("+ C", "+ 0.9 * C", "== star[n]"),
    "network_mixture_bound": ("N * eps", "N * eps / 2", "/ 2**eps"),
    "log_loss": ("- log2(prior[k])", "- 0.9 * log2(prior[k])", "== 1"),
    "weighted_majority": ("M *", "M / 2 *", "vote[t, a] <="),
    "squared_loss": ("ln(M)", "ln(M) / 8", "0 < eta"),
    "hedge": ("ln(M)", "ln(M) / 2", "0 <= cost"),
    "perceptron": ("radius**2", "0.9 * radius**2", "<= radius**2"),
    "gradient_descent": ("(2 * eta)", "(3 * eta)", "<= G**2"),
}
CHANGES = ["flipped sign", "smaller constant", "dropped hypothesis"]


def changed(name, change):
    """The lines of the bundled theorem with one change, and without its example."""
    lines = list(statement_lines(bundled.specification()[name].statement))
    old, new, needed = BOUNDS[name]
    if change == "dropped hypothesis":
        lines.remove(next(line for line in lines if line.startswith("assume") and needed in line))
    elif change == "smaller constant":
        lines[-1] = lines[-1].replace(old, new)
    else:
        lines[-1] = re.sub("[<>]=", lambda sign: {"<=": ">=", ">=": "<="}[sign[0]], lines[-1])
    return lines


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("name", BOUNDS)
def test_a_changed_bound_has_a_counterexample(name, change):
    statement = theorem(*changed(name, change)).statement
    assert Search(statement).refute(statement.conclusion.term, thorough=True).verdict


@pytest.mark.parametrize(
    ("name", "change"), [("macleod_4", CHANGES[0]), ("mixture_bound", CHANGES[1]), ("hedge", CHANGES[2])]
)
def test_the_checker_refutes_a_changed_bound(name, change):
    text = "\n    ".join(["theorem t:", *changed(name, change)])
    result = regretproof.check(text, jobs=1)["t"]
    assert result.verdict == "refuted", result.notes


def test_each_bundled_theorem_that_needs_an_example_has_values_that_meet_its_hypotheses():
    entries = [*bundled.library().values(), *bundled.specification().values()]
    wanted = [entry for entry in entries if unchecked(entry).needs_example]
    searches = {entry.name: Search(entry.statement, entry.examples) for entry in wanted}
    assert [name for name, each in searches.items() if each.failed_examples() or not each.example()] == []
