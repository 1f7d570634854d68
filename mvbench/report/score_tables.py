"""The tables of scores: every metric in every reading."""

from dataclasses import replace
from functools import partial

from mvbench.report.context import ReportContext
from mvbench.report.entries import (
    clusters_entry,
    mean_entry,
    notes_of,
    notes_of_picks,
    quick_score_entry,
    score_entry,
    status_entry,
)
from mvbench.report.matrix import matrix_table
from mvbench.report.table import Entry, Table, estimated, gap
from mvbench.report.wording import READING_TITLES
from mvbench.results.means import datasets_in, n_failures
from mvbench.results.outcome import Outcome
from mvbench.results.seeds import Estimate
from mvbench.results.status import Status
from mvbench.text import file_stem


def main_table(context: ReportContext) -> Table:
    if context.has_labels:
        return score_table(context, "acc", context.reading)
    return cluster_table(context)


def score_table(context: ReportContext, metric: str, reading: str) -> Table:
    title, _, higher_is_better = context.metrics[metric]
    tried = "settings" if reading == "best_mean" else "runs"
    caption = (
        f"{context.seeds_text()} {context.meaning(reading)} Tries counts the {tried} that a "
        "pick is made from."
    )
    if higher_is_better is False:
        caption += " Lower is better."
    table = matrix_table(
        context,
        f"{table_stem(context, metric)}_{reading}",
        f"{title}, {READING_TITLES[reading]}",
        caption,
        partial(score_entry, reading=reading, metric=metric),
        higher_is_better=higher_is_better,
        labelled_only=True,
    )
    if table.rows:
        table.header.append(Entry("Tries"))
        for method, row in zip(context.methods_in(), table.rows, strict=True):
            row.append(_tries_entry(context, method, reading))
    return table


def table_stem(context: ReportContext, metric: str) -> str:
    """A user's metric may have any name, and two names can have the same stem."""
    stem, names = file_stem(metric).lower(), list(context.metrics)
    first = next(name for name in names if file_stem(name).lower() == stem)
    if metric == first and metric.lower() == stem and metric.isascii():
        return stem
    return f"metric_{names.index(metric) + 1}"


def n_tries(outcome: Outcome, reading: str) -> int:
    """How many settings or runs a seed's pick is made from."""
    counts = []
    for records in outcome.by_draw.values():
        if reading == "best_mean":
            counts.append(len(records))
        else:
            counts.append(sum(len(record.n_clusters_found) for record in records))
    return max(counts)


def _tries_entry(context: ReportContext, method: str, reading: str) -> Entry:
    outcomes = context.of_method(method).values()
    counts = [n_tries(outcome, reading) for outcome in outcomes if outcome.is_scored]
    low, high = min(counts, default=0), max(counts, default=0)
    return Entry(str(low) if low == high else f"{low}–{high}", value=low)


def metric_summary(context: ReportContext) -> Table:
    """Every metric's mean over the data sets."""
    datasets = datasets_in(context.standing.scores(context.reading, ranked_only=False))
    columns = [_mean_column(context, metric, datasets) for metric in context.metrics]
    headings = [context.methods[method] for method in context.methods_in()]
    rows = list(zip(headings, *columns, strict=True))
    caption = (
        f"The mean over the sources of data and the seeds. {context.meaning(context.reading)} "
        "Entropy is in bits, and lower is better."
    )
    header = ["Method", *(metric.title for metric in context.metrics.values())]
    return Table("metrics", f"Every metric, {context.reading_title}", caption, header, rows)


def _mean_column(context: ReportContext, metric: str, datasets: list[str]) -> list[Entry]:
    scores = context.standing.scores(context.reading, metric, ranked_only=False)
    means = context.standing.block(scores, datasets).means
    column = []
    for method in context.methods_in():
        own = scores.get(method, {})
        lacking = [context.get(method, dataset) for dataset in datasets if dataset not in own]
        if lacking and lacking[0] and lacking[0].status != Status.NOT_RUN:
            # Its entry gives the reason.
            column.append(quick_score_entry(lacking[0], context.reading, metric))
        elif n_failures(own.values()) and not context.metrics[metric].higher_is_better:
            column.append(gap("failed"))  # here a 0 would be no loss
        else:
            entry = mean_entry(means.get(method), own.values(), ".4f")
            column.append(replace(entry, deviation=""))
    return column


def cluster_table(context: ReportContext) -> Table:
    """What can be said of the clusters on data that has no labels."""
    rows = []
    for dataset in context.datasets_in():
        if context.outcome_of_dataset[dataset].has_labels:
            continue
        for method in context.methods_in():
            outcome = context.get(method, dataset)
            if outcome is not None:
                headings = context.datasets[dataset], context.methods[method]
                rows.append([*headings, *_cluster_entries(outcome)])
    header = ["Data set", "Method", "Clusters found", "Share in the largest", "Sum of squares"]
    caption = (
        f"{context.seeds_text()} {context.meaning('label_free')} The sum of squares is taken "
        "within the clusters, with every view given the same weight; lower is tighter."
    )
    return Table("clusters", "Clusters on data without labels", caption, header, rows)


def _cluster_entries(outcome: Outcome) -> list[Entry]:
    if outcome.status != Status.OK:
        return [status_entry(outcome)] * 3
    records = [pick.record for pick in outcome.picks("label_free")]
    sizes_of_each = map(outcome.scorer.cluster_sizes, records)
    shares = [sizes.max() / max(sizes.sum(), 1) for sizes in sizes_of_each]
    notes = [*notes_of(outcome), *notes_of_picks(outcome, "label_free")]
    return [
        clusters_entry(outcome, "label_free").noting(*notes),
        estimated(Estimate(tuple(shares)), ".2f"),
        estimated(Estimate(tuple(record.wcss for record in records)), ".1f"),
    ]
