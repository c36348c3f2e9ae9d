"""Takes a fact apart as it becomes known."""

from collections.abc import Iterator

from regretproof.logic.terms import ZERO, Symbol, Term, lt, make, subterms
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


def joins_equations(claim: Term) -> bool:
    """Whether an `all` holds an equation among other things. Only by itself can that be unfolded."""
    while claim.op in ("forall", "lambda", "implies"):
        claim = claim.args[-1]
    return claim.op == "and" and any(part.op == "eq" and part.args[0].op == "apply" for part in claim.args)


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


def _lengths(claim: Term, library: Library) -> Iterator[Fact | None]:
    for term in subterms(claim):
        if term.op == "len" and term.args[0].op == "ext" and not term.loose and term is not claim.args[0]:
            history, label = term.args[0].args
            yield library.apply("len_ext", lambda _: None, h=history, label=label)


def _positive_term(fact: Fact, library: Library) -> Fact | None:
    """That a sum has a positive term, if the fact makes the sum positive."""
    relation, (low, total) = fact.claim.op, fact.claim.args
    if relation == "eq" and low.op == "sum":
        low, total = total, low
    is_positive = low.op == "number" and (low.data > 0 or (relation == "lt" and low is ZERO))
    # A sum that is already about a chosen index would lead to ever more of them.
    if total.op != "sum" or not is_positive or any(term.op == "witness" for term in subterms(total)):
        return None
    a, b, f = total.args
    return library.apply("sum_pos_exists", lambda _: None, by_z3(lt(ZERO, total), [fact]), a=a, b=b, f=f)


def parts_of(fact: Fact) -> Iterator[Fact]:
    """The fact in its simplest pieces."""
    claim = fact.claim
    inner: list[Fact] = []
    if claim.op == "and" or (claim.op == "forall" and joins_equations(claim)):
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


def consequences_of(fact: Fact, library: Library) -> Iterator[Fact]:
    """The parts of a hypothesis, with what is always wanted of them."""
    for part in parts_of(fact):
        yield part
        if part.claim.op == "possible" and part.claim.args[2].op == "apply":
            mu, alphabet, history = part.claim.args
            labels = library.apply("labels_of_possible", lambda _: None, part, mu=mu, A=alphabet, h=history)
            yield from filter(None, [labels])
        elif is_comparison(part.claim):
            yield from filter(None, _lengths(part.claim, library))
            if some := _positive_term(part, library):
                yield from consequences_of(some, library)
