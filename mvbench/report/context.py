"""What every table and plot of a report needs: its outcomes, headings, reading and protocol."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from mvbench.configs import read_config
from mvbench.errors import InputError
from mvbench.plan.jobs import MAIN
from mvbench.plan.methods import CONTROLS, Method
from mvbench.plan.planner import ABLATION, Plan
from mvbench.plan.reference import LEADERBOARD, built_in_experiment
from mvbench.plan.settings import check_keys
from mvbench.report.table import Entry, gap
from mvbench.report.wording import ONE_SETTING, READING_MEANINGS, READING_TITLES, extent, order_text
from mvbench.results.comparison import Comparison
from mvbench.results.outcome import Outcome
from mvbench.results.scores import Scorer
from mvbench.results.standing import Block, Standing
from mvbench.results.status import Status
from mvbench.text import counted, in_words, listing

MAIN_METRICS = ("acc", "nmi", "purity")


@dataclass(frozen=True)
class Preferences:
    """What a report puts first, if it is about one method on certain data sets."""

    reading: str | None = None
    # Whether ranks and tests take only whole grids, and never a best run, which grows with them.
    needs_equal_terms: bool = False
    method: str | None = None  # it is featured after the user's own
    datasets: Sequence[str] = ()  # they are plotted first
    note_on_other_datasets: str | None = None
    sensitivity_parameters: Sequence[str] = ()  # of that method
    sensitivity_metrics: Sequence[str] = ("acc",)
    variant_titles: Mapping[str, str] = field(default_factory=dict)  # by "parameter=value"


class ReportContext:
    """`methods` and `datasets` map names to headings, for those that have a row or a column."""

    def __init__(
        self,
        comparison: Comparison,
        plan: Plan,
        scorer: Scorer,
        preferences: Preferences,
        main_metrics: Sequence[str] = MAIN_METRICS,
    ) -> None:
        self.comparison = comparison
        self.plan = plan
        self.metrics = scorer.metrics
        if not main_metrics:
            raise InputError("Name at least one metric for the main table.")
        check_keys("metric", main_metrics, self.metrics)
        self.main_metrics = list(dict.fromkeys(main_metrics))
        self.preferences = preferences
        self.standing = Standing(comparison, preferences.needs_equal_terms)
        experiment = plan.experiment
        if experiment is None and plan.settings.reference:
            experiment = built_in_experiment(LEADERBOARD)[0]
        usual_reading = experiment.reading if experiment else "best_mean"
        self.reading = preferences.reading or usual_reading
        check_keys("reading", [self.reading], READING_TITLES)
        self.ranked_readings = list(READING_TITLES)
        if preferences.needs_equal_terms:
            self.ranked_readings.remove("best_run")
        self.ranked_reading = self.reading if self.reading in self.ranked_readings else "best_mean"

        # One outcome of each, for what all of its outcomes have in common.
        self.outcome_of_method: dict[str, Outcome] = {}
        self.outcome_of_dataset: dict[str, Outcome] = {}
        for (_, method, dataset), outcomes in comparison.outcomes.items():
            if _has_row(outcomes[0]):
                self.outcome_of_method.setdefault(method, outcomes[0])
            if outcomes[0].records:
                self.outcome_of_dataset.setdefault(dataset, outcomes[0])
        self.methods = {
            name: Entry(title, self._notes_on_method(name))
            for name, title in comparison.methods.items()
            if name in self.outcome_of_method
        }
        self.datasets = {
            name: Entry(title, self._notes_on_dataset(name))
            for name, title in comparison.datasets.items()
            if name in self.outcome_of_dataset
        }

    def _notes_on_method(self, name: str) -> tuple[str, ...]:
        note = self.outcome_of_method[name].job.method.note
        return (note,) if note else ()

    def _notes_on_dataset(self, name: str) -> tuple[str, ...]:
        job, preferences = self.outcome_of_dataset[name].job, self.preferences
        notes = []
        if job.dataset.get("differs"):
            notes.append(f"Not comparable with published scores: {job.dataset['differs']}.")
        if job.dataset.get("caveat"):
            notes.append(str(job.dataset["caveat"]))
        if preferences.note_on_other_datasets and job.column not in preferences.datasets:
            notes.append(preferences.note_on_other_datasets)
        if job.dataset.get("missing") == "drop":
            notes.append("Any samples that lack a view were left out (missing=drop).")
        return tuple(notes)

    def get(self, method: str, dataset: str, study: str = MAIN) -> Outcome | None:
        return self.comparison.get(method, dataset, study)

    def study(self, name: str = MAIN) -> dict[tuple[str, str], Outcome]:
        """By method and data set, the study's outcomes of which something is stored."""
        outcomes = self.comparison.study(name)
        return {key: outcome for key, outcome in outcomes.items() if outcome.records}

    def of_method(self, method: str, study: str = MAIN) -> dict[str, Outcome]:
        """The method's part of the study, by data set."""
        outcomes = self.study(study).items()
        return {dataset: outcome for (name, dataset), outcome in outcomes if name == method}

    def of_dataset(self, dataset: str, study: str = MAIN) -> dict[str, Outcome]:
        """The data set's part of the study, by method."""
        outcomes = self.study(study).items()
        return {method: outcome for (method, name), outcome in outcomes if name == dataset}

    def entry(
        self, method: str, dataset: str, show: Callable[[Outcome], Entry], study: str = MAIN
    ) -> Entry:
        outcome = self.get(method, dataset, study)
        return gap("not run") if outcome is None else show(outcome)

    def methods_in(self, study: str = MAIN) -> list[str]:
        outcomes = self.comparison.study(study).items()
        with_rows = {method for (method, _), outcome in outcomes if _has_row(outcome)}
        return [method for method in self.methods if method in with_rows]

    def datasets_in(self, study: str = MAIN, *, labelled_only: bool = False) -> list[str]:
        with_columns = {dataset for _, dataset in self.study(study)}
        datasets = [dataset for dataset in self.datasets if dataset in with_columns]
        if labelled_only:
            return [dataset for dataset in datasets if self.outcome_of_dataset[dataset].has_labels]
        return datasets

    def method_heading(self, name: str) -> Entry:
        """Also of a method that was not run."""
        if name in self.methods:
            return self.methods[name]
        return Entry(read_config("method", name, self.plan.user_dirs)["title"])

    def dataset_titles(self, names: Iterable[str]) -> list[str]:
        return [self.datasets[name].text for name in names]

    def extent(self, block: Block) -> str:
        """The data that a block spans, by name if there is little of it."""
        if len(block.datasets) == 1:
            return self.datasets[block.datasets[0]].text
        return extent(len(block.datasets), block.n_sources)

    def meaning(self, reading: str) -> str:
        """How the reading picks, under the protocol of these results."""
        protocols = self._are_fair
        if reading != "best_mean" or True not in protocols:
            return READING_MEANINGS[reading]
        if False in protocols:
            return f"{ONE_SETTING} Outside the fair protocol, they pick one for each seed."
        return ONE_SETTING

    @cached_property
    def _are_fair(self) -> set[bool]:
        return {outcome.job.is_fair for outcome in self.study().values()}

    def seeds_text(self, study: str = MAIN, *, of_means: bool = True) -> str:
        """Says what the means and deviations are over. Scores `of_means` span the missing rates."""
        rates = self.missing_rates
        if not (of_means and any(rates)):
            return self._seeds_text(study)
        if len(rates) == 1:
            return f"The missing rate is {rates[0]:g}. {self._seeds_text(study)}"
        over_rates = f"Each seed's score is the mean over the missing rates {listing(rates)}."
        return f"{over_rates} {self._seeds_text(study)}"

    def _seeds_text(self, study: str) -> str:
        outcomes = self.study(study)
        n_seeds: dict[str, int] = {}
        for (_, dataset), outcome in outcomes.items():
            n_seeds[dataset] = max(n_seeds.get(dataset, 0), len(outcome.seeds))
        shuffles = {outcome.job.shuffle for outcome in outcomes.values()} or {True}
        order = in_words(map(order_text, shuffles), "or")
        most = max(n_seeds.values(), default=1)
        if most == 1:
            return (
                f"One seed, with the samples {order}; any ± is only the deviation over its repeats."
            )

        exceptions = []
        for count in sorted(set(n_seeds.values()) - {most}, reverse=True):
            datasets = [dataset for dataset in n_seeds if n_seeds[dataset] == count]
            exceptions.append(f"{count} on {in_words(self.dataset_titles(datasets))}")
        seeds = counted(most, "seed")
        if exceptions:
            seeds += f" ({'; '.join(exceptions)})"
        if shuffles == {True}:
            return f"Mean ± standard deviation over {seeds}, each with its own sample order."
        return f"Mean ± standard deviation over {seeds}, samples {order}."

    def machines(self, dataset: str) -> list[str]:
        """What the data set's results were timed on, the commonest first."""
        machines = [outcome.hardware(self.reading) for outcome in self.of_dataset(dataset).values()]
        return [machine for machine, _ in Counter(machines).most_common() if machine]

    @property
    def reading_title(self) -> str:
        return READING_TITLES[self.reading]

    @cached_property
    def missing_rates(self) -> list[float]:
        """Those of the main study, where 0 stands for the whole data."""
        return sorted({cell.level for outcome in self.study().values() for cell in outcome.cells})

    @cached_property
    def has_labels(self) -> bool:
        return any(outcome.has_labels for outcome in self.study().values())

    @cached_property
    def is_scored(self) -> bool:
        return any(outcome.is_scored for outcome in self.study().values())

    @cached_property
    def featured(self) -> list[str]:
        """The methods with plots of their own. The first is tested against all the others."""
        focus = self.plan.settings.focus
        if focus is not None:
            check_keys("method with results", [focus], self.methods)
            return [focus]
        methods = {name: outcome.job.method for (name, _), outcome in self.study().items()}
        users = self._most_likely_the_users(methods)
        preferred = self.preferences.method
        if preferred is not None:
            if preferred in methods and preferred not in users:
                return [*users[:2], preferred]
            return users[:2]
        if users:
            return users[:3]
        return [name for name, method in methods.items() if method.name not in CONTROLS][:1]

    def _most_likely_the_users(self, methods: dict[str, Method]) -> list[str]:
        """Those with an ablation or the user's own code, or else all that are not built in."""
        ablated = []
        if self.preferences.method is None:
            ablated = [name for name in methods if self.of_method(name, ABLATION)]
        own_code = [name for name in methods if methods[name].is_own_code and name not in ablated]
        if ablated or own_code:
            return ablated + own_code
        return [name for name, method in methods.items() if method.built_in != method.name]


def _has_row(outcome: Outcome) -> bool:
    """A method that was asked for and cannot be run keeps its row, which says why."""
    return bool(outcome.records) or outcome.status == Status.UNAVAILABLE
