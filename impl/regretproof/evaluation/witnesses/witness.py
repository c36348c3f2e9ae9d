"""What the search reports."""

from dataclasses import dataclass, field
from typing import Any, Literal

from regretproof.evaluation.witnesses.written import Written, as_text

FORMAT = 1


@dataclass(frozen=True)
class Witness:
    """Values that were confirmed rigorously, and what they show."""

    values: dict[str, Written]
    prior: list[str] = field(default_factory=list)  # the weights of the points of W
    at: dict[str, Written] = field(default_factory=dict)  # the bound variables at which the claim fails
    recurrences: list[str] = field(default_factory=list)  # which give a variable from its first values
    left: str | None = None
    right: str | None = None
    subterm: str | None = None  # which is undefined
    reason: str | None = None
    line: int | None = None  # of the hypothesis that is undefined
    dim: int | None = None
    given: list[list[int]] = field(default_factory=list)  # what each point of W shows at each time

    def to_json(self) -> dict[str, Any]:
        shown = {name: value for name, value in vars(self).items() if value}
        return {"format": FORMAT, "values": self.values, **shown}

    def __str__(self) -> str:
        values = {
            **({"dim": self.dim} if self.dim else {}),
            **self.values,
            **({"E": f"[{', '.join(self.prior)}]"} if self.prior else {}),
            **({"given": str(self.given)} if self.given else {}),
        }
        given, at = (
            ", ".join(f"{name} = {as_text(v)}" for name, v in part.items()) for part in (values, self.at)
        )
        parts = [given, *self.recurrences, f"at {at}" if at else ""]
        if self.reason:
            parts.append(f"{self.subterm} is undefined: {self.reason}")
        elif self.left:
            parts.append(f"left side {self.left}, right side {self.right}")
        return "; ".join(filter(None, parts)) or "no variables"


@dataclass(frozen=True)
class Finding:
    verdict: Literal["refuted", "undefined"] | None
    witness: Witness | None = None
    tested: str = ""  # how hard the search looked
