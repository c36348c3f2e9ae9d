"""Sets letters in a font, in which a run of them may be one word."""

from collections.abc import Sequence

from regretproof.latex.formulas.atoms import Atom, sign
from regretproof.latex.formulas.commands import FONTS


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
