"""Builds random variables that meet hypotheses on what is known, on independence and on means."""
