"""Hypothesis strategies for streams. Hypothesis cannot hold a long list, so it draws a program for one."""

import numpy as np
from hypothesis import strategies as st

from regretproof.fuzzing.admission import Admission
from regretproof.fuzzing.bounds import Bound
from regretproof.fuzzing.drawing import between
from regretproof.fuzzing.games import Game, Hedge, Perceptron, WeightedMajority
from regretproof.fuzzing.games.experts import ExpertGame
from regretproof.fuzzing.geometry import LAYOUTS, ORDERS, Geometry, points
from regretproof.fuzzing.player import start_early
from regretproof.fuzzing.programs import KINDS, SIDES, Segment, expand, finale
from regretproof.fuzzing.shapes import POOLS
from regretproof.fuzzing.streams import CONTRARY, Domain, Stream

_GOOD = st.sampled_from([0.75, 1.0, 0.9, 0.5, 0.6, 0.99, 1 - 1e-9, 0.01, 1e-20])
_BAD = st.sampled_from([0.25, 0.1, 0.5, 0.49, 0.01, 1e-4, 1e-9, 1e-40, 1e-300, 0.0])
_UNIT = st.floats(0, 1) | _GOOD | _BAD | st.sampled_from([0.0, 1.0, 5e-324, 2.0**-53, 1 - 2.0**-53])
_BLUR = st.sampled_from([0, 0, 0.125, 0.375, 0.5])
_SEEDS = between(0, 2**16).map(np.random.default_rng)
_SHORT_LIST_EXPERTS = 5


def streams(bound: Bound | str, domain: Domain = Domain(max_rounds=2_000)) -> st.SearchStrategy[Stream]:  # noqa: B008
    """Streams for a bound's game. A NaN label stands for the label that is worst for the prediction."""
    bound = Bound.of(bound)
    admission = Admission(bound.game_for(bound.theorem(), {}), domain, bound)
    start_early()
    return st.builds(admission.admit, drawn(admission.game, admission.pools, domain.max_rounds), _SEEDS)


def drawn(game: Game, pools: tuple[int, int], rounds: int) -> st.SearchStrategy[Stream]:
    """A pool of many experts gets fewer rounds, so that all streams cost about as much."""
    sizes = st.sampled_from([int(np.clip(size, *pools)) for size in (2, 2, 2, 3, 3, 4, *POOLS)])
    sizes |= between(pools[0], min(pools[1], pools[0] + 12))
    if isinstance(game, Perceptron):
        intercept = st.just(bool(game.parameters["intercept"]))
        return st.builds(points, _geometries(rounds), sizes, intercept, _SEEDS)
    assert isinstance(game, ExpertGame)
    programs = _programs(game, sizes, rounds)
    if pools[0] > _SHORT_LIST_EXPERTS:
        return programs
    lists = _short_lists(game, between(pools[0], min(pools[1], _SHORT_LIST_EXPERTS)))
    return st.sampled_from([programs, programs, lists]).flatmap(lambda chosen: chosen)


def _lengths(most: int) -> st.SearchStrategy[int]:
    """Even on a log scale."""
    return between(0, 24).map(lambda step: max(1, round(most ** (step / 24))))


def _geometries(rounds: int) -> st.SearchStrategy[Geometry]:
    kinds = st.sampled_from(LAYOUTS), st.sampled_from(ORDERS)
    return st.builds(Geometry, *kinds, _lengths(rounds), between(-10, 14), between(1, 16))


@st.composite
def _programs(draw: st.DrawFn, game: ExpertGame, sizes: st.SearchStrategy[int], rounds: int) -> Stream:
    experts = draw(sizes)
    leaders, sides = between(0, experts - 1), st.sampled_from(SIDES)
    length = _lengths(max(1, rounds * 8 // (6 + experts)))
    segments = st.builds(
        Segment, st.sampled_from(list(KINDS)), length, _GOOD, _BAD, leaders, _lengths(64), sides, _BLUR
    )
    program = [draw(segments) for _ in range(draw(between(1, 4)))]
    if draw(between(0, 3)):
        program.append(finale(game, experts, draw(leaders), draw(st.sampled_from(SIDES[:2]))))
    return expand(game, experts, program, draw(_SEEDS))


@st.composite
def _short_lists(draw: st.DrawFn, game: ExpertGame, sizes: st.SearchStrategy[int]) -> Stream:
    experts = draw(sizes)
    values = between(0, game.alphabet - 1) if isinstance(game, WeightedMajority) else _UNIT
    labels = (
        values
        if isinstance(game, WeightedMajority) or (game.labels and not game.labels.step)
        else between(0, 1)
    )
    labels = st.just(0) if isinstance(game, Hedge) else labels | st.just(CONTRARY)
    phase = st.tuples(_lengths(30), st.lists(values, min_size=experts, max_size=experts), labels)
    return Stream.of(draw(st.lists(phase, min_size=1, max_size=6)))
