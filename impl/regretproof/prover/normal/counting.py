"""Laws of factorials and binomial coefficients."""

from regretproof.logic.terms import ZERO, Term, le, lt
from regretproof.prover.algebra.polynomials import polynomial
from regretproof.prover.context import Context
from regretproof.prover.facts import Fact
from regretproof.prover.limits import Limit
from regretproof.prover.normal.steps import Normalise, Step
from regretproof.prover.signs.of_terms import identity
from regretproof.prover.signs.side_conditions import by_lemma, evident


def _factorial(context: Context, term: Term, _: Normalise) -> Fact | None:
    """(n + 1)! is (n + 1) * n!, and (n - 1)! is n! / n."""
    (n,) = term.args
    offset = polynomial(n, False)[()]
    if not offset or not (Limit.FACTORIAL_STEPS if n.op == "number" else Limit.WRITTEN_OUT).allows(
        abs(offset)
    ):
        return None
    other = polynomial(n + (-1 if offset > 0 else 1), False).term
    if offset > 0:
        return by_lemma(context, "factorial_down", identity(context, n, other + 1), m=n, n=other)
    return by_lemma(context, "factorial_up", identity(context, other, n + 1), m=other, n=n)


def _binomial(context: Context, term: Term, _: Normalise) -> Fact | None:
    """It stays whole, for the lemmas to match, unless it is a polynomial in n."""
    n, k = term.args
    if evident(context, lt(k, ZERO)) or evident(context, lt(n, k)):
        return by_lemma(context, "binomial_outside", n=n, k=k)
    if k.op == "number" and Limit.FACTORIAL_STEPS.allows(k.data) and (n.op == "number" or k.data <= 4):
        return by_lemma(context, "binomial_falling" if k.data else "binomial_zero", n=n, k=k)
    rest = polynomial(n - k, False).term
    is_near_top = rest.op == "number" and k.op != "number" and evident(context, le(ZERO, k))
    return by_lemma(context, "binomial_mirror", n=n, k=k) if is_near_top else None


STEPS: dict[str, Step] = {"factorial": _factorial, "binomial": _binomial}
