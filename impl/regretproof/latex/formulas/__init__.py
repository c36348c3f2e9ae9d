"""Reads one formula of a paper as `.thm` text, led by the declared sorts. Each function raises `Unread`."""

from regretproof.latex.formulas.drafts import draft_sorts
from regretproof.latex.formulas.patterns import notation
from regretproof.latex.formulas.sides import (
    argument_names,
    head_name,
    may_hide_relation,
    read_condition,
    read_head,
    read_side,
)

__all__ = [
    "argument_names",
    "draft_sorts",
    "head_name",
    "may_hide_relation",
    "notation",
    "read_condition",
    "read_head",
    "read_side",
]
