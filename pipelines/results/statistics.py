"""Intervals and tests: over seeds for the noise of training, over patients for the noise of the sample."""

import math
from typing import NamedTuple

import numpy as np
import scipy  # Loads `scipy.stats` on first use, which spares other commands its half second.
from numpy.typing import NDArray

Floats = NDArray[np.float64]

RESAMPLES = 2000
_CONFIDENCE = 0.95
_DRAWS_AT_ONCE = 100_000


class OverSeeds(NamedTuple):
    mean: float
    sd: float
    ci_low: float
    ci_high: float


def over_seeds(values: Floats) -> OverSeeds:
    """The mean, SD and 95% t interval of a score. One value has no spread, which is not a spread of 0."""
    mean, seeds = float(values.mean()), len(values)
    if seeds < 2:
        return OverSeeds(mean, math.nan, math.nan, math.nan)
    sd = float(values.std(ddof=1))
    if not sd:  # A model without randomness. scipy takes no scale of 0.
        return OverSeeds(mean, sd, mean, mean)
    low, high = scipy.stats.t.interval(_CONFIDENCE, seeds - 1, loc=mean, scale=sd / math.sqrt(seeds))
    return OverSeeds(mean, sd, float(low), float(high))


def pooled_t_test(differences: Floats) -> float:
    """The two-sided P of the RL4TKGR paper, from [seeds, metrics] differences between two models.

    It takes each cell for an independent pair, though a seed's metrics move together, so it is too small.
    """
    if len(differences) < 2 or not differences.any():
        return math.nan
    if not np.ptp(differences):  # t is infinite, of which scipy would warn.
        return 0.0
    return float(scipy.stats.ttest_1samp(differences.ravel(), 0).pvalue)


def resample_patients(totals: Floats, queries: Floats) -> Floats:
    """[RESAMPLES, models] mean scores, from each patient's [patients, models] totals and count of queries.

    A patient is drawn with all their queries, which are not independent. Every model gets the same draws,
    so the difference of two columns is a paired bootstrap.
    """
    generator = np.random.default_rng(0)
    patients = len(queries)
    step = max(_DRAWS_AT_ONCE // patients, 1)
    means = []
    for done in range(0, RESAMPLES, step):
        rows = min(step, RESAMPLES - done)
        drawn = generator.integers(patients, size=(rows, patients)) + patients * np.arange(rows)[:, None]
        times = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape).astype(np.float64)
        means.append(times @ totals / (times @ queries)[:, None])
    return np.concatenate(means)


def bootstrap_interval(resampled: Floats, patients: int) -> Floats:
    """[2, ...] The 95% expanded percentile interval along the first axis.

    Plain percentiles are too narrow for few patients. These are moved out as far as Student's t lies beyond
    the normal, which changes nothing for many.
    """
    if patients < 2:
        return np.full((2, *resampled.shape[1:]), np.nan)
    t_low, _ = scipy.stats.t.interval(_CONFIDENCE, patients - 1)
    tail = scipy.stats.norm.cdf(math.sqrt(patients / (patients - 1)) * t_low)
    return np.quantile(resampled, [tail, 1 - tail], axis=0)
