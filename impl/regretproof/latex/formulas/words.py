"""Joins italic letters into a word, where they cannot be a product."""

from collections.abc import Collection

from regretproof.latex.formulas.atoms import Atom, Row, every_atom
from regretproof.latex.formulas.commands import LETTERS
from regretproof.latex.scope import Scope

ITALIC_WORDS = ("exp", "log", "ln", "min", "max", "sup", "inf", "sin", "cos", "det", "Pr", "Var")
_GREEK = {"lam", *(letter[1:] for letter in LETTERS)}
_BUILT_IN_LETTERS = ("e", "E", "P", "I", "d")


def with_words(row: Row, scope: Scope) -> Row:
    """`log x` and `Regret_T`, if the word is known and one of its letters is not."""
    letters = {atom.text for atom in every_atom(row) if atom.kind == "letter"}
    names = {name.partition("_")[0] for name in (*scope.names, *scope.unread)}
    words = {
        word for word in (*ITALIC_WORDS, "Cov", *names) if word[1:] and letters.issuperset(word)
    } - _GREEK
    if not words:
        return row
    # A letter that also stands outside the words may be the variable of a sum or an integral.
    known = {*names, *_BUILT_IN_LETTERS, *(atom.text for atom in every_atom(_joined(row, words)))}
    return _joined(row, {word for word in words if not known.issuperset(word)})


def _word_at(row: Row, start: int, words: Collection[str]) -> str:
    found = letters = ""
    for atom in row[start : start + 20]:
        if (
            atom.kind != "letter"
            or atom.font
            or atom.accents
            or len(atom.text) > 1
            or (letters and atom.apart)
        ):
            break
        letters += atom.text
        found = letters if letters in words else found
        if atom.scripts:
            break
    return found


def _joined(row: Row, words: Collection[str]) -> Row:
    result: list[Atom] = []
    place = 0
    while place < len(row):
        atom, word = row[place], _word_at(row, place, words)
        if word:
            atom = atom._replace(
                kind="word", text=word, font=r"\mathrm", scripts=row[place + len(word) - 1].scripts
            )
        if atom.parts or atom.scripts:
            scripts = tuple((at, _joined(script, words)) for at, script in atom.scripts)
            atom = atom._replace(parts=tuple(_joined(part, words) for part in atom.parts), scripts=scripts)
        result.append(atom)
        place += len(word) or 1
    return tuple(result)
