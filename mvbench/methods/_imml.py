"""What the methods from the package imml share. It is the extra ``mvbench[incomplete]``."""

from types import ModuleType

import numpy as np

from mvbench.errors import InputError, MissingExtraError
from mvbench.methods._incomplete import TakesMissingViews, incomplete_views
from mvbench.methods.stages import Stages
from mvbench.numerics.memory import require_memory
from mvbench.numerics.rounding import on_grid
from mvbench.numerics.scaling import Matrix
from mvbench.numerics.views import to_dense


class FromImml(TakesMissingViews):
    """Checks and scales the views, and leaves the method itself to imml."""

    def _check_parameters(self) -> None:
        super()._check_parameters()
        if self.n_clusters < 2:
            raise InputError(f"{type(self).__name__} needs at least two clusters.")
        self._imml()  # here, the slow import is no part of a fit's time

    def _imml(self) -> ModuleType:
        try:
            import imml.cluster
        except ImportError as error:
            raise MissingExtraError(
                f"{type(self).__name__} needs the package imml, which could not be imported "
                f"({error}). Install the extra mvbench[incomplete]."
            ) from error
        return imml.cluster

    def _dense_views(self, matrices: list[Matrix], stage: Stages) -> list[np.ndarray]:
        """Scaled, with a row of NaN where a view is missing."""
        name, n_samples = type(self).__name__, matrices[0].shape[0]
        if len(matrices) < 2:
            raise InputError(f"{name} needs at least two views.")
        # Each of these methods holds about this many n×n matrices at once.
        require_memory((2 * len(matrices) + 5) * 8 * n_samples**2, f"{name}'s n×n matrices")
        data = stage(incomplete_views, matrices, self._observed, self.scale, "float64")
        # Rounded, so that the last bits do not choose between neighbours that are equally far.
        views = [on_grid(to_dense(view)) for view in data.views]
        for view, present in zip(views, data.observed.T, strict=True):
            view[~present] = np.nan
        return views

    def _check_view_sizes(self, views: list[np.ndarray], more_than: int, source: str) -> None:
        """`source` names the parameter that `more_than` comes from."""
        for number, view in enumerate(views, 1):
            count = np.count_nonzero(is_present(view))
            if count <= more_than:
                raise InputError(
                    f"Only {count} samples have view {number}, and {type(self).__name__} needs "
                    f"more than {source}, which is {more_than}."
                )


def is_present(view: np.ndarray) -> np.ndarray:
    return ~np.isnan(view[:, 0])
