"""Searches correct learners, none of which may be accused or found inconclusive.

python tests/benchmarks/fuzz_false_alarms.py [SECONDS] [BOUND...]
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
from benchmarks.fuzz_faults import use_cpu_clock
from fuzzing import game_learners, known_learners, other_learners
from regretproof.fuzzing import fuzz


def main(seconds=10, *bounds):
    use_cpu_clock()
    experts = {**known_learners.CORRECT, **other_learners.CORRECT}
    learners = {name: (learner, learner.family) for name, learner in experts.items()} | game_learners.CORRECT
    for name, (learner, bound) in learners.items():
        if bound in bounds or not bounds:
            result = fuzz(learner, bound, seconds=float(seconds), witnesses=None)
            rounds = f"{result.rounds_played:>10,} rounds, longest {result.longest:,}"
            print(f"{name:36}{result.verdict:13}{rounds} (seed {result.seed}) {result.reason}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
