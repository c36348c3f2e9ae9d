"""Tells from a theorem's declarations which game it is about, where they leave no doubt."""

from collections.abc import Collection

from regretproof.errors import InputError
from regretproof.evaluation.prefixes import mentions, reach
from regretproof.fuzzing.games import GAMES, Game
from regretproof.language.syntax import Entry
from regretproof.logic.terms import REAL


def game_of(theorem: Entry, parameters: Collection[str]) -> type[Game]:
    """The one game that gives each of the theorem's sequences, with the sort that it is declared."""
    named = [game for game in GAMES.values() if _gives_each_sequence(game, theorem, parameters)]
    # A variant of a game, such as fixed-share of log-loss, is meant only if the theorem uses its names.
    named = [game for game in named if not set(game.__mro__[1:]) & set(named)]
    fitting = [game for game in named if _has_the_sorts(game, theorem)] if len(named) > 1 else named
    # Labels that are 0 or 1 are often declared real, and then only the loss tells the two games apart.
    if fitting == [GAMES["squared-loss"]] and _suggests_log_loss(theorem):
        fitting = [GAMES["log-loss"], *fitting]
    if len(fitting) == 1:
        return fitting[0]
    if named:
        choices = " or ".join(f"--game {game.name}" for game in fitting or named)
        cause = f"the declarations do not tell which game this theorem is about; give {choices}"
    else:
        cause = (
            "no game gives values to all its sequences; use the names of one game, such as advice, label and "
            "prediction, and --set NAME=VALUE for any other"
        )
    raise InputError(cause, theorem.file, theorem.line)


def _gives_each_sequence(game: type[Game], theorem: Entry, parameters: Collection[str]) -> bool:
    indices, statement = {**game.recorded, **game.answered}, theorem.statement
    symbols = [
        *statement.variables,
        *(symbol for symbol in statement.defined if symbol.name in game.answered),
    ]
    if game.answered.keys().isdisjoint(symbol.name for symbol in symbols):
        return False
    return all(
        indices[symbol.name] == len(symbol.domain) if symbol.name in indices else symbol.name in parameters
        for symbol in symbols
        if symbol.domain
    )


def _has_the_sorts(game: type[Game], theorem: Entry) -> bool:
    names = {*game.recorded, *game.answered}
    return all(
        (symbol.result is REAL) != (symbol.name in game.whole)
        for symbol in (*theorem.statement.variables, *theorem.statement.defined)
        if symbol.domain and symbol.name in names
    )


def _suggests_log_loss(theorem: Entry) -> bool:
    """Whether it takes a logarithm or a product of predictions, or asks which label came."""
    statement, given = theorem.statement, frozenset({"prediction"})
    for part in reach(statement, statement.conclusion.term, given):
        if part.op in ("ln", "log2", "prod") and "prediction" in mentions(statement, part, given):
            return True
        if part.op in ("eq", "ne") and any(a.op == "apply" and a.data.name == "label" for a in part.args):
            return True
    return False
