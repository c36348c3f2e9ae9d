"""What each defined operator is. Each rests only on the rows above its own, so none adds an assumption."""

from functools import cache
from typing import NamedTuple

from regretproof.logic.building import BUILDER
from regretproof.logic.notation import plain
from regretproof.logic.operators import OPERATORS, Operator, UnknownOperator
from regretproof.logic.substitution import as_function
from regretproof.logic.terms import REAL, Sort, Symbol, Term, any_sort, eq, implies, make, shape_at, subterms


class Defined(NamedTuple):
    """An operator at one of the sorts that it takes."""

    row: Operator
    sort: Sort

    @property
    def name(self) -> str:
        is_first = self.row.sorts[:1] in ((), (self.sort,))
        return f"{self.row.name}_definition" + ("" if is_first else f"_{self.sort}")

    @property
    def parameters(self) -> list[Symbol]:
        """They have the names that the row's formula gives them."""
        row = self.row
        code = (row.defined_as or row.such_that).__code__  # type: ignore[union-attr]
        names = code.co_varnames[code.co_argcount - len(row.arguments) : code.co_argcount]
        shapes = (shape_at(shape, self.sort) for shape in row.arguments)
        return [
            Symbol(name, shape[-1], shape[:-1]) if isinstance(shape, tuple) else Symbol(name, shape)
            for name, shape in zip(names, shapes, strict=True)
        ]


DEFINITIONS = {
    defined.name: defined
    for row in OPERATORS.values()
    if row.defined_as or row.such_that
    for defined in (Defined(row, sort) for sort in row.sorts or (REAL,))
}
_PLACES = {name: place for place, name in enumerate(OPERATORS)}


@cache
def defining_claim(name: str) -> Term:
    """An equation, or that the term has a property if any value does. It holds for all parameters."""
    row, args = DEFINITIONS[name].row, list(map(as_function, DEFINITIONS[name].parameters))
    term = make(row.name, *args)

    def checked(formula: Term) -> Term:
        if any(_PLACES.get(part.op, -1) >= _PLACES[row.name] for part in subterms(plain(formula))):
            raise UnknownOperator(f"{row.name} is defined by a row that is not above it")
        return plain(formula)

    if row.defined_as:
        value = checked(row.defined_as(BUILDER, *args))
        if not term.sort.accepts(value.sort):
            raise UnknownOperator(f"{row.name} is defined by a term of another sort")
        return eq(term, value)
    holds = row.such_that
    assert holds
    exists = checked(BUILDER.some(term.sort, lambda value: holds(BUILDER, value, *args)))
    return implies(exists, plain(holds(BUILDER, term, *args)))


def definition_of(term: Term) -> tuple[str, dict[Symbol, Term]] | None:
    """The name of the definition of the term's operator, and the values of its parameters here."""
    row = OPERATORS.get(term.op)
    if row is None or not (row.defined_as or row.such_that):
        return None
    defined = Defined(row, any_sort(row, term.args) if row.sorts else REAL)
    return defined.name, dict(zip(defined.parameters, term.args, strict=True))
