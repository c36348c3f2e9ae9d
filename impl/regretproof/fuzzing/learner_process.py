"""The learner's side of a `Player`: the loop of play, which writes each answer on a tape that both share."""

import importlib
import inspect
import mmap
import os
import struct
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from regretproof.errors import InputError
from regretproof.fuzzing import processes
from regretproof.fuzzing.games.base import Game
from regretproof.fuzzing.results import Outcome, Verdict
from regretproof.fuzzing.shipping import Parcel, is_installed, is_users, module_files
from regretproof.fuzzing.sources import Sources, Watch
from regretproof.fuzzing.streams import Stream
from regretproof.fuzzing.targets import Factory, load

# The tape holds these cells, then a label for each round, and then the answers.
CALLS, STOP, FLOAT32, HEADER = range(4)
_PLAIN = frozenset({float, int, np.float64})
_COST_OF_A_PROCESS = 200_000  # in rounds
_LISTED_CELLS = 2**18
_FILTERS = list(warnings.filters)


class Fault(NamedTuple):
    verdict: Verdict
    reason: str
    hang: bool = False
    ends_process: bool = False

    @classmethod
    def of_answer(cls, answer: object, game: Game) -> "Fault":
        return cls(Verdict.INVALID, f"the learner gave {answer!r:.200}, which is not {game.answer_name}")

    def outcome(self, stream: Stream) -> Outcome:
        extra_cost = _COST_OF_A_PROCESS if self.ends_process else 0
        return Outcome(
            stream,
            len(stream),
            verdict=self.verdict,
            reason=self.reason,
            shrinks=not self.hang,
            extra_cost=extra_cost,
        )


class Surroundings(NamedTuple):
    folder: str
    path: list[str]
    environment: dict[str, str]


@dataclass
class _State:
    factory: Factory | None = None
    game: Game | None = None
    watch: Watch | None = None
    tape_file: str = ""
    packages: frozenset[str] = frozenset()  # those that this process began with


_state = _State()


def main() -> None:
    # An edit that keeps a file's size and second would go unseen beside its compiled copy.
    sys.dont_write_bytecode = True
    _state.packages = _installed_packages()
    processes.serve(at_end=_remove_tape)


def _remove_tape() -> None:
    """The parent does this too, unless it is killed."""
    with suppress(OSError):
        os.remove(_state.tape_file)


def _installed_packages() -> frozenset[str]:
    return frozenset(name.partition(".")[0] for name, file in module_files().items() if is_installed(file))


def take_learner(target: str | Parcel, surroundings: Surroundings, is_watched: bool) -> Mapping[str, Any]:
    """Forgets the learner before, and gives the new factory's `bound_parameters`."""
    for name, file in module_files().items():
        if is_users(file):
            del sys.modules[name]
    sys.meta_path[:] = [finder for finder in sys.meta_path if not isinstance(finder, Parcel)]
    os.chdir(surroundings.folder)
    sys.path[:] = surroundings.path
    os.environ.clear()
    os.environ.update(surroundings.environment)
    sys.path_importer_cache.clear()
    importlib.invalidate_caches()
    np.seterr(all="warn", under="ignore")
    warnings.filters[:] = _FILTERS  # type: ignore[index]
    _state.watch = Watch() if is_watched else None
    _state.factory = load(target) if isinstance(target, str) else _opened(target)
    return dict(getattr(_state.factory, "bound_parameters", {}))


def take_game(game: Parcel) -> None:
    _state.game = _opened(game)


def _opened(parcel: Parcel) -> Any:
    try:
        return parcel.opened()
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot be loaded in a new process: {type(error).__name__}: {error}") from None


def has_new_packages() -> bool:
    """A library keeps settings, which one learner must not pass on to another."""
    compiled = any(is_users(file) and not file.endswith(".py") for file in module_files().values())
    return compiled or _installed_packages() != _state.packages


def new_sources() -> Sources:
    return _state.watch.news() if _state.watch else {}


def mapped(file: str) -> "memoryview[float]":
    with open(file, "r+b") as opened:
        return memoryview(mmap.mmap(opened.fileno(), 0)).cast("d")


def play(stream: Stream, tape_file: str) -> tuple[Fault | None, Sources]:
    assert _state.factory and _state.game
    _state.tape_file = tape_file
    return _attempt(_state.factory, _state.game, stream, mapped(tape_file)), new_sources()


def _attempt(factory: Factory, game: Game, stream: Stream, tape: "memoryview[float]") -> Fault | None:
    try:
        learner = game.start(factory, stream)
    except InputError:
        raise
    except BaseException as error:
        _check_call(factory, "factory", [game.size_name], [*stream.setup.keys() - {"seed"}], game)
        return _crash(error)
    if not all(hasattr(learner, method) for method in game.methods):
        missing = " or ".join(method for method in game.methods if not hasattr(learner, method))
        calls = " and ".join(f"{method}({', '.join(names)})" for method, names in game.methods.items())
        raise InputError(
            f"the learner, of type {type(learner).__name__}, has no {missing} method; "
            f"the {game.name} game calls {calls}"
        )
    try:
        return _rounds(learner, game, stream, tape)
    except BaseException as error:
        for method, arguments in game.methods.items():
            _check_call(getattr(learner, method), method, arguments, [], game)
        return _crash(error)


