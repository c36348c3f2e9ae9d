"""Judges a user's learner: evaluates the bound's own statement on a run, at every prefix.

docs/fuzzing.md derives the allowance for rounding.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from regretproof.evaluation.prefixes import Floats, Integers
from regretproof.fuzzing.bounds import ROUNDOFF, Bound
from regretproof.fuzzing.contract import Contract
from regretproof.fuzzing.crossings import confirm, for_screen
from regretproof.fuzzing.learner_process import Fault
from regretproof.fuzzing.player import Run
from regretproof.fuzzing.results import Curve, Outcome, Verdict
from regretproof.fuzzing.streams import Stream

# Roundings in one round of a careful learner, each as large as its largest log-weight; 8 would do.
ROUNDINGS = 32
_TO_FLOAT32 = ROUNDOFF["float32"] / ROUNDOFF["float64"]
_SLIGHT_EXCESS = 1e-4
_MAY_BE_FLOAT32 = "Rounding in float32 could explain this. If the learner uses it, give --precision float32."


class Referee:
    def __init__(self, bound: Bound, declared: Mapping[str, Any]) -> None:
        self.contract = Contract(bound, declared)
        self.game, self.slack, self._is_bundled = self.contract.game, bound.slack, not bound.file
        self._unit = self.game.unit
        if not self._is_bundled:
            self._unit = "log2 of each side" if self.contract.inequality.logarithmic else "loss"

    def judge(self, run: Run, precision: str) -> Outcome:
        game, inequality = self.game, self.contract.inequality
        errors = ROUNDINGS * ROUNDOFF[precision] * (run.stream.experts + game.magnitudes(run.stream))
        run = self._while_valid(run, errors, precision)
        stream, scored = run.stream, len(run.outputs)
        values = self._values(run, errors)
        screened = for_screen(values)
        sides = inequality.sides(
            screened, inequality.horizons(len(stream)), self._comparators(stream, screened)
        )
        fits = self.contract.fits(screened, len(stream))[sides.horizons - 1]
        sides = replace(sides, room=np.where(fits, sides.room, np.inf))
        allowance = np.cumsum(game.drift(errors) + self.slack)[sides.horizons - 1]
        with np.errstate(invalid="ignore"):
            room = sides.right + allowance - sides.left
        room = np.where(sides.applies & (sides.horizons <= scored) & ~np.isnan(room), room, np.inf)
        covered = int(sides.horizons[sides.applies].max(initial=0))
        curve = partial(Curve.of, sides, scored, self._unit)
        outcome = Outcome(stream, covered, float(room.min()), curve=curve)
        if outcome.slack < 0:
            place = int((room < 0).argmax())
            rounds, extra = int(sides.horizons[place]), float(allowance[place])
            is_slight = -room[place] < min(_SLIGHT_EXCESS, extra * _TO_FLOAT32)
            hypotheses = self.contract.to_confirm
            return replace(
                outcome,
                stream=stream[:rounds],
                verdict=Verdict.VIOLATED,
                reason=_MAY_BE_FLOAT32 if is_slight and precision == "float64" else "",
                curve=partial(Curve.of, sides, rounds, self._unit),
                confirm=partial(confirm, inequality, sides, place, values, hypotheses, self._unit, extra),
            )
        # Where no comparator meets the hypotheses, the theorem asks nothing of the learner.
        if (fault := run.fault) and sides.applies[-1]:
            return replace(
                outcome, verdict=fault.verdict, reason=fault.reason, repeats_quickly=not fault.hang
            )
        return outcome

    def _while_valid(self, run: Run, errors: Floats, precision: str) -> Run:
        """The run up to its first output that the game does not allow."""
        outputs, errors = run.outputs, errors[: len(run.outputs)]
        with np.errstate(all="ignore"):
            valid = self.game.valid(outputs, errors)
            if valid.all():
                return run
            t = int(valid.argmin())
            fault = Fault.of_output(outputs[t].tolist(), self.game)
            if precision == "float64" and self.game.valid(outputs, errors * _TO_FLOAT32)[t]:
                fault = fault._replace(reason=f"{fault.reason}\n{_MAY_BE_FLOAT32}")
        return replace(run, stream=run.stream[: t + 1], outputs=outputs[:t], fault=fault)

    def _values(self, run: Run, errors: Floats) -> dict[str, Any]:
        scored, shape = len(run.outputs), run.outputs.shape[1:]
        # A round with no answer is never scored. It gets one, to learn whether the bound applies there.
        predictions = np.full((len(run.stream), *shape), 1 / shape[0] if shape else 0.5)
        predictions[:scored] = self.game.favoured(run.outputs, run.stream.labels[:scored], errors[:scored])
        return {**self.contract.values(self.game.record(run.stream)), "prediction": predictions}

    def _comparators(self, stream: Stream, values: Mapping[str, Any]) -> Integers:
        """The games' own bounds treat all experts alike, so of several equal experts one is enough."""
        if not self._is_bundled or stream.experts < 4:
            return np.arange(stream.experts)
        columns = np.vstack([stream.rows, values.get("prior", stream.rows[0])]).T.copy()
        return np.sort([*{column.tobytes(): k for k, column in enumerate(columns)}.values()])
