"""Which method for which kind of data, and at what cost: means over an experiment's `groups`."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mvbench.report.context import ReportContext
from mvbench.report.findings import featured_method
from mvbench.report.matrix import mean_column
from mvbench.report.page import Additions
from mvbench.report.table import Entry, Row, Table, gap, number
from mvbench.report.wording import READING_TITLES
from mvbench.results.seeds import is_level_with
from mvbench.results.standing import Block
from mvbench.text import in_words

# A group with fewer independent sources of data has no leader.
FEWEST_SOURCES = 3


def leaderboard_additions(context: ReportContext) -> Additions:
    groups = _groups(context)
    if not groups:
        return Additions()
    readings = dict.fromkeys((context.reading, "best_mean"))
    first, *others = [_group_table(context, groups, reading) for reading in readings]
    leaders = list(_leaders(context, groups))
    return Additions(
        findings=[*leaders[:1], *featured_method(context), *leaders[1:2]],
        answer=[first],
        further_findings=[*leaders[2:], *_coverage(context)],
        sections={"With labels to pick by": others},
    )


def _groups(context: ReportContext) -> dict[str, Block]:
    """The ranked results on those of each group's data sets that were run."""
    if context.plan.experiment is None:
        return {}
    scores, scored = context.standing.scores(context.reading), context.datasets_in()
    groups = {}
    for title, listed in context.plan.experiment.groups.items():
        datasets = [dataset for dataset in listed if dataset in scored]
        if datasets:
            groups[title] = context.standing.block(scores, datasets)
    return groups


def _group_table(context: ReportContext, groups: dict[str, Block], reading: str) -> Table:
    header: Row = ["Method"]
    methods, columns = context.methods_in(), []
    for title, block in groups.items():
        about = f"{title}: {in_words(context.dataset_titles(block.datasets))}."
        column = mean_column(context, context.study(), methods, block.datasets, reading)
        if block.n_sources < FEWEST_SOURCES:
            about += " These are too few to name a leader."
            column = [replace(e, style=e.style.replace("best", ""), sign="") for e in column]
        header.append(Entry(title, (about,)))
        columns.append(column)
    header += ["Seconds", "Settings"]

    # The costs are taken in the group in which the most methods have a mean.
    costs_title = max(groups, key=lambda title: len(groups[title].means) * groups[title].n_sources)
    costs_datasets = groups[costs_title].datasets
    rows = []
    for method, *means in zip(methods, *columns, strict=True):
        costs = _costs(context, method, costs_datasets, reading)
        rows.append([context.methods[method], *means, *costs])
    rows.sort(key=lambda row: [-(entry.value or 0) for entry in row[1:-2]])
    caption = (
        "The mean over each group's data sets ± its deviation over the seeds. Sets that share "
        f"samples count as one. {context.meaning(reading)} Seconds is the geometric mean of one "
        f"fit, and settings the median number tried, both in the group “{costs_title}”."
    )
    if any(outcome.job.shortened for outcome in context.study().values()):
        caption += " Grids are cut short; the tables by data set mark where."
    title = f"ACC by kind of data, {READING_TITLES[reading]}"
    return Table(f"groups_{reading}", title, caption, header, rows, marks_best=True)


def _costs(context: ReportContext, method: str, datasets: list[str], reading: str) -> list[Entry]:
    """Only of a method that was timed on all, since those that it did not finish cost the most."""
    seconds, n_settings = [], []
    for dataset in datasets:
        outcome = context.get(method, dataset)
        time = outcome.seconds(reading) if outcome else None
        if outcome is None or time is None:
            return [gap("not timed on all"), gap("")]
        seconds.append(time.mean)
        n_settings.append(len(outcome.cells) / len(outcome.seeds))
    return [number(np.exp(np.log(seconds).mean()), ".2g"), number(np.median(n_settings), ".0f")]


def _leaders(context: ReportContext, groups: dict[str, Block]) -> Iterator[str]:
    """The first two methods of each group that is large enough."""
    for title, block in groups.items():
        ranked = [method for method, mean in block.means.items() if not mean.has_failed]
        if len(ranked) < 2 or block.n_sources < FEWEST_SOURCES:
            continue
        first, second = (block.means[method] for method in ranked[:2])
        names = [context.methods[method].text for method in ranked[:2]]
        closeness = ", within seed noise" if is_level_with(second, first) else ""
        yield (
            f"{title} ({context.extent(block)}): {names[0]} leads {len(ranked)} methods with a "
            f"mean ACC of {first.mean:.3f}, and {names[1]} has {second.mean:.3f}{closeness}."
        )


def _coverage(context: ReportContext) -> Iterator[str]:
    """Where the methods ran that did not run everywhere."""
    everywhere = context.datasets_in()
    methods_on: dict[tuple[str, ...], list[str]] = {}
    for method in context.methods_in():
        own = context.of_method(method)
        if 0 < len(own) < len(everywhere):
            datasets = tuple(dataset for dataset in everywhere if dataset in own)
            methods_on.setdefault(datasets, []).append(context.methods[method].text)
    for datasets, titles in methods_on.items():
        others = [dataset for dataset in everywhere if dataset not in datasets]
        if len(datasets) <= len(others):
            yield f"{in_words(titles)} ran only on {in_words(context.dataset_titles(datasets))}."
        else:
            lacking = in_words(context.dataset_titles(others), "or")
            yield f"{in_words(titles)} did not run on {lacking}."
