"""TeX's tokens, each with its place in a file."""

import re
from collections.abc import Iterable
from typing import NamedTuple


class Token(NamedTuple):
    """A command such as `\\frac` or `\\,`, one character, a space, or a whole `%@` line.

    Any run of white space is one " ", and none follows a command of letters. A blank line is `\\par`.
    What a macro's body makes has the place of the macro's call.
    """

    text: str
    file: str = ""
    line: int = 0
    column: int = 0  # From 1.
    start: int = 0  # Offsets in the file's text.
    end: int = 0


class Unread(Exception):
    """Mathematics whose reading is not certain, with the smallest change that would make it so."""

    def __init__(self, reason: str, advice: str = "") -> None:
        super().__init__(reason, advice)
        self.reason, self.advice = reason, advice

    def __str__(self) -> str:
        return f"{self.reason}; {self.advice}" if self.advice else self.reason


_TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|\s+|.", re.DOTALL)


def tokenise(text: str, file: str = "") -> list[Token]:
    """The tokens of one formula."""
    tokens: list[Token] = []
    for match in _TOKEN.finditer(text):
        word = " " if match[0].isspace() else match[0]
        if word != " " or not (tokens and is_word(tokens[-1].text)):
            tokens.append(Token(word, file, 1, match.start() + 1, match.start(), match.end()))
    return tokens


def is_word(text: str) -> bool:
    """Whether it is a command of letters, such as `\\eta`."""
    return text[0] == "\\" and text[1:2].isalpha()


def spell(tokens: Iterable[Token], is_trimmed: bool = True) -> str:
    """The tokens as LaTeX text."""
    pieces: list[str] = []
    for token in tokens:
        if pieces and is_word(pieces[-1]) and token.text[0].isalpha():
            pieces.append(" ")
        pieces.append(token.text)
    return "".join(pieces).strip() if is_trimmed else "".join(pieces)
