"""Drops from a display what prints nothing, or only decorates it."""

import re
from collections.abc import Sequence

from regretproof.latex.displays import signs
from regretproof.latex.tex.lexer import spelled_out
from regretproof.latex.tex.stream import Stream
from regretproof.latex.tokens import Token

LENGTH = re.compile(
    r"\s*(?:([-+]?(?:\d+\.?\d*|\.\d+)) ?(pt|em|ex|mm|cm|in|mu|\\[a-z]+)|\\jot|\\[a-z]+skip(?:amount)?)\s*"
)
_POINTS = {"pt": 1, "em": 10, "ex": 4.3, "mm": 2.8, "cm": 28, "in": 72, "mu": 0.55}


def _space(length: str) -> str:
    """The command whose width is nearest to that of an `\\hspace`."""
    parts = LENGTH.fullmatch(length)
    points = float(parts[1]) * _POINTS.get(parts[2], 100) if parts and parts[1] else 0
    return "\\qquad" if points >= 20 else "\\quad" if points >= 10 else "\\,"


def _open_if_relation(stream: Stream) -> bool:
    """Takes the braces off a boxed or coloured group that holds a relation sign."""
    group = stream.written() or []
    texts = {token.text for token in group}
    is_opened = (
        not texts.isdisjoint(signs.RELATIONS) and "\\over" not in texts and stream.peek() not in ("^", "_")
    )
    stream.push(group[1:-1] if is_opened else group)
    return is_opened


def _as_formula(text: list[Token], call: Token) -> list[Token]:
    """What a box holds, if that is one formula."""
    printed = [place for place, token in enumerate(text) if token.text != " "]
    dollars = [place for place, token in enumerate(text) if token.text in ("$", "\\(", "\\)")]
    if dollars[1:] and dollars == [printed[0], printed[-1]]:
        return text[dollars[0] + 1 : dollars[1]]
    return [call._replace(text="\\text"), call._replace(text="{"), *text, call._replace(text="}")]


def cleaned(tokens: Sequence[Token]) -> list[Token]:
    """Without what prints nothing, and without boxes and colours, which may stand around a relation sign."""
    stream, kept = Stream(tokens), list[Token]()
    while stream.waiting:
        token = stream.pop()
        if token.text in signs.SILENT_WITH_ARGUMENTS:
            stream.take("*")
            stream.optional()
            for _ in range(signs.SILENT_WITH_ARGUMENTS[token.text]):
                stream.argument()
        elif token.text in signs.SILENT_WITH_OPTION:
            stream.optional()
        elif token.text == "\\hspace":
            stream.take("*")
            kept.append(token._replace(text=_space(stream.word())))
        elif token.text == "\\textcolor":
            stream.optional()
            stream.argument()
            _open_if_relation(stream)
        elif token.text in ("\\boxed", "\\Aboxed"):
            _open_if_relation(stream)
        elif token.text == "{" and stream.is_next("\\color") and not (kept and kept[-1].text in "^_}"):
            stream.push([token])
            if not _open_if_relation(stream):
                kept.append(stream.pop())
        elif token.text in signs.SCALERS:
            stream.take("*")
            arguments = [stream.argument() or [] for _ in range(signs.SCALERS[token.text] + 1)]
            stream.push(_as_formula(arguments[-1], token))
        elif token.text in ("\\eqno", "\\leqno"):
            rest = [token._replace(text=text) for text in ("\\tag", "{")] + stream.waiting[::-1]
            return [*kept, *spelled_out(rest), token._replace(text="}")]
        elif token.text in signs.WRAPPERS and not (kept and kept[-1].text in ("^", "_")):
            stream.push(stream.argument() or ())
        elif token.text not in signs.SILENT:
            kept.append(token)
        if stream.scanned > 100 * len(tokens):  # Boxes in boxes without end: the rest stays as it is.
            return kept + stream.waiting[::-1]
    return kept
