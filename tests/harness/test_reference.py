"""The shipped results: that they are current, and how they are read, joined and written."""

import re
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.cluster import KMeans

from mvbench import Dataset, compare, load_dataset, load_results
from mvbench.api import Results, read, run
from mvbench.configs import SHIPPED_DIR
from mvbench.errors import InputError
from mvbench.plan.commands import plan_report
from mvbench.plan.methods import DEEP
from mvbench.plan.planner import Plan
from mvbench.plan.reference import SHIPPED_EXPERIMENTS, experiment_plan
from mvbench.report import run_tables
from mvbench.report.differences import differences
from mvbench.results.reference import shipped_outcome, shipped_results
from mvbench.results.scores import Scorer
from mvbench.run.progress import Progress
from mvbench.store.folder import Store
from mvbench.store.shipped import ShippedResults
from scripts.ship import WatchedStore, ship
from tests.conftest import ROOT
from tests.harness.helpers import composed
from tests.report.made_up import Sweep

pytestmark = pytest.mark.usefixtures("folder")
QUIET = {"reference": True, "progress": False, "in_process": True}


def shipped_jobs(name):
    shipped = shipped_results(name)
    return [
        job
        for job in experiment_plan(name, shipped.facts).jobs
        if job.dataset_name in shipped.facts
    ]


@pytest.mark.parametrize("name", SHIPPED_EXPERIMENTS)
def test_every_cell_is_shipped_under_its_methods_present_version(name):
    shipped = shipped_results(name)
    lacking = {
        str(job)
        for job in shipped_jobs(name)
        if not all(map(shipped.record, job.cells(shipped.facts[job.dataset_name])))
    }
    assert not lacking, "Run these jobs again, and then python -m scripts.ship."
    assert len(shipped.facts) >= 6


@pytest.mark.parametrize(
    ("name", "dataset"),
    [("leaderboard", "dermatology"), ("osaa", "dermatology"), ("fdagf", "uci_digit")],
)
def test_a_sample_is_computed_again_with_the_same_scores(name, dataset):
    """One cell of each method but the deep ones, and on UCI-Digit of the quick ones."""
    jobs = []
    for job in shipped_jobs(name):
        method = job.method
        is_quick = dataset == "dermatology" or method.name in ("fdagf", "lmvsc", "smvsc", "fpmvs")
        is_refitted = job.repeats > 1 and "kmeans_n_init" not in method.grid
        if (job.study, job.dataset_name) != ("main", dataset) or method.unavailable:
            continue
        if is_quick and method.cost != DEEP and not is_refitted:
            first = {key: values[:1] for key, values in method.grid.items()}
            jobs.append(replace(job, method=replace(method, grid=first), seeds=job.seeds[:1]))
    settings = experiment_plan(name, ()).settings.changed({"in_process": True})
    results = run(Plan(jobs, settings), None, Progress())
    assert len(jobs) >= 4
    for own in results._outcomes:
        shipped = shipped_outcome(shipped_results(name), own.scorer, own.job)
        assert shipped.facts.content == own.facts.content
        for metric in "acc", "nmi":
            scores = [outcome.score("best_mean", metric).mean for outcome in (own, shipped)]
            # Another processor rounds differently, which can move a few samples.
            assert scores[0] == pytest.approx(scores[1], abs=0.01), (str(own.job), metric)


def test_the_files_are_small_and_name_no_folder():
    files = list(SHIPPED_DIR.iterdir())
    assert sum(file.stat().st_size for file in files) < 6e6
    for file in files:
        with np.load(file) as stored:
            header = stored["header"].tobytes().decode()
        assert "hardware" in header and "numpy" in header
        assert not re.search(r"""["\s](/|~|[A-Z]:\\)\w""", header)
        assert all(name.endswith(".npy") for name in zipfile.ZipFile(file).namelist())


@pytest.mark.parametrize("name", SHIPPED_EXPERIMENTS)
def test_a_reference_page_says_that_it_is_shipped_and_has_no_dead_link(name):
    folder = ROOT / "results" / "reference" / name
    page = (folder / "index.html").read_text("utf-8")
    links = re.findall(r'<a href="(.*?)"', page)
    links += re.findall(r"\]\((.*?)\)", (folder / "report.md").read_text("utf-8"))
    assert "These are shipped results" in page and len(links) > 20
    assert [link for link in links if not (folder / link).exists()] == []


def test_a_report_from_shipped_results_is_that_from_the_store(folder):
    overrides = "experiment=quickstart methods=[fdagf,sfmc,concat_kmeans] datasets=[dermatology]"
    plan = plan_report(composed(overrides, "seeds=2 repeats=3 protocol=own"))
    run(plan, None, Progress()).report("computed")
    ship(plan, WatchedStore("results"), folder / "shipped.npz")
    scorer, shipped = Scorer(Store("nowhere")), ShippedResults(folder / "shipped.npz")
    Results([shipped_outcome(shipped, scorer, job) for job in plan.jobs], plan, scorer).report(
        "read"
    )

    def names(report):
        return {path.relative_to(report) for path in Path(report).glob("*/*")}

    assert names("read") == names("computed") and Path("figures/fdagf_tsne.png") in names("read")
    for name in names("read"):
        if name.suffix == ".csv" and name.stem not in ("time", "memory"):
            texts = [(report / name).read_text("utf-8") for report in ("read", "computed")]
            assert_same_but_for_rounding(*texts)

    # What the store lacks stays as it was shipped.
    before = (folder / "shipped.npz").read_bytes()
    ship(plan, WatchedStore("nowhere"), folder / "shipped.npz")
    assert len((folder / "shipped.npz").read_bytes()) == pytest.approx(len(before), rel=0.01)


