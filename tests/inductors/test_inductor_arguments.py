from fractions import Fraction

import numpy as np
import pytest
from regretproof.errors import InputError
from regretproof.inductors import automata, programs
from regretproof.inductors.reference.majority import WeightedMajority


@pytest.mark.parametrize(
    "kind", [automata.BruteForceMajority, automata.ClassMajority, automata.OnlineMajority, automata.Network]
)
def test_numpy_integers_do_not_overflow_in_exact_votes(kind):
    plain, given = kind(2, 1000, 2), kind(*np.array([2, 1000, 2]))
    for symbol in np.array([0, 0, 1] * 5):
        plain.update(None, int(symbol))
        given.update(None, symbol)
    assert given.votes() == plain.votes()


def test_numpy_integers_as_sizes():
    assert automata.pool_size(np.int64(9)) == 9**18 * 2**9 * 9
    assert automata.vote([0, 1] * 3, np.int64(12)).mistakes == automata.vote([0, 1] * 3, 12).mistakes
    given = programs.induce([("01", np.int64(1))], np.int64(9), programs.TapeMachine(*np.array([40, 8])))
    assert given.losses == programs.induce([("01", 1)], 9, programs.TapeMachine(40, 8)).losses


@pytest.mark.parametrize("reward", [1.1, np.float64(1.1), "1.1", " 11/10", Fraction(11, 10)])
def test_a_reward_is_exact_as_written(reward):
    majority = WeightedMajority(2, reward)
    majority.update([0, 1], 1)
    assert majority.weights == [1, Fraction(11, 10)]


def test_examples_may_come_from_an_iterator():
    pairs = [("0", 1), ("1", 0)]
    assert programs.induce(iter(pairs), 9).losses == programs.induce(pairs, 9).losses


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: automata.vote([0, 3], 2), "alphabet=4"),
        (lambda: automata.BruteForceMajority(5), "use OnlineMajority"),
        (lambda: automata.ClassMajority(5), "use OnlineMajority"),
        (lambda: programs.induce([(110, 1)], 9), "string of 0s and 1s"),
        (lambda: programs.induce({"01": 1}, 9), "pairs"),
        (lambda: programs.Census("0110", 9), "list of strings"),
        (lambda: programs.shortest_program({"0": 1 / 3}, 12), "as a Fraction"),
        (lambda: programs.shortest_program({"0": 2}, 12), "from 0 to 1"),
        (lambda: programs.pseudocode(">x"), "not an instruction"),
    ],
)
def test_a_wrong_argument_is_named(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
