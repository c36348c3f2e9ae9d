"""Reads the functions that are known by name: logarithms, expectations, gradients and the like."""

from collections.abc import Callable

from regretproof.latex.formulas.atoms import (
    GROUPING,
    ROUND,
    Atom,
    Misfit,
    Row,
    Script,
    inside,
    is_sign,
    show,
    split,
    texts,
)
from regretproof.latex.formulas.commands import FONTS, TIMES
from regretproof.latex.formulas.conditions import holds_relation
from regretproof.latex.formulas.large import EXTREMES, operand
from regretproof.latex.formulas.names import partial
from regretproof.latex.formulas.reading import Cursor, Reading
from regretproof.latex.formulas.statements import SUCH_THAT, mentions
from regretproof.latex.formulas.symbols import ALIAS
from regretproof.latex.formulas.values import (
    ATOM,
    NUMBERS,
    ONE,
    ZERO,
    Value,
    built,
    common_sort,
    divide,
    either,
    of_sort,
)
from regretproof.latex.formulas.variables import Variables
from regretproof.latex.tokens import Unread

Scripted = tuple[Value, tuple[Script, ...]]  # A value, and the scripts that are still to apply to it.
_LOGARITHMS = ("ln", "log", "log2")
# Each function of one argument, with the sort of that.
_PLAIN = dict.fromkeys((*_LOGARITHMS, "exp", "tanh", "sinh", "cosh", "sigmoid", "sqrt", "abs"), "real")
_PLAIN |= {"det": "mat", "trace": "mat", "eigmin": "mat", "eigmax": "mat", "norm": "vec"}
_SPELLINGS = {
    "tr": "trace", "Tr": "trace", "Trace": "trace", "Det": "det", "Pr": "P", "Prob": "P", "var": "Var",
    "Proj": "proj",
}  # fmt: skip
_LETTERS = {"E": "E", "P": "P", "V": "Var", "I": "indicator", r"\Pi": "proj"}


def function_name(atom: Atom) -> str | None:
    """The built-in function that the atom names, unless it is declared."""
    if atom.accents:
        return None
    if atom.kind == "word":
        name = _SPELLINGS.get(atom.text, atom.text)
        return name if name in _PLAIN or name in _READERS else None
    if atom.kind == "numeral":
        return "indicator" if atom.text == "1" and FONTS.get(atom.font) else None
    if atom.text == r"\lambda" and (word := "".join(texts(atom.script("_") or ()))) in ("min", "max"):
        return f"eig{word}"
    is_plain = FONTS.get(atom.font, "") in ("", "bb", "bf", "sf") and (atom.text != "V" or bool(atom.font))
    return _LETTERS.get(atom.text) if atom.kind == "letter" and is_plain else None


def function(reading: Reading, name: str, atom: Atom, cursor: Cursor) -> Scripted:
    return _READERS.get(name, _plain)(reading, name, atom, cursor)


def _brackets(cursor: Cursor) -> Atom | None:
    following = cursor.peek()
    return following if following and following.kind == "brackets" and following.text in GROUPING else None


def _needs_brackets(atom: Atom, cursor: Cursor) -> Atom:
    if not _brackets(cursor):
        raise Misfit(f"`{show((atom,))}` has no argument in brackets")
    return cursor.take()


def _refuse_subscript(atom: Atom) -> None:
    if atom.script("_"):
        advice = f"add a line such as `%@ read {show((atom,))}[#1] as ...`"
        raise Unread(f"authors differ on what the subscript of `{show((atom,))}` means", advice)


def _argument(reading: Reading, name: str, atom: Atom, cursor: Cursor) -> Scripted:
    """What a function takes: a pair of brackets, or the factors that follow it."""
    start, advice = (
        cursor.place,
        f"put brackets around the argument of `{show((atom,))}`, or around its value",
    )
    if brackets := _brackets(cursor):
        following = cursor.peek(1)
        runs_on = (
            name in _LOGARITHMS and following and following.text in (ROUND, "!") and not brackets.scripts
        )
        is_doubtful = runs_on or (brackets.scripts and name in _LOGARITHMS)
        if not is_doubtful or reading.attempt.choose((atom, *cursor.rest[:2]), (True, False), advice):
            return reading.expression(cursor.take().parts[0]), brackets.scripts

    def stops(following: Atom) -> bool:
        if is_sign(following, TIMES) or function_name(following) in _LOGARITHMS:
            return True
        return reading.attempt.choose((atom, *cursor.row[start : cursor.place + 1]), (True, False), advice)

    was_enclosed, cursor.enclosed = cursor.enclosed, True
    value = reading.product(cursor, stops)
    cursor.enclosed = was_enclosed
    return value, ()


