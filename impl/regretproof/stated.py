"""The theorems of spec/ without their proofs, and the values of their bounds."""

import math
import sys
from fractions import Fraction
from functools import cache

from flint import arb

from regretproof.evaluation.evaluator import right_side
from regretproof.evaluation.numbers import midpoint
from regretproof.language.bundled import SPEC
from regretproof.language.reader import read_entries
from regretproof.language.source import read_blocks
from regretproof.language.syntax import Entry


@cache
def theorem(name: str) -> Entry:
    """Parses this one statement alone, so that small commands start quickly."""
    for file in sorted(SPEC.rglob("*.thm")):
        if f" {name}" in file.read_text("utf-8"):
            blocks = read_blocks(file)
            if stated := [block for block in blocks if block.is_entry and block.name == name]:
                theories = [block for block in blocks if block.header.keyword == "theory"]
                return read_entries([theories + stated], {})[0]
    raise KeyError(name)


def bound(name: str, /, **values: Fraction | float) -> float:
    """The right side of the theorem's conclusion, rounded up. An infinite value leaves no finite bound."""
    if math.inf in values.values():
        return math.inf
    value = right_side(theorem(name).statement, values)
    top = midpoint(value.upper()) if isinstance(value, arb) else value
    if top > sys.float_info.max:
        return math.inf
    nearest = float(top)
    return nearest if nearest >= top else math.nextafter(nearest, math.inf)
