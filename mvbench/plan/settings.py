"""The settings of a run, which the command and `compare` share."""

import os
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any, cast, get_args

import numpy as np

from mvbench.configs import CONF_DIR, Config, read_yaml
from mvbench.data.locating import as_list
from mvbench.errors import InputError, suggestion
from mvbench.numerics.devices import DEVICES
from mvbench.rules import (
    AUTO,
    INITS,
    SCALES,
    Constraint,
    check,
    integer,
    number,
    one_of,
    optional,
    or_auto,
)

# In the setting `scale`, this stands for the scaling that each method has by default.
OWN_SCALE = "own"
# With time_limit=auto a fit has so many seconds, and more in proportion above so many samples.
AUTO_SECONDS, AUTO_SAMPLES = 600, 10_000
# A deep method has this many times as long, since it needs that on one core of a CPU.
DEEP_TIME_FACTOR = 20
_SCALE_NAMES = (OWN_SCALE, "none", *filter(None, SCALES))
_FLAG = Constraint("true or false", lambda value: isinstance(value, bool))
_TEXT = Constraint("a name", lambda value: isinstance(value, str))
# YAML reads 2024_01 as a number, so a number may not be the name that was typed.
_FOLDER = Constraint(
    "a folder's name (in YAML, put one that looks like a number in quotes)",
    lambda value: isinstance(value, str | os.PathLike),
)
_SCALE = Constraint(
    f"one of {', '.join(_SCALE_NAMES)}, or a list of them",
    lambda value: bool(as_list(value)) and all(name in _SCALE_NAMES for name in as_list(value)),
)
_SEED = Constraint("an integer from 0 to 2**31", lambda v: integer(0).holds(v) and v <= 2**31)
_DEVICE = Constraint("cpu or cuda", lambda value: value in DEVICES)
_RATES = Constraint(
    "numbers from 0 to 1", lambda value: all(map(number(0, 1).holds, as_list(value)))
)
_LEVELS = Constraint(
    "numbers above 0", lambda value: all(map(number(0, above=True).holds, as_list(value)))
)
_MASK = Constraint(
    "samples, views or cells, a path with {rate} in it, or a dict of masks by their rates",
    lambda value: (
        isinstance(value, str | os.PathLike)
        or (isinstance(value, dict) and _RATES.holds(list(value)))
    ),
)
_PAIR = Constraint("one or two parameter names", lambda value: 1 <= len(as_list(value)) <= 2)
_KMEANS = {"init": optional(one_of(INITS)), "n_init": optional(integer(1))}
_KMEANS_KEYS = Constraint(
    "set through kmeans.init and kmeans.n_init",
    lambda value: isinstance(value, dict) and value.keys() <= _KMEANS.keys(),
)


@dataclass(frozen=True)
class Settings:
    """conf/config.yaml holds the defaults, and docs/running.md says what each one means."""

    protocol: Annotated[str | None, optional(one_of(("fair", "own")))]
    seeds: Annotated[int | None, optional(integer(1))]
    repeats: Annotated[int | None, optional(integer(1))]
    scale: Annotated[str | list[str] | None, optional(_SCALE)]
    kmeans: Annotated[dict[str, Any], _KMEANS_KEYS]
    seed: Annotated[int, _SEED]
    shuffle: Annotated[bool, _FLAG]
    n_clusters: Annotated[int | str | None, optional(or_auto(integer(1)))]
    missing: Annotated[str | None, optional(one_of(("drop", "mean")))]
    missing_rates: Annotated[float | list[float] | None, optional(_RATES)]
    mask: Annotated[Any, _MASK]
    robustness: Annotated[bool, _FLAG]
    noise_levels: Annotated[float | list[float] | None, optional(_LEVELS)]
    device: Annotated[str, _DEVICE]
    results_dir: Annotated[Path, _FOLDER]
    data_dir: Annotated[Path, _FOLDER]
    time_limit: Annotated[float | str | None, optional(or_auto(number(0, above=True)))]
    memory_limit: Annotated[float | None, optional(number(0, above=True))]
    workers: Annotated[int | None, optional(integer(1))]
    in_process: Annotated[bool, _FLAG]
    focus: Annotated[str | None, optional(_TEXT)]
    sensitivity: Annotated[str | list[str] | None, optional(_PAIR)]
    percent: Annotated[bool, _FLAG]
    reference: Annotated[bool, _FLAG]

    def __post_init__(self) -> None:
        for setting in fields(self):
            check(setting.name, getattr(self, setting.name), get_args(setting.type)[1])
        for key, value in self.kmeans.items():
            check(f"kmeans.{key}", value, _KMEANS[key])
        for name in ("results_dir", "data_dir"):
            object.__setattr__(self, name, Path(getattr(self, name)).expanduser())

    @classmethod
    def of(cls, given: Config) -> "Settings":
        """The defaults, with the given values in their place."""
        defaults = read_yaml(CONF_DIR / "config.yaml")
        return cls(**{name: defaults[name] for name in SETTING_NAMES}).changed(given)

    def time_limit_for(self, n_samples: int, is_deep: bool = False) -> float | None:
        if self.time_limit == AUTO:
            seconds = AUTO_SECONDS * DEEP_TIME_FACTOR if is_deep else AUTO_SECONDS
            return round(seconds * max(n_samples / AUTO_SAMPLES, 1))
        return cast(float | None, self.time_limit)

    def changed(self, given: Config) -> "Settings":
        check_keys("setting", given, SETTING_NAMES)
        return Settings(**vars(self) | {key: _plain(value) for key, value in given.items()})


SETTING_NAMES = [setting.name for setting in fields(Settings)]


def check_keys(kind: str, given: Any, known: Any) -> None:
    for key in given:
        if key not in known:
            raise InputError(f"There is no {kind} '{key}'. {suggestion(str(key), map(str, known))}")


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray) else python_value(value)


def python_value(value: Any) -> Any:
    """A NumPy scalar as Python's own, which JSON can hold. Any other value stays as it is."""
    return value.item() if isinstance(value, np.generic) else value
