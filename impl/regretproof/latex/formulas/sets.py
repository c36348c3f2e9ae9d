"""Reads what stands after `\\in`: a range, a sort or a declared set."""

import ast
import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from regretproof.latex.formulas.atoms import (
    CURLY,
    SQUARE,
    Misfit,
    Row,
    inside,
    is_numeral,
    show,
    sign,
    split,
    texts,
)
from regretproof.latex.formulas.meanings import meaning_value
from regretproof.latex.formulas.names import partial
from regretproof.latex.formulas.reading import Reading
from regretproof.latex.formulas.symbols import ALIAS
from regretproof.latex.formulas.values import (
    ATOM,
    NUMBERS,
    ONE,
    RELATION,
    SUM,
    WHOLE,
    ZERO,
    Value,
    built,
    call,
    denied,
    fits,
    joined,
    of_sort,
    shifted,
)
from regretproof.latex.tokens import Unread

Test = Callable[[Value], Value]
_SORTS = ("nat", "int", "real", "vec", "mat")


def compared(left: Value, operator: str, right: Value) -> Value:
    return built(f"{left.at(SUM)} {operator} {right.at(SUM)}", "bool", RELATION, left, right)


class Members(NamedTuple):
    sort: str
    ends: tuple[Value, Value] | None = None  # Of a range, both included.
    named: Value | None = None  # A declared set that a generator may run over.
    tests: tuple[Test, ...] = ()
    listed: tuple[Value, ...] = ()  # All the members, if they are listed and are known to differ.

    @property
    def domain(self) -> Value:
        if not self.ends:
            return self.named or Value(self.sort)
        low, high = self.ends[0], shifted(self.ends[1], 1)
        return call("range", "range", *([] if low.text == "0" else [low]), high)

    def holds(self, member: Value) -> Value:
        tests = [test(member) for test in self.tests]
        if self.ends and self.listed and member.sort == "real":
            return joined("or", [compared(member, "==", each) for each in self.listed])
        of_sort(member, self.sort, "a member of that set")
        if self.ends:
            low, high = self.ends
            tests.insert(
                0,
                built(
                    f"{low.at(SUM)} <= {compared(member, '<=', high).text}",
                    "bool",
                    RELATION,
                    low,
                    member,
                    high,
                ),
            )
        elif self.named:
            tests.insert(0, built(f"{self.named.text}({member.text})", "bool", ATOM, self.named, member))
        elif (self.sort, member.sort) == ("nat", "int"):
            tests.insert(0, compared(member, ">=", ZERO))
        return joined("and", tests)


def between(low: Value, high: Value | None) -> Members:
    """The whole numbers from `low` to `high`, or without end."""
    of_sort(low, "int", "the start of a range")
    if high:
        return Members(low.sort, (low, of_sort(high, "int", "the end of a range")))
    return Members(low.sort, tests=() if low.text == "0" else (lambda member: compared(member, ">=", low),))


def given_range(reading: Reading, text: str) -> Members:
    """A range, a sort or a set that a `%@` line gives as `.thm` text."""
    if text in _SORTS:
        return Members(text)
    if (declared := reading.declared(text)) and len(declared.arguments) == 1:
        return Members(declared.arguments[0], named=reading.variable(text))
    try:
        tree = ast.parse(text.strip(), mode="eval").body
    except (SyntaxError, ValueError):
        tree = ast.Constant(None)
    match tree:
        case ast.Call(ast.Name("range"), [_] | [_, _] as nodes):
            ends = [meaning_value(reading, ast.unparse(node))._replace(sort="nat") for node in nodes]
            low, high = [ZERO, *ends][-2:]
            return between(low._replace(sort="int") if "-" in low.text else low, shifted(high, -1))
    raise Unread(f"`{text}` is not a range", "write range(a, b)")


def _listed(reading: Reading, row: Row) -> Members:
    """`\\{1, 2, \\dots, n\\}`"""
    if texts(row[:1]) == [r"\pm"] and is_numeral(row[1:]):
        row = (sign("-"), *row[1:], sign(","), *row[1:])
    before, *after = ([item for item in split(part, ",") if item] for part in split(row, r"\dots"))
    firsts = [reading.expression(item) for item in before]
    lasts = [reading.expression(item) for part in after for item in part]
    if firsts and not after[1:] and _count_up(firsts) and _count_up(lasts):
        counted = between(firsts[0], lasts[-1] if lasts else None if after else firsts[-1])
        return counted._replace(listed=() if after else tuple(firsts))
    if after or not firsts:
        for end in firsts + lasts:
            of_sort(end, "int", "each end of a range")
        raise Unread(f"the dots in `{show(row)}` do not count up by one")
    numerals = {each.text for each in firsts if re.fullmatch(r"-?[1-9]\d*|0", each.text)}
    return Members(
        "real",
        tests=(lambda member: joined("or", [compared(member, "==", each) for each in firsts]),),
        listed=tuple(firsts) if len(numerals) == len(firsts) else (),
    )


