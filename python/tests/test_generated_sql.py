"""Random queries, judged by DuckDB. Set DBT_IMPACT_BATCHES for a longer run."""

import os

import pytest

from testkit.generator import TABLES, Generator, setup_sql
from testkit.project import FakeProject

BATCHES = int(os.environ.get("DBT_IMPACT_BATCHES", "2"))
QUERIES = 20


@pytest.mark.parametrize("batch", range(BATCHES))
def test_no_dependency_is_missed(tmp_path, batch):
    project = FakeProject(tmp_path)
    for name, columns in TABLES.items():
        project.source(name, columns)
    for seed in range(batch * QUERIES, (batch + 1) * QUERIES):
        tables = dict(TABLES)
        if seed % 4 == 0:
            sql, tables[f"e{seed}"] = Generator(-seed, TABLES).query(1)
            project.model(f"e{seed}", sql, config={"materialized": "ephemeral"})
        project.model(f"m{seed}", Generator(seed, tables).statement()[0])

    result = project.audit(project.create_database(setup_sql()))

    print(f"{result.checked} checked, {result.proven} proven, {result.unrelated} unrelated")
    print(*result.needless, sep="\n")
    assert [row for row in project.rows() if row.status == "unresolved"] == []
    assert result.missed == []
    assert result.by_fallback == 0
    assert result.checked >= QUERIES - 1
    assert result.proven_by_values > QUERIES
