"""The normal form: a polynomial over atoms, so that the laws of sums, logs and powers become identities.

Each module holds the rewriting steps for one kind of term. `core` applies them until none is left.
"""

from regretproof.prover.normal.core import equal, normal, normal_poly
from regretproof.prover.normal.formulas import normal_formula

__all__ = ["equal", "normal", "normal_formula", "normal_poly"]
