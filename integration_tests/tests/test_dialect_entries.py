"""A misspelled key would silently leave an engine with the default SQL."""

import re

import pytest
from jinja2 import Environment, nodes

from harness.project import PACKAGE

WAREHOUSE = PACKAGE / "macros" / "warehouse"
ENGINES = ["duckdb", "postgres", "redshift", "snowflake", "bigquery", "spark"]


def parsed(path):
    return Environment(extensions=["jinja2.ext.do"]).parse(path.read_text(encoding="utf-8"))


def keys(dictionary):
    return [pair.key.value for pair in dictionary.items]


def known_keys():
    return {
        key
        for assignment in parsed(WAREHOUSE / "dialect.sql").find_all(nodes.Assign)
        if assignment.target.name in ("constants", "spellings")
        for key in keys(assignment.node)
    }


def found_in_package(pattern):
    paths = [*(PACKAGE / "macros").rglob("*.sql"), *(PACKAGE / "models").rglob("*.sql")]
    found = {name for path in paths for name in re.findall(pattern, path.read_text("utf-8"))}
    assert found
    return found


@pytest.mark.parametrize("engine", ENGINES)
def test_an_engine_sets_only_known_entries_and_each_once(engine):
    calls = parsed(WAREHOUSE / engine / "dialect.sql").find_all(nodes.Call)
    (own,) = [keys(call.args[0]) for call in calls if call.node == nodes.Name("return", "load")]
    assert "engine" in own
    assert set(own) - known_keys() == set()
    assert len(own) == len(set(own))


def test_the_package_reads_only_known_entries():
    read = found_in_package(r"(?:engine_sql\(|run_engine_step\(|dialect(?:\(\))?\[)\s*'(\w+)'")
    assert read - known_keys() == {"is_tested"}


def test_no_dispatched_name_could_be_a_projects_own_by_chance():
    dispatched = found_in_package(r"adapter\.dispatch\(\s*'(\w+)'")
    assert [name for name in dispatched if not name.startswith("impact_")] == []
