"""A model's own file, and the SQL that it compiles to on this run and on others."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from dbt_impact.errors import Unresolved
from dbt_impact.jinja import templates
from dbt_impact.jinja.alignment import Alignment
from dbt_impact.jinja.macros import Macros
from dbt_impact.jinja.outline import NotBalanced, Output, Part, outline
from dbt_impact.jinja.tags import tags_in
from dbt_impact.jinja.text import assignment_of
from dbt_impact.jinja.variants import Variants, variants_of
from dbt_impact.project.artifacts import Asset, Project

_TABLE = re.compile(r"""(ref|source)\s*\(((?:\s*['"][\w.-]+['"]\s*,?)+)\s*\)""")
_VAR = re.compile(r"""var\s*\(\s*['"](\w+)['"]\s*\)""")


class ModelSource:
    def __init__(self, model: Asset, project: Project, macros: Macros, home: Path | None) -> None:
        self.template: str = model.node.get("raw_code") or ""
        #: The id of each inlined ephemeral model, by the name of its CTE.
        self.ephemerals: dict[str, str] = {}
        self._model, self._project, self._macros, self._home = model, project, macros, home
        self._alignments: dict[str, Alignment] = {}

    @cached_property
    def sql(self) -> str:
        """The compiled SQL without the ephemeral models in it. They are read as tables instead."""
        sql = self._model.compiled_sql or ""
        for asset_id, text in self._model.inlined.items():
            name = re.match(r"\s*(\S+)\s+as\s*\(", text)
            if name is None or text.strip() not in sql:
                raise Unresolved("an ephemeral model is not inlined in the usual way")
            self.ephemerals[name[1].strip('"`[]').lower()] = asset_id
            stub = f"__inlined_{len(self.ephemerals)} as (select 1 as one)"
            sql = sql.replace(text.strip(), stub, 1)
        return sql

    def variants(self, stand_in: Callable[[str], str] | None = None) -> Variants:
        stateful = templates.stateful_branches_of(self.template, self._macros)
        if not stateful:
            return Variants()
        return variants_of(
            self.alignment(self.sql), self._parts, self.sql, stateful, self._table, stand_in
        )

    def alignment(self, sql: str) -> Alignment:
        if sql not in self._alignments:
            # dbt puts ephemeral models after the model's own `with`, or adds one for them.
            stubs = r"(?:__inlined_\d+ as \(select 1 as one\)\s*,?\s*)+"
            for pattern in (stubs, rf"\bwith\s*{stubs}") if self.ephemerals else (None,):
                own = re.sub(pattern, lambda each: " " * len(each[0]), sql) if pattern else sql
                self._alignments[sql] = found = Alignment(self.template, self._parts, own)
                if found.fits:
                    break
        return self._alignments[sql]

    def is_written(self, sql: str, offset: int) -> bool:
        """Whether what is at that offset is the template's own text, the same on each run."""
        if not tags_in(self.template):
            return True
        return self.alignment(sql).fits and not self.alignment(sql).writers(offset)

    def line_of(self, sql: str, offset: int, word: str) -> int | None:
        if self._lines_above is None:
            return None
        line = self.alignment(sql).line_of(offset, word)
        return line and line + self._lines_above

    @cached_property
    def _parts(self) -> tuple[Part, ...]:
        with suppress(NotBalanced):
            return outline(self.template)
        return (Output(0, len(self.template)),)

    @cached_property
    def _lines_above(self) -> int | None:
        """dbt trims a model's text, and takes a snapshot's from within its file."""
        relative = self._model.node.get("original_file_path")
        if self._home is None or not relative:
            return None
        with suppress(OSError, ValueError):
            text = (self._home / relative.replace("\\", "/")).read_bytes().decode("utf-8")
            if text.count(self.template) == 1:
                return len(text.partition(self.template)[0].split("\n")) - 1
        return None

    def _table(self, tag: str) -> str | None:
        """The table that a tag names, as `{{ this }}` does, or through one variable."""
        code = _code(tag)
        assignments = filter(None, map(assignment_of, tags_in(self.template)))
        values = [value.rstrip("-").strip() for name, value in assignments if name == code]
        if variable := _VAR.fullmatch(code):
            values = [_code(str(each)) for each in self._project.values.every_value(variable[1])]
        code = values[0] if len(set(values)) == 1 else code
        found = [self._model] if code == "this" else []
        if call := _TABLE.fullmatch(code):
            names = re.findall(r"[\w.-]+", call[2])
            parents = filter(None, map(self._project.assets.get, self._model.parents))
            found = [
                each
                for each in parents
                if each.node["name"] == names[-1]
                and each.node.get("source_name") == (names[0] if call[1] == "source" else None)
            ]
        if len(found) != 1:
            return None
        if found[0].materialized == "ephemeral":
            return next((k for k, each in self.ephemerals.items() if each == found[0].id), None)
        return str(found[0].node.get("relation_name") or ".".join(filter(None, found[0].path)))


def _code(tag: str) -> str:
    return re.sub(r"^\{\{[-+]?|-?\}\}$", "", tag.strip()).strip()
