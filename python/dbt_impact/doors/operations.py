"""The operations that have a command and a tool, with their arguments."""

from __future__ import annotations

from typing import NamedTuple


class Argument(NamedTuple):
    name: str
    help: str
    #: `list` is text that may be given several times.
    type: type = str
    is_required: bool = False


class Operation(NamedTuple):
    name: str
    command: str
    help: str
    #: On the command line, the first needs no flag.
    arguments: tuple[Argument, ...] = ()
    has_pictures: bool = False
    writes: bool = False


_TABLE = Argument("table", "any name of a table or asset, or TABLE.COLUMN")
_ONE_TABLE = _TABLE._replace(is_required=True)
_COLUMN = Argument("column", "a column; without one, the whole table", list)
_TERM = Argument("term", "a glossary term, in place of a table")
_CHANGE = Argument("change", "values or drop (default: drop for a column that is gone)")
_SINCE = Argument("since", "when the data went bad: a date, a date and time, or a time ago (3h)")
_MAX_HOPS = Argument("max_hops", "show only the assets that are this near", int)
_TO = Argument("to", "an asset, to show the way there or what cleared it")
_DETAIL = Argument("detail", "short (the default) or full")
_ASSET = Argument("asset", "one asset")
_INCIDENT = Argument("incident_id", "an incident's id")
_REMARK = Argument("remark", "a line for the incident's timeline")
_BY = Argument("by", "who does this, for the timeline (default: the login)")

OPERATIONS = (
    Operation(
        "impact",
        "ask",
        "Say who is hit if a table or column is wrong or changes.",
        (
            *(_TABLE, _COLUMN, _TERM, _CHANGE, _SINCE, _MAX_HOPS, _TO, _DETAIL),
            Argument("fail_on", "fail if this audience, or a higher one, is affected"),
        ),
        has_pictures=True,
    ),
    Operation(
        "impact_trace",
        "trace",
        "Say what a table, column or dashboard is made from.",
        (
            *(_TABLE, _COLUMN, _TERM, _MAX_HOPS, _TO, _DETAIL),
            Argument("check", "count the rows and nulls of its ancestors, and name suspects", bool),
        ),
        has_pictures=True,
    ),
    Operation(
        "impact_search",
        "search",
        "Find assets and columns by name.",
        (Argument("text", "words that the name holds", is_required=True),),
    ),
    Operation(
        "impact_sweep",
        "sweep",
        "Say who reads a table, by the query history.",
        (_ONE_TABLE, _COLUMN, Argument("days", "how far back to look (default: 30)", int)),
    ),
    Operation(
        "impact_incident",
        "incident",
        "Write the note for an incident, open it, or show or update one.",
        (
            _TABLE._replace(help="the table that broke, or TABLE.COLUMN, or an incident's id"),
            *(_COLUMN, _SINCE, _CHANGE),
            Argument("reason", "what happened; banners show it"),
            Argument("changed_by", "who made the change"),
            Argument("open", "record the incident, and hold or banner what it hit", bool),
            Argument("separate", "open another, although one is open on the column", bool),
            _INCIDENT._replace(help="an incident to show or update, in place of a table"),
            Argument("fixed_at", "when the broken table was fixed, or none to say that it is not"),
            Argument("owner", "a person's name or address, to show only their part"),
            *(_REMARK, _BY, _DETAIL),
        ),
        has_pictures=True,
        writes=True,
    ),
    Operation(
        "impact_resolve",
        "resolve",
        "Close an incident, or release one asset from it.",
        (
            *(_INCIDENT._replace(is_required=True), _ASSET, _REMARK, _BY),
            Argument("force", "release even a held asset that is known to be still bad", bool),
        ),
        writes=True,
    ),
    Operation("impact_status", "status", "List the open incidents, holds and banners.", (_ASSET,)),
    Operation(
        "impact_guard",
        "guard",
        "Fail while an asset is on hold.",
        (_ASSET._replace(is_required=True),),
    ),
    Operation(
        "impact_alerts", "alerts", "Group the open alerts by their causes.", has_pictures=True
    ),
    Operation("impact_coverage", "coverage", "Say how much the registry knows, and list its gaps."),
    Operation(
        "impact_retirement_plan",
        "retirement-plan",
        "Say which step of retiring a table is next, and what blocks it.",
        (Argument("table", "a table or other asset", is_required=True),),
    ),
)
