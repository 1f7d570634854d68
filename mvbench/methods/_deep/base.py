"""The deep methods as estimators. Importing this does not load PyTorch."""

from collections.abc import Callable, Iterable, Sequence
from importlib import import_module
from typing import Any, ClassVar

import numpy as np

from mvbench.errors import InputError, MissingExtraError
from mvbench.methods._incomplete import incomplete_views
from mvbench.methods.base import MultiViewClusterer
from mvbench.methods.stages import Stages
from mvbench.numerics.devices import CUDA
from mvbench.numerics.scaling import Matrix
from mvbench.numerics.views import to_dense
from mvbench.rules import Constraint, integer, number, one_of

_WIDTHS = Constraint(
    "a list of positive integers",
    lambda value: isinstance(value, list | tuple) and all(map(integer(1).holds, value)),
)
DEEP_CONSTRAINTS = {
    "hidden_sizes": _WIDTHS,
    "code_size": integer(1),
    "epochs": integer(1),
    "batch_size": integer(2),
    "learning_rate": number(0, above=True),
    "temperature": number(0, above=True),
    "label_epochs": one_of((True, False)),
    "dtype": one_of(("float32", "float64")),
}
AUTOENCODER_CONSTRAINTS = DEEP_CONSTRAINTS | {
    "pretrain_epochs": integer(0),
    "feature_size": integer(1),
}


class DeepClusterer(MultiViewClusterer):
    """A method that trains a network. A subclass implements `_train`, which may import PyTorch."""

    hidden_sizes: Sequence[int]
    code_size: int
    epochs: int
    batch_size: int
    learning_rate: float
    temperature: float
    label_epochs: bool
    dtype: str
    embedding_: np.ndarray

    # Whether all that it learns comes from comparing one view with another.
    _needs_two_views: ClassVar[bool] = False

    def _train(self, views: list[Any], seed: int, stage: Stages) -> None:
        """Trains on the scaled views, which are tensors, and hands its epochs to `_record`."""
        raise NotImplementedError

    def _labels_of(self, output: np.ndarray, seed: int) -> np.ndarray:
        """The clusters, from what the network gives for each sample."""
        # All but MFLVC are also an EmbeddingClusterer.
        model: Any = self
        model.embedding_ = output
        return model._final_kmeans(seed, 1, Stages()).labels[0]

    def _check_parameters(self) -> None:
        try:
            import_module("torch")
        except ImportError as error:
            raise MissingExtraError(
                f"{type(self).__name__} needs PyTorch, which could not be imported ({error}). "
                "Install mvbench[torch]."
            ) from error
        super()._check_parameters()

    def _solve(self, matrices: list[Matrix], seed: int, stage: Stages) -> None:
        from mvbench.methods._deep.training import training_state

        name = type(self).__name__
        if self._needs_two_views and len(matrices) < 2:
            raise InputError(f"{name} contrasts views with each other, so it needs at least two.")
        if matrices[0].shape[0] < 2:
            raise InputError(f"{name} contrasts samples with each other, so it needs at least two.")
        views = stage(scaled_tensors, matrices, self._observed, self.scale, self.dtype, self.device)
        with training_state(seed, 1, self.device == CUDA):
            self._train(views, seed, stage)

    def _record(
        self,
        pretraining: Sequence[float],
        epochs: Iterable[float],
        output: Callable[[], np.ndarray],
        seed: int,
    ) -> None:
        """Runs the epochs, and sets `objective_` and, if asked for, `labels_by_epoch_`."""
        losses, labels = list(pretraining), []
        for loss in epochs:
            losses.append(loss)
            if self.label_epochs:
                labels.append(self._labels_of(output(), seed))
        self.objective_ = np.array(losses)
        if self.label_epochs:
            self.labels_by_epoch_ = np.array(labels, np.int32)
        elif hasattr(self, "labels_by_epoch_"):  # from an earlier fit
            del self.labels_by_epoch_


class AutoencoderClusterer(DeepClusterer):
    """A deep method that first trains an autoencoder for each view."""

    pretrain_epochs: int
    feature_size: int
    _constraints: ClassVar[dict[str, Constraint]] = AUTOENCODER_CONSTRAINTS


def scaled_tensors(
    matrices: list[Matrix], observed: np.ndarray | None, scale: str | None, dtype: str, device: str
) -> list[Any]:
    """Dense copies on the device. A missing view has no part in scaling, and is a row of NaN."""
    from mvbench.methods._deep.training import as_tensors

    data = incomplete_views(matrices, observed, scale, "float64")
    arrays = []
    for view, present in zip(data.views, data.observed.T, strict=True):
        scaled = to_dense(view).astype(dtype)
        scaled[~present] = np.nan
        if scale == "minmax":  # these papers scale to [0, 1], and ours to [−1, 1]
            scaled -= np.nanmin(scaled, axis=0)
            scaled /= 2
        arrays.append(scaled)
    return as_tensors(arrays, device)
