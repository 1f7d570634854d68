"""The jobs behind whatever a store holds, found without their configs."""

from dataclasses import replace

from mvbench.errors import InputError
from mvbench.plan.jobs import MAIN, ROBUSTNESS, Job
from mvbench.plan.planner import ABLATION
from mvbench.results.outcome import Outcome
from mvbench.results.scores import Scorer
from mvbench.results.staleness import Staleness
from mvbench.store.folder import Store, collector_paused
from mvbench.store.records import DataRecord, Record


@collector_paused()
def stored_outcomes(scorer: Scorer, staleness: Staleness) -> list[Outcome]:
    """One for each job that has a current record, unless another job's grid holds all of it."""
    store = scorer.store
    records = {record.cell.key: record for record in store.records()}
    for key in staleness.stale_keys(list(records.values())):
        del records[key]
    data = {k: d.facts for k, d in staleness.data_records.items() if not staleness.is_replaced(k)}
    jobs = {
        (repr(run.job), run.dataset_key): run.job for run in store.jobs_behind(records.values())
    }

    outcomes = []
    for (_, key), job in sorted(jobs.items(), key=lambda item: item[0]):
        if key in data:
            cells = job.cells(data[key])
            found = [records[cell.key] for cell in cells if cell.key in records]
            study = job.study if job.study in (ABLATION, ROBUSTNESS) else MAIN
            job = replace(job, study=study, experiment=None, label=None)
            outcomes.append(Outcome(scorer, job, key, data[key], cells, found))
    if not (kept := _without_contained(outcomes)):
        raise InputError(f"{store.results_dir} holds no current results. Run something first.")
    return sorted(kept, key=lambda o: (o.job.method.name, o.job.dataset_name, o.job.seeds))


def _without_contained(outcomes: list[Outcome]) -> list[Outcome]:
    """Those that have records, and whose records are not all in another one of the same study."""
    kept = []
    grids_with: dict[tuple[object, str], list[set[str]]] = {}
    for outcome in sorted(
        outcomes, key=lambda one: (-len(one.records), len(one.cells), not one.job.is_fair)
    ):
        keys = {record.cell.key for record in outcome.records}
        study = outcome.job.study, outcome.job.corruptions
        if outcome.records and not any(keys <= g for g in grids_with.get((study, min(keys)), [])):
            kept.append(outcome)
            for key in keys:
                grids_with.setdefault((study, key), []).append(keys)
    return kept


def experiment_cells(
    store: Store, staleness: Staleness, records: list[Record], name: str
) -> dict[str, list[str]]:
    """The studies of each stored cell that belongs to the experiment, by the cell's key."""
    studies: dict[str, list[str]] = {}
    for own_records, jobs in store.experiment_jobs(records, name):
        studies |= _studies(staleness, own_records, jobs)
    return studies


def _studies(staleness: Staleness, records: list[Record], jobs: list[Job]) -> dict[str, list[str]]:
    keys = {record.cell.key for record in records}
    contents = {(record.cell.dataset, record.cell.data) for record in records}
    studies: dict[str, list[str]] = {}
    for job in jobs:
        data = staleness.data_records.get(job.dataset_key)
        # The data of a stale cell is no longer stored, but the cell says what its content was.
        for dataset, content in contents:
            if data and dataset == data.facts.name and _could_be(staleness, data, content):
                for key in keys.intersection(
                    c.key for c in job.cells(replace(data.facts, content=content))
                ):
                    if job.study not in studies.setdefault(key, []):
                        studies[key].append(job.study)
    return studies


def _could_be(staleness: Staleness, data: DataRecord, content: str) -> bool:
    """Whether the data set has or had this content, as opposed to another one of its name."""
    known = (other.facts.content for other in staleness.data_records.values())
    return content == data.facts.content or content not in known
