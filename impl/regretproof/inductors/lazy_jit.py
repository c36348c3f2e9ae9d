"""Runs a loop in the interpreter while that is quicker than loading numba, and compiled from then on."""

import sys
from collections.abc import Callable
from threading import Lock
from types import ModuleType
from typing import Any

import numpy as np

# Loading a compiled loop takes about as long as interpreting this many leaf-rounds.
ALLOWANCE = 600_000
# Sums may be reordered, which the error bounds allow for.
_OPTIONS = {"error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz"}}

_compiling = Lock()
_compiled: dict[Callable[..., int], Callable[..., int]] = {}


def compiled(loop: Callable[..., int], *helpers: ModuleType, inline: bool = False) -> Callable[..., int]:
    """The loop as machine code. It may call the functions of its own module and of `helpers`."""
    with _compiling:
        if loop not in _compiled:
            from regretproof.inductors.jit import compile_loop

            _compiled[loop] = compile_loop(loop, [sys.modules[loop.__module__], *helpers], inline, _OPTIONS)
    return _compiled[loop]


def is_loaded(loop: Callable[..., int]) -> bool:
    return loop in _compiled


class LazyLoop:
    """Interprets until the process has spent the allowance on this loop, or knows that it would."""

    def __init__(self, loop: Callable[..., int], *helpers: ModuleType) -> None:
        self.loop, self.helpers, self.spent = loop, helpers, 0.0

    def is_compiled(self, expected: float = 0) -> bool:
        if self.spent + expected > ALLOWANCE:
            self.spent = float("inf")
        return self.spent > ALLOWANCE

    def run_compiled(self, *arguments: Any) -> int:
        return compiled(self.loop, *self.helpers)(*arguments)

    def run_interpreted(self, *arguments: Any) -> int:
        return self.loop(*map(_for_interpreter, arguments))


def _for_interpreter(value: Any) -> Any:
    """A memoryview yields plain numbers, many times faster than an array yields numpy's."""
    if isinstance(value, np.ndarray):
        return value.data if value.ndim == 1 else [row.data for row in value]
    if isinstance(value, tuple):
        return type(value)(*map(_for_interpreter, value))
    return value
