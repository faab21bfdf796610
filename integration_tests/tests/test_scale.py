"""Graphs and texts of a size that breaks tools which enumerate paths or load in one statement."""

import pytest

from harness.project import names

LAYERS = 40
WIDE = 130
LONG = "é" * 40_000


@pytest.fixture(scope="module")
def built(new_project):
    """The ladder is of models. The dense block is of exposures, which dbt parses faster."""
    files = {"models/l0a.sql": "select 1 as x", "models/l0b.sql": "select 1 as x"}
    for layer in range(1, LAYERS):
        parents = [f"select x from {{{{ ref('l{layer - 1}{side}') }}}}" for side in "ab"]
        files |= {f"models/l{layer}{side}.sql": " union ".join(parents) for side in "ab"}
    tables = [{"name": f"t{n}", "description": "d" * 30_000 if n < 40 else ""} for n in range(WIDE)]
    tables += [{"name": "long", "description": LONG}, {"name": "longer", "description": LONG * 2}]
    reads = [f"source('wide', 't{n}')" for n in range(WIDE)]
    files["models/wide.yml"] = {
        "sources": [{"name": "wide", "tables": tables}],
        "exposures": [
            {"name": f"e{n}", "type": "ml", "owner": {"name": "Ana"}, "depends_on": list(reads)}
            for n in range(WIDE)
        ],
    }
    project = new_project().write(files)
    return project, project.refresh()


def test_a_ladder_of_forty_layers_answers_whole(built):
    project, _ = built

    down = project.ask("impact", table="l0a", column="x")
    up = project.ask("impact_trace", table=f"l{LAYERS - 1}a")

    assert {row["name"]: row["hops"] for row in down["affected"]} == {
        f"l{layer}{side}": layer for layer in range(1, LAYERS) for side in "ab"
    }
    assert len(up["upstream"]) == 2 * (LAYERS - 1)
    assert max(row["hops"] for row in up["upstream"]) == LAYERS - 1
    assert not down["truncated"]


def test_the_closure_has_one_row_for_each_pair(built):
    project, _ = built
    pairs = 4 * LAYERS * (LAYERS - 1) // 2
    where = "source_asset_id like 'model.%'"
    assert project.rows("impact_blast_radius", "count(*), max(hops)", where) == [
        (pairs, LAYERS - 1)
    ]


def test_many_rows_and_much_text_load_in_bounded_statements(built):
    project, refresh = built
    inserts = [sql for sql in refresh.statements if ") values\n" in sql]

    assert project.rows("impact_edges", "count(*)", "source_asset_id like 'source.%'") == [
        (WIDE**2,)
    ]
    assert project.rows("impact_assets", "count(*)", "length(description) = 30000") == [(40,)]
    assert max(len(sql.encode()) for sql in inserts) < 1_000_000
    assert max(sql.count("\n(") for sql in inserts) <= 5_000


def test_long_text_is_whole_or_visibly_shortened(built):
    project, _ = built
    texts = dict(project.rows("impact_assets", "name, description", "name like 'wide.long%'"))

    assert texts["wide.long"] == LONG
    assert texts["wide.longer"].startswith(LONG)
    assert texts["wide.longer"].endswith("[shortened]")


def test_text_sums_up_models_but_never_consumers(built):
    project, _ = built

    ladder = project.text("impact", table="l0a", column="x")
    consumers = project.text("impact", table="wide.t0")

    assert f"{2 * (LAYERS - 1) - 15} more with unknown" in ladder
    assert max(map(len, ladder.splitlines())) <= 100
    rows = {line.split()[0] for line in consumers.splitlines() if "unclassified" in line}
    assert rows == {f"e{n}" for n in range(WIDE)}


def test_statements_do_not_grow_with_the_answer(built):
    project, _ = built
    small, large = (project.operation("impact", table=t, format="json") for t in ("l38a", "l0a"))

    assert names(project.ask("impact", table="l38a")["affected"]) == ["l39a", "l39b"]
    assert len(small.statements) == len(large.statements)
