"""What a comparison finds."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from dbt_impact.project.artifacts import Asset, Json, Project
from dbt_impact.sql.relation import Premise

#: The changes after which a column or a table is no longer there under its old name.
GONE = ("removed", "renamed")


class Finding(NamedTuple):
    """A change to one column of a table or, without a column, to the table."""

    change: str
    column: str | None = None
    new_name: str | None = None
    line: int | None = None
    detail: str | None = None


class Failure(NamedTuple):
    """Why a node would not build."""

    reason: str
    line: int | None = None
    column: str | None = None


@dataclass
class Verdict:
    """On one node. It goes by production's id and name, if it has those."""

    asset_id: str
    name: str
    resource_type: str
    file: str | None
    #: Its id in the branch, or None if it is removed.
    new_id: str | None
    findings: list[Finding] = field(default_factory=list)
    failure: Failure | None = None
    #: False if its own SQL and config are as they were, and only a parent's columns are not.
    is_edited: bool = True
    #: Whether its old table is left behind, so that whoever reads that by name must be changed.
    leaves_table: bool = False
    #: Whether a var could change it in a way that the compiled SQL does not show.
    hides_vars: bool = False
    #: For a large seed, the digest of its file, which only the registry can compare.
    file_digest: str | None = None
    #: Whether it must be built again although none of its data changes.
    needs_build: bool = False
    #: The declared keys without which its rows would not be known to stay.
    premises: set[Premise] = field(default_factory=set)

    def add(self, finding: Finding) -> None:
        if all(each[:2] != finding[:2] for each in self.findings):
            self.findings.append(finding)

    @property
    def changes_data(self) -> bool:
        """Whether anything changes that production already has."""
        return bool(self.failure) or any(each.change != "added" for each in self.findings)


def verdict_on(asset: Asset, new_id: str | None, project: Project) -> Verdict:
    file = file_of(asset.node, project)
    return Verdict(asset.id, asset.name, asset.node["resource_type"], file, new_id)


def file_of(node: Json, project: Project) -> str | None:
    path, package = node.get("original_file_path"), node.get("package_name")
    folder = "" if package == project.name else f"dbt_packages/{package}/"
    return folder + path.replace("\\", "/") if path else None
