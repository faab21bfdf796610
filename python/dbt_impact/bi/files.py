"""Reads the files and archives of an import, within limits."""

from __future__ import annotations

import os
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import NamedTuple

from dbt_impact.bi.content import Content
from dbt_impact.errors import UserError

MAX_FILE_BYTES = 100_000_000
#: For the members that are read. The data of an extract is never unpacked.
MAX_UNPACKED_BYTES = 500_000_000
MAX_MEMBERS = 50_000

#: What reading JSON, YAML or XML of an unexpected shape raises.
MALFORMED = (AttributeError, LookupError, TypeError, ValueError, RecursionError)

_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_SKIPPED_FOLDERS = {"__MACOSX", "node_modules"}


class BadFile(Exception):
    """One file cannot be read. The seed stores the message, so it must not quote the file."""


class File(NamedTuple):
    path: Path
    #: Its path from the folder that was imported, with `/`.
    name: str

    def read(self) -> bytes:
        _check_size(self.path.stat().st_size)
        return self.path.read_bytes()


def find_files(sources: Iterable[str], content: Content, *suffixes: str) -> list[File]:
    """The files with these lower-case endings, among and below the sources, in a fixed order."""
    roots: dict[Path, str] = {}
    for source in sources:
        path = Path(source)
        if not path.exists():
            raise UserError(
                "this tool is read from files; give a file or a folder"
                if "://" in source
                else f"there is no file or folder {path}"
            )
        roots[path.resolve() if path.is_dir() else path.parent.resolve() / path.name] = source
    found: dict[Path, File] = {}
    for root, source in roots.items():
        base = _base(root, list(roots))
        files = _files_at(root, base, suffixes, list(roots), partial(reading, content))
        if not files:
            content.empty_sources.append(source)
        for file in files:
            found.setdefault(file.path, file)
    return list(found.values())


def files_below(folder: Path, *suffixes: str) -> list[File]:
    """The files of one asset. A folder among them that cannot be listed raises OSError."""
    return _files_at(folder, folder, suffixes, [folder], nullcontext)


def archive_members(path: Path, *suffixes: str) -> dict[str, bytes]:
    """The members of a zip file that have these lower-case endings, by name."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            if len(members) > MAX_MEMBERS:
                raise BadFile(f"the archive has more than {MAX_MEMBERS:,} members")
            wanted = [each for each in members if _is_wanted(each.filename, suffixes)]
            # With other methods, zipfile unpacks everything before it checks the size.
            if any(each.compress_type not in _METHODS for each in wanted):
                raise BadFile("the archive is not packed with Deflate; unpack it first")
            _check_size(max((each.file_size for each in wanted), default=0))
            if sum(each.file_size for each in wanted) > MAX_UNPACKED_BYTES:
                raise BadFile(f"the archive unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB")
            return {each.filename: _unpacked(archive, each) for each in sorted(wanted, key=_name)}
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError):
        raise BadFile("the archive is damaged or encrypted, or is no zip file") from None


@contextmanager
def reading(content: Content, name: str) -> Iterator[None]:
    """Go on after a file that cannot be read, and record it."""
    try:
        yield
    except BadFile as error:
        content.unreadable(name, str(error))
    except OSError as error:
        content.unreadable(name, error.strerror or "it cannot be opened")
    except UnicodeError:
        content.unreadable(name, "it is not UTF-8 text")
    except MALFORMED as error:
        content.unreadable(
            name, f"it is not laid out as the tool writes it ({type(error).__name__})"
        )


def _base(root: Path, roots: list[Path]) -> Path:
    """Where the names of a source's files start. They make ids, so no two may be the same."""
    if root.is_dir() and len(roots) == 1:
        return root
    namesakes = [each.parent for each in roots if each.name.lower() == root.name.lower()]
    return Path(os.path.commonpath(namesakes))


def _files_at(
    root: Path,
    base: Path,
    suffixes: tuple[str, ...],
    roots: list[Path],
    guard: Callable[[str], AbstractContextManager[object]],
) -> list[File]:
    found, pending, entered = [], [root], list(roots)
    while pending:
        path = pending.pop()
        name = path.relative_to(base).as_posix()
        with guard(name):
            if not path.is_dir():
                if _is_wanted(path.name, suffixes):
                    path.stat()  # A link to a file that is gone must not pass for no file.
                    found += [File(path, name)] if path.is_file() else []
            elif path == root or (not _is_hidden(path.name) and _enters(path, entered)):
                pending += path.iterdir()
    return sorted(found)


def _enters(folder: Path, entered: list[Path]) -> bool:
    """A link is followed, unless it leads to a folder that is read anyway, or above one."""
    if not folder.is_symlink():
        return True
    target = folder.resolve()
    if any(target.is_relative_to(each) or each.is_relative_to(target) for each in entered):
        return False
    entered.append(target)
    return True


def _unpacked(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    # Without a size, a member that understates its own is unpacked up to 2 GB.
    with archive.open(member) as file:
        return file.read(member.file_size)


def _name(member: zipfile.ZipInfo) -> str:
    return member.filename


def _is_wanted(name: str, suffixes: tuple[str, ...]) -> bool:
    *folders, last = name.split("/")
    is_hidden = any(map(_is_hidden, folders))
    return last.lower().endswith(suffixes) and not is_hidden and not last.startswith("._")


def _is_hidden(folder: str) -> bool:
    return folder.startswith(".") or folder in _SKIPPED_FOLDERS


def _check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise BadFile(f"it is larger than {MAX_FILE_BYTES // 10**6} MB")
