"""The paper's gains over its baselines against ours."""

from dataclasses import replace

from mvbench.report.context import ReportContext
from mvbench.report.entries import notes_of, status_entry
from mvbench.report.papers.comparable import (
    has_unknown_variant,
    how_data_differs,
    why_not_comparable,
)
from mvbench.report.papers.paper import Paper, PublishedGain
from mvbench.report.papers.scatter import Point
from mvbench.report.papers.scores import TOLERANCE, difference_entry
from mvbench.report.papers.verdict import OTHER_VARIANT, Verdict
from mvbench.report.table import Row, Table, number
from mvbench.report.wording import READING_TITLES
from mvbench.results.seeds import noise

# A gain must also be within this share of the published one, or any small gain would match.
GAIN_SHARE = 0.25


def gain_table(context: ReportContext, paper: Paper) -> tuple[Table, list[Verdict], list[Point]]:
    """Also returns the verdict on each gain. One that cannot be measured has no row or point."""
    rows, verdicts, points = [], [], []
    for gain in paper.gains:
        row, verdict, ours = _judge(context, paper, gain)
        verdicts.append(verdict)
        if row is not None:
            rows.append(row)
        if ours is not None:
            points.append(Point(gain.size, ours, False, verdict != Verdict.NOT_COMPARABLE))
    header = ["Data set", "Over", "Unit", "Published", "Ours", "Difference", "Verdict", "Where"]
    caption = (
        f"How much higher the ACC ({context.reading_title}) of "
        f"{context.method_heading(paper.method).text} is, as a mean over the seeds of the main "
        "table; ± is seed noise. A gain is reproduced if ours is within "
        f"{100 * TOLERANCE:g} of it, within {GAIN_SHARE:.0%} of it, and above noise. It is "
        "inconclusive if noise could account for the rest. A missing or shortened baseline could "
        "only lower our gain, so a gain that falls short is not reproduced even then."
    )
    table = Table("published_gains", "Published gains against ours", caption, header, rows)
    return table, verdicts, points


def _judge(
    context: ReportContext, paper: Paper, gain: PublishedGain
) -> tuple[Row | None, Verdict, float | None]:
    outcomes = context.of_dataset(gain.dataset)
    their_reading = gain.their_reading or context.reading
    wanted = [gain.over] if gain.over else paper.baselines
    scores = {}
    for name in wanted:
        if name in outcomes and not outcomes[name].job.method.is_reconstruction:
            score = outcomes[name].score(their_reading)
            if score is not None:
                scores[name] = score
    if paper.method not in outcomes or not scores:
        return None, Verdict.NOT_COMPARABLE, None
    own = outcomes[paper.method].without_flagged()
    our_score = own.score_or_failure(context.reading)
    if our_score is None:
        return None, Verdict.NOT_COMPARABLE, None
    best = max(scores, key=lambda name: scores[name].mean)

    if our_score.has_failed:
        ours = status_entry(own)
        verdict, reason = Verdict.NOT_REPRODUCED, how_data_differs(paper, own)
    else:
        factor = 100 / scores[best].mean if gain.is_relative else 100
        size = factor * (our_score.mean - scores[best].mean)
        margin = factor * noise(our_score, scores[best])
        ours = replace(number(size, "+.2f"), deviation=f"{margin:.2f}")
        ours = ours.noting(*notes_of(own), *notes_of(outcomes[best]))
        verdict = _verdict(size, margin, gain.size)
        reason = why_not_comparable(paper, own, context.reading)
        lacks_baseline = any(
            why_not_comparable(paper, outcomes.get(name), their_reading) for name in wanted
        )
        falls_short = verdict == Verdict.NOT_REPRODUCED and size < gain.size
        if reason is None and lacks_baseline and not falls_short:
            reason = "baselines incomplete"
    if reason:
        verdict = Verdict.NOT_COMPARABLE
    verdict_entry = verdict.entry(reason)
    if verdict == Verdict.NOT_REPRODUCED and has_unknown_variant(paper, own):
        verdict = Verdict.INCONCLUSIVE
        verdict_entry = verdict.entry().noting(OTHER_VARIANT)

    rival = context.methods[best]
    if their_reading != context.reading:
        rival = replace(rival, text=f"{rival.text}, {READING_TITLES[their_reading]}")
    row: Row = [
        context.datasets[gain.dataset],
        rival,
        "percent" if gain.is_relative else "points",
        number(gain.size, "+.2f"),
        ours,
        difference_entry(ours, gain.size, "+.2f"),
        verdict_entry,
        gain.where,
    ]
    return row, verdict, ours.value


def _verdict(ours: float, margin: float, published: float) -> Verdict:
    distance = round(abs(ours - published), 2)
    tolerance = min(100 * TOLERANCE, GAIN_SHARE * published)
    if distance <= tolerance and ours > margin:
        return Verdict.REPRODUCED
    if distance <= tolerance + margin:
        return Verdict.INCONCLUSIVE
    return Verdict.NOT_REPRODUCED
