"""What a theorem asks of a learner in a game: one inequality, and the hypotheses under which it applies."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from regretproof.errors import InputError
from regretproof.evaluation.evaluator import Evaluator
from regretproof.evaluation.outcomes import Undefined
from regretproof.evaluation.prefixes import Inequality, Rows, mentions, reach
from regretproof.fuzzing.bounds import Bound, parameter_texts
from regretproof.fuzzing.games.base import Mask
from regretproof.language.text import show
from regretproof.logic.terms import BOOL, INT, NAT, REAL, Term, make

_COMPARING = {"forall", "lambda", "bound", "implies", "and", "or", "not", "le", "lt", "ge", "gt", "eq", "ne"}


class Contract:
    """`declared` are the learner's own parameters."""

    def __init__(self, bound: Bound, declared: Mapping[str, Any]) -> None:
        theorem = bound.theorem()
        self.game = game = bound.game_for(theorem, declared)
        self.statement = statement = theorem.statement
        self.is_bundled, self._answered = not bound.file, frozenset(game.answered)
        # Only then is the game's allowance in the theorem's unit.
        self.is_games_own = self.is_bundled or bound.has_own_game
        self._is_users_game = bound.has_own_game
        self._symbols = {symbol.name: symbol for symbol in (*statement.variables, *statement.defined)}
        self._defined = {symbol.name for symbol in statement.defined}
        self._parameters = {
            name: value
            for name, value in game.parameters.items()
            if name in self._symbols and name not in (*game.recorded, *self._defined)
        }
        hypotheses = [part for claim in statement.hypotheses for part in _parts(claim.term)]
        on_stream = [part for part in hypotheses if not self.reads_answers(part)]
        if self.is_bundled:
            unknown = {symbol.name for symbol in statement.variables} - {
                "T",
                *game.recorded,
                *game.parameters,
            }
            # A game's own bound is claimed for any learner, not only for the algorithm that it is proved
            # for. Its other simple hypotheses repeat the game's rules, and would cost most for a wide pool.
            hypotheses = on_stream = [
                part
                for part in on_stream
                if self.names_in(part).isdisjoint(unknown) and not self._is_exact_in_floats(part)
            ]
        self.on_answers = [part for part in hypotheses if part not in on_stream]
        self.to_confirm = [part for part in hypotheses if not self._is_exact_in_floats(part)]
        comparator = "k" if "k" in self._symbols and "k" in game.recorded else None
        try:
            self._check_declarations()
            self.inequality, self.whatever_the_answers = (
                Inequality(statement, parts, "T", comparator, self._answered, plain=self.is_bundled)
                for parts in (hypotheses, on_stream)
            )
            claim = statement.conclusion.term
            if ("T" not in self.names_in(claim) and not game.in_expectation) or not self.reads_answers(claim):
                names = " or ".join(game.answered)
                raise InputError(f"the conclusion must depend on the horizon T and on {names}")
        except InputError as error:
            raise InputError(error.cause, theorem.file, theorem.line) from None
        self._check_parameters(bound.name)
        self._in_hindsight: dict[frozenset[str], Inequality] = {}

    def given(self, names: frozenset[str]) -> Inequality:
        """The conclusion alone, where these names have the values of the best comparator."""
        if names not in self._in_hindsight:
            self._in_hindsight[names] = Inequality(
                self.statement, [], "T", None, self._answered | names, plain=True
            )
        return self._in_hindsight[names]

    def names_in(self, term: Term) -> set[str]:
        return mentions(self.statement, term, self._answered)

    def reads_answers(self, term: Term) -> bool:
        return not self._answered.isdisjoint(self.names_in(term))

    def values(self, record: Mapping[str, Any]) -> dict[str, Any]:
        """The parameters, and the part of a game's record that the theorem reads and does not define."""
        free = self._symbols.keys() - self._defined
        if missing := (free & {*self.game.recorded}) - {*record, "k", *self.game.chosen}:
            raise InputError(f"the record of the {self.game.name} game has no {min(missing)}")
        return self._parameters | {name: value for name, value in record.items() if name in free}

    def settings(self) -> dict[str, str]:
        """The parameters in force, defaults included. A rate that the theorem lacks or defines is not."""
        unused = {"eta", "lam", "gamma"} - set(self._parameters)
        return parameter_texts({name: v for name, v in self.game.parameters.items() if name not in unused})

    def fits(self, values: Mapping[str, Any], rounds: int) -> Mask:
        """For each prefix, whether the run is whole wherever the theorem does not declare it `real`."""
        fitting, indices = np.ones(rounds, bool), {**self.game.recorded, **self.game.answered}
        for name, table in values.items():
            symbol = self._symbols.get(name)
            is_by_round = indices.get(name) and name not in self.game.chosen
            if not self.is_bundled and symbol and is_by_round and symbol.result is not REAL:
                cells = table.distinct if isinstance(table, Rows) else table.reshape(len(table), -1)
                low, high = -np.inf if symbol.result is INT else 0, 1 if symbol.result is BOOL else np.inf
                whole = (cells == np.floor(cells).clip(low, high)).all(axis=1)
                fitting &= whole[table.index] if isinstance(table, Rows) else whole
        return np.logical_and.accumulate(fitting)

    def _check_declarations(self) -> None:
        game = self.game
        for name, indices in {"T": 0, **game.recorded, **game.answered}.items():
            symbol = self._symbols.get(name)
            if symbol is None or name in self._defined - self._answered:
                continue
            if len(symbol.domain) != indices:
                raise InputError(f"in the {game.name} game, {name} takes {indices} indices")
            must_be_real = name in (*game.answered, *game.chosen, "prior") and name not in game.whole
            must_be_real &= not self._is_users_game
            if symbol.result not in ((REAL,) if must_be_real else (REAL, INT, NAT, BOOL)):
                raise InputError(f"in the {game.name} game, {name} must be declared real")

    def _check_parameters(self, bound: str) -> None:
        numbers = {name: value for name, value in self._parameters.items() if isinstance(value, Fraction)}
        given = {name: value if value % 1 else int(value) for name, value in numbers.items()}
        for part in (part for claim in self.statement.hypotheses for part in _parts(claim.term)):
            if self.names_in(part) <= set(given):
                try:
                    holds = Evaluator(self.statement, given).truth(part)
                except Undefined:
                    holds = False
                if holds is False:
                    raise InputError(f"{bound} assumes {show(part)}")

    def _is_exact_in_floats(self, hypothesis: Term) -> bool:
        """Whether it only compares decimals that floats tell apart, so that the screen has settled it."""
        exact = {"T", *self.game.recorded} - {"k", "prior", *self.game.chosen} - self._defined
        exact |= {name for name, value in self._parameters.items() if _is_decimal(value)}
        return all(
            part.op in _COMPARING
            or (part.op == "number" and _is_decimal(part.data))
            or (part.op == "apply" and part.data.name in exact)
            or (part.op == "apply" and part.data.name == "k" and not self.is_bundled)
            for part in reach(self.statement, hypothesis, self._answered)
        )


def _is_decimal(value: object) -> bool:
    return isinstance(value, Fraction) and abs(value) < 2**53 and value == Fraction(repr(float(value)))


def _parts(claim: Term) -> list[Term]:
    """The claims that `and` joins, also inside an `all`."""
    match claim.op, claim.args:
        case "and", args:
            return [part for arg in args for part in _parts(arg)]
        case "forall", (function,):
            bodies = _parts(function.args[0])
            return [make("forall", make("lambda", body, data=function.data)) for body in bodies]
        case "implies", (guard, body):
            return [make("implies", guard, part) for part in _parts(body)]
    return [claim]
