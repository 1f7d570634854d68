"""Answers requests, and keeps the data and shared stages that the next one may need again."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from mvbench.data.dataset import Dataset
from mvbench.data.loading import load_configured
from mvbench.errors import InputError
from mvbench.numerics.devices import check_device
from mvbench.plan.facts import IN_MEMORY, DataFacts, in_memory_data, sample_arrays
from mvbench.plan.jobs import Cell, Job
from mvbench.rules import AUTO
from mvbench.run.estimators import Estimator, estimator_for, load_method
from mvbench.run.fits import run_fit
from mvbench.run.meters import Clock, PeakMemory
from mvbench.run.requests import Activity, CountFits, Fit, Request, Result
from mvbench.run.samples import ShuffledData, corrupted
from mvbench.run.stages import SharedStages, StageIds
from mvbench.store.records import Arrays


class Session:
    """In a worker, `tell` passes on what it is busy with, `fetch_data` gets a Dataset that was
    given in memory, and `modules` holds the digests of the user's modules that it has loaded.
    """

    def __init__(
        self,
        tell: Callable[[Activity], None] = lambda activity: None,
        fetch_data: Callable[[], Dataset] | None = None,
        modules: Mapping[str, str] | None = None,
    ) -> None:
        self._tell, self._fetch_data = tell, fetch_data
        self._modules = {} if modules is None else modules
        self.activity = Activity()
        self._clock, self._peak = Clock(self._on_compiling), PeakMemory()
        self._stage_ids = StageIds(self._clock, lambda stage: self._announce(stage=stage))
        self._interpreter_mb = 0.0
        # Each of these two begins with what tells whether it serves the next request.
        self._data: tuple[Any, DataFacts, ShuffledData] | None = None
        self._stages: tuple[Any, SharedStages] | None = None

    def close(self) -> None:
        self._clock.close()
        self._peak.close()

    def answer(self, request: Request) -> Any:
        self.activity = Activity()
        if isinstance(request, Fit):
            return self._fit(request)
        if isinstance(request, CountFits):
            check_device(request.job.device)
            return self._count_fits(request.job, request.cell)
        return self._describe(request)

    def _describe(self, request: Request) -> tuple[DataFacts, Arrays]:
        dataset = self._load(request)
        self._data = (request.job.dataset_key, None), DataFacts.of(dataset), ShuffledData(dataset)
        return self._data[1], sample_arrays(dataset)

    def _count_fits(self, job: Job, cell: Cell) -> int:
        loaded = load_method(job.method)
        self._announce(is_fitting=True)
        try:
            estimator = estimator_for(job.method, loaded, cell)
        except InputError:
            self._announce(is_fitting=False)  # wrong parameters end the job
            raise
        self._announce(is_fitting=False)
        if cell.n_clusters == AUTO and not estimator.chooses_n_clusters:
            cause = f"{cell.dataset} has no labels"
            if job.n_clusters == AUTO:
                cause = f"{job.method.title} cannot choose"
            raise InputError(f"{cause}, so say how many clusters: n_clusters=K.")
        return cell.repeats if estimator.is_refitted else 1

    def _fit(self, request: Fit) -> Result:
        job, cell = request.job, request.cell
        data = self._data_for(request)
        stages = self._stages_for(job, cell, data)
        loaded = load_method(job.method)
        self._announce(is_fitting=True)  # a constructor may fail or hang for this setting alone
        estimator = estimator_for(job.method, loaded, cell, request.repeat)
        self._announce(is_fitting=False)
        is_filled = _needs_filling(estimator, job, cell, data)
        estimator.prepare(data)

        self._peak.release()
        self._clock.device = estimator.device
        limits = request.limits.seconds, request.timed_out_stages
        self._stage_ids.begin_fit(data.matrices, f"seed {cell.seed}", *limits)
        self._announce(is_fitting=True)
        try:
            record, arrays = run_fit(
                cell, estimator, data, stages, self._interpreter_mb, request.earlier
            )
        except BaseException:
            stages.forget()  # a failure may leave one of them half done
            raise
        modules = dict(self._modules) if job.method.is_outside else {}
        record = replace(record, filled=is_filled, modules=modules)
        return Result(record, arrays)

    def _load(self, request: Request) -> Dataset:
        self._data = self._stages = None  # frees the memory first
        job = request.job
        if not job.dataset.get(IN_MEMORY):
            return load_configured(job.loading_config, request.data_dir, request.limits.gigabytes)
        dataset = self._fetch_data() if self._fetch_data else job.data
        assert dataset
        return in_memory_data(dataset, job.loading_config)

    def _data_for(self, request: Fit) -> ShuffledData:
        cell = request.cell
        identity = request.job.dataset_key, cell.corruption and (cell.corruption, cell.seed)
        if self._data is None or self._data[0] != identity:
            dataset = self._load(request)
            facts = DataFacts.of(dataset)
            if cell.corruption:
                given = request.job.mask_sources.get(cell.level)
                dataset = corrupted(dataset, cell.corruption, cell.seed, given)
            self._data = identity, facts, ShuffledData(dataset)
        _, facts, data = self._data
        if facts.content != cell.data or cell.ids not in (None, facts.ids):
            raise InputError(f"{cell.dataset} changed during the run. Run it again.")
        return data

    def _stages_for(self, job: Job, cell: Cell, data: ShuffledData) -> SharedStages:
        """The cells of one job and seed share their stages, and the order of the samples."""
        if self._stages is None or self._stages[0] != (job, cell.seed):
            self._stages = None  # they hold the samples in their old order
            data.arrange(cell.seed if cell.shuffle else None)
            data.balanced  # noqa: B018  (made now, so that no fit's peak is charged for it)
            # Measured anew, so that no method is charged for what an earlier one left behind.
            self._interpreter_mb = self._peak.begin_job() - data.megabytes
            grid = {name: _distinct(values) for name, values in job.method.grid.items()}
            stages = SharedStages(grid, self._clock, self._peak, self._stage_ids)
            self._stages = (job, cell.seed), stages
        return self._stages[1]

    def _on_compiling(self, is_compiling: bool) -> None:
        self._announce(is_compiling=is_compiling)
        if is_compiling:
            self._peak.pause()
        else:
            self._peak.resume()

    def _announce(self, **changes: Any) -> None:
        self.activity = self.activity._replace(**changes)
        self._tell(self.activity)


def _needs_filling(estimator: Estimator, job: Job, cell: Cell, data: ShuffledData) -> bool:
    """Whether the estimator gets means in place of missing values."""
    if not data.n_incomplete or estimator.takes_missing:
        return False
    if not job.may_fill(cell):
        raise InputError(
            f"{cell.method} needs complete views, but {data.n_incomplete} of the "
            f"{len(data.order)} samples of {cell.dataset} lack a view or a value. Set missing=drop "
            "to leave those samples out, or missing=mean to fill in the means."
        )
    return True


def _distinct(values: list[Any]) -> list[Any]:
    return [value for i, value in enumerate(values) if value not in values[:i]]
