"""Keeps the Python code that Jinja makes of a macro, which is a third of a question's time."""

from __future__ import annotations

import hashlib
import marshal
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any
from unittest.mock import patch

from jinja2 import Environment

# Only macros are kept. A profile's text goes through Jinja too, and may hold a password.
_MACRO = re.compile(r"\s*\{%-?\s*macro\b")


@contextmanager
def macros_compiled_once(folder: Path) -> Iterator[None]:
    """Jinja's own cache serves only templates from a loader, and dbt uses none."""
    compile_source = Environment.compile
    releases = (sys.implementation.cache_tag, version("jinja2"), version("dbt-common"))

    def compile_once(environment: Environment, source: Any, *others: Any, **options: Any) -> Any:
        if others or options or not isinstance(source, str) or not _MACRO.match(source):
            return compile_source(environment, source, *others, **options)
        key = repr((releases, type(environment).__name__, source))
        path = folder / f"{hashlib.sha256(key.encode()).hexdigest()}.code"
        with suppress(OSError, EOFError, ValueError):
            return marshal.loads(path.read_bytes())
        code = compile_source(environment, source)
        with suppress(OSError):
            draft = path.with_suffix(f".{os.getpid()}")
            draft.write_bytes(marshal.dumps(code))
            draft.replace(path)
        return code

    with patch.object(Environment, "compile", compile_once):
        yield
