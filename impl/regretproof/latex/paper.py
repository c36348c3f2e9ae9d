"""What a paper holds once it is read."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import NamedTuple

from regretproof.latex.tokens import Token

_ORDER = count()


@dataclass(eq=False)
class Declaration:
    """A line of `.thm` text. A `fix` declares one name."""

    text: str
    place: Token
    meant: Mapping[str, Declaration]  # What its names meant where it stands.
    name: str = ""  # That it declares.
    order: int = field(default_factory=lambda: next(_ORDER))

    @property
    def keyword(self) -> str:
        return self.text.partition(" ")[0]


class Setting(NamedTuple):
    """What is in force at one place."""

    visible: Mapping[str, Declaration]
    lines: tuple[Declaration, ...] = ()  # Each `assume`, `example` and `use`.


class Reading(NamedTuple):
    left: str
    relation: str
    right: str

    def __str__(self) -> str:
        return f"{self.left} {self.relation} {self.right}"


@dataclass(eq=False)
class Link:
    place: Token  # Of its relation sign.
    source: str
    readings: Sequence[Reading] = ()  # None if it is unread, and several if it is ambiguous.
    wider: Sequence[Reading] = ()  # Those in which a sum runs further.
    reason: str = ""  # Why it is unread or skipped; else where to put brackets.
    conditions: str = ""  # Those that its own display states.
    hedge: str = ""  # Why a counterexample would not count against it.
    hedged_by: Chain | None = None  # What may be its condition. If that is proved, it restricts nothing.
    updates: str = ""  # The name whose rule it may state.
    follows: Sequence[Link] = ()  # The links that may state the rule of a name that it uses.

    @property
    def is_plain(self) -> bool:
        """Whether it is a claim with one reading."""
        return len(self.readings) == 1 and not self.updates


@dataclass(eq=False)
class Chain:
    """A chain of links, or else a `%@ have` line."""

    name: str
    place: Token
    links: list[Link]
    setting: Setting  # With the variables and conditions that the chain itself brings.
    around: Setting  # Without them.
    clauses: str = ""  # Those variables and conditions, as `for i in range(N) if i != k`.
    have: Declaration | None = None
    cited: list[str] = field(default_factory=list)
    hints: list[Chain] = field(default_factory=list)  # What the author points to.
    facts: list[Chain] = field(default_factory=list)  # What else it may rest on.


@dataclass
class Paper:
    file: Path
    chains: list[Chain] = field(default_factory=list)
    skipped: list[Link] = field(default_factory=list)
    labels: dict[str, list[Chain]] = field(default_factory=dict)
    uses: list[tuple[Declaration, Setting]] = field(default_factory=list)
    passed_over: Mapping[str, Token] = field(default_factory=dict)  # What is said of each missing file.
    missing: list[tuple[Token, str]] = field(
        default_factory=list
    )  # `%@` lines, each with the place below it.
