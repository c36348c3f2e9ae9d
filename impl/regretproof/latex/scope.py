"""What a formula may rely on at its place in a paper, and what reading it gives."""

from collections.abc import Iterable, Set
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from regretproof.latex.tokens import Token, Unread

MAX_READINGS = 8


class Declared(NamedTuple):
    """A name's sort: `nat, nat -> real` has the arguments ("nat", "nat") and the result "real".

    A result is `nat`, `int`, `real`, `bool`, `vec` or `mat`, perhaps after "random ".
    """

    arguments: tuple[str, ...]
    result: str
    kind: Literal["fix", "let", "index"] = "fix"
    rests_on: frozenset[str] = frozenset()  # The names in its definition, and in theirs.


class Pattern(NamedTuple):
    """`%@ read D(#1 \\Vert #2) as kl(#1, #2)`. Macros are expanded, and `#1` is two tokens."""

    tokens: tuple[Token, ...]
    meaning: str


@dataclass
class Scope:
    names: dict[str, Declared] = field(default_factory=dict)
    indices: dict[str, str] = field(default_factory=dict)  # Each index with its range, as `.thm` text.
    log: str | None = None  # "ln" or "log2".
    dim: str | None = None  # The name that stands for the size of vectors.
    patterns: list[Pattern] = field(default_factory=list)
    unread: dict[str, str] = field(default_factory=dict)  # Names whose definitions are unread, and why.
    spellings: dict[str, object] = field(default_factory=dict)  # By name; kept by the reader of formulas.
    is_claim: bool = False  # Whether the formula at hand is claimed, and not assumed or defined.

    def copy(self) -> "Scope":
        return Scope(
            dict(self.names),
            dict(self.indices),
            self.log,
            self.dim,
            list(self.patterns),
            dict(self.unread),
            dict(self.spellings),
        )


def refuse_hidden_uses(scope: Scope, variables: Set[str], names: Iterable[str]) -> None:
    """After `r := x_t^2`, the author's `r` may vary with `t`. The one that was defined does not."""
    for name in sorted(scope.names.keys() & set(names)) if variables else ():
        for variable in sorted(scope.names[name].rests_on & variables):
            reason = f"`{variable}` varies here, but `{name}` was defined with the fixed `{variable}`"
            raise Unread(reason, f"give `{name}` the parameter `{variable}`")


class Side(NamedTuple):
    """One side of a relation, or a condition, as `.thm` text that needs no brackets beside a relation."""

    readings: tuple[str, ...]  # More than one if it is ambiguous.
    sort: str = "real"
    free: frozenset[str] = frozenset()  # The names that are free in any reading.
    wider: tuple[str, ...] = ()  # The readings in which a sum runs on over a following + or -.
    advice: str = ""  # Where to put brackets, if it is ambiguous or has a wider reading.


class Condition(NamedTuple):
    """What follows "for all" or "if": `t \\in [T]` binds `t` to "range(1, T + 1)", and has no test."""

    binders: tuple[tuple[str, str], ...]  # Each variable, with its range, set or sort.
    test: str | None


class Head(NamedTuple):
    """The left side of a definition: `p_{t,i}` is "p" with the parameters (("t", "nat"), ("i", "nat"))."""

    name: str
    parameters: tuple[tuple[str, str], ...]
