"""The tables that say whether differences are real: head to head, and by mean rank."""

from mvbench.plan.jobs import MAIN
from mvbench.report.context import ReportContext
from mvbench.report.entries import score_entry
from mvbench.report.table import Entry, Row, Table, gap, number
from mvbench.report.wording import READING_TITLES, STATUS_TEXTS
from mvbench.results.significance import HeadToHead, datasets_needed, head_to_head, rank
from mvbench.results.standing import was_tuned_on_its_data
from mvbench.text import listing

FAILURES_ARE_LAST = "A method that failed or exceeded a limit shares last place there."
SOURCES_COUNT_ONCE = "Data sets that share samples count as one, with their mean."
_VERDICTS = {
    1: Entry("better", style="good"),
    0: Entry("inconclusive", style="unsure"),
    -1: Entry("worse", style="bad"),
}


def featured_tests(context: ReportContext, reading: str) -> dict[str, HeadToHead]:
    """The featured method against each other one."""
    if not context.featured:
        return {}
    method = context.featured[0]
    return head_to_head(method, context.standing.pairs(method, reading))


def who_takes_part(context: ReportContext) -> str:
    """The rules of ranks and tests that matter for these results, each after a space."""
    jobs = [outcome.job for outcome in context.study().values()]
    text = ""
    if context.standing.needs_whole_grids:
        text += " Only results from a whole grid with all its repeats are ranked or tested."
    elif any(job.shortened for job in jobs):
        text += " Some methods searched only part of their usual grid."
    if any(job.method.is_reconstruction for job in jobs):
        text += " Reconstructions are not ranked or tested."
    for title in dict.fromkeys(job.method.title for job in jobs if was_tuned_on_its_data(job)):
        text += f" {title} is ranked and tested only on data that it was not tuned on."
    return text


def wilcoxon_tables(context: ReportContext) -> list[Table]:
    tables = []
    for reading in dict.fromkeys((context.ranked_reading, "label_free")):
        tests = featured_tests(context, reading)
        if tests:
            tables.append(_wilcoxon_table(context, reading, tests))
    return tables


def _wilcoxon_table(context: ReportContext, reading: str, tests: dict[str, HeadToHead]) -> Table:
    header = ["Against", "Wins", "Ties", "Losses", "Mean difference", "p", "Corrected p", "Verdict"]
    rows = [
        [
            context.methods[rival],
            number(test.wins, "d"),
            number(test.ties, "d"),
            number(test.losses, "d"),
            number(test.mean_difference, "+.4f"),
            number(test.p_value, ".3g"),
            number(test.corrected_p_value, ".3g"),
            _VERDICTS[test.verdict],
        ]
        for rival, test in tests.items()
    ]
    name = context.methods[context.featured[0]].text
    caption = (
        "Each data set is a win, a loss, or a tie if the difference in ACC is within seed noise. A "
        "method that failed or exceeded a limit loses there, with an ACC of 0. p is that of "
        "Wilcoxon's exact two-sided signed-rank test over the data sets, and is corrected by "
        f"Holm's method. The verdict says whether {name} is better or worse at the 5% level. Even "
        f"winning everywhere takes {datasets_needed(len(tests))} data sets to be significant. "
        f"{SOURCES_COUNT_ONCE}{who_takes_part(context)}"
    )
    title = f"{name} against each other method, {READING_TITLES[reading]}"
    return Table(f"wilcoxon_{reading}", title, caption, header, rows)


class RankColumn:
    """The methods' mean ranks in one reading of one study."""

    def __init__(
        self,
        context: ReportContext,
        reading: str,
        study: str = MAIN,
        among: list[str] | None = None,
    ) -> None:
        self._context, self._reading, self._study = context, reading, study
        standing = context.standing
        if among:
            self.ranking = rank(standing.block(standing.scores(reading, study=study), among))
        else:
            self.ranking = rank(standing.ranked(reading, study))

    def entry(self, method: str) -> Entry:
        """The method's mean rank, with the notes of the scores behind it."""
        outcomes = self._context.of_method(method, self._study)
        if method not in self.ranking.mean_ranks:
            is_ranked = all(map(self._context.standing.is_ranked, outcomes.values()))
            return gap("not run on all" if is_ranked else "not ranked")
        notes = []
        for dataset in self.ranking.block.datasets:
            outcome = outcomes[dataset]
            if outcome.status.is_failure:
                notes.append(f"Last on some data: {STATUS_TEXTS[outcome.status]}.")
            else:
                notes.extend(score_entry(outcome, self._reading).notes)
        return number(self.ranking.mean_ranks[method], ".2f").noting(*notes)

    def friedman_entry(self) -> Entry:
        if self.ranking.p_value is None:
            return gap("too few to test")
        return number(self.ranking.p_value, ".2g")

    def critical_difference_entry(self) -> Entry:
        if self.ranking.p_value is None:
            return gap("too few to test")
        return number(self.ranking.critical_difference, ".2f")


def rank_tables(
    context: ReportContext, name: str, title: str, about: str, columns: dict[str, RankColumn]
) -> list[Table]:
    """One table, or none if there is too little to rank. `columns` are by their headings."""
    first = next(iter(columns.values())).ranking
    if first.block.n_sources < 2 or len(first.mean_ranks) < 2:
        return []
    rows: list[Row] = []
    for method in context.methods_in():
        heading = context.methods[method]
        rows.append([heading, *(column.entry(method) for column in columns.values())])
    rows.append(["Friedman p", *(column.friedman_entry() for column in columns.values())])
    differences = [column.critical_difference_entry() for column in columns.values()]
    rows.append(["Critical difference", *differences])
    caption = (
        f"{about} Rank 1 is best. The ranks are averaged over "
        f"{listing(context.dataset_titles(first.block.datasets))}. {SOURCES_COUNT_ONCE}"
        f"{who_takes_part(context)} {FAILURES_ARE_LAST} Ranks that "
        "differ by less than Nemenyi's critical difference cannot be told apart at the 5% level."
    )
    return [Table(name, title, caption, ["Method", *columns], rows)]


def mean_ranks(context: ReportContext) -> list[Table]:
    readings = context.ranked_readings
    columns = {READING_TITLES[reading]: RankColumn(context, reading) for reading in readings}
    about = "On each data set, the methods are ranked by their mean ACC over the seeds."
    return rank_tables(context, "ranks", "Mean ranks", about, columns)
