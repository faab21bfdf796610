"""Makes links from where a file says that it was last published. Its server is never used."""

from __future__ import annotations

import re
from urllib.parse import quote
from xml.etree.ElementTree import Element

_PLACE = re.compile(r"(/t/[^/]+)?/(?:workbooks|datasources)(?:/([^/]+))?")


def link_to(element: Element, address: str) -> str:
    """The page of a workbook or data source, or the view of a dashboard, story or worksheet."""
    location = element.find("repository-location")
    if not address or location is None or not location.get("id"):
        return ""
    place = _PLACE.fullmatch(location.get("path", ""))
    if place is None:
        return ""
    path = f"{place[1] or ''}/views/{place[2]}" if place[2] else place[0]
    return address + quote(f"{path}/{location.get('id')}", safe="/%")


def link_to_view(view: Element, workbook: Element, address: str) -> str:
    """A view's own link, or else its workbook's."""
    own, outer = link_to(view, address), link_to(workbook, address)
    # A sheet that was pasted from another workbook still says where that one was published.
    is_current = not outer or own.startswith(outer.replace("/workbooks/", "/views/") + "/")
    return own if is_current else outer
