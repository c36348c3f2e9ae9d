"""How many planted errors are refuted, and at what cost: python tests/benchmarks/refuter.py [FILE...]

A planted error is the conclusion of an erratum, or a link of a chain on a line marked `# wrong`.
"""

import sys
import time
from pathlib import Path
from statistics import median

from regretproof.language.reader import read_files
from regretproof.language.syntax import Calc
from regretproof.refuter.search import Search

TESTS = Path(__file__).parents[1]
FILES = [*sorted((TESTS / "quality" / "batches").glob("*.thm")), *sorted(TESTS.glob("refuter/*.txt"))]


def timed(job, *arguments):
    started = time.process_time()
    return job(*arguments), time.process_time() - started


def lines_of(entry):
    """Each claim, and whether it is a planted error."""
    text = entry.file.read_text(encoding="utf-8").splitlines()
    links = [link for step in entry.steps if isinstance(step, Calc) for link in step.links]
    if links and not entry.is_erratum:
        return [(link.term, "# wrong" in text[link.line - 1]) for link in links]
    return [(entry.statement.conclusion.term, entry.is_erratum)]


print(
    "| File | Errors | Refuted | By the quick search | Slowest, s | True lines | Refuted | Quick search, ms |"
)
print("|---|---|---|---|---|---|---|---|")
for file in map(Path, sys.argv[1:] or FILES):
    errors, truths = [], []
    for entry in read_files([file], {}):
        search = Search(entry.scope, entry.examples)
        for claim, is_wrong in lines_of(entry):
            quick, seconds = timed(search.refute, claim, False)
            if not is_wrong:
                truths.append((quick.verdict is not None, seconds))
                continue
            found, more = (quick, 0) if quick.verdict == "refuted" else timed(search.refute, claim, True)
            errors.append((found.verdict == "refuted", quick.verdict == "refuted", seconds + more))
    refuted, early, times = zip(*errors, strict=True) if errors else ((), (), (0,))
    cost = f"{1000 * median(seconds for _, seconds in truths):.0f}" if truths else ""
    cells = [file.name, len(errors), sum(refuted), sum(early), f"{max(times):.2f}", len(truths)]
    print("|", " | ".join(map(str, [*cells, sum(wrong for wrong, _ in truths), cost])), "|")
