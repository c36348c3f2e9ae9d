"""An inequality's two sides at every prefix of a record, in floats. It screens; it never accuses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from regretproof.errors import InputError
from regretproof.evaluation.prefixes import arrays, wide
from regretproof.evaluation.prefixes.arrays import TOP, ArrayWalk, Floats, Integers, Rows, mentions, reach
from regretproof.logic.statements import Definition, Statement
from regretproof.logic.terms import Term

__all__ = ["Floats", "Inequality", "Integers", "Rows", "Sides", "mentions", "reach"]

SAMPLED_HORIZONS = 48


@dataclass(frozen=True, eq=False)
class Sides:
    """At each horizon, `left <= right` for the comparator that leaves the least room."""

    horizons: Integers
    left: Floats
    right: Floats
    room: Floats  # right minus left; infinite where the inequality says nothing
    comparator: Integers
    undefined: NDArray[np.bool_]  # whether the sides have no difference for some comparator that counts
    # For each comparator, the first horizon at which it meets the hypotheses and a side is not finite.
    unbounded: Mapping[int, int]

    @property
    def applies(self) -> NDArray[np.bool_]:
        return self.room < np.inf


class Inequality:
    """A statement's conclusion under some of its hypotheses, ready to be evaluated on many records.

    The definitions named in `recorded` take their values from the record. Sides that grow exponentially
    are `logarithmic`: they are given as their log2. With `plain`, the caller knows that no overflow or
    underflow matters.
    """

    def __init__(
        self,
        statement: Statement,
        hypotheses: Sequence[Term],
        horizon: str,
        comparator: str | None,
        recorded: frozenset[str],
        plain: bool = False,
    ) -> None:
        claim = statement.conclusion.term
        if claim.op not in ("le", "lt", "ge", "gt"):
            raise InputError("the conclusion must be one inequality")
        self.statement, self.hypotheses = statement, hypotheses
        self.horizon, self.comparator, self.plain = horizon, comparator, plain
        self.left, self.right = claim.args if claim.op in ("le", "lt") else claim.args[::-1]
        self.logarithmic = self._is_exponential(self.left) or self._is_exponential(self.right)
        parts = {part for term in (claim, *hypotheses) for part in reach(statement, term, recorded)}
        # A summand that depends on the horizon has no running total, so every prefix would cost T**2.
        self.every_prefix = not any(
            part.op in ("sum", "prod", "least", "greatest")
            and horizon in mentions(statement, part.args[-1], recorded)
            for part in parts
        )

    def _is_exponential(self, term: Term) -> bool:
        rule = self.statement.defined.get(term.data) if term.op == "apply" else None
        if isinstance(rule, Definition):
            return self._is_exponential(rule.body)
        if term.op in ("mul", "div"):
            return any(map(self._is_exponential, term.args))
        if term.op in ("pow", "ipow", "exp"):
            return self.horizon in mentions(self.statement, term.args[-1])
        return term.op == "prod"

    def horizons(self, rounds: int) -> Integers:
        """Those that a quick screen looks at."""
        if self.every_prefix or rounds <= SAMPLED_HORIZONS:
            return np.arange(1, rounds + 1)
        return np.unique(np.geomspace(1, rounds, SAMPLED_HORIZONS).round().astype(np.intp))

    def sides(
        self,
        values: Mapping[str, Any],
        horizons: Integers,
        comparators: Integers,
        prior: Sequence[float] = (),
        assumed: Mapping[str, Any] | None = None,
        width: int = 0,
    ) -> Sides:
        """`prior` weighs the points of a finite W. The hypotheses read `assumed`, if that is given.

        A `rec` is tabulated for indices below `width`, or up to the last comparator.
        """
        rounds = int(horizons[-1])
        walks = [
            ArrayWalk(
                self.statement,
                {**given, self.horizon: horizons},
                np.asarray(prior, float),
                rounds,
                self.plain,
            )
            for given in ([values] if assumed is None else [values, assumed])
        ]
        for walk in walks:
            walk.width = max(int(comparators[-1]) + 1, width)
        comparators = comparators if self.comparator else comparators[:1]
        step = max(1, arrays.CHUNK_CELLS // max(1, rounds * (1 if self.every_prefix else len(horizons))))
        best = np.full((3, len(horizons)), np.inf)
        chosen, columns = np.zeros(len(horizons), np.intp), np.arange(len(horizons))
        undefined, unbounded = np.zeros(len(horizons), bool), dict[int, int]()
        with np.errstate(all="ignore"):
            for first in range(0, len(comparators), step):
                ks = comparators[first : first + step]
                for walk in walks if self.comparator else ():
                    walk.rebind(str(self.comparator), ks[:, None])
                left, right, room = (
                    np.broadcast_to(a, (len(ks), len(horizons))) for a in self._sides(walks[0])
                )
                met = reduce(np.logical_and, (walks[-1].value(term, TOP) for term in self.hypotheses), True)
                if (odd := met & ~np.isfinite(room)).any():
                    undefined |= (odd & np.isnan(room)).any(axis=0)
                    some = odd.any(axis=1)
                    unbounded |= zip(
                        ks[some].tolist(), horizons[odd.argmax(axis=1)[some]].tolist(), strict=True
                    )
                room = np.where(met & (room < np.inf), room, np.inf)
                rows = room.argmin(axis=0) if len(ks) > 1 else 0
                tightest = np.stack([cells[rows, columns] for cells in (room, left, right)])
                is_tighter = tightest[0] < best[0]
                best, chosen = np.where(is_tighter, tightest, best), np.where(is_tighter, ks[rows], chosen)
        return Sides(horizons, best[1], best[2], best[0], chosen, undefined, unbounded)

    def _sides(self, walk: ArrayWalk) -> tuple[Any, Any, Any]:
        """Left, right and room."""
        if self.logarithmic:
            left, right = walk.log2(self.left, TOP), walk.log2(self.right, TOP)
            if not np.isnan(room := right - left).any():
                return left, right, room
        left, right = walk.value(self.left, TOP), walk.value(self.right, TOP)
        room = wide.narrowed(wide.apply(np.subtract, right, left))
        if not self.logarithmic:
            return wide.narrowed(left), wide.narrowed(right), room
        # A side that is not positive has no logarithm, so only the sign of the room is kept there.
        left, right = wide.apply(np.log2, left), wide.apply(np.log2, right)
        return left, right, np.where(np.isfinite(right - left), right - left, np.sign(room))
