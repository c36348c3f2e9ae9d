"""Induction on a horizon or on a history."""

from collections.abc import Iterator
from functools import partial

from regretproof.logic.substitution import call, forall, function_of, replace, substitute, transform
from regretproof.logic.terms import (
    HISTORY,
    INT,
    ONE,
    REAL,
    TRUE,
    VEC,
    ZERO,
    Symbol,
    Term,
    conjunction,
    implies,
    le,
    lt,
    make,
    subterms,
)
from regretproof.prover.algebra.polynomials import Poly, polynomial, times, total
from regretproof.prover.context import Context, Search
from regretproof.prover.facts import Fact, detached
from regretproof.prover.formulas import is_comparison
from regretproof.prover.goals import Goal
from regretproof.prover.instances import Shape, applications, instance, shape_of
from regretproof.prover.limits import Limit
from regretproof.prover.operator_kinds import RANGE_TOTALS
from regretproof.prover.signs.known_facts import enter
from regretproof.prover.signs.side_conditions import evident


def over_all(context: Context, claim: Term, prove: Search) -> Fact | None:
    """`all`, by induction on its first variable."""
    predicate = claim.args[0]
    point = context.fresh(predicate.inputs[0])
    inner, body = context.fixing(point), call(predicate, point())

    def premise(part: Term) -> Fact | None:
        return prove(inner if point in part.symbols else context, part)

    if point.result is HISTORY:
        found = context.library.apply("history_induction", premise, P=predicate, h=point())
        return found and inner.closed(found, context)
    guard = body.args[0] if body.op == "implies" else TRUE
    # A first filter serves as a range too, as in `for i in int if 3 <= i and ...`.
    first = guard.args[0] if guard.op == "and" and guard.args else guard
    if (
        point.result is not INT
        or first.op != "le"
        or first.args[1] is not point()
        or point in first.args[0].symbols
    ):
        return None
    start, guarded = first.args[0], enter(inner, guard)
    reached = evident(guarded, le(start, point()))
    found = context.library.apply("induction", premise, reached, P=predicate, a=start, k=point())
    return found and guarded.closed(detached(found, guarded.known[guard]), context)


def _only_as_index(claim: Term, horizon: Term, point: Term) -> Term:
    """The claim with the horizon moved where it ends a range, indexes a sequence or is an exponent."""

    def visit(node: Term, _: int) -> Term | None:
        places = {"sum": [1], "prod": [1], "pow": [1], "apply": range(len(node.args))}.get(node.op, [])
        if not any(horizon.data in node.args[place].symbols for place in places):
            return None
        moved = [
            substitute(arg, {horizon.data: point}) if place in places else arg
            for place, arg in enumerate(node.args)
        ]
        return make(node.op, *moved, data=node.data)

    return transform(claim, visit)


def up_to(context: Context, claim: Term, horizon: Symbol, prove: Search) -> Fact | None:
    """The claim for every value from a start up to the horizon, under the hypotheses as they stand."""
    n = Symbol("#induction", INT)
    bounds = (
        f.left
        for f in context.ground
        if f.claim.op in ("le", "lt") and f.right is horizon() and f.left.sort is INT
    )
    lows = [t.args[0] for t in subterms(claim) if t.op in RANGE_TOTALS and not t.args[0].loose]
    ends = (polynomial(low + extra, False).term for low in lows for extra in (0, 1))
    starts = [start for start in dict.fromkeys([ONE, *bounds, *ends, ZERO]) if horizon not in start.symbols]
    starts = [start for start in starts if evident(context, le(start, horizon()))]
    # The latest start asks least of the claim, where it is defined only from there on.
    starts = (
        Limit.COUNTERS.first(s for s in starts if not any(evident(context, lt(s, t)) for t in starts))
        or starts[:1]
    )
    starts += [
        start
        for start in dict.fromkeys([*lows, ZERO])
        if start not in starts and horizon not in start.symbols and evident(context, le(start, horizon()))
    ][:1]
    for moved in dict.fromkeys([substitute(claim, {horizon: n()}), _only_as_index(claim, horizon(), n())]):
        predicate = function_of([n], implies(le(n(), horizon()), moved))
        for start in starts if n in moved.symbols else ():
            everywhere = make("forall", function_of([n], implies(le(start, n()), call(predicate, n()))))
            if context.is_plausible(everywhere):
                found = context.library.apply(
                    "induction", lambda p: prove(context, p), P=predicate, a=start, k=horizon()
                )
                reflexive = evident(context, le(horizon(), horizon()))
                if found and reflexive:
                    return detached(found, reflexive)
    return None


def stepped_symbols(context: Context) -> set[Symbol]:
    """The sequences whose neighbouring values some hypothesis relates."""
    found = set()
    for rule in context.quantified:
        calls = [term for term in subterms(shape_of(rule.claim).body) if term.op == "apply" and term.args]
        found |= {t.data for t in calls if any(arg.op in ("add", "ext") for arg in t.args)}
    return found


def is_about_steps(goal: Goal) -> bool:
    return goal.claim.op == "forall" and not goal.claim.symbols.isdisjoint(stepped_symbols(goal.context))


def on_first_variable(goal: Goal) -> Fact | None:
    return over_all(goal.context, goal.claim, goal.prove)


def _on_integer_in(goal: Goal, places: list[Term]) -> Fact | None:
    context = goal.context
    symbols = dict.fromkeys(symbol for place in places for symbol in sorted(place.symbols))
    counters = [s for s in symbols if s.result.carrier is INT and not s.domain and s in goal.claim.symbols]
    usable = [symbol for symbol in counters if not is_counter(context, symbol)]
    return next(
        filter(
            None, (up_to(context, goal.claim, symbol, goal.prove) for symbol in Limit.COUNTERS.first(usable))
        ),
        None,
    )


