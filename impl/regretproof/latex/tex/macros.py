"""Macros: how each kind of definition is read, and what a call is replaced by."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from regretproof.latex.tex.lexer import spelled_out
from regretproof.latex.tex.stream import Stream
from regretproof.latex.tokens import Token, spell, tokenise

_SIGNATURE = re.compile(r"[+!]*(?:([mos])|O{([^{}]*)})")
# What stands for an optional argument that is left out, and for a star.
NO_VALUE, TRUE, FALSE = "\\NoValue", "\\BooleanTrue", "\\BooleanFalse"


@dataclass(frozen=True)
class Macro:
    body: tuple[Token, ...] = ()
    # For each parameter, the tokens that end its argument; none for a group or a single token.
    delimiters: tuple[tuple[str, ...], ...] = ()
    defaults: tuple[tuple[Token, ...] | None, ...] = ()  # For each parameter that is optional.
    opening: tuple[str, ...] = ()  # What must follow the name.
    takes_size: bool = False  # As a paired delimiter does, by a star or in square brackets.
    stars: tuple[int, ...] = ()  # The parameters that say whether a star follows.
    is_certain: bool = True
    primitive: str = ""  # What it stands for, if `\let` made it from a command that is no macro.

    def _arguments(self, stream: Stream, taken: list[Token]) -> list[Sequence[Token]] | None:
        if self.takes_size:
            taken += filter(None, [stream.take("*")])
            taken += stream.written("[", "]") or ()
        for text in self.opening:
            if not stream.waiting:
                return None
            taken.append(stream.pop())
            if taken[-1].text != text:
                return None
        arguments: list[Sequence[Token]] = []
        for place, ending in enumerate(self.delimiters):
            if place in self.stars:
                star = stream.take("*")
                taken += filter(None, [star])
                arguments.append([taken[0]._replace(text=TRUE if star else FALSE)])
            elif place < len(self.defaults) and (default := self.defaults[place]) is not None:
                group = stream.written("[", "]")
                taken += group or ()
                arguments.append(
                    _unbraced(group[1:-1]) if group else [_at(each, taken[0]) for each in default]
                )
            elif (group := stream.until(ending) if ending else stream.written_argument()) is None:
                return None
            else:
                taken += group
                arguments.append(_unbraced(group[: len(group) - len(ending)]))
        return arguments

    def expansion(self, call: Token, stream: Stream) -> list[Token] | None:
        """None, with nothing taken, if the arguments do not fit."""
        taken = [call]
        if (arguments := self._arguments(stream, taken)) is None:
            stream.push(taken[1:])
            return None
        if taken[-1].file == call.file and taken[-1].end > call.end:
            call = call._replace(end=taken[-1].end)
        made: list[Token] = []
        body = iter(self.body)
        for token in body:
            following = next(body, token) if token.text == "#" else token
            if token.text == "#" and following.text in tuple("123456789"[: len(arguments)]):
                made += arguments[int(following.text) - 1]
            else:
                made.append(_at(following, call))
            if len(made) > MAX_TOKENS_OF_CALL:
                break
        return made


MAX_TOKENS_OF_CALL = 200_000
UNCERTAIN = Macro(is_certain=False)


def _at(token: Token, call: Token) -> Token:
    return token if token.text[0] == "%" else Token(token.text, *call[1:])


def _unbraced(tokens: list[Token]) -> list[Token]:
    """TeX strips the braces of an argument that is one group."""
    if not tokens or tokens[0].text != "{":
        return tokens
    stream = Stream(tokens)
    group = stream.written()
    return tokens[1:-1] if group and not stream.waiting else tokens


def _with_parameters(stream: Stream) -> tuple[int, tuple[tuple[Token, ...], ...]]:
    """The `[2][default]` of a definition."""
    count, default = spell(stream.optional() or ()), stream.optional()
    return int(count) if count in tuple("123456789") else 0, () if default is None else (
        spelled_out(default),
    )


def _command(stream: Stream) -> Macro:
    count, defaults = _with_parameters(stream)
    body = stream.argument()
    return UNCERTAIN if body is None else Macro(spelled_out(body), ((),) * count, defaults)


def _definition(stream: Stream) -> Macro:
    parts: list[list[str]] = [[]]
    while stream.waiting and stream.waiting[-1].text not in ("{", "}"):
        if (text := stream.pop().text) == "#" and stream.waiting and stream.waiting[-1].text.isdigit():
            stream.pop()
            parts.append([])
        else:
            parts[-1].append(text)
    if (body := stream.written()) is None:
        return UNCERTAIN
    return Macro(spelled_out(body[1:-1]), tuple(map(tuple, parts[1:])), opening=tuple(parts[0]))


def _document_command(stream: Stream) -> Macro:
    signature, body = stream.word().replace(" ", ""), stream.argument()
    parameters = list(_SIGNATURE.finditer(signature))
    if body is None or _SIGNATURE.sub("", signature):
        return UNCERTAIN
    texts = (NO_VALUE if each[1] == "o" else each[2] for each in parameters)
    defaults = tuple(None if text is None else tuple(tokenise(text)) for text in texts)
    stars = tuple(place for place, each in enumerate(parameters) if each[1] == "s")
    return Macro(spelled_out(body), ((),) * len(parameters), defaults, stars=stars)


def _operator(stream: Stream) -> Macro:
    return Macro((*tokenise("\\operatorname{"), *spelled_out(stream.argument()), Token("}")))


def _fenced(stream: Stream) -> tuple[list[Token], list[Token]]:
    left, right = ([each for each in stream.argument() or () if each.text != " "] for _ in range(2))
    return [Token("\\left"), *(left or [Token(".")])], [Token("\\right"), *(right or [Token(".")])]


def _paired(stream: Stream) -> Macro:
    left, right = _fenced(stream)
    return Macro((*left, *tokenise("#1"), *right), ((),), takes_size=True)


def _paired_with_body(stream: Stream, has_more: bool = False) -> Macro:
    count, _ = _with_parameters(stream)
    before = stream.argument() if has_more else None
    left, right = _fenced(stream)
    after = stream.argument() if has_more else None
    inside = (Token("\\middle") if each.text == "\\delimsize" else each for each in stream.argument() or ())
    body = spelled_out([*(before or ()), *left, *inside, *right, *(after or ())])
    return Macro(body, ((),) * count, takes_size=True)


def read_environment(stream: Stream) -> tuple[Macro, Macro]:
    """Its two ends."""
    return _command(stream), Macro(spelled_out(stream.argument()))


# Each command that defines a macro, with the reader of what follows the macro's name.
DEFINERS: dict[str, Callable[[Stream], Macro]] = {
    **{
        f"\\{verb}{noun}": _command
        for verb in ("new", "renew", "provide")
        for noun in ("command", "robustcmd")
    },
    "\\DeclareRobustCommand": _command,
    **dict.fromkeys(("\\def", "\\gdef", "\\edef", "\\xdef"), _definition),
    **{f"\\{verb}DocumentCommand": _document_command for verb in ("New", "Renew", "Provide", "Declare")},
    "\\DeclareMathOperator": _operator,
    "\\DeclarePairedDelimiter": _paired,
    "\\DeclarePairedDelimiterX": _paired_with_body,
    "\\DeclarePairedDelimiterXPP": lambda stream: _paired_with_body(stream, has_more=True),
    **dict.fromkeys(
        ("\\patchcmd", "\\apptocmd", "\\pretocmd", "\\appto", "\\preto", "\\g@addto@macro", "\\newcommandx"),
        lambda stream: UNCERTAIN,
    ),
}
