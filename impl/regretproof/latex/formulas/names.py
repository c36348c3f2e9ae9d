"""Reads a declared name with its arguments, which its sort tells from powers and factors."""

from collections.abc import Sequence

from regretproof.latex.formulas.arguments import (
    ENTRY_INDICES,
    Layout,
    is_transposition,
    layouts,
    likely,
    script_slots,
)
from regretproof.latex.formulas.atoms import (
    ROUND,
    SQUARE,
    Atom,
    Misfit,
    Row,
    Script,
    inside,
    show,
    texts,
)
from regretproof.latex.formulas.reading import Cursor, Reading, Usage
from regretproof.latex.formulas.symbols import (
    ALIAS,
    Symbol,
    is_upright,
    stem,
    symbols,
    usual_symbol,
    variable_name,
)
from regretproof.latex.formulas.values import ATOM, WHOLE, Value, built, entry, of_sort
from regretproof.latex.tokens import Unread

_SECOND_MEANING = "give the second meaning a name of its own with a `%@ read` line"


def declared_symbol(reading: Reading, atom: Atom) -> Symbol | None:
    """Which declared name the atom is."""
    found = [each for each in symbols(atom) if reading.declares(each.name) and _may_be(reading, each)]
    plain = next((each for each in found if not each.label), None)
    labelled = next((each for each in found if each.label), None)
    word = usual_symbol(atom).label
    if word and word[0].kind != "letter" and not labelled and not reading.declares(word[0].text):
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
        # It is an exponent if it could be one.
        return not all(atom.kind == "numeral" or reading.declares(stem(atom)) for atom in symbol.label)
    if letter in reading.bound or letter in reading.scope.indices:
        advice = f"declare a sequence in place of `{symbol.name}`"
        raise Unread(f"`{symbol.name}` is declared as one name, but `{letter}` varies here", advice)
    return True


def takes_subscript(reading: Reading, name: str) -> bool:
    declared = reading.declared(name)
    return bool(declared and declared.arguments) or reading.variable(name).sort in ENTRY_INDICES


def _has_room(reading: Reading, symbol: Symbol, label: Row) -> bool:
    """Whether the label could be the name's argument, or the index of an entry. No entry has the index 0."""
    declared = reading.declared(symbol.name)
    is_index = all(not atom.is_symbol or reading.declares(symbols(atom)[0].name) for atom in label)
    is_zeroth = texts(label) == ["0"] and not (declared and declared.arguments)
    return is_index and not is_zeroth and takes_subscript(reading, symbol.name)


def _usage(reading: Reading, symbol: Symbol) -> Usage | None:
    usage = reading.attempt.usages.get(symbol.name) or reading.scope.spellings.get(symbol.name)
    is_own = symbol.name not in reading.bound and symbol.spelling[0] != ALIAS
    return usage if is_own and isinstance(usage, Usage) else None


def _record(reading: Reading, symbol: Symbol, layout: tuple[str, ...] | None, written: Row) -> None:
    if symbol.name in reading.bound or symbol.spelling[0] == ALIAS:
        return
    usage = _usage(reading, symbol)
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


def _is_meant(reading: Reading, symbol: Symbol, layout: Layout) -> bool:
    """Whether a superscript may be an argument where no earlier formula shows one."""
    transposes = "T" in layout.raised and (bool(layout.entry) or not reading.declares("T"))
    return not (layout.raises_numeral or transposes or (symbol.name == "e" and layout.raised))


