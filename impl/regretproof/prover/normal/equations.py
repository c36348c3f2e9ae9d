"""Unfolds what the hypotheses define: a variable, a sequence's next value, or a sum that equals a number."""

from collections.abc import Callable, Iterator

from regretproof.logic.algebra import is_arithmetic
from regretproof.logic.terms import BOOL, HISTORY, INT, VEC, Term, subterms
from regretproof.prover.algebra.polynomials import Stuck, is_local, polynomial
from regretproof.prover.context import Context, remembered
from regretproof.prover.facts import Fact, chain, flipped
from regretproof.prover.formulas import operators_in
from regretproof.prover.limits import Limit
from regretproof.prover.operator_kinds import CONDITIONAL_MEANS, LINEAR_BINDERS
from regretproof.prover.signs.known_facts import hypotheses_about

_PRODUCTS = ("matvec", "matmul")


def _is_later(target: Term, earlier: Term) -> bool:
    """Whether unfolding the target into the other call of its function comes to an end."""
    for own, other in zip(target.args, earlier.args, strict=True):
        if own.op == "ext" and own.args[0] is other:
            return True
        if own.sort is INT and not other.loose:
            offset, gap = polynomial(own, False), polynomial(own - other, False)
            limit = Limit.ITERATES if target.sort is VEC and offset.is_constant else Limit.UNFOLDED_STEPS
            if gap.is_constant and gap[()] > 0 and offset[()] >= 1 and limit.allows(offset[()]):
                return True
    return False


def _defines(atom: Term, value: Term) -> bool:
    if not atom.sort.accepts(value.sort) or value.op == "witness":
        return False
    if atom.op == "len" and value.symbols:
        # Inside an expectation, the length of the history is the number of labels.
        return all(map(is_local, atom.symbols)) and all(term.sort is not HISTORY for term in subterms(value))
    if atom.op in _PRODUCTS:
        # A variable alone on the other side is defined by the product, and not the other way round.
        is_plainer = value.op != "apply" or value.symbols <= atom.symbols
        return is_plainer and all(term.op not in _PRODUCTS for term in subterms(value))
    if atom.op != "apply":
        return not value.symbols and atom.op in (*LINEAR_BINDERS, "len") and atom is not value
    calls = [term for term in subterms(value) if term.op == "apply" and term.data == atom.data]
    if not atom.args and value.op == "apply" and not value.args and is_local(value.data):
        # Of two variables the inner one gives way, so that it can leave its binder.
        return is_local(atom.data) and atom.data.name.partition("#")[2] > value.data.name.partition("#")[2]
    return all(_is_later(atom, call) for call in calls)


def _orientations(fact: Fact) -> Iterator[Fact]:
    """The ways to read an equation as a definition of one side."""
    left, right = fact.claim.args
    if not is_arithmetic(left):
        yield fact
    is_inner = right.op == "apply" and not right.args and is_local(right.data)
    # A hypothesis on a conditional mean gives the value of that mean.
    if not operators_in(left).isdisjoint(CONDITIONAL_MEANS):
        return
    if not is_arithmetic(right) and (left.op != "apply" or (is_inner and not left.args)):
        yield flipped(fact)


@remembered(())
def _ground_equations(context: Context) -> list[Fact]:
    found = (fact for fact in context.ground if fact.claim.op == "eq" and fact.left.sort is not BOOL)
    return [oriented for fact in found for oriented in _orientations(fact)]


def unfolding(context: Context, atom: Term, shallow: Callable[[Context, Term], Fact]) -> Fact | None:
    """`atom == value`, from the first equation that defines it."""
    if is_arithmetic(atom) or (atom.sort is BOOL and atom.op != "apply"):
        return None
    stated = (fact for fact in hypotheses_about(context, atom) if fact.claim.op == "eq")
    for equation in (*_ground_equations(context), *(each for fact in stated for each in _orientations(fact))):
        side, value = equation.claim.args
        if (side.op, side.data) == (atom.op, atom.data) and _defines(atom, value):
            if side is atom:
                return equation
            try:
                if side.args and (reached := _arguments_normalised(context, side, atom, shallow)):
                    return chain(flipped(reached), equation)
            except Stuck:
                continue
    return None


def _arguments_normalised(
    context: Context, side: Term, atom: Term, shallow: Callable[[Context, Term], Fact]
) -> Fact | None:
    """`side == atom`, found where no equation is unfolded, so that the side does not become its own value."""
    if side.op != "apply" and side.symbols != atom.symbols:
        return None
    reached = shallow(context.without_rewriting(), side)
    return reached if reached.right is atom else None
