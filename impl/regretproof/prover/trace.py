"""Counts what the search does: the tries and uses of each rule, and the limits that it reaches."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import NamedTuple

from regretproof.logic.terms import Term


class Round(NamedTuple):
    """One pass of the search."""

    depth: int  # how many strategies could be nested
    uses_library: bool
    is_folded: bool  # whether the definitions were read as unknowns
    effort: int
    limit: str | None  # the one that ended it; None if no rule was left


@dataclass
class Trace:
    """A rule is a strategy, a source of facts or a lemma. It is used if a kernel proof takes its result."""

    tries: Counter[str] = field(default_factory=Counter)
    uses: Counter[str] = field(default_factory=Counter)
    limits: Counter[str] = field(default_factory=Counter)  # how often each cut something off
    rounds: list[Round] = field(default_factory=list)
    # The subgoals that have neither a proof nor a counterexample, each with the strategies that led to it.
    unproved: dict[Term, tuple[str, ...]] | None = None  # None if they are not wanted
    refusals: list[str] = field(default_factory=list)  # why the kernel refused proofs that the search found
    path: list[str] = field(default_factory=list)  # the strategies that are running


_CURRENT = ContextVar[Trace]("trace")


def current() -> Trace:
    """Outside `tracing`, nothing is kept."""
    return _CURRENT.get(None) or Trace()


@contextmanager
def tracing(trace: Trace) -> Iterator[None]:
    token = _CURRENT.set(trace)
    try:
        yield
    finally:
        _CURRENT.reset(token)
