"""Checks what a TOML or JSON file holds against a msgspec model, and says plainly what is wrong."""

import difflib
import re
import tomllib
from collections.abc import Iterable
from typing import Any, TypeVar

import msgspec

from regretproof.errors import InputError

_Model = TypeVar("_Model", bound=msgspec.Struct)
_KINDS = {
    "int": "a whole number",
    "float": "a number",
    "str": "text in quotes",
    "bool": "true or false",
    "array": "a list",
    "object": "a table",
}


def suggestion(name: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(name, list(known), 1)
    return f"; did you mean {close[0]}?" if close else ""


def parse_toml(text: str, file: object) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"at line (\d+)", str(error))
        raise InputError(f"is not TOML: {error}", file, int(line[1]) if line else None) from None
    except (RecursionError, ValueError):
        raise InputError("holds a list nested too deeply, or a number too long", file) from None


def _plainly(error: msgspec.ValidationError, model: type[msgspec.Struct]) -> str:
    cause, _, path = str(error).partition(" - at `$")
    place = path.strip(".`")
    within = f" in {place}" if place else ""
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", cause, re.DOTALL):
        known = model.__struct_encode_fields__
        advice = "" if place else suggestion(unknown[1], known) or f"; use {', '.join(known)}"
        return f"there is no field {unknown[1]}{within}{advice}"
    if missing := re.fullmatch(r"Object missing required field `(.*)`", cause):
        return f"this has no {missing[1]}{within}"
    if expected := re.fullmatch(r"Expected `([^`]*)`, got `.*`", cause):
        kinds = [_KINDS.get(kind, kind) for kind in expected[1].split(" | ") if kind != "null"]
        return f"{place or 'this'} must be {' or '.join(kinds)}"
    return f"{place}: {cause}" if place else cause


def validated(content: object, model: type[_Model], file: object, line: int | None = None) -> _Model:
    try:
        return msgspec.convert(content, model)
    except msgspec.ValidationError as error:
        raise InputError(_plainly(error, model), file, line) from None
