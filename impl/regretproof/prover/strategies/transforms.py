"""Does one thing to both sides: cancels, takes logs, exponentiates or squares."""

from math import gcd, lcm

from flint import fmpq

from regretproof.logic.smtlib import Theory
from regretproof.logic.terms import ZERO, Term, eq, le, make
from regretproof.prover.algebra.polynomials import expanded, factorised, monomial_of, monomial_term, numeral
from regretproof.prover.facts import Fact, by_schema, by_z3
from regretproof.prover.goals import Goal
from regretproof.prover.limits import Limit
from regretproof.prover.saturation.loop import by_saturation
from regretproof.prover.signs.arithmetic import NULL, direction, sign_claim
from regretproof.prover.signs.of_terms import identity, sign


def cancel(goal: Goal) -> Fact | None:
    """Clears denominators, and divides by the factors whose signs are known."""
    context, relation = goal.context, goal.claim.op
    content, factors = factorised(goal.poly.term)
    known, rest = [], []
    for factor, power in factors:
        signs = sign(context, factor).signs
        is_usable = relation == "le" or not signs & NULL
        if is_usable and (direction(signs) or (relation == "eq" and power < 0)):
            known.append((factor, power))
        else:
            # An even power is not negative, so a denominator of unknown sign can move up.
            even = power - power % 2 if is_usable else 0
            known.append((factor, even))
            rest.append((factor, power - even))
    scale = monomial_term(monomial_of(known))
    signed = sign(context, scale)
    way = direction(signed.signs) or (1 if relation == "eq" else 0)
    if not monomial_of(known) or not way or goal.normal_form is None:
        return None
    smaller = expanded(content * way, monomial_of(rest)).term
    is_hopeless = smaller.op == "number" and smaller.data < 0
    found = None if is_hopeless else goal.prove(context, make(relation, ZERO, smaller))
    if found is None:
        return None

    def schema(whole: Term, s: Term, p: Term) -> list[Term]:
        return [
            eq(whole, s * p * way),
            sign_claim(signed.signs, s),
            make(relation, ZERO, p),
            make(relation, ZERO, whole),
        ]

    facts = identity(context, goal.poly.term, scale * smaller * way), signed.fact, found
    return by_z3(
        goal.claim,
        [goal.normal_form, by_schema(schema, (goal.poly.term, scale, smaller), facts, Theory.POLYNOMIAL)],
    )


def _through(goal: Goal, function: str, left: Term, right: Term) -> Fact | None:
    """Uses the lemma that gives `left relation right` from the same of the function's values."""

    def prove(premise: Term) -> Fact | None:
        is_sign = premise.op == "and" or premise.args[0] is ZERO
        return (by_saturation if is_sign else goal.prove)(goal.context, premise)

    return goal.using(goal.context.library.apply(f"{goal.claim.op}_of_{function}", prove, x=left, y=right))


def _pairs(goal: Goal) -> list[tuple[Term, Term]]:
    left, right = goal.claim.args
    return [pair for pair in dict.fromkeys([(left, right), goal.sides()]) if ZERO not in pair]


def take_logs(goal: Goal) -> Fact | None:
    has_exp = any(atom.op == "exp" for atom in goal.poly.atoms)
    stated = (
        atom
        for c in goal.board.sources
        for atom in c.poly.atoms
        if not atom.symbols.isdisjoint(goal.claim.symbols)
    )
    has_log = any(atom.op == "ln" for atom in stated) and not any(a.op == "ln" for a in goal.poly.atoms)
    pairs = _pairs(goal) if has_exp or has_log else []
    return next(filter(None, (_through(goal, "ln", *pair) for pair in pairs)), None)


def exponentiate(goal: Goal) -> Fact | None:
    values = [
        a for m, a in goal.poly if len(m) == 1 and m[0][1] == 1 and m[0][0].op == "ln" and m[0][0].symbols
    ]
    if not values:
        return None
    scale = fmpq(lcm(*(a.denominator for a in values)), gcd(*(a.numerator for a in values)))
    if not Limit.LOG_MULTIPLE.allows(max(map(abs, values)) * scale):
        return None
    return _through(goal, "exp", *(numeral(scale) * side for side in goal.sides()))


def square(goal: Goal) -> Fact | None:
    pairs = _pairs(goal) if any(atom.op in ("sqrt", "abs", "norm") for atom in goal.poly.atoms) else []
    return next(filter(None, (_through(goal, "sq", *pair) for pair in pairs)), None)


def both_directions(goal: Goal) -> Fact | None:
    left, right = goal.claim.args
    below = goal.prove(goal.context, le(left, right))
    above = below and goal.prove(goal.context, le(right, left))
    return below and above and by_z3(goal.claim, [below, above])


def unfolds_equations(goal: Goal) -> bool:
    if goal.normal_form is None or goal.reach.depth == 0 or not goal.context.rewrites:
        return False
    return any(claim.op == "eq" and claim.args[0].op == "apply" for claim in goal.board.stated)


def as_written(goal: Goal) -> Fact | None:
    """Tries again without unfolding the equations among the hypotheses."""
    return goal.prove(goal.context.without_rewriting(), goal.claim)
