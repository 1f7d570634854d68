"""Who is ranked against whom, on which data, and what a page may therefore say first."""

import numpy as np
import pytest

from mvbench.report.findings import findings
from mvbench.report.leaderboard import leaderboard_additions
from mvbench.report.missing_views import study_tables
from mvbench.report.papers.additions import paper_additions
from mvbench.report.run_tables import parameters
from mvbench.report.score_tables import main_table
from mvbench.report.significance_tables import mean_ranks, wilcoxon_tables
from mvbench.report.table import emphasised, estimated
from mvbench.results.seeds import Estimate
from tests.report.made_up import Sweep, row


@pytest.mark.parametrize("seed", range(30))
def test_bold_is_the_best_and_no_tie_is_marked_above_a_higher_score(seed):
    rng = np.random.default_rng(seed)
    deviations = rng.choice([0.001, 0.02, 0.2], 8)
    column = [estimated(Estimate(tuple(rng.normal(0.7, s, 3))), ".2f") for s in deviations]
    descending = sorted(emphasised(column), key=lambda entry: -entry.value)
    assert [e.style == "best" for e in descending] == [
        e.value == descending[0].value for e in descending
    ]
    is_marked = [bool(entry.style or entry.sign) for entry in descending]
    assert is_marked == sorted(is_marked, reverse=True)


def test_a_noisy_low_score_is_no_tie_while_a_steady_higher_one_is_none():
    seeds = [(0.99, 0.99, 0.99), (0.984, 0.984, 0.984), (0.99, 0.69, 0.39)]
    marked = emphasised([estimated(Estimate(by_seed)) for by_seed in seeds])
    assert [(entry.style, entry.sign) for entry in marked] == [("best", ""), ("", ""), ("", "")]


@pytest.mark.parametrize(("protocol", "score", "winner"), [("fair", 0.7, 3), ("own", 0.9, 1)])
def test_the_fair_protocol_picks_one_setting_for_all_seeds(tmp_path, protocol, score, winner):
    by_setting = {1: [0.9, 0.1], 2: [0.2, 0.9], 3: [0.7, 0.7]}
    names = "method=smvsc", "dataset=yalea", "seeds=2", "scale=own", f"protocol={protocol}"
    sweep = Sweep(tmp_path, *names)
    sweep.fill(lambda job, cell: {"acc": by_setting[cell.parameters["anchor_factor"]][cell.seed]})
    for context in sweep.context(), Sweep(tmp_path).context():  # the latter has only the store
        assert main_table(context).rows[0][1].value == score
        assert ("the one setting" in main_table(context).caption) == (protocol == "fair")
        line = row(parameters(context), "yaleA", "SMVSC", "best mean")
        assert line["Parameters"].text == f"anchor_factor={winner}"
    assert sweep.results().table(reading="best_run").iloc[0, 0] == 0.9


def test_a_setting_that_failed_with_one_seed_is_not_picked(tmp_path):
    def describe(job, cell):
        if cell.parameters["anchor_factor"] != 1:
            return {}
        return {"status": "failed"} if cell.seed else {"acc": 0.99}

    sweep = Sweep(tmp_path, "method=smvsc", "dataset=yalea", "seeds=2", "protocol=fair")
    assert sweep.fill(describe).results().table().iloc[0, 0] == 0.5


def test_data_sets_that_share_samples_count_once(tmp_path):
    digits = "handwritten,handwritten_fea,uci_digit,uci_digit_pix"
    copies = f"{digits},bbcsport,bbcsport_sparse,hdigit,mnist_usps,mnist_rebuilt"
    sweep = Sweep(tmp_path, "methods=[fpmvs,concat_kmeans]", f"datasets=[{copies},orl]")
    leads = lambda cell: (cell.method == "fpmvs") != (cell.dataset == "orl")  # noqa: E731
    context = sweep.fill(lambda job, cell: {"acc": 0.9 if leads(cell) else 0.5}).context()
    line = row(wilcoxon_tables(context)[0])
    assert [line[name].text for name in ("Wins", "Losses", "Verdict")] == ["3", "1", "inconclusive"]
    assert row(mean_ranks(context)[0], "FPMVS")["best mean"].value == 1.25
    assert "over 10 data sets from 4 independent sources (0.800)" in findings(context)[0]


def test_a_reconstruction_has_no_place(tmp_path):
    scores = {"fpmvs": 0.8, "fmcnof": 0.9, "concat_kmeans": 0.5}
    sweep = Sweep(tmp_path, f"methods=[{','.join(scores)}]", "datasets=[yalea,orl]")
    context = sweep.fill(lambda job, cell: {"acc": scores[cell.method]}).context()
    assert [line[1].style for line in main_table(context).rows] == ["best", "unranked", ""]
    first, _, left_out, place, _ = findings(context)
    assert "FPMVS has the highest" in first and "Concatenated k-means is next" in first
    assert "FMCNOF" in left_out and "number 1 of 2" in place
    assert [line[0].text for line in wilcoxon_tables(context)[0].rows] == ["Concatenated k-means"]
    assert row(mean_ranks(context)[0], "FMCNOF (reconstruction)")["best mean"].text == "not ranked"


