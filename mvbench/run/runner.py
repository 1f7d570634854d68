"""The one loop: finds what a plan lacks in the store, and has it computed."""

import math
import queue
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cache
from itertools import groupby
from pathlib import Path

import mvbench.data
from mvbench.data.masks import check_rate
from mvbench.errors import InputError, MissingExtraError, is_absent
from mvbench.plan.estimates import estimated_seconds
from mvbench.plan.facts import DataFacts, files_stamp, in_memory_data, loading_keys, sample_arrays
from mvbench.plan.jobs import NOISE, Cell, Job
from mvbench.plan.keys import exact_text, files_digest
from mvbench.plan.planner import Plan
from mvbench.results.outcome import Outcome
from mvbench.results.scores import Scorer
from mvbench.results.staleness import Staleness
from mvbench.results.status import Status
from mvbench.run.cells import Batch, CellRunner, MissingCell, Work, as_input_error
from mvbench.run.executors import Executor, InProcess, InWorker
from mvbench.run.machine import Machine
from mvbench.run.progress import Progress
from mvbench.run.replay import Replay
from mvbench.run.requests import CountFits, DescribeData, Limits, WorkerError
from mvbench.store.archive import StoreError
from mvbench.store.records import TIMEOUT, DataRecord, Record

# A worker takes about this long to start, so a shorter run is left to the first one.
SECOND_WORKER_AFTER_SECONDS = 0.5


def run_jobs(plan: Plan, scorer: Scorer, progress: Progress) -> tuple[list[Outcome], list[str]]:
    """The outcomes in the plan's order, and why any job could not be run.

    Bad input stops a run at once, except in an experiment, which goes on with its other jobs.
    """
    with closing(progress), closing(_Runner(plan, scorer, progress)) as runner:
        return runner.run(), list(dict.fromkeys(runner.problems))


