"""Lengths, labels and prefixes of histories that are built with `ext`."""

from regretproof.logic.terms import NIL, ZERO, Term
from regretproof.prover.algebra.polynomials import polynomial
from regretproof.prover.context import Context
from regretproof.prover.facts import Fact, chain, rewritten, same
from regretproof.prover.normal.steps import Normalise, Step, by_lemma
from regretproof.prover.signs.side_conditions import identity


def _len(context: Context, term: Term, _: Normalise) -> Fact | None:
    (history,) = term.args
    if history.op == "ext":
        return by_lemma(context, "len_ext", h=history.args[0], label=history.args[1])
    if history.op == "take":
        return by_lemma(context, "len_take", h=history.args[0], n=history.args[1])
    return by_lemma(context, "len_nil") if history is NIL else None


def _at(context: Context, term: Term, _: Normalise) -> Fact | None:
    history, index = term.args
    if history.op == "ext":
        return by_lemma(context, "at_ext", h=history.args[0], label=history.args[1], n=index)
    return None


def _take(context: Context, term: Term, _: Normalise) -> Fact | None:
    history, count = term.args
    if count is ZERO:
        return by_lemma(context, "take_zero", h=history)
    if found := by_lemma(context, "take_len", h=history, n=count):
        return found
    if history.op == "ext" and (
        found := by_lemma(context, "take_ext", h=history.args[0], label=history.args[1], n=count)
    ):
        return found
    if polynomial(count)[()] >= 1:
        shorter = polynomial(count - 1).term
        step = by_lemma(context, "take_step", h=history, n=shorter)
        return step and chain(rewritten(term, [same(history), identity(context, count, shorter + 1)]), step)
    return None


STEPS: dict[str, Step] = {"len": _len, "at": _at, "take": _take}
