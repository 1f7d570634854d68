"""The one model of a report's table. Its text has no markup, and each renderer escapes it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count, groupby, product
from string import ascii_lowercase

from mvbench.results.seeds import Estimate, exactly, is_level_with

# These follow a number. The arrows compare it with the featured method's.
TIED, BELOW, ABOVE = "≈", "↓", "↑"


@dataclass(frozen=True)
class Entry:
    text: str
    notes: tuple[str, ...] = ()  # shown as marks, and spelt out below the table
    style: str = ""  # best, second, unranked, gap, good, bad, unsure or code
    value: float | None = None
    deviation: str = ""
    estimate: Estimate | None = None  # the values by seed behind it
    is_ranked: bool = True  # whether it competes for the best place
    sign: str = ""
    citation: str = ""  # its key in references.bib
    # The page shows these two, and a table's own files leave them out.
    detail: str = ""  # a second line
    shade: str = ""  # the colour behind it

    @property
    def shown(self) -> str:
        return f"{self.text} ± {self.deviation}" if self.deviation else self.text

    def noting(self, *notes: str) -> "Entry":
        return replace(self, notes=tuple(dict.fromkeys((*self.notes, *notes))))


Row = list[Entry | str]


class Table:
    def __init__(
        self,
        name: str,
        title: str,
        caption: str,
        header: Sequence[Entry | str],
        rows: Sequence[Sequence[Entry | str]],
        *,
        above: Sequence[Entry] = (),
        marks_best: bool = False,
        has_latex: bool = True,
        grouped: bool = False,
        about_details: str = "",
    ) -> None:
        self.name = name
        self.title = title
        self.caption = caption
        self.header = _as_entries(header)
        self.above = list(above)  # if given, a heading over each of the header's entries
        self.rows = [_as_entries(row) for row in rows]
        self.marks_best = marks_best  # whether the caption says how the best entries are marked
        self.has_latex = has_latex  # a table of loader notes or errors has none
        self.grouped = grouped  # whether rows that begin alike are printed as a group
        self.about_details = about_details  # ends the caption where the details are shown

    def full_caption(self, mark: str = "Bold", second_mark: str = "Underlining") -> str:
        """The marks name the ways in which a format shows the best and the second best entries."""
        sentences = [self.caption]
        if self.marks_best:
            sentences.append(f"{mark} marks the best.")
        entries = [entry for row in self.rows for entry in row]
        if any(entry.style == "second" for entry in entries):
            sentences.append(f"{second_mark} marks the second best.")
        if any(entry.sign == TIED for entry in entries):
            sentences.append(f"{TIED} marks the next best while they are within seed noise of it.")
        if any(entry.style == "unranked" for entry in entries):
            sentences.append("A result in brackets takes no place.")
        return " ".join(sentences)

    @cached_property
    def headings(self) -> list[Entry]:
        """The header as one row, for the formats that cannot join columns."""
        if not self.above:
            return self.header
        return [
            Entry(f"{upper.text} {lower.text}".strip(), upper.notes + lower.notes)
            for upper, lower in zip(self.above, self.header, strict=True)
        ]

    @cached_property
    def spans(self) -> list[range]:
        """The columns under each heading of `above`."""
        columns = groupby(range(len(self.above)), lambda j: self.above[j])
        return [range(own[0], own[-1] + 1) for own in (list(group) for _, group in columns)]

    @cached_property
    def marks(self) -> dict[str, str]:
        """Each note's letter."""
        entries = [entry for row in (self.above, self.header, *self.rows) for entry in row]
        notes = dict.fromkeys(note for entry in entries for note in entry.notes)
        return dict(zip(notes, _letters(), strict=False))

    def marks_of(self, entry: Entry) -> str:
        return ",".join(sorted(self.marks[note] for note in entry.notes))

    @cached_property
    def continues_group(self) -> list[bool]:
        """Which rows belong to the group of the row above."""
        return [
            self.grouped and i > 0 and row[0] == self.rows[i - 1][0]
            for i, row in enumerate(self.rows)
        ]

    @cached_property
    def printed_rows(self) -> list[list[Entry]]:
        """Only the first row of a group keeps its first entry."""
        return [
            [Entry(""), *row[1:]] if continues else row
            for row, continues in zip(self.rows, self.continues_group, strict=True)
        ]

    @cached_property
    def numeric(self) -> list[bool]:
        """Which columns hold numbers."""
        columns = range(len(self.header))
        return [any(row[j].value is not None for row in self.rows) for j in columns]


def _as_entries(row: Sequence[Entry | str]) -> list[Entry]:
    return [Entry(entry) if isinstance(entry, str) else entry for entry in row]


def _letters() -> Iterator[str]:
    """a to z, then aa, ab and so on."""
    for length in count(1):
        for letters in product(ascii_lowercase, repeat=length):
            yield "".join(letters)


def number(value: float, form: str = ".4f", notes: Sequence[str] = ()) -> Entry:
    """Its value is the one shown, so that entries which read alike rank alike."""
    text = format(value, form)
    return Entry(text, tuple(notes), value=float(text))


def gap(reason: str, *notes: str) -> Entry:
    return Entry(reason, notes, "gap")


def estimated(estimate: Estimate, form: str = ".4f", notes: Sequence[str] = ()) -> Entry:
    deviation = "" if estimate.deviation is None else format(estimate.deviation, form.lstrip("+"))
    return replace(number(estimate.mean, form, notes), deviation=deviation, estimate=estimate)


def emphasised(
    entries: Sequence[Entry], lowest: bool = False, *, with_second: bool = False
) -> list[Entry]:
    """Styles the best value, and then either the second best or those that tie with the best.

    The ties end at the first value beyond seed noise, so that none is marked above a better one.
    """
    styled = list(entries)
    places_of: dict[float, list[int]] = {}
    for i, entry in enumerate(entries):
        if entry.value is not None and entry.is_ranked:
            places_of.setdefault(entry.value, []).append(i)
        elif entry.value is not None:
            styled[i] = replace(entry, style="unranked")
    if sum(map(len, places_of.values())) < 2:
        return styled
    best, *others = (places_of[value] for value in sorted(places_of, reverse=not lowest))
    for i in best:
        styled[i] = replace(entries[i], style="best")
    if with_second:
        for i in others[0] if others else []:
            styled[i] = replace(entries[i], style="second")
        return styled
    for equals in others:
        if not all(
            is_level_with(_estimate(entries[i]), _estimate(entries[best[0]])) for i in equals
        ):
            break
        for i in equals:
            styled[i] = replace(entries[i], sign=TIED)
    return styled


def _estimate(entry: Entry) -> Estimate:
    return entry.estimate or exactly(entry.value or 0)


def with_shared_notes(heading: Entry, entries: Sequence[Entry]) -> list[Entry]:
    """A row, in which a note that holds for every number goes on the heading."""
    numbers = [entry for entry in entries if entry.value is not None] or entries
    shared = [note for note in numbers[0].notes if all(note in entry.notes for entry in numbers)]
    rest = [replace(e, notes=tuple(n for n in e.notes if n not in shared)) for e in entries]
    return [heading.noting(*shared), *rest]
