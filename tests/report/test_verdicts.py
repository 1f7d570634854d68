from dataclasses import replace

import numpy as np
import pytest

from mvbench.report.papers.claim_tables import claim_tables
from mvbench.report.papers.claims import iterations_to_settle
from mvbench.report.papers.gains import gain_table
from mvbench.report.papers.scores import published_table
from tests.report.made_up import Sweep, row, rows

FDAGF = "experiment=fdagf", "datasets=[yalea]"
OSAA = "experiment=osaa", "datasets=[dermatology]", "seeds=1"


def claim(sweep, start):
    verdicts = claim_tables(*sweep.with_paper())[0]
    (verdict,) = (line[1].text for line in verdicts.rows if line[0].text.startswith(start))
    return verdict


@pytest.mark.parametrize(
    ("by_seed", "verdict"),
    [
        ([0.8709], "reproduced"),
        ([0.8708], "not reproduced"),
        ([0.95], "not reproduced"),
        ([0.85, 0.90, 0.86, 0.86, 0.86], "reproduced"),
        ([0.85, 0.89, 0.86, 0.86, 0.86], "not reproduced"),
    ],
)
def test_a_score_is_reproduced_if_near_or_within_the_seeds(tmp_path, by_seed, verdict):
    sweep = Sweep(tmp_path, *FDAGF, "methods=[fdagf]", "studies=[main,seeds]")
    sweep.fill(lambda job, cell: {"acc": by_seed[cell.seed]} if cell.seed < len(by_seed) else None)
    table = published_table(*sweep.with_paper())[0]
    line = row(table, "yaleA", "FDAGF", "ACC")
    assert line["Verdict"].text == verdict
    assert line["Difference"].value == round(by_seed[0] - 0.8909, 4)
    assert not rows(table, "EMNIST")


def test_each_score_meets_its_own_reading_and_purity_both_of_ours(tmp_path):
    sweep = Sweep(tmp_path, *FDAGF, "methods=[fdagf,pmsc]", "studies=[main,order]", "seeds=2")
    sweep.fill(lambda job, cell: {"acc": [0.89, 0.63], "metrics": {"inverse_purity": [0.93, 0]}})
    table = published_table(*sweep.with_paper())[0]
    lines = [
        row(table, "yaleA", "PMSC", "ACC"),
        row(table, "yaleA", "FDAGF", "Purity (our inverse purity)"),
        row(table, "yaleA", "FDAGF", "Purity (our purity)"),
    ]
    assert [(line["Ours"].value, line["Verdict"].text) for line in lines] == [
        (0.76, "reproduced"),
        (0.93, "reproduced"),
        (0.89, "shown beside"),
    ]
    gain = row(gain_table(*sweep.with_paper())[0], "yaleA")
    assert (gain["Ours"].value, gain["Verdict"].text) == (13, "reproduced")


def test_a_best_run_of_other_repeats_or_of_a_partial_grid_gets_no_verdict(tmp_path):
    names = *FDAGF, "methods=[fdagf]", "studies=order"
    few = Sweep(tmp_path, *names, "repeats=5").fill(lambda job, cell: {"acc": 0.89})
    part = Sweep(tmp_path, *names).fill(lambda j, c: {} if c.parameters["lam"] == 10 else None)
    cut = Sweep(tmp_path, *names, "+experiment.overrides.fdagf.lam=10")
    reasons = {few: "other number of repeats", part: "partial grid", cut: "shortened grid"}
    for sweep, reason in reasons.items():
        verdict = row(published_table(*sweep.with_paper())[0], "yaleA", "FDAGF", "ACC")["Verdict"]
        assert verdict.text == f"not comparable: {reason}"


@pytest.mark.parametrize(
    ("theirs", "gain", "first"),
    [
        (0.8, "not comparable: baselines incomplete", "not comparable: 9 of 10 rivals not run"),
        (0.95, *["not reproduced"] * 2),
    ],
)
def test_missing_baselines_can_refute_a_gain_but_not_confirm_it(tmp_path, theirs, gain, first):
    sweep = Sweep(tmp_path, *OSAA, "methods=[osaa,mvsc_hfd]", "studies=main")
    sweep.fill(lambda job, cell: {"acc": 0.83 if cell.method == "osaa" else theirs})
    assert row(gain_table(*sweep.with_paper())[0], "Dermatology")["Verdict"].text == gain
    assert claim(sweep, "First place") == first


@pytest.mark.parametrize("collapsed", [True, False])
def test_no_verdict_rests_on_collapsed_anchors(tmp_path, collapsed):
    def describe(job, cell):
        twice = cell.parameters["anchor_factor"] == 2
        return {
            "acc": 0.97 if twice else 0.8,
            "flags": ["Some anchors ended up equal."] * (twice and collapsed),
        }

    sweep = Sweep(tmp_path, *OSAA, "methods=[osaa]", "studies=[order,anchors]").fill(describe)
    line = row(published_table(*sweep.with_paper())[0], "Dermatology", "OSAA-MVC, full")
    assert (line["Ours"].value, line["Verdict"].text, claim(sweep, "Best at")) == {
        True: (0.8, "not reproduced", "not comparable: only flagged fits at anchor_factor = 2"),
        False: (0.97, "reproduced", "reproduced"),
    }[collapsed]


def test_a_seed_with_only_flagged_fits_leaves_no_verdict(tmp_path):
    def describe(job, cell):
        is_twice = cell.parameters["anchor_factor"] == 2
        flags = ["Something is wrong."] if is_twice and cell.seed == 3 else []
        return {"acc": 0.97 if is_twice else 0.8, "flags": flags}

    sweep = Sweep(tmp_path, *OSAA[:2], "methods=[osaa]", "studies=anchors").fill(describe)
    assert claim(sweep, "Best at") == "not comparable: only flagged fits at anchor_factor = 2"


