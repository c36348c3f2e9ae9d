"""The PAC-Bayes bound: for any distribution Q on the weights, Bayesian learning loses at most KL(Q || prior)
plus Q's expected loss. Its statement is `pac_bayes_bound`, in spec/pac_bayes.thm.

A search in floats chooses Q. Both terms are then bounded again with every rounding going outward.
"""

from regretproof.inductors.network.pac_bayes.bounds import (
    Certificate,
    certify_loss,
    certify_regret,
    least_seconds,
)

__all__ = ["Certificate", "certify_loss", "certify_regret", "least_seconds"]
