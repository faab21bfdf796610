"""Makes a report of an explore. It stands for all that people build on it in the browser."""

from __future__ import annotations

from collections.abc import Iterator
from urllib.parse import quote

from dbt_impact.bi.looker.explores import Explore, Needs
from dbt_impact.bi.looker.syntax import titled
from dbt_impact.bi.uses import offered

#: An alias, and a field of its view or a member of one of its groups.
Name = tuple[str, str]


def add_explore(explore: Explore) -> None:
    model, block = explore.model, explore.block
    key = f"{model.name or model.file.name}.{block.name}"
    report = model.shared.content.report("explore", key, block.label() or titled(block.name))
    report.file, report.folder = block.file, model.name
    if model.shared.options.url and model.name:
        report.url = f"{model.shared.options.url}/explore/{quote(model.name)}/{block.name}"

    exposed: dict[str, list[str]] = {alias: [] for alias in explore.parts}
    for alias, name in sorted(_exposed(explore)):
        exposed[alias].append(name)
    everything = explore.query()
    everything.include(Needs(views={alias for alias, names in exposed.items() if names}))
    for alias, names in exposed.items():
        view = explore.view(alias)
        # A join that offers no field is made only for another, unless its fields are not known.
        if not names and alias != explore.base and not view.doubt:
            continue
        part = explore.parts[alias]
        own_label = view.block.label() if "from" not in part.values else ""
        tile = part.label("view_label") or own_label or titled(alias)
        query = explore.query()
        query.include(Needs(views={alias}))
        for name in names:
            needs = explore.shown(f"{alias}.{name}")
            uses = query.include(needs) | everything.keys(needs.aggregates)
            report.add(tile, view.label(name), offered(uses))
        report.add(tile, "", query.rows())


def _exposed(explore: Explore) -> set[Name]:
    found: set[Name] = set()
    for alias, part in explore.parts.items():
        is_narrowed = alias != explore.base and "fields" in part.lists
        found |= (
            _listed(explore, part.lists["fields"], alias) if is_narrowed else _all(explore, alias)
        )
    if "fields" in explore.block.lists:
        found &= _listed(explore, explore.block.lists["fields"], None)
    return found


def _listed(
    explore: Explore, entries: list[str], within: str | None, sets: tuple[Name, ...] = ()
) -> set[Name]:
    """The fields of a list such as `[ALL_FIELDS*, -users.email]`, in a view or in the explore."""
    is_all_but = entries and entries[0].startswith("-")
    found = _all(explore, within) if is_all_but else set()
    for entry in entries:
        if entry.startswith("-"):
            found -= set(_surely(explore, entry[1:], within, sets))
        else:
            found |= _perhaps(explore, entry, within, sets)
    return found


def _perhaps(explore: Explore, entry: str, within: str | None, sets: tuple[Name, ...]) -> set[Name]:
    """Every field that an entry may add."""
    if not entry.endswith("*"):
        found = explore.find(entry, within)
        return {found} if found else set()
    name, entries = _set(explore, entry, within)
    if entries is not None:
        return set() if name in sets else _listed(explore, entries, name[0], (*sets, name))
    if name[1].lower() in explore.parts:
        return _all(explore, name[1].lower())
    return _all(explore, name[0] if "." in entry and name[0] in explore.parts else within)


def _surely(
    explore: Explore, entry: str, within: str | None, sets: tuple[Name, ...]
) -> Iterator[Name]:
    """The fields that an entry removes whole. One timeframe leaves the rest of its group."""
    name, entries = _set(explore, entry, within)
    if not entry.endswith("*"):
        blocks = explore.view(name[0]).blocks.get(name[1], ()) if name[0] in explore.parts else ()
        if len(blocks) == 1:  # A group that shares its name with a dimension stays.
            yield name
    elif entries is None:
        if "." not in entry and name[1].lower() in explore.parts:
            yield from _all(explore, name[1].lower())
    elif name not in sets and not any(each.startswith("-") for each in entries):
        for each in entries:
            yield from _surely(explore, each, name[0], (*sets, name))


def _set(explore: Explore, entry: str, within: str | None) -> tuple[Name, list[str] | None]:
    alias, _, name = entry.rstrip("*").rpartition(".")
    alias = alias.lower() or within or explore.base
    sets = explore.view(alias).block.all("set") if alias in explore.parts else []
    return (alias, name), next((each.names("fields") for each in sets if each.name == name), None)


def _all(explore: Explore, within: str | None) -> set[Name]:
    aliases = [within] if within else explore.parts
    return {(alias, name) for alias in aliases for name in explore.view(alias).blocks}
