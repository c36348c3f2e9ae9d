"""The scopes of a paper, and what is declared, assumed and proved in each."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from regretproof.errors import InputError
from regretproof.language import bundled
from regretproof.language.signs import folded
from regretproof.language.syntax import Entry
from regretproof.language.text import sort_text
from regretproof.language.vocabulary import SORT_NAMES
from regretproof.latex import formulas
from regretproof.latex.names import equated_names, free_names, tree_of
from regretproof.latex.paper import Chain, Declaration, Link, Setting
from regretproof.latex.scope import Declared, Scope
from regretproof.latex.tex.environments import Kind
from regretproof.latex.texts import Row, needed, place_seen_from, theorem
from regretproof.latex.tokens import Token, tokenise
from regretproof.logic.statements import Statement
from regretproof.logic.terms import Symbol

MAX_FACTS_IN_VIEW = 100  # The nearest earlier chains, of which the likest are used.


def _declared(symbol: Symbol, statement: Statement) -> Declared:
    arguments, _, result = sort_text(symbol, statement).removesuffix(" bounded").rpartition(" -> ")
    kind = "fix" if symbol in statement.variables else "let"
    return Declared(tuple(filter(None, arguments.split(", "))), result, kind)  # type: ignore[arg-type]


def membership(name: str, domain: str, scope: Scope) -> tuple[str, str | None]:
    """The sort of a variable that runs over the domain, and the condition that it does."""
    match tree_of(domain):
        case ast.Name(sort) if sort in SORT_NAMES and sort not in scope.names:
            return sort, None
        case ast.Call(ast.Name("range"), [high]):
            return "nat", f"{name} < {ast.unparse(high)}"
        case ast.Call(ast.Name("range"), [low, high]):
            sort, condition = (
                "nat" if isinstance(low, ast.Constant) else "int",
                f"{ast.unparse(low)} <= {name}",
            )
            if isinstance(high, ast.BinOp) and ast.unparse(high).endswith(" + 1"):
                return sort, f"{condition} <= {ast.unparse(high.left)}"
            return sort, f"{condition} < {ast.unparse(high)}"
    members = scope.names.get(re.split(r"\W", domain)[0])
    return members.arguments[-1] if members and members.arguments else "real", f"{name} in {domain}"


@dataclass(eq=False)
class Context:
    name: str = ""  # Of the environment; else "%@ begin" or "\\item".
    kind: Kind = "other"
    start: Token = field(default_factory=lambda: Token(""))
    outer: Context | None = None
    scope: Scope = field(default_factory=Scope)
    setting: Setting = field(default_factory=lambda: Setting({}))
    own: dict[str, Token] = field(default_factory=dict)  # The names that it declares itself.
    chains: list[Chain] = field(default_factory=list)  # Those in view.
    inside: list[Chain] = field(default_factory=list)  # Its own, and those of the scopes in it.
    updates: tuple[tuple[Declaration, Link], ...] = ()  # The links that may state how a name is updated.
    statement: Context | None = None  # The last one; in a proof, at first the one that it proves.
    proves: Context | None = None
    is_skipped: bool = False
    has_fix: bool = False

    def inner(self, name: str = "", kind: Kind = "other", start: Token | None = None) -> Context:
        return replace(
            self,
            name=name,
            kind=kind,
            start=start or self.start,
            outer=self,
            scope=self.scope.copy(),
            own={},
            chains=self.chains[-MAX_FACTS_IN_VIEW:],
            inside=[],
            proves=None,
        )

    def inherit(self, statement: Context) -> None:
        """Takes in what holds at the end of a statement. Its own names come before those around the proof."""
        scope, theirs, visible = self.scope, statement.scope, dict(self.setting.visible)
        for name in theirs.names.keys() | theirs.unread.keys():
            if name in statement.own or name not in scope.names.keys() | scope.unread.keys():
                for mine, other in zip(self._tables(visible), statement._tables(), strict=True):
                    mine.pop(name, None)
                    mine.update({name: other[name]} if name in other else {})
        around = statement.outer.scope if statement.outer else Scope()
        scope.indices |= {
            name: text for name, text in theirs.indices.items() if f"index {name}" in statement.own
        }
        scope.log = theirs.log if "%@ log" in statement.own else scope.log or theirs.log
        scope.dim = theirs.dim if theirs.dim != around.dim else scope.dim or theirs.dim
        scope.patterns += [each for each in theirs.patterns if each not in scope.patterns]
        lines = sorted({*self.setting.lines, *statement.setting.lines}, key=lambda each: each.order)
        self.setting = Setting(visible, tuple(lines))
        self.updates = tuple(dict.fromkeys((*self.updates, *statement.updates)))
        self.chains += [chain for chain in statement.inside if chain.have and chain not in self.chains]
        self.has_fix |= statement.has_fix
        self.statement = self.proves = statement

    def _tables(self, visible: dict[str, Declaration] | None = None) -> list[dict[str, object]]:
        scope, visible = self.scope, dict(self.setting.visible) if visible is None else visible
        return [visible, scope.names, scope.indices, scope.unread, scope.spellings]  # type: ignore[list-item]

    def closed(self) -> Context:
        """The scope around it, which keeps how its own names were spelled."""
        assert self.outer is not None
        for name, spelling in self.scope.spellings.items():
            if (
                declaration := self.setting.visible.get(name)
            ) and declaration is self.outer.setting.visible.get(name):
                self.outer.scope.spellings.setdefault(name, spelling)
        self.outer.inside += self.inside
        if self.kind != "proof":
            self.outer.statement = self if self.kind == "statement" else self.statement
        return self.outer

    def claim_name(self, name: str, place: Token) -> None:
        if name in self.own:
            earlier = place_seen_from(self.own[name], place.file)
            advice = "delete one, or put the later one between `%@ begin` and `%@ end`"
            raise InputError(f"{name} is already declared in this scope, on {earlier}: {advice}", *place[1:3])
        self.own[name] = place

    def line(self, text: str, place: Token, names: Iterable[str]) -> Declaration:
        visible = self.setting.visible
        return Declaration(text, place, {name: visible[name] for name in sorted(names) if name in visible})

    def entry(self, *steps: Row | Declaration, names: Iterable[str] = ()) -> Entry:
        """Has the `.thm` reader read the steps, without the hypotheses. It raises what that refuses."""
        place = steps[0].place
        if isinstance(steps[-1], Declaration) and steps[-1].keyword != "show":
            steps += (Row("show True", place),)
        return theorem("line", place, Setting(self.setting.visible), names, steps).entry(bundled.Usable())

    def _show(self, declaration: Declaration, declared: Declared) -> None:
        name, scope = declaration.name, self.scope
        self.claim_name(name, declaration.place)
        self.setting = self.setting._replace(visible={**self.setting.visible, name: declaration})
        scope.names[name] = declared
        scope.unread.pop(name, None)
        scope.spellings.pop(name, None)

    def fix(self, text: str, place: Token) -> None:
        statement = self.entry(Declaration(text, place, {})).statement
        for symbol in statement.variables:
            line = Declaration(f"fix {symbol.name}: {sort_text(symbol, statement)}", place, {}, symbol.name)
            self._show(line, _declared(symbol, statement))

    def define(self, text: str, place: Token) -> None:
        """A `let` or a `rec`."""
        name = re.split(r"[\s(\[:=]", text.partition(" ")[2].strip())[0]
        parameters = set(re.findall(r"(\w+)\s*:", re.split("[=\n]", text)[0]))
        value = text.partition("=")[2].strip() if text.startswith("let") else text
        line = self.line(text, place, free_names(value) - parameters - {name})
        line.name = name
        # While it is read, it must be the one that its name means.
        trial = replace(self, setting=Setting({**self.setting.visible, name: line}))
        statement = trial.entry(line).statement
        symbol = [each.symbol for each in statement.definitions if each.symbol.name == folded(name)][-1]
        line.name = symbol.name
        rests_on = frozenset(line.meant).union(*(self.scope.names[each].rests_on for each in line.meant))
        self._show(line, _declared(symbol, statement)._replace(rests_on=rests_on))

    def add(self, line: Declaration) -> None:
        self.setting = self.setting._replace(lines=(*self.setting.lines, line))

    def assume(self, condition: str, place: Token) -> None:
        line = self.line(f"assume {condition}", place, free_names(condition))
        self.entry(line)
        self.add(line)

    def free_indices(self, names: Iterable[str]) -> list[str]:
        """The indices among the names, each after those on which its range depends."""
        found = list(self.scope.indices.keys() & set(names))
        for name in found:
            found += self.scope.indices.keys() & free_names(self.scope.indices[name]) - {*found}
        return [name for name in self.scope.indices if name in found and self.is_index(name)]

    def is_index(self, name: str) -> bool:
        """An index that is also fixed is one only in the scope that says both."""
        if name in self.scope.names and self.scope.names[name].kind == "index":
            return True
        context: Context | None = self
        while context and name not in context.own:
            context = context.outer
        return bool(context and f"index {name}" in context.own)

    def varies(self, letter: str) -> bool:
        """Whether the letter, as LaTeX writes it, is an index or has no meaning."""
        name = formulas.head_name(tokenise(letter)) or ""
        if name in self.scope.indices:
            return self.is_index(name)
        return not (name in self.scope.names or name in self.scope.unread or name in ("e", "pi", "I"))

    def bind(self, name: str, domain: str, place: Token) -> None:
        """Makes it a variable that runs over the domain."""
        sort, condition = membership(name, domain, self.scope)
        if name not in self.setting.visible or self.scope.names[name].kind == "index":
            self.fix(f"fix {name}: {sort}", place)
        if condition:
            self.assume(condition, place)

    def is_constrained(self, name: str) -> bool:
        """Whether it is a variable of which a hypothesis speaks."""
        declaration = self.setting.visible.get(name)
        lines = (line for line in self.setting.lines if line.keyword == "assume")
        return declaration is not None and declaration.keyword == "fix" and declaration in needed(lines)

    def is_equated(self, name: str) -> bool:
        """Whether it stands in an assumed equation."""
        declaration = self.setting.visible[name]
        lines = (line for line in self.setting.lines if line.keyword == "assume")
        return any(
            line.meant.get(name) is declaration and name in equated_names(line.text[7:]) for line in lines
        )
