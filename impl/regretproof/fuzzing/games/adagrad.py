"""Online convex optimisation on the cube [-1, 1]**dim, with a bound that adapts to each coordinate."""

from typing import Any

import numpy as np

from regretproof.evaluation.prefixes import Floats
from regretproof.fuzzing.games.base import Mask
from regretproof.fuzzing.games.gradients import GradientGame, running_sums
from regretproof.fuzzing.streams import Stream


class AdaGrad(GradientGame):
    """The bound is far from tight, so it needs no allowance."""

    name, theorem, answer_name = "adagrad", "adagrad", "a list of `dim` numbers in [-1, 1]"

    def valid(self, answers: Floats, errors: Floats) -> Mask:
        return np.asarray(abs(answers).max(axis=1) <= 1 + errors[0])

    def comparator(self, stream: Stream) -> dict[str, Any]:
        return {"u": -np.sign(np.bincount(stream.index, minlength=len(stream.rows)) @ stream.rows)}

    def hindsight(self, stream: Stream) -> dict[str, Any]:
        # Scaled, so that the squares of a recorded stream's tiny gradients do not underflow.
        scale = np.maximum(abs(stream.rows).max(axis=0), 1e-300)
        roots = np.sqrt(running_sums((stream.rows / scale) ** 2, stream)) @ scale
        return {"comparator_loss": -abs(running_sums(stream.rows, stream)).sum(axis=1), "roots": roots}
