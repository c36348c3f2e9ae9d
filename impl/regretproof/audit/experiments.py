"""The evidence that runs the inductors: exact checks, and fuzz runs."""

from regretproof.audit.checks import CHECKS
from regretproof.audit.evidence import Finding, Kind, Plot, Source, Table
from regretproof.fuzzing.bundled import fuzz_inductor
from regretproof.fuzzing.games.inductors import INDUCTORS
from regretproof.fuzzing.report import describe
from regretproof.fuzzing.results import Result, Verdict

SEED = 0
_GAMES = {f"fuzz:{name}": game for name, game in INDUCTORS.items()}
_SHOWN_PHASES = 12


def sources() -> dict[str, Source]:
    runs = [Source(n, Kind.FUZZ, s.expected is Verdict.VIOLATED) for n, s in _GAMES.items()]
    return {source.name: source for source in [*runs, *(check.source for check in CHECKS.values())]}


def _fuzz_finding(result: Result) -> Finding:
    summary, table, plot = describe(result).partition("\n")[0], None, None
    if crossing := result.crossing:
        summary += f": {crossing.left:.6g} > {crossing.right:.6g} {crossing.unit}"
    elif result.reason:
        summary += f": {result.reason}"
    if result.witness is not None:
        phases = list(result.witness.phases())
        rows = [(phase.repeat, phase.label) for phase in phases[:_SHOWN_PHASES]]
        table = Table.of(("rounds", "label"), [*rows, ("…", "…")] if len(phases) > len(rows) else rows)
    if (curve := result.curve) and len(curve.rounds) > 1:
        slack = [bound - loss for loss, bound in zip(curve.loss, curve.bound, strict=True)]
        plot = Plot("round", f"slack in {curve.unit}", {"bound minus loss": (curve.rounds, slack)})
    # The search may have seen a larger excess than that of the shrunk witness, which is the one shown.
    least = crossing.right - crossing.left if crossing else result.least_slack
    return Finding(result.ok, summary, table, plot, least)


def perform(source: Source) -> Finding:
    try:
        if source.kind is Kind.FUZZ:
            game = _GAMES[source.name]
            # Half of the usual budget keeps a cached audit short; `regretproof fuzz` searches for longer.
            return _fuzz_finding(fuzz_inductor(game.name, seed=SEED, examples=game.examples // 2))
        return CHECKS[source.name].run()
    except Exception as error:  # a fault in an inductor fails its evidence, and the audit goes on
        return Finding(False, f"It stopped with {error!r:.200}")
