"""What a comparison found, and what was not run, in a few sentences."""

from collections import Counter
from collections.abc import Iterator

from mvbench.report.audits import both_orders
from mvbench.report.context import ReportContext
from mvbench.report.significance_tables import featured_tests
from mvbench.report.table import TIED, emphasised, estimated
from mvbench.results.means import Scores, n_failures
from mvbench.results.seeds import Estimate, is_level_with
from mvbench.results.significance import HeadToHead, datasets_needed
from mvbench.results.standing import was_tuned_on_its_data
from mvbench.results.status import Defect, Status
from mvbench.text import counted, in_words

# A method depends on the order of the samples if shuffling them costs it this much ACC.
ORDER_EFFECT = 0.15
_NOT_RUN_REASONS = {
    Status.NO_DATA: "the data could not be loaded",
    Status.STALE: "the data has changed since the run",
    Status.NOT_RUN: "no current result is stored",
}


def findings(context: ReportContext) -> list[str]:
    if not context.study():
        return [
            "No current result of the main study is stored. Give the report the same overrides as "
            "the run."
        ]
    if not context.has_labels:
        answer = [*_tightest(context)]
    elif not context.is_scored:
        answer = ["No method has a score."]
    else:
        answer = [*_leaders(context), *_left_out(context), *_failures(context)]
        answer += featured_method(context)
    answer = [*_missing_views(context), *answer]
    return [*answer, *_degenerate(context), *_order_effects(context), *_incomplete(context)]


def _missing_views(context: ReportContext) -> Iterator[str]:
    rates = context.missing_rates
    if len(rates) > 1:
        yield (
            f"Views were removed at {len(rates)} rates from {rates[0]:g} to {rates[-1]:g}, and "
            "each score is the mean over these."
        )
    elif any(rates):
        yield f"Views were removed at the rate {rates[0]:g}."


def _leaders(context: ReportContext) -> Iterator[str]:
    reading = context.ranked_reading
    block = context.standing.ranked(reading)
    if not block.means:
        if context.standing.scores(reading):
            yield "No method was run on every data set, so their means cannot be compared."
        return
    if len(block.datasets) == 1:
        what, what_again = f"ACC on {context.extent(block)}", "ACC"
    else:
        what, what_again = f"mean ACC over {context.extent(block)}", "mean"
    if reading != "label_free":
        yield from _leader(context, reading, "With parameters picked by the true labels", what)
        if len(block.means) > 1:
            what = what_again
    yield from _leader(context, "label_free", "Without labels to pick by", what)


def _leader(context: ReportContext, reading: str, start: str, what: str) -> Iterator[str]:
    ranked = [
        (context.methods[method].text, mean)
        for method, mean in context.standing.ranked(reading).means.items()
        if not mean.has_failed
    ]
    if len(ranked) == 1:
        name, only = ranked[0]
        yield f"{start}, the {what} of {name} is {only.mean:.3f}."
    elif ranked:
        (first, top), (second, next_best) = ranked[:2]
        closeness = ", within seed noise of it" if is_level_with(next_best, top) else ""
        yield (
            f"{start}, {first} has the highest {what} ({top.mean:.3f}), and {second} is next "
            f"({next_best.mean:.3f}){closeness}."
        )


def _left_out(context: ReportContext) -> Iterator[str]:
    """Which methods the means leave out, and why."""
    block = context.standing.ranked(context.ranked_reading)
    by_reason: dict[str, list[str]] = {}
    for method, row in context.standing.scores(context.reading, ranked_only=False).items():
        jobs = [outcome.job for outcome in context.of_method(method).values()]
        if method in block.means:
            continue
        if jobs[0].method.is_reconstruction:
            reason = "not being the published method"
        elif any(map(was_tuned_on_its_data, jobs)):
            reason = "being tuned on some of this data"
        elif all(dataset in row for dataset in block.datasets):
            reason = "a shortened grid"
        else:
            reason = "lacking some of the data sets"
        by_reason.setdefault(reason, []).append(context.methods[method].text)
    if by_reason:
        listed = [f"{in_words(titles)}, for {reason}" for reason, titles in by_reason.items()]
        yield f"Means and ranks leave out {'; '.join(listed)}."


