"""An earlier release of the package, taken from the repository's history."""

from __future__ import annotations

import io
import subprocess
import zipfile
from pathlib import Path

from harness.project import PACKAGE, Project

FIRST_RELEASE = "0d8d838aa2408e13dd1222221852540467762f29"


def unpack(commit: str, folder: Path) -> Path:
    command = ["git", "-C", str(PACKAGE), "archive", "--format", "zip", commit]
    archive = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    zipfile.ZipFile(io.BytesIO(archive)).extractall(folder)
    return folder


def install(project: Project, package: Path) -> Project:
    """Put another copy of the package in the project's dbt_packages, as `dbt deps` would."""
    link = project.root / "dbt_packages" / "dbt_impact"
    link.unlink()
    link.symlink_to(package)
    return project
