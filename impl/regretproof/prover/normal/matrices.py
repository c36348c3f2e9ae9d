"""The laws of matrices that are not rewrite rules, because they ask for an order or a choice.

With those rules, a product becomes a sum of words, whose letters are matrices and their transposes.
"""

from collections.abc import Callable, Sequence
from functools import partial

from regretproof.logic.terms import MAT, ONE, Term, eq, make
from regretproof.prover.algebra.polynomials import rank
from regretproof.prover.context import Context
from regretproof.prover.facts import Fact, chain, flipped, rewritten, same
from regretproof.prover.normal.combinations import by_normal_forms, coefficients, combination
from regretproof.prover.normal.steps import Normalise, Step
from regretproof.prover.signs.arithmetic import NULL
from regretproof.prover.signs.of_terms import sign
from regretproof.prover.signs.side_conditions import by_lemma, evident


def _product(context: Context, term: Term, normal: Normalise) -> Fact | None:
    """A sum of matrices is multiplied out only now, so that its inverse has had the chance to cancel it."""
    op, (left, right) = term.op, term.args
    other = {"x" if op == "matvec" else "C": right}
    if left.op == "plus":
        return by_lemma(context, f"plus_{op}", A=left.args[0], B=left.args[1], **other)
    if left.op == "scale":
        return by_lemma(context, f"scale_{op}", c=left.args[0], A=left.args[1], **other)
    if op == "matmul" and right.op == "plus":
        return by_lemma(context, "matmul_plus", A=left, B=right.args[0], C=right.args[1])
    if op == "matmul" and right.op == "scale":
        return by_lemma(context, "matmul_scale", A=left, c=right.args[0], B=right.args[1])
    if right.op == op and _is_reducible(context, left, right.args[0], normal):
        pair, rest = left @ right.args[0], right.args[1]
        regrouped = by_lemma(context, f"matmul_{op}", A=left, B=right.args[0], **dict.fromkeys(other, rest))
        reduced = rewritten(pair @ rest, [normal(context, pair), same(rest)])
        return regrouped and chain(flipped(regrouped), reduced)
    return None


def _is_reducible(context: Context, first: Term, second: Term, normal: Normalise) -> bool:
    """Whether two letters cancel, or a hypothesis gives their product."""
    return normal(context, first @ second).right is not first @ second


def _transpose(context: Context, term: Term, _: Normalise) -> Fact | None:
    (letter,) = term.args
    stated = evident(context, eq(letter, term))
    return flipped(stated) if stated else evident(context, eq(term, letter))


def _letters(word: Term, op: str) -> list[Term]:
    """The last is the vector, if the word is applied to one."""
    return [word.args[0], *_letters(word.args[1], op)] if word.op == op else [word]


def _mirrored(context: Context, letters: Sequence[Term], normal: Normalise) -> list[Term]:
    return [normal(context, make("transpose", letter)).right for letter in reversed(letters)]


def oriented(context: Context, term: Term, normal: Normalise, place: Callable[[Term], object]) -> Fact | None:
    """Gathers the matrices of an inner product on its right, and reads it from the end that ranks first."""

    def crossing(word: Term, other: Term) -> Fact | None:
        return by_lemma(context, "inner_matvec", A=word.args[0], x=word.args[1], y=other)

    left, right = term.args
    if left.op == "matvec":
        return crossing(left, right)
    *letters, end = _letters(right, "matvec")
    mirrored = _mirrored(context, letters, normal)
    if not letters or [place(left), *map(rank, letters)] <= [place(end), *map(rank, mirrored)]:
        return None
    found = by_lemma(context, "inner_comm", a=left, b=right)
    while found and found.right.args[0].op == "matvec":
        step = crossing(*found.right.args)
        found = step and chain(found, step)
    return found


def _trace(context: Context, term: Term, normal: Normalise) -> Fact | None:
    """Turns a word round, and mirrors it, until it ranks first."""
    (word,) = term.args
    letters = _letters(word, "matmul")

    def turns(letters: list[Term]) -> list[list[object]]:
        return [list(map(rank, letters[place:] + letters[:place])) for place in range(len(letters))]

    own = turns(letters)
    if min(own) != own[0] or (letters[1:] and _is_reducible(context, letters[-1], letters[0], normal)):
        return by_lemma(context, "trace_comm", A=word.args[0], B=word.args[1])
    if min(turns(_mirrored(context, letters, normal))) < own[0]:
        mirror = by_lemma(context, "trace_transpose", A=word)
        return mirror and flipped(mirror)
    return None


def _of_sum(context: Context, term: Term, normal: Normalise) -> Fact | None:
    """Takes an outer product, or else the first coefficient, out of a determinant or an inverse."""
    op, (matrix,) = term.op, term.args
    parts = coefficients(matrix)

    def through(law: Fact | None) -> Fact | None:
        equation = law and by_normal_forms(context, matrix, law.left.args[0], normal)
        return equation and law and chain(rewritten(term, [equation]), law)

    for atom in reversed([atom for atom in parts if atom.op == "outer"] if len(parts) > 1 else []):
        rest = combination(MAT, (part for part in parts.items() if part[0] is not atom))
        law = partial(by_lemma, context, f"{op}_plus_outer", A=rest, c=parts[atom])
        if found := through(law(a=atom.args[0], b=atom.args[1])):
            return found
    first = next(iter(parts.values()), ONE)
    if first is ONE or sign(context, first).signs & NULL:
        return None
    rest = normal(context, matrix / first).right
    is_unit = next(iter(coefficients(rest).values())) is ONE
    return through(by_lemma(context, f"{op}_scale", c=first, A=rest)) if is_unit else None


STEPS: dict[str, Step] = {
    "matvec": _product,
    "matmul": _product,
    "transpose": _transpose,
    "trace": _trace,
    "det": _of_sum,
    "inv": _of_sum,
}
