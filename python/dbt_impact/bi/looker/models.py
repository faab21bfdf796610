"""Settles what each name means in a model: its includes, refinements and extensions."""

from __future__ import annotations

import re
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce

from dbt_impact.bi.content import Content
from dbt_impact.bi.files import File
from dbt_impact.bi.looker.explores import Explore
from dbt_impact.bi.looker.formulas import Tracer
from dbt_impact.bi.looker.projects import Projects, is_dashboard, model_name
from dbt_impact.bi.looker.syntax import Block, overlaid
from dbt_impact.bi.looker.views import View, names_a_table, unnesting
from dbt_impact.bi.options import Options
from dbt_impact.bi.sources import Opaque, Source
from dbt_impact.bi.uses import blind

_OTHER_VIEW = re.compile(r"(\w+)\.(?:SQL_TABLE_NAME|\w+\._parameter_value)|parameter\s+(\w+)\.")


@dataclass(frozen=True)
class Defined:
    """A view or an explore, with all that it extends and all that refines it."""

    block: Block
    layers: tuple[Block, ...]
    #: Why the files do not tell what it is.
    doubt: str = ""
    is_template: bool = False


@dataclass
class Shared:
    """What the models of one import have in common."""

    content: Content
    options: Options
    projects: Projects
    #: Models in which a view comes out the same share its dataset.
    views: dict[Hashable, View] = field(default_factory=dict)
    #: The blocks that have gone into a dataset.
    used: set[Block] = field(default_factory=set)
    view_keys: set[str] = field(default_factory=set)


class Model:
    """A model file with its includes. A file that no model includes is read in the same way."""

    def __init__(self, file: File, shared: Shared) -> None:
        self.shared = shared
        self.file = file
        self.name = model_name(file)
        self.files = shared.projects.included(file)
        project = shared.projects.project_of[file]
        parsed = [shared.projects.parsed(e, project) for e in self.files if not is_dashboard(e)]
        self.connection = ["", *(name for e in parsed for name in e.names("connection"))][-1]
        self.datagroups = {each.name: each for block in parsed for each in block.all("datagroup")}
        self._layers: dict[tuple[str, str], list[Block]] = {}
        for kind in ("view", "explore"):
            for each in (each for block in parsed for each in block.all(kind)):
                self._layers.setdefault((kind, each.name.lstrip("+").lower()), []).append(each)
        self._defined: dict[tuple[str, str], Defined] = {}
        self._views: dict[tuple[str, bool, str | None], View] = {}
        self._explores: dict[str, Explore] = {}

    @cached_property
    def tracer(self) -> Tracer:
        return Tracer(self.shared.options, self.connection, self._view_table)

    def explores(self) -> list[Explore]:
        names = (name for kind, name in self._layers if kind == "explore")
        found = (self.explore(n) for n in names if not self.defined("explore", n).is_template)
        return [each for each in found if each]

    def explore(self, name: str) -> Explore | None:
        name = name.lower()
        if name not in self._explores and ("explore", name) in self._layers:
            self._explores[name] = Explore(self, self.defined("explore", name))
        return self._explores.get(name)

    def view(self, name: str, is_joined_by_sql: bool = False, table: str | None = None) -> View:
        """`table` is the `sql_table_name` that an explore or a join puts in place of the view's."""
        name = name.lower()
        if (name, is_joined_by_sql, table) not in self._views:
            defined = self.defined("view", name)
            block = defined.block
            if table:
                other = Block(block.name, block.file, block.line, {"sql_table_name": table})
                block = overlaid(block, other)
            has_table = names_a_table(block) or not (is_joined_by_sql or unnesting(block))
            key = (self._meaning(name, set()), self.connection, has_table, table)
            if key not in self.shared.views:
                self.shared.views[key] = self._new_view(replace(defined, block=block), has_table)
            self._views[name, is_joined_by_sql, table] = self.shared.views[key]
        return self._views[name, is_joined_by_sql, table]

    def add_unused_views(self) -> None:
        """Views that no explore has, so that their columns are still known to be named."""
        for (kind, name), layers in self._layers.items():
            if kind == "view" and not self.shared.used.issuperset(layers):
                # Looker names the view of a nested record after its table and its column.
                is_nested = "__" in name
                if not self.defined(kind, name).is_template:
                    self.view(name, is_nested)

    def parameter(self, name: str) -> Block | None:
        view, _, own = name.rpartition(".")
        parameters = self.defined("view", view.lower()).block.all("parameter")
        return next((each for each in parameters if each.name == own), None)

    def defined(self, kind: str, name: str) -> Defined:
        if (kind, name) not in self._defined:
            # It is what a parent that extends this one again will find.
            doubt = f"the {kind} {name} extends itself"
            self._defined[kind, name] = Defined(Block(name), (), doubt)
            self._defined[kind, name] = self._merged(kind, name)
        return self._defined[kind, name]

    def _merged(self, kind: str, name: str) -> Defined:
        found = self._layers.get((kind, name), [])
        bases = [each for each in found if not each.name.startswith("+")]
        layers = [*bases, *(each for each in found if each.name.startswith("+"))]
        parents = [
            self.defined(kind, e.lower()) for layer in layers for e in layer.names("extends")
        ]
        doubts = [each.doubt for each in parents if each.doubt]
        if len(bases) != 1:
            problem = "is defined more than once in" if bases else "is not among"
            doubts.insert(0, f"the {kind} {name} {problem} the included files")
        if not layers:
            return Defined(Block(name), (), doubts[0])
        block = reduce(overlaid, [*(each.block for each in parents), *layers], Block())
        block.name, block.file, block.line = (
            layers[0].name.lstrip("+"),
            layers[0].file,
            layers[0].line,
        )
        return Defined(
            block,
            (*(layer for each in parents for layer in each.layers), *layers),
            doubts[0] if doubts else "",
            any(each.values.get("extension") == "required" for each in layers),
        )

    def _meaning(self, name: str, seen: set[str]) -> Hashable:
        """What is equal in two models only if the view is the same in both."""
        seen.add(name)
        defined = self.defined("view", name)
        if any(each.all("explore_source") for each in defined.block.all("derived_table")):
            return name, self.file
        texts = (text for _, text in defined.block.texts())
        named = {(a or b).lower() for text in texts for a, b in _other_views(text)}
        others = tuple(self._meaning(each, seen) for each in sorted(named - seen))
        triggers = (
            e for t in defined.block.all("derived_table") for e in t.names("datagroup_trigger")
        )
        return name, defined.layers, others, tuple(map(self.datagroups.get, triggers))

    def _new_view(self, defined: Defined, has_table: bool) -> View:
        name = defined.block.name
        place = self.name or self.file.name
        keys = (name, f"{place}.{name}", f"{self.file.name}.{name}.{len(self._views)}")
        key = next(each for each in keys if each not in self.shared.view_keys)
        self.shared.view_keys.add(key)
        self.shared.used.update(defined.layers)
        dataset = self.shared.content.dataset("view", key, name)
        dataset.file = defined.block.file
        return View(self, defined, dataset, has_table)

    def _view_table(self, name: str) -> Source:
        if ("view", name) not in self._layers:
            return Opaque(blind(f"the view {name} is not among the included files"))
        return self.view(name).table


def _other_views(text: str) -> list[tuple[str, str]]:
    return _OTHER_VIEW.findall(text) if "SQL_TABLE_NAME" in text or "parameter" in text else []
