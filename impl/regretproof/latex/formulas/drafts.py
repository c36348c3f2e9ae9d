"""Drafts the declarations that some formulas lack, from how they use each name."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from regretproof.latex.formulas.atoms import (
    GROUPING,
    NORM,
    ROUND,
    SQUARE,
    Atom,
    Row,
    inside,
    is_large,
    is_sign,
    rows_within,
    split,
    texts,
)
from regretproof.latex.formulas.commands import FONTS
from regretproof.latex.formulas.expressions import LANDAU, Reader
from regretproof.latex.formulas.functions import function_name
from regretproof.latex.formulas.layout import lay_out
from regretproof.latex.formulas.names import declared_symbol, is_transposition, subscript_items
from regretproof.latex.formulas.patterns import with_patterns
from regretproof.latex.formulas.reading import Attempt
from regretproof.latex.formulas.statements import SUCH_THAT, binds, statements, unfolded
from regretproof.latex.formulas.symbols import ALIAS, usual_symbol, variable_name
from regretproof.latex.scope import Scope
from regretproof.latex.tokens import Token, Unread

UNSETTLED = "?"
_NEVER_FIXED = ("pi", "Gamma", "O", "O_cal", "O_tilde", "O_cal_tilde", "e")
_JOINING_WORDS = ("if", "otherwise", "else", "and", "or", "for", "when", "not", "with", "where", "mod")


@dataclass
class _Uses:
    shapes: list[tuple[int, tuple[Row, ...]]] = field(
        default_factory=list
    )  # Scripts, and what brackets hold.
    sorts: set[str] = field(default_factory=set)
    point: str = ""  # The sort of what its gradient is taken at.


class _Draft:
    def __init__(self, scope: Scope) -> None:
        self.reading = Reader(scope, Attempt())
        self.uses: dict[str, _Uses] = {}
        self.counters: set[str] = set()  # The letters that sums bind.
        self.later: list[tuple[Atom, str]] = []  # What to note once every name has been met.

    def name(self, atom: Atom) -> str | None:
        """The name that a symbol would need, if it lacks one."""
        is_word = atom.kind == "word" and (atom.font in ("", ALIAS) or atom.text in _JOINING_WORDS)
        if not atom.is_symbol or is_word or declared_symbol(self.reading, atom):
            return None
        return usual_symbol(atom).name

    def note(self, atom: Atom, sort: str) -> None:
        if (name := self.name(atom)) in self.uses:
            self.uses[name].sorts.add(sort)

    def walk(self, row: Row, bound: frozenset[str], is_whole: bool = False) -> None:
        for place, atom in enumerate(row):
            following = row[place + 1] if row[place + 1 :] else None
            if is_large(atom):
                bound |= self.operator(row, place, bound)
            elif atom.is_symbol:
                self.symbol(atom, following, bound, is_whole or texts(row[place + 1 : place + 2]) == ["!"])
                self.function(atom, row[place + 1 :])
            else:
                for part in atom.parts:
                    self.walk(part, bound, (is_whole and atom.text == ROUND) or atom.text == r"\binom")
                for at, script in atom.scripts:
                    self.walk(
                        script if texts(script) != ["T"] or at == "_" else (),
                        bound,
                        at == "_" and atom.text in GROUPING,
                    )

    def operator(self, row: Row, place: int, bound: frozenset[str]) -> frozenset[str]:
        atom = row[place]
        letters = {variable_name((each._replace(scripts=()),)) for each in _symbols(row[place:])}
        own = frozenset(name for name in letters if name and binds(row, place, name))
        if atom.text == r"\int":
            self.walk(tuple(each for _, script in atom.scripts for each in script), bound)
            return own | {"d"}
        is_sum = atom.kind == "sign"
        self.counters |= own if is_sum else set()
        lower, *filters = split(atom.script("_") or (), *SUCH_THAT)
        self.walk(atom.script("^") or (), bound, is_whole=True)
        for sides, signs in map(unfolded, statements(lower)):
            name = variable_name(sides[0]) or ""
            is_index = is_sum or name in "ijk"
            if (
                is_index
                and name in own
                and signs in ((), ("<",), (r"\le",), (r"\ne",))
                and name not in self.reading.scope.indices
            ):
                self.uses.setdefault(f"index {name}", _Uses())
            for side in sides:
                size = inside(side, SQUARE)
                self.walk(
                    size or side,
                    bound | own,
                    is_whole=bool(size) or is_sum or (len(signs) > 1 and own <= set("ijkst")),
                )
            if signs == (r"\in",) and len(sides[1]) == 1:
                self.note(sides[1][0], "set")
        for each in filters:
            self.walk(each, bound | own)
        return own

    def symbol(self, atom: Atom, following: Atom | None, bound: frozenset[str], is_whole: bool) -> None:
        name, symbol = self.name(atom), usual_symbol(atom)
        brackets = inside((following._replace(scripts=()),), ROUND) if following else None
        function = function_name(atom)
        is_built_in = function and (atom.font or atom.kind == "word" or function.startswith("eig"))
        if atom.text == "log" and not atom.script("_") and not self.reading.scope.log:
            self.uses.setdefault("log", _Uses())
        count = 0
        for place, script in symbol.scripts:
            within = inside(script, ROUND) if place == "^" and name != "e" else None
            is_index = (place == "_" or within is not None) and not is_built_in
            if is_index:
                count += len(
                    [*subscript_items(script)][-1]
                    if place == "_" and not script[0].text.isdigit()
                    else split(within or script, ",")
                )
            if not is_transposition(script) and (place == "_" or texts(script) != ["T"] or name == "e"):
                self.walk(within or script, bound, is_index)
        is_constant = name in _NEVER_FIXED and not (name in ("e", "pi") and count)
        if (
            not name
            or is_built_in
            or is_constant
            or (atom.text in LANDAU and brackets)
            or (name in bound and not count)
        ):
            return
        uses = self.uses.setdefault(name, _Uses())
        uses.shapes.append((count, tuple(split(brackets, ",", ";")) if brackets else ()))
        uses.sorts |= {"nat"} if is_whole else set()
        if FONTS.get(atom.font) == "bf":
            uses.sorts.add("mat" if atom.text.lstrip("\\")[0].isupper() else "vec")

    def function(self, atom: Atom, rest: Row) -> None:
        """Capitals under an expectation or a probability are taken to be random."""
        if function_name(atom) in ("E", "P", "Var") and (atom.font or atom.kind == "word") and rest:
            taken = rest[:1] if rest[0].kind == "brackets" else split(rest, "+", "-")[0]
            body = split(taken[0].parts[0], "|")[0] if taken and taken[0].text in GROUPING else taken
            letters = [
                each
                for each in _symbols(body, in_scripts=False)
                if each.kind == "letter" and not function_name(each)
            ]
            capitals = [each for each in letters if each.text.isupper()]
            self.later += [
                (each, "random" if capitals or len(letters) == 1 else UNSETTLED)
                for each in capitals or letters
            ]

    def arrays(self, row: Row) -> None:
        """Finds the vectors and matrices, by the forms that take nothing else."""
        for place, atom in enumerate(row):
            after = row[place + 1 :]
            if atom.text in (NORM, r"\langle \rangle"):
                for item in split(atom.parts[0], ","):
                    self.vector(item)
            if any(
                is_transposition(script)
                or (at == "^" and texts(script) == ["T"] and after and after[0].kind != "sign")
                for at, script in atom.scripts
            ):
                self.vector((atom,))
                self.vector(split(after, "+", "-")[0])
            if is_sign(atom, (r"\nabla",)) and after[1:] and (name := self.name(after[0])) in self.uses:
                self.uses[name].point = "vec"
                self.vector(after[1:2])
            if function_name(atom) in ("det", "trace", "eigmin", "eigmax"):
                for each in _symbols(after[:1], in_scripts=False):
                    self.note(each, "mat" if each.text.isupper() else "")
            for within in rows_within(atom):
                self.arrays(within)

    def vector(self, row: Row) -> None:
        """In each term the last factor is a vector, and a capital before it a matrix."""
        for term in split(row, "+", "-"):
            factors = split(term, "/")[0]
            if not factors or any(is_sign(atom, (r"\nabla",)) for atom in factors):
                continue
            *others, last = factors
            if last.text in GROUPING:
                self.vector(last.parts[0])
            self.note(last, "mat" if last.text in "ABHMQV" else "vec")
            for atom in others:
                self.note(atom, "mat" if atom.text in "ABHMQV" else "")

    def argument_sort(self, row: Row) -> str:
        names = [usual_symbol(atom).name for atom in row if atom.is_symbol]
        if any("vec" in self.uses[name].sorts for name in names if name in self.uses):
            return "vec"
        is_counter = (
            len(row) == 1 and names and (names[0] in self.counters or names[0] in self.reading.scope.indices)
        )
        return "nat" if is_counter else UNSETTLED

    def declarations(self, name: str, uses: _Uses) -> dict[str, str]:
        counts = sorted({count for count, _ in uses.shapes})
        if (
            not counts
            or (uses.sorts & {"set", UNSETTLED} and not uses.sorts & {"nat", "random"})
            or {"vec", "mat"} <= uses.sorts
        ):
            return {name: UNSETTLED}
        is_array = bool(uses.sorts & {"vec", "mat"})
        result = next((sort for sort in ("nat", "vec", "mat") if sort in uses.sorts), "real")
        result = f"random {result}" if "random" in uses.sorts and result != "nat" else result
        scripts = [count for count in counts if count]
        if is_array and scripts[1:]:
            scripts = scripts[:1]
        if scripts[1:]:
            return {name: UNSETTLED}
        arguments = ["nat"] * sum(scripts)
        brackets = [items for count, items in uses.shapes if count == sum(scripts)]
        if all(brackets):
            options = [tuple(map(self.argument_sort, items)) for items in brackets]
            settled = (
                (uses.point,)
                if uses.point
                else next((each for each in options if UNSETTLED not in each), None)
            )
            if not settled or (result == "mat" and settled == ("vec",)):
                return {
                    name: UNSETTLED if result == "real" or not is_array else _sort_text(arguments, result)
                }
            arguments += settled
            result = "real" if uses.point else result
        bare = {f"{name}_bare": result} if scripts and counts[0] == 0 else {}
        return {name: _sort_text(arguments, result)} | bare


def _sort_text(arguments: Sequence[str], result: str) -> str:
    return f"{', '.join(arguments)} -> {result}" if arguments else result


def _symbols(row: Row, in_scripts: bool = True) -> list[Atom]:
    found: list[Atom] = []
    for atom in row:
        found += [atom] if atom.is_symbol else []
        for each in rows_within(atom) if in_scripts or atom.text == "e" else atom.parts:
            found += _symbols(each, in_scripts)
    return found


def draft_sorts(sides: Sequence[Sequence[Token]], scope: Scope) -> dict[str, str]:
    """Each undeclared name with its sort, or "?". So are "index i" and "log", where those lines lack."""
    draft, rows = _Draft(scope), []
    for tokens in sides:
        with suppress(Unread):
            rows.append(with_patterns(lay_out(tokens), scope.patterns))
            draft.walk(rows[-1], frozenset())
    for row in rows:
        with suppress(Unread):
            draft.arrays(row)
    for atom, sort in draft.later:
        with suppress(Unread):
            draft.note(atom, sort)
    found: dict[str, str] = {}
    for name, uses in draft.uses.items():
        if f"index {name}" not in draft.uses or any(count for count, _ in uses.shapes):
            found |= draft.declarations(name, uses)
    return found
