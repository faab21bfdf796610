"""Seeds that dbt's loader does not carry over as they are written."""

import csv
import io
from datetime import datetime

import pytest

from harness.project import effects

ASSETS = [
    ["name", "asset_type", "owner", "audience", "on_incident", "reads_as", "notify", "description"],
    ["statements", "job", 'Ana "A" Ledger', "customer", "hold", "svc_a;svc_b", "Bo;Cy", "Monthly"],
    ["a;b", "job", "Zoë O'Field", "internal", "banner", "", "", ""],
]
EDGES = [
    ["source_asset", "source_column", "target_asset"],
    ["loans", "fee;days", "statements"],
    ["loans", "branch", "a;b"],
]
GLOSSARY = [["term", "table_name", "column_name"], ["cost", "loans", "fee;days"]]
HISTORY = [
    ["started_at", "user_name", "query_text"],
    ["2026-03-25 07:15:00", "svc_a", "select fee from main.loans; /* search by a from b */"],
]
ALERTS = [["asset", "raised_at", "resolved_at"], ["loans", "2026-03-25 06:00:00", ""]]
INPUTS = {
    "assets": ASSETS, "edges": EDGES, "glossary": GLOSSARY, "history": HISTORY, "alerts": ALERTS,
}  # fmt: skip


def saved(rows, delimiter=",", title=""):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\r\n").writerows(rows)
    return (title + text.getvalue()).encode("utf-8-sig")


@pytest.fixture(scope="module")
def project(new_project):
    project = new_project()
    project.sql('create table main.loans (branch text, fee int, days int, "007" int, "null" int)')
    project.sql('alter table main.loans add column "x;y" int')
    if project.warehouse.name == "postgres":
        project.sql(
            f"alter database {project.warehouse.database} set timezone = 'America/New_York'"
        )
    source = {"name": "raw", "schema": "main", "tables": [{"name": "loans"}]}
    project.write({"models/raw.yml": {"sources": [source]}})
    settings = {f"impact_{name}_input": name for name in INPUTS}
    return project.configure(vars=settings | {"impact_as_of": "2026-03-27 12:00"})


def load(project, select="+package:dbt_impact", **files):
    clean = {name: saved(rows) for name, rows in INPUTS.items()}
    project.write({f"seeds/{name}.csv": text for name, text in (clean | files).items()})
    return project.dbt("build", "-s", select, "--full-refresh")


def first_reads(project, like):
    where = f"user_name like '{like}%'"
    return dict(project.rows("impact_table_reads", "user_name, first_at", where))


def test_other_delimiters_and_titles_give_what_the_cells_say(project):
    """The header of the assets is longer than a name in Postgres."""
    load(
        project,
        assets=saved(ASSETS, ";"),
        edges=saved(EDGES, "\t", "Who reads what\r\n\r\n"),
        glossary=saved(GLOSSARY, ",", "Terms by term,,\r\nas of March,,\r\n"),
        history=saved(HISTORY, "|"),
        alerts=saved(ALERTS, ";", "sep=;\r\n"),
    )

    assert project.rows("impact_assets", "name, owner, reads_as, notify", "is_in_input") == [
        ("a;b", "Zoë O'Field", None, None),
        ("statements", 'Ana "A" Ledger', "svc_a;svc_b", "Bo;Cy"),
    ]
    asserted = "derivation = 'asserted'"
    assert project.rows("impact_edges", "source_column, target_asset_id", asserted) == [
        ("branch", "asset.a;b"), ("days", "asset.statements"), ("fee", "asset.statements"),
    ]  # fmt: skip
    assert project.rows("impact_glossary", "term, column_name") == [
        ("cost", "days"),
        ("cost", "fee"),
    ]
    assert first_reads(project, "svc_a") == {"svc_a": datetime(2026, 3, 25, 7, 15)}
    assert "2026-03-25 06:00 UTC" in project.text("impact_alerts")


@pytest.mark.only_on("duckdb")
def test_columns_that_changed_places_in_the_file_keep_their_meaning(project):
    """Without --full-refresh, DuckDB loads the old table by position."""
    load(project, "package:shop")
    project.write({"seeds/edges.csv": saved([row[::-1] for row in EDGES])}).refresh()

    assert project.sql("select min(source_asset) from main.edges") == [("a;b",)]
    assert effects(project.ask("impact", table="loans", column="fee")["affected"]) == {
        "statements": ["read"]
    }


def history(prefix, times):
    rows = [[time, f"{prefix}{n}", "select fee from main.loans"] for n, time in enumerate(times)]
    return saved([HISTORY[0], *rows])


