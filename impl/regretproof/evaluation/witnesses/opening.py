"""A claim about all numbers or histories, with those variables freed for the search to move."""

from regretproof.evaluation.shapes import is_endless
from regretproof.logic.substitution import call
from regretproof.logic.terms import Symbol, Term, implies, term_cache


def free_name(function: Term, taken: set[str]) -> str:
    name: str = function.data[1].partition("#")[0] or "i"
    while name in taken:
        name += "'"
    return name


@term_cache
def opened(claim: Term, earlier: tuple[Symbol, ...] = ()) -> tuple[Term, tuple[Symbol, ...]]:
    if claim.op == "implies":
        body, variables = opened(claim.args[1], earlier)
        return implies(claim.args[0], body), variables
    if claim.op == "forall" and is_endless(claim):
        name = free_name(claim.args[0], {variable.name.strip("#") for variable in earlier})
        variable = Symbol(f"{name}#", claim.args[0].inputs[0])
        return opened(call(claim.args[0], variable()), (*earlier, variable))
    return claim, earlier
