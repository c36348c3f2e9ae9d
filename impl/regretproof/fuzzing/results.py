"""What one stream showed, and what a whole search found."""

import math
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from regretproof.evaluation.prefixes import Sides
from regretproof.fuzzing.streams import Stream

CURVE_POINTS = 400


class Verdict(StrEnum):
    VIOLATED = "violated"
    INVALID = "invalid"
    CRASHED = "crashed"
    INCONCLUSIVE = "inconclusive"
    NOT_FOUND = "not-found"


@dataclass(frozen=True)
class SequentialTest:
    """A correct learner is accused with probability at most `level`."""

    runs: int
    level: float


@dataclass(frozen=True)
class Crossing:
    """Where the bound first fails. The numbers are for display; the verdict rests on rigorous ones."""

    round: int
    inequality: str
    left: float
    right: float
    allowance: float
    unit: str
    values: Mapping[str, float]  # of the names in the inequality
    test: SequentialTest | None = None  # for a bound in expectation; None if the numbers are rigorous


@dataclass(frozen=True)
class Allowance:
    """The most by which a stream could pass the bound and be excused."""

    amount: float
    unit: str
    reason: str


@dataclass(frozen=True)
class Curve:
    """The bound's two sides along one stream, thinned for a plot."""

    rounds: list[int]
    loss: list[float]
    bound: list[float]
    unit: str

    @classmethod
    def of(cls, sides: Sides, rounds: int, unit: str) -> "Curve":
        known = np.flatnonzero(
            sides.applies & (sides.horizons <= rounds) & np.isfinite(sides.left + sides.right)
        )
        kept = known[np.linspace(0, len(known) - 1, min(len(known), CURVE_POINTS)).round().astype(int)]
        return cls(sides.horizons[kept].tolist(), sides.left[kept].tolist(), sides.right[kept].tolist(), unit)


@dataclass(frozen=True)
class Outcome:
    """One stream, as it was played. After a failure, `stream` ends with the round that failed."""

    stream: Stream
    rounds: int  # those at which the bound applied
    slack: float = math.inf  # the least; negative past the bound
    verdict: Verdict = Verdict.NOT_FOUND
    reason: str = ""
    curve: Callable[[], Curve | None] = lambda: None
    # A suspected violation is only that until this gives what rigorous arithmetic makes of it.
    settle: "Callable[[], Outcome] | None" = None
    settling_rounds: float = 0.0  # that `settle` expects to play
    crossing: Crossing | None = None
    undecided: bool = False  # the two sides are too close to tell, though floats suspect nothing
    unsettled: str = ""  # why a suspected crossing could be neither confirmed nor dismissed
    remark: str = ""  # for a pass
    allowed: Callable[[], float] = lambda: 0.0  # what the allowance was worth
    rounding: float = 0.0  # grows with that, and costs nothing to know
    shrinks: bool = True  # false after a hang, and for evidence that is too weak to survive it
    extra_cost: float = 0.0  # of more runs or of a new process, in the unit of `shrinking.cost`

    @property
    def failed(self) -> bool:
        return self.verdict is not Verdict.NOT_FOUND


@dataclass
class Result:
    """`least_slack` is the least room that the bound left, so after a violation it is minus the largest
    excess. `curve` follows the witness, or else the longest of the tightest streams."""

    target: str
    bound: str
    seed: int | None = None
    verdict: Verdict = Verdict.NOT_FOUND
    expected: Verdict = Verdict.NOT_FOUND
    rounds_played: int = 0
    streams: int = 0
    undecided: int = 0
    longest: int = 0
    least_slack: float | None = None
    witness: Stream | None = None
    reason: str = ""
    crossing: Crossing | None = None
    curve: Curve | None = field(default=None, repr=False)
    witness_file: Path | None = None
    settings: Mapping[str, str] = field(default_factory=dict)  # the bound's parameters, defaults included
    left_out: list[str] = field(default_factory=list)  # what a recorded stream's file held besides
    game: str | None = None
    allowance: Allowance | None = None

    @property
    def ok(self) -> bool:
        return self.verdict is self.expected

    def to_json(self) -> dict[str, Any]:
        return {
            **vars(self),
            "witness": self.witness and self.witness.to_json(),
            "crossing": self.crossing and asdict(self.crossing),
            "curve": self.curve and asdict(self.curve),
            "witness_file": self.witness_file and str(self.witness_file),
            "allowance": self.allowance and asdict(self.allowance),
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Result":
        plain = {**stored, "witness": None}
        result = msgspec.convert(plain, cls, dec_hook=lambda kind, value: kind(value))
        result.witness = stored.get("witness") and Stream.from_json(stored["witness"])
        return result
