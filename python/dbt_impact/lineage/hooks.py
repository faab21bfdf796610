"""Finds what hooks do to tables: which they write to, which they read, and which they export.

The manifest holds hooks unrendered, so they and the macros that they call are read as text.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from dbt_impact.jinja.macros import Macros
from dbt_impact.jinja.tags import without_comments
from dbt_impact.lineage import outside
from dbt_impact.lineage.hook_names import OUTPUT, Assets, HookNames
from dbt_impact.lineage.hook_sql import READS, TAG, Write, plain, statements_in, tables_read
from dbt_impact.project.artifacts import PACKAGE, Asset, Project
from dbt_impact.project.tables import TableIndex


@dataclass
class Hooks:
    #: For each model that a hook writes to, the other assets which that hook seems to read.
    written: dict[str, set[str]] = field(default_factory=dict)
    #: The same for each seed and source.
    filled: dict[str, set[str]] = field(default_factory=dict)
    #: For each model, the assets that its hooks refer to.
    read: dict[str, set[str]] = field(default_factory=dict)
    #: For each model, and each table that a hook writes to, the views and functions in those hooks
    #: that dbt does not know.
    outside: dict[str, set[tuple[str, str]]] = field(default_factory=dict)
    #: For each asset that a hook copies to where dbt cannot follow, the hooks that do.
    exports: dict[str, set[str]] = field(default_factory=dict)
    #: The same for each view that dbt does not know, and for each procedure, whose name ends in ().
    outside_exports: dict[str, set[str]] = field(default_factory=dict)


def scan_hooks(project: Project, macros: Macros, tables: TableIndex) -> Hooks:
    assets = Assets(project, tables)

    @cache
    def named_in(text: str) -> tuple[set[str], set[tuple[str, str]]]:
        """The assets in a text, and the names in it that dbt does not know."""
        found = assets.referenced(text) | {asset.id for asset in tables.seemingly_read(text)}
        is_sql = re.search(r"\b(select|delete|update|merge|call|copy)\s", text, re.I)
        used = outside.used_in_text(plain(text), tables) if is_sql else set()
        if is_sql:
            used |= {(outside.FUNCTION, path) for path in outside.called_in_text(plain(text))}
        return found, {(kind, outside.seed_name(path, text)) for kind, path in used}

    def users(asset_ids: set[str]) -> set[str]:
        return {each for each in asset_ids if not project.assets[each].internal}

    hooks = Hooks()
    for owner, label, code, compiled in _hooks_of(project):
        texts = [without_comments(code), *macros.called_in(code)]
        # The values of vars are searched too, but no name is taken from them: they may be secrets.
        searched = [texts[0], *macros.behind(code), compiled]
        effects = _Effects(HookNames(searched, owner, assets, macros))
        reads = effects.read.union(*(named_in(text)[0] for text in searched))
        unknown = {name for text in texts for name in named_in(text)[1]}
        source = "\n".join(texts)
        unknown |= _spelled(effects.read_outside, source)
        for kind, name in _spelled(effects.exported_outside, source):
            name += "()" if kind == outside.FUNCTION else ""
            hooks.outside_exports.setdefault(name, set()).add(label)
        own = {owner.id} if owner else set()
        for asset_id in own:
            hooks.read.setdefault(asset_id, set()).update(reads)
        for asset_id in users(effects.written):
            into = hooks.written if project.assets[asset_id].is_query else hooks.filled
            into.setdefault(asset_id, set()).update(users(reads | own) - {asset_id})
        for asset_id in own | effects.written:
            hooks.outside.setdefault(asset_id, set()).update(unknown)
        for asset_id in users(effects.exported):
            hooks.exports.setdefault(asset_id, set()).add(label)
    return hooks


def _spelled(used: set[tuple[str, outside.Path]], source: str) -> set[tuple[str, str]]:
    """Those names that the hook or its macros spell out, and so not the value of a var."""
    return {(kind, outside.seed_name(path, source)) for kind, path in used if path[-1] in source}


def _hooks_of(project: Project) -> Iterator[tuple[Asset | None, str, str, str]]:
    """Each hook's model, what the user calls it, its text, and its SQL if dbt compiled it."""
    for node in project.operations:
        if node.get("package_name") != PACKAGE:
            when = "on-run-start" if "on-run-start" in (node.get("tags") or ()) else "on-run-end"
            yield None, when, node.get("raw_code") or "", node.get("compiled_code") or ""
    for asset in project.assets.values():
        for when in () if asset.internal else ("pre", "post"):
            for hook in asset.hooks(when):
                yield asset, f"a {when}-hook of {asset.name}", hook, ""


