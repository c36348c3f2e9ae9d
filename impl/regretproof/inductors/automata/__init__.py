"""Weighted majority over all K-state predictors (Macleod), and the network that was said to compute it."""

from regretproof.inductors.automata.network import Network, Reading, all_readings
from regretproof.inductors.automata.online import OnlineMajority
from regretproof.inductors.automata.search import CurvePoint, best_predictor, error_curve
from regretproof.inductors.automata.voting import Vote, vote
from regretproof.inductors.reference.automata import BruteForceMajority, ClassMajority
from regretproof.inductors.reference.predictor import Predictor, all_predictors, pool_size
from regretproof.inductors.reference.voter import Voter
from regretproof.readers.symbols import read_sequences, read_symbols

__all__ = [
    "BruteForceMajority",
    "ClassMajority",
    "CurvePoint",
    "Network",
    "OnlineMajority",
    "Predictor",
    "Reading",
    "Vote",
    "Voter",
    "all_predictors",
    "all_readings",
    "best_predictor",
    "error_curve",
    "pool_size",
    "read_sequences",
    "read_symbols",
    "vote",
]
