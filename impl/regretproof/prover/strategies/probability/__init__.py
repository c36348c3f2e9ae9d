"""Strategies for probabilities and means, with or without a condition."""
