"""Asks Z3 for values at small fixed sizes, where no rule meets the hypotheses, as in a linear system."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import starmap

import z3
from flint import ctx

from regretproof.evaluation.floats import DOMAIN_ERRORS, RANGE_ERRORS, Key
from regretproof.evaluation.outcomes import BadValue, TooLong, Undecided, Undefined
from regretproof.evaluation.scalar import Scope
from regretproof.evaluation.shapes import is_endless
from regretproof.evaluation.solving import QUERY_COST, model_of, number_in
from regretproof.evaluation.translation import Expression, Translation, is_unknown
from regretproof.evaluation.values import Value
from regretproof.logic.terms import BOOL, INT, REAL, TRUE, Symbol, Term
from regretproof.refuter.draws import Style
from regretproof.refuter.exact_values import ExactSample
from regretproof.refuter.exploring import Case, Explorer
from regretproof.refuter.genes import Genome
from regretproof.refuter.samples import Sample
from regretproof.refuter.targets import RAW

_TRANSLATION_WORK = 30_000
_ERRORS = (Undecided, Undefined, BadValue, z3.Z3Exception, *DOMAIN_ERRORS, *RANGE_ERRORS)


def _is_numeral(expression: Expression) -> bool:
    return bool(z3.is_rational_value(expression) or z3.is_int_value(expression))


class _Unrolling(Translation):
    """The values of some symbols are unknowns. The others keep the sample's values."""

    def __init__(self, sample: Sample, unknown: set[Symbol]) -> None:
        super().__init__(ExactSample(sample).walk)
        self.walk.work = _TRANSLATION_WORK + QUERY_COST
        self.sample, self.unknown = sample, unknown
        self.affected = {*unknown, *self.walk.statement.defined}
        self.cells: dict[Key, Expression] = {}

    def is_open(self, term: Term, scope: Scope) -> bool:
        return not self.affected.isdisjoint(term.symbols) or super().is_open(term, scope)

    def instances(self, quantifier: Term, scope: Scope) -> Iterable[Value]:
        sort = quantifier.args[0].inputs[0]
        if is_endless(quantifier) and sort is not REAL:
            return self.sample.points(sort, 0)
        return super().instances(quantifier, scope)

    def opaque(self, term: Term, values: tuple[Value, ...]) -> Expression:
        if term.op != "sqrt" and not all(_is_numeral(z3.simplify(self.lift(x))) for x in values):
            raise TooLong("Z3 knows too little of this function for a model to be real")
        return super().opaque(term, values)

    def call(self, symbol: Symbol, args: tuple[Value, ...]) -> Value:
        if symbol not in self.unknown or any(map(is_unknown, args)):
            return super().call(symbol, args)
        key = self.sample.shared((symbol.name, *args))
        if key not in self.cells:
            self.cells[key] = self.fresh(symbol.result)
        return self.cells[key]

    def meaning(self, claim: Term) -> tuple[Expression, Expression]:
        """That the claim is defined, and that it holds."""
        self.needs = []
        holds = self.formula(claim)
        return self.all(self.needs), holds


Goals = Callable[[_Unrolling, Explorer, int], list[Expression]]


def failing_claim(unrolling: _Unrolling, explorer: Explorer, attempt: int) -> list[Expression]:
    """The hypotheses hold and the claim does not. In every other attempt, it may be undefined."""
    goals = [part for hypothesis in explorer.hypotheses for part in unrolling.meaning(hypothesis)]
    known = len(unrolling.facts)
    try:
        is_defined, holds = unrolling.meaning(explorer.claim)
    except TooLong:  # values that meet the hypotheses are still worth a try
        del unrolling.facts[known:]
        unrolling.walk.work = QUERY_COST
        return goals
    failure = z3.And(is_defined, z3.Not(holds)) if attempt % 2 else z3.Not(z3.And(is_defined, holds))
    return goals if explorer.claim is TRUE else [*goals, failure]


def undefined_hypothesis(unrolling: _Unrolling, explorer: Explorer, attempt: int) -> list[Expression]:
    parts = [unrolling.meaning(hypothesis) for hypothesis in explorer.hypotheses]
    return [*starmap(z3.Implies, parts), z3.Not(unrolling.all([is_defined for is_defined, _ in parts]))]


def _case(explorer: Explorer, unrolling: _Unrolling, model: z3.ModelRef) -> Case:
    """The model in floats. Its exact values are kept for the judge, as floats may lose what it shows."""
    sample, plan = unrolling.sample, unrolling.sample.genome.plan
    sample.exact = {key: number_in(model, cell) for key, cell in unrolling.cells.items()}
    explorer.unsure.append(sample)
    genes = sample.genome.genes
    genes |= sample.free
    for key, value in sample.exact.items():
        genes[key] = float(value) if z3.is_real(unrolling.cells[key]) else value
    settled = {
        adjustment.amount.name
        for symbol, adjustment in plan.adjustments.items()
        if plan.symbols[symbol.name.rstrip(RAW)] in unrolling.unknown
    }
    genes |= {key: float(plan.neutral[key[0]]) for key in genes if key[0] in settled}
    return explorer.case(sample.varied({}))


def solved_cases(explorer: Explorer, goals: Goals) -> Iterator[Case]:
    """Every third attempt frees all the symbols. The others free a few, which is often linear."""
    random, outline = explorer.random, explorer.plans[0].outline
    if outline.speaks_of_all_reals:
        return
    for attempt in range(explorer.effort.solver_calls):
        plan, size = explorer.plans[attempt % len(explorer.plans)], (2, 3, 2, 3, 3, 4, 1)[attempt % 7]
        genes = {(symbol.name,): size for symbol in plan.statement.variables if symbol.name in outline.sizes}
        genes = {
            key: size for key in genes if plan.symbols[key[0]].result.carrier is INT and random.random() < 0.8
        }
        sample = explorer.case(Genome(plan, Style(size, 0.5, 0.2, True), {}, genes)).sample
        rounded = {key: float(f"{value:.1g}") for key, value in sample.free.items() if type(value) is float}
        sample = explorer.case(sample.varied(rounded)).sample
        symbols = [
            symbol
            for symbol in (*plan.statement.variables, *explorer.locals.values())
            if symbol not in plan.formulas
            and REAL not in symbol.domain
            and symbol.name not in outline.indices
            if symbol.result.carrier in (REAL, INT, BOOL)
        ]
        if attempt % 3 and symbols:
            symbols = [symbols[-1 - attempt // 3 % len(symbols)], *random.sample(symbols, attempt % 3 - 1)]
        case = None
        with ctx.workprec(256), suppress(*_ERRORS):
            unrolling = _Unrolling(sample, set(symbols))
            model = model_of(unrolling, unrolling.all(goals(unrolling, explorer, attempt)))
            case = None if isinstance(model, bool) else _case(explorer, unrolling, model)
        if case:
            yield case
