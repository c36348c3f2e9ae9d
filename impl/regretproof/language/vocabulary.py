"""The built-in names and signs, as the table of operators gives them, and the rules for a user's names."""

import keyword
import re

from regretproof.language.signs import folded
from regretproof.language.source import Line
from regretproof.logic.operators import ANY, CALL, OPERATORS, Operator
from regretproof.logic.terms import BOOL, Sort

_CALLS = [row for row in OPERATORS.values() if row.notation.form is CALL]
FUNCTIONS = {
    name: tuple(row for row in _CALLS if row.notation.text == name)
    for name in (row.notation.text for row in _CALLS)
}
# The names that take a generator, each with an example of one.
BINDERS = {
    **dict.fromkeys(("sum", "prod", "min", "max", "all", "any"), "x[i] for i in range(N)"),
    **dict.fromkeys(("E", "bounded"), "f(w) for w in W"),
    **dict.fromkeys(("sup", "inf"), "f(x) for x in K"),
    "expect": "F(h) for h in paths(mu, A, n)",
    "vector": "x[i] for i in range(dim)",
    "matrix": "A[i, j] for i in range(dim) for j in range(dim)",
    "converges": "a[k] for k in nat",
    "integral": "f(x) for x in interval(a, b)",
}
SORT_NAMES = {sort.value: sort for sort in Sort}
_OTHERS = ("P", "Var", "known", "always", "independent", "argmin", "argmax", "possible")
BUILT_IN = frozenset({*FUNCTIONS, *BINDERS, *SORT_NAMES, *_OTHERS, "range", "paths", "interval"})
# A step that calls one of these may not stand above a declaration that takes its name. For the other built-in
# names that is allowed, and means the declared one, since it did before they were built in.
GUARDED = frozenset(
    {"ln", "log2", "exp", "sqrt", "abs", "tanh", "sinh", "cosh", "sigmoid", "floor", "ceil", "min", "max"}
    | {"implies", "nil", "len", "ext", "possible", "KL", "entropy"}
)
_SORTS = {name.lower(): sort for name, sort in SORT_NAMES.items()}
_RANDOM = ("real", "nat", "int", "bool", "vec", "mat")


def has_optional_set(row: Operator) -> bool:
    """Whether its last argument is a set that confines a function, and that holds everything if left out."""
    return len(row.arguments) > 1 and row.arguments[-1] == (ANY, BOOL)


def read_sort(text: str, line: Line) -> Sort:
    if text.lower().split()[:1] == ["random"]:
        advice = "write its sort alone, and give it a random value; to take E of an argument, write a `def`"
        raise line.error(f"an argument cannot be declared random: {advice}")
    if text.strip().lower() not in _SORTS:
        advice = (
            f"write one of {', '.join(SORT_NAMES)}, or a function's sort such as nat -> real."
            " Give each sort its own `fix` line, and put conditions in `assume`"
        )
        raise line.error(f"`{text.strip()}` is not a sort: {advice}")
    return _SORTS[text.strip().lower()]


def read_result(text: str, line: Line) -> tuple[Sort, bool]:
    """The sort, and whether `random` stands before it."""
    name, is_random = re.subn(r"^\s*random(\s+|$)", "", text, flags=re.I)
    if is_random and name.strip().lower() not in _RANDOM:
        raise line.error(f"after `random`, write one of {', '.join(_RANDOM)}")
    return read_sort(name, line), bool(is_random)


def read_name(text: str, line: Line) -> str:
    name = text.strip()
    if name == "lambda":
        raise line.error("lambda is a reserved word: write lam or λ")
    if not name.isidentifier() or keyword.iskeyword(name):
        raise line.error(
            f"`{name}` cannot be a name: write names such as x, x2, x_next or η, with commas between"
        )
    return folded(name)
