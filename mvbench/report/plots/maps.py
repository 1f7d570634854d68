"""Samples on a plane, coloured by their class or cluster."""

from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes

from mvbench.report.plots.canvas import Drawing

TSNE_SAMPLES = 500
_MOST_CLASSES_IN_LEGEND = 20


def sample_map(
    embedding: np.ndarray,
    groups: np.ndarray,
    word: str,
    names: Any = (),
    n_shown: int = TSNE_SAMPLES,
) -> Drawing:
    """A t-SNE map of some random samples. `word` says what the groups are."""
    samples = embedding[_shown(len(embedding), n_shown)]
    if min(samples.shape) < 2 or not (np.isfinite(samples).all() and np.ptp(samples, axis=0).any()):
        return None
    return lambda axes: draw_map(tsne_map(embedding, n_shown), groups, word, names, axes)


def _shown(n_samples: int, n_shown: int) -> np.ndarray:
    return np.random.default_rng(0).permutation(n_samples)[:n_shown]


def draw_map(places: np.ndarray, groups: np.ndarray, word: str, names: Any, axes: Axes) -> None:
    """`places` come from `tsne_map`, and `groups` are those of all the samples."""
    x, y = places.T
    own, n_groups = groups[_shown(len(groups), len(places))], int(groups.max()) + 1
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set(visible=True, color="0.7")
    if n_groups > _MOST_CLASSES_IN_LEGEND:
        points = axes.scatter(x, y, c=own, cmap="turbo", s=6, linewidths=0)
        axes.figure.colorbar(points, ax=axes, label=word)
        return
    palette = mpl.colormaps["tab10" if n_groups <= 10 else "tab20"]
    for group in np.unique(own):
        axes.scatter(
            x[own == group],
            y[own == group],
            6,
            color=palette(group),
            linewidths=0,
            label=f" {names[group][:12] if len(names) else group}",
        )
    axes.legend(
        title=word,
        title_fontsize=6,
        fontsize=5.5,
        ncols=1 if n_groups <= 10 else 2,
        loc="center left",
        bbox_to_anchor=(1, 0.5),
        markerscale=1.6,
        borderaxespad=0,
        handletextpad=0,
        columnspacing=0,
    )


def tsne_map(embedding: np.ndarray, n_shown: int = TSNE_SAMPLES) -> np.ndarray:
    from sklearn.manifold import TSNE  # slow to import

    samples = embedding[_shown(len(embedding), n_shown)]
    # t-SNE works in single precision, which very large or small units would not survive.
    centred = samples - samples.mean(axis=0, dtype=np.float64)
    centred /= np.abs(centred).max()
    perplexity = min(30, len(samples) / 4)
    return TSNE(perplexity=perplexity, max_iter=500, random_state=0).fit_transform(centred)
