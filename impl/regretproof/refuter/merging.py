"""Takes outcomes out of stored values, for as long as the judge finds the same."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import islice
from typing import Any, TypeVar

from regretproof.evaluation.witnesses.written import Written
from regretproof.logic.statements import Statement
from regretproof.logic.terms import MAT, PARAMETER, VEC, Symbol

Stored = dict[str, Any]
Groups = list[list[int]]  # each becomes one outcome, with the values of its first
_Result = TypeVar("_Result")
_MAX_TRIES = 30


def _depth(written: Written) -> int:
    return 1 + max(map(_depth, written), default=0) if isinstance(written, list) else 0


def _picked(written: Written, symbol: Symbol, outcomes: Sequence[int], place: int = 0) -> Written:
    """The table at these outcomes only."""
    is_value = _depth(written) <= {VEC: 1, MAT: 2}.get(symbol.result, 0)
    if is_value or PARAMETER not in symbol.domain[place:]:
        return written
    if symbol.domain[place] is PARAMETER:
        return [written[min(outcome, len(written) - 1)] for outcome in outcomes]
    return [_picked(row, symbol, outcomes, place + 1) for row in written]


def _rows(rows: Sequence[Sequence[int]], outcomes: Sequence[int]) -> list[list[int]]:
    """Numbered from 0, and without last rows that show nothing new."""
    picked = ([row[outcome] for outcome in outcomes] for row in rows)
    tidy = [[list(dict.fromkeys(row)).index(shown) for shown in row] for row in picked]
    while tidy and tidy[-1] == (tidy[-2] if tidy[1:] else [0] * len(outcomes)):
        tidy.pop()
    return tidy


def _merged(statement: Statement, stored: Stored, groups: Groups) -> Stored:
    firsts = [group[0] for group in groups]
    weights = [sum(Fraction(stored["prior"][outcome]) for outcome in group) for group in groups]
    return stored | {
        "values": {v.name: _picked(stored["values"][v.name], v, firsts) for v in statement.variables},
        "prior": [str(Fraction(weight) / sum(weights)) for weight in weights],
        "given": _rows(stored["given"], firsts),
    }


def _grouped(keys: Sequence[object]) -> Groups:
    groups: dict[str, list[int]] = {}
    for outcome, key in enumerate(keys):
        groups.setdefault(repr(key), []).append(outcome)
    return list(groups.values())


def _smaller(statement: Statement, stored: Stored, keeps_values: bool) -> Iterator[Stored]:
    outcomes, rows = range(len(stored["prior"])), stored["given"]
    values = [[_picked(stored["values"][v.name], v, [w]) for v in statement.variables] for w in outcomes]
    likely = [[w] for w in outcomes if Fraction(stored["prior"][w])]
    options = [_grouped(values), *(_grouped([*zip(values, row, strict=True)]) for row in rows)]
    if not keeps_values:
        options.append(likely)
        options += ([[w] for w in cell] for row in rows for cell in _grouped(row))
        options += ([[w] for w in outcomes if w != left_out] for left_out in outcomes)
    for groups in {repr(groups): groups for groups in options}.values():
        has_weight = any([w] in likely for group in groups for w in group)
        if has_weight and keeps_values < len(groups) < len(outcomes):
            yield _merged(statement, stored, groups)
    if len(likely) < len(outcomes):  # an outcome of probability 0 convinces less
        for share in map(Fraction, ("1/2", "1/10")):
            weights = (share / len(outcomes) + (1 - share) * Fraction(weight) for weight in stored["prior"])
            yield stored | {"prior": list(map(str, weights))}
    if rows and not keeps_values:
        yield stored | {"given": _rows(rows[:-1], outcomes)}


def with_fewer_outcomes(
    statement: Statement, stored: Stored, result: _Result, judge: Callable[[Stored], _Result | None]
) -> _Result:
    """An example only loses outcomes that repeat others, and keeps two."""
    verdict, tries = getattr(result, "verdict", None), _MAX_TRIES
    while tries:
        for smaller in islice(_smaller(statement, stored, keeps_values=not verdict), tries):
            tries -= 1
            if (found := judge(smaller)) and getattr(found, "verdict", None) == verdict:
                stored, result = smaller, found
                break
        else:
            break
    return result
