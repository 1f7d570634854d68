"""The tables and curves of scores as views go missing or get noisy, and the masks behind them."""

import io
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from mvbench.data.masks import MASKS
from mvbench.plan.jobs import GIVEN, NOISE, ROBUSTNESS
from mvbench.plan.reference import MISSING_VIEWS
from mvbench.report.context import ReportContext
from mvbench.report.entries import score_entry
from mvbench.report.matrix import matrix_table, mean_column
from mvbench.report.plots.canvas import (
    Plot,
    legend_below,
    line_styles,
    means_and_deviations,
    panels,
    starred,
)
from mvbench.report.score_tables import table_stem
from mvbench.report.table import Row, Table, emphasised, gap, with_shared_notes
from mvbench.results.outcome import Outcome
from mvbench.text import file_stem, in_words, listing

# By method and data set, the outcome at each rate or level.
Curves = dict[tuple[str, str], dict[float, Outcome]]
_NOISE = "Gaussian noise is added to every feature, as a multiple of its standard deviation."


def rate_items(context: ReportContext, metrics: list[str]) -> Iterator[Table | Plot]:
    """For a comparison with missing_rates: each metric's table and curves, ACC's first."""
    curves = {
        key: outcome.by_level()
        for key, outcome in context.study().items()
        if outcome.job.corruptions and outcome.has_labels
    }
    for metric in metrics if curves else []:
        name = f"missing_rates_{table_stem(context, metric)}"
        title = f"{context.metrics[metric].title} by missing rate, {context.reading_title}"
        about = _about_masks(curves)
        yield _table(context, curves, metric, name, title, about, with_mean=True)
        yield _plot(context, curves, metric, name, title, about, "Missing rate")


def study_tables(context: ReportContext) -> list[Table]:
    """For an experiment with a study of missing views: the means by rate, and by data set."""
    outcomes, reading = context.study(MISSING_VIEWS), context.reading
    curves = {key: outcome.by_level() for key, outcome in outcomes.items()}
    if not curves:
        return []
    rates = sorted({rate for curve in curves.values() for rate in curve})
    datasets, methods = context.datasets_in(MISSING_VIEWS), context.methods_in(MISSING_VIEWS)
    columns = [mean_column(context, outcomes, methods, datasets, reading)]
    for rate in rates:
        at_rate = {key: curve[rate] for key, curve in curves.items() if rate in curve}
        columns.append(mean_column(context, at_rate, methods, datasets, reading))
    headings = [context.methods[method] for method in methods]
    rows = [
        with_shared_notes(*pair) for pair in zip(headings, zip(*columns, strict=True), strict=True)
    ]
    rows.sort(key=lambda row: -(row[1].value or 0))
    about = f"{_about_masks(curves)} {context.meaning(reading)}"
    by_rate = Table(
        "missing_views",
        f"ACC with missing views, {context.reading_title}",
        f"The mean over {in_words(context.dataset_titles(datasets))} ± its deviation over the "
        f"seeds. {about}",
        ["Method", "Mean", *(f"r = {rate:g}" for rate in rates)],
        rows,
        marks_best=True,
    )
    by_dataset = matrix_table(
        context,
        "missing_views_by_dataset",
        f"ACC with missing views by data set, {context.reading_title}",
        f"Each seed's score is the mean over the rates {listing(rates)}. {about}",
        partial(score_entry, reading=reading),
        higher_is_better=True,
        study=MISSING_VIEWS,
    )
    return [by_rate, by_dataset]


def robustness_items(context: ReportContext) -> Iterator[Table | Plot]:
    """Level 0 is the main study's."""
    masked: Curves = {}
    noisy: Curves = {}
    for (study, method, dataset), outcomes in context.comparison.outcomes.items():
        main = context.get(method, dataset)
        if study != ROBUSTNESS or main is None or not (main.records and main.has_labels):
            continue
        for outcome in outcomes:
            if outcome.records:
                curves = noisy if outcome.job.corruptions[0][0] == NOISE else masked
                curves.setdefault((method, dataset), {0: main}).update(outcome.by_level())
    if masked:
        words = "robustness_missing", "ACC as views go missing", _about_masks(masked)
        yield _plot(context, masked, "acc", *words, "Missing rate")
        yield _table(context, masked, "acc", *words, with_mean=False)
    if noisy:
        words = "robustness_noise", "ACC as views get noisy", _NOISE
        yield _plot(context, noisy, "acc", *words, "Noise (standard deviations)")
        yield _table(context, noisy, "acc", *words, with_mean=False)


