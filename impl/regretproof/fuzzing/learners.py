"""Fuzzing and replay for a user's own learner."""

import math
import secrets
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
from regretproof.fuzzing.results import Result
from regretproof.fuzzing.search import Budget, Progress, Search
from regretproof.fuzzing.streams import Domain, Stream
from regretproof.fuzzing.targets import Target, name_of

PATIENCE = 5.0
_DOES_NOT_RECUR = "This did not recur in a new process: the learner is random, or its instances share state."


class NothingTested(InputError):
    """No round met the theorem's hypotheses, so a pass would mean nothing."""


def chosen_seed(seed: int | None) -> int:
    """A fresh one if none is given, so that a nightly run covers new ground."""
    if seed is not None and (not isinstance(seed, Integral) or seed < 0):
        raise InputError(f"the seed must be a whole number from 0 up, not {seed}")
    return secrets.randbelow(2**32) if seed is None else int(seed)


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
    bound, budget = Bound.of(bound), Budget(seconds, examples)
    result = Result(name_of(target), bound.name, chosen_seed(seed))
    with Player(target, patience) as player:
        arena = LearnerArena(player, bound, domain)
        saved = [*store.saved(result.target, bound, Path(witnesses))] if witnesses else []
        Search(arena, result, budget, progress).explore(filter(arena.admission.holds, saved))
        result.settings = arena.settings()
        if witnesses:
            store.save(result, bound, Path(witnesses))
        if result.witness and result.streams and player.is_running:
            player.close()
            if arena.run(result.witness, math.inf).verdict is not result.verdict:
                result.reason = f"{result.reason}\n{_DOES_NOT_RECUR}".lstrip()
    if result.ok and not result.rounds_played:
        raise NothingTested(f"no stream met the hypotheses of {bound.name}, so nothing was tested")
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
        raise InputError("a stream is a file, or Stream.of([(repeat, advice, label), ...])")
    bound = Bound.of(bound)
    with Player(target, patience) as player:
        arena = LearnerArena(player, bound, Domain())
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
        result = Result(name_of(target), bound.name, streams=1, left_out=left_out)
        Search(arena, result, Budget()).replay(stream, shrinks=shrink)
        result.settings = arena.settings()
    if file and result.ok and not result.rounds_played:
        raise NothingTested(f"no round meets the hypotheses of {bound.name}, so nothing was tested", file)
    return result


def assert_bound(
    target: Target, bound: Bound | str, *, stream: Stream | Path | str | None = None, **options: Any
) -> None:
    """Fails a test, with the whole report, if `fuzz` finds anything; or `replay`, if a stream is given."""
    __tracebackhide__ = True
    result = fuzz(target, bound, **options) if stream is None else replay(target, bound, stream, **options)
    if not result.ok:
        raise AssertionError(describe(result, Bound.of(bound)))
