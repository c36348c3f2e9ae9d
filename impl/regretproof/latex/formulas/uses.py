"""Collects how some formulas use each name that is not declared."""

from dataclasses import dataclass, field
from typing import NamedTuple

from regretproof.latex.formulas.arguments import is_transposition, subscript_items
from regretproof.latex.formulas.atoms import (
    CURLY,
    GROUPING,
    ROUND,
    SQUARE,
    Atom,
    Row,
    every_atom,
    inside,
    is_large,
    is_numeral,
    is_sign,
    split,
    texts,
)
from regretproof.latex.formulas.conditions import holds_relation
from regretproof.latex.formulas.functions import function_name
from regretproof.latex.formulas.names import declared_symbol
from regretproof.latex.formulas.reading import Reading
from regretproof.latex.formulas.statements import SUCH_THAT, binds, statements, unfolded
from regretproof.latex.formulas.symbols import (
    ALIAS,
    numbered_symbol,
    stem,
    symbols,
    usual_symbol,
    variable_name,
)
from regretproof.latex.formulas.undeclared import LANDAU

UNSETTLED = "?"
_NEVER_FIXED = ("R_bb", "N_bb", "Z_bb", "Gamma", "O", "O_cal", "O_tilde", "O_cal_tilde", "argmin", "argmax")
_JOINING_WORDS = ("if", "otherwise", "else", "and", "or", "for", "when", "not", "with", "where", "mod")


class Use(NamedTuple):
    indices: int
    brackets: tuple[Row, ...]  # What the round brackets after it hold, if any follow.


@dataclass
class Name:
    uses: list[Use] = field(default_factory=list)
    sorts: set[str] = field(default_factory=set)  # Each that some use speaks for, "random" among them.
    is_array_with_index: bool = False  # Whether it is a vector or a matrix where it has a subscript.
    point: str = ""  # The sort of the argument at which its gradient is taken.


def _may_count(atom: Atom) -> bool:
    """A Greek or a script letter below a name is more often a label or a parameter than an index."""
    return not atom.is_symbol or ((atom.text.isalpha() or atom.text in (r"\ell", r"\tau")) and not atom.font)


def is_built_in(atom: Atom, following: Row) -> bool:
    function = function_name(atom)
    if function and not atom.font and atom.text in "EPI":
        return holds_relation(following[:1]) or (
            atom.text == "E" and inside(following[:1], SQUARE) is not None
        )
    if function == "proj":
        return bool(atom.script("_"))
    return function is not None or (atom.text in LANDAU and inside(following[:1], ROUND) is not None)


