"""Macleod's Definition 7 under each reading, against weighted majority and against (4)."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from itertools import accumulate

from regretproof.audit.checks import bound
from regretproof.audit.checks.registry import check
from regretproof.audit.checks.words import (
    Word,
    after,
    best_mistakes,
    listed,
    spelled,
    vote_history,
    winners,
    word,
    words,
    words_up_to,
)
from regretproof.audit.evidence import Finding, Kind, Plot, Table
from regretproof.inductors.automata import (
    BruteForceMajority,
    ClassMajority,
    Network,
    Reading,
    Voter,
    all_readings,
)

_LONGEST = 5
_DEFINITION_3 = Reading(order="15-17-16")
# The main readings, each with words which, each repeated n times, give a sequence that defeats it.
_MAIN = {
    "as printed": (Reading(), ("0", "1")),
    "in the order of Definition 3": (_DEFINITION_3, ("0", "1")),
    "votes taken one step ahead": (Reading(readout="look-ahead"), ("0", "1")),
    "(16) on the input's node only": (Reading(flow="input-node"), ("01",)),
    "(17) on one entry": (Reading(reinforce="entry"), ("0", "1")),
    "(17) on one entry, rows normalised": (Reading(reinforce="entry", scale="rows"), ("0", "1")),
    "(17) on a row and a column": (Reading(reinforce="column-and-row"), ("0", "1")),
}


@cache
def _true_shares(history: Word) -> list[Fraction]:
    return after(BruteForceMajority(2), history).shares()


@cache
def _fewest_mistakes(symbols: Word) -> int:
    return best_mistakes(symbols, 2)[-1]


def _disagreement(reading: Reading) -> Word | None:
    """The first history after which no tie rule could make the two predict alike."""
    for history in words_up_to(_LONGEST):
        shares = after(Network(2, reading=reading), history).shares()
        if winners(shares).isdisjoint(winners(_true_shares(history))):
            return history
    return None


def _always_ties(reading: Reading) -> bool:
    histories = (vote_history(Network(2, reading=reading), symbols) for symbols in words(_LONGEST))
    return all(len(winners(votes)) == 2 for history in histories for votes in history)


def _sure_mistakes(voter: Voter, symbols: Sequence[int]) -> list[int]:
    """The running count of the mistakes that every tie rule makes."""
    votes = vote_history(voter, symbols)
    return list(accumulate(int(s not in winners(v)) for s, v in zip(symbols, votes, strict=False)))


@check(Kind.COUNTEREXAMPLE)
def every_reading_differs() -> Finding:
    found = {reading: _disagreement(reading) for reading in all_readings()}
    silent = [reading for reading, history in found.items() if history is None]
    rows = [
        (name, spelled(h), listed(after(Network(2, reading=reading), h).shares()), listed(_true_shares(h)))
        for name, (reading, _) in _MAIN.items()
        if (h := found[reading]) is not None
    ]
    return Finding(
        len(rows) == len(_MAIN) and all(map(_always_ties, silent)),
        f"With 2 states and λ = 2, {len(found) - len(silent)} of {len(found)} readings predict against "
        f"weighted majority within {_LONGEST} symbols. The other {len(silent)} tie after every such history.",
        Table.of(("reading", "history", "network", "weighted majority"), rows),
    )


@check(Kind.COUNTEREXAMPLE)
def three_states_differ_too() -> Finding:
    history = word("001010")
    true = after(ClassMajority(3), history).shares()
    shares = {name: after(Network(3, reading=_MAIN[name][0]), history).shares() for name in list(_MAIN)[:3]}
    return Finding(
        all(winners(own).isdisjoint(winners(true)) for own in shares.values()),
        f"With 3 states and λ = 2, after {spelled(history)} weighted majority has the shares {listed(true)}.",
        Table.of(("reading", "network"), ((name, listed(own)) for name, own in shares.items())),
    )


@check(Kind.COUNTEREXAMPLE)
def main_readings_break_4() -> Finding:
    sizes, rows, verdicts = (12, 24, 48), [], []
    for name, (reading, parts) in _MAIN.items():
        family = [word("".join(part * n for part in parts)) for n in sizes]
        mistakes = [_sure_mistakes(Network(2, reading=reading), symbols)[-1] for symbols in family]
        best = max(map(_fewest_mistakes, family))
        verdicts.append(bound.obeyed(mistakes[-1], best, 2) is False)
        verdicts += [count >= n - 1 and best <= 1 for count, n in zip(mistakes, sizes, strict=True)]
        rows.append(
            (name, "".join(f"({part})ⁿ" if part[1:] else f"{part}ⁿ" for part in parts), *mistakes, best)
        )
    symbols = word("0" * sizes[1] + "1" * sizes[1])
    rounds = range(1, len(symbols) + 1)
    curves: dict[str, Sequence[float]] = {
        "bound (4)": [bound.allowance(best, 2) for best in best_mistakes(symbols, 2)],
        "Definition 7 as printed": _sure_mistakes(Network(2), symbols),
        "weighted majority": _sure_mistakes(BruteForceMajority(2), symbols),
    }
    return Finding(
        all(verdicts),
        "With 2 states and λ = 2, each main reading errs at least n − 1 times under every tie rule, and the "
        f"best predictor at most once. Bound (4) then allows at most {bound.allowance(1, 2):.2f} mistakes.",
        Table.of(("reading", "word", *(f"n = {n}" for n in sizes), "best predictor"), rows),
        Plot(f"symbols of {spelled(symbols)}", "mistakes", {n: (rounds, ys) for n, ys in curves.items()}),
    )


@check(Kind.EXHAUSTIVE)
def network_counts_symbols() -> Finding:
    length, sizes, same = 6, (2, 3), []
    for states in sizes:
        for history in words_up_to(length):
            counting = [after(BruteForceMajority(1), seen).shares() for seen in (history, history[:-1])]
            networks = [Network(states, reading=reading) for reading in (_DEFINITION_3, Reading())]
            same.append([after(network, history).shares() for network in networks] == counting)
    return Finding(
        all(same),
        f"On all binary words up to length {length}, with 2 or 3 nodes, the order of Definition 3 gives "
        "the shares of weighted majority over 1-state predictors. The printed order is one symbol late.",
    )
