"""The normal form: a polynomial over atoms, so that the laws of sums, logs and powers become identities.

Each module holds the rewriting steps for one kind of term. `core` applies them until none is left.
"""
