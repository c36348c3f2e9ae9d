"""Proved statements, in the form in which the search applies them."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import product

from regretproof.logic import kernel
from regretproof.logic.kernel import Theorem
from regretproof.logic.substitution import as_function, substitute
from regretproof.logic.terms import SortError, Symbol, Term, subterms
from regretproof.prover.facts import Fact, cut

Values = dict[Symbol, Term]
Prove = Callable[[Term], Fact | None]


@dataclass(eq=False)
class Lemma:
    """`theorem()` derives the conclusion from some of the premises. It runs only if the lemma is used."""

    name: str
    premises: tuple[Term, ...]
    conclusion: Term
    theorem: Callable[[], Theorem]

    @cached_property
    def symbols(self) -> dict[str, Symbol]:
        found = self.conclusion.symbols.union(*(premise.symbols for premise in self.premises))
        return {symbol.name: symbol for symbol in sorted(found)}

    def at(self, values: Mapping[Symbol, Term], prove: Prove) -> Fact | None:
        """The conclusion at these values, if `prove` gives every premise."""
        facts = []
        for premise in self.premises:
            fact = prove(substitute(premise, values))
            if fact is None:
                return None
            facts.append(fact)
        pairs = tuple(values.items())
        return Fact(
            substitute(self.conclusion, values), lambda: cut(kernel.instantiate(self.theorem(), pairs), facts)
        )


@dataclass(frozen=True)
class Library:
    """The search calls the `named` lemmas by name, and finds the `inequalities` among them by their shape.
    So it does the `matched` lemmas that a proof adds. A standard lemma sees only those before it."""

    named: Mapping[str, Lemma]
    inequalities: Sequence[str]
    matched: list[Lemma] = field(default_factory=list)

    def by_shape(self) -> list[Lemma]:
        return [*(self.named[name] for name in self.inequalities), *self.matched]

    def apply(self, name: str, prove: Prove, /, *given: Fact | None, **values: Term) -> Fact | None:
        lemma = self.named.get(name)
        if lemma is None:
            return None
        known = {fact.claim: fact for fact in given if fact}
        try:
            return lemma.at(
                {lemma.symbols[key]: value for key, value in values.items() if key in lemma.symbols},
                lambda premise: known.get(premise) or prove(premise),
            )
        except SortError:
            return None


@cache
def _subject(lemma: Lemma, op: str) -> Term:
    return next(term for term in subterms(lemma.conclusion) if term.op == op and not term.loose)


def fits_exactly(pattern: Term, target: Term, variables: Collection[Symbol], values: Values) -> bool:
    """Extends the values so that the pattern is the target, symbol for symbol."""
    if pattern.symbols.isdisjoint(variables):
        return pattern is target
    if len(pattern.symbols) == 1 and pattern is as_function(symbol := min(pattern.symbols)):
        is_of_sort = symbol.result.accepts(target.sort) and not target.loose
        return is_of_sort and values.setdefault(symbol, target) is target
    same_head = (pattern.op, pattern.data, len(pattern.args)) == (target.op, target.data, len(target.args))
    pairs = zip(pattern.args, target.args, strict=False)
    return same_head and all(fits_exactly(p, t, variables, values) for p, t in pairs)


def syntactic_values(lemma: Lemma, atom: Term, indices: Callable[[], Sequence[Term]]) -> Iterator[Values]:
    """The values at which the lemma speaks of exactly this atom. An integer left over takes each index."""
    values: Values = {}
    if fits_exactly(_subject(lemma, atom.op), atom, lemma.symbols.values(), values):
        left = [symbol for symbol in lemma.symbols.values() if symbol not in values]
        for chosen in product(*(indices() for _ in left)):
            yield values | dict(zip(left, chosen, strict=True))
