"""Shows that a matrix is positive definite or semidefinite, from the way in which it is built."""

from collections.abc import Iterator
from functools import partial

from regretproof.logic.terms import Term, make
from regretproof.prover.context import Context
from regretproof.prover.facts import Fact, detached, flipped, rewritten
from regretproof.prover.signs.known_facts import hypotheses_about

_Step = tuple[str, dict[str, Term]]  # a lemma, and its values


def order_sides(claim: Term) -> tuple[Term, Term] | None:
    """A and B, if the claim was written as A <= B or A < B."""
    if claim.op not in ("psd", "pd") or claim.args[0].op != "plus":
        return None
    larger, rest = claim.args[0].args
    return (rest.args[1], larger) if rest.op == "scale" and rest is -rest.args[1] else None


def _by_parts(op: str, matrix: Term) -> Iterator[_Step]:
    args = matrix.args
    match op, matrix.op:
        case ("pd", "identity") | ("psd", "zero_matrix"):
            yield f"{op}_{matrix.op}", {}
        case _, "scale":
            yield f"{op}_scale", {"c": args[0], "A": args[1]}
        case "psd", "plus":
            yield "psd_plus", {"A": args[0], "B": args[1]}
        case "pd", "plus":
            yield from ((name, {"A": args[0], "B": args[1]}) for name in ("pd_plus_psd", "psd_plus_pd"))
        case "pd", "inv":
            yield "pd_inv", {"A": args[0]}
        case "psd", "outer" if args[0] is args[1]:
            yield "psd_outer", {"x": args[0]}
        case "psd", "total":
            yield "psd_total", dict(zip("abF", args, strict=True))
        case "psd", "matmul":
            yield "psd_transpose_matmul", {"A": args[1]}
            yield "psd_matmul_transpose", {"A": args[0]}
            if args[0].op == "matmul":
                yield "psd_congruence", {"A": args[0].args[1], "R": args[1]}


def _by_facts(op: str, matrix: Term, facts: list[Fact]) -> Iterator[_Step]:
    for fact in facts:
        sides = order_sides(fact.claim)
        if sides and sides[1] is matrix:
            name = "pd_of_lt" if op == fact.claim.op == "pd" else f"{op}_of_le"
            yield name, {"A": sides[0], "B": matrix}
    if op == "psd":
        yield "psd_of_pd", {"A": matrix}
    elif any(fact.claim is make("psd", matrix) for fact in facts):
        yield "pd_of_det", {"A": matrix}


def prove(context: Context, claim: Term) -> Fact | None:
    op, (matrix,), evident = claim.op, claim.args, partial(context.session.evident, context)
    facts = [*context.ground, *hypotheses_about(context, claim), *hypotheses_about(context, matrix)]
    informed = [fact for fact in facts if fact.claim.op in ("psd", "pd")]
    if stated := next((fact for fact in informed if fact.claim is claim), None):
        return stated
    for name, values in (*_by_parts(op, matrix), *_by_facts(op, matrix, informed)):
        found = context.library.apply(name, evident, *informed, **values)
        if found and found.claim is claim:
            return found
    for equation in (fact for fact in facts if fact.claim.op == "eq" and fact.left is matrix):
        restated = rewritten(claim, [equation])
        if found := evident(restated.right):
            return detached(flipped(restated), found)
    return None
