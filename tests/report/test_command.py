"""Real runs, reported as a user would."""

import csv
import os
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from mvbench import OSAA, Dataset, compare
from mvbench.cli.report import main
from mvbench.configs import CONF_DIR
from tests.report.made_up import Sweep
from tests.samples import blobs

NAME = "a_b & <c>%"
TITLE = "=$x^$ <b>"


def python(folder, *arguments):
    environment = os.environ | {"PYTHONPATH": str(CONF_DIR.parent)}
    command = [sys.executable, *arguments]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def read_csv(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def report(monkeypatch):
    def call(folder, *arguments):
        monkeypatch.chdir(folder)
        monkeypatch.setattr(sys, "argv", ["report", *arguments])
        monkeypatch.setattr(sys, "path", list(sys.path))
        main()

    return call


@pytest.fixture(scope="module")
def own_run(tmp_path_factory):
    """A user's method on a user's file. Returns the folder and the run's arguments."""
    folder = tmp_path_factory.mktemp("own")
    labels = np.repeat(range(3), 20)
    views = np.random.default_rng(0).normal(labels[:, None], size=(2, 60, 14))
    np.savez(folder / f"{NAME}.npz", X1=views[0], X2=views[1], y=labels)
    (folder / "conf" / "method").mkdir(parents=True)
    (folder / "conf" / "method" / "mine.yaml").write_text(
        f"name: mine\ntitle: '{TITLE}'\n_target_: mvbench.FDAGF\nalpha: [1e-5, 1]\nlam: [1, 10]\n"
        "kmeans_n_init: 1\n"
    )
    arguments = ["--config-dir", "conf", "method=mine", "dataset=file", "repeats=3", "seed=2"]
    arguments += [f"dataset.path='{NAME}.npz'", "+method.tol=1e-3", "kmeans.n_init=2"]
    python(folder, "-m", "mvbench", *arguments)
    return folder, arguments


@pytest.fixture(scope="module")
def own_report(own_run):
    folder, arguments = own_run
    imports = python(folder, "-X", "importtime", "-m", "mvbench.report", *arguments).stderr
    return folder / "results" / "report", imports


def test_the_report_imports_no_method_or_numba(own_report):
    modules = {line.rpartition("|")[2].strip() for line in own_report[1].splitlines()}
    assert "mvbench.report.page" in modules
    assert not modules & {"numba", "mvbench.methods", "matplotlib.pyplot"}


def test_the_code_for_any_comparison_imports_nothing_about_papers():
    script = "import sys, mvbench.report.page; print(*sys.modules)"
    assert "mvbench.report.papers" not in python(".", "-c", script).stdout.split()


def test_users_text_stays_text(own_report):
    folder, _ = own_report
    page = (folder / "index.html").read_text("utf-8")
    assert "a_b &amp; &lt;c&gt;%" in page and "<c>" not in page and "<b>" not in page
    (line,) = read_csv(folder / "tables" / "acc_best_run.csv")
    assert line["Method"] == f"'{TITLE}" and float(line[NAME]) > 0.5
    own = ["convergence", "tsne", "weights", "graph", "sensitivity_acc", "sensitivity_acc_3d"]
    own += ["parameter_alpha", "parameter_lam"]
    plots = {"overview", "time", "accuracy_time", *(f"mine_{name}" for name in own)}
    for kind in ("png", "pdf"):
        assert {path.stem for path in folder.glob(f"figures/*.{kind}")} == plots
    assert page.count('src="data:image/png') == page.count("src=") == len(plots)


def test_latex_holds_no_loader_notes_commands_or_paths(own_run, own_report):
    folder, _ = own_report
    page = (folder / "index.html").read_text("utf-8")
    latex = "".join(path.read_text() for path in folder.rglob("*.tex"))
    for text in ("X1", "python ", ".npz"):
        assert text in page and text not in latex
    assert own_run[0].name not in latex


def test_the_rerun_command_hits_the_stored_cell(own_run, own_report):
    command = read_csv(own_report[0] / "tables" / "parameters.csv")[0]["Command"]
    printed = python(own_run[0], *shlex.split(command)[1:]).stdout
    assert "0 computed and 1 already stored" in printed


@pytest.fixture
def no_plots(monkeypatch):
    monkeypatch.setattr("mvbench.report.page.method_plots", lambda context: [])
    monkeypatch.setattr("mvbench.report.plots.comparison.overview", lambda context: [])
    monkeypatch.setattr("mvbench.report.plots.times._timings", lambda context: {})


@pytest.mark.usefixtures("no_plots")
@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["method=fpmvs,smvsc", "dataset=orl,yalea"],
        ["-m", "method=fpmvs,smvsc", "datasets=[orl,yalea]", "hydra/launcher=joblib"],
        ["methods=[fpmvs,smvsc]", "datasets=[orl,yalea]"],
    ],
)
def test_ways_to_name_a_sweep(tmp_path, report, arguments):
    sweep = Sweep(tmp_path / "results", "methods=[fpmvs,smvsc]", "datasets=[orl,yalea]")
    sweep.fill(lambda job, cell: {"acc": len(cell.dataset) / 10})
    report(tmp_path, *arguments)
    lines = read_csv(tmp_path / "results" / "report" / "tables" / "acc_best_run.csv")
    assert [(line["Method"], line["ORL"], line["yaleA"]) for line in lines] == [
        ("FPMVS", "0.3000", "0.5000"),
        ("SMVSC", "0.3000", "0.5000"),
    ]


