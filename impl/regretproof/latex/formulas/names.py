"""Reads a declared name with its arguments, which its sort tells from powers and factors."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from regretproof.latex.formulas.atoms import (
    ROUND,
    SQUARE,
    Atom,
    Misfit,
    Row,
    Script,
    inside,
    is_sign,
    show,
    split,
    texts,
)
from regretproof.latex.formulas.reading import Cursor, Reading, Usage
from regretproof.latex.formulas.symbols import ALIAS, Symbol, is_upright, symbols, usual_symbol, variable_name
from regretproof.latex.formulas.values import ATOM, WHOLE, Value, built, entry, of_sort
from regretproof.latex.tokens import Unread

Slot = tuple[str, Row]  # Where an argument stands, as in `Usage.layout`, and its atoms.
_ENTRY_INDICES = {"vec": 1, "mat": 2}
_SECOND_MEANING = "give the second meaning a name of its own with a `%@ read` line"


class Layout(NamedTuple):
    """One way to fill a sort from the scripts and brackets that follow its name."""

    arguments: tuple[Slot, ...]
    entry: tuple[Slot, ...]
    powers: tuple[Script, ...]
    brackets: int

    @property
    def places(self) -> tuple[str, ...]:
        return tuple(place for place, _ in self.arguments)


def declared_symbol(reading: Reading, atom: Atom) -> Symbol | None:
    """Which declared name the atom is."""
    found = [each for each in symbols(atom) if reading.declares(each.name) and _may_be(reading, each)]
    plain = next((each for each in found if not each.label), None)
    labelled = next((each for each in found if each.label), None)
    word = usual_symbol(atom).label
    if word and word[0].kind == "word" and not labelled and not reading.declares(word[0].text):
        return None
    if plain and labelled and not is_upright(labelled.label) and _has_room(reading, plain, labelled.label):
        advice = "rename one of them, and say so in a `%@ read` line"
        raise Unread(f"`{show((atom,))}` may be `{labelled.name}` or an entry of `{plain.name}`", advice)
    return labelled or plain


def _may_be(reading: Reading, symbol: Symbol) -> bool:
    if not symbol.label or is_upright(symbol.label):
        return True
    letter = variable_name(symbol.label) or ""
    if symbol.spelling[-1] == "^":
        words = [atom.text for atom in symbol.label]
        return words[0].isalpha() != (words[0][0] == "\\") and not all(
            reading.declares(each.lstrip("\\")) for each in words
        )
    if letter in reading.bound or letter in reading.scope.indices:
        advice = f"declare a sequence in place of `{symbol.name}`"
        raise Unread(f"`{symbol.name}` is declared as one name, but `{letter}` varies here", advice)
    return True


def _has_room(reading: Reading, symbol: Symbol, label: Row) -> bool:
    declared = reading.declared(symbol.name)
    is_index = all(not atom.is_symbol or reading.declares(symbols(atom)[0].name) for atom in label)
    has_entries = reading.variable(symbol.name).sort in _ENTRY_INDICES and texts(label) != ["0"]
    return is_index and bool(declared and (declared.arguments or has_entries))


def _usage(reading: Reading, name: str) -> Usage | None:
    usage = reading.attempt.usages.get(name) or reading.scope.spellings.get(name)
    return usage if isinstance(usage, Usage) and name not in reading.bound else None


def record(reading: Reading, symbol: Symbol, layout: tuple[str, ...] | None, written: Row) -> None:
    if symbol.name in reading.bound or symbol.spelling[0] == ALIAS:
        return
    usage = _usage(reading, symbol.name)
    if usage and usage.spelling != symbol.spelling:
        reason = f"`{show(written)}` and the earlier `{usage.example}` would both be `{symbol.name}`"
        raise Unread(reason, f"write them alike, or {_SECOND_MEANING}")
    if not usage or (usage.layout is None and layout is not None):
        reading.attempt.usages[symbol.name] = Usage(symbol.spelling, layout, show(written))


def _looks_whole(reading: Reading, row: Row) -> bool:
    """A quick judgement, which only sets layouts aside."""
    for atom in row:
        if atom.is_symbol and (symbol := declared_symbol(reading, atom)):
            if reading.variable(symbol.name).sort not in WHOLE:
                return False
        elif (
            atom.text in (r"\frac", r"\sqrt", "/", r"\top")
            or "." in atom.text
            or (atom.text == ROUND and not _looks_whole(reading, atom.parts[0]))
        ):
            return False
    return True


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


def _script_slots(scripts: Sequence[Script]) -> Iterator[tuple[list[Slot], list[Slot], tuple[Script, ...]]]:
    """Each way to take the scripts: the subscripts, the superscripts that are arguments, and the powers."""
    lower = [row for place, row in scripts if place == "_"]
    upper = [row for place, row in scripts if place == "^"]
    raised: list[Slot] = []
    if upper and upper[0][0].text == ROUND and (within := inside(upper[0][:1], ROUND)) is not None:
        after = upper[0][1:]
        if not after or is_transposition(after) or texts(after) == ["T"]:
            raised = [("^()", item) for item in split(within, ",")]
            upper = [*([after] if after else []), *upper[1:]]
    later: list[Slot] = [("_", item) for row in lower[1:] for item in split(row, ",")]
    for items in subscript_items(lower[0]) if lower else [[]]:
        lowered = [*(("_", item) for item in items), *later]
        yield lowered, raised, tuple(("^", row) for row in upper)
        if upper and not raised and not is_transposition(upper[0]) and not is_sign(upper[0][0], "-"):
            yield (
                lowered,
                [("^", item) for item in split(upper[0], ",")],
                tuple(("^", row) for row in upper[1:]),
            )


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


def _layouts(scripts: Sequence[Script], cursor: Cursor, arity: int, indices: int) -> Iterator[Layout]:
    for lowered, raised, powers in _script_slots(scripts):
        for brackets, following in enumerate(_bracket_slots(cursor, arity + indices)):
            slots = (*lowered, *raised, *following)
            if len(slots) not in (arity, arity + indices):
                continue
            if all(place != "^" for place, _ in slots[arity:]):
                yield Layout(slots[:arity], slots[arity:], powers, brackets)
            if arity and len(slots) > arity and len(lowered) == indices:
                yield Layout(slots[indices:], slots[:indices], powers, brackets)


def _likely(reading: Reading, layouts: list[Layout], sorts: Sequence[str], is_known: bool) -> list[Layout]:
    """Sets aside the layouts that no author means while another fits."""

    def fitting(layout: Layout) -> bool:
        slots = zip([*sorts, "nat", "nat"], layout.arguments + layout.entry, strict=False)
        return all(sort not in WHOLE or _looks_whole(reading, row) for sort, (_, row) in slots)

    def raises_numeral(layout: Layout) -> bool:
        raised = ["".join(texts(row)) for place, row in layout.arguments if place == "^"]
        return any(text.isdigit() and text not in ("0", "1") for text in raised)

    def is_plain_entry(layout: Layout) -> bool:
        return bool(layout.entry) and all(place == "()" and len(row) == 1 for place, row in layout.entry)

    def splits_numeral(layout: Layout) -> bool:
        return bool(layout.entry) and any(
            row[0].kind == "numeral" for _, row in layout.arguments + layout.entry if row
        )

    def raises_t(layout: Layout) -> bool:
        """As in `g_t^T`, where the T transposes."""
        is_raised = any(place == "^" and texts(row) == ["T"] for place, row in layout.arguments)
        return is_raised and (not reading.declares("T") or (bool(layout.entry) and not is_known))

    layouts = [each for each in layouts if (is_known or not raises_numeral(each)) and not raises_t(each)]
    for is_better in (
        fitting,
        lambda each: not raises_numeral(each),
        is_plain_entry,
        lambda each: not splits_numeral(each),
    ):
        if layouts[1:]:
            layouts = [each for each in layouts if is_better(each)] or layouts
    return layouts


def _chosen(
    reading: Reading, symbol: Symbol, head: Value, sorts: Sequence[str], written: Row, cursor: Cursor
) -> Layout | None:
    """None stands for the letter's other name, which ends in `_bare`."""
    layouts = list(_layouts(symbol.scripts, cursor, len(sorts), _ENTRY_INDICES.get(head.sort, 0)))
    usage = _usage(reading, symbol.name) if symbol.spelling[0] != ALIAS else None
    known = usage.layout if usage else None
    usual = [each for each in layouts if known in (None, each.places)]
    if symbol.name == "e" and known is None:
        usual = [each for each in usual if "^" not in each.places]  # It may be the exponential.
    may_be_bare = bool(sorts) and reading.declares(f"{symbol.name}_bare")
    may_be_bare &= all(place == "^" and inside(row, ROUND) is None for place, row in symbol.scripts)
    options: list[Layout | None] = [*_likely(reading, usual, sorts, known is not None)]
    if may_be_bare and not (options and options[0] and options[0].brackets and sorts[0] not in WHOLE):
        options = [*options, None] if known is None or not options or "^" in known else options
    if options:
        advice = f"write the arguments of `{show(written)}` with commas, or a product with \\cdot"
        question = (written, tuple(each and each.places for each in options))
        return reading.attempt.choose(question, options, advice)
    shown = show(written + tuple(atom for atom in cursor.rest[:1] if atom.text == ROUND))
    if usage and layouts and not usual:
        reason = f"`{shown}` places its arguments otherwise than the earlier `{usage.example}`"
        raise Misfit(reason, f"write them alike, or {_SECOND_MEANING}")
    count = {0: "no argument", 1: "1 argument"}.get(len(sorts), f"{len(sorts)} arguments")
    advice = f"change its sort, or {_SECOND_MEANING}"
    if sorts and not symbol.scripts:
        advice = f"if the letter alone is another thing, add `%@ fix {symbol.name}_bare: {head.sort}`"
    raise Misfit(f"`{shown}` does not fit `{symbol.name}`, which takes {count}", advice)


