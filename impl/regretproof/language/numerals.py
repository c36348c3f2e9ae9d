"""Arithmetic on numerals."""

from fractions import Fraction

from regretproof.logic.operators import NEUTRAL
from regretproof.logic.terms import ZERO, Term, make, number, term_cache


@term_cache
def value_of(term: Term) -> Fraction | None:
    """Its value, if it is arithmetic on numerals that has one."""
    if term.op == "number":
        return Fraction(term.data)
    if term.op not in ("add", "sub", "neg", "mul", "div", "pow", "ipow") or term.symbols:
        return None
    match term.op, [value_of(arg) for arg in term.args]:
        case "neg", [Fraction() as a]:
            return -a
        case "add" | "sub" | "mul", [Fraction() as a, Fraction() as b]:
            return a * b if term.op == "mul" else a + b if term.op == "add" else a - b
        case "div", [Fraction() as a, Fraction() as b] if b:
            return a / b
        case "pow" | "ipow", [Fraction() as a, Fraction() as b] if a and b.denominator == 1:
            return a**b.numerator
    return None


def tidied(term: Term) -> Term:
    """With numerals worked out, as in (n + 1) - 1, and without + 0, * 1, 0 * x and idle cases."""
    term = make(term.op, *map(tidied, term.args), data=term.data)
    if term.op == "ite" and term.args[1] is term.args[2]:
        return term.args[1]
    if term.op not in ("add", "mul", "neg"):
        return term
    if all(arg.op == "number" for arg in term.args) and (value := value_of(term)) is not None:
        return number(value)
    if len(term.args) != 2:
        return term
    left, right = term.args
    if term.op == left.op == "add" and len(left.args) == 2 and left.args[1].op == right.op == "number":
        left, right = left.args[0], number(left.args[1].data + right.data)
    if term.op == "mul" and ZERO in (left, right):
        return ZERO
    neutral = number(NEUTRAL[term.op])
    return right if left is neutral else left if right is neutral else make(term.op, left, right)
