"""Judges each node of the branch against production's, parents first."""

from __future__ import annotations

import ast
from dataclasses import replace
from graphlib import TopologicalSorter
from pathlib import Path

from dbt_impact.diff import failures, hooks, listing, others, settings
from dbt_impact.diff.changes import GONE, Finding, Verdict, file_of, verdict_on
from dbt_impact.diff.forms import Numbers
from dbt_impact.diff.sides import Side, sides, uses_vars
from dbt_impact.diff.sql import SqlComparison
from dbt_impact.diff.states import State, check_comparable, read_from_production, share_columns
from dbt_impact.lineage.outputs import REBUILT_WHOLE
from dbt_impact.project.artifacts import Asset, Project
from dbt_impact.project.seeds import is_large_seed, seed_digest
from dbt_impact.sql.dialects import Engine
from dbt_impact.sql.relation import Key, asset_relation

#: A new model's SQL is compared with that of so many removed ones, to see if it is one of them.
MOST_CANDIDATES = 10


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
        namers = zip(settings.namers(self.old), settings.namers(self.new), strict=True)
        self.namers_differ = [before != after for before, after in namers]
        self.elsewhere = {
            key: self.removed.pop(key)
            for key, each in list(self.removed.items())
            if _is_left_to_target(each, new)
        }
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
        by_hooks, by_vars_of_hooks = hooks.reached_by_hooks(self.old, self.new)
        hooked = (by_hooks | by_vars_of_hooks) & self.old.assets.keys()
        for key in TopologicalSorter(parents).static_order():
            verdict = self._judge(assets[key])
            if key in hooked:
                verdict = verdict or verdict_on(assets[key], key, self.old.project)
                verdict.hides_vars |= key in by_vars_of_hooks
                if key in by_hooks:
                    detail = "Hooks have changed, and one writes to it or makes what it uses."
                    verdict.add(Finding("unknown", detail=detail))
            self.judged.add(key)
            if verdict:
                self.verdicts[key] = verdict
            is_only_doubted = verdict and verdict.file_digest and not verdict.findings
            if (verdict and not is_only_doubted) or self.touched.intersection(parents[key]):
                self.touched.add(key)
            if (verdict and verdict.changes_data) or self.tainted.intersection(parents[key]):
                self.tainted.add(key)
        for key, asset in self.removed.items():
            self.verdicts[key] = verdict = verdict_on(asset, None, self.old.project)
            verdict.add(Finding("removed"))
            verdict.leaves_table = True
        for key, asset in self.elsewhere.items():
            self.verdicts[key] = self._judge_elsewhere(asset)
        failures.add_readers_of_unstored_columns(self.verdicts, self.new)
        failures.add_readers_of_old_tables(self.verdicts, self.old, self.new)
        failures.add_readers_of_failing_ephemerals(self.verdicts, self.old, self.new)
        return [*self.verdicts.values(), *others.verdicts(self.old, self.new, self.verdicts)]

    def _judge(self, new: Asset) -> Verdict | None:
        old = self.old.assets.get(new.id) or self._renamed_from(new)
        if old is None:
            verdict = verdict_on(new, new.id, self.new.project)
            if not _is_left_to_target(new, self.old.project):
                verdict.add(Finding("added"))
            if new.is_query:
                side = Side(self.new, new)
                verdict.failure = failures.of_model(None, side) or failures.of_contract(None, side)
            return verdict

        verdict = verdict_on(old, new.id, self.old.project)
        verdict.file = file_of(new.node, self.new.project)
        moved = settings.moved(old, new) or settings.moved_by_macro(old, new, self.namers_differ)
        if old.id != new.id:
            verdict.add(Finding("renamed", new_name=new.name))
        if moved:
            verdict.add(moved)
            verdict.leaves_table = moved.change in GONE
            if verdict.leaves_table and old.is_query and old.materialized not in REBUILT_WHOLE:
                verdict.add(Finding("rows", detail="Its new table starts without the old rows."))
        verdict.needs_build = old.materialized != new.materialized
        if new.node["resource_type"] == "source":
            verdict.findings += settings.source_findings(old, new)
        else:
            is_same_dbt = self.old.project.dbt_version == self.new.project.dbt_version
            for finding in settings.config_findings(old, new, is_same_dbt):
                verdict.add(finding)
            builders = settings.builders(self.new, new)
            verdict.hides_vars = uses_vars(builders)
            if settings.builders(self.old, old) != builders:
                detail = "A hook, a header or a macro that stores it has changed."
                verdict.add(Finding("unknown", detail=detail))
        differs = others.is_described_otherwise(old.node, new.node)
        if new.node["resource_type"] == "seed":
            self._judge_seed(old, new, verdict)
        elif new.is_query and not new.is_imported:
            pair = sides(self.old, old, self.new, new)
            differs |= self._judge_model(*pair, verdict)
            if differs or settings.has_contract(old) != settings.has_contract(new):
                verdict.failure = verdict.failure or failures.of_contract(*pair)
        is_news = verdict.findings or verdict.failure or verdict.hides_vars or verdict.needs_build
        return verdict if differs or is_news or verdict.file_digest else None

    def _judge_elsewhere(self, old: Asset) -> Verdict:
        """A node that only production's target enables, and so has no compiled SQL here."""
        verdict = verdict_on(old, old.id, self.old.project)
        template = self.new.project.disabled[old.id].get("raw_code") or ""
        is_same = self.old.recipe(old.node.get("raw_code") or "") == self.new.recipe(template)
        if (
            not is_same
            or self.reshaped.intersection(old.parents)
            or self.removed.keys() & old.parents
        ):
            verdict.add(
                Finding("unknown", detail="This target disables it, so it is not compiled.")
            )
        return verdict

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
        self._compare_sql(*sides(self.old, old, self.new, new), trial, [])
        return not trial.changes_data

    def _judge_seed(self, old: Asset, new: Asset, verdict: Verdict) -> None:
        names = [each.name for each in self.new.tracer.trace(new).fields]
        if is_large_seed(old) and is_large_seed(new):
            built = old.built_columns or names
            if list(map(str.lower, built)) == list(map(str.lower, names)):
                verdict.file_digest = seed_digest(new, self.new.tracer.project_dir)
            is_same = verdict.file_digest is not None
        else:
            is_same = old.node.get("checksum") == new.node.get("checksum")
        if is_same:
            self.old.project.catalog.columns[old.id] = names
            return
        verdict.add(Finding("rows", detail="Its file has changed."))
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
        is_same_recipe = (old.recipe, old.surroundings) == (new.recipe, new.surroundings)
        if new.model.is_python or old.model.is_python or new.model.compiled_sql is None:
            is_same = is_same_recipe or (
                old.surroundings == new.surroundings
                and _is_same_python(old.source.template, new.source.template)
            )
            if reshaped or not is_same:
                self._give_up(old.model, new.model, verdict, "It is no SQL that can be compared.")
            return not is_same_recipe

        is_same_sql = old.steady(old.model.compiled_sql or "") == new.steady(new.model.compiled_sql)
        verdict.hides_vars |= new.hides_vars
        if is_same_recipe and is_same_sql and not reshaped:
            return False
        if (
            is_same_recipe
            and not is_same_sql
            and (old.model.compiled_sql is None or new.depends_on_run)
        ):
            # Only a var can be the branch's doing, so both states go by one of the two texts.
            first, second = (new, old) if old.model.compiled_sql is None else (old, new)
            for key in ("compiled_code", "extra_ctes"):
                second.model.node[key] = first.model.node.get(key)
            old, new = sides(self.old, old.model, self.new, new.model)
            verdict.hides_vars |= uses_vars(new.recipe)
            is_same_sql = True
            if not reshaped:
                return False
        if old.model.compiled_sql is None:
            self._give_up(
                old.model, new.model, verdict, "Production's state lacks its compiled SQL."
            )
            return True

        verdict.is_edited = bool(verdict.findings) or not (is_same_recipe and is_same_sql)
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
            self._compare_sql(old, new, verdict, reshaped)
        if old.hidden != new.hidden:
            verdict.add(
                Finding("unknown", detail="Jinja has changed that this compile did not run.")
            )
        failures.add_hidden_readers(old, new, reshaped, verdict)
        failures.add_storage_findings(new.model, verdict)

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

    def _compare_sql(self, old: Side, new: Side, verdict: Verdict, reshaped: list[Asset]) -> None:
        def holds(key: Key) -> bool:
            return not any(each.asset in self.tainted for each in key.guards)

        self._prepare(old.model)
        for side in (old, new):
            side.state.tracer.trace(side.model)
        SqlComparison(old, new, self.numbers, holds, bool(reshaped)).add_to(verdict)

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


def _is_left_to_target(asset: Asset, other: Project) -> bool:
    """Whether the other state lacks the asset only because its target disables it."""
    node = other.disabled.get(asset.id)
    return bool(node and settings.follows_target("enabled", asset, replace(asset, node=node)))


def _is_same_python(before: str, after: str) -> bool:
    try:
        return ast.dump(ast.parse(before)) == ast.dump(ast.parse(after))
    except (SyntaxError, ValueError):
        return False
