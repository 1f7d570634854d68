"""How much of a score is owed to the protocol: the labels, the order and the final k-means."""

from functools import partial

from mvbench.report.context import ReportContext
from mvbench.report.entries import score_entry
from mvbench.report.matrix import matrix_table
from mvbench.report.significance_tables import RankColumn, rank_tables
from mvbench.report.table import Entry, Table, number
from mvbench.report.wording import READING_TITLES
from mvbench.results.outcome import Outcome
from mvbench.text import assignments

ORDER, SAME_KMEANS = "order", "same_kmeans"


def _change(before: Entry, after: Entry) -> Entry:
    if before.value is None:
        return before
    if after.value is None:
        return after
    return number(after.value - before.value, "+.4f")


def label_audit(context: ReportContext, reading: str) -> Table:
    def excess(outcome: Outcome) -> Entry:
        return _change(score_entry(outcome, "label_free"), score_entry(outcome, reading))

    return matrix_table(
        context,
        f"audit_labels_{reading}",
        f"What the true labels add: {READING_TITLES[reading]} minus label-free ACC",
        "A user without labels would not get this part of the score. It is negative where the "
        "label-free pick is better than the average run.",
        excess,
        labelled_only=True,
    )


def both_orders(context: ReportContext) -> dict[tuple[str, str], tuple[Outcome, Outcome]]:
    """By method and data set, the outcome in file order and that with the samples shuffled."""
    pairs = {}
    for key, other in context.study(ORDER).items():
        main = context.get(*key)
        if main and main.records and main.job.shuffle != other.job.shuffle:
            pairs[key] = (other, main) if main.job.shuffle else (main, other)
    return pairs


def order_audit(context: ReportContext) -> Table:
    rows = []
    for (method, dataset), outcomes in both_orders(context).items():
        in_file_order, shuffled = (score_entry(outcome, "best_mean") for outcome in outcomes)
        headings = context.datasets[dataset], context.methods[method]
        rows.append([*headings, in_file_order, shuffled, _change(in_file_order, shuffled)])
    rows.sort(key=lambda row: row[-1].value or 0)
    header = ["Data set", "Method", "File order", "Shuffled", "Change"]
    caption = (
        "Best mean ACC in both orders, with the largest fall first. Many files are sorted by "
        "class, so a large fall shows a method that reads the classes from the order. A small "
        "change is noise. ± is over the seeds, or over the repeats where there is one seed."
    )
    return Table("audit_order", "When the samples are shuffled", caption, header, rows)


def kmeans_audit(context: ReportContext) -> list[Table]:
    experiment, reading = context.plan.experiment, context.reading
    if experiment is None or not context.study(SAME_KMEANS):
        return []
    study = next(study for study in experiment.studies if study.name == SAME_KMEANS)
    kmeans = study.settings.get("kmeans", context.plan.settings.kmeans)
    about = f"Every final k-means has {assignments(kmeans)}; a method without one is unchanged."
    scores = matrix_table(
        context,
        "audit_kmeans",
        f"With the same final k-means: ACC, {context.reading_title}",
        f"{about} {context.seeds_text(SAME_KMEANS)} {context.meaning(reading)}",
        partial(score_entry, reading=reading),
        higher_is_better=True,
        study=SAME_KMEANS,
    )
    same = RankColumn(context, context.ranked_reading, SAME_KMEANS)
    own = RankColumn(context, context.ranked_reading, among=same.ranking.block.datasets)
    columns = {"Same k-means": same, "Own k-means": own}
    title = f"With the same final k-means: mean ranks, {READING_TITLES[context.ranked_reading]}"
    return [scores, *rank_tables(context, "audit_kmeans_ranks", title, about, columns)]
