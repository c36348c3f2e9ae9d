"""Judges a bound on an expectation, by a test that is valid whenever it stops.

One run may be far above the mean. So the stream is frozen and played again with fresh seeds, and each run
settles a bet against the bound. If the bound holds, the stake is a supermartingale, and by Ville's inequality
it ever grows n-fold with probability at most 1/n. The runs that chose the stream only set the first bet.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from regretproof.errors import InputError
from regretproof.evaluation.prefixes import Floats, Integers, Sides
from regretproof.fuzzing.contract import Contract
from regretproof.fuzzing.crossings import displayed, for_screen
from regretproof.fuzzing.learner_process import Fault
from regretproof.fuzzing.player import Run
from regretproof.fuzzing.results import Crossing, Curve, Outcome, SequentialTest, Verdict
from regretproof.fuzzing.shrinking import cost
from regretproof.fuzzing.streams import CONTRARY, Stream
from regretproof.language.text import show

LEVEL = 1e-9  # for all the tests of one search together
_PILOT_RUNS, _THOROUGH_PILOT_RUNS = 5, 30
_FEWEST_RUNS, _MOST_RUNS, _MOST_ROUNDS = 20, 3_000, 8_000_000
_BETS = np.array([0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 0.9, 0.99])  # shares of the stake
_STRONG = 0.35  # the growth of the log stake in a run, from which a stream is worth shrinking
_LONGEST_DELAY = 1_000
_ROUNDING = 1e-6  # of the best score, which is far more than floats can lose


class _Faulty(Exception):
    """A run crashed, or gave an answer that is invalid."""


class ExpectationReferee:
    """`play` runs a stream until a deadline."""

    def __init__(
        self,
        contract: Contract,
        play: Callable[[Stream, float], Run],
        slack: float,
        seed: int | None,
        thorough: bool,
    ) -> None:
        self.contract, self.game, self._play = contract, contract.game, play
        self._slack, self._thorough, self._tests = slack, thorough, 0
        self._rng = np.random.default_rng(None if seed is None else [seed, 1])
        self.precision = "float64"

    def judge(self, stream: Stream, deadline: float) -> Outcome:
        try:
            stream, _, score = self._run(stream, deadline)
            return self._screened(stream, score)
        except _Faulty as faulty:
            outcome: Outcome = faulty.args[0]
            return outcome

    def _run(self, stream: Stream, deadline: float = math.inf) -> tuple[Stream, Floats, dict[str, Any]]:
        """The rounds that were played, the answers, and one sample of each expectation at each horizon."""
        run = self._play(replace(stream, labels=np.full(len(stream), CONTRARY)), deadline)
        played, answers, fault = replace(run.stream, labels=np.zeros(len(run.stream))), run.answers, run.fault
        errors = self.game.rounding(played, "float32" if run.in_float32 else self.precision).errors
        if len(answers) and not (valid := self.game.valid(answers, errors[: len(answers)])).all():
            played = played[: int(valid.argmin()) + 1]
            fault = Fault.of_answer(answers[len(played) - 1].tolist(), self.game)
        if fault:
            raise _Faulty(fault.outcome(played))
        return played, answers, self.game.score(played, answers)

    def _reseeded(self, stream: Stream) -> Stream:
        return replace(stream, setup={**stream.setup, "seed": int(self._rng.integers(2**53))})

    def _sides(self, stream: Stream, score: dict[str, Any], horizons: Integers) -> Sides:
        values = for_screen(self.contract.values(self.game.record(stream)))
        values |= {name: sample[horizons - 1] for name, sample in score.items()}
        return self.contract.inequality.sides(values, horizons, np.arange(1), width=stream.experts)

    def _excess(self, stream: Stream, horizons: Integers) -> Callable[[dict[str, Any]], Floats]:
        """How far a sample is above the bound, scaled so that the best possible one has -1."""
        [(name, best)] = self.game.best_score(stream).items()
        most, less, least = (self._sides(stream, {name: best - lower}, horizons).room for lower in (0, 1, 3))
        applies = most < np.inf
        with np.errstate(invalid="ignore"):
            slope = most - less
            if (applies & ~((slope > 0) & np.isclose(most - least, 3 * slope, rtol=1e-4))).any():
                raise InputError(
                    f"the bound must be linear in {name}, and easier to keep when that is larger"
                )
            allowed = most + slope * _ROUNDING * best[horizons - 1] + self._slack * horizons
            # A bound that even the best score breaks is tested as one that it just keeps.
            scale = np.where(applies, slope / np.maximum(allowed, 1e-9), 0)
        return lambda score: np.maximum((best - score[name])[horizons - 1], 0) * scale - 1

    def _screened(self, stream: Stream, score: dict[str, Any]) -> Outcome:
        inequality, rounds = self.contract.inequality, len(stream)
        horizons = np.arange(1, rounds + 1) if self.contract.is_bundled else inequality.horizons(rounds)
        sides = self._sides(stream, score, horizons)
        covered = int(horizons[sides.applies].max(initial=0))
        curve = partial(Curve.of, sides, rounds, self.game.unit)
        outcome = Outcome(stream, covered, float(sides.room.min()), curve=curve)
        if (sides.room + self._slack * horizons).min() >= 0 and not self._thorough:
            return outcome
        excess, count = (
            self._excess(stream, horizons),
            _THOROUGH_PILOT_RUNS if self._thorough else _PILOT_RUNS,
        )
        count = max(_PILOT_RUNS, min(count, _MOST_ROUNDS // (8 * rounds)))
        scores = [score, *(self._run(self._reseeded(stream))[2] for _ in range(count))]
        samples = np.array([*map(excess, scores)])
        mean = self._sides(
            stream, {name: np.mean([s[name] for s in scores], axis=0) for name in score}, horizons
        )
        outcome = replace(outcome, slack=float(mean.room.min()), extra_cost=count * cost(stream))
        growth = np.max([np.log1p(bet * samples).mean(axis=0) for bet in _BETS], axis=0)
        place = int((np.minimum(growth, 2 * _STRONG) / (horizons + 1000)).argmax())
        if growth[place] <= 0:
            return outcome
        frozen = stream[: horizons[place]]
        passed = replace(outcome, slack=math.inf, curve=curve)
        return replace(
            outcome,
            stream=frozen,
            verdict=Verdict.VIOLATED,
            settle=partial(self._tested, frozen, samples[:, place].tolist(), passed),
            settling_rounds=-math.log(LEVEL) / growth[place] * len(frozen),
            shrinks=bool(growth[place] >= _STRONG),
        )

    def _tested(self, stream: Stream, pilot: list[float], passed: Outcome) -> Outcome:
        try:
            # A learner with a fixed seed repeats its run. An idle start of random length then makes it use
            # other random numbers, so that the runs are independent by the fuzzer's own chance.
            return self._test(stream, pilot, passed, is_delayed=False) or (
                self._test(stream, pilot[:1], passed, is_delayed=True) or passed
            )
        except _Faulty as faulty:
            outcome: Outcome = faulty.args[0]
            return outcome

    def _test(self, stream: Stream, pilot: list[float], passed: Outcome, is_delayed: bool) -> Outcome | None:
        """None if a run was repeated, and a delay could prevent that."""
        self._tests += 1
        needed = math.log(self._tests * (self._tests + 1) / LEVEL)  # the levels add up to LEVEL
        horizon, rounds = np.array([len(stream)]), len(stream)
        excess, samples, seen = self._excess(stream, horizon), list(pilot), set[int]()
        log_stake, scores = 0.0, list[dict[str, Any]]()
        fewest = max(_PILOT_RUNS, min(_FEWEST_RUNS, _MOST_ROUNDS // (40 * rounds)))
        can_delay = not is_delayed and len(self.game.delayed(stream, 1)) > rounds
        while log_stake < needed:
            past = np.array(samples)
            growth = np.log1p(np.outer(_BETS, past)).mean(axis=1)
            if len(scores) >= fewest and growth.max() <= 0:
                return passed
            if len(scores) >= _MOST_RUNS or len(scores) * rounds >= _MOST_ROUNDS:
                if past.mean() < 3 * past.std() / math.sqrt(len(past)):
                    return passed
                cause = f"the mean of {len(scores):,} runs is above the bound, but by too little to be sure"
                return replace(passed, unsettled=f"{cause}; search for longer, or allow a little --slack")
            delay = int(self._rng.integers(_LONGEST_DELAY)) if is_delayed else 0
            _, answers, score = self._run(
                self._reseeded(self.game.delayed(stream, delay) if delay else stream)
            )
            if can_delay and self._is_repeat(answers, seen):
                return None
            scores.append({name: sample[len(sample) - rounds :] for name, sample in score.items()})
            samples.append(float(excess(scores[-1])[0]))
            log_stake += math.log1p(_BETS[growth.argmax()] * samples[-1])
        return self._violated(stream, scores, is_delayed)

    @staticmethod
    def _is_repeat(answers: Floats, seen: set[int]) -> bool:
        """Of a learner that draws its own arms."""
        key = hash(answers.tobytes())
        is_repeat = key in seen and bool((answers.max(axis=1) == 1).all())
        seen.add(key)
        return is_repeat

    def _violated(self, stream: Stream, scores: list[dict[str, Any]], is_delayed: bool) -> Outcome:
        rounds = len(stream)
        mean = {name: np.mean([score[name] for score in scores], axis=0) for name in scores[0]}
        sides = self._sides(stream, mean, self.contract.inequality.horizons(rounds))
        crossing = Crossing(
            rounds,
            show(self.contract.statement.conclusion.term),
            displayed(sides.left[-1]),
            displayed(sides.right[-1]),
            self._slack * rounds,
            f"{self.game.unit}, as the mean of the runs",
            {**{name: float(sample[-1]) for name, sample in mean.items()}, "T": rounds},
            SequentialTest(len(scores), LEVEL),
        )
        reason = f"A sequential test on {len(scores):,} fresh runs rejects the bound at the level {LEVEL:g}."
        if is_delayed:
            reason += (
                "\nThe learner repeats its choices, so each run began with a random number of idle rounds."
            )
        curve = partial(Curve.of, sides, rounds, self.game.unit)
        return Outcome(
            stream, rounds, float(sides.room.min()), Verdict.VIOLATED, reason, curve, crossing=crossing
        )
