"""What a theorem asks of a learner in a game: one inequality, and the hypotheses under which it applies."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from regretproof.errors import InputError
from regretproof.evaluation.prefixes import Inequality, Rows, mentions, reach
from regretproof.fuzzing.bounds import Bound, parameter_texts
from regretproof.fuzzing.games import Hedge, Mask
from regretproof.language.text import show
from regretproof.logic.terms import BOOL, INT, NAT, REAL, Term

_OUTPUT = frozenset({"prediction"})
_INDICES = {"advice": 2, "cost": 2, "x": 2, "label": 1, "prediction": 1, "prior": 1, "u": 1}
_STREAM = {"advice", "label", "cost", "x"}
_SIZES = {"T", "M", "D"}
_COMPARING = {"forall", "lambda", "bound", "implies", "and", "or", "not", "le", "lt", "ge", "gt", "eq", "ne"}


class Contract:
    """`declared` are the learner's own parameters."""

    def __init__(self, bound: Bound, declared: Mapping[str, Any]) -> None:
        theorem = bound.theorem()
        self.game, statement = bound.game_for(theorem, declared), theorem.statement
        self._symbols = {symbol.name: symbol for symbol in (*statement.variables, *statement.defined)}
        self._statement, self._defined = statement, {symbol.name for symbol in statement.defined}
        self._parameters = {
            name: value
            for name, value in self.game.parameters.items()
            if name in self._symbols and name not in (*self.game.variables, *self._defined)
        }
        # A hypothesis about the predictions describes the theorem's algorithm. The learner may be another.
        hypotheses = [
            part
            for claim in statement.hypotheses
            for part in (claim.term.args if claim.term.op == "and" else [claim.term])
            if "prediction" not in mentions(statement, part, _OUTPUT)
        ]
        self.to_confirm = [part for part in hypotheses if not self._is_exact_in_floats(part)]
        # Of a game's own theorem, the rest only repeat the game's rules, and would cost most for a wide pool.
        screened = hypotheses if bound.file else self.to_confirm
        try:
            self._check_declarations()
            comparator = "k" if "k" in self._symbols and "k" in self.game.variables else None
            self.inequality = Inequality(statement, screened, "T", comparator, _OUTPUT)
            if not {"T", "prediction"} <= mentions(statement, statement.conclusion.term, _OUTPUT):
                raise InputError("the conclusion must depend on the horizon T and on prediction")
        except InputError as error:
            raise InputError(error.cause, theorem.file, theorem.line) from None
        self._check_parameters(hypotheses, bound.name)

    def values(self, record: Mapping[str, Any]) -> dict[str, Any]:
        """The parameters, and the part of a game's record that the theorem does not define for itself."""
        return self._parameters | {name: value for name, value in record.items() if name not in self._defined}

    def settings(self) -> dict[str, str]:
        """The parameters in force, defaults included. A rate that the theorem lacks or defines is not."""
        unused = {"eta", "lam"} - set(self._parameters)
        return parameter_texts({name: v for name, v in self.game.parameters.items() if name not in unused})

    def fits(self, values: Mapping[str, Any], rounds: int) -> Mask:
        """For each prefix, whether the stream is whole wherever the theorem does not declare it `real`."""
        fitting = np.ones(rounds, bool)
        for name in _STREAM & {*self.game.variables} & {*self._symbols} - self._defined:
            if (sort := self._symbols[name].result) is not REAL:
                table = values[name]
                cells = table.distinct if isinstance(table, Rows) else table[:, None]
                low, high = -np.inf if sort is INT else 0, 1 if sort is BOOL else np.inf
                whole = (cells == np.floor(cells).clip(low, high)).all(axis=1)
                fitting &= whole[table.index] if isinstance(table, Rows) else whole
        return np.logical_and.accumulate(fitting)

    def _check_declarations(self) -> None:
        game = self.game
        for symbol in (self._symbols[name] for name in game.variables if name in self._symbols):
            name = symbol.name
            if name in self._defined - _OUTPUT:
                continue
            indices = _INDICES.get(name, 0) + (name == "prediction" and isinstance(game, Hedge))
            if len(symbol.domain) != indices:
                raise InputError(f"in the {game.name} game, {name} takes {indices} indices")
            if name in (*_STREAM, *_SIZES, "k"):
                sorts = [REAL, INT, NAT, BOOL]
            else:
                sorts = game.output_sorts if name == "prediction" else [REAL]
            if symbol.result not in sorts:
                raise InputError(f"in the {game.name} game, {name} must be declared {sorts[0].value}")

    def _check_parameters(self, hypotheses: list[Term], bound: str) -> None:
        from regretproof.evaluation.evaluator import Evaluator
        from regretproof.evaluation.outcomes import Undefined

        statement = self._statement
        numbers = {name: value for name, value in self._parameters.items() if isinstance(value, Fraction)}
        given = {name: value if value % 1 else int(value) for name, value in numbers.items()}
        for part in hypotheses:
            if mentions(statement, part) <= set(given):
                try:
                    holds = Evaluator(statement, given).truth(part)
                except Undefined:
                    holds = False
                if holds is False:
                    raise InputError(f"{bound} assumes {show(part)}")

    def _is_exact_in_floats(self, hypothesis: Term) -> bool:
        """Whether it only compares numbers that floats hold exactly, so that the screen has settled it."""
        exact = (_STREAM | _SIZES) & {*self.game.variables} - self._defined
        exact |= {
            name
            for name, value in self._parameters.items()
            if isinstance(value, Fraction) and value == float(value)
        }
        return all(
            part.op in _COMPARING
            or (part.op == "number" and part.sort is INT and abs(part.data) < 2**53)
            or (part.op == "apply" and part.data.name in exact)
            for part in reach(self._statement, hypothesis)
        )
