"""Runs deeply recursive work on a stack that is large enough for it."""

import gc
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from functools import wraps
from typing import ParamSpec, TypeVar

RECURSION_LIMIT = 20_000
_STACK_BYTES = 128 * 2**20
_FRAME_WORDS = 2**16
_POLL_SECONDS = 0.1  # on Windows, an interrupt does not end a wait
_SECONDS_TO_STOP = 2
_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
_current = threading.local()
# The limits that are lifted belong to the whole interpreter, so callers take turns.
_turn = threading.Lock()


def stop_if_interrupted() -> None:
    """Only the main thread hears an interrupt, so long work asks for it here."""
    if hasattr(_current, "interrupted") and _current.interrupted.is_set():
        raise KeyboardInterrupt


@contextmanager
def _lifted_limits() -> Iterator[None]:
    with _turn:
        depth, digits = sys.getrecursionlimit(), sys.get_int_max_str_digits()
        thresholds, interval = gc.get_threshold(), sys.getswitchinterval()
        # Terms live for the whole run, so frequent collections would only walk over them again.
        gc.set_threshold(20_000, 50)
        sys.setrecursionlimit(RECURSION_LIMIT)
        sys.set_int_max_str_digits(0)
        sys.setswitchinterval(0.0005)  # the threads that feed other processes must not wait for this one
        try:
            yield
        finally:
            gc.set_threshold(*thresholds)
            sys.setrecursionlimit(depth)
            sys.set_int_max_str_digits(digits)
            sys.setswitchinterval(interval)


def _in_thread(work: Callable[[], _Result]) -> _Result:
    outcome, interrupted = Future[_Result](), threading.Event()

    def run() -> None:
        _current.interrupted = interrupted
        try:
            with _lifted_limits():
                result = work()
            outcome.set_result(result)
        except BaseException as error:
            outcome.set_exception(error)

    # CPython maps memory for frames in small chunks, and unmaps each when the recursion leaves it.
    # A huge first frame gets a chunk of twice its size, whose other half then serves all usual depths.
    run.__code__ = run.__code__.replace(co_stacksize=_FRAME_WORDS)
    usual = threading.stack_size(_STACK_BYTES)
    try:
        threading.Thread(target=run, daemon=True).start()
        threading.stack_size(usual)
        while not outcome.done():
            wait([outcome], _POLL_SECONDS)
    finally:
        interrupted.set()
        wait([outcome], _SECONDS_TO_STOP)
    return outcome.result()


def with_deep_stack(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    @wraps(function)
    def call(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Result:
        if hasattr(_current, "interrupted"):
            return function(*arguments, **keywords)
        return _in_thread(lambda: function(*arguments, **keywords))

    return call
