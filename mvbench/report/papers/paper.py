"""What a paper prints, as conf/published/ states it."""

from dataclasses import dataclass, field
from typing import Any

from mvbench.configs import Config, read_config
from mvbench.plan.jobs import MAIN
from mvbench.plan.planner import Plan
from mvbench.report.context import Preferences


@dataclass(frozen=True)
class PublishedScore:
    dataset: str
    method: str
    reading: str
    where: str  # in the paper
    values: dict[str, float]  # by metric
    parameters: Config = field(default_factory=dict)  # of a variant of the method


@dataclass(frozen=True)
class PublishedGain:
    """How much higher the ACC of the paper's method is, either in points or relatively."""

    dataset: str
    where: str
    points: float | None = None
    percent: float | None = None
    over: str | None = None  # a baseline, or None for the best one
    their_reading: str | None = None  # that of the baseline, if it is not the paper's

    @property
    def is_relative(self) -> bool:
        return self.percent is not None

    @property
    def size(self) -> float:
        return self.percent or self.points or 0


@dataclass(frozen=True)
class Claim:
    says: str
    where: str
    test: str  # one of claims.RULES
    study: str = MAIN
    datasets: list[str] = field(default_factory=list)  # empty for all of the paper's
    among: list[str] = field(default_factory=list)  # the rivals; empty for all baselines

    # Each test reads only its own of these.
    metrics: list[str] = field(default_factory=list)  # first_place
    iterations: int = 0  # converges
    metric: str = "acc"  # stable and more_sensitive
    across: list[str] = field(default_factory=list)  # stable
    to: str = ""  # more_sensitive
    than: str = ""  # more_sensitive
    parameter: str = ""  # ordered
    tiers: list[list[Any]] = field(default_factory=list)  # ordered: its values, the best first
    share: float = 1  # faster: of the rivals


@dataclass(frozen=True)
class Layout:
    """What one of the paper's tables or figures holds."""

    shows: str  # its kind
    datasets: list[str] = field(default_factory=list)  # empty for all
    baselines: list[str] = field(default_factory=list)  # empty for all
    parameter: str = ""  # of an ablation
    values: list[str] = field(default_factory=list)  # of that parameter
    plots: list[str] = field(default_factory=list)  # the names of plots that any method gets


@dataclass(frozen=True)
class Paper:
    citation: str
    method: str
    baselines: list[str]
    reading: str
    repeats: int
    metrics: list[str]
    datasets: dict[str, list[int] | None]  # with the samples, views and classes that it prints
    scores: list[PublishedScore]
    gains: list[PublishedGain]
    claims: list[Claim]
    tables: dict[int, Layout]  # by their numbers
    main_table: int  # the one that opens the page
    figures: dict[int, Layout]
    sensitivity: dict[str, list[str]]  # the parameters and the metrics that it plots
    remarks: list[str] = field(default_factory=list)
    # Several forms of these data sets are in use, and the paper does not say which it had.
    unknown_variants: list[str] = field(default_factory=list)
    judged_as: dict[str, dict[str, str]] = field(default_factory=dict)
    stand_ins: list[str] = field(default_factory=list)  # plotted where its own data was not run
    variant_titles: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, plan: Plan) -> "Paper | None":
        """The paper that the plan reproduces, if it does."""
        if plan.experiment is None or plan.experiment.published is None:
            return None
        config = read_config("published", plan.experiment.published, plan.user_dirs)
        typed: Config = {
            "scores": [PublishedScore(**score) for score in config["scores"]],
            "gains": [PublishedGain(**gain) for gain in config["gains"]],
            "claims": [Claim(**claim) for claim in config["claims"]],
            "tables": {number: Layout(**table) for number, table in config["tables"].items()},
            "figures": {number: Layout(**figure) for number, figure in config["figures"].items()},
        }
        return cls(**config | typed)

    def published(self, dataset: str, method: str, parameters: Config) -> dict[str, float]:
        """The published values by metric; empty if the paper has none."""
        for score in self.scores:
            if (score.dataset, score.method, score.parameters) == (dataset, method, parameters):
                return score.values
        return {}

    def reading_of(self, method: str) -> str:
        """That of the method's published scores, or the paper's if it has none."""
        return next((s.reading for s in self.scores if s.method == method), self.reading)

    def judged_metric(self, method: str, printed: str) -> str:
        """What a method's published score really is, where its authors' code computes another."""
        return self.judged_as.get(method, {}).get(printed, printed)


def preferences_of(plan: Plan) -> Preferences:
    """What the plan's report puts first, which is nothing unless it reproduces a paper."""
    paper = Paper.of(plan)
    if paper is None:
        return Preferences()
    return Preferences(
        reading=paper.reading,
        needs_equal_terms=True,
        method=paper.method,
        datasets=list(paper.datasets),
        note_on_other_datasets="It is not one of the paper's data sets.",
        sensitivity_parameters=paper.sensitivity["parameters"],
        sensitivity_metrics=paper.sensitivity["metrics"],
        variant_titles=paper.variant_titles,
    )
