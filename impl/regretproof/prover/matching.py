"""Suggests values for a lemma's variables, by matching its terms with a goal's.

A match is only a suggestion, so it may ignore constant factors and the order of factors.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from itertools import product as choices

from regretproof.logic.algebra import is_arithmetic, literal_exponent
from regretproof.logic.substitution import as_function, call, function_of, substitute
from regretproof.logic.terms import BOOL, INT, ONE, REAL, SortError, Symbol, Term, make, subterms
from regretproof.prover.algebra.polynomials import Monomial, Stuck, monomial_of, monomial_term, polynomial
from regretproof.prover.lemmas import Lemma, Values

MAX_MATCHES = 48


def factors_of(term: Term) -> Monomial:
    """The factors as they are written, with nothing multiplied out."""
    exponent = literal_exponent(term)
    if term.op == "mul":
        return monomial_of(pair for arg in term.args for pair in factors_of(arg))
    if term.op == "div":
        return monomial_of(
            [*factors_of(term.args[0]), *((f, -power) for f, power in factors_of(term.args[1]))]
        )
    if exponent is not None:
        return monomial_of((factor, power * exponent) for factor, power in factors_of(term.args[0]))
    return () if term is ONE else ((term, 1),)


@cache
def renamed(lemma: Lemma) -> dict[Symbol, Symbol]:
    """The lemma's variables under names that no goal uses."""
    return {symbol: symbol._replace(name=f"?{symbol.name}") for symbol in lemma.symbols.values()}


def _is_unknown(symbol: Symbol) -> bool:
    return symbol.name.startswith("?")


