"""A formula as the page shows it: rows of atoms, before any of them has a meaning."""

from collections.abc import Container, Iterator
from typing import Literal, NamedTuple

from regretproof.latex.formulas.commands import CLOSING, INFIX, LARGE
from regretproof.latex.tokens import Unread

Row = tuple["Atom", ...]
Script = tuple[str, Row]  # "_" or "^", and what stands there
Kind = Literal[
    "letter", "word", "numeral", "sign",
    "brackets",  # the text is the opening and the closing one, as in "[ )"
    "braces",  # plain braces that would change the meaning if they were brackets
    "command",  # with its arguments as parts
    "either",  # a whole row whose bars pair in several ways, which are its parts
    "hole", "pattern",  # `#1` in a `%@ read` line; a match, whose text is the meaning
]  # fmt: skip

MAX_NESTING = 60
TOO_DEEP = f"it is nested more than the limit of {MAX_NESTING} deep"


class Misfit(Unread):
    """A reading that makes no sense. It casts no doubt on another reading of the same text."""


class Atom(NamedTuple):
    kind: Kind
    text: str
    parts: tuple[Row, ...] = ()
    scripts: tuple[Script, ...] = ()
    font: str = ""
    accents: tuple[str, ...] = ()
    side: str = ""  # Of a bar: "left", "right" or "middle", if the source says.
    apart: bool = False  # Whether a wide space stands before it.

    @property
    def is_symbol(self) -> bool:
        return self.kind in ("letter", "word")

    @property
    def powers(self) -> tuple[Script, ...]:
        return tuple(script for script in self.scripts if script[0] == "^")

    def script(self, place: str) -> Row | None:
        """Its one subscript or superscript."""
        found = [row for at, row in self.scripts if at == place]
        if found[1:]:
            raise Unread(f"`{show((self,))}` has two scripts in one place")
        return found[0] if found else None


def sign(text: str) -> Atom:
    return Atom("sign", text)


def is_sign(atom: Atom, texts: Container[str]) -> bool:
    return atom.kind in ("sign", "word") and atom.text in texts


def texts(row: Row) -> list[str]:
    """For comparing a row with plain signs and letters. An atom with more to it matches nothing."""
    return ["" if atom.parts or atom.scripts or atom.accents else atom.text for atom in row]


def is_numeral(row: Row) -> bool:
    return len(row) == 1 and texts(row)[0].isdigit()


def inside(row: Row, *brackets: str) -> Row | None:
    """What the row holds, if all of it is one pair of these brackets."""
    if len(row) == 1 and row[0].kind == "brackets" and row[0].text in brackets and not row[0].scripts:
        return row[0].parts[0]
    return None


def split(row: Row, *signs: str) -> list[Row]:
    cuts = [place for place, atom in enumerate(row) if is_sign(atom, signs) and not atom.scripts]
    return [row[start + 1 : end] for start, end in zip([-1, *cuts], [*cuts, len(row)], strict=True)]


def is_large(atom: Atom) -> bool:
    """Whether it is an operator, such as a sum or a `\\max_i`, that reaches over what follows."""
    if atom.kind == "word":
        return atom.text in ("min", "max", "sup", "inf", "argmin", "argmax") and bool(atom.scripts)
    return is_sign(atom, LARGE)


def ends_operand(atom: Atom) -> bool:
    return not (is_sign(atom, INFIX) or is_large(atom))


def rows_within(atom: Atom) -> Iterator[Row]:
    yield from atom.parts
    yield from (row for _, row in atom.scripts)


def every_atom(row: Row) -> Iterator[Atom]:
    for atom in row:
        yield atom
        for each in rows_within(atom):
            yield from every_atom(each)


def _shown(atom: Atom) -> str:
    parts = [_joined(part) for part in atom.parts]
    match atom.kind:
        case "brackets":
            opening, closing = atom.text.split()
            text = " ".join([opening, *parts, closing]) if opening[1:2].isalpha() else ""
            text = text or opening + parts[0] + closing
        case "either":
            text = parts[0]
        case "braces" | "command":
            text = atom.text + "".join(f"{{{part}}}" for part in parts if part)
        case "word" if not atom.font:
            text = f"\\{atom.text}"
        case _:
            text = f"{atom.font}{{{atom.text}}}" if atom.font.startswith("\\") else atom.text
    for accent in atom.accents:
        text = f"{accent}{{{text}}}"
    for place, row in atom.scripts:
        script = _joined(row)
        text += place + (script if len(script) == 1 else f"{{{script}}}")
    return text


def _joined(row: Row) -> str:
    return " ".join(map(_shown, row)).replace(" ,", ",").replace(" (", "(")


def show(row: Row) -> str:
    """The row as LaTeX, for a message."""
    text = _joined(row)
    return text if len(text) <= 60 else f"{text[:57]}..."


ROUND, SQUARE, CURLY = (f"{opening} {CLOSING[opening]}" for opening in ("(", "[", r"\{"))
GROUPING = (ROUND, SQUARE, CURLY)
ABS, NORM = "| |", r"\| \|"
