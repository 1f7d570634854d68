"""The tests of a paper's claims on one data set. `RULES` says in words what each one checks."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from mvbench.metrics import METRICS
from mvbench.plan.methods import RECONSTRUCTIONS
from mvbench.report.context import ReportContext
from mvbench.report.papers.paper import Claim, Paper
from mvbench.report.papers.verdict import Verdict, all_of, holds_if
from mvbench.report.wording import STATUS_TEXTS
from mvbench.results.outcome import Outcome
from mvbench.results.readings import Pick
from mvbench.results.seeds import Estimate, exactly, order
from mvbench.results.status import Status
from mvbench.text import listing, value_text

STABLE = 0.05
RISE = 1e-6  # of the objective; a smaller rise may be rounding


@dataclass
class Judgement:
    verdict: Verdict
    evidence: str
    notes: tuple[str, ...] = ()


def untested(reason: str) -> Judgement:
    return Judgement(Verdict.NOT_COMPARABLE, reason)


@dataclass
class ClaimOnDataset:
    context: ReportContext
    paper: Paper
    claim: Claim
    dataset: str
    own: Outcome  # the paper's method, in the claim's study

    @property
    def rival_names(self) -> list[str]:
        """A reconstruction is no rival, but the user may have put the authors' code there."""
        jobs = self.context.plan.jobs
        theirs = {job.method.name for job in jobs if job.method.is_outside}
        names = self.claim.among or self.paper.baselines
        return [name for name in names if name not in RECONSTRUCTIONS or name in theirs]

    @property
    def rivals(self) -> dict[str, Outcome]:
        """Those that were planned."""
        outcomes = {name: self.context.get(name, self.dataset) for name in self.rival_names}
        return {name: outcome for name, outcome in outcomes.items() if outcome is not None}

    def untried_text(self) -> str | None:
        """Says how many of the rivals could be run and were not, if any."""
        not_run = Status.NOT_RUN, Status.UNFINISHED
        n_run = sum(outcome.status not in not_run for outcome in self.rivals.values())
        n_rivals = len(self.rival_names)
        return f"{n_rivals - n_run} of {n_rivals} rivals not run" if n_run < n_rivals else None

    def notes_on_rivals(self, compared: list[str]) -> tuple[str, ...]:
        has_all = len(compared) == len(self.rival_names)
        if has_all and all(self.rivals[name].is_whole for name in compared):
            return ()
        return (
            "This is among the baselines as they were run: some have no result or a short grid.",
        )

    def objectives(self) -> list[np.ndarray]:
        store = self.own.scorer.store
        stored = [store.arrays(record, "objective") for record in self.own.finished]
        return [arrays["objective"] for arrays in stored if arrays]

    def spread(self, across: list[str]) -> Estimate | None:
        """Each seed's range of the means along these parameters, through its best setting."""
        spreads = []
        for best, _ in self.own.picks("best_mean"):
            setting = best.cell.parameters
            others = {name: value for name, value in setting.items() if name not in across}
            part = self.own.of_seed(best.cell.seed).where(others)
            if any(name not in part.swept for name in across):
                return None
            means = [part.scorer.score(Pick(one, None), self.claim.metric) for one in part.finished]
            spreads.append(float(np.ptp(means)))
        return Estimate(tuple(spreads))


def _shown(estimate: Estimate) -> str:
    if estimate.has_failed:
        return "failed"
    if estimate.deviation is None:
        return f"{estimate.mean:.4f}"
    return f"{estimate.mean:.4f} ± {estimate.deviation:.4f}"


def lost(test: ClaimOnDataset) -> Judgement:
    """On a claim to be better or faster, where the paper's method failed."""
    if not any(rival.status == Status.OK for rival in test.rivals.values()):
        return untested("no method has a result")
    return Judgement(Verdict.NOT_REPRODUCED, STATUS_TEXTS[test.own.status])


def first_place(test: ClaimOnDataset) -> Judgement:
    context, reading, untried = test.context, test.context.reading, test.untried_text()
    rivals = {
        name: outcome for name, outcome in test.rivals.items() if outcome.score_or_failure(reading)
    }
    if not rivals:
        return untested(untried or "no rival has a score")
    places, orders = [], []
    notes = test.notes_on_rivals(list(rivals))
    for metric in test.claim.metrics:
        ours = test.own.score(reading, metric)
        scores = {name: rival.score_or_failure(reading, metric) for name, rival in rivals.items()}
        theirs = {name: score for name, score in scores.items() if score is not None}
        if ours is None or not theirs:
            return untested(f"no {METRICS[metric].title} is stored")
        best = max(theirs, key=lambda name: theirs[name].mean)
        place = 1 + sum(round(other.mean, 4) > round(ours.mean, 4) for other in theirs.values())
        orders += [order(ours, other) for other in theirs.values()]
        notes += context.methods[best].notes
        places.append(
            f"{METRICS[metric].title} {_shown(ours)}, place {place} of {len(theirs) + 1} "
            f"({context.methods[best].text} {_shown(theirs[best])})"
        )
    # One rival can refute the claim, but it takes all to confirm it.
    if min(orders) >= 0 and untried:
        return untested(untried)
    return Judgement(all_of(orders), "; ".join(places), notes)


