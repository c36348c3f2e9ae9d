"""Pieces of `.thm` text with their sorts, and the arithmetic that joins them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from regretproof.latex.formulas.atoms import Misfit

# How tightly a piece holds together.
CHOICE, OR, AND, NOT, RELATION, SUM, PRODUCT, POWER, ATOM = range(9)
WHOLE = ("nat", "int")
NUMBERS = (*WHOLE, "real")
ARRAYS = ("vec", "mat", "row")
_NOUNS = {"vec": "a vector", "row": "a transposed vector", "mat": "a matrix", "bool": "a condition"}
_OFFSET = re.compile(r"(.*) ([-+]) (\d+)")


class Value(NamedTuple):
    """The sort "row" is a transposed vector, whose text is that of the vector."""

    text: str
    sort: str = "real"
    rank: int = ATOM
    free: frozenset[str] = frozenset()
    random: bool = False

    def at(self, rank: int) -> str:
        return self.text if self.rank >= rank else f"({self.text})"

    @property
    def noun(self) -> str:
        return "a number" if self.sort in NUMBERS else _NOUNS.get(self.sort, f"of sort {self.sort}")


ZERO, ONE = Value("0", "nat"), Value("1", "nat")


def built(text: str, sort: str, rank: int, *parts: Value) -> Value:
    free = frozenset[str]().union(*(part.free for part in parts))
    return Value(text, sort, rank, free, any(part.random for part in parts))


def call(name: str, sort: str, *arguments: Value) -> Value:
    return built(f"{name}({', '.join(each.at(OR) for each in arguments)})", sort, ATOM, *arguments)


def fits(value: Value, sort: str) -> bool:
    if value.text == "0" and sort in ("vec", "mat"):
        return True
    return value.sort in (WHOLE if sort in WHOLE else NUMBERS if sort == "real" else (sort,))


def of_sort(value: Value, sort: str, role: str) -> Value:
    if not fits(value, sort):
        wanted = "a whole number" if sort in WHOLE else Value("", sort).noun
        found = "not known to be one" if sort in WHOLE and value.sort == "real" else value.noun
        raise Misfit(f"{role} must be {wanted}, and `{value.text}` is {found}")
    return value


def common_sort(left: Value, right: Value, verb: str) -> str:
    if left.sort in NUMBERS and right.sort in NUMBERS:
        return max(left.sort, right.sort, key=NUMBERS.index)
    for one, other in ((left, right), (right, left)):
        if one.sort in ARRAYS and fits(other, one.sort):
            return one.sort
    raise Misfit(f"it {verb} `{left.text}`, which is {left.noun}, and `{right.text}`, which is {right.noun}")


def add(left: Value, sign: str, right: Value) -> Value:
    sort = common_sort(left, right, "adds")
    sort = "int" if (sort, sign) == ("nat", "-") else sort
    return built(f"{left.at(SUM)} {sign} {right.at(PRODUCT)}", sort, SUM, left, right)


def negative(value: Value) -> Value:
    return built(f"-{value.at(PRODUCT)}", add(value, "-", value).sort, SUM, value)


def shifted(value: Value, step: int) -> Value:
    """`value + step`, with `n - 1 + 1` as `n`."""
    if value.text.isdigit():
        total = int(value.text) + step
        return Value(str(total), "nat") if total >= 0 else Value(str(total), "int", SUM)
    text, sort = value.at(SUM), value.sort if step >= 0 else "int"
    if value.rank == SUM and (offset := _OFFSET.fullmatch(text)):
        text, step = offset[1], step + int(offset[2] + offset[3])
    text += f" {'+' if step > 0 else '-'} {abs(step)}" if step else ""
    return built(text, sort, ATOM if text.isidentifier() else SUM, value)


def divide(left: Value, right: Value) -> Value:
    of_sort(right, "real", "a denominator")
    sort = common_sort(left, left, "divides")
    text = f"{left.at(PRODUCT)} / {right.at(POWER)}"
    return built(text, "real" if sort in NUMBERS else sort, PRODUCT, left, right)


def transposed(value: Value) -> Value:
    if value.sort == "mat":
        return built(f"{value.at(ATOM)}.T", "mat", ATOM, value)
    if value.sort not in ("vec", "row"):
        raise Misfit(f"`{value.text}` is transposed, but is {value.noun}", "declare it as a vec or a mat")
    return value._replace(sort="row" if value.sort == "vec" else "vec")


def _times(left: Value, right: Value) -> Value:
    match left.sort, right.sort:
        case "mat", "mat" | "vec":
            return built(f"{left.at(PRODUCT)} @ {right.at(POWER)}", right.sort, PRODUCT, left, right)
        case "row", "mat":
            return transposed(_times(transposed(right), transposed(left)))
        case "row", "vec":
            return call("inner", "real", left, right)
        case "vec", "row":
            return call("outer", "mat", left, right)
    if left.sort in NUMBERS and right.sort in ARRAYS:
        sort = right.sort
    elif right.sort in NUMBERS and left.sort in ARRAYS:
        sort = left.sort
    elif left.sort == right.sort == "vec":
        raise Misfit(f"it multiplies the vectors `{left.text}` and `{right.text}`", r"write a^\top b")
    elif left.sort == right.sort == "row":
        raise Misfit(f"it multiplies the transposed vectors `{left.text}` and `{right.text}`")
    else:
        sort = common_sort(left, right, "multiplies")
    return built(f"{left.at(PRODUCT)} * {right.at(POWER)}", sort, PRODUCT, left, right)


Factor = tuple[str, Value]  # With the sign before it, or "".


def _folded(factors: Sequence[Factor]) -> Value:
    result = factors[0][1]
    for sign, value in factors[1:]:
        result = divide(result, value) if sign == "/" else _times(result, value)
    return result


def _vector_places(factors: Sequence[Factor]) -> list[int]:
    return [place for place, (_, value) in enumerate(factors) if value.sort in ("vec", "row")]


def _undotted(factors: Sequence[Factor]) -> Sequence[Factor]:
    """With `a \\cdot b` as `a^T b`, if these are the only vectors."""
    places = _vector_places(factors)
    if len(places) != 2 or any(factors[place][1].sort == "row" for place in places):
        return factors
    dots = [place for place in range(places[0] + 1, places[1] + 1) if factors[place][0] == r"\cdot"]
    if not dots:
        return factors
    start = next(place for place, (_, value) in enumerate(factors) if value.sort in ARRAYS)
    row = transposed(_folded(factors[start : dots[-1]]))
    return [*factors[:start], (factors[start][0], row), *factors[dots[-1] :]]


def multiply(factors: Sequence[Factor]) -> Value:
    """Numbers stay outside an inner or outer product, so that `2 a^T A b` is `2 * inner(a, A @ b)`."""
    factors = _undotted(factors)
    vectors = _vector_places(factors)
    done: list[Factor] = []
    for place, (sign, value) in enumerate(factors):
        earlier = _vector_places(done) if place in vectors and sign != "/" else []
        if not earlier:
            done.append((sign, value))
            continue
        (own_sign, last), *between = done[earlier[-1] :]
        if (last.sort, value.sort) == ("row", "vec"):
            right = _folded([*(each for each in between if each[1].sort == "mat"), ("", value)])
            numbers = [each for each in between if each[1].sort != "mat"]
            done[earlier[-1] :] = [(own_sign, _times(last, right)), *numbers]
        elif value.sort == "row" and not between and place == vectors[-1]:
            done[-1] = (own_sign, _times(last, value))
        else:
            done.append((sign, value))
    return _folded(done)


def power(base: Value, exponent: Value) -> Value:
    of_sort(base, "real", "the base of a power")
    of_sort(exponent, "real", "an exponent")
    is_whole = base.sort in WHOLE and exponent.sort in WHOLE and not exponent.text.startswith("-")
    return built(
        f"{base.at(ATOM)}**{exponent.at(ATOM)}", base.sort if is_whole else "real", POWER, base, exponent
    )


def entry(value: Value, indices: Sequence[Value]) -> Value:
    """Papers count entries from 1."""
    if len(indices) != {"vec": 1, "mat": 2}.get(value.sort):
        raise Misfit(f"`{value.text}` is {value.noun}, and takes no such subscript")
    if any(index.text == "0" for index in indices):
        advice = f"if the 0 is part of the name, declare it: `%@ fix {value.text}_0: vec`"
        raise Misfit(f"`{value.text}` has no entry 0, since a paper counts entries from 1", advice)
    places = [shifted(of_sort(index, "int", "the index of an entry"), -1) for index in indices]
    return built(
        f"{value.at(ATOM)}[{', '.join(place.text for place in places)}]", "real", ATOM, value, *places
    )


def joined(word: str, conditions: Sequence[Value]) -> Value:
    if len(conditions) == 1:
        return conditions[0]
    text = f" {word} ".join(each.at(AND if word == "and" else NOT) for each in conditions)
    return built(text or "True", "bool", AND if word == "and" else OR, *conditions)


def denied(condition: Value) -> Value:
    return built(f"not {condition.at(SUM)}", "bool", NOT, condition)


def either(condition: Value, then: Value, otherwise: Value) -> Value:
    text = f"{then.at(SUM)} if {condition.at(OR)} else {otherwise.text}"
    return built(text, common_sort(then, otherwise, "chooses between"), CHOICE, condition, then, otherwise)
