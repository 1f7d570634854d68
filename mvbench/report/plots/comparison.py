"""Plots across methods: accuracy and ranks."""

import math
from collections.abc import Iterator

import numpy as np
from matplotlib.figure import Figure

from mvbench.report.context import ReportContext
from mvbench.report.entries import failure_notes
from mvbench.report.plots.canvas import (
    BLUE,
    MOST_METHODS,
    ORANGE,
    WIDTH,
    Plot,
    label,
    starred,
)
from mvbench.report.significance_tables import FAILURES_ARE_LAST, RankColumn, who_takes_part
from mvbench.report.table import Entry
from mvbench.report.wording import READING_TITLES


def overview(context: ReportContext) -> Iterator[Plot]:
    reading = "best_mean" if context.ranked_reading == "label_free" else context.ranked_reading
    block = context.standing.ranked(reading)
    means, scores = block.means, block.by_dataset
    if not context.is_scored or not 0 < len(means) <= MOST_METHODS:
        return
    without_labels = context.standing.scores("label_free")
    label_free_means = context.standing.block(without_labels, block.datasets).means
    tuned = [mean.mean for mean in means.values()]
    label_free = [label_free_means[method].mean for method in means]
    names = [
        Entry(context.methods[method].text, failure_notes(scores[method].values()))
        for method in means
    ]

    figure = Figure((3.6, 0.95 + 0.19 * len(means)))
    axes, places = figure.add_subplot(), range(len(means))
    axes.hlines(places, label_free, tuned, color="0.7", linewidth=1)
    axes.plot(tuned, places, "o", color=BLUE, markersize=5, label=READING_TITLES[reading])
    axes.plot(
        label_free, places, "o", color=ORANGE, markersize=5, fillstyle="none", label="label-free"
    )
    axes.set_yticks(places, [label(name, 28) for name in names], fontsize=7)
    for tick, method in zip(axes.get_yticklabels(), means, strict=True):
        if method in context.featured[:1]:
            tick.set_fontweight("bold")
    axes.set(ylim=(len(means) - 0.5, -0.5), xlabel="Mean ACC over the data sets")
    axes.grid(axis="x", color="0.92")
    figure.legend(
        loc="outside upper right", ncols=2, fontsize=7, columnspacing=1, handletextpad=0.2
    )
    caption = (
        f"Means over {context.extent(block)}. The gap between two markers is what picking with the "
        f"true labels changes.{who_takes_part(context)}"
    )
    if len(means) < len(context.methods_in()):
        caption += " A method that lacks one of these results is left out."
    yield Plot("overview", "With and without labels", caption + starred(names), figure)


def critical_difference(context: ReportContext) -> Iterator[Plot]:
    column = RankColumn(context, context.ranked_reading)
    ranking = column.ranking
    if ranking.p_value is None or len(ranking.mean_ranks) > MOST_METHODS:
        return
    methods = sorted(ranking.mean_ranks, key=lambda method: ranking.mean_ranks[method])
    ranks = [ranking.mean_ranks[method] for method in methods]
    names = [context.methods[method].noting(*column.entry(method).notes) for method in methods]
    bars = _indistinct_ranges(ranks, ranking.critical_difference)

    # The bars come first, and below them the better half is named on the left.
    n_methods = len(methods)
    n_left, top = math.ceil(n_methods / 2), 0.4 * len(bars) + 1
    figure = Figure((WIDTH, 1 + 0.26 * (n_left + top)))
    axes = figure.add_subplot(xlim=(0.5, n_methods + 0.5), ylim=(top + n_left - 0.5, 0), yticks=[])
    axes.set_xticks(range(1, n_methods + 1, math.ceil(n_methods / 16)))
    axes.xaxis.tick_top()
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)
    axes.set_title(
        f"Mean rank (critical difference {ranking.critical_difference:.2f}, "
        f"Friedman p = {ranking.p_value:.2g})",
        pad=20,
    )
    for i, (rank, name) in enumerate(zip(ranks, names, strict=True)):
        if i < n_left:
            x, y, alignment = 0.5, top + i, "right"
        else:
            x, y, alignment = n_methods + 0.5, top + n_methods - 1 - i, "left"
        axes.plot([rank, rank, x], [0, y, y], color="0.35", linewidth=0.7)
        text = f" {label(name, 36)} ({rank:.2f}) "
        axes.text(x, y, text, ha=alignment, va="center", fontsize=7 if "\n" in text else 8)
    for level, bar in enumerate(bars, 1):
        axes.plot(bar, [0.4 * level] * 2, color=BLUE, linewidth=2.5)
    caption = (
        f"The methods are ranked by ACC ({READING_TITLES[context.ranked_reading]}) on "
        f"{context.extent(ranking.block)}, and rank 1 is best.{who_takes_part(context)} "
        "A bar joins methods that "
        f"Nemenyi's test at 5% cannot tell apart. {FAILURES_ARE_LAST}{starred(names)}"
    )
    yield Plot("critical_difference", "Critical-difference diagram", caption, figure)


def _indistinct_ranges(ranks: list[float], distance: float) -> list[tuple[float, float]]:
    """The longest ranges of these ascending ranks whose ends are at most `distance` apart."""
    ranges, furthest = [], 0
    for first, rank in enumerate(ranks):
        last = int(np.searchsorted(ranks, rank + distance, "right")) - 1
        if last > max(first, furthest):
            ranges.append((rank, ranks[last]))
            furthest = last
    return ranges
