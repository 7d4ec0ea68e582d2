import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from cgtkg.pipelines.results.statistics import (
    bootstrap_interval,
    over_seeds,
    pooled_t_test,
    resample_patients,
)


def interval(totals, queries):
    return bootstrap_interval(resample_patients(totals[:, None], queries)[:, 0], len(queries))


@given(st.integers(2, 10), st.integers(0, 1000))
def test_the_interval_over_seeds_is_scipys(seeds, draw):
    values = np.random.default_rng(draw).random(seeds)
    mean, sd, low, high = over_seeds(values)
    assert (mean, sd) == pytest.approx((stats.tmean(values), stats.tstd(values)))
    assert (low, high) == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())


def test_the_interval_over_seeds_follows_the_t_table():
    # Student's 97.5% point for two degrees of freedom is 4.303.
    assert over_seeds(np.array([1.0, 2.0, 3.0]))[2:] == pytest.approx([2 - 2.4843, 2 + 2.4843], abs=1e-3)


def test_seeds_that_agree_have_an_interval_without_width():
    assert over_seeds(np.full(3, 0.5)) == (0.5, 0, 0.5, 0.5)


def test_one_seed_has_no_spread():
    mean, *spread = over_seeds(np.array([0.4]))
    assert mean == 0.4
    assert all(map(math.isnan, spread))


@given(st.integers(2, 6), st.integers(0, 1000))
def test_the_pooled_t_test_is_scipys_paired_test_over_all_cells(seeds, draw):
    own, other = np.random.default_rng(draw).random((2, seeds, 4))
    assert pooled_t_test(own - other) == pytest.approx(stats.ttest_rel(own.ravel(), other.ravel()).pvalue)


@pytest.mark.parametrize("differences", [np.ones((1, 4)), np.zeros((5, 4)), np.array([])])
def test_there_is_no_p_for_one_seed_or_identical_models(differences):
    assert math.isnan(pooled_t_test(differences))


def test_the_bootstrap_agrees_with_scipys_on_many_patients():
    generator = np.random.default_rng(1)
    queries = generator.integers(1, 12, 500).astype(float)
    totals = queries * generator.random(500)
    theirs = stats.bootstrap(
        (totals, queries),
        lambda total, count, axis: total.sum(axis) / count.sum(axis),
        paired=True,
        method="percentile",
        random_state=generator,
    ).confidence_interval
    assert interval(totals, queries) == pytest.approx(theirs, abs=0.05 * (theirs.high - theirs.low))


def test_more_queries_of_the_same_patients_do_not_narrow_it():
    scores = np.random.default_rng(2).random(40)
    assert interval(100 * scores, np.full(40, 100.0)) == pytest.approx(interval(scores, np.ones(40)))


def test_it_keeps_its_coverage_with_eight_patients():
    samples = np.random.default_rng(3).normal(size=(8, 1000))
    resampled = resample_patients(samples, np.ones(8))
    low, high = bootstrap_interval(resampled, 8)
    plain_low, plain_high = np.quantile(resampled, [0.025, 0.975], axis=0)
    assert 0.93 <= np.mean((low < 0) & (high > 0)) <= 0.97
    assert np.mean((plain_low < 0) & (plain_high > 0)) < 0.91
