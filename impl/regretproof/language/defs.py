"""Reads a `def`, which has no sorts: its text is checked in full only where it is used."""

import ast
import re
from collections.abc import Mapping
from dataclasses import dataclass

from regretproof.language.hints import unknown_name
from regretproof.language.parsing import parse
from regretproof.language.signs import NAME
from regretproof.language.source import Line, refuse_look_alikes
from regretproof.language.vocabulary import BUILT_IN, read_name

_DEF = re.compile(rf"({NAME})\s*(?:\(([^()]*)\))?\s*(?::=|==?)(.*\S.*)", re.S)


@dataclass(frozen=True, eq=False)
class Def:
    name: str
    parameters: tuple[str, ...]
    line: Line
    tree: ast.expr
    source: str  # that the tree's positions refer to
    earlier: Mapping[str, "Def"]  # those that its text names
    free: frozenset[str]  # the names that its text takes from outside


def bound_names(tree: ast.AST) -> set[str]:
    """Those that a `for` or a lambda binds anywhere in it."""
    names = {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
    return names | {
        node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    }


def read_def(line: Line, above: Mapping[str, Def]) -> Def:
    head = _DEF.fullmatch(line.rest)
    if head is None or ":" in (head[2] or ""):
        raise line.error("cannot read this definition: write `def NAME(x, y) = VALUE`, with no sorts")
    refuse_look_alikes([line])
    name = read_name(head[1], line)
    parameters = tuple(read_name(each, line) for each in head[2].split(",")) if head[2] else ()
    if len(set(parameters)) < len(parameters):
        raise line.error("two parameters have the same name")
    tree, source = parse(head[3], line)
    named = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)} - {*parameters}
    outside = frozenset(named - bound_names(tree))
    for free in sorted(outside):
        if free == name:
            raise line.error(f"{name} cannot use itself: give it another name, or write a `rec`")
        if free not in BUILT_IN and free not in above:
            advice = "a `def` sees only its parameters, what is built in, and the `def`s above it"
            raise line.error(unknown_name(free, free, {}, [*parameters, *above, *BUILT_IN], advice))
    earlier = {other: above[other] for other in sorted(named) if other in above}
    return Def(name, parameters, line, tree, source, earlier, outside)
