"""Reads the operators that reach over what follows them: sums, products, extremes and integrals."""

from collections.abc import Sequence
from functools import reduce

from regretproof.latex.formulas.atoms import (
    ROUND,
    Atom,
    Misfit,
    Row,
    ends_operand,
    every_atom,
    is_large,
    is_sign,
    show,
    split,
    texts,
)
from regretproof.latex.formulas.commands import TIMES
from regretproof.latex.formulas.reading import Cursor, Reading
from regretproof.latex.formulas.statements import binds, is_infinite, last_mention, mentions
from regretproof.latex.formulas.symbols import variable_name
from regretproof.latex.formulas.values import ATOM, NUMBERS, ONE, SUM, Value, add, built, multiply, of_sort
from regretproof.latex.formulas.variables import Variables
from regretproof.latex.tokens import Unread

EXTREMES = {"min": ("min", "inf"), "inf": ("min", "inf"), "max": ("max", "sup"), "sup": ("max", "sup")}


def _term_ends(row: Row, start: int, names: Sequence[str]) -> list[int]:
    """Where each term from `start` on ends, up to one that has its own sum over one of the names."""
    ends: list[int] = []
    for place in range(start + 1, len(row)):
        if is_sign(row[place], ("+", "-")) and ends_operand(row[place - 1]):
            ends.append(place)
        elif ends and any(binds(row, place, name) for name in names):
            return ends
    return [*ends, len(row)]


def _is_taken(outer: Reading, name: str) -> bool:
    """Whether the name has a meaning outside the sum too."""
    is_fixed = name in outer.bound or (name in outer.scope.names and name not in outer.scope.indices)
    return is_fixed or name in outer.elsewhere


def operand(outer: Reading, inner: Reading, cursor: Cursor, names: Sequence[str], is_linear: bool) -> Value:
    """What an operator reaches over: one term, or all up to the last in which its variable is free.

    A factor without the variable may stand outside, which matters unless the operator is linear.
    """
    row, start, attempt = cursor.row, cursor.place, outer.attempt
    head, role = row[start - 1], cursor.role
    if start == len(row):
        raise Misfit(f"nothing follows `{show((head,))}`")
    lasts = {name: last_mention(row, name, start) for name in names}
    last = max(lasts.values(), default=-1)
    ends = _term_ends(row, start, names)
    if last >= ends[-1]:
        ends = _term_ends(row, start, ())
    if last >= ends[0]:
        late = [name for name in names if lasts[name] >= ends[0]]
        is_free = all(_is_taken(outer, name) or _is_free_beside(outer, row, start - 1, name) for name in late)
        options = [end for end in ends if is_free or end > last]
        end = attempt.choose(
            row[start - 1 :], options, f"put brackets around what `{show((head,))}` runs over"
        )
    else:
        end = ends[min(attempt.widened.get(len(attempt.widths), 0), len(ends) - 1)]
        attempt.widths.append(len(ends) - 1)

    def stops(atom: Atom) -> bool:
        if cursor.place <= last:
            return False
        if _repeats(head, cursor.rest[is_sign(atom, (*TIMES, "/")) :]):
            return True
        is_set_off = atom.kind in ("sign", "word")
        if is_linear and not (role == "denominator" or (role and is_set_off)):
            return False
        advice = f"put brackets around what `{show((head,))}` runs over, or move the last factors before it"
        return attempt.choose((head, row[start : cursor.place + 1]), (False, True), advice)

    return inner.terms(cursor, end, stops if end == ends[0] else None)


def _repeats(operator: Atom, rest: Row) -> bool:
    """Whether the rest starts with an operator over the same variable, or with another plain mean."""
    if is_large(operator):
        return bool(rest) and is_large(rest[0]) and rest[0].script("_") == operator.script("_")
    return rest[:1] == (operator,) and not any(is_sign(atom, ("|",)) for atom in every_atom(rest))


def _is_free_beside(outer: Reading, row: Row, place: int, name: str) -> bool:
    return mentions(outer.side, name) or (last_mention(row[:place], name) >= 0)


