import numpy as np
import pytest

from veinlock_train.evaluation.metrics import (
    Rate,
    decidability,
    eer_interval,
    equal_error_rate,
    false_non_matches,
)
from veinlock_train.logistic import fit_logistic

RNG = np.random.default_rng(0)
GENUINE, IMPOSTOR = RNG.normal(2, 1, 20_000), RNG.normal(0, 1, 20_000)


def test_two_normal_classes_give_the_textbook_figures():
    assert equal_error_rate(GENUINE, IMPOSTOR) == pytest.approx(0.1587, abs=0.005)
    assert decidability(GENUINE, IMPOSTOR) == pytest.approx(2, abs=0.03)
    assert false_non_matches(GENUINE, IMPOSTOR, 0.0228).share == pytest.approx(0.5, abs=0.02)


def test_a_refused_genuine_pair_is_an_error():
    genuine, impostor = np.array([9, 9, 9, np.nan]), np.array([0, 1, np.nan])
    assert equal_error_rate(genuine, impostor) == 0.25
    assert false_non_matches(genuine, impostor, 0.01) == Rate(1, 4)


def test_refused_strangers_do_not_flatter():
    padded = np.append(IMPOSTOR, np.full(50_000, np.nan))
    assert equal_error_rate(GENUINE, padded) == equal_error_rate(GENUINE, IMPOSTOR)


def test_equal_scores_tell_nobody_apart():
    assert equal_error_rate(np.ones(5), np.ones(5)) >= 0.5


def test_no_errors_still_leave_an_upper_bound():
    assert Rate(0, 1000).interval == pytest.approx((0, 0.00383), abs=1e-5)


def test_the_interval_is_wider_when_one_person_makes_all_the_errors():
    people = np.repeat(np.arange(30), 4)
    same = people[:, None] == people
    widths = []
    for wrong in (people == 0, np.arange(120) % 30 == 0):
        scores = np.random.default_rng(1).normal(size=same.shape) + 9 * (same & ~wrong[:, None])
        low, high = eer_interval(scores, same, people, people)
        assert low <= equal_error_rate(scores[same], scores[~same]) <= high
        widths.append(high - low)
    assert widths[0] > widths[1]


def test_the_logistic_rule_finds_the_true_odds_and_ignores_noise():
    features = np.column_stack([np.append(GENUINE[:2000], IMPOSTOR), RNG.normal(size=22_000)])
    weights, bias = fit_logistic(features, np.arange(22_000) < 2000)
    assert (*weights, bias) == pytest.approx((2, 0, -2), abs=0.15)