def _failures(context: ReportContext) -> Iterator[str]:
    failed = []
    for method, row in context.standing.scores(context.reading).items():
        n_failed = n_failures(row.values())
        if n_failed:
            name = context.methods[method].text
            failed.append(f"{name} on {n_failed} of {counted(len(row), 'data set')}")
    if failed:
        yield (
            "A crash, a time-out or a lack of memory counts as a loss, and as 0 in a mean: "
            f"{in_words(failed)}."
        )


def featured_method(context: ReportContext) -> Iterator[str]:
    """Its place, its wins and losses, and what the tests over the data sets say."""
    reading = context.ranked_reading
    tests = featured_tests(context, reading)
    if not tests:
        return
    method = context.featured[0]
    name, scores = context.methods[method].text, context.standing.scores(reading)
    block = context.standing.ranked(reading)
    means, place, compared_on = block.means, "", list(scores[method])
    if method in means:
        compared_on = block.datasets
        number = list(means).index(method) + 1
        place = f"is number {number} of {len(means)} ({means[method].mean:.3f}), and "
    n_best = sum(_is_among_the_best(scores, method, dataset) for dataset in compared_on)
    datasets = counted(len(compared_on), "data set")
    if any(was_tuned_on_its_data(outcome.job) for outcome in context.of_method(method).values()):
        datasets += " that it was not tuned on"
    wins = sum(test.wins for test in tests.values())
    ties = sum(test.ties for test in tests.values())
    losses = sum(test.losses for test in tests.values())
    n_cut = sum(
        any(context.of_method(rival)[name].job.shortened for name in scores[rival])
        for rival in tests
    )
    with_cut = f", {n_cut} of them with shortened grids," if n_cut else ""
    yield (
        f"{name} {place}is best or within seed noise of the best on {n_best} of {datasets}. "
        f"Against {counted(len(tests), 'other method')}{with_cut} it has {counted(wins, 'win')}, "
        f"{counted(ties, 'tie')} and {counted(losses, 'loss', 'losses')}."
    )
    yield _significance(context, name, tests)


def _is_among_the_best(scores: Scores, method: str, dataset: str) -> bool:
    """As the table marks it, with bold or as a tie."""
    column = {name: estimated(row[dataset]) for name, row in scores.items() if dataset in row}
    own = dict(zip(column, emphasised(list(column.values())), strict=True))[method]
    is_marked = len(column) == 1 or own.style == "best" or own.sign == TIED
    return is_marked and not scores[method][dataset].has_failed


def _significance(context: ReportContext, name: str, tests: dict[str, HeadToHead]) -> str:
    verdicts = []
    for word, sign in (("better", 1), ("worse", -1)):
        rivals = [context.methods[rival].text for rival in tests if tests[rival].verdict == sign]
        if rivals:
            verdicts.append(f"significantly {word} than {in_words(rivals)}")
    test_name = "Wilcoxon test with Holm's correction"
    if verdicts:
        return f"Over the data sets, {name} is {in_words(verdicts)} ({test_name})."
    n_needed = datasets_needed(len(tests))
    if max(test.n_sources for test in tests.values()) < n_needed:
        return (
            "Whether it is better or worse in general is inconclusive: a significant Wilcoxon "
            f"test takes at least {n_needed} data sets that share no samples."
        )
    return f"No difference over the data sets is significant ({test_name})."


def _tightest(context: ReportContext) -> Iterator[str]:
    yield "The data has no labels, so the clusters are described and not scored."
    for dataset, heading in context.datasets.items():
        sums_of_squares = {}
        for method, outcome in context.of_dataset(dataset).items():
            # More clusters are always tighter, so only those with the number asked for compare.
            asked = outcome.cells[0].n_clusters
            if outcome.status == Status.OK and outcome.clusters_found("label_free") == [asked]:
                by_seed = [pick.record.wcss for pick in outcome.picks("label_free")]
                sums_of_squares[method] = Estimate(tuple(by_seed))
        if len(sums_of_squares) < 2:
            continue
        least = min(sums_of_squares.values(), key=lambda estimate: estimate.mean)
        names = [
            context.methods[method].text
            for method, estimate in sums_of_squares.items()
            if is_level_with(estimate, least)
        ]
        verb = "finds" if len(names) == 1 else "tie for"
        yield (
            f"On {heading.text}, {in_words(names)} {verb} the tightest clusters. Tight clusters "
            "need not be the true ones."
        )


