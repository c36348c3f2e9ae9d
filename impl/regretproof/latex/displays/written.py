"""A chain as its display writes it, before any formula is read."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from regretproof.latex.displays.items import Item
from regretproof.latex.displays.signs import SPACES
from regretproof.latex.tokens import Token, Unread


def lone_letter(tokens: Iterable[Token]) -> str | None:
    """The one letter or command that the tokens print."""
    texts = [token.text for token in tokens if token.text not in SPACES and token.text not in "{}"]
    return texts[0] if len(texts) == 1 and texts[0].lstrip("\\").isalpha() else None


@dataclass
class WrittenSide:
    items: list[Item] = field(default_factory=list)
    fault: Unread | None = None
    factor_at: int | None = None  # The item at which a row starts with \cdot, after a sum of terms.

    @property
    def tokens(self) -> list[Token]:
        return [token for item in self.items for token in item.tokens]

    def variants(self) -> list[list[Token]]:
        if self.factor_at is None:
            return [self.tokens]
        before, after = WrittenSide(self.items[: self.factor_at]), WrittenSide(self.items[self.factor_at :])
        first = before.tokens[0]
        return [
            self.tokens,
            [first._replace(text="("), *before.tokens, first._replace(text=")"), *after.tokens],
        ]


@dataclass
class Sign:
    token: Token
    tokens: list[Token]
    meaning: str | None
    fault: Unread | None = None
    hedge: str = ""  # Why the link may be claimed under a condition that was not read.


@dataclass
class Restriction:
    tokens: list[Token]
    is_universal: bool
    sign: Sign | None  # That of the link beside it.
    is_bare: bool = False  # No word introduces it.
    says_all: bool = False  # By \forall, "for all" or "for each".


@dataclass
class WrittenChain:
    sides: list[WrittenSide] = field(default_factory=lambda: [WrittenSide()])
    signs: list[Sign] = field(default_factory=list)
    restrictions: list[Restriction] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    cited: list[str] = field(default_factory=list)
    hedge: str = ""
    beside: "WrittenChain | None" = None  # The chain before it in its row, whose condition it may be.
    is_set_off: bool = True  # By a break that always starts a chain.
    starts_left_of_tab: bool = True

    @property
    def start(self) -> Token:
        return self.sides[0].tokens[0] if self.sides[0].items else self.signs[0].token
