"""The table of operators. All that the reader, the kernel and the evaluators know of one is in its row."""

from regretproof.logic.operators import analysis, convexity, matrices, probability, scalars, vectors
from regretproof.logic.operators.rows import ANY as ANY
from regretproof.logic.operators.rows import CALL as CALL
from regretproof.logic.operators.rows import GENERATOR as GENERATOR
from regretproof.logic.operators.rows import INFIX as INFIX
from regretproof.logic.operators.rows import NARROWEST as NARROWEST
from regretproof.logic.operators.rows import PREFIX as PREFIX
from regretproof.logic.operators.rows import SPECIAL as SPECIAL
from regretproof.logic.operators.rows import TOTAL as TOTAL
from regretproof.logic.operators.rows import Binder as Binder
from regretproof.logic.operators.rows import Condition as Condition
from regretproof.logic.operators.rows import Notation as Notation
from regretproof.logic.operators.rows import Operator as Operator
from regretproof.logic.operators.rows import Over as Over

# In this order, each definition uses only the rows above it.
OPERATORS: dict[str, Operator] = {
    row.name: row
    for topic in (scalars, vectors, matrices, convexity, probability, analysis)
    for row in topic.ROWS
}
# The value of a repeated operator on no arguments.
NEUTRAL: dict[str, int | bool] = {"add": 0, "mul": 1, "and": True, "or": False}
_BY_ORDERS = {frozenset(row.orders): row.name for row in scalars.ROWS if row.orders}
# b > a for a < b, and a >= b for its negation.
MIRRORED = {name: _BY_ORDERS[frozenset(-sign for sign in signs)] for signs, name in _BY_ORDERS.items()}
NEGATED = {name: _BY_ORDERS[frozenset({-1, 0, 1}) - signs] for signs, name in _BY_ORDERS.items()}


class UnknownOperator(NotImplementedError):
    """A piece of code met an operator whose row does not tell it what to do. That is a fault of the table."""
