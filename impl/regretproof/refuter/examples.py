"""The ways to find values that meet a theorem's hypotheses."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

from regretproof.evaluation.linear.tensors import Matrix, Vector, entries
from regretproof.evaluation.witnesses.judging import Judge, judged
from regretproof.evaluation.witnesses.witness import Witness
from regretproof.evaluation.witnesses.written import write
from regretproof.language.syntax import DIM, Example
from regretproof.language.text import show
from regretproof.logic.terms import ARRAYS, PARAMETER, REAL
from regretproof.refuter.choices import PLAIN_SCALE, Choices
from regretproof.refuter.confirming import CONFIRMING_WORK, confirmed, solved
from regretproof.refuter.exploring import Case, Effort, Explorer
from regretproof.refuter.finite_prior import WEIGHT
from regretproof.refuter.plans.families import CONSTANT
from regretproof.refuter.plans.plan import Plan
from regretproof.refuter.plans.policies import policy
from regretproof.refuter.plans.templates import FAMILIES
from regretproof.refuter.samples import Sample
from regretproof.refuter.stages import STAGES
from regretproof.refuter.uniform import with_constant_functions
from regretproof.refuter.valid_samples import ValidSamples

_FOR_EXAMPLES = STAGES[1]._replace(work=1_000_000, case_work=200_000, largest=4)
_FOR_FORMULAS = Effort(work=25_000, case_work=10_000, largest=4, plans=1, patience=6, confirmations=2)
_FORMULA_PLANS = 30
_TRIVIAL = 5  # how much worse an example is for a zero, or a size below 2, than for a size above 2
_CONSTANT_TRIES = 4


def completed(valid: ValidSamples, example: Example) -> Witness | None:
    if len(example.values) == len(valid.statement.variables):
        values = {symbol.name: write(value) for symbol, value in example.values.items()}
        prior, rows = list(map(show, example.prior)), [list(row) for row in example.given]
        stored = {"values": values, "prior": prior, "dim": example.dim, "given": rows}
        if witness := judged(valid.statement, stored, Judge.example):
            return witness
    for explorer, case in islice(valid.completions(example, _FOR_EXAMPLES), _FOR_EXAMPLES.confirmations):
        if witness := confirmed(explorer, case, explorer.is_valid, Judge.example):
            return witness
    return None


def _zeros(sample: Sample) -> float:
    """The share of each real variable's values that are 0, added up. An example tells little at those."""
    coefficients = (c for template in sample.plan.templates.values() for c in template.coefficients)
    variables = [
        *sample.plan.statement.variables,
        *(c for c in coefficients if not c.name.endswith(CONSTANT)),
    ]
    reals = [symbol.name for symbol in variables if symbol.result is REAL]
    reals += [symbol.name for symbol in variables if symbol.result in ARRAYS]
    values: dict[str, list[float]] = {name: [] for name in (*reals, WEIGHT)}
    for key, value in (sample.free | sample).items():
        values.get(key[0], []).append(any(entries(value)) if isinstance(value, Vector | Matrix) else value)
    return sum(each.count(0) / len(each) for each in values.values() if each)


def _is_as_telling(explorer: Explorer, first: Case) -> Callable[[Case], bool]:
    most = _zeros(first.sample)
    return lambda case: explorer.is_valid(case) and _zeros(case.sample) <= most


def _examples(explorer: Explorer, cases: Iterable[Case]) -> Iterator[Witness]:
    for case in islice(filter(explorer.is_valid, cases), explorer.effort.confirmations):
        if witness := confirmed(explorer, case, _is_as_telling(explorer, case), Judge.example, sizes=False):
            yield witness


def usual_examples(valid: ValidSamples) -> Iterator[Witness]:
    """From the samples that are at hand. Sizes of 2 come first, and so do values other than 0."""
    keys = [(name,) for name in sorted({*valid.outline.sizes, DIM.name})]

    def oddness(sample: Sample) -> float:
        values = (sample[key] for key in keys if key in sample)
        sizes = (len(value) if isinstance(value, tuple) else value for value in values)
        away = sum(size - 2 if size >= 2 else _TRIVIAL * (2 - size) for size in sizes)
        away += abs(sample.tree.size - 2) if sample.tree else 0
        return away + _TRIVIAL * _zeros(sample)

    explorer = valid.explorer(STAGES[0], valid.statement.conclusion.term)
    return _examples(explorer, explorer.known(sorted(valid.samples, key=oddness)))


def formula_examples(valid: ValidSamples) -> Iterator[Witness]:
    """Where functions that are followed for ever are given by formulas. Each plan has one turn."""
    for number in range(_FORMULA_PLANS if valid.outline.endless else 0):
        plan = Plan(valid.outline, policy(number)._replace(has_formula_sequences=True))
        explorer = Explorer([plan], _FOR_FORMULAS)
        scales = [PLAIN_SCALE._replace(entries=value) for value in (1, 0) if number < len(FAMILIES)]
        first = (explorer.case(Choices(plan, scale, {}, {})) for scale in scales)
        yield from _examples(explorer, chain(first, explorer.fresh(_FOR_FORMULAS.work)))


def rare_examples(valid: ValidSamples) -> Iterator[Witness]:
    explorer = valid.explorer(_FOR_EXAMPLES)
    yield from _examples(explorer, solved(explorer))
    yield from _examples(explorer, explorer.fresh(explorer.effort.work))
    # Variables that are always 0 meet most bounds on their tails, which Z3 may confirm of no others.
    zeros = (Choices(plan, PLAIN_SCALE._replace(entries=0), {}, {}) for plan in explorer.plans)
    yield from _examples(explorer, map(explorer.case, zeros if valid.statement.random else ()))


def constant_examples(valid: ValidSamples) -> Iterator[Witness]:
    """Where every function is constant."""
    statement = valid.statement
    if any(symbol.domain for symbol in statement.variables):
        one_point = ["1"] if any(PARAMETER in symbol.domain for symbol in statement.variables) else []
        one_entry = 1 if any(ARRAYS.intersection(symbol.domain) for symbol in statement.variables) else None
        constant = ValidSamples(with_constant_functions(statement))
        for found in islice(chain(usual_examples(constant), rare_examples(constant)), _CONSTANT_TRIES):
            stored = {
                "values": found.values,
                "prior": found.prior or one_point,
                "dim": found.dim or one_entry,
            }
            if witness := judged(statement, stored, Judge.example, work=CONFIRMING_WORK):
                yield witness
