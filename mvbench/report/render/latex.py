"""A table as booktabs LaTeX that fits the line, whatever the document's class and fonts."""

import math
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mvbench.report.table import ABOVE, BELOW, TIED, Entry, Table

_SYMBOLS = {
    **{c: f"\\{c}" for c in "&%$#_{}"},
    **{c: f"{{{c}}}" for c in "[]*-!?'"},  # no optional arguments and no ligatures
    **{c: f"${c}$" for c in "<>|"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"`": r"\textasciigrave{}", '"': r"\texttt{\char34}"},
    **{
        "α": r"$\alpha$",
        "β": r"$\beta$",
        "λ": r"$\lambda$",
        "γ": r"$\gamma$",
        "χ": r"$\chi$",
        "²": "$^2$",
    },
    **{"±": r"$\pm$", "×": r"$\times$", "−": "$-$", "–": "--"},
    **{TIED: r"$\approx$", BELOW: r"$\downarrow$", ABOVE: r"$\uparrow$"},
    **{c: c for c in "ßøØłŁæÆœŒ"},
}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))
_STYLES = {"best": "textbf", "second": "underline", "gap": "textit"}
# Longer texts wrap in columns of about this many characters.
_WRAP = 42
_LINES_PER_PAGE = 36
# Under joined headings, this many numbers fit across a page, and this many across one column.
_PAGE_WIDTH, _COLUMN_WIDTH = 9, 3


class _Part(NamedTuple):
    """Some rows of a table, under the header of some of its spans."""

    rows: range
    spans: list[range]

    @property
    def columns(self) -> list[int]:
        return [j for span in self.spans for j in span]


def latex_text(text: str) -> str:
    return "".join(map(_character, unicodedata.normalize("NFC", " ".join(text.split()))))


def _character(c: str) -> str:
    if c in _SYMBOLS or " " <= c <= "~":
        return _SYMBOLS.get(c, c)
    parts = unicodedata.normalize("NFD", c)
    if parts[0].isascii() and parts[1:] in _ACCENTS:
        return f"\\{_ACCENTS[parts[1:]]}{{{parts[0]}}}"
    return f"(U+{ord(c):04X})"  # pdflatex stops at a character that its fonts lack


def to_latex(table: Table) -> str:
    table = _without_commands(table)
    lines = [r"% Needs \usepackage{booktabs,graphicx}"]
    is_narrow = bool(table.above) and len(table.header) - len(table.spans[0]) <= _COLUMN_WIDTH
    kind = "table" if is_narrow else "table*"
    for number, parts in enumerate(_floats(table)):
        lines.append(rf"\begin{{{kind}}}[tp]\centering\small\setlength{{\tabcolsep}}{{4pt}}")
        if number == 0:
            caption = f"{table.title}. {table.full_caption()}"
            lines += [rf"\caption{{{latex_text(caption)}}}", rf"\label{{tab:{table.name}}}"]
        else:
            lines.append(rf"\caption{{{latex_text(table.title)}, continued.}}")
        lines += [
            r"\smallskip",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            *_tabular(table, parts),
            r"\par\smallskip\raggedright\scriptsize",
            *_footnotes(table, parts),
            rf"\end{{{kind}}}",
        ]
    return "\n".join(lines) + "\n"


def _without_commands(table: Table) -> Table:
    """Shell commands have no place in print."""
    columns = range(len(table.header))
    kept = [j for j in columns if all(row[j].style != "code" for row in table.rows)]
    return Table(
        table.name,
        table.title,
        table.caption,
        [table.header[j] for j in kept],
        [[row[j] for j in kept] for row in table.rows],
        above=table.above,
        marks_best=table.marks_best,
        grouped=table.grouped,
    )


def _floats(table: Table) -> list[list[_Part]]:
    """The parts of each float. Those of a wide table stand one below the other while they fit."""
    floats: list[list[_Part]] = []
    for spans in _across(table):
        for rows in _pages(table):
            height = sum(len(part.rows) + 2 for part in floats[-1]) if floats else math.inf
            if not table.above or height + len(rows) + 2 > _LINES_PER_PAGE + 4:
                floats.append([])
            floats[-1].append(_Part(rows, spans))
    return floats


