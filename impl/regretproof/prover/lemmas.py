"""Proved statements, and the rules that their tags make of them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, product
from typing import NamedTuple

from regretproof.language import bundled
from regretproof.language.tags import Tag, Usage, conjuncts
from regretproof.logic import kernel
from regretproof.logic.kernel import Theorem
from regretproof.logic.substitution import substitute
from regretproof.logic.terms import SortError, Symbol, Term, subterms, term_cache
from regretproof.prover import trace
from regretproof.prover.algebra.constraints import ring_identity
from regretproof.prover.algebra.polynomials import polynomial
from regretproof.prover.facts import Fact, assumed, by_z3, cut, detached, discharged, rewritten, specialised
from regretproof.prover.formulas import operators_in
from regretproof.prover.limits import Limit
from regretproof.prover.matching import Values, matches

Prove = Callable[[Term], Fact | None]
Candidates = Callable[[], Iterable[Term]]


@dataclass(eq=False)
class Lemma:
    """`theorem()` derives the conclusion from some of the premises. It runs only if the lemma is used."""

    name: str
    premises: tuple[Term, ...]
    conclusion: Term
    theorem: Callable[[], Theorem]
    usages: Mapping[Tag, Sequence[Usage]] = field(default_factory=dict)

    @cached_property
    def symbols(self) -> dict[str, Symbol]:
        found = self.conclusion.symbols.union(*(premise.symbols for premise in self.premises))
        return {symbol.name: symbol for symbol in sorted(found)}

    @cached_property
    def unknowns(self) -> frozenset[Symbol]:
        return frozenset(self.symbols.values())

    @cached_property
    def rules(self) -> dict[Tag, list["LemmaRule"]]:
        return {
            tag: [LemmaRule(self._opened(usage), usage.triggers, usage.is_compound) for usage in usages]
            for tag, usages in self.usages.items()
        }

    def _opened(self, usage: Usage) -> "Lemma":
        fact, variables, guards = Fact(self.conclusion, self.theorem), list(usage.opened), []
        while fact.claim is not usage.conclusion:
            if fact.claim.op == "forall":
                fact = specialised(fact, variables.pop(0)())
            else:
                guards.append(fact.left)
                fact = detached(fact, assumed(fact.left))
        return Lemma(self.name, (*self.premises, *guards), fact.claim, fact.theorem)

    def at(self, values: Mapping[Symbol, Term], prove: Prove, *given: Fact | None) -> Fact | None:
        """The conclusion at these values, if every premise is given or `prove` gives it."""
        trace.current().tries[self.name] += 1
        known, pairs, facts = {fact.claim: fact for fact in given if fact}, tuple(values.items()), []
        for premise in self.premises:
            fact = _from_known(instantiated(premise, pairs), known, prove)
            if fact is None:
                return None
            facts.append(fact)
        return Fact(
            instantiated(self.conclusion, pairs),
            lambda: cut(kernel.instantiate(self.theorem(), pairs), facts),
        ).credited(self.name)


@term_cache
def instantiated(claim: Term, pairs: tuple[tuple[Symbol, Term], ...]) -> Term:
    """The same term is described in many contexts."""
    return substitute(claim, dict(pairs))


def _from_known(claim: Term, known: Mapping[Term, Fact], prove: Prove) -> Fact | None:
    if claim in known or claim.op != "and" or known.keys().isdisjoint(claim.args):
        return known.get(claim) or prove(claim)
    parts = [known.get(part) or prove(part) for part in claim.args]
    return by_z3(claim, filter(None, parts)) if all(parts) else None


@term_cache
def _negates_or_divides(*patterns: Term) -> bool:
    return any(
        term.op == "div" or (term.op == "mul" and term is -term.args[-1]) for term in subterms(*patterns)
    )


def _with_numerals_worked_out(fact: Fact) -> Fact:
    """The reader works out -3 and 3 / 2, so an instance must too if it is to read like the goal."""
    numerals = [
        term
        for term in subterms(fact.claim)
        if term.op in ("mul", "div") and [arg.op for arg in term.args] == ["number", "number"]
        if (term.args[1].data if term.op == "div" else term.args[0].data == -1)
    ]
    if not numerals:
        return fact
    equations = [ring_identity(term, polynomial(term).term) for term in numerals]
    return _with_numerals_worked_out(detached(rewritten(fact.claim, equations), fact))


class LemmaRule(NamedTuple):
    """A lemma with the patterns that call for it. `language.tags.Usage` explains the fields."""

    lemma: Lemma
    triggers: tuple[Term, ...]
    is_compound: bool

    def at(self, values: Values, prove: Prove, *given: Fact | None) -> Fact | None:
        fact = self.lemma.at(values, prove, *given)
        return _with_numerals_worked_out(fact) if fact and _negates_or_divides(*self.triggers) else fact

    def conditional(self, values: Values, known: Mapping[Term, Fact]) -> Fact | None:
        """The conclusion, with the premises that are not known as its conditions."""
        parts = [substitute(part, values) for part in conjuncts(self.lemma.premises)]
        fact = self.at(values, lambda premise: by_z3(premise, [known.get(p) or assumed(p) for p in parts]))
        for part in reversed(dict.fromkeys(parts)):
            fact = discharged(part, fact) if fact and part not in known else fact
        return fact

    def joined(self, values: Values, patterns: Sequence[Term], known: Iterable[Term]) -> Iterator[Values]:
        """Extends the values so that each pattern that has an unset variable is a known claim."""
        left = [pattern for pattern in patterns if not pattern.symbols <= values.keys()]
        if not left:
            yield values
            return
        for claim in known:
            for extended in matches(left[0], claim, self.lemma.unknowns, known=values):
                yield from self.joined(extended, left[1:], known)

    def completions(self, values: Values, known: Iterable[Term], candidates: Candidates) -> Iterator[Values]:
        """A variable that no trigger sets takes each candidate, and then what a known claim gives it."""
        unset = [symbol for symbol in self.lemma.symbols.values() if symbol not in values]
        if not unset:
            yield values
            return
        if not any(symbol.domain for symbol in unset) and Limit.GUESSED_VARIABLES.allows(len(unset)):
            terms = list(candidates())
            options = ([term for term in terms if symbol.result.accepts(term.sort)] for symbol in unset)
            yield from (values | dict(zip(unset, chosen, strict=True)) for chosen in product(*options))
        premises = sorted(conjuncts(self.lemma.premises), key=lambda premise: -premise.size)
        yield from Limit.INDICES.first(self.joined(values, premises, known))

    def instance(
        self,
        values: Values,
        prove: Prove,
        known: Iterable[Term] = (),
        candidates: Candidates = tuple,
        given: Sequence[Fact | None] = (),
    ) -> Fact | None:
        """The conclusion, at the first completion of the values whose premises hold."""
        complete = self.completions(values, known, candidates)
        return next(filter(None, (self.at(each, prove, *given) for each in complete)), None)


class Match(NamedTuple):
    rule: LemmaRule
    values: Values


@dataclass(frozen=True)
class Library:
    """The lemmas that one proof may use unasked. A standard lemma is read only when its cues call for it."""

    named: Mapping[str, Lemma]  # the standard lemmas; the proof of one has only those before it
    own: Sequence[Lemma] = ()  # the user's tagged lemmas
    matched: list[Lemma] = field(default_factory=list)  # what a proof adds to those tagged `bound`
    _rules: dict[tuple[Tag, frozenset[str]], dict[str, list[LemmaRule]]] = field(default_factory=dict)
    _matching: dict[tuple[Tag, Term], list[Match]] = field(default_factory=dict)
    _occurrences: dict[tuple[Tag, Term, bool], tuple[Term, ...]] = field(default_factory=dict)

    def for_another_proof(self) -> "Library":
        """It shares the index of the rules, which takes a pass over all lemmas for each set of operators."""
        return Library(self.named, self.own, _rules=self._rules)

    def tagged(self, tag: Tag, operators: frozenset[str]) -> list[Lemma]:
        """Those with this tag that may be about a term with these operators."""
        cued = bundled.standard_with_tag(tag).items()
        names = (name for name, cues in cued if not cues or not cues.isdisjoint(operators))
        standard = (self.named[name] for name in names if name in self.named)
        return [*(lemma for lemma in self.own if tag in lemma.usages), *standard]

    def _by_head(self, tag: Tag, operators: frozenset[str]) -> dict[str, list[LemmaRule]]:
        if (tag, operators) not in self._rules:
            table: dict[str, list[LemmaRule]] = {}
            for rule in chain.from_iterable(lemma.rules[tag] for lemma in self.tagged(tag, operators)):
                table.setdefault(rule.triggers[0].op, []).append(rule)
            self._rules[tag, operators] = table
        return self._rules[tag, operators]

    def with_head(self, tag: Tag, op: str) -> Sequence[LemmaRule]:
        return self._by_head(tag, frozenset([op])).get(op, ())

    def matching(self, tag: Tag, term: Term) -> Sequence[Match]:
        """The rules with this tag whose first trigger is the term."""
        rules = self._by_head(tag, operators_in(term)).get(term.op)
        if not rules:
            return ()
        if (tag, term) not in self._matching:
            self._matching[tag, term] = [
                Match(rule, values)
                for rule in rules
                for values in matches(rule.triggers[0], term, rule.lemma.unknowns)
            ]
        return self._matching[tag, term]

    def occurrences(self, tag: Tag, term: Term, only_compound: bool = False) -> tuple[Term, ...]:
        """The closed subterms for which there is a rule with this tag."""
        if not term.args:
            return ()
        key = tag, term, only_compound
        if key not in self._occurrences:
            found = () if term.loose else self.matching(tag, term)
            own = [term] if any(match.rule.is_compound or not only_compound for match in found) else []
            inner = (each for arg in term.args for each in self.occurrences(tag, arg, only_compound))
            self._occurrences[key] = tuple(dict.fromkeys([*own, *inner]))
        return self._occurrences[key]

    def concluding(self, tag: Tag, trigger: Term, claim: Term) -> Iterator[Match]:
        """Of the rules for the trigger, those whose whole conclusion is the claim."""
        for rule, values in self.matching(tag, trigger):
            for complete in matches(rule.lemma.conclusion, claim, rule.lemma.unknowns, known=values):
                yield Match(rule, complete)

    def apply(self, name: str, prove: Prove, /, *given: Fact | None, **values: Term) -> Fact | None:
        """A standard lemma by name, if this proof may use it and the values are of its sorts."""
        if name not in bundled.standard_files():
            raise LookupError(f"the library has no lemma {name}")
        if name not in self.named:
            return None
        lemma = self.named[name]
        if values.keys() != lemma.symbols.keys():
            raise LookupError(f"{name} has the variables {sorted(lemma.symbols)}, and not {sorted(values)}")
        try:
            return lemma.at({lemma.symbols[key]: value for key, value in values.items()}, prove, *given)
        except SortError:
            return None