def mask_files(context: ReportContext) -> Iterator[tuple[str, bytes]]:
    """For each data set and rate, a MAT file whose cell `folds` has each seed's mask."""
    from scipy.io import savemat

    for dataset in context.datasets:
        for rate, masks in context.comparison.masks(dataset).items():
            # A seed takes the mask at its own number, modulo their count.
            seeds = sorted(masks, key=lambda seed: seed % len(masks))
            folds = np.empty((1, len(seeds)), object)
            for place, seed in enumerate(seeds):
                folds[0, place] = masks[seed].astype(np.uint8)
            file = io.BytesIO()
            savemat(file, {"folds": folds, "seeds": seeds}, do_compression=True)
            yield f"masks/{file_stem(dataset)}_{rate:g}.mat", file.getvalue()


def _about_masks(curves: Curves) -> str:
    kinds = {
        kind
        for curve in curves.values()
        for outcome in curve.values()
        for kind, level in outcome.job.corruptions
        if level
    }
    meanings = {
        "the one that the given masks were made for"
        if kind.startswith(GIVEN)
        else MASKS.get(kind, MASKS["samples"])
        for kind in kinds
    }
    return (
        f"The rate r is {' or '.join(sorted(meanings))}. All methods get the same masks, and one "
        "that needs complete views gets the view's mean in place of a missing one."
    )


def _table(
    context: ReportContext,
    curves: Curves,
    metric: str,
    name: str,
    title: str,
    about: str,
    *,
    with_mean: bool,
) -> Table:
    levels = sorted({level for curve in curves.values() for level in curve})
    higher_is_better = context.metrics[metric].higher_is_better
    rows: list[Row] = []
    for dataset, heading in context.datasets.items():
        methods = [method for method in context.methods if (method, dataset) in curves]
        outcomes = [[curves[method, dataset].get(level) for method in methods] for level in levels]
        if with_mean:
            outcomes.insert(0, [context.get(method, dataset) for method in methods])
        columns = [
            [score_entry(one, context.reading, metric) if one else gap("not run") for one in column]
            for column in outcomes
        ]
        if higher_is_better is not None:
            columns = [emphasised(column, lowest=not higher_is_better) for column in columns]
        for method, *entries in zip(methods, *columns, strict=True):
            rows.append([heading, *with_shared_notes(context.methods[method], entries)])
    header = ["Data set", "Method", *(f"{level:g}" for level in levels)]
    if with_mean:
        header = ["Data set", "Method", "Mean", *(f"r = {level:g}" for level in levels)]
    caption = f"{about} {context.seeds_text(of_means=False)} {context.meaning(context.reading)}"
    marks_best = higher_is_better is not None
    return Table(name, title, caption, header, rows, grouped=True, marks_best=marks_best)


def _plot(
    context: ReportContext,
    curves: Curves,
    metric: str,
    name: str,
    title: str,
    about: str,
    x_label: str,
) -> Plot:
    styles = line_styles(context.methods)
    methods = list(dict.fromkeys(method for method, _ in curves))

    def draw(dataset: str, axes: Axes) -> None:
        for method in methods:
            curve = dict(sorted(curves.get((method, dataset), {}).items()))
            scores = [outcome.score(context.reading, metric) for outcome in curve.values()]
            means, deviations = means_and_deviations(scores)
            look: dict[str, Any] = {"fmt": f"{styles[method]}-", "markersize": 3, "linewidth": 1}
            axes.errorbar(list(curve), means, deviations, elinewidth=0.5, **look)
        axes.set(xlabel=x_label, ylabel=f"{context.metrics[metric].title}, {context.reading_title}")

    datasets = [name for name in context.datasets if any(key[1] == name for key in curves)]
    figure = panels([(context.datasets[name], partial(draw, name)) for name in datasets])
    headings = [context.methods[method] for method in methods]
    handles = [
        figure.axes[0].plot([], [], f"{styles[method]}-", markersize=3)[0] for method in methods
    ]
    legend_below(figure, handles, headings)
    caption = (
        f"{about} The grid is searched again at each point, and a method that failed has none "
        f"there. {context.seeds_text(of_means=False)}"
    )
    caption += starred([*headings, *(context.datasets[name] for name in datasets)])
    return Plot(name, title, caption, figure)
