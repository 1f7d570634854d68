import math
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import friedmanchisquare

from mvbench.api import read
from mvbench.report import audits, run_tables
from mvbench.report.entries import COMPUTED_ELSEWHERE, SHORTENED
from mvbench.report.findings import findings, not_run
from mvbench.report.render.formats import to_markdown
from mvbench.report.score_tables import score_table
from mvbench.report.significance_tables import wilcoxon_tables
from mvbench.report.wording import DEFECT_NOTES
from mvbench.results.readings import READINGS
from mvbench.results.significance import rank
from mvbench.results.status import Defect
from tests.report.made_up import Sweep, row, rows

THREE = "methods=[concat_kmeans,concat_spectral,fpmvs]"


def best_mean(sweep):
    return score_table(sweep.context(), "acc", "best_mean")


def test_a_failure_is_a_gap_and_what_was_not_run_is_listed_once(tmp_path):
    states = {"fpmvs": "timeout", "amgl": "out_of_memory", "concat_kmeans": "failed"}
    sweep = Sweep(tmp_path, f"methods=[{','.join(states)},smvsc,lasd]", "datasets=[yalea,orl]")
    absent = sweep.jobs[-1].dataset_key
    sweep.fill(
        lambda j, c: {"status": states[c.method], "error": "Why."} if c.method in states else None
    )
    (sweep.store.datasets / f"{absent}.npz").unlink()
    sweep.store.write_data_failure(absent, "Not here.")
    table = best_mean(sweep)
    assert [entry.text for entry in table.header] == ["Method", "yaleA", "Tries"]
    assert [line[1].text for line in table.rows] == [
        "timeout",
        "out of memory",
        "failed",
        "unavailable",
    ]
    assert table.rows[-1][1].notes == ("It could not be run: no source.",)
    assert row(run_tables.unfinished(sweep.context()), "yaleA", "AMGL")["Cause"].text == "Why."
    assert not_run(sweep.context()) == [
        "Not in the tables: SMVSC (no current result is stored); "
        "ORL (the data could not be loaded)."
    ]


def test_three_readings_and_a_partial_grid(tmp_path):
    cells = {
        1: {"acc": [0.9, 0.3], "wcss": 2.0},
        2: {"acc": [0.7, 0.8], "wcss": 3.0},
        3: {"acc": [0.4, 0.5], "label_free_repeat": 1},
        4: {"status": "timeout"},
        5: {"acc": 0.1, "wcss": 0.1, "n_clusters_found": [99, 99]},
    }
    sweep = Sweep(tmp_path, "method=smvsc", "method.anchor_factor=[1,2,3,4,5,6]", "dataset=yalea")
    context = sweep.fill(lambda job, cell: cells.get(cell.parameters["anchor_factor"])).context()
    _, entries, tries = zip(
        *(score_table(context, "acc", r).rows[0] for r in READINGS), strict=True
    )
    assert [entry.shown for entry in entries] == ["0.9000", "0.7500 ± 0.0707", "0.5000"]
    assert [entry.text for entry in tries] == ["8", "4", "8"]
    assert entries[0].notes == ("Partial: 4 of 6 settings (1 timeout, 1 not run).",)
    excess = [audits.label_audit(context, reading).rows[0][1].text for reading in READINGS[:2]]
    assert excess == ["+0.4000", "+0.2500"]


def test_seeds_are_one_row_and_only_the_best_is_bold(tmp_path):
    by_seed = {
        "fpmvs": [0.86, 0.79, 0.67],
        "concat_spectral": [0.75, 0.76, 0.75],
        "concat_kmeans": [0.40, 0.41, 0.42],
    }
    sweeps = [Sweep(tmp_path, THREE, "dataset=yalea", f"seed={seed}") for seed in range(3)]
    for sweep in sweeps:
        sweep.fill(lambda job, cell: {"acc": by_seed[cell.method][cell.seed]})
    for jobs in ([job for sweep in sweeps for job in sweep.jobs], []):
        context = read(replace(sweep.plan, jobs=jobs), None)._context()
        table = score_table(context, "acc", "best_mean")
        assert [(entry.shown, entry.style, entry.sign) for _, entry, _ in table.rows] == [
            ("0.4100 ± 0.0100", "", ""),
            ("0.7533 ± 0.0058", "", "≈"),
            ("0.7733 ± 0.0961", "best", ""),
        ]
        assert "over 3 seeds, each with its own sample order" in table.caption


def test_fewer_seeds_on_large_data_are_stated(tmp_path):
    sweep = Sweep(
        tmp_path, "method=fpmvs", "datasets=[yalea,mnist_rebuilt]", "protocol=fair"
    ).fill()
    assert "over 5 seeds (2 on MNIST (rebuilt))" in best_mean(sweep).caption
    assert [e.text for e in run_tables.tries(sweep.context()).rows[0][1:]] == [
        "5 × 3 × 2",
        "2 × 3 × 2",
    ]


