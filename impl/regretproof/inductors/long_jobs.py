"""What the engines that run on every core have in common."""

import os
from collections.abc import Callable

Report = Callable[[float, float], None]  # is told of progress, as (done, total)

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
