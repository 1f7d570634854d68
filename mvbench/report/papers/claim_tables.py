"""The verdict on each of a paper's claims, and the evidence by data set."""

from dataclasses import replace
from typing import NamedTuple

from mvbench.plan.methods import CONTROLS
from mvbench.report.context import ReportContext
from mvbench.report.entries import notes_of
from mvbench.report.papers.claims import RULES, ClaimOnDataset, Judgement, lost, untested
from mvbench.report.papers.comparable import has_unknown_variant, how_data_differs, how_grid_differs
from mvbench.report.papers.paper import Claim, Paper
from mvbench.report.papers.verdict import OTHER_VARIANT, Verdict
from mvbench.report.table import Entry, Row, Table, gap
from mvbench.report.wording import STATUS_TEXTS
from mvbench.results.status import Status
from mvbench.text import listing

_OUR_CHECK = Claim(
    says="Beats the three controls in ACC",
    where="not in the paper",
    test="first_place",
    metrics=["acc"],
    among=list(CONTROLS),
)
# The word for each verdict on one data set, in the order in which they decide a claim.
_STATES = {
    Verdict.NOT_REPRODUCED: "fails",
    Verdict.INCONCLUSIVE: "inconclusive",
    Verdict.REPRODUCED: "holds",
    Verdict.NOT_COMPARABLE: "untested",
}


class ClaimTables(NamedTuple):
    summary: Table
    evidence: Table
    verdicts: list[Verdict]  # on each of the paper's claims


def claim_tables(context: ReportContext, paper: Paper) -> ClaimTables:
    summary_rows, evidence_rows, verdicts = [], [], []
    for claim in (*paper.claims, _OUR_CHECK):
        deciding = {}
        for dataset, judgement in _judgements(context, paper, claim).items():
            state = _state_entry(judgement.verdict)
            if _is_made_for(context, paper, claim, dataset):
                deciding[dataset] = judgement
            elif judgement.verdict == Verdict.NOT_COMPARABLE:
                continue
            else:
                state = gap(f"{state.text}, outside the claim")
            evidence = Entry(judgement.evidence).noting(*judgement.notes)
            evidence_rows.append([Entry(claim.says), context.datasets[dataset], state, evidence])
        verdict = _overall_verdict(list(deciding.values()))
        if claim is not _OUR_CHECK:
            verdicts.append(verdict)
        if deciding:
            summary_rows.append(_summary_row(context, paper, claim, verdict, deciding))

    caption = (
        "A claim is reproduced if it holds on every data set that it is made for and that could be "
        "tested. It is inconclusive where the deciding difference is within seed noise, or where "
        "the authors may have had another form of the data. The notes give each claim's test."
    )
    header = ["Claim", "Verdict", "Holds on", "Inconclusive on", "Fails on", "Sets tested", "Where"]
    summary = Table("claims", "The paper's claims", caption, header, summary_rows)
    header = ["Claim", "Data set", "Finding", "Evidence"]
    title = "The claims by data set"
    by_dataset = Table("claims_evidence", title, context.seeds_text(), header, evidence_rows)
    return ClaimTables(summary, by_dataset, verdicts)


def _judgements(context: ReportContext, paper: Paper, claim: Claim) -> dict[str, Judgement]:
    """By data set, wherever the paper's method was run."""
    outcomes = context.of_method(paper.method, claim.study)
    datasets = [dataset for dataset in context.datasets if dataset in outcomes]
    if claim.datasets and RULES[claim.test].is_about_rivals:
        datasets = [dataset for dataset in datasets if dataset in claim.datasets]
    return {
        dataset: _judge_variant(ClaimOnDataset(context, paper, claim, dataset, outcomes[dataset]))
        for dataset in datasets
    }


def _judge_variant(test: ClaimOnDataset) -> Judgement:
    judgement = _judge(test)
    is_the_papers = test.claim is not _OUR_CHECK
    is_refuted = is_the_papers and judgement.verdict == Verdict.NOT_REPRODUCED
    if is_refuted and has_unknown_variant(test.paper, test.own):
        return Judgement(
            Verdict.INCONCLUSIVE, judgement.evidence, (*judgement.notes, OTHER_VARIANT)
        )
    return judgement


def _judge(with_flagged: ClaimOnDataset) -> Judgement:
    """No verdict rests on a fit that the method itself has flagged."""
    rule, own = RULES[with_flagged.claim.test], with_flagged.own.without_flagged()
    test = replace(with_flagged, own=own)
    if not own.has_labels:
        return untested("no labels")
    if own.status.is_failure and rule.is_lost_by_failing:
        return lost(test)
    if own.status != Status.OK:
        return untested(STATUS_TEXTS[own.status])
    difference = how_grid_differs(with_flagged.own)
    if difference:
        return untested(difference)
    judgement = rule.judge(test)
    judgement.notes += tuple(notes_of(own))
    if own.left_out and judgement.verdict != Verdict.NOT_COMPARABLE:
        other = rule.judge(with_flagged)
        if other.verdict != judgement.verdict:
            judgement.evidence += f". With the flagged fits: {other.evidence}"
    return judgement


def _is_made_for(context: ReportContext, paper: Paper, claim: Claim, dataset: str) -> bool:
    is_named = dataset in (claim.datasets or paper.datasets)
    return is_named and not how_data_differs(paper, context.outcome_of_dataset[dataset])


def _overall_verdict(judgements: list[Judgement]) -> Verdict:
    found = {judgement.verdict for judgement in judgements}
    for verdict in _STATES:
        if verdict in found:
            return verdict
    return Verdict.NOT_COMPARABLE


def _summary_row(
    context: ReportContext,
    paper: Paper,
    claim: Claim,
    verdict: Verdict,
    judgements: dict[str, Judgement],
) -> Row:
    deciding = [judgement for judgement in judgements.values() if judgement.verdict == verdict]
    entry = _state_entry(verdict) if claim is _OUR_CHECK else verdict.entry()
    if verdict == Verdict.NOT_COMPARABLE:
        entry = verdict.entry(deciding[0].evidence)
    elif verdict == Verdict.REPRODUCED:
        entry = entry.noting(*(note for judgement in deciding for note in judgement.notes))

    row: Row = [Entry(claim.says, (RULES[claim.test].in_words,)), entry]
    n_tested = 0
    for state in (Verdict.REPRODUCED, Verdict.INCONCLUSIVE, Verdict.NOT_REPRODUCED):
        datasets = [dataset for dataset in judgements if judgements[dataset].verdict == state]
        row.append(listing(context.dataset_titles(datasets)) if datasets else gap("none"))
        n_tested += len(datasets)
    return [*row, f"{n_tested} of {len(claim.datasets or paper.datasets)}", claim.where]


def _state_entry(verdict: Verdict) -> Entry:
    return replace(verdict.entry(), text=_STATES[verdict])
