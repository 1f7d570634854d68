"""How a table shows one outcome, or a mean of several."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from mvbench.plan.keys import digest
from mvbench.report.table import Entry, estimated, gap
from mvbench.report.wording import DEFECT_NOTES, STATUS_TEXTS, share_of_grid
from mvbench.results.means import n_failures
from mvbench.results.outcome import Outcome
from mvbench.results.seeds import Estimate
from mvbench.results.status import Status
from mvbench.store.records import Record
from mvbench.text import counted

SHORTENED = "It searched only part of its usual grid, or had fewer repeats."
COMPUTED_ELSEWHERE = "It was computed elsewhere, and only scored here."
FILLED = "It needs complete views, so it got means in place of missing values"
NOT_STORED = (
    "An earlier release stored it without what this metric needs. Run it in a new results folder."
)
TUNED_ON = "It was tuned on some of this data."
NOT_SHIPPED = "The shipped results have only the built-in metrics."
WITH_INTERPRETER = "An earlier release stored it with about 270 MB of Python and libraries."


def status_entry(outcome: Outcome) -> Entry:
    """Says why there is no result."""
    entry = gap(STATUS_TEXTS[outcome.status])
    if outcome.status == Status.UNAVAILABLE:
        return entry.noting(f"It could not be run: {outcome.job.method.unavailable}.")
    if outcome.finished:
        n_finished, n_seeds = len(outcome.finished_seeds), len(outcome.seeds)
        return entry.noting(
            f"A score needs every seed, and only {n_finished} of {n_seeds} finished."
        )
    return entry


def notes_of(outcome: Outcome) -> list[str]:
    """What must be known of how it was run, whatever the reading."""
    notes = []
    if outcome.job.shortened:
        notes.append(SHORTENED)
    for flag in dict.fromkeys(flag for record in outcome.left_out for flag in record.flags):
        notes.append(f"Fits with this flag are left out: {flag}")
    if not outcome.is_complete:
        causes = Counter(Status(record.status) for record in outcome.records if not record.ok)
        causes[Status.NOT_RUN] = len(outcome.cells) - len(outcome.records)
        listed = ", ".join(f"{n} {STATUS_TEXTS[cause]}" for cause, n in causes.items() if n)
        notes.append(f"Partial: {share_of_grid(len(outcome.finished), outcome)} ({listed}).")
    if outcome.job.method.is_imported:
        notes.append(COMPUTED_ELSEWHERE)
    if any(record.filled for record in outcome.finished):
        notes.append(f"{FILLED} (missing=mean)." if outcome.job.fills_missing else f"{FILLED}.")
    return notes


def notes_of_picks(outcome: Outcome, reading: str, with_chance: bool = True) -> list[str]:
    """What the method itself says of the picked runs, and what we find wrong with them."""
    flags = [f"In a picked run: {flag}" for flag in outcome.flags(reading)]
    return flags + [DEFECT_NOTES[defect] for defect in outcome.defects(reading, with_chance)]


def score_entry(outcome: Outcome, reading: str, metric: str = "acc") -> Entry:
    entry = quick_score_entry(outcome, reading, metric)
    if entry.value is None:
        return entry
    return entry.noting(*notes_of_picks(outcome, reading))


def quick_score_entry(outcome: Outcome, reading: str, metric: str = "acc") -> Entry:
    """Without the notes of the picked runs, which take long to find."""
    if outcome.status != Status.OK:
        return status_entry(outcome)
    if not outcome.has_labels:
        return gap("no labels")
    estimate = outcome.score(reading, metric)
    if estimate is not None:
        return _of_outcome(outcome, estimate, ".4f")
    if outcome.is_shipped:
        return gap("not shipped", NOT_SHIPPED)
    if all(record.has_tables for record in outcome.finished):
        return gap("undefined")
    return gap("not stored", NOT_STORED)


def mean_entry(mean: Estimate | None, scores: Iterable[Estimate], form: str) -> Entry:
    """`mean` is that of these scores, or None if the method was not tried on all the data sets."""
    if mean is None:
        return gap("not run on all")
    if mean.has_failed:
        return gap("failed")
    return estimated(mean, form, failure_notes(scores))


def failure_notes(scores: Iterable[Estimate]) -> tuple[str, ...]:
    """What must be said of a mean of these scores."""
    n_failed = n_failures(scores)
    if n_failed:
        return (f"The mean counts a failure on {counted(n_failed, 'data set')} as 0.",)
    return ()


def clusters_entry(outcome: Outcome, reading: str) -> Entry:
    found = outcome.clusters_found(reading)
    if not found:
        return gap("unknown")
    text = f"{found[0]} to {found[-1]}" if len(found) > 1 else str(found[0])
    return Entry(text, value=found[0])


def time_entry(outcome: Outcome, reading: str) -> Entry:
    return _cost_entry(outcome, outcome.seconds(reading), ".3g")


def memory_entry(outcome: Outcome, reading: str) -> Entry:
    """The peak above what Python and the libraries take."""
    above = outcome.measure(reading, lambda record: max(record.peak_mb - record.interpreter_mb, 0))
    if above is not None and math.isnan(above.mean):
        total = outcome.measure(reading, lambda record: record.peak_mb)
        return _cost_entry(outcome, total, ".0f").noting(WITH_INTERPRETER)
    return _cost_entry(outcome, above, ".0f")


def _cost_entry(outcome: Outcome, cost: Estimate | None, form: str) -> Entry:
    if outcome.status != Status.OK:
        return status_entry(outcome)
    if cost is None:
        return gap("imported", COMPUTED_ELSEWHERE)
    return replace(_of_outcome(outcome, cost, ".0f" if cost.mean >= 100 else form), deviation="")


def _of_outcome(outcome: Outcome, estimate: Estimate, form: str) -> Entry:
    entry = estimated(estimate, form, notes_of(outcome))
    return replace(entry, is_ranked=not outcome.job.method.is_reconstruction)


def commonest_pick(outcome: Outcome, reading: str) -> tuple[Record, int]:
    """A picked record of the setting that most seeds pick, and how many seeds do."""
    by_setting: dict[str, list[Record]] = {}
    for record, _ in outcome.picks(reading):
        by_setting.setdefault(digest(record.cell.parameters), []).append(record)
    records = max(by_setting.values(), key=len)
    return records[0], len(records)
