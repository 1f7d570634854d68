"""Panels of how a score depends on one or two parameters, whatever they are called."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes

from mvbench.report.plots.canvas import BLUE, Drawing, heat, means_and_deviations
from mvbench.results.outcome import Outcome
from mvbench.results.readings import best_for_all_seeds
from mvbench.text import value_text


def _values(outcome: Outcome, name: str) -> list[Any]:
    values = outcome.swept[name]
    return sorted(values) if all(isinstance(value, Real) for value in values) else values


def _ticks(values: Sequence[Any]) -> list[str]:
    return [
        f"{value:.3g}" if isinstance(value, float) else value_text(value)[:14] for value in values
    ]


def _means(metric: str, pair: Sequence[str], outcome: Outcome) -> np.ndarray | None:
    """The metric at each pair of values, with the other parameters at their best."""
    if not (outcome.is_scored and set(pair) <= outcome.swept.keys()):
        return None
    best = best_for_all_seeds(outcome.finished, len(outcome.by_draw))
    if not best:
        return None
    others = {name: value for name, value in best[0].cell.parameters.items() if name not in pair}
    plane = outcome.where(others)

    rows, columns = (_values(outcome, name) for name in pair)
    means = np.full((len(rows), len(columns)), np.nan)
    for i, j in np.ndindex(means.shape):
        score = plane.where({pair[0]: rows[i], pair[1]: columns[j]}).score("best_mean", metric)
        if score is not None:
            means[i, j] = score.mean
    return means if np.isfinite(means).any() else None


def heat_map(metric: str, pair: Sequence[str], outcome: Outcome) -> Drawing:
    means = _means(metric, pair, outcome)
    if means is None:
        return None

    def draw(axes: Axes) -> None:
        # A scale of at least 0.2 keeps small differences looking small.
        top = np.nanmax(means)
        heat(axes, means, min(np.nanmin(means), top - 0.2), top + 0.02, ".3f")
        rows, columns = (_ticks(_values(outcome, name)) for name in pair)
        axes.set_yticks(range(len(rows)), rows)
        axes.set_xticks(range(len(columns)), columns, rotation=_rotation(columns))
        axes.set(ylabel=pair[0], xlabel=pair[1])

    return draw


def bars(title: str, metric: str, pair: Sequence[str], outcome: Outcome) -> Drawing:
    means = _means(metric, pair, outcome)
    if means is None:
        return None

    def draw(axes: Any) -> None:
        i, j = np.nonzero(np.isfinite(means))
        colours = mpl.colormaps["viridis"](0.15 + 0.75 * i / max(len(means) - 1, 1))
        axes.bar3d(
            j - 0.3,
            i - 0.3,
            0,
            0.6,
            0.6,
            means[i, j],
            color=colours,
            edgecolor="0.2",
            linewidth=0.2,
        )
        for axis, name in ((axes.yaxis, pair[0]), (axes.xaxis, pair[1])):
            ticks = _ticks(_values(outcome, name))
            axis.set_ticks(range(len(ticks)), ticks)
            axis.set_label_text(name, fontsize=7)
            axis.labelpad = -6
        axes.set_zlim(0, 1)
        axes.zaxis.set_rotate_label(True)
        axes.set_zlabel(title, fontsize=7, labelpad=-7)
        axes.tick_params(labelsize=5.5, pad=-3)
        axes.view_init(28, -55)
        axes.set_box_aspect((1, 1, 0.8), zoom=0.84)

    return draw


def curve(name: str, outcome: Outcome) -> Drawing:
    if not (outcome.is_scored and name in outcome.swept):
        return None
    values = _values(outcome, name)
    scores = [outcome.where({name: value}).score("best_mean") for value in values]

    def draw(axes: Axes) -> None:
        means, deviations = means_and_deviations(scores)
        is_ordered = all(isinstance(value, Real) for value in values)
        style = "o-" if is_ordered else "o"
        axes.errorbar(
            range(len(values)), means, deviations, fmt=style, color=BLUE, markersize=3, capsize=2
        )
        ticks = _ticks(values)
        axes.set_xticks(range(len(values)), ticks, rotation=_rotation(ticks))
        # A scale of at least 0.1 keeps small differences looking small.
        low, high = axes.get_ylim()
        margin = max(0.1 - (high - low), 0) / 2
        axes.set(
            xlabel=name,
            ylabel="ACC",
            xlim=(-0.4, len(values) - 0.6),
            ylim=(low - margin, high + margin),
        )

    return draw


def _rotation(ticks: Sequence[str]) -> int:
    if len(ticks) > 8:
        return 90
    width = max(map(len, ticks)) * len(ticks)
    return 30 if width > 24 else 0
