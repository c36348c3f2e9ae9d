"""What the search tried on a line, as plain data."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

from regretproof.language.text import show
from regretproof.logic.terms import Term
from regretproof.prover.formulas import operators_in
from regretproof.prover.limits import Limit
from regretproof.prover.trace import Round, Trace

_SUBGOALS_SHOWN = 5
_LIMITS_SHOWN = 3


class Reached(NamedTuple):
    limit: str
    meaning: str  # with its value, as in "700 facts gathered for one goal"
    times: int


class Subgoal(NamedTuple):
    """What would have proved the line, or a part of it, and has no counterexample that the search saw."""

    text: str
    rules: tuple[str, ...]  # the strategies that led to it


@dataclass(frozen=True)
class Explanation:
    effort: int
    stopped_by: Reached | None  # None if no rule was left
    rounds: tuple[Round, ...]
    rules: dict[str, int]  # how often each strategy and source of facts was tried
    lemmas: dict[str, int]  # the same for each lemma
    limits: tuple[Reached, ...]  # the others that cut something off, most frequent first
    subgoals: tuple[Subgoal, ...]  # those nearest to the line
    refusals: tuple[str, ...]  # why the kernel refused a proof that the search had found

    def lines(self) -> list[str]:
        ended = (
            f"stopped at the limit of {self.stopped_by.meaning}" if self.stopped_by else "had no rule left"
        )
        rows = [f"the search took {self.effort:,} steps in {len(self.rounds)} rounds, and {ended}"]
        for title, tries in (("rules tried", self.rules), ("lemmas tried", self.lemmas)):
            rows += [f"{title}: {', '.join(f'{name} ({n})' for name, n in tries.items())}"] if tries else []
        rows += [f"left open by {' > '.join(each.rules)}: {each.text}" for each in self.subgoals]
        rows += [f"it also reached the limit of {each.meaning}" for each in self.limits[:_LIMITS_SHOWN]]
        return rows + [f"the kernel refused a proof: {cause}" for cause in self.refusals]

    def to_json(self) -> dict[str, Any]:
        return {
            "effort": self.effort,
            "stopped_by": self.stopped_by._asdict() if self.stopped_by else None,
            "rounds": [each._asdict() for each in self.rounds],
            "rules": self.rules,
            "lemmas": self.lemmas,
            "limits": [each._asdict() for each in self.limits],
            "subgoals": [{"text": each.text, "rules": list(each.rules)} for each in self.subgoals],
            "refusals": list(self.refusals),
        }


def _reached(name: str, times: int) -> Reached:
    return Reached(name, f"{Limit[name].most:,} {Limit[name].meaning}", times)


def _is_writable(claim: Term) -> bool:
    """The language has no word for an index that the search has chosen."""
    return "witness" not in operators_in(claim)


def explanation(trace: Trace, lemma_names: set[str]) -> Explanation:
    ends = [each.limit for each in trace.rounds if not each.is_folded]
    last = ends[-1] if ends else None
    others = trace.limits - Counter({Limit.DEPTH.name: trace.limits[Limit.DEPTH.name]})
    below = [
        (claim, rules) for claim, rules in (trace.unproved or {}).items() if rules and _is_writable(claim)
    ]
    nearest = sorted(below, key=lambda pair: len(pair[1]))[:_SUBGOALS_SHOWN]
    tries = dict(trace.tries.most_common())
    return Explanation(
        effort=sum(each.effort for each in trace.rounds),
        stopped_by=_reached(last, ends.count(last)) if last else None,
        rounds=tuple(trace.rounds),
        rules={name: count for name, count in tries.items() if name not in lemma_names},
        lemmas={name: count for name, count in tries.items() if name in lemma_names},
        limits=tuple(_reached(*pair) for pair in others.most_common()),
        subgoals=tuple(Subgoal(show(claim), rules) for claim, rules in nearest),
        refusals=tuple(dict.fromkeys(trace.refusals)),
    )
