"""Searches for streams on which a learner breaks its bound. Strategies are in `fuzzing.strategies`."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from regretproof.fuzzing.bounds import Bound
    from regretproof.fuzzing.games.base import Game
    from regretproof.fuzzing.learners import assert_bound, fuzz, replay
    from regretproof.fuzzing.report import describe
    from regretproof.fuzzing.results import Result, Verdict
    from regretproof.fuzzing.streams import Domain, Stream

__all__ = [
    "Bound",
    "Domain",
    "Game",
    "Result",
    "Stream",
    "Verdict",
    "assert_bound",
    "describe",
    "fuzz",
    "replay",
]

# Each name is imported at its first use, so that a learner's process starts quickly.
_HOMES = {
    "Bound": "bounds",
    "Game": "games.base",
    "describe": "report",
    **dict.fromkeys(("assert_bound", "fuzz", "replay"), "learners"),
    **dict.fromkeys(("Result", "Verdict"), "results"),
    **dict.fromkeys(("Domain", "Stream"), "streams"),
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