class Uses:
    """Beside the names, `names` holds "log" and the likes of "index i", where those lines are missing."""

    def __init__(self, reading: Reading, rows: list[Row]) -> None:
        self.reading = reading
        self.names: dict[str, Name] = {}
        self.counters = set(reading.scope.indices)  # The letters that sums run over.
        self._sequences = {
            stem(atom)
            for row in rows
            for atom in every_atom(row)
            if atom.is_symbol and any(at == "_" and not is_numeral(each) for at, each in atom.scripts)
        }

    def name(self, atom: Atom) -> str | None:
        """The name that a symbol would need, if it lacks one. `c_1` is a name unless there is a `c_i`."""
        is_word = atom.kind == "word" and (atom.font in ("", ALIAS) or atom.text in _JOINING_WORDS)
        if not atom.is_symbol or is_word or declared_symbol(self.reading, atom):
            return None
        return (usual_symbol if stem(atom) in self._sequences else numbered_symbol)(atom).name

    def note(self, atom: Atom, sort: str) -> None:
        if (name := self.name(atom)) and name in self.names:
            self.names[name].sorts.add(sort)
            self.names[name].is_array_with_index |= sort in ("vec", "mat") and bool(atom.script("_"))

    def sorts(self, atom: Atom) -> set[str]:
        if atom.is_symbol and (symbol := declared_symbol(self.reading, atom)):
            value = self.reading.variable(symbol.name)
            return {value.sort, *["random"] * value.random}
        return self.names.get(self.name(atom) or "", Name()).sorts

    def walk(self, row: Row, bound: frozenset[str] = frozenset(), is_whole: bool = False) -> None:
        for place, atom in enumerate(row):
            if is_large(atom):
                bound |= self._operator(row, place, bound)
            elif atom.is_symbol:
                self._symbol(atom, row[place + 1 :], bound, is_whole)
            else:
                for part in atom.parts:
                    self.walk(part, bound, (is_whole and atom.text == ROUND) or atom.text == r"\binom")
                for at, script in atom.scripts:
                    if at == "_" or texts(script) not in (["T"], ["c"]) or atom.kind == "numeral":
                        self.walk(script, bound, at == "_" and atom.text in GROUPING)

    def _operator(self, row: Row, place: int, bound: frozenset[str]) -> frozenset[str]:
        """The variables that it binds."""
        atom = row[place]
        letters = {variable_name((each,)) for each in every_atom(row[place:]) if each.is_symbol}
        own = frozenset(name for name in letters if name and binds(row, place, name))
        if is_sign(atom, (r"\int",)):
            self.walk(tuple(each for _, script in atom.scripts for each in script), bound | own)
            return own | {"d"}
        if atom.kind == "sign" and not atom.scripts:
            lowered = (row for each in every_atom(row[place:]) for at, row in each.scripts if at == "_")
            own = frozenset(
                [*(name for row in lowered for name in texts(row) if name in ("i", "j", "k"))][:1]
            )
            self.names |= {f"index {name}": Name() for name in own - set(self.reading.scope.indices)}
        counts = atom.kind == "sign" or own <= set("ijk")
        self.counters |= own if counts else set()
        lower, *filters = split(atom.script("_") or (), *SUCH_THAT)
        self.walk(atom.script("^") or (), bound, is_whole=True)
        for sides, signs in map(unfolded, statements(lower)):
            name = variable_name(sides[0]) or ""
            has_range = signs not in ((), ("<",), (r"\le",), (r"\ne",)) or name in self.reading.scope.indices
            if counts and name in own and not has_range:
                self.names.setdefault(f"index {name}", Name())
            for side in sides:
                size = inside(side, SQUARE, CURLY)
                if signs == (r"\in",) and side == sides[1] and len(side) == 1 and side[0].is_symbol:
                    self.walk(side if side[0].font != r"\mathbb" else (), bound)
                    self.note(side[0], UNSETTLED)
                else:
                    self.walk(
                        size or side, bound | own, is_whole=counts or size is not None or signs == ("=",)
                    )
        for each in filters:
            self.walk(each, bound | own)
        return own

    def _symbol(self, atom: Atom, following: Row, bound: frozenset[str], is_whole: bool) -> None:
        name, is_function = self.name(atom), is_built_in(atom, following)
        if atom.text == "log" and not atom.script("_") and not self.reading.scope.log:
            self.names.setdefault("log", Name())
        scripts = next((each for each in symbols(atom) if each.name == name), usual_symbol(atom)).scripts
        indices: list[Row] = []
        for place, script in scripts:
            within = inside(script, ROUND) if place == "^" and name != "e" else None
            is_index = (place == "_" or within is not None) and not is_function
            if is_index:
                *_, items = subscript_items(within or script)
                indices += split(within or script, ",") if script[0].kind == "numeral" else items
            is_sign_only = place == "^" and name != "e" and texts(script) in (["T"], ["c"])
            if not (is_transposition(script) or is_sign_only or (is_function and place == "_")):
                self.walk(within or script, bound, is_index)
        if is_function and function_name(atom) == "proj" and (members := atom.script("_")):
            self.walk(members, bound)
            self.note(members[0], UNSETTLED)
        is_constant = name in _NEVER_FIXED or (name in ("e", "pi") and not indices)
        if not name or is_function or is_constant or (name in bound and not indices):
            return
        found = self.names.setdefault(name, Name())
        brackets = inside((following[0]._replace(scripts=()),), ROUND) if following else None
        if any(is_transposition(row) or texts(row) == ["T"] for place, row in scripts if place == "^"):
            brackets = None
        found.uses.append(Use(len(indices), tuple(split(brackets, ",", ";")) if brackets else ()))
        if (is_whole and _may_count(atom)) or texts(following[:1]) == ["!"]:
            found.sorts.add("nat")
        if not all(_may_count(each) for index in indices for each in index):
            found.sorts.add(UNSETTLED)