def _chosen(
    reading: Reading, symbol: Symbol, head: Value, sorts: Sequence[str], atom: Atom, cursor: Cursor
) -> Layout | None:
    """None stands for the letter's other name, which ends in `_bare`."""

    def fits(layout: Layout) -> bool:
        slots = zip([*sorts, "nat", "nat"], layout.arguments + layout.entry, strict=False)
        return all(sort not in WHOLE or _looks_whole(reading, row) for sort, (_, row) in slots)

    possible = list(layouts(symbol.scripts, cursor, len(sorts), ENTRY_INDICES.get(head.sort, 0)))
    usage = _usage(reading, symbol)
    if known := usage and usage.layout:
        usual = [
            each
            for each in possible
            if each.places == known and ("T" not in each.raised or reading.declares("T"))
        ]
    else:
        usual = [each for each in possible if _is_meant(reading, symbol, each)]
    usual = likely(usual, fits)
    has_only_powers = all(place == "^" and inside(row, ROUND) is None for place, row in symbol.scripts)
    may_be_bare = sorts and has_only_powers and reading.declares(f"{symbol.name}_bare")
    is_call = usual and usual[0].brackets and (known or (sorts and sorts[0] not in WHOLE))
    if options := [*usual, None] if may_be_bare and not is_call else usual:
        if not options[1:]:
            return options[0]
        advice = f"write the arguments of `{show((atom,))}` with commas, or a product with \\cdot"
        return reading.attempt.choose(
            (atom, tuple(each and each.places for each in options)), options, advice
        )
    shown = show((atom, *(each for each in cursor.rest[:1] if each.text == ROUND)))
    if usage and known and possible:
        reason = f"`{shown}` has its arguments in other places than the earlier `{usage.example}`"
        raise Misfit(reason, f"write them alike, or {_SECOND_MEANING}")
    count = {0: "no argument", 1: "1 argument"}.get(len(sorts), f"{len(sorts)} arguments")
    advice = f"change its `%@ fix` line, or {_SECOND_MEANING}"
    if sorts and has_only_powers and shown == show((atom,)):
        advice = f"if the letter alone is another thing, add `%@ fix {symbol.name}_bare: {head.sort}`"
    raise Misfit(f"`{shown}` does not fit `{symbol.name}`, which is declared with {count}", advice)


def applied(
    reading: Reading, symbol: Symbol, head: Value, sorts: Sequence[str], atom: Atom, cursor: Cursor
) -> tuple[Value, tuple[Script, ...]]:
    """The value, and the scripts that apply to it. `head` has the sort of the result."""
    start = cursor.place
    layout = _chosen(reading, symbol, head, sorts, atom, cursor)
    if layout is None:
        bare = symbol._replace(name=f"{symbol.name}_bare")
        return named(reading, bare, atom, cursor)
    brackets = [cursor.take() for _ in range(layout.brackets)]
    # In f_k(x + y), a subscript is unlikely to be the point at which f is taken.
    takes_point = sorts and sorts[-1] not in WHOLE and any(each.text == ROUND for each in cursor.rest[:1])
    if not brackets and (takes_point or _looks_like_argument(cursor.rest[:1])):
        reason = f"`{show((atom, cursor.rest[0]))}` looks like a call, but has too many arguments"
        raise Misfit(reason, r"declare it with one more argument, or write a product with \cdot")
    _record(reading, symbol, layout.places, (atom, *cursor.row[start : cursor.place]))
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
    if layout.is_entry_first:
        letter = show((atom._replace(scripts=()),))
        advice = f"if so, add `%@ read {letter}_{{#1,#2}} as {symbol.name}[#2][#1 - 1]`"
        raise Unread(f"the first subscript of `{show((atom,))}` may be the entry", advice)
    if layout.entry:
        value = entry(value, [reading.expression(row) for _, row in layout.entry])
    return value, layout.powers + (brackets[-1].scripts if brackets else ())


def _looks_like_argument(row: Row) -> bool:
    """Brackets around a single symbol would be needless in a product."""
    within = inside(row, ROUND, SQUARE) or ()
    if len(within) != 1 or not within[0].is_symbol:
        return False
    return all(place == "_" or inside(row, ROUND) for place, row in usual_symbol(within[0]).scripts)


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
    usage = _usage(reading, symbol)
    known = usage.layout if usage else None
    ways = [[*lowered, *raised] for lowered, raised, powers in script_slots(symbol.scripts) if not powers]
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
    _record(reading, symbol, None, (atom,))
    arguments = [
        of_sort(reading.expression(row), sort, f"an argument of `{symbol.name}`")
        for (_, row), sort in zip(slots, declared.arguments, strict=False)
    ]
    text = f"{head.text}[{', '.join(each.text for each in arguments)}]" if arguments else head.text
    return built(text, head.sort, ATOM, head, *arguments), declared.arguments[len(slots) :]
