"""Turns Python expressions into terms. They are read against a whitelist and never executed."""

import ast
import re
from dataclasses import dataclass
from fractions import Fraction

from regretproof.language.ambiguities import (
    may_equate_alternatives,
    may_equate_conditions,
    may_hold_decimal_comma,
)
from regretproof.language.expansion import applied, argument, arity, use_of
from regretproof.language.generators import generator
from regretproof.language.hints import unknown_name
from regretproof.language.limits import MAX_DIGITS, MAX_NESTING, MAX_NODES, TOO_DEEP, TOO_LONG, is_too_large
from regretproof.language.parsing import segment
from regretproof.language.reading import Closure, Reading
from regretproof.language.vocabulary import BINDERS, FUNCTIONS
from regretproof.logic.substitution import as_function, function_of
from regretproof.logic.terms import (
    BOOL,
    FALSE,
    HISTORY,
    INT,
    ONE,
    REAL,
    TRUE,
    ZERO,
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
_GROUPED = re.compile(r"\d,000")


def _comparison(op: str, left: Term, right: Term) -> Term:
    if op in ("eq", "ne") and left.sort is right.sort:
        return make(op, left, right)
    return make(op, *(ite(side, ONE, ZERO) if side.sort is BOOL else side for side in (left, right)))


@dataclass(frozen=True)
class Scope(Reading):
    """The names in force while one line is read."""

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
            case ast.BoolOp(ast.And(), values):
                return make("and", *(self.typed(value, BOOL) for value in values))
            case ast.BoolOp(ast.Or(), values):
                parts = [self.typed(value, BOOL) for value in values]
                if may_equate_alternatives(self.source, values, parts):
                    advice = "write (p or q) == r, or p or (q == r)"
                    raise self.error(node, f"`{self.text(node)}` reads two ways: {advice}")
                return make("or", *parts)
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

    def _is_history(self, node: ast.expr) -> bool:
        """Whether an index after it asks for a label."""
        match node:
            case ast.Name(name) if name in self.arguments:
                value = self.arguments[name]
                return isinstance(value, Term) and value.sort is HISTORY
            case ast.Name(name) if name in self.names:
                return self.names[name].result is HISTORY and not self.names[name].domain
            case ast.Call(ast.Name("ext")):
                return not self.declares("ext")
        return isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Slice)

    def _call(self, node: ast.expr) -> Term:
        """`f(a, b)`, `f[a, b]` and `f[a][b]` are the same."""
        if isinstance(node, ast.Subscript) and self._is_history(node.value):
            return make("at", self.typed(node.value, HISTORY), self.typed(node.slice, INT))
        arguments: list[ast.expr] = []
        head = innermost = node
        while isinstance(head, ast.Subscript | ast.Call) and not getattr(head, "keywords", None):
            innermost = head
            if isinstance(head, ast.Call):
                arguments, head = head.args + arguments, head.func
            else:
                indices = head.slice.elts if isinstance(head.slice, ast.Tuple) else [head.slice]
                arguments, head = indices + arguments, head.value
        if isinstance(head, ast.Attribute):
            raise self.error(
                node, f"`{self.text(head)}` is not part of the language: write {head.attr} alone"
            )
        # Only a declared function takes its arguments in turns: max(x, 0)(y + 1) is meant as a product.
        if isinstance(head, ast.Name) and not self.declares(head.id) and innermost is not node:
            head = innermost
        if not isinstance(head, ast.Name):
            raise self.error(node, f"`{self.text(head)}` is not a function; a product needs its *")
        return self._application(node, head.id, arguments)

    def _count(self, node: ast.expr, name: str, given: list[ast.expr], wanted: int) -> list[ast.expr]:
        if len(given) == wanted:
            return given
        takes = {0: "no arguments", 1: "1 argument"}.get(wanted, f"{wanted} arguments")
        cause = f"{name} takes {takes}, but is given {len(given)}"
        if len(given) == wanted + 1:
            cause += "; a product needs its *"
        if not given and name in self.names:
            cause += f"; write all of them, as in {name}[i]"
        raise self.error(node, cause)

    def _application(self, node: ast.expr, name: str, given: list[ast.expr]) -> Term:
        is_generator = bool(given) and isinstance(given[0], ast.GeneratorExp | ast.ListComp)
        is_local = name in self.arguments or (name in self.names and self.names[name].name != name)
        if (
            not is_generator
            and not is_local
            and (name in FUNCTIONS or name in self.defs or name == "possible")
        ):
            self.calls.setdefault(name, []).append((self.line, len(given)))
        if name in self.arguments:
            value = self.arguments[name]
            self._count(node, name, given, value.arity if isinstance(value, Closure) else 0)
            if isinstance(value, Term):
                return value
            return applied(self, value, [argument(self, each) for each in given])
        if name in self.names:
            symbol = self.names[name]
            return symbol(*map(self.typed, self._count(node, name, given, len(symbol.domain)), symbol.domain))
        if name in self.defs:
            self._count(node, name, given, len(self.defs[name].parameters))
            self.def_uses.made.append((self.line, self.defs[name]))
            return use_of(self, node, self.defs[name], [argument(self, each) for each in given])
        return self._built_in(node, name, given)

    def _built_in(self, node: ast.expr, name: str, given: list[ast.expr]) -> Term:
        match name, given:
            case "possible", [source, alphabet, history]:
                return make(
                    name, self.labels(source), self.typed(alphabet, INT), self.typed(history, HISTORY)
                )
            case _, [ast.GeneratorExp(body, clauses) | ast.ListComp(body, clauses)] if name in BINDERS:
                return generator(self, name, body, clauses)
            case "min" | "max", [first, *others] if others:
                if len(others) > MAX_NESTING + 1:
                    raise self.error(node, TOO_DEEP)
                if may_hold_decimal_comma(self.source, given):
                    advice = "write 0.5 or 1500 for one number, and a space after the comma between two"
                    raise self.error(node, f"in `{self.text(node)}`, a comma does not join digits: {advice}")
                result = self.typed(first, REAL)
                for other in others:
                    result = make(name, result, self.typed(other, REAL))
                return result
            case _ if name in BINDERS and given:
                raise self.error(node, f"{name} needs a generator, as in {name}(x[i] for i in range(N))")
            case _ if name in FUNCTIONS and name not in BINDERS:
                row = FUNCTIONS[name]
                self._count(node, name, given, len(row.arguments))
                return make(row.name, *map(self.typed, given, row.arguments))
        known = [*FUNCTIONS, *BINDERS, *self.defs]
        raise self.error(node, unknown_name(name, self.text(node), self.names, known))

    def function(self, node: ast.expr, symbol: Symbol) -> Term:
        if not symbol.domain:
            return self.typed(node, symbol.result)
        if isinstance(node, ast.Name) and node.id in self.names and node.id not in self.arguments:
            value = as_function(self.names[node.id])
            if value.inputs == as_function(symbol).inputs and symbol.result.accepts(value.sort):
                return value
        elif arity(self, node) == len(symbol.domain):
            scope, parameters = self, []
            names = self.parameters(node) if isinstance(node, ast.Lambda) else [""] * len(symbol.domain)
            for name, sort in zip(names, symbol.domain, strict=True):
                scope, variable = scope.bind(name, sort)
                parameters.append(variable)
            if isinstance(node, ast.Lambda):
                body = scope.typed(node.body, symbol.result)
            else:
                body = applied(scope, Closure(node, self, len(names)), [each() for each in parameters])
            return function_of(parameters, scope.as_sort(body, node, symbol.result), named=True)
        wanted = f"{', '.join(symbol.domain)} -> {symbol.result}"
        raise self.error(node, f"{symbol.name} needs a lambda or a function of sort {wanted}")
