"""Makes up rows for the experiments, and alters a column's values."""

from __future__ import annotations

import random
import re

GENERATED_ROWS = 12

_NUMBER = re.compile(r"U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?|FLOAT|DOUBLE|DECIMAL\(.*\)")
_MOMENT = re.compile(r"DATE|TIMESTAMP[\w ]*")
_COMPARED = re.compile(
    r"""(\w+)["\s)]*(?:=|\bin\s*\(|\bi?like\b)\s*('[^']*'|\d+\b)(?:\s*,\s*('[^']*'|\d+\b))?""", re.I
)


def quote(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def compared_literals(sql: str) -> dict[str, list[str]]:
    """Values that the SQL seems to compare each name with. They help rows through its filters."""
    found: dict[str, list[str]] = {}
    for name, *literals in _COMPARED.findall(sql):
        found.setdefault(name.lower(), []).extend(x.replace("%", "") for x in literals if x)
    return found


def generated_rows(columns: dict[str, str], literals: dict[str, list[str]], text: str) -> str:
    """A query for rows in which row n holds n everywhere, so that any two tables join one to one.

    The later rows have nulls. `text` is the expression in `n` that text columns take.
    """
    cells = []
    for name, kind in columns.items():
        chance = random.Random(name.lower())
        cell = _nth_value(kind, text)
        if options := literals.get(name.lower()):
            picks = " ".join(
                f"when {n} then try_cast({chance.choice(options)} as {kind})"
                for n in range(1, GENERATED_ROWS + 1)
                if n % 3
            )
            cell = f"coalesce(case n {picks} end, {cell})"
        nulls = chance.sample(range(GENERATED_ROWS // 2 + 1, GENERATED_ROWS + 1), 2)
        cells.append(f"case when n not in {tuple(nulls)} then {cell} end as {quote(name)}")
    return f"select {', '.join(cells)} from range(1, {GENERATED_ROWS + 1}) as numbers(n)"


def _nth_value(kind: str, text: str) -> str:
    if kind == "BOOLEAN":
        return "n % 3 > 0"
    if _MOMENT.fullmatch(kind):
        return f"cast(date '2020-01-01' + n::integer as {kind})"
    if kind.endswith("[]"):
        return f"[{_nth_value(kind[:-2], text)}]"
    return f"try_cast({text if kind == 'VARCHAR' else 'n::varchar'} as {kind})"


def altered(name: str, kind: str, parity: int) -> str:
    """The column with every other value nulled and the rest changed, keeping its type."""
    column = quote(name)
    if kind == "BOOLEAN":
        other = f"not {column}"
    elif _NUMBER.fullmatch(kind):
        other = f"try_cast({column}::double + 1 as {kind})"
    elif _MOMENT.fullmatch(kind):
        other = f"try_cast({column} + interval 400 day as {kind})"
    else:  # Another row's value is one that the model's casts accept.
        other = f"nullif(lag({column}) over (order by rowid), {column})"
    filler = f"any_value({column}) over ()"
    return f"case when {column} is null then {filler} when rowid % 2 = {parity} then {other} end"
