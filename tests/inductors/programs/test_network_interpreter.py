"""The register machine's evaluator of a network, against the network itself."""

import math
import random
from fractions import Fraction
from itertools import product

import pytest
from regretproof.errors import InputError
from regretproof.inductors.programs.network_interpreter import NetworkInterpreter
from regretproof.inductors.programs.relu_network import ReluNetwork

SHAPES = [
    (ReluNetwork(1), 1),
    (ReluNetwork(3, radius=4), 2),
    (ReluNetwork(1, (1,), radius=1), 3),
    (ReluNetwork(2, (3,)), 8),
    (ReluNetwork(2, (2, 3), radius=1), 12),
    (ReluNetwork(3, (3, 1, 2)), 20),
]


def cases(network, count):
    """Weights and inputs at the ends of their ranges, where registers are fullest, and then at random."""
    rng = random.Random(0)
    for sign, x in product((1, -1), (0, 1)):
        yield [Fraction(sign * network.radius)] * network.size, [Fraction(x)] * network.inputs
    for _ in range(count):
        weights = [Fraction(rng.randint(-700, 999), 999) * network.radius for _ in range(network.size)]
        yield weights, [Fraction(rng.randint(0, 999), 999) for _ in range(network.inputs)]


@pytest.mark.parametrize(("network", "bits"), SHAPES)
def test_it_halts_after_its_tail_and_is_within_its_error(network, bits):
    interpreter = NetworkInterpreter(network, bits)
    for weights, x in cases(network, 8):
        run = interpreter.run(interpreter.tail(weights) + "101", interpreter.encode(x))
        assert (run.stop, run.bits_read) == ("halted", len(interpreter.prefix) + interpreter.tail_bits)
        true, printed = network.probability(weights, x), run.probability
        assert math.log2(max(true / printed, (1 - true) / (1 - printed))) <= interpreter.error


def test_with_nothing_to_round_it_prints_the_first_digits_of_the_probability():
    network = ReluNetwork(1, (1,))
    interpreter, middles = NetworkInterpreter(network, 2), [Fraction(k, 2) for k in (-3, -1, 1, 3)]
    for weights in random.Random(0).sample(list(product(middles, repeat=network.size)), 40):
        output = interpreter.run(interpreter.tail(weights), interpreter.encode([Fraction(1)])).output
        assert int(output, 2) == math.floor(network.probability(weights, [1]) * 2 ** len(output))


def test_more_bits_halve_the_error_and_hardly_lengthen_the_code():
    coarse, fine = (NetworkInterpreter(ReluNetwork(2, (3,)), bits) for bits in (10, 20))
    assert fine.error < coarse.error / 1000 and len(fine.prefix) < 1.3 * len(coarse.prefix)


def test_the_network_on_a_worked_case():
    # The hidden units give 3/2 and 0, so z = -1 - 3/2.
    weights = [Fraction(1, 2), 1, -2, 1, -1, -1, 2]
    assert ReluNetwork(1, (2,)).probability(weights, [1]) == Fraction(2, 9)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: ReluNetwork(1, radius=3), "a power of 2"),
        (lambda: ReluNetwork(1, (0,)), "the width of a layer"),
        (lambda: NetworkInterpreter(ReluNetwork(1, radius=8), 2), "the bits of a weight"),
        (lambda: NetworkInterpreter(ReluNetwork(1), 2).tail([0, 3]), "2 weights from -2 to 2"),
        (lambda: NetworkInterpreter(ReluNetwork(1), 2).encode([2]), "numbers from 0 to 1"),
    ],
)
def test_what_is_out_of_range_is_refused(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