def _degenerate(context: ReportContext) -> Iterator[str]:
    n_datasets: Counter[str] = Counter()
    for (method, _), outcome in context.study().items():
        if outcome.status == Status.OK:
            defects = outcome.defects(context.reading)
            if Defect.AT_CHANCE in defects or Defect.GIANT_CLUSTER in defects:
                n_datasets[method] += 1
    if n_datasets:
        listed = in_words(
            f"{context.methods[method].text} on {counted(n, 'data set')}"
            for method, n in n_datasets.items()
        )
        yield f"Some results are at chance or have one giant cluster, and are marked: {listed}."


def _order_effects(context: ReportContext) -> Iterator[str]:
    falls: dict[str, float] = {}
    for (method, _), outcomes in both_orders(context).items():
        in_file_order, shuffled = (outcome.score("best_mean") for outcome in outcomes)
        if in_file_order and shuffled and in_file_order.mean - shuffled.mean > ORDER_EFFECT:
            falls[method] = max(falls.get(method, 0), in_file_order.mean - shuffled.mean)
    if falls:
        listed = in_words(
            f"{context.methods[method].text} by up to {fall:.2f}" for method, fall in falls.items()
        )
        yield f"When files that may be sorted by class are shuffled, ACC falls for {listed}."


def _incomplete(context: ReportContext) -> Iterator[str]:
    outcomes = context.study().values()
    n_incomplete = sum(not outcome.is_complete for outcome in outcomes)
    if n_incomplete:
        yield (
            f"Some settings or seeds did not finish in {n_incomplete} of "
            f"{counted(len(outcomes), 'result')}. The table marks where."
        )


def about_shipped(context: ReportContext) -> str:
    """Says which results are shipped ones, if any are."""
    outcomes = list(context.study().values())
    records = [record for one in outcomes if one.is_shipped for record in one.finished]
    if not records:
        return ""
    hardware = in_words(dict.fromkeys(record.hardware for record in records))
    versions = dict.fromkeys(item for record in records for item in record.libraries.items())
    origin = f"computed on {hardware}, with {in_words(' '.join(item) for item in versions)}"
    own = [name for (name, _), outcome in context.study().items() if not outcome.is_shipped]
    if not own:
        return f"These are shipped results, {origin}. Nothing was fitted for this page."
    titles = in_words(context.methods[name].text for name in dict.fromkeys(own))
    return (
        f"Only {titles} ran here. The other methods have shipped results, {origin}, so their "
        "times are not ranked."
    )


def not_run(context: ReportContext) -> list[str]:
    """The methods and data sets that have no row or column, each named once with the reason."""
    comparison = context.comparison
    by_reason: dict[str, list[str]] = {}
    for (_, method, dataset), outcomes in comparison.outcomes.items():
        status, why_unavailable = outcomes[0].status, outcomes[0].job.method.unavailable
        if why_unavailable:
            if context.datasets:
                continue  # it has a row
            title, reason = comparison.methods[method], why_unavailable
        elif dataset not in context.datasets:
            title, reason = comparison.datasets[dataset], _NOT_RUN_REASONS[status]
            if status == Status.NO_DATA and context.plan.settings.reference:
                reason = "we did not have the data"
        elif method not in context.methods:
            title, reason = comparison.methods[method], _NOT_RUN_REASONS[Status.NOT_RUN]
        else:
            continue
        if title not in by_reason.setdefault(reason, []):
            by_reason[reason].append(title)
    if not by_reason:
        return []
    listed = [f"{in_words(titles)} ({reason})" for reason, titles in by_reason.items()]
    return [f"Not in the tables: {'; '.join(listed)}."]