def test_the_wilcoxon_table_counts_ties_by_seed_noise_and_corrects_its_p_values(tmp_path):
    names = ["yalea", "orl", "msrcv1", "ngs", "pie", "bdgp", "citeseer"]

    def describe(job, cell):
        lead = {"fpmvs": 0.3, "concat_kmeans": 0, "concat_spectral": 0.3}[cell.method]
        if cell.method == "fpmvs":
            lead += [1, -2, 3, -4, 5, -6, 7][names.index(cell.dataset)] / 1e3
        return {"acc": 0.5 + lead + cell.seed / 50}

    sweep = Sweep(tmp_path, THREE, f"datasets=[{','.join(names)}]", "seeds=3").fill(describe)
    table = wilcoxon_tables(sweep.context())[0]
    texts = [[entry.text for entry in line[1:]] for line in table.rows]
    assert texts[0] == ["7", "0", "0", "+0.3006", "0.0156", "0.0312", "better"]
    assert (texts[1][:3], texts[1][-1]) == (["0", "7", "0"], "inconclusive")
    said = " ".join(findings(sweep.context()))
    assert "7 wins, 7 ties and 0 losses" in said
    assert "FPMVS is significantly better than Concatenated k-means (" in said
    worse = wilcoxon_tables(sweep.context(focus="concat_kmeans"))[0]
    assert {line[-1].text for line in worse.rows} == {"worse"}


@pytest.mark.parametrize(
    ("table", "defects"),
    [
        (np.eye(3) * 50 + 5, []),
        (np.full((3, 3), 20) + np.eye(3), [Defect.AT_CHANCE]),
        ([[60, 0, 0], [40, 20, 0], [40, 0, 20]], [Defect.GIANT_CLUSTER]),
        ([[160, 0, 0], [0, 10, 0], [0, 0, 10]], []),
        ([[60], [60], [60]], [Defect.FEWER_CLUSTERS, Defect.GIANT_CLUSTER, Defect.AT_CHANCE]),
        ([[30, 30, 0, 0], [0, 0, 60, 0], [0, 0, 0, 60]], [Defect.MORE_CLUSTERS]),
    ],
)
def test_a_result_at_chance_or_with_the_wrong_clusters_is_marked(tmp_path, table, defects):
    table = np.array(table, int)
    fields = {"acc": np.trace(table) / table.sum(), "n_clusters_found": [table.shape[1]] * 2}
    if table.shape[1] == 4:
        fields["acc"] = 150 / 180
    sweep = Sweep(tmp_path, "method=fpmvs", "dataset=yalea", "n_clusters=3")
    sweep.fill(lambda job, cell: fields | {"arrays": {"contingency": [table, table]}})
    assert best_mean(sweep).rows[0][1].notes == tuple(DEFECT_NOTES[defect] for defect in defects)


def test_unrelated_records_change_no_table(tmp_path):
    sweep = Sweep(tmp_path, "method=smvsc", "dataset=yalea").fill()
    before = to_markdown(best_mean(sweep))
    for other in ("seed=1", "shuffle=false", "repeats=3", "method.lam=7"):
        Sweep(tmp_path, "method=smvsc", "dataset=yalea", other).fill(lambda j, c: {"acc": 0.99})
    assert to_markdown(best_mean(sweep)) == before and "0.5000" in before


def test_the_whole_store_keeps_protocols_apart(tmp_path):
    runs = {"seed=0": 0.1, "seed=1": 0.2, "shuffle=false": 0.3, "method.lam=7": 0.4}
    runs = {"method.anchor_factor=2": 0.1, "method.version=0": 0.9} | runs
    for other, acc in runs.items():
        sweep = Sweep(tmp_path, "method=smvsc", "dataset=yalea", other)
        sweep.fill(lambda job, cell, acc=acc: {"acc": acc})
    table = score_table(Sweep(tmp_path).context(), "acc", "best_run")
    assert {name.text: entry.value for name, entry, _ in table.rows} == {
        "SMVSC (shuffled)": 0.15,
        "SMVSC (in file order)": 0.3,
        "SMVSC (lam=7) (shuffled)": 0.4,
    }


def test_costs_of_other_hardware_and_of_imported_results(tmp_path):
    kinds = {
        "concat_kmeans": {},
        "concat_spectral": {"hardware": "theirs", "fit_seconds": [0.1]},
        "fpmvs": {"fit_seconds": [], "peak_mb": math.nan},
    }
    sweep = Sweep(tmp_path, THREE, "dataset=yalea").fill(lambda job, cell: kinds[cell.method])
    time, memory = run_tables.costs(sweep.context())
    assert [(entry.text, entry.notes, entry.style) for _, entry in time.rows] == [
        ("1.5", ("Measured on ours.",), ""),
        ("0.6", ("Measured on theirs.",), ""),
        ("imported", (COMPUTED_ELSEWHERE,), "gap"),
    ]
    assert [entry.text for _, entry in memory.rows] == ["40", "40", "imported"]


