"""Pairs the brackets and bars of a row, and takes out the plain braces that change nothing."""

from collections.abc import Iterator, Sequence

from regretproof.latex.formulas.atoms import (
    ABS,
    MAX_NESTING,
    NORM,
    TOO_DEEP,
    Atom,
    Misfit,
    Row,
    ends_operand,
    every_atom,
    inside,
    is_large,
    is_sign,
    split,
)
from regretproof.latex.formulas.commands import CLOSING, INFIX, RELATIONS
from regretproof.latex.scope import MAX_READINGS
from regretproof.latex.tokens import Unread

_BARS = ("|", r"\|")
_CLOSERS = frozenset(CLOSING.values())
_INTERVALS = (("(", "]"), ("[", ")"))
_SEPARATORS = frozenset({*RELATIONS, ",", ";", ":", "&", "\\\\"})
_LOOSE = _SEPARATORS | {"+", "-", r"\pm", r"\mp"}
_MAX_TRIES = 20_000
_TOO_MANY_WAYS = ("its bars pair in too many ways", r"write \lvert and \rvert, or \lVert and \rVert")


def paired(atoms: Sequence[Atom]) -> Row:
    stack: list[tuple[Atom, list[Atom]]] = []
    row: list[Atom] = []
    for atom in _without_braces(atoms):
        if is_sign(atom, CLOSING):
            if atom.scripts or len(stack) >= MAX_NESTING:
                raise Unread(f"a script follows `{atom.text}`" if atom.scripts else TOO_DEEP)
            stack.append((atom, row))
            row = []
        elif is_sign(atom, _CLOSERS):
            if not stack:
                raise Misfit(f"`{atom.text}` closes no bracket")
            opening, outer = stack.pop()
            if CLOSING[opening.text] != atom.text and (opening.text, atom.text) not in _INTERVALS:
                raise Misfit(f"`{opening.text}` is closed by `{atom.text}`")
            outer.append(_bracketed(opening, _with_bars(row), atom))
            row = outer
        else:
            row.append(atom)
    if stack:
        raise Misfit(f"`{stack[-1][0].text}` is never closed")
    return _with_bars(row)


def _bracketed(opening: Atom, row: Row, closing: Atom) -> Atom:
    text = f"{opening.text} {closing.text}"
    if text == ABS and (doubled := inside(row, ABS)) is not None:
        text, row = NORM, doubled
    return Atom("brackets", text, (row,), closing.scripts, apart=opening.apart)


def _without_braces(atoms: Sequence[Atom]) -> Iterator[Atom]:
    """Braces stay where a reader of the source and a reader of the page would disagree."""
    for place, atom in enumerate(atoms):
        if atom.kind != "braces" or atom.side:
            yield atom
            continue
        row = tuple(_without_braces(atom.parts[0]))
        try:
            grouped = paired(row)
        except Misfit:
            is_needless = True
        else:
            is_needless = _are_needless(
                grouped, atom, atoms[max(place - 1, 0) : place], atoms[place + 1 : place + 2]
            )
            row = row if is_needless and grouped and grouped[0].kind == "either" else grouped
        if not is_needless:
            yield atom._replace(parts=(row,), side="kept")
        elif row:
            row = (row[0]._replace(apart=atom.apart), *row[1:])
            yield from (*row[:-1], row[-1]._replace(scripts=row[-1].scripts + atom.scripts))


def _are_needless(row: Row, braces: Atom, before: Sequence[Atom], after: Sequence[Atom]) -> bool:
    row = row[0].parts[0] if row and row[0].kind == "either" else row
    if len(row) == 1:
        return True
    if braces.scripts:
        head = [atom for atom in row[:-1] if atom.text != r"\nabla"]
        return len(head) == 1 and head[0].is_symbol and row[-1].kind == "brackets"
    if not any(is_sign(atom, _LOOSE) for atom in row):
        return True
    if before and is_large(before[0]) and _runs_to_end(before[0], row):
        before = ()
    starts = all(is_sign(atom, {*_SEPARATORS, *CLOSING, "+"}) or atom.text in _BARS for atom in before)
    ends = all(is_sign(atom, {*_LOOSE, *_CLOSERS}) or atom.text in _BARS for atom in after)
    return starts and ends


