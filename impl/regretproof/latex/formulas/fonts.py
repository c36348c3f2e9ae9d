"""Sets letters in a font, in which a run of them may be one word."""

import re
from collections.abc import Sequence

from regretproof.latex.formulas.atoms import Atom, sign
from regretproof.latex.formulas.commands import FONTS

# Before there was a blackboard font, authors drew one letter over another.
_STEP_BACK = re.compile(r" ?(?:(?:\\! ?)+|\\kern ?-0?\.\d+ ?em ?)")


def with_overprints(tokens: list[str]) -> list[str]:
    """`1\\!\\!1` as `\\mathbb{1}`, and `I\\!E` as `\\mathbb{E}`."""
    result: list[str] = []
    for token in tokens:
        start = _stroke(result) if token in ("1", "E", "P", "R", "N") else None
        if start is not None and result[start] == ("1" if token == "1" else "I"):
            result[start:] = [r"\mathbb"]
        result.append(token)
    return result


def _stroke(before: list[str]) -> int | None:
    """Where the letter stands over which the last tokens step back."""
    for start in range(max(len(before) - 12, 0), len(before) - 1):
        if before[start] in ("1", "I") and _STEP_BACK.fullmatch("".join(before[start + 1 :])):
            return start
    return None


def _spells_word(atoms: Sequence[Atom]) -> bool:
    text = "".join(atom.text for atom in atoms)
    return text.isalpha() and (len(text) > 2 or text in ("Pr", "tr", "Tr", "KL"))


def in_font(atoms: Sequence[Atom], font: str) -> list[Atom]:
    """Upright letters in a row are a word. So are bold ones, unless they look like a product `Ax`."""
    is_bold = FONTS[font] == "bf"
    joins = not is_bold or _spells_word(atoms)
    result: list[Atom] = []
    for atom in atoms:
        if atom.kind == "braces":
            atom = atom._replace(parts=(tuple(in_font(atom.parts[0], font)),))
        elif atom.kind in ("letter", "numeral") and not atom.font:
            last = result[-1] if result else sign("")
            is_open = joins and last.is_symbol and last.font == font and not (last.scripts or last.accents)
            if is_open and (last.text + atom.text).isalnum() and not atom.accents:
                result[-1] = last._replace(kind="word", text=last.text + atom.text, scripts=atom.scripts)
                continue
            atom = atom._replace(font="" if font == r"\mathit" and len(atoms) == 1 else font)
        elif is_bold and atom.font and FONTS[atom.font] != "bf":
            # Bold and calligraphic is another name than either, and has no suffix.
            atom = Atom("command", font, ((atom._replace(scripts=()),),), atom.scripts)
        result.append(atom)
    return result
