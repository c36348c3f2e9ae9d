"""Takes a fact apart as it becomes known, and applies the forward rules to it."""

from collections import ChainMap
from collections.abc import Iterator, MutableMapping

from regretproof.language.tags import Tag, conjuncts
from regretproof.logic.terms import PARAMETER, ZERO, Symbol, Term, lt, make, subterms
from regretproof.prover.facts import (
    Fact,
    assumed,
    at_counterexample,
    by_schema,
    by_z3,
    detached,
    discharged,
    generalised,
    specialised,
)
from regretproof.prover.formulas import denial, is_comparison
from regretproof.prover.lemmas import Library
from regretproof.prover.limits import Limit


def _projection(fact: Fact, place: int) -> Fact:
    return by_schema(lambda *parts: (make("and", *parts), parts[place]), fact.claim.args, (fact,))


def _conjuncts(fact: Fact) -> list[Fact]:
    """`all(p and q)` as `all(p)` and `all(q)`."""
    claim = fact.claim
    if claim.op == "forall":
        variable = Symbol(f"#split{claim.size}", claim.args[0].inputs[0])
        return [generalised(variable, part) for part in _conjuncts(specialised(fact, variable()))]
    if claim.op == "implies":
        return [discharged(fact.left, part) for part in _conjuncts(detached(fact, assumed(fact.left)))]
    return [_projection(fact, place) for place in range(len(claim.args))] if claim.op == "and" else [fact]


def is_taken_apart(claim: Term) -> bool:
    """Whether an `all` joins claims of which one serves only by itself: an equation that may be unfolded,
    or a claim on random variables, which may have an `all` over the outcomes of its own."""

    def stands_alone(part: Term) -> bool:
        if part.op == "forall":
            return part.args[0].inputs == (PARAMETER,)
        return part.op in ("known", "independent") or (part.op == "eq" and part.args[0].op == "apply")

    while claim.op in ("forall", "lambda", "implies"):
        claim = claim.args[-1]
    return claim.op == "and" and any(map(stands_alone, conjuncts(claim.args)))


def _weaker_comparisons(fact: Fact) -> list[Fact]:
    """What a bound on an abs, a max or a min says of its arguments."""
    left, right = fact.claim.args
    pairs: list[tuple[Term, Term]] = []
    if left.op == "abs":
        pairs += [(part, right) for part in (left.args[0], -left.args[0], ZERO)]
    if left.op == "max":
        pairs += [(part, right) for part in left.args]
    if right.op == "min":
        pairs += [(left, part) for part in right.args]
    return [by_z3(make(fact.claim.op, *pair), [fact]) for pair in pairs]


def parts_of(fact: Fact) -> Iterator[Fact]:
    """The fact in its simplest pieces."""
    claim = fact.claim
    inner: list[Fact] = []
    if claim.op == "and" or (claim.op == "forall" and is_taken_apart(claim)):
        inner = _conjuncts(fact)
    elif claim.op == "not" and claim.args[0].op == "forall":
        inner = [at_counterexample(fact)]
        yield fact
    elif claim.op == "not" and denial(claim.args[0]) is not claim:
        inner = [by_z3(denial(claim.args[0]), [fact])]
    else:
        inner = _weaker_comparisons(fact) if claim.op in ("le", "lt") else []
        yield fact
    for part in inner:
        yield from parts_of(part)


def _readings(fact: Fact) -> Iterator[Fact]:
    """The fact, and that a term is positive if the fact bounds it by a positive number."""
    yield fact
    if is_comparison(fact.claim):
        sides = fact.claim.args
        for low, high in (sides, sides[::-1]) if fact.claim.op == "eq" else [sides]:
            if low.op == "number" and low.data > 0:
                yield by_z3(lt(ZERO, high), [fact])


def _forward(fact: Fact, library: Library, known: MutableMapping[Term, Fact]) -> Iterator[Fact | None]:
    """What the rules draw from the fact, and what they say without a condition of the terms in it."""
    for reading in _readings(fact):
        for rule, values in library.matching(Tag.FORWARD, reading.claim):
            # To choose an index because of a fact about a chosen index would lead to ever more of them.
            chooses = rule.lemma.conclusion.op == "not" and rule.lemma.conclusion.args[0].op == "forall"
            if not (chooses and any(term.op == "witness" for term in subterms(fact.claim))):
                given = ChainMap({reading.claim: reading}, known)
                for joined in Limit.INDICES.first(rule.joined(values, rule.triggers, given)):
                    yield from (
                        rule.conditional(each, given) for each in rule.completions(joined, given, tuple)
                    )
    for term in library.occurrences(Tag.FORWARD, fact.claim) if is_comparison(fact.claim) else ():
        for rule, values in library.matching(Tag.FORWARD, term):
            if not rule.lemma.premises:
                yield rule.conditional(values, known)


def consequences_of(fact: Fact, library: Library, known: MutableMapping[Term, Fact]) -> list[Fact]:
    """The parts of a fact, and what the forward rules draw from them and the known facts."""
    found: dict[Term, Fact] = {}
    waiting, both = [(fact, 0)], ChainMap(found, known)
    for whole, steps in waiting:
        for part in parts_of(whole):
            if part.claim not in found:
                found[part.claim] = part
                drawn = [each for each in _forward(part, library, both) if each and each.claim not in both]
                waiting += [(each, steps + 1) for each in drawn if Limit.FORWARD_STEPS.allows(steps + 1)]
    return list(found.values())
