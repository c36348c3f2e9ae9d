"""Inequalities in one variable, from a point at which they hold and the sign of a derivative."""

import dataclasses
from collections.abc import Iterator

from regretproof.logic import kernel
from regretproof.logic.calculus import derivative
from regretproof.logic.substitution import call, function_of, replace, substitute
from regretproof.logic.terms import ONE, REAL, ZERO, Symbol, Term, implies, le, lt, subterms
from regretproof.prover.algebra.atoms import atoms_in
from regretproof.prover.algebra.polynomials import Poly, factorised, polynomial
from regretproof.prover.context import Context, Search, remembered
from regretproof.prover.facts import Fact, by_z3
from regretproof.prover.formulas import has_parts
from regretproof.prover.goals import Goal, Reach
from regretproof.prover.limits import Limit
from regretproof.prover.operator_kinds import SMOOTH, TRANSCENDENTAL
from regretproof.prover.saturation.loop import by_saturation, saturate, saturate_with_library
from regretproof.prover.signs.side_conditions import evident, introduce
from regretproof.prover.strategies.suggested import zeros
from regretproof.prover.strategies.transforms import cancel

_X, _START, _END = (Symbol(name, REAL) for name in ("#x", "#start", "#end"))


def _anchors(goal: Goal, x: Term, slope: Term) -> list[Term]:
    """Where a log or an exp is neutral, the slope is 0 or a hypothesis is tight; and the other variables."""
    atoms = atoms_in(goal.poly.term, goal.claim)
    gaps = [polynomial(a.args[0] - 1 if a.op == "ln" else a.args[0]) for a in atoms if a.op in TRANSCENDENTAL]
    gaps += [polynomial(factor) for factor, power in factorised(substitute(slope, {_X: x}))[1] if power > 0]
    gaps += [
        c.poly
        for c in goal.board.by_atom.get(x, ())
        if c in goal.board.sources and len(c.poly) <= Limit.SHORT_FACT.most
    ]
    others = [a for a in atoms if a.op == "apply" and a.sort is REAL]
    roots = (root for gap in gaps for root in zeros(gap.term, x, asks_sympy=goal.reach.uses_library))
    found = [*roots, ZERO, ONE, *others]
    return Limit.ANCHORS.first(term for term in dict.fromkeys(found) if x not in atoms_in(term))


class _Curve:
    """The goal's polynomial as a function of one of its atoms."""

    def __init__(self, goal: Goal, x: Term, body: Term, slope: Term) -> None:
        self.goal, self.x = goal, x
        self.values = {"f": function_of([_X], body), "g": function_of([_X], slope)}

    def mean_value(self, start: Term, end: Term) -> Fact | None:
        """If start < end, the slope somewhere between them is the mean slope."""
        ends = {_START: start, _END: end}
        general = kernel.mean_value(self.values["f"], _START(), _END())
        rule = Fact(substitute(general.claim, ends), lambda: kernel.instantiate(general, tuple(ends.items())))
        order, smooth = rule.left.args
        found = by_saturation(self.goal.context, implies(order, smooth))
        return found and by_z3(implies(order, rule.right), [rule, found])

    def apply(self, name: str, *given: Fact | None, **values: Term) -> Fact | None:
        context = self.goal.context
        if None in given:
            return None
        return context.library.apply(
            name, lambda p: self.goal.prove(context, p), *given, **self.values, **values
        )

    def from_anchor(self, anchor: Term, value: Fact) -> Fact | None:
        """The function falls towards the anchor and rises after it."""
        context, x, facts = self.goal.context, self.x, [value]
        is_strict = self.goal.claim.op == "lt" and value.claim.op != "lt"
        rises, falls = ("strictly_rises", "strictly_falls") if is_strict else ("rises", "falls")
        for name, start, end in ((rises, anchor, x), (falls, x, anchor)):
            beyond = evident(context, le(end, start))
            if beyond is None:
                found = self.apply(name, self.mean_value(start, end), a=start, b=end)
            else:
                found = by_z3(le(end, start), [beyond])
            if found is None:
                return None
            facts.append(found)
        level = context.library.apply("same_argument", lambda _: None, f=self.values["f"], a=anchor, b=x)
        return level and self.goal.using(*facts, level)

    def between(self, low: Term, high: Term, ends: list[Fact]) -> Fact | None:
        """The function does not fall and then rise, so it is least at an end."""
        x = self.x
        found = self.apply(
            "least_at_an_end", self.mean_value(low, x), self.mean_value(x, high), a=low, x=x, b=high
        )
        return self.goal.using(found, *ends)


