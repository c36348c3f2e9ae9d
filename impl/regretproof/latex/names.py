"""The names in `.thm` text."""

import ast
import re
import warnings
from collections.abc import Iterator, Mapping
from functools import lru_cache

from regretproof.language.signs import NAME, names_in


@lru_cache(maxsize=4096)
def tree_of(expression: str) -> ast.expr | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(f"({expression})", mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _free(node: ast.AST, bound: frozenset[str]) -> Iterator[str]:
    match node:
        case ast.Name(name):
            yield from () if name in bound else (name,)
        case ast.GeneratorExp(body, clauses) | ast.ListComp(body, clauses):
            for clause in clauses:
                yield from _free(clause.iter, bound)
                bound |= frozenset(_free(clause.target, frozenset()))
                for condition in clause.ifs:
                    yield from _free(condition, bound)
            yield from _free(body, bound)
        case ast.Lambda(parameters, body):
            yield from _free(body, bound | {each.arg for each in parameters.args})
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _free(child, bound)


@lru_cache(maxsize=4096)
def free_names(text: str) -> frozenset[str]:
    """In text that is no expression, every word counts."""
    tree = tree_of(text)
    return frozenset(names_in(text) if tree is None else _free(tree, frozenset()))


def equated_names(condition: str) -> frozenset[str]:
    """Those that stand in an equation."""
    tree = tree_of(condition)
    comparisons = (node for node in ast.walk(tree) if isinstance(node, ast.Compare)) if tree else ()
    equations = (node for node in comparisons if any(isinstance(op, ast.Eq) for op in node.ops))
    return frozenset(name for node in equations for name in _free(node, frozenset()))


def subject_of(expression: str) -> str | None:
    """The name, if the expression is a name or one of its entries."""
    node = tree_of(expression)
    while isinstance(node, ast.Call | ast.Subscript):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else None


def renamed(text: str, names: Mapping[str, str], keeps_keywords: bool = False) -> str:
    ending = r"(?!\w|\s*=(?!=))" if keeps_keywords else ""
    return re.sub(rf"(?<![\w.]){NAME}{ending}", lambda word: names.get(word[0], word[0]), text)
