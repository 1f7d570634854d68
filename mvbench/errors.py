"""Errors that the user can fix. The command prints them without a traceback."""

import shlex
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any

from mvbench.text import override_value


class InputError(ValueError):
    """A setting or a data file is wrong; the message names the cause."""

    suggested: dict[str, Any] = {}  # noqa: RUF012 (only AmbiguousDataError has any)


class DataUnavailableError(InputError):
    """A data set's file is not here and could not be fetched."""


class MissingExtraError(InputError):
    """A method needs an optional library that is not installed."""


class DownloadError(DataUnavailableError):
    """The server was reached, but the file did not arrive whole."""


class AmbiguousDataError(InputError):
    """The data can be read in more than one way, or only with the user's consent.

    Attributes
    ----------
    cause : str
    suggested : dict
        The keys that the evidence leaves no doubt about, as keywords for `load_dataset`. It is
        empty if only the user can know.
    group : str
        The config group that the keys belong to on the command line; empty for data in memory.
    choices : list of dict
        If only the user can know: the keywords for each possible reading, in no order of merit.
    """

    def __init__(
        self,
        cause: str,
        suggested: dict[str, Any],
        group: str = "dataset",
        choices: Iterable[dict[str, Any]] = (),
    ) -> None:
        self.cause, self.suggested, self.group = cause, suggested, group
        self.choices = list(choices)
        super().__init__(cause, suggested, group, self.choices)  # for pickling

    def __str__(self) -> str:
        lines = [self.cause]
        if self.choices:
            lines.append("Choose one:" if len(self.choices) > 1 else "If that is right, set:")
        for keys in self.choices:
            if self.group:
                lines.append(f"  {self._overrides(keys)}    (in Python: {_keywords(keys)})")
            else:
                lines.append(f"  Dataset(..., {_keywords(keys)})")
        if self.suggested and not self.choices:
            lines.append(f"Suggested keys: {self._overrides(self.suggested)}")
            lines.append(f"In Python: {_keywords(self.suggested)}")
        return "\n".join(lines)

    def _overrides(self, keys: dict[str, Any]) -> str:
        settings = (f"{self.group}.{key}={override_value(value)}" for key, value in keys.items())
        return " ".join(map(shlex.quote, settings))


def _keywords(keys: dict[str, Any]) -> str:
    return ", ".join(f"{key}={value!r}" for key, value in keys.items())


def suggestion(name: str, known: Iterable[str]) -> str:
    """The sentence that follows an unknown name: the nearest known one, or all of them."""
    choices = sorted(known)
    nearest = get_close_matches(name.lower(), choices, n=1)
    return f"Did you mean '{nearest[0]}'?" if nearest else f"Choose from: {', '.join(choices)}."


def is_absent(error: Exception | None) -> bool:
    """Whether the error only says that nobody has put the data here, so that nothing failed."""
    return isinstance(error, DataUnavailableError) and not isinstance(error, DownloadError)
