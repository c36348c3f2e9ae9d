"""The share of true lines proved and of errors refuted in the folders given, each theorem by itself."""

import sys
import time
from collections import Counter
from pathlib import Path

from regretproof.checking.run import Options, check_entries, load

right, total = Counter(), Counter()
for entry in load([Path(name) for name in sys.argv[1:]]):
    (theorem,) = check_entries([entry], Options(jobs=1)).theorems
    for step in theorem.steps:
        kind = "errors" if theorem.is_erratum else "links" if step.kind == "link" else "steps"
        total[kind] += 1
        if step.verdict == ("refuted" if theorem.is_erratum else "proved"):
            right[kind] += 1
        else:
            print(f"{step.verdict}: {theorem.name}, line {step.line}", flush=True)
print(", ".join(f"{right[kind]} of {total[kind]} {kind}" for kind in ("steps", "links", "errors")))
print(f"{time.process_time():.0f} s of CPU time")
