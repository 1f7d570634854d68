"""Three ways to pick a score from a grid. Two of them pick with the true labels."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mvbench.plan.keys import digest
from mvbench.store.records import Record

READINGS = ("best_run", "best_mean", "label_free")


class Pick(NamedTuple):
    """A cell, and in it one repeat, or None for the mean of all."""

    record: Record
    repeat: int | None


def pick(finished: Sequence[Record], reading: str) -> Pick:
    """A tie goes to the earlier cell and the earlier repeat."""
    if reading == "best_run":
        best = max(finished, key=lambda record: max(record.scores["acc"]))
        return Pick(best, int(np.argmax(best.scores["acc"])))
    if reading == "best_mean":
        return Pick(max(finished, key=mean_accuracy), None)
    tightest = min(finished, key=lambda record: record.label_free_rank)
    return Pick(tightest, tightest.label_free_repeat)


def best_for_all_seeds(finished: Sequence[Record], n_seeds: int) -> list[Record]:
    """The setting with the highest mean ACC over the seeds; empty if none finished in all."""
    by_setting: dict[object, list[Record]] = {}
    for record in finished:
        setting = digest(record.cell.parameters), record.cell.floats
        by_setting.setdefault(setting, []).append(record)
    complete = [records for records in by_setting.values() if len(records) == n_seeds]
    return max(complete, key=lambda own: round(math.fsum(map(mean_accuracy, own)), 10), default=[])


def mean_accuracy(record: Record) -> float:
    """Rounded, so that equal means are a tie in whatever order their repeats come."""
    scores = record.scores["acc"]
    return round(math.fsum(scores) / len(scores), 12)
