"""Reads sequences of symbols from prose, a string, a list or a column of a table."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from regretproof.errors import InputError, file_name
from regretproof.files import read_text
from regretproof.readers.layouts import LONGEST_WORD, Cells, find_cells, is_prose, is_string, kind
from regretproof.tables.columns import Column
from regretproof.tables.rows import check_text, split_rows, without_collecting

MAX_BYTES = 32 * 2**20

_COMMENT = re.compile(r"(?m)^[ \t]*(# (?=.*[A-Za-z]{2})|```).*")  # without a word, # may be a symbol
_FASTA = re.compile(r"\s*(>\w.*\n[A-Za-z*\s-]++)+")
_BRACKETED = re.compile(r"\A(\s*)\[([^][]*)]\s*\Z")  # a list as Python or JSON writes it


@dataclass(frozen=True)
class Data:
    """One sequence, and how it was read."""

    alphabet: list[str]  # sorted; by value if all are numbers
    symbols: list[int]  # places in the alphabet
    name: str = ""
    split: str = "words"  # or "characters"
    joined_lines: int = 0  # How many lines of several symbols were read as one sequence.
    left_out: Sequence[str] = ()


def read_symbols(
    path: str | Path,
    alphabet: str | None = None,
    column: Column | None = None,
    *,
    label: Column | None = None,
    split: str | None = None,
) -> Data:
    """The file's one sequence. `column` is another name for `label`."""
    first, *others = read_sequences([path], alphabet, column if label is None else label, split=split)
    if others:
        raise InputError(f"holds {len(others) + 1} sequences; read them with read_sequences", path)
    return first


def read_sequences(
    paths: Sequence[str | Path],
    alphabet: str | None = None,
    label: Column | None = None,
    *,
    split: str | None = None,
    lines: bool = False,
    group: Column | None = None,
) -> list[Data]:
    """One sequence for each file, FASTA record, line if `lines`, or value of the column `group`.

    They share one alphabet, which may be given as `01` or `rain,sun`. `split` is characters or words.
    """
    if split not in (None, "characters", "words"):
        raise InputError(f"split must be characters or words, not {split!r}")
    if lines and group is not None:
        raise InputError("--lines and --group exclude each other")
    declared = None if alphabet is None else _parse_alphabet(unicodedata.normalize("NFC", alphabet))
    found = []
    for path in paths:
        cells = _read_cells(path, declared, label, group, split, lines)
        unit = split or _unit(cells, declared, path, lines)
        if lines:
            cells.groups = [f"line {line}" for line in cells.lines]
        prefix, place = (f"{file_name(path)}: ", f"in {file_name(path)}, ") if len(paths) > 1 else ("", "")
        for name, (names, joined) in _sequences(cells, unit, declared, path).items():
            title = prefix + name if name else str(file_name(path))
            notes = [place + note for note in cells.left_out]
            found.append((names, Data([], [], title, unit, joined, notes)))
    known = declared or set(chain.from_iterable(names for names, _ in found))
    order = sorted(sorted(known), key=float) if set(map(kind, known)) == {"number"} else sorted(known)
    places = {name: index for index, name in enumerate(order)}
    return [replace(data, alphabet=order, symbols=[places[name] for name in names]) for names, data in found]


@without_collecting()
def _read_cells(
    path: str | Path,
    declared: list[str] | None,
    label: Column | None,
    group: Column | None,
    split: str | None,
    lines: bool,
) -> Cells:
    text = _COMMENT.sub("", unicodedata.normalize("NFC", read_text(path, MAX_BYTES)))
    check_text(text, path)
    if _FASTA.fullmatch(text):
        return _records(text, path)
    may_be_prose = label is None and group is None and all(len(name) == 1 for name in declared or ())
    has_words = split == "characters" and re.search(r"[a-z]{2}\W* \w[^\n]*\s*\Z", text[-1000:])
    if may_be_prose and not _BRACKETED.match(text) and (has_words or is_prose(text)):
        if control := re.search(r"[\0-\x08\x0e-\x1f\x7f-\x9f]", text):
            line = text.count("\n", 0, control.start()) + 1
            raise InputError(f"{control[0]!r} is a character that cannot be printed", path, line)
        numbered = [(n, " ".join(line.split())) for n, line in enumerate(text.split("\n"), 1) if line.strip()]
        return Cells([line for _, line in numbered], [n for n, _ in numbered], "prose")
    rows = split_rows(_BRACKETED.sub(lambda list_: list_[1] + list_[2].replace("'", '"'), text), path)
    if not rows:
        raise InputError("holds no symbols", path)
    cells = find_cells(rows, declared, label, group, path, joined=not lines and not split)
    if "" in cells.texts:
        raise InputError("a symbol is missing", path, cells.lines[cells.texts.index("")])
    return cells


def _records(text: str, file: object) -> Cells:
    """The lines of a FASTA file, grouped by record."""
    texts, lines, groups, names = [], [], [], []
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line.startswith(">"):
            names.append(f"{line[1:].split()[0]} (line {number})")
        elif line:
            texts.append(line)
            lines.append(number)
            groups.append(names[-1])
    if not texts:
        raise InputError("holds no symbols", file)
    return Cells(texts, lines, "records", groups=groups)


def _unit(cells: Cells, declared: list[str] | None, file: object, lines: bool) -> str:
    """What one symbol is: one of the characters, or one of the words and cells."""
    is_one_a_line = lines and len(set(cells.lines)) == len(cells.lines)
    if cells.layout in ("prose", "records") or (is_one_a_line and all(len(n) == 1 for n in declared or ())):
        return "characters"
    return "characters" if _are_strings(cells, declared, file) else "words"


def _sequences(
    cells: Cells, unit: str, declared: list[str] | None, file: object
) -> dict[str, tuple[Sequence[str], int]]:
    """For each group, its symbols and the number of lines that were joined."""
    members: dict[str, list[int]] = {}
    for place, group in enumerate(cells.groups):
        members.setdefault(group, []).append(place)
    if "" in members:
        raise InputError("the name of the row's group is missing", file, cells.lines[members[""][0]])

    def symbols(texts: Sequence[str]) -> Sequence[str]:
        if unit == "words":
            return " ".join(texts).split() if cells.layout == "prose" else texts
        return (
            " ".join(texts) if cells.layout == "prose" and not declared else "".join("".join(texts).split())
        )

    if cells.layout != "prose" or declared:
        for name, cause in _slips(Counter(symbols(cells.texts)), declared):
            place = next(n for n, cell in enumerate(cells.texts) if name in symbols([cell]))
            raise InputError(f"{name[:40]!r} {cause}", file, cells.lines[place])
    parts: dict[str, tuple[Sequence[str], Sequence[int]]] = {
        name: ([cells.texts[n] for n in places], [cells.lines[n] for n in places])
        for name, places in members.items()
    }
    sequences = {}
    for name, (texts, lines) in (parts or {"": (cells.texts, cells.lines)}).items():
        names, count = symbols(texts), len(set(lines))
        sequences[name] = names, count if 1 < count < len(names) else 0
    return sequences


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
    if cells.layout == "column" or is_decimal:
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
        cause = f"{texts[0]!r} may be one symbol or several; pass --split words or --split characters"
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
