"""The tables that go straight into a paper: the main one and the ablation, in chosen metrics."""

from dataclasses import replace
from itertools import product

from mvbench.plan.planner import ABLATION
from mvbench.report.context import ReportContext
from mvbench.report.entries import score_entry
from mvbench.report.references import citation
from mvbench.report.significance_tables import who_takes_part
from mvbench.report.table import (
    ABOVE,
    BELOW,
    Entry,
    Table,
    emphasised,
    gap,
    with_shared_notes,
)
from mvbench.report.wording import READING_TITLES
from mvbench.results.outcome import Outcome
from mvbench.results.seeds import order
from mvbench.text import assignments

# By the row's name and the data set.
Rows = dict[str, dict[str, Outcome]]
_SIGNS = {1: ABOVE, 0: "", -1: BELOW}
_NOT_A_SHARE = ("entropy",)


def main(context: ReportContext) -> Table:
    """The featured method comes last, as is the custom."""
    datasets = context.datasets_in(labelled_only=True)
    focus = context.featured[0] if context.featured else None
    methods = sorted(context.methods_in(), key=lambda method: method == focus)
    rows: Rows = {method: {} for method in methods}
    for (method, dataset), outcome in context.comparison.study().items():
        if method in rows:
            rows[method][dataset] = outcome
    headings = [
        replace(
            context.methods[method],
            citation=citation(context.outcome_of_method[method].job.method.built_in),
        )
        for method in methods
    ]
    entries = _entries(context, rows, datasets, context.reading, focus)
    caption = f"{context.seeds_text()} {context.meaning(context.reading)}"
    if focus and any(entry.sign for row in entries for entry in row):
        caption += (
            f" {BELOW} and {ABOVE} mark a score significantly below or above that of "
            f"{context.methods[focus].text} (Welch's t-test over the seeds, at 5%)."
            f"{who_takes_part(context)}"
        )
    title = f"Clustering scores{_unit(context)}"
    return _table(context, "main", title, caption, "Method", headings, datasets, entries)


def ablations(context: ReportContext) -> list[Table]:
    """In the main reading and without labels, a row for each variant of the ablation study."""
    datasets = context.datasets_in(ABLATION, labelled_only=True)
    by_method = {method: _variants(context, method, datasets) for method in context.methods}
    by_method = {method: variants for method, variants in by_method.items() if variants}
    headings = []
    for method, variants in by_method.items():
        prefix = f"{context.methods[method].text}: " if len(by_method) > 1 else ""
        headings += [Entry(prefix + title) for title in variants]
    tables = []
    for reading in dict.fromkeys((context.reading, "label_free")) if by_method else []:
        entries = []
        for variants in by_method.values():
            entries += _entries(context, variants, datasets, reading)
        name = "ablation" if reading == context.reading else f"ablation_{reading}"
        title = f"Ablation{_unit(context)}, {READING_TITLES[reading]}"
        caption = (
            f"Each variant searches the rest of the method's grid. {context.seeds_text(ABLATION)} "
            f"{context.meaning(reading)}"
        )
        tables.append(_table(context, name, title, caption, "Variant", headings, datasets, entries))
    return tables


def _unit(context: ReportContext) -> str:
    return " (%)" if context.plan.settings.percent else ""


def _table(
    context: ReportContext,
    name: str,
    title: str,
    caption: str,
    row_title: str,
    headings: list[Entry],
    datasets: list[str],
    entries: list[list[Entry]],
) -> Table:
    columns = list(product(datasets, context.main_metrics))
    above = [Entry(""), *(context.datasets[dataset] for dataset, _ in columns)]
    header = [row_title, *(context.metrics[metric].title for _, metric in columns)]
    if "entropy" in context.main_metrics:
        caption += " Entropy is in bits, and lower is better."
    rows = [with_shared_notes(*row) for row in zip(headings, entries, strict=False)]
    return Table(name, title, caption, header, rows, above=above, marks_best=True)


def _entries(
    context: ReportContext, rows: Rows, datasets: list[str], reading: str, focus: str | None = None
) -> list[list[Entry]]:
    """For each row, an entry for each data set and metric."""
    columns = []
    for dataset, metric in product(datasets, context.main_metrics):
        column = {
            name: _entry(context, outcomes.get(dataset), reading, metric)
            for name, outcomes in rows.items()
        }
        ranked = [
            name
            for name, outcomes in rows.items()
            if dataset in outcomes and context.standing.is_ranked(outcomes[dataset])
        ]
        if focus in ranked:
            column |= {name: _against(column[name], column[focus]) for name in ranked}
        entries = list(column.values())
        higher_is_better = context.metrics[metric].higher_is_better
        if higher_is_better is not None:
            entries = emphasised(entries, lowest=not higher_is_better, with_second=True)
        columns.append(entries)
    return [list(row) for row in zip(*columns, strict=True)]


def _entry(context: ReportContext, outcome: Outcome | None, reading: str, metric: str) -> Entry:
    if outcome is None:
        return gap("not run")
    entry = score_entry(outcome, reading, metric)
    if entry.estimate is None or metric in _NOT_A_SHARE or not context.plan.settings.percent:
        return entry
    deviation = entry.estimate.deviation
    # The digits are those of the other tables, whatever a product with 100 would round to.
    text = f"{100 * float(entry.text):.2f}"
    shown = "" if deviation is None else f"{100 * float(entry.deviation):.2f}"
    return replace(entry, text=text, value=float(text), deviation=shown)


def _against(entry: Entry, focus: Entry) -> Entry:
    """One seed allows no test."""
    theirs, ours = entry.estimate, focus.estimate
    if not (theirs and ours) or min(len(theirs.by_seed), len(ours.by_seed)) < 2:
        return entry
    return replace(entry, sign=_SIGNS[order(theirs, ours)])


def _variants(context: ReportContext, method: str, datasets: list[str]) -> Rows:
    variants: Rows = {}
    for dataset in datasets:
        outcomes = context.comparison.outcomes.get((ABLATION, method, dataset), [])
        if not any(outcome.records for outcome in outcomes):
            continue
        parts = [part for outcome in outcomes for part in _split(context, outcome)]
        # The method itself is the reference, unless it is one of the variants.
        whole = context.get(method, dataset)
        if whole and whole.records and all(_keys(part) != _keys(whole) for _, part in parts):
            parts.append((context.methods[method].text, whole))
        for title, part in parts:
            variants.setdefault(title, {}).setdefault(dataset, part)
    return variants


def _split(context: ReportContext, outcome: Outcome) -> list[tuple[str, Outcome]]:
    """A named row stays whole. Otherwise each combination of the study's values is a row."""
    grid, varied = outcome.job.method.grid, outcome.job.varied
    if outcome.job.variant is not None:
        return [(str(outcome.job.variant), outcome)]
    parts = []
    for values in product(*(grid[name] for name in varied)):
        chosen = dict(zip(varied, values, strict=True))
        title = assignments(chosen) or "as configured"
        parts.append((context.preferences.variant_titles.get(title, title), outcome.where(chosen)))
    return parts


def _keys(outcome: Outcome) -> set[str]:
    return {cell.key for cell in outcome.cells}
