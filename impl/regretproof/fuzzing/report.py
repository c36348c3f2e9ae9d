"""A result as text."""

import math
import shlex
import sys
import textwrap
from collections.abc import Iterator, Sequence

from regretproof.fuzzing.bounds import Bound
from regretproof.fuzzing.games import GAMES
from regretproof.fuzzing.results import Crossing, Curve, Result, Verdict
from regretproof.fuzzing.streams import Phase, Stream

_SHOWN_PHASES, _SHOWN_NUMBERS = 12, 10
_PASTED_NUMBERS = 120
_PLOT_WIDTH, _PLOT_HEIGHT = 60, 9


def describe(result: Result, bound: Bound | None = None) -> str:
    """With the bound of a user's learner, a failure ends with a test to paste."""
    settings = ", ".join(f"{name} = {_brief(value)}" for name, value in result.settings.items())
    title = f"{result.target} against {result.bound}"
    title += f" in the {result.game} game" if result.game not in (None, result.bound) else ""
    title += f" with {settings}" if settings else ""
    title = "".join(f"Left out: {note}.\n" for note in result.left_out) + title
    seed = "" if result.seed is None else f" (seed {result.seed})"
    if result.witness is None:
        missed = "; a violation was expected" if result.expected is Verdict.VIOLATED else ""
        verdict = "not found in" if result.verdict is Verdict.NOT_FOUND else "inconclusive after"
        remarks = [f"{line[0].upper()}{line[1:].rstrip('.')}." for line in result.reason.splitlines()]
        headline = f"{title}: {verdict} {_rounds(result.rounds_played)}{missed}{seed}"
        return "\n  ".join([headline, *remarks, *_reach(result)])
    expected = ", as expected" if result.ok else ""
    lines = [f"{title}: {result.verdict} at round {len(result.witness):,}{expected}{seed}"]
    body = _crossing(result.crossing, result.least_slack) if result.crossing else []
    if result.crossing and result.crossing.allowance and result.allowance:
        body.append(f"The allowance is for {result.allowance.reason}.")
    body += [*result.reason.splitlines(), "", *_stream(result.witness, result.game)]
    if result.crossing and result.curve and len(result.curve.rounds) > 1:
        body += ["", *_plot(result.curve)]
    if result.witness_file:
        target = result.target if _can_be_imported(result.target) else "FILE.py:FACTORY"
        words = [str(result.witness_file), target]
        body += ["", f"Replay it with: {replay_command(words)}"]
    if bound and (result.witness_file or _is_short(result.witness)):
        body += ["", "A test to paste:", "", textwrap.indent(pasted_test(result, bound), "    ")]
    return "\n".join([*lines, textwrap.indent("\n".join(body), "  ")])


def _rounds(count: int) -> str:
    return f"{count:,} round" if count == 1 else f"{count:,} rounds"


def _brief(setting: object) -> str:
    """A long list, such as a prior, is given by its length."""
    text = str(setting)
    return f"a list of {text.count(',') + 1:,} numbers" if len(text) > 60 and "," in text else text


def _reach(result: Result) -> Iterator[str]:
    """How far a search that found nothing went, and how near it came."""
    if result.streams > 1 and result.longest:
        yield f"The longest stream had {_rounds(result.longest)}."
    if (slack := result.least_slack) is not None:
        doubt = ", which is too little to show a violation" if slack < 0 else ""
        yield f"The least slack, or room under the bound, was {slack:.3g}{doubt}."
    if result.undecided:
        yield f"On {result.undecided:,} of the streams, the two sides were too close to compare."
    if (allowance := result.allowance) and allowance.amount:
        yield f"Up to {allowance.amount:.2g} ({allowance.unit}) was allowed for {allowance.reason}."


def replay_command(arguments: list[str], options: Sequence[str] = ()) -> str:
    ending = ["--"] if any(argument.startswith("-") for argument in arguments) else []
    words = [*options, *ending, *arguments] if ending else [*arguments, *options]
    return shlex.join(["regretproof", "replay", *words])


def _can_be_imported(target: str) -> bool:
    """Not a lambda, a local class, or a name in the script that is running."""
    return "<" not in target and not target.startswith("__main__:")


