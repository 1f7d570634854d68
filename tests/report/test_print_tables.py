"""The main table and the ablation, as they go into a paper."""

import csv
import shutil
import subprocess

import numpy as np
import pytest

from mvbench import Dataset, compare
from mvbench.errors import InputError
from mvbench.report import print_tables
from mvbench.report.references import references
from mvbench.report.render.formats import to_csv, to_markdown
from mvbench.report.render.latex import to_latex
from tests.report.made_up import Sweep
from tests.samples import blobs

MEANS = {"fpmvs": 0.8, "lmvsc": 0.9, "amgl": 0.795, "concat_kmeans": 0.5, "fmcnof": 0.95}
TWO_COLUMNS = r"""\documentclass[twocolumn]{article}
\usepackage{booktabs,graphicx}
\begin{document}Text.\input{wide}\input{narrow}\bibliographystyle{plain}\bibliography{references}
\end{document}"""


def filled(folder, datasets="yalea,orl", seeds=3):
    names = f"methods=[{','.join(MEANS)}]", f"datasets=[{datasets}]", f"seeds={seeds}"
    return Sweep(folder, *names).fill(lambda j, c: {"acc": MEANS[c.method] + (c.seed - 1) / 100})


def test_the_main_table_marks_the_best_the_second_and_what_differs_from_the_focus(tmp_path):
    table = print_tables.main(filled(tmp_path).context(metrics=["nmi", "entropy"], percent=True))
    assert [entry.text for entry in table.headings] == [
        *("Method", "yaleA NMI", "yaleA Entropy", "ORL NMI", "ORL Entropy")
    ]
    assert [(name.text, e.shown, e.style, e.sign) for name, e, *_ in table.rows] == [
        ("LMVSC", "90.00 ± 1.00", "best", "↑"),
        ("AMGL", "79.50 ± 1.00", "", ""),
        ("Concatenated k-means", "50.00 ± 1.00", "", "↓"),
        ("FMCNOF (reconstruction)", "95.00 ± 1.00", "unranked", ""),
        ("FPMVS", "80.00 ± 1.00", "second", ""),
    ]
    entropy = table.rows[2][2]
    assert (entropy.text, entropy.style) == ("0.5000", "best")

    latex = to_latex(table)
    assert r"\multicolumn{2}{c}{ORL}" in latex and r"\underline{80.00}" in latex
    assert r"LMVSC~\cite{kang2020" in latex and r"$\downarrow$" in latex
    assert "<ins>80.00 ± 1.00</ins>" in to_markdown(table)
    assert next(csv.DictReader(to_csv(table).splitlines()))["ORL NMI"] == "90.00"


def test_one_seed_allows_no_test(tmp_path):
    table = print_tables.main(filled(tmp_path, seeds=1).context())
    assert not any(entry.sign for line in table.rows for entry in line)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_it_compiles_in_two_columns_with_its_citations(tmp_path):
    wide = filled(tmp_path / "a", "yalea,orl,ngs,pie,bdgp,msrcv1,ccv").context(percent=True)
    narrow = print_tables.main(filled(tmp_path / "b").context(metrics=["acc"]))
    narrow.name = "narrow"
    files = {"wide.tex": to_latex(print_tables.main(wide)), "narrow.tex": to_latex(narrow)}
    assert files["wide.tex"].count("Method &") == 3 and "table*" not in files["narrow.tex"]
    files |= {"paper.tex": TWO_COLUMNS, "references.bib": references(wide)[0]}
    for name, text in files.items():
        (tmp_path / name).write_text(text, "utf-8")
    latex = "pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper"
    for command in latex, ("bibtex", "paper"), latex, latex:
        done = subprocess.run(command, cwd=tmp_path, capture_output=True)
        log = done.stdout.decode(errors="replace")
        assert done.returncode == 0, log
    assert not any(fault in log for fault in ("undefined", "too large", r"Overfull \hbox (1"))


def test_an_ablation_works_for_any_parameters_and_has_the_method_as_its_reference(tmp_path):
    studies = [
        "{name:main}",
        "{name:ablation,title:no penalty,overrides:{smvsc:{lam:0}}}",
        "{name:ablation,overrides:{smvsc:{max_iter:[1,2]}}}",
    ]
    names = "experiment=quickstart", "methods=[smvsc]", "datasets=[orl]", "seeds=1"
    sweep = Sweep(tmp_path, *names, f"experiment.studies=[{','.join(studies)}]")
    sweep.fill(lambda j, c: {"acc": (c.parameters["lam"] + c.parameters["max_iter"]) / 100})
    table, label_free = print_tables.ablations(sweep.context(metrics=["acc", "ari"], percent=True))
    assert [[entry.text for entry in line] for line in table.rows] == [
        ["no penalty", "21.00", "21.00"],
        ["max_iter=1", "2.00", "2.00"],
        ["max_iter=2", "3.00", "3.00"],
        ["SMVSC", "22.00", "22.00"],
    ]
    assert (table.name, label_free.name) == ("ablation", "ablation_label_free")


class Mine:
    def __init__(self, n_clusters=2, blind=False, options=None):
        self.n_clusters, self.blind, self.options = n_clusters, blind, options

    def fit_predict(self, views):
        if self.blind or self.options:
            return np.arange(len(views[0])) % self.n_clusters
        return (views[0][:, 0] > np.median(views[0][:, 0])).astype(int)


def test_a_user_names_the_rows_and_a_parameter_may_still_be_a_dict(tmp_path):
    rows = {"w/o <eyes>": {"blind": True}, "options": {"a": 1}, "Full model": {}}
    settings = {"seeds": 1, "repeats": 1, "scale": "own", "in_process": True, "progress": False}
    results = compare([Mine()], [Dataset("toy", *blobs())], ablation={"Mine": rows}, **settings)
    results.report(tmp_path, metrics="nmi", percent=True)
    lines = list(csv.reader((tmp_path / "tables/ablation.csv").read_text("utf-8").splitlines()))
    assert lines[0][:2] == ["Variant", "toy NMI"]
    assert [line[0][:8] for line in lines[1:]] == ["w/o <eye", "options=", "Full mod"]
    assert float(lines[3][1]) == pytest.approx(100 * results.table("nmi").iloc[0, 0], abs=0.01)
    assert float(lines[1][1]) < float(lines[3][1])
    assert all((tmp_path / f"tables/main.{suffix}").exists() for suffix in ("tex", "md", "csv"))
    with pytest.raises(InputError, match="no metric 'nim'"):
        results.report(tmp_path, metrics=["nim"])


def test_automvc_is_not_tested_on_data_that_it_was_tuned_on(tmp_path):
    sweep = Sweep(tmp_path, "methods=[fpmvs,auto]", "datasets=[ngs,movies]", "seeds=3")
    sweep.fill(lambda job, cell: {"acc": MEANS.get(cell.method, 0.99) + cell.seed / 1000})
    auto, _ = print_tables.main(sweep.context(metrics=["acc"])).rows
    assert [entry.sign for entry in auto[1:]] == ["", "↑"]
