"""A method that was tried and failed loses. One that was not tried is only left out."""

from pathlib import Path

import numpy as np
import pytest

from mvbench import Dataset, compare
from mvbench.cli.summary import summary
from mvbench.report.findings import findings
from mvbench.report.leaderboard import leaderboard_additions
from mvbench.report.papers.gains import gain_table
from mvbench.report.plots.comparison import overview
from mvbench.report.score_tables import main_table, metric_summary
from mvbench.report.significance_tables import mean_ranks, wilcoxon_tables
from tests.report.made_up import Sweep, row
from tests.report.test_verdicts import claim

TWO = "methods=[fpmvs,concat_kmeans]"
FAILURES = ["failed", "timeout", "out_of_memory"]


class Steady:
    """Of two equal classes, it gets all right but for the samples that are marked."""

    def fit_predict(self, views):
        return (views[0][:, 0].round() != views[0][:, 1]).astype(int)


class Fragile:
    """It is always right, but crashes on data of more than two features."""

    def fit_predict(self, views):
        if views[0].shape[1] > 2:
            raise RuntimeError("Too wide.")
        return views[0][:, 0].astype(int)


class Lucky:
    """It is always right, but crashes unless the samples come in the order that it saw first."""

    def __init__(self, memory):
        self.memory = memory

    def fit_predict(self, views):
        order, memory = views[1].tobytes(), Path(self.memory)
        if not memory.exists():
            memory.write_bytes(order)
        if memory.read_bytes() != order:
            raise RuntimeError("Unlucky.")
        return views[0][:, 0].astype(int)


def data(name, n_features, scale=2):
    truth, view = np.arange(20) % 2, np.ones((20, n_features))
    view[:, 0], view[4:, 1:] = truth + np.arange(20) / 100, 0
    return Dataset(name, [view, np.arange(20.0)[:, None] * [1, scale]], truth)


def run(methods, datasets, folder, **settings):
    usual = {"repeats": 1, "scale": "none", "progress": False, "results_dir": folder}
    return compare(methods, datasets, **usual | settings)


def test_a_method_that_crashes_on_8_of_14_sets_is_not_the_best(tmp_path):
    sets = [data(f"set{i}", 2 if i < 6 else 3, scale=2 + i) for i in range(14)]
    results = run([Fragile(), Steady()], sets, tmp_path, seeds=1)
    assert results.table().count(axis=1).to_dict() == {"Fragile": 6, "Steady": 14}
    context = results._context()
    said = " ".join(findings(context))
    assert "Steady has the highest mean ACC over 14 data sets (0.800), and Fragile is next" in said
    assert "Fragile on 8 of 14 data sets" in said
    assert "Fragile is number 2 of 2 (0.429), and is best or within seed noise" in said
    assert "on 6 of 14 data sets" in said and "6 wins, 0 ties and 8 losses" in said
    assert "significantly better" not in said
    assert row(wilcoxon_tables(context)[0], "Steady")["Mean difference"].text == "-0.3714"
    assert row(mean_ranks(context)[0], "Fragile")["best mean"].value == 1.57
    means = row(metric_summary(context), "Fragile")
    assert (means["ACC"].text, means["Entropy"].text) == ("0.4286", "failed")
    assert means["ACC"].notes == ("The mean counts a failure on 8 data sets as 0.",)
    (plot,) = overview(context)
    assert plot.figure.axes[0].lines[0].get_xdata() == pytest.approx([0.8, 6 / 14])


def test_a_score_with_a_seed_missing_is_no_score(tmp_path):
    methods = [Lucky(str(tmp_path / "order")), Steady()]
    results = run(methods, [data("toy", 2)], tmp_path, seeds=5, workers=1)
    assert results.table().toy.tolist() == pytest.approx([np.nan, 0.8], nan_ok=True)
    context = results._context()
    entry = row(main_table(context), "Lucky")["toy"]
    assert (entry.text, entry.value) == ("failed", None) and "only 1 of 5" in entry.notes[0]
    said = " ".join(findings(context))
    assert "the ACC on toy of Steady is 0.800" in said and "0 wins, 0 ties and 1 loss" in said
    printed = summary(results._outcomes[0], results._plan.settings, 5, 1.0)
    assert "no score: only 1 of 5 seeds" in printed and "1.0000" not in printed


