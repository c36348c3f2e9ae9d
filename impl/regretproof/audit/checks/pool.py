"""Macleod's pool of all K-state predictors, and weighted majority over it."""

from fractions import Fraction
from itertools import accumulate

from regretproof.audit.checks import bound
from regretproof.audit.checks.registry import check
from regretproof.audit.checks.words import after, best_mistakes, spelled, vote_history, winners, word, words
from regretproof.audit.evidence import Finding, Kind, Table
from regretproof.evaluation.evaluator import right_side
from regretproof.inductors.automata import (
    BruteForceMajority,
    ClassMajority,
    Predictor,
    all_predictors,
    best_predictor,
    pool_size,
)
from regretproof.language.bundled import specification

# Fig. 1's matrix G: one row a symbol, one column a state, states numbered from 1.
_FIGURE_1 = ((2, 2, 1, 4), (3, 4, 1, 3), (4, 1, 4, 2))


@check(Kind.EXHAUSTIVE)
def predictors_are_counted() -> Finding:
    statement, rows = specification()["macleod_7"].statement, []
    for alphabet, states in ((2, 1), (3, 1), (2, 2), (3, 2), (2, 3)):
        found = len({(p.transitions, p.predictions, p.start) for p in all_predictors(states, alphabet)})
        rows.append((alphabet, states, found, right_side(statement, {"A": alphabet, "K": states})))
    # Two machines of 2 states that differ at all differ within 2 + 2 - 1 predictions.
    behaviours = {tuple(tuple(p.errors(w)) for w in words(3)) for p in all_predictors(2)}
    return Finding(
        all(found == formula for *_, found, formula in rows),
        f"The pool was listed at these sizes. The binary 2-state pool has only {len(behaviours)} behaviours.",
        Table.of(("symbols", "states", "listed", "(7)"), rows),
    )


@check(Kind.COMPUTATION)
def figure_1() -> Finding:
    states, alphabet, rows, verdicts = len(_FIGURE_1[0]), len(_FIGURE_1), [], []
    transitions = tuple(tuple(row[state] - 1 for row in _FIGURE_1) for state in range(states))
    for start in range(states):
        # The figure gives no predictions, so these are ours. Every fifth symbol goes against them.
        predictor, symbols, state = Predictor(transitions, (1, 2, 0, 1), start), [], start
        for t in range(1, 16):
            symbols.append((predictor.predictions[state] + (1 if t % 5 == 0 else 0)) % alphabet)
            state = _FIGURE_1[symbols[-1]][state] - 1
        own, best = sum(predictor.errors(symbols)), best_predictor(symbols, states, alphabet)[1]
        verdicts.append(best <= own == 3)
        rows.append((f"s{start + 1}", spelled(symbols), own, best))
    return Finding(
        all(verdicts),
        f"Fig. 1's predictor is one of {pool_size(states, alphabet):,}. On words made to suit it, a "
        "search of that whole pool finds one that errs no more often.",
        Table.of(("start", "word", "its mistakes", "the best predictor's"), rows),
    )


@check(Kind.EXHAUSTIVE)
def bound_4_with_adverse_ties() -> Finding:
    rows, verdicts = [], []
    # With 2 states the bound allows 16 mistakes from the start, which no short word could exceed.
    for alphabet, states, length in ((2, 1, 10), (3, 1, 6), (4, 1, 5)):
        counts: set[tuple[int, int]] = set()
        for symbols in words(length, alphabet):
            votes = vote_history(BruteForceMajority(states, alphabet=alphabet), symbols)
            wrong = (int(winners(v) != {symbol}) for symbol, v in zip(symbols, votes, strict=False))
            counts.update(zip(accumulate(wrong), best_mistakes(symbols, states, alphabet), strict=True))
        verdicts += [bound.obeyed(mistakes, best, states, alphabet) for mistakes, best in counts]
        least = min(bound.allowance(best, states, alphabet) - mistakes for mistakes, best in counts)
        rows.append((alphabet, states, length, least))
    return Finding(
        all(verdicts),
        "All words up to these lengths obey (4) at λ = 2, with every tie counted as a mistake.",
        Table.of(("symbols", "states", "length", "least slack"), ((*r[:3], f"{r[3]:.3f}") for r in rows)),
        slack=min(row[3] for row in rows),
    )


@check(Kind.COUNTEREXAMPLE)
def majority_errs_twice_as_often() -> Finding:
    rows = []
    for repeats in (1, 10, 100):
        symbols = word("10" * repeats)
        votes = vote_history(BruteForceMajority(1), symbols)
        mistakes = sum(min(winners(v)) != symbol for symbol, v in zip(symbols, votes, strict=False))
        rows.append((len(symbols), mistakes, best_mistakes(symbols, 1)[-1]))
    return Finding(
        all(mistakes == 2 * best > 0 for _, mistakes, best in rows),
        "On 1010… with one state and ties going to 0, the gap to the best predictor grows with the length.",
        Table.of(("length", "weighted majority", "best predictor"), rows),
    )


@check(Kind.COUNTEREXAMPLE)
def majority_can_beat_the_best() -> Finding:
    symbols, reward = word("01" * 7 + "0" * 14), Fraction(11, 10)
    votes = vote_history(BruteForceMajority(2, reward), symbols)
    mistakes = sum(winners(v) != {symbol} for symbol, v in zip(symbols, votes, strict=False))
    best = best_mistakes(symbols, 2)[-1]
    return Finding(
        mistakes < best,
        f"With 2 states and λ = {reward}, on 01 seven times and then fourteen 0s, weighted majority "
        f"makes at most {mistakes} mistakes under any tie rule. The best predictor makes {best}.",
    )


@check(Kind.COMPUTATION)
def majority_remembers() -> Finding:
    openings, gaps = ("111111", "101010"), (1, 10, 100, 300)
    shares = [
        [after(ClassMajority(2), word(opening + "0" * gap + "1")).shares()[1] for opening in openings]
        for gap in gaps
    ]
    return Finding(
        all(first > Fraction(1, 2) > second for first, second in shares),
        "The 2-state pool reads an opening, a run of 0s and a 1. Its next prediction follows the opening, "
        "and the share of the vote for 1 does not fade to a tie.",
        Table.of(
            ("0s between", *(f"after {opening}" for opening in openings)),
            ((gap, *(f"{float(share):.3f}" for share in row)) for gap, row in zip(gaps, shares, strict=True)),
        ),
    )
