"""A new interpreter that answers requests.

It is never forked, so it is safe after OpenMP has run, and alike on every system. Unlike the workers of
multiprocessing, it does not run the user's script again, and a daemon such as a Dask worker may start it.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import IO, Any

from regretproof.errors import InputError

# -P, and the caller's path put last, keep a user's own random.py or json.py from standing in for Python's.
_BOOT = "import sys; sys.path += sys.argv[1:]; del sys.argv[1:]; from {} import main; main()"


class Ended(Exception):
    """The process has ended, with this status."""


def _forward(pipe: IO[bytes], messages: "SimpleQueue[bytes | None]", at_end: Callable[[], object]) -> None:
    with pipe, suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            messages.put(pickle.load(pipe))
    at_end()


def _send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(pickle.dumps(message, pickle.HIGHEST_PROTOCOL), pipe)
    pipe.flush()


class Child:
    """Runs the `main` of a module, which calls `serve`."""

    def __init__(self, module: str) -> None:
        command = [sys.executable, "-P", "-c", _BOOT.format(module), *map(str, sys.path)]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._replies = replies = SimpleQueue[bytes | None]()
        arguments = (self._process.stdout, replies, lambda: replies.put(None))
        threading.Thread(target=_forward, args=arguments, daemon=True).start()

    def send(self, request: Callable[[], object]) -> None:
        assert self._process.stdin
        with suppress(OSError):  # `receive` reports the end
            _send(self._process.stdin, request)

    def receive(self, seconds: float | None = None) -> Any:
        """The value of the request. Raises its InputError, TimeoutError, or Ended."""
        try:
            message = self._replies.get(timeout=seconds)
        except Empty:
            # A process that the child started may keep the pipe open.
            if self._process.poll() is None or not self._replies.empty():
                raise TimeoutError from None
            message = None
        if message is None:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(1)
            raise Ended(self._process.returncode)
        reply = pickle.loads(message)
        if isinstance(reply, InputError):
            raise reply
        return reply

    def close(self) -> None:
        assert self._process.stdin
        self._process.kill()
        self._process.wait()
        with suppress(OSError):
            self._process.stdin.close()


def serve(at_end: Callable[[], object] = lambda: None) -> None:
    """Calls each request and sends back its value. The process ends with its parent, whatever it is doing."""

    def end() -> None:
        at_end()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # What the user's code reads or prints must not touch the two pipes.
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    sys.stdout = open(os.devnull, "w", encoding="utf-8")  # noqa: SIM115
    requests = SimpleQueue[bytes | None]()
    threading.Thread(target=_forward, args=(incoming, requests, end), daemon=True).start()
    while message := requests.get():
        try:
            reply = pickle.loads(message)()
        except InputError as error:
            reply = error
        with suppress(OSError):
            _send(outgoing, reply)