def _rounds(learner: Any, game: Game, stream: Stream, tape: "memoryview[float]") -> Fault | None:
    shown, answers = tape[HEADER:], tape[HEADER + len(stream) :]
    plain = game.plain_answer(stream)
    is_list, row_of_answers = plain.ndim > 0, struct.Struct(f"{plain.size}d")
    kind = float if game.labels and not game.labels.step else int
    labels = np.asarray(shown[: len(stream)]).astype(kind).tolist()
    reacts = np.isnan(stream.labels).tolist()
    ask, tell = game.ask, game.tell
    table = np.asarray(answers[: len(stream) * plain.size]).reshape(len(stream), *plain.shape)
    layout = plain.shape, table.dtype  # an array of this kind is copied whole, which is far quicker
    for t, (row, label, is_reactive) in enumerate(zip(_rows(game, stream), labels, reacts, strict=True)):
        answer = ask(learner, row[:])
        try:
            if is_list and type(answer) is np.ndarray and (answer.shape, answer.dtype) == layout:
                table[t] = answer
            elif is_list:
                row_of_answers.pack_into(answers, t * row_of_answers.size, *_numbers(answer, tape))
            else:
                answers[t] = answer if type(answer) in _PLAIN else _number(answer, tape)
        except (TypeError, ValueError, OverflowError, RuntimeError, IndexError, struct.error):
            return Fault.of_answer(answer, game)
        if is_reactive:
            given = answers[t * plain.size : (t + 1) * plain.size].tolist() if is_list else answers[t]
            shown[t] = label = kind(game.worst_label(row, given))
        tape[CALLS] = 2 * t + 1
        tell(learner, row[:], label)
        tape[CALLS] = 2 * t + 2
        if tape[STOP]:
            break
    return None


def _rows(game: Game, stream: Stream) -> Iterator[list[float]]:
    """Each round's row. Equal rounds may share one list, so the learner is given copies."""
    rows, index = stream.rows.astype(int) if game.rows.step else stream.rows, stream.index.tolist()
    if rows.size > _LISTED_CELLS:
        return (rows[row].tolist() for row in index)
    return map(rows.tolist().__getitem__, index)


@cache
def _is_float32(dtype: object) -> bool:
    """By name, since each array library has types of its own."""
    return str(dtype).endswith("float32")


def _number(answer: Any, tape: "memoryview[float]") -> Any:
    """Libraries that predict in batches answer with an array or a list of one number."""
    if isinstance(answer, list | tuple):
        [answer] = answer
    if _is_float32(getattr(answer, "dtype", None)):
        tape[FLOAT32] = 1
    return answer.item() if getattr(answer, "ndim", 0) else answer


def _numbers(answer: Any, tape: "memoryview[float]") -> Any:
    if isinstance(answer, list | tuple):
        if type(answer[0]) not in _PLAIN and _is_float32(getattr(answer[0], "dtype", None)):
            tape[FLOAT32] = 1
        return answer
    if isinstance(answer, Mapping | set):  # its keys would pass for the numbers
        raise TypeError
    if _is_float32(getattr(answer, "dtype", None)):
        tape[FLOAT32] = 1
    return answer.tolist() if hasattr(answer, "tolist") else answer


def _check_call(
    function: Callable[..., Any], name: str, arguments: list[str], keywords: list[str], game: Game
) -> None:
    """A learner that is written for another game is a wrong call, and no crash."""
    try:
        # A decorator may take other arguments than the function that it wraps.
        inspect.signature(function, follow_wrapped=False).bind(*arguments, **dict.fromkeys(keywords))
    except TypeError as error:
        call = ", ".join([*arguments, *(f"{keyword}={keyword}" for keyword in keywords)])
        raise InputError(f"cannot be called as {name}({call}) in the {game.name} game: {error}") from None
    except ValueError:  # compiled code may have no signature
        pass


def _crash(error: BaseException) -> Fault:
    own = (__file__, os.path.join(os.path.dirname(__file__), "games"))
    frames = [f for f in traceback.extract_tb(error.__traceback__) if not f.filename.startswith(own)]
    lines = [f"{type(error).__name__}: {error}", "".join(traceback.format_list(frames[-4:])).rstrip()]
    if isinstance(error, TypeError | AttributeError) and "'list'" in str(error):
        lines.append("The learner is given a list; numpy.asarray makes an array of it.")
    return Fault(Verdict.CRASHED, "\n".join(filter(None, lines)))
