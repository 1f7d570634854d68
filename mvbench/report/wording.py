"""The words for readings, statuses and defects, which the command and the report share."""

from mvbench.plan.jobs import NOISE
from mvbench.results.outcome import Outcome
from mvbench.results.status import Defect, Status
from mvbench.store.records import Record
from mvbench.text import assignments, counted

READING_TITLES = {"best_run": "best run", "best_mean": "best mean", "label_free": "label-free"}
READING_MEANINGS = {
    "best_run": "For each seed, the true labels pick the single run with the highest ACC.",
    "best_mean": "For each seed, the true labels pick the setting with the highest mean ACC.",
    "label_free": "For each seed, the run with the tightest clusters is picked, without labels.",
}
ONE_SETTING = "The true labels pick the one setting with the highest mean ACC over the seeds."
STATUS_TEXTS = {
    Status.OK: "finished",
    Status.FAILED: "failed",
    Status.TIMEOUT: "timeout",
    Status.OUT_OF_MEMORY: "out of memory",
    Status.NOT_RUN: "not run",
    Status.UNFINISHED: "unfinished",
    Status.STALE: "data changed",
    Status.NO_DATA: "no data",
    Status.UNAVAILABLE: "unavailable",
    Status.ALL_FLAGGED: "only flagged fits",
}
DEFECT_NOTES = {
    Defect.MORE_CLUSTERS: "A picked run has more clusters than asked for, which raises Purity.",
    Defect.FEWER_CLUSTERS: "A picked run has fewer clusters than were asked for.",
    Defect.GIANT_CLUSTER: "One giant cluster holds most of the samples in a picked run.",
    Defect.AT_CHANCE: "At chance: random clusters of the same sizes score as well as a picked run.",
}
_MOST_CAUSES = 10


def order_text(shuffle: bool) -> str:
    return "shuffled" if shuffle else "in file order"


def extent(n_datasets: int, n_sources: int) -> str:
    """How much data a mean or a test rests on."""
    if n_sources == n_datasets:
        return counted(n_datasets, "data set")
    return f"{n_datasets} data sets from {counted(n_sources, 'independent source')}"


def level_text(outcome: Outcome, level: float) -> str:
    if outcome.job.corruptions[0][0] == NOISE:
        return f"noise of {level:g} deviations"
    return f"missing rate {level:g}"


def share_of_grid(n_cells: int, outcome: Outcome) -> str:
    """Some of the outcome's cells in a user's words, as in "3 of 9 settings"."""
    n_seeds, n_in_all = len(outcome.seeds), len(outcome.cells)
    if len(outcome.job.corruptions) > 1 and len(outcome.by_level()) > 1:
        return f"{n_cells:,} of {n_in_all:,} combinations of a setting, a seed and a rate"
    if n_seeds == 1:
        return f"{n_cells:,} of {counted(n_in_all, 'setting')}"
    if n_seeds == n_in_all:
        return f"{n_cells:,} of {counted(n_seeds, 'seed')}"
    return f"{n_cells:,} of {n_in_all:,} pairs of a setting and a seed"


def failed_by_cause(outcome: Outcome) -> list[list[Record]]:
    by_cause: dict[str | None, list[Record]] = {}
    for record in outcome.records:
        if not record.ok:
            by_cause.setdefault(record.error, []).append(record)
    return list(by_cause.values())


def failures(outcome: Outcome) -> list[str]:
    """One line for each of the first causes."""
    causes = failed_by_cause(outcome)
    lines = []
    for records in causes[:_MOST_CAUSES]:
        first = records[0]
        which = share_of_grid(len(records), outcome)
        if len(records) < len(outcome.cells):
            values = outcome.swept_values(first.cell) or {"seed": first.cell.seed}
            which += f" (first: {assignments(values)})"
        details = f" (see {first.traceback_file})" if first.traceback_file else ""
        lines.append(f"{outcome.job}, {which}: {first.error}{details}")
    n_others = sum(len(records) for records in causes[_MOST_CAUSES:])
    if n_others:
        lines.append(
            f"{outcome.job}, another {share_of_grid(n_others, outcome)}: see the column error of "
            "load_results."
        )
    return lines
