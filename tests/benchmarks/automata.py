"""Times the automata engine beside numpy brute force and a depth-first lazy tree.

Pass --large for seven and eight states. The peers run on one thread, and their results are checked.
"""

import os
import subprocess
import sys
import tempfile
import time

import numba
import numpy as np
from regretproof.inductors.automata import OnlineMajority, best_predictor, error_curve, pool_size, vote


def noise(length, seed=11):
    return np.random.default_rng(seed).integers(2, size=length)


def timed(job, repeats=1):
    """The result, and the least CPU and wall seconds. Child processes count."""
    times = []
    for _ in range(repeats):
        cpu, wall = time.process_time() + sum(os.times()[2:4]), time.perf_counter()
        result = job()
        times.append((time.process_time() + sum(os.times()[2:4]) - cpu, time.perf_counter() - wall))
    return result, *map(min, zip(*times, strict=True))


def brute_force(symbols, states, count):
    """One weight for each of the first `count` predictors, in chunks that fit the cache."""
    votes = np.zeros((len(symbols), 2))
    for first in range(0, count, 1 << 14):
        index = np.arange(first, min(count, first + (1 << 14)))
        state, says, table = index % states, index // states % 2**states, index // states >> states
        targets = (table[:, None] // states ** np.arange(2 * states) % states).astype(np.int8).ravel()
        rows, weight = 2 * states * np.arange(len(index)), np.ones(len(index))
        for t, symbol in enumerate(symbols):
            right = (says >> state & 1) == symbol
            reward = weight * right
            votes[t, symbol] += reward.sum()
            votes[t, 1 - symbol] += weight.sum() - reward.sum()
            weight += reward
            state = targets[rows + 2 * state + symbol]
    return votes / votes.sum(axis=1, keepdims=True)


@numba.njit
def descend(symbols, start, state, used, weight, table, lead, share, hits):
    t = start
    saved = lead.copy()
    while t < len(symbols):
        symbol, sign = symbols[t], 2 * symbols[t] - 1
        hit = weight * share[len(symbols) + sign * lead[state]]
        hits[t] += hit
        weight += hit
        lead[state] += sign
        t += 1
        if table[state, symbol] < 0:
            for target in range(min(used + 1, len(lead))):
                table[state, symbol] = target
                part = weight * (len(lead) - used if target == used else 1) / len(lead)
                descend(symbols, t, target, max(used, target + 1), part, table, lead, share, hits)
            table[state, symbol] = -1
            break
        state = table[state, symbol]
    for k in range(len(lead)):
        lead[k] = saved[k]


def depth_first(symbols, states):
    """The share of the symbol that came, from a lazy tree walked one leaf at a time."""
    hits, share = np.zeros(len(symbols)), 1 / (1 + 2.0 ** -np.arange(-len(symbols), len(symbols) + 1))
    descend(symbols, 0, 0, 1, 1.0, np.full((states, 2), -1), np.zeros(states, int), share, hits)
    return hits / (1 + np.append(0, hits.cumsum()[:-1]))


def command(symbols, states, cache):
    call = [sys.executable, "-m", "regretproof", "run", "automata", "-", "--states", str(states), "--json"]
    environment = os.environ | {"REGRETPROOF_CACHE": cache}
    text = "".join(map(str, symbols))
    return lambda: subprocess.run(
        call, input=text, text=True, capture_output=True, check=True, env=environment
    )


def show(name, job, repeats=1, peer=None):
    result, cpu, wall = timed(job, repeats)
    ratio = f"  {peer / cpu:,.1f}x by CPU, {peer / wall:,.1f}x by wall" if peer else ""
    print(f"{name:52}{cpu:9.4f} s CPU {wall:9.4f} s wall{ratio}", flush=True)
    return result, cpu


def against_adversary(states, rounds):
    online = OnlineMajority(states)
    for _ in range(rounds):
        online.update(None, 1 - online.predict())


def main(large):
    vote(noise(100), 5), best_predictor(noise(1000), 5), against_adversary(4, 200), depth_first(noise(9), 2)
    assert np.allclose(brute_force(noise(64), 3, pool_size(3)), vote(noise(64), 3).shares)
    sample = 1 << 21
    peer = timed(lambda: brute_force(noise(64), 5, sample))[1] * pool_size(5) / sample
    print(f"numpy brute force, K = 5, n = 64: {peer:,.0f} s, from {sample:,} of {pool_size(5):,} predictors")
    show("vote, K = 5, n = 64", lambda: vote(noise(64), 5), repeats=20, peer=peer)

    states, symbols = 7 if large else 6, noise(100)
    shares, peer = show(f"depth first, K = {states}, n = 100", lambda: depth_first(symbols, states))
    outcome, _ = show(f"vote, K = {states}, n = 100", lambda: vote(symbols, states), peer=peer)
    assert np.allclose(outcome.shares[np.arange(100), symbols], shares)
    with tempfile.TemporaryDirectory() as cache:
        show("  whole command, first run", command(symbols, states, cache), peer=peer)
        show("  whole command, later runs", command(symbols, states, cache), peer=peer)
        show("whole command, K = 3, n = 100", command(symbols, 3, cache), repeats=3)
        show("whole command, K = 3, n = 1,000,000", command(noise(10**6), 3, cache))
    show("vote, K = 3, n = 1,000,000", lambda: vote(noise(10**6), 3))
    show("online, K = 3, 10,000 rounds", lambda: against_adversary(3, 10_000))
    show("best predictor, K = 7, n = 100", lambda: best_predictor(symbols, 7))
    show("curve, period 20, K up to 20", lambda: error_curve(noise(20), 20), repeats=2)
    if large:
        show("best predictor, K = 8, n = 100", lambda: best_predictor(symbols, 8))
        show("vote, K = 8, n = 40", lambda: vote(noise(40), 8))
        show("vote, K = 12, 001 x 33, tolerance 0.01", lambda: vote([0, 0, 1] * 33, 12, tolerance=0.01))


if __name__ == "__main__":
    main(large="--large" in sys.argv)
