"""Where a run of a built-in experiment differs from its shipped results."""

from mvbench.plan.reference import SHIPPED_EXPERIMENTS
from mvbench.report.context import ReportContext
from mvbench.report.entries import quick_score_entry
from mvbench.report.table import Entry, Row, Table, gap, number
from mvbench.results.reference import Pair, with_shipped
from mvbench.results.seeds import order
from mvbench.text import counted, in_words

_MOST_NAMED = 5


def differences(context: ReportContext) -> tuple[str, Table] | None:
    """A sentence, and a row for each result that differs. None if nothing can be compared."""
    experiment = context.plan.experiment
    if context.plan.settings.reference or not experiment:
        return None
    if experiment.name not in SHIPPED_EXPERIMENTS:
        return None
    outcomes = [outcome for found in context.comparison.outcomes.values() for outcome in found]
    pairs = list(with_shipped(outcomes, experiment.name))
    if not pairs:
        return None
    rows: list[Row] = []
    beyond_noise = []
    for pair in pairs:
        own, shipped = (quick_score_entry(outcome, context.reading) for outcome in pair)
        if own.text == shipped.text:
            continue
        job, difference, is_beyond = pair.own.job, gap("none"), True
        if own.estimate and shipped.estimate:
            difference = number(own.estimate.mean - shipped.estimate.mean, "+.4f")
            is_beyond = order(own.estimate, shipped.estimate) != 0
        if is_beyond:
            beyond_noise.append(f"{job.method.title} on {job.dataset_title}")
        size = Entry("beyond seed noise", style="bad") if is_beyond else Entry("within seed noise")
        names = job.dataset_title, job.method.title, job.study
        rows.append([*names, shipped, own, difference, size, _what_differs(pair)])

    sentence = (
        f"Of {counted(len(pairs), 'result')} that can be compared with the shipped ones, "
        f"{len(pairs) - len(rows)} have the same ACC ({context.reading_title}) to four decimals."
    )
    if rows:
        sentence += (
            f" Of the others, {len(rows) - len(beyond_noise)} differ within seed noise and "
            f"{len(beyond_noise)} beyond it{_naming(list(dict.fromkeys(beyond_noise)))}."
        )
    header = [
        "Data set",
        "Method",
        "Study",
        "Shipped",
        "Here",
        "Difference",
        "Size",
        "What differs",
    ]
    caption = (
        f"ACC, {context.reading_title}. Another processor or library rounds differently, which can "
        "send a fit to another optimum."
    )
    title = "Where this run differs from the shipped results"
    return sentence, Table("differences", title, caption, header, rows, has_latex=False)


def _naming(names: list[str]) -> str:
    if len(names) > _MOST_NAMED:
        names = [*names[:_MOST_NAMED], f"{len(names) - _MOST_NAMED} more"]
    return f": {in_words(names)}" if names else ""


def _what_differs(pair: Pair) -> str:
    own, shipped = pair.own.records[0], pair.shipped.records[0]
    causes = []
    if own.cell.data != shipped.cell.data:
        causes.append("the data's values")
    if own.hardware != shipped.hardware:
        causes.append("the hardware or its threads")
    for name, version in own.libraries.items():
        if shipped.libraries.get(name, version) != version:
            causes.append(f"{name} {version} for {shipped.libraries[name]}")
    return in_words(causes) if causes else "nothing that is recorded"
