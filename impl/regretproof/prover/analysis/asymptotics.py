"""The limit of a formula as its variable grows, by the rules of proofs/library/15_limits_growth.thm.

Each part f of the formula gets a *gauge* u and a number L, such that f / exp(u) approaches L. The gauge of
x**p is p * ln(x), so gauges add up where parts are multiplied, and the largest prevails where they are added.
"""

from collections.abc import Callable, Iterable
from functools import partial, reduce
from typing import NamedTuple, TypeVar

from regretproof.logic.algebra import literal_exponent, skeleton
from regretproof.logic.substitution import call, function_of
from regretproof.logic.terms import INT, ONE, ZERO, Term, eq, implies, le, lt, make, negation, number
from regretproof.prover.algebra.polynomials import polynomial, product, total
from regretproof.prover.analysis.envelopes import majorants, stated_constants
from regretproof.prover.analysis.far import Far
from regretproof.prover.context import Context, Search
from regretproof.prover.facts import Fact, by_z3, flipped, rewritten, same
from regretproof.prover.limits import Limit
from regretproof.prover.signs.nearby_facts import by_nearby_facts
from regretproof.prover.signs.side_conditions import by_lemma, introduce

THREE = number(3)
_Found = TypeVar("_Found")
_Parts = dict[Term, Term]  # each with its coefficient, which does not vary


def minus(first: Term, second: Term) -> Term:
    """As an instance of a lemma's `u - v` reads, in which no numeral is worked out."""
    return first + make("mul", number(-1), second)


class Order(NamedTuple):
    term: Term
    gauge: Term
    fact: Fact  # term / exp(gauge) approaches the value

    @property
    def value(self) -> Term:
        return self.fact.right


