"""Series and integrals up to infinity: in closed form, and as the limits of their finite parts."""

from functools import partial

from regretproof.logic.substitution import call, forall, function_of, replace, substitute, transform
from regretproof.logic.terms import INT, REAL, ZERO, Symbol, Term, implies, le, make, subterms
from regretproof.prover.algebra.polynomials import Stuck, polynomial, split_off
from regretproof.prover.analysis.asymptotics import THREE, Asymptotics
from regretproof.prover.analysis.convergence import bounds_on, by_partial_sums
from regretproof.prover.analysis.passing import Passage, up_to
from regretproof.prover.consequences import parts_of
from regretproof.prover.context import Context, Search, Table
from regretproof.prover.facts import Fact, by_z3, detached, rewritten, specialised
from regretproof.prover.formulas import difference, is_comparison
from regretproof.prover.goals import Goal
from regretproof.prover.limits import Limit
from regretproof.prover.normal.core import normal
from regretproof.prover.normal.extents import EXISTENCE, Extent, totals_in
from regretproof.prover.signs.side_conditions import evident
from regretproof.prover.strategies.integrals import evaluated
from regretproof.prover.strategies.suggested import is_hypergeometric

_N = Symbol("#partial", INT)
_CLOSED_FORMS: Table[Term, Fact] = Table()


def _telescoped(context: Context, whole: Term, prove: Search) -> Fact | None:
    def as_power(node: Term, _: int) -> Term | None:
        """SymPy finds the ratio of r**k, and not that of exp(c * k)."""
        if node.op != "exp" or node.loose or _N not in node.symbols:
            return None
        rate, rest = split_off(polynomial(node.args[0]), _N())
        return (
            None if rest or _N in rate.term.symbols else normal(context, make("exp", rate.term)).right ** _N()
        )

    member = transform(call(whole.args[0], _N()), as_power)
    if not is_hypergeometric(member, _N):
        return None
    from regretproof.symbolic.suggestions import antidifference

    term, far = antidifference(member, _N), Asymptotics(context, THREE, prove)
    limit = far.limit(substitute(term, {_N: make("floor", far.x)})) if term else None
    if term is None or limit is None:
        return None
    values = {"f": whole.args[0], "T": function_of([_N], term), "L": limit.right}
    return context.library.apply("series_telescope", partial(prove, context), limit, **values)


def closed_form(context: Context, whole: Term, prove: Search) -> Fact | None:
    known = _CLOSED_FORMS.of(context)
    try:
        if whole not in known and (
            found := (_telescoped if whole.op == "series" else evaluated)(context, whole, prove)
        ):
            known[whole] = found
    except Stuck:
        return None
    return known.get(whole)


def stated_totals(goal: Goal) -> list[Term]:
    """The series and integrals in the comparisons that are known."""
    return totals_in(*(fact.claim for fact in goal.context.ground if is_comparison(fact.claim)))


def with_closed_forms(goal: Goal) -> Fact | None:
    """An integral is read as written first, as its parts may have no closed form."""
    context = goal.context
    if any(outer.purpose == "closed forms" for outer in context.lineage()):
        return None
    written = [whole for whole in totals_in(goal.claim) if whole.op != "series"]
    found = {whole: closed_form(context, whole, goal.prove) for whole in Limit.SUMS.first(written)}
    rest = replace(goal.claim, {whole: ZERO for whole, fact in found.items() if fact})
    if totals_in(rest) or not written:
        others = Limit.SUMS.first(totals_in(goal.poly.term))
        found |= {whole: closed_form(context, whole, goal.prove) for whole in others}
    stated = (whole for whole in Limit.SUMS.first(stated_totals(goal)) if whole not in found)
    found |= {whole: closed_form(context, whole, goal.prove) for whole in stated}
    facts = list(filter(None, found.values()))
    if not facts:
        return None
    return goal.using(*facts) or _with_values(goal, facts)


def _with_values(goal: Goal, facts: list[Fact]) -> Fact | None:
    """Proves the goal with each total replaced by its value."""
    equations = [part for whole in facts for part in parts_of(whole) if part.left.op in EXISTENCE]
    context = goal.context.knowing(*(each for each in equations if each.left in stated_totals(goal)))
    assert goal.normal_form
    for start in (difference(goal.claim), goal.poly.term):
        steps = [rewritten(start, equations)]
        while (further := rewritten(steps[-1].right, equations)).right is not steps[-1].right:
            steps.append(further)
        if steps[-1].right is start and context is goal.context:
            continue
        inner = (
            context.apart("closed forms")
            if totals_in(steps[-1].right) or context is not goal.context
            else context
        )
        if found := goal.prove(inner, make(goal.claim.op, ZERO, steps[-1].right)):
            return by_z3(goal.claim, [found, goal.normal_form, *steps])
    return None


def bounded_partial_sums(goal: Goal) -> Fact | None:
    """For a series that is not yet known to converge."""
    for whole in totals_in(goal.claim):
        if whole.op == "series" and not evident(goal.context, Extent.of(whole).exists(whole.args[0])):
            return goal.using(
                by_partial_sums(goal.context, whole.args[0], bounds_on(whole, [goal.claim]), goal.prove)
            )
    return None


def in_the_limit(goal: Goal) -> Fact | None:
    """The goal holds if it does of all long partial sums, or of the integrals up to all far points."""
    context, relation = goal.context, "eq" if goal.claim.op == "eq" else "le"
    for gap in dict.fromkeys([goal.poly.term, difference(goal.claim)]):
        totals = [whole for whole in totals_in(gap) if whole.op != "riemann"]
        if goal.claim.op == "lt" or len({whole.op for whole in totals}) != 1:
            continue
        ends = (term.args[1] for term in subterms(gap) if term.op in ("sum", "riemann") and not term.loose)
        far = Passage(context, totals, goal.prove, *ends)
        end = _N if totals[0].op == "series" else _N._replace(result=REAL)
        finite = make(relation, ZERO, replace(gap, {whole: up_to(whole, end()) for whole in totals}))
        claim = forall([end], implies(le(far.start, end()), finite))
        if context.is_plausible(claim) and (general := goal.prove(context, claim)):
            rule = specialised(general, far.x if end.result is REAL else make("floor", far.x))
            is_far = far.inner.known.get(rule.left)
            if found := goal.using(far.at_least_zero(is_far and detached(rule, is_far))):
                return found
    return None
