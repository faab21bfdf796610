"""Runs dbt on temporary copies of the example projects."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from pathlib import Path

REPOSITORY = Path(__file__).parents[2]
DBT = shutil.which("dbt", path=Path(sys.executable).parent) or "dbt"

_BUILT = ("target", "logs", "dbt_packages", "package-lock.yml", "*.duckdb*")


def copy_example(name: str, folder: Path) -> Path:
    """A copy of the example that does not install the package."""
    ignore = shutil.ignore_patterns("packages.yml", *_BUILT)
    return shutil.copytree(REPOSITORY / "integration_tests" / name, folder / name, ignore=ignore)


def install_package(project: Path) -> None:
    """Do what `dbt deps` does for a local package, without the cost of starting dbt."""
    (project / "dbt_packages").mkdir()
    (project / "dbt_packages/dbt_impact").symlink_to(REPOSITORY)


def dbt(project: Path, *arguments: str) -> None:
    environment = {key: value for key, value in os.environ.items() if not key.startswith("DBT_")}
    result = subprocess.run(
        [DBT, *arguments],
        cwd=project,
        env=environment | {"DO_NOT_TRACK": "1"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 0, result.stdout + result.stderr
