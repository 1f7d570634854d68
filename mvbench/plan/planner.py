"""From settings, methods and data sets to jobs, under one of the two protocols."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from mvbench.configs import Config
from mvbench.data.locating import as_list, check_dataset_keys, dataset_name
from mvbench.numerics.devices import CPU
from mvbench.plan.corruptions import with_missing_views
from mvbench.plan.facts import IN_MEMORY
from mvbench.plan.jobs import Job
from mvbench.plan.methods import Method, omits_values
from mvbench.plan.settings import OWN_SCALE, Settings

if TYPE_CHECKING:
    from mvbench.plan.experiments import Experiment

ABLATION = "ablation"
# The built-in methods with a parameter `device`. The others keep their results from the CPU.
ON_ANY_DEVICE = (
    "fdagf",
    "osaa",
    "view_kmeans",
    "concat_kmeans",
    "mflvc",
    "gcfagg",
    "scmvc",
    "divide",
)


class Protocol(NamedTuple):
    """What every method is given, wherever the user has not said otherwise."""

    seeds: int
    # Pairs of a number of samples and the most seeds that are run on larger data.
    seed_limits: tuple[tuple[int, int], ...]
    repeats: int
    scale: list[str]
    kmeans: dict[str, Any]


PROTOCOLS = {
    "own": Protocol(seeds=1, seed_limits=(), repeats=50, scale=[OWN_SCALE], kmeans={}),
    "fair": Protocol(
        seeds=5,
        seed_limits=((10_000, 3), (50_000, 2)),
        repeats=10,
        scale=[OWN_SCALE, "zscore", "unit", "balanced"],
        kmeans={"init": "k-means++", "n_init": 10},
    ),
}


@dataclass(frozen=True)
class Plan:
    jobs: list[Job]
    settings: Settings
    experiment: "Experiment | None" = None
    user_dirs: Sequence[Path] = ()  # the folders that hold the user's own configs


def make_job(settings: Settings, dataset: Config, method: Method, **fields: Any) -> Job:
    if not dataset.get(IN_MEMORY):
        check_dataset_keys(dataset)
    if settings.missing:
        dataset = dataset | {"missing": settings.missing}
    protocol = PROTOCOLS[settings.protocol or "own"]
    method = _with_shared_scalings(method, settings, protocol)
    method = _with_shared_kmeans(method, settings, protocol)
    # Imported results are what they are, whatever the seed.
    n_seeds = 1 if method.is_imported else settings.seeds or protocol.seeds
    may_use_device = method.is_outside or method.built_in in ON_ANY_DEVICE
    job = Job(
        dataset,
        method.on(dataset_name(dataset)),
        settings.n_clusters,
        settings.repeats or protocol.repeats,
        tuple(range(settings.seed, settings.seed + n_seeds)),
        settings.shuffle,
        seed_limits=() if settings.seeds else protocol.seed_limits,
        shortened=omits_values(method.grid, method.usual_grid),
        device=settings.device if may_use_device else CPU,
        is_fair=settings.protocol == "fair",
        **fields,
    )
    return with_missing_views(job, settings.missing_rates, settings.mask)


def _with_shared_kmeans(method: Method, settings: Settings, protocol: Protocol) -> Method:
    """The protocol leaves alone what the user has set for this method."""
    grid = dict(method.grid)
    for key in ("init", "n_init"):
        name, value = f"kmeans_{key}", settings.kmeans.get(key)
        if not value and name not in method.fixed:
            value = protocol.kmeans.get(key)
        # A config need not state the parameters that it leaves at the estimator's defaults.
        if value and (name in grid or name in method.built_in_grid):
            grid[name] = [value]
    return replace(method, grid=grid)


def _with_shared_scalings(method: Method, settings: Settings, protocol: Protocol) -> Method:
    name = method.scale_parameter
    is_fixed = name in method.fixed or "scale" in method.fixed
    wanted = as_list(settings.scale) or ([OWN_SCALE] if is_fixed else protocol.scale)
    if not method.has_scaling or wanted == [OWN_SCALE]:
        return method
    own = (method.built_in_grid | method.grid).get(name, [None])
    meanings = {OWN_SCALE: own, "none": [None]}
    values = [value for rule in wanted for value in meanings.get(rule, [rule])]
    others = {key: method.grid[key] for key in method.grid if key != name}
    # The scaling comes first, because every later stage depends on it.
    return replace(method, grid={name: list(dict.fromkeys(values))} | others)
