"""What a template's SQL depends on besides its own text: macros, vars and the environment.

A branch counts whether it was taken or not. The package finds the same uses in
macros/refresh/project/uses.sql, and a difference makes a parse stale. Jinja cannot call its own
parser, so both read templates with the same regular expressions, and not with jinja2.
"""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from dbt_impact.project.artifacts import PACKAGE, Project
from dbt_impact.project.values import NotRecorded

#: A kind of thing, and its name.
Use = tuple[str, str]

_STRING = r"'(?:\\.|[^'\\])*'" r'|"(?:\\.|[^"\\])*"'
_CODE = rf"""[^'"{{}}]|{_STRING}"""
_IN_BRACES = rf"{_CODE}|\{{(?:{_CODE}|\{{(?:{_CODE})*\}})*\}}"
# Where a tag's end cannot be found, all the rest is taken for code.
_TAG = re.compile(
    rf"""\{{#.*?#\}}|(\{{\{{(?:{_IN_BRACES})*\}}\}}|\{{%(?:[^'"]|{_STRING})*?%\}}|\{{[{{%].*)""",
    re.S,
)
_CONFIG = re.compile(r"\{\{-?\s*config\s*\(")
_LITERAL = re.compile(
    r"(?:(?:[<>=]|\b(?:between|and|like|date|timestamp"
    r"|(?:cast|(?:to_)?(?:date|datetime|timestamp))\s*\())\s*"
    r"|(?='\{\{[^{}]*\}\}'(?:\s+as\s|::)))"
    r"""'\{\{\s*(env_var|var)\(\s*['"](\w+)['"]\s*(?:,[^(){}]*)?\)\s*\}\}'""",
    re.I,
)
_SUBSCRIPT = re.compile(r"""\[\s*['"](\w+)['"]\s*\]""")
_NAME = re.compile(r"[|.]\s*\w+|(\w+(?:\s*\.\s*\w+)?)\b(?!\s*=[^=])")
_LOOKUP = re.compile(
    r"\b(env_var|var|has_var|dispatch|config\.(?:get|require))\s*\(\s*"
    r"""(?:\w+\s*=\s*)?(?:['"]([^'"]+)['"]\s*[,)])?"""
)
_ALIAS = re.compile(r"\b(env_var|var)\b(?!\s*[(.])")
_ADAPTER_TYPE = re.compile(r"\b(?:target|adapter)\s*\.\s*(?:type|get)\b")
_PROPERTIES = re.compile(r"\b(?:graph|model|config)\s*\.")


@dataclass
class Facts:
    """A digest of each thing that some templates use."""

    macros: dict[str, str] = field(default_factory=dict)
    values: dict[str, str] = field(default_factory=dict)
    #: The text of those macros and vars.
    texts: list[str] = field(default_factory=list)
    uses: list[Use] = field(default_factory=list)
    #: What the compile's records do not tell.
    not_recorded: set[str] = field(default_factory=set)


def digest(text: str) -> str:
    return hashlib.md5(text.encode(errors="replace"), usedforsecurity=False).hexdigest()


@lru_cache(maxsize=8192)
def template_uses(template: str) -> tuple[Use, ...]:
    """What the template names itself. An empty name is one that it computes."""
    uses: list[Use] = []
    if "'{{" in template:
        uses += [(f"quoted_{kind.lower()}", name) for kind, name in _LITERAL.findall(template)]
        template = _LITERAL.sub("", template)
    # What `config` is given counts by the config that results.
    tags = [tag for tag in _TAG.findall(template) if not _CONFIG.match(tag)]
    code = _SUBSCRIPT.sub(r".\1", " ".join(tags))
    nested = [each for each in re.findall(_STRING, code, re.S) if "{{" in each or "{%" in each]
    bare = " ".join([re.sub(_STRING, "''", code, flags=re.S), *nested])
    bare = re.sub(r"\b(?:context|builtins)\.(?!get\b)", "", bare)

    uses += [("name", "".join(name.split())) for name in _NAME.findall(bare) if name]
    uses += [(kind.removeprefix("has_").split(".")[0], n) for kind, n in _LOOKUP.findall(code)]
    uses += [(kind, "") for kind in _ALIAS.findall(bare)]
    uses += [("adapter", "type")] if _ADAPTER_TYPE.search(bare) else []
    uses += [("properties", "")] if _PROPERTIES.search(bare) else []
    return tuple(dict.fromkeys(uses))


