import re
from contextlib import suppress
from pathlib import Path
from random import Random

import pytest
from logic.total_model import PRIOR, SAMPLES, random_values, value_of
from regretproof.evaluation.evaluator import Evaluator
from regretproof.evaluation.outcomes import Undefined
from regretproof.evaluation.values import Table
from regretproof.logic import kernel
from regretproof.logic.axioms import AXIOMS, scalars
from regretproof.logic.statements import Claim, Statement
from regretproof.logic.terms import HISTORY, INT, TRUE, conjunction, implies, make, negation

TRIALS = 150


def as_table(symbol, function):
    """The evaluator settles a quantifier over all integers or histories only for a finite table."""
    if symbol.domain not in ((INT,), (HISTORY,)):
        return function
    points = SAMPLES[symbol.domain[0]]
    return Table({(point,): function(point) for point in points}, function(points[-1]))


def by_the_evaluator(claim, values):
    tables = {symbol: as_table(symbol, value) for symbol, value in values.items()}
    with suppress(Undefined):
        return Evaluator(Statement(tuple(values), (), (), Claim(claim, 1)), tables, PRIOR).truth(claim)


def truths(claim, judge, trials=TRIALS):
    random = Random(0)
    return (judge(claim, random_values(claim.symbols, random)) for _ in range(trials))


def parts(axiom):
    guard, conclusion = axiom.args if axiom.op == "implies" else (TRUE, axiom)
    return guard.args if guard.op == "and" else (guard,), conclusion


# The evaluator gives no value to a label past the end of a history.
CASES = [(name, judge) for name in scalars.AXIOMS for judge in (value_of, by_the_evaluator)]
CASES.remove(("at_nil", by_the_evaluator))


@pytest.mark.parametrize(("name", "judge"), CASES)
def test_an_axiom_holds_and_its_opposite_does_not(name, judge):
    trials = TRIALS // 4 if name == "history_induction" else TRIALS
    assert False not in truths(AXIOMS[name], judge, trials)
    guards, conclusion = parts(AXIOMS[name])
    assert False in truths(implies(conjunction(*guards), negation(conclusion)), judge, trials)


@pytest.mark.parametrize(
    "name",
    [
        *("induction", "sum_empty", "sum_step", "prod_empty", "prod_step", "least_bound", "greatest_bound"),
        *("exp_ln", "sqrt_square", "pow_step", "pow_zero", "pow_negative", "pow_exp", "zero_pow"),
        *("integer_pow", "at_ext", "take_step", "expect_step", "possible_ext"),
    ],
)
def test_the_model_notices_a_dropped_condition(name):
    guards, conclusion = parts(AXIOMS[name])
    for place in range(len(guards)):
        weaker = implies(make("and", *guards[:place], *guards[place + 1 :]), conclusion)
        assert False in truths(weaker, value_of, 2000)


@pytest.mark.parametrize(("heading", "names"), [("Rules", kernel.RULES), ("Axioms", AXIOMS)])
def test_the_manual_lists_them_all(heading, names):
    page = (Path(__file__).parents[2] / "docs" / "trust.md").read_text(encoding="utf-8")
    section = page.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    assert re.findall(r"(?m)^\| `(\w+)` \|", section) == list(names)


def test_the_kernel_lists_its_rules():
    assert re.findall(r"(?m)^ *(\w+)\(", kernel.__doc__) == list(kernel.RULES)
