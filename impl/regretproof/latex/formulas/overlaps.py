"""Tells from their form that the conditions of two cases cannot both hold."""

import ast
import operator
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import pairwise, product
from typing import NamedTuple

from regretproof.latex.formulas.values import Value
from regretproof.latex.names import tree_of

_RELATIONS = {
    ast.Lt: operator.lt, ast.LtE: operator.le, ast.Eq: operator.eq,
    ast.NotEq: operator.ne, ast.GtE: operator.ge, ast.Gt: operator.gt,
}  # fmt: skip


class _Comparison(NamedTuple):
    left: str
    right: str
    signs: frozenset[int]  # Those of left - right for which it holds.


def _comparisons(node: ast.expr | None) -> Iterator[_Comparison]:
    """Those that the condition implies, each in both directions."""
    match node:
        case ast.BoolOp(ast.And(), parts):
            yield from (each for part in parts for each in _comparisons(part))
        case ast.Compare(first, relations, others):
            for (left, right), relation in zip(
                pairwise(map(ast.unparse, [first, *others])), relations, strict=True
            ):
                if holds := _RELATIONS.get(type(relation)):
                    signs = [sign for sign in (-1, 0, 1) if holds(sign, 0)]
                    yield _Comparison(left, right, frozenset(signs))
                    yield _Comparison(right, left, frozenset(-sign for sign in signs))


def _conflict(one: _Comparison, other: _Comparison) -> bool:
    if one.left != other.left or one.right == other.right:
        return one.left == other.left and one.signs.isdisjoint(other.signs)
    try:
        low, high = (Fraction(each.right.replace(" ", "")) for each in (one, other))
    except (ValueError, ZeroDivisionError):
        return False
    if low > high:
        one, other = other, one
    return low != high and 1 not in one.signs and -1 not in other.signs


def excludes_all(condition: str, others: Iterable[Value]) -> bool:
    own = list(_comparisons(tree_of(condition)))
    return all(
        any(_conflict(*pair) for pair in product(own, _comparisons(tree_of(each.text)))) for each in others
    )
