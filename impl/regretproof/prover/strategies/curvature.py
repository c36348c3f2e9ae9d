"""Shows that an elementary function is convex: it is a curve that lies above its tangents."""

from functools import partial

from regretproof.logic.calculus import derivative
from regretproof.logic.substitution import call, function_of, replace
from regretproof.logic.terms import REAL, VEC, ZERO, Symbol, Term
from regretproof.prover.algebra.atoms import atoms_in
from regretproof.prover.facts import Fact
from regretproof.prover.goals import Goal
from regretproof.prover.signs.side_conditions import evident


def is_convexity(goal: Goal) -> bool:
    return goal.claim.op in ("convex", "strongly_convex") and goal.reach.uses_library


def _of_one_number(goal: Goal, f: Term, K: Term) -> Fact | None:
    """For a function of a vector that sees only one inner product or entry of it."""
    point, number = Symbol("#point", VEC), Symbol("#number", REAL)
    body = call(f, point())
    seen = [atom for atom in atoms_in(body) if atom.op in ("inner", "entry") and point in atom.symbols]
    curve = replace(body, dict.fromkeys(seen[:1], number()))
    if point in curve.symbols or not seen:
        return None
    h, line = function_of([number], curve), function_of([point], seen[0])
    return goal.context.library.apply("convex_of_affine", partial(goal.prove, goal.context), h=h, f=line, K=K)


def _above_tangents(goal: Goal, f: Term, mu: Term, K: Term) -> Fact | None:
    point = Symbol("#number", REAL)
    slope = derivative(call(f, point()), point, [])
    values = slope and {"f": f, "K": K, "G": function_of([point], slope), "mu": mu}
    prove = partial(goal.prove, goal.context)
    return goal.context.library.apply("strongly_convex_of_tangents_real", prove, **values) if values else None


def as_curve(goal: Goal) -> Fact | None:
    f, *modulus, K = goal.claim.args
    if f.inputs[0] is VEC:
        found = _of_one_number(goal, f, K)
    else:
        found = _above_tangents(goal, f, (*modulus, ZERO)[0], K)
    return found and evident(goal.context.knowing(found), goal.claim)
