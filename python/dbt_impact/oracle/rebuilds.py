"""Finds what a spoiled column or an edit really changes, by rebuilding all that comes after."""

from __future__ import annotations

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from graphlib import TopologicalSorter
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from dbt_impact.errors import UserError
from dbt_impact.oracle.values import quote
from dbt_impact.project.artifacts import Asset, Project

#: Each is the column's new value. The last two keep every value one that casts and checks accept.
SPOILERS = {
    "null": "case when false then {column} end",
    "shift": "lag({column}) over (order by rowid)",
    "duplicates": "first({column}) over (partition by rowid // 2 order by rowid)",
}

#: In place of a column: the number of rows, which values share a row, and the columns' names.
_COUNT, _ROWS, _NAMES = "", "*", "*names"
_Digest = dict[str, object]


@dataclass
class Damage:
    #: For each model that changed, the columns that did. `*` is the number of its rows.
    changed: dict[str, set[str]] = field(default_factory=dict)
    #: Those of `changed` that the order of their parents' rows does not change as well.
    proven: dict[str, set[str]] = field(default_factory=dict)
    #: The models that no longer build.
    failed: set[str] = field(default_factory=set)


@contextmanager
def copy_of(files: Sequence[Path], project: Project) -> Iterator[Rebuilder]:
    with TemporaryDirectory() as folder:
        try:
            first, *others = (Path(shutil.copy(file, folder)) for file in files)
            # One thread, so that ties are broken in the same way on every run.
            settings: dict[str, str | bool | int | float | list[str]] = {"threads": 1}
            with duckdb.connect(first, config=settings) as database:
                for other in others:
                    database.execute("attach '" + str(other).replace("'", "''") + "'")
                yield Rebuilder(database, project)
        except (OSError, duckdb.IOException) as error:
            cause = str(error).splitlines()[0]
            raise UserError(f"cannot copy the database ({cause}); run `dbt build` first") from None


