"""What a paper adds to a report: how much of it reproduces, and its tables and figures."""

from mvbench.report.context import ReportContext
from mvbench.report.page import Additions
from mvbench.report.papers import opening
from mvbench.report.papers.claim_tables import claim_tables
from mvbench.report.papers.comparable import matches_of
from mvbench.report.papers.figures import paper_figures
from mvbench.report.papers.gains import gain_table
from mvbench.report.papers.paper import Paper
from mvbench.report.papers.rebuilt import rebuilt_matches, rebuilt_table
from mvbench.report.papers.scatter import Point, scatter
from mvbench.report.papers.scores import published_table
from mvbench.report.papers.tables import paper_tables


def paper_additions(context: ReportContext) -> Additions:
    paper = Paper.of(context.plan)
    assert paper
    scores, score_verdicts = published_table(context, paper)
    gains, gain_verdicts, gain_points = gain_table(context, paper)
    claims = claim_tables(context, paper)
    matches = list(matches_of(context, paper))
    rebuilt = rebuilt_matches(matches)

    of_baselines = [verdict for name in paper.baselines for verdict in score_verdicts.get(name, [])]
    if of_baselines:
        second_sentence = opening.about_baselines(context, of_baselines, rebuilt)
    else:
        second_sentence = opening.tally("gain", gain_verdicts, " over its best rival")
    points = [
        Point(match.published, match.ours, match.score.method != paper.method, match.is_comparable)
        for match in matches
    ]
    tables = paper_tables(context, paper)
    first_table = tables.pop(paper.main_table)
    return Additions(
        findings=[
            opening.about_own_scores(context, paper, score_verdicts[paper.method], matches),
            second_sentence,
            *opening.about_place(context, paper),
        ],
        answer=[
            first_table,
            *scatter(context, paper, points, gain_points),
            rebuilt_table(context, paper, rebuilt),
        ],
        further_findings=[
            opening.about_claims(paper, claims.verdicts),
            *([opening.tally("gain", gain_verdicts)] if of_baselines else []),
        ],
        sections={
            "The paper's other tables": tables.values(),
            "The paper's figures": paper_figures(context, paper),
            "The paper's scores and claims": [scores, gains, claims.summary, claims.evidence],
        },
        remarks=[paper.citation, *paper.remarks],
    )
