"""The papers' tables and figures, as printed."""

from dataclasses import replace

import numpy as np

from mvbench import FDAGF
from mvbench.report.papers.claim_tables import claim_tables
from mvbench.report.papers.scores import published_table
from mvbench.report.papers.tables import paper_tables
from mvbench.report.render.formats import to_csv, to_markdown
from mvbench.report.render.html import to_html
from mvbench.report.render.latex import to_latex
from tests.report.made_up import Sweep, row
from tests.samples import blobs

FDAGF_RUN = "experiment=fdagf", "studies=[main,order]", "seeds=1"


def tables(sweep):
    return {table.name: table for table in paper_tables(*sweep.with_paper()).values()}


def test_a_cell_has_ours_in_the_published_reading_and_only_the_page_compares_it(tmp_path):
    sweep = Sweep(tmp_path, *FDAGF_RUN, "datasets=[yalea]", "methods=[fdagf,rmkm,smvsc,lmvsc]")
    sweep.fill(lambda job, cell: {"acc": [0.5, 0.9] if not cell.shuffle else 0.1})
    table = tables(sweep)["paper_table_2"]
    line = row(table, "yaleA", "ACC")
    assert list(line) == ["Data set", "Metric", "RMKM", "LMVSC", "SMVSC", "FDAGF"]
    assert [(e.text, e.detail, e.shade) for e in list(line.values())[2:]] == [
        ("0.7000", "0.5939 (+0.106)", "far-higher"),
        ("0.7000", "0.4485 (+0.252)", "far-higher"),
        ("0.7000", "0.7152 (-0.015)", ""),
        ("0.9000", "0.8909 (+0.009)", ""),
    ]
    assert row(table, "yaleA", "NMI")["FDAGF"].detail == "0.9161 (-0.016)"
    assert "0.5939" in to_html(table)
    assert not any("0.5939" in form(table) for form in (to_latex, to_markdown, to_csv))
    assert [form(table).count("yaleA") for form in (to_latex, to_csv)] == [1, 4]


def test_data_of_another_shape_gets_no_verdict_and_no_difference(tmp_path):
    sweep = Sweep(tmp_path, *FDAGF_RUN, "datasets=[cifar100]", "methods=[fdagf,lmvsc]")
    small = {"n_samples": 120, "view_dims": [5, 5, 5, 5]}
    sweep.jobs = [replace(job, dataset=job.dataset | small) for job in sweep.jobs]
    arguments = sweep.fill().with_paper()
    verdict = row(published_table(*arguments)[0], "CIFAR100", "FDAGF", "ACC")["Verdict"]
    assert verdict.text == "not comparable: data of another shape"
    assert {verdict.value for verdict in claim_tables(*arguments).verdicts} == {"not comparable"}
    printed = tables(sweep)
    assert row(printed["paper_table_3"], "CIFAR100", "ACC")["FDAGF"].detail == "0.1106"
    assert row(printed["paper_table_4"], "CIFAR100")["Samples"].notes == (
        "The paper prints 60000.",
    )


def test_osaas_tables_follow_its_text(tmp_path):
    names = "experiment=osaa", "datasets=[dermatology]", "methods=[osaa,aevc]", "seeds=1"
    sweep = Sweep(tmp_path, *names, "studies=[main,ablation]")
    sweep.fill(lambda job, cell: {"acc": 0.9 if cell.parameters.get("variant") == "full" else 0.8})
    printed = tables(sweep)
    assert list(printed) == [f"paper_table_{number}" for number in (1, 2, 3, 4)]
    assert row(printed["paper_table_2"], "Dermatology", "ACC")["OSAA-MVC"].style == "best"
    assert row(printed["paper_table_3"], "Dermatology")["AEVC"].value == 1.5
    full = row(printed["paper_table_4"], "Dermatology", "ACC")["Mixed and aligned"]
    assert (full.style, full.detail, full.shade) == ("best", "0.9721 (-0.072)", "lower")


def test_the_recorded_anchor_graphs_give_the_fused_graph():
    model = FDAGF(3, random_state=0).fit(blobs()[0])
    parts = np.split(model.anchor_graph_sample_.astype(float), model.anchor_counts_.cumsum()[:-1])
    graphs = [z.T @ (z / np.maximum(z.sum(axis=1, keepdims=True), 1e-12)) for z in parts]
    fused = np.tensordot(model.weights_.ravel(), graphs, 1)
    np.testing.assert_allclose(fused, model.graph_sample_, atol=1e-3 * fused.max())
