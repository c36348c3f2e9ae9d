"""How often each rule of the search is tried and used, in the files given, or else in all batches."""

import sys
from collections import Counter
from pathlib import Path

from regretproof.checking.cache import Cache
from regretproof.checking.proving import Attempt, Proofs
from regretproof.checking.run import load
from regretproof.checking.stack import with_deep_stack
from regretproof.prover.rules import RULES


@with_deep_stack
def measure(files):
    proofs, tries = Proofs(Cache.opened(False)), Counter()
    theorems = Counter(dict.fromkeys((rule.name for rule in RULES), 0))
    for file in files:
        rows = file.read_text(encoding="utf-8").split("\n")
        planted = {number for number, row in enumerate(rows, 1) if row.endswith("# wrong")}
        for entry in load([file]):
            if not entry.is_erratum:
                attempt = Attempt(proofs, entry, lambda line, planted=planted: line.written.line in planted)
                attempt.run()
                tries.update(attempt.derivation.trace.tries)
                theorems.update(attempt.derivation.trace.uses.keys())
    print("| Rule or lemma | Tries | Theorems that use it |\n|---|---|---|")
    for name in sorted({*tries, *theorems}, key=lambda name: (-theorems[name], name)):
        print(f"| {name} | {tries[name]} | {theorems[name]} |")


if __name__ == "__main__":
    here = Path(__file__).parent
    every = sorted([*here.glob("../quality/batches/*.thm"), *here.glob("derivations/*.thm")])
    measure(list(map(Path, sys.argv[1:])) or every)
