"""One plot of every score and gain of ours against the published one."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from mvbench.report.context import ReportContext
from mvbench.report.papers.paper import Paper
from mvbench.report.papers.scores import TOLERANCE
from mvbench.report.plots.canvas import BLUE, ORANGE, Panel, Plot, legend_below, panels
from mvbench.report.table import Entry


class Point(NamedTuple):
    published: float
    ours: float
    is_of_baseline: bool
    is_comparable: bool


def scatter(
    context: ReportContext, paper: Paper, scores: list[Point], gains: list[Point]
) -> Iterator[Plot]:
    drawings: list[Panel] = []
    if scores:
        drawings.append((Entry("Scores"), partial(_draw, scores, TOLERANCE)))
    if gains:
        unit = "percent" if paper.gains[0].is_relative else "points"
        drawings.append((Entry(f"Gains in ACC ({unit})"), partial(_draw, gains, 100 * TOLERANCE)))
    if not drawings:
        return
    figure = panels(drawings, height=3.2, across=2)
    name = context.method_heading(paper.method).text
    kinds = sorted({point[2:] for point in (*scores, *gains)}, key=lambda k: (k[0], not k[1]))
    titles = [
        Entry(("Baselines" if is_of_baseline else name) + ("" if is_comparable else ", no verdict"))
        for is_of_baseline, is_comparable in kinds
    ]
    legend_below(figure, [Line2D([], [], **_look(*kind)) for kind in kinds], titles)
    caption = (
        "Each point is one published value, and ours in the same reading. In the grey band they "
        f"are within {TOLERANCE}, or {100 * TOLERANCE:g} for a gain. A hollow point is from "
        "rebuilt features or a shortened grid, and decides no verdict. Reconstructions are left "
        "out."
    )
    yield Plot("ours_against_published", "Ours against published", caption, figure)


def _look(is_of_baseline: bool, is_comparable: bool) -> dict:
    return {
        "linestyle": "none",
        "marker": "o" if is_of_baseline else "D",
        "color": BLUE if is_of_baseline else ORANGE,
        "markersize": 3.2 if is_of_baseline else 4.5,
        "markeredgewidth": 0.7,
        "fillstyle": "full" if is_comparable else "none",
        "zorder": 2 if is_of_baseline else 3,
    }


def _draw(points: Sequence[Point], tolerance: float, axes: Axes) -> None:
    values = [value for point in points for value in (point.published, point.ours)]
    margin = 0.05 * (max(values) - min(values)) + 2 * tolerance
    ends = min(values) - margin, max(values) + margin
    below, above = ([end + side * tolerance for end in ends] for side in (-1, 1))
    axes.fill_between(ends, below, above, color="0.9", linewidth=0)
    axes.plot(ends, ends, color="0.55", linewidth=0.6)
    for kind in {point[2:] for point in points}:
        own = [point for point in points if point[2:] == kind]
        axes.plot([p.published for p in own], [p.ours for p in own], **_look(*kind))
    axes.set(xlim=ends, ylim=ends, xlabel="Published", ylabel="Ours", aspect="equal")
