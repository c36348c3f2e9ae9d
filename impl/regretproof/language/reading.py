"""What is known while an expression is read: the names in force, and how to report a fault."""

from __future__ import annotations

import ast
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from regretproof.errors import InputError
from regretproof.language.def_uses import DefUses
from regretproof.language.defs import Def
from regretproof.language.integers import Integers
from regretproof.language.limits import MAX_NESTING, TOO_DEEP
from regretproof.language.parsing import parse, segment
from regretproof.language.randomness import is_random
from regretproof.language.source import Line
from regretproof.logic.building import BUILDER
from regretproof.logic.terms import (
    BOOL,
    HISTORY,
    INT,
    MAT,
    NAT,
    ONE,
    REAL,
    VEC,
    ZERO,
    Sort,
    Symbol,
    Term,
    ite,
)

_CALLED = {BOOL: "a condition", REAL: "a number", INT: "an integer", VEC: "a vector", MAT: "a matrix"}


class Closure(NamedTuple):
    """A function that is given as an argument. It is read anew wherever it is applied."""

    node: ast.expr
    scope: Reading
    arity: int


@dataclass(frozen=True)
class Reading(ABC):
    """`expressions.Scope` says what each expression means. The parts that it calls on need only this."""

    line: Line
    source: str
    names: Mapping[str, Symbol]
    depth: int = 0  # local variables so far; it makes each one's symbol distinct from those around it
    integers: Integers = field(default_factory=Integers)
    defs: Mapping[str, Def] = field(default_factory=dict)
    arguments: Mapping[str, Term | Closure] = field(default_factory=dict)  # of the `def` or lambda being read
    def_uses: DefUses = field(default_factory=DefUses)
    # Where each name of a built-in function or a `def` is called, and with how many arguments.
    calls: dict[str, list[tuple[Line, int]]] = field(default_factory=dict)
    random: frozenset[Symbol] = frozenset()  # those whose last argument, the outcome, is left unwritten
    reads_lists: bool = False  # as vectors and matrices, in an example or a witness

    @abstractmethod
    def term(self, node: ast.expr) -> Term: ...

    @abstractmethod
    def function(self, node: ast.expr, symbol: Symbol) -> Term:
        """A value for the symbol: an expression, or for a function a lambda or another function."""

    def labels(self, node: ast.expr) -> Term:
        return self.function(node, Symbol("the source of labels", REAL, (HISTORY, NAT)))

    def parsed(self, text: str, line: Line) -> tuple[Self, ast.expr]:
        """The tree of some text on the line, with the scope that reads it."""
        if not text.strip():
            raise line.error(f"an expression is missing after `{line.keyword}`")
        tree, source = parse(text, line)
        return replace(self, line=line, source=source), tree

    def error(self, node: ast.AST, cause: str) -> InputError:
        return self.line.error(cause, getattr(node, "lineno", 1) - 1)

    def miscounted(self, node: ast.expr, name: str, given: int, wanted: int) -> InputError:
        takes = {0: "no arguments", 1: "1 argument"}.get(wanted, f"{wanted} arguments")
        cause = f"{name} takes {takes}, but is given {given}"
        if given == wanted + 1:
            cause += "; a product needs its *"
        if not given and name in self.names:
            cause += f"; give every argument or index, as in {name}[i]"
        return self.error(node, cause)

    def text(self, node: ast.expr) -> str:
        return " ".join(segment(self.source, node).split())[:80]

    def declares(self, name: str) -> bool:
        """Whether the name is the user's, and so hides any built-in one."""
        return name in self.names or name in self.arguments or name in self.defs

    def inputs(self, symbol: Symbol) -> tuple[Sort, ...]:
        """The sorts of the arguments that are written."""
        return symbol.domain[:-1] if symbol in self.random else symbol.domain

    def bind(self, name: str, sort: Sort) -> tuple[Self, Symbol]:
        if self.depth >= MAX_NESTING:
            raise self.line.error(TOO_DEEP)
        symbol = Symbol(f"{name}#{self.depth}", sort)
        names = {**self.names, name: symbol}
        arguments = {other: value for other, value in self.arguments.items() if other != name}
        return replace(self, names=names, arguments=arguments, depth=self.depth + 1), symbol

    def typed(self, node: ast.expr, sort: Sort) -> Term:
        return self.as_sort(self.term(node), node, sort)

    def as_sort(self, term: Term, node: ast.expr, sort: Sort) -> Term:
        if term.sort is BOOL and sort in (NAT, INT, REAL):
            return ite(term, ONE, ZERO)
        if term is ZERO:
            term = BUILDER.zero(sort)
        term = self.integers.needed(term) if sort.carrier is INT else term
        if not sort.accepts(term.sort):
            wanted = _CALLED.get(sort.carrier, f"of sort {sort}")
            raise self.error(node, f"`{self.text(node)}` is of sort {term.sort}, but must be {wanted}")
        return term

    def refuse_unwritten_outcome(self, term: Term, node: ast.expr, outcome: str) -> None:
        """Where an outcome has a name, a random term without one could mean it or the present outcome."""
        if is_random(term):
            advice = f"give each random term its outcome, as in X({outcome}) and E(X, given=t)({outcome})"
            raise self.error(node, f"`{self.text(node)}` is random, and {outcome} is an outcome: {advice}")

    def parameters(self, node: ast.Lambda) -> list[str]:
        names = [parameter.arg for parameter in node.args.args]
        if len(list(ast.iter_child_nodes(node.args))) > len(set(names)):
            raise self.error(node, "the parameters of a lambda are plain names that differ")
        return names

    def assignments(self, node: ast.expr, usage: str) -> dict[str, ast.expr]:
        """The arguments of `f(name=value, ...)`."""
        if not isinstance(node, ast.Call) or node.args or not isinstance(node.func, ast.Name):
            raise self.line.error(f"write {usage}")
        values = {item.arg: item.value for item in node.keywords if item.arg}
        if len(values) < len(node.keywords):
            raise self.line.error(f"write {usage}, with each name once")
        return values
