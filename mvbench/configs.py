"""The YAML files under conf/, read by name and without Hydra."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

from omegaconf import OmegaConf

from mvbench.errors import InputError, suggestion

Config = dict[str, Any]
GROUPS = ("method", "dataset", "experiment")

# A user's file with one of these names is taken in place of ours: we lack the authors' code of the
# first four, and users had files with the other names before mvbench did.
_MAY_BE_THE_USERS = (
    *("mvcagaf", "npgc", "lasd", "fmcnof"),
    *("gmc", "coreg", "fastmice", "opmc", "eomsc_ca", "mflvc", "gcfagg", "scmvc", "divide"),
    *("imvc_cbg", "fimvc_via", "daimc", "ee_imvc", "pimvc", "nemo"),
    *("landuse21", "movies", "wikipedia_test"),
)

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries these folders inside the package; a checkout has them beside it.
_INSTALLED = (_PACKAGE / "conf").is_dir()
CONF_DIR = _PACKAGE / "conf" if _INSTALLED else _PACKAGE.parent / "conf"
BUNDLED_DIR = _PACKAGE / "bundled" if _INSTALLED else _PACKAGE.parent / "datasets" / "bundled"
SHIPPED_DIR = _PACKAGE / "shipped" if _INSTALLED else _PACKAGE.parent / "results/reference/scores"


def config_files(group: str, user_dirs: Sequence[Path] = ()) -> dict[str, Path]:
    """The files of one group (method, dataset, experiment) by name, ours and the user's."""
    files: dict[str, Path] = {}
    for folder in (CONF_DIR, *user_dirs):
        for path in sorted((folder / group).glob("[!.]*.yaml")):
            if path.stem in _MAY_BE_THE_USERS:
                files[path.stem] = path
            first = files.setdefault(path.stem, path)
            if first != path and first.read_bytes() != path.read_bytes():
                raise InputError(f"{path} has the name of a built-in {group}. Rename it.")
    return files


def read_config(group: str, name: str, user_dirs: Sequence[Path] = ()) -> Config:
    """One file of a group, as dicts and lists."""
    files = config_files(group, user_dirs)
    if name not in files:
        raise InputError(f"There is no {group} '{name}'. {suggestion(name, files)}")
    return read_yaml(files[name])


def read_yaml(path: Path) -> Config:
    return as_containers(OmegaConf.load(path))


def as_containers(config: Any) -> Config:
    """An OmegaConf config as dicts and lists, without the keys that are Hydra's own."""
    keys = [key for key in config if key not in ("hydra", "defaults")]
    return cast(Config, OmegaConf.to_container(OmegaConf.masked_copy(config, keys), resolve=True))
