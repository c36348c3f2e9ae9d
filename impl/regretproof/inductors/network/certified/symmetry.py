"""Changes of sign and of order among the weights that leave the function, and so W_ε, as it is.

Both priors are unchanged by them too, so each image of a part of W_ε has the same mass.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import reduce
from operator import and_
from typing import NamedTuple

import numpy as np
from flint import arb

from regretproof.inductors.network.certified.constraints import Indices
from regretproof.inductors.network.elementary import ROUNDING
from regretproof.inductors.network.functions import FUNCTIONS
from regretproof.inductors.network.models import MLP, Floats, Model
from regretproof.language.formula import Step

_MAX_UNITS = 10_000  # Every pair of units is compared.


class Units(NamedTuple):
    """Units that can be put in any order, one row of weights each, and whether a unit can change its sign."""

    weights: Indices
    signed: bool


def mirrored_weights(model: Model) -> list[int]:
    """Weights such that each choice of their signs holds the same mass of W_ε. For small D."""
    subsets = range(2**model.n_weights)
    flips = [sum((subset >> i & 1) << subset for subset in subsets) for i in range(model.n_weights)]
    harmless = _harmless(model, flips)
    return sorted({subset.bit_length() - 1 for subset in subsets[1:] if harmless >> subset & 1})


def _harmless(model: Model, flips: Sequence[int]) -> int:
    """Bit k of flips[i] says that trial k negates weight i. Gives the trials that surely change no output."""
    even: list[int] = []
    odd: list[int] = []
    for operation, operands, value in model.program.steps:
        same, opposite = [even[i] for i in operands], [odd[i] for i in operands]
        if not operands:
            flipped = flips[int(value)] if operation == "variable" and value < len(flips) else 0
            kept, negated = ~flipped, flipped
        elif operation == "sum" or (operation != "product" and FUNCTIONS[operation].parity == "odd"):
            kept, negated = reduce(and_, same), reduce(and_, opposite)
        elif operation == "product":
            kept = (same[0] & same[1]) | (opposite[0] & opposite[1])
            negated = (same[0] & opposite[1]) | (opposite[0] & same[1])
        else:
            kept, negated = same[0] | (opposite[0] if FUNCTIONS[operation].parity == "even" else 0), 0
        even.append(kept)
        odd.append(negated)
    return reduce(and_, [even[result] for result in model.program.results])


def interchangeable_units(model: Model) -> list[Units]:
    """Each row lists only weights that move with their unit and with no other."""
    if not isinstance(model, MLP):
        return _like_terms(model) if model.n_outputs == 1 else []
    blocks, groups = model.layers(np.arange(model.n_weights)), []
    for layer, activation in enumerate(model.activations[:-1]):
        own = blocks[layer][model.sizes[layer] if layer else 0 :].T
        outgoing = blocks[layer + 1][: model.sizes[layer + 1], : None if layer + 2 == len(blocks) else 0]
        groups.append(Units(np.hstack([own, outgoing]), FUNCTIONS[activation].parity == "odd"))
    return groups


def _like_terms(model: Model) -> list[Units]:
    """The terms of a sum that differ only in weights of their own."""
    steps = model.program.steps
    result = steps[model.program.results[0]]
    terms, budget = [], 20 * len(steps)
    for top in result.operands if result.operation == "sum" else ():
        order, pending = dict[int, int](), [top]
        while pending:
            if (position := pending.pop()) not in order:
                order[position] = len(order)
                pending.extend(steps[position].operands)
        terms.append(order)
        if (budget := budget - len(order)) < 0:
            return []
    uses = Counter(position for order in terms for position in order)
    alike: dict[tuple[Step, ...], list[list[int]]] = defaultdict(list)
    for order in terms:
        shape, own = [], []
        for position in order:
            operation, operands, value = steps[position]
            if operation == "variable" and value < model.n_weights and uses[position] == 1:
                own.append(int(value))
                value = -1
            shape.append(Step(operation, tuple(order[i] for i in operands), value))
        alike[tuple(shape)].append(own)
    groups = [np.array(rows) for rows in alike.values() if rows[0]]
    flips = [0] * model.n_weights
    for trial, rows in enumerate(groups):
        for weight in rows[0]:
            flips[weight] = 1 << trial
    harmless = _harmless(model, flips)
    return [Units(rows, bool(harmless >> trial & 1)) for trial, rows in enumerate(groups)]


def log_copies(groups: Sequence[Units], centre: Floats, radii: Floats) -> arb:
    """A lower bound on ln(mass of all images of a set in the box / mass of the set).

    A point lies in no more images than there are symmetries that make the box meet itself. Bregman's
    inequality bounds their number by how many units each unit overlaps.
    """
    total = arb(0)
    for weights, signed in groups:
        if len(weights) > _MAX_UNITS:
            continue
        middle, reach = centre[weights], radii[weights] + ROUNDING * (radii + np.abs(centre))[weights]
        overlaps, unsure = Counter[int](), 0
        for start in range(0, len(middle), 64):
            block = slice(start, start + 64)
            meets = np.ones((2 if signed else 1, len(middle[block]), len(middle)), bool)
            for values, sizes in zip(middle.T, reach.T, strict=True):
                near = sizes[block, None] + sizes
                for table, sign in zip(meets, (1, -1), strict=False):
                    table &= np.abs(values[block, None] - sign * values) <= near
            overlaps.update(meets.any(0).sum(1).tolist())
            unsure += int(np.count_nonzero(np.any(meets[0] & meets[-1], 1)))
        crowding = sum(count * arb(size + 1).lgamma() / size for size, count in overlaps.items())
        signs = (len(middle) - unsure) * arb.const_log2() if signed else 0
        total += arb(len(middle) + 1).lgamma() - crowding + signs
    return total
