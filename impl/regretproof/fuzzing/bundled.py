"""Fuzzes the bundled inductors against their statements in spec/."""

from collections.abc import Iterator

from hypothesis.strategies import SearchStrategy

from regretproof.errors import InputError
from regretproof.fuzzing.drawing import chosen
from regretproof.fuzzing.games.inductors import INDUCTORS
from regretproof.fuzzing.games.inductors.base import InductorGame
from regretproof.fuzzing.learners import chosen_seed
from regretproof.fuzzing.results import Outcome, Result, Verdict
from regretproof.fuzzing.search import Budget, Progress, Search
from regretproof.fuzzing.shrinking import Simplicity
from regretproof.fuzzing.streams import Stream

_GAME_BOUNDS = {"log-loss": "mixture_bound"}


class InductorArena:
    """An inductor's answers are exact or rigorous. So it is played in this process, with no allowance."""

    first_cost, batch, start_up_seconds, needs_many_rounds = 0, 60, 0.0, False

    def __init__(self, game: InductorGame) -> None:
        self.game, self.longest, self.shrinking_effort = game, game.longest, game.shrinking_effort
        self.simplicity = Simplicity(game.simple_values)

    def run(self, stream: Stream, deadline: float) -> Outcome:
        return self.game.outcome(stream)

    def allowance(self, amount: float) -> None:
        return None

    def openings(self) -> Iterator[SearchStrategy[Stream]]:
        return iter(())

    def strategy(self, affordable: int) -> SearchStrategy[Stream]:
        return streams_of(self.game)


def streams_of(game: InductorGame) -> SearchStrategy[Stream]:
    adversaries = [*game.adversaries().values()]
    return chosen(lambda choose: choose.among(adversaries)(choose, 1, game.longest))


def chosen_inductors(name: str | None, theorem: str | None = None) -> list[str]:
    if name is not None and name.endswith(".py"):
        raise InputError(f"name the class or function that makes the learner, as in {name}:factory", name)
    if name is not None and name not in INDUCTORS:
        raise InputError(f"{name!r} is not module:factory, file.py:factory, or one of {', '.join(INDUCTORS)}")
    names = [name] if name else list(INDUCTORS)
    known = {known: None for name in names for known in INDUCTORS[name].theorems}
    wanted = theorem and _GAME_BOUNDS.get(theorem, theorem.replace("-", "_"))
    if wanted and wanted not in known:
        raise InputError(
            f"the bound {theorem} needs a target module:factory or file.py:factory; "
            f"the bundled inductors are held only to {', '.join(known)}"
        )
    return [name for name in names if not wanted or wanted in INDUCTORS[name].theorems]


def fuzz_inductor(
    name: str,
    *,
    seed: int | None = None,
    examples: int | None = None,
    seconds: float | None = None,
    progress: Progress | None = None,
    began: float | None = None,
) -> Result:
    """By default the game's own number of examples, which an expected violation always gets."""
    game = INDUCTORS[chosen_inductors(name)[0]]()
    budget = Budget(seconds, examples)
    if budget == Budget() or game.expected is not Verdict.NOT_FOUND:
        budget = Budget(examples=max(examples or 0, game.examples))
    result = Result(name, game.theorems[0], chosen_seed(seed), expected=game.expected)
    return Search(InductorArena(game), result, budget, progress, began).explore()