def monotone(test: ClaimOnDataset) -> Judgement:
    objectives = test.objectives()
    if not objectives:
        return untested("no objective can be read")
    rises = [np.max(np.diff(values) / np.abs(values[:-1]), initial=0) for values in objectives]
    n_rising = sum(rise > RISE for rise in rises)
    evidence = f"rises in {n_rising} of {len(rises)} fits"
    if n_rising:
        evidence += f", at most by {max(rises):.1e} of itself"
    return Judgement(holds_if(n_rising == 0), evidence)


def iterations_to_settle(objective: np.ndarray) -> int:
    """The iteration from which the objective stays within 1% of its range of its last value."""
    away = np.flatnonzero(np.abs(objective - objective[-1]) > 0.01 * np.ptp(objective))
    return int(away.max(initial=-1)) + 2


def converges(test: ClaimOnDataset) -> Judgement:
    objectives = test.objectives()
    if not objectives:
        return untested("no objective can be read")
    needed = [iterations_to_settle(objective) for objective in objectives]
    return Judgement(
        holds_if(np.median(needed) <= test.claim.iterations),
        f"median {np.median(needed):g} of {max(map(len, objectives))} iterations, "
        f"from {min(needed)} to {max(needed)}",
    )


def stable(test: ClaimOnDataset) -> Judgement:
    spread = test.spread(test.claim.across)
    if spread is None:
        return untested("too few settings")
    evidence = f"mean {METRICS[test.claim.metric].title} spans {_shown(spread)}"
    return Judgement(all_of([order(exactly(STABLE), spread)]), evidence)


def more_sensitive(test: ClaimOnDataset) -> Judgement:
    claim = test.claim
    more, less = test.spread([claim.to]), test.spread([claim.than])
    if more is None or less is None:
        return untested("too few settings")
    evidence = f"{_shown(more)} along {claim.to}, {_shown(less)} along {claim.than}"
    return Judgement(all_of([order(more, less)]), evidence)


def ordered(test: ClaimOnDataset) -> Judgement:
    name, tiers = test.claim.parameter, test.claim.tiers
    scores = {}
    for value in sorted(value for tier in tiers for value in tier):
        part = test.own.where({name: value})
        score = part.score_or_failure(test.context.reading)
        if score is None:
            return untested(f"{STATUS_TEXTS[part.status]} at {name} = {value_text(value)}")
        scores[value] = score
    orders = []
    for upper_tier, lower_tier in pairwise(tiers):
        for upper, lower in product(upper_tier, lower_tier):
            orders.append(order(scores[upper], scores[lower]))
    evidence = listing(f"{value_text(value)}: {_shown(score)}" for value, score in scores.items())
    return Judgement(all_of(orders), evidence)


def faster(test: ClaimOnDataset) -> Judgement:
    reading, untried = test.context.reading, test.untried_text()
    if untried:
        return untested(untried)
    ours = test.own.seconds(reading)
    if ours is None:
        return untested("it was not timed")
    orders, timed = [], []
    for name, rival in test.rivals.items():
        theirs = rival.seconds(reading)
        if rival.status.is_failure:
            orders.append(1)
        elif theirs is not None and rival.hardware(reading) == test.own.hardware(reading):
            orders.append(order(theirs, ours))
            timed.append(name)
    if not orders:
        return untested("no rival was timed on the same hardware")
    evidence = (
        f"{ours.mean:.3g} s, faster than {orders.count(1)} and slower than {orders.count(-1)} of "
        f"{len(orders)}"
    )
    if len(timed) < len(orders):
        evidence += f", of which {len(orders) - len(timed)} did not finish"
    n_needed = min(int(test.claim.share * len(orders)) + 1, len(orders))
    best_orders = sorted(orders, reverse=True)[:n_needed]
    return Judgement(all_of(best_orders), evidence, test.notes_on_rivals(timed))


def out_of_memory(test: ClaimOnDataset) -> Judgement:
    evidence = listing(
        f"{test.context.method_heading(name).text} {STATUS_TEXTS[rival.status]}"
        for name, rival in test.rivals.items()
    )
    statuses = [rival.status for rival in test.rivals.values()]
    if Status.OK in statuses:
        return Judgement(Verdict.NOT_REPRODUCED, evidence)
    if statuses.count(Status.OUT_OF_MEMORY) == len(test.rival_names):
        return Judgement(Verdict.REPRODUCED, evidence)
    return untested(evidence or "not run")


class Rule(NamedTuple):
    judge: Callable[[ClaimOnDataset], Judgement]
    in_words: str
    # Such a claim says nothing of interest on other data sets than those that it names.
    is_about_rivals: bool = False
    is_lost_by_failing: bool = False


RULES = {
    "first_place": Rule(
        first_place,
        "It beats every other method in the paper's reading. Reconstructions do not count.",
        is_about_rivals=True,
        is_lost_by_failing=True,
    ),
    "monotone": Rule(
        monotone, "In no fit does the objective rise by more than a millionth of itself."
    ),
    "converges": Rule(
        converges, "Run without a stopping rule, the median fit has by then made 99% of its fall."
    ),
    "stable": Rule(
        stable, f"Along these parameters, through the best setting, the means lie within {STABLE}."
    ),
    "more_sensitive": Rule(
        more_sensitive,
        "Through the best setting, the means vary more along the one than along the other.",
    ),
    "ordered": Rule(
        ordered, "ACC follows this order, with each value at its best other parameters."
    ),
    "faster": Rule(
        faster,
        "These are the times of our implementations, and include the starting anchors.",
        is_about_rivals=True,
        is_lost_by_failing=True,
    ),
    "out_of_memory": Rule(out_of_memory, "Each exceeds the memory limit.", is_about_rivals=True),
}
