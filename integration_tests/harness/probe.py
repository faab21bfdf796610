"""Run SQL through dbt and the package's own macros, so that it reads alike on every engine."""

from __future__ import annotations

import json
from textwrap import dedent
from typing import Any

from harness.project import Project

MACRO = """
{% macro probe(wanted) %}
    {% set results = {} %}
    QUERIES
    {% do print(tojson(results)) %}
{% endmacro %}

{% macro plain_rows(query) %}
    {% set rows = dbt_impact.fetch_rows(query) %}
    {% for row in rows %}
        {% for name, value in row.items() if value is not none and value is not boolean %}
            {% do row.update({name: value | float if value is number else value | string}) %}
        {% endfor %}
    {% endfor %}
    {{ return(rows) }}
{% endmacro %}
"""
QUERY = """
    {% if NAME in wanted %}
        {% set query %}SQL{% endset %}
        {% do results.update({NAME: plain_rows(query)}) %}
    {% endif %}
"""


def install_queries(project: Project, queries: dict[str, str]) -> None:
    """Each query may hold Jinja. A new macro makes dbt parse again, so give them all at once."""
    blocks = [
        QUERY.replace("NAME", json.dumps(name)).replace("SQL", dedent(sql))
        for name, sql in queries.items()
    ]
    project.write({"macros/probe.sql": MACRO.replace("QUERIES", "".join(blocks)).encode()})


def run_queries(project: Project, *names: str) -> dict[str, list[dict[str, Any]]]:
    """Their rows, with every number as a float and every time as text."""
    rows: dict[str, list[dict[str, Any]]] = json.loads(project.text("probe", wanted=names))
    return rows
