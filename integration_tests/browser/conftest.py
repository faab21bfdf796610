"""Real answers in real Chromium. install.sh fetches what these tests need."""

import functools
import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from harness import tangle
from harness.project import Project
from harness.warehouses import DuckDB

os.environ["DO_NOT_TRACK"] = "1"

INCIDENT = {"since": "3h", "reason": tangle.ODD_NAMES[0]}
QUESTIONS = {
    "cycle": ("impact", {"table": "loop", "column": "x"}),
    "cut": ("impact", {"table": "loop", "column": "x", "max_hops": 2}),
    "term": ("impact", {"term": "score"}),
    "hidden": ("impact", {"table": "base"}),
    "empty": ("impact", {"table": "lonely"}),
    "crowd": ("impact", {"table": "crowd", "column": "x"}),
    "trace": ("impact_trace", {"table": "digest"}),
    "odd": ("impact_incident", {"table": "odd", "column": "x", **INCIDENT}),
    "alerts": ("impact_alerts", {}),
}
OF_BELLWETHER = {
    "parsed": ("impact", {"table": "orders_daily", "column": "status"}),
    "no_alerts": ("impact_alerts", {}),
}
QUESTIONS |= OF_BELLWETHER


@pytest.fixture(params=QUESTIONS)
def question(request):
    return request.param


@pytest.fixture(scope="session")
def drawn(tmp_path_factory):
    """The file that holds the answer to one of QUESTIONS in a format."""
    root, example = tmp_path_factory.mktemp("tangle"), tmp_path_factory.mktemp("bellwether")
    tangled = tangle.build(Project(root, DuckDB(root)))
    bellwether = Project(example, DuckDB(example), "bellwether")
    bellwether.build()

    @functools.cache
    def draw(question, format):
        operation, arguments = QUESTIONS[question]
        project = bellwether if question in OF_BELLWETHER else tangled
        path = root / f"{question}.{format}"
        path.write_text(project.text(operation, format=format, **arguments), encoding="utf-8")
        return path

    return draw


@pytest.fixture(scope="session")
def browser():
    names = [os.environ.get("IMPACT_TEST_CHROMIUM"), "chromium", "google-chrome"]
    path = next(filter(None, map(shutil.which, filter(None, names))), None)
    assert path, "No Chromium. Run integration_tests/browser/install.sh."
    flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=flags)


@pytest.fixture
def visit(browser, drawn):
    """Open an answer's page, offline. An error or a request for anything else fails the test."""
    contexts, problems = [], []

    def open_page(question, **options):
        address = drawn(question, "html").as_uri()
        contexts.append(browser.new_context(offline=True, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", problems.append)
        page.on("console", lambda message: problems.append(message.text))
        page.on("request", lambda request: request.url == address or problems.append(request.url))
        page.goto(address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []
