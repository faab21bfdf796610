"""Imports Power BI projects and files. A semantic model is a dataset, and a report is a report."""

from __future__ import annotations

from pathlib import Path

from dbt_impact.bi.content import Content
from dbt_impact.bi.files import reading
from dbt_impact.bi.options import Options
from dbt_impact.bi.powerbi.formulas import Formulas
from dbt_impact.bi.powerbi.items import Item, Items, find_items, open_model, open_report
from dbt_impact.bi.powerbi.model import define_model
from dbt_impact.bi.powerbi.report import add_blind_tiles, add_tiles


def read(sources: list[str], options: Options, content: Content) -> None:
    items = find_items(sources, content)
    models: dict[Path, Formulas] = {}
    for done, item in enumerate(items.models.values(), 1):
        with reading(content, item.file):
            definition = open_model(item)
            dataset = content.dataset("semantic model", item.key, item.name)
            dataset.file, dataset.folder = item.file, item.folder
            models[item.path] = define_model(definition, dataset, options)
        options.progress("semantic models", done, len(items.models))

    for done, item in enumerate(items.reports.values(), 1):
        # A file that holds both is already recorded if its model could not be read.
        if item.file not in content.unread:
            with reading(content, item.file):
                _read_report(item, items, models, content)
        options.progress("reports", done, len(items.reports))


def _read_report(item: Item, items: Items, models: dict[Path, Formulas], content: Content) -> None:
    layout = open_report(item)
    report = content.report("report", item.key, item.name)
    report.file, report.folder = item.file, item.folder
    found = [each for each in items.models.values() if item.model in (each.path, each.name)]
    if len(found) > 1:
        add_blind_tiles(report, layout, "several semantic models have the name that it connects to")
    elif not item.model and item.path.is_dir():
        add_blind_tiles(report, layout, "it has no definition.pbir that names its semantic model")
    elif not found:
        add_blind_tiles(report, layout, "its semantic model is not among the files")
    elif found[0].path not in models:
        add_blind_tiles(report, layout, "its semantic model cannot be read")
    else:
        add_tiles(report, layout, models[found[0].path])