def test_automvc_is_ranked_only_on_data_that_it_was_not_tuned_on(tmp_path):
    new = "flower17", "movies", "wikipedia_test"
    datasets = f"datasets=[{','.join(new)},ngs,bbcsport,hdigit,dermatology,foresttypes]"
    sweep = Sweep(tmp_path, "experiment=leaderboard", "methods=[auto,osaa,fpmvs]", datasets)

    def describe(job, cell):
        own = 0.3 if cell.dataset in new else 0.99
        return {"acc": {"auto": own, "osaa": 0.6, "fpmvs": 0.5}[cell.method]}

    context = sweep.fill(describe).context()
    additions = leaderboard_additions(context)
    assert additions.findings[0].startswith(
        "New to AutoMVC (3 data sets): OSAA-MVC leads 3 methods"
    )
    assert "0 of 3 data sets that it was not tuned on" in additions.findings[1]
    assert "0 wins, 0 ties and 6 losses" in additions.findings[1]
    assert "AutoMVC leads" not in " ".join([*additions.findings, *additions.further_findings])
    (table,) = additions.answer
    assert [line[0].text for line in table.rows] == ["OSAA-MVC", "FPMVS", "AutoMVC"]
    assert row(table, "AutoMVC")["Text"].style == "unranked"
    # Three sources support a leader, and two do not.
    assert [row(table, "OSAA-MVC")[group].style for group in ("Text", "Tables")] == ["best", ""]
    assert not any(text.startswith("Tables") for text in additions.further_findings)


def test_the_leaderboard_says_where_a_method_ran_and_has_a_table_for_missing_views(tmp_path):
    names = "methods=[mflvc,concat_kmeans,nemo]", "datasets=[dermatology,ngs,bbcsport]"
    sweep = Sweep(tmp_path, "experiment=leaderboard", *names)
    context = sweep.fill(lambda job, cell: {"acc": 0.9 - cell.level / 2}).context()
    assert "MFLVC ran only on Dermatology." in leaderboard_additions(context).further_findings
    line = row(study_tables(context)[0], "NEMO")
    assert [entry.value for entry in line.values()][1:] == [0.65, 0.85, 0.65, 0.45]


def test_a_papers_place_rests_on_whole_grids_and_means(tmp_path):
    def describe(job, cell):
        if cell.method == "fdagf":
            return {"acc": [0.89, 0.31] if cell.dataset != "caltech101" else 0.99}
        return {"acc": {"bmvc": 0.7, "lmvsc": 0.5}[cell.method]}

    names = "methods=[fdagf,bmvc,lmvsc]", "datasets=[yalea,msrcv1,caltech101]"
    sweep = Sweep(tmp_path, "experiment=fdagf", *names, "studies=[main,order]", "seeds=1")
    for job in sweep.jobs:
        job.dataset["view_dims"] = job.dataset["view_dims"] or [9] * 5
    context = sweep.fill(describe).context()
    own, _, place = paper_additions(context).findings
    assert "taken as the best of 24 runs; as the mean that the paper states, our ACC is" in own
    assert place.endswith("FDAGF is number 2 of 3 in ACC over 2 data sets, behind BMVC.")
    table = wilcoxon_tables(context)[0]
    assert "best mean" in table.title and row(table, "BMVC")["Wins"].value == 0
    assert "best run" not in row(mean_ranks(context)[0], "FDAGF")


def test_a_rebuilt_set_is_compared_in_scores_and_in_order(tmp_path):
    # The published ACC are 0.1106, 0.0953, 0.0834 and 0.0366.
    scores = {"fdagf": 0.11, "lmvsc": 0.06, "smvsc": 0.08, "fmcnof": 0.5}
    names = f"methods=[{','.join(scores)}]", "datasets=[cifar100]", "studies=[main]"
    sweep = Sweep(tmp_path, "experiment=fdagf", *names, rebuilt=True)
    additions = paper_additions(
        sweep.fill(lambda job, cell: {"acc": scores[cell.method]}).context()
    )
    assert "2 of 3 methods are within 0.0034 of their published ACC" in additions.findings[1]
    assert [entry.text for entry in additions.answer[-1].rows[0]] == [
        *("CIFAR100 (rebuilt)", "1 of 3", "2 of 3"),
        *("0.003", "-0.035 (LMVSC)", "2 of 3"),
    ]
