"""Where jobs run: an Executor, local or on Dask, whose every task starts a new interpreter."""

import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, NamedTuple

from regretproof.errors import InputError, missing_extra
from regretproof.fuzzing import processes

_CONNECT_SECONDS = 10
_POLL_SECONDS = 0.1


class Workers(NamedTuple):
    """`executor.submit(run, task)` calls the task in a process of its own."""

    executor: Executor
    run: Callable[[Callable[[], Any]], Any]
    width: int


def main() -> None:
    processes.serve()


def run_apart(task: Callable[[], Any], is_over: Callable[[], bool] = lambda: False) -> Any:
    """The process ends with its parent, so it never outlives a worker that is killed."""
    child = processes.Child(__name__)
    try:
        child.send(task)
        while not is_over():
            try:
                return child.receive(_POLL_SECONDS)
            except TimeoutError:
                continue
        raise CancelledError
    except processes.Ended as status:
        raise InputError(f"a job's process ended with status {status}; finished jobs are kept") from None
    finally:
        child.close()


@contextmanager
def locally(count: int) -> Iterator[Workers]:
    executor, over = ThreadPoolExecutor(count), threading.Event()
    try:
        yield Workers(executor, lambda task: run_apart(task, over.is_set), count)
    finally:
        over.set()
        executor.shutdown(cancel_futures=True)


@contextmanager
def on_dask(address: str, least: int) -> Iterator[Workers]:
    try:
        from distributed import Client, KilledWorker
    except ModuleNotFoundError:
        raise missing_extra("dask", "--scheduler") from None
    try:
        client: Any = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        if not (threads := sum(client.nthreads().values())):
            print("waiting for a Dask worker to join", file=sys.stderr)
        try:
            yield Workers(client.get_executor(pure=False), run_apart, max(least, threads))
        except (KilledWorker, OSError, CancelledError) as error:
            raise InputError(f"the cluster failed, and finished jobs are kept: {error}") from None
