"""Macleod's Section III and Fig. 2: the least long-run errors on periodic words."""

from fractions import Fraction
from functools import cache

from regretproof.audit.checks.registry import check
from regretproof.audit.checks.words import Word, best_mistakes, spelled, word, words
from regretproof.audit.evidence import Finding, Kind, Plot, Table
from regretproof.inductors.automata import Predictor, all_predictors, error_curve

LONGEST_PERIOD = 5


def _long_run_errors(predictor: Predictor, period: Word) -> Fraction:
    """Errors a period. After K periods the run is on a cycle, which ends within K more."""
    copy = Predictor(predictor.transitions, predictor.predictions, predictor.start)
    starts, errors = [], []
    while copy.active not in starts:
        starts.append(copy.active)
        errors.append(sum(Predictor(copy.transitions, copy.predictions, copy.active).errors(period)))
        for symbol in period:
            copy.update(None, symbol)
    cycle = errors[starts.index(copy.active) :]
    return Fraction(sum(cycle), len(cycle))


def _least_errors(period: Word, states: int) -> Fraction:
    return min(_long_run_errors(predictor, period) for predictor in all_predictors(states))


@cache
def _curves() -> dict[Word, list[Fraction]]:
    """The least errors with 1 to n states, for each binary word of least period n, up to rotation."""
    periods = (period for n in range(2, LONGEST_PERIOD + 1) for period in words(n))
    necklaces = [w for w in periods if all(w < w[k:] + w[:k] for k in range(1, len(w)))]
    curves = {}
    for period in necklaces:
        points = error_curve(period, len(period))
        curves[period] = [_long_run_errors(point.predictor, period) for point in points]
        if curves[period] != [point.errors for point in points]:
            raise ArithmeticError(f"the best predictors on {spelled(period)} do not make the errors reported")
    return curves


def _scope() -> str:
    return f"All {len(_curves())} binary words of least period 2 to {LONGEST_PERIOD}, up to rotation"


@check(Kind.EXHAUSTIVE)
def perfect_exactly_with_n_states() -> Finding:
    curves = _curves()
    rows = ([spelled(w), *errors, *[""] * (LONGEST_PERIOD - len(w))] for w, errors in curves.items())
    return Finding(
        all(errors[-1] == 0 and min(errors[:-1]) > 0 for errors in curves.values()),
        f"{_scope()}: the best predictor never errs with n states, and must err with fewer.",
        Table.of(["period", *(f"K = {k + 1}" for k in range(LONGEST_PERIOD))], rows),
    )


@check(Kind.EXHAUSTIVE)
def one_error_a_period() -> Finding:
    return Finding(
        all(errors[-2] == 1 for errors in _curves().values()),
        f"{_scope()}: with n - 1 states the best predictor errs exactly once a period.",
    )


@check(Kind.COUNTEREXAMPLE)
def period_need_not_be_least() -> Finding:
    errors = _least_errors(word("00"), 1)
    return Finding(errors == 0, f"00 repeated has period 2, and one state predicts it with {errors} errors.")


@check(Kind.COUNTEREXAMPLE)
def more_than_one_error_in_all() -> Finding:
    errors = best_mistakes(word("0101"), 1)[-1]
    return Finding(
        errors > 1, f"0101 has period 2, and every 1-state predictor errs at least {errors} times."
    )


@check(Kind.COUNTEREXAMPLE)
def graph_depends_on_the_word() -> Finding:
    periods, states = ("000001", "000111"), (1, 2)
    errors = {text: [_least_errors(word(text), k) for k in states] for text in periods}
    return Finding(
        all(first != second for first, second in zip(*errors.values(), strict=True)),
        "Two words of least period 6 differ in their fewest errors per period.",
        Table.of(["period", *(f"K = {k}" for k in states)], ([text, *row] for text, row in errors.items())),
    )


@check(Kind.EXHAUSTIVE)
def figure_2() -> Finding:
    shown = {spelled(w): errors for w, errors in _curves().items() if spelled(w) in ("00001", "00011")}
    lines = {text: (range(1, len(text) + 1), [*map(float, errors)]) for text, errors in shown.items()}
    return Finding(
        all(errors[:2] == [_least_errors(w, 1), _least_errors(w, 2)] for w, errors in _curves().items()),
        f"{_scope()}: at 1 and 2 states, the search's curves are those of trying every predictor.",
        plot=Plot("states K", "fewest errors per period", lines),
    )
