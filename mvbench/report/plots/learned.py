"""Panels of what a method has learned: its objective, embedding, weights and graph."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from mvbench.report.context import ReportContext
from mvbench.report.plots.canvas import BLUE, ORANGE, Drawing, heat
from mvbench.report.plots.maps import draw_map, sample_map
from mvbench.results.outcome import Outcome

CONVERGENCE = "convergence"
MAP = "tsne_map"  # a shipped record has this array in place of its embedding


def convergence(context: ReportContext, method: str, outcome: Outcome) -> Drawing:
    objective = outcome.array(context.reading, "objective")
    if objective is None or np.isfinite(objective).sum() < 2:
        return None
    if objective.ndim == 2:
        return partial(_draw_terms, objective, outcome.array(context.reading, "objective_terms"))
    continued = _objective_without_stopping(context, method, outcome)

    def draw(axes: Axes) -> None:
        if continued is not None and len(continued) > len(objective):
            steps = np.arange(1, len(continued) + 1)
            axes.plot(steps, continued, color="0.6", linewidth=1, label="past the stopping rule")
            axes.legend(fontsize=7, loc="center right")
        axes.plot(np.arange(1, len(objective) + 1), objective, ".-", color=BLUE, markersize=3)
        axes.set(xlabel="Iteration", ylabel="Objective")
        low, high = axes.get_ylim()
        if high - low < 1e-6 * abs(high):  # it is flat but for rounding
            axes.set_ylim(high - 0.01 * abs(high), high + 0.01 * abs(high))
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
        axes.ticklabel_format(axis="y", useOffset=False, scilimits=(-4, 7))

    return draw


def _draw_terms(objective: np.ndarray, names: Any, axes: Axes) -> None:
    for name, curve in zip(names, objective.T, strict=True):
        # The space keeps a name that begins with an underscore in the legend.
        axes.plot(np.arange(1, len(curve) + 1), curve, linewidth=1, label=f" {name[:20]}")
    axes.set(xlabel="Iteration", ylabel="Objective")
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    axes.legend(fontsize=6, handlelength=1, handletextpad=0)


def scores_by_epoch(reading: str, outcome: Outcome) -> Drawing:
    acc, nmi = outcome.array(reading, "acc_by_epoch"), outcome.array(reading, "nmi_by_epoch")
    if acc is None or nmi is None:
        return None

    def draw(axes: Axes) -> None:
        epochs, best = np.arange(1, len(acc) + 1), acc.argmax()
        axes.plot(epochs, acc, color=BLUE, linewidth=1, label=f"ACC, last {acc[-1]:.3f}")
        axes.plot(
            epochs[best], acc[best], "o", color=BLUE, markersize=3, label=f"best {acc[best]:.3f}"
        )
        axes.plot(epochs, nmi, color=ORANGE, linewidth=1, label="NMI")
        axes.set(xlabel="Epoch", ylabel="Score")
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
        axes.legend(fontsize=6, handlelength=1)

    return draw


def _objective_without_stopping(
    context: ReportContext, method: str, outcome: Outcome
) -> np.ndarray | None:
    """That of the shown setting in the study of convergence, if there is one."""
    setting = outcome.swept_values(outcome.shown(context.reading).cell)
    for longer in context.of_method(method, CONVERGENCE).values():
        if longer.data_key == outcome.data_key:
            return longer.where(setting).array(context.reading, "objective")
    return None


def weights(reading: str, outcome: Outcome) -> Drawing:
    values = outcome.array(reading, "weights")
    counts = outcome.array(reading, "anchor_counts")
    if values is None or counts is None or counts.ndim != 2 or values.shape != counts.shape:
        return None

    def draw(axes: Axes) -> None:
        heat(axes, values, 0, 1, ".2f")
        axes.set_xticks(range(values.shape[1]), counts[0])
        axes.set_yticks(range(len(values)), [str(v + 1) for v in range(len(values))])
        axes.set(xlabel="Anchors", ylabel="View")

    return draw


def _groups(reading: str, outcome: Outcome) -> tuple[str, np.ndarray | None]:
    """The true classes, or else the clusters found, and the word for them."""
    arrays = outcome.sample_arrays()
    if "labels" in arrays:
        return "Class", arrays["labels"]
    return "Cluster", outcome.array(reading, "labels")


def graph(reading: str, outcome: Outcome) -> Drawing:
    return _sorted_graph(reading, outcome, outcome.array(reading, "graph_sample"))


def anchor_graphs(reading: str, outcome: Outcome) -> list[list[Callable[[Axes], None]]]:
    """For each view and number of anchors, the graph that these anchors give among the samples."""
    stacked = outcome.array(reading, "anchor_graph_sample")
    counts = outcome.array(reading, "anchor_counts")
    if stacked is None or counts is None:
        return []
    drawings = []
    for Z in np.split(stacked.astype(float), np.cumsum(counts)[:-1]):
        among_samples = Z.T @ (Z / np.maximum(Z.sum(axis=1, keepdims=True), 1e-12))
        drawing = _sorted_graph(reading, outcome, among_samples)
        if drawing:
            drawings.append(drawing)
    n_choices = counts.shape[1]
    return [drawings[start : start + n_choices] for start in range(0, len(drawings), n_choices)]


def _sorted_graph(reading: str, outcome: Outcome, values: np.ndarray | None) -> Drawing:
    index = outcome.array(reading, "graph_sample_index")
    _, groups = _groups(reading, outcome)
    if values is None or index is None or groups is None:
        return None

    def draw(axes: Axes) -> None:
        order = np.argsort(groups[index], kind="stable")
        low, high = np.quantile(values, [0.02, 0.98])
        axes.imshow(
            values[np.ix_(order, order)], "Blues", vmin=low, vmax=high, interpolation="none"
        )
        axes.set(xticks=[], yticks=[], xlabel="Samples", ylabel="Samples")

    return draw


def tsne(reading: str, outcome: Outcome) -> Drawing:
    embedding = outcome.array(reading, "embedding")
    word, groups = _groups(reading, outcome)
    if groups is None:
        return None
    names, places = outcome.sample_arrays().get("class_names", ()), outcome.array(reading, MAP)
    if places is not None:
        return partial(draw_map, places, groups, word, names)
    return None if embedding is None else sample_map(embedding, groups, word, names)
