"""What a person gets from `dbt compile -s MODEL` is what a refresh runs."""

import re

import pytest

from engines import tour
from harness.project import PACKAGE

PAGE = (PACKAGE / "docs/architecture.md").read_text(encoding="utf-8")
TABLE = PAGE.split("These are the exceptions:\n\n")[1].split("\n\n")[0]
EXCEPTIONS = set(re.findall(r"\w+", " ".join(re.findall(r"(?m)^\| (`.*?) \|", TABLE))))
FILES = {path.stem: path for path in PACKAGE.glob("models/**/*.sql")}
TABLES = [name for name, path in FILES.items() if path.parent.name not in ("ephemeral", "gaps")]


@pytest.fixture(scope="module")
def project(new_project):
    """Bellwether with every input. The first build may scan a table before it is there, so the
    second refresh still finds new names. After a third, another would find nothing."""
    project = tour.prepare(new_project("bellwether"))
    project.build()
    project.refresh()
    project.refresh()
    project.dbt("compile", "-s", *FILES)
    return project


@pytest.mark.parametrize("name", sorted(set(TABLES) - EXCEPTIONS))
def test_compiled_sql_gives_the_tables_rows(project, name):
    sql = project.read(f"target/compiled/dbt_impact/{FILES[name].relative_to(PACKAGE)}")
    given = sorted(project.sql(sql), key=repr)
    stored = project.rows(name)
    # The build gives a work table one more column, `built_at`.
    width = len(given[0]) if given else None

    assert given == sorted((row[:width] for row in stored), key=repr)


def test_most_of_those_tables_have_rows(project):
    assert sum(bool(project.rows(name)) for name in TABLES) > 0.7 * len(TABLES)


def test_each_model_whose_rows_a_macro_loads_is_an_exception():
    loaded = {name for name, path in FILES.items() if "impact_rows" in path.read_text("utf-8")}

    assert loaded and loaded <= EXCEPTIONS <= set(FILES)