def test_notes_rebuilt_data_and_short_grids_are_marked(tmp_path):
    names = "methods=[bmvc]", "datasets=[mnist_rebuilt]", "studies=main"
    sweep = Sweep(tmp_path, "experiment=fdagf", *names).fill()
    table, (job,) = best_mean(sweep), sweep.jobs
    assert table.rows[0][0].notes == (job.method.note,)
    assert table.rows[0][1].notes == (SHORTENED,)
    assert "features rebuilt" in table.header[1].notes[0]
    assert table.caption.startswith("One seed, with the samples shuffled")
    assert row(run_tables.grids(sweep.context()), "BMVC")["Search"].text == "shortened"


def test_mean_ranks_put_failures_last_and_leave_out_the_untried(tmp_path):
    scores = {
        "concat_kmeans": [0.9, 0.8, 0.7],
        "concat_spectral": [0.8, 0.9, 0.7],
        "fpmvs": [0.1, 0.95, 0],
        "amgl": [1, 1, None],
    }
    names = ["yalea", "orl", "msrcv1"]

    def describe(job, cell):
        acc = scores[cell.method][names.index(cell.dataset)]
        return None if acc is None else {"acc": acc} if acc else {"status": "timeout"}

    sweep = Sweep(tmp_path, f"methods=[{','.join(scores)}]", f"datasets=[{','.join(names)}]")
    ranking = rank(sweep.fill(describe).context().standing.ranked("best_mean"))
    assert list(ranking.mean_ranks.values()) == pytest.approx([11 / 6, 11 / 6, 14 / 6])
    assert ranking.p_value == pytest.approx(friedmanchisquare(*list(scores.values())[:3]).pvalue)
    # Demšar (2006) tabulates q = 2.343 for three methods.
    assert ranking.critical_difference == pytest.approx(2.343 * math.sqrt(12 / 18), abs=1e-3)


@pytest.mark.parametrize("shuffle", ["false", "true"])
def test_the_order_audit_shows_a_fall_whichever_order_is_the_main_one(tmp_path, shuffle):
    sweep = Sweep(tmp_path, "experiment=fdagf", THREE, "datasets=[yalea]", f"shuffle={shuffle}")
    sweep.fill(lambda job, cell: {"acc": 0.26 if cell.shuffle and cell.method == "fpmvs" else 0.85})
    table = audits.order_audit(sweep.context())
    assert [line["Change"].value for line in rows(table, "yaleA")] == [-0.59, 0, 0]
    assert "ACC falls for FPMVS by up to 0.59" in findings(sweep.context())[-1]


def test_a_score_that_rests_on_file_order_wins_nothing(tmp_path):
    sweep = Sweep(
        tmp_path, "experiment=osaa", "methods=[orth_ntf,concat_kmeans]", "datasets=[yalea]"
    )
    sweep.fill(lambda j, c: {"acc": 0.24 if c.shuffle else 0.92} if c.method == "orth_ntf" else {})
    assert [entry.value for _, entry, _ in best_mean(sweep).rows] == [0.24, 0.5]


def test_the_kmeans_audit_ranks_its_own_cells(tmp_path):
    def describe(job, cell):
        if cell.method == "fpmvs":
            return {"acc": 0.1 if cell.parameters["kmeans_init"] == "random" else 0.9}
        return {}

    sweep = Sweep(tmp_path, "experiment=fdagf", THREE, "datasets=[yalea,msrcv1]").fill(describe)
    ranks = row(audits.kmeans_audit(sweep.context())[1], "FPMVS")
    assert (ranks["Own k-means"].value, ranks["Same k-means"].value) == (3, 1)


def test_a_flood_of_different_errors_is_cut_short(tmp_path):
    sweep = Sweep(tmp_path, "method=osaa", "dataset=yalea")
    sweep.fill(lambda job, cell: {"status": "failed", "error": f"Bad {cell.parameters}."})
    *listed, last = sweep.results().problems
    assert len(listed) == 10
    assert last.startswith("osaa on yalea, another 17 of 27 settings")


def test_times_compare_within_a_data_set_whatever_the_others_ran_on(tmp_path):
    names = "experiment=quickstart", "methods=[concat_kmeans,concat_spectral]", "seeds=1"
    sweep = Sweep(tmp_path, *names).fill(lambda job, cell: {"hardware": f"{cell.dataset}'s"})
    time = run_tables.costs(sweep.context())[0]
    assert {(e.style, e.notes) for line in time.rows for e in line[1:]} == {("best", ())}
    assert "Measured on uci_digit's for UCI-Digit." in time.caption
