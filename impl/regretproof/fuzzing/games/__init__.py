"""The games: one file each. `base.Game` says what a game provides."""

from collections.abc import Iterator, Mapping
from importlib import import_module

from regretproof.fuzzing.games.base import Game

__all__ = ["GAMES", "Game"]

_CLASSES = {
    "log-loss": "LogLoss",
    "weighted-majority": "WeightedMajority",
    "squared-loss": "SquaredLoss",
    "hedge": "Hedge",
    "perceptron": "Perceptron",
    "fixed-share": "FixedShare",
    "kt": "KT",
    "ctw": "CTW",
    "gradient-descent": "GradientDescent",
    "adagrad": "AdaGrad",
    "exp3": "Exp3",
    "exp3-pathwise": "Exp3Pathwise",
    "ucb1": "UCB1",
}


class _Games(Mapping[str, type[Game]]):
    """A game's file is named after it, and is imported at its first use."""

    def __getitem__(self, name: str) -> type[Game]:
        class_name = _CLASSES[name]
        game: type[Game] = getattr(import_module(f"{__name__}.{name.replace('-', '_')}"), class_name)
        return game

    def __iter__(self) -> Iterator[str]:
        return iter(_CLASSES)

    def __len__(self) -> int:
        return len(_CLASSES)


GAMES = _Games()
