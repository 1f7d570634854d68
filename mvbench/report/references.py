"""The BibTeX entries for the methods and data sets of a report."""

import re
from functools import cache

from mvbench.configs import CONF_DIR
from mvbench.report.context import ReportContext

# In conf/references.bib, two comment lines say what each entry is for and where it was confirmed.
_ENTRY = re.compile(r"^% for: (.*)\n% source: .*\n(@(?:.+\n)+)", re.MULTILINE)


@cache
def _entries() -> list[tuple[str, str]]:
    return _ENTRY.findall((CONF_DIR / "references.bib").read_text("utf-8"))


def citation(name: str | None) -> str:
    """The keys of the entries for a built-in config, as \\cite takes them."""
    own = [entry for names, entry in _entries() if name in names.split()]
    return ",".join(entry.partition("{")[2].partition(",")[0] for entry in own)


def references(context: ReportContext) -> tuple[str, list[str]]:
    """The text of the .bib file, and the titles of what it has no entry for."""
    # Each title with the name of its config, which is None unless it is built in.
    used: list[tuple[str, str | None]] = []
    for method, outcome in context.outcome_of_method.items():
        if outcome.records:
            used.append((context.methods[method].text, outcome.job.method.built_in))
    for dataset, outcome in context.outcome_of_dataset.items():
        # A user's own file may have the name of a data set in the catalogue.
        name = outcome.job.dataset_name if outcome.job.dataset.get("credit") else None
        used.append((context.datasets[dataset].text, name))

    wanted = {name for _, name in used}
    entries, cited = [], set()
    for names, entry in _entries():
        if wanted.intersection(names.split()):
            entries.append(entry)
            cited.update(names.split())
    return "\n".join(entries), [title for title, name in used if name not in cited]
