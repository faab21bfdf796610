"""Writes small Power BI projects, as Power BI Desktop lays them out."""

import json
import re
from textwrap import dedent, indent

from testkit.bi import run_import

SERVER = 'PostgreSQL.Database("db.example.test", "dw")'


def source(name):
    return f'{SERVER}{{[Schema="shop",Item="{name}"]}}[Data]'


def table(name, columns, query=None, extra="", mode="import", kind="m"):
    """The TMDL of a table. By default it reads the warehouse table of its name."""
    lines = [f"table '{name}'", indent(dedent(extra), "\t")]
    for column in columns.split():
        lines += [f"\tcolumn {column}", f"\t\tsourceColumn: {column}"]
    lines += [f"\tpartition '{name}' = {kind}", f"\t\tmode: {mode}", "\t\tsource ="]
    return "\n".join([*lines, indent(dedent(query or source(name.lower())), "\t" * 4), ""])


def relationship(many, one, *settings):
    lines = [f"relationship '{many} {one}'", f"fromColumn: {many}", f"toColumn: {one}", *settings]
    return "\n\t".join(lines) + "\n"


def field(text):
    """A column as `Table.column`, its sum as `sum Table.column`, or a measure as `[Name]`."""
    if not isinstance(text, str):
        return text
    if text.startswith("sum "):
        return {"Aggregation": {"Expression": field(text[4:]), "Function": 0}}
    kind, (entity, name) = (
        ("Measure", ("Orders", text[1:-1])) if text[0] == "[" else ("Column", text.split("."))
    )
    return {kind: {"Expression": {"SourceRef": {"Entity": entity}}, "Property": name}}


def aliased(part):
    """A `From` list, and the part with its tables named by their aliases in that list."""
    text = json.dumps(part)
    entities = sorted(set(re.findall(r'"Entity": "([^"]*)"', text)))
    sources = [{"Name": f"t_{each}", "Entity": each, "Type": 0} for each in entities]
    return sources, json.loads(text.replace('"Entity": "', '"Source": "t_'))


def card(text):
    """A filter with a condition."""
    sources, condition = aliased({"In": {"Expressions": [field(text)], "Values": []}})
    return {"filter": {"Version": 2, "From": sources, "Where": [{"Condition": condition}]}}


def visual(title, *fields, kind="tableEx", filters=(), **settings):
    return {"title": title, "fields": fields, "kind": kind, "filters": filters, "more": settings}


def page(*visuals, title="Main", filters=(), unlinked=(), is_drillthrough=False):
    return {
        "visuals": visuals,
        "title": title,
        "filters": filters,
        "unlinked": unlinked,
        "is_drillthrough": is_drillthrough,
    }


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")


def write_model(folder, tmdl, name="Shop"):
    write(folder / f"{name}.SemanticModel/definition/model.tmdl", "model Model\n\tculture: en-US\n")
    write(folder / f"{name}.SemanticModel/definition/tables/all.tmdl", tmdl)


def write_report(folder, pages, layout="pbir", name="Sales", link=None, **settings):
    root = folder / f"{name}.Report"
    link = link or {"byPath": {"path": "../Shop.SemanticModel"}}
    write(root / "definition.pbir", {"datasetReference": link})
    if layout == "pbir":
        _write_pbir(root / "definition", pages, **settings)
    else:
        write(root / "report.json", single_file(pages, **settings))


def import_project(folder, tmdl, *pages, arguments=(), **settings):
    write_model(folder / "bi", tmdl)
    write_report(folder / "bi", pages, **settings)
    return run_import(folder, "powerbi", folder / "bi", *arguments)


def titles(imported, column):
    """The titles of the visuals that a column of the schema `shop` reaches."""
    return {tile.partition(" / ")[2] for _, tile in imported.tiles(f"shop.{column}")}


def single_file(pages, filters=(), measures=None, bookmarks=()):
    def container(each):
        sources, selected = aliased([field(text) for text in each["fields"]])
        settings = {
            "visualType": each["kind"],
            "prototypeQuery": {"Version": 2, "From": sources, "Select": selected},
            "vcObjects": _title(each),
            **each["more"],
        }
        config = {"name": each["title"], "singleVisual": settings}
        return {"config": json.dumps(config), "filters": json.dumps(_cards(each["filters"]))}

    sections = [
        {
            "name": each["title"],
            "displayName": each["title"],
            "filters": json.dumps(_cards(each["filters"])),
            "config": json.dumps({"relationships": _interactions(each, 3)}),
            "visualContainers": [container(one) for one in each["visuals"]],
        }
        for each in pages
    ]
    return {
        "config": json.dumps({"modelExtensions": [_extension(measures)], "bookmarks": bookmarks}),
        "filters": json.dumps(_cards(filters)),
        "sections": sections,
        "pods": [{"boundSection": e["title"], "type": 1} for e in pages if e["is_drillthrough"]],
    }


def _write_pbir(root, pages, filters=(), measures=None, bookmarks=()):
    write(root / "report.json", {"filterConfig": {"filters": _cards(filters)}})
    write(root / "reportExtensions.json", _extension(measures))
    for at, bookmark in enumerate(bookmarks):
        write(root / f"bookmarks/{at}.bookmark.json", bookmark)
    for number, each in enumerate(pages):
        settings = {
            "name": each["title"],
            "displayName": each["title"],
            "filterConfig": {"filters": _cards(each["filters"])},
            "visualInteractions": _interactions(each, "NoFilter"),
            **({"pageBinding": {"type": "Drillthrough"}} if each["is_drillthrough"] else {}),
        }
        write(root / f"pages/p{number}/page.json", settings)
        for at, one in enumerate(each["visuals"]):
            projections = [{"field": field(text)} for text in one["fields"]]
            container = {
                "name": one["title"],
                "visual": {
                    "visualType": one["kind"],
                    "query": {"queryState": {"Values": {"projections": projections}}},
                    "visualContainerObjects": _title(one),
                    **one["more"],
                },
                "filterConfig": {"filters": _cards(one["filters"])},
            }
            write(root / f"pages/p{number}/visuals/v{at}/visual.json", container)


def _title(each):
    text = {"expr": {"Literal": {"Value": "'" + each["title"].replace("'", "''") + "'"}}}
    return {"title": [{"properties": {"text": text}}]}


def _cards(filters):
    return [card(each) if isinstance(each, str) else each for each in filters]


def _interactions(each, kind):
    return [{"source": first, "target": second, "type": kind} for first, second in each["unlinked"]]


def _extension(measures):
    listed = [{"name": name, "expression": text} for name, text in (measures or {}).items()]
    return {"name": "extension", "entities": [{"name": "Orders", "measures": listed}]}
