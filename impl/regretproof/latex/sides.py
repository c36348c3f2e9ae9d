"""Hands the sides of a chain to the reader of formulas."""

import re
from collections.abc import Sequence

from regretproof.latex import formulas
from regretproof.latex.displays.signs import DEFINES, IS_DEFINED, MATRIX_ORDERS
from regretproof.latex.displays.written import Sign, WrittenSide
from regretproof.latex.scope import Scope, Side
from regretproof.latex.tex.expander import DOUBT
from regretproof.latex.tokens import Token, Unread, tokenise

MAX_SIDE_TOKENS = 5_000


def for_formulas(tokens: Sequence[Token]) -> list[Token]:
    """With `\\begin{name}` as TeX's tokens again."""
    if len(tokens) > MAX_SIDE_TOKENS:
        raise Unread(f"a side is longer than the limit of {MAX_SIDE_TOKENS:,} tokens")
    return [
        token._replace(text=part.text) if part is not token else token
        for token in tokens
        for part in (tokenise(token.text) if token.text.startswith(("\\begin{", "\\end{")) else [token])
    ]


def _explained(fault: Unread, tokens: Sequence[Token]) -> Unread:
    for token in tokens:
        if token.text.endswith(DOUBT) and token.text[0] == "\\":
            cause = (
                f"the macro {token.text[:-1]} lacks an argument, or its meaning depends on a TeX conditional"
            )
            return Unread(cause, "define it with a plain \\newcommand, or give it a `%@ read` line")
    return fault


def read_side(written: WrittenSide, scope: Scope, elsewhere: frozenset[str] = frozenset()) -> Side | Unread:
    if written.fault or not written.items:
        return written.fault or Unread(
            "a relation sign has nothing on one side", "write that side, or join the display to the one above"
        )
    try:
        first, *others = (
            formulas.read_side(for_formulas(each), scope, elsewhere) for each in written.variants()
        )
    except Unread as fault:
        return _explained(fault, written.tokens)
    except RecursionError:
        return Unread("this side is nested too deeply")
    for other in others:
        advice = "put brackets around what the row with \\cdot multiplies"
        readings = tuple(dict.fromkeys(first.readings + other.readings))
        first = first._replace(readings=readings, wider=first.wider + other.wider, advice=advice)
    return first


def may_hide_relation(tokens: Sequence[Token]) -> bool:
    """Whether it has an unknown command, or a relation sign outside its scripts."""
    try:
        return formulas.may_hide_relation(for_formulas(tokens))
    except Unread:
        return True


def relation_of(sign: Sign, *sides: Side) -> str:
    assert sign.meaning is not None
    is_of_matrices = any(side.sort.endswith("mat") for side in sides)
    if sign.meaning in MATRIX_ORDERS and not is_of_matrices:
        raise Unread(f"{sign.meaning} is read only between matrices", "write \\le or \\ge")
    if sign.meaning in MATRIX_ORDERS.values() and is_of_matrices:
        raise Unread(
            f"between matrices, {sign.token.text} may be meant by entries", "write \\preceq or \\succeq"
        )
    return MATRIX_ORDERS.get(sign.meaning, "==" if sign.meaning in (DEFINES, IS_DEFINED) else sign.meaning)


def binds_what_is_free_in(side: Side, other: Side) -> bool:
    """Whether a sum's letter is free on the other side, which can make the sum's end ambiguous."""
    return not other.free.isdisjoint(re.findall(r"for (\w+) in", " ".join(side.readings)))
