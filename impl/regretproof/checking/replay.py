"""Writes proofs as JSON, and makes theorems of them again through the kernel's rules alone.

A proof is a list of rows, and a number in a row is the place of an earlier row.
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import Any

from regretproof.logic import kernel
from regretproof.logic.kernel import Theorem
from regretproof.logic.terms import Sort, Symbol, Term, make, term_cache

Row = list[Any]


def premises(theorem: Theorem) -> Iterator[Theorem]:
    for given in theorem.inputs:
        yield from (part for part in (given if type(given) is tuple else [given]) if type(part) is Theorem)


def recorded(theorems: Sequence[Theorem | None], name_of: Callable[[Theorem], str | None]) -> list[Row]:
    """A theorem that `name_of` names is referred to, and its own proof is left out."""
    rows: list[Row] = []
    places: dict[object, int] = {}

    def row(value: Any) -> Row:
        match value:
            case Theorem() if (name := name_of(value)) is not None:
                return ["known", name]
            case Theorem():
                return ["rule", value.rule, *map(place, value.inputs)]
            case Term():
                return ["term", value.op, place(value.data), *map(place, value.args)]
            case Symbol():
                return ["symbol", value.name, value.result, *value.domain]
            case Fraction():
                return ["number", hex(value.numerator), hex(value.denominator)]
            case Sort():
                return ["sort", value]
            case tuple():
                return ["tuple", *map(place, value)]
        return ["plain", value]

    def place(value: Any) -> int:
        key = type(value), value
        if key not in places:
            rows.append(row(value))
            places[key] = len(rows) - 1
        return places[key]

    place(tuple(theorems))
    return rows


@term_cache
def _applied(rule: str, *inputs: Any) -> Theorem:
    """Neighbouring links share a side, and with it much of their proofs."""
    return kernel.RULES[rule](*inputs)


def replayed(rows: Any, known: Callable[[str], Theorem]) -> list[Theorem | None]:
    """Raises some exception unless the rows are a proof."""
    values: list[Any] = []
    results = set(rows[-1][1:])
    for place, row in enumerate(rows):
        value: object
        match row:
            case ["term", str(op), data, *args]:
                value = _term(op, values[data], [values[arg] for arg in args])
            case ["rule", rule, *inputs]:
                # A result is told from others by its identity, so it is never shared.
                given = [values[earlier] for earlier in inputs]
                value = kernel.RULES[rule](*given) if place in results else _applied(rule, *given)
            case ["tuple", *parts]:
                value = tuple(values[part] for part in parts)
            case ["known", str(name)]:
                value = known(name)
            case ["symbol", str(name), result, *domain]:
                value = Symbol(name, Sort(result), tuple(map(Sort, domain)))
            case ["number", top, bottom]:
                value = Fraction(int(top, 16), int(bottom, 16))
            case ["sort", sort]:
                value = Sort(sort)
            case ["plain", str() | int() | None as value]:
                pass
            case _:
                raise ValueError("not a row of a proof")
        values.append(value)
    if not all(theorem is None or type(theorem) is Theorem for theorem in values[-1]):
        raise ValueError("a proof ends in theorems")
    return list(values[-1])


def _term(op: str, data: object, args: list[Term]) -> Term:
    """`make` checks the arguments' sorts, but takes its caller's word for the shape of `data`."""
    match op, data:
        case ("number", Fraction()) | ("apply", Symbol()) | ("lambda", (Sort(), str())):
            is_sound = True
        case "bound", (int(index), Sort()):
            is_sound = index >= 0
        case _:
            is_sound = data is None and op not in ("number", "apply", "lambda", "bound")
    if not is_sound or not all(type(arg) is Term for arg in args):
        raise ValueError("not a term")
    return make(op, *args, data=data)
