"""The rigorous value of terms under given values of a statement's symbols."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction

from flint import arb, ctx

from regretproof.evaluation.closed_forms import ClosedForm
from regretproof.evaluation.numbers import Numbers, ball, midpoint
from regretproof.evaluation.outcomes import BadValue, TooLong, Undecided, Undefined
from regretproof.evaluation.quantifiers import decide_endless
from regretproof.evaluation.values import Value
from regretproof.evaluation.walk import Walk
from regretproof.language.syntax import DIM, SHOWN
from regretproof.logic.statements import Claim, Statement, sort_claims
from regretproof.logic.terms import TRUE, Symbol, Term

WORK = 5_000_000
# Bits of a ball, bits of a fraction, whether closed forms are kept, and how many times dearer a step is.
_PASSES = ((128, 600, False, 1), (256, 20_000, True, 50), (1024, 200_000, False, 4), (8192, 8192, False, 50))
_ACCURATE_BITS = 60


class Evaluator:
    """`values` maps symbols, or their names, to numbers, balls, nested lists, `Table`s, callables or terms.

    A value for a `let` or `rec` replaces its definition, and "dim" gives the dimension.
    `prior` holds the weights of the points of W.
    `work` limits the steps of each question, and the length of a fraction, which makes a step dear.
    Every method may raise `Undefined` or `BadValue`.
    """

    def __init__(
        self,
        statement: Statement,
        values: Mapping[str, Value] | Mapping[Symbol, Value],
        prior: Sequence[Value] = (),
        work: int = WORK,
    ) -> None:
        self.statement, self._work = statement, work
        self._named = {"dim": DIM, "given": SHOWN} | {
            symbol.name: symbol for symbol in (*statement.variables, *statement.defined)
        }
        self._values = {self.symbol(key): value for key, value in values.items()}
        self._walks = [
            Walk(statement, self._values, prior, Numbers(min(bits, work // 10), closed), decide_endless)
            for _, bits, closed, _ in _PASSES
        ]

    def symbol(self, name: str | Symbol) -> Symbol:
        if isinstance(name, str) and name not in self._named:
            raise BadValue(f"the statement has no symbol {name}")
        return self._named[name] if isinstance(name, str) else name

    def ask(self, question: Callable[[Walk], Value]) -> Value:
        """The answer of the first pass that gives one other than None; None if none does."""
        for walk, (precision, _, _, cost) in zip(self._walks, _PASSES, strict=True):
            walk.work = self._work // cost
            try:
                with ctx.workprec(precision):
                    if (answer := question(walk)) is not None:
                        return answer
            except (TooLong, RecursionError):
                if cost == 1:
                    break
            except Undecided:
                continue
        return None

    def truth(self, claim: Term, *arguments: Value) -> bool | None:
        """None if it is undecided. A lambda takes `arguments`."""
        answer = self.ask(lambda walk: walk.call(claim, (), *arguments))
        return None if answer is None else bool(answer)

    def value(self, term: Term | str | Symbol, *arguments: Value) -> Value:
        """The value of a term, or of a lambda or symbol at `arguments`. Raises `Undecided`.

        A number is an int or a Fraction, or else a ball: of 60 good bits, unless the given balls have fewer.
        """
        balls: list[arb] = []

        def question(walk: Walk) -> Value:
            if isinstance(term, Term):
                answer = walk.call(term, (), *arguments)
            else:
                answer = walk.apply(self.symbol(term), arguments)
            if not isinstance(answer, arb | ClosedForm):
                return answer
            balls.append(ball(answer))
            if balls[-1].rel_accuracy_bits() < _ACCURATE_BITS:
                return None
            return None if len(balls) == 1 and _may_be_simple(balls[0]) else balls[-1]

        answer = self.ask(question)
        if answer is None and not (balls and balls[-1].is_finite()):
            raise Undecided("the value is past the limits on work, size or precision")
        return balls[-1] if answer is None else answer

    def admissible(self) -> bool | None:
        """Whether the prior is one, the values fit their sorts, and every hypothesis holds."""

        def is_prior(walk: Walk) -> bool | None:
            weights = walk.weights() if walk.prior else [1]
            truths = {walk.relation("gt" if walk.revealed() else "ge", weight, 0) for weight in weights}
            truths.add(walk.relation("eq", walk.numbers.total(weights), 1))
            return False if False in truths else None if None in truths else True

        truths = [self.ask(is_prior)]
        try:
            if DIM in self._values:
                truths.append(self.ask(lambda walk: walk.dim >= 1))
            for symbol in self.statement.variables:
                if symbol in self._values and not callable(self._values[symbol]):
                    truths += map(self.truth, sort_claims(symbol, bounded=False))
                    if not symbol.domain:
                        self.ask(lambda walk, symbol=symbol: walk.apply(symbol, ()))  # type: ignore[misc]
        except BadValue:
            return False
        for hypothesis in self.statement.hypotheses:
            if not all(truths):
                break  # a hypothesis may need the earlier ones to be defined
            truths.append(self.truth(hypothesis.term))
        return False if False in truths else None if None in truths else True


def _may_be_simple(value: arb) -> bool:
    with suppress(Undecided):
        return bool(value.overlaps(ball(midpoint(value).limit_denominator(10**6))))
    return False


def interval(term: Term) -> tuple[Fraction, Fraction] | None:
    """Rational bounds on a number that uses no variable. None if it has no value, or none was found."""
    with suppress(Undefined, Undecided, BadValue):
        value = Evaluator(Statement((), (), (), Claim(TRUE, 0)), {}, work=100_000).value(term)
        if isinstance(value, arb):
            return midpoint(value.lower()), midpoint(value.upper())
        return Fraction(value), Fraction(value)
    return None


def right_side(statement: Statement, values: Mapping[str, Value]) -> int | Fraction | arb:
    """The right side of the conclusion, from values of the variables and `let`s that it mentions."""
    return Evaluator(statement, values).value(statement.conclusion.term.args[1])
