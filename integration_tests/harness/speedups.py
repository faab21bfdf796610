"""Spare dbt the work that it would repeat in each of a test run's thousands of commands.

integration_tests/versions and the benchmarks run dbt as it is, in processes of its own.
"""

from __future__ import annotations

import re
from functools import cache
from types import CodeType
from typing import Any

import dbt.compilation
import parsedatetime
from dbt.clients.jinja import MacroGenerator
from dbt.context.macros import MacroNamespace, MacroNamespaceBuilder
from dbt_common.behavior_flags import BehaviorFlagRendered
from dbt_common.clients.jinja import MacroFuzzEnvironment
from dbt_common.events.base_types import DebugLevel, EventLevel
from dbt_common.events.event_manager import EventManager
from dbt_common.tests import enable_test_caching

HEARD_DEBUG_EVENTS = ("SQLQuery",)

_compile = MacroFuzzEnvironment.compile
_fill_event = DebugLevel.__init__
_fire_event = EventManager.fire_event
_inject_ctes = dbt.compilation.inject_ctes_into_sql
_OPENING = re.compile(r"(?:\s|--.*\n)*with(?: recursive)?(?=\s)")
_compiled: dict[tuple[type, str], CodeType] = {}


def _compile_once(environment: MacroFuzzEnvironment, source: Any, *others: Any, **options: Any):
    """Jinja turns a template's text into Python code, which does not depend on the context."""
    if others or options or not isinstance(source, str):
        return _compile(environment, source, *others, **options)
    key = type(environment), source
    if key not in _compiled:
        _compiled[key] = _compile(environment, source)
    return _compiled[key]


def _fill_later(event: DebugLevel, **fields: Any) -> None:
    vars(event)["fields"] = fields


def _fire_if_heard(manager: EventManager, event: Any, level: Any = None, *others: Any, **options):
    """No log is written, so most debug events would be filled in and formatted for nobody."""
    is_debug = (level or event.level_tag()) == EventLevel.DEBUG
    if not is_debug or type(event).__name__ in HEARD_DEBUG_EVENTS:
        if "fields" in vars(event):
            _fill_event(event, **vars(event).pop("fields"))
        _fire_event(manager, event, level, *others, **options)


class _Generator(MacroGenerator):
    """A macro in one node's context. It is bound when it is first called, and not for each call."""

    bound = None

    def __init__(self, macro: Any, context: Any, node: Any, stack: Any) -> None:
        self.macro, self.context, self.node, self.stack = macro, context, node, stack

    def get_macro(self) -> Any:
        self.bound = self.bound or super().get_macro()
        return self.bound


def _add_package(builder: MacroNamespaceBuilder, macros: Any, context: Any) -> None:
    """Each node binds a thousand macros several times. Here a package's are bound in one step."""
    node, stack = builder.node, builder.thread_ctx
    bound = {macro.name: _Generator(macro, context, node, stack) for macro in macros}
    if not bound:
        return
    package = next(iter(bound.values())).macro.package_name
    if package in builder.internal_package_names:
        builder.internal_packages[package] = bound
        return
    builder.packages[package] = bound
    if package == builder.search_package:
        builder.locals.update(bound)
    elif package == builder.root_package:
        builder.globals.update(bound)


def _find_macro(namespace: MacroNamespace, name: str) -> Any:
    if "merged" not in vars(namespace):
        namespace.merged = {}
        for members in reversed(list(namespace._search_order())):
            namespace.merged.update(members)
    return namespace.merged[name]


def _inject_after_opening(sql: str, ctes: Any) -> str:
    """dbt parses a whole model to find its first `with`. Most models start with it."""
    opening = _OPENING.match(sql)
    if not opening:
        return _inject_ctes(sql, ctes)
    return _inject_ctes(opening[0], ctes) + sql[opening.end() :]


def apply() -> None:
    # dbt's own switch for test suites: a macro's text is parsed once in a process.
    enable_test_caching()
    # Only to name a flag's module, each command would search all modules for each stack frame.
    BehaviorFlagRendered._default_source = staticmethod(lambda: "dbt")
    MacroFuzzEnvironment.compile = _compile_once
    DebugLevel.__init__ = _fill_later
    EventManager.fire_event = _fire_if_heard
    MacroNamespaceBuilder.add_macros = _add_package
    MacroNamespace.__getitem__ = _find_macro
    dbt.compilation.inject_ctes_into_sql = _inject_after_opening
    # Each query's result makes date parsers, whose tables of words are always the same.
    parsedatetime.Constants = cache(parsedatetime.Constants)
