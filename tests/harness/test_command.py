"""The command line: the main job, bad input, configs and the layers' imports."""

import ast
import csv
import os
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hydra.core.override_parser.overrides_parser import OverridesParser
from sklearn.metrics import adjusted_rand_score

import mvbench
from mvbench import load_results
from mvbench.cli.interrupts import RESUME
from mvbench.cli.overrides import quoted_if_needed
from mvbench.configs import GROUPS, config_files
from mvbench.plan.commands import plan_run
from tests.harness.helpers import PATIENCE, TOY, composed, save_data, wait_until, write
from tests.samples import blobs

MAIN = "method=osaa dataset=dermatology"


def test_the_main_job_and_its_rerun(cli, forbid_workers):
    code, out = cli(MAIN)
    assert code == 0
    assert "27 settings × 50 repeats, seed 0, samples shuffled; 27 computed" in out
    runs = load_results()
    assert len(runs) == 27 * 50
    assert (runs[["fit_seconds", "kmeans_seconds", "peak_mb"]] > 0).all(axis=None)
    assert re.search(rf"best run +{runs.acc.max():.4f}", out)
    assert re.search(rf"best mean +{runs.groupby('key').acc.mean().max():.4f} ±", out)

    command = [sys.executable, "-X", "importtime", "-m", "mvbench", *MAIN.split()]
    rerun = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
    again, imports = rerun.stdout, rerun.stderr
    assert "0 computed and 27 already stored" in again
    assert out.startswith("Plan: 27 fits to compute.\n")
    assert again.splitlines()[2:] == out.splitlines()[3:]
    modules = set(re.findall(r"\| +(\w+)$", imports, re.MULTILINE))
    assert "hydra" in modules
    assert not modules & {"sklearn", "scipy", "pandas", "numba", "h5py", "matplotlib"}
    forbid_workers()
    assert cli(MAIN).code == 0


def test_data_without_labels_gives_a_csv_in_file_order_with_ids(cli, start):
    views, labels = blobs(noise=0.2)
    ids = [f"s{number}" for number in np.random.default_rng(0).permutation(120)]
    for v, view in enumerate(views):
        rows = [["id", *(f"f{j}" for j in range(view.shape[1]))], *np.column_stack([ids, view])]
        write(f"mine/view{v}.csv", "\n".join(map(",".join, rows)))
    job = "method=fdagf method.alpha=[0.1,1] method.lam=10 dataset=file dataset.path=mine"
    out, errors = start(job, "n_clusters=3").communicate(timeout=PATIENCE)
    assert "100%" in errors.splitlines()[-1]
    assert "label-free" in out
    assert "best run" not in out
    for kind, width in (("embedding", 3), ("labels", 1)):
        with open(re.search(rf"Wrote (.*-{kind}.csv)", out)[1]) as file:  # noqa: PTH123
            header, *rows = csv.reader(file)
        assert (header[0], len(header), [row[0] for row in rows]) == ("id", 1 + width, ids)
    assert adjusted_rand_score(labels, [row[1] for row in rows]) == 1
    assert load_results().acc.isna().all()
    assert cli(job).code == "Error: mine has no labels, so say how many clusters: n_clusters=K."


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("method=fdgaf dataset=dermatology", "no method 'fdgaf'. Did you mean 'fdagf'?"),
        ("method=osaa dataset=Dermatolgy", "Did you mean 'dermatology'?"),
        ("method=osaa dataset=data/mine.mat", "as dataset=file dataset.path=data/mine.mat"),
        ("experiment=osa", "Did you mean 'osaa'?"),
        ("experiment=osaa methods=[ossa]", "Did you mean 'osaa'?"),
        ("experiment=quickstart only_dataset=nothing", "leaves no job"),
        ("methd=osaa", "no setting 'methd'. Did you mean 'method'?"),
        (f"{MAIN} repeat=3", "no setting 'repeat'. Did you mean 'repeats'?"),
        (f"{MAIN} +sed=3", "Did you mean 'seed'?"),
        (f"{MAIN} method.lambda=3", "no setting 'method.lambda'. Did you mean 'lam'?"),
        (f"{MAIN} kmeans.ninit=3", "Did you mean 'n_init'?"),
        ("method.alpha=1 dataset=dermatology", "Choose a method first"),
        ("method=osaa", "Name a dataset"),
        (f"{MAIN} repeats=0", "repeats must be None or an integer of at least 1, not 0"),
        (f"{MAIN} shuffle=no", "shuffle must be true or false"),
        (
            "method=rmkm dataset=dermatology kmeans.init=banana",
            "kmeans.init must be None or one of",
        ),
        (f"{MAIN} +dataset.normalise=true", "no data set key 'normalise'"),
        (f"{MAIN} scale=zscroe", "scale must be None or one of own, none, zscore"),
        (f"{MAIN} metrics=[no_such.metric]", "Cannot import the metric no_such.metric"),
        ("experiment=osaa +experiment.overides={}", "Did you mean 'overrides'?"),
        ("experiment=osaa +experiment.overrides.ossa.lam=1", "Did you mean 'osaa'?"),
        (f"{MAIN} ~seed", "'seed' cannot be removed"),
        (f"{MAIN} method.lam=[]", "empty list"),
        (f"{MAIN} --config-dir nowhere", "nowhere' not found"),
        ("method=imported dataset=dermatology", "method.path=FILE"),
        ("method=imported method.path=no.csv dataset=dermatology", "no file or folder no.csv"),
    ],
)
def test_a_bad_command_is_refused_at_once(cli, forbid_workers, arguments, message):
    forbid_workers()
    code = cli(arguments).code
    assert message in code
    assert code.count("\n") == 0


