"""How often and how soon the fuzzer catches faulty learners.

python tests/benchmarks/fuzz_faults.py [SEEDS] [NAME or BOUND...]
"""

import os
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
from fuzzing import game_learners, known_learners, other_learners
from regretproof.fuzzing import fuzz, player, search

EXPERT_GAMES = {
    name: (learner, learner.family)
    for name, learner in {**known_learners.FAULTY, **other_learners.FAULTY}.items()
}


def cpu():
    """Of this process and of the learner's, so that a busy machine changes little."""
    return sum(os.times()[:4]) + sum(map(cpu_of, CHILDREN))


def cpu_of(child):
    if child._process.returncode is not None:
        return 0
    fields = Path(f"/proc/{child._process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


CHILDREN = []


class Counted(player.Child):
    def __init__(self, module):
        super().__init__(module)
        CHILDREN[:] = [*(child for child in CHILDREN if child._process.returncode is None), self]


def use_cpu_clock():
    """The search then reads CPU time, and stops at the first failure."""
    player.Child = Counted
    search.time = player.time = type("Clock", (), {"monotonic": staticmethod(cpu)})
    search.Search._shrunk = lambda self, failure: failure
    player.Player.is_running = False
    player.start_early()


def main(seeds=3, *names):
    use_cpu_clock()
    for faults, seconds in ((EXPERT_GAMES, 3), (game_learners.FAULTY, 10)):
        caught = tried = 0
        for name, (learner, bound) in faults.items():
            if names and not {name.split()[0], bound} & {*names}:
                continue
            times = []
            for seed in range(int(seeds)):
                start = cpu()
                result = fuzz(learner, bound, seconds=seconds, seed=seed, witnesses=None)
                times.append(cpu() - start if result.witness else float("inf"))
            found = sum(time < float("inf") for time in times)
            caught, tried = caught + found, tried + len(times)
            print(f"{name:40}{found}/{len(times)}  slowest {max(times):.2f} s  {result.verdict}", flush=True)
        print(f"caught {caught} of {tried}, with {seconds} s each\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
