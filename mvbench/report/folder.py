"""A report's content, and the files that it becomes."""

import base64
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from mvbench.report.plots.canvas import Plot
from mvbench.report.render.formats import markdown_text, to_csv, to_markdown
from mvbench.report.render.html import render
from mvbench.report.render.latex import latex_document, to_latex
from mvbench.report.table import Table
from mvbench.text import in_words

Item = Table | Plot


@dataclass
class Report:
    title: str
    findings: list[str]
    answer: list[Item]  # the main table and one plot
    remarks: list[str]
    sections: dict[str, list[Item]]
    files_only: list[Table]  # these are not shown on the page
    bibliography: str = ""
    uncited: Sequence[str] = ()  # what the bibliography has no entry for
    is_unfolded: bool = False
    origin: str = ""  # where the results come from, if they were not computed here
    further_findings: Sequence[str] = ()  # these follow the answer


def report_files(report: Report) -> Iterator[tuple[str, str | bytes]]:
    """Each file's name within the report's folder, and its content."""
    items = list(report.answer)
    for section in report.sections.values():
        items += section
    tables = [item for item in items if isinstance(item, Table)] + report.files_only
    plots = [item for item in items if isinstance(item, Plot)]
    _make_names_distinct(tables)
    _make_names_distinct(plots)

    for table in tables:
        yield f"tables/{table.name}.md", to_markdown(table)
        yield f"tables/{table.name}.csv", to_csv(table)
        if table.has_latex:
            yield f"tables/{table.name}.tex", to_latex(table)
    images = {}
    for plot in plots:
        png, pdf = plot.files()
        images[plot.name] = base64.b64encode(png).decode()
        yield f"figures/{plot.name}.png", png
        yield f"figures/{plot.name}.pdf", pdf
    if report.bibliography or report.uncited:
        yield "references.bib", report.bibliography
    yield "tables.tex", latex_document([table for table in tables if table.has_latex])
    yield "report.md", "\n".join(_markdown(report))
    yield "index.html", render("page.html", **vars(report), images=images, in_words=in_words)


def _make_names_distinct(items: Sequence[Item]) -> None:
    """Users' names are part of the files' names, whose case macOS and Windows ignore."""
    taken: set[str] = set()
    for item in items:
        wanted, number = item.name, 1
        while item.name.casefold() in taken:
            number += 1
            item.name = f"{wanted}_{number}"
        taken.add(item.name.casefold())


def _markdown(report: Report) -> Iterator[str]:
    yield f"# {markdown_text(report.title)}\n"
    yield _bullets(report.findings)
    if report.origin:
        yield f"{markdown_text(report.origin)}\n"
    yield from map(_item_markdown, report.answer)
    if report.further_findings:
        yield f"### Further findings\n\n{_bullets(report.further_findings)}"
    for remark in report.remarks:
        yield f"{markdown_text(remark)}\n"
    for name, items in report.sections.items():
        yield f"## {name}\n"
        yield from map(_item_markdown, items)


def _bullets(sentences: Sequence[str]) -> str:
    return "".join(f"- {markdown_text(sentence)}\n" for sentence in sentences)


def _item_markdown(item: Item) -> str:
    if isinstance(item, Table):
        return to_markdown(item, details=True)
    heading = markdown_text(item.title)
    return (
        f"### {heading}\n\n![{heading}](figures/{item.name}.png)\n\n{markdown_text(item.caption)}\n"
    )
