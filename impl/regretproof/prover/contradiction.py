"""Derives a falsehood from a theorem's hypotheses, which shows that no values meet them."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from regretproof.logic.kernel import Theorem
from regretproof.logic.terms import FALSE, NIL, Term, number
from regretproof.prover.context import Context
from regretproof.prover.derivation import Derivation
from regretproof.prover.facts import Fact, assumed, by_z3, checked, detached, established, specialised
from regretproof.prover.formulas import denial
from regretproof.prover.limits import Limit
from regretproof.prover.signs.known_facts import with_consequences
from regretproof.prover.signs.side_conditions import evident
from regretproof.prover.tasks import Searcher

_SMALL_VALUES = (*map(number, (0, 1, 2, -1)), NIL)


def _parts(fact: Fact) -> list[Fact]:
    if fact.claim.op != "and":
        return [fact]
    return [part for claim in fact.claim.args for part in _parts(by_z3(claim, [fact]))]


def _instances(context: Context, fact: Fact, values: Sequence[Term]) -> Iterator[Fact]:
    """What an `all` says at these values, where they evidently lie in its range."""
    if fact.claim.op == "forall":
        for value in values:
            if fact.claim.args[0].inputs[0].accepts(value.sort):
                yield from _instances(context, specialised(fact, value), values)
    elif fact.claim.op != "implies":
        yield from _parts(fact)
    elif guard := evident(context, fact.left):
        yield from _instances(context, detached(fact, guard), values)


def _among(searcher: Searcher, root: Context, facts: Sequence[Fact], suspects: Sequence[Fact]) -> Fact | None:
    """From all the facts at once, or by refuting one suspect with the others."""
    context = with_consequences(searcher.learn(root, *facts))
    if found := searcher.prove(context, FALSE, Limit.SIDE_EFFORT.most):
        return found
    for suspect in Limit.SUSPECTS.first(suspects):
        others = searcher.learn(root, *(fact for fact in facts if fact.claim is not suspect.claim))
        if found := searcher.prove(
            with_consequences(others), denial(suspect.claim), Limit.SUSPECT_EFFORT.most
        ):
            return by_z3(FALSE, [found, suspect])
    return None


def contradiction(derivation: Derivation, tried: set[tuple[Term, ...]]) -> Theorem | None:
    """Tries the hypotheses as they stand, then the steps that were proved from them, then small instances.

    `tried` gathers the sets of facts that gave nothing, since the chains of a paper share their hypotheses.
    """
    scope, root, searcher = derivation.scope, derivation.root, derivation.searcher
    given = [part for claim in scope.hypotheses for part in _parts(assumed(scope.meaning(claim.term)))]
    claims = {line.claim for line in derivation.derived.lines}
    proved = [established(theorem) for theorem in derivation.derived.theorems if theorem.claim in claims]
    context = with_consequences(root.knowing(*given))
    general = [fact for fact in given if fact.claim.op == "forall"]
    rows = (_instances(context, fact, _SMALL_VALUES) for fact in general)
    small = Limit.INSTANCES.first(fact for row in zip_longest(*rows) for fact in row if fact)
    for facts, suspects in (([], given[::-1]), (proved, proved[::-1]), (small, small)):
        known = (*scope.givens, *(fact.claim for fact in (*given, *facts)))
        if suspects and known not in tried:
            if found := checked(_among(searcher, root, [*given, *facts], suspects)):
                return found
            tried.add(known)
    return None
