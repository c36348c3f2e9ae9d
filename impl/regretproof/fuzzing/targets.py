"""Finds the learner that a user names."""

import importlib
import importlib.util
import os
import sys
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any

from regretproof.errors import InputError

Factory = Callable[..., Any]
Target = str | Factory


def name_of(target: Target) -> str:
    if isinstance(target, str):
        return target
    named = target if hasattr(target, "__qualname__") else getattr(target, "func", type(target))
    return f"{named.__module__}:{named.__qualname__}"


def load(target: Target) -> Factory:
    """The factory that `module:name` or `file.py:name` stands for."""
    if not isinstance(target, str):
        return target
    place, _, name = target.rpartition(":")
    if not place or not name:
        raise InputError(f"a target is module:factory or file.py:factory, not {target!r}")
    try:
        module = _module(place)
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot be imported: {type(error).__name__}: {error}", place) from None
    try:
        factory: Factory = reduce(getattr, name.split("."), module)
    except AttributeError:
        raise InputError(f"has no class or function named {name!r}", place) from None
    if not callable(factory):
        raise InputError(f"{name} is not a function or a class", place)
    return factory


def _module(place: str) -> Any:
    if not place.endswith(".py"):
        sys.path.insert(0, os.getcwd())
        return importlib.import_module(place)
    path = Path(place).resolve()
    # The file may be named like a module that is already loaded.
    name = f"{path.stem}_under_test" if path.stem in sys.modules else path.stem
    spec = importlib.util.spec_from_file_location(name, path)
    if not path.is_file() or spec is None or spec.loader is None:
        raise InputError("cannot be imported: there is no such file", place)
    sys.path.insert(0, str(path.parent))
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
