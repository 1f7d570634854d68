"""Estimators from outside the package."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.cluster import AgglomerativeClustering

from mvbench import Dataset, compare, load_dataset, load_results
from mvbench.api import read
from mvbench.errors import InputError
from mvbench.plan.commands import plan_run
from mvbench.plan.planner import Plan
from mvbench.plan.settings import Settings
from tests.conftest import ROOT
from tests.harness.helpers import HERE, TOY, composed, compute, write
from tests.samples import blobs, word_counts

pytestmark = pytest.mark.usefixtures("folder")


def outside(target, **keys):
    method = {"name": "theirs", "_target_": target, **keys}
    return plan_run(composed(TOY, "repeats=3 shuffle=false") | {"method": method}).jobs[0]


def test_the_example_in_the_docs_runs_and_an_edit_makes_it_stale(cli):
    page = (ROOT / "docs" / "extending.md").read_text("utf-8")
    code, config, command = re.findall(r"```\w+\n(.*?)```", page, re.DOTALL)[:3]
    assert (code + config + command).count("\n") < 30
    module, yaml = re.findall(r"`(my_conf/\S+)`", page)[:2]
    write(module, code)
    write(yaml, config)
    arguments = command.removeprefix("python -m mvbench")
    assert "2 settings × 50 repeats" in cli(arguments).out
    assert load_results().acc.max() > 0.8
    assert "0 computed" in cli(arguments).out

    write(module, code.replace("(width * n_clusters", "(width + n_clusters"))
    assert load_results().empty
    assert "2 computed" in cli(arguments).out
    runs = load_results(include_stale=True)
    assert runs.stale.sum() == (~runs.stale).sum() == 100
    assert runs[runs.stale].inertia.sum() != runs[~runs.stale].inertia.sum()


HIDDEN_HELPER = """
import sys
import numpy as np
sys.path.insert(0, "{folder}")
import helper

class Mine:
    def fit_predict(self, views):
        return np.arange(len(views[0])) % helper.K
