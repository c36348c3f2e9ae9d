"""The share of true lines proved and of errors refuted, in the files given, or else in all batches."""

import statistics
import sys
import time
from collections import Counter
from pathlib import Path

from regretproof.checking.run import Options, check_entries, load


def measure(file):
    rows = file.read_text(encoding="utf-8").split("\n")
    right, total, seconds = Counter(), Counter(), []
    for entry in load([file]):
        start = time.process_time()
        (theorem,) = check_entries([entry], Options(jobs=1)).theorems
        for step in theorem.steps:
            is_false = theorem.is_erratum or rows[step.line - 1].endswith("# wrong")
            kind = "errors" if is_false else "links" if step.kind == "link" else "steps"
            is_right = step.verdict == ("refuted" if is_false else "proved")
            total[kind] += 1
            right[kind] += is_right
            seconds += [time.process_time() - start] * (kind == "steps")
            if not is_right:
                print(f"    {step.verdict}: {theorem.name}, line {step.line}", file=sys.stderr)
    scores = " | ".join(f"{right[kind]} of {total[kind]}" for kind in ("steps", "links", "errors"))
    print(f"| {file.name} | {scores} | {statistics.median(seconds):.2f} |", flush=True)


if __name__ == "__main__":
    print("| File | Steps | Links | Errors | Median s a step |\n|---|---|---|---|---|")
    here = Path(__file__).parent
    every = sorted([*here.glob("../quality/batches/*.thm"), *here.glob("derivations/*.thm")])
    for path in map(Path, sys.argv[1:] or every):
        measure(path)
