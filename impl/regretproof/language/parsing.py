"""Parses text as a Python expression."""

import ast
import warnings
from functools import lru_cache
from typing import Any

from regretproof.language.hints import refuse_habits, syntax_cause
from regretproof.language.limits import MAX_NESTING, TOO_DEEP, is_too_deep
from regretproof.language.source import Line


def parse(text: str, line: Line) -> tuple[ast.expr, str]:
    """The expression's tree, and the source that its positions refer to."""
    refuse_habits(text, line)
    source = f"({text})"
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source, mode="eval").body
    except SyntaxError as error:
        raise line.error(
            syntax_cause(error, text, line), min((error.lineno or 1) - 1, text.count("\n"))
        ) from None
    except (RecursionError, MemoryError):
        raise line.error(TOO_DEEP) from None
    except ValueError as error:
        raise line.error(f"cannot read this expression: {error}") from None
    if len(source) > MAX_NESTING and is_too_deep(tree):
        raise line.error(TOO_DEEP)
    return tree, source


@lru_cache(maxsize=1)
def _rows(source: str) -> list[bytes]:
    return source.encode().split(b"\n")


def _between(source: str, start: tuple[Any, Any], end: tuple[Any, Any]) -> str:
    rows = _rows(source)[start[0] - 1 : end[0]]
    rows[-1] = rows[-1][: end[1]]
    return b" ".join(rows)[start[1] :].decode()


def segment(source: str, node: ast.expr) -> str:
    """As `ast.get_source_segment`, which reads the whole source again at each call."""
    return _between(source, (node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset))


def gap(source: str, left: ast.expr, right: ast.expr) -> str:
    """The text between two neighbours, which holds the brackets around them."""
    return _between(source, (left.end_lineno, left.end_col_offset), (right.lineno, right.col_offset))
