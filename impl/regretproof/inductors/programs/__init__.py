"""Bounded Solomonoff induction: the Bayes mixture of all programs of one length."""

from regretproof.inductors.programs.census import Behaviour, Census, shortest_program
from regretproof.inductors.programs.induction import Induction, induce
from regretproof.inductors.programs.interpreter import Interpreter
from regretproof.inductors.programs.listing import pseudocode, source
from regretproof.inductors.programs.machine import Run, TapeMachine, assemble
from regretproof.inductors.programs.online import ProgramMixture
from regretproof.inductors.programs.registers import RegisterMachine
from regretproof.inductors.programs.unbounded import unbounded_predictions
from regretproof.inductors.reference.solomonoff import BoundedSolomonoff
from regretproof.readers.examples import read_examples

__all__ = [
    "Behaviour",
    "BoundedSolomonoff",
    "Census",
    "Induction",
    "Interpreter",
    "ProgramMixture",
    "RegisterMachine",
    "Run",
    "TapeMachine",
    "assemble",
    "induce",
    "pseudocode",
    "read_examples",
    "shortest_program",
    "source",
    "unbounded_predictions",
]
