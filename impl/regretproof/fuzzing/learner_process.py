"""The learner's side of a `Player`: calls the learner, and writes each answer on a tape that both share."""

import inspect
import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from functools import cache
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

import numpy as np

from regretproof.errors import InputError
from regretproof.fuzzing.games import Game, Hedge
from regretproof.fuzzing.results import Verdict
from regretproof.fuzzing.streams import Stream
from regretproof.fuzzing.targets import Factory, Target, load, name_of

# The tape holds these cells, then a label for each round, and then the outputs.
CALLS, STOP, FLOAT32, HEADER = range(4)
_PLAIN = frozenset({float, int, np.float64})
_LISTED_CELLS = 2**18


class Fault(NamedTuple):
    verdict: Verdict
    reason: str
    hang: bool = False

    @classmethod
    def of_output(cls, output: object, game: Game) -> "Fault":
        return cls(Verdict.INVALID, f"the learner gave {output!r:.200}, which is not {game.answer}")


def serve(target: Target, shared: Any, pipe: Connection) -> None:
    """Sends the factory's `bound_parameters`, and then a `Fault` or None for each stream that it is sent."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    # Standard output is for the result alone.
    sys.stdout = open(os.devnull, "w", encoding="utf-8")  # noqa: SIM115
    os.dup2(sys.stdout.fileno(), 1)
    tape = memoryview(shared).cast("B").cast("d")
    try:
        factory = load(target)
        pipe.send(dict(getattr(factory, "bound_parameters", {})))
        while True:
            game, stream = pipe.recv()
            pipe.send(_attempt(factory, game, stream, tape))
    except InputError as error:
        pipe.send(InputError(error.cause, error.file or name_of(target), error.line))
    except (EOFError, ConnectionError):
        pass


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)


def _attempt(factory: Factory, game: Game, stream: Stream, tape: "memoryview[float]") -> Fault | None:
    try:
        learner = factory(stream.experts, **stream.setup)
    except BaseException as error:
        _check_call(factory, "factory", ["n_experts"], list(stream.setup), game)
        return _crash(error)
    if not all(hasattr(learner, method) for method in game.methods):
        raise InputError(f"gave {type(learner).__name__}, which has no predict and update methods")
    try:
        return (_stake if isinstance(game, Hedge) else _predict)(learner, game, stream, tape)
    except BaseException as error:
        for method, arguments in game.methods.items():
            _check_call(getattr(learner, method), method, arguments, [], game)
        return _crash(error)


def _check_call(
    function: Callable[..., Any], name: str, arguments: list[str], keywords: list[str], game: Game
) -> None:
    """A learner that is written for another game is a wrong call, and no crash."""
    try:
        # A decorator may take other arguments than the function that it wraps.
        inspect.signature(function, follow_wrapped=False).bind(*arguments, **dict.fromkeys(keywords))
    except TypeError as error:
        call = ", ".join([*arguments, *(f"{keyword}=..." for keyword in keywords)])
        raise InputError(f"cannot be called as {name}({call}) in the {game.name} game: {error}") from None
    except ValueError:  # compiled code may have no signature
        pass


def _crash(error: BaseException) -> Fault:
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename != __file__]
    lines = [f"{type(error).__name__}: {error}", "".join(traceback.format_list(frames[-4:])).rstrip()]
    if isinstance(error, TypeError | AttributeError) and "'list'" in str(error):
        lines.append("The advice is a list; numpy.asarray makes an array of it.")
    return Fault(Verdict.CRASHED, "\n".join(filter(None, lines)))


def _advice(game: Game, stream: Stream) -> Iterator[list[float]]:
    """Each round's row. Equal rounds may share one list, so the learner is given copies."""
    rows, index = stream.rows.astype(int) if game.whole_advice else stream.rows, stream.index.tolist()
    if rows.size > _LISTED_CELLS:
        return (rows[row].tolist() for row in index)
    return map(rows.tolist().__getitem__, index)


@cache
def _is_float32(dtype: object) -> bool:
    """By name, since each array library has types of its own."""
    return str(dtype).endswith("float32")


def _note_precision(output: object, tape: "memoryview[float]") -> None:
    if _is_float32(getattr(output, "dtype", None)):
        tape[FLOAT32] = 1


def _number(output: Any, tape: "memoryview[float]") -> Any:
    """Libraries that predict in batches answer with an array or a list of one number."""
    if isinstance(output, list | tuple):
        [output] = output
    _note_precision(output, tape)
    return output.item() if getattr(output, "ndim", 0) else output


def _predict(learner: Any, game: Game, stream: Stream, tape: "memoryview[float]") -> Fault | None:
    shown, outputs = tape[HEADER:], tape[HEADER + len(stream) :]
    labels = np.asarray(shown[: len(stream)]).astype(int if game.whole_labels else float).tolist()
    reacts = np.isnan(stream.labels).tolist()
    predict, update = learner.predict, learner.update
    for t, (advice, label, reactive) in enumerate(zip(_advice(game, stream), labels, reacts, strict=True)):
        output = predict(advice[:])
        try:
            outputs[t] = output if type(output) in _PLAIN else _number(output, tape)
        except (TypeError, ValueError, OverflowError, RuntimeError):
            return Fault.of_output(output, game)
        if reactive:
            shown[t] = game.contrary(outputs[t])
            label = type(label)(shown[t])
        tape[CALLS] = 2 * t + 1
        update(advice[:], label)
        tape[CALLS] = 2 * t + 2
        if tape[STOP]:
            break
    return None


def _stake(learner: Any, game: Game, stream: Stream, tape: "memoryview[float]") -> Fault | None:
    rounds, experts = len(stream), stream.experts
    outputs = np.asarray(tape[HEADER + rounds :][: rounds * experts]).reshape(rounds, experts)
    for t, costs in enumerate(_advice(game, stream)):
        stakes = learner.predict()
        try:
            if len(stakes) != experts:
                return Fault.of_output(stakes, game)
            outputs[t] = stakes
        except (TypeError, ValueError, OverflowError):
            return Fault.of_output(stakes, game)
        _note_precision(stakes[0] if isinstance(stakes, list | tuple) else stakes, tape)
        tape[CALLS] = 2 * t + 1
        learner.update(costs[:])
        tape[CALLS] = 2 * t + 2
        if tape[STOP]:
            break
    return None
