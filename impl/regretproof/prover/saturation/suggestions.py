"""Suggests values for all the variables of a lemma tagged `bound`, by matching its terms with a goal's."""

from collections.abc import Iterator, Sequence
from itertools import product as choices
from typing import NamedTuple

from regretproof.logic.algebra import is_arithmetic
from regretproof.logic.substitution import as_function, substitute
from regretproof.logic.terms import BOOL, REAL, Symbol, Term, subterms, term_cache
from regretproof.prover.lemmas import Lemma
from regretproof.prover.limits import Limit
from regretproof.prover.matching import Fit, Values, matches


class _Patterns(NamedTuple):
    """A lemma's terms, with its variables under names that no goal uses."""

    names: dict[Symbol, Symbol]
    starts: list[Term]  # those from which a match may start, most specific first
    triggers: list[Term]  # all that may set a variable


@term_cache
def _patterns(conclusion: Term, premises: tuple[Term, ...]) -> _Patterns:
    symbols = sorted(conclusion.symbols.union(*(premise.symbols for premise in premises)))
    names = {symbol: symbol._replace(name=f"?{symbol.name}") for symbol in symbols}
    renamed = {symbol: as_function(other) for symbol, other in names.items()}

    def found_in(claim: Term) -> list[Term]:
        terms = (
            t for t in subterms(substitute(claim, renamed)) if not t.loose and not t.inputs and t.symbols
        )
        return [t for t in terms if t.args and t.sort is not BOOL and not is_arithmetic(t)]

    own = found_in(conclusion)
    sides = [
        s for s in substitute(conclusion, renamed).args if REAL.accepts(s.sort) and s.args and not s.inputs
    ]
    inner = set(subterms(*(arg for term in own for arg in term.args)))
    outer = [term for term in own if term not in inner] or sides
    widest = max((len(term.symbols) for term in outer), default=0)
    starts = sorted((t for t in outer if len(t.symbols) == widest), key=lambda term: -term.size)
    others = [*own, *(term for premise in premises for term in found_in(premise))]
    return _Patterns(names, starts, list(dict.fromkeys([*starts, *others, *sides])))


def _fits(symbol: Symbol, term: Term) -> bool:
    """An index does not stand in for a real number."""
    return term.sort is symbol.result.carrier


def suggestions(lemma: Lemma, targets: Sequence[Term], spare: Sequence[Term]) -> list[Values]:
    """A variable that no match sets takes the `spare` terms of its sort."""
    names, starts, triggers = _patterns(lemma.conclusion, lemma.premises)
    unknowns = frozenset(names.values())

    def matched(pattern: Term, values: Values) -> list[Values]:
        is_loose = is_arithmetic(pattern)
        alike = (t for t in targets if t.op == pattern.op or (is_loose and is_arithmetic(t)))
        return [found for target in alike for found in matches(pattern, target, unknowns, Fit.LOOSE, values)]

    def completions(values: Values, left: Sequence[Term]) -> Iterator[Values]:
        missing = [symbol for symbol in names.values() if symbol not in values]
        if not missing:
            yield values
            return
        for place, trigger in enumerate(left):
            if not trigger.symbols.isdisjoint(missing) and (found := matched(trigger, values)):
                for extended in found:
                    yield from completions(extended, left[place + 1 :])
                return
        if not any(symbol.domain for symbol in missing) and Limit.GUESSED_VARIABLES.allows(len(missing)):
            options = ([term for term in spare if _fits(symbol, term)] for symbol in missing)
            yield from (values | dict(zip(missing, chosen, strict=True)) for chosen in choices(*options))

    complete = (
        each for start in starts for values in matched(start, {}) for each in completions(values, triggers)
    )
    rows = dict.fromkeys(
        tuple(each[name] for name in names.values()) for each in Limit.COMPLETIONS.first(complete)
    )
    return [dict(zip(names, row, strict=True)) for row in Limit.MATCHES.first(rows)]
