"""Writes the shipped results from a results folder in which the built-in experiments have run.

    python -m scripts.ship RESULTS_DIR [EXPERIMENT ...]

A job that the folder lacks keeps its shipped results, so only what has changed needs to be run.
"""

import sys
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from mvbench.api import Results
from mvbench.configs import SHIPPED_DIR
from mvbench.plan.planner import Plan
from mvbench.plan.reference import SHIPPED_EXPERIMENTS, experiment_plan
from mvbench.report.plots.learned import MAP
from mvbench.report.plots.maps import tsne_map
from mvbench.results.outcome import Outcome
from mvbench.results.readings import Pick
from mvbench.results.reference import shipped_outcome
from mvbench.results.scores import Scorer
from mvbench.results.staleness import Staleness
from mvbench.store.folder import Store
from mvbench.store.records import Arrays, Record, Thin
from mvbench.store.shipped import OTHER_METRICS, ShippedResults, write_shipped

# The report reads these only to find defects, which are shipped in their place.
_NOT_SHIPPED = ("contingency", "labels")


class WatchedStore(Store):
    """Remembers the arrays that a report has read."""

    def __init__(self, results_dir: str | Path) -> None:
        super().__init__(results_dir)
        self.read_arrays: dict[str, Arrays] = defaultdict(dict)

    def arrays(self, record: Record, *names: str) -> Arrays:
        found = super().arrays(record, *names)
        self.read_arrays[record.id] |= {k: v for k, v in found.items() if k not in _NOT_SHIPPED}
        return found


def ship(plan: Plan, store: WatchedStore, path: Path) -> None:
    scorer, staleness = Scorer(store), Staleness(store)
    earlier = ShippedResults(path) if path.exists() else None
    outcomes = []
    for job in plan.jobs:
        outcome = Outcome.read(scorer, staleness, job)
        if earlier and not outcome.records:
            outcome = shipped_outcome(earlier, scorer, job)
        if len(outcome.records) < len(outcome.cells):
            print(f"Incomplete: {job.study}, {job}")
        outcomes.append(outcome)
    # Writing the report shows which repeats it examines, and which arrays it plots.
    plan = replace(plan, settings=plan.settings.changed({"reference": True}))
    with tempfile.TemporaryDirectory() as folder:
        Results(outcomes, plan, scorer).report(folder)

    records, data = {}, {}
    for outcome in outcomes:
        for record in outcome.records:
            records[record.cell.key] = record if record.thin else _thinned(record, scorer, store)
        if outcome.facts and outcome.records:
            facts, arrays = data.setdefault(outcome.facts.name, (outcome.facts, {}))
            if facts.content != outcome.facts.content:
                sys.exit(f"Your {facts.name} differs from the shipped one. Run all its jobs.")
            thins = [records[record.cell.key].thin for record in outcome.records]
            if any({MAP, "graph_sample"} & thin.arrays.keys() for thin in thins if thin):
                arrays |= _classes(outcome)
    write_shipped(path, records.values(), list(data.values()))
    print(f"Wrote {len(records):,} records, {path.stat().st_size / 1e6:.2f} MB, to {path}")


def _thinned(record: Record, scorer: Scorer, store: WatchedStore) -> Record:
    if not record.ok:
        return replace(record, thin=Thin({}, {}, {}, {}))
    means = {name: scorer.score(Pick(record, None), name) for name in OTHER_METRICS}
    deviations = {name: scorer.deviation(record, name) for name in OTHER_METRICS}
    examined = ((r, scorer.examined.get((record.id, r))) for r in range(record.n_repeats))
    defects = {repeat: [defect.name for defect in found] for repeat, found in examined if found}
    arrays = dict(store.read_arrays[record.id])
    if "embedding" in arrays:
        arrays[MAP] = tsne_map(arrays.pop("embedding")).astype(np.float32)
    if "graph_sample" in arrays:  # its plot has no scale
        graph = arrays["graph_sample"]
        arrays["graph_sample"] = (graph / np.abs(graph).max()).astype(np.float16)
    return replace(record, thin=Thin(means, deviations, defects, arrays))


def _classes(outcome: Outcome) -> Arrays:
    """They colour the maps and sort the graphs."""
    arrays = outcome.sample_arrays()
    return {"labels": arrays["labels"].astype(np.uint8), "class_names": arrays["class_names"]}


def main(results_dir: str, *names: str) -> None:
    for name in names or SHIPPED_EXPERIMENTS:
        store, path = WatchedStore(results_dir), SHIPPED_DIR / f"{name}.npz"
        at_hand = {record.facts.name for record in store.data_records().values()}
        if path.exists():
            at_hand |= ShippedResults(path).facts.keys()
        ship(experiment_plan(name, at_hand), store, path)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(*sys.argv[1:])
