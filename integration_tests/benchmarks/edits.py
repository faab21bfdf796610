"""Edits to a model's SQL, as a branch might make them.

Each changes the tree at a random place, and raises IndexError if the tree has no such place.
"""

from __future__ import annotations

from collections.abc import Callable
from random import Random
from typing import TypeVar

from sqlglot import exp

Edit = Callable[[exp.Query, Random], object]
Node = TypeVar("Node", bound=exp.Expr)
HARMLESS: dict[str, Edit] = {}
HARMFUL: dict[str, Edit] = {}


def harmless(edit: Edit) -> Edit:
    return HARMLESS.setdefault(edit.__name__, edit)


def harmful(edit: Edit) -> Edit:
    return HARMFUL.setdefault(edit.__name__, edit)


def _any(
    tree: exp.Expr, dice: Random, kind: type[Node], fits: Callable[[Node], object] = bool
) -> Node:
    return dice.choice([each for each in tree.find_all(kind) if fits(each)])


def _items(select: exp.Select) -> list[exp.Expr]:
    return [
        e for e in select.expressions if isinstance(e, exp.Alias | exp.Column) and not e.is_star
    ]


def _item(tree: exp.Query, dice: Random) -> exp.Expr:
    return dice.choice(_items(_any(tree, dice, exp.Select, _items)))


def _rewrite(item: exp.Expr, sql: str) -> None:
    value = sql.format(item.unalias().sql("duckdb"))
    item.replace(exp.alias_(value, item.alias_or_name, dialect="duckdb"))


def _uses(tree: exp.Query, cte: exp.CTE) -> list[exp.Table]:
    return [e for e in tree.find_all(exp.Table) if not e.db and e.name.lower() == cte.alias.lower()]


def _rename_qualifier(select: exp.Expr | None, old: str, new: str) -> None:
    for column in select.find_all(exp.Column) if select else ():
        if column.table.lower() == old.lower():
            column.set("table", exp.to_identifier(new))


def _extract(tree: exp.Query, source: exp.Expr, query: exp.Expr) -> None:
    """Make the query a CTE, just before the one that it was in."""
    owners = (each for each in tree.ctes if any(node is source for node in each.walk()))
    place = next((each.index for each in owners), len(tree.ctes))
    source.replace(exp.table_("extracted", alias=source.alias_or_name or None))
    ctes = list(tree.ctes)
    ctes.insert(place or 0, exp.CTE(this=query, alias=exp.TableAlias(this="extracted")))
    is_recursive = bool(tree.ctes) and tree.args["with_"].recursive
    tree.set("with_", exp.With(expressions=ctes, recursive=is_recursive))


def _swap(node: exp.Expr) -> None:
    left, right = node.this, node.expression
    node.set("this", right)
    node.set("expression", left)


def _is_plain(select: exp.Select) -> bool:
    is_merged = select.args.get("distinct") or select.args.get("group")
    return bool(_items(select)) and not is_merged and not isinstance(select.parent, exp.Union)


@harmless
def comment(tree: exp.Query, dice: Random) -> None:
    _item(tree, dice).add_comments(["as finance counts it"])


@harmless
def rename_cte(tree: exp.Query, dice: Random) -> None:
    cte = _any(tree, dice, exp.CTE)
    for table in _uses(tree, cte):
        if not table.alias:
            _rename_qualifier(table.parent_select, cte.alias, "better_name")
        table.set("this", exp.to_identifier("better_name"))
    cte.args["alias"].set("this", exp.to_identifier("better_name"))


@harmless
def rename_alias(tree: exp.Query, dice: Random) -> None:
    table = _any(tree, dice, exp.Table, lambda each: each.alias)
    _rename_qualifier(table.parent_select, table.alias, "better_alias")
    table.args["alias"].set("this", exp.to_identifier("better_alias"))


@harmless
def cte_to_subquery(tree: exp.Query, dice: Random) -> None:
    cte = _any(tree, dice, exp.CTE, lambda each: len(_uses(tree, each)) == 1)
    (table,) = _uses(tree, cte)
    table.replace(cte.this.subquery(table.alias_or_name))
    if len(tree.ctes) == 1:
        tree.set("with_", None)
    cte.pop()


@harmless
def subquery_to_cte(tree: exp.Query, dice: Random) -> None:
    found = _any(tree, dice, exp.Subquery, lambda e: isinstance(e.parent, exp.From | exp.Join))
    _extract(tree, found, found.this.copy())


@harmless
def import_cte(tree: exp.Query, dice: Random) -> None:
    table = _any(tree, dice, exp.Table, lambda each: each.db)
    bare = table.copy()
    bare.set("alias", None)
    _extract(tree, table, exp.select("*").from_(bare))


@harmless
def reorder_and(tree: exp.Query, dice: Random) -> None:
    _swap(_any(tree, dice, exp.And))


