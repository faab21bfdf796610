"""Parses YAML within limits."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import yaml

from dbt_impact.bi.files import BadFile

MAX_DEPTH = 100
#: How many values and characters the aliases of one file may repeat.
MAX_REPEATED = 1_000_000

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def load_yaml(data: bytes | str) -> Any:
    with _checked(data):
        return yaml.load(data, _LOADER)


def load_yaml_documents(data: bytes | str) -> list[Any]:
    with _checked(data):
        return list(yaml.load_all(data, _LOADER))


@contextmanager
def _checked(data: bytes | str) -> Iterator[None]:
    try:
        _check_shape(data)
        yield
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 1}" if mark else ""
        raise BadFile(f"it is not valid YAML{where}") from None


def _check_shape(data: bytes | str) -> None:
    """Refuse aliases that multiply, and nesting that would overflow the C loader's stack."""
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    size = repeated = 0
    for event in yaml.parse(data, _LOADER):
        if isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = len(event.value) + 1
            size += sizes[event.anchor]
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, size))
            sizes[event.anchor] = MAX_REPEATED + 1  # An alias inside it would repeat without end.
            size += 1
            if len(opened) > MAX_DEPTH:
                raise BadFile(f"it is nested more than {MAX_DEPTH} levels deep")
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = opened.pop()
            sizes[anchor] = size - start
        elif isinstance(event, yaml.AliasEvent):
            size += sizes.get(event.anchor, 0)
            repeated += sizes.get(event.anchor, 0)
            if repeated > MAX_REPEATED:
                raise BadFile(f"its aliases repeat more than {MAX_REPEATED:,} characters")