class Asymptotics(Far):
    """`prove` gives bounds that no hypothesis states."""

    def __init__(self, context: Context, start: Term, prove: Search) -> None:
        super().__init__(context, start)
        self._prove, x = prove, self.x
        self.log = make("ln", make("max", x, THREE))
        self.log_log = make("ln", self.log)
        self._bases = {x: "x", make("floor", x): "floor", self.log: "lg", self.log_log: "ln_lg"}
        self._leaves: dict[Term, Order] = {}
        self._signs: list[Fact] = []  # of the logarithms that stand in for bases
        self._orders: dict[Term, Order | None] = {}
        self._exp_limits: dict[Term, Fact | None] = {}
        self.know(fact for fact in context.ground if fact.claim.op == "approaches")

    def know(self, limits: Iterable[Fact]) -> None:
        for fact in limits:
            term = call(fact.left, self.x)
            if order := self._rule("like_of_limit", fact, f=term, L=fact.right):
                self._leaves[term] = order

    def _rule(self, name: str, /, *given: Fact | None, **values: Term) -> Order | None:
        if (fact := self.lemma(name, *given, **values)) is None:
            return None
        term, scale = call(fact.left, self.x).args
        return Order(term, scale.args[0], fact)

    def _as(self, order: Order | None, term: Term, equation: Fact | None = None) -> Order | None:
        """The order of an equal term, with its value in normal form."""
        if order is None or (
            (value := self._tidied(order.value)).right is order.value and order.term is term
        ):
            return order
        pointwise = self.from_start(equation or self.rearranged(order.term, term))
        values = {"f": order.term, "g": term, "u": order.gauge, "K": order.value, "L": value.right}
        return self._rule("like_congr", order.fact, value, pointwise, a=self.start, **values)

    def _once(
        self, table: dict[Term, _Found | None], term: Term, find: Callable[[], _Found | None]
    ) -> _Found | None:
        if term not in table:
            self.context.session.spend(10)
            table[term] = None
            if Limit.GAUGES.allows(len(table)):
                table[term] = find()
        return table[term]

    def parts(self, term: Term) -> _Parts:
        """The term as a linear combination. A logarithm is its argument's gauge, and a rest with a limit."""
        found: dict[Term, list[Term]] = {}
        for scale, part in self._summands(term):
            found.setdefault(part, []).append(scale)
        sums = {part: total(scales) for part, scales in found.items()}
        polys = {part: polynomial(c, not any(map(self._is_opaque, skeleton(c)))) for part, c in sums.items()}
        return {part: poly.term for part, poly in polys.items() if poly}

    def _summands(self, term: Term) -> list[tuple[Term, Term]]:
        if not self._varies(term):
            return [(term, ONE)]
        op, args = ("", ()) if term in self._leaves or term in self._bases else (term.op, term.args)
        fixed, moving = ([arg for arg in args if self._varies(arg) == varies] for varies in (False, True))
        if op == "add":
            return [pair for arg in args for pair in self._summands(arg)]
        if op == "mul" and fixed:
            return [(product(fixed) * c, part) for c, part in self._summands(product(moving))]
        if op == "div" and not self._is_opaque(term):
            return [(c / args[1], part) for c, part in self._summands(args[0])]
        if op == "ln" and (rest := self._rest_of_log(term)):
            self._leaves[rest.term] = rest
            return [*self._summands(rest.term.args[1].args[1]), (ONE, rest.term)]
        return [(ONE, term)]

    def _rest_of_log(self, log: Term) -> Order | None:
        (argument,) = log.args
        if argument.op == "factorial":
            return self._dominated(by_lemma(self.inner, "ln_factorial_near", n=argument.args[0]))
        if (order := self.order(argument)) is None:
            return None
        limit = self.lemma("like_ln", order.fact, f=argument, h=log, u=order.gauge, L=order.value)
        if limit is None:
            return None
        return self._rule("like_of_limit", limit, f=minus(log, order.gauge), L=limit.right)

    def order(self, term: Term) -> Order | None:
        return self._once(
            self._orders, term, lambda: self._as(self._by_form(term) or self._bounded(term), term)
        )

    def _by_form(self, term: Term) -> Order | None:
        if not self._varies(term):
            return self._rule("like_of_limit", self.lemma("approaches_const", c=term), f=term, L=term)
        if term in self._leaves:
            return self._leaves[term]
        if term in self._bases:
            return self._rule(f"like_{self._bases[term]}")
        if (parts := self.parts(term)) != {term: ONE}:
            scaled = (self._times(self.order(c), self.order(part)) for part, c in parts.items())
            return reduce(self._plus, scaled) if parts else self.order(ZERO)
        args = term.args
        match term.op:
            case "mul":
                return reduce(self._times, map(self.order, args))
            case "pow" if (literal_exponent(term) or 0) > 0:
                return reduce(self._times, [self.order(args[0])] * int(args[1].data))
            case "div" if (top := self.order(args[0])) and (bottom := self.order(args[1])):
                values = {"u": top.gauge, "v": bottom.gauge, "K": top.value, "L": bottom.value}
                return self._rule("like_div", top.fact, bottom.fact, f=args[0], g=args[1], h=term, **values)
            case "abs" if inner := self.order(args[0]):
                return self._rule("like_abs", inner.fact, f=args[0], u=inner.gauge, L=inner.value)
            case "exp":
                return self._rule("like_exp", f=term, u=args[0], a=self.start)
            case "factorial" if undone := by_lemma(self.inner, "exp_ln", x=term):
                pointwise = self.from_start(flipped(undone))
                return self._rule("like_exp", pointwise, f=term, u=make("ln", term), a=self.start)
            case "sqrt":
                return self._of_positive(term, make("ln", args[0]) / 2, "sqrt_as_exp", x=args[0])
            case "pow":
                gauge = args[1] * make("ln", args[0])
                return self._of_positive(term, gauge, "pow_exp", x=args[0], y=args[1]) or self._geometric(
                    term
                )
            case "ipow" if whole := by_lemma(self.inner, "integer_pow", a=args[0], n=args[1]):
                return self._as(self.order(whole.right), term, flipped(whole))
            case "ite":
                for case, value in ((args[0], args[1]), (negation(args[0]), args[2])):
                    if holds := by_nearby_facts(self.inner, case):
                        return self._as(self.order(value), term, by_z3(eq(value, term), [holds]))
                if args[1:] != (ONE, ZERO):
                    size = make("abs", args[1]) + make("abs", args[2])
                    return self._dominated(by_z3(le(make("abs", term), size)))
        return None

    def _times(self, first: Order | None, second: Order | None) -> Order | None:
        if first is None or second is None or first.term is ONE:
            return first and second
        values = {"u": first.gauge, "v": second.gauge, "K": first.value, "L": second.value}
        return self._rule("like_mul", first.fact, second.fact, f=first.term, g=second.term, **values)

    def rescaled(self, order: Order, gauge: Term) -> Order | None:
        if gauge is order.gauge or (ratio := self.exp_limit(minus(order.gauge, gauge))) is None:
            return order if gauge is order.gauge else None
        values = {"f": order.term, "u": order.gauge, "v": gauge, "K": order.value, "L": ratio.right}
        return self._rule("like_rescaled", order.fact, ratio, **values)

    def _plus(self, first: Order | None, second: Order | None) -> Order | None:
        for large, small in ((first, second), (second, first)):
            if large and small and (alike := self.rescaled(small, large.gauge)):
                values = {"f": large.term, "g": small.term, "K": large.value, "L": alike.value}
                return self._rule("like_add", large.fact, alike.fact, u=large.gauge, **values)
        return None

    def _of_positive(self, term: Term, gauge: Term, law: str, **values: Term) -> Order | None:
        """The law says that the term is the exp of the gauge, if its first argument is positive."""
        base = self.order(term.args[0])
        if base is None or not by_nearby_facts(self.context, lt(ZERO, base.value)):
            return None
        claim = implies(lt(ZERO, base.term), eq(term, make("exp", gauge)))
        pointwise = introduce(
            self.context,
            make("forall", function_of([self.variable], claim)),
            partial(introduce, prove=lambda inner, _: by_lemma(inner, law, **values)),
        )
        values = {"f": base.term, "h": term, "u": base.gauge, "v": gauge, "L": base.value}
        return self._rule("like_where_positive", base.fact, pointwise, **values)

    def _geometric(self, power: Term) -> Order | None:
        """A base that may be 0 or negative gives way to a positive one, which is below 1 if it is."""
        base, exponent = power.args
        if self._varies(base) or exponent.sort is not INT:
            return None
        size = make("abs", base)
        larger = (size + 1) / 2 if by_nearby_facts(self.context, lt(size, ONE)) else size + 1
        bound = self.context.library.apply(
            "abs_pow_le", partial(by_nearby_facts, self.inner), r=base, s=larger, n=exponent
        )
        if falls := by_nearby_facts(self.context, lt(larger, ONE)):
            negative = self.lemma("ln_neg", falls, x=larger)
            if negative:
                tidy = self._tidied(negative.left)
                self._signs += [negative, by_z3(lt(tidy.right, ZERO), [negative, tidy])]
        return self._dominated(bound)

    def _dominated(self, bound: Fact | None) -> Order | None:
        if bound is None or (order := self.order(bound.right)) is None:
            return None
        values = {"f": bound.left.args[0], "g": order.term, "u": order.gauge, "L": order.value}
        return self._rule("like_dominated", order.fact, self.from_start(bound), a=self.start, **values)

    def _bounded(self, term: Term) -> Order | None:
        """A bound that varies probably falls, so it comes first."""
        stated = sorted(majorants(self.inner, term), key=lambda bound: not self._varies(bound.right))
        if found := next(filter(None, map(self._dominated, stated)), None):
            return found
        if term.op == "apply" or not (term.args and term.args[-1].inputs):
            return None
        guesses = (le(make("abs", term), c) for c in stated_constants(self.context, term))
        return self._dominated(next(filter(None, (self._prove(self.inner, each) for each in guesses)), None))

    def is_negative(self, value: Term) -> Fact | None:
        return by_nearby_facts(self.context.knowing(*self._signs), lt(value, ZERO))

    def limit(self, term: Term) -> Fact | None:
        """That the term approaches some number."""
        if not self._varies(term):
            return self.lemma("approaches_const", c=term)
        order = self.order(term)
        scale = self.exp_limit(order.gauge) if order else None
        if order is None or scale is None:
            return None
        found = self.lemma(
            "limit_of_like", order.fact, scale, f=term, u=order.gauge, K=order.value, L=scale.right
        )
        return self.limit_as(found, same(term))

    def powers(self, gauge: Term) -> tuple[Term, Term, Term]:
        """p, q and w, such that the gauge is p * ln(x) + q * ln(ln(x)) + w."""
        parts = self.parts(gauge)
        p, q = (parts.pop(log, ZERO) for log in (self.log, self.log_log))
        return p, q, total([c * part for part, c in parts.items()])

    def exp_limit(self, gauge: Term) -> Fact | None:
        return self._once(self._exp_limits, gauge, partial(self._exp_limit, gauge))

    def _exp_limit(self, gauge: Term) -> Fact | None:
        p, q, w = self.powers(gauge)
        if (rest := self.limit(w)) is None:
            order = self.order(gauge)
            falls = order and self.is_negative(order.value)
            inverse = self.exp_limit(make("mul", number(-1), order.gauge)) if order and falls else None
            if order is None or inverse is None or inverse.right is not ZERO:
                return None
            return self.lemma(
                "exp_of_like_vanishes", order.fact, falls, inverse, f=gauge, u=order.gauge, L=order.value
            )
        if p is not ZERO:
            found = self.lemma("power_vanishes", rest, self.is_negative(p), w=w, K=rest.right, p=p, q=q)
        elif q is not ZERO:
            found = self.lemma("log_power_vanishes", rest, self.is_negative(q), w=w, K=rest.right, q=q)
        else:
            found = self.lemma("approaches_exp", rest, F=w, L=rest.right)
        if found is None:
            return None
        reached = call(found.left, self.x)
        return self.limit_as(found, rewritten(reached, [self.rearranged(reached.args[0], gauge)]))
