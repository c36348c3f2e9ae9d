"""Finds the `<` and `>` that can only be the brackets of an inner product."""

from collections.abc import Sequence

from regretproof.latex.displays import signs
from regretproof.latex.tokens import Token

_OPENERS, _CLOSERS = signs.OPENERS | {"{"}, signs.CLOSERS | {"}"}
# No side of a relation ends with one of the first, or starts with one of the second.
_NO_END = {*signs.RELATIONS, *signs.OPENERS, "+", "-", "\\cdot"}
_NO_START = {*signs.RELATIONS, *_CLOSERS, "^", ",", "\\cdot", "/"}
_MAX_LENGTH = 200


def _partner(texts: Sequence[str], start: int) -> int | None:
    """The `>` that follows the `<` at `start`, with one comma and no relation between them."""
    depth = commas = 0
    for place in range(start + 1, min(start + _MAX_LENGTH, len(texts))):
        text = texts[place]
        depth += (text in _OPENERS) - (text in _CLOSERS)
        commas += not depth and text == ","
        if depth < 0 or text in (*signs.RELATIONS, "&", "\\\\", "\\quad", "\\qquad", *signs.TEXTS):
            return (
                place
                if (text, depth, commas) == (">", 0, 1) and texts[place - 1] not in signs.SIZES
                else None
            )
    return None


def with_angle_brackets(tokens: list[Token]) -> list[Token]:
    places = [
        place for place, token in enumerate(tokens) if signs.SPACES.get(token.text, signs.QUAD) >= signs.QUAD
    ]
    texts = [tokens[place].text for place in places]
    for start in (place for place, text in enumerate(texts) if text == "<"):
        end = _partner(texts, start)
        if end and ((start and texts[start - 1] in _NO_END) or set(texts[end + 1 : end + 2]) & _NO_START):
            for place, text in ((start, "\\langle"), (end, "\\rangle")):
                tokens[places[place]] = tokens[places[place]]._replace(text=text)
    return tokens
