"""Adds the elements of a LookML dashboard to its report."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from dbt_impact.bi.content import Report
from dbt_impact.bi.looker.explores import Explore, Needs
from dbt_impact.bi.looker.formulas import REFERENCE
from dbt_impact.bi.looker.models import Model
from dbt_impact.bi.looker.syntax import titled
from dbt_impact.bi.uses import blind, computed, filtering

Settings = dict[str, Any]

#: Looker's models of its own activity, which read its own database.
_OWN_MODELS = {"system__activity", "i__looker"}
_WITHOUT_QUERY = {"text", "button", "image", "filter"}
_SHOWN = ("fields", "dimensions", "measures", "pivots", "fill_fields", "subtotals")
_DYNAMIC_KINDS = ("dimension", "measure", "table_calculation")


class Tiles:
    def __init__(self, report: Report, models: list[Model], including: list[Model]) -> None:
        self._report = report
        self._models = models
        self._including = including
        #: The fields to which each of the dashboard's filters is wired.
        self._wired: dict[str, set[str]] = {}

    def add_element(self, element: Settings) -> None:
        tile = str(element.get("title") or element.get("name") or "")
        listens = as_list(element.get("listen"))
        if merged := as_list(element.get("merged_queries")):
            # `listen` then has one entry for each query. The rest works on their merged result.
            for query, listen in zip(merged, listens + [None] * len(merged), strict=False):
                query = {"model": element.get("model")} | query
                self._add_query(tile, query, [listen, query.get("listen")])
        elif element.get("explore"):
            self._add_query(tile, element, listens)
        elif not _is_without_query(element):
            self._report.add(tile, "", blind("a tile does not say which explore it reads"))

    def add_filter(self, settings: Settings) -> None:
        """A filter may offer the values of another field than those that it filters."""
        name, field = str(settings.get("name")), settings.get("field")
        if field and settings.get("explore") and field not in self._wired.get(name, {field}):
            query = {key: settings.get(key) for key in ("model", "explore")}
            tile = f"{settings.get('title') or name} (filter)"
            self._add_query(tile, query | {"filters": {field: ""}}, [])

    def _add_query(self, tile: str, settings: Settings, listens: list[Any]) -> None:
        wired = [
            (str(name), str(field)) for each in listens for name, field in (each or {}).items()
        ]
        for name, field in wired:
            self._wired.setdefault(name, set()).add(field)
        model, name = str(settings.get("model") or ""), str(settings.get("explore"))
        if model in _OWN_MODELS:
            return
        named = [each for each in self._models if each.name.lower() == model.lower()]
        models = named if model else self._including or self._models
        explores = [explore for each in models if (explore := each.explore(name))]
        for explore in explores:
            self._add_fields(tile, explore, settings, [field for _, field in wired])
        if not explores:
            missing = f"explore {name}" if models or not model else f"model {model}"
            self._report.add(tile, "", blind(f"the {missing} is not among the files"))

    def _add_fields(
        self, tile: str, explore: Explore, settings: Settings, wired: list[str]
    ) -> None:
        dynamic = _dynamic_fields(settings)
        shown = [str(name) for key in _SHOWN for name in as_list(settings.get(key))]
        choosing = [*_filtered(settings), *wired]
        # Looker passes over a sort, or a custom field that nothing uses, if its field is gone.
        sorts = (str(each).partition(" ")[0] for each in as_list(settings.get("sorts")))
        choosing += [name for name in sorts if name in dynamic or explore.find(name)]
        unused = [name for name in dynamic if name not in shown + choosing]

        query = explore.query()
        found = []
        for names, is_filter in ((shown + unused, False), (choosing, True)):
            for name in dict.fromkeys(names):
                if name in dynamic:
                    needs = _dynamic(name, dynamic, explore, name not in unused, set())
                else:
                    needs = explore.referenced(name) if is_filter else explore.shown(name)
                query.include(needs)
                found.append((_label(name, dynamic, explore), needs, is_filter))
        for label, needs, is_filter in found:
            uses = needs.uses | computed(query.keys(needs.aggregates))
            self._report.add(tile, label, filtering(uses) if is_filter else uses)
        self._report.add(tile, "", query.rows())


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _is_without_query(element: Settings) -> bool:
    is_text = "type" not in element and bool(element.keys() & {"body_text", "title_text"})
    return (is_text or element.get("type") in _WITHOUT_QUERY) and not element.get("fields")


def _filtered(settings: Settings) -> Iterator[str]:
    yield from (str(name) for each in as_list(settings.get("filters")) for name in each)
    yield from REFERENCE.findall(str(settings.get("filter_expression") or ""))


def _dynamic_fields(settings: Settings) -> dict[str, list[Settings]]:
    """The tile's custom fields and table calculations, by name."""
    listed = settings.get("dynamic_fields") or []
    found: dict[str, list[Settings]] = {}
    for each in json.loads(listed) if isinstance(listed, str) else listed:
        names = (each[kind] for kind in (*_DYNAMIC_KINDS, "label") if each.get(kind))
        found.setdefault(str(next(names, "Custom field")), []).append(each)
    return found


def _dynamic(
    name: str, dynamic: dict[str, list[Settings]], explore: Explore, is_used: bool, seen: set[str]
) -> Needs:
    needs = Needs()
    seen.add(name)
    for settings in dynamic[name]:
        texts = (each for each in settings.values() if isinstance(each, str))
        inputs = [name for text in texts for name in REFERENCE.findall(text)]
        inputs += map(str, as_list(settings.get("based_on")))
        # A group or a bin has its field first among its arguments, and then its values.
        arguments = [each for each in as_list(settings.get("args")) if isinstance(each, str)]
        inputs += [e for e in arguments[:1] if e in dynamic or re.fullmatch(r"\w+\.\w+", e)]
        for each in (*inputs, *_filtered(settings)):
            if each in dynamic:
                inner = Needs() if each in seen else _dynamic(each, dynamic, explore, is_used, seen)
            else:
                inner = explore.referenced(each) if is_used or explore.find(each) else Needs()
            needs.add(inner, as_filter=each not in inputs)
        if settings.get("based_on"):
            needs.aggregates |= {(alias, str(settings.get("type"))) for alias in needs.views}
    return needs


def _label(name: str, dynamic: dict[str, list[Settings]], explore: Explore) -> str:
    if name in dynamic:
        return str(dynamic[name][0].get("label") or titled(name))
    found, own = explore.find(name), name.rpartition(".")[2]
    return explore.view(found[0]).label(own) if found else titled(own)
