"""Proves a goal without splitting it, from facts that are gathered for it."""
