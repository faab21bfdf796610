"""Colours a text answer for a terminal."""

from __future__ import annotations

import os
import re
from typing import TextIO

_BOLD, _DIM, _RED, _GREEN, _YELLOW = "1", "2", "31", "32", "33"
_STYLES = {
    r"\A.+?(?= Complete\.| Not complete|$)": _BOLD,
    r"^[A-Z ]+  [A-Z ]+$": _BOLD,
    r"\bComplete\.": _GREEN,
    r"\bNot complete.*|^Warning:|(?<=  )(?:unknown|banner)\b": _YELLOW,
    r"(?<=  )(?:hold|breaks)\b|NO OWNER": _RED,
    r"^(?:Registry|The registry is) .*": _DIM,
}
_PATTERN = re.compile("|".join(f"({each})" for each in _STYLES), re.M)


def coloured(text: str, stream: TextIO) -> str:
    if not stream.isatty() or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return text
    codes = list(_STYLES.values())
    return _PATTERN.sub(lambda m: f"\x1b[{codes[(m.lastindex or 1) - 1]}m{m[0]}\x1b[0m", text)
