"""Random dbt projects whose small tables join in every way, the same for the same seed."""

from __future__ import annotations

import random
import re
from typing import Any

import duckdb

MOST_ROWS = 150
KINDS = ["left"] * 7 + ["inner", "right", "full", "semi", "anti"]


class JoinProject:
    """Every table has the columns k, a and b. No model's result depends on the order of rows."""

    def __init__(self, seed: int, models: int) -> None:
        self.chance = random.Random(seed)
        self.files: dict[str, Any] = {}
        self._db = duckdb.connect()
        self._tables: list[str] = []
        tested: dict[str, list[dict[str, Any]]] = {"seeds": [], "models": []}
        while len(self._tables) < 4 + models:
            name = f"t{len(self._tables)}"
            kind, is_made = ("models", self._model) if self._tables[3:] else ("seeds", self._seed)
            if not is_made(name):
                continue
            self._tables.append(name)
            [(is_unique,)] = self._db.sql(
                f"select count(k) = count(distinct k) from {name}"
            ).fetchall()
            if is_unique and self.chance.random() < 0.5:
                tested[kind].append({"name": name, "columns": [{"name": "k", "tests": ["unique"]}]})
        self.files["models/tests.yml"] = {"version": 2, **tested}

    def _seed(self, name: str) -> bool:
        keys = range(8) if self._tables else self.chance.choices(range(6), k=8)
        rows = [(k, self.chance.randrange(7), self.chance.randrange(7)) for k in keys]
        self.files[f"seeds/{name}.csv"] = "k,a,b\n" + "".join("%d,%d,%d\n" % row for row in rows)  # noqa: UP031
        self._db.execute(f"create table {name} as from (values {str(rows)[1:-1]}) t(k, a, b)")
        return True

    def _model(self, name: str) -> bool:
        forms = [self._joined] * 5 + [self._keyed] * 3 + [self._scalar, self._united, self._passed]
        sql = self.chance.choice(forms)()
        self._db.execute(f"create or replace table {name} as {sql.replace('@', '')}")
        materialized = self.chance.choice(["table", "table", "view", "ephemeral"])
        self.files[f"models/{name}.sql"] = (
            f"{{{{ config(materialized='{materialized}') }}}}\n"
            + re.sub(r"@(\w+)", r"{{ ref('\1') }}", sql)
        )
        return 2 < len(self._db.table(name)) <= MOST_ROWS

    def _table(self) -> str:
        return "@" + self.chance.choice(self._tables + self._tables[-5:])

    def _column(self, *aliases: str) -> str:
        return f"{self.chance.choice(aliases)}.{self.chance.choice('kab')}"

    def _keyed(self) -> str:
        """Half of these are unique by k, and the others only look so."""
        table, x = self._table(), self.chance.choice("kab")
        numbered = f"(partition by {x} order by k, a, b)"
        return self.chance.choice(
            [
                f"select {x} as k, max(a) as a, count(*) as b from {table} group by 1",
                f"select {x} as k, min(b) as a, max(a) as b from {table} where b > 0 group by all",
                f"select distinct {x} as k, 1 as a, 2 as b from {table}",
                f"select * from {table} qualify row_number() over {numbered} = 1",
                f"select k, a, b from (select *, row_number() over {numbered} as n from {table})"
                " where n = 1",
                f"select row_number() over (order by {x}, k, a, b) as k, a, b from {table}",
                f"select k, a, max(b) as b from {table} group by 1, 2",
                f"select distinct k, a % 2 as a, 1 as b from {table}",
                f"select * from {table} qualify rank() over (partition by k order by a) = 1",
                f"select k // 2 as k, max(a) as a, 1 as b from {table} t group by t.k",
            ]
        )

    def _joined(self) -> str:
        def item() -> str:
            return f"({self._keyed()})" if self.chance.random() < 0.35 else self._table()

        sql, aliases = f"{item()} l", ["l"]
        for alias in "rs"[: self.chance.choice([1, 1, 2])]:
            kind = self.chance.choice(KINDS)
            if self.chance.random() < 0.1:
                total = f"select max(k) as k, max(a) as a, count(*) as b from {self._table()}"
                sql += f" cross join ({total} where a > 1) {alias}"
            else:
                key = self.chance.choice("kkkkka")
                more = self.chance.choice(["", "", "", f" and {alias}.b > 1", f" or {alias}.b = 6"])
                condition = f"{alias}.{key} = {self._column(*aliases)}{more}"
                sql += f" {kind} join {item()} {alias} on {condition}"
                if kind in ("semi", "anti"):
                    continue
            aliases.append(alias)
        where = self.chance.choice(
            ["", "", "", f" where coalesce({self._column(*aliases)}, 3) > 0"]
        )
        key = self.chance.choice(["l.k", "l.k", self._column(*aliases)])
        items = f"{key} as k, {self._column('l')} as a, {self._column(*aliases)} as b"
        return f"select {items} from {sql}{where}"

    def _scalar(self) -> str:
        inner = f"select max(r.a) from {self._table()} r where r.k = {self._column('l')}"
        return f"select l.k, l.a, ({inner}) as b from {self._table()} l"

    def _united(self) -> str:
        branches = (f"select '{kind}' as kind, k, a, b from {self._table()}" for kind in ("x", "y"))
        test = self.chance.choice(["kind = 'x'", "kind != 'x'", "kind in ('x', 'y')"])
        return f"select k, a, b from ({' union all '.join(branches)}) u where {test}"

    def _passed(self) -> str:
        items = self.chance.choice(["*", "k, a + 1 as a, 0 as b", "a as k, k as a, b"])
        return f"select {items} from {self._table()}{self.chance.choice(['', ' where a > 1'])}"
