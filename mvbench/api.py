"""The one way to run and read a comparison, from Python and from the command alike."""

import logging
import os
import tempfile
import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from mvbench.errors import InputError
from mvbench.metrics import METRICS, MetricFunction, metrics_with
from mvbench.plan.corruptions import rounded_rate
from mvbench.plan.planner import Plan
from mvbench.plan.reference import leaderboard_settings
from mvbench.plan.settings import Settings, check_keys
from mvbench.report.context import MAIN_METRICS, ReportContext
from mvbench.report.entries import NOT_SHIPPED
from mvbench.report.papers.paper import preferences_of
from mvbench.report.render.formats import to_text
from mvbench.report.render.html import to_html
from mvbench.report.score_tables import main_table
from mvbench.report.wording import failures
from mvbench.results.comparison import Comparison
from mvbench.results.outcome import Outcome
from mvbench.results.readings import READINGS, pick
from mvbench.results.reference import experiment_outcomes, leaderboard_outcomes
from mvbench.results.scores import Scorer
from mvbench.results.staleness import Staleness
from mvbench.results.status import Status
from mvbench.results.stored import stored_outcomes
from mvbench.rules import AUTO
from mvbench.run.progress import Progress
from mvbench.run.runner import run_jobs
from mvbench.store.folder import Store
from mvbench.text import file_stem, listing

if TYPE_CHECKING:
    import pandas as pd

logger = logging.getLogger(__name__)
Grids = Mapping[str, Mapping[str, Any]]
Metrics = Mapping[str, MetricFunction]


def compare(
    methods: Any,
    datasets: Any,
    *,
    grids: Grids | None = None,
    ablation: Grids | None = None,
    metrics: Metrics | None = None,
    progress: bool = True,
    **settings: Any,
) -> "Results":
    """Runs every method on every data set, and reuses the results that are already stored.

    By default the protocol is the fair one: five seeds, each with its own sample order, and the
    same scalings and final k-means for all methods.

    Parameters
    ----------
    methods : list or dict
        Built-in names, estimators, their classes or `Command`s. A dict gives each a name. Each fit
        gets a copy of the estimator as it is, with the data's number of clusters and a seed.
    datasets : list
        Names from the catalogue, paths, or `Dataset` objects.
    grids : dict, optional
        For a method's name, the values to try for each parameter. A built-in name brings its own
        grid, in which these replace the values of the same parameters. The keys of a method's YAML
        file go here too, such as ``version`` and ``frozen``.
    ablation : dict, optional
        Like `grids`, but each combination of values is a row of the report's ablation table.
    metrics : dict, optional
        Your own metrics by name, each a ``function(truth, labels) -> float``.
    progress : bool, default=True
        Whether to show a progress bar.
    **settings
        The command's settings, such as ``seeds``, ``repeats``, ``scale``, ``n_clusters``,
        ``missing``, ``missing_rates``, ``device``, ``time_limit`` and ``results_dir``.
        ``reference=True`` adds the leaderboard's methods from their shipped results, and runs yours
        under its protocol. ``in_process=True`` runs the methods in this process, for a debugger,
        and stores nothing.

    Examples
    --------
    >>> from sklearn.cluster import KMeans
    >>> from mvbench import compare
    >>> results = compare([KMeans(), "lmvsc"], ["dermatology"], seeds=2)  # doctest: +SKIP
    >>> results.table("nmi")  # doctest: +SKIP
    """
    from mvbench.plan.calls import plan_call, stated_cluster_counts  # the command needs none of it

    if isinstance(methods, Iterator):
        methods = list(methods)  # they are read again after the run
    chosen = Settings.of(settings | {"protocol": settings.get("protocol") or "fair"})
    if chosen.reference:
        chosen = leaderboard_settings(settings)
    plan = plan_call(methods, datasets, grids, ablation, chosen)
    results = run(plan, metrics, Progress(has_bar=progress))
    for outcome in results._outcomes:
        if outcome.job.method.unavailable:
            results.problems.append(f"{outcome.job}: {outcome.job.method.unavailable}.")
    for problem in results.problems:
        logger.warning("%s", problem)
    _warn_of_replaced_counts(results._outcomes, stated_cluster_counts(methods))
    return results


def _warn_of_replaced_counts(outcomes: Iterable[Outcome], stated: Mapping[str, int]) -> None:
    used = {
        (str(o.job.label), o.job.dataset_name): o.cells[0].n_clusters for o in outcomes if o.cells
    }
    for (label, dataset), count in used.items():
        if count != AUTO and stated.get(label, count) != count:
            logger.warning(
                "%s was made with n_clusters=%d, but ran with %s on %s, as every method does. "
                "The setting n_clusters of compare changes that.",
                *(label, stated[label], count, dataset),
            )


