"""Reads row and column security, which Metabase's API calls sandboxes."""

from __future__ import annotations

from dbt_impact.bi.metabase.cards import Cards, Query
from dbt_impact.bi.metabase.server import Json, Missing
from dbt_impact.bi.uses import NOTHING, Uses, blind, filtering


def row_security(cards: Cards) -> dict[int, Uses]:
    """By table, what decides which rows and values a sandboxed group sees of it."""
    found: dict[int, Uses] = {}
    for sandbox in cards.server.sandboxes():
        try:
            uses = _deciding(cards, sandbox)
        except Missing as error:
            uses = blind(str(error))
        found[sandbox["table_id"]] = found.get(sandbox["table_id"], NOTHING) | uses
    return found


def _deciding(cards: Cards, sandbox: Json) -> Uses:
    table = cards.table(sandbox["table_id"])
    result = cards.source(sandbox["card_id"]) if sandbox.get("card_id") else table
    uses = result.rows
    for target in (sandbox.get("attribute_remappings") or {}).values():
        if column := cards.target(Query(result), target):
            uses |= filtering(column.uses)
    # The question stands in for the table, and may give a column other values, as a mask does.
    for column in result.columns:
        if _columns(column.uses) != _columns(table.named(column.name).uses):
            uses |= filtering(column.uses)
    return uses


def _columns(uses: Uses) -> set[str]:
    return {f"{each.source}.{each.column}".lower() for each in uses}
