"""Shows that a function on W can be integrated, from the way in which it is built."""

from collections.abc import Callable, Sequence

from regretproof.logic.algebra import literal_exponent
from regretproof.logic.smtlib import Theory
from regretproof.logic.substitution import call, function_of
from regretproof.logic.terms import ONE, PARAMETER, ZERO, Term, eq, ite, le, make
from regretproof.prover.constraints import tidied
from regretproof.prover.context import Context
from regretproof.prover.facts import Fact, follows
from regretproof.prover.formulas import in_indicators, indicator, is_comparison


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
                case "not" | "and" | "or" | "implies", (_, *_) as parts:
                    return in_indicators(condition.op, *parts)
                case "lt", (a, b):
                    return ONE - indicator(le(b, a))
                case "eq", (a, b) if is_comparison(condition):
                    return indicator(le(a, b)) * indicator(le(b, a))
    return None


def prove(
    context: Context, claim: Term, quick: Callable[[Context, Term], Fact | None], stated: Sequence[Fact]
) -> Fact | None:
    for fact in stated:
        if fact.claim.op == "bounded" and tidied(fact.claim).right is tidied(claim).right:
            return follows(claim, [fact])
    w = context.fresh(PARAMETER)
    body = call(claim.args[0], w())

    def by(name: str, *given: Fact, **parts: Term) -> Fact | None:
        values = {key: function_of([w], part) if key in ("f", "g") else part for key, part in parts.items()}
        return context.library.apply(name, lambda premise: quick(context, premise), *given, **values)

    if w not in body.symbols:
        return by("bounded_const", c=body)
    match body.op, body.args:
        case "add" | "mul", (f, g):
            return by(f"bounded_{body.op}", f=f, g=g)
        case "div", (f, c) if w not in c.symbols:
            return by("bounded_div", f=f, c=c)
        case "exp", (f,):
            return by("bounded_exp", f=f)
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
    pointwise = inner.closed(follows(eq(simpler, body), (), Theory.POLYNOMIAL), context)
    return by("bounded_congr", pointwise, f=simpler, g=body)
