"""A paper's tables in its numbering and layout, with the published score beside ours."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from mvbench.metrics import METRICS
from mvbench.plan.planner import ABLATION
from mvbench.report.context import ReportContext
from mvbench.report.entries import score_entry, time_entry
from mvbench.report.papers.comparable import as_published, how_data_differs
from mvbench.report.papers.paper import Layout, Paper
from mvbench.report.papers.scores import TOLERANCE
from mvbench.report.run_tables import DATASET_HEADER, dataset_row
from mvbench.report.table import Entry, Row, Table, emphasised, gap
from mvbench.report.wording import READING_TITLES
from mvbench.results.outcome import Outcome
from mvbench.text import in_words

# A difference beyond this gets the stronger colour.
FAR = 0.1
_ABOUT_DETAILS = (
    f"Under each score are the published one and the difference. Blue means that ours is over "
    f"{TOLERANCE} higher, and orange that it is lower; the stronger shades start at {FAR}."
)


def paper_tables(context: ReportContext, paper: Paper) -> dict[int, Table]:
    tables = {}
    for number, layout in paper.tables.items():
        tables[number] = table = _KINDS[layout.shows](context, paper, layout)
        table.name = f"paper_table_{number}"
        table.title += f", as in the paper's Table {number}"
    return tables


def _datasets(context: ReportContext, paper: Paper, layout: Layout) -> Table:
    rows = []
    for dataset in context.datasets:
        row = dataset_row(context, dataset)
        for column, printed_size in enumerate(paper.datasets.get(dataset) or (), 1):
            if row[column].value != printed_size:
                row[column] = row[column].noting(f"The paper prints {printed_size}.")
        rows.append(row)
    return Table("", "Data sets", "The data as it was loaded.", DATASET_HEADER, rows)


def _datasets_run(context: ReportContext, layout: Layout) -> list[str]:
    return [name for name in layout.datasets or context.datasets if name in context.datasets]


def _methods_run(context: ReportContext, paper: Paper, layout: Layout) -> dict[str, Entry]:
    """Their headings, with the paper's own method last."""
    names = [*(layout.baselines or paper.baselines), paper.method]
    return {name: context.methods[name] for name in names if name in context.methods}


def _by_metric(
    context: ReportContext,
    paper: Paper,
    title: str,
    caption: str,
    datasets: list[str],
    columns: dict[str, Entry],
    entry_of: Callable[[str, str, str], Entry],
    *,
    marks_best: bool,
) -> Table:
    """A row for each data set and metric. `entry_of` takes a data set, a column and a metric."""
    rows: list[Row] = []
    for dataset in datasets:
        for metric in paper.metrics:
            entries = [entry_of(dataset, column, metric) for column in columns]
            if marks_best:
                entries = emphasised(entries)
            if entries:
                rows.append([context.datasets[dataset], METRICS[metric].title, *entries])
    header: Row = ["Data set", "Metric", *columns.values()]
    return Table("", title, caption, header, rows, marks_best=marks_best, grouped=True)


def _scores(context: ReportContext, paper: Paper, layout: Layout) -> Table:
    def entry_of(dataset: str, method: str, metric: str) -> Entry:
        show = partial(score_entry, reading=context.reading, metric=metric)
        return context.entry(method, dataset, show)

    datasets, columns = _datasets_run(context, layout), _methods_run(context, paper, layout)
    caption = f"{context.seeds_text()} {context.meaning(context.reading)}"
    # Empty columns would push the paper's own method off the page.
    lacking = [columns.pop(name).text for name in list(columns) if not context.of_method(name)]
    if lacking:
        caption += f" {in_words(lacking)} could not be run."
    return _by_metric(
        context, paper, "Clustering scores", caption, datasets, columns, entry_of, marks_best=True
    )


def _published_scores(context: ReportContext, paper: Paper, layout: Layout) -> Table:
    """Each column in the reading of its published scores. They differ, so nothing is bold."""
    datasets, columns = _datasets_run(context, layout), {}
    for method, heading in _methods_run(context, paper, layout).items():
        reading = paper.reading_of(method)
        note = f"{READING_TITLES[reading].capitalize()}. {context.meaning(reading)}"
        columns[method] = heading.noting(note)

    def entry_of(dataset: str, method: str, metric: str) -> Entry:
        outcome = as_published(context, method, dataset, {})
        judged = paper.judged_metric(method, metric)
        ours = gap("not run")
        if outcome is not None:
            ours = replace(score_entry(outcome, paper.reading_of(method), judged), deviation="")
        if judged != metric:
            ours = ours.noting(f"As in its authors' code, this is {METRICS[judged].title.lower()}.")
        published = paper.published(dataset, method, {}).get(metric)
        return _with_published(ours, published, paper, outcome)

    caption = (
        "The samples are in file order, as the paper had them, and each score is the first seed's, "
        "in the reading of the published one. The readings differ, so nothing is in bold."
    )
    if any(context.outcome_of_dataset[dataset].job.stands_for for dataset in datasets):
        caption += " On rebuilt data they are the means over the seeds, with the samples shuffled."
    table = _by_metric(
        context, paper, "Clustering scores", caption, datasets, columns, entry_of, marks_best=False
    )
    table.about_details = _ABOUT_DETAILS
    return table


def _ablation(context: ReportContext, paper: Paper, layout: Layout) -> Table:
    outcomes = context.of_method(paper.method, ABLATION)
    datasets = [dataset for dataset in context.datasets if dataset in outcomes]
    columns = {
        value: Entry(paper.variant_titles[f"{layout.parameter}={value}"]) for value in layout.values
    }

    def entry_of(dataset: str, value: str, metric: str) -> Entry:
        variant = {layout.parameter: value}
        part = outcomes[dataset].where(variant)
        published = paper.published(dataset, paper.method, variant).get(metric)
        return _with_published(score_entry(part, context.reading, metric), published, paper, part)

    caption = f"{context.seeds_text(ABLATION)} {context.meaning(context.reading)}"
    table = _by_metric(
        context, paper, "Ablation", caption, datasets, columns, entry_of, marks_best=True
    )
    table.about_details = _ABOUT_DETAILS
    return table


def _times(context: ReportContext, paper: Paper, layout: Layout) -> Table:
    columns = _methods_run(context, paper, layout)
    show = partial(time_entry, reading=context.reading)
    rows = []
    for dataset in _datasets_run(context, layout):
        times = [context.entry(method, dataset, show) for method in columns]
        if times:
            rows.append([context.datasets[dataset], *times])
    caption = (
        "One fit and one final k-means of our implementations with the picked parameters, averaged "
        "over the seeds. Times compare only within a row."
    )
    return Table("", "Running time (s)", caption, ["Data set", *columns.values()], rows)


def _with_published(
    ours: Entry, published: float | None, paper: Paper, outcome: Outcome | None
) -> Entry:
    if published is None:
        return ours
    if ours.value is None or not ours.is_ranked or not outcome or how_data_differs(paper, outcome):
        return replace(ours, detail=f"{published:.4f}")
    difference = round(ours.value - published, 4)
    return replace(ours, detail=f"{published:.4f} ({difference:+.3f})", shade=_shade(difference))


def _shade(difference: float) -> str:
    if abs(difference) <= TOLERANCE:
        return ""
    side = "higher" if difference > 0 else "lower"
    return f"far-{side}" if abs(difference) > FAR else side


_KINDS = {
    "datasets": _datasets,
    "scores": _scores,
    "published_scores": _published_scores,
    "ablation": _ablation,
    "times": _times,
}