def _plain(reading: Reading, name: str, atom: Atom, cursor: Cursor) -> Scripted:
    base, exponent = None if name.startswith("eig") else atom.script("_"), atom.script("^")
    if exponent and (
        texts(exponent) == ["-", "1"] or inside(exponent, ROUND) or texts(exponent) in (["*"], ["+"])
    ):
        raise Unread(
            f"`{show((atom,))}` may be another function than a power", "put the exponent after brackets"
        )
    if base and name != "log":
        _refuse_subscript(atom)
    if name == "log" and not base and not reading.scope.log:
        raise Unread("the base of `\\log` is not given", "add `%@ log = ln` or `%@ log = log2`")
    value, scripts = _argument(reading, name, atom, cursor)
    of_sort(value, _PLAIN[name], f"the argument of `{show((atom,))}`")
    if base and texts(base) != ["2"] and (texts(base) != ["e"] or reading.declares("e")):
        below = of_sort(reading.expression(base), "real", "the base of a logarithm")
        result = divide(reading.built_in("ln", "real", value), reading.built_in("ln", "real", below))
    else:
        log = ("log2" if texts(base) == ["2"] else "ln") if base else reading.scope.log or ""
        result = reading.built_in(log if name == "log" else name, "real", value)
    return result, (*([("^", exponent)] if exponent else []), *scripts)


def _extreme(reading: Reading, name: str, atom: Atom, cursor: Cursor) -> Scripted:
    """`\\min(a, b)` or `\\max\\{a_i : i \\in [n]\\}`"""
    brackets = _needs_brackets(atom, cursor)
    row = reading.resolved(brackets.parts[0])
    body, *domain = split(row, *SUCH_THAT)
    finite, infinite = EXTREMES[name]
    if domain:
        variables = Variables(reading, "any").read(row[len(body) + 1 :])
        value = of_sort(variables.reading.expression(body), "real", f"a member under `\\{name}`")
        if not value.free & set(variables.domains):
            raise Unread(f"it is not clear what varies in `{show((brackets,))}`")
        return variables.generator(
            finite if variables.is_finite else infinite, value, "real"
        ), brackets.scripts
    items = [
        of_sort(reading.expression(item), "real", f"an argument of `\\{name}`") for item in split(row, ",")
    ]
    if not items[1:]:
        raise Unread(f"`\\{name}` has one argument and no variable", f"write `\\{name}_i`")
    sort = max((common_sort(items[0], item, "compares") for item in items), key=NUMBERS.index)
    return reading.built_in(finite, sort, *items), brackets.scripts


def _given(reading: Reading, row: Row) -> tuple[Row, Value | None]:
    """What stands before `\\mid \\mathcal{F}_t`, and the time."""
    body, *conditions = split(reading.resolved(row), "|")
    if not conditions:
        return body, None
    match conditions:
        case [(Atom("letter", "F", (), (("_", time),), r"\mathcal" | r"\mathscr", ()),)]:
            return body, of_sort(reading.expression(time), "nat", "the time of `\\mathcal{F}`")
    advice = r"write \mathcal{F}_t, or say what it means in a `%@ read` line"
    raise Unread(f"the condition `{show(conditions[-1])}` is not a time of the filtration", advice)


def _is_random(reading: Reading, row: Row) -> bool:
    """Whether a random name stands in the row before any mean."""
    means = (place for place, atom in enumerate(row) if function_name(atom) in ("E", "P", "Var"))
    row = row[: next(means, len(row))]
    names = reading.scope.names.items()
    return any(declared.result.startswith("random") and mentions(row, name) for name, declared in names)


def _mean_argument(
    reading: Reading, atom: Atom, cursor: Cursor
) -> tuple[Value, Value | None, tuple[Script, ...]]:
    """`E(X - c)^2` may be the mean of a square. `E[X]^2` is the square of a mean."""
    if brackets := _brackets(cursor):
        body, time = _given(reading, brackets.parts[0])
        factors, is_round = split(cursor.rest[1:], "+", "-")[0], brackets.text == ROUND
        is_sum = bool(split(body[1:], "+", "-")[1:])
        if brackets.scripts:
            is_doubtful = is_sum or (is_round and len(body) > 1)
        else:
            is_doubtful = _is_random(reading, factors) and (is_sum or (is_round and factors[0].text == ROUND))
        advice = (
            f"put square brackets around all that `{show((atom,))}` takes, and round ones around its value"
        )
        if time or not is_doubtful or reading.attempt.choose((atom, *cursor.rest[:2]), (True, False), advice):
            return reading.expression(body), time, cursor.take().scripts
    return operand(reading, reading, cursor, (), is_linear=True), None, ()