def _is_short(stream: Stream) -> bool:
    return (len(stream.tidied().starts()) - 1) * (stream.experts + 2) <= _PASTED_NUMBERS


def _crossing(crossing: Crossing, least_slack: float | None) -> list[str]:
    values = ", ".join(f"{name} = {value:.10g}" for name, value in crossing.values.items())
    left, right = (
        math.copysign(math.inf, side) if abs(side) == sys.float_info.max else side
        for side in (crossing.left, crossing.right)
    )
    sign = ">" if left > right else ">="
    when = "at" if crossing.test else "first at"
    is_larger = least_slack and -least_slack > left - right
    largest = f"; the largest excess seen was {-(least_slack or 0):.4g}" if is_larger else ""
    return [
        f"{crossing.inequality}   with {values}",
        f"{left:.10g} {sign} {right:.10g} ({crossing.unit}), {when} round {crossing.round:,}",
        f"The bound is exceeded by {left - right:.4g}, where {crossing.allowance:.2g} is allowed{largest}.",
    ]


def _phase(phase: Phase, has_label: bool) -> str:
    row = ", ".join(map(repr, phase.advice[:_SHOWN_NUMBERS]))
    if (hidden := len(phase.advice) - _SHOWN_NUMBERS) > 0:
        row += f" and {hidden:,} more"
    parts = [*([f"({row})"] if phase.advice else []), *([str(phase.label)] if has_label else [])]
    return f"  {phase.repeat:,} × {' -> '.join(parts)}"


def _stream(stream: Stream, game_name: str | None) -> list[str]:
    game = GAMES.get(game_name or "")
    has_label = not stream.experts or game_name is None or bool(game.labels if game else stream.labels.any())
    starts = stream.tidied().starts()
    hidden = max(0, len(starts) - 1 - _SHOWN_PHASES)
    setup = ", ".join(f"{name} = {_brief(value)}" for name, value in stream.setup.items())
    parts = [f"({game.row_name if game else 'move'})"] if stream.experts else []
    form = " -> ".join([*parts, "label"] if has_label else parts)
    phases = [_phase(phase, has_label) for phase in stream[: starts[-1 - hidden]].phases()]
    more = [f"  and {hidden:,} more such lines"] if hidden else []
    return [f"The stream{setup and f' with {setup}'}, written as rounds × {form}:", *phases, *more]


def _plot(curve: Curve) -> list[str]:
    low, high = min(*curve.loss, *curve.bound), max(*curve.loss, *curve.bound)
    cells = [[" "] * _PLOT_WIDTH for _ in range(_PLOT_HEIGHT)]
    for mark, values in (("-", curve.bound), ("*", curve.loss)):
        for t, value in zip(curve.rounds, values, strict=True):
            row = round((high - value) / ((high - low) or 1) * (_PLOT_HEIGHT - 1))
            cells[row][round((t - 1) / (curve.rounds[-1] - 1) * (_PLOT_WIDTH - 1))] = mark
    ticks = [f"{high:.7g}", *[""] * (_PLOT_HEIGHT - 2), f"{low:.7g}"]
    rows = [f"{tick:>10} |{''.join(row)}".rstrip() for tick, row in zip(ticks, cells, strict=True)]
    return [*rows, f"{'':11}+ rounds 1 to {curve.rounds[-1]:,}: * loss, - bound"]


def pasted_test(result: Result, bound: Bound) -> str:
    plain = Bound(bound.name).to_json()
    options = "".join(
        f", {name}={value!r}" for name, value in bound.to_json().items() if value != plain[name]
    )
    names, stream = ["assert_bound", *(["Bound"] if options else [])], result.witness
    if result.witness_file and stream and not _is_short(stream):
        source = repr(str(result.witness_file))
    else:
        names, source = [*names, "Stream"], repr(stream)
    target = repr(result.target) if _can_be_imported(result.target) else "factory"
    bound_source = f"Bound({bound.name!r}{options})" if options else repr(bound.name)
    return (
        f"from regretproof.fuzzing import {', '.join(sorted(names))}\n\n"
        f"def test_keeps_its_bound():\n"
        f"    stream = {source}\n"
        f"    assert_bound({target}, {bound_source}, stream=stream)"
    )
