"""Searches for counterexamples and examples. It can be wrong without harm: `evaluation.witnesses` judges."""