def run(plan: Plan, metrics: Metrics | None, progress: Progress) -> "Results":
    """Computes the cells of a plan that are not stored yet."""
    in_process = plan.settings.in_process
    # A debugger's pauses would spoil the times, and a stored cell would never reach the debugger.
    scratch = tempfile.TemporaryDirectory(prefix="mvbench-") if in_process else None
    scorer = Scorer(
        Store(scratch.name if scratch else plan.settings.results_dir), metrics_with(metrics)
    )
    if scratch:
        weakref.finalize(scorer.store, scratch.cleanup)
    plan = Staleness(scorer.store).with_stored_versions(plan)
    # These come first, so that other data is refused before any fit.
    shipped = leaderboard_outcomes(plan, scorer) if plan.settings.reference else []
    outcomes, problems = run_jobs(plan, scorer, progress)
    return Results([*outcomes, *shipped], plan, scorer, problems)


def read(plan: Plan, metrics: Metrics | None) -> "Results":
    """What is stored of a plan. A plan without jobs stands for everything that is stored."""
    store = Store(plan.settings.results_dir)
    scorer, staleness = Scorer(store, metrics_with(metrics)), Staleness(store)
    if plan.settings.reference:
        plan = staleness.with_stored_versions(plan)
        return Results(experiment_outcomes(plan, scorer, staleness), plan, scorer)
    if plan.jobs or plan.experiment:
        plan = staleness.with_stored_versions(plan)
        return Results([Outcome.read(scorer, staleness, job) for job in plan.jobs], plan, scorer)
    store.check_exists()
    return Results(stored_outcomes(scorer, staleness), plan, scorer)


