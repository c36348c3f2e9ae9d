"""Shares tasks among forked processes, which inherit everything that the parent has read and proved."""

import os
import signal
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers(Generic[_Task, _Result]):
    """Before each task, a worker calls `hear` on whatever was added to `news` since its last."""

    def __init__(
        self, work: Callable[[_Task], _Result], jobs: int, hear: Callable[[Any], None] = lambda news: None
    ) -> None:
        self._work, self._jobs, self._hear = work, jobs if hasattr(os, "fork") else 1, hear
        self.news: list[object] = []
        self._processes: dict[Connection, int] = {}
        self._heard: dict[Connection, int] = {}  # how much of the news each living worker has
        self._busy: dict[Connection, _Task] = {}

    def results(self, waiting: deque[_Task]) -> Generator[tuple[_Task, _Result | None], None, None]:
        """Each task with its result, or None if its worker died. The caller may add tasks as they come."""
        try:
            while waiting or self._busy:
                if not self._processes and min(self._jobs, len(waiting)) < 2:
                    task = waiting.popleft()
                    yield task, self._work(task)
                elif waiting and len(self._busy) < self._jobs:
                    self._assign(waiting.popleft())
                else:
                    yield from self._finished()
        finally:
            for pipe, process in self._processes.items():
                os.kill(process, signal.SIGKILL)
                pipe.close()
            for process in self._processes.values():
                os.waitpid(process, 0)

    def _assign(self, task: _Task) -> None:
        pipe = next((pipe for pipe in self._heard if pipe not in self._busy), None) or self._fork()
        self._busy[pipe] = task
        with suppress(OSError):
            pipe.send((self.news[self._heard[pipe] :], task))
        self._heard[pipe] = len(self.news)

    def _finished(self) -> Iterator[tuple[_Task, _Result | None]]:
        from multiprocessing.connection import wait

        # The timeout lets an interrupt land.
        for pipe in cast("list[Connection]", wait(list(self._busy), timeout=0.2)):
            try:
                result = pipe.recv()
            except (EOFError, OSError):
                result = None
                del self._heard[pipe]
            yield self._busy.pop(pipe), result

    def _fork(self) -> "Connection":
        from multiprocessing.connection import Pipe

        ours, theirs = Pipe()
        # Python warns of forking beside another thread. Ours only waits for this one.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            process = os.fork()
        if not process:
            try:
                signal.signal(signal.SIGINT, signal.SIG_IGN)
                for pipe in (ours, *self._processes):
                    pipe.close()
                self._serve(theirs)
            finally:
                os._exit(0)
        self._processes[ours], self._heard[ours] = process, len(self.news)
        theirs.close()
        return ours

    def _serve(self, pipe: "Connection") -> None:
        while True:
            news, task = pipe.recv()
            for item in news:
                self._hear(item)
            pipe.send(self._work(task))


def shared_out(work: Callable[[int], _Result], count: int, jobs: int) -> Iterator[tuple[int, _Result | None]]:
    """Each number below `count` with `work(number)`, as they finish. None stands for a worker that died."""
    return Workers(work, jobs).results(deque(range(count)))