class _Effects:
    """The assets that one hook writes to, reads while it does so, and exports."""

    def __init__(self, names: HookNames) -> None:
        self.names = names
        self.own = {names.owner.id} if names.owner else set()
        self.written: set[str] = set()
        self.read: set[str] = set()
        self.exported: set[str] = set()
        #: The same two for the views and functions that dbt does not know.
        self.read_outside: set[tuple[str, outside.Path]] = set()
        self.exported_outside: set[tuple[str, outside.Path]] = set()
        for text in names.texts:
            statements = statements_in(text)
            for write in statements.writes:
                self._write(write, text)
            for copy in statements.copies:
                self._copy_into(copy, text)
            for query in statements.exports:
                self._export(query, text)
            for arguments in statements.calls:
                # A procedure can do anything to a table that it is given.
                for argument in re.findall(rf"(?:{TAG}|[\w.\"`])+", arguments):
                    self.written |= names.table(argument, text).assets
            if statements.calls:
                # It may also copy what it reads to anywhere.
                called = outside.called_in_text(plain(text), "call")
                self.exported_outside |= {(outside.FUNCTION, path) for path in called}

    def _write(self, write: Write, text: str) -> None:
        target = self.names.table(write.table, text)
        self.written |= target.assets | (self.own if target.is_open else set())
        sources = self._read_by(write.query, text) if READS.search(write.query) else set()
        views = self._outside_in(write.query, text) if READS.search(write.query) else set()
        self.read |= sources
        self.read_outside |= views
        if not target.assets:
            self.exported_outside |= views
            self.exported |= {each for each in sources if self._names_a_column(write.query, each)}

    def _copy_into(self, copy: Write, text: str) -> None:
        """Snowflake and Databricks load from files, and Snowflake also unloads to them."""
        target = self.names.table(copy.table, text)
        names = tables_read(copy.query)[:1]
        sources = [self.names.table(name, text) for name in names]
        is_files = bool(re.match(r"'?@|'", copy.table)) or target.is_location
        reads_table = not any(re.match(r"'?@|'", name) for name in names) and any(
            (each.assets or "{" not in name) and not each.is_open and not each.is_location
            for name, each in zip(names, sources, strict=True)
        )
        if is_files or reads_table:
            self._export(copy.query, text)
        else:
            self._write(Write(copy.table), text)

    def _export(self, query: str, text: str) -> None:
        is_open = any(self.names.table(name, text).is_open for name in tables_read(query))
        self.exported |= self._read_by(query, text) or (self.own if is_open else set())
        self.exported_outside |= self._outside_in(query, text)

    def _outside_in(self, query: str, text: str) -> set[tuple[str, outside.Path]]:
        """The names in a query that dbt does not know, also where a macro is given one as text."""
        parts = [query if READS.search(query) else f"from {query}"]
        for name in tables_read(query):
            strings = self.names.table(name, text).strings
            parts += [each if READS.search(each) else f"from {each}" for each in strings]
        tables = self.names.assets.tables
        return {name for part in parts for name in outside.used_in_text(part, tables)}

    def _read_by(self, query: str, text: str) -> set[str]:
        found: set[str] = set()
        for name in tables_read(query):
            meaning = self.names.table(name, text)
            # A variable may hold a whole query.
            within = (self.names.assets.tables.seemingly_read(each) for each in meaning.strings)
            found |= meaning.assets | {asset.id for assets in within for asset in assets}
        return found

    def _names_a_column(self, query: str, asset_id: str) -> bool:
        """Whether values leave the table. A log of its row count is no export."""
        columns = self.names.assets.by_id[asset_id].built_columns
        if columns is None or re.search(r"(select|distinct|,|\.)\s*(\*|\{[{%])|clone", query, re.I):
            return True
        words = set(re.findall(r"\w+", OUTPUT.sub("", query).lower()))
        return any(words.issuperset(re.findall(r"\w+", each.lower())) for each in columns)
