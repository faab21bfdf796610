"""Reads the fields that a data source declares: captions, calculations, groups, bins and sets."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Protocol
from xml.etree.ElementTree import Element

from dbt_impact.bi.tableau.data_source import DataSource, Field
from dbt_impact.bi.tableau.document import USER, line_of, walk
from dbt_impact.bi.tableau.names import (
    GENERATED,
    TABLE_MARK,
    Ref,
    Scanner,
    bare,
    if_defined,
    raw_sql,
)
from dbt_impact.bi.uses import Uses, computed, together, unknown

_KNOWN_CALCULATIONS = {"tableau", "bin", "categorical-bin"}
# These hold values and prose, in which brackets mean nothing.
_NO_FIELDS = {"aliases", "bin", "desc", "members"}


class Origin(Protocol):
    """Where the columns of a data source come from."""

    def complete(self, column: Field) -> None:
        """Fill in a field that is no calculation, and that the connection does not list."""

    def expression(self, text: str | None) -> Uses:
        """What the SQL of a RAWSQL call reads besides its arguments."""


def read_fields(
    source: DataSource, element: Element, copies: list[Element], origin: Origin, scanner: Scanner
) -> None:
    """Add the declared fields to the source's columns.

    `copies` are the lists in which sheets repeat the fields that they need. A calculation that was
    typed into a shelf may be declared only there.
    """
    own = list(_declarations(element))
    names = {bare(each.get("name")) for each in own}
    copied = (each for copy in copies for each in _declarations(copy))
    declared = [*own, *(each for each in copied if bare(each.get("name")) not in names)]
    derived = set()
    for each in declared:
        found = _described(source, each)
        is_published = found.is_borrowed and each.get("layered") == "true"
        if not is_published and _derive(source, found, each, origin, scanner):
            derived.add(found.name)
    for each in element.findall("connection/calculations/calculation"):
        name = bare(each.get("column"))
        found = source.fields.setdefault(name, Field(name, line_of(each)))
        if not found.is_column and name not in derived:
            _calculate(source, found, each, origin, scanner)
            derived.add(name)
    for found in source.fields.values():
        if not found.is_column and found.name not in derived:
            origin.complete(found)

    for parent in (element, *copies):
        for each in parent.findall("column-instance"):
            source.instances[bare(each.get("name"))] = bare(each.get("column"))
    source.label_fields()
    _read_sorts_and_hierarchies(source, element, scanner)


def _declarations(parent: Element) -> Iterator[Element]:
    named = (each for each in parent if each.tag in ("column", "group") and each.get("name"))
    return (each for each in named if bare(each.get("name")) not in GENERATED)


def _is_table(element: Element) -> bool:
    return TABLE_MARK in element.get("name", "")


def _is_captioned_by_formula(element: Element) -> bool:
    """A calculation that was typed into a shelf keeps that caption in the data pane."""
    caption = element.get("caption", "")
    formulas = [each.get("formula") for each in element.findall("calculation")]
    return bool(formulas) and (caption in formulas or bool(re.search(r"\w\(.*\[", caption)))


def _described(source: DataSource, element: Element) -> Field:
    name = bare(element.get("name"))
    found = source.fields.setdefault(name, Field(name, line_of(element)))
    found.caption = element.get("caption") or found.caption
    if USER + "unnamed" in element.attrib:
        # Its caption is its formula, which must stay out of the seed.
        found.caption = f"Calculation in {element.get(USER + 'unnamed')}"
    elif _is_captioned_by_formula(element):
        found.caption = "Unnamed calculation"
    elif _is_table(element):
        found.caption = f"{found.caption or name} (Count)"
    if "role" in element.attrib:
        found.is_measure = element.get("role") == "measure"
    found.is_hidden |= element.get("hidden") == "true"
    return found


def _derive(
    source: DataSource, found: Field, element: Element, origin: Origin, scanner: Scanner
) -> bool:
    """Add what a declaration computes the field from. Return False if it declares a column."""
    if _is_table(element):
        is_known = found.name in source.tables.rows
        found.tables = frozenset({found.name} if is_known else source.tables.rows)
        return True
    if element.tag == "group":
        refs = scanner.in_elements(walk(element), source.name)
        # Tableau makes a set for each action and exclusion, and never clears these away.
        found.refs += if_defined(refs) if USER + "auto-column" in element.attrib else refs
        return True
    calculations = element.findall("calculation")
    for each in calculations:
        _calculate(source, found, each, origin, scanner)
    if element.get(USER + "auto-column") == "numrec":
        found.tables = frozenset(source.tables.rows)
    return bool(calculations)


def _calculate(
    source: DataSource, found: Field, calculation: Element, origin: Origin, scanner: Scanner
) -> None:
    found.refs += scanner.in_elements(walk(calculation, _NO_FIELDS), source.name)
    if direct := together(map(origin.expression, raw_sql(calculation.get("formula", "")))):
        found.uses |= computed(direct)
        found.tables = frozenset(source.tables.rows)
    if (kind := calculation.get("class", "tableau")) not in _KNOWN_CALCULATIONS:
        cause = f"a calculation of the class {kind} is not followed"
        found.uses |= unknown(cause, source.dataset.rows)


def _read_sorts_and_hierarchies(source: DataSource, element: Element, scanner: Scanner) -> None:
    for sort in element.findall("default-sorts/*"):
        for found in source.find(bare(sort.get("column"))):
            refs = scanner.in_elements(walk(sort, {"dictionary"}), source.name)
            found.sorted_by += (ref for ref in refs if found not in source.find(ref.name))
    for path in element.findall("drill-paths/drill-path"):
        levels = [Ref(source.name, bare(each.text), False) for each in path.findall("field")]
        for at, level in enumerate(levels):
            for found in source.find(level.name):
                found.drills_to += levels[at + 1 :]
