"""Reads a sequence of symbols from a bare string, a list, or a column of a table."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from regretproof.errors import InputError
from regretproof.files import read_text
from regretproof.inductors.automata.cells import LONGEST_WORD, Cells, is_string, kind, symbol_cells
from regretproof.tables import split_rows

MAX_BYTES = 32 * 2**20

_COMMENT = re.compile(r"(?m)^[ \t]*(# (?=.*[A-Za-z]{2})|```).*")  # without a word, # may be a symbol
_FASTA_TITLE = re.compile(r"\A>\w.*(?=\n[A-Za-z\s]+\Z)")
_BRACKETED = re.compile(r"\A(\s*)\[([^][]*)]\s*\Z")  # a list as Python or JSON writes it


@dataclass(frozen=True)
class Data:
    alphabet: list[str]  # sorted; by value if all are numbers
    symbols: list[int]  # places in the alphabet


def read_symbols(path: str | Path, alphabet: str | None = None, column: str | None = None) -> Data:
    """`alphabet` lists the symbols, as `01` or `rain,sun`. `column` is a name or a number from 1."""
    declared = None if alphabet is None else _parse_alphabet(unicodedata.normalize("NFC", alphabet))
    text = unicodedata.normalize("NFC", read_text(path, MAX_BYTES))
    text = _FASTA_TITLE.sub("", _COMMENT.sub("", text))
    rows = split_rows(_BRACKETED.sub(lambda list_: list_[1] + list_[2].replace("'", '"'), text), path)
    if not rows:
        raise InputError("holds no symbols", path)
    cells = symbol_cells(rows, declared, None if column is None else str(column), path)
    if "" in cells.texts:
        raise InputError("a symbol is missing", path, cells.lines[cells.texts.index("")])
    by_character = _are_strings(cells, declared, path)
    names = "".join("".join(cells.texts).split()) if by_character else cells.texts
    counts = Counter(names)
    for name, cause in _slips(counts, declared):
        place = next(n for n, cell in enumerate(cells.texts) if name in (cell if by_character else [cell]))
        raise InputError(f"{name[:40]!r} {cause}", path, cells.lines[place])
    known = declared or list(counts)
    order = sorted(known, key=float) if set(map(kind, known)) == {"number"} else sorted(known)
    places = {name: place for place, name in enumerate(order)}
    return Data(order, [places[name] for name in names])


def _parse_alphabet(text: str) -> list[str]:
    """Commas divide the symbols, or else spaces; with neither, each character is one."""
    if "," in text:
        names = [name.strip() for name in text.split(",") if name.strip()]
    else:
        names = text.split() if len(text.split()) > 1 else list(text.strip())
    if not names or len(set(names)) < len(names):
        raise InputError(f"the alphabet must list each symbol once, as 01 or rain,sun; not {text!r}")
    return names


def _are_strings(cells: Cells, declared: list[str] | None, file: object) -> bool:
    """Whether each character is a symbol, and not each cell."""
    texts, distinct = cells.texts, set(cells.texts)
    longest = max(distinct, key=lambda text: (len(text), text))
    if len(longest) == 1 or any(len(name) > 1 for name in declared or ()):
        return False
    if declared:  # a stray word among single characters is reported whole
        return 2 * sum(len(text) == 1 for text in texts) <= len(texts)
    is_decimal = "." in longest and kind(longest) == "number"
    if len(texts) == 1 or (is_string(longest) and not is_decimal):
        return True
    if cells.are_a_column or is_decimal:
        return False
    characters = "".join(sorted(set("".join(distinct))))
    is_wrapped = all(len(text) == len(longest) for text in texts[:-1])
    is_new_each_time = len(distinct) == len(texts)
    is_long = len(longest) > LONGEST_WORD and " " not in longest
    if is_new_each_time and (is_long or (is_wrapped and len(longest) >= 3 * len(characters))):
        return True
    has_leading_zero = any(re.fullmatch("0[0-9]+", text) for text in distinct)
    if has_leading_zero and len(longest) > 2 and not set(characters) & set("23456789"):
        return True
    are_words = characters.isalpha() and not is_new_each_time and len(distinct) < len(characters)
    may_be_lines = is_wrapped or (is_new_each_time and len(longest) >= max(4, 2 * len(set(longest))))
    if has_leading_zero or (may_be_lines and characters.isalnum() and not are_words):
        by_cell = f"--alphabet {','.join(sorted(distinct))}" if 1 < len(distinct) <= 8 else "--column 1"
        cause = f"{texts[0]!r} may be one symbol or several; pass {by_cell} or --alphabet {characters}"
        raise InputError(cause, file, cells.lines[0])
    return False


def _slips(counts: Counter[str], declared: list[str] | None) -> Iterator[tuple[str, str]]:
    """The symbols that are probably not meant, in order of first appearance, each with its cause."""
    if declared is not None:
        cause = f"is not in the alphabet {','.join(declared)}"
        yield from ((name, cause) for name in counts if name not in declared)
        return
    kinds: Counter[str] = Counter()
    for name, count in counts.items():
        kinds[kind(name)] += count
    usual, remedy = kinds.most_common(1)[0][0], "if it is meant, list the symbols with --alphabet"
    alike = {usual, "letter"} if usual == "word" else {usual}  # "a" is a word too
    spellings: dict[object, str] = {}
    for name in counts:
        twin = spellings.setdefault(_meaning(name), name)
        if not name.isprintable():
            yield name, "holds a character that cannot be printed"
        elif kind(name) not in alike:
            yield name, f"is not a symbol like the others; {remedy}"
        elif twin != name:
            yield name, f"is another spelling of {twin!r}; {remedy}"


def _meaning(name: str) -> float | str:
    """The same for 1 and 1.0, and for Sun, sun and sun with a full stop."""
    if kind(name) == "number":
        return float(name)
    return unicodedata.normalize("NFKC", name).casefold().rstrip("." if kind(name) == "word" else "")
