"""Reads MODEL.toml."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec
import numpy as np

from regretproof.errors import InputError
from regretproof.files import read_text
from regretproof.inductors.network.loading.formula_check import check_formula
from regretproof.inductors.network.loading.onnx_file import read_onnx_with_notes
from regretproof.inductors.network.models import Floats, Formula, Model
from regretproof.inductors.network.problem import Box, GaussianPrior, Points, Problem, UniformPrior, finite
from regretproof.readers.points import read_points
from regretproof.schemas import parse_toml, validated

MAX_MODEL_BYTES = 16 * 2**20
_Entry = TypeVar("_Entry", float, list[float])


class _Settings(msgspec.Struct, forbid_unknown_fields=True):
    """The entries of the three tables are checked one by one, so that a message can name the entry."""

    logit: str | list[str] | None = None
    probability: str | list[str] | None = None
    onnx: str | None = None
    prior_width: float | None = None
    prior_std: float | None = None
    weights: dict[str, Any] | None = None
    box: dict[str, Any] | None = None
    points: dict[str, Any] | None = None
    csv: str | None = None


class Loaded(NamedTuple):
    problem: Problem
    left_out: list[str]  # What its table held besides.
    assumed: list[str]  # What its network did not say.


def load_problem(path: str | Path, label: str | int | None = None) -> Problem:
    """The problem that a model file describes. `label` names a column of its table that is no input."""
    loaded = load_with_notes(path, label)
    for note in loaded.left_out:
        warnings.warn(f"left out: {note}", stacklevel=2)
    return loaded.problem


def load_with_notes(path: str | Path, label: str | int | None) -> Loaded:
    file = _ModelFile(Path(path), label)
    kind = file.one_of("logit", "probability", "onnx")
    prior_key = file.one_of("prior_width", "prior_std")
    with file.at(prior_key):
        scale = float(file.settings[prior_key])
        prior = UniformPrior(scale) if prior_key == "prior_width" else GaussianPrior(scale)
    read = _onnx_problem if kind == "onnx" else _formula_problem
    model, weights, weight_names, inputs, input_names = read(file, kind)
    with file.at(prior_key if inputs.n_inputs == model.n_inputs else file.one_of("box", "points", "csv")):
        problem = Problem(model, weights, prior, inputs, weight_names, input_names)
    with file.at(kind):
        check_formula(problem)
    return Loaded(problem, file.left_out, file.assumed)


class _ModelFile:
    """The settings, and the line on which each stands."""

    def __init__(self, path: Path, label: str | int | None) -> None:
        if path.suffix.lower() == ".onnx":
            raise InputError(
                "a network also needs a prior and a set of inputs, so give a TOML file with lines such as\n"
                f'  onnx = "{path.name}"\n  prior_std = 1\n  csv = "inputs.csv"',
                path,
            )
        self.label = label
        self.left_out: list[str] = []
        self.assumed: list[str] = []
        self.path, self.text = path, read_text(path, MAX_MODEL_BYTES)
        self.settings = parse_toml(self.text, path)
        for key, value in self.settings.items():
            with self.at(key):
                validated({key: value}, _Settings, None)

    @contextmanager
    def at(self, key: str) -> Iterator[None]:
        """Gives an error that has no place yet the line on which `key` is set."""
        try:
            yield
        except InputError as error:
            if error.file is not None:
                raise
            found = re.search(rf"""^[ \t\["']*{re.escape(key)}["' \t]*[=\].]""", self.text, re.MULTILINE)
            line = self.text.count("\n", 0, found.start()) + 1 if found else None
            raise InputError(error.cause, self.path, line) from None

    def one_of(self, *keys: str) -> str:
        given = [key for key in keys if key in self.settings]
        if len(given) == 1:
            return given[0]
        # TOML files a setting under the last [table] above it, which is easy to overlook.
        for name, table in self.settings.items():
            for key in keys:
                if not given and isinstance(table, dict) and key in table:
                    with self.at(key):
                        raise InputError(f"{key} stands inside [{name}]; move it above the first table")
        with self.at(given[-1] if given else keys[0]):
            raise InputError(f"set exactly one of {', '.join(keys)}")

    def table(self, key: str) -> dict[str, Any]:
        if not (table := self.settings.get(key)):
            with self.at(key):
                raise InputError(f"[{key}] must be a table with at least one line of the form name = value")
        return dict(table)

    def named_file(self, key: str) -> Path:
        if "\0" in self.settings[key]:
            with self.at(key):
                raise InputError(f"{key} must be a file name")
        return Path(self.path.parent, self.settings[key])


Parts = tuple[Model, Floats, tuple[str, ...], Box | Points, tuple[str, ...]]


def _formula_problem(file: _ModelFile, kind: str) -> Parts:
    weights = {}
    for name, value in file.table("weights").items():
        with file.at(name):
            weights[name] = _converted(value, float, f"weight {name}", "a number")
    texts = file.settings[kind] if isinstance(file.settings[kind], list) else [file.settings[kind]]
    with file.at(kind):
        used = dict.fromkeys(re.findall(r"\b[^\W\d]\w*\b(?!\s*\()", " ".join(texts)))
        inputs, names = _inputs(file, tuple(name for name in used if name not in weights))
        model = Formula(texts, list(weights), names, probability=kind == "probability")
    return model, np.array(list(weights.values())), tuple(weights), inputs, names


def _onnx_problem(file: _ModelFile, kind: str) -> Parts:
    if "weights" in file.settings:
        with file.at("weights"):
            raise InputError("w* is read from the ONNX file; remove [weights]")
    model, weights, file.assumed = read_onnx_with_notes(file.named_file(kind))
    inputs, names = _inputs(file, model.n_inputs)
    if isinstance(inputs, Box) and inputs.n_inputs == 1 < model.n_inputs:
        inputs, names = Box(inputs.low.repeat(model.n_inputs), inputs.high.repeat(model.n_inputs)), ()
    return model, weights, (), inputs, names


def _inputs(file: _ModelFile, columns: tuple[str, ...] | int) -> tuple[Box | Points, tuple[str, ...]]:
    """X and the names of its inputs. `columns` is what to read from a CSV file: names, or how many."""
    key = file.one_of("box", "points", "csv")
    if key == "csv":
        values, names, table = read_points(file.named_file(key), columns, file.label)
        file.left_out = [f"in the model's table {file.settings[key]}, {note}" for note in table.left_out]
        return Points(values), names
    lists: dict[str, list[float]] = {}
    for name, entry in file.table(key).items():
        with file.at(name):
            lists[name] = _converted(
                entry, list[float], f"input {name}", "a list of numbers, such as [-1, 1]"
            )
            if key == "box" and (len(entry) != 2 or entry[0] > entry[1]):
                raise InputError(f"input {name} must be a range [low, high], with low <= high")
            first = next(iter(lists))
            if len(entry) != len(lists[first]):
                raise InputError(f"input {name} has {len(entry)} values, but {first} has {len(lists[first])}")
    rows = np.array(list(lists.values())).T
    return Box(*rows) if key == "box" else Points(rows), tuple(lists)


def _converted(value: object, kind: type[_Entry], what: str, expected: str) -> _Entry:
    try:
        entry = msgspec.convert(value, kind)
    except msgspec.ValidationError:
        raise InputError(f"{what} must be {expected}, not {repr(value)[:40]}") from None
    finite(entry, what)
    return entry
