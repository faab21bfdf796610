"""Spare dbt the work that it would repeat in each of a test run's thousands of commands."""

from __future__ import annotations

from types import CodeType
from typing import Any

from dbt_common.behavior_flags import BehaviorFlagRendered
from dbt_common.clients.jinja import MacroFuzzEnvironment
from dbt_common.events.base_types import EventLevel
from dbt_common.events.event_manager import EventManager
from dbt_common.tests import enable_test_caching

HEARD_DEBUG_EVENTS = ("SQLQuery",)

_compile = MacroFuzzEnvironment.compile
_fire_event = EventManager.fire_event
_compiled: dict[tuple[type, str], CodeType] = {}


def _compile_once(environment: MacroFuzzEnvironment, source: Any, *others: Any, **options: Any):
    """Jinja turns a template's text into Python code, which does not depend on the context."""
    if others or options or not isinstance(source, str):
        return _compile(environment, source, *others, **options)
    key = type(environment), source
    if key not in _compiled:
        _compiled[key] = _compile(environment, source)
    return _compiled[key]


def _fire_if_heard(manager: EventManager, event: Any, level: Any = None, *others: Any, **options):
    """No log is written, so most debug events would be formatted for nobody."""
    is_debug = (level or event.level_tag()) == EventLevel.DEBUG
    if not is_debug or type(event).__name__ in HEARD_DEBUG_EVENTS:
        _fire_event(manager, event, level, *others, **options)


def apply() -> None:
    # dbt's own switch for test suites: a macro's text is parsed once in a process.
    enable_test_caching()
    # Only to name a flag's module, each command would search all modules for each stack frame.
    BehaviorFlagRendered._default_source = staticmethod(lambda: "dbt")
    MacroFuzzEnvironment.compile = _compile_once
    EventManager.fire_event = _fire_if_heard