def test_bad_data_and_parameters_each_get_a_short_message(start):
    views, labels = blobs()
    save_data("uneven.npz", [views[0], views[1][:-1]])
    views[1][4, 2] = np.inf
    save_data("nan.npz", views, labels)
    for name in ("toy", "uneven", "nan"):
        write(f"conf/dataset/{name}.yaml", f"path: {name}.npz")
    # As one experiment, the cases share one worker.
    write(
        "conf/experiment/bad.yaml",
        """
        name: bad
        methods: [fdagf]
        datasets: [toy]
        studies:
          - {name: data, datasets: [uneven, nan]}
          - {name: alpha, overrides: {fdagf: {alpha: [1, -1]}}}
          - {name: key, overrides: {fdagf: {lamda: 1}}}
          - {name: anchors, overrides: {fdagf: {n_choices: 50}}}
        """,
    )
    process = start("--config-dir conf experiment=bad protocol=own")
    lines = process.communicate(timeout=PATIENCE)[1].splitlines()
    assert process.wait() == 1
    causes = [
        r"uneven.npz: .*120.*119",
        r"nan.npz: There are infinite values .* of view X2, first in row 5, column 3",
        r"alpha must be a number of at least 0, not -1",
        r"no parameter 'lamda'. Did you mean 'lam'\?",
        r"12 of 12 settings: More anchors than samples: .* 150, and the data has 120 samples.$",
    ]
    assert len(lines) == len(causes)
    for cause in causes:
        assert any(re.match(f"Error: .*{cause}", line) for line in lines), lines


def test_a_missing_file_is_named(cli):
    assert cli("method=osaa", TOY + "z").code == "Error: There is no file or folder toy.npzz."


def test_the_commands_in_the_help_compose(cli):
    code, out = cli("--help")
    assert code == 0
    commands = re.findall(r"^  mvbench ((?:method|experiment)=[^-\n]*)$", out, re.MULTILINE)
    assert len(commands) >= 5
    for command in commands:
        config = composed(command.replace("'", ""))
        assert config.get("experiment") or config["method"]


@pytest.mark.parametrize("group", GROUPS)
def test_every_config_composes_and_plans(group):
    rest = {"method": "dataset=dermatology", "dataset": "method=osaa", "experiment": ""}[group]
    for name in config_files(group):
        assert plan_run(composed(f"{group}={name}", rest)).jobs, name


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


# Each layer may import those before it, and the small modules at the top of the package.
LAYERS = ["data", "plan", "store", "results", "run", "report", "api", "clusters", "cli"]


def test_imports_go_one_way():
    package = Path(mvbench.__file__).parent
    forbidden = {layer: set(LAYERS[i + 1 :]) | {"methods"} for i, layer in enumerate(LAYERS)}
    forbidden["run"].remove("methods")
    forbidden["clusters"].remove("methods")
    forbidden["report"].add("run")
    forbidden |= {"methods": set(LAYERS[1:]), "numerics": {*LAYERS, "methods"}}
    for path in package.rglob("*.py"):
        layer, names = (
            path.relative_to(package).parts[0].removesuffix(".py"),
            list(imports_of(path)),
        )
        ours = {name.split(".")[1] for name in names if name.startswith("mvbench.")}
        if path.name != "__main__.py":
            assert not ours & forbidden.get(layer, set()), path
            assert layer == "cli" or not any(name.startswith("hydra") for name in names), path


def test_a_parameter_can_be_set_for_several_swept_methods(cli):
    swept = "-m method=fdagf,osaa dataset=dermatology repeats=1 method.alpha=0.2 method.lam=7"
    assert cli(swept).code == 0
    cells = load_results()[["method", "alpha", "lam"]].drop_duplicates()
    assert cells.to_numpy().tolist() == [["fdagf", 0.2, 7], ["osaa", 0.2, 7]]