def test_a_tie_does_not_beat_the_controls(tmp_path):
    controls = "methods=[fdagf,view_kmeans,concat_kmeans,concat_spectral]"
    sweep = Sweep(tmp_path, *FDAGF, controls, "studies=main").fill()
    assert claim(sweep, "Beats the three controls") == "inconclusive"


@pytest.mark.parametrize(
    ("lead", "deviation", "verdict"),
    [
        (0.0075, 0.001, "not reproduced"),
        (0.0075, 0.01, "inconclusive"),
        (0.022, 0.001, "reproduced"),
    ],
)
def test_a_third_of_a_published_gain_does_not_reproduce_it(tmp_path, lead, deviation, verdict):
    def describe(job, cell):
        return {"acc": 0.9 + (cell.seed - 2) * deviation + (lead if cell.method == "fdagf" else 0)}

    names = "experiment=fdagf", "datasets=[uci_digit]", "methods=[fdagf,rmkm]", "studies=main"
    context, paper = Sweep(tmp_path, *names).fill(describe).with_paper()
    line = row(gain_table(context, replace(paper, unknown_variants=[]))[0], "UCI-Digit")
    assert (line["Published"].value, line["Verdict"].text) == (2.35, verdict)


def test_a_claim_that_holds_by_less_than_seed_noise_is_inconclusive(tmp_path):
    def describe(job, cell):
        return {"acc": 0.9 + 0.004 * cell.seed + 0.0014 * (cell.parameters["anchor_factor"] == 2)}

    sweep = Sweep(tmp_path, *OSAA[:2], "methods=[osaa]", "studies=anchors").fill(describe)
    assert claim(sweep, "Best at") == "inconclusive"


@pytest.mark.parametrize(("unaligned", "verdict"), [(0.85, "reproduced"), (0.95, "not reproduced")])
def test_the_ablation_order(tmp_path, unaligned, verdict):
    scores = {"full": 0.9, "unaligned": unaligned, "specific": 0.7, "consensus": 0.8}
    sweep = Sweep(tmp_path, *OSAA, "methods=[osaa]", "studies=[ablation]")
    sweep.fill(lambda job, cell: {"acc": scores[cell.parameters["variant"]]})
    assert claim(sweep, "Ablation") == verdict


@pytest.mark.parametrize("good", [True, False])
def test_claims_on_place_objective_stability_and_time(tmp_path, good):
    def describe(job, cell):
        if cell.method != "fdagf":
            return {"fit_seconds": [2 if good else 0.1], "acc": 0.5 if good else 0.9}
        objective = 0.5 ** np.arange(100) if good else np.r_[np.linspace(2, 1, 99), 1.001]
        acc = 0.8 + (cell.parameters["alpha"] == 10) * (0.04 if good else 0.06)
        return {"acc": acc, "arrays": {"objective": objective}}

    names = "datasets=[msrcv1]", "studies=[main,convergence]", "seeds=1"
    sweep = Sweep(tmp_path, "experiment=fdagf", *names).fill(describe)
    starts = "First place in all", "The objective", "Converges", "Purity", "Faster"
    verdicts = {claim(sweep, start) for start in starts}
    assert verdicts == {"reproduced" if good else "not reproduced"}


def test_a_stand_in_decides_no_claim(tmp_path):
    sweep = Sweep(tmp_path, OSAA[0], OSAA[2], "datasets=[yalea]", "methods=[osaa]", "studies=main")
    sweep.fill(lambda job, cell: {"arrays": {"objective": [1.0, 2.0]}})
    _, evidence, verdicts = claim_tables(*sweep.with_paper())
    assert verdicts[1].value == "not comparable"
    assert row(evidence, "The objective never rises")["Finding"].text == "fails, outside the claim"


def test_an_objective_that_climbs_back_has_not_settled():
    assert iterations_to_settle(np.array([100, 10, 0.9, 0.1, 0])) == 3
    assert iterations_to_settle(np.array([100, 0, 30, 50, 50])) == 4
    assert iterations_to_settle(np.array([5.0])) == 1


def test_a_reconstruction_refutes_nothing(tmp_path):
    scores = {"osaa": 0.9, "orth_ntf": 0.99}
    sweep = Sweep(tmp_path, *OSAA, "studies=[main]")
    sweep.fill(lambda job, cell: {"acc": scores.get(cell.method, 0.75)})
    assert row(gain_table(*sweep.with_paper())[0], "Dermatology")["Ours"].value == pytest.approx(20)
    assert claim(sweep, "First place") == "reproduced"


def test_a_reconstruction_is_no_rival_in_speed(tmp_path):
    sweep = Sweep(tmp_path, OSAA[0], "datasets=[scene15]", "seeds=1", "studies=[main]")
    seconds = {"orth_ntf": 0.01, "osaa": 0.1}
    sweep.fill(lambda job, cell: {"fit_seconds": [seconds.get(cell.method, 9)] * 2})
    assert claim(sweep, "Fastest") == "reproduced"


@pytest.mark.parametrize(
    ("dataset", "ours", "verdict"),
    [("hdigit", 0.3, "not reproduced"), ("ccv", 0.3, "inconclusive"), ("ccv", 0.9, "reproduced")],
)
def test_data_of_an_unknown_variant_refutes_nothing(tmp_path, dataset, ours, verdict):
    sweep = Sweep(tmp_path, OSAA[0], f"datasets=[{dataset}]", "seeds=1", "studies=[main]")
    sweep.fill(lambda job, cell: {"acc": ours if cell.method == "osaa" else 0.5})
    assert claim(sweep, "First place") == verdict
    if ours < 0.5:
        assert row(gain_table(*sweep.with_paper())[0])["Verdict"].text == verdict
