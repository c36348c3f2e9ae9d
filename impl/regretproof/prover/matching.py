"""The matcher. It finds values for a pattern's unknowns at which the pattern is a given term."""

from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from itertools import islice
from itertools import product as choices
from typing import NamedTuple

from regretproof.logic.algebra import is_arithmetic
from regretproof.logic.substitution import as_function, call, function_of, substitute
from regretproof.logic.terms import REAL, ZERO, SortError, Symbol, Term, make, number, term_cache
from regretproof.prover.algebra.constraints import normal_indices
from regretproof.prover.algebra.polynomials import (
    Monomial,
    Stuck,
    factors_of,
    inverse,
    monomial_of,
    monomial_term,
    polynomial,
    split_off,
)
from regretproof.prover.limits import Limit

Values = dict[Symbol, Term]


class Fit(Enum):
    """How far a pattern's arithmetic may differ from the term's."""

    EXACT = auto()
    LINEAR = auto()  # t + 1 fits k, at t = k - 1
    # Only a suggestion: it may ignore constant factors and the order of factors.
    # The unknowns must have names that the term does not use.
    LOOSE = auto()


class _Matcher(NamedTuple):
    unknowns: frozenset[Symbol]
    fit: Fit
    opened: tuple[Symbol, ...] = ()  # the variables of the binders that the match is inside

    def is_open(self, pattern: Term) -> bool:
        return not pattern.symbols.isdisjoint(self.unknowns)

    def is_fixed(self, term: Term) -> bool:
        return term.symbols.isdisjoint(self.opened)

    def is_flexible(self, pattern: Term) -> bool:
        """Whether this is an unknown, or an unknown function of opened variables, and so fits any term."""
        is_unknown = pattern.op == "apply" and pattern.data in self.unknowns
        return is_unknown and all(arg.data in self.opened for arg in pattern.args)

    def inside(self, function: Term) -> tuple["_Matcher", Term]:
        variable = Symbol(f"#m{len(self.opened)}", function.inputs[0])
        return self._replace(opened=(*self.opened, variable)), variable()

    def assign(self, unknown: Symbol, value: Term, values: Values) -> Iterator[Values]:
        is_of_sort = unknown.result.accepts(value.sort) and value.inputs == as_function(unknown).inputs
        if is_of_sort and self.is_fixed(value) and values.get(unknown, value) is value:
            yield values | {unknown: value}

    def match(self, pattern: Term, target: Term, values: Values, is_body: bool = False) -> Iterator[Values]:
        if self.fit is Fit.LOOSE:
            pattern = substitute(pattern, values)
        if not self.is_open(pattern):
            if pattern is target or (self.fit is Fit.LOOSE and self.agree(pattern, target, is_body)):
                yield values
        elif len(pattern.symbols) == 1 and pattern is as_function(unknown := min(pattern.symbols)):
            yield from self.assign(unknown, target, values)
        elif pattern.inputs:
            inner, variable = self.inside(pattern)
            yield from inner.match(call(pattern, variable), call(target, variable), values, True)
        elif self.is_flexible(pattern):
            if len(set(pattern.args)) == len(pattern.args):
                function = function_of([arg.data for arg in pattern.args], target)
                yield from self.assign(pattern.data, function, values)
        elif is_arithmetic(pattern) and (solved := self.solved(pattern, target)):
            yield from self.match(*solved, values)
        elif self.fit is Fit.LOOSE and pattern.op == "add":
            yield from self.summands(pattern, target, values)
        elif self.fit is Fit.LOOSE and (
            is_arithmetic(pattern) or (is_body and is_arithmetic(target) and target.op != "add")
        ):
            yield from self.factors(factors_of(pattern), factors_of(target), values, is_body)
        elif is_body and pattern.op == target.op == "ite" and pattern.args[2] is target.args[2] is ZERO:
            # Under a filter too, a loose match may ignore a constant factor.
            for extended in self.match(pattern.args[0], target.args[0], values):
                yield from self.match(pattern.args[1], target.args[1], extended, is_body)
        else:
            yield from self.same_head(pattern, target, values)

    def same_head(self, pattern: Term, target: Term, values: Values) -> Iterator[Values]:
        is_unknown = pattern.op == "apply" and pattern.data in self.unknowns
        if is_unknown and pattern.symbols & self.unknowns <= values.keys():
            yield from [values] if substitute(pattern, values) is target else ()
        elif (pattern.op, len(pattern.args)) == (target.op, len(target.args)):
            pairs = list(zip(pattern.args, target.args, strict=True))
            if is_unknown:
                for extended in self.assign(pattern.data, as_function(target.data), values):
                    yield from self.each(pairs, extended)
            elif pattern.data == target.data:
                yield from self.each(pairs, values)

    def each(self, pairs: Sequence[tuple[Term, Term]], values: Values) -> Iterator[Values]:
        if not pairs:
            yield values
            return
        for extended in self.match(*pairs[0], values):
            yield from self.each(pairs[1:], extended)

    def solved(self, pattern: Term, target: Term) -> tuple[Term, Term] | None:
        """A part of the pattern and the term that it must be, if the arithmetic around it can be undone."""
        if self.fit is Fit.EXACT:
            # The reader has worked out -x and x / 2 wherever x is a numeral.
            first, last = pattern.args[0], pattern.args[-1]
            if target.op == "number" and pattern is -last:
                return last, -target
            is_share = target.op == last.op == "number" and pattern.op == "div"
            return (first, number(target.data * last.data)) if is_share else None
        unknown, *others = pattern.symbols & self.unknowns
        if others or unknown.domain or not REAL.accepts(target.sort):
            return None
        slope, rest = split_off(polynomial(pattern, False), unknown())
        if len(slope) != 1 or self.is_open(slope.term) or self.is_open(rest.term):
            return None
        # A loose match shares out factors by itself, but it cannot take an index out of a sum.
        is_wanted = slope.is_constant if self.fit is Fit.LINEAR else target.op == "add"
        if not is_wanted or (self.fit is Fit.LOOSE and self.is_fixed(slope.term)):
            return None
        ((monomial, value),) = slope
        return unknown(), (polynomial(target, False) - rest).scaled(1 / value, inverse(monomial)).term

    def agree(self, first: Term, second: Term, is_body: bool) -> bool:
        """Whether the terms are equal as polynomials, or under a binder up to a constant factor."""
        if first.inputs:
            inner, variable = self.inside(first)
            return inner.agree(call(first, variable), call(second, variable), True)
        if first is second or not REAL.accepts(first.sort):
            return first is second
        if is_body:
            roots = monomial_of(
                (factor.args[0], power // 2) if factor.op == "sqrt" and power % 2 == 0 else (factor, power)
                for factor, power in factors_of(first / second)
            )
            return all(self.is_fixed(factor) for factor, _ in roots)
        return not polynomial(first - second)

    def summands(self, pattern: Term, target: Term, values: Values) -> Iterator[Values]:
        unknown = list(filter(self.is_open, pattern.args))
        if len(unknown) == 1:
            known = [part for part in pattern.args if part is not unknown[0]]
            yield from self.match(unknown[0], polynomial(target - make("add", *known)).term, values)
        elif target.op == "add" and len(target.args) == len(pattern.args):
            yield from self.each(list(zip(pattern.args, target.args, strict=True)), values)
            yield from self.each(list(zip(pattern.args, reversed(target.args), strict=True)), values)

    def factors(self, pattern: Monomial, target: Monomial, values: Values, is_body: bool) -> Iterator[Values]:
        """Known factors are divided out, rigid ones are paired off, and variables share the rest."""
        parts = [pair for f, n in pattern for pair in factors_of(substitute(f, values) ** n)]
        pattern = monomial_of((f, n) for f, n in parts if self.is_open(f))
        written = {normal_indices(f).right: f for f, _ in target}  # so that ln(b - 0) is ln(b)
        known = ((written.get(normal_indices(f).right, f), -n) for f, n in parts if not self.is_open(f))
        target = monomial_of([*target, *known])
        rigid = next((pair for pair in pattern if not self.is_flexible(pair[0])), None)
        if rigid is not None:
            yield from self.paired(
                rigid, tuple(p for p in pattern if p is not rigid), target, values, is_body
            )
            return
        if is_body and not any(self.is_fixed(factor) for factor, _ in pattern):
            target = tuple(pair for pair in target if not self.is_fixed(pair[0]))
        if pattern:
            yield from self.shared_out(pattern, target, values, is_body)
        elif not target:
            yield values

    def paired(
        self, rigid: tuple[Term, int], others: Monomial, target: Monomial, values: Values, is_body: bool
    ) -> Iterator[Values]:
        wanted, exponent = rigid
        if exponent < 0 and wanted.args[-1].inputs:
            # A total that a lemma divides by may have any form in a goal, and is left out where it is 1.
            yield from self.factors(others, tuple(pair for pair in target if pair[1] > 0), values, is_body)
            return
        for factor, power in target:
            if factor.op == wanted.op and power * exponent > 0 and abs(power) >= abs(exponent):
                for extended in self.match(wanted, factor, values):
                    yield from self.factors(others, (*target, (factor, -exponent)), extended, is_body)

    def shared_out(
        self, pattern: Monomial, target: Monomial, values: Values, is_body: bool
    ) -> Iterator[Values]:
        (variable, exponent), others = pattern[0], pattern[1:]
        options = [
            (range(power + 1) if power > 0 else range(0, power - 1, -1)) if others else [power]
            for _, power in target
        ]
        for powers in Limit.MATCHES.first(choices(*options)):
            taken = monomial_of((factor, power) for (factor, _), power in zip(target, powers, strict=True))
            if all(power % exponent == 0 for _, power in taken):
                value = monomial_term(tuple((factor, power // exponent) for factor, power in taken))
            elif exponent == 2 and not others:
                value = make("sqrt", monomial_term(taken))
            else:
                continue
            for extended in self.match(variable, value, values):
                yield from self.factors(others, monomial_of([*target, *inverse(taken)]), extended, is_body)


@term_cache
def _matches(
    pattern: Term, target: Term, unknowns: frozenset[Symbol], fit: Fit, known: tuple[tuple[Symbol, Term], ...]
) -> list[Values]:
    try:
        return list(islice(_Matcher(unknowns, fit).match(pattern, target, dict(known)), Limit.MATCHES.most))
    except (Stuck, SortError):
        return []


def matches(
    pattern: Term,
    target: Term,
    unknowns: frozenset[Symbol],
    fit: Fit = Fit.EXACT,
    known: Mapping[Symbol, Term] | None = None,
) -> list[Values]:
    """The ways to extend the `known` values so that the pattern fits the target. Both are closed terms."""
    if pattern.op != target.op and pattern.args and not pattern.inputs and not is_arithmetic(pattern):
        return []
    return _matches(pattern, target, unknowns, fit, tuple(known.items()) if known else ())
