"""Reads the functions that are known by name: logarithms, indicators, gradients and the like."""

from regretproof.latex.formulas.atoms import ROUND, Atom, Row, Script, inside, is_sign, show, split, texts
from regretproof.latex.formulas.commands import FONTS, TIMES
from regretproof.latex.formulas.large import EXTREMES, extreme_over
from regretproof.latex.formulas.names import partial
from regretproof.latex.formulas.reading import Cursor, Reading
from regretproof.latex.formulas.statements import SUCH_THAT
from regretproof.latex.formulas.symbols import variable_name
from regretproof.latex.formulas.values import (
    ATOM,
    NUMBERS,
    ONE,
    WHOLE,
    ZERO,
    Value,
    built,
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
_WORDS = {name: name for name in (*_PLAIN, *EXTREMES, "E", "P", "Var", "proj")}
_WORDS |= {"tr": "trace", "Tr": "trace", "Trace": "trace", "Det": "det", "Proj": "proj"}
_WORDS |= {"Pr": "P", "Prob": "P", "var": "Var", "Cov": "Cov", "cov": "Cov"}
_LETTERS = {"E": "E", "P": "P", "V": "Var", "I": "indicator", r"\Pi": "proj"}


def function_name(atom: Atom) -> str | None:
    """The built-in function that the atom names, unless it is declared."""
    if atom.accents:
        return None
    if atom.kind == "word":
        return _WORDS.get(atom.text)
    if atom.kind == "numeral":
        return "indicator" if atom.text == "1" and FONTS.get(atom.font) else None
    if atom.text == r"\lambda" and (word := "".join(texts(atom.script("_") or ()))) in ("min", "max"):
        return f"eig{word}"
    is_plain = FONTS.get(atom.font, "") in ("", "bb", "bf", "sf") and (atom.text != "V" or bool(atom.font))
    return _LETTERS.get(atom.text) if atom.kind == "letter" and is_plain else None


def function(reading: Reading, name: str, atom: Atom, cursor: Cursor) -> Scripted:
    """Any but a mean."""
    if name in EXTREMES:
        return _extreme(reading, name, atom, cursor)
    if name == "indicator":
        return indicator(reading, atom, cursor)
    return _projection(reading, atom, cursor) if name == "proj" else _plain(reading, name, atom, cursor)


def refuse_subscript(atom: Atom) -> None:
    if atom.script("_"):
        advice = f"add a line such as `%@ read {show((atom,))}[#1] as ...`"
        raise Unread(f"authors differ on what the subscript of `{show((atom,))}` means", advice)


def argument(reading: Reading, name: str, atom: Atom, cursor: Cursor) -> Scripted:
    """What a function takes: a pair of brackets, or the factors that follow it."""
    advice = f"put brackets around the argument of `{show((atom,))}`, or around its value"
    start, choose = cursor.place, reading.attempt.choose
    if brackets := cursor.brackets:
        runs_on = brackets.scripts or any(each.text in (ROUND, "!") for each in cursor.rest[1:2])
        if not (runs_on and name in _LOGARITHMS) or choose((atom, *cursor.rest[:2]), (True, False), advice):
            return reading.expression(cursor.take().parts[0]), brackets.scripts

    def stops(following: Atom) -> bool:
        if is_sign(following, TIMES) or function_name(following) in _LOGARITHMS:
            return True
        return choose((atom, *cursor.row[start : cursor.place + 1]), (True, False), advice)

    with cursor.within("argument"):
        return reading.product(cursor, stops), ()


def _logarithm(reading: Reading, atom: Atom, value: Value) -> Value:
    if not (base := atom.script("_")):
        if not reading.scope.log:
            raise Unread("the base of `\\log` is not given", "add `%@ log = ln` or `%@ log = log2`")
        return reading.built_in(reading.scope.log, "real", value)
    if texts(base) == ["2"]:
        return reading.built_in("log2", "real", value)
    natural = reading.built_in("ln", "real", value)
    if texts(base) == ["e"] and not reading.declares("e"):
        return natural
    below = of_sort(reading.expression(base), "real", "the base of a logarithm")
    return divide(natural, reading.built_in("ln", "real", below))


def _plain(reading: Reading, name: str, atom: Atom, cursor: Cursor) -> Scripted:
    exponent = atom.script("^") or ()
    is_other = name == "exp" or texts(exponent) in (["-", "1"], ["*"], ["+"]) or inside(exponent, ROUND)
    if exponent and is_other:
        raise Unread(f"`{show((atom,))}` may be no power", "put the exponent after brackets")
    if name not in ("log", "eigmin", "eigmax"):
        refuse_subscript(atom)
    value, scripts = argument(reading, name, atom, cursor)
    of_sort(value, _PLAIN[name], f"the argument of `{show((atom,))}`")
    result = _logarithm(reading, atom, value) if name == "log" else reading.built_in(name, "real", value)
    return result, atom.powers + scripts


def _extreme(reading: Reading, name: str, atom: Atom, cursor: Cursor) -> Scripted:
    """`\\min(a, b)` or `\\max\\{a_i : i \\in [n]\\}`"""
    brackets = cursor.take_brackets(atom)
    row, role = reading.resolved(brackets.parts[0]), f"what `\\{name}` takes"
    body, *domain = split(row, *SUCH_THAT)
    if domain:
        variables = Variables(reading, "any").read(row[len(body) + 1 :])
        value = of_sort(variables.reading.expression(body), "real", role)
        if not value.free & set(variables.domains):
            raise Unread(f"it is not clear what varies in `{show((brackets,))}`")
        return extreme_over(variables, name, value), brackets.scripts
    items = [of_sort(reading.expression(item), "real", role) for item in split(row, ",")]
    if not items[1:]:
        raise Unread(f"`\\{name}` has one argument and no variable", f"write `\\{name}_i`")
    sort = max((item.sort for item in items), key=NUMBERS.index)
    return reading.built_in(EXTREMES[name][0], sort, *items), brackets.scripts


def _is_vector_of_ones(reading: Reading, atom: Atom, cursor: Cursor) -> bool:
    """A bold 1 that is transposed, or that no condition can follow."""
    is_alone = atom.powers or not cursor.rest or is_sign(cursor.rest[0], ("+", "-"))
    return atom.kind == "numeral" and reading.has_arrays and bool(is_alone)


def indicator(reading: Reading, atom: Atom, cursor: Cursor) -> Scripted:
    """`1_A`, `1\\{x > 0\\}`, or `1_K(x)` for a set `K`."""
    row, scripts = atom.script("_") or (), atom.powers
    is_set = len(row) == 1 and partial(reading, row[0]) is not None
    if cursor.brackets and (is_set or not row):
        brackets = cursor.take()
        row, scripts = (*row, brackets._replace(scripts=())), scripts + brackets.scripts
    if not row and not reading.declares("dim") and _is_vector_of_ones(reading, atom, cursor):
        return Value(f"vector(1 for {reading.fresh_index} in range(dim))", "vec"), scripts
    if not row:
        advice = "if it is a vector, name it with a `%@ read` line"
        raise Unread(f"`{show((atom,))}` has no condition", advice)
    return either(reading.condition(row), ONE, ZERO), scripts


def is_projection(reading: Reading, atom: Atom) -> bool:
    """`P_K` or `\\mathcal{P}_K`, for a set `K` of vectors."""
    name = variable_name(atom.script("_") or ()) if atom.text == "P" and atom.font != r"\mathbb" else None
    declared = reading.declared(name) if name and not atom.accents else None
    return declared is not None and declared[:2] == (("vec",), "bool")


def _projection(reading: Reading, atom: Atom, cursor: Cursor) -> Scripted:
    lower = atom.script("_") or ()
    found = partial(reading, lower[0]) if len(lower) == 1 and not atom.powers else None
    if not found or found[0].sort != "bool" or len(found[1]) != 1:
        advice = r"for a projection, declare a set `K: vec -> bool`; for a product, write \prod"
        raise Unread(f"`{show((atom,))}` is not a projection on a declared set", advice)
    (members, [sort]), brackets = found, cursor.take_brackets(atom)
    point = of_sort(reading.expression(brackets.parts[0]), sort, "what is projected")
    return reading.built_in("proj", sort, members, point), brackets.scripts


def _in_one_argument(reading: Reading, atom: Atom, function: Atom, cursor: Cursor) -> Scripted | None:
    """`\\nabla_w f(w, z)`. With no subscript, all the arguments but one must be whole numbers."""
    brackets = cursor.peek(1)
    items = split(brackets.parts[0], ",", ";") if brackets and brackets.text == ROUND else []
    found = partial(reading, function) if items[1:] and not atom.powers else None
    if not brackets or not found or len(found[1]) != len(items) or found[0].sort not in NUMBERS:
        return None
    (name, sorts), lower = found, atom.script("_")
    places = [place for place, sort in enumerate(sorts) if sort in ("vec", "real")]
    if lower:
        places = [
            place for place in places if len(items[place]) == 1 and _is_letter_of(lower, items[place][0])
        ]
    elif any(sort not in WHOLE for place, sort in enumerate(sorts) if place not in places):
        return None
    if len(places) != 1:
        return None
    role, [place] = f"an argument of `{name.text}`", places
    arguments = [
        of_sort(reading.expression(item), sort, role) for item, sort in zip(items, sorts, strict=True)
    ]
    variable, point = reading.fresh_index, arguments[place]
    arguments[place] = Value(variable)
    body = built(f"{name.text}({', '.join(each.text for each in arguments)})", "real", ATOM, name, *arguments)
    cursor.place += 2
    section = body._replace(text=f"lambda {variable}: {body.text}")
    return reading.built_in("grad", sorts[place], section, point), brackets.scripts


def _is_letter_of(lower: Row, point: Atom) -> bool:
    return point.is_symbol and lower in ((point,), (point._replace(scripts=()),))


def gradient(reading: Reading, atom: Atom, cursor: Cursor) -> Scripted:
    following = cursor.peek()
    if texts(atom.script("^") or ()) == ["2"]:
        advice = r"declare `H: vec -> mat`, and add a line such as `%@ read \nabla^2 f(#1) as H(#1)`"
        raise Unread("regretproof has no Hessian", advice)
    # The subscript of \nabla_w f(w_t) says nothing new. That of \nabla_w f(2 w) does.
    letters = [each.text for group in cursor.rest[1:2] for part in group.parts for each in part]
    is_plain = all(at == "_" and texts(row) == letters and len(row) == 1 for at, row in atom.scripts)
    if following and following.is_symbol and (value := _in_one_argument(reading, atom, following, cursor)):
        return value
    found = partial(reading, following) if following and is_plain else None
    if not found or found[1] not in (("vec",), ("real",)) or found[0].sort not in NUMBERS:
        advice = "declare the function as `vec -> real`, or say what it means in a `%@ read` line"
        raise Unread(f"`{show((atom, *cursor.rest[:1]))}` is not the gradient of a declared function", advice)
    (name, [sort]), brackets = found, cursor.take_brackets(cursor.take())
    point = of_sort(reading.expression(brackets.parts[0]), sort, "the point of a gradient")
    return reading.built_in("grad", sort, name, point), brackets.scripts
