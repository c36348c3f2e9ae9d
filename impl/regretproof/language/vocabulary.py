"""The built-in names and signs, as the table of operators gives them, and the rules for a user's names."""

import keyword

from regretproof.language.signs import folded
from regretproof.language.source import Line
from regretproof.logic.operators import CALL, GENERATOR, scalars
from regretproof.logic.terms import Sort

FUNCTIONS = {row.notation.text: row for row in scalars.ROWS if row.notation.form is CALL}
# Only the kernel chooses a witness.
BINDERS = {
    row.notation.text: row.name
    for row in scalars.ROWS
    if row.notation.form is GENERATOR and row.name != "witness"
}
SORT_NAMES = {sort.value: sort for sort in Sort}
BUILT_IN = frozenset({*FUNCTIONS, *BINDERS, *SORT_NAMES, "possible", "range", "paths"})
_SORTS = {name.lower(): sort for name, sort in SORT_NAMES.items()}


def read_sort(text: str, line: Line) -> Sort:
    if text.strip().lower() not in _SORTS:
        advice = f"write one of {', '.join(SORT_NAMES)}, one sort a line, and put conditions in `assume`"
        raise line.error(f"`{text.strip()}` is not a sort: {advice}")
    return _SORTS[text.strip().lower()]


def read_name(text: str, line: Line) -> str:
    name = text.strip()
    if name == "lambda":
        raise line.error("lambda is a reserved word: write lam or λ")
    if not name.isidentifier() or keyword.iskeyword(name):
        raise line.error(
            f"`{name}` cannot be a name: write names such as x, x2, x_next or η, with commas between"
        )
    return folded(name)
