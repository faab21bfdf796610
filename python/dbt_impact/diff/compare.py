"""Judges each node of the branch against production's, parents first."""

from __future__ import annotations

import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

from dbt_impact.diff import failures, listing, others, settings
from dbt_impact.diff.changes import Finding, Verdict, file_of, verdict_on
from dbt_impact.diff.forms import Numbers
from dbt_impact.diff.sql import Side, SqlComparison
from dbt_impact.diff.states import State, check_comparable, read_from_production, share_columns
from dbt_impact.jinja.templates import code_behind
from dbt_impact.lineage.outputs import REBUILT_WHOLE
from dbt_impact.project.artifacts import Asset, Project
from dbt_impact.sql.dialects import Engine
from dbt_impact.sql.relation import Key, asset_relation

#: A new model's SQL is compared with that of so many removed ones, to see if it is one of them.
MOST_CANDIDATES = 10

_OF_THE_RUN = re.compile(
    r"\btarget\s*(\.(?!type\b)|\[)|\bthis\.|\b(env_var|run_started_at|datetime|flags|invocation_\w+)\b"
    r"|columns_in_(relation|query)|get_relation"
)
_VAR = re.compile(r"\bvar\s*\(")


def compare(old: Project, new: Project, engine: Engine, project_dir: Path) -> list[Verdict]:
    """A verdict on each node that differs in any way, even one that changes no data."""
    check_comparable(old, new)
    return _Comparison(share_columns(old, new), new, engine, project_dir).run()


