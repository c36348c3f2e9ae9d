"""Fuzzing and replay for a user's own learner."""

import math
import secrets
import sys
import time
from importlib import import_module
from numbers import Integral
from pathlib import Path
from typing import Any

from regretproof.errors import InputError
from regretproof.fuzzing import witnesses as store
from regretproof.fuzzing.arena import LearnerArena
from regretproof.fuzzing.bounds import Bound
from regretproof.fuzzing.player import Player
from regretproof.fuzzing.recorded import read_csv
from regretproof.fuzzing.report import describe
from regretproof.fuzzing.results import Result, Verdict
from regretproof.fuzzing.search import Budget, Progress, Search
from regretproof.fuzzing.streams import Domain, Stream
from regretproof.fuzzing.targets import Target

PATIENCE = 5.0
_DOES_NOT_RECUR = "This did not recur in a new process: the learner is random, or its instances share state."


def chosen_seed(seed: int | None) -> int:
    """A fresh one if none is given, so that a nightly run covers new ground."""
    if seed is not None and (not isinstance(seed, Integral) or seed < 0):
        raise InputError(f"the seed must be a whole number from 0 up, not {seed}")
    return secrets.randbelow(2**32) if seed is None else int(seed)


def _import_hypothesis() -> None:
    import_module("regretproof.fuzzing.adversary")


def fuzz(
    target: Target,
    bound: Bound | str,
    *,
    seconds: float | None = None,
    examples: int | None = None,
    seed: int | None = None,
    domain: Domain = Domain(),  # noqa: B008
    witnesses: Path | str | None = store.FOLDER,
    patience: float = PATIENCE,
    progress: Progress | None = None,
) -> Result:
    """Searches for a stream on which the learner breaks the bound.

    Failures are saved in the folder `witnesses`, and replayed first the next time. A call of the learner
    that takes more than `patience` seconds is a hang.
    """
    began = time.monotonic()
    bound, budget, seed = Bound.of(bound), Budget(seconds, examples), chosen_seed(seed)
    folder = Path(witnesses) if witnesses else None
    with Player(target, patience, meanwhile=_import_hypothesis) as player:
        return search(player, bound, budget, seed, domain, folder, progress, began)


def search(
    player: Player,
    bound: Bound,
    budget: Budget,
    seed: int,
    domain: Domain,
    witnesses: Path | None,
    progress: Progress | None,
    began: float,
) -> Result:
    arena = LearnerArena(player, bound, domain, seed)
    result = Result(player.name, bound.name, seed, game=arena.game.name)
    saved = [*store.saved(result.target, bound, witnesses)] if witnesses else []
    Search(arena, result, budget, progress, began).explore(filter(arena.admission.holds, saved))
    result.settings = arena.settings()
    if witnesses:
        store.save(result, bound, witnesses)
    if result.witness and result.streams and player.is_running and not arena.game.in_expectation:
        player.close()
        if arena.run(result.witness, math.inf).verdict is not result.verdict:
            result.reason = f"{result.reason}\n{_DOES_NOT_RECUR}".lstrip()
    return result


def replay(
    target: Target,
    bound: Bound | str,
    stream: Stream | Path | str,
    *,
    label: str | int | None = None,
    shrink: bool = False,
    patience: float = PATIENCE,
) -> Result:
    """Plays one stream, which may be a witness file (.json) or a table, with labels in column `label`."""
    if not isinstance(stream, Stream | Path | str):
        raise InputError(
            "a stream is a file, or Stream.of(phases) for a list of triples (repeat, advice, label)"
        )
    if label is not None and (isinstance(stream, Stream) or store.is_witness(Path(stream))):
        raise InputError("--label names a column of a table, and this stream is not one")
    bound = Bound.of(bound)
    with Player(target, patience) as player:
        arena = LearnerArena(player, bound, Domain(), thorough=True)
        file = None
        left_out: list[str] = []
        try:
            if not isinstance(stream, Stream):
                file = Path(stream)
                if store.is_witness(file):
                    stream = store.read(file).stream
                else:
                    stream, left_out = read_csv(file, arena.game, label)
            if misfit := arena.admission.misfit(stream):
                raise InputError(misfit)
        except InputError as error:
            raise InputError(error.cause, file, error.line) from None
        result = Result(player.name, bound.name, streams=1, left_out=left_out, game=arena.game.name)
        Search(arena, result, Budget()).replay(stream, shrinks=shrink)
        result.settings = arena.settings()
    return result


def assert_bound(
    target: Target, bound: Bound | str, *, stream: Stream | Path | str | None = None, **options: Any
) -> None:
    """Fails a test, with the whole report, unless `fuzz` passes; or `replay`, if a stream is given."""
    __tracebackhide__ = True
    result = fuzz(target, bound, **options) if stream is None else replay(target, bound, stream, **options)
    hypothesis = sys.modules.get("hypothesis")
    is_untested = result.verdict is Verdict.INCONCLUSIVE and not result.undecided
    if is_untested and isinstance(stream, Stream) and hypothesis and hypothesis.currently_in_test_context():
        hypothesis.reject()  # it draws another stream, and fails the test if none will do
    if not result.ok:
        raise AssertionError(describe(result, Bound.of(bound)))
