"""Shares tasks between this process and new interpreters, which are started only if the work lasts.

Nothing is forked, since that is unsafe after OpenMP has run, and on macOS.
"""

import os
import pickle
import signal
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager, suppress
from queue import Empty, LifoQueue, SimpleQueue
from typing import Any, Generic, TypeVar

from regretproof.checking.stack import stop_if_interrupted, with_deep_stack

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")
_SECONDS_ALONE = 0.15  # shorter work would end before a new process could help
_POLL_SECONDS = 0.05
_NO_RESTARTS = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e18"}  # loky would take a growing store of lemmas for a leak
_starting = threading.Lock()
_work: Callable[[Any], Any]  # in a worker


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _end_with(parent: int) -> None:
    import psutil

    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.2)
    os._exit(1)


def _prepare(work: bytes, parent: int) -> None:
    global _work
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with, args=[parent], daemon=True).start()
    _work = with_deep_stack(pickle.loads)(work)


@with_deep_stack
def _answer(task: object) -> bytes:
    """As bytes, since terms may be made only on the thread with the deep stack."""
    return pickle.dumps(_work(task))


@contextmanager
def _safe_path() -> Iterator[None]:
    """Python would otherwise import, in the new processes, any `pickle.py` that lies beside the paper."""
    with _starting:
        usual = os.environ.get("PYTHONSAFEPATH")
        os.environ["PYTHONSAFEPATH"] = "1"
        try:
            yield
        finally:
            if usual is None:
                del os.environ["PYTHONSAFEPATH"]
            else:
                os.environ["PYTHONSAFEPATH"] = usual


class Workers(Generic[_Task, _Result]):
    """`work` does a task here. `copy` is a pickle of what does the same in another process, if any may."""

    def __init__(self, work: Callable[[_Task], _Result], copy: bytes | None, jobs: int) -> None:
        self._work, self._copy, self._jobs = work, copy, jobs if copy else 1
        self._waiting = LifoQueue[_Task]()
        self._replies = SimpleQueue[tuple[_Task, Future[bytes] | None]]()
        self._unanswered, self._closed = 0, Future[Any]()

    def add(self, tasks: Sequence[_Task]) -> None:
        """They are taken in their order, and before any that wait already."""
        self._unanswered += len(tasks)
        for task in reversed(tasks):
            self._waiting.put(task)

    def results(self) -> Generator[tuple[_Task, _Result | None], None, None]:
        """Each task with its result, or None if its worker died. The caller may add tasks as they come."""
        threads = [threading.Thread(target=self._feed, args=[n], daemon=True) for n in range(self._jobs - 1)]
        try:
            for thread in threads:
                thread.start()
            while self._unanswered:
                stop_if_interrupted()
                if finished := self._next():
                    self._unanswered -= 1
                    yield finished
        finally:
            self._closed.set_result(None)
            for thread in filter(threading.Thread.is_alive, threads):
                thread.join()

    def _next(self) -> tuple[_Task, _Result | None] | None:
        if self._replies.empty() and (task := self._taken(0)) is not None:
            return task, self._work(task)
        try:
            task, reply = self._replies.get(timeout=_POLL_SECONDS)
        except Empty:
            return None
        return task, pickle.loads(reply.result()) if reply else None

    def _taken(self, patience: float) -> _Task | None:
        with suppress(Empty):
            return self._waiting.get(timeout=patience)
        return None

    def _feed(self, place: int) -> None:
        """Keeps one process at work. Where none can be started, the tasks are left to this one."""
        with suppress(Exception):
            while not wait([self._closed], _SECONDS_ALONE).done:
                if self._waiting.qsize() > place:
                    self._feed_until_it_dies()

    def _feed_until_it_dies(self) -> None:
        from loky import BrokenProcessPool, ProcessPoolExecutor

        with _safe_path():
            executor = ProcessPoolExecutor(
                1, initializer=_prepare, initargs=(self._copy, os.getpid()), env=_NO_RESTARTS
            )
            if hasattr(signal, "pthread_sigmask"):
                # The process inherits this, and so prints no traceback at a Ctrl-C while it starts.
                signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            started = executor.submit(int)
        try:
            if self._finishes(started):
                started.result()
            while not self._closed.done():
                if (task := self._taken(_POLL_SECONDS / 5)) is None:
                    continue
                try:
                    reply = executor.submit(_answer, task)
                except Exception:  # it died while idle, through no fault of this task
                    self._waiting.put(task)
                    return
                if self._finishes(reply) and isinstance(reply.exception(), BrokenProcessPool):
                    self._replies.put((task, None))
                    return
                self._replies.put((task, reply))
        finally:
            executor.shutdown(kill_workers=True)

    def _finishes(self, future: Future[Any]) -> bool:
        return future in wait([future, self._closed], return_when=FIRST_COMPLETED).done
