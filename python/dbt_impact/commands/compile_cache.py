"""Keeps each model's compiled SQL between runs of `refresh`.

Only dbt's manifest tells what has changed, and dbt writes it while it compiles. So the cache first
guesses what to compile, by the times of files, and then checks each model's key in the manifest.
A wrong guess costs one more run of dbt, and never changes the result.
"""

from __future__ import annotations

import json
import os
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from dbt_impact.project.artifacts import Asset, Json, Project
from dbt_impact.project.compile_keys import CompileKeys
from dbt_impact.project.settings import model_dirs, package_homes
from dbt_impact.project.uses import digest

# Raise it when a key comes to mean something else.
_FORMAT = 1
_COMPILED_FIELDS = ("compiled_code", "extra_ctes")


@dataclass
class CompileCache:
    #: A digest of how dbt was started. A cache of another command is not used.
    command: str
    started_at: float = field(default_factory=time.time)
    #: For each model's id, its key and the fields that dbt compiled.
    models: dict[str, Json] = field(default_factory=dict)
    #: The names of the models that have no key, or whose columns the parse needed.
    always: list[str] = field(default_factory=list)
    #: For each file, the names of the models that an edit to it changes.
    files: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def empty(cls, options: list[str]) -> CompileCache:
        """dbt takes each option from the environment too. The keys hold `--vars`, which is last."""
        settings = sorted(
            each
            for each in os.environ.items()
            if each[0].startswith("DBT_") and not each[0].startswith("DBT_ENV_")
        )
        others = options[: options.index("--vars")] if "--vars" in options else options
        return cls(digest(repr([_FORMAT, others, settings])))

    def earlier(self, path: Path) -> CompileCache | None:
        """What the last run of the same command kept, if it can be read."""
        with suppress(OSError, ValueError, TypeError):
            cache = CompileCache(**json.loads(path.read_text(encoding="utf-8")))
            if cache.command == self.command:
                return cache
        return None

    def write(self, path: Path) -> None:
        with suppress(OSError):  # The next run compiles everything.
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(vars(self)), encoding="utf-8")

    def guess(self, project_dir: Path) -> set[str]:
        """The names of the models that are likely to need compiling."""
        new = {
            str(file): [file.stem]
            for folder in model_dirs(project_dir.resolve())
            for file in (*folder.rglob("*.sql"), *folder.rglob("*.py"))
        }
        names = set(self.always)
        for file, users in (new | self.files).items():
            with suppress(OSError):
                if Path(file).stat().st_mtime >= self.started_at:
                    names.update(users)
        return names

    def fill(
        self, project: Project, keys: CompileKeys, earlier: CompileCache | None
    ) -> list[Asset]:
        """Keep what dbt has compiled, and give other models their kept SQL. Return the rest."""
        lacking = []
        for model in (each for each in project.models if not each.is_imported):
            key = keys.of(model)
            # A model that has no key may use only what this very run of `refresh` has compiled.
            kept = self.models.get(model.id)
            kept = kept or (earlier.models.get(model.id) if earlier and key else None)
            if model.compiled_sql is not None:
                self.models[model.id] = {"key": key} | {
                    name: model.node.get(name) for name in _COMPILED_FIELDS
                }
            elif kept and kept["key"] == key:
                self.models[model.id] = kept
                model.node.update({name: kept[name] for name in _COMPILED_FIELDS})
            else:
                lacking.append(model)
        return lacking

    def prepare_guess(self, project: Project, keys: CompileKeys, project_dir: Path) -> None:
        """Note what the next run should compile, once the parse has shown what it needs."""
        always = [each for each in project.models if keys.of(each) is None]
        self.always = sorted({each.node["name"] for each in always + tables_needed(project)})

        homes = package_homes(project, project_dir)
        users: dict[tuple[str, str], set[str]] = {}
        for model in project.models:
            inlined = (project.assets[each] for each in model.inlined if each in project.assets)
            for asset in (model, *inlined):
                for node in (asset.node, *(project.macros[e] for e in keys.macros_of(asset))):
                    file = node["package_name"], node.get("original_file_path") or ""
                    users.setdefault(file, set()).add(model.node["name"])
        self.files = {
            str(homes[package].resolve() / file): sorted(names)
            for (package, file), names in users.items()
            if package in homes and file
        }


def tables_needed(project: Project) -> list[Asset]:
    """The models whose columns in the warehouse the parse has looked up."""
    assets = (project.assets[each] for each in project.catalog.needed)
    return [each for each in assets if each.is_query]
