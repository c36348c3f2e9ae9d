"""Reads the `%@` lines that declare something."""

import difflib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from regretproof.errors import InputError
from regretproof.language.signs import NAME, folded, names_in, plain_signs
from regretproof.language.steps import INDUCTION
from regretproof.latex import formulas
from regretproof.latex.contexts import MAX_FACTS_IN_VIEW, Context, membership
from regretproof.latex.document import Event
from regretproof.latex.names import free_names, tree_of
from regretproof.latex.paper import Chain, Declaration, Paper
from regretproof.latex.scope import Declared, Pattern
from regretproof.latex.sides import for_formulas
from regretproof.latex.tex.lexer import DIRECTIVE, WORDS
from regretproof.latex.tokens import Token, Unread

_INDEX = re.compile(rf"({NAME}(?:\s*,\s*{NAME})*)\s+in\s+(.+)", re.DOTALL)


class Directive(NamedTuple):
    """A `%@` line, with those that continue it."""

    word: str
    rest: str
    place: Token

    def error(self, cause: str) -> InputError:
        return InputError(cause, self.place.file, self.place.line)


def _code(token: Token) -> str:
    text = token.text[len(DIRECTIVE) :].expandtabs(4)
    return (text if text.lstrip().startswith("read") else plain_signs(text.partition("#")[0])).rstrip()


def _indent(row: str) -> int:
    return len(row) - len(row.lstrip())


def _continues(rows: Sequence[str], row: str) -> bool:
    first, text = rows[0].strip(), "".join(rows)
    if first.startswith("read"):
        return False
    if sum(map(text.count, "([")) > sum(map(text.count, ")]")):
        return True
    if recursion := re.match(rf"rec\s+({NAME})", first):
        return bool(re.match(rf"\s*{re.escape(recursion[1])}\s*[(\[]", row))
    opens_steps = first.startswith("have") and any(
        each.endswith(":") or INDUCTION.search(each) for each in rows
    )
    return opens_steps and _indent(row) > _indent(rows[0])


def _directive(rows: Sequence[str], place: Token) -> Directive:
    margin = _indent(rows[0])
    text = "\n".join(row[min(margin, _indent(row)) :] for row in rows)
    word = re.split(r"[\s=]", text)[0]
    if word not in WORDS:
        close = difflib.get_close_matches(word.lower(), WORDS, 1)
        advice = f"did you mean {close[0]}?" if close else f"it starts with one of {', '.join(WORDS)}"
        raise InputError(f"a `%@` line cannot start with `{word[:40]}`: {advice}", place.file, place.line)
    return Directive(word, text[len(word) :].strip(), place)


def with_lines_joined(events: Iterable[Event]) -> Iterator[Event | Directive]:
    rows: list[str] = []
    place = Token("")
    for event in events:
        is_next_line = isinstance(event, Token) and event[1:3] == (place.file, place.line + len(rows))
        if isinstance(event, Token) and rows and is_next_line and _continues(rows, _code(event)):
            rows.append(_code(event))
            continue
        if rows:
            yield _directive(rows, place)
        rows = []
        if not isinstance(event, Token):
            yield event
        elif _code(event):
            rows, place = [_code(event)], event
    if rows:
        yield _directive(rows, place)


def clauses(context: Context, indices: Iterable[str]) -> str:
    return " ".join(f"for {name} in {context.scope.indices[name]}" for name in indices)


def _for_each_index(condition: str, context: Context) -> str:
    indices = context.free_indices(free_names(condition)) if tree_of(condition) else []
    unfixed = [name for name in indices if context.scope.names[name].kind == "index"]
    return f"all({condition} {clauses(context, unfixed)})" if unfixed else condition