def is_curve(poly: Poly) -> bool:
    """Whether the polynomial has a log or an exp of a variable, and no sum."""
    atoms = atoms_in(poly.term)
    return any(a.op in TRANSCENDENTAL and a.symbols for a in atoms) and not any(
        a.args and a.args[-1].inputs for a in atoms
    )


def _variables(goal: Goal) -> Iterator[Term]:
    curved = [atom for atom in atoms_in(goal.poly.term) if atom.op in TRANSCENDENTAL]
    inner = [
        atom
        for atom in atoms_in(*(atom.args[0] for atom in curved))
        if atom.symbols and atom.op not in SMOOTH
    ]
    inner.sort(key=lambda x: min(atom.size for atom in curved if x in atoms_in(atom)))
    local = [variable() for variable in reversed(goal.context.variables) if variable() in inner]
    yield from dict.fromkeys([*local[:1], *sorted(inner, key=lambda atom: atom.sort is not REAL)])


def by_derivative(goal: Goal) -> Fact | None:
    context = goal.context
    variables = (
        Limit.CURVE_VARIABLES.first(_variables(goal)) if goal.claim.op != "eq" and is_curve(goal.poly) else []
    )
    # The second derivative is taken in the variable of the first.
    is_derivative = bool(variables) and variables[0].data in context.variables and variables[0].sort is REAL
    for x in variables[:1] if is_derivative else variables:
        hidden = [a for a in atoms_in(goal.poly.term) if a is not x and a.op not in SMOOTH]
        body = replace(goal.poly.term, {atom: atom for atom in hidden} | {x: _X()})
        slope = derivative(body, _X, [])
        if slope is None or any(x in set(subterms(atom)) for atom in hidden):
            continue
        curve, held = _Curve(goal, x, body, slope), {}
        for anchor in _anchors(goal, x, slope):
            at = call(curve.values["f"], anchor)
            value = saturate(context, lt(ZERO, at)) if goal.claim.op == "lt" else None
            if value := value or (saturate if at.symbols else saturate_with_library)(context, le(ZERO, at)):
                held[anchor] = value
                if found := curve.from_anchor(anchor, value):
                    return found
        lows = [anchor for anchor in held if evident(context, le(anchor, x))]
        highs = [anchor for anchor in held if evident(context, le(x, anchor))]
        if lows and highs and (found := curve.between(lows[0], highs[0], [held[lows[0]], held[highs[0]]])):
            return found
    return None


@remembered()
def _differentiated(context: Context, claim: Term, order: int) -> Fact | None:
    def search(order: int) -> Search:
        return lambda inner, part: _differentiated(inner, part, order)

    if found := evident(context, claim):
        return found
    if has_parts(claim):
        return introduce(context, claim, search(order))
    if not context.is_plausible(claim):
        return None
    if found := saturate(context, claim):
        return found
    goal = Goal.of(context, claim, Reach(order, False), search(order))
    lower = dataclasses.replace(goal, prove=search(order - 1))
    return (by_derivative(lower) if order else None) or cancel(goal)


def by_calculus(goal: Goal, order: int) -> Fact | None:
    """Differentiates up to `order` times, with no other strategy in between."""
    return _differentiated(goal.context, goal.claim, order)
