import math
from functools import cache
from itertools import product

import pytest

from mvbench.configs import CONF_DIR, config_files, read_config, read_yaml
from mvbench.errors import InputError
from mvbench.plan.commands import plan_run
from mvbench.plan.methods import CONTROLS
from mvbench.results.standing import was_tuned_on_its_data
from tests.report.made_up import composed


@cache
def planned(name, *overrides):
    return plan_run(composed(f"experiment={name}", *overrides)).jobs


def n_cells(job):
    return math.prod(map(len, job.method.grid.values()))


@pytest.mark.parametrize("name", config_files("experiment"))
def test_the_main_study_has_every_method_on_every_data_set(name):
    experiment = composed(f"experiment={name}")["experiment"]
    main = [(job.dataset_name, job.method.name) for job in planned(name) if job.study == "main"]
    left_out = set(product(experiment["datasets"], experiment["methods"])) - set(main)
    for dataset, method in left_out:
        is_deep = read_config("method", method)["cost"] == "deep"
        assert is_deep or (read_config("dataset", dataset)["n_samples"] or math.inf) > 2500
        assert read_config("method", method)["cost"] != "linear" or method == "rmkm"
    whole = [job for job in planned(name, "full=true") if job.study == "main"]
    assert len(whole) == len(main) + len(left_out)
    assert set(CONTROLS) <= set(experiment["methods"])


@pytest.mark.parametrize(("name", "cells"), [("fdagf", 12), ("osaa", 27)])
def test_a_papers_method_follows_its_protocol_in_full(name, cells):
    paper = read_config("published", name)
    main = [job for job in planned(name) if job.study == "main"]
    own = {(n_cells(j), j.repeats, j.shuffle, j.shortened) for j in main if j.method.name == name}
    assert own == {(cells, paper["repeats"], True, False)}
    assert {job.method.name for job in main} == {name, *paper["baselines"], *CONTROLS}
    assert {job.dataset_name for job in main} >= set(paper["datasets"])
    assert any(job.shortened for job in main)
    assert not any(job.shortened for job in planned(name, "full=true"))


@pytest.mark.parametrize("name", ["fdagf", "osaa"])
def test_file_order_serves_only_the_published_scores_and_the_audit_of_every_method(name):
    jobs = planned(name)
    assert {job.study for job in jobs if not job.shuffle} == {"order", "seeds"}
    main, audited = (
        [str(job) for job in jobs if job.study == study] for study in ("main", "order")
    )
    assert audited == main
    small = [job for job in jobs if job.shuffle and (job.dataset["n_samples"] or math.inf) <= 2000]
    assert {job.seeds_for(job.dataset["n_samples"]) for job in small} == {(0, 1, 2, 3, 4)}
    then = [job for job in planned(name, "shuffle=false", "seeds=1") if job.study == "main"]
    assert {(job.seeds, job.shuffle) for job in then} == {((0,), False)}


def test_the_paper_experiments_pin_the_authors_scaling():
    grids = {j.method.name: j.method.grid for name in ("fdagf", "osaa") for j in planned(name)}
    assert [grids[name]["scale"] for name in ("amgl", "lmvsc", "orth_ntf", "tc_mvsc")] == [
        [None]
    ] * 4


def test_any_other_experiment_is_fair_unless_the_user_says_otherwise():
    def tried(*overrides):
        jobs = planned("quickstart", "methods=[fdagf,lmvsc,rmkm]", "datasets=[orl]", *overrides)
        return {job.method.name: job.method.grid for job in jobs}, jobs[0]

    grids, job = tried()
    assert all(set(grid["scale"]) >= {"zscore", "unit", "balanced"} for grid in grids.values())
    assert grids["rmkm"]["scale"][0] == "minmax" and "kmeans_init" not in grids["rmkm"]
    for name in ("fdagf", "lmvsc"):
        assert (grids[name]["kmeans_init"], grids[name]["kmeans_n_init"]) == (["k-means++"], [10])
    assert [len(job.seeds_for(n)) for n in (10_000, 10_001, 60_000)] == [5, 3, 2]
    assert len(tried("seeds=5")[1].seeds_for(60_000)) == 5
    assert {str(grid["scale"]) for grid in tried("scale=unit")[0].values()} == {"['unit']"}
    fixed = tried("+experiment.overrides={lmvsc:{scale:null,kmeans_n_init:2}}")[0]["lmvsc"]
    assert (fixed["scale"], fixed["kmeans_n_init"]) == ([None], [2])
    grids, job = tried("protocol=own")
    assert (grids["fdagf"]["scale"], grids["fdagf"]["kmeans_n_init"]) == (["zscore"], [1])
    assert (job.seeds, job.repeats) == ((0,), 50)


