"""The certified PAC-Bayes bounds of `run network` and `volume`, against enclosures of the true loss."""

from fractions import Fraction

from flint import arb
from hypothesis import strategies as st

from regretproof import stated
from regretproof.fuzzing.games.inductors.base import InductorGame, Setup, play_bayesian
from regretproof.fuzzing.games.inductors.records import Mismatch, Record
from regretproof.fuzzing.results import Crossing, Curve, Outcome, Verdict
from regretproof.fuzzing.streams import Stream
from regretproof.inductors.network import MLP, GaussianPrior, Points, Problem, UniformPrior
from regretproof.inductors.network.pac_bayes import certify_loss, certify_regret
from regretproof.inductors.network.posterior import RigorousInductor
from regretproof.language.text import show

_INPUTS = ((-1.0,), (0.5,), (1.0,))
_MODELS = {
    "logistic": MLP([1, 1]),
    "tanh": MLP([1, 1, 1], "tanh", biases=False),
    "relu": MLP([1, 1, 1], "relu", biases=False),
}
_PRIORS: dict[str, GaussianPrior | UniformPrior] = {"normal": GaussianPrior(1), "uniform": UniformPrior(6)}


class PacBayes(InductorGame):
    """A certificate is for a whole stream, so the bounds are checked after the last round only."""

    name, theorems, examples, longest = "network-pac-bayes", ("pac_bayes_bound", "pac_bayes_regret"), 6, 16
    shrinking_effort = 200

    def setups(self) -> st.SearchStrategy[Setup]:
        names = {"model": st.sampled_from(list(_MODELS)), "prior": st.sampled_from(list(_PRIORS))}
        return st.fixed_dictionaries({**names, "best": st.sampled_from([1.0, -2.0, 0.25])})

    def counts(self, setup: Setup) -> tuple[int, int]:
        return len(_INPUTS), 2

    def judge(self, stream: Stream) -> Outcome:
        setup, count = stream.setup, len(stream)
        problem = Problem(
            _MODELS[setup["model"]], [setup["best"], 1.0], _PRIORS[setup["prior"]], Points(_INPUTS)
        )
        inductor = RigorousInductor(problem, precision=0.05)
        inputs, labels, _ = zip(*play_bayesian(inductor, _INPUTS, stream), strict=True)
        on_stream, on_any = certify_loss(problem, inputs, labels), certify_regret(problem, count)
        if on_stream is None or on_any is None:
            raise Mismatch("no bound was certified for a network that should have one", Verdict.INVALID)
        loss, reference = (
            arb(e.lower).union(arb(e.upper)) for e in (inductor.loss(), inductor.reference_loss())
        )
        bounds = (
            {"divergence": Fraction(on_stream.divergence), "expected_loss": Fraction(on_stream.loss)},
            {
                "divergence": Fraction(on_any.divergence),
                "excess": Fraction(on_any.loss),
                "comparator_loss": reference,
            },
        )
        outcomes = [
            _outcome(Record(theorem, {**values, "N": count, "loss": loss}), stream)
            for theorem, values in zip(self.theorems, bounds, strict=True)
        ]
        return min(outcomes, key=lambda outcome: (not outcome.failed, outcome.slack))


def _outcome(record: Record, stream: Stream) -> Outcome:
    claim, evaluator = stated.theorem(record.theorem).statement.conclusion.term, record.evaluator()
    truth, count = evaluator.truth(claim), len(stream)
    left, right = (float(evaluator.value(side)) for side in claim.args)
    curve = Curve([count], [left], [right], "bits")
    if truth is not False:
        return Outcome(stream, count, max(right - left, 0.0), curve=lambda: curve, undecided=truth is None)
    crossing = Crossing(count, show(claim), left, right, 0, curve.unit, {"N": count})
    return Outcome(stream, count, right - left, Verdict.VIOLATED, curve=lambda: curve, crossing=crossing)
