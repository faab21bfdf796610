import gc
import os

import pytest

from harness.project import Project
from harness.warehouses import DuckDB, Postgres, PostgresServer

os.environ["DO_NOT_TRACK"] = "1"
# dbt makes many short-lived objects, and the default would rescan its manifests each time.
gc.set_threshold(100_000, 20, 50)
ENGINE = os.environ.get("IMPACT_TEST_ENGINE", "duckdb")


def pytest_configure(config):
    config.addinivalue_line("markers", "only_on(engine): needs that IMPACT_TEST_ENGINE")


def pytest_runtest_setup(item):
    for marker in item.iter_markers("only_on"):
        if marker.args[0] != ENGINE:
            pytest.skip(f"runs with IMPACT_TEST_ENGINE={marker.args[0]}")


@pytest.fixture(scope="session")
def postgres_server():
    server = PostgresServer()
    yield server
    server.stop()


@pytest.fixture(scope="session")
def new_project(tmp_path_factory, request):
    """Make an empty project, or a copy of an example, in a warehouse of its own."""

    def make(example=None):
        root = tmp_path_factory.mktemp(example or "shop")
        if ENGINE == "postgres":
            return Project(root, Postgres(request.getfixturevalue("postgres_server")), example)
        return Project(root, DuckDB(root), example)

    return make


@pytest.fixture(scope="session")
def bellwether(new_project):
    """Bellwether on night 22. Tests that change it make their own copy."""
    project = new_project("bellwether")
    project.build()
    return project
