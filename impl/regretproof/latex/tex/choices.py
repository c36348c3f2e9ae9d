"""The commands by which a macro chooses what to print from the form of its arguments."""

from collections.abc import Callable, Mapping, Sequence

from regretproof.latex.formulas.commands import is_letter
from regretproof.latex.tex.macros import FALSE, NO_VALUE, TRUE, Macro
from regretproof.latex.tex.stream import Stream
from regretproof.latex.tokens import Token, spell, tokenise

Test = Callable[[Stream], bool | None]  # None where the answer is not certain.


def _is_empty(stream: Stream) -> bool | None:
    written = stream.argument()
    return None if written is None else not written


def _is_blank(stream: Stream) -> bool | None:
    written = stream.argument()
    return None if written is None else not spell(written)


def _condition(stream: Stream) -> bool | None:
    """That of `\\ifthenelse`."""
    test = Stream(stream.argument() or ())
    if test.take("\\isempty"):
        answer = _is_blank(test)
    elif test.take("\\equal"):
        one, other = sorted([test.word(), test.word()])
        answer = True if one == other else False if _differ(one, other) else None
    else:
        return None
    return None if test.peek() else answer


def _differ(one: str, other: str) -> bool:
    """Whether they differ once they are expanded. A macro might be empty, and a letter is not."""
    return "\\" not in one + other or (not one and (other[0] != "\\" or is_letter(tokenise(other)[0].text)))


_TESTS: dict[str, Test] = {
    "\\IfBoolean": lambda stream: {TRUE: True, FALSE: False}.get(stream.word()),
    "\\IfValue": lambda stream: stream.word() != NO_VALUE,
    "\\IfNoValue": lambda stream: stream.word() == NO_VALUE,
    "\\IfBlank": _is_blank,
}
# Each command with its test, and with the answers for which its further arguments stand.
_CHOICES: dict[str, tuple[Test, str]] = {
    **{name + branches: (test, branches) for name, test in _TESTS.items() for branches in ("TF", "T", "F")},
    "\\ifthenelse": (_condition, "TF"),
    "\\ifstrempty": (_is_empty, "TF"),
    "\\ifblank": (_is_blank, "TF"),
    "\\@ifmtarg": (_is_blank, "TF"),
}
LOOKS_AHEAD = ("\\@ifstar", "\\@ifnextchar")
CHOOSERS = frozenset({*_CHOICES, *LOOKS_AHEAD, "\\ifx"})


def chosen(command: str, stream: Stream) -> list[Token] | None:
    """The branch that the command takes, or None if that is not certain."""
    if command in LOOKS_AHEAD:
        wanted = stream.word() if command == "\\@ifnextchar" else "*"
        wanted = {"\\bgroup": "{", "\\sb": "_", "\\sp": "^"}.get(wanted, wanted)
        yes, no = stream.argument(), stream.argument()
        if len(wanted) != 1 or wanted.isalpha():
            return None
        is_next = stream.is_next(wanted)
        if is_next and command == "\\@ifstar":
            stream.take("*")
        return yes if is_next else no
    test, branches = _CHOICES[command]
    answer = test(stream)
    arguments = {branch: stream.argument() for branch in branches}
    return None if answer is None else arguments.get("T" if answer else "F", [])


def _are_same(tokens: Sequence[Token], macros: Mapping[str, Macro]) -> bool | None:
    """The answer of `\\ifx`, where the two tokens show it."""
    if len(tokens) < 2:
        return None
    one, other = (each.text if each.text[0] == "\\" else each.text[0] for each in tokens)
    if one == other:
        return True
    commands = [each for each in (one, other) if each[0] == "\\"]
    if len(commands) < 2:
        return None if any(macros[each].primitive for each in commands if each in macros) else False
    is_probe = not set(commands).isdisjoint(("\\relax", "\\empty", "\\@empty", "\\\\"))
    return False if is_probe and any(is_letter(each) and each not in macros for each in commands) else None


def resolved(made: Sequence[Token], macros: Mapping[str, Macro]) -> list[Token] | None:
    """What a macro made, with each choice taken that its own text settles. None if one is not certain."""
    stream, result = Stream(made), list[Token]()
    while stream.waiting:
        token = stream.waiting.pop()
        if token.text == "\\ifx":
            answer = _are_same([stream.pop() for _ in range(2) if stream.waiting], macros)
            if answer is None:
                return None
            result.append(token._replace(text="\\iftrue" if answer else "\\iffalse"))
        elif token.text in _CHOICES and token.text not in macros:
            if (branch := chosen(token.text, stream)) is None:
                return None
            stream.push(branch)
        else:
            result.append(token)
    return result