def _mean(reading: Reading, name: str, atom: Atom, cursor: Cursor) -> Scripted:
    _refuse_subscript(atom)
    if name == "P":
        brackets = _needs_brackets(atom, cursor)
        body, time = _given(reading, brackets.parts[0])
        value, scripts = reading.condition(body), brackets.scripts
    elif name == "Var" and not _brackets(cursor):
        (value, scripts), time = _argument(reading, name, atom, cursor), None
    else:
        value, time, scripts = _mean_argument(reading, atom, cursor)
    if atom.kind == "letter" and not atom.font and not value.random:
        raise Misfit(
            f"`{atom.text}` is not declared, and what follows it is not random", "declare one of them"
        )
    if name != "P" and not (name == "E" and value.sort in ("vec", "mat", "row")):
        of_sort(value, "real", f"the argument of `{show((atom,))}`")
    arguments = [value, *([time._replace(text=f"given={time.text}")] if time else [])]
    result = reading.built_in(name, value.sort if value.sort in ("vec", "mat", "row") else "real", *arguments)
    if (exponent := atom.script("^")) and texts(exponent) != ["2"]:
        raise Unread(f"authors differ on what `{show((atom,))}` means", "say so in a `%@ read` line")
    return result._replace(random=time is not None), atom.scripts + scripts


def is_indicator(atom: Atom, cursor: Cursor) -> bool:
    """Whether a plain 1 is followed by a condition."""
    brackets = _brackets(cursor)
    return atom.text == "1" and holds_relation(atom.script("_") or ((brackets,) if brackets else ()))


def _indicator(reading: Reading, _: str, atom: Atom, cursor: Cursor) -> Scripted:
    lower, brackets = atom.script("_"), _brackets(cursor)
    powers = tuple(script for script in atom.scripts if script[0] == "^")
    if (
        lower
        and brackets
        and len(lower) == 1
        and (found := partial(reading, lower[0]))
        and found[0].sort == "bool"
    ):
        test = reading.condition((lower[0], cursor.take()._replace(scripts=())))
        return either(test, ONE, ZERO), powers + brackets.scripts
    if not lower and not brackets:
        raise Unread(
            f"`{show((atom,))}` has no condition", "if it is a vector, name it with a `%@ read` line"
        )
    if lower:
        return either(reading.condition(lower), ONE, ZERO), powers
    return either(reading.condition(cursor.take().parts[0]), ONE, ZERO), powers + cursor.row[
        cursor.place - 1
    ].scripts


def _projection(reading: Reading, _: str, atom: Atom, cursor: Cursor) -> Scripted:
    lower = atom.script("_") or ()
    found = partial(reading, lower[0]) if len(lower) == 1 and not atom.script("^") else None
    if not found or found[0].sort != "bool" or len(found[1]) != 1:
        advice = r"for a projection, declare a set `K: vec -> bool`; for a product, write \prod"
        raise Unread(f"`{show((atom,))}` is not a projection on a declared set", advice)
    brackets = _needs_brackets(atom, cursor)
    point = of_sort(reading.expression(brackets.parts[0]), found[1][0], "what is projected")
    return reading.built_in("proj", found[1][0], found[0], point), brackets.scripts


def gradient(reading: Reading, atom: Atom, cursor: Cursor) -> Scripted:
    following = cursor.peek()
    point_letters = [each.text for group in cursor.rest[1:2] for part in group.parts for each in part]
    # The subscript of \nabla_w f(w_t) says nothing new. That of \nabla_w f(2 w) does.
    is_whole = all(at == "_" and texts(row) == point_letters and len(row) == 1 for at, row in atom.scripts)
    found = partial(reading, following) if following and is_whole else None
    if not found or found[1] not in (("vec",), ("real",)) or found[0].sort not in NUMBERS:
        advice = "declare the function as `vec -> real`, or say what it means in a `%@ read` line"
        raise Unread(f"`{show((atom, *cursor.rest[:1]))}` is not the gradient of a declared function", advice)
    brackets = _needs_brackets(cursor.take(), cursor)
    point = of_sort(reading.expression(brackets.parts[0]), found[1][0], "the point of a gradient")
    return reading.built_in("grad", found[1][0], found[0], point), brackets.scripts


def called(reading: Reading, atom: Atom, cursor: Cursor) -> Scripted | None:
    """A `def` or a built-in function that a `%@ read` line names alone."""
    if atom.font != ALIAS or atom.scripts or not (brackets := _brackets(cursor)):
        return None
    cursor.take()
    items = split(reading.resolved(brackets.parts[0]), ",", ";", r"\|")
    holes = ", ".join(f"#{place}" for place in range(1, len(items) + 1))
    value = reading.expression((Atom("pattern", f"{atom.text}({holes})", tuple(items)),))
    return built(value.text, value.sort, ATOM, value), brackets.scripts


_READERS: dict[str, Callable[[Reading, str, Atom, Cursor], Scripted]] = {
    **dict.fromkeys(EXTREMES, _extreme),
    **dict.fromkeys(("E", "P", "Var"), _mean),
    "indicator": _indicator,
    "proj": _projection,
}
