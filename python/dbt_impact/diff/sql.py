"""Compares the SQL of one model in the two states, column by column and for its rows."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from sqlglot.errors import TokenError

from dbt_impact.diff.changes import Failure, Finding, Verdict
from dbt_impact.diff.expressions import Context, Scope
from dbt_impact.diff.forms import Column, Form, Numbers, Unlisted, Value
from dbt_impact.diff.joins import renamed
from dbt_impact.diff.queries import WouldFail, read_query
from dbt_impact.diff.sides import Side
from dbt_impact.diff.states import State
from dbt_impact.errors import Unresolved
from dbt_impact.lineage.model import ModelTracer
from dbt_impact.project.artifacts import Asset
from dbt_impact.sql.relation import Key
from dbt_impact.sql.sites import Sites
from dbt_impact.sql.syntax import parse
from dbt_impact.sql.understood import require_understood


@dataclass
class _Read:
    sql: str
    form: Form
    context: Context
    keys: list[Key]
    sites: Sites


@dataclass
class SqlComparison:
    old: Side
    new: Side
    numbers: Numbers
    #: Whether a key may be relied on, which one is not if the branch changes its table.
    holds: Callable[[Key], bool]
    #: Whether a table that it reads has other columns, so that the same SQL may give other data.
    reads_reshaped: bool

    def add_to(self, verdict: Verdict) -> None:
        for before, after, is_partial in self._pairs():
            try:
                old, new = self._read(self.old, before), self._read_new(after, verdict)
            except (Unresolved, RecursionError, AssertionError) as error:
                is_same = self._tokens(self.old, before) == self._tokens(self.new, after)
                if self.reads_reshaped or not is_same:
                    cause = error if isinstance(error, Unresolved) else "it is nested too deeply"
                    verdict.add(Finding("unknown", detail=f"Its SQL cannot be compared: {cause}."))
                continue
            for finding in self._findings(old, new):
                # A column that only some runs give or lose is still there on others.
                is_shape = finding.change in ("added", "removed", "renamed")
                if (
                    not is_partial
                    or not is_shape
                    or finding[:2] in (e[:2] for e in verdict.findings)
                ):
                    verdict.add(finding)
                else:
                    verdict.add(Finding("unknown", detail="Its columns differ between runs."))
            self._add_failures(old, new, verdict)
            relied = {each for key in new.keys for each in key.premises if key.guards}
            verdict.premises |= relied - {each for key in old.keys for each in key.premises}

    def _pairs(self) -> Iterator[tuple[str, str, bool]]:
        """The SQL of both states for each kind of run, and whether an earlier pair had other
        SQL."""
        sides = (self.old, self.new)
        before, after = (each.variants for each in sides)
        conditions = [frozenset().union(*each.sql) for each in (before, after)]
        pairs = []
        if before.compiled == after.compiled and before.compiled is not None:
            pairs.append((self.old.source.sql, self.new.source.sql))
        runs = {a | b for a in before.sql or [frozenset()] for b in after.sql or [frozenset()]}
        for run in sorted(runs, key=sorted):
            old, new = (
                side.variants.sql.get(run & own, side.source.sql)
                for side, own in zip(sides, conditions, strict=True)
            )
            pairs.append((old, new))
        for place, pair in enumerate(dict.fromkeys(pairs)):
            yield *pair, place > 0

    def _read_new(self, sql: str, verdict: Verdict) -> _Read:
        try:
            return self._read(self.new, sql)
        except WouldFail as error:
            # The blank of a tag that was not run may stand for any number of columns.
            if not any(name in sql for name in self.new.stand_ins):
                verdict.failure = verdict.failure or Failure(f"{error}.")
            raise

    def _read(self, side: Side, sql: str) -> _Read:
        state, model, numbers = side.state, side.model, self.numbers
        around = state.tracer.around
        lookups: dict[int, Key] = {}
        try:
            statement = ModelTracer(model, around).read(sql, side.source).statement
            tree, sites = statement.tree, statement.sites
            lookups = {} if side.hidden else statement.lookups
        except Unresolved:
            tree, tokens = parse(sql, around.engine)
            require_understood(tree)
            sites = Sites(sql, tokens)
        lookups = {join: key for join, key in lookups.items() if self.holds(key)}

        def find_table(path: tuple[str, ...]) -> Form | None:
            inlined = side.source.ephemerals.get(path[0].lower()) if len(path) == 1 else None
            found = [state.project.assets[inlined]] if inlined else around.tables.find(path, model)
            return self._table(state, min(found, key=lambda each: each.id)) if found else None

        context = Context(
            numbers,
            around.engine,
            find_table,
            side.steady,
            set(lookups),
            side.stand_ins,
            read_query,
        )
        scope = Scope(context)
        form = renamed(read_query(tree, scope), None, scope)
        return _Read(sql, form, context, list(lookups.values()), sites)

    def _table(self, state: State, asset: Asset) -> Form:
        relation = state.tracer.trace(asset)
        table = self.numbers.of("table", state.old_id(asset.id))
        rest = Unlisted(table)
        columns = tuple(
            Column(each.name, rest.value(state.old_names.get((asset.id, name), name), self.numbers))
            for each in relation.fields
            for name in [each.name.lower()]
        )
        is_listed = not relation.unlisted and len(relation.by_name) == len(relation.fields)
        return Form(table, table, columns, ()) if is_listed else Form(table, table, (), (rest,))

    def _findings(self, old: _Read, new: _Read) -> Iterator[Finding]:
        def line(value: Value, offset: int | None = None) -> int | None:
            """That of the first item or clause in it which production does not have."""
            fresh = (at for number, at in value.trail if number not in old.context.seen)
            return self._line(new, min(fresh, default=offset))

        rest = [
            [each.value("*", self.numbers).number for each in e.form.unlisted] for e in (old, new)
        ]
        if rest[0] != rest[1]:
            yield Finding("unknown", detail="It selects other columns, whose names are not known.")
        # An ephemeral model's order can decide which rows its readers keep.
        is_reordered = old.form.order.number != new.form.order.number
        is_reordered &= self.new.model.materialized == "ephemeral"
        if old.form.rows.number != new.form.rows.number or is_reordered:
            yield Finding("rows", line=line(new.form.rows))

        before, after = self._by_name(old.form), self._by_name(new.form)
        added = {name: each for name, each in after.items() if name not in before}
        for name, column in before.items():
            now = after.get(name)
            twin = next(
                (k for k, e in added.items() if e.value.number == column.value.number), None
            )
            if now is None and twin:
                at = self._line(new, added[twin].offset)
                yield Finding("renamed", name.lower(), added.pop(twin).name.lower(), at)
            elif now is None:
                yield Finding("removed", name.lower())
            elif now.value.number != column.value.number:
                change = "type" if now.value.untyped == column.value.untyped else "values"
                yield Finding(change, name.lower(), line=line(now.value, now.offset))
        for name, column in added.items():
            yield Finding("added", name.lower(), line=self._line(new, column.offset))

    def _add_failures(self, old: _Read, new: _Read, verdict: Verdict) -> None:
        for name, offset in new.context.ambiguous.items():
            if name not in old.context.ambiguous and not verdict.failure:
                reason = f"The name {name} now fits columns of two tables."
                verdict.failure = Failure(reason, self._line(new, offset), name)
        for name in sorted(old.context.ctes & new.context.strangers - old.context.strangers):
            verdict.failure = verdict.failure or Failure(
                f"It reads {name}, which is no longer a CTE."
            )
        twice = [len(each.form.columns) - len(self._by_name(each.form)) for each in (old, new)]
        if twice[1] > twice[0] and not verdict.failure:
            verdict.failure = Failure("It would have two columns of one name.")

    def _by_name(self, form: Form) -> dict[str, Column]:
        minds_case = self.new.state.tracer.around.engine.case_sensitive
        return {each.name if minds_case else each.name.lower(): each for each in form.columns}

    def _line(self, read: _Read, offset: int | None) -> int | None:
        if offset is None:
            return None
        return self.new.source.line_of(read.sql, offset, read.sites.word_at(offset))

    def _tokens(self, side: Side, sql: str) -> list[str]:
        """Its words and marks, with keywords in one case."""
        text = side.steady(sql)
        try:
            tokens = side.state.tracer.around.engine.dialect.tokenize(text)
        except TokenError:
            return [text]
        written = (text[each.start : each.end + 1] for each in tokens)
        return [each.lower() if each.isidentifier() else each for each in written]