class _Comparison:
    def __init__(self, old: Project, new: Project, engine: Engine, project_dir: Path) -> None:
        self.old, self.new = State(old, engine, project_dir), State(new, engine, project_dir)
        self.numbers = Numbers()
        self.verdicts: dict[str, Verdict] = {}
        self.removed = {k: each for k, each in self.old.assets.items() if k not in self.new.assets}
        # These four have the branch's ids.
        self.judged: set[str] = set()
        #: The assets that differ in any way, and all that come after them.
        self.touched: set[str] = set()
        #: Those whose data may change.
        self.tainted: set[str] = set()
        #: Those whose columns, or the order of them, are not as in production.
        self.reshaped: set[str] = set()

    def run(self) -> list[Verdict]:
        assets = self.new.assets
        parents = {key: [e for e in each.parents if e in assets] for key, each in assets.items()}
        filled = others.filled_by_other_hooks(self.old, self.new)
        for key in TopologicalSorter(parents).static_order():
            verdict = self._judge(assets[key])
            if key in filled:
                verdict = verdict or verdict_on(assets[key], key, self.old.project)
                verdict.add(
                    Finding("unknown", detail="A hook writes to it, and hooks have changed.")
                )
            self.judged.add(key)
            if verdict:
                self.verdicts[key] = verdict
            if verdict or self.touched.intersection(parents[key]):
                self.touched.add(key)
            if (verdict and verdict.changes_data) or self.tainted.intersection(parents[key]):
                self.tainted.add(key)
        for key, asset in self.removed.items():
            self.verdicts[key] = verdict = verdict_on(asset, None, self.old.project)
            verdict.add(Finding("removed"))
            verdict.leaves_table = True
        failures.add_readers_of_old_tables(self.verdicts, self.old, self.new)
        return [*self.verdicts.values(), *others.verdicts(self.old, self.new, self.verdicts)]

    def _judge(self, new: Asset) -> Verdict | None:
        old = self.old.assets.get(new.id) or self._renamed_from(new)
        if old is None:
            verdict = verdict_on(new, new.id, self.new.project)
            verdict.add(Finding("added"))
            verdict.failure = failures.of_model(None, Side(self.new, new)) if new.is_query else None
            return verdict

        verdict = verdict_on(old, new.id, self.old.project)
        verdict.file = file_of(new.node, self.new.project)
        moved = settings.moved(old, new)
        if old.id != new.id:
            verdict.add(Finding("renamed", new_name=new.name))
        if moved:
            verdict.add(moved)
            verdict.leaves_table = True
            if old.is_query and old.materialized not in REBUILT_WHOLE:
                verdict.add(Finding("rows", detail="Its new table starts without the old rows."))
        verdict.needs_build = old.materialized != new.materialized
        if new.node["resource_type"] == "source":
            verdict.findings += settings.source_findings(old, new)
        else:
            is_same_dbt = self.old.project.dbt_version == self.new.project.dbt_version
            for finding in settings.config_findings(old, new, is_same_dbt):
                verdict.add(finding)
            if settings.builders(self.old, old) != settings.builders(self.new, new):
                detail = "A hook, a header or a macro that stores it has changed."
                verdict.add(Finding("unknown", detail=detail))
        differs = others.is_described_otherwise(old.node, new.node)
        if new.node["resource_type"] == "seed":
            self._judge_seed(old, new, verdict)
        elif new.is_query and not new.is_imported:
            differs |= self._judge_model(Side(self.old, old), Side(self.new, new), verdict)
        is_news = verdict.findings or verdict.failure or verdict.hides_vars or verdict.needs_build
        return verdict if differs or is_news else None

    def _renamed_from(self, new: Asset) -> Asset | None:
        """The removed asset that this new one is, by its table, its file or what its SQL gives."""
        alike = [
            e for e in self.removed.values() if e.node["resource_type"] == new.node["resource_type"]
        ]
        is_source = new.node["resource_type"] == "source"
        found = [
            e
            for e in alike
            if (
                e.path[1:] == new.path[1:]
                if is_source
                else settings.table_name(e) == settings.table_name(new)
            )
        ]
        checksum = (new.node.get("checksum") or {}).get("checksum")
        found = found or [
            e for e in alike if checksum and e.node["checksum"]["checksum"] == checksum
        ]
        if not found and new.is_query and not new.is_python:
            found = [each for each in alike[:MOST_CANDIDATES] if self._gives_the_same(each, new)]
        if len(found) != 1:
            return None
        self.new.old_ids[new.id] = found[0].id
        read_from_production(new, found[0])
        return self.removed.pop(found[0].id)

    def _gives_the_same(self, old: Asset, new: Asset) -> bool:
        trial = verdict_on(old, new.id, self.old.project)
        if old.compiled_sql is None or old.is_python:
            return False
        self._compare_sql(Side(self.old, old), Side(self.new, new), trial)
        return not trial.changes_data

    def _judge_seed(self, old: Asset, new: Asset, verdict: Verdict) -> None:
        checksum = new.node.get("checksum") or {}
        if checksum.get("name") == "path":
            detail = "It is too large for dbt to keep a checksum, so it may have changed."
            verdict.add(Finding("unknown", detail=detail))
        elif checksum != (old.node.get("checksum") or {}):
            verdict.add(Finding("rows", detail="Its file has changed."))
        else:
            fields = self.new.tracer.trace(new).fields
            self.old.project.catalog.columns[old.id] = [each.name for each in fields]
            return
        if old.built_columns is None:
            self.old.tracer.settle(old.id, asset_relation(old.id, old.name, None))
        before, after = self._columns(old, new)
        if old.built_columns is not None:
            verdict.findings += (Finding("removed", name) for name in before if name not in after)
            verdict.findings += (Finding("added", name) for name in after if name not in before)
        if before != after:
            self.reshaped.add(new.id)

    def _judge_model(self, old: Side, new: Side, verdict: Verdict) -> bool:
        """Add what its code changes. Return whether that, or anything behind it, differs at all."""
        reshaped = self._reshaped_tables(new.model)
        is_same_recipe = old.recipe == new.recipe
        if new.model.is_python or old.model.is_python or new.model.compiled_sql is None:
            is_same = is_same_recipe or _is_same_python(old.source.template, new.source.template)
            if reshaped or not is_same:
                self._give_up(old.model, new.model, verdict, "It is no SQL that can be compared.")
            return not is_same_recipe

        is_same_sql = old.steady(old.model.compiled_sql or "") == new.steady(new.model.compiled_sql)
        if is_same_recipe and is_same_sql and not reshaped:
            verdict.hides_vars = _uses_vars(new) and _hides_vars(new)
            return False
        if (
            is_same_recipe
            and not is_same_sql
            and (old.model.compiled_sql is None or _depends_on_run(new))
        ):
            # Only a var can be the branch's doing, so both states go by one of the two texts.
            first, second = (new, old) if old.model.compiled_sql is None else (old, new)
            for key in ("compiled_code", "extra_ctes"):
                second.model.node[key] = first.model.node.get(key)
            old, new = Side(self.old, old.model), Side(self.new, new.model)
            verdict.hides_vars, is_same_sql = _uses_vars(new), True
            if not reshaped:
                return False
        if old.model.compiled_sql is None:
            self._give_up(
                old.model, new.model, verdict, "Production's state lacks its compiled SQL."
            )
            return True

        verdict.is_edited = bool(verdict.findings) or not (is_same_recipe and is_same_sql)
        verdict.hides_vars |= _uses_vars(new) and _hides_vars(new)
        self._judge_sql(old, new, verdict, reshaped)
        return True

    def _judge_sql(self, old: Side, new: Side, verdict: Verdict, reshaped: list[Asset]) -> None:
        if new.model.materialized not in REBUILT_WHOLE and verdict.is_edited:
            # Its table would keep a column that its SQL has lost, but only until a full refresh.
            for side in (old, new):
                side.state.project.catalog.columns.pop(side.model.id, None)
        self._prepare(old.model)
        before, _ = self._columns(old.model, new.model)
        verdict.failure = failures.of_model(old, new)
        if not listing.adapt(old, new, reshaped, verdict):
            self._compare_sql(old, new, verdict)
        if old.hidden != new.hidden:
            verdict.add(
                Finding("unknown", detail="Jinja has changed that this compile did not run.")
            )
        failures.add_hidden_readers(old, new, reshaped, verdict)
        failures.add_storage_findings(new.model, self.new.tracer.trace(new.model), verdict)

        for finding in verdict.findings:
            if finding.change == "renamed" and finding.column and finding.new_name:
                self.new.old_names[new.model.id, finding.new_name] = finding.column
        if self.new.tracer.models[new.model.id].reason and verdict.findings:
            self._give_up(old.model, new.model, verdict, None)
        elif before != self._columns(old.model, new.model)[1]:
            self.reshaped.add(new.model.id)
        if verdict.failure and not verdict.is_edited:
            # What it gives depends on how it is repaired.
            verdict.findings.clear()

    def _compare_sql(self, old: Side, new: Side, verdict: Verdict) -> None:
        def holds(key: Key) -> bool:
            return not any(each.asset in self.tainted for each in key.guards)

        self._prepare(old.model)
        for side in (old, new):
            side.state.tracer.trace(side.model)
        SqlComparison(old, new, self.numbers, holds).add_to(verdict)

    def _give_up(self, old: Asset, new: Asset, verdict: Verdict, reason: str | None) -> None:
        """Its columns are no longer known, so no reader is judged by those that the catalog has."""
        if reason or any(
            each.change in ("added", "removed", "renamed") for each in verdict.findings
        ):
            verdict.add(Finding("unknown", detail=reason or "Its columns cannot all be told."))
        for state, asset in ((self.old, old), (self.new, new)):
            state.tracer.settle(asset.id, asset_relation(asset.id, asset.name, None))

    def _prepare(self, old: Asset) -> None:
        """What is the same in both states is traced once."""
        pending, seen = list(old.parents), set()
        while pending:
            key = pending.pop()
            if key in seen or key not in self.old.tracer.waiting:
                continue
            seen.add(key)
            if key in self.new.assets and key not in self.touched and key in self.judged:
                self.old.tracer.settle(key, self.new.tracer.trace(self.new.assets[key]))
            else:
                pending += self.old.project.assets[key].parents

    def _columns(self, old: Asset, new: Asset) -> tuple[list[str], list[str]]:
        before, after = self.old.tracer.trace(old), self.new.tracer.trace(new)
        return [e.name.lower() for e in before.fields], [e.name.lower() for e in after.fields]

    def _reshaped_tables(self, model: Asset) -> list[Asset]:
        """Those that the model refs, or that its SQL may name without a ref."""
        sql = (model.compiled_sql or "").lower() if self.reshaped else ""
        assets = (self.new.assets[key] for key in sorted(self.reshaped))
        named = (
            {e.id for e in self.new.tracer.around.tables.seemingly_read(sql, model)}
            if sql
            else set()
        )
        return [each for each in assets if each.id in named or each.id in model.parents]


def _uses_vars(side: Side) -> bool:
    return any(map(_VAR.search, side.recipe))


def _hides_vars(side: Side) -> bool:
    """Whether a var is used in a part that some compiles leave out."""
    template = side.source.template
    tags = (code_behind(tag, template) for tags in side.variants.unrun.values() for tag in tags)
    conditions = {each for run in side.variants.sql for each in run}
    return any(map(_VAR.search, (*side.hidden, *side.state.recipe(*tags), *conditions)))


def _depends_on_run(side: Side) -> bool:
    return bool(side.hidden) or any(map(_OF_THE_RUN.search, side.recipe))


def _is_same_python(before: str, after: str) -> bool:
    try:
        return ast.dump(ast.parse(before)) == ast.dump(ast.parse(after))
    except (SyntaxError, ValueError):
        return False
