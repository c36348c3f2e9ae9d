"""Operations that only abbreviate others. The kernel sees none of them."""

from regretproof.logic.building import BUILDER
from regretproof.logic.operators import OPERATORS
from regretproof.logic.terms import Term, make, number, term_cache


def written_out(op: str, *args: Term) -> Term | None:
    """What the operator abbreviates at these arguments; None if it is no abbreviation."""
    means = OPERATORS[op].means if op in OPERATORS else None
    return means(BUILDER, *args) if means else None


@term_cache
def plain(term: Term) -> Term:
    """The term without abbreviations, and without the names of its bound variables."""
    args = [plain(arg) for arg in term.args]
    if meaning := written_out(term.op, *args):
        return plain(meaning)
    if term.op == "div" and args[0].op == args[1].op == "number" and args[1].data:
        return number(args[0].data / args[1].data)
    return make(term.op, *args, data=(term.data[0], "") if term.op == "lambda" else term.data)
