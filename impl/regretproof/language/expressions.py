"""Turns Python expressions into terms. They are read against a whitelist and never executed."""

from __future__ import annotations

import ast
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction

from regretproof.errors import InputError
from regretproof.language.ambiguities import may_equate_conditions, may_hold_decimal_comma
from regretproof.language.generators import BINDERS, generator
from regretproof.language.hints import unknown_name
from regretproof.language.integers import Integers
from regretproof.language.limits import MAX_DIGITS, MAX_NESTING, MAX_NODES, TOO_DEEP, TOO_LONG, is_too_large
from regretproof.language.parsing import segment
from regretproof.language.source import Line
from regretproof.logic.substitution import as_function, function_of
from regretproof.logic.terms import (
    BOOL,
    FALSE,
    HISTORY,
    INT,
    NAT,
    NIL,
    ONE,
    REAL,
    TRUE,
    ZERO,
    Sort,
    SortError,
    Symbol,
    Term,
    conjunction,
    ite,
    make,
    number,
)

_ARITHMETIC = {
    ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "div",
    ast.FloorDiv: "floordiv", ast.Mod: "mod", ast.Pow: "pow",
}  # fmt: skip
RELATIONS = {ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge", ast.Eq: "eq", ast.NotEq: "ne"}
_FUNCTIONS = {
    **dict.fromkeys(("ln", "log2", "exp", "sqrt", "abs", "tanh", "floor", "ceil"), (REAL,)),
    "implies": (BOOL, BOOL),
    "ext": (HISTORY, INT),
    "len": (HISTORY,),
}
_GROUPED = re.compile(r"\d,000")


def _comparison(op: str, left: Term, right: Term) -> Term:
    if op in ("eq", "ne") and left.sort is right.sort:
        return make(op, left, right)
    return make(op, *(ite(side, ONE, ZERO) if side.sort is BOOL else side for side in (left, right)))


@dataclass(frozen=True)
class Scope:
    """The names in force while one line is read."""

    line: Line
    source: str
    names: Mapping[str, Symbol]
    depth: int = 0  # local variables so far; it makes each one's symbol distinct from those around it
    integers: Integers = field(default_factory=Integers)
    calls: dict[str, list[Line]] = field(default_factory=dict)  # where each name that is built in is called

    def error(self, node: ast.AST, cause: str) -> InputError:
        return self.line.error(cause, getattr(node, "lineno", 1) - 1)

    def bind(self, name: str, sort: Sort) -> tuple[Scope, Symbol]:
        if self.depth >= MAX_NESTING:
            raise self.line.error(TOO_DEEP)
        symbol = Symbol(f"{name}#{self.depth}", sort)
        return replace(self, names={**self.names, name: symbol}, depth=self.depth + 1), symbol

    def text(self, node: ast.expr) -> str:
        return " ".join(segment(self.source, node).split())[:80]

    def typed(self, node: ast.expr, sort: Sort) -> Term:
        return self.as_sort(self.term(node), node, sort)

    def as_sort(self, term: Term, node: ast.expr, sort: Sort) -> Term:
        if term.sort is BOOL and sort in (NAT, INT, REAL):
            return ite(term, ONE, ZERO)
        term = self.integers.needed(term) if sort.carrier is INT else term
        if not sort.accepts(term.sort):
            wanted = {BOOL: "a condition", REAL: "a number", INT: "an integer"}.get(
                sort.carrier, f"of sort {sort}"
            )
            raise self.error(node, f"`{self.text(node)}` is of sort {term.sort}, but must be {wanted}")
        return term

    def term(self, node: ast.expr) -> Term:
        try:
            term = self._term(node)
        except SortError as error:
            raise self.error(node, f"in `{self.text(node)}`: {error}") from None
        if term.op in ("pow", "mul") and is_too_large(term):
            raise self.error(node, f"`{self.text(node)}` has more than the limit of {MAX_DIGITS:,} digits")
        if term.size > MAX_NODES:
            raise self.error(node, TOO_LONG)
        return term

    def _term(self, node: ast.expr) -> Term:
        match node:
            case ast.Constant(bool(value)):
                return TRUE if value else FALSE
            case ast.Constant(int() | float() as value):
                digits = segment(self.source, node).lower()
                if digits.startswith("000") and _GROUPED.search(self.source):
                    raise self.error(node, "a comma does not join digits: write 1000 or 1_000")
                exponent = digits.partition("e")[2] if isinstance(value, float) else ""
                if len(digits) + abs(float(exponent or 0)) > MAX_DIGITS:
                    raise self.error(node, f"this number has more than the limit of {MAX_DIGITS:,} digits")
                return number(value if isinstance(value, int) else Fraction(digits))
            case ast.Name(name):
                return self._application(node, name, [])
            case ast.BinOp(left, op, right) if type(op) in _ARITHMETIC:
                return self._arithmetic(
                    _ARITHMETIC[type(op)], self.typed(left, REAL), self.typed(right, REAL)
                )
            case ast.UnaryOp(ast.USub(), operand):
                return make("neg", self.typed(operand, REAL))
            case ast.UnaryOp(ast.UAdd(), operand):
                return self.typed(operand, REAL)
            case ast.UnaryOp(ast.Not(), operand):
                return make("not", self.typed(operand, BOOL))
            case ast.BoolOp(op, values):
                return make("and" if type(op) is ast.And else "or", *(self.typed(v, BOOL) for v in values))
            case ast.Compare(left, ops, rights) if all(type(op) in RELATIONS for op in ops):
                sides = [self.term(side) for side in (left, *rights)]
                if may_equate_conditions(node, sides):
                    advice = "put each condition in brackets, as in (x > 0) == (y > 0)"
                    raise self.error(node, f"`{self.text(node)}` reads two ways: {advice}, or write `and`")
                return conjunction(*map(_comparison, (RELATIONS[type(op)] for op in ops), sides, sides[1:]))
            case ast.Compare(ops=ops) if any(type(op) in (ast.In, ast.NotIn) for op in ops):
                raise self.error(node, "`in` belongs in a generator: write a range as 0 <= k < N")
            case ast.Tuple([_, _, *_]):
                raise self.error(node, "a comma does not join conditions or digits: write `and`, or 0.5")
            case ast.GeneratorExp():
                raise self.error(node, "put all(...), any(...) or sum(...) around an expression with `for`")
            case ast.IfExp(test, then, otherwise):
                return ite(self.typed(test, BOOL), self.term(then), self.term(otherwise))
            case ast.Subscript(value, ast.Slice(None, ast.expr() as end, None)):
                return make("take", self.typed(value, HISTORY), self.typed(end, INT))
            case ast.Subscript() | ast.Call(keywords=[]):
                return self._call(node)
        raise self.error(node, f"`{self.text(node)}` is not part of the language")

    def _arithmetic(self, op: str, left: Term, right: Term) -> Term:
        if op == "pow" and not self.integers.is_natural(left):
            right = self.integers.evident(right)  # only an integer exponent allows a negative base
        term = make(op, left, right)
        return self.integers.evident(term) if op == "mod" else term

    def _call(self, node: ast.expr) -> Term:
        """`f(a, b)`, `f[a, b]` and `f[a][b]` are the same."""
        arguments: list[ast.expr] = []
        head = applied = node
        while isinstance(head, ast.Subscript | ast.Call) and not getattr(head, "keywords", None):
            applied = head
            if isinstance(head, ast.Call):
                arguments, head = head.args + arguments, head.func
                continue
            inner = head.value
            named = self.names.get(inner.id) if isinstance(inner, ast.Name) else None
            is_prefix = isinstance(inner, ast.Subscript) and isinstance(inner.slice, ast.Slice)
            is_extension = isinstance(inner, ast.Call) and self.text(inner.func) == "ext"
            is_extension = is_extension and "ext" not in self.names
            if not arguments and (is_prefix or is_extension or (named and named[1:] == (HISTORY, ()))):
                return make("at", self.typed(inner, HISTORY), self.typed(head.slice, INT))
            indices = head.slice.elts if isinstance(head.slice, ast.Tuple) else [head.slice]
            arguments, head = indices + arguments, inner
        if isinstance(head, ast.Attribute):
            raise self.error(
                node, f"`{self.text(head)}` is not part of the language: write {head.attr} alone"
            )
        # Only a declared function takes its arguments in turns: max(x, 0)(y + 1) is meant as a product.
        if isinstance(head, ast.Name) and head.id not in self.names and applied is not node:
            head = applied
        if not isinstance(head, ast.Name):
            raise self.error(node, f"`{self.text(head)}` is not a function; a product needs its *")
        return self._application(node, head.id, arguments)

    def _arguments(
        self, node: ast.expr, name: str, given: list[ast.expr], sorts: tuple[Sort, ...]
    ) -> list[Term]:
        if len(given) != len(sorts):
            wanted = f"{len(sorts)} argument{'s' * (len(sorts) > 1)}" if sorts else "no arguments"
            advice = "; a product needs its *" * (len(given) == len(sorts) + 1)
            advice += f"; write all of them, as in {name}[i]" * (not given and name in self.names)
            raise self.error(node, f"{name} takes {wanted}, but is given {len(given)}{advice}")
        return list(map(self.typed, given, sorts))

    def _application(self, node: ast.expr, name: str, arguments: list[ast.expr]) -> Term:
        is_call = arguments and not isinstance(arguments[0], ast.GeneratorExp | ast.ListComp)
        if name == "nil" or (is_call and name in (*_FUNCTIONS, "min", "max", "possible")):
            self.calls.setdefault(name, []).append(self.line)
        if name in self.names:
            return self.names[name](*self._arguments(node, name, arguments, self.names[name].domain))
        if name in _FUNCTIONS:
            return make(name, *self._arguments(node, name, arguments, _FUNCTIONS[name]))
        match name, arguments:
            case "nil", []:
                return NIL
            case "possible", [source, alphabet, history]:
                return make(
                    name, self.labels(source), self.typed(alphabet, INT), self.typed(history, HISTORY)
                )
            case _, [ast.GeneratorExp(body, clauses) | ast.ListComp(body, clauses)] if name in BINDERS:
                return generator(self, name, body, clauses)
            case "min" | "max", [first, second, *others]:
                if len(others) > MAX_NESTING:
                    raise self.error(node, TOO_DEEP)
                if may_hold_decimal_comma(arguments, [segment(self.source, each) for each in arguments]):
                    advice = "write 0.5 or 1500 for one number, and a space after the comma between two"
                    raise self.error(node, f"in `{self.text(node)}`, a comma does not join digits: {advice}")
                result = make(name, self.typed(first, REAL), self.typed(second, REAL))
                for other in others:
                    result = make(name, result, self.typed(other, REAL))
                return result
            case _ if name in BINDERS and arguments:
                raise self.error(node, f"{name} needs a generator, as in {name}(x[i] for i in range(N))")
        raise self.error(node, unknown_name(name, self.text(node), self.names, [*_FUNCTIONS, *BINDERS]))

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

    def function(self, node: ast.expr, symbol: Symbol) -> Term:
        """A value for the symbol: an expression, or for a function a lambda or another function's name."""
        if not symbol.domain:
            return self.typed(node, symbol.result)
        if isinstance(node, ast.Lambda) and len(self.parameters(node)) == len(symbol.domain):
            scope, parameters = self, []
            for name, sort in zip(self.parameters(node), symbol.domain, strict=True):
                scope, variable = scope.bind(name, sort)
                parameters.append(variable)
            return function_of(parameters, scope.typed(node.body, symbol.result), named=True)
        if isinstance(node, ast.Name) and node.id in self.names:
            value = as_function(self.names[node.id])
            if value.inputs == as_function(symbol).inputs and symbol.result.accepts(value.sort):
                return value
        wanted = f"{', '.join(symbol.domain)} -> {symbol.result}"
        raise self.error(node, f"{symbol.name} needs a lambda or a function of sort {wanted}")

    def labels(self, node: ast.expr) -> Term:
        return self.function(node, Symbol("the source of labels", REAL, (HISTORY, NAT)))
