"""Reads what stands in brackets or bars, or under a fraction bar or a root, and the scripts after it."""

from regretproof.latex.formulas import values
from regretproof.latex.formulas.arguments import is_transposition, subscript_items
from regretproof.latex.formulas.atoms import (
    ABS,
    CURLY,
    GROUPING,
    NORM,
    SQUARE,
    Atom,
    Misfit,
    Row,
    Script,
    is_sign,
    show,
    split,
    texts,
)
from regretproof.latex.formulas.commands import RELATIONS
from regretproof.latex.formulas.conditions import cases
from regretproof.latex.formulas.functions import Scripted
from regretproof.latex.formulas.reading import Reading
from regretproof.latex.formulas.sets import members
from regretproof.latex.formulas.values import ATOM, NUMBERS, ONE, WHOLE, ZERO, Value, built, of_sort
from regretproof.latex.tokens import Unread

_MAX_MATRIX_POWER = 4
_NOT_READ = {
    r"\dots": r"write the terms with \sum or \prod",
    r"\infty": "state a finite bound, or put `%@ skip` above",
    r"\pm": "write each case as a formula of its own",
    r"\mp": "write each case as a formula of its own",
}


def not_read(atom: Atom) -> Unread:
    if atom.kind == "braces":
        advice = "plain braces do not print, so write round brackets or none"
        return Unread(f"the braces in `{show((atom,))}` may be meant as brackets", advice)
    if is_sign(atom, RELATIONS):
        return Misfit(f"the relation `{atom.text}` stands inside a formula, where a value is needed")
    if atom.kind == "sign" and not atom.text[1:2].isalpha():
        return Misfit(f"`{atom.text}` has no meaning at this place in the formula")
    advice = _NOT_READ.get(atom.text, "if it is notation of your own, add a `%@ read` line")
    return Unread(f"`{show((atom._replace(scripts=()),))}` is not notation that can be checked", advice)


def _inner(reading: Reading, left: Value, right: Value) -> Value:
    if left.sort == right.sort == "mat":
        return reading.built_in(
            "trace", "real", values.multiply([("", values.transposed(left)), ("", right)])
        )
    vectors = (of_sort(each, "vec", "each side of an inner product") for each in (left, right))
    return reading.built_in("inner", "real", *vectors)


def _norm(reading: Reading, atom: Atom) -> Scripted:
    value, lower = reading.expression(atom.parts[0]), atom.script("_") or ()
    powers = atom.powers
    if value.sort == "mat" and texts(lower) == ["F"]:
        return reading.built_in("sqrt", "real", _inner(reading, value, value)), powers
    if value.sort not in ("vec", "row"):
        advice = "declare a vec, or say which norm it is in a `%@ read` line"
        raise Misfit(f"`{value.text}` has a norm, but is {value.noun}", advice)
    if texts(lower) in ([], ["2"]):
        return reading.built_in("norm", "real", value), powers
    if function := {"1": "sum", r"\infty": "max"}.get("".join(texts(lower)) if len(lower) == 1 else ""):
        index = reading.fresh_index
        reading.refuse_hidden("dim")
        text = f"{function}(abs({value.at(ATOM)}[{index}]) for {index} in range(dim))"
        return built(text, "real", ATOM, value), powers
    try:
        matrix = reading.expression(lower)
        if matrix.sort != "mat":
            raise Misfit(f"`{matrix.text}` is not a matrix")
    except Unread as unread:
        shown = f"\\|#1\\|_{{{show(lower)}}}"
        raise Unread(
            f"the norm `{shown}` is not read: {unread.reason}", f"add `%@ read {shown} as ...`"
        ) from None
    return reading.built_in("norm", "real", value, matrix), powers


