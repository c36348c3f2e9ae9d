"""Splits .thm text into blocks of logical lines."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from regretproof.errors import InputError
from regretproof.files import read_text
from regretproof.language import signs, twins
from regretproof.language.folders import MAX_FILE_BYTES, is_from_latex
from regretproof.language.limits import MAX_NAMES

MAX_LINE_LENGTH = 50_000
SUMMARY = '"'
LINKS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq", "=": "eq"}
STEPS = ("have", "show", "calc", "use", *LINKS)
DECLARATIONS = ("fix", "assume", "let", "rec", "include")
_COMMENT = "#"

_HEADERS = ("theorem", "erratum", "proof", "theory", "def")
_OTHER_HEADERS = ("lemma", "corollary", "proposition", "claim")
_KEYWORD = re.compile(r"[<>=!]=?|\w+|")
_NAME_AND_TAGS = re.compile(r"\w[\w.-]*\s*(\[\s*\w+\s*(,\s*\w+\s*)*\]\s*)?:")
_EQUATION = re.compile(r"(theory|include|def)\s*[(\[].*=", re.I | re.S)  # of a `rec` that has such a name
_BRACKET = re.compile(r"[][()]")
_ONE_LINE_SUMMARY = re.compile(r"""["“'](.*?)["”'][\s\u200b-\u200f\u2060\ufeff]*(?:#.*)?""")
_HEADER_ROW = re.compile(r"\s*(theorem|erratum|theory)\s+\w[\w.-]*\s*(\[.*\]\s*)?:\s*(#.*)?", re.I)
_CODE_ROW = re.compile(r"\s*(fix\s.*:|(assume|show|have)\s.*[<>=≤≥≠(]|calc\s)", re.I)
_COMMENTED_HEADER = re.compile(r"\s*#+\s*(theorem|erratum|theory)\s+[^\W\d][\w.-]*\s*(\[.*\]\s*)?:\s*(#.*)?")
_Rows = Iterator[tuple[int, str]]


@dataclass(frozen=True)
class Line:
    """A logical line, with its line breaks. `keyword` is its first word in lower case, or SUMMARY."""

    file: Path
    number: int
    indent: int
    keyword: str
    text: str

    @property
    def rest(self) -> str:
        return self.text[len(self.keyword) :].strip()

    def seen_from(self, other: "Line") -> str:
        """Its place, for a message about the other line."""
        return f"line {self.number}" if self.file == other.file else f"{self.file}:{self.number}"

    def error(self, cause: str, offset: int = 0) -> InputError:
        return InputError(cause, self.file, self.number + offset)


@dataclass
class Block:
    """A header and the lines under it. A `def` is a header with no lines."""

    header: Line
    lines: list[Line] = field(default_factory=list)
    defs: Mapping[str, "Block"] = field(default_factory=dict)  # those above it in its file
    twin_sort: str | None = None  # the sort for which it restates a block about `vec`

    @property
    def is_entry(self) -> bool:
        return self.header.keyword in ("theorem", "erratum")

    @property
    def name(self) -> str:
        name = re.split(r"[\s\[:(=]", self.header.rest)[0]
        return signs.folded(name) if self.header.keyword == "def" else name

    @property
    def tags(self) -> tuple[str, ...]:
        return tuple(re.findall(r"\w+", self.header.rest.partition("[")[2].lower()))

    @property
    def text(self) -> str:
        return "".join(f"{' ' * line.indent}{line.text}\n" for line in (self.header, *self.lines))


def _code(row: str) -> str:
    return signs.plain_signs(row.partition("#")[0]).expandtabs(4)


def _summary(first: str, rows: _Rows, is_indented: bool) -> str | None:
    """The quoted text that starts here, or None if it is left open. Triple quotes may span rows."""
    quote = first[:3]
    if quote not in ('"""', "'''"):
        summary = _ONE_LINE_SUMMARY.fullmatch(first)
        return summary[1] if summary else None
    parts = [first[3:]]
    while quote not in parts[-1] and (row := next(rows, None)):
        parts.append(row[1])
    # Text after the closing quotes shows that they open another summary, and that this one was left open.
    text, closing, after = "\n".join(parts).partition(quote)
    if not closing or _code(after).strip(quote[0] + " ") or (parts[1:] and quote in after):
        return None
    # As in Python, quotes that stand alone in the margin put the theorems between them aside.
    is_set_aside = not is_indented and first.strip() == parts[-1].rstrip() == quote
    holds_theorem = any(map(_HEADER_ROW.fullmatch, parts[1:])) and any(map(_CODE_ROW.match, parts[1:]))
    return None if holds_theorem and not is_set_aside else text


def _continued(first: str, number: int, rows: _Rows, file: Path) -> str:
    """The code of a row, and of those after it until its brackets are closed."""
    parts, depth, length = [first], 0, 0
    while True:
        code, here = parts[-1], number + len(parts) - 1
        length += len(code) + 1
        if length > MAX_LINE_LENGTH:
            cause = f"this line is longer than the limit of {MAX_LINE_LENGTH:,} characters"
            raise InputError(f"{cause}, or a bracket on it is never closed" if depth else cause, file, number)
        if sign := signs.invisible(code):
            raise InputError(f"this line holds the invisible {signs.described(sign)}: delete it", file, here)
        for bracket in _BRACKET.findall(code):
            depth += 1 if bracket in "([" else -1
            if depth < 0:
                raise InputError("a closing bracket has no partner", file, here)
        if not depth:
            return "\n".join(parts).strip()
        if (row := next(rows, None)) is None:
            raise InputError("a bracket on this line is never closed", file, number)
        parts.append(_code(row[1]))


def _rows(text: str, file: Path) -> _Rows:
    for number, row in enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1):
        if found := signs.HIDDEN_LINE.search(row.partition("#")[2]):
            cause = f"this comment holds {signs.described(found[1])}, which ends a line only in some editors"
            raise InputError(f"{cause}: start a new line there, or delete it", file, number)
        yield number, row


