"""Reads the JSON files that the fuzzer stores."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import msgspec

from regretproof.errors import InputError
from regretproof.files import read_text
from regretproof.schemas import validated

FORMAT = 1
Model = TypeVar("Model", bound=msgspec.Struct)


class _Versioned(msgspec.Struct):
    format: object


def digest(text: str, length: int) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:length]


@contextmanager
def reading(path: Path, kind: str) -> Iterator[None]:
    """Names the file in whatever is wrong with its content."""
    try:
        yield
    except json.JSONDecodeError as error:
        raise InputError(f"is not JSON: {error.msg}", path, error.lineno) from None
    except (msgspec.ValidationError, ValueError, TypeError, OverflowError, RecursionError) as error:
        raise InputError(f"is not {kind}: {error}", path) from None
    except InputError as error:
        raise InputError(error.cause, path, error.line) from None


def read(path: Path, model: type[Model]) -> Model:
    content = json.loads(read_text(path))
    if (version := validated(content, _Versioned, path).format) != FORMAT:
        raise InputError(f"has format {version!r:.40}, and this version reads format {FORMAT}")
    return validated(content, model, path)


def encoded(**content: object) -> bytes:
    return json.dumps({"format": FORMAT, **content}).encode() + b"\n"
