"""The built-in experiments whose results are shipped, and the terms for joining the leaderboard."""

from collections.abc import Collection
from dataclasses import replace

from mvbench.configs import Config, read_config
from mvbench.data.locating import as_list
from mvbench.errors import InputError
from mvbench.plan.corruptions import rounded_rate
from mvbench.plan.experiments import Experiment, Narrowing
from mvbench.plan.jobs import MAIN, Job
from mvbench.plan.planner import Plan
from mvbench.plan.settings import SETTING_NAMES, Settings
from mvbench.text import listing, value_text

LEADERBOARD, MISSING_VIEWS = "leaderboard", "missing_views"
SHIPPED_EXPERIMENTS = ("fdagf", "osaa", LEADERBOARD)
# The settings that decide what a method is given. The others only say how and where it runs.
_PROTOCOL_SETTINGS = (
    *("protocol", "seeds", "repeats", "scale", "kmeans", "seed", "shuffle", "n_clusters"),
    *("missing", "mask", "robustness", "noise_levels"),
)


def built_in_experiment(name: str) -> tuple[Experiment, Settings]:
    config = read_config("experiment", name)
    stated = {key: value for key, value in config.items() if key in SETTING_NAMES}
    return Experiment.from_config(config["experiment"]), Settings.of({"protocol": "fair"} | stated)


def experiment_plan(name: str, at_hand: Collection[str]) -> Plan:
    """The whole experiment, on a machine that has the data sets with these names."""
    experiment, settings = built_in_experiment(name)
    jobs = experiment.jobs(settings, Narrowing(), has_data=lambda job: job.dataset_name in at_hand)
    return Plan(jobs, settings, experiment)


def leaderboard_settings(given: Config) -> Settings:
    """The leaderboard's settings, with those of the user's that change no score."""
    experiment, usual = built_in_experiment(LEADERBOARD)
    unset = [name for name in _PROTOCOL_SETTINGS if given.get(name) is None]
    settings = usual.changed({name: given[name] for name in given if name not in unset})
    for name in _PROTOCOL_SETTINGS:
        theirs, ours = getattr(settings, name), getattr(usual, name)
        if theirs != ours:
            raise InputError(
                f"reference=True runs under the leaderboard's protocol, which has "
                f"{name}={value_text(ours)} and not {value_text(theirs)}. Leave out {name}, or "
                "name the baselines in place of reference=True, so that they run too."
            )
    study = next(study for study in experiment.studies if study.name == MISSING_VIEWS)
    shipped_rates = study.settings["missing_rates"]
    for rate in as_list(settings.missing_rates):
        if rounded_rate(rate) not in shipped_rates:
            raise InputError(
                f"The leaderboard has the missing rates {listing(shipped_rates)}, and not {rate:g}."
            )
    return settings


def leaderboard_jobs(settings: Settings, shipped_data: Collection[str]) -> dict[str, list[Job]]:
    """By the name of their data, the jobs that a comparison with these settings stands beside."""
    rates = set(map(rounded_rate, as_list(settings.missing_rates)))
    jobs: dict[str, list[Job]] = {}
    for job in experiment_plan(LEADERBOARD, shipped_data).jobs:
        if job.study == (MISSING_VIEWS if rates else MAIN) and job.dataset_name in shipped_data:
            corruptions = tuple(one for one in job.corruptions if one[1] in rates)
            own = replace(job, study=MAIN, corruptions=corruptions, stands_for=None)
            jobs.setdefault(job.dataset_name, []).append(own)
    return jobs
