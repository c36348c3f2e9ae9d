"""Finds expressions that Python reads in one way, and that their author may mean in another."""

import ast
import re
from collections.abc import Sequence
from itertools import pairwise

from regretproof.language.parsing import gap, segment
from regretproof.logic.terms import BOOL, Term

_ENDS_IN_INTEGER = re.compile(r"(?<![\w.])\d+$")


def _is_numeral(node: ast.expr) -> bool:
    return isinstance(node.operand if isinstance(node, ast.UnaryOp) else node, ast.Constant)


def may_equate_conditions(chain: ast.Compare, sides: Sequence[Term]) -> bool:
    """Python reads b == x > 0 as b == x and x > 0, and x > 0 == y > 0 as x > 0 and 0 == y and y > 0."""
    ops, nodes = chain.ops, [chain.left, *chain.comparators]
    for place, op in enumerate(ops):
        if not isinstance(op, ast.Eq | ast.NotEq):
            continue
        left, right = sides[place : place + 2]
        goes_left, goes_right = place > 0, place + 1 < len(ops)
        if (left.sort is BOOL) != (right.sort is BOOL) and (goes_right if left.sort is BOOL else goes_left):
            return True
        if goes_left and goes_right:
            # In a run of equations, only a side that has no business in the middle casts doubt.
            is_run = isinstance(op, ast.Eq) and ast.Eq in (type(ops[place - 1]), type(ops[place + 1]))
            if not is_run or any(map(_is_numeral, nodes[place : place + 2])) or len(set(sides)) < len(sides):
                return True
    return False


def may_equate_alternatives(source: str, nodes: Sequence[ast.expr], parts: Sequence[Term]) -> bool:
    """Whether p or q == r, for conditions p, q and r, may be (p or q) == r."""
    is_equivalence = [
        isinstance(node, ast.Compare) and part.op in ("eq", "ne") and part.args[0].sort is BOOL
        for node, part in zip(nodes, parts, strict=True)
    ]
    for place, (left, right) in enumerate(pairwise(nodes)):
        between = gap(source, left, right) if any(is_equivalence[place : place + 2]) else ""
        closes, opens = ")" in between, "(" in between
        if is_equivalence[place] and not closes and (opens or isinstance(right, ast.Name)):
            return True
        if is_equivalence[place + 1] and not opens and (closes or isinstance(left, ast.Name)):
            return True
    return False


def may_hold_decimal_comma(source: str, arguments: Sequence[ast.expr]) -> bool:
    """Whether max(x, 0,5) may be max(x, 0.5)."""
    texts = [segment(source, each) for each in arguments]
    tight = [gap(source, left, right) == "," for left, right in pairwise(arguments)]
    numerals = list(map(_is_numeral, arguments))
    for place, (left, right) in enumerate(pairwise(texts)):
        joins_digits = tight[place] and _ENDS_IN_INTEGER.search(left) and right[0].isdigit()
        stands_out = not all(tight) or (all(numerals[place : place + 2]) and not all(numerals))
        if len(arguments) > 2 and joins_digits and stands_out:
            return True
    return False


def holds_comparison(tree: ast.expr) -> bool:
    return any(isinstance(node, ast.Compare) for node in ast.walk(tree))
