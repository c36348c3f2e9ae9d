"""Runs jobs on local processes or on Dask. Jobs and replies travel as text."""

import subprocess
import sys
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent import futures
from contextlib import suppress
from typing import Any

from regretproof.errors import InputError, missing_extra

_CONNECT_SECONDS = 10


def run_apart(job: str, on_start: Callable[[subprocess.Popen[str]], None] = lambda process: None) -> str:
    """Runs a job in a new interpreter, which may start processes of its own, as a Dask worker may not."""
    # -P keeps a user's own random.py or json.py from standing in for Python's.
    command = [sys.executable, "-P", "-m", "regretproof.fuzzing.campaigns.worker"]
    # The job ends when its standard input closes, so it never outlives a worker that is killed.
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        on_start(process)
        assert process.stdin and process.stdout
        with suppress(BrokenPipeError):
            print(job, file=process.stdin, flush=True)
        reply = process.stdout.read()
    if not reply:
        raise InputError(f"a job's process ended with status {process.returncode}; finished jobs are kept")
    return reply


def locally(jobs: Sequence[str], workers: int) -> Generator[tuple[str, str], None, None]:
    started: list[subprocess.Popen[str]] = []
    pool, over = futures.ThreadPoolExecutor(workers), threading.Event()

    def on_start(process: subprocess.Popen[str]) -> None:
        started.append(process)
        if over.is_set():
            process.kill()

    try:
        running = {pool.submit(run_apart, job, on_start): job for job in jobs}
        for future in futures.as_completed(running):
            yield running[future], future.result()
    finally:
        over.set()
        pool.shutdown(wait=False, cancel_futures=True)
        for process in started:
            process.kill()


def connect(address: str) -> Any:
    try:
        from distributed import Client
    except ModuleNotFoundError:
        raise missing_extra("dask", "--scheduler") from None
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None


def on_dask(client: Any, jobs: Sequence[str]) -> Generator[tuple[str, str], None, None]:
    from distributed import KilledWorker, as_completed

    if jobs and not client.nthreads():
        print("waiting for a Dask worker to join", file=sys.stderr)
    running = dict(zip(client.map(run_apart, jobs, pure=False), jobs, strict=True))
    try:
        for future in as_completed(running, loop=client.loop):  # type: ignore[no-untyped-call]
            reply = future.result()
            # Dask would compute a result that is still held again, if its worker died.
            future.release()
            yield running[future], reply
    except (KilledWorker, OSError, futures.CancelledError) as error:
        raise InputError(f"the cluster failed, and finished jobs are kept: {error}") from None
