"""Proves which columns a query depends on, by hiding and altering them one at a time."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any

from dbt_impact.oracle import values
from dbt_impact.oracle.sandbox import Sandbox, Table

# Text columns get small numbers or, if the model's casts reject those, dates.
_TEXT_VALUES = ("n::varchar", "(date '2020-01-01' + n::integer)::varchar", "(202000 + n)::varchar")


@dataclass
class Proof:
    """What DuckDB showed about one column of one table."""

    table: Table
    column: str
    #: Without the column, the query does not bind.
    breaks: bool = False
    #: Without it, the query binds to other columns.
    reshapes: bool = False
    #: The outputs whose values change when its values do.
    changes: set[str] = field(default_factory=set)
    #: The number of rows changes too.
    changes_rows: bool = False

    @property
    def related(self) -> bool:
        return self.breaks or self.reshapes or self.changes_rows or bool(self.changes)


@dataclass
class Findings:
    proofs: list[Proof]
    #: Whether the query returned rows, without which altering values shows little.
    had_rows: bool


def examine(sandbox: Sandbox, sql: str) -> Findings | None:
    """The findings for every column of every table read, or None if the query does not bind."""
    sql = sql.strip().rstrip(";")
    shape = sandbox.shape(sql)
    if shape is None:
        return None
    tables = _tables_read(sandbox, sql)
    proofs = [Proof(table, column) for table in tables for column in table.columns]
    for table in tables:
        _hide_each(sandbox, [proof for proof in proofs if proof.table is table], sql, shape)

    digest = f"select count(*), sum(hash(columns(*))) from (\n{sql}\n)"
    stored = sandbox.shape(f"from (\n{sql}\n)") or shape
    baseline = _fill(sandbox, tables, sql, digest)
    if baseline is not None:
        outputs = sandbox.shape(f"from (\n{sql}\n)") or shape
        _alter_each(sandbox, proofs, digest, outputs, baseline)
        for proof in proofs:  # Generated rows can give a PIVOT columns that it does not have.
            proof.changes -= set(outputs) - set(stored)
    for table in tables:
        sandbox.stock(table, None)
    return Findings(proofs, bool(baseline and baseline[0]))


def _tables_read(sandbox: Sandbox, sql: str) -> list[Table]:
    lower = sql.lower()
    read = []
    for path, table in sandbox.tables.items():
        if path[-1] in lower and re.search(rf"(?<!\w){re.escape(path[-1])}(?!\w)", lower):
            with sandbox.without_table(table):
                if sandbox.shape(sql) is None:
                    read.append(table)
    return read


def _hide_each(sandbox: Sandbox, proofs: list[Proof], sql: str, shape: list[str]) -> None:
    def shape_without(group: list[Proof]) -> list[str] | None:
        with sandbox.without(group[0].table, [proof.column for proof in group]):
            return sandbox.shape(sql)

    # Columns whose names are nowhere in the text are hidden together, and apart only if that shows.
    lower = sql.lower()
    unnamed = [proof for proof in proofs if proof.column.lower() not in lower]
    if 1 < len(unnamed) < len(proofs) and shape_without(unnamed) == shape:
        proofs = [proof for proof in proofs if proof.column.lower() in lower]
    for proof in proofs:
        other = shape_without([proof])
        proof.breaks = other is None
        proof.reshapes = other is not None and other != shape


def _fill(sandbox: Sandbox, tables: list[Table], sql: str, digest: str) -> tuple[Any, ...] | None:
    """Add generated rows that the query accepts, if any, and return its result on them."""
    literals = values.compared_literals(sql)
    for text in (*_TEXT_VALUES, None):
        for table in tables:
            sandbox.stock(table, text and values.generated_rows(table.columns, literals, text))
        if (baseline := sandbox.first_row(digest)) is not None:
            return baseline
    return None


def _alter_each(
    sandbox: Sandbox,
    proofs: list[Proof],
    digest: str,
    outputs: list[str],
    baseline: tuple[Any, ...],
) -> None:
    def differences(result: tuple[Any, ...] | None) -> set[int]:
        pairs = zip(result, baseline, strict=False) if result else ()
        return {position for position, (new, old) in enumerate(pairs) if new != old}

    def alter(group: list[Proof]) -> set[int] | None:
        """The positions of the digest that change, or None if the query then fails."""
        table = group[0].table
        results = []
        for parity in (0, 1):
            changes = {
                each.column: values.altered(each.column, table.columns[each.column], parity)
                for each in group
            }
            with sandbox.replacing(table, changes):
                results.append(sandbox.first_row(digest))
        changed = differences(results[0]) | differences(results[1])
        return None if None in results and not changed else changed

    # Columns that can be hidden unnoticed are altered together, and apart only if that shows.
    suspects = [proof for proof in proofs if proof.related]
    for path in dict.fromkeys(proof.table.path for proof in proofs):
        quiet = [proof for proof in proofs if proof.table.path == path and not proof.related]
        if quiet and alter(quiet) != set():
            suspects += quiet
    changed = [alter([proof]) or set() for proof in suspects]

    # An output that differs with nothing altered holds the clock or a random number.
    unstable = differences(sandbox.first_row(digest))
    for proof, positions in zip(suspects, changed, strict=True):
        positions -= unstable
        proof.changes_rows = 0 in positions
        proof.changes = {outputs[position - 1] for position in positions if position}
