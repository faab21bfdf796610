"""Reads the files and archives of an import, within limits."""

from __future__ import annotations

import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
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


def find_files(sources: Iterable[str], *suffixes: str) -> list[File]:
    """The files with these lower-case endings, among and below the sources, in a fixed order."""
    found: dict[Path, File] = {}
    roots = [Path(source) for source in sources]
    for root in roots:
        if not root.exists():
            raise UserError(f"there is no file or folder {root}")
        # The names of two folders keep their files apart.
        base = root.resolve() if root.is_dir() and len(roots) == 1 else root.resolve().parent
        paths = sorted(root.resolve().rglob("*")) if root.is_dir() else [root.resolve()]
        for path in paths:
            name = path.relative_to(base).as_posix()
            if _is_wanted(name, suffixes) and path.is_file():
                found.setdefault(path, File(path, name))
    return list(found.values())


def archive_members(path: Path, *suffixes: str) -> dict[str, bytes]:
    """The members of a zip file that have these lower-case endings, by name."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            if len(members) > MAX_MEMBERS:
                raise BadFile(f"the archive has more than {MAX_MEMBERS:,} members")
            wanted = [each for each in members if _is_wanted(each.filename, suffixes)]
            # zipfile unpacks no more than the size that the archive states.
            _check_size(max((each.file_size for each in wanted), default=0))
            if sum(each.file_size for each in wanted) > MAX_UNPACKED_BYTES:
                raise BadFile(f"the archive unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB")
            return {each.filename: archive.read(each) for each in sorted(wanted, key=_name)}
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


def _name(member: zipfile.ZipInfo) -> str:
    return member.filename


def _is_wanted(name: str, suffixes: tuple[str, ...]) -> bool:
    *folders, last = name.split("/")
    is_hidden = any(each.startswith(".") or each in _SKIPPED_FOLDERS for each in folders)
    return last.lower().endswith(suffixes) and not is_hidden and not last.startswith("._")


def _check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise BadFile(f"it is larger than {MAX_FILE_BYTES // 10**6} MB")
