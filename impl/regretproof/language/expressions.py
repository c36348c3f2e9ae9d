"""Turns Python expressions into terms. They are read against a whitelist and never executed."""

import ast
import re
from dataclasses import dataclass
from fractions import Fraction

from regretproof.language.ambiguities import may_equate_alternatives, may_equate_conditions
from regretproof.language.applications import application
from regretproof.language.arithmetic import (
    array_operation,
    comparison,
    matrix_product,
    of_one_sort,
    transposed,
)
from regretproof.language.functions import function_for
from regretproof.language.generators import membership
from regretproof.language.limits import MAX_DIGITS, MAX_NODES, TOO_LONG, is_too_large
from regretproof.language.lists import matrix_of, vector_of
from regretproof.language.parsing import segment
from regretproof.language.reading import Reading
from regretproof.logic.terms import (
    ARRAYS,
    BOOL,
    FALSE,
    HISTORY,
    INT,
    REAL,
    TRUE,
    SortError,
    Symbol,
    Term,
    conjunction,
    ite,
    make,
    negation,
    number,
)

_ARITHMETIC = {
    ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "div",
    ast.FloorDiv: "floordiv", ast.Mod: "mod", ast.Pow: "pow",
}  # fmt: skip
RELATIONS = {ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge", ast.Eq: "eq", ast.NotEq: "ne"}
_GROUPED = re.compile(r"\d,000")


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
            case ast.BinOp(left, op, right) if type(op) in _ARITHMETIC:
                return self._arithmetic(_ARITHMETIC[type(op)], self._operand(left), self._operand(right))
            case ast.BinOp(left, ast.MatMult(), right):
                return matrix_product(self.term(left), self.term(right))
            case ast.Attribute(matrix, "T"):
                return transposed(self.term(matrix))
            case ast.UnaryOp(ast.USub(), operand):
                term = self._operand(operand)
                return make("opposite" if term.sort in ARRAYS else "neg", term)
            case ast.UnaryOp(ast.UAdd(), operand):
                return self._operand(operand)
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
                return conjunction(*map(comparison, (RELATIONS[type(op)] for op in ops), sides, sides[1:]))
            case ast.Compare(member, [ast.In()], [members]):
                return membership(self, member, members)
            case ast.Compare(member, [ast.NotIn()], [members]):
                return negation(membership(self, member, members))
            case ast.Compare(ops=ops) if any(type(op) in (ast.In, ast.NotIn) for op in ops):
                raise self.error(node, "`in` does not chain: write `and`, or brackets around `x in K`")
            case ast.List() if self.reads_lists:
                return self._listed(node)
            case ast.Tuple([_, _, *_]):
                raise self.error(node, "a comma does not join conditions or digits: write `and`, or 0.5")
            case ast.Tuple([_]):
                raise self.error(node, "this expression ends in a comma: delete it")
            case ast.List([_]):
                raise self.error(
                    node, f"`{self.text(node)}` is not part of the language: write round brackets"
                )
            case ast.GeneratorExp():
                raise self.error(node, "put all(...), any(...) or sum(...) around an expression with `for`")
            case ast.IfExp(test, then, otherwise):
                return ite(self.typed(test, BOOL), *of_one_sort([self.term(then), self.term(otherwise)]))
            case ast.Subscript(value, ast.Slice(None, ast.expr() as end, None)):
                return make("take", self.typed(value, HISTORY), self.typed(end, INT))
            case ast.Name() | ast.Subscript() | ast.Call():
                return application(self, node)
        raise self.error(node, f"`{self.text(node)}` is not part of the language")

    def _operand(self, node: ast.expr) -> Term:
        term = self.term(node)
        return term if term.sort in ARRAYS else self.as_sort(term, node, REAL)

    def _arithmetic(self, op: str, left: Term, right: Term) -> Term:
        if left.sort in ARRAYS or right.sort in ARRAYS:
            return array_operation(op, left, right)
        if op == "pow" and not self.integers.is_natural(left):
            right = self.integers.evident(right)  # only an integer exponent allows a negative base
        term = make(op, left, right)
        return self.integers.evident(term) if op == "mod" else term

    def _listed(self, node: ast.List) -> Term:
        rows = [item.elts for item in node.elts if isinstance(item, ast.List)]
        if not node.elts or not all(rows) or len(rows) not in (0, len(node.elts)):
            raise self.error(node, f"`{self.text(node)}` is neither a vector nor a matrix")
        numbers = [[self.typed(item, REAL) for item in row] for row in rows or [node.elts]]
        return matrix_of(numbers) if rows else vector_of(numbers[0])

    def function(self, node: ast.expr, symbol: Symbol) -> Term:
        return function_for(self, node, symbol)
