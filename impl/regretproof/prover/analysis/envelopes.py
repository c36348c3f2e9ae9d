"""The bounds that the hypotheses and the sign rules put on one term."""

from typing import NamedTuple

from regretproof.logic.terms import ZERO, Term, le, make
from regretproof.prover.algebra.constraints import normal_indices
from regretproof.prover.context import Context
from regretproof.prover.facts import Fact, by_z3
from regretproof.prover.formulas import is_comparison
from regretproof.prover.instances import shape_of
from regretproof.prover.signs.known_facts import description, hypotheses_about
from regretproof.prover.signs.side_conditions import evident


class Envelope(NamedTuple):
    lows: dict[Term, Fact]  # each bound with the fact that it is at most the term
    highs: dict[Term, Fact]


def envelope(context: Context, term: Term) -> Envelope:
    found, tidy = Envelope({}, {}), normal_indices(term)
    for fact in (*hypotheses_about(context, term), *description(context, term), *context.ground):
        if not is_comparison(fact.claim) or fact.claim.symbols.isdisjoint(term.symbols):
            continue
        for place, side in enumerate(fact.claim.args):
            other, reading = fact.claim.args[1 - place], normal_indices(side)
            is_negated = reading.right is -tidy.right
            if (reading.right is tidy.right or is_negated) and (
                term.op != "apply" or term.data not in other.symbols
            ):
                bound, reasons = -other if is_negated else other, [fact, tidy, reading]
                if fact.claim.op == "eq" or place != is_negated:
                    found.lows[bound] = by_z3(le(bound, term), reasons)
                if fact.claim.op == "eq" or place == is_negated:
                    found.highs[bound] = by_z3(le(term, bound), reasons)
    for bounds, claim in ((found.lows, le(ZERO, term)), (found.highs, le(term, ZERO))):
        if ZERO not in bounds and (signed := evident(context, claim)):
            bounds[ZERO] = signed
    return found


def majorants(context: Context, term: Term) -> list[Fact]:
    """Each says `abs(term) <= bound`."""
    lows, highs = envelope(context, term)
    found = []
    for low, above in sorted(lows.items(), key=lambda pair: pair[0] is not ZERO):
        for high, below in highs.items():
            size = high if low is ZERO or low is -high else make("abs", low) + make("abs", high)
            found.append(by_z3(le(make("abs", term), size), [above, below]))
    return found


def stated_constants(context: Context, term: Term) -> list[Term]:
    """The constants by which a hypothesis bounds a sequence or a function in the term."""
    shapes = (shape_of(rule.claim) for rule in context.quantified if rule.claim.symbols & term.symbols)
    found = []
    for shape in shapes:
        claims = shape.body.args if shape.body.op == "and" else [shape.body]
        sides = (claim.args[1] for claim in claims if claim.op in ("le", "lt"))
        found += [side for side in sides if side.symbols.isdisjoint(shape.variables) and side is not ZERO]
    return list(dict.fromkeys(found))
