"""The four verdicts, and how a table shows each."""

from enum import Enum

from mvbench.report.table import Entry

OTHER_VARIANT = "It fails here, but the authors may have had another form of this data."


class Verdict(Enum):
    REPRODUCED = "reproduced"
    NOT_REPRODUCED = "not reproduced"
    INCONCLUSIVE = "inconclusive"  # seed noise, or another form of the data, could account for it
    NOT_COMPARABLE = "not comparable"

    def entry(self, reason: str | None = None) -> Entry:
        text = f"{self.value}: {reason}" if reason else self.value
        return Entry(text, style=_STYLES[self])


_STYLES = {
    Verdict.REPRODUCED: "good",
    Verdict.NOT_REPRODUCED: "bad",
    Verdict.INCONCLUSIVE: "unsure",
    Verdict.NOT_COMPARABLE: "gap",
}


def holds_if(condition: object) -> Verdict:
    return Verdict.REPRODUCED if condition else Verdict.NOT_REPRODUCED


def all_of(orders: list[int]) -> Verdict:
    """For a statement that each of several differences is positive, given their orders."""
    by_order = {1: Verdict.REPRODUCED, 0: Verdict.INCONCLUSIVE, -1: Verdict.NOT_REPRODUCED}
    return by_order[min(orders)]
