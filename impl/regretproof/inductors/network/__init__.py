"""Bayesian learning on a network, and the complexity C(w*, ε, f) of Bushnaq's bound (2.1)."""

from regretproof.inductors.network.loading.model_file import load_problem
from regretproof.inductors.network.loading.onnx_file import read_onnx
from regretproof.inductors.network.models import MLP, Formula, Model
from regretproof.inductors.network.problem import Box, GaussianPrior, Points, Problem, UniformPrior

__all__ = [
    "MLP",
    "Box",
    "Formula",
    "GaussianPrior",
    "Model",
    "Points",
    "Problem",
    "UniformPrior",
    "load_problem",
    "read_onnx",
]
