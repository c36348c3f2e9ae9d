"""Unrolls a hypothesis that bounds a sequence's next value by its last one."""

from collections.abc import Iterator
from itertools import permutations

from regretproof.logic.binders import Range, binding
from regretproof.logic.substitution import forall, function_of, substitute
from regretproof.logic.terms import INT, ONE, TRUE, Symbol, Term, conjunction, implies, le, make, subterms
from regretproof.prover.algebra.constraints import normal_indices
from regretproof.prover.algebra.polynomials import polynomial, split_off
from regretproof.prover.facts import Fact
from regretproof.prover.formulas import is_comparison
from regretproof.prover.goals import Goal
from regretproof.prover.instances import Shape, instance, shape_of
from regretproof.prover.signs.side_conditions import evident
from regretproof.prover.strategies.induction import over_all
from regretproof.prover.strategies.suggested import is_hypergeometric

_N, _S = Symbol("#unrolled", INT), Symbol("#earlier", INT)


def _neighbours(shape: Shape) -> tuple[Symbol, Term, Term] | None:
    """The variable t, and the only pair of terms that are x[t + 1, ...] and x[t, ...]."""
    calls = [term for term in subterms(shape.body) if term.op == "apply" and term.args and not term.loose]
    found = [
        (t, later, earlier)
        for t in shape.variables
        for later, earlier in permutations(calls, 2)
        if t.result is INT
        and normal_indices(substitute(earlier, {t: t() + 1})).right is normal_indices(later).right
    ]
    return found[0] if len(found) == 1 else None


def _solutions(rule: Term, asks_sympy: bool) -> Iterator[tuple[Term, list[Term]]]:
    """For `x[t + 1] <= c * x[t] + d` on a range: claims on every x[n], each with the last n if any."""
    shape = shape_of(rule)
    found = _neighbours(shape) if is_comparison(shape.body) else None
    if found is None:
        return
    t, later, earlier = found
    own = [guard for guard in shape.guards if t in guard.symbols]
    domain = binding(forall([t], implies(conjunction(*own), TRUE))).domain
    if not isinstance(domain, Range):
        return
    low, ends = domain.low, [domain.high] if domain.high else []
    scale, rest = split_off(polynomial(shape.body.args[1] - shape.body.args[0]), later)
    if not scale or not scale.is_constant:
        return
    factor, offset = split_off(rest.scaled(-1 / scale[()]), earlier)
    if earlier.data in (factor.term + offset.term).symbols:
        return

    def related(value: Term, bound: Term) -> Term:
        pair = (value, bound) if scale[()] < 0 else (bound, value)
        return make("eq" if shape.body.op == "eq" else "le", *pair)

    def at(index: Term) -> Term:
        return substitute(earlier, {t: index})

    def everywhere(claim: Term) -> tuple[Term, list[Term]]:
        others = [guard for guard in shape.guards if guard not in own]
        claim = implies(conjunction(*others), claim) if others else claim
        claim = forall([variable for variable in shape.variables if variable != t], claim)
        return forall(
            [_N], implies(conjunction(le(low, _N()), *(le(_N(), end) for end in ends)), claim)
        ), ends

    def since(op: str, start: Term, body: Term) -> Term:
        return make(op, start, _N(), function_of([t], body))

    if asks_sympy:
        shifted = [substitute(part.term, {t: _N() + low}) for part in (factor, offset)]
        if (offset or t in factor.term.symbols) and all(is_hypergeometric(part, _N) for part in shifted):
            from regretproof.symbolic.suggestions import solved_recurrence

            if solution := solved_recurrence(shifted[0], shifted[1], at(low), _N):
                yield everywhere(related(at(_N()), substitute(solution, {_N: _N() - low})))
    elif factor.term is ONE and not offset:
        is_before = conjunction(le(low, _S()), le(_S(), _N()))
        yield everywhere(forall([_S], implies(is_before, related(at(_N()), at(_S())))))
    elif factor.term is ONE:
        yield everywhere(related(at(_N()), at(low) + since("sum", low, offset.term)))
    elif not offset:
        yield everywhere(related(at(_N()), at(low) * since("prod", low, factor.term)))


def unrolled(goal: Goal, asks_sympy: bool = False) -> Fact | None:
    context, facts = goal.context, list[Fact]()
    for rule in context.quantified:
        for claim, ends in _solutions(rule.claim, asks_sympy):
            if claim not in context.known and (found := over_all(context, claim, goal.prove)):
                facts += [found, instance(found, ends, lambda guard: evident(context, guard))]
    return goal.prove(context.knowing(*facts), goal.claim) if facts else None