def _logical_lines(text: str, file: Path) -> Iterator[Line]:
    rows = _rows(text, file)
    for number, row in rows:
        code = _code(row)
        if _COMMENTED_HEADER.fullmatch(row):
            yield Line(file, number, row.expandtabs(4).index("#"), _COMMENT, row.strip())
        if not code.strip():
            continue
        indent = len(code) - len(code.lstrip())
        if code[indent] in "\"“'":
            summary = _summary(row[row.index(code[indent]) :], rows, indent > 0)
            if summary is None:
                raise InputError("this summary is left open: end it with its closing quotes", file, number)
            yield Line(file, number, indent, SUMMARY, SUMMARY + " ".join(summary.split()))
            continue
        code = _continued(code, number, rows, file)
        if not code.isascii():
            if signs.STACKED_POWER.search(code):
                raise InputError("a power of a power needs brackets, as in (x²)**3", file, number)
            code = signs.plain_powers(code)
        keyword = "" if _EQUATION.match(code) else _KEYWORD.findall(code[:40])[0].lower()
        yield Line(file, number, indent, keyword, code)


def refuse_look_alikes(lines: Iterable[Line]) -> None:
    """Python reads ϵ and ε as one name, and their author may mean two."""
    code = [line for line in lines if line.keyword != SUMMARY]
    if all(line.text.isascii() for line in code):
        return
    spellings: dict[str, str] = {}
    for line in code:
        for name in re.findall(signs.NAME, unicodedata.normalize("NFC", line.text)):
            other = spellings.setdefault(signs.folded(name), name)
            if other != name:
                pair = f"{other} and {name} ({other!a} and {name!a})"
                raise line.error(f"{pair} would be read as one name: use one of them, or rename one")


