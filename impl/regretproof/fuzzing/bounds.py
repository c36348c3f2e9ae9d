"""The bound that a user asks for, and the theorem and game that it stands for."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from numbers import Real
from pathlib import Path
from typing import Any

from regretproof import stated
from regretproof.errors import InputError
from regretproof.evaluation.prefixes import mentions
from regretproof.fuzzing.games import GAMES, Game
from regretproof.fuzzing.games.choice import game_of
from regretproof.fuzzing.games.log_loss import ANY_PRIOR
from regretproof.fuzzing.targets import load, name_of
from regretproof.language.bundled import Usable
from regretproof.language.reader import read_files
from regretproof.language.syntax import Entry
from regretproof.logic.terms import NAT, REAL, Symbol

PRECISIONS = ("float64", "float32")


@dataclass(frozen=True)
class Bound:
    """`name` is a game's own bound, such as `log-loss`, or a theorem as `file.thm:name`.

    `parameters` gives values to the theorem's other variables. `slack` is allowed in each round, on top of
    the rounding that `precision` explains. `game` is a name, a class of your own, or `file.py:Name`; by
    default it is told from the theorem's variables.
    """

    name: str
    parameters: Mapping[str, Any] = field(default_factory=dict)
    precision: str = "float64"
    slack: float = 0.0
    game: str | type[Game] | None = None

    @classmethod
    def of(cls, bound: "Bound | str | Path") -> "Bound":
        return bound if isinstance(bound, Bound) else cls(str(bound))

    def __post_init__(self) -> None:
        if not isinstance(self.name, str):
            raise InputError(f"the name of a bound must be text, not {self.name!r:.40}")
        if self.precision not in PRECISIONS:
            raise InputError(f"the precision is {' or '.join(PRECISIONS)}, not {self.precision!r}")
        if not isinstance(self.slack, Real) or not 0 <= self.slack <= 1e100:
            raise InputError(f"the slack must be a finite number from 0 up, not {self.slack!r:.40}")
        if (
            self.game is not None
            and not self.has_own_game
            and not (isinstance(self.game, str) and self.game in GAMES)
        ):
            choices = f"{', '.join(GAMES)}, or your own as file.py:Name"
            raise InputError(f"there is no game {self.game!r:.60}; choose from {choices}")
        object.__setattr__(self, "parameters", exact_parameters(self.parameters))

    def to_json(self) -> dict[str, Any]:
        return {
            **vars(self),
            "parameters": parameter_texts(self.parameters),
            "game": self.game and name_of(self.game),
        }

    @property
    def has_own_game(self) -> bool:
        """Whether the game is the user's code."""
        return isinstance(self.game, type) or (isinstance(self.game, str) and ":" in self.game)

    @property
    def file(self) -> str:
        """The user's .thm file; empty for a game's own bound."""
        return self.name if self.name.lower().endswith(".thm") else self.name.rpartition(":")[0]

    def theorem(self) -> Entry:
        if self.name in GAMES:
            return stated.theorem(GAMES[self.name].theorem)
        if not (file := self.file):
            raise InputError(
                f"there is no bound {self.name!r}; choose from {', '.join(GAMES)}, or FILE.thm:NAME"
            )
        name = self.name[len(file) + 1 :]
        entries = read_files([Path(file)], Usable())
        chosen = [entry for entry in entries if name in ("", entry.name)]
        if len(chosen) != 1:
            names = ", ".join(entry.name for entry in entries)
            raise InputError(f"name one of its theorems as {file}:NAME; it has {names}", file)
        return chosen[0]

    def _kind(self, theorem: Entry, declared: Mapping[str, Any]) -> type[Game]:
        if self.name in GAMES and self.game not in (None, self.name):
            raise InputError(
                f"the bound {self.name} belongs to its own game; for another, give FILE.thm:NAME"
            )
        if self.game is None:
            return GAMES.get(self.name) or game_of(theorem, {*self.parameters, *declared})
        kind = load(self.game) if self.has_own_game else GAMES[str(self.game)]
        if not isinstance(kind, type) or not issubclass(kind, Game):
            raise InputError("is not a subclass of regretproof.fuzzing.Game", name_of(self.game))
        missing = [name for name in ("ask", "tell") if getattr(kind, name) is getattr(Game, name)]
        if kind.moves is Game.moves and kind.adversaries is Game.adversaries:
            missing.append("moves")
        if missing:
            raise InputError(f"a game needs the method {missing[0]}", name_of(self.game))
        return kind

    def game_for(self, theorem: Entry, declared: Mapping[str, Any]) -> Game:
        """`declared` are the learner's own parameters, which those of the bound override."""
        kind = self._kind(theorem, declared)
        given = ["T", *kind.recorded, *kind.answered]
        free = {symbol.name: symbol for symbol in theorem.statement.variables if symbol.name not in given}
        if not self.file:
            # The rest belong to the algorithm that the bound is proved for.
            needed = mentions(theorem.statement, theorem.statement.conclusion.term, frozenset(kind.answered))
            free = {name: symbol for name, symbol in free.items() if name in {*needed, *kind.defaults}}
        known = {*free, *kind.defaults, *({"prior"} & set(kind.recorded))}
        if unknown := sorted(set(self.parameters) - known):
            raise InputError(
                f"{self.name} has no parameter {unknown[0]!r}; it has {', '.join(sorted(known))}"
            )
        own = {name: value for name, value in exact_parameters(declared).items() if name in known}
        parameters = {**kind.defaults, **own, **self.parameters}
        if missing := sorted(set(free) - set(parameters)):
            cause = (
                f"the {kind.name} game gives values to {', '.join(given)}, and none to "
                f"{missing[0]}: use those names, or --set {missing[0]}=VALUE"
            )
            raise InputError(cause, theorem.file, theorem.line)
        for name, value in parameters.items():
            _check_parameter(name, value, free.get(name))
        return kind(parameters)