def over_range(reading: Reading, atom: Atom, cursor: Cursor) -> Value:
    """A sum, a product, or an extreme with a subscript."""
    lower, upper = atom.script("_"), atom.script("^")
    if not lower:
        raise Unread(f"`{show((atom,))}` names no variable", f"write `\\{atom.text.lstrip(chr(92))}_i`")
    variables = Variables(reading, "any" if atom.kind == "word" else "sum").read(lower, upper)
    body = operand(reading, variables.reading, cursor, list(variables.domains), atom.text == r"\sum")
    if atom.text == r"\sum":
        if terms := variables.written_out(body):
            return reduce(lambda total, term: add(total, "+", term), terms)
        if any(each.listed and not each.ends for each in variables.domains.values()):
            raise Unread(f"`{show((atom,))}` runs over a list, with a second variable or a condition")
        if not variables.is_finite and len(variables.domains) > 1:
            raise Unread("an infinite sum must have one variable")
        if body.sort not in (*NUMBERS, "vec", "mat", "row"):
            raise Misfit(f"it sums `{body.text}`, which is {body.noun}")
        return variables.generator(
            "sum", body, body.sort if variables.is_finite or body.sort not in NUMBERS else "real"
        )
    of_sort(body, "real", f"what follows `{show((atom,))}`")
    if atom.text == r"\prod":
        if factors := variables.written_out(body):
            return multiply([("", each) for each in factors])
        if not variables.is_finite:
            raise Unread("regretproof has no infinite product")
        return variables.generator("prod", body, body.sort)
    if variables.is_either_side and not body.free & variables.domains.keys():
        advice = "put its variable first, as in `x \\ge y`"
        raise Misfit(
            f"what follows `{show((atom,))}` does not depend on `{next(iter(variables.domains))}`", advice
        )
    return extreme_over(variables, atom.text, body)


def extreme_over(variables: Variables, name: str, body: Value) -> Value:
    finite, infinite = EXTREMES[name]
    if (items := variables.written_out(body))[1:]:
        return variables.outer.built_in(finite, "real", *items)
    if variables.is_finite:
        return variables.generator(finite, body, body.sort)
    return variables.generator(infinite, body, "real")


def _differential(row: Row, place: int) -> str | None:
    is_d = texts(row[place : place + 1]) == ["d"] and row[place].font in ("", r"\mathrm")
    return variable_name(row[place + 1 : place + 2]) if is_d else None


def _integrand(reading: Reading, cursor: Cursor) -> tuple[Row, str]:
    """What stands before the matching `dx`, and the variable."""
    row, inner = cursor.row, 0
    for place in range(cursor.place, len(row)):
        atom = row[place]
        above = atom.parts[0] if atom.text == r"\frac" and not atom.scripts else ()
        name = _differential(row, place) or (_differential(above, len(above) - 2) if above[1:] else None)
        inner += is_sign(atom, (r"\int",)) - bool(name)
        if name and inner < 0:
            body, cursor.place = row[cursor.place : place], place + (1 if above else 2)
            if above:
                body += (atom._replace(parts=(above[:-2] or (Atom("numeral", "1"),), atom.parts[1])),)
            term = split(cursor.rest, "+", "-")[0]
            if term and term[0].text == ROUND and not above:
                raise Unread(
                    f"`d{name}{show(term[:1])}` may be a measure", r"if it is a product, write \cdot"
                )
            if mentions(term, name) or (reading.declares("d") and not atom.font and "d" in texts(term)):
                raise Unread(
                    f"it is not clear where the integral over `{name}` ends", r"end it with \mathrm{d}" + name
                )
            return body, name
    raise Unread("an integral has no `dx`")


def integral(reading: Reading, atom: Atom, cursor: Cursor) -> Value:
    lower, upper = atom.script("_"), atom.script("^")
    if not lower or not upper or is_infinite(lower) or texts(upper) == ["-", r"\infty"]:
        raise Unread("an integral needs both limits, and only the upper one may be infinite")
    row, name = _integrand(reading, cursor)
    lower, upper = (
        end[2:] if variable_name(end[:1]) == name and texts(end[1:2]) == ["="] else end
        for end in (lower, upper)
    )
    name = reading.variable_for(name)
    body = of_sort(reading.bind(name, "real").expression(row), "real", "an integrand") if row else ONE
    low, high = (
        Value("inf") if is_infinite(end) else of_sort(reading.expression(end), "real", "a limit")
        for end in (lower, upper)
    )
    reading.refuse_hidden("integral")
    text = f"integral({body.at(SUM)} for {name} in interval({low.text}, {high.text}))"
    return built(text, "real", ATOM, body._replace(free=body.free - {name}), low, high)
