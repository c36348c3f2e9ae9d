"""Splits a file into tokens, without its comments and its verbatim text."""

import re
from collections.abc import Sequence
from pathlib import Path

from regretproof.errors import InputError
from regretproof.files import read_text
from regretproof.language.folders import MAX_FILE_BYTES
from regretproof.latex.tokens import Token

DIRECTIVE = "%@"
WORDS = (
    "fix", "assume", "let", "rec", "example", "have", "use",
    "log", "index", "skip", "read", "dim", "begin", "end",
)  # fmt: skip
_VERBATIM = "[BL]?[Vv]erbatim|lstlisting|minted|comment|filecontents|alltt"
# A run of prose is one token until a formula or a macro needs its letters, which saves most of the time.
_TOKENS = (
    r"(?P<prose>[A-Za-z][A-Za-z ]*[A-Za-z])"
    r"|(?P<space>\s+)"
    r"|(?P<comment>%[^\n]*(?:\n[ \t]*)?)"
    rf"|(?P<verbatim>\\begin\s*{{(?P<name>(?:{_VERBATIM})\*?)}}(?s:.*?)(?:\\end\s*{{(?P=name)}}|\Z)"
    r"|\\(?:verb\*?|lstinline)(?P<fence>[^\sa-zA-Z{\[\\}])[^\n]*?(?:(?P=fence)|(?=\n)|\Z)"
    r"|\\(?:url|href|lstinline){[^{}\n]*})"
    r"|(?P<word>\\[LETTERS]+)(?:[ \t]*\n(?![ \t]*\n))?[ \t]*"
    r"|(?P<sign>\\(?s:.)|.)"
)
_PATTERNS = {at: re.compile(_TOKENS.replace("LETTERS", "a-zA-Z" + "@" * at)) for at in (False, True)}
# Neither a commented-out BibTeX entry nor a rule of @ signs is meant for us.
MARKED_LINE = re.compile(r"^[^\S\n]*%@(?!@|\w+\s*{)", re.MULTILINE)
_LATE_DIRECTIVE = re.compile(rf"%@\s*({'|'.join(WORDS)})\b")


def read_source(file: Path) -> str:
    """Many older papers are in Latin-1, and only their prose needs it."""
    return read_text(file, MAX_FILE_BYTES, fallback="latin-1")


def is_prose(token: Token) -> bool:
    return len(token.text) > 1 and token.text[0] not in "\\%"


def letters(token: Token) -> list[Token]:
    """A run of prose as single characters."""
    text, file, line, column, start, end = token
    if end - start != len(text):  # A macro made it.
        return [Token(sign, file, line, column, start, end) for sign in text]
    return [Token(sign, file, line, column + n, start + n, start + n + 1) for n, sign in enumerate(text)]


def spelled_out(tokens: Sequence[Token] | None) -> tuple[Token, ...]:
    return tuple(each for token in tokens or () for each in (letters(token) if is_prose(token) else [token]))


def lex(text: str, file: str, at_is_letter: bool = False) -> list[Token]:
    tokens: list[Token] = []
    position, line, margin = 0, 1, 0
    while position < len(text):
        for match in _PATTERNS[at_is_letter].finditer(text, position):
            kind, (start, position), word = match.lastgroup, match.span(), match[0]
            column = start - margin + 1
            if kind == "prose":
                tokens.append(Token(word, file, line, column, start, position))
                continue
            if kind == "word":
                name = match["word"]
                tokens.append(Token(name, file, line, column, start, start + len(name)))
            elif kind == "sign":
                spelled = "\\ " if word[1:].isspace() else word
                tokens.append(Token(spelled, file, line, column, start, position))
            elif kind == "space":
                is_blank_line = word.count("\n") > 1
                tokens.append(Token("\\par" if is_blank_line else " ", file, line, column, start, position))
            elif kind == "comment" and word.startswith(DIRECTIVE):
                if MARKED_LINE.match(text, margin):
                    tokens.append(Token(word.partition("\n")[0], file, line, column, start, position))
                elif _LATE_DIRECTIVE.match(word):
                    raise InputError("a `%@` line must stand on a line of its own", file, line)
            if "\n" in word:
                line, margin = line + word.count("\n"), start + word.rindex("\n") + 1
            if kind == "word" and match["word"] in ("\\makeatletter", "\\makeatother"):
                at_is_letter = match["word"] == "\\makeatletter"
                break
    return tokens
