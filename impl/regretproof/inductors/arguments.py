"""Checks a caller's numbers and makes them Python's own, since numpy's integers overflow in exact sums."""

import re
from fractions import Fraction
from numbers import Integral, Rational

from regretproof.errors import InputError

Reward = Fraction | float | str

_WRITTEN = re.compile(r"[0-9]{1,30}((\.[0-9]{1,30})?([eE]\+?[0-9]{1,2})?|/[1-9][0-9]{0,29})")


def whole(name: str, value: object, least: int, most: int | None = None) -> int:
    if isinstance(value, Integral) and least <= (number := int(value)) and (most is None or number <= most):
        return number
    limits = f"of at least {least}" if most is None else f"from {least} to {most:,}"
    raise InputError(f"{name} must be a whole number {limits}, not {value!r:.40}")


def symbol_of(value: object, alphabet: int) -> int:
    """A label is often a bool or a float, as in a column of a data frame."""
    try:
        return range(alphabet).index(value)  # type: ignore[arg-type]
    except ValueError:
        raise InputError(
            f"a label must be a whole number from 0 to {alphabet - 1}, not {value!r:.40}"
        ) from None


def exact_reward(value: Reward) -> Fraction:
    """A float counts as it is written: 1.1 is 11/10."""
    if isinstance(value, Rational) and value > 1:
        return Fraction(int(value.numerator), int(value.denominator))
    if _WRITTEN.fullmatch(text := str(value).strip()) and Fraction(text) > 1:
        return Fraction(text)
    raise InputError(f"the reward must be a number greater than 1, such as 2, 1.5 or 3/2, not {text!r:.40}")