def test_offsets_and_names_survive_the_guessing_of_types(project):
    load(
        project,
        history=history("offset", ["2026-03-25T07:15:00-05:00", "2026-03-25T07:15:00+01:00"]),
        alerts="asset,raised_at\nloans,2026-03-25T15:00Z",
        assets="name,audience,owner\n007,internal,null\nnull,internal,Bo\nblank,internal,Bo\n,NULL,",
        edges="source_asset,source_column,target_asset\nloans,007,007\nloans,null,null\n007,NULL,blank",
    )

    assert first_reads(project, "offset") == {
        "offset0": datetime(2026, 3, 25, 12, 15),
        "offset1": datetime(2026, 3, 25, 6, 15),
    }
    assert "2026-03-25 15:00 UTC" in project.text("impact_alerts")
    assert project.rows("impact_assets", "name, owner", "is_in_input") == [
        ("007", None), ("blank", "Bo"), ("null", "Bo"),
    ]  # fmt: skip
    where = "target_asset_id in ('asset.007', 'asset.null', 'asset.blank')"
    assert project.rows("impact_edges", "source_column, target_asset_id", where) == [
        ("*", "asset.blank"), ("007", "asset.007"), ("null", "asset.null"),
    ]  # fmt: skip


def test_times_in_any_spelling_that_has_one_meaning(project):
    spellings = {
        "20 Mar 2026 07:15:00": datetime(2026, 3, 20, 7, 15),
        "Mar 20, 2026 at 7:15 PM": datetime(2026, 3, 20, 19, 15),
        "March 20th 2026, 12:05:09 am": datetime(2026, 3, 20, 0, 5, 9),
        "Fri, 20 Mar 2026 07:15:00 -0500": datetime(2026, 3, 20, 12, 15),
        "20-Mar-2026 12:30pm GMT+01:00": datetime(2026, 3, 20, 11, 30),
        "2026-03-20 07:15 PM": datetime(2026, 3, 20, 19, 15),
        "2026-03-20T07:15:00Z": datetime(2026, 3, 20, 7, 15),
        "20.03.2026 23:59": datetime(2026, 3, 20, 23, 59),
        "01/03/2026 08:00": datetime(2026, 3, 1, 8, 0),
        "20 Mar 2026": datetime(2026, 3, 20),
    }
    unreadable = ["20 Mar 2026 07:15 IST", "30 Feb 2026 07:15", "soon"]
    load(project, "+impact_refresh", history=history("spelt", [*spellings, *unreadable]))

    assert first_reads(project, "spelt") == {
        f"spelt{n}": time for n, time in enumerate(spellings.values())
    }
    [(gap,)] = project.rows("impact_gaps", "detail", "gap_type = 'malformed_history_rows'")
    assert gap.startswith("3 of the rows")


def test_a_day_that_could_be_a_month_is_not_guessed(project):
    project.write({"seeds/history.csv": history("either", ["01/03/2026 08:00"])})
    project.dbt("seed", "-s", "history", "--full-refresh")

    assert "could be 2026-03-01 or 2026-01-03" in project.error("impact_sweep", table="loans")


def test_the_sweep_s_rows_are_text_in_a_spreadsheet_and_load_back(project):
    query = 'select "x;y", "007" from main.loans'
    logins = ["=cmd()", "+a;b"]
    runs = [[f"2026-03-{day} 03:00:00", login, query] for day in range(14, 28) for login in logins]
    files = {"history": saved([HISTORY[0], *runs]), "edges": saved(EDGES, "\t")}
    load(project, **files)
    register = project.ask("impact_sweep", table="loans")["register"]
    added = {name: "\r\n".join(lines["rows"]) for name, lines in register.items()}

    cells = [*csv.reader(added["assets"].splitlines())]
    cells += csv.reader(added["edges"].splitlines(), delimiter="\t")
    assert len(cells) == 6
    assert [cell for row in cells for cell in row if cell.startswith(tuple("=+-@0"))] == []

    files["edges"] += added["edges"].encode()
    load(project, **files, assets=saved(ASSETS) + added["assets"].encode())

    assert effects(project.ask("impact", table="loans", column="x;y")["affected"]) == {
        "reader_=cmd()": ["read"], "reader_+a;b": ["read"],
    }  # fmt: skip
    assert project.rows(
        "impact_readers", "user_name, registered_as", "user_name in ('=cmd()', '+a;b')"
    ) == [(login, f"asset.reader_{login}") for login in sorted(logins)]
