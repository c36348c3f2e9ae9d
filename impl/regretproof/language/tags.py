"""The tags that a header may carry. Each says how the proof search uses the theorem, and asks for a shape."""

import difflib
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from regretproof.language.syntax import Entry
from regretproof.logic.algebra import is_arithmetic
from regretproof.logic.operators import OPERATORS
from regretproof.logic.statements import Definition, Statement
from regretproof.logic.substitution import as_function, call
from regretproof.logic.terms import BOOL, REAL, Symbol, Term, subterms


class Tag(StrEnum):
    SIGN = "sign"
    MONOTONE = "monotone"
    REWRITE = "rewrite"
    FORWARD = "forward"
    INTRO = "intro"
    LINEAR = "linear"
    BOUND = "bound"


# An axiom has no header, so its tags are here.
_TAGGED_AXIOMS = {
    Tag.SIGN: "integer_pow len_nil len_ext at_ext possible_nil possible_ext argmin_definition",
    Tag.REWRITE: "sum_empty prod_empty integer_pow integral_const given_const expect_zero "
    "len_nil len_ext at_ext take_zero inf_definition",
    Tag.FORWARD: "len_ext",
    Tag.INTRO: "bounded_const bounded_add bounded_mul bounded_compare bounded_exp bounded_ln given_bounded",
    Tag.LINEAR: "integral_linear given_linear",
}
_JOINTS = ("and", "or", "not", "implies", "forall", "exists")


def axiom_tags(name: str) -> tuple[str, ...]:
    name = re.sub(r"(?<=_definition)_\w+", "", name)  # a definition has the same tags at every sort
    return tuple(tag for tag, names in _TAGGED_AXIOMS.items() if name in names.split())


class Usage(NamedTuple):
    """One way into a tagged theorem. Its terms are as the kernel sees them."""

    triggers: tuple[Term, ...]  # the search finds the theorem by the first, and must match them all
    conclusion: Term  # without the `all`s and conditions in front, if the tag looks past them
    opened: tuple[Symbol, ...]  # the variables of those `all`s
    is_compound: bool  # whether the normal form may take the first trigger apart, as it does a `def`


class _WrongShape(Exception):
    """Its argument says what is amiss."""


def conjuncts(claims: Iterable[Term]) -> Iterator[Term]:
    for claim in claims:
        yield from conjuncts(claim.args) if claim.op == "and" else [claim]


def renaming(left: Term, right: Term) -> dict[Symbol, Symbol] | None:
    """The variables of the left term that have other names in the right one, if that is all that differs."""
    names: dict[Symbol, Symbol] = {}

    def agree(a: Term, b: Term) -> bool:
        if (a.op, len(a.args)) != (b.op, len(b.args)):
            return False
        is_alike = names.setdefault(a.data, b.data) == b.data if a.op == "apply" else a.data == b.data
        return is_alike and all(map(agree, a.args, b.args))

    return {old: new for old, new in names.items() if old != new} if agree(left, right) else None


def is_variable(term: Term) -> bool:
    return len(term.symbols) == 1 and term is as_function(min(term.symbols))


def _is_flat(term: Term) -> bool:
    """Whether this is at most one operation, on variables and constants."""
    return all(is_variable(arg) or not arg.symbols for arg in term.args)


def _is_comparison(term: Term) -> bool:
    return term.op in OPERATORS and bool(OPERATORS[term.op].orders)


