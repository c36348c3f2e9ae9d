"""Looks in floats for the horizons at which a run may break its bound. docs/rounding.md has the allowance."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from regretproof.errors import InputError
from regretproof.evaluation.prefixes import Floats, Inequality, Integers, Sides
from regretproof.fuzzing.contract import Contract
from regretproof.fuzzing.crossings import for_screen
from regretproof.fuzzing.games.base import Mask, Rounding
from regretproof.fuzzing.streams import Stream

_NOISE = 2.0**-44  # of the screen's own arithmetic, beside the size of the sides


@dataclass(frozen=True)
class Screening:
    """`sides` are those of the first version of the answers, and `room` the most that any version leaves."""

    sides: Sides
    room: Floats
    suspects: Mask

    @classmethod
    def joined(cls, blocks: Sequence["Screening"]) -> "Screening":
        """From those of successive horizons."""
        if len(blocks) == 1:
            return blocks[0]
        sides = [block.sides for block in blocks]
        arrays: dict[str, Any] = {
            name: np.concatenate([getattr(each, name) for each in sides])
            for name in ("horizons", "left", "right", "room", "comparator", "undefined")
        }
        unbounded = {k: first for each in reversed(sides) for k, first in each.unbounded.items()}
        room, suspects = zip(*((block.room, block.suspects) for block in blocks), strict=True)
        return cls(Sides(**arrays, unbounded=unbounded), np.concatenate(room), np.concatenate(suspects))


@dataclass(frozen=True, eq=False)
class Case:
    """A run whose answers are all valid. The learner was shown `stream`, which is `typed` in its floats."""

    contract: Contract
    stream: Stream
    typed: Stream
    answers: Floats
    rounding: Rounding
    slack: float

    def _recorded(self, stream: Stream) -> dict[str, Any]:
        game = self.contract.game
        return self.contract.values(game.record(stream) | game.comparator(stream))

    @cached_property
    def record(self) -> dict[str, Any]:
        return self._recorded(self.stream)

    @cached_property
    def typed_record(self) -> dict[str, Any]:
        """What the hypotheses are asked about."""
        return self.record if self.typed is self.stream else self._recorded(self.typed)

    @cached_property
    def hindsight(self) -> dict[str, Any] | None:
        return self.contract.game.hindsight(self.stream) if self.contract.is_bundled else None

    @cached_property
    def _floats(self) -> dict[str, Any]:
        if self.hindsight is None:
            return for_screen(self.record)
        return for_screen(self.contract.values(self.contract.game.record(self.stream)))

    def at(self, horizon: int) -> "Case":
        """The case whose record has the comparator that the screen had at this horizon."""
        return self.prefix(horizon) if self.hindsight is not None and self.contract.game.chosen else self

    @cached_property
    def allowance(self) -> Floats:
        """For each horizon, what is added to the right side. A user's theorem may be in any unit, so there
        rounding is allowed for in the answers alone."""
        allowance = self.slack * np.arange(1.0, len(self.stream) + 1)
        if self.contract.is_games_own:
            return allowance + self.contract.game.allowance(self.stream, self.answers, self.rounding)
        return allowance

    @cached_property
    def plain_answers(self) -> Floats:
        return np.broadcast_to(self.contract.game.plain_answer(self.stream), self.answers.shape)

    @property
    def comparators(self) -> Integers:
        return np.arange(max(1, self.stream.experts))

    def prefix(self, rounds: int) -> "Case":
        stream, rounding = self.stream[:rounds], self.rounding._replace(errors=self.rounding.errors[:rounds])
        typed = stream if self.typed is self.stream else self.typed[:rounds]
        return Case(self.contract, stream, typed, self.answers[:rounds], rounding, self.slack)

    def versions(self) -> Iterator[Floats]:
        """The learner's answers, and others that they may stand for. One that keeps the bound excuses all."""
        game = self.contract.game
        if self.contract.is_bundled:
            yield game.favoured(self.stream, self.answers, self.rounding)
        else:
            yield self.answers
            yield from game.nearby(self.stream, self.answers, self.rounding)

    def scored(self, answers: Floats) -> Mapping[str, Any]:
        game = self.contract.game
        score = game.score(self.stream, answers)
        if missing := game.answered.keys() - score.keys():
            raise InputError(f"the score of the {game.name} game has no {min(missing)}")
        return {name: np.asarray(value, float) for name, value in score.items()}

    def sides(
        self,
        answers: Floats,
        horizons: Integers,
        comparators: Integers | None = None,
        inequality: Inequality | None = None,
    ) -> Sides:
        """The hypotheses are always asked about the learner's own answers."""
        inequality = inequality or self.contract.inequality
        values = assumed = self._floats | for_screen(self.scored(answers))
        if self.hindsight is not None:
            best = {name: value[horizons - 1] for name, value in self.hindsight.items()}
            sides = self.contract.given(frozenset(best)).sides(values | best, horizons, np.arange(1))
            return replace(sides, comparator=best.get("k", sides.comparator))
        if self.typed is not self.stream or (self.contract.on_answers and answers is not self.answers):
            assumed = for_screen({**self.typed_record, **self.scored(self.answers)})
        sides = inequality.sides(
            values,
            horizons,
            self.comparators if comparators is None else comparators,
            assumed=None if assumed is values else assumed,
            width=self.stream.experts,
        )
        fits = self.contract.fits(assumed, len(self.stream))[horizons - 1]
        return replace(sides, room=np.where(fits, sides.room, np.inf), undefined=sides.undefined & fits)

    def screen(self, horizons: Integers, comparators: Integers | None = None) -> Screening:
        versions = self.versions()
        sides = self.sides(next(versions), horizons, comparators)
        room, suspects = self._room(sides)
        if (lost := sides.undefined & ~sides.applies).any():
            # Where the bound has a value for other answers, these are the cause that it has none.
            suspects = suspects | (lost & self.sides(self.plain_answers, horizons, comparators).applies)
        while suspects.any() and (answers := next(versions, None)) is not None:
            other = self.sides(answers, horizons, comparators)
            other_room, still = self._room(other)
            is_better = suspects & other.applies & ((other_room > room) | (room == np.inf))
            room, suspects = np.where(is_better, other_room, room), suspects & (still | ~other.applies)
        return Screening(sides, room, suspects)

    def _room(self, sides: Sides) -> tuple[Floats, Mask]:
        room = sides.room + self.allowance[sides.horizons - 1]
        suspects = room < 0
        if suspects.any():
            with np.errstate(all="ignore"):
                size = np.nan_to_num(abs(sides.left) + abs(sides.right), nan=0, posinf=0)
                suspects = room < -_NOISE * size
        if self.contract.statement.conclusion.term.op in ("lt", "gt"):
            suspects |= room == 0
        return room, suspects
