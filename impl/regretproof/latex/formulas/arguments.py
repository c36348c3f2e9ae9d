"""The ways in which the scripts and brackets after a name can fill its sort."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from regretproof.latex.formulas.atoms import ROUND, SQUARE, Row, Script, inside, is_sign, split, texts
from regretproof.latex.formulas.reading import Cursor

Slot = tuple[str, Row]  # Where an argument stands, as in `Usage.layout`, and its atoms.
ENTRY_INDICES = {"vec": 1, "mat": 2}


class Layout(NamedTuple):
    arguments: tuple[Slot, ...]
    entry: tuple[Slot, ...]  # The indices of an entry of the resulting vector or matrix.
    powers: tuple[Script, ...]
    brackets: int  # How many of the following pairs it takes.

    @property
    def places(self) -> tuple[str, ...]:
        return tuple(place for place, _ in self.arguments)

    @property
    def raised(self) -> list[str]:
        """Its arguments that look like exponents."""
        return ["".join(texts(row)) for place, row in self.arguments if place == "^"]

    @property
    def raises_numeral(self) -> bool:
        return any(text.isdigit() and text not in ("0", "1") for text in self.raised)

    @property
    def is_entry_first(self) -> bool:
        """Whether the letters speak against it: `w_{i,t}` is often entry `i` of `w_t`."""
        if self.places != ("_",) or [place for place, _ in self.entry] != ["_"]:
            return False
        first, second = "".join(texts(self.arguments[0][1])), "".join(texts(self.entry[0][1][:1]))
        return first in ("i", "j") and second in ("s", "t", "T")


def subscript_items(row: Row) -> Iterator[list[Row]]:
    """`ij` may be one index or two."""
    yield split(row, ",", ";")
    letters = [
        each
        for atom in row
        for each in ([atom._replace(text=digit) for digit in atom.text] if atom.text.isdigit() else [atom])
    ]
    is_plain = all(atom.kind == "letter" or (atom.text.isdigit() and not atom.scripts) for atom in letters)
    if letters[1:] and is_plain:
        yield [(atom,) for atom in letters]


def is_transposition(row: Row) -> bool:
    return texts(row) == [r"\top"] or (texts(row) == ["T"] and row[0].font in (r"\mathrm", r"\mathsf"))


def script_slots(scripts: Sequence[Script]) -> Iterator[tuple[list[Slot], list[Slot], tuple[Script, ...]]]:
    """Each way to take the scripts: the subscripts, the superscripts that are arguments, and the powers."""
    lower = [row for place, row in scripts if place == "_"]
    upper = [row for place, row in scripts if place == "^"]
    raised: list[Slot] = []
    if upper and (within := inside(upper[0][:1], ROUND)) is not None:
        after = upper[0][1:]
        if not after or is_transposition(after) or texts(after) == ["T"]:
            raised = [("^()", item) for item in split(within, ",")]
            upper = [*([after] if after else []), *upper[1:]]
    powers = tuple(("^", row) for row in upper)
    later: list[Slot] = [("_", item) for row in lower[1:] for item in split(row, ",")]
    for items in subscript_items(lower[0]) if lower else [[]]:
        lowered = [*(("_", item) for item in items), *later]
        yield lowered, raised, powers
        if upper and not raised and not is_transposition(upper[0]) and not is_sign(upper[0][0], ("-",)):
            yield lowered, [("^", item) for item in split(upper[0], ",")], powers[1:]


def _bracket_slots(cursor: Cursor, room: int) -> Iterator[list[Slot]]:
    """The arguments in none of the following brackets, in the first, in the first two, and so on."""
    slots: list[Slot] = []
    yield slots
    for ahead in range(room):
        atom = cursor.peek(ahead)
        if not atom or atom.kind != "brackets" or atom.text not in (ROUND, SQUARE) or atom.apart:
            return
        slots = [*slots, *(("()", item) for item in split(atom.parts[0], ",", ";"))]
        yield slots
        if atom.scripts:
            return


def layouts(scripts: Sequence[Script], cursor: Cursor, arity: int, indices: int) -> Iterator[Layout]:
    for lowered, raised, powers in script_slots(scripts):
        for brackets, following in enumerate(_bracket_slots(cursor, arity + indices)):
            slots = (*lowered, *raised, *following)
            if len(slots) not in (arity, arity + indices):
                continue
            if all(place != "^" for place, _ in slots[arity:]):
                yield Layout(slots[:arity], slots[arity:], powers, brackets)
            # As in x_i^{(t)}, the subscript may be the entry.
            if arity and len(slots) > arity and len(lowered) == indices:
                yield Layout(slots[indices:], slots[:indices], powers, brackets)


def _is_plain_entry(layout: Layout) -> bool:
    """`x(i)` is an entry, and no multiple of `x`."""
    return bool(layout.entry) and all(place == "()" and len(row) == 1 for place, row in layout.entry)


def _has_no_numbered_entry(layout: Layout) -> bool:
    """`x_{2t}` is no entry of `x_2`."""
    slots = layout.arguments + layout.entry
    return not layout.entry or not any(row[0].kind == "numeral" for _, row in slots if row)


def likely(options: list[Layout], fits: Callable[[Layout], bool]) -> list[Layout]:
    """Sets aside the layouts that no author means while another is left."""
    for is_better in (fits, lambda each: not each.raises_numeral, _is_plain_entry, _has_no_numbered_entry):
        if options[1:]:
            options = [each for each in options if is_better(each)] or options
    return options
