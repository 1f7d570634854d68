"""Experiments on sets whose authors' file is absent."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from mvbench import load_results
from mvbench.api import read
from mvbench.plan import estimates
from mvbench.plan.commands import plan_report
from mvbench.plan.settings import Settings
from mvbench.report.papers.additions import paper_additions
from mvbench.report.papers.paper import Paper
from mvbench.report.papers.tables import paper_tables
from mvbench.results.staleness import Staleness
from mvbench.store.folder import Store
from tests.harness.helpers import composed, job_of, save_data
from tests.samples import blobs

RUN = "experiment=fdagf methods=[fdagf,lmvsc] datasets=[flower17] seeds=2 repeats=2 data_dir=data"


@pytest.fixture
def flowers(folder):
    (inner := Path("data/17flowers")).mkdir(parents=True)
    rng = np.random.default_rng(0)
    for i, image in enumerate(rng.integers(0, 256, (160, 8, 8), np.uint8), 1):
        Image.fromarray(image // (1 if i > 80 else 9)).save(inner / f"image_{i:04}.jpg")


def context():
    has_data = Staleness(Store("results")).has_data
    return read(plan_report(composed(RUN), (), has_data), None)._context()


def test_rebuilt_features_stand_in_until_the_authors_file_is_there(cli, flowers):
    code, out = cli(RUN, "studies=[main,order]")
    assert code == 0 and "rebuilt features stand in for: flower17" in out and "[2/2]" in out
    assert set(load_results().dataset) == {"flower17_rebuilt"}

    table = paper_tables(context(), Paper.of(context().plan))[2]
    title, _, lmvsc, fdagf = table.rows[0]
    assert title.text == "Flower17 (rebuilt)" and "Not comparable" in title.notes[0]
    assert all(entry.value and entry.detail and not entry.shade for entry in (lmvsc, fdagf))
    additions = paper_additions(context())
    assert additions.findings[0] == "None of FDAGF's published scores could be tested."
    assert [line[0].text for line in additions.answer[-1].rows] == ["Flower17 (rebuilt)"]

    views, labels = blobs(n=150)
    save_data("data/own.npz", views, labels)
    Path("data/own.npz").rename("data/flower17.mat")
    assert "rebuilt" not in cli(RUN, "studies=[main]").out
    assert context().datasets["flower17"].text == "Flower17"


def test_the_small_sets_tables_come_first(cli):
    code, out = cli(
        "experiment=quickstart methods=[concat_kmeans] datasets=[mnist,dermatology] seeds=1",
        "early_report=true data_dir=data",
    )
    steps = ["Estimated time", "on dermatology", "small sets' tables", "Left out mnist"]
    assert code == 0 and sorted(steps, key=out.index) == steps


def test_the_estimate_scales_the_nearest_timing(monkeypatch):
    near, far = estimates.Size(1000, 356, 5), estimates.Size(90_000, 50, 100)
    timings = {"osaa": [estimates.Timing(near, 50, 0.5), estimates.Timing(far, 50, 1)]}
    monkeypatch.setattr(estimates, "_timings", lambda: timings)
    job = job_of("method=osaa dataset=uci_digit seeds=3")
    assert estimates.estimated_seconds(job) == pytest.approx(
        27 * 3 * 0.5 * 2 * 2 / estimates.TWO_CORES
    )
    assert estimates.estimated_seconds(job_of("method=fdagf dataset=uci_digit")) is None


def test_the_default_time_limit_grows_with_large_data():
    limits = [Settings.of({}).time_limit_for(n) for n in (150, 10_000, 60_000)]
    assert limits == [600, 600, 3600]
    assert Settings.of({}).time_limit_for(150, is_deep=True) == 12_000
    assert Settings.of({"time_limit": 5}).time_limit_for(60_000) == 5