def _check_parameter(name: str, value: Any, symbol: Symbol | None) -> None:
    """`symbol` is None for a parameter that only the game has."""
    indices = len(symbol.domain) if symbol else int(name == "prior")
    if indices > 1:
        raise InputError(f"{name} takes {indices} indices, and a parameter at most one")
    if isinstance(value, Fraction) == bool(indices) or (symbol and value == ANY_PRIOR):
        raise InputError(f"{name} must be {'a list of numbers' if indices else 'one number'}")
    if symbol and symbol.result is not REAL:
        for entry in value if indices else [value]:
            if entry % 1 or (symbol.result is NAT and entry < 0):
                raise InputError(
                    f"{name} must be a whole number{' from 0 up' if entry < 0 else ''}, not {entry}"
                )


def parameter_texts(parameters: Mapping[str, Any]) -> dict[str, str]:
    """As `--set` takes them."""

    def text(value: Any) -> str:
        if not isinstance(value, list):
            return str(value)
        return f"{value[0]}," if len(value) == 1 else ",".join(map(str, value))

    return {name: text(value) for name, value in parameters.items()}


def exact_parameters(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Fractions and lists of fractions, from numbers, sequences or their text. 0.1 is one tenth."""

    def exact(name: str, value: Any) -> Any:
        if name == "prior" and isinstance(value, str) and value == ANY_PRIOR:
            return value
        if isinstance(value, str) and "," in value:
            value = value.removesuffix(",").split(",")
        if not isinstance(value, str) and hasattr(value, "__iter__"):
            return [exact(f"an entry of {name}", entry) for entry in value]
        try:
            text = str(int(value) if isinstance(value, bool) else value)
            # The float is checked first, since Fraction would write out 1e999999999 in full.
            if all(1e-300 < abs(float(part)) < 1e300 or not part.strip("0. ") for part in text.split("/")):
                return Fraction(text)
        except (ValueError, ZeroDivisionError):
            pass
        raise InputError(f"{name} must be a number such as 0.5 or 3/2, not {value!r}")

    return {name: exact(name, value) for name, value in parameters.items()}
