"""A stream of rounds, kept compactly, and the part of all streams that a learner accepts."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import msgspec
import numpy as np

from regretproof.errors import InputError
from regretproof.evaluation.prefixes import Floats, Integers

MAX_ROUNDS = 2_000_000
MAX_EXPERTS = 100_000
# As a label: whichever is worst for the learner's prediction.
CONTRARY = math.nan


class Phase(NamedTuple):
    """`repeat` equal rounds."""

    repeat: int
    advice: Sequence[float]
    label: float


class _StoredPhase(msgspec.Struct):
    repeat: int
    advice: list[float]
    label: float


class _StoredStream(msgspec.Struct):
    experts: int
    phases: list[_StoredPhase]
    setup: dict[str, Any] = {}


@dataclass(frozen=True, eq=False, repr=False)
class Stream:
    """Round t shows `rows[index[t]]` and then `labels[t]`. `setup` holds what else the learner is told."""

    rows: Floats
    index: Integers
    labels: Floats
    setup: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, phases: Iterable[tuple[int, Sequence[float], float]], **setup: Any) -> "Stream":
        """From (repeat, advice, label) triples."""
        listed = list(phases)
        if any(len(phase) != 3 for phase in listed):
            raise InputError("each phase of a stream must be a triple (repeat, advice, label)")
        if not listed or len({len(advice) for _, advice, _ in listed}) > 1:
            raise InputError("a stream needs at least one phase, and equally many experts in each")
        repeats, rows, labels = zip(*listed, strict=True)
        if not all(isinstance(repeat, int | np.integer) and repeat > 0 for repeat in repeats):
            raise InputError("a phase must repeat a whole, positive number of times")
        if sum(map(int, repeats)) > MAX_ROUNDS:
            raise InputError(f"a stream may have at most {MAX_ROUNDS:,} rounds")
        index = np.repeat(np.arange(len(rows)), repeats)
        table, shown = np.array(rows, float), np.array(labels, float)
        if (table.ndim, shown.ndim) != (2, 1) or None in labels:
            raise InputError("a phase's advice is a list of numbers, and its label one number")
        return cls(table, index, shown[index], setup)

    @classmethod
    def joined(cls, parts: Sequence["Stream"]) -> "Stream":
        offsets = np.cumsum([0, *(len(part.rows) for part in parts)])
        return cls(
            np.concatenate([part.rows for part in parts]),
            np.concatenate([part.index + offset for part, offset in zip(parts, offsets, strict=False)]),
            np.concatenate([part.labels for part in parts]),
            parts[0].setup,
        )

    @property
    def experts(self) -> int:
        return int(self.rows.shape[1])

    def __len__(self) -> int:
        return len(self.index)

    def __getitem__(self, rounds: slice | Integers) -> "Stream":
        return replace(self, index=self.index[rounds], labels=self.labels[rounds])

    def __iter__(self) -> Iterator[tuple[list[float], float]]:
        """Each round's (advice, label)."""
        for repeat, advice, label in self.phases():
            for _ in range(repeat):
                yield list(advice), label

    def __repr__(self) -> str:
        setup = "".join(f", {name}={value!r}" for name, value in self.setup.items())
        return f"Stream.of({[tuple(phase) for phase in self.phases()]}{setup})"

    def tidied(self) -> "Stream":
        """The same rounds, with each row that they use stored once."""
        used, index = np.unique(self.index, return_inverse=True)
        seen: dict[bytes, int] = {}
        first = [seen.setdefault(self.rows[row].tobytes(), int(row)) for row in used]
        kept, merged = np.unique(np.array(first, np.intp), return_inverse=True)
        return replace(self, rows=self.rows[kept], index=merged[index])

    def starts(self) -> Integers:
        """Where each phase of a tidied stream begins, and lastly where the stream ends."""
        changes = (np.diff(self.index) != 0) | (np.diff(np.nan_to_num(self.labels, nan=-9.0)) != 0)
        return np.unique(np.concatenate([[0], np.flatnonzero(changes) + 1, [len(self)]]))

    def phases(self) -> list[Phase]:
        tidy = self.tidied()
        starts = tidy.starts()
        rows = [[_plain(value) for value in row] for row in tidy.rows.tolist()]
        firsts = tidy[starts[:-1]]
        return [
            Phase(repeat, rows[row], _plain(label))
            for repeat, row, label in zip(
                np.diff(starts).tolist(), firsts.index.tolist(), firsts.labels.tolist(), strict=True
            )
        ]

    def to_json(self) -> dict[str, Any]:
        phases = [phase._asdict() for phase in self.phases()]
        return {
            "experts": self.experts,
            "phases": phases,
            **({"setup": dict(self.setup)} if self.setup else {}),
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Stream":
        read = msgspec.convert(stored, _StoredStream)
        stream = cls.of([(phase.repeat, phase.advice, phase.label) for phase in read.phases], **read.setup)
        if stream.experts != read.experts:
            raise InputError(f"the phases have {stream.experts} experts, not {read.experts}")
        return stream


def _plain(value: float) -> float:
    return int(value) if value.is_integer() and abs(value) < 2**53 else value


@dataclass(frozen=True)
class Domain:
    """The streams that a learner accepts. Advice lies in `advice_range`, or is one of `advice_values`."""

    experts: tuple[int, int] | None = None  # the fewest and the most; by default 2 to 1,000
    max_rounds: int = 100_000
    advice_range: tuple[float, float] | None = None
    advice_values: Sequence[float] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "advice_values", tuple(map(float, self.advice_values)))
        object.__setattr__(self, "max_rounds", int(self.max_rounds))
        for name, kind in (("experts", int), ("advice_range", float)):
            if (pair := getattr(self, name)) is not None:
                if np.shape(pair) != (2,):
                    raise InputError(f"{name} must be a pair (least, most), not {pair!r}")
                object.__setattr__(self, name, tuple(map(kind, pair)))
        if self.experts and not 1 <= self.experts[0] <= self.experts[1] <= MAX_EXPERTS:
            raise InputError(
                f"the numbers of experts must be from 1 to {MAX_EXPERTS:,}, with the smaller one first"
            )
        if not 1 <= self.max_rounds <= MAX_ROUNDS:
            raise InputError(f"the longest stream must have from 1 to {MAX_ROUNDS:,} rounds")
        if self.advice_range and not self.advice_range[0] <= self.advice_range[1]:
            raise InputError("the range of advice must name its lower end first")
        if self.advice_range and self.advice_values:
            raise InputError("give a range of advice or a list of values, not both")

    def nearest(self, rows: Floats) -> Floats:
        """The accepted advice that is closest to this."""
        if self.advice_values:
            values = np.sort(np.array(self.advice_values, float))
            return values[np.searchsorted((values[1:] + values[:-1]) / 2, rows)]
        return np.clip(rows, *self.advice_range) if self.advice_range else rows
