"""Imports go only downward, through the layers that dbt_impact/__init__.py lists."""

import ast
from pathlib import Path

import dbt_impact

LAYERS = [
    "errors",
    "project",
    "jinja sql",
    "lineage",
    "diff oracle bi doors",
    "commands",
    "cli",
    "__main__",
]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names.split()}
ROOT = Path(dbt_impact.__file__).parent


def imported_layers(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), f"{path} has a relative import"
            for alias in node.names:
                parts = ".".join(filter(None, [getattr(node, "module", ""), alias.name])).split(".")
                if parts[0] == "dbt_impact":
                    yield parts[1]


def test_no_layer_imports_one_above_or_beside_it():
    imports = {
        (path.relative_to(ROOT).parts[0].removesuffix(".py"), imported)
        for path in ROOT.rglob("*.py")
        for imported in imported_layers(path)
    }

    assert ("lineage", "sql") in imports
    assert {(own, other) for own, other in imports if LEVEL[other] >= LEVEL[own]} == {
        (own, own) for own, other in imports if own == other
    }
