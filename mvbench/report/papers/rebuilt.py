"""How well the sets that we rebuilt from images match the paper's, in scores and in order."""

from itertools import combinations
from statistics import median

from mvbench.report.context import ReportContext
from mvbench.report.entries import SHORTENED
from mvbench.report.papers.comparable import Match
from mvbench.report.papers.paper import Paper
from mvbench.report.papers.scores import TOLERANCE
from mvbench.report.table import Entry, Row, Table, number


def rebuilt_matches(matches: list[Match]) -> dict[str, list[Match]]:
    """By rebuilt data set, each method's ACC."""
    rebuilt: dict[str, list[Match]] = {}
    for match in matches:
        if match.outcome.job.stands_for and match.metric == "acc":
            rebuilt.setdefault(match.score.dataset, []).append(match)
    return rebuilt


def rebuilt_table(context: ReportContext, paper: Paper, rebuilt: dict[str, list[Match]]) -> Table:
    name = context.method_heading(paper.method).text
    header = ["Data set", f"Place of {name}"]
    caption = (
        "Their features are not the authors', so they decide no verdict. The place is that in ACC "
        "among the paper's methods, without reconstructions and with each in the reading of its "
        "published scores. The paper has its own method first on every set."
    )
    if rebuilt:
        header += [f"Within {TOLERANCE}", "Median difference", "Largest", "Pairs in the same order"]
        caption += " The other columns compare these methods' ACC with the published one."
    rows = []
    for dataset, outcome in context.of_method(paper.method).items():
        place = _place(context, paper, dataset)
        if outcome.job.stands_for and place:
            row: Row = [Entry(context.datasets[dataset].text), place]
            if rebuilt:
                row += _agreement(context, rebuilt[dataset]) if dataset in rebuilt else [""] * 4
            rows.append(row)
    return Table("rebuilt", "How well the rebuilt sets match the paper's", caption, header, rows)


def _place(context: ReportContext, paper: Paper, dataset: str) -> Entry | None:
    outcomes = {
        name: outcome.without_flagged()
        for name, outcome in context.of_dataset(dataset).items()
        if name in (paper.method, *paper.baselines) and not outcome.job.method.is_reconstruction
    }
    scores = {name: one.score_or_failure(paper.reading_of(name)) for name, one in outcomes.items()}
    ours = scores.pop(paper.method)
    theirs = [score for score in scores.values() if score is not None]
    if ours is None or not theirs:
        return None
    place = 1 + sum(ours.has_failed or other.mean > ours.mean for other in theirs)
    entry = Entry(f"{place} of {len(theirs) + 1}")
    cut = [context.methods[name].text for name in outcomes if outcomes[name].job.shortened]
    return entry.noting(f"{', '.join(cut)}: {SHORTENED}") if cut else entry


def _agreement(context: ReportContext, matches: list[Match]) -> Row:
    distances = [abs(match.difference) for match in matches]
    farthest = max(matches, key=lambda match: abs(match.difference))
    pairs = list(combinations(matches, 2))
    n_agreeing = sum((a.ours - b.ours) * (a.published - b.published) > 0 for a, b in pairs)
    return [
        f"{sum(distance <= TOLERANCE for distance in distances)} of {len(matches)}",
        number(median(distances), ".3f"),
        f"{farthest.difference:+.3f} ({context.methods[farthest.score.method].text})",
        f"{n_agreeing} of {len(pairs)}",
    ]
