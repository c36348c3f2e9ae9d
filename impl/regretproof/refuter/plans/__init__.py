"""Turns hypotheses into rules by which values that meet them are made."""