def on_horizon(goal: Goal) -> Fact | None:
    stepped, terms = stepped_symbols(goal.context), list(subterms(goal.claim, goal.poly.term))
    indices = [arg for t in terms if t.op == "apply" and t.data in stepped for arg in t.args]
    return _on_integer_in(goal, indices + [t.args[1] for t in terms if t.op in RANGE_TOTALS])


def _for_every_state(shape: Shape, target: Term, claim: Term) -> tuple[Term, list[Term], list[Term]]:
    """The claim for all the target's arguments that the recurrence does not count in; those; the others."""
    pairs = list(zip(shape.body.args[0].args, target.args, strict=True))
    given = {own.data: value for own, value in pairs if own.op == "apply" and not own.args}
    states = {
        own: value.data if value.op == "apply" and not value.args else Symbol(f"#state{place}", own.result)
        for place, (own, value) in enumerate(given.items())
    }
    moved = target.data(*(states[own.data]() if own.data in states else value for own, value in pairs))
    guards = [guard for guard in shape.guards if states.keys() >= guard.symbols & set(shape.variables)]
    within = substitute(conjunction(*guards), {own: state() for own, state in states.items()})
    general = forall(list(states.values()), implies(within, replace(claim, {target: moved})))
    return general, list(given.values()), [value for own, value in pairs if own.op == "add"]


def over_all_states(goal: Goal) -> Fact | None:
    """Where x[t + 1, s] depends on x[t, u] at other u, the induction must carry the claim for every s."""
    context = goal.context
    for shape in map(shape_of, (rule.claim for rule in context.quantified)):
        defined = shape.defined
        if defined is None or defined.data not in shape.body.args[1].symbols:
            continue
        for target in (t for t in subterms(goal.claim) if t.op == "apply" and t.data == defined.data):
            if target.loose:
                continue
            general, states, counters = _for_every_state(shape, target, goal.claim)
            for horizon in (
                each.data for each in counters if states and each.op == "apply" and not each.args
            ):
                if proof := up_to(context, general, horizon, goal.prove):
                    return goal.using(instance(proof, states, partial(evident, context)))
    return None


def for_every_comparator(goal: Goal) -> Fact | None:
    """A point that the hypotheses at most put in a set may be needed at other values in the step, as in
    being the leader."""
    context, claim = goal.context, goal.claim
    memberships = [fact.claim for fact in context.ground if fact.claim.op == "apply" and fact.claim.args]
    named = frozenset().union(
        *(fact.symbols for fact in context.known if fact not in memberships and fact.op != "and")
    )
    arguments = (arg for term in applications(claim) if term.op in ("apply", "inner") for arg in term.args)
    free = [arg.data for arg in dict.fromkeys(arguments) if arg.sort in (REAL, VEC) and arg.op == "apply"]
    free = [symbol for symbol in free if not symbol.domain and symbol not in named]
    if not free:
        return None
    ends = [term.args[1] for term in subterms(claim) if term.op in RANGE_TOTALS]
    guards = [each for each in memberships if not each.symbols.isdisjoint(free)]
    general = forall(free, implies(conjunction(*guards), claim) if guards else claim)
    proof = _on_integer_in(Goal.of(context, general, goal.reach, goal.prove), ends)
    return proof and instance(proof, [symbol() for symbol in free], partial(evident, context))


def on_exponent(goal: Goal) -> Fact | None:
    powers = [term for term in subterms(goal.claim) if term.op == "pow"]
    bases = frozenset().union(*(power.args[0].symbols for power in powers))
    return _on_integer_in(
        goal, [power.args[1] for power in powers if bases.isdisjoint(power.args[1].symbols)]
    )


def _boundary_terms(poly: Poly) -> Iterator[Term]:
    """The last term of each sum that reads a sequence ahead of its index, as summation by parts leaves it."""
    for monomial, value in poly:
        for atom in (atom for atom, power in monomial if atom.op == "sum" and power == 1):
            indices = (arg for term in subterms(atom) if term.op == "apply" for arg in term.args if arg.loose)
            if any(polynomial(index, False)[()] > 0 for index in indices):
                others = Poly.single(times(monomial, ((atom, -1),)), value)
                yield others.term * call(atom.args[2], atom.args[1] - 1)


def with_boundary_terms(goal: Goal) -> Fact | None:
    """The next step cancels these terms, so the induction must keep them although the goal drops them."""
    terms = list(_boundary_terms(goal.poly)) if goal.claim.op == "le" else []
    stronger = le(total(terms), goal.poly.term)
    dropped = goal.prove(goal.context, le(ZERO, total(terms))) if terms else None
    if dropped is None or not goal.context.is_plausible(stronger):
        return None
    return goal.using(dropped, on_horizon(Goal.of(goal.context, stronger, goal.reach, goal.prove)))


def is_counter(context: Context, symbol: Symbol) -> bool:
    """Whether this is the step of an induction on the symbol. Inside a sum there, another one may help."""
    if context.variables[-1:] != (symbol,) or symbol.result.carrier is not INT:
        return False
    return any(is_comparison(fact.claim) and fact.left is symbol() + 1 for fact in context.ground)


def is_step(goal: Goal) -> bool:
    """Whether the goal is about n + 1, for a newest variable n about which more than a range is assumed."""
    context = goal.context
    if goal.normal_form is None or not context.variables:
        return False
    if (counter := context.variables[-1]).result.carrier is not INT:
        return False
    assumed = (
        fact.claim for fact in context.ground if counter in fact.claim.symbols and is_comparison(fact.claim)
    )
    return is_counter(context, counter) or (
        counter() + 1 in subterms(goal.claim) and any(map(applications, assumed))
    )
