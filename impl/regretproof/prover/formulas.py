"""Small readings and rewritings of formulas, with no proof."""

from regretproof.logic.terms import ONE, ZERO, Sort, Term, ite, le, lt, make, negation


def is_comparison(claim: Term) -> bool:
    return claim.op in ("le", "lt") or (claim.op == "eq" and Sort.REAL.accepts(claim.args[0].sort))


def denial(claim: Term) -> Term:
    """The negation, pushed one level in."""
    match claim.op, claim.args:
        case "le", (a, b):
            return lt(b, a)
        case "lt", (a, b):
            return le(b, a)
        case "not", (inner,):
            return inner
        case "and" | "or", parts:
            return make("or" if claim.op == "and" else "and", *map(negation, parts))
        case "implies", (premise, conclusion):
            return make("and", premise, negation(conclusion))
    return negation(claim)


def difference(comparison: Term) -> Term:
    """Right side minus left side."""
    left, right = comparison.args
    return right if left is ZERO else right - left


def indicator(condition: Term) -> Term:
    return ite(condition, ONE, ZERO)


def in_indicators(op: str, *parts: Term) -> Term:
    """The indicator of a connective, in those of its parts."""
    values = [indicator(part) for part in parts]
    match op:
        case "not":
            return ONE - values[0]
        case "and":
            return make("mul", *values)
        case "or":
            return ONE - make("mul", *(ONE - value for value in values))
    return ONE - values[0] * (ONE - values[1])
