import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from regretproof import stated


@pytest.mark.parametrize(
    ("pool", "reward", "best"),
    [(8, Fraction(2), 3), (10**5000, Fraction(3, 2), 0), (2, 1 + Fraction(1, 10**30), 7)],
    ids=["small", "vast pool", "reward near 1"],
)
def test_a_bound_is_rounded_up_by_a_float_or_two(pool, reward, best):
    with mpmath.workdps(100):
        lam = mpmath.mpf(reward.numerator) / reward.denominator
        exact = (mpmath.log(pool) + best * mpmath.log(lam)) / mpmath.log(2 * lam / (1 + lam))
        assert (
            exact <= stated.bound("macleod_4", M=pool, lam=reward, expert_mistakes=best) < exact * (1 + 1e-15)
        )


def test_an_exact_bound_stays_exact():
    assert stated.bound("bushnaq_1_3", C=3, K=4, comparator_loss=0.5) == 7.5
    assert stated.bound("bushnaq_1_3", C=3, K=4, comparator_loss=math.inf) == math.inf


def test_values_may_come_from_numpy_and_be_of_any_size():
    assert stated.bound("bushnaq_1_3", C=np.int64(3), K=4, comparator_loss=np.float32(0.5)) == 7.5
    assert stated.bound("bushnaq_1_3", C=10**400, K=4, comparator_loss=0) == math.inf
    with pytest.raises(ValueError, match="K is given the text '4'"):
        stated.bound("bushnaq_1_3", C=3, K="4", comparator_loss=0)


def test_a_name_is_matched_whole():
    assert stated.theorem("mixture_bound").name == "mixture_bound"
    with pytest.raises(KeyError):
        stated.theorem("bound")
