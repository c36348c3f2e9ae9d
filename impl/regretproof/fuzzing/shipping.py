"""Carries a user's classes and functions to a new interpreter, as they are now."""

import functools
import io
import os
import pickle
import site
import sys
import sysconfig
import threading
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from types import ModuleType
from typing import Any

import cloudpickle  # type: ignore[import-untyped]

_PYTHON_FOLDERS = (os.path.join(sysconfig.get_path("stdlib"), ""), os.path.join(sys.base_prefix, "DLLs"))
OWN_FOLDER = os.path.join(os.path.dirname(os.path.dirname(__file__)), "")
_PACKAGE_FOLDERS = (*site.getsitepackages(), site.getusersitepackages())
_CACHED = type(functools.cache(abs))
_LOCKS = {type(threading.Lock()): threading.Lock, type(threading.RLock()): threading.RLock}
_REGISTRY = threading.Lock()


def is_installed(file: str) -> bool:
    """Whether the file belongs to a package that was installed."""
    return file.startswith(_PACKAGE_FOLDERS) or "site-packages" in file


def is_users(file: str) -> bool:
    return not is_installed(file) and not file.startswith((*_PYTHON_FOLDERS, OWN_FOLDER))


def module_files() -> dict[str, str]:
    """Of the modules that are loaded. No attribute is asked for, since a lazy module would answer."""
    spaces = ((n, object.__getattribute__(m, "__dict__")) for n, m in _modules())
    return {name: file for name, space in spaces if isinstance(file := space.get("__file__"), str)}


def _modules() -> Iterator[tuple[str, ModuleType]]:
    return ((n, m) for n, m in sys.modules.copy().items() if issubclass(type(m), ModuleType))


def _cached(function: Any, parameters: Mapping[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        if type(value) in _LOCKS:
            return _LOCKS[type(value)], ()
        if type(value) is _CACHED and _is_sent_whole(value.__module__):
            return _cached, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)


def _is_sent_whole(module: str) -> bool:
    return module == "__main__" or module in cloudpickle.list_registry_pickle_by_value()


@dataclass(frozen=True)
class Parcel:
    content: bytes
    files: Mapping[str, str]  # of the user's modules, which pytest may have loaded from outside the path

    def opened(self) -> Any:
        sys.meta_path.append(self)
        return pickle.loads(self.content)

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name in self.files:
            return spec_from_file_location(name, self.files[name])
        is_package = any(other.startswith(f"{name}.") for other in self.files)
        return ModuleSpec(name, None, is_package=True) if is_package else None


def packed(value: object, whole: bool) -> Parcel:
    """With `whole`, the user's own code travels with the values that its globals have now. Otherwise only
    what cannot be imported does."""
    files = {name: file for name, file in module_files().items() if is_users(file) and name != "__main__"}
    content = io.BytesIO()
    with _REGISTRY:
        names = {name for name, file in files.items() if whole and file.endswith(".py")}
        modules = [sys.modules[name] for name in names - cloudpickle.list_registry_pickle_by_value()]
        modules = [module for module in modules if module.__name__ in names]
        for module in set(modules):
            cloudpickle.register_pickle_by_value(module)
        try:
            _Pickler(content).dump(value)
        finally:
            for module in set(modules):
                cloudpickle.unregister_pickle_by_value(module)
    return Parcel(content.getvalue(), files)
