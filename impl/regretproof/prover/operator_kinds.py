"""The kinds of operators that the search tells apart, read off their table."""

from regretproof.logic.operators import OPERATORS, Over
from regretproof.logic.terms import REAL

_BINDERS = {name: row.binder for name, row in OPERATORS.items() if row.binder}

LINEAR_BINDERS = tuple(name for name, binder in _BINDERS.items() if binder.join == "add")
TOTALS = tuple(name for name, binder in _BINDERS.items() if binder.join in ("add", "mul"))
RANGE_TOTALS = tuple(name for name in TOTALS if _BINDERS[name].over is Over.RANGE)
MEANS = ("integral", "given")
CONDITIONAL_MEANS = ("given", "given_mean")
EXTREMES = tuple(name for name, binder in _BINDERS.items() if binder.join in ("min", "max"))
OF_REALS = tuple(name for name, row in OPERATORS.items() if row.arguments[:1] == (REAL,))
# The functions of one argument that the kernel can differentiate and enclose. Z3 can decide roots.
SMOOTH = tuple(name for name, row in OPERATORS.items() if row.derivative and row.ball and not row.means)
TRANSCENDENTAL = tuple(name for name in SMOOTH if name != "sqrt")
# Those that Z3 reads as a choice between cases.
BRANCHING = ("ite", "abs", "min", "max")
# What is said of a function or a set as a whole, and is derived from its parts.
PROPERTIES = (
    *("convex_set", "closed", "has_projection", "convex", "strongly_convex", "smooth", "lipschitz"),
    *("continuous", "is_gradient", "differentiable_at", "bounded_above"),
)
