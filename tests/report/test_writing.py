"""No file is lost that the user has changed, or that another job wrote."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mvbench import AutoMVC, Dataset, cluster_report, compare
from mvbench.errors import InputError
from mvbench.report.export import export
from mvbench.report.writing import REPORT_OWNER, write_folder
from tests.samples import blobs

FIRST = {"index.html": "1", "references.bib": "1", "tables/a.tex": "1", "tables/b.tex": "1"}
SECOND = {"index.html": "2", "references.bib": "2", "tables/a.tex": "2"}


def contents(folder):
    files = [path for path in folder.rglob("*") if path.is_file() and path.name[0] != "."]
    return {path.relative_to(folder).as_posix(): path.read_text("latin-1") for path in files}


def quickly(*methods):
    settings = {"seeds": 1, "repeats": 1, "scale": "own", "in_process": True, "progress": False}
    return compare(list(methods), [Dataset("toy", *blobs(n=30))], **settings)


def as_an_earlier_release_wrote(folder, files):
    for name, text in (files | {".written": "\n".join(files)}).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
        os.utime(folder / name, (1e9, 1e9))


def test_edits_stay_and_the_new_version_is_written_beside_them(tmp_path, caplog):
    write_folder(FIRST, tmp_path, REPORT_OWNER)
    edits = {"references.bib": "mine", "tables/b.tex": "mine"}
    for name, text in edits.items():
        (tmp_path / name).write_text(text)
    write_folder(FIRST, tmp_path, REPORT_OWNER)
    assert contents(tmp_path) == FIRST | edits and not caplog.text

    for _ in range(2):
        write_folder(SECOND, tmp_path, REPORT_OWNER)
        assert contents(tmp_path) == SECOND | edits | {"references.new.bib": "2"}
    assert "The new version is references.new.bib" in caplog.text

    (tmp_path / "references.new.bib").write_text("mine too")
    write_folder(SECOND, tmp_path, REPORT_OWNER)
    assert contents(tmp_path)["references.new.bib"] == "mine too"
    (tmp_path / "references.bib").unlink()
    write_folder(SECOND, tmp_path, REPORT_OWNER)
    assert contents(tmp_path) == SECOND | {"tables/b.tex": "mine", "references.new.bib": "mine too"}


def test_the_page_that_is_returned_is_ours(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    assert write_folder(FIRST, tmp_path, REPORT_OWNER).read_text() == "1"
    assert contents(tmp_path)["index.html"] == "mine"


def test_an_interrupted_report_is_replaced_like_a_whole_one(tmp_path, monkeypatch):
    write_folder(FIRST, tmp_path, REPORT_OWNER)
    replace = Path.replace

    def interrupted(draft, target):
        if target.name == "a.tex":
            raise KeyboardInterrupt
        replace(draft, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", interrupted)
        write_folder(SECOND, tmp_path, REPORT_OWNER)
    write_folder(FIRST, tmp_path, REPORT_OWNER)
    assert contents(tmp_path) == FIRST


def test_a_damaged_manifest_is_named(tmp_path):
    write_folder(FIRST, tmp_path, REPORT_OWNER)
    (tmp_path / ".written.json").write_text("<<<<<<< HEAD")
    with pytest.raises(InputError, match=r"written\.json is damaged"):
        write_folder(SECOND, tmp_path, REPORT_OWNER)
    assert contents(tmp_path) == FIRST


def test_a_report_of_an_earlier_release_is_rewritten_and_loses_nothing(tmp_path):
    as_an_earlier_release_wrote(tmp_path, FIRST)
    (tmp_path / "references.bib").write_text("mine")
    moved = {f"earlier/{name}": "1" for name in FIRST if name != "references.bib"}
    beside = {"references.bib": "mine", "references.new.bib": "2"}
    for _ in range(2):
        assert write_folder(SECOND, tmp_path, REPORT_OWNER) == tmp_path / "index.html"
        assert contents(tmp_path) == SECOND | moved | beside


@pytest.mark.parametrize("owner", [REPORT_OWNER, "cohort"])
def test_clusters_of_an_earlier_release_stay_where_they_are(tmp_path, owner):
    clusters = {"index.html": "1", "clusters-k3.csv": "1"}
    as_an_earlier_release_wrote(tmp_path, clusters)
    assert write_folder({"index.html": "2"}, tmp_path, owner).read_text() == "2"
    assert contents(tmp_path) == clusters | {f"{owner}/index.html": "2"}


def test_a_report_and_two_cohorts_share_a_folder(tmp_path, monkeypatch):
    monkeypatch.setattr("mvbench.report.plots.maps.tsne_map", lambda rows, n: rows[:n, :2])
    results = quickly("concat_kmeans")
    results.report(tmp_path)
    with (tmp_path / "references.bib").open("a") as file:
        file.write("@misc{mine}")
    assert results.report(tmp_path) == tmp_path / "index.html"
    assert contents(tmp_path)["references.bib"].endswith("@misc{mine}")

    views, _ = blobs(n=60)
    for cohort in ([view[:30] for view in views], [view[30:] for view in views]):
        before, model = contents(tmp_path), AutoMVC(3, random_state=0).fit(cohort)
        page = cluster_report(model, cohort, tmp_path)
        assert contents(tmp_path).items() > before.items()
        found = pd.read_csv(page.with_name("clusters-k3.csv")).cluster
        np.testing.assert_array_equal(found, model.labels_)


def test_exported_clusters_do_not_replace_an_edited_file(tmp_path):
    (outcome,) = quickly("concat_kmeans")._outcomes
    paths = export(outcome, tmp_path)
    assert export(outcome, tmp_path) == paths
    labels = paths[0].read_text()
    paths[0].write_text("mine")
    assert export(outcome, tmp_path)[0].read_text() == labels
    assert paths[0].read_text() == "mine"
