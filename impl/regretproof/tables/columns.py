"""A table's columns: which holds the label, and which hold no data."""

import math
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from regretproof.errors import InputError
from regretproof.tables.cells import is_given, is_value, may_be_thousands, number

# A heading of an earlier group outranks those of a later one.
LABEL_HEADINGS: tuple[tuple[str, ...], ...] = (
    ("label",),
    ("labels", "target", "outcome", "truth", "y_true", "class", "output"),
    ("y",),
)
INDEX_HEADINGS = ("", "id", "index", "row", "unnamed: 0")
_COUNTER_HEADINGS = ("round", "t", "step", "time")
_REMARK_HEADINGS = ("name", "note", "notes", "comment", "comments", "remark", "remarks", "description")
_TOTALS = ("total", "totals", "sum", "mean", "average")
_DATE_OR_TIME = re.compile(r"\d[-/. ]\w+[-/. ]\d|\d:\d\d")
Column = int | str  # A heading, or a place counted from 1.


@dataclass
class Table:
    """Columns of cells, which methods name by their place from 0. `left_out` says what was not read."""

    file: object
    columns: list[tuple[str, ...]]
    lines: Sequence[int]  # Where each row is in the file.
    headings: tuple[str, ...] = ()
    header_line: int | None = None  # Also set where a comment may be a header.
    left_out: list[str] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        """The headings in lower case."""
        return [heading.casefold() for heading in self.headings]

    @property
    def has_names(self) -> bool:
        """False also where the headings are the numbers that pandas gives to columns."""
        return bool(self.headings) and self.header_line is not None

    def title(self, place: int) -> str:
        """What to call the column in a message."""
        heading = self.headings[place] if self.headings else ""
        return f"column {heading[:40]!r}" if heading else f"column {place + 1}"

    def find(self, column: Column) -> int:
        """The column with this heading, in any letter case, or else with this number."""
        name = str(column).strip()
        places = places_of(self.headings, [name]) or places_of(self.names, [name.casefold()])
        if len(places) > 1:
            raise InputError(f"has more than one column named {name!r}", self.file, self.header_line)
        if places and isinstance(column, str):
            return places[0]
        if name.isdecimal() and len(name) < 10 and 1 <= int(name) <= len(self.columns):
            return int(name) - 1
        cause = f"has no column named {name!r}; its columns are {self._listed()}"
        raise InputError(cause, self.file, self.header_line)

    def label(
        self,
        chosen: Column | None,
        could_be_labels: Callable[[Collection[str]], bool],
        *,
        inputs: Collection[int] = (),
        headings: Sequence[Collection[str]] = LABEL_HEADINGS,
    ) -> int:
        """The label's column: the chosen one, or the one whose heading says so, or the last.

        Below other headings, the last column is the label only if no other one could be.
        """
        if chosen is not None:
            return self.find(chosen)
        places = [place for place in range(len(self.columns)) if not self.numbers_rows(place)]
        last = len(self.columns) - 1
        # Between other columns, y may be a coordinate.
        ys = [p for p in places_of(self.names, ["y"]) if p in places[:1] + places[-1:] and p not in inputs]
        for group in headings:
            named = [p for p in places_of(self.names, group) if p not in inputs and self.names[p] != "y"]
            if "y" in group:
                named += ys
            elif named and "label" not in group:  # An output may be a prediction of y.
                named += [p for p in ys if could_be_labels(set(self.columns[p]))]
            if len(named) == 1:
                return named[0]
            if named:
                break
        else:
            if self.header_line is None:
                return last
            possible = [place for place in places if could_be_labels(set(self.columns[place]))]
            if possible == [last] and last not in inputs:
                return last
        cause = f"it is not certain which column holds the labels; pass --label with one of {self._listed()}"
        raise InputError(cause, self.file, self.header_line)

    def numbers_rows(self, place: int) -> bool:
        """Whether the column is an index or a counter, by its heading and by its values."""
        name = self.names[place] if self.headings and len(self.columns) > 1 else None
        cells = self.columns[place]
        if name in INDEX_HEADINGS and (name or place == 0):
            are_bits = len(cells) > 2 and set(cells) <= {"0", "1"}
            return not are_bits and not any(value % 1 > 0 for value in map(number, cells))
        if name in _COUNTER_HEADINGS and (place == 0 or len(cells) > 2):
            return cells[0].isdecimal() and all(b - a == 1 for a, b in pairwise(map(number, cells)))
        return False

    def inputs(
        self, taken: Collection[int], could_be_inputs: Callable[[Collection[str]], bool] = lambda cells: True
    ) -> list[int]:
        """The other columns that hold data. Row numbers, times and remarks are left out."""
        kept = []
        for place in range(len(self.columns)):
            if place in taken:
                continue
            if self.numbers_rows(place) or (
                self._is_clock(place) and not could_be_inputs(self.columns[place])
            ):
                self.leave_out([place], "which numbers the rows")
            elif self.headings and self._holds_remarks(place):
                self.leave_out([place], "which holds no numbers")
            else:
                kept.append(place)
        return kept

    def leave_out(self, places: Iterable[int], reason: str) -> None:
        for place in places:
            cells = self.columns[place]
            if cells[-1].casefold().rstrip(":") in _TOTALS and cells.count(cells[-1]) == 1:
                cause = f"the row {cells[-1]!r} seems to sum up the others; delete it, or start it with #"
                raise InputError(cause, self.file, self.lines[-1])
            self.left_out.append(f"{self.title(place)}, {reason}")

    def numbers(self, places: Sequence[int]) -> NDArray[np.float64]:
        """One row of finite numbers for each row of the table."""
        cells = list(chain.from_iterable(self.columns[place] for place in places))
        try:
            values, unclear = np.fromiter(map(float, cells), float, len(cells)), set()
        except ValueError:
            distinct = set(cells)
            unclear = may_be_thousands(distinct)
            read = {cell: math.nan if cell in unclear else number(cell) for cell in distinct}
            values = np.fromiter(map(read.__getitem__, cells), float, len(cells))
        values = np.ascontiguousarray(values.reshape(len(places), len(self.lines)).T)
        for row, column in np.argwhere(~np.isfinite(values))[:1]:
            cell = self.columns[places[column]][row]
            cause = f"must be a finite number, not {cell[:40]!r}"
            if cell in unclear:
                cause = f"has {cell}, which could be read in two ways; use a decimal point and no grouping"
            raise InputError(f"{self.title(places[column])} {cause}", self.file, self.lines[row])
        return values

    def _listed(self) -> str:
        count = len(self.columns)
        if not self.headings:
            return f"1 to {count}"
        names = [repr(heading[:40]) for heading in self.headings]
        if count > 12:  # The label is usually near one end.
            return f"{', '.join(names[:8])}, {count - 11:,} others, {', '.join(names[-3:])}"
        return ", ".join(names)

    def _is_clock(self, place: int) -> bool:
        is_named = bool(self.headings) and self.names[place] in _COUNTER_HEADINGS
        return is_named and all(a < b for a, b in pairwise(map(number, self.columns[place])))

    def _holds_remarks(self, place: int) -> bool:
        """Dates or words. A cell such as tensor(0.5) or #VALUE! is a spoilt number, and no remark."""
        cells = self.columns[place]
        if self.names[place] in _REMARK_HEADINGS and not all(map(is_value, cells)):
            return True
        if any(map(is_value, filter(is_given, cells))):
            return False
        words = set(filter(is_given, cells))
        if not words or any(re.search(r"\d|^#", word) and not _DATE_OR_TIME.search(word) for word in words):
            return False
        if len(words) == 2 and not any(map(_DATE_OR_TIME.search, words)):
            first, second = sorted(words)
            cause = (
                f"holds only {first[:20]!r} and {second[:20]!r}; write them as numbers, or delete the column"
            )
            raise InputError(f"{self.title(place)} {cause}", self.file, self.header_line)
        return True


def places_of(names: Sequence[str], wanted: Collection[str]) -> list[int]:
    return [place for place, name in enumerate(names) if name in wanted]
