"""Parses Tableau's XML, within limits, into the tree that the newest Tableau would see."""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Iterator
from pathlib import PurePosixPath
from typing import NamedTuple
from xml.etree.ElementTree import Element, TreeBuilder

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser, ParseError

from dbt_impact.bi.files import BadFile, File, archive_members

MAX_DEPTH = 200
MAX_ELEMENTS = 2_000_000

#: The namespace of the attributes that Tableau writes as `user:name`.
USER = "{http://www.tableausoftware.com/xml/user}"

# What a new feature changes is saved twice: `_.fcp.Feature.true...relation` for the versions that
# have the feature, and `_.fcp.Feature.false...relation` for older ones.
_FORK = re.compile(r"_\.fcp\.(\w+)\.(true|false)\.\.\.")
# No attribute of a file can have this name.
_LINE = " line"


class Document(NamedTuple):
    root: Element
    file: str
    #: Its folder and its name, without the ending unless another document has that path.
    path: str

    @property
    def name(self) -> str:
        return PurePosixPath(self.file).stem

    @property
    def folder(self) -> str:
        """A workbook is a folder itself, since two of them often both have a "Dashboard 1"."""
        directory = self.file.rpartition("/")[0]
        return f"{directory}/{self.name}" if self.root.tag == "workbook" else directory


def read_roots(file: File) -> dict[str, Element]:
    """The workbook or data source of a file, by its name in the archive if it is packaged."""
    ending = "." + file.name.lower().rpartition(".")[2]
    if ending.endswith("x"):
        members = archive_members(file.path, ending[:-1])
        if not members:
            raise BadFile(f"the archive holds no {ending[:-1]} file")
    else:
        members = {"": file.read()}
    roots = {name: _parse(data) for name, data in members.items()}
    tag, noun = ("workbook", "workbook") if "twb" in ending else ("datasource", "data source")
    if any(root.tag != tag for root in roots.values()):
        raise BadFile(f"it is no Tableau {noun}")
    return roots


def line_of(element: Element) -> int:
    return int(element.attrib[_LINE])


def walk(element: Element, skipped: Container[str] = ()) -> Iterator[Element]:
    """The element and all below it, but for those with a skipped tag and what they hold."""
    pending = [element]
    while pending:
        each = pending.pop()
        yield each
        pending += (child for child in reversed(each) if child.tag not in skipped)


class _Builder(TreeBuilder):
    line: Callable[[], int]
    depth = 0

    def start(self, tag: str, attrs: dict[str, str], /) -> Element:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise BadFile(f"its XML is nested more than {MAX_DEPTH} levels deep")
        for name in [each for each in attrs if "_.fcp." in each]:
            plain, value = _FORK.sub("", name), attrs.pop(name)
            if ".false..." not in name or plain not in attrs:
                attrs[plain] = value
        attrs[_LINE] = str(self.line())
        return super().start(tag, attrs)

    def end(self, tag: str, /) -> Element:
        self.depth -= 1
        element = super().end(tag)
        if forked := {each.tag for each in element if each.tag.startswith("_.fcp.")}:
            older = {each for each in forked if _newer(each) != each and _newer(each) in forked}
            element[:] = [each for each in element if each.tag not in older]
            for each in element:
                each.tag = _FORK.sub("", each.tag)
        return element


def _newer(tag: str) -> str:
    return tag.replace(".false...", ".true...")


def _parse(data: bytes) -> Element:
    # Building that many elements first would take many seconds.
    if data.count(b"<") - data.count(b"</") > MAX_ELEMENTS:
        raise BadFile(f"its XML has more than {MAX_ELEMENTS:,} elements")
    builder = _Builder()
    parser = DefusedXMLParser(target=builder, forbid_dtd=True)
    expat = parser.parser
    builder.line = lambda: expat.CurrentLineNumber
    try:
        parser.feed(data)
        root: Element = parser.close()
    except DefusedXmlException:
        raise BadFile("its XML has a DTD or an entity, which Tableau never writes") from None
    except ParseError as error:
        raise BadFile(f"its XML is damaged at line {error.position[0]}") from None
    return root
