"""Small readings and rewritings of formulas, with no proof."""

from regretproof.logic.operators import OPERATORS
from regretproof.logic.terms import (
    ARRAYS,
    BOOL,
    ONE,
    TRUE,
    ZERO,
    Sort,
    Term,
    ite,
    le,
    lt,
    make,
    negation,
    subterms,
    term_cache,
)

# Where any outcome will do.
SOME_OUTCOME = make("witness", make("lambda", TRUE, data=(Sort.PARAMETER, "")))


@term_cache
def operators_in(term: Term) -> frozenset[str]:
    """Other than sums of terms, products and variables, which nearly every term has."""
    own = () if term.op in ("add", "mul", "div", "number", "apply", "bound", "lambda") else (term.op,)
    return frozenset(own).union(*map(operators_in, term.args))


@term_cache
def has_vectors(atom: Term) -> bool:
    return any(term.sort in ARRAYS for term in subterms(atom))


def is_comparison(claim: Term) -> bool:
    return claim.op in ("le", "lt") or (claim.op == "eq" and Sort.REAL.accepts(claim.args[0].sort))


def has_parts(claim: Term) -> bool:
    """Whether the claim is proved by proving its parts."""
    return claim.op in ("and", "implies", "forall")


def is_definition(claim: Term) -> bool:
    """Whether the claim says what a predicate means: a built-in one, or any by a quantifier."""
    if claim.op != "eq" or claim.args[0].sort is not BOOL or is_known_to_solver(claim.args[0]):
        return False
    row = OPERATORS.get(claim.args[0].op)
    return bool(row and row.defined_as) or "forall" in operators_in(claim.args[1])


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


@term_cache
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
        case "eq":
            return values[0] * values[1] + (ONE - values[0]) * (ONE - values[1])
        case "ite":
            return values[0] * values[1] + (ONE - values[0]) * values[2]
        case "or":
            return ONE - make("mul", *(ONE - value for value in values))
    return ONE - values[0] * (ONE - values[1])


def is_known_to_solver(term: Term) -> bool:
    """Whether this is a formula whose outermost operation the solver interprets."""
    return term.sort is BOOL and term.op in ("and", "or", "not", "implies", "ite", "eq", "le", "lt")


def is_linear(*claims: Term) -> bool:
    return not any(
        term.op in ("div", "pow", "sqrt")
        or (term.op == "mul" and sum(arg.op != "number" for arg in term.args) > 1)
        for term in subterms(*claims)
    )


def is_connective(claim: Term) -> bool:
    """Whether the formula is made of other formulas alone."""
    return claim.op in ("not", "and", "or", "implies", "eq", "ite") and all(
        part.sort is BOOL for part in claim.args
    )