def _without_commented_headers(lines: Iterable[Line]) -> Iterator[Line]:
    """The lines under a header that is commented out would join the block above."""
    margin, previous, comment = 0, None, None
    for line in lines:
        if line.keyword == _COMMENT:
            is_in_block = previous is not None and previous.keyword not in (*_HEADERS, SUMMARY)
            comment = line if is_in_block and line.indent <= margin else comment
            continue
        if line.keyword in _HEADERS:
            margin, comment = line.indent, None
        elif comment and line.keyword != SUMMARY:
            cause = f"this line would join the theorem above, since line {comment.number} is a comment"
            raise line.error(f"{cause}: put # before this one too, or delete that one")
        previous = line
        yield line


def _with_def(above: dict[str, Block], block: Block) -> dict[str, Block]:
    if block.name in above:
        raise block.header.error(f"{block.name} is already defined on line {above[block.name].header.number}")
    if len(above) >= MAX_NAMES:
        raise block.header.error(f"this file holds more than the limit of {MAX_NAMES:,} `def`s")
    return above | {block.name: block}


def _with_twins(block: Block) -> Iterator[Block]:
    """The block, and the same for each sort among its tags."""
    header, tags = block.header, ", ".join(tag for tag in block.tags if tag not in twins.SORTS)
    sorts = [twins.SORTS[tag] for tag in dict.fromkeys(block.tags) if tag in twins.SORTS]
    if not sorts or header.keyword not in ("theorem", "proof"):
        yield block
        return

    def headed(name: str) -> Line:
        return replace(header, text=f"{header.keyword} {name} [{tags}]:".replace(" []", ""))

    def restated(line: Line, sort: str) -> Line:
        return replace(line, text=twins.restated(line.text, sort))

    yield replace(block, header=headed(block.name))
    for sort in sorts:
        lines = [restated(line, sort) for line in block.lines]
        if block.is_entry and lines == block.lines:
            raise header.error(f"the tag {sort} restates a theorem about vec, and this one has no vec")
        defs: dict[str, Block] = {}
        for name, above in block.defs.items():
            defs = defs | {name: Block(restated(above.header, sort), defs=defs)}
        yield Block(headed(twins.twin_name(block.name, sort)), lines, defs, twin_sort=sort)


def split_blocks(text: str, file: Path) -> list[Block]:
    blocks: list[Block] = []
    defs: dict[str, Block] = {}
    for line in _without_commented_headers(_logical_lines(text, file)):
        if line.keyword == "def":
            blocks.append(Block(line, defs=defs))
            defs = _with_def(defs, blocks[-1])
        elif line.keyword in _HEADERS:
            blocks.append(Block(line, defs=defs))
            if not _NAME_AND_TAGS.fullmatch(line.rest):
                usage = f"`{line.keyword} NAME{' [TAG, TAG]' if '[' in line.rest else ''}:`"
                raise line.error(f"write {usage} on a line of its own, with a one-word name")
        elif line.keyword in _OTHER_HEADERS and line.text.endswith(":"):
            raise line.error(f"`{line.keyword}` is not a keyword: write `theorem` for `{line.keyword}`")
        elif blocks and blocks[-1].header.keyword == "def":
            if line.keyword != SUMMARY:
                cause = "a `def` is one line, `def NAME(x, y) = VALUE`, and stands outside any theorem"
                raise blocks[-1].header.error(f"{cause}: move it up, or write `let`")
        elif blocks:
            blocks[-1].lines.append(line)
        elif line.keyword != SUMMARY:
            raise line.error(
                "this line is outside any theorem: expected `theorem NAME:`, `erratum NAME:`, `proof NAME:`,"
                " `theory NAME:` or `def` first; a comment starts with #"
            )
    if not blocks:
        raise InputError("holds no theorem", file)
    for block in blocks:
        refuse_look_alikes(block.lines)
    return [each for block in blocks for each in _with_twins(block)]


def read_blocks(file: Path) -> list[Block]:
    try:
        return split_blocks(read_text(file, MAX_FILE_BYTES), file)
    except InputError as error:
        if error.line and is_from_latex(file):
            raise InputError("holds no theorem: it looks like a list that LaTeX wrote", file) from None
        raise
