"""Reads one chain of a display: its side conditions, its definitions and its links."""

from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import product, takewhile

from regretproof.errors import InputError
from regretproof.latex import formulas
from regretproof.latex.contexts import Context
from regretproof.latex.displays.signs import DEFINES, IS_DEFINED
from regretproof.latex.displays.written import Restriction, Sign, WrittenChain, WrittenSide, lone_letter
from regretproof.latex.names import free_names, subject_of
from regretproof.latex.paper import Link, Reading
from regretproof.latex.scope import MAX_READINGS, Side, refuse_hidden_uses
from regretproof.latex.sides import (
    MAX_SIDE_TOKENS,
    binds_what_is_free_in,
    for_formulas,
    read_side,
    relation_of,
)
from regretproof.latex.sources import source_of
from regretproof.latex.texts import Row, needed, place_seen_from
from regretproof.latex.tokens import Token, Unread, spell


def blank_links(chain: WrittenChain, texts: Mapping[str, str]) -> list[Link]:
    return [
        Link(sign.token, source_of([left.tokens, sign.tokens, right.tokens], texts))
        for left, sign, right in zip(chain.sides, chain.signs, chain.sides[1:], strict=False)
    ]


class ChainReader:
    """`context` gains the chain's definitions. `local` also has its variables and conditions."""

    def __init__(
        self, written: WrittenChain, context: Context, texts: Mapping[str, str], is_assumed: bool
    ) -> None:
        self.written, self.context, self.local = written, context, context
        self.links = blank_links(written, texts)
        self.defining: set[Link] = set()  # Those that made a `let`.
        self._binders: dict[str, str] = {}
        self._tests: list[str] = []
        self._defined_from = frozenset[str]()
        self._parameters: list[tuple[str, str]] = []  # Of its definitions.
        self._rebound: set[str] = set()  # The fixed names that its conditions bind.
        self._is_assumed = is_assumed
        self._hedge = written.hedge

    @property
    def clauses(self) -> str:
        binders = (f"for {name} in {domain}" for name, domain in self._binders.items())
        return " ".join([*binders, *(f"if {test}" for test in self._tests)]) if self._binders else ""

    @property
    def names(self) -> frozenset[str]:
        """Those in its links and its definitions."""
        texts = (str(reading) for link in self.links for reading in (*link.readings, *link.wider))
        return self._defined_from.union(*map(free_names, texts))

    def closed(self, claim: str) -> str:
        """The claim for all values of the chain's own variables."""
        if self._binders:
            return f"all({claim} {self.clauses})"
        return f"implies({' and '.join(self._tests)}, {claim})" if self._tests else claim

    def _own_context(self) -> Context:
        if self.local is self.context:
            self.local = self.context.inner()
        return self.local

    def _bind(self, name: str, domain: str, is_new: bool = False) -> None:
        local, place = self._own_context(), self.written.start
        if is_new:
            local.scope.names.pop(name, None)
            local.setting = local.setting._replace(
                visible={k: v for k, v in local.setting.visible.items() if k != name}
            )
        was_fixed, before = name in local.setting.visible, len(local.setting.lines)
        local.bind(name, domain, place)
        if was_fixed:
            self._tests += (line.text.removeprefix("assume ") for line in local.setting.lines[before:])
        else:
            self._binders[name] = domain

    def _bind_indices(self, names: frozenset[str]) -> None:
        for name in self.context.free_indices(names):
            if name not in self._binders:
                self._bind(name, self.context.scope.indices[name])

    def _rebinds(self, restriction: Restriction, sides: Sequence[Sequence[Token]]) -> Container[str]:
        """A hypothesis on `x_t` "for t > 0" holds for each `t`. One on `1/L` "for L > 0" is about one `L`."""
        if not (self._is_assumed and restriction.is_universal):
            return ()
        scope = self.local.scope
        if restriction.says_all:
            return scope.names
        points = (name for name, declared in scope.names.items() if declared[:2] == ((), "vec"))
        return formulas.argument_names(sides, scope).union(points)

    def _is_range(self, tokens: Sequence[Token], sides: Sequence[Sequence[Token]]) -> bool:
        """Whether a condition with no word before it lists values, or confines a variable of a claim."""
        if any("dots" in each.text for each in tokens):
            return True
        name = lone_letter(takewhile(lambda token: token.text != "\\in", tokens))
        is_used = any(token.text == name for side in sides for token in side)
        return is_used and not self._is_assumed and lone_letter(sides[0]) != name

    def _restrict(self, restriction: Restriction) -> None:
        sides = [for_formulas(side.tokens) for side in self.written.sides]
        tokens, rebinds = for_formulas(restriction.tokens), self._rebinds(restriction, sides)
        condition = formulas.read_condition(tokens, self.local.scope, sides=sides, rebinds=rebinds)
        if restriction.is_bare and not condition.binders and not self._is_range(tokens, sides):
            raise Unread("it may be a claim or a condition", "write \\text{for} before a condition")
        self._rebound |= {name for name, _ in condition.binders if name in self.context.setting.visible}
        for name, domain in condition.binders:
            self._bind_indices(free_names(domain))
            self._bind(name, domain, is_new=True)
        if condition.test and condition.test != "True":
            self._bind_indices(free_names(condition.test))
            self._own_context().assume(condition.test, restriction.tokens[0])
            self._tests.append(f"({condition.test})" if " or " in condition.test else condition.test)

    def restrict(self) -> None:
        for restriction in self.written.restrictions:
            try:
                self._restrict(restriction)
            except (Unread, InputError) as error:
                cause = error.cause if isinstance(error, InputError) else error
                fault = Unread(f"the condition `{spell(restriction.tokens)}` is not read: {cause}")
                self._hedge = self._hedge or fault.reason
                for sign in [restriction.sign] if restriction.sign else self.written.signs:
                    sign.fault = sign.fault or fault
        added = self.local.setting.lines[len(self.context.setting.lines) :]
        for link in self.links:
            link.conditions = ", and ".join(line.text.removeprefix("assume ") for line in added)

    def _define(self, head: WrittenSide, value: WrittenSide, sign: Sign, link: Link) -> None:
        if fault := sign.fault or head.fault:
            raise fault
        if sign.hedge or any(not each.is_universal for each in self.written.restrictions):
            raise Unread(
                "it may hold only under a condition", "write `cases`, or a `%@ let` line and `%@ skip`"
            )
        scope = self.context.scope.copy()
        name, parameters = formulas.read_head(for_formulas(head.tokens), scope)
        if name in self.context.own:
            earlier = place_seen_from(self.context.own[name], sign.token.file)
            raise Unread(f"{name} is already declared on {earlier}", "put `%@ assume` or `%@ skip` above")
        spelling, inner = scope.spellings.get(name), self.context.inner()
        for parameter, sort in parameters:
            inner.fix(f"fix {parameter}: {sort}", sign.token)
        if isinstance(side := read_side(value, inner.scope), Unread):
            raise side
        if side.readings[1:]:
            raise Unread(f"it is ambiguous: {' or '.join(side.readings)}", side.advice)
        if loose := [each for each in sorted(side.free) if each == name or each not in inner.setting.visible]:
            raise Unread(
                f"its right side uses {loose[0]}", "write a `%@ rec` or `%@ let` line, and `%@ skip`"
            )
        listed = ", ".join(f"{parameter}: {sort}" for parameter, sort in parameters)
        hides_hypothesis = self.context.is_constrained(name)
        self.context.define(f"let {name}{f'({listed})' if listed else ''} = {side.readings[0]}", sign.token)
        inner.closed()
        if hides_hypothesis:  # The author may be choosing a value for the variable of those hypotheses.
            link.updates = name
            self.context.updates += ((self.context.setting.visible[name], link),)
        self.context.scope.spellings |= {name: spelling} if spelling else {}
        self._parameters += parameters
        self._defined_from |= side.free

    def _is_backwards(self, left: WrittenSide, right: WrittenSide) -> bool:
        """Many authors write `a + b := s`. It is so if only the right side can be a new name."""

        def is_new_name(side: WrittenSide) -> bool:
            scope = self.context.scope.copy()
            with suppress(Unread):
                name = formulas.read_head(for_formulas(side.tokens), scope).name
                return name not in scope.names and isinstance(read_side(side, scope), Unread)
            return False

        return is_new_name(right) and isinstance(read_side(left, self.context.scope.copy()), Side)

    def define(self, is_let: bool = False) -> None:
        """With `is_let`, the first sign defines its left side, even if it is a plain =."""

        for place, (sign, link) in enumerate(zip(self.written.signs, self.links, strict=True)):
            if sign.meaning in (DEFINES, IS_DEFINED) or (is_let and not place and sign.meaning == "=="):
                head, value = self.written.sides[place : place + 2][
                    :: -1 if sign.meaning == IS_DEFINED else 1
                ]
                if sign.meaning == DEFINES and self._is_backwards(head, value):
                    head, value = value, head
                try:
                    self._define(head, value, sign, link)
                    self.defining.add(link)
                except (Unread, InputError) as error:
                    cause = error.cause if isinstance(error, InputError) else error
                    sign.fault = Unread(f"this definition is not read: {cause}")
                    if name := formulas.head_name(for_formulas(head.tokens[:MAX_SIDE_TOKENS])):
                        where = place_seen_from(sign.token, "")
                        self.context.scope.unread[name] = f"its definition at {where} is unread"

    def _bind_parameters(self) -> None:
        """A chain may go on from a definition, whose letters need no other declaration."""
        for name, sort in self._parameters if len(self.defining) < len(self.links) else ():
            if name not in self.local.scope.names:
                self._bind(name, sort)
                self._hedge = self._hedge or f"no line gives the range of {name}"

    def _readings(self, place: int, sides: Sequence[Side | Unread]) -> Iterator[Side]:
        for here, there in ((place, place + 1), (place + 1, place)):
            side, other = sides[here], sides[there]
            if isinstance(side, Side) and isinstance(other, Side) and binds_what_is_free_in(side, other):
                side = read_side(self.written.sides[here], self.local.scope, other.free)
            if isinstance(side, Unread):
                raise side
            yield side

    def _read_link(self, place: int, sides: Sequence[Side | Unread]) -> None:
        link, sign = self.links[place], self.written.signs[place]
        if sign.fault:
            raise sign.fault
        left, right = self._readings(place, sides)
        refuse_hidden_uses(self.local.scope, self._rebound, left.free | right.free)
        relation = [relation_of(sign, left, right)]
        readings = [Reading(*parts) for parts in product(left.readings, relation, right.readings)]
        link.reason = left.advice or right.advice
        if len(readings) > MAX_READINGS:
            raise Unread(f"it has more than {MAX_READINGS} readings", link.reason)
        every = product(left.readings + left.wider, relation, right.readings + right.wider)
        link.wider = [Reading(*parts) for parts in every if parts not in readings][:MAX_READINGS]
        link.readings, link.hedge = readings, sign.hedge or self._hedge

    def _validate(self, links: Sequence[Link]) -> None:
        """What the `.thm` reader refuses is unread."""
        texts = [(str(reading), link) for link in links for reading in link.readings]
        rows = [Row(f"have {text}", link.place) for text, link in texts]
        try:
            if rows:
                names = frozenset[str]().union(*(free_names(text) for text, _ in texts))
                self.local.entry(*rows, Row("show True", rows[0].place), names=names)
        except InputError as error:
            for link in links if links[1:] else ():
                self._validate([link])
            if not links[1:]:
                links[0].readings, links[0].reason = (), f"it reads as {texts[0][0]}, but {error.cause}"

    def read(self, is_let: bool = False) -> None:
        if not self._is_assumed:
            self.define(is_let)
        if self.defining and len(self.defining) == len(self.links):
            return
        self.restrict()
        self._bind_parameters()
        self.local.scope.is_claim = not self._is_assumed
        sides = [read_side(side, self.local.scope) for side in self.written.sides]
        for place, link in enumerate(self.links):
            try:
                if link not in self.defining:
                    self._read_link(place, sides)
            except Unread as fault:
                link.readings, link.reason = (), str(fault)
        texts = (str(reading) for link in self.links for reading in (*link.readings, *link.wider))
        try:
            self._bind_indices(frozenset[str]().union(*map(free_names, texts)))
        except InputError as error:
            for link in self.links:
                link.readings, link.reason = (), error.cause
        self._validate(self.links)
        if self.local is not self.context:
            self.local.closed()

    def note_updates(self) -> None:
        """Marks a first link that may state the algorithm, and the links that use a name so updated."""
        context, visible = self.context, self.local.setting.visible
        for place, link in enumerate(self.links):
            names = frozenset[str]().union(*(free_names(str(reading)) for reading in link.readings))
            used = set(needed(visible[name] for name in names if name in visible)) if context.updates else ()
            link.follows = [rule for declaration, rule in context.updates if declaration in used]
            if not place and link.readings and (name := self._updated(link.readings[0])):
                link.updates = name
                context.updates += ((visible[name], link),)

    def _updated(self, reading: Reading) -> str | None:
        name, context = subject_of(reading.left) or "", self.context
        if reading.relation != "==" or name not in context.setting.visible or name in self._binders:
            return None
        is_identity = reading.left == name and name in free_names(reading.right)
        is_free = context.setting.visible[name].keyword == "fix" and not context.is_equated(name)
        return name if is_free and not is_identity else None
