"""In-memory stand-ins for a warehouse's tables, under the names that compiled SQL uses."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb

from dbt_impact.errors import UserError
from dbt_impact.oracle.values import quote

QUERY_SECONDS = 20

TablePath = tuple[str, ...]


@dataclass(frozen=True)
class Table:
    path: TablePath
    #: Each column's type, in order.
    columns: dict[str, str]
    #: Where the sampled rows are kept.
    sample: str

    @property
    def name(self) -> str:
        return ".".join(map(quote, self.path))

    @property
    def stock(self) -> str:
        """The sampled rows plus any generated ones."""
        return f"{self.sample}_stock"


class Sandbox:
    """The database files are opened read-only, sampled, and closed again."""

    def __init__(self, files: Sequence[Path], rows: int) -> None:
        # One thread, so that ties are broken in the same way on every run.
        self._db = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
        self._db.execute("attach ':memory:' as oracle_rows")
        self.tables: dict[TablePath, Table] = {}
        #: Columns that are unique in the warehouse, and that generated rows must leave so.
        self.keys: list[tuple[TablePath, tuple[str, ...]]] = []
        for file in files:
            self._attach(file)
        for file in files:
            self._sample(file.stem, rows)
        for file in files:
            self._db.execute(f"detach {quote(file.stem)}")
            self._db.execute(f"attach ':memory:' as {quote(file.stem)}")
        self._db.execute(f"use {quote(files[0].stem)}")
        for table in self.tables.values():
            self._db.execute(f"create schema if not exists {'.'.join(map(quote, table.path[:2]))}")
            self.stock(table, None)

    def stock(self, table: Table, extra_rows: str | None) -> None:
        """Make the table hold its sample, and the rows of a query if one is given."""
        self._db.execute(f"create or replace table {table.stock} as from {table.sample}")
        if extra_rows:
            self._db.execute(f"insert into {table.stock} {extra_rows}")
        for path, columns in self.keys if extra_rows else ():
            if self.tables.get(path) is table and set(columns) <= set(
                map(str.lower, table.columns)
            ):
                key = ", ".join(map(quote, columns)) or "()"
                self._db.execute(
                    f"delete from {table.stock}"
                    f" where rowid not in (select max(rowid) from {table.stock} group by {key})"
                )
        self._show(table, f"from {table.stock}")

    @contextmanager
    def without(self, table: Table, columns: Sequence[str]) -> Iterator[None]:
        kept = [quote(name) for name in table.columns if name not in columns]
        with self._showing(
            table, f"select {', '.join(kept) or '1 as oracle_filler'} from {table.stock}"
        ):
            yield

    @contextmanager
    def without_table(self, table: Table) -> Iterator[None]:
        with self._showing(table, f"from {table.stock}"):
            self._db.execute(f"drop view {table.name}")
            yield

    @contextmanager
    def replacing(self, table: Table, expressions: dict[str, str]) -> Iterator[None]:
        """The values are stored first, so that the optimizer cannot see how they were made."""
        changes = ", ".join(f"{sql} as {quote(name)}" for name, sql in expressions.items())
        self._db.execute(
            "create or replace table oracle_rows.altered as "
            f"select * replace ({changes}) from {table.stock} order by rowid"
        )
        with self._showing(table, "from oracle_rows.altered"):
            yield

    def shape(self, sql: str) -> list[str] | None:
        """The names of a query's columns, or None if it does not bind."""
        try:
            return list(self._db.sql(sql).columns)
        except duckdb.Error:
            return None

    def first_row(self, sql: str) -> tuple[Any, ...] | None:
        """None if the query fails or runs out of time."""
        timer = threading.Timer(QUERY_SECONDS, self._db.interrupt)
        timer.start()
        try:
            return self._db.execute(sql).fetchone()
        except duckdb.Error:
            return None
        finally:
            timer.cancel()

    @contextmanager
    def _showing(self, table: Table, query: str) -> Iterator[None]:
        self._show(table, query)
        try:
            yield
        finally:
            self._show(table, f"from {table.stock}")

    def _show(self, table: Table, query: str) -> None:
        self._db.execute(f"create or replace view {table.name} as {query}")

    def _attach(self, file: Path) -> None:
        literal = str(file).replace("'", "''")
        try:
            self._db.execute(f"attach '{literal}' as {quote(file.stem)} (read_only)")
        except duckdb.Error as error:
            cause = str(error).splitlines()[0]
            raise UserError(f"cannot open {file} ({cause}); run `dbt build` first") from None

    def _sample(self, database: str, rows: int) -> None:
        listing = (
            "select table_schema, table_name from information_schema.tables where table_catalog = ?"
        )
        for schema, name in sorted(self._db.execute(listing, [database]).fetchall()):
            path = (database, schema, name)
            sample = f"oracle_rows.t{len(self.tables)}"
            try:
                source = ".".join(map(quote, path))
                self._db.execute(f"create table {sample} as from {source} limit {rows}")
            except duckdb.Error:
                continue  # A broken view. Models that read it are reported as not checked.
            columns = {row[0]: row[1] for row in self._db.execute(f"describe {sample}").fetchall()}
            self.tables[tuple(part.lower() for part in path)] = Table(path, columns, sample)
