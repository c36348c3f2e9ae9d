"""What is known at a time: a term that is built from known terms is the same at outcomes that agree."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from regretproof.logic.definitions import definition_of
from regretproof.logic.substitution import call, function_of, substitute
from regretproof.logic.terms import BOOL, INT, ONE, PARAMETER, REAL, Symbol, Term, eq, le, make, subterms
from regretproof.prover.algebra.atoms import atoms_in
from regretproof.prover.algebra.constraints import flattened, normal_indices
from regretproof.prover.algebra.polynomials import Poly
from regretproof.prover.context import Context, remembered
from regretproof.prover.facts import (
    Fact,
    assumed,
    deferred,
    detached,
    discharged,
    flipped,
    specialised,
)
from regretproof.prover.formulas import difference, is_comparison, operators_in
from regretproof.prover.instances import applications, assignments, instance, shape_of
from regretproof.prover.limits import Limit
from regretproof.prover.operator_kinds import CONDITIONAL_MEANS
from regretproof.prover.signs.congruence import Outcomes
from regretproof.prover.signs.known_facts import enter, hypotheses_about
from regretproof.prover.solving import linear


def definition(context: Context, term: Term) -> Fact | None:
    """`term == what its operator is defined as`."""
    found = definition_of(term)
    return found and context.library.named[found[0]].at(found[1], partial(context.session.evident, context))


@dataclass(frozen=True)
class _Agreeing(Outcomes):
    """Two outcomes that agree at a time."""

    agreement: Term

    def _by_known(self, context: Context, known: Fact, order: Fact) -> Fact:
        """`f(new) == f(old)`, from `known(f, s)` and that s is no later than the time."""
        time, f = known.claim.args

        def find() -> Fact | None:
            values = {"w": self.old, "v": self.new(), "s": time, "t": self.agreement.args[2]}
            earlier = context.library.apply("agree_earlier", context.known.get, order, **values)
            meaning = definition(context, known.claim)
            if earlier is None or meaning is None:
                return None
            pair = specialised(specialised(detached(meaning, known), self.old), self.new())
            return flipped(detached(pair, earlier))

        return deferred(eq(call(f, self.new()), call(f, self.old)), find)

    def _known(self, context: Context, term: Term) -> Iterator[Fact | None]:
        evident, apply = partial(context.session.evident, context), context.library.apply
        stated = hypotheses_about(
            context, make("known", self.agreement.args[2], function_of([self.new], term))
        )
        yield from (fact for fact in (*context.ground, *stated) if fact.claim.op == "known")
        if (
            term.op in CONDITIONAL_MEANS
            and term.args[1] is self.new()
            and self.new not in term.args[2].symbols
        ):
            yield apply(f"{term.op}_known", evident, t=term.args[0], f=term.args[2])
        if term.op == "min" and term.sort is INT and _stopping_rules(context, term):
            time, stop = sorted(term.args, key=lambda arg: self.new in arg.symbols)
            if self.new not in time.symbols:
                stopped = function_of([self.new], term)
                yield apply(
                    "known_min",
                    evident,
                    s=self.agreement.args[2],
                    t=time,
                    tau=function_of([self.new], stop),
                    f=stopped,
                )

    def stated(self, context: Context, term: Term) -> Fact | None:
        tidy = normal_indices(term)
        for known in filter(None, self._known(context, term)):
            own = normal_indices(call(known.right, self.new()))
            early = le(known.left, self.agreement.args[2])
            if own.right is tidy.right and (order := context.session.evident(context, early)):
                return self.restated(term, self._by_known(context, known, order))
        return None

    def otherwise(self, context: Context, term: Term) -> Fact | None:
        """A comparison of a stopping time, from the times around the one that it is compared with."""
        if not is_comparison(term) or not (rules := _stopping_rules(context, term)):
            return None
        gap = flattened(difference(term))[0]
        fixed = Poly(pair for pair in gap if all(self.new not in atom.symbols for atom, _ in pair[0]))
        if len(gap - fixed) != 1:
            return None
        level = fixed.scaled(-1 / (gap - fixed).ordered[0][1])
        times = [(level + Poly.single((), step)).term for step in (0, -1)]
        facts = [fact for fact in context.ground if is_comparison(fact.claim)]
        for rule, time in ((rule, time) for rule in rules for time in times if time.sort is INT):
            known, conditions = instance(rule, [time], lambda _: None), []
            while known.claim.op == "implies":
                conditions.append(known.left)
                known = detached(known, assumed(known.left))
            conditions.append(le(known.left, self.agreement.args[2]))
            found = self._by_known(context, known, assumed(conditions[-1]))
            for condition in conditions:
                found = discharged(condition, found)
            facts.append(found)
        claim = eq(term, self.moved(term))
        facts += [fact for atom in atoms_in(claim) for fact in hypotheses_about(context, atom)]
        context.session.spend(30)
        return linear(claim, facts)


def _stopping_rules(context: Context, term: Term) -> list[Fact]:
    """The hypotheses that say of each time that an event about the term's variables is known then."""
    shapes = ((rule, shape_of(rule.claim)) for rule in context.quantified)
    return [
        rule
        for rule, shape in shapes
        if shape.body.op == "known" and shape.body.args[1].sort is BOOL
        if [variable.result for variable in shape.variables] == [INT]
        if any(symbol.domain for symbol in shape.body.symbols & term.symbols)
    ]


