"""The published JSON Schemas, as validators."""

from __future__ import annotations

import json
from functools import cache
from pathlib import Path

from jsonschema import Draft202012Validator
from referencing import Registry, Resource

SCHEMAS = Path(__file__).resolve().parents[2] / "schemas"


@cache
def validator(operation: str, folder: Path = SCHEMAS) -> Draft202012Validator:
    common, own = (
        json.loads((folder / f"{name}.json").read_text(encoding="utf-8"))
        for name in ("common", operation)
    )
    registry = Registry().with_resource("common.json", Resource.from_contents(common))
    return Draft202012Validator(own, registry=registry.crawl())
