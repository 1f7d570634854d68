"""A table as Markdown, as CSV and as text for a terminal."""

import csv
import io
import re
import textwrap
from collections.abc import Sequence
from itertools import zip_longest

from mvbench.report.table import Entry, Table
from mvbench.text import csv_cell

_MARKDOWN_STYLES = {"best": "**{}**", "second": "<ins>{}</ins>", "unranked": "({})", "gap": "*{}*"}
_TEXT_STYLES = {"best": "{}*", "second": "{}+", "unranked": "({})"}
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}


def markdown_text(text: str) -> str:
    one_line = " ".join(text.split())
    return re.sub(r"[\\`*_\[\]|$~#<>&]", lambda m: _ENTITIES.get(m[0], f"\\{m[0]}"), one_line)


def to_markdown(table: Table, *, details: bool = False) -> str:
    def shown(entry: Entry) -> str:
        text = _MARKDOWN_STYLES.get(entry.style, "{}").format(markdown_text(entry.shown))
        if entry.style == "code" and re.fullmatch(r"[^`|\n]+", entry.text):
            text = f"`{entry.text}`"
        if entry.sign:
            text += f" {entry.sign}"
        if entry.notes:
            text += f"<sup>{table.marks_of(entry)}</sup>"
        if details and entry.detail:
            text += f"<br><sub>{entry.detail}</sub>"
        return text

    caption = table.full_caption()
    if details:
        caption += f" {table.about_details}"
    header = [shown(entry) for entry in table.headings]
    rule = ["--:" if numeric else ":--" for numeric in table.numeric]
    rows = [[shown(entry) for entry in row] for row in table.printed_rows]
    notes = [f"- <sup>{mark}</sup> {markdown_text(note)}" for note, mark in table.marks.items()]
    parts = [
        f"### {markdown_text(table.title)}",
        markdown_text(caption),
        "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows)),
        "\n".join(notes),
    ]
    return "\n\n".join(part for part in parts if part) + "\n"


def to_csv(table: Table) -> str:
    """Numbers stay numbers: deviations and notes get columns of their own."""
    columns = []
    for j, heading in enumerate(table.headings):
        entries = [row[j] for row in table.rows]
        columns.append([heading.text, *(entry.text for entry in entries)])
        if any(entry.deviation for entry in entries):
            columns.append([f"{heading.text} ±", *(entry.deviation for entry in entries)])
    columns.append(["Notes", *(_notes_of_row(table, row) for row in table.rows)])
    columns.append(["About", table.caption])
    file = io.StringIO()
    writer = csv.writer(file, lineterminator="\n")
    for line in zip_longest(*columns, fillvalue=""):
        writer.writerow(map(csv_cell, line))
    return file.getvalue()


def _notes_of_row(table: Table, row: list[Entry]) -> str:
    notes = []
    for heading, entry in zip(table.headings, row, strict=True):
        notes += [f"{heading.text}: {note}" for note in (*heading.notes, *entry.notes)]
    return " ".join(notes)


def aligned(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def to_text(table: Table) -> str:
    def shown(entry: Entry) -> str:
        text = _TEXT_STYLES.get(entry.style, "{}").format(entry.shown) + entry.sign
        if entry.notes:
            text += f" ({table.marks_of(entry)})"
        return text

    rows = [[shown(entry) for entry in row] for row in (table.headings, *table.rows)]
    notes = [f"({mark}) {note}" for note, mark in table.marks.items()]
    caption = textwrap.fill(table.full_caption("A star", "A plus"), 100)
    return "\n".join([table.title, "", aligned(rows), "", caption, *notes])
