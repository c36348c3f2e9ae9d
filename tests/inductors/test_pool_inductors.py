from fractions import Fraction
from math import prod

import pytest
from hypothesis import given
from hypothesis import strategies as st
from regretproof.errors import InputError
from regretproof.inductors.reference.majority import WeightedMajority
from regretproof.inductors.reference.mixture import BayesMixture

probabilities = st.fractions(0, 1, max_denominator=4)
PRIOR = [Fraction(1, 2), Fraction(1, 3), Fraction(1, 6)]


@given(st.lists(st.tuples(st.tuples(probabilities, probabilities, probabilities), st.integers(0, 1))))
def test_the_mixtures_predictions_multiply_to_the_marginal(rounds):
    mixture, product = BayesMixture(PRIOR), 1
    for ones, label in rounds:
        advice = [(1 - p, p) for p in ones]
        prediction = mixture.predict(advice)
        assert sum(prediction) == 1
        product *= prediction[label]
        mixture.update(advice, label)
    likelihoods = [prod(ones[i] if label else 1 - ones[i] for ones, label in rounds) for i in range(3)]
    assert product == sum(w * likelihood for w, likelihood in zip(PRIOR, likelihoods, strict=True))


def test_a_label_that_the_pool_ruled_out_leaves_the_posterior():
    mixture = BayesMixture(PRIOR)
    mixture.update([(1, 0)] * 3, 1)
    assert mixture.posterior == PRIOR


@pytest.mark.parametrize("prior", [[], [Fraction(1, 2)], [2, -1]])
def test_a_prior_must_be_a_distribution(prior):
    with pytest.raises(InputError, match="prior"):
        BayesMixture(prior)


symbols = st.integers(0, 2)


@given(st.lists(st.tuples(st.tuples(symbols, symbols, symbols, symbols), symbols)))
def test_an_experts_weight_is_the_reward_to_the_power_of_its_hits(rounds):
    majority = WeightedMajority(4, Fraction(3, 2), alphabet=3)
    for advice, label in rounds:
        majority.update(advice, label)
    hits = [sum(advice[i] == label for advice, label in rounds) for i in range(4)]
    assert majority.weights == [Fraction(3, 2) ** count for count in hits]


def test_the_heaviest_symbol_wins_and_a_tie_goes_to_the_first():
    majority = WeightedMajority(3, Fraction(3), alphabet=3)
    assert majority.predict([2, 1, 1]) == 1
    assert majority.predict([2, 1, 0]) == 0
    majority.update([2, 1, 1], 2)
    assert majority.votes([2, 1, 1]) == [0, 2, 3]
    assert majority.predict([2, 1, 1]) == 2


def test_a_reward_must_exceed_one():
    with pytest.raises(InputError, match="greater than 1"):
        WeightedMajority(2, Fraction(1))
