"""A theorem about `vec` whose header names another sort is stated for that sort too, and proved again."""

import re

# By the tag, which is read in lower case.
SORTS = {"real": "real", "int": "int", "mat": "mat", "w": "W", "h": "H"}
_VEC = re.compile(r"\bvec\b")


def twin_name(name: str, sort: str) -> str:
    return f"{name}_{sort}"


def alike_names(name: str, preferred: str | None) -> list[str]:
    """The name and those that its twins would have, with the one for the preferred sort first."""
    first = [twin_name(name, preferred)] if preferred else []
    return list(dict.fromkeys([*first, name, *(twin_name(name, sort) for sort in SORTS.values())]))


def restated(text: str, sort: str) -> str:
    return _VEC.sub(sort, text)
