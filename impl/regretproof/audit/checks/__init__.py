"""Exact checks on the reference inductors. A ledger cites one as `check:NAME`, and can run no other code."""

from regretproof.audit.checks import (
    dimensions,
    machines,
    periodic,
    pool,
    readings,
    reduction,
    simulation,
    volumes,
)
from regretproof.audit.checks.registry import CHECKS

__all__ = [
    "CHECKS",
    "dimensions",
    "machines",
    "periodic",
    "pool",
    "readings",
    "reduction",
    "simulation",
    "volumes",
]