"""


def test_an_edit_to_a_module_found_through_sys_path_makes_results_stale(cli):
    for name, n_clusters in (("first", 2), ("second", 3)):
        write(f"conf/method/{name}.yaml", f"name: {name}\n_target_: {name}.Mine")
        write(f"conf/method/{name}.py", HIDDEN_HELPER.format(folder=f"{name}_lib"))
        write(f"{name}_lib/helper.py", f"K = {n_clusters}")
    command = "--config-dir conf experiment=quickstart protocol=own repeats=1 datasets=dermatology"
    command += " methods=[first,second]"

    def found():
        return dict(load_results()[["method", "n_clusters_found"]].values)

    cli(command)
    assert found() == {"first": 2, "second": 3}
    write("first_lib/helper.py", "K = 5")
    assert found() == {"second": 3}
    assert cli(command).out.count("(stored)") == 1
    assert found() == {"first": 5, "second": 3}


def test_two_configs_with_one_name_stay_apart(cli):
    for file, target in (("a", "cluster.KMeans"), ("b", "cluster.Birch")):
        write(
            f"conf/method/{file}.yaml",
            f"name: same\n_target_: sklearn.{target}\ntakes: concatenated",
        )
    arguments = "experiment=quickstart protocol=own repeats=1 datasets=dermatology methods=[a,b]"
    assert cli("--config-dir conf", arguments).code == 0
    names = {"same (sklearn.cluster.KMeans)", "same (sklearn.cluster.Birch)"}
    assert set(load_results().method) == names
    assert set(read(Plan([], Settings.of({})), None).table().index) == names
    planned = read(plan_run(composed(arguments), [Path("conf")]), None)
    assert planned.table().notna().to_dict() == {"dermatology": {"a": True, "b": True}}
    assert "same (a)" in repr(planned) and "same (b)" in repr(planned)


def test_a_renamed_built_in_follows_the_built_ins_version():
    (source,) = outside("mvbench.FDAGF").method.sources
    assert Path(source).name == "fdagf.yaml"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("osaa", "name: osaa\n_target_: sklearn.cluster.KMeans", "name of a built-in method"),
        ("mine", "name: mine\n_target_: no_such.Thing", "Cannot find the module 'no_such'"),
        ("mine", "name: mine\nalpha: [1, 2", "not valid YAML"),
        ("mine", "alpha: 1", "needs a name"),
        ("../mine", "name: mine", "goes in method/ of the --config-dir"),
    ],
)
def test_a_faulty_config_is_refused(cli, name, text, message):
    write(f"conf/method/{name}.yaml", text)
    assert message in cli(f"--config-dir conf method={Path(name).name} {TOY}").code


def test_a_scikit_learn_estimator_gives_its_own_labels():
    keys = {"takes": "concatenated", "repeatable": True, "linkage": ["ward", "complete"]}
    for record, arrays in compute(outside("sklearn.cluster.AgglomerativeClustering", **keys)):
        own = AgglomerativeClustering(3, linkage=record.cell.parameters["linkage"])
        assert_array_equal(arrays["labels"], own.fit_predict(np.hstack(blobs(noise=2.5)[0])))
        assert len(record.scores["acc"]) == len(record.fit_seconds) == 1


def test_the_number_of_clusters_can_go_by_another_name():
    keys = {"takes": "concatenated", "n_components": "n_clusters", "covariance_type": "diag"}
    ((record, arrays),) = compute(outside("sklearn.mixture.GaussianMixture", **keys))
    assert (set(arrays["labels"]), len(record.scores["acc"])) == ({0, 1, 2}, 3)


@pytest.mark.parametrize(
    ("target", "keys", "message"),
    [
        ("sklearn.cluster.Kmeans", {}, "no class 'Kmeans'.*Did you mean 'KMeans'"),
        ("sklearn.cluster.KMeans", {"ninit": 1}, "Did you mean 'n_init'"),
        ("sklearn.cluster.KMeans", {"takes": "all"}, "theirs's takes must be one of"),
        ("sklearn.decomposition.PCA", {"gives": "embedding"}, "needs kmeans_init and"),
    ],
)
def test_wrong_keys_are_named(target, keys, message):
    with pytest.raises(InputError, match=message):
        compute(outside(target, **keys))


class Vandal:
    seen = None

    def __init__(self, result=None):
        self.result = result

    def fit(self, views):
        Vandal.seen = [view.copy() for view in views]
        for view in views:
            view *= 0
        drawn = np.random.choice(["a", "b"], views[0].shape[0])  # noqa: NPY002
        self.labels_ = self.embedding_ = drawn if self.result is None else self.result
        views.clear()


@pytest.mark.parametrize("keep_sparse", [False, True])
def test_an_estimator_gets_a_copy_and_seeded_global_generators(keep_sparse):
    (dense, counts), labels = word_counts()
    data = Dataset("words", [dense + 1, sparse.csr_array(counts)], labels)
    options = HERE | {"grids": {"Vandal": {"keep_sparse": keep_sparse}}, "shuffle": False}
    labelings = [
        compare([Vandal()], [data], seed=seed, repeats=2, **options).labels("Vandal", "words")
        for seed in (0, 0, 1)
    ]
    assert labelings[0].tolist() == labelings[1].tolist() != labelings[2].tolist()
    assert sparse.issparse(Vandal.seen[1]) == keep_sparse
    assert_allclose(Vandal.seen[0], dense + 1)
    assert_allclose(sparse.csr_array(Vandal.seen[1]).toarray(), counts)


@pytest.mark.parametrize(
    ("gives", "result", "message"),
    [
        ("labels", np.zeros(119), r"each of the 120 samples.*\(119,\)"),
        ("labels", np.full(120, np.nan), "whole-number label"),
        ("embedding", np.full((120, 2), np.nan), "embedding is faulty.*NaN"),
        ("embedding", np.ones((3, 120)), "3 rows for 120 samples"),
    ],
)
def test_a_faulty_result_is_not_scored(gives, result, message):
    with pytest.raises(ValueError, match=message):
        compare([Vandal(result)], ["toy.npz"], grids={"Vandal": {"gives": gives}}, **HERE)


def test_the_script_finds_a_module_in_the_working_directory():
    write("conf/method/mine.yaml", "name: mine\n_target_: my_module.Mine")
    write("my_module.py", "import numpy\nimport its_missing_library")
    script = [Path(sys.executable).with_name("mvbench"), "--config-dir=conf", "method=mine"]
    done = subprocess.run([*script, *TOY.split()], capture_output=True, text=True)
    details = re.fullmatch(r"Error: .*'its_missing_library' \(see (.*)\)\n", done.stderr)
    assert 'my_module.py", line 2' in Path(details[1]).read_text()


def test_a_users_file_keeps_its_name_when_a_new_built_in_has_it(cli):
    write("conf/method/coreg.yaml", "name: coreg\n_target_: sklearn.cluster.KMeans\nn_init: 2")
    assert cli("--config-dir conf method=coreg method.n_init=3 repeats=1", TOY).code == 0
    swept = "-m --config-dir=conf method=coreg,concat_kmeans dataset=dermatology repeats=1"
    assert cli(swept).code == 0
    cli(
        "-cd conf experiment=quickstart methods=[coreg] datasets=[uci_digit] protocol=own repeats=1"
    )
    runs = load_results().query("method == 'coreg'")
    assert dict(runs[["dataset", "n_init"]].values) == {"toy": 3, "dermatology": 2, "uci_digit": 2}


def test_views_of_a_catalogue_set_are_picked_by_number(cli):
    whole, picked = load_dataset("uci_digit"), load_dataset("uci_digit", views=[3, 1])
    assert picked.view_names == [whole.view_names[2], whole.view_names[0]]
    assert_array_equal(picked.views[0], whole.views[2])
    assert "1 view," in cli("method=concat_kmeans dataset=dermatology dataset.views=[2]").out
    with pytest.raises(InputError, match="has the views 1 to 3"):
        load_dataset("uci_digit", views=[0, 1])


def test_the_authors_code_takes_the_place_of_a_reconstruction_in_a_papers_verdicts():
    write("conf/method/fmcnof.yaml", "name: fmcnof\ncommand: octave run.m {data} {out}")
    ours, theirs = (plan_run(composed("experiment=fdagf"), dirs) for dirs in ([], [Path("conf")]))
    names = [{j.label for j in plan.jobs if j.method.is_reconstruction} for plan in (ours, theirs)]
    assert names == [{"fmcnof"}, set()]
