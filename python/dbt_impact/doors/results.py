"""The types of the tools' results. docs/integrations.md points to the schemas of whole answers."""

from __future__ import annotations

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field


class _Open(BaseModel):
    model_config = ConfigDict(extra="allow")


class Gap(_Open):
    gap_type: str
    detail: str
    hides: Literal["nothing", "readers", "lineage"]


class Asset(_Open):
    asset_id: str
    name: str


class Hit(Asset):
    audience: str
    effects: list[str] = Field(description="`unknown` counts as affected")
    hops: int
    owner: str | None = None
    columns: list[str] = []


class Step(Asset):
    column: str
    expression: str | None = None
    file: str | None = None
    line: int | None = None


class Answer(_Open):
    complete: bool = Field(description="If false, an asset may be missing: report the gaps")
    gaps: list[Gap]
    warnings: list[str]
    refreshed_at: str
    omitted: dict[str, int] = Field({}, description="How many items each list has left out")


class Impact(Answer):
    affected: list[Hit] = Field(description="The most sensitive audience first")
    broken: list[Asset] = Field([], description="What names a column that would be gone")


class Trace(Answer):
    upstream: list[Hit]


class Explanation(Answer):
    to: dict[str, str] = Field(description="Its state is affected, unaffected or not_connected")
    steps: list[Step]
    cleared_by: list[Asset]


class Matches(Answer):
    matches: list[Asset]
    total: int


class Readers(Answer):
    readers: list[dict[str, Any]]


class Statuses(Answer):
    incidents: list[dict[str, Any]]
    assets: list[Asset] = Field(description="Those on hold or with a banner")


class Review(Impact):
    changes: list[Asset]


RESULTS: dict[str, type[Answer]] = {
    "impact": Impact,
    "impact_trace": Trace,
    "impact_search": Matches,
    "impact_sweep": Readers,
    "impact_status": Statuses,
    "impact_incident": Impact,
    "impact_resolve": Statuses,
}
