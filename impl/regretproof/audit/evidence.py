"""What one piece of evidence showed when it ran."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum


class Kind(StrEnum):
    PROOF = "proof"  # by the kernel, for all sizes
    COUNTEREXAMPLE = "counterexample"
    EXHAUSTIVE = "exhaustive"  # every case up to a stated size
    COMPUTATION = "computation"  # one case, in exact arithmetic
    FUZZ = "fuzz"


@dataclass(frozen=True)
class Table:
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]

    @classmethod
    def of(cls, header: Iterable[object], rows: Iterable[Iterable[object]]) -> "Table":
        return cls(tuple(map(str, header)), tuple(tuple(map(str, row)) for row in rows))


@dataclass(frozen=True)
class Plot:
    x_label: str
    y_label: str
    curves: Mapping[str, tuple[Sequence[float], Sequence[float]]]


@dataclass(frozen=True)
class Finding:
    """`ok` says whether the evidence showed what it is cited for. `slack` is the least room under a bound."""

    ok: bool
    summary: str
    table: Table | None = None
    plot: Plot | None = field(default=None, repr=False)
    slack: float | None = None
    cautions: tuple[str, ...] = ()  # what limits the trust in evidence that succeeded


@dataclass(frozen=True)
class Source:
    """Something that a ledger can cite. If it `refutes`, it succeeds by exhibiting a failure."""

    name: str
    kind: Kind
    refutes: bool
