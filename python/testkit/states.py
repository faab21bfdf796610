"""Two states of a small project, and what `diff` finds between them."""

from dbt_impact.diff.compare import compare
from dbt_impact.sql.dialects import Engine
from testkit.project import FakeProject


def state(folder, schema, models, adapter="duckdb"):
    """`models` maps each name to its SQL, or to that and more fields. Each state has a schema."""
    project = FakeProject(folder / schema, adapter)
    project.source("loans", "loan_id branch fee days")
    project.source("returns", "fine loan_id")
    for name, model in models.items():
        sql, fields = (model, {}) if isinstance(model, str) else model
        place = {"schema": schema, "relation_name": f"db.{schema}.{name}"}
        project.model(name, sql, **place | fields)
    return project


def verdicts(folder, before, after):
    """Each state is its models, or a project that `state` has made."""
    old, new = (
        state(folder, schema, each) if isinstance(each, dict) else each
        for schema, each in [("prod", before), ("dev", after)]
    )
    return compare(old.load(), new.load(), Engine(new.adapter), folder)


def changes(folder, before, after):
    found = set()
    for verdict in verdicts(folder, before, after):
        for each in verdict.findings:
            parts = (verdict.name, each.change, each.column, each.new_name)
            found.add(" ".join(filter(None, parts)))
        found |= {f"{verdict.name} fails"} if verdict.failure else set()
    return found