def _across(table: Table) -> list[list[range]]:
    """The spans that stand side by side. The first names the rows, and is repeated."""
    if not table.above:
        return [[range(len(table.header))]]
    names, *others = table.spans
    n_parts = math.ceil(len(others) / max(_PAGE_WIDTH // len(others[0]), 1))
    size = math.ceil(len(others) / n_parts)
    return [[names, *others[first : first + size]] for first in range(0, len(others), size)]


def _pages(table: Table) -> Iterator[range]:
    """The rows of each page. A float cannot break across pages, so a long table becomes several."""
    start, height = 0, 0
    for i, row in enumerate(table.printed_rows):
        n_lines = max(math.ceil(len(entry.text) / _WRAP) for entry in row)
        if height and height + n_lines > _LINES_PER_PAGE and not table.continues_group[i]:
            yield range(start, i)
            start, height = i, 0
        height += n_lines
    yield range(start, len(table.rows))


def _tabular(table: Table, parts: list[_Part]) -> Iterator[str]:
    alignments = [_alignment(table, j) for j in parts[0].columns]
    yield rf"\begin{{tabular}}{{{''.join(alignments)}}}"
    for part in parts:
        yield r"\toprule" if part is parts[0] else r"\midrule"
        if table.above:
            yield from _joined_headings(table, part)
        yield _line(table, table.header, part)
        for i in part.rows:
            if i == part.rows.start or (table.grouped and not table.continues_group[i]):
                yield r"\midrule"
            yield _line(table, table.printed_rows[i], part)
    yield r"\bottomrule"
    yield r"\end{tabular}}"


def _joined_headings(table: Table, part: _Part) -> Iterator[str]:
    headings, rules, first = [], [], 1
    for span in part.spans:
        entry = table.above[span.start]
        text = latex_text(entry.text) + _superscript(table.marks_of(entry))
        headings.append(rf"\multicolumn{{{len(span)}}}{{c}}{{{text}}}")
        if entry.text:
            rules.append(rf"\cmidrule(lr){{{first}-{first + len(span) - 1}}}")
        first += len(span)
    yield " & ".join(headings) + r" \\"
    yield "".join(rules)


def _alignment(table: Table, column: int) -> str:
    if table.numeric[column]:
        return "r"
    if any(len(row[column].text) > _WRAP for row in table.rows):
        return "p{20em}"
    return "l"


def _line(table: Table, row: list[Entry], part: _Part) -> str:
    return " & ".join(_shown(row[j], table.marks_of(row[j])) for j in part.columns) + r" \\"


def _shown(entry: Entry, marks: str) -> str:
    text = latex_text(entry.text)
    if entry.style in _STYLES:
        text = f"\\{_STYLES[entry.style]}{{{text}}}"
    if entry.style == "unranked":
        text = f"({text})"
    if entry.deviation:
        text += rf"{{\scriptsize$\pm${entry.deviation}}}"
    text += latex_text(entry.sign) + _superscript(marks)
    if entry.citation:
        text += rf"~\cite{{{entry.citation}}}"
    if len(entry.text) > _WRAP:
        text = rf"\raggedright {text}\let\\\tabularnewline"
    return text


def _superscript(marks: str) -> str:
    return f"$^{{{marks}}}$" if marks else ""


def _footnotes(table: Table, parts: list[_Part]) -> list[str]:
    used: set[str] = set()
    for part in parts:
        for row in (table.headings, *(table.printed_rows[i] for i in part.rows)):
            used.update(note for j in part.columns for note in row[j].notes)
    return [
        f"$^{{{mark}}}${latex_text(note)}" for note, mark in table.marks.items() if note in used
    ]


def latex_document(tables: Sequence[Table]) -> str:
    """Shows these tables. Compile it in the report's folder."""
    lines = [
        r"\documentclass{article}",
        r"\usepackage[a4paper,margin=2cm]{geometry}",
        r"\usepackage{booktabs,graphicx}",
        r"\begin{document}",
    ]
    for number, table in enumerate(tables, 1):
        lines.append(rf"\input{{tables/{table.name}.tex}}")
        if number % 6 == 0:
            lines.append(r"\clearpage")  # LaTeX can hold back only so many floats
    if any(row[0].citation for table in tables for row in table.rows):
        lines += [r"\clearpage", r"\bibliographystyle{plain}", r"\bibliography{references}"]
    return "\n".join([*lines, "\\end{document}\n"])
