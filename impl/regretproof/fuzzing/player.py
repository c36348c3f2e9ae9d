"""Plays streams against a learner in a process of its own, so that a hang or a hard crash is a result."""

import atexit
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from regretproof.errors import InputError
from regretproof.evaluation.prefixes import Floats
from regretproof.fuzzing import learner_process, sources
from regretproof.fuzzing.games import Game
from regretproof.fuzzing.learner_process import CALLS, FLOAT32, HEADER, STOP, Fault, Surroundings
from regretproof.fuzzing.processes import Child, Ended
from regretproof.fuzzing.results import Verdict
from regretproof.fuzzing.shipping import Parcel, packed
from regretproof.fuzzing.streams import Stream
from regretproof.fuzzing.targets import Target, name_of

IMPORT_SECONDS = 120
_WARM_UP = 3  # times the patience, for a process's first round, in which learners import and compile
_POLL_SECONDS = 0.02
_FIXED_POINT_BITS = 20  # answers with no more, as a coder's may be, are no sign of float32, which has 24


@dataclass(frozen=True)
class Run:
    """The rounds played, with the labels that were shown. A fault happened in the last of them."""

    stream: Stream
    answers: Floats  # one fewer than the rounds, if the last never came
    fault: Fault | None
    in_float32: bool  # whether the learner answers in that type, as far as its answers so far show


class _Precision:
    """`item()` and `tolist()` hide the type float32, but its numbers still show it."""

    def __init__(self) -> None:
        self._is_typed = self._is_filled = self._is_exceeded = False

    @property
    def is_float32(self) -> bool:
        return self._is_typed or (self._is_filled and not self._is_exceeded)

    def note(self, answers: Floats, is_typed: bool) -> None:
        self._is_typed |= is_typed
        if self._is_typed or self._is_exceeded:
            return
        with np.errstate(all="ignore"):
            self._is_exceeded = bool((abs(answers.astype(np.float32) - answers) > 0).any())
            self._is_filled |= bool((np.frexp(answers)[0] * 2**_FIXED_POINT_BITS % 1 > 0).any())


class _Idle(NamedTuple):
    """A process that is kept for the next call, since a property test makes hundreds."""

    child: Child
    owner: int
    only_for: str | None  # the target, if it has loaded a library


_idle: list[_Idle] = []


@atexit.register
def _close_idle() -> None:
    while _idle:
        if (idle := _idle.pop()).owner == os.getpid():
            idle.child.close()


def _idle_child(name: str) -> Child | None:
    with suppress(IndexError):
        if (idle := _idle.pop()).owner == os.getpid():
            if idle.only_for in (None, name):
                return idle.child
            idle.child.close()
    return None


def start_early() -> None:
    """Has a process ready, so that the first example of a property test keeps its deadline."""
    if not _idle:
        child = Child(learner_process.__name__)
        child.send(learner_process.has_new_packages)
        child.receive()
        _idle.append(_Idle(child, os.getpid(), None))


