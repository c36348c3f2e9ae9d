"""Asks Z3 for values at small fixed sizes, where no rule meets the hypotheses, as in a linear system."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import cycle, starmap

import z3
from flint import ctx

from regretproof.evaluation.floats import DIM_KEY, DOMAIN_ERRORS, RANGE_ERRORS, Key
from regretproof.evaluation.outcomes import BadValue, TooLong
from regretproof.evaluation.scalar import Scope
from regretproof.evaluation.shapes import is_endless
from regretproof.evaluation.solving import QUERY_COST, model_of, number_in
from regretproof.evaluation.translation import Translation
from regretproof.evaluation.unknowns import Expression, is_unknown
from regretproof.evaluation.values import Value
from regretproof.logic.terms import ARRAYS, BOOL, INT, REAL, TRUE, Symbol, Term
from regretproof.refuter.choices import PLAIN_SCALE, Choices, Wanted
from regretproof.refuter.exact_values import PRECISION_BITS, ExactSample
from regretproof.refuter.exploring import Case, Explorer
from regretproof.refuter.finite_prior import POINTS, WEIGHT
from regretproof.refuter.plans.entries import entries_of, owner
from regretproof.refuter.plans.targets import RAW
from regretproof.refuter.samples import Sample
from regretproof.refuter.sorts.reals import rounded

_TRANSLATION_WORK = 30_000
# Attempts take turns in their sizes, and in how many symbols they free: all, or a few, which is often linear.
_SIZES = (2, 3, 2, 3, 3, 4, 1)
_DIM = 2
_FREED = (None, 1, 2)
_ALLOWS_UNDEFINED = (True, False)
_KEEPS_SIZE = 0.8  # the chance that a size is the attempt's, and not drawn
_ERRORS = (BadValue, *DOMAIN_ERRORS, *RANGE_ERRORS)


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
        if is_endless(quantifier) and sort not in (REAL, *ARRAYS):
            return self.sample.points(sort, 0)
        return super().instances(quantifier, scope)

    def opaque(self, term: Term, values: tuple[Value, ...]) -> Expression:
        if term.op != "sqrt" and not all(_is_numeral(z3.simplify(self.lift(x))) for x in values):
            raise TooLong("Z3 knows too little of this function for a model to be real")
        return super().opaque(term, values)

    def call(self, symbol: Symbol, args: tuple[Value, ...]) -> Value:
        if symbol not in self.unknown or any(map(is_unknown, args)):
            return super().call(symbol, args)
        if symbol.result in ARRAYS:
            return self.by_entries(
                symbol.result, lambda *at: self._cell(entries_of(symbol), (*args, *at[::-1]))
            )
        return self._cell(symbol, args)

    def _cell(self, symbol: Symbol, args: tuple[Value, ...]) -> Expression:
        key = self.sample.shared((symbol.name, *args))
        if key not in self.cells:
            self.cells[key] = self.fresh(symbol.result)
        return self.cells[key]

    def meaning(self, claim: Term) -> tuple[Expression, Expression]:
        """That the claim is defined, and that it holds."""
        self.needs = []
        holds = self.formula(claim)
        return self.all(self.needs), holds


Goals = Callable[[_Unrolling, Explorer, bool], list[Expression]]


def failing_claim(unrolling: _Unrolling, explorer: Explorer, allows_undefined: bool) -> list[Expression]:
    """The hypotheses hold and the claim does not."""
    goals = [part for hypothesis in explorer.hypotheses for part in unrolling.meaning(hypothesis)]
    known = len(unrolling.facts)
    try:
        is_defined, holds = unrolling.meaning(explorer.claim)
    except TooLong:  # values that meet the hypotheses are still worth a try
        del unrolling.facts[known:]
        unrolling.walk.work = QUERY_COST
        return goals
    failure = z3.Not(z3.And(is_defined, holds)) if allows_undefined else z3.And(is_defined, z3.Not(holds))
    return goals if explorer.claim is TRUE else [*goals, failure]


def undefined_hypothesis(
    unrolling: _Unrolling, explorer: Explorer, allows_undefined: bool
) -> list[Expression]:
    parts = [unrolling.meaning(hypothesis) for hypothesis in explorer.hypotheses]
    return [*starmap(z3.Implies, parts), z3.Not(unrolling.all([is_defined for is_defined, _ in parts]))]


def _case(explorer: Explorer, unrolling: _Unrolling, model: z3.ModelRef) -> Case:
    """The model in floats. Its exact values are kept for the judge, as floats may lose what it shows."""
    sample, plan = unrolling.sample, unrolling.sample.plan
    sample.exact = {key: number_in(model, cell) for key, cell in unrolling.cells.items()}
    explorer.unsure.append(sample)
    wanted = sample.choices.wanted
    wanted |= sample.free
    for key, value in sample.exact.items():
        wanted[key] = float(value) if z3.is_real(unrolling.cells[key]) else value
    settled = {
        adjustment.amount.name
        for symbol, adjustment in plan.adjustments.items()
        if plan.symbols[owner(symbol.name.rstrip(RAW))] in unrolling.unknown
    }
    wanted |= {key: float(plan.neutral[key[0]]) for key in wanted if key[0] in settled}
    return explorer.case(sample.varied({}))


def solved_cases(explorer: Explorer, goals: Goals) -> Iterator[Case]:
    random, outline = explorer.random, explorer.plans[0].outline
    if outline.speaks_of_all_reals or outline.functions:
        return
    sizes = [
        (v.name,) for v in outline.statement.variables if v.name in outline.sizes and v.result.carrier is INT
    ]
    turns = cycle(explorer.plans), cycle(_SIZES), cycle(_FREED), cycle(_ALLOWS_UNDEFINED)
    for attempt, plan, size, freed, allows_undefined in zip(
        range(explorer.effort.solver_calls), *turns, strict=False
    ):
        wanted: Wanted = {key: size for key in sizes if random.random() < _KEEPS_SIZE}
        wanted |= {DIM_KEY: min(size, _DIM)} if outline.is_geometric else {}
        if outline.statement.random and attempt < len(_SIZES):  # equal weights make for rational solutions
            wanted[POINTS] = size
            wanted.update(((WEIGHT, w), 1.0) for w in range(size))
        sample = explorer.case(Choices(plan, PLAIN_SCALE._replace(size=size), {}, wanted)).sample
        short = {key: rounded(value, 1) for key, value in sample.free.items() if type(value) is float}
        # A size that a hypothesis holds higher is counted from its least value.
        raised = {key: sample.free[key] + size - 1 for key in sizes if sample.free.get(key, 0) > max(_SIZES)}
        sample = explorer.case(sample.varied(short | raised)).sample
        symbols = [
            symbol
            for symbol in (*plan.statement.variables, *explorer.locals.values())
            if symbol not in plan.formulas
            and REAL not in symbol.domain
            and symbol.name not in outline.indices
            if symbol.result.carrier in (REAL, INT, BOOL, *ARRAYS)
        ]
        if freed and symbols:  # each symbol has its turn, from the last declared
            symbols = [
                symbols[-1 - attempt // len(_FREED) % len(symbols)],
                *random.sample(symbols, freed - 1),
            ]
        case = None
        with ctx.workprec(PRECISION_BITS), suppress(*_ERRORS):
            unrolling = _Unrolling(sample, set(symbols))
            model = model_of(unrolling, unrolling.all(goals(unrolling, explorer, allows_undefined)))
            case = None if isinstance(model, bool) else _case(explorer, unrolling, model)
        if case:
            yield case