def bracketed(reading: Reading, atom: Atom) -> Scripted:
    row, opening = reading.resolved(atom.parts[0]), atom.text.split()[0]
    if atom.text in (SQUARE, CURLY) and not atom.scripts and len(row) == 1 and texts(row)[0].isalpha():
        raise Unread(f"`{show((atom,))}` may be a whole or a fractional part", "drop the brackets")
    if atom.text in GROUPING:
        return reading.expression(row), atom.scripts
    if atom.text == NORM:
        return _norm(reading, atom)
    if atom.text == ABS and len(row) == 1 and row[0].kind == "pattern" and row[0].text.startswith("range("):
        low, high = members(reading, row).ends or (ZERO, ZERO)
        return values.shifted(high, 1 - int(low.text)) if low.text in ("0", "1") else _no_size(
            atom
        ), atom.scripts
    if opening == r"\langle" and len(items := split(row, ",", "|")) == 2:
        left, right = map(reading.expression, items)
        if (lower := atom.script("_")) and (left.sort, right.sort) == ("vec", "vec"):
            matrix = of_sort(reading.expression(lower), "mat", "the subscript of an inner product")
            return _inner(reading, left, values.multiply([("", matrix), ("", right)])), atom.powers
        return _inner(reading, left, right), atom.scripts
    if opening == r"\llbracket":
        return values.either(reading.condition(row), ONE, ZERO), atom.scripts
    if opening not in ("|", r"\lfloor", r"\lceil"):
        raise not_read(atom)
    value = of_sort(reading.expression(row), "real", f"what stands in `{show((atom,))}`")
    if any(texts(script) == ["+"] for _, script in atom.scripts):
        if opening != "|":
            raise not_read(atom)
        return value, atom.scripts  # Some authors write the positive part as |x|_+.
    if opening == "|":
        return reading.built_in("abs", "nat" if value.sort in WHOLE else "real", value), atom.scripts
    return reading.built_in(opening[2:], "int", value), atom.scripts


def _no_size(atom: Atom) -> Value:
    raise Unread(f"`{show((atom,))}` is the size of a set", "give it in a `%@ read` line")


def _is_derivative(above: Row, below: Row) -> bool:
    return bool(above and below[1:]) and above[0].text == below[0].text == "d" and below[1].is_symbol


def constructed(reading: Reading, atom: Atom) -> Value:
    if atom.text == r"\cases":
        return cases(reading, atom)
    if atom.text not in (r"\frac", r"\binom", r"\sqrt"):
        raise not_read(atom)
    if atom.text == r"\frac" and _is_derivative(*atom.parts):
        advice = r"write \nabla f(x), or put \cdot after a factor d"
        raise Unread(f"`{show((atom,))}` may be a derivative", advice)
    first = reading.expression(atom.parts[0])
    if atom.text == r"\sqrt" and not atom.parts[1]:
        return reading.built_in("sqrt", "real", of_sort(first, "real", "what stands under a root"))
    second = reading.expression(atom.parts[1])
    if atom.text == r"\sqrt":
        return values.power(first, values.divide(ONE, second))
    if atom.text == r"\frac":
        return values.divide(first, second)
    return reading.built_in(
        "binomial", "nat", *(of_sort(each, "int", "a part of `\\binom`") for each in (first, second))
    )


def _lowered(reading: Reading, value: Value, row: Row) -> Value:
    if value.sort in NUMBERS and texts(row) == ["+"]:
        return reading.built_in("max", value.sort, value, ZERO)
    wanted = 2 if value.sort == "mat" else 1
    items = next((each for each in subscript_items(row) if len(each) == wanted), [row])
    if value.sort not in ("vec", "mat"):
        raise Misfit(f"`{value.text}` is {value.noun}, so it cannot take the subscript `{show(row)}`")
    return values.entry(value, [reading.expression(item) for item in items])


def _raised(reading: Reading, value: Value, row: Row) -> Value:
    is_primed = value.sort == "vec" and texts(row) == [r"\prime"]
    if is_primed or is_transposition(row) or (value.sort not in NUMBERS and texts(row) == ["T"]):
        return values.transposed(value)
    if value.sort in NUMBERS and texts(row) == ["+"]:
        return _lowered(reading, value, row)
    if value.sort != "mat":
        return values.power(value, reading.expression(row))
    if texts(row[:1]) == ["-"] and row[1:]:
        return _raised(reading, reading.built_in("inv", "mat", value), row[1:])
    times = "".join(texts(row))
    if times not in map(str, range(1, _MAX_MATRIX_POWER + 1)):
        raise Unread(f"regretproof has no power `{show(row)}` of the matrix `{value.text}`")
    return values.multiply([("", value)] * int(times))


def with_scripts(reading: Reading, value: Value, scripts: tuple[Script, ...]) -> Value:
    is_power = False
    for place, row in sorted(
        scripts, key=lambda script: script[0] == "^" and not is_transposition(script[1])
    ):
        if is_power and value.sort in NUMBERS:
            raise Unread(f"`{value.text}` has a second exponent", "add brackets")
        is_power = place == "^" and value.sort in NUMBERS
        value = _raised(reading, value, row) if place == "^" else _lowered(reading, value, row)
    return value