@harmless
def swap_sides(tree: exp.Query, dice: Random) -> None:
    _swap(_any(tree, dice, exp.EQ))


@harmless
def spell_join(tree: exp.Query, dice: Random) -> None:
    join = _any(tree, dice, exp.Join, lambda e: e.args.get("on") and e.kind in ("", "INNER"))
    join.set("kind", None if join.kind else "OUTER" if join.side else "INNER")


@harmless
def add_column(tree: exp.Query, dice: Random) -> None:
    select = _any(tree, dice, exp.Select, _is_plain)
    select.append("expressions", exp.alias_(dice.choice(_items(select)).unalias(), "brand_new"))


@harmless
def move_column(tree: exp.Query, dice: Random) -> None:
    select = _any(tree, dice, exp.Select, lambda e: _is_plain(e) and len(e.expressions) > 1)
    select.append("expressions", dice.choice(select.expressions[:-1]).pop())


@harmful
def change_values(tree: exp.Query, dice: Random) -> None:
    _rewrite(_item(tree, dice), "case when hash({0}) % 2 = 0 then {0} end")


@harmful
def change_type(tree: exp.Query, dice: Random) -> None:
    _rewrite(_item(tree, dice), dice.choice(["cast({} as text)", "try_cast({} as date)"]))


@harmful
def change_literal(tree: exp.Query, dice: Random) -> None:
    literal = _any(tree, dice, exp.Literal, lambda e: not e.find_ancestor(exp.DataType, exp.Group))
    literal.set("this", literal.this + "1")


@harmful
def drop_column(tree: exp.Query, dice: Random) -> None:
    _item(tree, dice).pop()


@harmful
def rename_column(tree: exp.Query, dice: Random) -> None:
    item = _item(tree, dice)
    item.replace(exp.alias_(item.unalias(), "other_name"))


@harmful
def add_filter(tree: exp.Query, dice: Random) -> None:
    select = _any(tree, dice, exp.Select, _items)
    value = dice.choice(_items(select)).unalias().sql("duckdb")
    select.where(f"hash({value}) % 2 = 0", dialect="duckdb", copy=False)


@harmful
def filter_and_column(tree: exp.Query, dice: Random) -> None:
    add_filter(tree, dice)
    dice.choice([add_column, change_values])(tree, dice)


@harmful
def drop_condition(tree: exp.Query, dice: Random) -> None:
    _any(tree, dice, exp.Predicate).replace(exp.true())


@harmful
def change_join(tree: exp.Query, dice: Random) -> None:
    join = _any(tree, dice, exp.Join, lambda each: each.args.get("on") or each.args.get("using"))
    join.set("side", dice.choice([each for each in ("", "LEFT", "FULL") if each != join.side]))
    join.set("kind", None)


@harmful
def change_join_key(tree: exp.Query, dice: Random) -> None:
    key = _any(tree, dice, exp.EQ, lambda each: each.find_ancestor(exp.Join))
    key.replace(exp.and_(key.copy(), f"hash({key.this.sql('duckdb')}) % 2 = 0", dialect="duckdb"))


@harmful
def toggle_union_all(tree: exp.Query, dice: Random) -> None:
    union = _any(tree, dice, exp.Union)
    union.set("distinct", not union.args.get("distinct"))


@harmful
def swap_in_union(tree: exp.Query, dice: Random) -> None:
    union = _any(tree, dice, exp.Union, lambda each: len(each.expression.expressions) > 1)
    items = union.expression.expressions
    union.expression.set("expressions", [items[1], items[0], *items[2:]])


@harmful
def toggle_distinct(tree: exp.Query, dice: Random) -> None:
    select = _any(tree, dice, exp.Select)
    select.distinct(distinct=not select.args.get("distinct"), copy=False)


@harmful
def add_to_grain(tree: exp.Query, dice: Random) -> None:
    select = _any(tree, dice, exp.Select, lambda e: e.args.get("distinct") or e.args.get("group"))
    column = _any(tree, dice, exp.Column, lambda each: not each.is_star)
    select.append("expressions", exp.alias_(column.name, "brand_new"))
    if select.args.get("group"):
        select.set("group", exp.Group(all=True))


@harmful
def change_aggregate(tree: exp.Query, dice: Random) -> None:
    call = _any(tree, dice, exp.AggFunc, lambda e: isinstance(e, exp.Sum | exp.Min | exp.Max))
    call.replace((exp.Min if isinstance(call, exp.Max) else exp.Max)(this=call.this))


@harmful
def reverse_window(tree: exp.Query, dice: Random) -> None:
    ordered = _any(tree, dice, exp.Ordered, lambda each: each.find_ancestor(exp.Window))
    ordered.set("desc", not ordered.args.get("desc"))
