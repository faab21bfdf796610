"""Reads Tableau's workbooks and data sources: `.twb`, `.twbx`, `.tds` and `.tdsx`."""

from __future__ import annotations

from collections.abc import Iterator

from dbt_impact.bi.content import Content
from dbt_impact.bi.files import File, find_files, reading
from dbt_impact.bi.options import Options
from dbt_impact.bi.tableau.catalog import Catalog
from dbt_impact.bi.tableau.document import Document, read_roots
from dbt_impact.bi.tableau.published import Published, proxy_of
from dbt_impact.bi.tableau.workbook import Workbook
from dbt_impact.errors import UserError


def read(sources: list[str], options: Options, content: Content) -> None:
    if any(each.lower().startswith(("http://", "https://")) for each in sources):
        raise UserError("Tableau is read from files; download the workbooks and data sources first")
    published = Published()
    paths: set[str] = set()
    files = find_files(sources, content, ".tds", ".tdsx", ".twb", ".twbx")
    # Workbooks connect to the data sources, so those come first.
    files.sort(key=lambda each: each.name.lower().endswith((".twb", ".twbx")))
    shortcuts: list[Document] = []
    for done, file in enumerate(files, 1):
        with reading(content, file.name):
            for document in _documents(file, paths):
                if document.root.tag == "workbook":
                    catalog = Catalog(document, published, options, content)
                    Workbook(document, catalog).add_reports(options, content)
                elif proxy_of(document.root) is None:
                    for source in Catalog(document, published, options, content).sources.values():
                        published.add(source, document)
                else:
                    shortcuts.append(document)
        options.progress("files", done, len(files))
    # Such a file only points to a published data source, whose own file may come after it.
    for document in shortcuts:
        with reading(content, document.file):
            Catalog(document, published, options, content)


def _documents(file: File, paths: set[str]) -> Iterator[Document]:
    for member, root in read_roots(file).items():
        # Without the ending, the ids stay the same when a workbook is saved as a package.
        path = file.name.rpartition(".")[0]
        if f"{root.tag} {path}" in paths:
            path = f"{file.name}/{member}".rstrip("/")
        paths.add(f"{root.tag} {path}")
        yield Document(root, file.name, path)