class Player:
    """`patience` is how long one call of the learner may take, in seconds. If it `is_watched`, `sources`
    gathers what the learner is made of. `meanwhile` is called while the process starts."""

    def __init__(
        self,
        target: Target,
        patience: float,
        is_watched: bool = False,
        meanwhile: Callable[[], None] = lambda: None,
    ) -> None:
        if not patience > 0:
            raise InputError(f"the patience must be a positive number of seconds, not {patience}")
        self.target, self.name, self.patience, self._is_watched = (
            target,
            name_of(target),
            patience,
            is_watched,
        )
        self.declared: Mapping[str, Any] = {}  # the factory's `bound_parameters`
        self.sources: sources.Sources = {}
        self.start_up_seconds = 0.0  # spent on starting processes, and on the first round of each
        self._precision = _Precision()
        self._child: Child | None = None
        self._game: Game | None = None
        self._tape, self._tape_file = np.empty(0), ""
        with suppress(InputError):  # a new process will tell
            if not is_watched and (idle := _idle_child(self.name)):
                self._start(idle)
        if self._child is None:
            child = Child(learner_process.__name__)
            meanwhile()
            self._start(child)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *error: object) -> None:
        with suppress(InputError):
            if self._child and kind is None and not self._is_watched and not _idle:
                only_for = self.name if self._call(learner_process.has_new_packages) else None
                _idle.append(_Idle(self._child, os.getpid(), only_for))
                self._child = None
        self.close()

    @property
    def is_running(self) -> bool:
        """False after a hang or a hard crash, and once closed. The next stream then starts a new process."""
        return self._child is not None

    def close(self) -> None:
        if self._child is not None:
            self._child.close()
        self._child = self._game = None
        self._drop_tape()

    def _drop_tape(self) -> None:
        self._tape = np.empty(0)
        with suppress(OSError):
            os.remove(self._tape_file)

    def _start(self, child: Child) -> None:
        self._child, self._is_warm = child, False
        surroundings = Surroundings(os.getcwd(), [*map(str, sys.path)], dict(os.environ))

        def take(target: str | Parcel) -> Any:
            return self._call(partial(learner_process.take_learner, target, surroundings, self._is_watched))

        try:
            self.declared = (
                take(self.target) if isinstance(self.target, str) else self._ship(self.target, take)
            )
            self.sources = self._call(learner_process.new_sources) | self.sources
        except BaseException:
            self.close()
            raise

    def _ship(self, value: object, take: Callable[[Parcel], Any]) -> Any:
        with suppress(Exception):  # then what can be imported is imported anew
            return take(packed(value, whole=True))
        try:
            parcel = packed(value, whole=False)
        except Exception as error:
            cause = f"cannot be sent to a new process ({error}); name it as file.py:factory"
            raise InputError(cause, self.name) from None
        return take(parcel)

    def _call(self, request: Callable[[], object]) -> Any:
        assert self._child
        self._child.send(request)
        try:
            return self._child.receive(IMPORT_SECONDS)
        except InputError as error:
            raise InputError(error.cause, error.file or self.name, error.line) from None
        except TimeoutError:
            raise InputError(f"is still being imported after {IMPORT_SECONDS} s", self.name) from None
        except Ended:
            raise InputError("ended the process while it was imported", self.name) from None

    def present_sources(self, keys: Iterable[str]) -> sources.Sources:
        digests: sources.Sources = self._call(partial(sources.present, list(keys)))
        return digests

    def _prepare(self, game: Game, cells: int) -> None:
        if self._child is None:
            self._start(Child(learner_process.__name__))
        if game is not self._game:
            self._ship(game, lambda parcel: self._call(partial(learner_process.take_game, parcel)))
            self._game = game
        if cells > len(self._tape):
            size = 8 * max(cells, 4 * len(self._tape), 2**15)
            self._drop_tape()
            with tempfile.NamedTemporaryFile(prefix="regretproof-", delete=False) as file:
                file.truncate(size)
            self._tape, self._tape_file = np.asarray(learner_process.mapped(file.name)), file.name

    def play(self, game: Game, stream: Stream, deadline: float) -> Run:
        """Stops after the round in which `time.monotonic()` passes the deadline, not counting start-up."""
        rounds, plain, began = len(stream), game.plain_answer(stream), time.monotonic()
        cells = HEADER + rounds * (1 + plain.size)
        self._prepare(game, cells)
        tape = self._tape
        labels, answers = tape[HEADER : HEADER + rounds], tape[HEADER + rounds : cells]
        tape[:HEADER], labels[:] = 0, np.nan_to_num(stream.labels, nan=1.0)
        fault = self._fault(stream, began, deadline)
        calls = int(tape[CALLS])
        played, answered = min(rounds, calls // 2 + (0 if fault is None else 1)), (calls + 1) // 2
        answers = answers[: answered * plain.size]
        self._precision.note(answers, is_typed=bool(tape[FLOAT32]))
        return Run(
            replace(stream[:played], labels=labels[:played].copy()),
            answers.reshape(answered, *plain.shape).copy(),
            fault,
            self._precision.is_float32,
        )

    def _fault(self, stream: Stream, began: float, deadline: float) -> Fault | None:
        assert self._child
        self._child.send(partial(learner_process.play, stream, self._tape_file))
        # Time is counted in polls, so that a pause such as Ctrl-Z is not held against the learner.
        calls, earlier, silence = 0.0, 0.0, 0.0
        while True:
            try:
                reply: tuple[Fault | None, sources.Sources] | None = self._child.receive(_POLL_SECONDS)
            except TimeoutError:
                reply = None
            except InputError as error:
                raise InputError(error.cause, error.file or self.name, error.line) from None
            except Ended as status:
                self.close()
                return Fault(
                    Verdict.CRASHED, f"the learner ended its process with status {status}", ends_process=True
                )
            if not self._is_warm and self._tape[CALLS] >= 2:
                self._is_warm, start_up = True, time.monotonic() - began
                self.start_up_seconds, deadline = self.start_up_seconds + start_up, deadline + start_up
            if reply:
                self.sources = reply[1] | self.sources if reply[1] else self.sources
                return reply[0]
            self._tape[STOP] = self._is_warm and time.monotonic() > deadline
            silence += _POLL_SECONDS
            if self._tape[CALLS] != calls:
                calls, earlier, silence = self._tape[CALLS], earlier + silence, 0.0
            # Exact arithmetic slows down as it goes, but no call then outlasts all those before it.
            if silence > max(self.patience * (1 if self._is_warm else _WARM_UP), earlier):
                self.close()
                reason = (
                    f"the learner hangs: no answer in {silence:.1f} s; raise --patience if it needs longer"
                )
                return Fault(Verdict.CRASHED, reason, hang=True)