class _Runner:
    """Loads no data file and no kernel while all that a built-in method is asked for is stored."""

    def __init__(self, plan: Plan, scorer: Scorer, progress: Progress) -> None:
        self._plan, self._scorer, self._progress = plan, scorer, progress
        self._store, self._data_dir = scorer.store, plan.settings.data_dir
        self._staleness, self._machine = Staleness(self._store), Machine(plan)
        self._executors: list[Executor] = [
            InProcess() if plan.settings.in_process else InWorker(progress.compiling)
            for _ in range(self._machine.n_workers)
        ]
        self._executor = self._executors[0]
        self._threads = ThreadPoolExecutor(len(self._executors))
        self._cells = CellRunner(self._store, self._data_dir, progress.fits_ended)
        self._facts: dict[str, DataFacts | None] = {}
        self.problems: list[str] = []

    def close(self) -> None:
        for executor in self._executors:
            executor.close()
        self._threads.shutdown(cancel_futures=True)
        self._cells.close()

    def run(self) -> list[Outcome]:
        jobs = self._plan.jobs
        found = {id(job): self._look_up(job) for job in jobs if not job.method.unavailable}
        works = [work for work in found.values() if work]
        if self._plan.experiment:
            works.sort(key=lambda work: estimated_seconds(work.job) or math.inf)
        self._check_outside_code(works)
        self._make_batches(works)
        works = [work for work in works if not work.has_failed]
        self._progress.planned([(w.job, sum(m.fits_left for m in w.missing)) for w in works])

        outcomes = {}
        for work in self._compute(works):
            if not work.has_failed:
                outcomes[id(work.job)] = self._outcome(work)
                self._progress.job_finished(outcomes[id(work.job)], len(work.missing))
        for job in jobs:
            if job.method.unavailable:
                outcomes[id(job)] = Outcome.empty(self._scorer, job, Status.UNAVAILABLE)
        return [outcomes[id(job)] for job in jobs if id(job) in outcomes]

    def _look_up(self, job: Job) -> Work | None:
        """None if the job's data cannot be loaded."""
        if job.dataset_key not in self._facts:
            self._facts[job.dataset_key] = self._facts_or_none(job)
        facts = self._facts[job.dataset_key]
        if facts is None:
            return None
        work = Work(job, facts, job.cells(facts), self._machine.limits_for(facts, job.method))
        for cell in work.cells:
            record = self._usable(job, cell)
            if record and (record.ok or self._would_fail_again(record, work.limits)):
                work.finished[cell.key] = record
                continue
            fewer = [n for n in self._staleness.repeats_run(job.method) if n < cell.repeats]
            others = [self._usable(job, replace(cell, repeats=n)) for n in fewer]
            starts = [one for one in (record, *others) if one and _can_be_continued(one, job)]
            if starts:
                work.starts[cell.key] = max(starts, key=lambda start: start.n_repeats)
        return work

    def _usable(self, job: Job, cell: Cell) -> Record | None:
        record = self._store.read_for_reuse(cell.key)
        if record is None or (record.filled and not job.may_fill(cell)):
            return None
        if job.method.is_outside and not job.method.frozen:
            is_same_setting = exact_text(record.cell.parameters) == exact_text(cell.parameters)
            if not (is_same_setting and self._staleness.modules_are_confirmed(record)):
                self._store.retire([record])
                return None
        return record

    def _would_fail_again(self, record: Record, limits: Limits) -> bool:
        limit = limits.seconds if record.status == TIMEOUT else self._machine.memory_limit
        return record.limit is not None and limit is not None and limit <= record.limit

    def _facts_or_none(self, job: Job) -> DataFacts | None:
        try:
            return self._facts_of(job)
        except (InputError, WorkerError) as cause:
            error = self._tolerated(cause, f"load {job.dataset_name}")
        self._store.write_data_failure(job.dataset_key, str(error))
        self._progress.say(f"Left out {job.dataset_name}: {error}")
        if not is_absent(error):  # data that nobody has is only a gap in the tables
            self.problems.append(str(error))
        return None

    def _tolerated(self, cause: InputError | WorkerError, failed_to: str) -> InputError:
        """Raises the error, unless this is an experiment that can go on with its other jobs."""
        error = as_input_error(cause, failed_to, self._store)
        if not self._plan.experiment or isinstance(error, StoreError):
            raise error from None
        return error

    def _facts_of(self, job: Job) -> DataFacts:
        key, data_dir = job.dataset_key, self._data_dir
        record, stamp = self._store.read_data(key, verify=True), files_stamp(job.dataset, data_dir)
        if record and stamp and (record.files, record.readers) == (stamp, _readers_digest()):
            self._store.clear_data_failure(key)
            return record.facts
        if job.data is None:
            limits = Limits(gigabytes=self._machine.memory_limit)
            facts, arrays = self._executor.answer(DescribeData(job, data_dir, limits))
        else:
            dataset = in_memory_data(job.data, job.loading_config)
            facts, arrays = DataFacts.of(dataset), sample_arrays(dataset)
        record = DataRecord(
            facts,
            config=job.loading_config | loading_keys(job.loading_config),
            data_dir=str(data_dir.resolve()),
            files=stamp or files_stamp(job.dataset, data_dir),  # it may be downloaded by now
            readers=_readers_digest(),
            results_dir=str(self._store.location),
        )
        self._store.write_data(key, record, arrays)
        return facts

    def _check_outside_code(self, works: list[Work]) -> None:
        by_code: dict[tuple[object, ...], list[Work]] = {}
        for work in works:
            if work.job.method.is_outside:
                method = work.job.method
                by_code.setdefault((method.name, method.target, method.version), []).append(work)
        replay = Replay(self._store, self._executor, self._machine, self._data_dir, self._progress)
        for own in by_code.values():
            with self._failing(*own):
                replay.check(own)

    def _make_batches(self, works: list[Work]) -> None:
        """Checks every job's parameters before anything is computed."""
        claimed: set[str] = set()  # a cell that two jobs have in common is computed by the first
        for work in works:
            job, taken = work.job, (work.finished, claimed)
            cells = [cell for cell in work.cells if not any(cell.key in keys for keys in taken)]
            if cells and not work.has_failed:
                with self._failing(work):
                    work.batches = self._batches_of(work, cells)
                    claimed.update(cell.key for cell in cells)
            if len(cells) < len(work.cells) and not work.has_failed:
                self._cells.note_job(job)

    def _batches_of(self, work: Work, cells: list[Cell]) -> list[Batch]:
        for kind, rate in work.job.corruptions:
            if rate and kind != NOISE:
                check_rate(kind, rate, len(work.facts.view_dims), work.facts.name)
        by_setting = {exact_text(cell.parameters): cell for cell in cells}
        n_fits = {setting: self._count_fits(work, cell) for setting, cell in by_setting.items()}
        missing = [
            MissingCell(cell, n_fits[exact_text(cell.parameters)], work.starts.get(cell.key))
            for cell in cells
        ]
        by_draw = groupby(missing, lambda one: one.cell.draw)
        return [Batch(work.job, list(own), work.limits, work.lineage) for _, own in by_draw]

    def _count_fits(self, work: Work, cell: Cell) -> int:
        request = CountFits(work.job, self._data_dir, self._machine.alone(work.limits), cell)
        try:
            return self._executor.answer(request)
        except WorkerError as error:
            if error.ends_job:
                raise
            return cell.repeats  # its first fit meets the same fault, and records it

    def _compute(self, works: list[Work]) -> Iterator[Work]:
        """Yields each as it ends, in the order given."""
        for is_shared, neighbours in groupby(works, lambda work: work.limits.is_shared):
            if is_shared:
                yield from self._side_by_side(list(neighbours))
                continue
            for work in neighbours:
                self._alone(work, work.batches)
                yield work

    def _alone(self, work: Work, batches: list[Batch]) -> None:
        for batch in batches:
            for executor in self._executors[1:]:
                executor.release()  # the batch may need their memory
            self._run(work, replace(batch, limits=self._machine.alone(work.limits)), self._executor)

    def _side_by_side(self, works: list[Work]) -> Iterator[Work]:
        idle: queue.LifoQueue[Executor] = queue.LifoQueue()
        idle.put(self._executor)
        others = self._executors[1:]
        timer = threading.Timer(SECOND_WORKER_AFTER_SECONDS, lambda: list(map(idle.put, others)))
        timer.daemon = True
        timer.start()

        def run(work: Work, batch: Batch) -> Batch:
            executor = idle.get()
            try:
                return replace(batch, cells=self._run(work, batch, executor))
            finally:
                idle.put(executor)

        futures = [[self._threads.submit(run, work, one) for one in work.batches] for work in works]
        for work, own in zip(works, futures, strict=True):
            too_large = [rest for rest in (future.result() for future in own) if rest.cells]
            if too_large:
                wait([future for some in futures for future in some])
                self._alone(work, too_large)
            yield work

    def _run(self, work: Work, batch: Batch, executor: Executor) -> list[MissingCell]:
        if not work.has_failed:
            with self._failing(work):
                return self._cells.run(batch, executor)
        return []

    @contextmanager
    def _failing(self, *works: Work) -> Iterator[None]:
        """An error in the block ends these jobs, and the whole run unless it is an experiment."""
        try:
            yield
        except (InputError, WorkerError) as cause:
            job = works[0].job
            error = self._tolerated(cause, f"start {job.method.name} on {job.dataset_name}")
            if isinstance(error, MissingExtraError):
                self._progress.say(f"Left out {job}: {error}")
            else:
                self.problems.append(f"{job}: {error}")
            for work in works:
                work.has_failed = True

    def _outcome(self, work: Work) -> Outcome:
        found = (work.finished.get(c.key) or self._cells.records.get(c.key) for c in work.cells)
        records = list(filter(None, found))
        return Outcome(
            self._scorer, work.job, work.job.dataset_key, work.facts, work.cells, records
        )


def _can_be_continued(record: Record, job: Job) -> bool:
    """Of a built-in method's embedding, only a rounded copy is stored."""
    has_fits = record.n_repeats > 0 and record.has_tables
    return has_fits and (job.method.is_outside or not record.inertia)


@cache
def _readers_digest() -> str:
    """After a change to the readers, data is loaded again to see if its content has changed."""
    return files_digest(sorted(Path(mvbench.data.__file__).parent.rglob("*.py")))
