"""Random, valid DuckDB queries over integer tables, the same for the same seed."""

from __future__ import annotations

import random
from itertools import count

# The names overlap, so that a name resolved in the wrong scope shows as a wrong edge.
TABLES = {"t1": ["k", "a", "b", "c"], "t2": ["b", "k", "d"], "t3": ["e", "a", "k"]}

Query = tuple[str, list[str]]


def setup_sql() -> str:
    chance = random.Random(0)
    statements = []
    for table, columns in TABLES.items():
        cells = [*map(str, range(5)), "null"]
        rows = (f"({', '.join(chance.choices(cells, k=len(columns)))})" for _ in range(8))
        statements.append(f"create table {table} ({', '.join(f'{c} bigint' for c in columns)})")
        statements.append(f"insert into {table} values {', '.join(rows)}")
    return ";".join(statements)


class Generator:
    def __init__(self, seed: int, tables: dict[str, list[str]]) -> None:
        self.chance = random.Random(seed)
        self.tables = {f"@{name}": columns for name, columns in tables.items()}
        self.numbers = count()

    def statement(self) -> Query:
        ctes = {}
        for _ in range(self.chance.randrange(3)):
            name = self._fresh("cte")
            ctes[name], self.tables[name] = self.query(1)
        sql, columns = self.query(2)
        # DuckDB does not bind a CTE that nothing reads, so it could prove nothing about one.
        used: list[str] = []
        for name in reversed(ctes):
            if f"{name} as r" in " ".join([sql, *used]):
                used.insert(0, f"{name} as ({ctes[name]})")
        return (f"with {', '.join(used)} {sql}" if used else sql), columns

    def query(self, depth: int) -> Query:
        forms = [self._plain] * 4 + [self._star] * 3 + [self._grouped] * 2
        forms += [self._set_operation, self._reshaped] if depth else []
        return self.chance.choice(forms)(depth)

    def _fresh(self, prefix: str) -> str:
        return f"{prefix}{next(self.numbers)}"

    def _maybe(self, probability: float) -> bool:
        return self.chance.random() < probability

    def _item(self, depth: int) -> tuple[str, str, list[str]]:
        alias = self._fresh("r")
        if depth and self._maybe(0.35):
            sql, columns = self.query(depth - 1)
            sql = f"({sql})"
        else:
            names = list(self.tables)
            sql = names[-1] if self._maybe(0.4) else self.chance.choice(names)
            columns = self.tables[sql]
        if self._maybe(0.1):
            first = self._fresh("n")
            return f"{sql} as {alias}({first})", alias, [first, *columns[1:]]
        return f"{sql} as {alias}", alias, columns

    def _from(self, depth: int) -> tuple[str, list[str], dict[str, list[str]]]:
        """The clause, the ways to name its columns, and what each star expands to."""
        sql, alias, columns = self._item(depth)
        names = [f"{alias}.{column}" for column in columns]
        stars = {f"{alias}.*": columns, "*": columns}
        if self._maybe(0.55):
            return sql, names + columns, stars
        other, other_alias, others = self._item(depth)
        other_names = [f"{other_alias}.{column}" for column in others]
        shared = [column for column in columns if column in others]
        kind = self.chance.choice(["inner", "left", "right", "full", "semi", "anti"])
        merged = []
        if shared and self._maybe(0.15):
            sql, merged = f"{sql} natural {kind} join {other}", shared
        elif shared and self._maybe(0.5):
            merged = [self.chance.choice(shared)]
            sql = f"{sql} {kind} join {other} using ({merged[0]})"
        else:
            condition = f"{self.chance.choice(names)} = {self.chance.choice(other_names)}"
            sql = f"{sql} {kind} join {other} on {condition}"
        if kind in ("semi", "anti"):
            return sql, names + columns, stars
        stars[f"{other_alias}.*"] = others
        stars["*"] = columns + [column for column in others if column not in merged]
        if len(shared) > len(merged):
            del stars["*"]
        bare = [column for column in columns + others if column not in shared] + merged
        return sql, names + other_names + bare, stars

    def _value(self, names: list[str], depth: int) -> str:
        a, b, c = self.chance.choices(names, k=3)
        forms = [a, a, a, f"{a} + {b}", f"coalesce({a}, {b})", f"{{'x': {a}}}.x"]
        forms += [f"case when {a} > 1 then {b} else {c} end", f"[{a}, {b}][1]"]
        if depth and self._maybe(0.15):
            inner, condition, column = self._correlated(names)
            return f"(select max({column}) from {inner} where {condition})"
        return self.chance.choice(forms)

    def _correlated(self, names: list[str]) -> tuple[str, str, str]:
        sql, alias, columns = self._item(0)
        key, column = self.chance.choices(columns, k=2)
        return sql, f"{alias}.{key} = {self.chance.choice(names)}", column

    def _where(self, names: list[str]) -> str:
        if self._maybe(0.55):
            return ""
        inner, condition, column = self._correlated(names)
        forms = [
            f"{self._value(names, 0)} > 0",
            f"{self._value(names, 0)} is not null",
            f"exists (select * from {inner} where {condition})",
            f"{self.chance.choice(names)} in (select {column} from {inner})",
        ]
        return f" where {self.chance.choice(forms)}"

    def _ending(self, columns: list[str]) -> str:
        key = self.chance.choice([*columns, "1"])
        return self.chance.choice([""] * 6 + [f" order by {key}", " order by all limit 5"])

    def _plain(self, depth: int, width: int | None = None) -> Query:
        source, names, _ = self._from(depth)
        taken = {name.split(".")[-1] for name in names}
        items, columns, usable, window = [], [], list(names), ""
        for _ in range(width or self.chance.randint(1, 4)):
            alias = self.chance.choice(["k", "a", "b", self._fresh("x"), self._fresh("x")])
            alias = self._fresh("x") if alias in columns else alias
            value = self._value(names, depth) if self._maybe(0.7) else self._value(usable, 0)
            if self._maybe(0.15):
                a, b, c = self.chance.choices(names, k=3)
                window = window or f" window w as (partition by {b} order by {c})"
                value = f"max({a}) over w"
            elif alias not in taken and "select" not in value:
                usable.append(alias)
            items.append(f"{value} as {alias}")
            columns.append(alias)
        sql = f"select {'distinct ' if self._maybe(0.1) else ''}{', '.join(items)} from {source}"
        sql += self._where(names) + window
        if self._maybe(0.1):
            a, b = self.chance.choices(names, k=2)
            sql += f" qualify rank() over (partition by {a} order by {b}) = 1"
        return sql + self._ending(columns), columns

    def _star(self, depth: int) -> Query:
        source, names, stars = self._from(depth)
        star, columns = self.chance.choice(sorted(stars.items()))
        chosen = self.chance.choice(columns)
        form = self.chance.randrange(6)
        if form == 0 and len(columns) > 1:
            star, columns = f"{star} exclude ({chosen})", [c for c in columns if c != chosen]
        elif form == 1:
            star = f"{star} replace ({self._value(names, 0)} as {chosen})"
        elif form == 2:
            new = self._fresh("x")
            star = f"{star} rename ({chosen} as {new})"
            columns = [new if column == chosen else column for column in columns]
        return f"select {star} from {source}{self._where(names)}{self._ending(columns)}", columns

    def _grouped(self, depth: int) -> Query:
        source, names, _ = self._from(depth)
        key, total = self._fresh("g"), self._fresh("s")
        value, a, b = self._value(names, 0), *self.chance.choices(names, k=2)
        aggregate = self.chance.choice(
            [f"max({a})", "count(*)", f"min({a}) filter (where {b} > 1)"]
        )
        by = self.chance.choice(["all", "1", key, value, f"rollup ({value})"])
        having = self.chance.choice(["", "", f" having count({b}) > 0", f" having {total} > 0"])
        items = f"{value} as {key}, {aggregate} as {total}"
        return f"select {items} from {source}{self._where(names)} group by {by}{having}", [
            key,
            total,
        ]

    def _set_operation(self, depth: int) -> Query:
        left, columns = self.query(depth - 1)
        if self._maybe(0.35):
            right, others = self.query(depth - 1)
            operator = self.chance.choice(["union all by name", "union by name"])
            columns = list(dict.fromkeys(columns + others))
        else:
            right, _ = self._plain(depth - 1, len(columns))
            operator = self.chance.choice(
                ["union all", "union all", "union", "except", "intersect"]
            )
        return f"({left}) {operator} ({right})", columns

    def _reshaped(self, depth: int) -> Query:
        inner, (first, second, *rest) = self._plain(depth - 1, 3)
        x, y = self._fresh("p"), self._fresh("p")
        forms = [
            (
                f"* from ({inner}) pivot (max({first}) for {second} in (1 as {x}, 2 as {y}))",
                [*rest, x, y],
            ),
            (
                f"* exclude ({y}) from ({inner}) unpivot ({x} for {y} in ({first}, {second}))",
                [*rest, x],
            ),
            (f"{rest[0]}, {x} from ({inner}), unnest([{first}, 1]) as u({x})", [*rest, x]),
            (f"{first}, {x} from ({inner}) as o, (select o.{second} + 1 as {x})", [first, x]),
        ]
        sql, columns = self.chance.choice(forms)
        return f"select {sql}", columns
