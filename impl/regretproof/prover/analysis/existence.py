"""Proves the predicates of analysis, each by the way in which its function is built."""

from collections.abc import Callable

from regretproof.logic.definitions import definition_of
from regretproof.logic.substitution import call
from regretproof.logic.terms import REAL, Term, eq
from regretproof.prover.analysis import continuity, convergence
from regretproof.prover.analysis.asymptotics import Asymptotics
from regretproof.prover.context import Context, Search, Table
from regretproof.prover.convexity import properties
from regretproof.prover.facts import Fact, by_z3, detached, flipped
from regretproof.prover.normal.core import equal
from regretproof.prover.signs.nearby_facts import by_nearby_facts
from regretproof.prover.signs.side_conditions import by_lemma, evident

_SHOWN: Table[Term, Fact] = Table()


def _of_sequence(context: Context, claim: Term) -> Fact | None:
    """`tends_to(...) == approaches(...)`."""
    defined = definition_of(claim)
    return defined and by_lemma(context, defined[0], **{key.name: value for key, value in defined[1].items()})


def _approaches(context: Context, claim: Term, prove: Search) -> Fact | None:
    function, claimed = claim.args
    point = context.fresh(REAL)
    far = Asymptotics(context, convergence.far_start(call(function, point()), point), prove)
    sequences = (
        (fact, _of_sequence(context, fact.claim)) for fact in context.ground if fact.claim.op == "tends_to"
    )
    far.know(detached(meaning, fact) for fact, meaning in sequences if meaning)
    summable = (fact.left for fact in context.ground if fact.claim.op == "converges")
    far.know(filter(None, (by_lemma(context, "terms_vanish", f=f) for f in summable)))
    found = far.limit(call(function, far.x))
    agrees = found and (equal(context, found.right, claimed) or prove(context, eq(found.right, claimed)))
    return found and agrees and by_z3(claim, [found, agrees])


def _tends_to(context: Context, claim: Term, prove: Search) -> Fact | None:
    meaning = _of_sequence(context, claim)
    found = meaning and _approaches(context, meaning.right, prove)
    return meaning and found and detached(flipped(meaning), found)


_WAYS: dict[str, Callable[[Context, Term, Search], Fact | None]] = {
    "continuous": continuity.continuous,
    "is_gradient": continuity.is_gradient,
    "differentiable_at": continuity.differentiable_at,
    "integrable": convergence.integrable,
    "converges": convergence.converges,
    "integrable_from": convergence.converges,
    "approaches": _approaches,
    "tends_to": _tends_to,
}


def is_about_function(claim: Term) -> bool:
    return claim.op in _WAYS


def of_function(context: Context, claim: Term, prove: Search = by_nearby_facts) -> Fact | None:
    """None for any other claim."""
    if claim.op not in _WAYS:
        return None
    if found := next(filter(None, (_SHOWN.of(outer).get(claim) for outer in context.lineage())), None):
        return found
    home = context.home(claim)
    if prove is by_nearby_facts and home is not context and (found := evident(home, claim)):
        return found
    with context.session.pending((claim, prove is by_nearby_facts)) as is_allowed:
        found = _WAYS[claim.op](context, claim, prove) if is_allowed else None
    if found:
        _SHOWN.of(context)[claim] = found
    return found


def gradient(context: Context, term: Term) -> Fact | None:
    """`grad(f, x) ==` what the library's rules make of it, or else its derivative."""
    if found := properties.gradient(context, term):
        return found
    f, x = term.args
    is_formula = f.inputs == (REAL,) and f.args[0].op != "apply"
    slope = continuity.gradient(context, f, x, by_nearby_facts) if is_formula else None
    return slope and by_lemma(context, "grad_eq_real", slope, f=f, x=x, g=slope.claim.args[2])
