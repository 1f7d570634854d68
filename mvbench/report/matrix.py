"""The commonest kind of table: a row for each method, and a column for a data set or a mean."""

from collections.abc import Callable
from dataclasses import replace

from mvbench.plan.jobs import MAIN
from mvbench.report.context import ReportContext
from mvbench.report.entries import FILLED, TUNED_ON, mean_entry
from mvbench.report.table import Entry, Table, emphasised
from mvbench.results.outcome import Outcome
from mvbench.results.standing import scores_of, was_tuned_on_its_data


def matrix_table(
    context: ReportContext,
    name: str,
    title: str,
    caption: str,
    show: Callable[[Outcome], Entry],
    *,
    higher_is_better: bool | None = None,
    study: str = MAIN,
    labelled_only: bool = False,
) -> Table:
    """Its rows are `context.methods_in(study)`. Nothing is bold if `higher_is_better` is None."""
    datasets = context.datasets_in(study, labelled_only=labelled_only)
    methods = context.methods_in(study) if datasets else []
    columns = []
    for dataset in datasets:
        column = [context.entry(method, dataset, show, study) for method in methods]
        if higher_is_better is not None:
            column = emphasised(column, lowest=not higher_is_better)
        columns.append(column)
    header = [Entry("Method"), *(context.datasets[dataset] for dataset in datasets)]
    rows = list(zip([context.methods[method] for method in methods], *columns, strict=True))
    return Table(name, title, caption, header, rows, marks_best=higher_is_better is not None)


def mean_column(
    context: ReportContext,
    outcomes: dict[tuple[str, str], Outcome],
    methods: list[str],
    datasets: list[str],
    reading: str,
) -> list[Entry]:
    """Each method's mean ACC over the sources of these data sets, with the best emphasised."""
    block, column = context.standing.block(scores_of(outcomes, reading), datasets), []
    for method in methods:
        entry = mean_entry(
            block.means.get(method), block.by_dataset.get(method, {}).values(), ".3f"
        )
        if entry.value is not None:
            own = [outcomes[method, dataset] for dataset in datasets]
            entry = replace(entry, is_ranked=all(map(context.standing.is_ranked, own)))
            if any(was_tuned_on_its_data(outcome.job) for outcome in own):
                entry = entry.noting(TUNED_ON)
            if any(record.filled for outcome in own for record in outcome.finished):
                entry = entry.noting(f"{FILLED}.")
        column.append(entry)
    return emphasised(column)
