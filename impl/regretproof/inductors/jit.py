"""Compiles a hot loop with numba, and keeps the compiled code outside the installed package."""

import hashlib
import inspect
from collections.abc import Callable, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any, cast

import numba
from numba import types
from numba.extending import intrinsic, overload, register_jitable

from regretproof.files import cache_folder
from regretproof.inductors import buffers


def compile_loop(
    loop: Callable[..., int], modules: Sequence[ModuleType], inline: bool, options: dict[str, Any]
) -> Callable[..., int]:
    """The loop may call the functions of `modules`. It releases the GIL, so threads run it on every core."""
    for module in modules:
        for _, helper in inspect.getmembers(module, inspect.isfunction):
            if helper is not loop and helper.__module__ == module.__name__:
                register_jitable(forceinline=inline, **options)(helper)
    # numba notices edits only in the loop's own file, so each version of the sources has its own folder.
    sources = b"".join(Path(file).read_bytes() for file in (__file__, *map(inspect.getfile, modules)))
    folder = cache_folder(f"numba/{hashlib.sha256(sources).hexdigest()[:16]}")
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder or "")
    try:
        return cast("Callable[..., int]", numba.njit(cache=folder is not None, nogil=True, **options)(loop))
    finally:
        numba.config.CACHE_DIR = usual


def _pointer_to(_: Any, address: Any, array: Any) -> Any:
    pointer = types.CPointer(array.dtype)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(pointer))

    return pointer(address, array), generate


_pointer = intrinsic(_pointer_to)


def _compiled_address(array: Any) -> Any:
    return lambda array: _pointer(array.ctypes.data, array)


def _compiled_borrowed(array: Any) -> Any:
    if isinstance(array, types.NoneType):
        return lambda array: None
    if array.layout == "C":
        return lambda array: numba.carray(_pointer(array.ctypes.data, array), array.shape)
    return lambda array: array


overload(buffers.address, strict=False)(_compiled_address)
overload(buffers.borrowed, strict=False)(_compiled_borrowed)