def _runs_to_end(operator: Atom, row: Row) -> bool:
    """Whether the last term shows the operator's letter, so that the operator takes it without the braces."""
    letters = {
        atom.text for _, script in operator.scripts[:1] for atom in script[:1] if atom.kind == "letter"
    }
    last = split(row, "+", "-")[-1]
    has_operator = any(map(is_large, every_atom(row)))
    return not has_operator and any(atom.text in letters for atom in every_atom(last))


def _with_bars(row: Sequence[Atom]) -> Row:
    """A bar that cannot be paired is left as it is, since it may part two things, as in `p(x|y)`."""
    bars = [place for place, atom in enumerate(row) if is_sign(atom, _BARS)]
    if not bars:
        return tuple(row)
    # A slip such as \lVert x \lVert prints as it should.
    unsided = [atom._replace(side="") if atom.side in ("left", "right") else atom for atom in row]
    for atoms, spare in ((row, 0), (unsided, 0), (row, 1), (row, 2)):
        if ways := _pairings(atoms, bars, spare):
            rows = tuple(_grouped(row, dict(zip(bars, way, strict=True))) for way in ways)
            if rows[1:] and any(atom.kind == "either" for atom in every_atom(rows[0])):
                raise Unread(*_TOO_MANY_WAYS)
            return (Atom("either", "", rows),) if rows[1:] else rows[0]
    return tuple(row)


def _pairings(row: Sequence[Atom], bars: list[int], spare: int) -> list[tuple[str, ...]]:
    """Each way to give the bars their sides, with this many unpaired beside those that say that they are."""
    ways: list[tuple[str, ...]] = []
    tries: list[tuple[tuple[str, ...], tuple[str, ...], int]] = [((), (), spare)]
    for _ in range(_MAX_TRIES):
        if not tries or len(ways) > MAX_READINGS:
            break
        sides, unclosed, left = tries.pop()
        if len(sides) == len(bars):
            ways += [] if unclosed or left else [sides]
            continue
        place = bars[len(sides)]
        bar, after = row[place], row[place + 1 : place + 2]
        if sides and bars[len(sides) - 1] == place - 1:
            follows_operand = sides[-1] == "right"
        else:
            follows_operand = place > 0 and ends_operand(row[place - 1])
        # In |a| - 2|b|, nobody means the second bar to open |-2|.
        signs = INFIX if follows_operand and unclosed and not bar.side else INFIX - {"-"}
        precedes_operand = bool(after) and not bar.scripts and not is_sign(after[0], signs)
        if bar.side == "middle" or (left and place > 0 and after and not bar.scripts):
            tries.append(((*sides, "middle"), unclosed, left - (bar.side != "middle")))
        if bar.side in ("", "left") and precedes_operand and len(unclosed) < MAX_NESTING:
            tries.append(((*sides, "left"), (*unclosed, bar.text), left))
        if bar.side in ("", "right") and follows_operand and unclosed[-1:] == (bar.text,):
            tries.append(((*sides, "right"), unclosed[:-1], left))
    if tries or len(ways) > MAX_READINGS:
        raise Unread(*_TOO_MANY_WAYS)
    return ways


def _grouped(row: Sequence[Atom], sides: dict[int, str]) -> Row:
    stack: list[list[Atom]] = [[]]
    for place, atom in enumerate(row):
        if sides.get(place) == "left":
            stack.append([atom])
        elif sides.get(place) == "right":
            opening, *within = stack.pop()
            stack[-1].append(_bracketed(opening, tuple(within), atom))
        else:
            stack[-1].append(atom)
    return tuple(stack[0])
