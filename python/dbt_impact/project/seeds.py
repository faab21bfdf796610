"""Writes a seed's file, and reads from one what the manifest does not hold."""

from __future__ import annotations

import csv
import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from dbt_impact.errors import UserError
from dbt_impact.project.artifacts import Asset


def seed_header(asset: Asset, project_dir: Path) -> list[str] | None:
    """The columns of a seed that is not built yet."""
    for path in _places(asset, project_dir):
        with (
            suppress(OSError, UnicodeError, csv.Error),
            path.open(encoding="utf-8-sig", newline="") as file,
        ):
            return next(csv.reader(file, delimiter=asset.config.get("delimiter") or ","), None)
    return None


def is_large_seed(asset: Asset) -> bool:
    """dbt keeps no checksum of a seed above 1 MB, and so cannot tell when it changes."""
    return (asset.node.get("checksum") or {}).get("name") == "path"


def seed_digest(asset: Asset, project_dir: Path) -> str | None:
    """Line ends are left out, since git changes them from one machine to the next."""
    for path in _places(asset, project_dir):
        with suppress(OSError), path.open("rb") as file:
            digest = hashlib.sha256()
            for line in file:
                digest.update(line.rstrip(b"\r\n") + b"\n")
            return f"sha256:{digest.hexdigest()}"
    return None


def write_csv(path: Path, rows: Iterable[Iterable[object]], delimiter: str) -> None:
    """Replace a seed in one step, so that a failure leaves the previous one as it was."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file, delimiter=delimiter, lineterminator="\n").writerows(rows)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise UserError(
            f"cannot write {path} ({error.strerror}); choose another --output"
        ) from None


def _places(asset: Asset, project_dir: Path) -> Iterator[Path]:
    relative = asset.node.get("original_file_path") or ""
    if asset.node.get("root_path"):
        yield Path(asset.node["root_path"], relative)
    yield project_dir / "dbt_packages" / asset.node["package_name"] / relative
    yield project_dir / relative
