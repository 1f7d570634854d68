"""Tests over the data sets: one method against each other, and the mean ranks of all."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.stats import friedmanchisquare, rankdata, studentized_range

from mvbench.results.seeds import order
from mvbench.results.standing import Block

LEVEL = 0.05


@dataclass
class HeadToHead:
    """One method against a rival, on the sources where both are ranked."""

    wins: int
    ties: int  # differences within seed noise
    losses: int
    mean_difference: float
    p_value: float  # of Wilcoxon's two-sided signed-rank test
    direction: int  # the sign of the sum of the signed ranks
    corrected_p_value: float = 1.0  # by Holm's method, over all the rivals

    @property
    def n_sources(self) -> int:
        return self.wins + self.ties + self.losses

    @property
    def verdict(self) -> int:
        """1 if the method is better than the rival, −1 if it is worse, and 0 if we cannot tell."""
        return self.direction if self.corrected_p_value < LEVEL else 0


def head_to_head(method: str, pairs: dict[str, Block]) -> dict[str, HeadToHead]:
    """The method against each rival. A failure is a loss, and enters the test as an ACC of 0."""
    tests = {}
    for rival, block in pairs.items():
        own, theirs, means = block.by_source[method], block.by_source[rival], block.means
        orders = [order(own[source], theirs[source]) for source in own]
        differences = np.round([own[source].mean - theirs[source].mean for source in own], 4)
        direction, p_value = signed_rank_test(differences)
        tests[rival] = HeadToHead(
            wins=orders.count(1),
            ties=orders.count(0),
            losses=orders.count(-1),
            mean_difference=means[method].mean - means[rival].mean,
            p_value=p_value,
            direction=direction,
        )
    corrected = holm([test.p_value for test in tests.values()])
    for test, p_value in zip(tests.values(), corrected, strict=True):
        test.corrected_p_value = p_value
    return tests


def signed_rank_test(differences: np.ndarray) -> tuple[int, float]:
    """Wilcoxon's test: the sign of the sum of the signed ranks, and the exact two-sided p.

    Zeros are dropped, and equal differences share their mean rank. p is the share of all the ways
    to sign these ranks whose sum is as extreme. With ties, SciPy's `wilcoxon` can get that only by
    listing every way, and what it does by default depends on its version.
    """
    nonzero = differences[differences != 0]
    ranks = (2 * rankdata(np.abs(nonzero))).astype(int)  # doubled, so that mean ranks are whole
    # The chance of each sum of the positive ranks, if every sign is a toss of a coin.
    chances = np.zeros(ranks.sum() + 1)
    chances[0] = 1
    for one_rank in ranks:
        chances = (chances + np.roll(chances, one_rank)) / 2
    positive, negative = ranks[nonzero > 0].sum(), ranks[nonzero < 0].sum()
    one_sided = float(chances[: min(positive, negative) + 1].sum())
    return int(np.sign(positive - negative)), min(2 * one_sided, 1.0)


def holm(p_values: Sequence[float]) -> list[float]:
    ascending = np.argsort(p_values)
    corrected = np.empty(len(p_values))
    scaled = np.array(p_values)[ascending] * np.arange(len(p_values), 0, -1)
    corrected[ascending] = np.minimum(np.maximum.accumulate(scaled), 1)
    return corrected.tolist()


def datasets_needed(n_rivals: int) -> int:
    """The fewest data sets on which winning every one is significant after the correction."""
    return int(np.floor(np.log2(2 * n_rivals / LEVEL))) + 1


@dataclass
class Ranking:
    block: Block
    mean_ranks: dict[str, float]
    p_value: float | None  # of Friedman's test; None with too few methods or data sets

    @property
    def critical_difference(self) -> float:
        """Nemenyi's."""
        k = len(self.mean_ranks)
        return _studentized_range(k) * float(np.sqrt(k * (k + 1) / (12 * self.block.n_sources)))


@cache
def _studentized_range(n_methods: int) -> float:
    return float(studentized_range.ppf(1 - LEVEL, n_methods, np.inf))


def rank(block: Block) -> Ranking:
    """On each source. Failures share the last place."""
    methods, n_sources = list(block.by_source), block.n_sources
    if not methods:
        return Ranking(block, {}, None)
    accuracies = [[round(one.mean, 4) for one in row.values()] for row in block.by_source.values()]
    ranks = rankdata(np.negative(accuracies), axis=0)
    mean_ranks = dict(zip(methods, ranks.mean(axis=1).tolist(), strict=True))
    if len(methods) < 3 or n_sources < 2 or np.ptp(ranks) == 0:
        return Ranking(block, mean_ranks, None)
    return Ranking(block, mean_ranks, float(friedmanchisquare(*ranks).pvalue))
