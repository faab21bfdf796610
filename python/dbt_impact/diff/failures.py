"""Finds the models that the branch would stop from building."""

from __future__ import annotations

import re

from dbt_impact.diff.changes import GONE, Failure, Finding, Verdict, verdict_on
from dbt_impact.diff.settings import ROW_SETTINGS, has_contract
from dbt_impact.diff.sides import Side
from dbt_impact.diff.states import State
from dbt_impact.lineage.edges import ModelLineage
from dbt_impact.lineage.hidden_edges import JINJA_QUERY
from dbt_impact.lineage.materializations import NAMING_CONFIGS
from dbt_impact.lineage.outputs import REBUILT_WHOLE
from dbt_impact.lineage.readings import UNCOMPILED_BRANCH
from dbt_impact.project.artifacts import Asset

_INDEX = re.compile(r"\bcreate\s+(unique\s+)?index\b|\bprimary\s+key\b", re.I)
_NO_SUCH_COLUMN = re.compile(r"no table in scope has the column (.*)")


def of_model(old: Side | None, new: Side) -> Failure | None:
    """The failure of a model whose SQL names a column that no parent has any more."""
    new.state.tracer.trace(new.model)
    after = new.state.tracer.models[new.model.id]
    before = old.state.tracer.models[old.model.id] if old else ModelLineage()
    if (absent := _NO_SUCH_COLUMN.fullmatch(after.reason or "")) and after.reason != before.reason:
        return Failure(f"It names {absent[1]}, which no table of its query has.", column=absent[1])

    # A macro that lists a parent's columns has seen production's, and will list the new ones.
    listed = {edge[:2] for edge in before.on_drop} - {
        e[:2] for e in before.edges if e not in before.on_drop
    }
    excused = {column for _, column in before.missing}
    if "columns_in_relation" in new.code:
        written = " ".join(new.recipe).lower()
        excused |= {column for _, column in after.missing if column not in written}
    for asset_id, column in sorted(after.missing, key=lambda each: _is_stranger(each, old)):
        if column not in excused and (new.state.old_id(asset_id), column) not in listed:
            parent = new.state.project.assets[asset_id].name
            names = new.state.old_names.items()
            now = next(
                (name for (key, name), was in names if (key, was) == (asset_id, column)), None
            )
            reason = f"It names {parent}.{column}, which " + (
                f"is now {now}." if now else "is not there."
            )
            return Failure(reason, after.named_at.get((asset_id, column)), column)
    return None


def _is_stranger(column: tuple[str, str], old: Side | None) -> tuple[bool, tuple[str, str]]:
    """A name without a table may be of any parent. The one that had it comes first."""
    known = old.state.tracer.relations.get(column[0]) if old else None
    return not known or column[1] not in known.by_name, column


def add_hidden_readers(old: Side, new: Side, reshaped: list[Asset], verdict: Verdict) -> None:
    """SQL that was not compiled may name a column that is gone, or select a new one by a star."""
    edges = old.state.tracer.models[old.model.id].edges
    for parent in reshaped:
        columns = new.state.tracer.trace(parent).by_name
        for edge, clauses in edges.items():
            is_hidden = clauses & {UNCOMPILED_BRANCH, JINJA_QUERY, "event_time"}
            is_gone = is_hidden and edge.source_column not in columns
            if edge.source == new.state.old_id(parent.id) and (is_gone or edge.kind == "unknown"):
                detail = f"{parent.name} has other columns, and it is not known which it reads."
                verdict.add(Finding("unknown", detail=detail))


def add_storage_findings(model: Asset, verdict: Verdict) -> None:
    """What other columns do to a table that is kept between runs, or whose config names them."""
    changed = {each.column: each.change for each in verdict.findings if each.column}
    if model.materialized not in REBUILT_WHOLE and changed:
        config = model.config
        keys = _words([config.get(key) for key in ROW_SETTINGS])
        if keys.intersection(changed) or config.get("check_cols") == "all":
            verdict.add(Finding("rows", detail="It stores its rows by a column that changes."))
    if verdict.failure:
        return

    policy = model.config.get("on_schema_change") or "ignore"
    breaking = {"ignore": GONE, "fail": (*GONE, "added")}.get(policy, ())
    for column in (name for name, change in changed.items() if change in breaking):
        if model.materialized == "incremental":
            reason = f"Its table's columns differ in {column}, so it needs --full-refresh."
            verdict.failure = Failure(reason, column=column)
    if model.materialized not in ("view", "ephemeral"):
        indexes = [each for each in model.hooks("post") if _INDEX.search(each)]
        named = _words([*indexes, *(_columns_of(model.config.get(key)) for key in NAMING_CONFIGS)])
        for column in sorted(named.intersection(k for k, e in changed.items() if e in GONE))[:1]:
            verdict.failure = Failure(f"Its config names {column}, which is gone.", column=column)


