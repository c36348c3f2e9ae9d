"""Reads a paper from start to end, and follows its scopes."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from regretproof.errors import InputError
from regretproof.latex.contexts import Context
from regretproof.latex.directives import Declarer, Directive, add_chain, with_lines_joined
from regretproof.latex.displays.chains import chains_of
from regretproof.latex.displays.conditions import with_conditions_joined
from regretproof.latex.displays.written import WrittenChain
from regretproof.latex.document import Begin, Display, End, Label, NextItem, events
from regretproof.latex.drafts import Drafts
from regretproof.latex.facts import choose_facts
from regretproof.latex.links import ChainReader, blank_links
from regretproof.latex.names import free_names, subject_of
from regretproof.latex.paper import Chain, Link, Paper
from regretproof.latex.sides import may_hide_relation, read_side
from regretproof.latex.sources import source_of
from regretproof.latex.tex.expander import Expander
from regretproof.latex.tokens import Token, Unread, spell

MAX_SCOPE_DEPTH = 200
_BEGIN, _ITEM = "%@ begin", "\\item"


def _is_condition_on(chain: Chain, used: frozenset[str]) -> bool:
    """Whether a side is no more than one of these variables, as in `x > 0` or `|x| \\le 1`."""
    variables = {name for name, line in chain.setting.visible.items() if line.keyword == "fix"} & used
    for left, _, right in (reading for link in chain.links for reading in link.readings):
        for side, opposite in ((left, right), (right, left)):
            name = subject_of(re.sub(r"^(?:abs|norm)\((.*)\)$", r"\1", side))
            if name in variables - free_names(opposite):
                return True
    return not all(link.readings for link in chain.links)


class _Reader:
    def __init__(self, file: Path, text: str | None, drafts: Drafts | None) -> None:
        expander = Expander(file, text)
        self.paper = Paper(file, passed_over=expander.inputs.passed_over)
        self._texts, self._drafts = expander.inputs.texts, drafts
        self._declarer, self._context = Declarer(self.paper, expander.patterns), Context()
        self._open: list[tuple[str, Context | None]] = []  # Each environment, with the scope that it made.
        self._next: Directive | None = None  # What is said of the next display.
        self._next_context = self._context
        self._statements: dict[str, Context | None] = {}  # For each label, the statement that holds it.
        self._nouns: dict[Context, str] = {}  # Of each statement.
        self._proofs: list[tuple[Context, Context]] = []
        for event in with_lines_joined(events(expander.tokens, expander.titles)):
            match event:
                case Directive():
                    self._obey(event)
                case Display():
                    self._display(event)
                case Begin():
                    self._begin(event)
                case End(name):
                    self._end(name)
                case Label(name):
                    self._label(name, None)
                case NextItem(token):
                    self._item(token)
        self._close_down_to(0)
        self._forget_next()
        self._name_chains()
        choose_facts(self.paper, [(statement.inside, proof.inside) for statement, proof in self._proofs])

    def _enter(self, name: str, start: Token, context: Context | None) -> None:
        if len(self._open) >= MAX_SCOPE_DEPTH:
            cause = f"environments are nested deeper than the limit of {MAX_SCOPE_DEPTH}"
            raise InputError(cause, start.file, start.line)
        self._open.append((name, context))
        self._context = context or self._context

    def _begin(self, event: Begin) -> None:
        # `subequations` only numbers its displays, so what they define and prove holds after it.
        is_scope = event.kind != "definition" and event.name != "subequations"
        is_scope &= not (event.kind == "other" and self._is_in_definition())
        context = self._context.inner(event.name, event.kind, event.token) if is_scope else None
        if context and event.kind == "proof" and (statement := self._proved_by(event)):
            context.inherit(statement)
            self._proofs.append((statement, context))
        if context and event.kind == "statement":
            self._nouns[context] = event.noun
        self._enter(event.name, event.token, context)

    def _proved_by(self, proof: Begin) -> Context | None:
        for label in proof.cited:
            if statement := self._statements.get(label):
                return statement
        is_of_later_one = proof.has_reference and not self._statements.keys() & set(proof.cited)
        if is_of_later_one:
            return None
        # "Proof of Theorem 1" is not the proof of the lemma above it.
        last = self._context.statement
        if last and proof.noun and self._nouns[last] not in ("", proof.noun):
            proved = {statement for statement, _ in self._proofs}
            named = [each for each, noun in self._nouns.items() if noun == proof.noun and each not in proved]
            return named[0] if len(named) == 1 else last
        return last

    def _close_down_to(self, depth: int) -> None:
        while len(self._open) > depth:
            name, context = self._open.pop()
            if context and name == _BEGIN:
                raise InputError("this `%@ begin` has no `%@ end` in its environment", *context.start[1:3])
            if context:
                if self._next and self._next_context is context:
                    self._forget_next()
                self._context = context.closed()

    def _forget_next(self) -> None:
        if self._next and self._next.word != "skip":
            raise self._next.error(f"no display follows this `%@ {self._next.word}` in its scope")
        self._next = None

    def _end(self, name: str) -> None:
        for depth in reversed(range(len(self._open))):
            if self._open[depth][0] == name:
                self._close_down_to(depth)
                return

    def _item(self, token: Token) -> None:
        if self._open and self._open[-1][0] == _ITEM:
            self._close_down_to(len(self._open) - 1)
        self._enter(
            _ITEM, token, None if self._is_in_definition() else self._context.inner(_ITEM, start=token)
        )

    def _is_in_definition(self) -> bool:
        """Its lines hold in the scope around it, and so do those of its lists."""
        return bool(self._open) and self._open[-1][1] is None and self._open[-1][0] != "subequations"

    def _obey(self, directive: Directive) -> None:
        word, rest = directive.word, directive.rest
        if (
            self._open
            and self._open[-1] == ("subequations", None)
            and (rest or word not in ("skip", "let", "assume"))
        ):
            self._context = self._context.inner("subequations", start=directive.place)
            self._open[-1] = "subequations", self._context
        if word in ("begin", "end") and rest:
            raise directive.error(f"`%@ {word}` stands alone on its line")
        if word == "begin":
            self._enter(_BEGIN, directive.place, self._context.inner(_BEGIN, start=directive.place))
        elif word == "end":
            self._end_block(directive)
        elif word == "skip" and rest:
            if rest != "all":
                raise directive.error("write `%@ skip` or `%@ skip all`; a remark may follow after #")
            self._context.is_skipped = True
        elif word in ("skip", "let", "assume") and not rest:
            if self._next:
                raise directive.error(f"line {self._next.place.line} already says what the next display is")
            self._next, self._next_context = directive, self._context
        else:
            self._declarer.obey(directive, self._context)

    def _end_block(self, directive: Directive) -> None:
        while self._open and self._open[-1][0] == _ITEM:
            self._close_down_to(len(self._open) - 1)
        if not self._open or self._open[-1][0] != _BEGIN:
            raise directive.error("this `%@ end` has no `%@ begin` in its environment")
        self._open[-1] = "", self._open[-1][1]
        self._close_down_to(len(self._open) - 1)

    def _label(self, name: str, chain: Chain | None) -> None:
        around = (context for _, context in reversed(self._open) if context and context.kind != "other")
        holder = next(around, None)
        statement = holder if holder and holder.kind != "proof" else None
        self._statements.setdefault(name, statement)
        if chain:
            self.paper.labels.setdefault(name, []).append(chain)
        elif statement and name not in self.paper.labels:
            self.paper.labels[name] = statement.inside
        self.paper.labels.setdefault(name, [])

    def _display(self, display: Display) -> None:
        directive, self._next, context = self._next, None, self._context
        notations, setting = [spell(pattern.tokens) for pattern in context.scope.patterns], context.setting
        chains = chains_of(display.tokens, display.environment, display.fault, notations)
        if context.has_fix:
            chains = with_conditions_joined(chains, context.varies)
        for inside in with_lines_joined(display.directives):
            assert isinstance(inside, Directive)
            if inside.word not in ("use", "have"):
                raise inside.error(f"`%@ {inside.word}` cannot stand inside a display: move it above")
            self._declarer.obey(inside, context)
        word = directive.word if directive else "skip" if context.is_skipped else ""
        before = len(self.paper.chains)
        if directive and word != "skip":
            self._declare(directive, chains)
        elif word or not context.has_fix:
            reason = "`%@ skip` passes over it" if word else "no `%@ fix` is in scope"
            for link in (link for chain in chains for link in blank_links(chain, self._texts)):
                link.reason = reason
                self.paper.skipped.append(link)
        else:
            self._check(chains)
        is_read = all(link.readings for chain in self.paper.chains[before:] for link in chain.links)
        if self._drafts and not word and not (is_read and context.has_fix):
            self._drafts.add(display.start, chains, context)
        for label in (label for chain in chains for label in chain.labels if label not in self._statements):
            self._label(label, None)
            self.paper.labels[label] = []
        if display.directives:
            context.setting = setting

    def _declare(self, directive: Directive, chains: Sequence[WrittenChain]) -> None:
        def refuse(place: Token, cause: object) -> InputError:
            role = "a hypothesis" if directive.word == "assume" else "a definition"
            return InputError(f"this display is {role}, but cannot be read: {cause}", place.file, place.line)

        if not chains or not all(chain.signs for chain in chains):
            raise refuse(directive.place, "it has a formula with no relation sign")
        for written in chains:
            reader = ChainReader(written, self._context, self._texts, directive.word == "assume")
            if directive.word == "let":
                reader.read(is_let=True)
                if not reader.defining:
                    raise refuse(written.signs[0].token, written.signs[0].fault or "its first sign is not =")
                self._add(reader)
                continue
            reader.read()
            for link in reader.links:
                if link.readings[1:] or link.hedge or not link.readings:
                    both = " or ".join(map(str, link.readings))
                    raise refuse(
                        link.place, link.hedge or (f"{both}; {link.reason}" if both else link.reason)
                    )
                self._context.assume(reader.closed(str(link.readings[0])), link.place)

    def _add(self, reader: ChainReader) -> Chain | None:
        written, context = reader.written, self._context
        reader.note_updates()
        if not (links := [link for link in reader.links if link not in reader.defining]):
            return None
        name = next((label for label in written.labels if label not in self.paper.labels), "")
        chain = Chain(name, written.start, links, reader.local.setting, context.setting, reader.clauses)
        chain.cited = written.cited
        add_chain(chain, context, self.paper)
        for label in written.labels:
            self._label(label, chain)
        return chain

    def _check(self, chains: Sequence[WrittenChain]) -> None:
        readers: dict[int, ChainReader] = {}
        for written in chains:
            reader = readers[id(written)] = ChainReader(written, self._context, self._texts, False)
            if written.signs:
                reader.read()
            elif not self._is_lone_formula(written, reader):
                continue
            chain, other = self._add(reader), readers.get(id(written.beside))
            if chain and other and (not written.is_set_off or _is_condition_on(chain, other.names)):
                for link in (link for link in (*chain.links, *other.links) if not link.hedge):
                    link.hedge = f"`{chain.links[0].source}` may be a condition, and not a claim"
                    link.hedged_by = chain

    def _is_lone_formula(self, written: WrittenChain, reader: ChainReader) -> bool:
        """Whether it must be reported: a macro that is not known may hide a relation sign."""
        link = Link(
            written.start, source_of([written.sides[0].tokens], self._texts), reason="it has no relation sign"
        )
        first = written.sides[0]
        may_hide = first.fault or may_hide_relation(first.tokens)
        if may_hide and isinstance(side := read_side(first, self._context.scope.copy()), Unread):
            link.reason = f"this formula may hide a relation sign, and {side}"
            reader.links.append(link)
            return True
        self.paper.skipped.append(link)
        return False

    def _name_chains(self) -> None:
        seen = Counter[str]()
        for chain in self.paper.chains:
            name = chain.name or f"line_{chain.place.line}"
            seen[name] += 1
            chain.name = f"{name}_{seen[name]}" if seen[name] > 1 else name


def read_paper(file: Path, text: str | None = None, with_drafts: bool = False) -> Paper:
    """`text` stands in for the file's. `with_drafts` also finds the `%@` lines that are missing."""
    drafts = Drafts() if with_drafts else None
    paper = _Reader(file, text, drafts).paper
    paper.missing = list(drafts.lines()) if drafts else []
    return paper
