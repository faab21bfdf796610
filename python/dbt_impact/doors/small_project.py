"""The dbt project in which the operations run: the package's macros, and no model of the user's."""

from __future__ import annotations

import hashlib
import re
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from platformdirs import user_cache_path

from dbt_impact.errors import UserError
from dbt_impact.project.artifacts import PACKAGE

# A wheel holds the package's files. In a checkout they are two folders up.
_HOME = Path(__file__).parents[1]
PACKAGE_DIR = _HOME / "package" if (_HOME / "package").is_dir() else _HOME.parents[1]


def small_project(profile: str, variables: Mapping[str, Any], quoting: Any) -> Path:
    """Its folder. It is kept, since dbt starts twice as fast in a project that it has parsed."""
    settings: dict[str, Any] = {
        "name": PACKAGE,
        "profile": profile,
        "config-version": 2,
        "seed-paths": [],
        "quoting": quoting or {},
        "flags": {"send_anonymous_usage_stats": False},
        "vars": _settings_among(variables) | {"impact_without_project": True},
    }
    files = {
        "dbt_project.yml": yaml.safe_dump(settings).encode(),
        # The macros find this target's registry by where this model would be built.
        "models/impact_refresh.sql": b"{{ config(schema='impact') }} select 1",
    }
    for path in sorted([*PACKAGE_DIR.glob("macros/**/*.sql"), *PACKAGE_DIR.glob("seeds/*.csv")]):
        files[path.relative_to(PACKAGE_DIR).as_posix()] = path.read_bytes()
    digest = hashlib.sha256(b"\0".join(files.values())).hexdigest()[:20]
    cache = user_cache_path("dbt-impact")
    try:
        return _written(cache / digest, files)
    except OSError as error:
        raise UserError(
            f"cannot write to {cache} ({error.strerror}); set XDG_CACHE_HOME to another folder"
        ) from None


def _settings_among(variables: Mapping[str, Any]) -> dict[str, Any]:
    """The package's vars, and those that their Jinja names. The registry knows its own inputs."""
    own = {
        name: value
        for name, value in variables.items()
        if str(name).startswith("impact_") and not name.endswith("_input")
    }
    named = re.findall(r"""var\(\s*\\?['"](\w+)""", str(list(own.values())))
    return own | {name: variables[name] for name in named if name in variables}


def _written(folder: Path, files: Mapping[str, bytes]) -> Path:
    """A folder appears whole, so two commands can start at once."""
    if not folder.is_dir():
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(dir=folder.parent))
        for name, content in files.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(content)
        try:
            draft.rename(folder)
        except OSError:
            shutil.rmtree(draft)
    return folder.resolve(strict=True)
