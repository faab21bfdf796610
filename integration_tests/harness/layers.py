"""The package's macros, and which of them call which. Run it to list what breaks the layers."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

MACROS = Path(__file__).resolve().parents[2] / "macros"
FEATURES = ["alerts", "checks", "incidents", "retirement", "runs"]
# From the top. A folder may call itself and the lines below it, but no other folder on its line.
LAYERS = [
    ["operations"],
    ["output"],
    ["features/questions"],
    [f"features/{name}" for name in FEATURES],
    ["features/glossary"],
    ["events", "history"],
    ["walk"],
    ["registry"],
    ["refresh"],
    ["warehouse"],
    ["utils"],
]
DEPTH = {folder: depth for depth, folders in enumerate(LAYERS) for folder in folders}
_BLOCK = re.compile(r"{%-?\s*(macro|materialization)\s+(\w+).*?{%-?\s*end\1", re.DOTALL)


@dataclass(frozen=True)
class Macro:
    name: str
    path: Path
    text: str

    @property
    def folder(self) -> str:
        parts = self.path.relative_to(MACROS).parts
        return "/".join(parts[: 2 if parts[0] == "features" else 1])


def read_macros() -> dict[str, Macro]:
    """By name. The materialization is named as dbt names it."""
    found = {}
    for path in sorted(MACROS.rglob("*.sql")):
        for block in _BLOCK.finditer(path.read_text(encoding="utf-8")):
            name = block[2] if block[1] == "macro" else f"materialization_{block[2]}_default"
            found[name] = Macro(name, path, block[0])
    return found


def called_in(text: str) -> set[str]:
    return set(re.findall(r"(?<![\w.])dbt_impact\.(\w+)", text))


def upward_calls(macros: dict[str, Macro]) -> list[tuple[Macro, Macro]]:
    return [
        (caller, callee)
        for caller in macros.values()
        for callee in (macros[name] for name in sorted(called_in(caller.text) & macros.keys()))
        if callee.folder != caller.folder
        and DEPTH.get(callee.folder, -1) <= DEPTH.get(caller.folder, -1)
    ]


if __name__ == "__main__":
    for caller, callee in upward_calls(read_macros()):
        print(f"{caller.folder}: {caller.name} calls {callee.folder}: {callee.name}")