@remembered(())
def _agreements(context: Context) -> Sequence[_Agreeing]:
    """Of two outcomes that agree, the one that was fixed later gives way."""
    found = []
    for claim in (fact.claim for fact in context.ground if fact.claim.op == "agree"):
        old, new, time = claim.args
        if new.data in context.variables:
            later = context.variables[context.variables.index(new.data) :]
            if (old.symbols | time.symbols).isdisjoint(later):
                found.append(_Agreeing(new.data, old, claim))
    return found


def at_agreeing_outcome(context: Context, term: Term) -> Fact | None:
    """`term == the term at an earlier outcome`, if the two agree at a time at which it is known."""
    if term.sort is PARAMETER or not any(variable.result is PARAMETER for variable in context.variables):
        return None
    pairs = (pair for pair in _agreements(context) if pair.new in term.symbols)
    return next(filter(None, (pair.carried(context, term) for pair in pairs)), None)


def prove_known(context: Context, claim: Term) -> Fact | None:
    time, f = claim.args
    first = context.fixing(w := context.fresh(PARAMETER))
    second = first.fixing(v := first.fresh(PARAMETER))
    inner = enter(second, agreement := make("agree", w(), v(), time))
    found, meaning = _Agreeing(v, w(), agreement).carried(inner, call(f, v())), definition(context, claim)
    return found and meaning and detached(flipped(meaning), inner.closed(flipped(found), context))


def _conditional(rule: Fact) -> bool:
    return not operators_in(rule.claim).isdisjoint(CONDITIONAL_MEANS)


def has_conditional_facts(context: Context) -> bool:
    return any(map(_conditional, context.quantified))


def _calls(term: Term, outcome: Term) -> set[Term]:
    return {each for each in applications(normal_indices(term).right) if outcome in each.args}


@remembered(())
def conditional_rules(context: Context, mean: Term, outcome: Term) -> Sequence[tuple[Fact, tuple[Term, ...]]]:
    """The hypotheses on conditional means, each with values at which it is about a part of this body."""
    rules = list(filter(_conditional, context.quantified))
    if not rules:
        return ()
    body, found = call(mean, outcome), []
    whole = [t for t in subterms(body) if t.sort is INT and not t.loose and t.op in ("apply", "number")]
    integers = (each for t in whole if outcome not in t.args for each in ([t, -t] if not t.symbols else [t]))
    spare = (outcome, *Limit.INDICES.first(dict.fromkeys(sorted(integers, key=lambda t: not t.symbols))))
    for rule in rules:
        shape = shape_of(rule.claim)
        reals = (ONE / 2,) if any(variable.result is REAL for variable in shape.variables) else ()
        matched = assignments(rule.claim, applications(body), spare + reals, False)
        is_plain = [variable.result for variable in shape.variables if variable.result is not REAL] == [
            PARAMETER
        ]
        anywhere = tuple(ONE / 2 if variable.result is REAL else outcome for variable in shape.variables)
        for values in [anywhere] if is_plain else matched:
            table = dict(zip(shape.variables, values, strict=True))
            if any(
                not _calls(call(each.args[2], outcome), outcome).isdisjoint(_calls(body, outcome))
                for each in conditional_means(substitute(shape.body, table), outcome)
            ):
                found.append((rule, values))
    return found


def conditional_means(term: Term, outcome: Term) -> list[Term]:
    means = (each for each in subterms(term) if each.op in CONDITIONAL_MEANS and not each.loose)
    return [each for each in means if each.args[1] is outcome]


def stated_times(context: Context, body: Term, point: Symbol, only_equations: bool = False) -> list[Term]:
    """The times given which a hypothesis speaks of the mean of a part of the body, the latest first."""
    times: dict[Term, Poly] = {}
    for rule, values in conditional_rules(context, function_of([point], body), point()):
        shape = shape_of(rule.claim)
        table = dict(zip(shape.variables, values, strict=True))
        ranges = (g for g in shape.guards if all(v.result is INT for v in g.symbols & table.keys()))
        is_wanted = shape.body.op == "eq" or not only_equations
        if is_wanted and all(context.session.evident(context, substitute(guard, table)) for guard in ranges):
            stated = conditional_means(substitute(shape.body, table), point())
            times |= {(poly := flattened(each.args[0])[0]).term: poly for each in stated}
    usable = (time for time in times if point not in time.symbols)
    return Limit.TIMES.first(sorted(usable, key=lambda time: -times[time][()]))
