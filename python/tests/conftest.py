import pytest

from testkit.project import FakeProject


@pytest.fixture
def project(tmp_path):
    project = FakeProject(tmp_path)
    project.source("loans", "loan_id branch fee days")
    project.source("returns", "fine loan_id")
    return project