@pytest.mark.parametrize(
    ("override", "is_cut"), [("lam:10", True), ("lam:[1,10,1000,100000]", False), ("tol:0", False)]
)
def test_a_grid_that_overrides_cut_is_not_called_whole(override, is_cut):
    jobs = planned(
        "quickstart", "methods=[fdagf]", f"+experiment.overrides={{fdagf:{{{override}}}}}"
    )
    assert {job.shortened for job in jobs} == {is_cut}


def test_overrides_reach_only_their_method_and_study():
    jobs = planned("fdagf", "methods=[fdagf,lmvsc]", "datasets=[yalea]")
    grids = {(job.study, job.method.name): job.method.grid for job in jobs}
    assert grids["main", "fdagf"]["anchor_restarts"] == [50]
    assert grids["main", "lmvsc"]["anchor_restarts"] == [10]
    assert grids["main", "lmvsc"]["kmeans_init"] == ["random"]
    assert grids["same_kmeans", "lmvsc"]["kmeans_init"] == ["k-means++"]
    assert [job.seeds for job in jobs if job.study == "seeds"] == [(0, 1, 2, 3, 4)]
    assert [job.method.name for job in jobs if job.study == "order"] == ["fdagf", "lmvsc"]


def test_a_short_grid_keeps_evenly_spaced_values():
    rule = "+experiment.short={linear:[{above_samples:500,cells:4,repeats:3}]}"
    small, large = planned("quickstart", "methods=[fdagf]", rule)
    assert (small.shortened, n_cells(small)) == (False, 3 * 12)
    assert (large.shortened, large.repeats) == (True, 3)
    assert (large.method.grid["alpha"], large.method.grid["lam"]) == ([0.1, 1000], [10, 100000])
    assert large.method.grid["scale"] == small.method.grid["scale"]


def test_a_users_method_joins_with_its_whole_grid(tmp_path):
    (tmp_path / "method").mkdir()
    text = "name: mine\n_target_: mvbench.FDAGF\ncost: cubic\nalpha: [1, 2, 3]\n"
    (tmp_path / "method" / "mine.yaml").write_text(text)
    config = composed("experiment=fdagf", "methods=[mine]", "datasets=[emnist]")
    found = [(job.study, n_cells(job), job.shortened) for job in plan_run(config, [tmp_path]).jobs]
    assert found == [("main", 3, False), ("order", 3, False)]


@pytest.mark.parametrize(
    ("override", "message"),
    [("studies=[mian]", "'main'"), ("methods=[fdgf]", "'fdagf'"), ("method=osaa", "narrowed by")],
)
def test_a_wrong_name_is_refused(override, message):
    with pytest.raises(InputError, match=message):
        planned("quickstart", override)


def test_the_published_margins_follow_from_the_published_scores():
    paper = read_config("published", "fdagf")
    acc = {(s["dataset"], s["method"]): s["values"]["acc"] for s in paper["scores"]}
    for gain in paper["gains"]:
        dataset = gain["dataset"]
        margin = acc[dataset, "fdagf"] - acc[dataset, gain["over"]]
        assert 100 * margin == pytest.approx(gain["points"])
    assert sum(len(score["values"]) for score in paper["scores"]) == 340
    # A single run gets a whole number of samples right.
    for score in (score for score in paper["scores"] if score["reading"] == "best_run"):
        n_samples, value = paper["datasets"][score["dataset"]][0], score["values"]["acc"]
        assert round(round(value * n_samples) / n_samples, 4) == value, score


def test_the_leaderboard_has_every_method_and_every_source_up_to_its_size():
    experiment = composed("experiment=leaderboard")["experiment"]
    shared = read_yaml(CONF_DIR / "sources.yaml")["shared_samples"]
    source = {name: title for title, names in shared.items() for name in names}
    sizes = {name: read_config("dataset", name)["n_samples"] for name in config_files("dataset")}
    wanted = {name for name, n in sizes.items() if n and n <= 10_000 and "_rebuilt" not in name}
    listed = set(experiment["datasets"])
    assert {source.get(name, name) for name in listed} == {source.get(n, n) for n in wanted}
    new, small, large, *kinds = map(set, experiment["groups"].values())
    assert listed == small | large >= set().union(*kinds)
    assert small == {name for name in listed if sizes[name] <= 2500}

    jobs = planned("leaderboard")
    assert {len(job.seeds_for(job.dataset["n_samples"])) for job in jobs} == {3}
    of_auto = [job for job in jobs if job.label == "auto"]
    assert new == {job.dataset_name for job in of_auto if not was_tuned_on_its_data(job)}
    configs = [read_config("method", name) for name in config_files("method")]
    assert {job.label for job in jobs} == {one["name"] for one in configs if "_target_" in one}


@pytest.mark.parametrize("name", ["fdagf", "osaa"])
def test_our_own_method_stays_out_of_the_papers(name):
    assert "auto" not in {job.method.name for job in planned(name)}
