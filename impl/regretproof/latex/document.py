"""Picks out of a paper's tokens what the reader needs: displays, `%@` lines, labels and environments."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from regretproof.latex.displays.signs import RELATIONS
from regretproof.latex.tex.environments import DISPLAYS, UNKNOWN_DISPLAYS, Kind, kind_of
from regretproof.latex.tex.lexer import DIRECTIVE
from regretproof.latex.tex.stream import Stream
from regretproof.latex.tokens import Token, Unread

_WITH_ARGUMENT = ("alignat", "IEEEeqnarray", "xalignat", "empheq")
_TITLE_LENGTH = 200
_NOUN = re.compile(r"theorem|lemma|proposition|corollary|claim|^(thm|lem|prop|cor)$")
_MAX_LOOK_AHEAD = 20
_UNPRINTED = (" ", "&", "\\\\", "\\quad", "\\qquad", "\\nonumber", "\\notag")
_ON_NEXT_DISPLAY = re.compile(r"%@\s*(assume|let|skip)\s*(#.*)?")
_REFERENCE = re.compile(r"ref\??\*? ?[{\[]([^]{}]*)[]}]")


class Display(NamedTuple):
    start: Token
    environment: str
    tokens: list[Token]
    directives: list[Token]  # The `%@` lines inside it.
    fault: Unread | None


class Begin(NamedTuple):
    token: Token
    name: str
    kind: Kind
    title: str = ""  # Of a proof. Of another environment it is the heading, such as "Lemma".

    @property
    def noun(self) -> str:
        """The sort of statement that it is, or that it says it proves."""
        found = _NOUN.search(self.title.lower())
        return {"thm": "the"}.get(found[0], found[0][:3]) if found else ""

    @property
    def has_reference(self) -> bool:
        return bool(_REFERENCE.search(self.title))

    @property
    def cited(self) -> list[str]:
        """The labels in the title. It may also be no more than a label."""
        return _REFERENCE.findall(self.title) or [self.title]


class End(NamedTuple):
    name: str


class Label(NamedTuple):
    name: str


class NextItem(NamedTuple):
    token: Token


Event = Display | Begin | End | Label | NextItem | Token  # A token is a `%@` line.


def _name(token: Token) -> str:
    return token.text.partition("{")[2][:-1]


def _is_display(text: str) -> bool:
    name = text.removeprefix("\\begin{").rstrip("*}")
    return text == "\\[" or (text.startswith("\\begin{") and (name in DISPLAYS or name in UNKNOWN_DISPLAYS))


def _is_closed_soon(stream: Stream, closing: str) -> bool:
    """A blank line is an error in a display, but TeX goes on after it."""
    ahead = (token.text for token in stream.waiting[:-500:-1])
    return next((text for text in ahead if text == closing or _is_display(text)), "") == closing


def _display(stream: Stream, start: Token) -> Display:
    environment = _name(start).rstrip("*") or "displaymath"
    closing = {"\\[": "\\]", "$": "$"}.get(start.text, start.text.replace("\\begin", "\\end"))
    if environment in _WITH_ARGUMENT:
        stream.optional()
        stream.argument()
    tokens: list[Token] = []
    directives: list[Token] = []
    depth = 0
    while stream.waiting and not _is_display(stream.waiting[-1].text):
        token = stream.pop()
        # TeX takes `\]` and the end of an equation for `$$`.
        if token.text == "$" and depth <= 0 and stream.waiting and stream.waiting[-1].text == "$":
            stream.pop()
            return Display(start, environment, tokens, directives, None)
        if token.text == closing != "$" or (closing == "$" and token.text == "\\]"):
            return Display(start, environment, tokens, directives, None)
        if token.text == "\\par" and (closing == "$" or not _is_closed_soon(stream, closing)):
            break
        depth += (token.text == "{") - (token.text == "}")
        (directives if token.text.startswith(DIRECTIVE) else tokens).append(token)
    return Display(start, environment, tokens, directives, Unread("this display is never closed"))


def _label(tokens: Sequence[Token] | None) -> str:
    return "".join(token.text for token in tokens or ()).strip()


def _title(stream: Stream) -> str:
    """Its macros are expanded by now, so it may hold square brackets of its own, as of `\\hyperref`."""
    ahead, depth = Stream(stream.waiting[: -_TITLE_LENGTH - 1 : -1]), 0
    if not ahead.is_next("["):
        return _label(ahead.written())[1:-1]
    tokens = ahead.waiting[::-1]
    for place, token in enumerate(tokens):
        depth += (token.text == "[") - (token.text == "]")
        if token.text == "]" and not depth:
            return _label(tokens[:place])[1:]
    return _label(tokens)[1:]


def _goes_on(display: Display, stream: Stream) -> Display | None:
    """The next display, if no text parts the two and a relation sign or a plus joins them."""
    ahead = Stream(stream.waiting[:-_MAX_LOOK_AHEAD:-1])
    while ahead.peek() in ("\\par", "\\\\"):
        ahead.pop()
    start = ahead.pop() if ahead.peek() else Token("")
    if not (_is_display(start.text) or (start.text == "$" and ahead.take("$"))):
        return None
    edges = [each.text for each in display.tokens if each.text not in _UNPRINTED][-1:]
    edges += [each.text for each in reversed(ahead.waiting) if each.text not in _UNPRINTED][:1]
    if display.fault or not any(edge in RELATIONS or edge == "+" for edge in edges):
        return None
    del stream.waiting[
        len(stream.waiting) - min(len(stream.waiting), _MAX_LOOK_AHEAD - 1) + len(ahead.waiting) :
    ]
    return _display(stream, start)


def _joined(display: Display, stream: Stream) -> Display:
    while following := _goes_on(display, stream):
        tokens = [*display.tokens, following.start._replace(text="\\\\"), *following.tokens]
        directives = display.directives + following.directives
        display = display._replace(tokens=tokens, directives=directives, fault=following.fault)
    return display


def events(tokens: Sequence[Token], titles: Mapping[str, str]) -> Iterator[Event]:
    stream, is_inline = Stream(tokens), False
    is_in_preamble = any(token.text == "\\begin{document}" for token in tokens)
    waiting, is_singled_out = stream.waiting, False
    while waiting:
        token = waiting.pop()
        text = token.text
        if text[0] not in "\\$%":
            continue
        if text.startswith(DIRECTIVE):
            is_singled_out = is_singled_out or bool(_ON_NEXT_DISPLAY.fullmatch(text))
            yield token
        elif is_in_preamble or text in ("\\begin{document}", "\\end{document}"):
            is_in_preamble = is_in_preamble and text != "\\begin{document}"
        elif _is_display(text) or (text == "$" and not is_inline and waiting and waiting[-1].text == "$"):
            if text == "$":
                waiting.pop()
            display = _display(stream, token)
            yield display if is_singled_out else _joined(display, stream)
            is_inline = is_singled_out = False
        elif text in ("$", "\\par"):
            is_inline = text == "$" and not is_inline
        elif text.startswith("\\begin{"):
            name = _name(token)
            kind = kind_of(name.rstrip("*"), titles.get(name))
            yield Begin(token, name, kind, _title(stream) if kind == "proof" else titles.get(name, name))
        elif text.startswith("\\end{"):
            yield End(_name(token))
        elif text == "\\label":
            ahead = Stream(waiting[: -_TITLE_LENGTH - 1 : -1])
            ahead.optional()
            yield Label(_label(ahead.argument()))
        elif text == "\\item":
            yield NextItem(token)