def test_data_without_labels(tmp_path, report):
    Sweep(
        tmp_path / "results",
        "method=smvsc",
        "dataset=orl",
        "dataset.n_classes=null",
        "n_clusters=3",
    ).fill(lambda job, cell: {"scores": {}})
    report(tmp_path)
    tables = tmp_path / "results" / "report" / "tables"
    assert read_csv(tables / "clusters.csv")[0]["Clusters found"] == "3"
    assert not list(tables.glob("acc_*")) and not list(tables.glob("audit_*"))
    assert "no labels, so the clusters are described" in (tables.parent / "report.md").read_text(
        "utf-8"
    )
    assert "n_clusters=3" in read_csv(tables / "parameters.csv")[0]["Command"]


@pytest.mark.usefixtures("no_plots")
def test_a_report_opens_with_its_findings_and_replaces_only_its_own_files(tmp_path, report):
    names = "experiment=osaa", "methods=[osaa]", "datasets=[dermatology,yale]", "seeds=1"
    folder = tmp_path / "results" / "osaa"
    sweep = Sweep(folder.parent, *names, "studies=[main,order,ablation]")
    sweep.fill(lambda job, cell: {} if cell.dataset == "dermatology" else None)
    report(tmp_path, *names)
    page = (folder / "index.html").read_text("utf-8")
    first_screen = page.partition("<details>")[0]
    assert "can test 1 of OSAA-MVC&#39;s published scores, and reproduce none" in first_screen
    assert first_screen.count("<table>") == 1 and page.count("Yale") == 1
    assert (folder / "tables" / "ablation.tex").exists()
    (folder / "tables" / "mine.tex").write_text("kept")
    report(tmp_path, *names, "studies=[anchors]")
    assert not (folder / "tables" / "ablation.tex").exists()
    assert (folder / "tables" / "mine.tex").exists()


def test_a_report_needs_no_particular_parameter_and_survives_a_damaged_array(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    results = compare(
        {"Bare": OSAA, "SMVAGC": "smvagc"},
        [Dataset("toy", *blobs(dims=(20, 14)))],
        grids={"SMVAGC": {"anchor_factor": [[1, 2], [2, 1]], "lam": [1, 10], "anchor_restarts": 1}},
        ablation={"Bare": {"max_iter": [1]}},
        robustness=True,
        seeds=1,
        repeats=2,
        scale="own",
    )
    assert not results.problems
    for path in Path("results/runs/cells").glob("*.npz"):
        content = bytearray(path.read_bytes())
        content[content.index(b"embedding.npy") + 300] ^= 1
        path.write_bytes(content)
    folder = results.report("paper", focus="SMVAGC").parent
    plots = {path.stem for path in folder.glob("figures/*.png")}
    assert plots >= {"SMVAGC_sensitivity_acc_3d", "robustness_missing", "robustness_noise"}
    assert "SMVAGC_tsne" not in plots
    assert read_csv(folder / "tables" / "ablation.csv")[0]["Variant"] == "max_iter=1"
    assert len(read_csv(folder / "tables" / "robustness_noise.csv")[0]) == 2 + 2 * 4 + 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "no results folder"),
        (["method=fdagf"], "Name a dataset too"),
        (["experiment=fdgf"], "Did you mean 'fdagf'"),
        (["experiment=quickstart", "repeats=1,2"], "one value of repeats"),
        (["methods=[a"], "Error"),
    ],
)
def test_bad_arguments_get_a_message(tmp_path, report, arguments, message):
    with pytest.raises(SystemExit, match=message):
        report(tmp_path, *arguments)
    assert not list(tmp_path.iterdir())