class Uses:
    def __init__(self, project: Project, follows_computed_calls: bool = True) -> None:
        self._project = project
        self._sources: dict[str, str] = {}
        self._builtins: dict[str, str] = {}
        self._packages: dict[str, list[str]] = {}
        self._variants: dict[str, list[str]] = {}
        for macro in sorted(project.macros.values(), key=lambda m: m["package_name"] != "dbt"):
            package, name = macro["package_name"], macro["name"]
            if project.is_builtin(package):
                self._builtins[f"dbt.{name}"] = macro["macro_sql"]
                package = "dbt"
            elif package != PACKAGE:
                self._sources[f"{package}.{name}"] = macro["macro_sql"]
                self._packages.setdefault(package, []).append(f"{package}.{name}")
            if "__" in name and package != PACKAGE:
                self._variants.setdefault(name.split("__", 1)[1], []).append(f"{package}.{name}")
        #: What a call could reach if Jinja computes the macro's name.
        self._any_macro = list(self._sources) if follows_computed_calls else []
        self._known: dict[tuple[str, frozenset[Use]], Facts] = {}
        self._steps: dict[tuple[str, str, str], Facts] = {}

    def facts(self, templates: Iterable[str], package: str) -> Facts:
        """All that the templates use at any depth, when a model of that package renders them."""
        direct = frozenset(use for each in templates for use in template_uses(each))
        if (package, direct) not in self._known:
            facts = self._known[package, direct] = Facts(uses=sorted(direct))
            seen = set(direct)
            for kind, name in facts.uses:
                step = self._step(kind, name, package)
                facts.macros |= step.macros
                facts.values |= step.values
                facts.texts += step.texts
                facts.not_recorded |= step.not_recorded
                further = [each for each in step.uses if each not in seen]
                seen.update(further)
                facts.uses += further
        return self._known[package, direct]

    def _step(self, kind: str, name: str, package: str) -> Facts:
        """What one use adds to the facts."""
        if (kind, name, package) not in self._steps:
            step = self._steps[kind, name, package] = Facts()
            try:
                step.uses = sorted(set(self._follow(kind, name, package, step)))
            except NotRecorded as error:
                step.not_recorded.add(str(error))
        return self._steps[kind, name, package]

    def is_only_data(self, value: Any) -> bool:
        """A value that cannot leave its quotes, like the date of a run, may change freely."""
        return not re.search(r"['\\{]", str(value))

    def builtin_text(self, macro: str) -> str:
        """The text of one of dbt's own macros, such as `dbt.date_spine`, or none for another."""
        return self._builtins.get(macro, "")

    def _follow(self, kind: str, name: str, package: str, facts: Facts) -> Iterable[Use]:
        """Note the facts of one use, and return what it uses in turn."""
        if kind == "name":
            named = self._named(name, package)
            return [("macro", e) for e in named if e in self._sources or e in self._builtins]
        if kind == "dispatch":
            return self._dispatched(self._variants.get(name, []) if name else self._any_macro)
        if kind == "dbt_dispatch":
            homes = ("dbt", package, self._project.name, *self._project.values.overriders_of_dbt())
            variants = self._variants.get(name, [])
            return self._dispatched([each for each in variants if each.split(".")[0] in homes])
        if kind == "macro" and name in self._builtins:
            # dbt's own differ by release and adapter, so they only lead to the user's overrides.
            inner = template_uses(self._builtins[name])
            kinds = {"name": "name", "dispatch": "dbt_dispatch"}
            return [(kinds[each], called) for each, called in inner if each in kinds and called]
        if kind == "macro" and name in self._sources:
            source = self._sources[name].replace("\r\n", "\n")
            facts.macros[name] = digest(source)
            facts.texts.append(source)
            return template_uses(source)
        if kind == "search_order":
            facts.macros["dispatch"] = str(self._project.values.search_orders())
        elif kind == "adapter":
            facts.values["target.type"] = self._project.adapter
        elif kind.endswith("env_var"):
            return self._env_var(name, kind != "env_var", facts)
        elif kind.endswith("var"):
            return self._var(name, kind != "var", package, facts)
        return ()

    def _named(self, name: str, package: str) -> list[str]:
        first, _, second = name.partition(".")
        if first == "context":
            return self._any_macro
        if second and (first in self._packages or first == "dbt"):
            return [name]
        homes = (package, self._project.name, "dbt")
        return [f"{home}.{first}" for home in homes] + self._packages.get(first, [])

    def _dispatched(self, variants: list[str]) -> list[Use]:
        own = [each for each in variants if each in self._sources]
        uses = [("macro", each) for each in variants]
        uses += [("search_order", "")] if own else []
        uses += [("adapter", "type")] if any(".default__" not in each for each in own) else []
        return uses

    def _var(self, name: str, is_quoted: bool, package: str, facts: Facts) -> Iterable[Use]:
        variables = self._project.values.vars_for(package)
        if not name:
            others = (each for each in map(str, variables) if each not in (package, PACKAGE))
            return [("var", each) for each in others if not each.startswith("impact_")]
        value = variables.get(name)
        if is_quoted and self.is_only_data(value):
            return ()
        value = str(value) if hasattr(value, "isoformat") else value
        facts.values[f"var {name}"] = digest(str([name, value])) if name in variables else ""
        if isinstance(value, str):
            facts.texts.append(value)
        # dbt renders a var's text. A model may also render that of a list or a mapping.
        return template_uses(str(value))

    def _env_var(self, name: str, is_quoted: bool, facts: Facts) -> Iterable[Use]:
        if not name or name.startswith("DBT_ENV_SECRET"):  # dbt refuses to give a model a secret.
            return ()
        value = self._project.values.env_var(name)
        if not (is_quoted and self.is_only_data(value)):
            facts.values[f"env_var {name}"] = "" if value is None else digest(str([name, value]))
        return ()