def applied(
    reading: Reading, symbol: Symbol, head: Value, sorts: Sequence[str], atom: Atom, cursor: Cursor
) -> tuple[Value, tuple[Script, ...]]:
    """The value, and the scripts that apply to it. `head` has the sort of the result."""
    start = cursor.place
    layout = _chosen(reading, symbol, head, sorts, (atom,), cursor)
    if layout is None:
        bare = symbol._replace(name=f"{symbol.name}_bare")
        record(reading, bare, None, (atom,))
        return named(reading, bare, atom, cursor)
    brackets = [cursor.take() for _ in range(layout.brackets)]
    record(reading, symbol, layout.places, (atom, *cursor.row[start : cursor.place]))
    if brackets and layout.powers:
        _refuse_iterate(atom, layout.powers[0][1], head.sort == sorts[-1] if sorts else False)
    arguments = [
        of_sort(
            reading.condition(row) if sort == "bool" else reading.expression(row),
            sort,
            f"an argument of `{symbol.name}`",
        )
        for (_, row), sort in zip(layout.arguments, sorts, strict=True)
    ]
    value = head
    if arguments:
        text = f"{head.text}({', '.join(each.text for each in arguments)})"
        value = built(text, head.sort, ATOM, head, *arguments)
    if (
        layout.entry[1:]
        and layout.powers
        and (texts(layout.powers[0][1]) != ["2"] or atom.scripts[0][0] == "^")
    ):
        raise Unread(f"`{show((atom,))}` may be a power of an entry or an entry of a power", "add brackets")
    if layout.entry:
        value = entry(value, [reading.expression(row) for _, row in layout.entry])
    return value, layout.powers + (brackets[-1].scripts if brackets else ())