class _Reading:
    """A statement, read for one tag."""

    def __init__(self, statement: Statement, opens: bool) -> None:
        self.statement, self.written = statement, statement.conclusion.term
        self.opened: tuple[Symbol, ...] = ()
        while opens and self.written.op in ("forall", "implies"):
            if self.written.op == "implies":
                self.written = self.written.args[1]
            else:
                self.opened += (Symbol(f"#all{len(self.opened)}", self.written.args[0].inputs[0]),)
                self.written = call(self.written.args[0], self.opened[-1]())
        self.conclusion = statement.meaning(self.written)

    def usage(self, *triggers: Term, is_named: bool = False) -> Usage:
        is_compound = not _is_flat(triggers[0]) and (is_named or triggers[0].sort is REAL)
        return Usage(triggers, self.conclusion, self.opened, is_compound)

    def is_named(self, written: Term) -> bool:
        """Whether a definition or an abbreviation stands here for a longer text."""
        if written.op == "apply":
            return isinstance(self.statement.defined.get(written.data), Definition)
        return written.op in OPERATORS and OPERATORS[written.op].means is not None

    def _is_function(self, term: Term) -> bool:
        """Whether this written term applies something other than arithmetic and logic."""
        if term.op == "apply":
            return bool(term.args) or self.is_named(term)
        is_plain = is_arithmetic(term) or term.op in ("sub", "neg", *_JOINTS) or _is_comparison(term)
        return bool(term.args) and not term.inputs and not is_plain

    def functions(self) -> list[Term]:
        """The outermost applications in the conclusion, as they are written."""
        found = [term for term in subterms(self.written) if not term.loose and self._is_function(term)]
        inner = set(subterms(*(arg for term in found for arg in term.args)))
        return [term for term in found if term not in inner]

    def subjects(self) -> list[Usage]:
        """The terms that the conclusion is about: its outermost functions, or else its sides."""
        comparisons = (term for term in subterms(self.written) if not term.loose and _is_comparison(term))
        sides = [side for claim in comparisons for side in claim.args if side.args]
        first = self.written.args[:1] if self.written.op == "eq" else ()
        for terms in (first, self.functions(), sides):
            meant = {self.statement.meaning(term): term for term in terms}
            whole = [term for term in meant if term.args and term.symbols >= self.conclusion.symbols]
            if whole:
                return [self.usage(term, is_named=self.is_named(meant[term])) for term in whole]
        raise _WrongShape("no term of its conclusion holds all of the conclusion's variables")

    def equation(self) -> tuple[Term, Term]:
        if self.conclusion.op != "eq":
            raise _WrongShape("its conclusion is no equation")
        left, right = self.conclusion.args
        if not left.args:
            raise _WrongShape("its left side applies no function")
        if missing := sorted(right.symbols - left.symbols):
            raise _WrongShape(f"{missing[0].name} is only on the right side")
        return left, right


def _rewrite(reading: _Reading) -> list[Usage]:
    left, right = reading.equation()
    if any(renaming(left, part) is not None for part in subterms(right)):
        raise _WrongShape("its right side holds its left side again, so the rewriting would never end")
    return [reading.usage(left)]


def _linear(reading: _Reading) -> list[Usage]:
    left, _ = reading.equation()
    binder = OPERATORS[left.op].binder if left.op in OPERATORS else None
    if binder is None or binder.join != "add" or left.args[-1].args[0].op != "add":
        raise _WrongShape("its left side does not add up a sum of two terms")
    return [reading.usage(left)]


def _monotone(reading: _Reading) -> list[Usage]:
    if not _is_comparison(reading.conclusion):
        raise _WrongShape("its conclusion is not one comparison")
    left, right = reading.conclusion.args
    if not left.args or not renaming(left, right):
        raise _WrongShape("its two sides are not one function at two arguments")
    return [reading.usage(left, right, is_named=any(map(reading.is_named, reading.written.args)))]


def _covering(premises: Sequence[Term], wanted: frozenset[Symbol]) -> list[Term]:
    """A few of the premises that hold the wanted variables between them; none if all together do not."""
    chosen: list[Term] = []
    while wanted:
        best = max(premises, key=lambda claim: (len(claim.symbols & wanted), claim.size), default=None)
        if best is None or wanted.isdisjoint(best.symbols):
            return []
        chosen.append(best)
        wanted -= best.symbols
    return chosen


