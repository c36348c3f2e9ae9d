"""The games: one file each. `base.Game` says what a game provides."""

from regretproof.fuzzing.games.base import Game
from regretproof.fuzzing.games.hedge import Hedge
from regretproof.fuzzing.games.log_loss import LogLoss
from regretproof.fuzzing.games.perceptron import Perceptron
from regretproof.fuzzing.games.squared_loss import SquaredLoss
from regretproof.fuzzing.games.weighted_majority import WeightedMajority

__all__ = ["GAMES", "Game", "Hedge", "LogLoss", "Perceptron", "SquaredLoss", "WeightedMajority"]

GAMES: dict[str, type[Game]] = {
    game.name: game for game in (LogLoss, WeightedMajority, SquaredLoss, Hedge, Perceptron)
}
