"""Makes a sample exact: a free value becomes a fraction, and a rule is followed in closed forms."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from typing import Any

from flint import ctx

from regretproof.evaluation.floats import DIM_KEY, DOMAIN_ERRORS, RANGE_ERRORS
from regretproof.evaluation.numbers import Numbers, ball
from regretproof.evaluation.outcomes import BadValue, Undecided, Undefined
from regretproof.evaluation.quantifiers import decide_endless
from regretproof.evaluation.values import Value
from regretproof.evaluation.walk import Walk
from regretproof.evaluation.witnesses.written import Written, as_text, read, tabulate, write
from regretproof.language.numerals import tidied
from regretproof.language.syntax import POINT, POINT_NUMBER, SHOWN
from regretproof.language.text import show
from regretproof.logic.substitution import call, function_of, inputs_of, substitute
from regretproof.logic.terms import (
    ARRAYS,
    HISTORY,
    PARAMETER,
    REAL,
    TRUE,
    Symbol,
    Term,
    ite,
    number,
    subterms,
)
from regretproof.refuter.finite_prior import POINTS, WEIGHT
from regretproof.refuter.formula_text import formula_at
from regretproof.refuter.plans.entries import entries_of, owner
from regretproof.refuter.plans.families import POINT_SORTS, Template
from regretproof.refuter.samples import Sample
from regretproof.refuter.sorts import VALUES
from regretproof.refuter.sorts.others import OTHER_HISTORY
from regretproof.refuter.sorts.reals import rounded

PRECISION_BITS = 256
_FRACTION_BITS = 20_000
_WORK, _WORK_PER_VALUE = 100_000, 20


def _weights(sample: Sample) -> list[Fraction]:
    count = len(sample.weights())
    if sample.tree:
        return sample.tree.weights(lambda key: Fraction(VALUES[REAL].exact(sample.free[key]) if key else 1))
    weights = [Fraction(VALUES[REAL].exact(sample.free[WEIGHT, w])) for w in range(count)]
    return [weight / sum(weights) for weight in weights]


class ExactSample:
    def __init__(self, sample: Sample) -> None:
        self.sample, self.plan = sample, sample.plan
        self.symbols = {**self.plan.symbols, **sample.locals}
        local_entries = [entries_of(local) for local in sample.locals.values() if local.result in ARRAYS]
        self.read_at: dict[Symbol, dict[tuple[Value, ...], Value]] = {}
        values: dict[Symbol, Value] = {
            symbol: (symbol in self.plan.outline.functions and self.plan.formula(symbol))
            or partial(self._value, symbol)
            for symbol in (*self.symbols.values(), *local_entries)
            if symbol not in self.plan.statement.defined
        }
        self.prior: Sequence[Value] = self.plan.example.prior if self.plan.example else ()
        uses_points = any(
            PARAMETER in (symbol.result, *symbol.domain) for symbol in self.plan.statement.variables
        )
        if not self.prior and (uses_points or POINTS in sample.free or sample.tree):
            self.prior = list(map(number, _weights(sample)))
        values |= {SHOWN: sample.rows or ()}
        self.walk = Walk(
            self.plan.statement, values, self.prior, Numbers(_FRACTION_BITS, closed=True), decide_endless
        )
        self.walk.makes_choices = True
        self.walk.work = _WORK + _WORK_PER_VALUE * len(sample)
        self.done: dict[Symbol, Written] = {}

    def _value(self, symbol: Symbol, *args: Value) -> Value:
        if symbol in (POINT, POINT_NUMBER):
            return args[0]
        pairs = zip(symbol.domain, args, strict=True)
        key = (symbol.name, *(rounded(float(ball(arg))) if sort is REAL else arg for sort, arg in pairs))
        shared = self.sample.shared(key)
        if shared in self.sample.exact:
            return self.sample.exact[shared]
        value = self.sample[key]
        rule = self.sample.sources.get(shared)
        if rule and not self._has_series_of_a_list(rule.bound):
            value = self.walk.call(rule.bound, (), *(args if REAL in symbol.domain else shared[1:]))
        else:
            value = VALUES[symbol.result].exact(value)
        self.read_at.setdefault(symbol, {})[args] = value
        return value

    def _has_series_of_a_list(self, term: Term) -> bool:
        """The list is still being made, so the float will have to do."""
        series = (
            (part for part in subterms(term) if part.op == "series") if self.plan.outline.has_limits else ()
        )
        return term.sort is REAL and any(symbol.domain for part in series for symbol in part.symbols)

    def visit(self, claims: Sequence[Term]) -> None:
        """Learns the exact arguments at which functions on the reals are read."""
        if any(
            REAL in symbol.domain and symbol not in self.plan.formulas
            for symbol in self.plan.statement.variables
        ):
            for claim in claims:
                with suppress(Undefined, Undecided):
                    self.walk.value(claim)

    def _table(self, symbol: Symbol) -> Written:
        values = VALUES[symbol.result]
        if not symbol.domain:
            return values.text(self.walk.apply(symbol, ()))
        keys = [key[1:] for key in self.sample | self.sample.exact if key[0] == symbol.name]
        entries = {}
        for args in list(self.read_at.get(symbol, ())) if REAL in symbol.domain else keys:
            pairs = zip(map(VALUES.__getitem__, symbol.domain), args, strict=True)
            shown = tuple(arg if own.is_index else own.text(arg) for own, arg in pairs)
            entries[shown] = values.text(self.walk.apply(symbol, args))
        return (
            tabulate(entries, symbol.domain, VALUES[HISTORY].text(OTHER_HISTORY))
            if entries
            else values.unread
        )

    def _rows(self, symbol: Symbol, template: Template) -> Written:
        """A lambda for each value of the other arguments that was read."""
        sorts = [symbol.domain[place] for place in template.indices]
        names = {owner(coefficient.name) for coefficient in template.coefficients}
        read_at = [key[1 : len(sorts) + 1] for key in self.sample if owner(key[0]) in names]
        points = [
            Symbol("xyz"[n] if n < 3 else f"x{n}", symbol.domain[p]) for n, p in enumerate(template.points)
        ]
        before, other = template.points[0], VALUES[HISTORY].text(OTHER_HISTORY)
        bodies: dict[tuple[Value, ...], dict[tuple[Value, ...], Written]] = {}
        for indices in dict.fromkeys(read_at or [tuple(() if sort is HISTORY else 0 for sort in sorts)]):
            texts = [VALUES[sort].text(index) for sort, index in zip(sorts, indices, strict=True)]
            terms = iter(read(text, Symbol("index", sort)) for text, sort in zip(texts, sorts, strict=True))
            variables = iter(points)
            args = [next(variables)() if sort in POINT_SORTS else next(terms) for sort in symbol.domain]
            shown = tuple(
                i if VALUES[sort].is_index else text
                for sort, i, text in zip(sorts, indices, texts, strict=True)
            )
            body = formula_at(self.walk, points, call(template.formula, *args))
            bodies.setdefault(shown[:before], {})[shown[before:]] = write(body)
        head = f"lambda {', '.join(point.name for point in points)}: "
        rows = {key: head + as_text(tabulate(row, sorts[before:], other)) for key, row in bodies.items()}
        return tabulate(rows, sorts[:before], other)

    def written(self, symbol: Symbol) -> Written:
        if symbol not in self.done:
            rule = self.plan.formulas.get(symbol)
            if symbol in self.plan.templates:
                self.done[symbol] = self._rows(symbol, self.plan.templates[symbol])
            elif rule is None or (symbol.result in ARRAYS and not symbol.domain):
                self.done[symbol] = self._table(symbol)
            else:
                self.done[symbol] = "0"  # ends a circle of formulas; the result is checked anyway
                inputs = inputs_of(symbol)
                guard, value = (call(term, *(v() for v in inputs)) for term in (rule.guard, rule.bound))
                if guard is not TRUE:
                    value = ite(guard, value, call(read(self._table(symbol), symbol), *(v() for v in inputs)))
                used = [
                    other for other in self.symbols.values() if other in value.symbols - {POINT, POINT_NUMBER}
                ]
                known = {other: read(self.written(other), other) for other in used}
                self.done[symbol] = write(tidied(substitute(function_of(inputs, value), known)))
        return self.done[symbol]


def exact_values(sample: Sample, claim: Term) -> dict[str, Any] | None:
    """The sample in the form in which a witness is stored. Nothing about it is confirmed yet."""
    statement = sample.plan.statement
    with (
        ctx.workprec(PRECISION_BITS),
        suppress(BadValue, *DOMAIN_ERRORS, *RANGE_ERRORS),
    ):
        writer = ExactSample(sample)
        writer.visit([*(hypothesis.term for hypothesis in statement.hypotheses), claim])
        stored: dict[str, Any] = {
            "values": {symbol.name: writer.written(symbol) for symbol in statement.variables},
            "at": {name.strip("#"): writer.written(symbol) for name, symbol in sample.locals.items()},
            "prior": list(map(show, writer.prior)),
            "given": list(map(list, sample.rows or ())),
        }
        uses_dim = DIM_KEY in sample or any(
            ARRAYS.intersection((v.result, *v.domain)) for v in statement.variables
        )
        return stored | ({"dim": writer.walk.dim} if uses_dim else {})
    return None