class _Matcher:
    """Matches under the binders that have been opened so far."""

    def __init__(self, opened: tuple[Symbol, ...] = ()) -> None:
        self.opened = opened

    def is_fixed(self, term: Term) -> bool:
        return term.symbols.isdisjoint(self.opened)

    def is_flexible(self, pattern: Term) -> bool:
        is_unknown = pattern.op == "apply" and _is_unknown(pattern.data)
        return is_unknown and all(arg.data in self.opened for arg in pattern.args)

    def match(self, pattern: Term, target: Term, values: Values, is_body: bool = False) -> Iterator[Values]:
        pattern = substitute(pattern, values)
        if not any(map(_is_unknown, pattern.symbols)):
            if self.agree(pattern, target, is_body):
                yield values
        elif pattern.inputs:
            variable = Symbol(f"#m{len(self.opened)}", pattern.inputs[0])
            inner = _Matcher((*self.opened, variable))
            yield from inner.match(call(pattern, variable()), call(target, variable()), values, True)
        elif self.is_flexible(pattern):
            parameters = [arg.data for arg in pattern.args]
            is_closed = target.symbols.isdisjoint(set(self.opened) - set(parameters))
            if (
                is_closed
                and pattern.data.result.accepts(target.sort)
                and len(set(parameters)) == len(parameters)
            ):
                yield values | {pattern.data: function_of(parameters, target)}
        elif pattern.op == "add":
            yield from self.summands(pattern, target, values)
        elif is_arithmetic(pattern) or (is_body and is_arithmetic(target) and target.op != "add"):
            yield from self.factors(factors_of(pattern), factors_of(target), values, is_body)
        elif (pattern.op, len(pattern.args)) == (target.op, len(target.args)):
            if pattern.op == "apply" and _is_unknown(pattern.data):
                if as_function(pattern.data).inputs != as_function(target.data).inputs:
                    return
                if not pattern.data.result.accepts(target.sort):
                    return
                values = values | {pattern.data: as_function(target.data)}
            elif pattern.data != target.data:
                return
            yield from self.each(list(zip(pattern.args, target.args, strict=True)), values)

    def each(self, pairs: Sequence[tuple[Term, Term]], values: Values) -> Iterator[Values]:
        if not pairs:
            yield values
            return
        for extended in self.match(*pairs[0], values):
            yield from self.each(pairs[1:], extended)

    def agree(self, first: Term, second: Term, is_body: bool) -> bool:
        if first is not second and first.inputs:
            variable = Symbol(f"#m{len(self.opened)}", first.inputs[0])
            return _Matcher((*self.opened, variable)).agree(
                call(first, variable()), call(second, variable()), True
            )
        if first is second or not REAL.accepts(first.sort):
            return first is second
        if is_body:
            quotient = factors_of(first / second)
            roots = monomial_of(
                pair
                for f, n in quotient
                for pair in ([(f.args[0], n // 2)] if f.op == "sqrt" and n % 2 == 0 else [(f, n)])
            )
            return all(self.is_fixed(factor) for factor, _ in roots)
        return not polynomial(first - second)

    def summands(self, pattern: Term, target: Term, values: Values) -> Iterator[Values]:
        unknown = [part for part in pattern.args if any(map(_is_unknown, part.symbols))]
        if len(unknown) == 1:
            known = [part for part in pattern.args if part is not unknown[0]]
            yield from self.match(unknown[0], polynomial(target - make("add", *known)).term, values)
        elif target.op == "add" and len(target.args) == len(pattern.args):
            yield from self.each(list(zip(pattern.args, target.args, strict=True)), values)
            yield from self.each(list(zip(pattern.args, reversed(target.args), strict=True)), values)

    def factors(self, pattern: Monomial, target: Monomial, values: Values, is_body: bool) -> Iterator[Values]:
        """Known factors are divided out, rigid ones are paired off, and variables share the rest."""
        parts = [pair for f, n in pattern for pair in factors_of(substitute(f, values) ** n)]
        known = [(factor, -power) for factor, power in parts if not any(map(_is_unknown, factor.symbols))]
        pattern = monomial_of((f, n) for f, n in parts if any(map(_is_unknown, f.symbols)))
        target = monomial_of([*target, *known])
        rigid = next((pair for pair in pattern if not self.is_flexible(pair[0])), None)
        if rigid is not None:
            others = tuple(pair for pair in pattern if pair is not rigid)
            if rigid[0].op == "sum" and rigid[1] < 0:
                # A lemma divides by the total weight, which a goal leaves out where it is 1.
                yield from self.factors(
                    others, tuple(pair for pair in target if pair[1] > 0), values, is_body
                )
                return
            for factor, power in target:
                if factor.op == rigid[0].op and power * rigid[1] > 0 and abs(power) >= abs(rigid[1]):
                    for extended in self.match(rigid[0], factor, values):
                        yield from self.factors(others, (*target, (factor, -rigid[1])), extended, is_body)
            return
        if is_body and not any(self.is_fixed(factor) for factor, _ in pattern):
            target = tuple(pair for pair in target if not self.is_fixed(pair[0]))
        if not pattern:
            if not target:
                yield values
            return
        (variable, exponent), others = pattern[0], pattern[1:]
        shares = [
            range(0, power + (1 if power > 0 else -1), 1 if power > 0 else -1) if others else [power]
            for _, power in target
        ]
        for share in islice(choices(*shares), MAX_MATCHES):
            taken = [(factor, power) for (factor, _), power in zip(target, share, strict=True)]
            if all(power % exponent == 0 for _, power in taken):
                value = monomial_term(monomial_of((factor, power // exponent) for factor, power in taken))
            elif exponent == 2 and not others:
                value = make("sqrt", monomial_term(monomial_of(taken)))
            else:
                continue
            rest = monomial_of([*target, *((factor, -power) for factor, power in taken)])
            for extended in self.match(variable, value, values):
                yield from self.factors(others, rest, extended, is_body)


@cache
def triggers_of(lemma: Lemma) -> tuple[list[Term], list[Term]]:
    """The terms from which a match may start, most specific first, and all that may set a variable."""
    names = {symbol: as_function(other) for symbol, other in renamed(lemma).items()}

    def found_in(claim: Term) -> list[Term]:
        terms = (t for t in subterms(substitute(claim, names)) if not t.loose and not t.inputs and t.symbols)
        return [t for t in terms if t.args and t.sort is not BOOL and not is_arithmetic(t)]

    def leaves(term: Term) -> list[Term]:
        return [t for t in found_in(lemma.conclusion) if t is not term and t in set(subterms(term))]

    own = found_in(lemma.conclusion)
    sides = [
        side
        for side in substitute(lemma.conclusion, names).args
        if REAL.accepts(side.sort) and side.args and not side.inputs
    ]
    outer = [term for term in own if not any(term in leaves(other) for other in own)] or sides
    widest = max((len(term.symbols) for term in outer), default=0)
    starts = sorted((t for t in outer if len(t.symbols) == widest), key=lambda term: -term.size)
    others = [*own, *(term for premise in lemma.premises for term in found_in(premise))]
    return starts, list(dict.fromkeys([*starts, *others, *sides]))


@cache
def _matches(pattern: Term, target: Term, values: tuple[tuple[Symbol, Term], ...]) -> list[Values]:
    if pattern.op != target.op and not (is_arithmetic(pattern) and is_arithmetic(target)):
        return []
    try:
        return list(islice(_Matcher().match(pattern, target, dict(values)), MAX_MATCHES))
    except (Stuck, SortError):
        return []


def suggestions(lemma: Lemma, targets: Sequence[Term], spare: Sequence[Term]) -> list[Values]:
    """Values for all the lemma's variables. One that no match sets takes the `spare` terms of its sort."""
    starts, triggers = triggers_of(lemma)
    names = renamed(lemma)

    def completions(values: Values, left: Sequence[Term]) -> Iterator[Values]:
        missing = [symbol for symbol in names.values() if symbol not in values]
        if not missing:
            yield values
            return
        for place, trigger in enumerate(left):
            if not trigger.symbols.isdisjoint(missing):
                found = [v for target in targets for v in _matches(trigger, target, tuple(values.items()))]
                if found:
                    for extended in found:
                        yield from completions(extended, left[place + 1 :])
                    return
        if len(missing) <= 2 and not any(symbol.domain for symbol in missing):
            options = (
                [
                    t
                    for t in spare
                    if (t.sort is INT) == (s.result.carrier is INT) and s.result.accepts(t.sort)
                ]
                for s in missing
            )
            yield from (values | dict(zip(missing, chosen, strict=True)) for chosen in choices(*options))

    first = [values for start in starts for target in targets for values in _matches(start, target, ())]
    unique: dict[tuple[Term, ...], Values] = {}
    for values in islice((v for start in first for v in completions(start, triggers)), 4 * MAX_MATCHES):
        unique.setdefault(
            tuple(values[name] for name in names.values()), {s: values[n] for s, n in names.items()}
        )
    return list(unique.values())[:MAX_MATCHES]
