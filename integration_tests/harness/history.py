"""A query history in the table main.query_log, which a project reads as the source logs."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import astuple, dataclass, fields

from harness.project import Project

HISTORY_TABLES = (
    *("impact_table_reads", "impact_column_reads", "impact_opaque_queries"),
    *("impact_first_mentions", "impact_build_reads", "impact_recorded_lineage"),
    *("impact_log_days", "impact_log_holes", "impact_searched_tables", "impact_log_progress"),
)


@dataclass(frozen=True)
class Query:
    started_at: str | None
    user_name: str | None
    query_text: str | None
    user_type: str | None = None
    role_name: str | None = None
    client: str | None = None
    status: str | None = None
    query_id: str | None = None


def use_history(project: Project, now: str) -> Project:
    """Point the project at the log, on a day when both inventories are confirmed."""
    source = {"name": "logs", "schema": "main", "tables": [{"name": "query_log"}]}
    project.write({"models/logs.yml": {"version": 2, "sources": [source]}})
    settings = {
        "impact_history_input": "logs.query_log",
        "impact_as_of": now,
        "impact_inventories": {"exports": now[:10], "bi": now[:10]},
    }
    return project.configure(vars=settings)


def load_history(project: Project, queries: Iterable[Query]) -> None:
    """Make these queries all that the log holds."""
    columns = ", ".join(f"{field.name} text" for field in fields(Query))
    project.sql(f"create table if not exists main.query_log ({columns}); truncate main.query_log")
    rows = [f"({', '.join(map(_literal, astuple(query)))})" for query in queries]
    if rows:
        project.sql(f"insert into main.query_log values {', '.join(rows)}")


def _literal(text: str | None) -> str:
    return "null" if text is None else "'" + text.replace("'", "''") + "'"
