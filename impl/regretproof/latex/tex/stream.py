"""Tokens that wait to be read, and the ways in which TeX takes arguments from them."""

from collections.abc import Sequence

from regretproof.latex.tex.lexer import is_prose, letters
from regretproof.latex.tokens import Token, spell


class Stream:
    def __init__(self, tokens: Sequence[Token]) -> None:
        self.waiting = list(reversed(tokens))
        self.scanned = 0  # How many tokens were looked at as arguments.

    def push(self, tokens: Sequence[Token]) -> None:
        self.waiting += reversed(tokens)

    def peek(self) -> str:
        """The text of the next token that is no space, or "" at the end."""
        while self.waiting and self.waiting[-1].text in (" ", ""):
            self.waiting.pop()
        return self.waiting[-1].text if self.waiting else ""

    def is_next(self, text: str) -> bool:
        """As `peek`, but it leaves the spaces."""
        for token in reversed(self.waiting):
            if token.text != " ":
                return token.text == text
        return False

    def pop(self) -> Token:
        if is_prose(self.waiting[-1]):
            self.push(letters(self.waiting.pop()))
        return self.waiting.pop()

    def take(self, text: str) -> Token | None:
        return self.pop() if self.is_next(text) and self.peek() else None

    def until(self, ending: Sequence[str]) -> list[Token] | None:
        """All up to and with these tokens, outside braces. If they never come, nothing is taken."""
        taken: list[Token] = []
        depth, wanted = 0, list(ending)
        has_letters = any(text[0] != "\\" and (text.isalpha() or text == " ") for text in wanted)
        while self.waiting and depth >= 0:
            taken.append(token := self.pop() if has_letters else self.waiting.pop())
            is_last = not depth and token.text == wanted[-1]
            if is_last and [each.text for each in taken[-len(wanted) :]] == wanted:
                self.scanned += len(taken)
                return taken
            depth += (token.text == "{") - (token.text == "}")
        self.scanned += len(taken)
        self.push(taken)
        return None

    def written(self, opening: str = "{", closing: str = "}") -> list[Token] | None:
        """A group with its brackets, if one comes next."""
        if (first := self.take(opening)) is None:
            return None
        if (rest := self.until([closing])) is None:
            self.push([first])
            return None
        return [first, *rest]

    def optional(self) -> list[Token] | None:
        group = self.written("[", "]")
        return None if group is None else group[1:-1]

    def written_argument(self) -> list[Token] | None:
        """A group with its braces, or else one token."""
        if self.peek() in ("", "}"):
            return None
        return self.written() if self.peek() == "{" else [self.pop()]

    def argument(self) -> list[Token] | None:
        group = self.written_argument()
        return group[1:-1] if group and group[0].text == "{" else group

    def word(self) -> str:
        """An argument as text."""
        return spell(self.argument() or ())
