"""A results folder. Its files are named by their keys, so folders merge by copying."""

import gc
import logging
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import numpy as np

from mvbench.errors import InputError
from mvbench.metrics import Tables
from mvbench.plan.facts import DataFacts
from mvbench.plan.jobs import Job
from mvbench.plan.keys import digest
from mvbench.store import format_1, formats
from mvbench.store.archive import (
    Archive,
    DamagedFileError,
    StoreError,
    atomic_file,
    read_archive,
    read_arrays,
    write_archive,
)
from mvbench.store.records import Arrays, DataRecord, JobRecord, Record

logger = logging.getLogger(__name__)
Stored = TypeVar("Stored")
_RECORD_NAME = re.compile(r"[0-9a-f]{32}\.npz")


def _file(folder: Path, key: str) -> Path:
    return folder / f"{key}.npz"


@contextmanager
def collector_paused() -> Iterator[None]:
    """Records have no cycles, and searching thousands for some takes a tenth of their reading."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class Store:
    def __init__(self, results_dir: str | os.PathLike[str]) -> None:
        self.results_dir = Path(results_dir).expanduser()
        # Absolute, so that results stay readable if a notebook changes its working directory.
        self.location = self.results_dir.resolve()
        runs = self.location / "runs"
        # Failures have their own folder, so that one can never replace a result.
        self.cells, self.failures = runs / "cells", runs / "failures"
        self.datasets, self.jobs = runs / "data", runs / "jobs"
        # What would otherwise be overwritten is moved here.
        self.outdated = runs / "outdated"
        self._warned_of: set[Path] = set()
        self._truths: dict[str, np.ndarray | None] = {}

    def check_exists(self) -> None:
        if not self.location.is_dir():
            raise InputError(f"There is no results folder {self.results_dir}.")

    def write(self, record: Record, arrays: Mapping[str, np.ndarray]) -> None:
        write_archive(self._usual_file(record), formats.record_fields(record), arrays)
        if record.ok:
            _file(self.failures, record.cell.key).unlink(missing_ok=True)

    def read(
        self, key: str, *, verify: bool = False, wanted: Callable[[Record], bool] = bool
    ) -> Record | None:
        """A cell's result, else its last failure, else None. Unwanted records are passed over."""
        for folder in (self.cells, self.failures):
            record = self._read(_file(folder, key), formats.record_from, verify)
            if record and record.cell.key != key:
                self._warn(_file(folder, key), "holds another cell than its name says")
            elif record and wanted(record):
                return record
        return None

    def read_for_reuse(self, key: str) -> Record | None:
        """Like `read`, but only a record that is sound enough to spare a run its work."""
        return self.read(
            key, verify=True, wanted=lambda record: not format_1.may_have_picked_by_number(record)
        )

    def records(self) -> Iterator[Record]:
        keys = {*self._keys(self.cells), *self._keys(self.failures)}
        return filter(None, map(self.read, sorted(keys)))

    def retire(self, records: Iterable[Record]) -> None:
        """Sets records aside whose code has changed, so that they are never reused or lost."""
        for record in records:
            self._move(self._usual_file(record), self._outdated_file(record))

    def outdated_records(self) -> Iterator[Record]:
        files = (_file(self.outdated, key) for key in self._keys(self.outdated))
        return filter(None, (self._read(file, formats.record_from) for file in files))

    def arrays(self, record: Record, *names: str) -> Arrays:
        """Those of a cell's arrays that can be read. Rows are in the order of the data's file."""
        if record.thin:
            return {k: v for k, v in record.thin.arrays.items() if k in names or not names}
        outdated = self._outdated_file(record)
        return self._arrays(outdated if outdated.exists() else self._usual_file(record), names)

    def tables(self, record: Record) -> Tables | None:
        """Each repeat's contingency table, or without `has_tables` the label-free repeat's."""
        if record.has_tables:
            counts = self.arrays(record, "contingency").get("contingency")
            return None if counts is None else Tables(counts)
        truth, labels = self._truth(record.cell.data), self.arrays(record, "labels").get("labels")
        return None if truth is None or labels is None else Tables.of(truth, labels[None])

    def write_traceback(self, text: str) -> Path:
        name = Path("errors", f"{digest(text)[:8]}.txt")
        with atomic_file(self.location / name) as file:
            file.write(text.encode(errors="replace"))
        return self.results_dir / name

    def write_data(self, key: str, record: DataRecord, arrays: Mapping[str, np.ndarray]) -> None:
        before = self.read_data(key)
        if before and not before.facts.has_samples_of(record.facts):
            self._move(_file(self.datasets, key), self._outdated_data_file(before.facts))
        write_archive(_file(self.datasets, key), formats.data_fields(record), arrays)
        self.clear_data_failure(key)

    def read_data(self, key: str, *, verify: bool = False) -> DataRecord | None:
        """The data set under a job's `dataset_key`, as it was last loaded."""
        return self._read(_file(self.datasets, key), formats.data_from, verify)

    def data_arrays(self, key: str, facts: DataFacts) -> Arrays:
        """The true `labels` and the `ids` that a data set had when it had these facts."""
        record = self.read_data(key)
        if record and record.facts.has_samples_of(facts):
            return self._arrays(_file(self.datasets, key), ())
        outdated = self._outdated_data_file(facts)
        return self._arrays(outdated, ()) if outdated.exists() else {}

    def data_records(self) -> dict[str, DataRecord]:
        found = {key: self.read_data(key) for key in self._keys(self.datasets)}
        return {key: record for key, record in found.items() if record}

    def write_data_failure(self, key: str, reason: str) -> None:
        write_archive(_file(self.failures / "data", key), {"reason": reason}, {})

    def clear_data_failure(self, key: str) -> None:
        if _file(self.failures / "data", key).exists():
            _file(self.failures / "data", key).unlink(missing_ok=True)

    def read_data_failure(self, key: str) -> str | None:
        """Why the data set could not be loaded, when that was last tried."""
        return self._read(_file(self.failures / "data", key), lambda fields, _: fields["reason"])

    def write_job(self, job: Job, started_at: str) -> None:
        fields = formats.job_fields(JobRecord(job, job.dataset_key, started_at))
        write_archive(_file(self.jobs, digest(fields["job"])), fields, {})

    def job_records(self) -> list[JobRecord]:
        files = (_file(self.jobs, key) for key in self._keys(self.jobs))
        return list(filter(None, (self._read(file, formats.job_from) for file in files)))

    def jobs_behind(self, records: Iterable[Record]) -> list[JobRecord]:
        """The records of jobs, with those that the cells of an earlier format carry themselves."""
        return self.job_records() + format_1.job_records(records, self.data_records())

    def experiment_jobs(
        self, records: list[Record], name: str
    ) -> list[tuple[list[Record], list[Job]]]:
        """The jobs that were run for an experiment, beside the records that may be theirs."""
        named = [run.job for run in self.job_records() if run.job.experiment == name]
        return [format_1.experiment_jobs(records, name), (records, named)]

    def relocated(self, path: str, results_dir: str | None) -> str:
        """Where a file is now, if it was moved or copied together with the results folder."""
        if results_dir in (None, str(self.location)) or Path(path).anchor != self.location.anchor:
            return path
        moved = (self.location / os.path.relpath(path, results_dir)).resolve()
        return str(moved) if moved.exists() else path

    def _usual_file(self, record: Record) -> Path:
        return _file(self.cells if record.ok else self.failures, record.cell.key)

    def _outdated_file(self, record: Record) -> Path:
        return _file(self.outdated, digest(record.id))

    def _outdated_data_file(self, facts: DataFacts) -> Path:
        return _file(self.outdated / "data", digest([facts.content, facts.ids]))

    def _move(self, path: Path, target: Path) -> None:
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileNotFoundError):  # another run was first
                path.replace(target)
        except OSError as error:
            raise StoreError(f"Cannot move {path}: {error.strerror}.") from None

    def _truth(self, content: str) -> np.ndarray | None:
        if content not in self._truths:
            for key, data in self.data_records().items():
                self._truths[data.facts.content] = self.data_arrays(key, data.facts).get("labels")
        return self._truths.setdefault(content, None)

    def _keys(self, folder: Path) -> Iterator[str]:
        try:
            names = sorted(os.listdir(folder))  # noqa: PTH208
        except (FileNotFoundError, NotADirectoryError):
            return
        except PermissionError:
            raise StoreError(f"No permission to read {folder}.") from None
        for name in names:
            if _RECORD_NAME.fullmatch(name):
                yield name.removesuffix(".npz")
            elif name.endswith(".npz") and not name.startswith("."):
                self._warn(folder / name, "is not named like a record")

    def _read(
        self, path: Path, build: Callable[[formats.Fields, Archive], Stored], verify: bool = False
    ) -> Stored | None:
        try:
            return read_archive(path, lambda file: build(file.fields(verify=verify), file))
        except (FileNotFoundError, NotADirectoryError):
            return None
        except DamagedFileError:
            self._warn(path)
            return None

    def _arrays(self, path: Path, names: tuple[str, ...]) -> Arrays:
        try:
            return read_arrays(path, *names)
        except (DamagedFileError, FileNotFoundError):
            self._warn(path)
            return {}

    def _warn(self, path: Path, fault: str = "is damaged") -> None:
        if path not in self._warned_of:
            self._warned_of.add(path)
            remedy = " Running its job computes it again." if fault == "is damaged" else ""
            logger.warning("%s %s, and is ignored.%s", path, fault, remedy)