class Rebuilder:
    """Holds every model as a table. Each is rebuilt only when a table that it reads has changed."""

    def __init__(self, database: duckdb.DuckDBPyConnection, project: Project) -> None:
        self._db = database
        self._assets = {k: each for k, each in project.assets.items() if not each.internal}
        graph = {k: self._parents(each) for k, each in self._assets.items()}
        self._order = [self._assets[k] for k in TopologicalSorter(graph).static_order()]
        self._order = [each for each in self._order if each.materialized != "ephemeral"]
        self._reads = {each.id: self._tables_behind(each) for each in self._order}
        self._digests: dict[str, _Digest] = {}
        #: What differs when the rows come in another order, as for ties in `row_number`.
        self._by_order: dict[str, set[str]] = {}
        #: The models that cannot be rebuilt here, such as Python models and snapshots.
        self.skipped: set[str] = set()
        for asset in self._order:
            self._settle(asset)

    def columns(self) -> list[tuple[str, str]]:
        """Each column that holds a value, of each table that some model reads."""
        read = {
            name for each in self._order if self._is_rebuilt(each) for name in self._reads[each.id]
        }
        return [
            (asset.id, column)
            for asset in sorted(self._order, key=lambda each: each.id)
            if asset.id in self._digests and _name(asset).lower() in read
            for column in self._db.sql(f"from {_name(asset)}").columns
            if self._db.sql(f"select count({quote(column)}) from {_name(asset)}").fetchall()[0][0]
        ]

    def spoil(self, asset_id: str, column: str) -> Damage:
        damage, table = Damage(), _name(self._assets[asset_id])
        for spoiler in SPOILERS.values():
            value = spoiler.format(column=quote(column))
            spoiled = f"select * replace ({value} as {quote(column)}) from {table} order by rowid"
            self._db.execute(f"create or replace temp table fresh as {spoiled}")
            self._rebuild_after(self._assets[asset_id], damage)
        return damage

    def edit(self, model_id: str, sql: str) -> Damage | None:
        """What this SQL changes in place of the model's own, or None if it does not run."""
        damage, model = Damage(), self._assets[model_id]
        if not self._build(model, sql):
            return None
        self._note_changes(model, damage)
        self._rebuild_after(model, damage)
        return damage

    def has_rows(self, asset_id: str) -> bool:
        return bool(self._digests[asset_id].get(_COUNT))

    def types(self, sql: str) -> dict[str, str]:
        rows = self._db.sql(sql)
        return dict(zip(rows.columns, map(str, rows.types), strict=True))

    def _rebuild_after(self, first: Asset, damage: Damage) -> None:
        """Put `fresh` in the place of the first table, rebuild, and put everything back."""
        saved: dict[str, str] = {}

        def store(asset: Asset) -> None:
            table = _name(asset)
            saved[table.lower()] = copy = f"saved_{len(saved)}"
            self._db.execute(f"create temp table {copy} as from {table}")
            self._db.execute(f"create or replace table {table} as from fresh")

        store(first)
        for model in filter(self._is_rebuilt, self._order):
            if model is first or self._reads[model.id].isdisjoint(saved):
                continue
            if not self._build(model):
                damage.failed.add(model.id)
            elif self._note_changes(model, damage):
                store(model)
        for table, copy in saved.items():
            self._db.execute(f"create or replace table {table} as from {copy}; drop table {copy}")

    def _note_changes(self, model: Asset, damage: Damage) -> bool:
        """Whether `fresh` differs from the model's table. New columns alone are no damage."""
        after = self._digest("fresh")
        differences = {k for k, each in self._digests[model.id].items() if after.get(k) != each}
        changed = differences - ({_NAMES, _ROWS} if _NAMES in differences else set())
        proven = changed - self._by_order[model.id]
        for found, keys in [(damage.changed, changed), (damage.proven, proven)]:
            if keys:
                columns = found.setdefault(model.id, set())
                columns |= {"*" if each == _COUNT else each for each in keys - {_ROWS}}
        return bool(differences)

    def _settle(self, asset: Asset) -> None:
        """Make it a table, and note its digest. What differs between two builds is left out."""
        table = _name(asset)
        try:
            self._db.execute(f"create or replace temp table fresh as from {table}")
            self._replace(table)
        except duckdb.Error:
            self.skipped |= {asset.id} if asset.is_query else set()
            return
        digests = [self._digest("fresh")]
        if asset.is_query:
            is_sql = not asset.is_python and asset.materialized != "snapshot"
            digests = [self._digest("fresh") for _ in range(2) if is_sql and self._build(asset)]
            if len(digests) < 2:
                self.skipped.add(asset.id)
                return
            self._replace(table)
            self._reverse_parents(asset)
            other = self._digest("fresh") if self._build(asset) else digests[0]
            self._by_order[asset.id] = {k for k, v in digests[0].items() if other.get(k) != v}
            self._reverse_parents(asset)
        self._digests[asset.id] = {k: v for k, v in digests[0].items() if digests[-1].get(k) == v}

    def _reverse_parents(self, model: Asset) -> None:
        for table in self._reads[model.id]:
            with suppress(duckdb.Error):  # A source may be a file, or not be there.
                self._db.execute(
                    f"create or replace table {table} as from {table} order by rowid desc"
                )

    def _replace(self, table: str) -> None:
        with suppress(duckdb.CatalogException):
            self._db.execute(f"drop view {table}")
        self._db.execute(f"create or replace table {table} as from fresh")

    def _build(self, model: Asset, sql: str | None = None) -> bool:
        """Put the model's rows in `fresh`. An incremental model finds its own table empty."""
        sql = (sql or model.compiled_sql or "").strip().rstrip(";")
        is_incremental = model.materialized == "incremental"
        if is_incremental:
            self._db.execute(f"create temp table kept as from {_name(model)}")
            self._db.execute(f"delete from {_name(model)}")
        try:
            self._db.execute(f"create or replace temp table fresh as (\n{sql}\n)")
        except duckdb.Error:
            return False
        finally:
            if is_incremental:
                self._db.execute(f"create or replace table {_name(model)} as from kept")
                self._db.execute("drop table kept")
        return True

    def _digest(self, table: str) -> _Digest:
        rows = self._db.sql(f"from {table}")
        # A sum of floats depends on the order of its rows.
        cells = [
            f"printf('%.9g', {quote(name)})" if str(kind) in ("DOUBLE", "FLOAT") else quote(name)
            for name, kind in zip(rows.columns, rows.types, strict=True)
        ]
        sums = ", ".join(f"sum(hash({each}))" for each in (", ".join(cells), *cells))
        ((count, whole, *found),) = self._db.sql(f"select count(*), {sums} from {table}").fetchall()
        typed = zip(found, map(str, rows.types), strict=True)
        columns = dict(zip(map(str.lower, rows.columns), typed, strict=True))
        return {_COUNT: count, _ROWS: whole, _NAMES: rows.columns, **columns}

    def _is_rebuilt(self, asset: Asset) -> bool:
        return asset.is_query and asset.id not in self.skipped

    def _parents(self, asset: Asset) -> list[str]:
        return [each for each in asset.parents if each in self._assets]

    def _tables_behind(self, asset: Asset) -> set[str]:
        """The names of its parents' tables, which a source and a seed may share."""
        parents = (self._assets[each] for each in self._parents(asset))
        return {
            name
            for each in parents
            for name in (
                self._tables_behind(each)
                if each.materialized == "ephemeral"
                else [_name(each).lower()]
            )
        }


def _name(asset: Asset) -> str:
    return ".".join(map(quote, filter(None, asset.path)))
