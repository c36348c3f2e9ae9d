"""A claim about all numbers, vectors or histories, with those variables freed for the search to move."""

from regretproof.evaluation.shapes import is_endless, meaning_of
from regretproof.logic.building import BUILDER
from regretproof.logic.substitution import call
from regretproof.logic.terms import Symbol, Term, implies, term_cache

_ABOUT_ALL_POINTS = ("convex_set", "convex", "strongly_convex", "lipschitz", "subgradient")


def free_name(function: Term, taken: set[str]) -> str:
    name: str = function.data[1].partition("#")[0] or "i"
    while name in taken:
        name += "'"
    return name


def _at_midpoints(f: Term, constant: Term) -> Term:
    """What smoothness gives with no gradient: its bounds at both ends, from the midpoint, added up."""
    t, sort = BUILDER, f.inputs[0]

    def bound(x: Term, y: Term) -> Term:
        bend = call(f, x) + call(f, y) - call(f, (x + y) / 2) * 2
        return t.le(t.abs(bend), constant / 4 * t.length(x - y) ** 2)

    return t.every(sort, sort, bound)


@term_cache
def opened(
    claim: Term, earlier: tuple[Symbol, ...] = (), taken: frozenset[str] = frozenset()
) -> tuple[Term, tuple[Symbol, ...]]:
    """The claim implies the result, at all values of the new variables. They avoid the `taken` names."""
    if claim.op in (*_ABOUT_ALL_POINTS, "smooth"):
        meaning = _at_midpoints(*claim.args) if claim.op == "smooth" else meaning_of(claim.op, *claim.args)
        return opened(meaning, earlier, frozenset(symbol.name for symbol in claim.symbols))
    if claim.op == "implies":
        body, variables = opened(claim.args[1], earlier, taken)
        return implies(claim.args[0], body), variables
    if claim.op == "forall" and is_endless(claim):
        name = free_name(claim.args[0], {*taken, *(variable.name.strip("#") for variable in earlier)})
        variable = Symbol(f"{name}#", claim.args[0].inputs[0])
        return opened(call(claim.args[0], variable()), (*earlier, variable), taken)
    return claim, earlier
