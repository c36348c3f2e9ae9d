"""Reads quantified facts as they are written, which is how a proof by epsilon and delta uses them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from regretproof.language.tags import conjuncts
from regretproof.logic.substitution import call
from regretproof.logic.terms import REAL, VEC, Symbol, Term, subterms, term_cache
from regretproof.prover.facts import Fact, by_example, by_z3, detached, specialised
from regretproof.prover.lemmas import Prove
from regretproof.prover.limits import Limit
from regretproof.prover.matching import Values, matches


class _Layer(NamedTuple):
    """An `all`, opened some of the way: `body` holds for the `variables` that satisfy the `guards`."""

    variables: tuple[Symbol, ...]
    guards: tuple[Term, ...]
    body: Term


@term_cache
def _layers(claim: Term) -> list[_Layer]:
    layers = [_Layer((), (), claim)]
    while (last := layers[-1]).body.op in ("forall", "implies"):
        variables, guards, body = last
        if body.op == "forall":
            variable = Symbol(f"#layer{len(variables)}", body.args[0].inputs[0])
            layers.append(_Layer((*variables, variable), guards, call(body.args[0], variable())))
        else:
            layers.append(_Layer(variables, (*guards, body.args[0]), body.args[1]))
    return layers[1:]


def _completed(layer: _Layer, values: Values, known: Iterable[Term]) -> Iterator[Values]:
    """Sets the other variables so that the largest guard on each is a known claim."""
    unknowns = frozenset(layer.variables)
    unset = unknowns - values.keys()
    guards = [guard for guard in conjuncts(layer.guards) if not unset.isdisjoint(guard.symbols)]
    if not unset:
        yield values
    elif guards:
        largest = max(guards, key=lambda guard: guard.size)
        for claim in known:
            for extended in matches(largest, claim, unknowns, known=values):
                yield from _completed(layer, extended, known)


def _instance(fact: Fact, layer: _Layer, values: Values, prove: Prove) -> Fact | None:
    variables = list(layer.variables)
    for _ in range(len(layer.variables) + len(layer.guards)):
        if fact.claim.op == "forall":
            fact = specialised(fact, values[variables.pop(0)])
        elif guard := prove(fact.left):
            fact = detached(fact, guard)
        else:
            return None
    return fact


def as_written(claim: Term, general: Sequence[Fact], known: Iterable[Term], prove: Prove) -> Fact | None:
    """The claim, if it is written just like an instance of one of the general facts."""
    for fact in general:
        for layer in (each for each in _layers(fact.claim) if each.body.op == claim.op):
            for start in matches(layer.body, claim, frozenset(layer.variables)):
                for values in Limit.INDICES.first(_completed(layer, start, known)):
                    if (found := _instance(fact, layer, values, prove)) and found.claim is claim:
                        return found
    return None


def at_sight(claim: Term, general: Sequence[Fact], known: Mapping[Term, Fact]) -> Fact | None:
    """The same with no search, from the facts whose variables are not mere indices."""

    def look_up(guard: Term) -> Fact | None:
        parts = [known.get(part) for part in conjuncts([guard])]
        return by_z3(guard, filter(None, parts)) if all(parts) else None

    def is_wide(term: Term) -> bool:
        return term.op == "forall" and term.args[0].inputs[0] in (REAL, VEC)

    is_search = claim.op == "not" and is_wide(claim.args[0])
    example = by_example(claim, stated_examples(claim, known), look_up) if is_search else None
    return example or as_written(claim, [fact for fact in general if is_wide(fact.claim)], known, look_up)


@term_cache
def _conclusion_without_variables(claim: Term) -> _Layer | None:
    return next((layer for layer in _layers(claim) if layer.body.symbols.isdisjoint(layer.variables)), None)


def at_witnesses(fact: Fact, known: Iterable[Term], prove: Prove) -> Fact | None:
    """Q, from `all(Q for d in ... if P(d))` and the witness of a known `any(P(d) for d in ...)`."""
    layer = _conclusion_without_variables(fact.claim)
    if layer is None or not layer.guards:
        return None
    chosen = [claim for claim in known if any(term.op == "witness" for term in subterms(claim))]
    options = Limit.INDICES.first(_completed(layer, {}, chosen))
    return next(filter(None, (_instance(fact, layer, values, prove) for values in options)), None)


def stated_examples(claim: Term, known: Iterable[Term]) -> list[Term]:
    """The values for `any(P(d) for d in ...)` at which the largest part of P is a known claim."""
    variables: list[Symbol] = []
    parts, waiting = [], [claim]
    for part in waiting:
        if part.op == "not" and part.args[0].op == "forall" and part.args[0].args[0].args[0].op == "not":
            predicate = part.args[0].args[0]
            variables.append(Symbol(f"#example{len(variables)}", predicate.inputs[0]))
            waiting += conjuncts(call(predicate, variables[-1]()).args)
        elif variables and variables[0] in part.symbols:
            parts.append(part)
    if not parts:
        return []
    largest = max(parts, key=lambda part: part.size)
    found = (values for other in known for values in matches(largest, other, frozenset(variables)))
    return Limit.INDICES.first(dict.fromkeys(values[variables[0]] for values in found))
