"""Finds the chains that can only be conditions on their neighbours, given what is declared."""

from collections.abc import Callable, Sequence

from regretproof.latex.displays.written import Restriction, WrittenChain, lone_letter
from regretproof.latex.formulas.commands import is_letter
from regretproof.latex.tokens import spell

_COMPARISONS = ("<", "<=", ">", ">=", "!=")


def _is_condition(
    chain: WrittenChain, earlier: Sequence[WrittenChain], varies: Callable[[str], bool]
) -> bool:
    claim = earlier[-1]
    if not chain.signs or not claim.signs or chain.restrictions or any(side.fault for side in chain.sides):
        return False
    if any(sign.meaning not in _COMPARISONS or sign.fault for sign in chain.signs):
        return False
    # A letter that is a whole side may be what is bounded or defined.
    used = {token.text for side in claim.sides for token in side.tokens}
    used -= {lone_letter(side.tokens) for other in earlier for side in other.sides}
    letters = (lone_letter(side.tokens) for side in chain.sides)
    return any(letter and is_letter(letter) and letter in used and varies(letter) for letter in letters)


def with_conditions_joined(
    chains: Sequence[WrittenChain], varies: Callable[[str], bool]
) -> list[WrittenChain]:
    """In `x_t \\le 1, \\quad t \\ge 2`, nothing is claimed of a `t` that is an index or is not declared."""
    kept: list[WrittenChain] = []
    for chain in chains:
        if not (kept and chain.beside and _is_condition(chain, kept, varies)):
            kept.append(chain)
            continue
        tokens = list(chain.sides[0].tokens)
        for sign, side in zip(chain.signs, chain.sides[1:], strict=True):
            tokens += [*sign.tokens, *side.tokens]
        kept[-1].restrictions.append(Restriction(tokens, True, kept[-1].signs[-1]))
        for other in kept[:-1]:
            if not other.restrictions:
                other.hedge = other.hedge or f"the condition `{spell(tokens)}` may cover it too"
    return kept