def _forward(reading: _Reading) -> list[Usage]:
    """Hypotheses such as `0 < x` fit too many facts, so a term of the conclusion comes before them."""
    statement, wanted = reading.statement, reading.conclusion.symbols
    premises = list(conjuncts(statement.meaning(claim.term) for claim in statement.hypotheses))
    telling = [claim for claim in premises if not (_is_comparison(claim) and _is_flat(claim))]
    if not (chosen := _covering(telling, wanted)):
        try:
            return reading.subjects()
        except _WrongShape:
            chosen = _covering(premises, wanted)
    if not chosen:
        raise _WrongShape("neither its hypotheses nor one term of its conclusion hold all its variables")
    return [reading.usage(first, *(other for other in chosen if other is not first)) for first in chosen]


def _intro(reading: _Reading) -> list[Usage]:
    if _is_comparison(reading.conclusion) and _is_flat(reading.conclusion):
        raise _WrongShape("its conclusion would fit every comparison")
    if not reading.conclusion.args:
        raise _WrongShape("its conclusion would fit every claim")
    return [reading.usage(reading.conclusion)]


def _bound(reading: _Reading) -> list[Usage]:
    if not any(term.args and term.symbols and term.sort is not BOOL for term in subterms(reading.conclusion)):
        raise _WrongShape("its conclusion has no term to match")
    # It is matched loosely with normal forms, and so it needs a trigger only for what those take apart.
    try:
        return reading.subjects() if any(map(reading.is_named, reading.functions())) else []
    except _WrongShape:
        return []


class _Shape(NamedTuple):
    read: Callable[[_Reading], list[Usage]]
    opens: bool  # whether `all` and `implies` in front of the conclusion count as variables and hypotheses
    expected: str


_SHAPES = {
    Tag.SIGN: _Shape(_Reading.subjects, True, "bounds one term, as in `show 0 < f(x)` or `show f(x) <= x`"),
    Tag.MONOTONE: _Shape(_monotone, True, "reads `assume x <= y` and `show f(x) <= f(y)`"),
    Tag.REWRITE: _Shape(_rewrite, True, "reads `show f(x) == simpler`"),
    Tag.FORWARD: _Shape(
        _forward, False, "draws a conclusion from facts, as in `assume f(x) < 1`, `show x < 0`"
    ),
    Tag.INTRO: _Shape(
        _intro, False, "reduces a goal to others, as in `assume x <= z`, `show min(x, y) <= z`"
    ),
    Tag.LINEAR: _Shape(
        _linear, False, "reads `show sum(c * f[i] + g[i] for ...) == c * sum(...) + sum(...)`"
    ),
    Tag.BOUND: _Shape(_bound, False, "bounds a term, as in `show ln(x) <= x - 1`"),
}


def usages(tag: Tag, statement: Statement) -> list[Usage]:
    """Of a statement that has the tag's shape."""
    return _SHAPES[tag].read(_Reading(statement, _SHAPES[tag].opens))


def tag_fault(tag: str, statement: Statement) -> str | None:
    """Why a theorem with this statement cannot carry the tag, or None if it can."""
    if tag not in list(Tag):
        close = difflib.get_close_matches(tag, list(Tag), 1)
        advice = f"did you mean {close[0]}?" if close else f"write one of {', '.join(Tag)}"
        return f"{tag} is not a tag: {advice}"
    try:
        usages(Tag(tag), statement)
    except _WrongShape as fault:
        return f"this theorem cannot be tagged {tag}: {fault}. Such a theorem {_SHAPES[Tag(tag)].expected}"
    return None


def hand_out_rules(entries: Sequence[Entry]) -> None:
    """Gives each entry the tagged theorems above it in its file, but for those that rest on it."""
    users: dict[Entry, list[Entry]] = defaultdict(list)
    for entry in entries:
        for use in entry.uses:
            users[use.lemma].append(entry)
    tagged: dict[Path, list[Entry]] = defaultdict(list)
    for entry in entries:
        resting, waiting = set[Entry](), [entry] if tagged[entry.file] else []
        while waiting:
            new = set(users[waiting.pop()]) - resting
            resting |= new
            waiting += new
        entry.rules = tuple(rule for rule in tagged[entry.file] if rule not in resting)
        for rule in entry.rules:
            users[rule].append(entry)
        tagged[entry.file] += [entry] if entry.tags else []
