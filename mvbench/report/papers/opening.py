"""The three sentences that open a paper's page, and the counts that follow them."""

from collections import Counter
from collections.abc import Iterator, Sequence

from mvbench.report.context import ReportContext
from mvbench.report.papers.comparable import Match
from mvbench.report.papers.paper import Paper
from mvbench.report.papers.scores import TOLERANCE
from mvbench.report.papers.verdict import Verdict
from mvbench.report.score_tables import n_tries
from mvbench.report.wording import READING_TITLES
from mvbench.results.seeds import is_level_with
from mvbench.text import counted, in_words

_MOST_NAMED = 4


def about_own_scores(
    context: ReportContext, paper: Paper, verdicts: list[Verdict], matches: list[Match]
) -> str:
    name = context.method_heading(paper.method).text
    text = _reproduced(verdicts, f"{name}'s published scores")
    own = [m for m in matches if m.is_acc_of(paper.method) and m.is_comparable]
    if not own:
        return f"{text}."
    if paper.reading != "best_run":
        return f"{text}: our ACC is {_how_far([match.difference for match in own])}."
    means = [match.outcome.score("best_mean") for match in own]
    below = [mean.mean - match.published for match, mean in zip(own, means, strict=True) if mean]
    return (
        f"{text}, taken as the best of {n_tries(own[0].outcome, 'best_run')} runs; as the mean "
        f"that the paper states, our ACC is {_how_far(below)}."
    )


def about_baselines(
    context: ReportContext, verdicts: list[Verdict], rebuilt: dict[str, list[Match]]
) -> str:
    """`rebuilt` has the ACC of each method, by rebuilt data set."""
    text = _reproduced(verdicts, "the baselines' scores")
    if not rebuilt:
        return f"{text}."
    distances = {name: [abs(m.difference) for m in own] for name, own in rebuilt.items()}
    closest = min(distances, key=lambda name: sum(distances[name]) / len(distances[name]))
    near = [distance for distance in distances[closest] if distance <= TOLERANCE]
    if not near:
        return f"{text}."
    which = f", the closest of {len(rebuilt)} rebuilt sets," if len(rebuilt) > 1 else ""
    return (
        f"{text}; on {context.datasets[closest].text}{which} {len(near)} of "
        f"{len(distances[closest])} methods are within {max(near):.4f} of their published ACC."
    )


def about_place(context: ReportContext, paper: Paper) -> Iterator[str]:
    reading = context.ranked_reading
    block = context.standing.ranked(reading)
    if paper.method not in block.means or len(block.means) < 2:
        return
    methods = list(block.means)
    ahead = [context.methods[method].text for method in methods[: methods.index(paper.method)]]
    text = (
        f"On equal terms, with each method's whole grid and its {READING_TITLES[reading]}, "
        f"{context.methods[paper.method].text} is number {len(ahead) + 1} of {len(methods)} in ACC "
        f"over {context.extent(block)}"
    )
    if not ahead:
        is_close = is_level_with(block.means[methods[1]], block.means[paper.method])
        relation = "within seed noise of" if is_close else "ahead of"
        yield f"{text}, {relation} {context.methods[methods[1]].text}."
        return
    if len(ahead) > _MOST_NAMED:
        ahead = [*ahead[: _MOST_NAMED - 1], f"{len(ahead) - _MOST_NAMED + 1} others"]
    yield f"{text}, behind {in_words(ahead)}."


def about_claims(paper: Paper, verdicts: list[Verdict]) -> str:
    text = tally("claim", verdicts)
    refuted = [
        f"“{claim.says}”"
        for claim, verdict in zip(paper.claims, verdicts, strict=True)
        if verdict == Verdict.NOT_REPRODUCED
    ]
    if refuted:
        text += f" Not reproduced: {'; '.join(refuted)}."
    return text


def tally(noun: str, verdicts: list[Verdict], whose: str = "") -> str:
    counts = Counter(verdicts)
    n_tested = len(verdicts) - counts[Verdict.NOT_COMPARABLE]
    if not n_tested:
        return f"None of the paper's {counted(len(verdicts), noun)}{whose} could be tested."
    parts = [
        f"{counts[verdict]} {'is' if counts[verdict] == 1 else 'are'} {verdict.value}"
        for verdict in (Verdict.REPRODUCED, Verdict.NOT_REPRODUCED, Verdict.INCONCLUSIVE)
        if counts[verdict]
    ]
    return (
        f"Of the paper's {counted(len(verdicts), noun)}{whose}, {n_tested} could be tested: "
        f"{in_words(parts)}."
    )


def _reproduced(verdicts: list[Verdict], what: str) -> str:
    """Without its full stop."""
    n_tested = len(verdicts) - verdicts.count(Verdict.NOT_COMPARABLE)
    if not n_tested:
        return f"None of {what} could be tested"
    n_reproduced = verdicts.count(Verdict.REPRODUCED)
    share = {0: "none", n_tested: "all"}.get(n_reproduced, str(n_reproduced))
    return f"We can test {n_tested} of {what}, and reproduce {share} of them"


def _how_far(differences: Sequence[float]) -> str:
    low, high = min(differences), max(differences)
    if low < 0 < high:
        return f"from {-low:.2f} lower to {high:.2f} higher"
    sizes = dict.fromkeys(f"{size:.2f}" for size in sorted([abs(low), abs(high)]))
    return f"{' to '.join(sizes)} {'lower' if low < 0 else 'higher'}"
