"""Limits, continuity and convergence: what must be shown before an integral or a series has a value."""