@pytest.mark.parametrize("status", [*FAILURES, None])
def test_only_a_seed_that_was_tried_counts_as_a_loss(tmp_path, status):
    def describe(job, cell):
        if (cell.method, cell.dataset, cell.seed) == ("fpmvs", "orl", 1):
            return status and {"status": status}
        # So noisy that no test over the seeds could tell it from 0.
        return {"acc": 0.9 if cell.method == "fpmvs" else 0.1 + 0.5 * cell.seed}

    sweep = Sweep(tmp_path, TWO, "datasets=[yalea,orl]", "seeds=2").fill(describe)
    context = sweep.context()
    assert np.isnan(sweep.results().table().loc["fpmvs", "orl"])
    assert row(wilcoxon_tables(context)[0])["Losses"].value == (1 if status else 0)
    mean = row(metric_summary(context), "FPMVS")["ACC"]
    assert mean.value == (0.45 if status else None)
    assert (row(main_table(context), "FPMVS")["ORL"].text == "unfinished") == (status is None)


def test_the_leaderboard_counts_a_time_out(tmp_path):
    def describe(job, cell):
        if cell.method == "osaa":
            return {"status": "timeout"} if cell.dataset == "ngs" else {"acc": 0.9}
        return {}

    names = "methods=[osaa,fmr]", "datasets=[ngs,bbcsport,movies]"
    context = Sweep(tmp_path, "experiment=leaderboard", *names).fill(describe).context()
    additions = leaderboard_additions(context)
    line = row(additions.answer[0], "OSAA-MVC")
    assert (line["Text"].value, line["Seconds"].value) == (0.6, None) and line["Text"].notes
    said = (
        "Text (3 data sets): OSAA-MVC leads 2 methods with a mean ACC of 0.600, and FMR has 0.500."
    )
    assert said in additions.findings


@pytest.mark.parametrize("status", FAILURES)
@pytest.mark.parametrize(("loser", "verdict"), [("fdagf", "not reproduced"), ("", "reproduced")])
def test_a_papers_claim_is_lost_by_the_side_that_failed(tmp_path, status, loser, verdict):
    def describe(job, cell):
        has_lost = (cell.method == "fdagf") == (loser == "fdagf")
        if has_lost and cell.seed == 1:
            return {"status": status}
        return {"acc": 0.9, "fit_seconds": [0.1] * 2} if has_lost else {}

    names = "experiment=fdagf", "datasets=[yalea]", "studies=main", "seeds=2"
    sweep = Sweep(tmp_path, *names).fill(describe)
    assert claim(sweep, "First place in all") == claim(sweep, "Faster") == verdict
    if loser:
        assert (
            row(gain_table(*sweep.with_paper())[0], "yaleA", "PMSC, best mean")["Verdict"].text
            == verdict
        )


def test_an_imported_baseline_without_files_keeps_its_row(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("theirs").mkdir()
    grids = {"imported": {"path": "theirs"}}
    results = run([Steady(), "imported"], [data("toy", 2)], tmp_path, seeds=1, grids=grids)
    assert results.table().toy.isna().tolist() == [False, True]
    context = results._context()
    for table in (main_table(context), metric_summary(context)):
        entry = row(table, "theirs (imported)")[table.header[1].text]
        assert entry.text == "unavailable" and "no file for toy in theirs" in entry.notes[0]
    alone = run(["imported"], [data("toy", 2)], tmp_path, seeds=1, grids=grids)
    assert "no file for toy in theirs" in alone.report().read_text("utf-8")
