"""The guesses that make one plan differ from another."""

from typing import NamedTuple


class Policy(NamedTuple):
    seed: int  # of the order in which symbols are settled; with 0, the last declared is preferred
    family: int  # of the formulas for functions on the reals
    pairs_slopes: bool  # a second function on the same arguments is the slope of the first
    takes_negative_root: bool
    prefers_shift: bool  # to scaling, where a sum is to be met
    bounds_lone_sides: bool  # an inequality is solved for a symbol that is one of its sides
    follows_endless_bounds: bool  # a sequence with a bound that moves for ever is given by that bound
    has_formula_sequences: bool = False  # a sequence that is followed for ever may be given by a formula


_TURNS = {
    "pairs_slopes": (True, True, True, False),
    "takes_negative_root": (False, False, False, True),
    "prefers_shift": (False, False, True, False),
    "bounds_lone_sides": (False, True, False),
    "follows_endless_bounds": (True, False),
}
_FIRST_THAT_FALLS = 2  # among the families of sequences


def policy(number: int, has_limits: bool = False) -> Policy:
    """The first makes the usual guesses. After it, each guess takes its options in turn.

    A list reaches its limit, so where limits are asked for, every other plan has formulas that only near it.
    """
    made = Policy(
        number, number, **{name: options[number % len(options)] for name, options in _TURNS.items()}
    )
    if has_limits and number % 2:
        return made._replace(family=_FIRST_THAT_FALLS + number // 2, has_formula_sequences=True)
    return made
