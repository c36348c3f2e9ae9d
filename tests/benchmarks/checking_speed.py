"""Times a check of a one-line file, a long file and a long chain: cold, warm, and after an edit.

Usage: python tests/benchmarks/checking_speed.py [THEOREMS [LINKS]]
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

HEAD = "    fix N: nat\n    fix x: real\n    fix p: nat -> real\n    assume x > 0\n"
CLAIMS = (
    "ln(x + {0}) <= x + {0}",
    "sum({0} * p[i] + x for i in range(N)) >= {0} * sum(p[i] for i in range(N))",
    "(x + {0})**2 >= 4 * {0} * x",
)


def theorems(numbers):
    return "".join(
        f"theorem t{k}:\n{HEAD}    show {CLAIMS[k % 3].format(n)}\n" for k, n in enumerate(numbers)
    )


def chain(numbers):
    sides = (f"sum(p[i] + {n} * x for i in range(N))" for n in (0, *numbers))
    return f"theorem chain:\n{HEAD}    calc " + "\n        <= ".join(sides) + "\n"


WAYS = {
    "command": ["-m", "regretproof", "check"],
    "Python": ["-c", "import regretproof, sys; assert regretproof.check(sys.argv[1])"],
    "pytest": ["-m", "pytest"],
    "pytest -n 2": ["-m", "pytest", "-n", "2"],
}


def seconds(way, file, text):
    file.write_text(text)
    environment = {**os.environ, "REGRETPROOF_CACHE": str(file.parent / "cache")}
    command = [sys.executable, *WAYS[way], file]
    before = os.times()
    subprocess.run(command, env=environment, cwd=file.parent, check=True, stdout=subprocess.DEVNULL)
    *_, user, system, wall = (now - then for now, then in zip(os.times(), before, strict=True))
    return f"{user + system:.1f} s CPU, {wall:.1f} s wall"


def main(theorem_count=1000, link_count=200):
    print("| Input | Through | Empty cache | Unchanged | One line edited |\n|---|---|---|---|---|")
    for write, size, way in (
        (theorems, 1, "command"),
        *((theorems, theorem_count // 10, way) for way in WAYS),
        (chain, link_count, "command"),
        (theorems, theorem_count, "command"),
    ):
        numbers = list(range(1, size + 1))
        edited = [n + 0.5 if n == numbers[size // 2] else n for n in numbers]
        with tempfile.TemporaryDirectory() as folder:
            times = [seconds(way, Path(folder, "a.thm"), write(each)) for each in (numbers, numbers, edited)]
        print(f"| {write.__name__}, {size} | {way} | {' | '.join(times)} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
