"""Puts the report of a comparison together."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from mvbench.metrics import METRICS
from mvbench.report import (
    audits,
    missing_views,
    print_tables,
    run_tables,
    score_tables,
    significance_tables,
)
from mvbench.report.context import ReportContext
from mvbench.report.differences import differences
from mvbench.report.findings import about_shipped, findings, not_run
from mvbench.report.folder import Item, Report, report_files
from mvbench.report.plots import comparison, times
from mvbench.report.plots.canvas import Plot, plot_style
from mvbench.report.plots.method import method_plots
from mvbench.report.references import references
from mvbench.report.writing import REPORT_OWNER, write_folder
from mvbench.results.readings import READINGS
from mvbench.store.folder import collector_paused

# With ACC, these are the metrics that the field prints most.
_METRICS_ON_THE_PAGE = ("nmi", "purity", "fscore")


@dataclass
class Additions:
    """What a report has beyond that of any comparison. Its sections come first.

    If it has `findings`, these and its `answer` open the page, and the usual ones follow them.
    """

    findings: list[str] = field(default_factory=list)
    answer: list[Item] = field(default_factory=list)
    further_findings: list[str] = field(default_factory=list)
    sections: dict[str, Iterable[Item]] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)


@collector_paused()
def write_report(
    context: ReportContext, folder: Path, make_additions: Callable[[ReportContext], Additions]
) -> Path:
    with plot_style():
        files = dict(report_files(_report(context, make_additions(context))))
    files.update(missing_views.mask_files(context))
    return write_folder(files, folder, REPORT_OWNER)


def _report(context: ReportContext, additions: Additions) -> Report:
    # Each table is taken out of these as the page shows it, and the rest are files only.
    scores = {
        (metric, reading): score_tables.score_table(context, metric, reading)
        for metric in context.metrics
        for reading in READINGS
    }
    label_audits = {
        reading: audits.label_audit(context, reading) for reading in ("best_run", "best_mean")
    }

    by_dataset: list[Item] = [scores.pop(("acc", context.reading)), *comparison.overview(context)]
    clusters = score_tables.cluster_table(context)
    by_rate = list(missing_views.rate_items(context, ["acc", *_other_metrics_shown(context)]))
    answer: list[Item]
    if additions.answer:
        answer = additions.answer
    elif by_rate:
        answer = [by_dataset[0], *by_rate[:2]]
    elif context.has_labels:
        answer = by_dataset
    else:
        answer = [clusters]

    other_scores = []
    if context.is_scored:
        other_scores = [scores.pop(key) for key in _other_scores_shown(context)]
        other_scores.append(score_tables.metric_summary(context))

    sections: dict[str, Iterable[Item]] = {
        **additions.sections,
        "By data set": by_dataset if additions.answer else [],
        "Other metrics by missing rate": by_rate if additions.answer else by_rate[2:],
        "Missing views": missing_views.study_tables(context),
        "The main table for a paper": [print_tables.main(context)],
        "Are the differences real?": [
            *significance_tables.wilcoxon_tables(context),
            *significance_tables.mean_ranks(context),
            *comparison.critical_difference(context),
        ],
        "Other readings and metrics": other_scores,
        "Data without labels": [clusters] if context.has_labels else [],
        "Ablation": print_tables.ablations(context),
        "Convergence, sensitivity and embeddings": method_plots(context),
        "Missing and noisy views": missing_views.robustness_items(context),
        "Time and memory": [
            *run_tables.costs(context),
            *times.running_time(context),
            *times.accuracy_against_time(context),
        ],
        "What the protocol adds to a score": [
            label_audits.pop("best_run" if context.reading == "best_run" else "best_mean"),
            audits.order_audit(context),
            *audits.kmeans_audit(context),
        ],
        "Data, grids and parameters": [
            run_tables.datasets(context),
            run_tables.loading_notes(context),
            run_tables.tries(context),
            run_tables.grids(context),
            run_tables.parameters(context),
            run_tables.unfinished(context),
        ],
    }
    opening, further = findings(context), additions.further_findings
    if additions.findings:
        opening, further = additions.findings, further + opening
    against_shipped = differences(context)
    if against_shipped:
        further = [against_shipped[0], *further]
        sections["Against the shipped results"] = [against_shipped[1]]
    filled_sections = {name: _without_empty(items) for name, items in sections.items()}
    files_only = [*scores.values(), *label_audits.values()]
    bibliography, uncited = references(context)
    return Report(
        title=_title(context),
        findings=opening,
        origin=about_shipped(context),
        further_findings=[finding for finding in further if finding not in opening],
        answer=_without_empty(answer),
        remarks=[*not_run(context), *additions.remarks],
        sections={name: items for name, items in filled_sections.items() if items},
        files_only=[table for table in files_only if table.rows],
        bibliography=bibliography,
        uncited=uncited,
    )


def _title(context: ReportContext) -> str:
    experiment = context.plan.experiment
    if experiment is None:
        return "Multi-view clustering results"
    return str(experiment.title or experiment.name)


def _other_scores_shown(context: ReportContext) -> list[tuple[str, str]]:
    """ACC in the other readings, then the usual metrics and the user's own in the main one."""
    shown = [("acc", reading) for reading in READINGS if reading != context.reading]
    return shown + [(metric, context.reading) for metric in _other_metrics_shown(context)]


def _other_metrics_shown(context: ReportContext) -> list[str]:
    return [name for name in context.metrics if name in _METRICS_ON_THE_PAGE or name not in METRICS]


def _without_empty(items: Iterable[Item]) -> list[Item]:
    return [item for item in items if isinstance(item, Plot) or item.rows]
