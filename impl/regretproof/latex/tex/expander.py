"""Expands a paper's macros as text, and reads the files that it includes in place."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from regretproof.errors import InputError
from regretproof.latex.tex import choices
from regretproof.latex.tex.conditionals import Conditionals
from regretproof.latex.tex.environments import DISPLAYS, ROWS, kind_of
from regretproof.latex.tex.inputs import Inputs
from regretproof.latex.tex.lexer import DIRECTIVE, lex, spelled_out
from regretproof.latex.tex.macros import DEFINERS, MAX_TOKENS_OF_CALL, UNCERTAIN, Macro, read_environment
from regretproof.latex.tex.meanings import Meanings
from regretproof.latex.tex.packages import PACKAGES
from regretproof.latex.tex.stream import Stream
from regretproof.latex.tokens import Token, is_word, spell

MAX_TOKENS = 2_000_000
MAX_NESTED_EXPANSIONS = 50
DOUBT = "?"  # It ends the name of a macro whose meaning is not certain.
_COST_OF_CALL = 4  # In tokens, so that a loop that makes nothing ends as soon.
_MAX_ARGUMENTS = 1_000  # In tokens, of a macro that chooses by them.
_COPIERS = ("\\let", "\\LetLtxMacro", "\\NewCommandCopy", "\\RenewCommandCopy", "\\DeclareCommandCopy")
# A style may rebuild these, but they keep their meaning.
_KEPT = {"\\begin", "\\end", "\\item", "\\label", "\\tag", "\\par", "\\\\", "\\[", "\\]", "\\ref", "\\eqref"}
_KEPT |= {"\\input", "\\include", "\\intertext", "\\nonumber", "\\notag", "\\left", "\\right", "\\qedhere"}
_PROGRAMMING = re.compile(r"\\(if(?!f$|mmode$)|If|futurelet|loop|catcode|afterassignment|.*@)")
# These take a whole macro as an argument, though it has no braces around it.
_ARGUMENTS = {
    **dict.fromkeys(
        ("\\frac", "\\dfrac", "\\tfrac", "\\cfrac", "\\nicefrac", "\\binom", "\\tbinom", "\\dbinom"), 2
    ),
    **dict.fromkeys(("\\overset", "\\underset", "\\stackrel"), 2),
    **dict.fromkeys(("\\hat", "\\bar", "\\tilde", "\\widehat", "\\widetilde", "\\bm", "\\boldsymbol"), 1),
    **dict.fromkeys(("\\mathbf", "\\mathrm", "\\mathcal", "\\mathbb", "\\text", "\\operatorname"), 1),
}
_READ = re.compile(r"%@\s*read\s(.*)\sas\s")


class Expander:
    """In `tokens`, `\\begin{name}` and `\\end{name}` are one token each."""

    def __init__(self, paper: Path, text: str | None = None) -> None:
        self.tokens: list[Token] = []
        self.inputs, self._meanings = Inputs(paper), Meanings()
        self.titles: dict[str, str] = {}  # Of the environments that `\newtheorem` makes.
        self.patterns: dict[Token, list[Token]] = {}  # Of each `%@ read` line.
        self._macros = self._meanings.macros
        self._conditionals = Conditionals(self._macros)
        self._environments: dict[str, tuple[Macro, Macro]] = {}
        self._hidden: set[str] = set()
        self._spent = self._depth = 0
        self._handlers: dict[str, Callable[[Token, Stream], object]] = {
            **dict.fromkeys(DEFINERS, self._define),
            **dict.fromkeys(_COPIERS, self._copy),
            **dict.fromkeys(("\\newenvironment", "\\renewenvironment"), self._define_environment),
            **dict.fromkeys(("\\newtheorem", "\\spnewtheorem", "\\declaretheorem"), self._define_statement),
            **dict.fromkeys(("\\excludecomment", "\\lstnewenvironment"), self._hide_environment),
            **dict.fromkeys(("\\input", "\\include", "\\subfile", "\\import", "\\subimport"), self._input),
            **dict.fromkeys(("\\usepackage", "\\RequirePackage"), self._use_packages),
            **dict.fromkeys(("\\else", "\\fi"), self._turn),
            **dict.fromkeys(("\\protect", "\\xspace", "\\relax", "\\long"), lambda call, stream: None),
            **dict.fromkeys(_ARGUMENTS, self._brace_arguments),
            **dict.fromkeys(choices.LOOKS_AHEAD, self._look_ahead),
            "\\begin": self._begin,
            "\\end": self._end,
            "\\global": self._global,
            "\\expandafter": self._expand_after,
            "\\csname": lambda call, stream: stream.push([self._named(call, stream)]),
            "\\newif": lambda call, stream: self._conditionals.switches.setdefault(stream.word(), False),
            "\\ensuremath": lambda call, stream: stream.push(stream.argument() or ()),
            "\\begingroup": lambda call, stream: self._meanings.open(),
            "\\endgroup": lambda call, stream: self._meanings.close(),
            "\\endinput": self._end_input,
        }
        tokens = self.inputs.tokens(paper, text)
        self._is_in_preamble = bool(
            re.search(r"\\documentclass|\\begin{document}", self.inputs.texts[str(paper)])
        )
        self._run(Stream(tokens))

    def _emit(self, token: Token) -> None:
        if not self._conditionals.is_muted:
            self.tokens.append(token)

    def _run(self, stream: Stream) -> None:
        waiting, floor, spent_before, outermost = stream.waiting, len(stream.waiting), 0, Token("")
        while waiting:
            token = waiting.pop()
            if token.text[0] not in "\\{}%":
                self._emit(token)
                continue
            if len(waiting) < floor:
                outermost, spent_before = token, self._spent
            length, scanned = len(waiting), stream.scanned
            made = self._step(token, stream)
            floor = min(floor, length, len(waiting))
            self._spent += stream.scanned - scanned
            if outermost is token:  # Its arguments are the paper's own text, however long.
                spent_before = self._spent + (stream.scanned - scanned) * 10
            if made is not None:
                self._spent += len(made) + _COST_OF_CALL
                stream.push(made)
            if self._spent - spent_before > MAX_TOKENS_OF_CALL and made is not None:
                limit = f"the limit of {MAX_TOKENS_OF_CALL:,} tokens"
                cause = f"{outermost.text} does not stop expanding within {limit}"
                raise InputError(cause, outermost.file, outermost.line)
            if self._spent > MAX_TOKENS:
                cause = f"the paper's macros expand to more than the limit of {MAX_TOKENS:,} tokens"
                raise InputError(cause, outermost.file, outermost.line)

    def _step(self, token: Token, stream: Stream) -> list[Token] | None:
        """Obeys one token, and returns what a macro made of it."""
        text = token.text
        if macro := self._macros.get(text):
            if macro.is_certain and macro.primitive:
                token, text = token._replace(text=macro.primitive), macro.primitive
            elif (made := self._expansion(macro, token, stream)) is None:
                self._emit(token._replace(text=text + DOUBT))
                return None
            else:
                return made
        if handler := self._handlers.get(text):
            made_by = handler(token, stream)
            return made_by if isinstance(made_by, list) else None
        if text == "{":
            before = self.tokens[-2:][::-1]
            self._meanings.open(
                any(is_word(each.text) or each.text in "}]" for each in _unspaced(before)[:1])
            )
        elif text == "}":
            self._meanings.close()
        elif text.startswith(DIRECTIVE):
            if pattern := _READ.match(text):
                written = [each._replace(line=token.line) for each in lex(pattern[1], token.file)]
                self.patterns[token] = list(spelled_out(self._expanded(written, token)))
        elif self._conditionals.set_by(text, not self._meanings.arguments_open) or (
            self._conditionals.opens(text, stream) and self._conditionals.begin(text, stream)
        ):
            return None
        self._emit(token)
        return None

    def _expansion(self, macro: Macro, call: Token, stream: Stream) -> list[Token] | None:
        words = [token.text for token in macro.body if token.text[0] == "\\"]
        self._spent += len(words)
        program = {word for word in words if _PROGRAMMING.match(word) and word not in self._macros}
        if program:
            made = self._chosen(macro, call, stream) if program <= choices.CHOOSERS else None
            for definer, name in _defined_in(macro.body) if made is None else ():
                self._meanings.define(name, UNCERTAIN, is_global=definer in ("\\gdef", "\\xdef"))
            return made
        # A display must not go unseen because the macro that opens it is in doubt.
        is_needed = not {"\\begin", "\\end", "\\[", "\\]"}.isdisjoint(words)
        return macro.expansion(call, stream) if macro.is_certain or is_needed else None

    def _chosen(self, macro: Macro, call: Token, stream: Stream) -> list[Token] | None:
        """What a macro makes whose conditionals only look at its arguments."""
        ahead = Stream(stream.waiting[:-_MAX_ARGUMENTS:-1])
        count = len(ahead.waiting)
        made = macro.expansion(call, ahead) if macro.is_certain else None
        made = None if made is None else choices.resolved(made, self._macros)
        if made is not None:
            stream.waiting[len(stream.waiting) - count :] = ahead.waiting
        return made

    def _look_ahead(self, call: Token, stream: Stream) -> list[Token] | None:
        if (branch := choices.chosen(call.text, stream)) is None:
            self._emit(call._replace(text=call.text + DOUBT))
        return branch

    def _expanded(self, tokens: Sequence[Token], call: Token) -> list[Token]:
        if self._depth >= MAX_NESTED_EXPANSIONS:
            cause = f"{call.text} does not stop expanding within the limit of {MAX_NESTED_EXPANSIONS} levels"
            raise InputError(cause, call.file, call.line)
        outer, self.tokens = self.tokens, []
        self._depth += 1
        self._run(Stream(tokens))
        self._depth -= 1
        expanded, self.tokens = self.tokens, outer
        return expanded

    def _set(self, name: str, macro: Macro, is_global: bool) -> None:
        if name.startswith("\\") and name not in _KEPT:
            is_in_doubt = self._conditionals.is_in_doubt
            self._meanings.define(name, replace(macro, is_certain=False) if is_in_doubt else macro, is_global)

    def _define(self, call: Token, stream: Stream, is_global: bool = False) -> None:
        stream.take("*")
        name, macro = stream.word(), DEFINERS[call.text](stream)
        if call.text in ("\\edef", "\\xdef"):
            is_plain = not any(
                _PROGRAMMING.match(each.text) or each.text == "\\noexpand" for each in macro.body
            )
            macro = replace(macro, body=tuple(self._expanded(macro.body, call))) if is_plain else UNCERTAIN
        if not (call.text.lower().startswith("\\provide") and name in self._macros):
            self._set(name, macro, is_global or call.text in ("\\gdef", "\\xdef"))

    def _copy(self, call: Token, stream: Stream, is_global: bool = False) -> None:
        name = stream.word()
        stream.take("=")
        other = stream.pop().text if call.text == "\\let" and stream.peek() else stream.word()
        if other in ("\\relax", "\\undefined", "\\@undefined") and not self._conditionals.is_in_doubt:
            self._meanings.define(name, None, is_global)
        elif other:
            self._set(name, self._macros.get(other) or Macro(primitive=other), is_global)

    def _global(self, call: Token, stream: Stream) -> None:
        stream.take("\\long")
        if stream.peek() in (*DEFINERS, "\\let"):
            (self._copy if stream.peek() == "\\let" else self._define)(stream.pop(), stream, True)

    def _named(self, call: Token, stream: Stream) -> Token:
        written = stream.until(["\\endcsname"]) or []
        return call._replace(text="\\" + (spell(self._expanded(written[:-1], call)) or "csname" + DOUBT))

    def _expand_after(self, call: Token, stream: Stream) -> list[Token] | None:
        first = stream.waiting[-1:]
        del stream.waiting[-1:]
        depth = self._conditionals.depth
        if stream.take("\\csname"):
            return [*first, self._named(call, stream)]
        if stream.peek() in ("\\else", "\\fi") and self._conditionals.is_constant:
            while stream.peek() in ("\\else", "\\fi") and self._conditionals.depth == depth:
                self._turn(stream.pop(), stream)
            return first
        if first and first[0].text in (*DEFINERS, *_COPIERS):
            stream.take("\\expandafter")
            self._set(stream.word(), UNCERTAIN, False)
            return None
        self._emit(call)  # It leaves a formula unread, since the order of expansion is not followed.
        return first

    def _turn(self, call: Token, stream: Stream) -> None:
        if not self._conditionals.turn(call.text, stream):
            self._emit(call)

    def _brace_arguments(self, call: Token, stream: Stream) -> None:
        self._emit(call)
        arguments: list[Token] = []
        for _ in range(_ARGUMENTS[call.text]):
            if stream.peek() in self._macros and not self._macros[stream.peek()].delimiters:
                token = stream.pop()
                arguments += [token._replace(text="{"), token, token._replace(text="}")]
            elif _ == 0 and _ARGUMENTS[call.text] > 1:
                arguments += stream.written_argument() or ()
        stream.push(arguments)

    def _define_environment(self, call: Token, stream: Stream) -> None:
        stream.take("*")
        name, ends = stream.word(), read_environment(stream)
        opened = re.findall(r"\\begin ?{(\w+)", code := spell(ends[0].body))
        is_wrapper = "\\[" in code or "$$" in code or any(map(self._matters, opened))
        if any(kind_of(inner, self.titles.get(inner)) == "definition" for inner in opened):
            self.titles[name] = "Definition"  # A box around it must not end the scope of its lines.
        elif is_wrapper and name.rstrip("*") not in DISPLAYS | ROWS | {"cases", *opened}:
            self._environments[name] = ends
        elif title := re.search(r"Proof|Theorem|Lemma|Proposition|Corollary|Remark|Example|Definition", code):
            self.titles[name] = title[0]

    def _matters(self, name: str) -> bool:
        return name in (*DISPLAYS, *ROWS, "cases") or kind_of(name, self.titles.get(name)) != "other"

    def _define_statement(self, call: Token, stream: Stream) -> None:
        stream.take("*")
        options, name, more = spell(stream.optional() or ()), stream.word(), spell(stream.optional() or ())
        title = re.search(r"(?:name|title) ?= ?(\w+)", f"{options},{more}")
        self.titles[name] = stream.word() if call.text != "\\declaretheorem" else title[1] if title else ""

    def _hide_environment(self, call: Token, stream: Stream) -> None:
        self._hidden.add(stream.word())

    def _begin(self, call: Token, stream: Stream) -> list[Token] | None:
        name = stream.word()
        if name in self._hidden:
            while stream.waiting and not (stream.waiting.pop().text == "\\end" and stream.word() == name):
                pass
            return None
        if name == "document":
            self._is_in_preamble = False
            self._conditionals.close_down_to(0)
        elif name == "restatable":
            stream.optional()
            self.titles[name] = self.titles.get(kind := stream.word(), kind)
            stream.argument()
        self._meanings.open()
        if name in self._environments:
            return self._environments[name][0].expansion(call, stream)
        self._emit(call._replace(text=f"\\begin{{{name}}}"))
        return None

    def _end(self, call: Token, stream: Stream) -> list[Token] | None:
        name = stream.word()
        if name in self._environments:
            made = self._environments[name][1].expansion(call, stream) or []
            return [*made, call._replace(text="\\endgroup")]
        self._meanings.close()
        if name == "document":
            stream.waiting.clear()
        self._emit(call._replace(text=f"\\end{{{name}}}"))
        return None

    def _read(self, file: Path | None) -> None:
        if file is not None:
            depth = self._conditionals.depth
            self.inputs.reading.append(file)
            self._run(Stream(self.inputs.tokens(file)))
            self.inputs.reading.pop()
            self._conditionals.close_down_to(depth)

    def _input(self, call: Token, stream: Stream) -> None:
        folder = stream.word() if call.text.endswith("import") else ""
        written = stream.argument() if stream.peek() == "{" else _bare_name(stream)
        name = os.path.join(folder, spell(self._expanded(written or (), call)))
        if not self._conditionals.is_muted:
            # Under a conditional, as under `\IfFileExists`, the author may know that it can be missing.
            is_optional = self._is_in_preamble or self._conditionals.is_in_doubt
            self._read(self.inputs.source(name, call, is_optional))

    def _end_input(self, call: Token, stream: Stream) -> None:
        if not self._conditionals.is_in_doubt:
            stream.waiting.clear()

    def _use_packages(self, call: Token, stream: Stream) -> None:
        stream.optional()
        for name in stream.word().split(","):
            file = self.inputs.package(name.strip(), call)
            self._read(file)
            if file is None and name.strip() in PACKAGES:
                self._run(Stream(lex(PACKAGES[name.strip()], call.file, at_is_letter=True)))


def _unspaced(tokens: Sequence[Token]) -> list[Token]:
    return [token for token in tokens if token.text not in (" ", "\\par")]


def _bare_name(stream: Stream) -> list[Token]:
    name = []
    while stream.waiting and stream.waiting[-1].text[0] not in " \\{}%":
        name.append(stream.pop())
    return name


def _defined_in(body: Sequence[Token]) -> list[tuple[str, str]]:
    words = [token.text for token in body if token.text[0] == "\\"]
    return [pair for pair in pairwise(words) if pair[0] in (*DEFINERS, *_COPIERS)]
