"""The fuzzer's adversaries as Hypothesis strategies, for tests of your own."""

from hypothesis import strategies as st

from regretproof.fuzzing.admission import Admission
from regretproof.fuzzing.adversary import Adversaries
from regretproof.fuzzing.bounds import Bound
from regretproof.fuzzing.player import start_early
from regretproof.fuzzing.streams import Domain, Stream

_SHORT = Domain(max_rounds=2_000)


def adversaries(bound: Bound | str, domain: Domain = _SHORT) -> dict[str, st.SearchStrategy[Stream]]:
    """Each adversary of a bound's game, by name. A NaN label reacts to the learner's answer."""
    bound = Bound.of(bound)
    every = Adversaries(Admission(bound.game_for(bound.theorem(), {}), domain, bound))
    start_early()
    return {name: every.at_any_size([name], domain.max_rounds) for name in every.names}


def streams(bound: Bound | str, domain: Domain = _SHORT) -> st.SearchStrategy[Stream]:
    """The streams of all the adversaries of a bound's game."""
    return st.one_of(*adversaries(bound, domain).values())
