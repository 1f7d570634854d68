"""Scores across the data sets, with a failure counted as a loss."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from mvbench.results.seeds import FAILURE, Estimate

# By method and data set. It is FAILURE where the method failed, and absent where it was not tried.
Scores = dict[str, dict[str, Estimate]]


def datasets_in(scores: Scores) -> list[str]:
    """Those on which some method was tried."""
    return list(dict.fromkeys(dataset for row in scores.values() for dataset in row))


def n_failures(scores: Iterable[Estimate]) -> int:
    return sum(score.has_failed for score in scores)


def mean_of(scores: Sequence[Estimate]) -> Estimate:
    """Seed by seed. A data set with fewer seeds repeats its own, without changing its weight.

    A failure counts as 0, which is a loss only in a metric of which more is better.
    """
    if len(scores) == 1:
        return scores[0]
    if n_failures(scores) == len(scores):
        return FAILURE
    n_seeds = max(len(score.by_seed) for score in scores)
    by_seed = np.mean([np.resize(score.by_seed, n_seeds) for score in scores], axis=0)
    by_seed += np.mean([score.mean for score in scores]) - by_seed.mean()
    deviations = [score.repeat_deviation for score in scores if score.repeat_deviation is not None]
    repeat_deviation = math.hypot(*deviations) / len(scores) if deviations else None
    return Estimate(tuple(by_seed.tolist()), repeat_deviation)
