"""Reads expectations, probabilities and variances."""

from regretproof.latex.formulas.atoms import ROUND, Atom, Misfit, Row, show, split, texts
from regretproof.latex.formulas.functions import Scripted, argument, function_name, refuse_subscript
from regretproof.latex.formulas.large import operand
from regretproof.latex.formulas.reading import Cursor, Reading
from regretproof.latex.formulas.statements import mentions
from regretproof.latex.formulas.values import ARRAYS, ATOM, Value, add, multiply, of_sort
from regretproof.latex.tokens import Unread

MEANS = ("E", "P", "Var")


def _given(reading: Reading, row: Row) -> tuple[Row, Value | None]:
    """What stands before `\\mid \\mathcal{F}_t`, and the time."""
    body, *conditions = split(reading.resolved(row), "|")
    match conditions:
        case []:
            return body, None
        case [(Atom("letter", "F", (), (("_", time),), r"\mathcal" | r"\mathscr", ()),)]:
            return body, of_sort(reading.expression(time), "nat", "the time of `\\mathcal{F}`")
    advice = r"write \mathcal{F}_t for the past up to time t, or say what it means in a `%@ read` line"
    raise Unread(
        f"only the past can be conditioned on, and `{show(conditions[-1])}` is not known to be that", advice
    )


def _is_random(reading: Reading, row: Row) -> bool:
    """Whether a random name stands in the row before any mean."""
    means = (place for place, atom in enumerate(row) if function_name(atom) in MEANS)
    row = row[: next(means, len(row))]
    names = reading.scope.names.items()
    return any(declared.result.startswith("random") and mentions(row, name) for name, declared in names)


def _takes_only(reading: Reading, atom: Atom, body: Row, cursor: Cursor) -> bool:
    """Whether it ends with its brackets. `E(X - c)^2` may be the mean of a square, and `E[X]^2` is not."""
    brackets, factors = cursor.rest[0], split(cursor.rest[1:], "+", "-")[0]
    is_round, is_sum = brackets.text == ROUND, bool(split(body[1:], "+", "-")[1:])
    if brackets.scripts:
        is_positive_part = any(texts(row) == ["+"] for _, row in brackets.scripts)
        is_doubtful = is_sum or is_positive_part or (is_round and len(body) > 1)
    else:
        is_doubtful = _is_random(reading, factors) and (is_sum or (is_round and factors[0].text == ROUND))
    advice = f"put square brackets around all that `{show((atom,))}` takes, and round ones around its value"
    return not is_doubtful or reading.attempt.choose((atom, *cursor.rest[:2]), (True, False), advice)


def _taken(reading: Reading, name: str, atom: Atom, cursor: Cursor) -> tuple[Scripted, Value | None]:
    """The argument, and the time that is given."""
    if name == "P":
        brackets = cursor.take_brackets(atom)
        body, time = _given(reading, brackets.parts[0])
        return (reading.condition(body), brackets.scripts), time
    if cursor.brackets:
        body, time = _given(reading, cursor.brackets.parts[0])
        if time or _takes_only(reading, atom, body, cursor):
            return (reading.expression(body), cursor.take().scripts), time
    elif name == "Var":
        return argument(reading, name, atom, cursor), None
    return (operand(reading, reading, cursor, (), is_linear=True), ()), None


def covariance(reading: Reading, atom: Atom, cursor: Cursor) -> Scripted:
    refuse_subscript(atom)
    brackets = cursor.take_brackets(atom)
    items = [
        of_sort(reading.expression(item), "real", "each side of `Cov`")
        for item in split(brackets.parts[0], ",")
    ]
    if len(items) != 2 or atom.scripts:
        raise Misfit(f"`{show((atom, brackets))}` is not the covariance of two numbers")
    centred = [("", add(item, "-", reading.built_in("E", "real", item))) for item in items]
    return reading.built_in("E", "real", multiply(centred))._replace(random=False), brackets.scripts


def mean(reading: Reading, name: str, atom: Atom, cursor: Cursor) -> Scripted:
    refuse_subscript(atom)
    if (exponent := atom.script("^")) and texts(exponent) != ["2"]:
        raise Unread(f"authors differ on what `{show((atom,))}` means", "say so in a `%@ read` line")
    (value, scripts), time = _taken(reading, name, atom, cursor)
    if atom.kind == "letter" and not atom.font and not value.random:
        reason = f"`{atom.text}` is not declared, and what follows it is not random"
        raise Misfit(reason, "declare one of them")
    sort = value.sort if name == "E" and value.sort in ARRAYS else "real"
    of_sort(value, "bool" if name == "P" else sort, f"the argument of `{show((atom,))}`")
    given = [time._replace(text=f"given={time.text}", rank=ATOM)] if time else []
    return reading.built_in(name, sort, value, *given)._replace(random=bool(time)), atom.scripts + scripts
