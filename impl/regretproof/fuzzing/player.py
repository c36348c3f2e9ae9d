"""Plays streams against a learner in a process of its own, so that a hang or a hard crash is a result."""

import multiprocessing
import sys
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from regretproof.errors import InputError
from regretproof.evaluation.prefixes import Floats
from regretproof.fuzzing.games import Game, Hedge
from regretproof.fuzzing.learner_process import CALLS, FLOAT32, HEADER, STOP, Fault, serve
from regretproof.fuzzing.results import Verdict
from regretproof.fuzzing.streams import Stream
from regretproof.fuzzing.targets import Target, name_of

IMPORT_SECONDS = 120
_WARM_UP = 3  # times the patience, for a process's first round, in which learners import and compile
_POLL_SECONDS = 0.02
# Only a forked process can be handed a lambda or a local class.
_PROCESSES: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")


@dataclass(frozen=True)
class Run:
    """The rounds played, with the labels that were shown. A fault happened in the last of them."""

    stream: Stream
    outputs: Floats  # one fewer than the rounds, if the last prediction never came
    fault: Fault | None
    in_float32: bool  # whether any output was of that type


class Player:
    """`patience` is how long one call of the learner may take, in seconds."""

    def __init__(self, target: Target, patience: float) -> None:
        if not patience > 0:
            raise InputError(f"the patience must be a positive number of seconds, not {patience}")
        self.target, self.patience = target, patience
        self.declared: Mapping[str, Any] = {}  # the factory's `bound_parameters`
        self._process: Any = None
        self._start(2**18)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    @property
    def is_running(self) -> bool:
        """False after a hang or a hard crash, and once closed. The next stream then starts a new process."""
        return self._process is not None

    def close(self) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.join()
            self._pipe.close()
            self._process = None

    def _start(self, cells: int) -> None:
        self.close()
        shared = _PROCESSES.RawArray("d", cells)
        self._tape, self._is_warm = np.frombuffer(shared), False
        self._pipe, other_end = _PROCESSES.Pipe()
        self._process = _PROCESSES.Process(target=serve, args=(self.target, shared, other_end))
        self._process.start()
        other_end.close()
        try:
            if not self._pipe.poll(IMPORT_SECONDS):
                raise InputError(f"is still being imported after {IMPORT_SECONDS} s", name_of(self.target))
            self.declared = self._receive()
        except BaseException as error:
            self.close()
            if isinstance(error, EOFError):
                raise InputError("ended the process while it was imported", name_of(self.target)) from None
            raise

    def _receive(self) -> Any:
        reply = self._pipe.recv()
        if isinstance(reply, InputError):
            raise reply
        return reply

    def play(self, game: Game, stream: Stream, deadline: float) -> Run:
        """Stops after the round in which `time.monotonic()` passes the deadline."""
        rounds, width = len(stream), stream.experts if isinstance(game, Hedge) else 1
        cells = HEADER + rounds * (1 + width)
        if cells > len(self._tape):
            self._start(max(cells, 4 * len(self._tape)))
        elif not self.is_running:
            self._start(len(self._tape))
        labels, outputs = self._tape[HEADER : HEADER + rounds], self._tape[HEADER + rounds : cells]
        self._tape[:HEADER], labels[:] = 0, np.nan_to_num(stream.labels, nan=1.0)
        fault = self._fault(game, stream, deadline)
        calls = int(self._tape[CALLS])
        self._is_warm |= calls >= 2
        played, predicted = min(rounds, calls // 2 + (fault is not None)), (calls + 1) // 2
        outputs = outputs[: predicted * width].copy()
        return Run(
            replace(stream[:played], labels=labels[:played].copy()),
            outputs.reshape(predicted, width) if isinstance(game, Hedge) else outputs,
            fault,
            bool(self._tape[FLOAT32]),
        )

    def _fault(self, game: Game, stream: Stream, deadline: float) -> Fault | None:
        try:
            self._pipe.send((game, stream))
            if silence := self._hang(deadline):
                self.close()
                reason = f"the learner hangs: no answer in {silence:.1f} s; --patience allows longer"
                return Fault(Verdict.CRASHED, reason, hang=True)
            fault: Fault | None = self._receive()
        except (EOFError, ConnectionError):
            self._process.join(1)
            status = self._process.exitcode
            self.close()
            return Fault(Verdict.CRASHED, f"the learner ended its process with status {status}")
        return fault

    def _hang(self, deadline: float) -> float | None:
        """Waits for the reply. Gives the seconds of silence, if one call outlasts the patience."""
        # Time is counted in polls, so that a pause such as Ctrl-Z is not held against the learner.
        calls, earlier, silence = 0.0, 0.0, 0.0
        while not self._pipe.poll(_POLL_SECONDS):
            self._tape[STOP] = time.monotonic() > deadline
            silence += _POLL_SECONDS
            if self._tape[CALLS] != calls:
                calls, earlier, silence = self._tape[CALLS], earlier + silence, 0.0
            patience = self.patience * (1 if self._is_warm or calls >= 2 else _WARM_UP)
            # Exact arithmetic slows down as it goes, but no call then outlasts all those before it.
            if silence > max(patience, earlier):
                return silence
        return None
