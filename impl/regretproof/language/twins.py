"""A theorem about `vec` whose header names another sort is stated for that sort too, and proved again."""

import re

# By the tag, which is read in lower case.
SORTS = {"real": "real", "int": "int", "mat": "mat", "w": "W", "h": "H"}
_VEC = re.compile(r"\bvec\b")


def twin_name(name: str, sort: str) -> str:
    return f"{name}_{sort}"


def twin_names(name: str) -> list[str]:
    return [twin_name(name, sort) for sort in SORTS.values()]


def restated(text: str, sort: str) -> str:
    return _VEC.sub(sort, text)