def _refuse_iterate(atom: Atom, exponent: Row, maps_to_itself: bool) -> None:
    if is_transposition(exponent) or (len(exponent) == 1 and exponent[0].kind == "numeral"):
        return
    if maps_to_itself or texts(exponent) == ["-", "1"]:
        advice = "put the exponent after the brackets, or name the function with a `%@ read` line"
        raise Unread(f"`{show((atom,))}` may be an inverse or an iterate", advice)


def named(reading: Reading, symbol: Symbol, atom: Atom, cursor: Cursor) -> tuple[Value, tuple[Script, ...]]:
    declared = reading.declared(symbol.name)
    assert declared
    return applied(reading, symbol, reading.variable(symbol.name), declared.arguments, atom, cursor)


def partial(reading: Reading, atom: Atom) -> tuple[Value, tuple[str, ...]] | None:
    """A function whose scripts leave it short of arguments, as `f[t]`, with the sorts of those."""
    symbol = declared_symbol(reading, atom) if atom.is_symbol else None
    declared = reading.declared(symbol.name) if symbol else None
    if not symbol or not declared:
        return None
    usage = _usage(reading, symbol.name)
    known = usage.layout if usage and symbol.spelling[0] != ALIAS else None
    ways = [[*lowered, *raised] for lowered, raised, powers in _script_slots(symbol.scripts) if not powers]
    if not ways or any(len(slots) == len(declared.arguments) for slots in ways):
        return None
    slots, head = ways[0], reading.variable(symbol.name)
    places = tuple(place for place, _ in slots)
    if len(slots) > len(declared.arguments) or (known and known[: len(slots)] != places):
        return None
    if not (known and "^" in known) and any(
        place == "^" and row[0].kind == "numeral" for place, row in slots
    ):
        return None
    record(reading, symbol, None, (atom,))
    arguments = [
        of_sort(reading.expression(row), sort, f"an argument of `{symbol.name}`")
        for (_, row), sort in zip(slots, declared.arguments, strict=False)
    ]
    text = f"{head.text}[{', '.join(each.text for each in arguments)}]" if arguments else head.text
    return built(text, head.sort, ATOM, head, *arguments), declared.arguments[len(slots) :]
