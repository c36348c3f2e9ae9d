"""A tail bound is tightest where its threshold is a value of the variable, so some plans put it there."""

from fractions import Fraction

from regretproof.language.syntax import POINT
from regretproof.logic.building import BUILDER
from regretproof.logic.statements import Statement
from regretproof.logic.substitution import call, function_of, substitute
from regretproof.logic.terms import INT, ONE, PARAMETER, REAL, TRUE, ZERO, Symbol, Term, eq, make, subterms
from regretproof.refuter.plans.clauses import Clause, Rule, rules
from regretproof.refuter.plans.probability.trees import COUNT

REACHED = Symbol("#reached", PARAMETER)  # the outcome at which the threshold is met
_INDEX = Symbol("#index", INT)
_MARGIN = Fraction(1, 100)  # by which a strict threshold is passed


def _tails(claim: Term) -> list[Term]:
    """The comparisons whose probabilities the claim is about, at the outcome `REACHED`."""
    means = (term for term in subterms(claim) if term.op == "integral" and not term.loose)
    bodies = (call(mean.args[0], REACHED()) for mean in means)
    events = (body.args[0] for body in bodies if body.op == "ite" and body.args[1:] == (ONE, ZERO))
    return [event for event in events if event.op in ("le", "lt")]


def tight_threshold(statement: Statement, is_extreme: bool) -> dict[Symbol, Rule]:
    """An equation for one number in the conclusion. With `is_extreme`, it is the furthest value."""
    for event in _tails(statement.meaning(statement.conclusion.term)):
        is_upper = REACHED in event.args[1].symbols
        threshold, value = event.args if is_upper else event.args[::-1]
        if is_extreme:
            each = function_of([_INDEX], substitute(value, {REACHED: POINT(_INDEX())}))
            value = make(
                "greatest" if is_upper else "least", ZERO, COUNT(), function_of([_INDEX], TRUE), each
            )
        if event.op == "lt":
            value += BUILDER.abs(value) * (-_MARGIN if is_upper else _MARGIN)
        for symbol in reversed(statement.variables):
            is_free = symbol in threshold.symbols - value.symbols and symbol == Symbol(symbol.name, REAL)
            for rule in (
                rules(Clause((), (), eq(threshold, value)), symbol(), False, False) if is_free else ()
            ):
                return {symbol: rule}
    return {}