def test_a_file_name_needs_no_second_pair_of_quotes(cli):
    Path("toy.npz").rename("é&<c>'(1).npz")
    job = "method=concat_kmeans dataset=file dataset.path=é&<c>'(1).npz"
    assert cli(job).code == 0
    assert set(load_results().dataset) == {"é&<c>'(1)"}


@pytest.mark.parametrize(
    ("argument", "expected"),
    [
        ("results_dir=2024_01", "2024_01"),
        ("results_dir=1e3", "1e3"),
        ("results_dir=run_01", "run_01"),
        ("results_dir='2024'", "2024"),
        ("results_dir=[a] b", "[a] b"),
        ("+dataset.name=007", "007"),
        ("dataset.path=1.10/a.mat", "1.10/a.mat"),
        ("dataset.views=[01,2,X/1]", ["01", 2, "X/1"]),
        ("dataset.labels=false", False),
        ("datasets=[2024_01,orl]", ["2024_01", "orl"]),
        ("method.lam=1e3", 1000),
    ],
)
def test_a_name_stays_as_it_was_typed(argument, expected):
    assert OverridesParser.create().parse_override(quoted_if_needed(argument)).value() == expected


def test_settings_without_effect_are_named_and_an_overridden_parameter_is_not_reported(cli):
    out = cli(f"method=sfmc method.n_anchors=30 {TOY} kmeans.init=random results_dir=2024_01").out
    assert "1 setting × 1 repeat" in out
    assert "overrides anchor_rate" in out and "anchor_rate=" not in out
    assert "kmeans.init has no effect, because SFMC has no final k-means" in out
    assert "anchor_rate" not in load_results("2024_01")


def test_the_summary_shows_the_clusters_found_and_the_users_metrics(cli):
    write("my_metrics.py", "def n_found(truth, labels):\n    return len(set(labels)) + 0.5")
    config = "name: gmm\n_target_: sklearn.mixture.GaussianMixture\ntakes: concatenated"
    write("conf/method/gmm.yaml", config)
    out = cli(f"--config-dir conf method=gmm {TOY} repeats=1 metrics=[my_metrics.n_found]").out
    assert "3 views, 1 found where n_clusters is 3" in out
    assert "fewer clusters than were asked for" in out
    assert re.search(r"n_found +clusters .*\nbest run .* 1.5000 +1 ", out)
    assert load_results().n_clusters_found.tolist() == [1]


@pytest.mark.parametrize("flags", ["--cfg job", "--cfg=job", "--info searchpath"])
def test_a_launcher_goes_with_hydras_own_flags(cli, flags):
    assert cli("hydra/launcher=joblib", flags).code == 0
    assert "Only one of" in cli("-m hydra/launcher=joblib", flags).code


@pytest.mark.skipif(sys.platform == "win32", reason="there are no process groups to signal")
def test_ctrl_c_during_start_up_gives_one_line(start):
    process = start("method=osaa dataset=dermatology")
    wait_until(process.children)  # both interpreters are now importing
    os.killpg(process.pid, signal.SIGINT)
    assert process.communicate()[1].split("\n")[1:] == [f"Interrupted. {RESUME}", ""]
    assert process.returncode == 130


def test_a_multirun_ends_with_one_table_of_what_varied_and_the_command_for_its_report(cli):
    swept = "-m method=smvsc dataset=dermatology repeats=1 method.lam=1,-1,10 method.max_iter=2"
    code, out = cli(swept)
    assert "lam" in code and "Job 3: method=smvsc" in out
    *_, header, first, failed, last, _, _, command = out.splitlines()
    assert header.split()[:2] == ["method.lam", "ACC,"]
    best = load_results().query("lam == 10").acc.max()
    assert last.split()[:2] == ["10", f"{best:.4f}"]
    assert (first.split()[0], failed.split()) == ("1", ["-1", "failed"])
    done = subprocess.run([sys.executable, *shlex.split(command)[1:]], capture_output=True)
    assert done.returncode == 0, done.stderr
    assert "SMVSC (lam=10)" in Path("results/report/tables/main.md").read_text("utf-8")


def test_an_experiment_leaves_out_a_method_whose_extra_is_not_installed(cli, folder):
    write("absent/imml/__init__.py", "raise ImportError('not installed')")
    sys.path.insert(0, str(folder / "absent"))
    names = "methods=[nemo,concat_kmeans] datasets=[dermatology] seeds=1 scale=own"
    code, out = cli("experiment=quickstart", names)
    assert code == 0 and "Left out nemo on dermatology" in out and "mvbench[incomplete]" in out
    assert set(load_results().method) == {"concat_kmeans"}
