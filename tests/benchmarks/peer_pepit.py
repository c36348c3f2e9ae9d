"""Gradient descent beside PEPit: python tests/benchmarks/peer_pepit.py [STEPS...]

Both tools bound f(x[N]) - f(z) by a multiple of L * norm(x[0] - z)**2, for a convex L-smooth f with minimiser
z and the step 1 / L. PEPit computes the least multiple as a float, at L = 1. regretproof proves a stated one.
The times are CPU time, after one warm-up of each tool, which imports it and proves the standard lemmas.
"""

import os
import sys
from tempfile import TemporaryDirectory
from time import process_time

import regretproof
from PEPit.examples.unconstrained_convex_minimization import wc_gradient_descent

THEOREM = """
theorem {name}:
    fix f: vec -> real
    fix x: nat -> vec
    fix z: vec
    fix L: real
    fix T: nat
    assume L > 0 and T >= 1 and convex(f) and smooth(f, L)
    assume z in argmin(f(y) for y in vec)
    assume all(x[t + 1] == x[t] - grad(f, x[t]) / L for t in range({steps}))
    show f(x[{steps}]) - f(z) <= L * norm(x[0] - z)**2 / ({divisor})
"""


def timed(run, *arguments):
    start = process_time()
    return run(*arguments), process_time() - start


def by_pepit(steps):
    return wc_gradient_descent(L=1, gamma=1, n=steps, solver="CLARABEL", verbose=-1)[0]


def by_regretproof(name, steps, divisor):
    return regretproof.check(THEOREM.format(name=name, steps=steps, divisor=divisor), jobs=1)[name].verdict


def cell(name, steps, divisor):
    verdict, seconds = timed(by_regretproof, name, steps, divisor)
    return f"1/({divisor}) {verdict}, {seconds:.1f} s"


def main(counts):
    by_pepit(1)
    for name, steps, divisor in (("warm_up", 2, 9), ("warm_up_sums", "T", "T")):
        by_regretproof(name, steps, divisor)
    print(
        "| Steps | PEPit's float | Its error | PEPit, s | Textbook rate | Tight rate |\n" + "|---" * 6 + "|"
    )
    for steps in counts:
        value, seconds = timed(by_pepit, steps)
        ours = cell("textbook", steps, 2 * steps), cell("tight", steps, 4 * steps + 2)
        error = value - 1 / (4 * steps + 2)
        print(f"| {steps} | {value:.9f} | {error:.0e} | {seconds:.2f} | {' | '.join(ours)} |", flush=True)
    print(f"| Every T | | | | {cell('textbook', 'T', '2 * T')} | {cell('tight', 'T', '4 * T + 2')} |")


if __name__ == "__main__":
    with TemporaryDirectory() as os.environ["REGRETPROOF_CACHE"]:
        main([int(word) for word in sys.argv[1:]] or [1, 2, 3, 5, 10])
