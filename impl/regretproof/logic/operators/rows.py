"""What a row of the table holds.

A formula in a row is a function of a builder `t` and of terms: `t.ln(x)` applies the operator `ln`, and
`t.or_(p, q)` the operator `or`. `logic/building.py` has the rest. A value is named and not imported, so the
table loads no library.
"""

from collections.abc import Callable
from enum import Enum, auto
from typing import Any, NamedTuple

from regretproof.logic.sorts import Sort

Formula = Callable[..., Any]


class Varying(Enum):
    """A sort that depends on the arguments."""

    ANY = auto()  # one sort, the same wherever it stands in the signature
    NARROWEST = auto()  # INT if no argument is REAL


ANY, NARROWEST = Varying


class Form(Enum):
    CALL = auto()  # name(a, b)
    INFIX = auto()
    PREFIX = auto()
    GENERATOR = auto()  # name(body for x in domain)
    SPECIAL = auto()  # the reader and the printer have a rule for it


CALL, INFIX, PREFIX, GENERATOR, SPECIAL = Form


class Notation(NamedTuple):
    form: Form
    text: str  # its name or sign in a .thm file
    latex: str
    closing: str = ""  # if given, `latex` and this enclose the argument


def named(text: str) -> Notation:
    """A call that is typeset by its name."""
    return Notation(CALL, text, r"\operatorname{" + text.replace("_", r"\_") + "}")


class Condition(NamedTuple):
    """What an operator asks of arguments that have values."""

    holds: Formula
    failure: str  # what to call a term that breaks it
    is_native: bool = False  # where it is broken, the value in floats raises, and that in NumPy is not finite


class Derivative(NamedTuple):
    """`slope` takes the term, its arguments and their derivatives. It is valid where `smooth` holds."""

    slope: Formula
    smooth: Formula | None = None


class Inverse(NamedTuple):
    """Of a function that increases, or with `is_even` increases in the absolute value of its argument."""

    at: Formula
    is_even: bool = False
    is_reached: Formula | None = None  # needed only if `at` has a value where the function does not reach


class Over(Enum):
    """What a binder's variables run through."""

    RANGE = auto()  # the first two arguments are its ends, and any before the body is a filter
    SORT = auto()  # all values of the variable's sort
    PRIOR = auto()  # the points of W, each with its weight
    PATHS = auto()  # the histories that continue one, each with its probability
    PREFIXES = auto()  # the steps of one history
    ENTRIES = auto()  # range(dim)
    NEAR = auto()  # the points near enough to the second argument
    OUTCOMES = auto()  # the points of W
    MEMBERS = auto()  # the range between the first two arguments, and then the points of W
    INTERVAL = auto()  # the reals between the first two arguments, or from the first on if it is alone
    NATURALS = auto()


class Binder(NamedTuple):
    over: Over
    join: str | None  # the operator that combines the values of the body; None if they are only visited
    if_empty: str | None = None  # what to call a term whose domain is empty, if that leaves it undefined


class Operator(NamedTuple):
    name: str
    # Each is a sort, or (inputs..., result) for a lambda. A final ... repeats the argument before it,
    # and ANY is then free in each.
    arguments: tuple[Any, ...]
    result: Sort | Varying
    notation: Notation
    conditions: tuple[Condition, ...]
    # An abbreviation is written out for the kernel, and wherever the row gives no value of the kind needed.
    means: Formula | None = None
    # A defined operator stays in the kernel's terms, and the rule `definition` says what it is: either
    defined_as: Formula | None = None  # the term that it equals,
    such_that: Formula | None = None  # or a property of its value, which it has if any value does.
    sorts: tuple[Sort, ...] = ()  # those that ANY may stand for, if not all
    # Without it, a function among the arguments must have a value wherever the row's formula uses it.
    binder: Binder | None = None
    is_lazy: bool = False  # an argument is evaluated only if the earlier ones leave the value open
    orders: tuple[int, ...] = ()  # of a comparison: the signs of left - right at which it holds
    derivative: Derivative | None = None
    inverse: Inverse | None = None
    exact: str | Formula | None = (
        None  # a method of evaluation.numbers.Numbers, or a function of plain values
    )
    ball: str | None = None  # a method of Arb's balls
    floats: Formula | None = None
    array: str | None = None  # a function of NumPy
    solver: Formula | None = None  # takes the module z3 first; without it, Z3 is told the axioms only


TOTAL: tuple[Condition, ...] = ()
