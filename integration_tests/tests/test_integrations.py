"""The code in docs/integrations.md does what the page says."""

import re

import pytest
from jsonschema import ValidationError

from harness.project import PACKAGE

PAGE = (PACKAGE / "docs" / "integrations.md").read_text(encoding="utf-8")
BOARD = "exposure.shop.sales_board"


def snippets(language):
    found = re.findall(rf"^```{language}\n(.*?)^```$", PAGE, re.MULTILINE | re.DOTALL)
    return [code.replace("analytics_impact", "main_impact") for code in found]


def test_the_banner_comes_and_goes_with_an_incident(new_project):
    board = {
        "name": "sales_board",
        "type": "dashboard",
        "owner": {"name": "Sam Shearer"},
        "depends_on": ["ref('orders_daily')"],
        "config": {"meta": {"impact": {"audience": "internal", "on_incident": "banner"}}},
    }
    project = new_project().write(
        {"models/orders_daily.sql": "select 1 as x", "models/board.yml": {"exposures": [board]}}
    )
    project.refresh()
    banner, dependants = snippets("sql")
    assert project.sql(dependants) == [("sales_board", "internal", "Sam Shearer", 1)]
    assert project.sql(banner.replace(BOARD, "mistyped"))[0][0] == "unknown"

    opened = project.ask(
        "impact_incident", table="orders_daily", since="3h", reason="Half is missing", open=True
    )
    [(status, text)] = project.sql(banner)
    assert status == "banner"
    assert text.startswith("Half is missing.")

    project.ask("impact_resolve", incident_id=opened["incident_id"])
    assert project.sql(banner) == [("ok", None)]

    reader = {}
    exec(snippets("python")[0], reader)
    reader["check"](opened, PACKAGE / "schemas")
    with pytest.raises(ValidationError):
        reader["check"](opened | {"complete": "yes"}, PACKAGE / "schemas")