class Declarer:
    def __init__(self, paper: Paper, patterns: Mapping[Token, list[Token]]) -> None:
        self._paper, self._patterns = paper, patterns

    def obey(self, directive: Directive, context: Context) -> None:
        try:
            getattr(self, f"_{directive.word}")(directive, context)
        except InputError as error:
            for name in sorted(
                names_in(directive.rest) & context.scope.unread.keys() - context.scope.names.keys()
            ):
                raise directive.error(f"this line needs {name}, but {context.scope.unread[name]}") from None
            raise error

    def _fix(self, directive: Directive, context: Context) -> None:
        context.fix(f"fix {directive.rest}", directive.place)
        context.has_fix = True

    def _let(self, directive: Directive, context: Context) -> None:
        context.define(f"{directive.word} {directive.rest}", directive.place)

    _rec = _let

    def _assume(self, directive: Directive, context: Context) -> None:
        context.assume(_for_each_index(directive.rest, context), directive.place)

    def _example(self, directive: Directive, context: Context) -> None:
        line = context.line(f"example {directive.rest}", directive.place, names_in(directive.rest))
        context.entry(line)
        # `example none` cannot stand beside an example, so the later kind takes the place of the other.
        others = (each for each in context.setting.lines if not _is_other_kind_of_example(each, line))
        context.setting = context.setting._replace(lines=(*others, line))

    def _use(self, directive: Directive, context: Context) -> None:
        line = context.line(
            f"use {directive.rest}", directive.place, names_in(directive.rest.partition("(")[2])
        )
        context.add(line)
        self._paper.uses.append((line, context.setting))

    def _have(self, directive: Directive, context: Context) -> None:
        claim = _for_each_index(directive.rest, context)
        line = context.line(f"show {claim}", directive.place, free_names(claim))
        context.entry(line)
        chain = Chain("", directive.place, [], context.setting, context.setting, have=line)
        add_chain(chain, context, self._paper)

    def _log(self, directive: Directive, context: Context) -> None:
        if not (base := re.fullmatch(r"=\s*(ln|log2)", directive.rest)):
            raise directive.error("write `%@ log = ln` or `%@ log = log2`")
        if base[1] != context.scope.log:
            context.claim_name("%@ log", directive.place)
        context.scope.log = base[1]

    def _dim(self, directive: Directive, context: Context) -> None:
        if not (name := re.fullmatch(rf"=\s*({NAME})", directive.rest)):
            raise directive.error("write `%@ dim = NAME`, as in `%@ dim = d`")
        context.define(f"let {name[1]}: nat = dim", directive.place)
        context.scope.dim = folded(name[1])

    def _index(self, directive: Directive, context: Context) -> None:
        parts = _INDEX.fullmatch(directive.rest)
        if not parts or not tree_of(parts[2]):
            raise directive.error("write `%@ index NAME in RANGE`, as in `%@ index i in range(1, N + 1)`")
        domain, scope = " ".join(parts[2].split()), context.scope
        for name in (folded(each.strip()) for each in parts[1].split(",")):
            trial = _for_each_index(f"all(True for {name} in {domain})", context)
            context.entry(context.line(f"assume {trial}", directive.place, free_names(trial)))
            context.claim_name(f"index {name}", directive.place)
            scope.indices[name] = domain
            if name not in context.own:
                scope.names[name] = Declared((), membership(name, domain, scope)[0], "index")
                visible = {other: line for other, line in context.setting.visible.items() if other != name}
                context.setting = context.setting._replace(visible=visible)

    def _read(self, directive: Directive, context: Context) -> None:
        pattern, meaning = (
            self._patterns.get(directive.place),
            re.split(r"\sas\s", directive.rest)[-1].strip(),
        )
        if not pattern or not any(token.text != " " for token in pattern):
            raise directive.error(
                "write `%@ read LATEX as MEANING`, as in `%@ read D(#1 \\Vert #2) as kl(#1, #2)`"
            )
        try:
            formulas.notation(read := Pattern(tuple(for_formulas(pattern)), plain_signs(meaning)))
        except Unread as fault:
            raise directive.error(str(fault)) from None
        context.scope.patterns.append(read)


def _is_other_kind_of_example(line: Declaration, example: Declaration) -> bool:
    return line.keyword == "example" and (line.text == "example none") != (example.text == "example none")


def add_chain(chain: Chain, context: Context, paper: Paper) -> None:
    earlier = context.chains[-MAX_FACTS_IN_VIEW:]
    chain.hints = [other for other in earlier if other.have]
    chain.facts = [other for other in earlier if not other.have]
    for chains in (paper.chains, context.chains, context.inside):
        chains.append(chain)
