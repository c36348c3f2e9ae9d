"""The steps by which Macleod reduces weighted majority to a network, each against brute force."""

from fractions import Fraction
from itertools import product

from regretproof.audit.checks.registry import check
from regretproof.audit.checks.words import (
    after,
    listed,
    vote_history,
    winners,
    word,
    words,
)
from regretproof.audit.evidence import Finding, Kind, Table
from regretproof.inductors.automata import BruteForceMajority, ClassMajority, Predictor

_STATES = range(2)
_PAIRS = list(product(_STATES, _STATES))


def _weighted(history: str) -> list[tuple[Predictor, Fraction]]:
    voter = after(BruteForceMajority(2), word(history))
    return list(zip(voter.pool, voter.majority.weights, strict=True))


def _state_weights(history: str) -> list[Fraction]:
    """(14)."""
    return [Fraction(sum(w for p, w in _weighted(history) if p.active == i)) for i in _STATES]


def _transition_weights(history: str) -> list[Fraction]:
    """(13) without its constant factor, row by row."""
    return [Fraction(sum(w for p, w in _weighted(history) if p.predictions[i] == j)) for i, j in _PAIRS]


def _normalised_transition_weights(history: str) -> list[Fraction]:
    """(13), with each class's weights scaled to sum to 1 first."""
    classes = after(ClassMajority(2), word(history)).classes
    return [Fraction(sum(group.shares[i][j] for group in classes), len(classes)) for i, j in _PAIRS]


@check(Kind.EXHAUSTIVE)
def classes_equal_brute_force() -> Finding:
    rows, equal = [], []
    for alphabet, states, reward, length in (
        (2, 2, Fraction(2), 5),
        (2, 2, Fraction(3, 2), 3),
        (3, 2, Fraction(2), 2),
    ):
        for symbols in words(length, alphabet):
            voters = [kind(states, reward, alphabet) for kind in (BruteForceMajority, ClassMajority)]
            brute, classes = (list(vote_history(voter, symbols)) for voter in voters)
            equal.append(brute == classes)
        members, groups = (
            BruteForceMajority(states, 2, alphabet).pool,
            ClassMajority(states, 2, alphabet).classes,
        )
        rows.append((alphabet, states, reward, length, len(members), len(groups)))
    return Finding(
        all(equal),
        "On all words up to these lengths, one weight for each class gives exactly the votes of brute force.",
        Table.of(("symbols", "states", "λ", "length", "predictors", "classes"), rows),
    )


@check(Kind.COUNTEREXAMPLE)
def definition_6_forgets() -> Finding:
    histories = ("0011", "1100")
    readers = (_state_weights, _transition_weights, _normalised_transition_weights)
    summaries = [[listed(read(history)) for read in readers] for history in histories]
    votes = [after(BruteForceMajority(2), word(history)).votes() for history in histories]
    return Finding(
        summaries[0] == summaries[1] and winners(votes[0]).isdisjoint(winners(votes[1])),
        "Two histories have the same quantities of Definition 6, and opposite predictions.",
        Table.of(
            ("history", "wᵢ", "wᵢⱼ", "wᵢⱼ normalised", "true votes"),
            ([h, *summary, listed(v)] for h, summary, v in zip(histories, summaries, votes, strict=True)),
        ),
    )


@check(Kind.COUNTEREXAMPLE)
def flow_is_not_a_product() -> Finding:
    pool, nodes = _weighted("0"), _state_weights("0")
    true = [sum(w for p, w in pool if (p.active, p.transitions[i][0]) == (i, j)) for i, j in _PAIRS]
    moves = [Fraction(sum(w for p, w in pool if p.transitions[i][0] == j)) for i, j in _PAIRS]
    readings = {
        "as in (13)": [link / sum(nodes) for link in _transition_weights("0")],
        "with each class normalised": _normalised_transition_weights("0"),
        "the share that would move from i to j": [move / sum(nodes) for move in moves],
    }
    claimed = {
        name: [nodes[i] * link for (i, _), link in zip(_PAIRS, links, strict=True)]
        for name, links in readings.items()
    }
    return Finding(
        all(true != flows and sum(true) == sum(flows) for flows in claimed.values()),
        "After the history 0, this much weight moves between the states on another 0. It is not wᵢ·wᵢⱼ, "
        "for three meanings of wᵢⱼ.",
        Table.of(
            ["", *(f"s{i + 1} → s{j + 1}" for i, j in _PAIRS)],
            [["true", *true], *([f"wᵢⱼ {name}", *flows] for name, flows in claimed.items())],
        ),
    )


@check(Kind.COUNTEREXAMPLE)
def reward_is_not_by_state() -> Finding:
    start, true = _state_weights(""), _state_weights("0")
    claimed = [2 * start[0], start[1]]
    return Finding(
        true != claimed and sum(true) == sum(claimed),
        "The first symbol, 0, rewards the predictors that said 0, whichever state they are in.",
        Table.of(("", "s1", "s2"), [["before", *start], ["true", *true], ["by (18)", *claimed]]),
    )


@check(Kind.COUNTEREXAMPLE)
def returning_weight_splits() -> Finding:
    # State 0 sends these predictors to state 1 on a 0, and the next 0 brings them back.
    returned = [(p, w) for p, w in _weighted("00") if (p.start, p.transitions[0][0], p.active) == (0, 1, 0)]
    onward = [sum(w for p, w in returned if p.transitions[0][1] == j) for j in _STATES]
    return Finding(
        min(onward) > 0,
        f"Of the weight that goes s1 → s2 → s1 on 00, a following 1 sends {onward[1]} to s2 again "
        f"and leaves {onward[0]} at s1.",
    )
