"""Reads the two forms of Metabase's query language, MBQL 4 and MBQL 5, as one.

MBQL 4 nests each stage in the next and puts a clause's options last: `["field", 7, {...}]`.
MBQL 5 lists the stages and puts the options first: `["field", {...}, 7]`.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from dbt_impact.bi.metabase.server import Json

#: The operators that use nothing but their arguments.
OPERATORS = frozenset(
    """
    and or not = != < <= > >= between inside in not-in is-null not-null is-empty not-empty
    starts-with ends-with contains does-not-contain time-interval relative-time-interval during
    + - * / abs ceil floor round power sqrt exp log case if coalesce value asc desc dimension
    concat substring replace regex-match-first split-part length trim ltrim rtrim upper lower
    host domain subdomain path text integer float date datetime collate
    now today interval absolute-datetime relative-datetime time convert-timezone temporal-extract
    datetime-add datetime-subtract datetime-diff get-year get-quarter get-month get-week get-day
    get-day-of-week get-hour get-minute get-second month-name quarter-name day-name
    count cum-count count-where distinct distinct-where sum cum-sum sum-where avg min max median
    percentile share stddev var offset aggregation-options
    """.split()  # noqa: SIM905
)
#: The result column of each aggregation that has had the same name in every version.
AGGREGATION_NAMES = {
    **{name: name for name in ("count", "sum", "avg", "min", "max", "median", "stddev")},
    **{"distinct": "count", "cum-count": "count", "cum-sum": "sum"},
}
_STAGE_KEYS = frozenset(
    """
    source-table source-card source-query source-metadata joins expressions fields filter filters
    aggregation breakout order-by limit page pivot aggregation-idents breakout-idents
    expression-idents
    """.split()  # noqa: SIM905
)


class Clause(NamedTuple):
    operator: str
    options: Json
    arguments: list[Any]

    @classmethod
    def of(cls, raw: Any) -> Clause:
        """A literal, or a list of clauses such as a branch of `case`, has no operator."""
        if not isinstance(raw, list):
            return cls("", {}, [])
        if not raw or not isinstance(raw[0], str):
            return cls("", {}, raw)
        options = {k: v for each in raw[1:] if isinstance(each, dict) for k, v in each.items()}
        return cls(raw[0], options, [each for each in raw[1:] if not isinstance(each, dict)])


def stages_of(query: Json) -> list[Json]:
    """The stages of a whole query or a segment's definition, innermost first."""
    if "stages" in query:
        return list(query["stages"])
    if query.get("type") == "native":
        return [{**query["native"], "native": query["native"].get("query")}]
    if query.get("type") == "query":
        return stages_of(query["query"])
    return [*(stages_of(query["source-query"]) if "source-query" in query else []), query]


def stages_of_join(join: Json) -> list[Json]:
    sources = ("stages", "source-table", "source-query")
    return stages_of({key: join[key] for key in sources if key in join})


def filters_of(stage: Json) -> list[Any]:
    return [stage.get("filter"), *(stage.get("filters") or [])]


def expressions_of(stage: Json) -> dict[str, Any]:
    found = stage.get("expressions") or {}
    if isinstance(found, dict):
        return found
    return {Clause.of(each).options["lib/expression-name"]: each for each in found}


def source_card_of(stage: Json) -> int | None:
    table = stage.get("source-table")
    return int(table.removeprefix("card__")) if isinstance(table, str) else stage.get("source-card")


def tags_of(stage: Json) -> dict[str, Json]:
    tags = stage.get("template-tags") or {}  # A map until version 63, and a list since.
    return tags if isinstance(tags, dict) else {each["name"]: each for each in tags}


def strange_keys(stage: Json) -> list[str]:
    """The parts of a stage that are not known here. A key with `/` is Metabase's bookkeeping."""
    return [key for key in stage if key not in _STAGE_KEYS and "/" not in key]
