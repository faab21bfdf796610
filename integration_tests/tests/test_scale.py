"""Graphs and texts of a size that breaks tools which enumerate paths or load in one statement."""

import json

import pytest

from harness.history import Query, load_history, use_history
from harness.project import names

LAYERS = 40
WIDE = 130
LONG = "é" * 40_000
FANS = {"few": 3, "many": 2_100}


def row_batches(outcome):
    return [sql for sql in outcome.statements if ") values\n" in sql or "as json_rows" in sql]


def count_rows(insert):
    """A batch is a list of values, or a JSON array of objects."""
    return insert.count("\n(") or insert.split("}]'")[0].count('{"')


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
    inserts = row_batches(refresh)

    assert project.rows("impact_edges", "count(*)", "source_asset_id like 'source.%'") == [
        (WIDE**2,)
    ]
    assert project.rows("impact_assets", "count(*)", "length(description) = 30000") == [(40,)]
    assert max(len(sql.encode()) for sql in inserts) < 1_000_000
    assert max(map(count_rows, inserts)) <= 5_000


def test_long_text_is_whole_or_visibly_shortened(built):
    project, _ = built
    texts = dict(project.rows("impact_assets", "name, description", "name like 'wide.long%'"))

    assert texts["wide.long"] == LONG
    assert texts["wide.longer"].startswith(LONG)
    assert texts["wide.longer"].endswith("[shortened]")


def test_text_fits_a_screen_and_full_text_has_every_consumer(built):
    project, _ = built

    ladder = project.text("impact", table="l0a", column="x")
    short = project.text("impact", table="wide.t0")
    full = project.text("impact", table="wide.t0", detail="full")

    assert f"Unknown ({2 * (LAYERS - 1)}): " in ladder
    assert f"{WIDE - 12} more consumers" in short
    for lines in (ladder.splitlines(), short.splitlines()):
        assert len(lines) <= 40
        assert max(map(len, lines)) <= 100
    rows = {line.split()[0] for line in full.splitlines() if "unclassified" in line}
    assert rows == {f"e{n}" for n in range(WIDE)}


def spokes(fan):
    return [f"{fan}_{n:04}" for n in range(FANS[fan])]


def build_fans(project, fans):
    """Each fan is top -> spokes -> end. One spoke in fifty is a table; the rest have no owner.

    Beside each of those tables, a model reads the top.
    """
    tables = [name for fan in fans for name in [f"{fan}_top", f"{fan}_end", *spokes(fan)[::50]]]
    registered = [name for fan in fans for name in spokes(fan) if name not in tables]
    edges = [f"{fan}_top,x,{spoke},x,copy" for fan in fans for spoke in spokes(fan)]
    edges += [f"{spoke},x,{fan}_end,x,copy" for fan in fans for spoke in spokes(fan)]
    source = {"name": "fans", "schema": "main", "tables": [{"name": name} for name in tables]}
    models = {
        f"models/beside_{spoke}.sql": f"select x from {{{{ source('fans', '{fan}_top') }}}}"
        for fan in fans
        for spoke in spokes(fan)[::50]
    }
    use_history(project, "2026-03-23 07:40").write(
        {
            **models,
            "models/fans.yml": {"sources": [source]},
            "seeds/assets.csv": "\n".join(["name", *registered]),
            "seeds/edges.csv": "\n".join(
                ["source_asset,source_column,target_asset,target_column,kind", *edges]
            ),
            "seeds/alerts.csv": "asset,raised_at\nfew_top,2026-03-23 06:00:00",
        }
    )
    project.sql(";".join(f"create table main.{name} as select 1 as x" for name in tables))
    load_history(
        project,
        [
            Query("2026-03-23 05:00:00", f"reader_of_{spoke}", f"select x from main.{fan}_top")
            for fan in fans
            for spoke in spokes(fan)[::50]
        ],
    )
    inputs = {f"impact_{name}_input": name for name in ("assets", "edges", "alerts")}
    return project, project.configure(vars=inputs | {"impact_walk": "recursive"}).build()


@pytest.fixture(scope="module")
def small(new_project):
    return build_fans(new_project(), ["few"])


@pytest.fixture(scope="module")
def large(new_project):
    return build_fans(new_project(), FANS)


def count_queries(outcome):
    """Statements other than batches of rows."""
    return len(outcome.statements) - len(row_batches(outcome))


def run_every_operation(project, fan):
    """For each operation: its answer's length, and its count of queries."""
    found = {}

    def run(label, **arguments):
        outcome = project.operation(label.split()[0], format="json", **arguments)
        found[label] = len(outcome.printed), count_queries(outcome)
        return json.loads(outcome.printed)

    alerts = [f"('{name}', '2026-03-23 06:00:00')" for name in [f"{fan}_top", *spokes(fan)[::50]]]
    project.sql(f"delete from main.alerts; insert into main.alerts values {', '.join(alerts)}")
    top = {"table": f"{fan}_top", "column": "x"}
    run("impact", **top)
    run("impact_trace with check", table=f"{fan}_end", column="x", check=True)
    run("impact_sweep", **top)
    run("impact_alerts")
    run("impact_retirement_plan", table=top["table"])
    incident = run("impact_incident", **top, since="2026-03-23 02:00", reason="Wrong", open=True)
    run("impact_status")
    run("impact_resolve", incident_id=incident["incident_id"])
    return found


def test_a_refresh_takes_no_more_statements_in_a_larger_project(small, large):
    assert count_queries(large[1]) == count_queries(small[1])


@pytest.mark.parametrize("strategy", ["recursive", "levels"])
def test_statements_grow_with_neither_the_project_nor_the_answer(small, large, strategy):
    few, many = (
        run_every_operation(project.configure(vars={"impact_walk": strategy}), fan)
        for (project, _), fan in zip([small, large], FANS, strict=True)
    )

    assert [label for label in few if many[label][0] < 2 * few[label][0]] == []
    assert {label: statements for label, (_, statements) in many.items()} == {
        label: statements for label, (_, statements) in few.items()
    }


@pytest.mark.parametrize("fan", FANS)
def test_an_answer_of_any_size_has_all_its_last_steps_and_just_its_own_gaps(large, fan):
    project, _ = large
    answer = project.ask("impact", table=f"{fan}_top", column="x")

    [end] = [hit for hit in answer["affected"] if hit["name"] == f"fans.{fan}_end"]
    copies = [step for step in end["via"] if step["effect"] == "copy"]
    assert sorted(name.removeprefix("fans.") for name in names(copies)) == spokes(fan)
    assert len({hit["asset_id"] for hit in answer["affected"]}) == len(answer["affected"])
    unowned = {gap["asset_id"] for gap in answer["gaps"] if gap["gap_type"] == "no_owner"}
    assert {asset for asset in unowned if asset.startswith("asset.")} == {
        f"asset.{spoke}" for spoke in set(spokes(fan)) - set(spokes(fan)[::50])
    }
