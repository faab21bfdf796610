"""A model in one of the two states, and all that its SQL is made from."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from dbt_impact.diff.states import State
from dbt_impact.errors import Unresolved
from dbt_impact.jinja import templates
from dbt_impact.jinja.tags import tag_texts
from dbt_impact.jinja.text import code_in, flat
from dbt_impact.jinja.variants import Variants
from dbt_impact.lineage.source import ModelSource
from dbt_impact.project.artifacts import Asset
from dbt_impact.project.uses import digest

_CLOCK = re.compile(r"\brun_started_at\b|\bdatetime\b")
_OF_THE_RUN = re.compile(
    r"\btarget\s*(\.(?!type\b)|\[)|\bthis\.|\b(env_var|run_started_at|datetime|flags|invocation_\w+)\b"
    r"|columns_in_(relation|query)|get_relation"
)
_READS_PROPERTIES = re.compile(r"\b(graph|model|config)\s*[.\[]")
_PLAIN_TAG = re.compile(r"\{\{-?\s*(config\s*\(.*|(ref|source)\s*\([^()]*\)\s*-?\}\})", re.S)
_VAR = re.compile(r"\bvar\s*\(")


def sides(old_state: State, old: Asset, new_state: State, new: Asset) -> tuple[Side, Side]:
    pair = Side(old_state, old), Side(new_state, new)
    # After an edit to the Jinja, another time in the SQL may be the branch's doing.
    if _CLOCK.search(pair[0].code) and pair[0].logic == pair[1].logic:
        pair[0].masks_clock = pair[1].masks_clock = True
    return pair


def uses_vars(texts: list[str]) -> bool:
    return any(map(_VAR.search, texts))


@dataclass
class Side:
    state: State
    model: Asset
    #: Whether a time near that of the run is taken for the time of the run.
    masks_clock: bool = False
    #: For each function that stands in for a tag, the names that the tag could write.
    stand_ins: dict[str, set[str]] = field(default_factory=dict)

    @cached_property
    def source(self) -> ModelSource:
        return self.state.source(self.model)

    @cached_property
    def recipe(self) -> list[str]:
        return self.state.recipe(self.source.template)

    @cached_property
    def code(self) -> str:
        """The Jinja of the recipe, without the SQL around it."""
        return " ".join(map(code_in, self.recipe))

    @cached_property
    def logic(self) -> list[str]:
        tags = (tag for text in self.recipe for tag in tag_texts(text))
        return [flat(each) for each in tags if not _PLAIN_TAG.fullmatch(each)]

    @cached_property
    def surroundings(self) -> list[object]:
        """What else decides its SQL: which nodes its refs mean, and the YAML that it reads."""
        code = self.source.template if self.model.is_python else self.code
        read = set(_READS_PROPERTIES.findall(code))
        assets = self.state.assets.values() if "graph" in read else [self.model] if read else []
        return [
            sorted(map(self.state.old_id, self.model.parents)),
            *(
                [e.id, e.config.get("meta"), e.config.get("tags"), e.node.get("columns")]
                for e in assets
            ),
        ]

    @cached_property
    def variants(self) -> Variants:
        """Its SQL on each kind of run, which is the same whichever of them was compiled."""
        with suppress(Unresolved):
            return self.source.variants(self._stand_in)
        return Variants()

    @cached_property
    def hidden(self) -> list[str]:
        """The text of what it may run and no variant shows, such as a query or a macro's branch."""
        unrun = self.variants.unrun.items()
        statements = {branch: [e for e in tags if e.startswith("{%")] for branch, tags in unrun}
        found = templates.hidden_sql(self.source.template, self.state.macros, "", statements)
        return sorted(set(map(flat, found.branches + found.queries)))

    @property
    def depends_on_run(self) -> bool:
        return bool(self.hidden or _OF_THE_RUN.search(self.code))

    @property
    def hides_vars(self) -> bool:
        """Whether a var could change it in a way that its SQL, as compared, does not show."""
        if not uses_vars(self.recipe):
            return False
        unrun = (tag for tags in self.variants.unrun.values() for tag in tags)
        tags = (templates.code_behind(tag, self.source.template) for tag in unrun)
        conditions = {each for run in self.variants.sql for each in run}
        return self.masks_clock or uses_vars([*self.hidden, *self.state.recipe(*tags), *conditions])

    def steady(self, text: str) -> str:
        """The text without what differs between two runs."""
        text = self.state.without_places(text, self.model)
        return self.state.without_now(text, self.recipe) if self.masks_clock else text

    def _stand_in(self, tag: str) -> str:
        code = templates.code_behind(tag, self.source.template)
        recipe = self.state.recipe(code)
        name = "tag_" + digest("".join("".join(recipe).split()))[:12]
        self.stand_ins[name] = {word for _, word in templates.names_in(templates.sql_in(recipe))}
        return f"{name}()"