def _count_up(values: Sequence[Value]) -> bool:
    return all(value.sort in WHOLE for value in values) and all(
        shifted(one, 1).text == other.text for one, other in pairwise(values)
    )


def _numbers(reading: Reading, row: Row) -> Members:
    """`\\mathbb{R}` and its kin. Authors differ on whether 0 is natural, or in `\\mathbb{R}_+`."""
    atom = row[0]
    sort = {"R": "real", "Z": "int", "N": "nat"}[atom.text]
    script = "".join(text for _, each in atom.scripts for text in texts(each))
    signs = {"+": [">=", ">"], "++": [">"], ">0": [">"], r"\ge0": [">="], "": [""]}.get(script)
    if sort == "nat":
        signs = {"": ["", ">"], "0": [""], r"\ge0": [""], "+": [">"], "*": [">"], ">0": [">"]}.get(script)
    if signs:
        advice = f"say whether 0 is in `{show(row)}`, as in `%@ read {show(row)} as nat` or `x > 0`"
        if operator := reading.attempt.choose(row, signs, advice):
            return Members(
                "real" if sort == "real" else "nat", tests=(lambda member: compared(member, operator, ZERO),)
            )
        return Members(sort)
    if sort == "real" and not atom.script("_"):
        sizes = split(atom.script("^") or (), r"\times")
        name = "".join(texts(sizes[0])).lstrip("\\")
        if len(sizes[0]) == 1 and len(sizes) < 3 and sizes[0] == sizes[-1] and name.isalpha():
            if reading.scope.dim not in (None, name):
                raise Unread(
                    f"`{show(row)}` is not of the size `{reading.scope.dim}`, which all vectors have"
                )
            return Members("mat" if sizes[1:] else "vec")
    raise Unread(f"`{show(row)}` is not a set that regretproof knows")


def members(reading: Reading, row: Row) -> Members:
    whole, *removed = split(row, r"\setminus")
    if removed:
        kept, gone = members(reading, whole), [members(reading, each) for each in removed]
        return kept._replace(tests=(*kept.tests, *map(_outside, gone)), listed=())
    if (size := inside(row, SQUARE)) is not None and not split(size, ",", ":")[1:]:
        return between(ONE, reading.expression(size))
    if len(ends := split(size or (), ":")) == 2:
        return between(*map(reading.expression, ends))
    if (items := inside(row, CURLY)) is not None and not split(items, ":", "|")[1:]:
        return _listed(reading, items)
    atom = row[0] if len(row) == 1 else None
    if atom and not atom.scripts and atom.kind == "pattern":
        texts_in = [reading.expression(part).at(ATOM) for part in atom.parts]
        return given_range(reading, re.sub(r"#(\d)", lambda hole: texts_in[int(hole[1]) - 1], atom.text))
    if atom and not atom.scripts and atom.font == ALIAS and atom.text in _SORTS:
        return Members(atom.text)
    if atom and (found := partial(reading, atom)) and found[0].sort == "bool" and len(found[1]) == 1:
        name, [sort] = found
        if name.text.isidentifier() and sort not in WHOLE:
            return Members(sort, named=name)
        return Members(sort, tests=(Members(sort, named=name).holds,))
    if (
        atom
        and atom.text in "RZN"
        and atom.font in (r"\mathbb", r"\mathds", r"\mathbbm", r"\Bbb", r"\mathbf")
    ):
        return _numbers(reading, row)
    advice = f"add `%@ read {show(row)} as range(n)`, or declare a set, as in `%@ fix K: vec -> bool`"
    raise Unread(f"`{show(row)}` is not a known range or set", advice)


def _outside(others: Members) -> Test:
    def test(member: Value) -> Value:
        if others.ends and others.ends[0] == others.ends[1]:
            return compared(member, "!=", others.ends[0])
        return denied(others.holds(member))

    return test


def related(left: Value, written: str, operator: str, right: Value) -> Value:
    """Matrices are ordered by `\\preceq` and numbers by `\\le`. Vectors have no order."""
    sorts = {"real" if each.sort in NUMBERS else each.sort for each in (left, right) if each.text != "0"}
    wanted = "mat" if written.startswith((r"\prec", r"\succ")) else "real"
    if operator in ("==", "!=") and len(sorts) <= 1 and "bool" not in sorts:
        return compared(left, operator, right)
    if not (fits(left, wanted) and fits(right, wanted)):
        raise Misfit(f"`{written}` stands between {left.noun} and {right.noun}")
    return compared(left, operator, right)