def _columns_of(setting: object) -> object:
    if isinstance(setting, dict):
        return [setting.get("field"), setting.get("columns")]
    return list(map(_columns_of, setting)) if isinstance(setting, list) else setting


def _words(settings: list[object]) -> set[str]:
    return set(re.findall(r"[\w$]+", str(settings).lower()))


def of_contract(old: Side | None, new: Side) -> Failure | None:
    """The failure of a model whose SQL and enforced contract no longer have the same columns."""

    def disputed(side: Side | None) -> set[str]:
        if side is None or not has_contract(side.model):
            return set()
        relation = side.state.tracer.trace(side.model)
        listed = side.model.node.get("columns") or ()
        promised = {name.lower().split(".")[0].strip('"`') for name in listed}
        is_known = not relation.unlisted and not side.state.tracer.models[side.model.id].reason
        return promised.symmetric_difference(relation.by_name) if is_known else set()

    column = min(disputed(new) and disputed(new) - disputed(old), default=None)
    return (
        Failure(f"Its SQL and its contract differ in {column}.", column=column) if column else None
    )


def add_readers_of_unstored_columns(verdicts: dict[str, Verdict], new: State) -> None:
    """By default, an incremental table gets a new column only from a full refresh."""
    lacking: dict[tuple[str, str | None], str] = {
        (key, each.column): verdict.name
        for key, verdict in verdicts.items()
        if (model := new.assets.get(key)) and model.materialized == "incremental"
        if (model.config.get("on_schema_change") or "ignore") == "ignore"
        for each in verdict.findings
        if each.change == "added" and each.column
    }
    # The verdicts are in the order of the graph.
    for key, verdict in verdicts.items() if lacking else ():
        lineage = new.tracer.models.get(key) or ModelLineage()
        for edge, clauses in lineage.edges.items():
            if not (table := lacking.get((edge.source, edge.source_column))):
                continue
            if clauses == {"star"}:
                lacking[key, edge.target_column] = table
                continue
            reason = f"It names {edge.source_column}, which {table} lacks until a --full-refresh."
            line = lineage.named_at.get(edge[:2])
            verdict.failure = verdict.failure or Failure(reason, line, edge.source_column)


def add_readers_of_old_tables(verdicts: dict[str, Verdict], old: State, new: State) -> None:
    """A model that names a table without a ref does not follow it to a new name."""
    left = {each.asset_id: each for each in verdicts.values() if each.leaves_table}
    for model in new.project.models if left else ():
        if new.old_id(model.id) not in old.assets:
            continue
        before = old.assets[new.old_id(model.id)]
        parents = {
            new.old_id(key)
            for each in (model.id, *model.inlined)
            for key in new.project.assets[each].parents
        }
        for table in old.tracer.around.tables.seemingly_read(model.compiled_sql or "", before):
            if table.id in left and table.id not in parents and table.id != before.id:
                verdict = verdicts.setdefault(model.id, verdict_on(before, model.id, old.project))
                reason = (
                    f"It reads the table of {table.name} without a ref, and that is left behind."
                )
                verdict.failure = verdict.failure or Failure(reason)


def add_readers_of_failing_ephemerals(verdicts: dict[str, Verdict], old: State, new: State) -> None:
    """An ephemeral model is never run by itself, so it is its readers that fail."""
    pending = [key for key, each in verdicts.items() if each.failure and key in new.assets]
    while pending:
        parent = new.assets[pending.pop()]
        for model in new.project.models if parent.materialized == "ephemeral" else ():
            if parent.id in model.parents:
                before = old.assets.get(new.old_id(model.id), model)
                verdict = verdicts.setdefault(model.id, verdict_on(before, model.id, old.project))
                if not verdict.failure:
                    verdict.failure = Failure(
                        f"It holds the SQL of {parent.name}, which would fail."
                    )
                    pending.append(model.id)
