"""Finds the LookML projects among the sources, and the files that each `include` means."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import translate
from functools import partial
from pathlib import Path

from dbt_impact.bi.content import Content
from dbt_impact.bi.files import File, find_files, reading
from dbt_impact.bi.looker.syntax import Block, parse

_CONSTANT = re.compile(r"@\{\s*(\w+)\s*\}")
_ENDING = re.compile(r"(?i)\.(lkml|lookml)$")
_WILDCARD = re.compile(r"(\*\*/|\*\*|\*|\?|\[[^\]/]+\])")
_AS_REGEX = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
_MAX_CONSTANT_DEPTH = 5


@dataclass(eq=False)
class Project:
    root: Path
    name: str
    #: Whether a manifest or a repository shows that `root` is the project's own folder.
    is_marked: bool
    constants: dict[str, str] = field(default_factory=dict)
    #: For each project that it imports, the constants to which it gives other values.
    overrides: dict[str, dict[str, str]] = field(default_factory=dict)
    #: Whether another project includes its files.
    is_imported: bool = False


class Projects:
    """Parses a file only when it is asked for, since an imported project can be huge."""

    def __init__(self, sources: list[str], content: Content) -> None:
        self.content = content
        self.files = find_files(sources, content, ".lkml", ".lookml")
        self._by_path = {_ENDING.sub("", each.path.as_posix()): each for each in self.files}
        self._parsed: dict[object, Block] = {}
        self._matches: dict[str, list[File]] = {}
        self._projects: dict[Path, Project] = {}
        tops = [Path(each).resolve() for each in sources]
        self._folders = {each for each in tops if each.is_dir()}
        self._tops = {each if each.is_dir() else each.parent for each in tops}
        self.project_of = {each: self._project_at(each.path.parent) for each in self.files}

    def parsed(self, file: File, importer: Project) -> Block:
        project = self.project_of[file]
        overrides = importer.overrides.get(project.name, {})
        key = (file, *overrides.items())
        if key not in self._parsed:
            self._parsed[key] = self._parse(file, project.constants | overrides)
        return self._parsed[key]

    def text(self, file: File) -> str:
        """The text of a dashboard file."""
        constants = self.project_of[file].constants.items()
        # Any other value names no model or field, and could break the YAML around it.
        names = {name: value for name, value in constants if re.fullmatch(r"[\w .-]*", value)}
        return _with_constants(names, _text(file))

    def included(self, start: File) -> list[File]:
        """The file and all that it includes, in the order in which their refinements apply."""
        found: list[File] = []
        seen = {start}

        def visit(file: File) -> None:
            is_lookml = not is_dashboard(file)
            block = self.parsed(file, self.project_of[start]) if is_lookml else Block()
            for pattern in block.names("include"):
                for each in self._meant(pattern.strip(), file):
                    if each not in seen:
                        seen.add(each)
                        visit(each)
            found.append(file)

        visit(start)
        return found

    def _parse(self, file: File, constants: dict[str, str]) -> Block:
        with reading(self.content, file.name):
            return parse(_text(file), file.name, partial(_with_constants, constants))
        return Block()

    def _project_at(self, folder: Path) -> Project:
        if folder not in self._projects:
            manifest = self._by_path.get(f"{folder.as_posix()}/manifest")
            is_marked = bool(manifest) or (folder / ".git").exists()
            if not is_marked and folder not in self._tops and folder != folder.parent:
                self._projects[folder] = self._project_at(folder.parent)
            else:
                block = self._parse(manifest, {}) if manifest else Block()
                name = block.values.get("project_name", folder.name)
                project = Project(folder, name, is_marked, _constants(block.all("constant")))
                for each in block.all("local_dependency", "remote_dependency"):
                    overrides = _constants(each.all("override_constant"))
                    project.overrides[each.values.get("project", each.name)] = overrides
                self._projects[folder] = project
        return self._projects[folder]

    def _meant(self, pattern: str, file: File) -> list[File]:
        """The files of an include. One that is missing may hold an explore, so it is recorded."""
        own = self.project_of[file]
        name, _, rest = pattern.lstrip("/").partition("/")
        places = list(self._places(pattern, file))
        # An older form names the other project after a single slash.
        if pattern.startswith("/"):
            places += [(root, rest) for root in self._roots_named(name)]
        for folder, path in places:
            if found := self._matching(folder, path):
                for each in found:
                    self.project_of[each].is_imported |= self.project_of[each] is not own
                return found
        if not places:
            cause = "this imported project is not among the sources, under that name"
            self.content.unreadable(f"//{name}", cause)
        elif not any(self._is_empty_folder(*each, own) for each in places):
            is_relative = not pattern.startswith("/")
            path = posixpath.join(posixpath.dirname(file.name), pattern)
            missing = posixpath.normpath(path) if is_relative else pattern.lstrip("/")
            self.content.unreadable(missing, "it is included, but is not among the sources")
        return []

    def _is_empty_folder(self, folder: Path, pattern: str, project: Project) -> bool:
        """Whether a wildcard that matches nothing was tried where its files would be."""
        fixed, *rest = _WILDCARD.split(pattern)
        place = Path(posixpath.normpath(f"{folder.as_posix()}/{fixed}_")).parent
        is_searched = not self._folders.isdisjoint((place, *place.parents))
        return bool(rest) and is_searched and (project.is_marked or place.is_dir())

    def _places(self, pattern: str, file: File) -> Iterator[tuple[Path, str]]:
        project = self.project_of[file]
        if not pattern.startswith("/"):
            yield file.path.parent, pattern
        elif not pattern.startswith("//"):
            yield project.root, pattern
            # Without a manifest, the project may start at a folder further down.
            below = (each for each in file.path.parents if project.root in each.parents)
            yield from ((each, pattern) for each in sorted(below))

    def _roots_named(self, name: str) -> list[Path]:
        projects = self._projects.items()
        named = {project.root for _, project in projects if project.name == name}
        folders = (
            at for at, e in projects if at.name == name and (at == e.root or not e.is_marked)
        )
        return sorted(named or folders)

    def _matching(self, folder: Path, pattern: str) -> list[File]:
        fixed, *rest = _WILDCARD.split(_ENDING.sub("", re.sub("/+", "/", pattern)))
        # Folders above the project may have brackets in their names, which are no wildcards.
        start = posixpath.normpath(f"{folder.as_posix()}/{fixed}_")[:-1]
        if not rest:
            return [self._by_path[start]] if start in self._by_path else []
        regex = re.escape(start) + "".join(
            _wildcard_regex(part) if at % 2 == 0 else re.escape(part)
            for at, part in enumerate(rest)
        )
        if regex not in self._matches:
            is_match = re.compile(regex).fullmatch
            self._matches[regex] = [
                file
                for path, file in self._by_path.items()
                if is_match(path) or is_match(file.path.as_posix())
            ]
        return self._matches[regex]


def is_dashboard(file: File) -> bool:
    return file.name.lower().endswith(".lookml")


def model_name(file: File) -> str:
    """The name of the model that the file defines, if it is a model file."""
    match = re.fullmatch(r"(?i)(.+)\.model\.lkml", file.path.name)
    return match[1] if match else ""


def _text(file: File) -> str:
    return file.read().decode("utf-8-sig")


def _with_constants(constants: dict[str, str], text: str) -> str:
    for _ in range(_MAX_CONSTANT_DEPTH if "@{" in text else 0):
        text = _CONSTANT.sub(lambda match: constants.get(match[1], match[0]), text)
    return text


def _constants(blocks: list[Block]) -> dict[str, str]:
    return {each.name: each.values["value"] for each in blocks if "value" in each.values}


def _wildcard_regex(wildcard: str) -> str:
    if wildcard in _AS_REGEX:
        return _AS_REGEX[wildcard]
    # A class of characters. `translate` ties it to the end of the text, which it need not be.
    return translate(wildcard).removesuffix(r"\Z").removesuffix(r"\z")