def assert_same_but_for_rounding(first, second):
    number = re.compile(r"[+-]?\d+\.\d+")
    assert number.sub("", first) == number.sub("", second)
    values = [list(map(float, number.findall(text))) for text in (first, second)]
    assert values[0] == pytest.approx(values[1], abs=1.01e-4)


def test_the_command_reads_shipped_results_and_fits_nothing(cli, forbid_workers):
    assert "Give it to python -m mvbench.report" in cli("experiment=osaa reference=true").code
    forbid_workers()
    results = read(
        plan_report(composed("experiment=osaa reference=true datasets=[dermatology]")), None
    )
    assert results.table().loc["osaa", "dermatology"] > 0.8 and not Path("results").exists()
    for overrides, cause in (
        ("experiment=osaa repeats=7", "No shipped"),
        ("experiment=quickstart", "needs"),
    ):
        with pytest.raises(InputError, match=cause):
            read(plan_report(composed(overrides, "reference=true")), None)


def test_a_users_method_joins_the_leaderboard_in_the_time_of_its_own_fits():
    metrics = {"one": lambda truth, labels: 1.0}
    results = compare([KMeans()], ["dermatology"], metrics=metrics, reference=True, progress=False)
    assert set(load_results().method) == {"KMeans"}
    table = results.table("nmi", "label_free")
    assert len(table) > 30 and table.notna().all().all()
    assert results.table("one").count().item() == 1
    protocols = results.runs[["seed", "repeats", "shuffle"]].drop_duplicates().to_numpy().tolist()
    assert protocols == [[seed, 1, True] for seed in range(3)]

    time = run_tables.costs(results._context())[0]
    assert not any(entry.style == "best" for line in time.rows for entry in line)
    page = results.report("paper").read_text("utf-8")
    assert "Only KMeans ran here." in page and "KMeans is number" in page
    with pytest.raises(InputError, match="Shipped results have no clusters"):
        results.labels("fdagf", "dermatology")


def test_a_built_in_name_runs_here_and_gets_the_shipped_score():
    shipped = compare([KMeans()], [load_dataset("dermatology")], **QUIET).table()
    again = compare(["fpmvs"], ["dermatology"], **QUIET).table()
    assert list(shipped.columns) == ["dermatology"] and list(again.index).count("fpmvs") == 1
    assert again.loc["fpmvs"].item() == pytest.approx(shipped.loc["fpmvs"].item(), abs=0.01)


def test_missing_rates_join_the_methods_for_missing_views():
    results = compare([KMeans()], ["dermatology"], missing_rates=[0.5], **QUIET)
    assert {"KMeans", "fimvc_via", "nemo"} <= set(results.table().dropna().index)
    assert set(results.runs.missing_rate) == {0.5}


@pytest.mark.parametrize(
    ("data", "settings", "cause"),
    [
        ("dermatology", {"seeds": 5}, "has seeds=3 and not 5"),
        ("dermatology", {"scale": "unit"}, "scale"),
        ("dermatology", {"protocol": "own"}, "protocol=fair"),
        ("dermatology", {"n_clusters": 2}, "n_clusters"),
        ("dermatology", {"missing_rates": [0.3]}, "0.1, 0.5, 0.9, and not 0.3"),
        ("uci_digit", {"missing_rates": [0.5]}, "no results on uci_digit with views removed"),
        ("toy.npz", {}, "no results on toy. It has bbcsport, "),
        ("flower17", {}, "Name flower17_rebuilt"),
        (lambda d: Dataset(d.name, d.views[:1], d.labels), {}, "it has 358 samples with 12 f"),
        (lambda d: Dataset(d.name, d.views, d.labels[::-1]), {}, "values or labels differ"),
    ],
)
def test_other_data_or_settings_are_refused_before_any_fit(data, settings, cause, forbid_workers):
    forbid_workers()
    data = data(load_dataset("dermatology")) if callable(data) else data
    with pytest.raises(InputError, match=cause):
        compare([KMeans()], [data], reference=True, **settings)


def test_a_reproduction_says_where_it_differs_from_the_shipped_results(folder):
    names = "experiment=osaa", "methods=[mvsc_hfd,concat_kmeans]", "datasets=[dermatology]"
    shipped = shipped_results("osaa")

    def describe(job, cell):
        record = shipped.record(replace(cell, data=shipped.facts["dermatology"].content))
        return {"acc": np.mean(record.scores["acc"]) - 0.3 * (cell.method == "mvsc_hfd")}

    sentence, table = differences(Sweep(folder, *names, "studies=[main]").fill(describe).context())
    assert "Of 2 results" in sentence and "1 have the same ACC" in sentence
    assert sentence.endswith("1 beyond it: MVSC-HFD on Dermatology.")
    assert table.rows[0][5].value == -0.3 and "the data's values" in table.rows[0][-1].text
