"""Shows that a function on W can be integrated, from the way in which it is built."""

from collections.abc import Callable, Sequence

from regretproof.logic.algebra import literal_exponent, skeleton
from regretproof.logic.smtlib import Theory
from regretproof.logic.substitution import call, function_of
from regretproof.logic.terms import INT, ONE, PARAMETER, ZERO, Term, eq, ite, le, make
from regretproof.prover.algebra.atoms import atoms_in
from regretproof.prover.algebra.constraints import normal_indices, ring_identity
from regretproof.prover.algebra.polynomials import polynomial, total
from regretproof.prover.context import Context
from regretproof.prover.facts import Fact, by_z3
from regretproof.prover.formulas import in_indicators, indicator, is_comparison, is_connective
from regretproof.prover.matching import factors_of


def _simpler(body: Term) -> Term | None:
    """An equal term that is one step nearer to sums and products of bounded functions."""
    exponent = literal_exponent(body)
    match body.op, body.args:
        case "add" | "mul", (first, *others) if len(others) != 1:
            return make(body.op, first, make(body.op, *others)) if others else first
        case "pow", (base, _) if exponent is not None and exponent > 0:
            return make("mul", *[base] * exponent)
        case "abs", (x,):
            return ite(le(ZERO, x), x, -x)
        case "min" | "max", (a, b):
            return ite(le(a, b), *((a, b) if body.op == "min" else (b, a)))
        case "ite", (condition, then, otherwise) if (then, otherwise) != (ONE, ZERO):
            return indicator(condition) * then + (ONE - indicator(condition)) * otherwise
        case "ite", (condition, _, _):
            match condition.op, condition.args:
                case op, (_, *_) as parts if is_connective(condition):
                    return in_indicators(op, *parts)
                case "lt", (a, b):
                    return ONE - indicator(le(b, a))
                case "eq", (a, b) if is_comparison(condition):
                    return indicator(le(a, b)) * indicator(le(b, a))
    return None


def prove(
    context: Context,
    claim: Term,
    evident: Callable[[Context, Term], Fact | None],
    about: Callable[[Context, Term], Sequence[Fact]],
) -> Fact | None:
    """`about` gives what the hypotheses say of a term."""
    for fact in about(context, claim):
        if fact.claim.op == "bounded" and normal_indices(fact.claim).right is normal_indices(claim).right:
            return by_z3(claim, [fact])
    w = context.fresh(PARAMETER)
    body = call(claim.args[0], w())

    def by(name: str, *given: Fact, **parts: Term) -> Fact | None:
        values = {
            key: function_of([w], part) if key in ("f", "g", "u") else part for key, part in parts.items()
        }
        return context.library.apply(name, lambda premise: evident(context, premise), *given, **values)

    def away_from_zero(name: str, f: Term, **parts: Term) -> Fact | None:
        """Some operations keep a function bounded only if it stays above a positive number."""
        facts = (fact.claim for atom in atoms_in(f) for fact in about(context.fixing(w), atom))
        stated = [claim.args[0] for claim in facts if claim.op in ("le", "lt")]
        floors = dict.fromkeys(
            c for c in (*stated, *skeleton(f), ONE) if w not in c.symbols and c is not ZERO
        )
        return next(filter(None, (by(name, f=f, c=c, **parts) for c in floors)), None)

    def of_product(exponent: Term) -> Fact | None:
        """The normal form writes a product as the exp of a sum of logs, which need not be bounded."""
        match exponent.op, exponent.args:
            case "add", (first, *others):
                split = context.fixing(w).closed(ring_identity(exponent, first + total(others)), context)
                return by("bounded_exp_add", split, f=first, g=total(others), u=exponent)
            case "mul", _:
                logs = [factor for factor, power in factors_of(exponent) if factor.op == "ln" and power == 1]
                count = polynomial(exponent / logs[-1]).term if logs else exponent
                if count.sort is INT and w not in count.symbols:
                    split = context.fixing(w).closed(ring_identity(exponent, count * logs[-1]), context)
                    return by("bounded_exp_mul_ln", split, n=count, f=logs[-1].args[0], u=exponent)
            case "sum", (a, b, terms) if terms.args[0].op == "ln" and w not in (a + b).symbols:
                factors = make("lambda", terms.args[0].args[0], data=terms.data)
                return by("bounded_exp_sum_ln", a=a, b=b, F=function_of([w], factors))
        return None

    if w not in body.symbols:
        return by("bounded_const", c=body)
    match body.op, body.args:
        case "add" | "mul", (f, g):
            return by(f"bounded_{body.op}", f=f, g=g)
        case "div", (f, c) if w not in c.symbols:
            return by("bounded_div", f=f, c=c)
        case "exp", (f,):
            return by("bounded_exp", f=f) or of_product(f)
        case "pow", (c, f) if w not in c.symbols:
            return by("bounded_pow_right", c=c, f=f)
        case "ln" | "sqrt", (f,):
            return away_from_zero(f"bounded_{body.op}", f)
        case "pow", (f, r) if w not in r.symbols and (literal_exponent(body) or 0) <= 0:
            whole = by("bounded_nat_pow", f=f, n=r) if r.sort is INT else None
            return whole or away_from_zero("bounded_pow_left", f, r=r)
        case "div", (g, f):
            return away_from_zero("bounded_quotient", f, g=g)
        case "ite", (condition, a, b) if w not in condition.symbols:
            return by("bounded_ite", c=condition, f=a, g=b)
        case "ite", (condition, _, _) if condition.op == "le" and body is indicator(condition):
            return by("bounded_compare", f=condition.args[0], g=condition.args[1])
        case "sum" | "prod", (a, b, _) if w not in (a + b).symbols:
            lemma = f"bounded_{body.op}"
            return by(lemma, a=a, b=b, F=function_of([w], body.args[2]))
    if (simpler := _simpler(body)) is None:
        return None
    inner = context.fixing(w)
    pointwise = inner.closed(by_z3(eq(simpler, body), (), Theory.POLYNOMIAL), context)
    return by("bounded_congr", pointwise, f=simpler, g=body)
