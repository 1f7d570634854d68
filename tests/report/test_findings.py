"""What the first screen says, and which method it features."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.cluster import KMeans

from mvbench import Dataset, compare
from mvbench.api import read
from mvbench.report.entries import FILLED
from mvbench.report.findings import findings
from mvbench.report.score_tables import main_table
from tests.report.made_up import Sweep, row
from tests.samples import blobs

TWO = "methods=[concat_kmeans,fpmvs]"


class Mine:
    def __init__(self, n_clusters=2):
        self.n_clusters = n_clusters

    def fit_predict(self, views):
        self.objective_ = [2.0, 1.0]
        return np.arange(len(views[0])) % self.n_clusters


def quickly(methods, **settings):
    usual = {"seeds": 1, "repeats": 1, "scale": "own", "in_process": True, "progress": False}
    return compare(methods, [Dataset("toy", *blobs())], **usual | settings)


def test_the_users_own_code_is_featured_before_installed_estimators():
    assert quickly([KMeans(), Mine()])._context().featured == ["Mine"]
    ablated = quickly([Mine(), KMeans()], ablation={"KMeans": {"max_iter": [1]}})
    assert ablated._context().featured == ["KMeans", "Mine"]


def test_only_the_scores_of_a_method_that_got_filled_views_are_marked():
    class Tolerant(Mine):
        takes_missing = True

    views, truth = blobs()
    complete = Dataset("complete", [view.copy() for view in views], truth)
    views[0][:10] = np.nan
    datasets = [complete, Dataset("gaps", views, truth)]
    settings = {"seeds": 1, "repeats": 1, "scale": "own", "in_process": True, "missing": "mean"}
    table = main_table(compare([Mine(), Tolerant()], datasets, **settings)._context())
    marked = [
        [any(FILLED in note for note in entry.notes) for entry in line[1:3]] for line in table.rows
    ]
    assert marked == [[False, True], [False, False]]
    assert not any(heading.notes for heading in table.header)


def test_a_methods_own_flag_is_a_note_on_its_score():
    class Honest(Mine):
        def fit_predict(self, views):
            self.flags_ = ["It only counted."]
            return super().fit_predict(views)

    entry = row(main_table(quickly([Honest()])._context()), "Honest")["toy"]
    assert "In a picked run: It only counted." in entry.notes


def test_names_that_differ_only_in_case_get_files_of_their_own(tmp_path):
    metrics = dict.fromkeys(["AMI", "ARI", "wilcoxon"], lambda truth, labels: 0.125)
    quickly({"mine": Mine(), "MINE": Mine()}, metrics=metrics).report(tmp_path)
    names = [path.name.casefold() for path in tmp_path.glob("*/*")]
    assert len(names) == len(set(names))
    assert sum(name.startswith("mine_convergence") for name in names) == 4
    tables = {path.stem: path.read_text("utf-8") for path in tmp_path.glob("tables/*.md")}
    own = {name for name, text in tables.items() if "0.1250" in text and "best_mean" in name}
    assert own == {"ami_best_mean", "metric_11_best_mean", "wilcoxon_best_mean_2"}
    assert "Command" not in tables["parameters"]


def test_labelled_data_on_which_everything_failed_is_not_called_unlabelled(tmp_path):
    sweep = Sweep(tmp_path, TWO, "dataset=yalea")
    sweep.fill(lambda job, cell: {"status": "failed", "error": "Oops."})
    assert findings(sweep.context())[0] == "No method has a score."
    assert repr(sweep.results()).startswith("ACC, best mean")
    assert repr(sweep.results()).count("failed") == 2


@pytest.mark.parametrize(("lead", "is_noise"), [(0, True), (0.01, True), (0.2, False)])
def test_a_lead_within_seed_noise_is_called_so(tmp_path, lead, is_noise):
    sweep = Sweep(tmp_path, TWO, "datasets=[yalea,orl]", "seeds=5")
    sweep.fill(lambda job, cell: {"acc": 0.5 + cell.seed / 50 + lead * (cell.method == "fpmvs")})
    assert findings(sweep.context())[0].endswith(", within seed noise of it.") == is_noise


@pytest.mark.parametrize(
    ("lacking", "said"),
    [
        ({("fpmvs", "orl")}, "Means and ranks leave out FPMVS, for lacking some"),
        ({("fpmvs", "orl"), ("concat_kmeans", "yalea")}, "No method was run on every data set"),
    ],
)
def test_the_findings_say_what_their_means_leave_out(tmp_path, lacking, said):
    sweep = Sweep(tmp_path, TWO, "datasets=[yalea,orl]")
    sweep.fill(lambda job, cell: None if (cell.method, cell.dataset) in lacking else {})
    assert said in " ".join(findings(sweep.context()))


def test_equally_tight_clusters_are_a_tie():
    views, _ = blobs()
    methods = {"A": KMeans(n_init=5), "B": KMeans(n_init=6), "C": Mine()}
    settings = {"n_clusters": 3, "seeds": 2, "repeats": 1, "scale": "own", "in_process": True}
    results = compare(methods, [Dataset("toy", views)], **settings)
    assert "A and B tie for the tightest" in findings(results._context())[1]


def test_asking_for_as_many_clusters_as_classes_makes_no_second_column(tmp_path):
    Sweep(tmp_path, "method=fpmvs", "dataset=yalea", "n_clusters=15").fill()
    Sweep(tmp_path, "method=fpmvs", "dataset=yalea", "n_clusters=4").fill()
    sweep = Sweep(tmp_path, "method=concat_kmeans", "dataset=yalea").fill()
    table = read(replace(sweep.plan, jobs=[]), None).table()
    assert table.count().to_dict() == {"yalea": 2, "yalea (4 clusters)": 1}
