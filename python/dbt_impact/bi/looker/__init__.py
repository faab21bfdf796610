"""Reads LookML projects: views are datasets, and explores and LookML dashboards are reports."""

from __future__ import annotations

from dbt_impact.bi.content import Content
from dbt_impact.bi.files import File, reading
from dbt_impact.bi.looker.dashboards import add_dashboards
from dbt_impact.bi.looker.models import Model, Shared
from dbt_impact.bi.looker.offers import add_explore
from dbt_impact.bi.looker.projects import Projects, is_dashboard, model_name
from dbt_impact.bi.options import Options
from dbt_impact.bi.uses import ANY, blind, needed
from dbt_impact.errors import UserError


def read(sources: list[str], options: Options, content: Content) -> None:
    if any("://" in each for each in sources):
        raise UserError("Looker is read from files; give the folder of the LookML project")
    shared = Shared(content, options, Projects(sources, content))
    models = _read_models([each for each in shared.projects.files if model_name(each)], shared)
    loose = _read_loose(models, shared)
    add_dashboards(models, shared)
    for model in models + loose:
        with reading(content, model.file.name):
            model.add_unused_views()
            _add_datagroups(model)
    _define_views(shared)


def _read_models(files: list[File], shared: Shared) -> list[Model]:
    models = []
    for done, file in enumerate(files, 1):
        with reading(shared.content, file.name):
            models.append(Model(file, shared))
            _add_explores(models[-1])
        shared.options.progress("models", done, len(files))
    return models


def _read_loose(models: list[Model], shared: Shared) -> list[Model]:
    """The files that no model includes, except the many that an imported project may have."""
    projects = shared.projects
    seen = {file for model in models for file in model.files}
    with_models = {projects.project_of[model.file] for model in models}
    files = [
        e for e in projects.files if not (is_dashboard(e) or projects.project_of[e].is_imported)
    ]
    loose = []
    # Views come last, so that they are read with the explores that include them.
    for file in sorted(files, key=lambda each: ".view." in each.name.lower()):
        if file not in seen:
            with reading(shared.content, file.name):
                loose.append(Model(file, shared))
                seen.update(loose[-1].files)
                # Nobody can open such an explore, unless its model is in another project.
                if projects.project_of[file] not in with_models:
                    _add_explores(loose[-1])
    return loose


def _add_explores(model: Model) -> None:
    for explore in model.explores():
        with reading(model.shared.content, explore.block.file):
            add_explore(explore)


def _add_datagroups(model: Model) -> None:
    """A trigger shows no data, but it names columns."""
    for block in model.datagroups.values():
        if "sql_trigger" in block.values and block not in model.shared.used:
            model.shared.used.add(block)
            source = model.tracer.query(block.values["sql_trigger"], model.parameter)
            if needed(uses := source.rows | source.column(ANY)):
                key = f"{model.name or model.file.name}.{block.name}"
                dataset = model.shared.content.dataset("datagroup", key, block.name)
                dataset.file = block.file
                dataset.define("trigger", uses, block.line)


def _define_views(shared: Shared) -> None:
    done = 0
    # A view's SQL can name views that nothing has asked for yet.
    while pending := list(shared.views.values())[done:]:
        done += len(pending)
        for view in pending:
            is_defined = False
            with reading(shared.content, view.dataset.file):
                view.define()
                is_defined = True
            if not is_defined:
                view.dataset.require(blind(f"the view {view.block.name} cannot be read"))
