"""Where the architecture page tells a contributor to look."""

import re

from harness.project import PACKAGE

ENGINES = PACKAGE / "macros" / "warehouse"


def files_of(pattern, paths):
    return {
        (name, path.name)
        for path in paths
        for name in re.findall(pattern, path.read_text(encoding="utf-8"))
    }


def test_an_engines_macro_is_in_the_namesake_of_its_dispatchers_file():
    dispatched = files_of(r"dispatch\(\s*'(\w+)'", ENGINES.glob("*.sql"))
    written = files_of(r"macro [a-z]+__(\w+)", ENGINES.glob("*/*.sql"))

    assert ("warehouse_log", "history.sql") in written
    assert written - dispatched == set()