class Results:
    """The results of one comparison. A notebook shows them as their main table.

    Attributes
    ----------
    runs : DataFrame
        As `load_results` gives it, for exactly this comparison.
    problems : list of str
        One line for each reason why a fit did not finish.
    """

    def __init__(
        self, outcomes: Sequence[Outcome], plan: Plan, scorer: Scorer, problems: Iterable[str] = ()
    ) -> None:
        self._outcomes, self._plan, self._scorer = outcomes, plan, scorer
        lines = list(problems)
        for outcome in outcomes:
            is_a_result = (
                outcome.job.may_run_out_of_memory and outcome.status == Status.OUT_OF_MEMORY
            )
            if not (is_a_result or outcome.is_shipped):
                lines += failures(outcome)
        self.problems = list(dict.fromkeys(lines))

    @cached_property
    def _comparison(self) -> Comparison:
        return Comparison(self._outcomes, self._plan.user_dirs)

    @cached_property
    def runs(self) -> "pd.DataFrame":
        from mvbench.results.frame import runs_frame

        all_outcomes = self._comparison.outcomes
        has_studies = len({study for study, _, _ in all_outcomes}) > 1
        rows = (
            (
                record,
                {
                    "dataset": dataset,
                    "method": method,
                    "study": study if has_studies else None,
                    "stale": False,
                },
            )
            for (study, method, dataset), outcomes in all_outcomes.items()
            for outcome in outcomes
            for record in outcome.records
        )
        return runs_frame(self._scorer, rows)

    def table(
        self,
        metric: str = "acc",
        reading: str = "best_mean",
        *,
        deviation: bool = False,
        missing_rate: float | None = None,
    ) -> "pd.DataFrame":
        """A metric's mean over the seeds, as methods × data sets. It is NaN unless all finished.

        Parameters
        ----------
        metric : str, default="acc"
        reading : {"best_mean", "best_run", "label_free"}, default="best_mean"
            How each seed's score is picked from the grid. The first two pick by ACC.
        deviation : bool, default=False
            Return the standard deviation over the seeds instead.
        missing_rate : float, optional
            One of the `missing_rates`. By default, each seed's score is the mean over all.
        """
        import pandas as pd

        check_keys("metric", [metric], self._scorer.metrics)
        check_keys("reading", [reading], READINGS)
        comparison = self._comparison
        outcomes = self._at_rate(missing_rate)
        unlabelled = {name for (_, name), o in outcomes.items() if o.facts and not o.has_labels}
        for name in unlabelled:
            logger.warning("%s has no labels, so it has no scores. See Results.labels.", name)
        table = pd.DataFrame(
            index=list(comparison.methods), columns=list(comparison.datasets), dtype=float
        )
        if metric not in METRICS and any(outcome.is_shipped for outcome in outcomes.values()):
            logger.warning("%s They have no %s.", NOT_SHIPPED, metric)
        for (method, dataset), outcome in outcomes.items():
            estimate = outcome.score(reading, metric)
            if estimate is not None:
                values = pd.Series(estimate.by_seed)
                table.loc[method, dataset] = values.std() if deviation else values.mean()
            elif outcome.is_scored and not all(r.has_tables for r in outcome.finished):
                logger.warning(
                    "%s has no %s: an earlier release stored it. Run it in a new results_dir.",
                    outcome.job,
                    metric,
                )
        return table

    def labels(
        self, method: str, dataset: str, *, missing_rate: float | None = None
    ) -> "pd.Series":
        """The clusters that the label-free reading picks, in the data's order and with its ids.

        If several `missing_rates` were run, `missing_rate` says at which.
        """
        import pandas as pd

        check_keys("method", [method], self._comparison.methods)
        check_keys("data set", [dataset], self._comparison.datasets)
        outcome = self._at_rate(missing_rate).get((method, dataset))
        if outcome and len(outcome.by_level()) > 1:
            raise InputError(f"Say at which missing_rate: {listing(outcome.by_level())}.")
        if not (outcome and outcome.finished):
            raise InputError(f"No setting of {method} on {dataset} has finished.")
        if outcome.is_shipped:
            raise InputError(f"Shipped results have no clusters. Name {method}, so that it runs.")
        record, store = pick(outcome.finished, "label_free").record, self._scorer.store
        labels = store.arrays(record, "labels").get("labels")
        if labels is None:
            raise InputError(f"The clusters of {method} on {dataset} cannot be read. Run it again.")
        return pd.Series(labels, outcome.sample_arrays().get("ids"), name="cluster")

    def masks(self, dataset: str, missing_rate: float) -> np.ndarray:
        """Which views each sample kept, as seeds × samples × views, in the data's order."""
        check_keys("data set", [dataset], self._comparison.datasets)
        by_rate = self._comparison.masks(dataset)
        check_keys("mask at the rate", [rounded_rate(missing_rate)], by_rate)
        by_seed = by_rate[rounded_rate(missing_rate)]
        return np.array([by_seed[seed] for seed in sorted(by_seed)])

    def _at_rate(self, rate: float | None) -> dict[tuple[str, str], Outcome]:
        outcomes = self._comparison.study()
        if rate is None:
            return outcomes
        rates = {cell.level for outcome in outcomes.values() for cell in outcome.cells}
        if rounded_rate(rate) not in rates:
            raise InputError(f"The missing rates are {listing(sorted(rates))}, and not {rate:g}.")
        return {key: outcome.at_level(rounded_rate(rate)) for key, outcome in outcomes.items()}

    def report(
        self,
        folder: str | os.PathLike[str] | None = None,
        *,
        metrics: Sequence[str] | str = MAIN_METRICS,
        **settings: Any,
    ) -> Path:
        """Writes the tables, the plots and the page, and returns the path of index.html.

        Parameters
        ----------
        folder : path, optional
            By default ``report`` in the results folder.
        metrics : list of str, default=["acc", "nmi", "purity"]
            Those of ``tables/main`` and of the ablation.
        percent : bool, default=False
            Whether these two tables give the scores in percent.
        focus : str, optional
            The method that is tested against the others and plotted in detail. By default it is
            the one with an ablation, or else the first with your own code.
        sensitivity : list of str, optional
            The one or two parameters of its sensitivity plots.
        """
        from mvbench.report.leaderboard import leaderboard_additions  # these are slow to import
        from mvbench.report.page import write_report
        from mvbench.report.papers.additions import paper_additions

        check_keys("setting of a report", settings, ("focus", "sensitivity", "percent"))
        experiment = self._plan.experiment
        if folder is None:
            folder = self._plan.settings.results_dir
            if experiment and self._plan.settings.reference:
                folder /= "reference"
            folder /= file_stem(experiment.name) if experiment else "report"
        context = self._context([metrics] if isinstance(metrics, str) else metrics, **settings)
        additions = (
            paper_additions if experiment and experiment.published else leaderboard_additions
        )
        return write_report(context, Path(folder).expanduser(), additions)

    def _context(self, metrics: Sequence[str] = MAIN_METRICS, **settings: Any) -> ReportContext:
        plan = replace(self._plan, settings=self._plan.settings.changed(settings))
        return ReportContext(self._comparison, plan, self._scorer, preferences_of(plan), metrics)

    def __repr__(self) -> str:
        return to_text(main_table(self._context()))

    def _repr_html_(self) -> str:
        return to_html(main_table(self._context()))
