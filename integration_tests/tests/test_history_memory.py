"""What the registry keeps of a log that rotates, repeats itself and holds bad rows."""

from types import SimpleNamespace

import pytest

from harness.history import HISTORY_TABLES, Query, load_history, use_history
from harness.project import effects

SECRET = "maria@customer.example"
ASSETS = """
name,reads_as,asset_type
sync,SVC_SYNC,
panel_a,svc_bi; svc_other,
panel_b,svc_bi,
rumour,,
legacy.invoices,,table
"""
EDGES = """
source_asset,source_column,target_asset
orders,id;status,sync
orders,id,panel_a
orders,status,panel_b
orders,id,rumour
"""


def export(at, columns="region", **more):
    text = f"select {columns} from orders where id > length('{SECRET}')"
    return Query(at, "svc_export", text, "service", **more)


FIRST = [
    export("2026-03-01 04:00"),
    export("2026-03-02 04:00", query_id="7"),
    export("2026-03-02 04:00", query_id="7"),
    export("2026-03-02 04:00", query_id="8"),
    export("2026-03-03T05:00:00+01:00"),
    export("2026-03-03 04:00:00Z"),
    export("2026-03-03 06:00", "amount", status="FAILED"),
    export("2026-03-03 06:30", role_name="admin"),
    Query("2026-03-02 07:00", "svc_sync", "select id, amount from orders"),
    Query("2026-03-02 07:00", "svc_sync", "select id from customers"),
    Query("2026-03-02 08:00", "svc_bi", "select id, status, region from orders"),
    Query("2026-03-02 09:00", "svc_broken", "select id from orders", "service", status="error"),
    Query("2026-03-02 10:00", "svc_count", "select count(*) from orders", "service"),
    Query("2026-03-02 10:00", "svc_blind", "select id from legacy.invoices", "service"),
    Query("2026-03-02 11:00", 'O\'Neil, "Al"', "select * from orders", "service"),
    Query("2026-03-02 11:00", "customers", "select id from orders", "service"),
    Query("2026-03-01 01:00", "svc_loader", "insert into customers values (1)"),
    export("2026-03-04 04:00"),
]
MALFORMED = [
    export("yesterday"),
    export("2026-02-30 04:00"),
    export("03/02/2026 04:00"),
    export(None),
    Query("2026-03-02 04:00", " ", "select id from orders"),
    Query("2026-03-02 04:00", "svc_export", None),
]
# The log has lost all up to 3 March 05:00. One row of 1 March comes late, and one comes again.
ROTATED = [
    export("2026-03-01 04:00"),
    export("2026-03-01 23:00"),
    export("2026-03-03 09:00"),
    export("2026-03-12 04:00"),
]
TABLES = (*HISTORY_TABLES, "impact_readers", "impact_usage", "impact_edges", "impact_gaps")


def snapshot(project):
    gaps = "gap_type, asset_id, related_asset_id, column_name"
    return SimpleNamespace(
        tables={table: project.rows(table) for table in TABLES},
        readers={
            (user, role): tuple(rest)
            for user, role, *rest in project.rows(
                "impact_readers",
                "user_name, role_name, queries, active_days, attempts, column_names",
                "name = 'orders'",
            )
        },
        gaps=set(project.rows("impact_gaps", gaps)),
        details=dict(project.rows("impact_gaps", "gap_type, detail")),
    )


@pytest.fixture(scope="module")
def log(new_project):
    project = use_history(new_project().without_extras(), "2026-03-03 12:00")
    project.configure(vars={"impact_assets_input": "assets", "impact_edges_input": "edges"})
    project.write(
        {
            "models/orders.sql": "select 1 as id, 'a' as region, 1 as amount, 'a' as status",
            "models/customers.sql": "select 1 as id",
            "models/unread.sql": "select 1 as id",
            "seeds/assets.csv": ASSETS,
            "seeds/edges.csv": EDGES,
        }
    )
    # One state table fails whenever main.switch is missing.
    fragile = {"impact_column_reads": {"+pre-hook": "select * from main.switch"}}
    project.configure(models={"dbt_impact": {"state": {"history": fragile}}})
    project.sql("create table main.switch (id integer)")
    load_history(project, [*FIRST, *MALFORMED, Query(None, None, None)])
    project.build()
    first = snapshot(project)
    first.sweep = project.ask("impact_sweep", table="orders")
    project.refresh("--full-refresh")
    again = snapshot(project)

    load_history(project, ROTATED)
    project.configure(vars={"impact_as_of": "2026-03-12 12:00"})
    project.sql("drop table main.switch")
    halfway = project.refresh(succeeds=False)
    project.sql("create table main.switch (id integer)")
    project.refresh()
    return SimpleNamespace(
        project=project, first=first, again=again, halfway=halfway, rotated=snapshot(project)
    )


def test_repeats_count_once_and_failures_and_the_future_not_at_all(log):
    assert log.first.readers["svc_export", None] == (4, 3, 1, "id;region")
    assert log.first.readers["svc_export", "admin"] == (1, 1, 0, "id;region")
    assert log.first.readers["svc_broken", None] == (0, 0, 1, None)
    assert [row["user_name"] for row in log.first.sweep["attempts"]] == ["svc_export", "svc_broken"]
    assert "svc_broken" not in [row["user_name"] for row in log.first.sweep["readers"]]


def test_a_second_refresh_changes_nothing(log):
    assert log.again.tables == log.first.tables


def test_counts_outlive_the_log_and_take_in_late_rows(log):
    assert log.rotated.readers == {
        **log.first.readers,
        ("svc_export", None): (7, 4, 1, "id;region"),
    }


def test_a_refresh_that_fails_halfway_makes_no_progress(log):
    """The counts above are those of the next refresh, which read the same rows again."""
    statuses = log.halfway.statuses

    assert (statuses["impact_table_reads"], statuses["impact_column_reads"]) == ("success", "error")
    assert statuses["impact_log_days"] == statuses["impact_log_progress"] == "skipped"


def test_answers_do_not_narrow_when_the_log_rotates(log):
    answer = log.project.ask("impact", table="orders", column="amount")

    assert effects(answer["affected"]) == {"sync": ["read"], 'O\'Neil, "Al"': ["read"]}
    assert {"reader.svc_export", "reader.svc_count"} < {a["asset_id"] for a in answer["unaffected"]}


def test_the_sweep_remembers_too(log):
    answer = log.project.ask("impact_sweep", table="orders")

    assert {(r["user_name"], r["role_name"]): r["queries"] for r in answer["readers"]} == {
        reader: row[0] for reader, row in log.rotated.readers.items() if row[0]
    }


def test_a_reader_of_a_table_with_unknown_columns_is_never_spared(log):
    answer = log.project.ask("impact", table="legacy.invoices", column="total")

    assert effects(answer["affected"]) == {"svc_blind": ["unknown"]}


def test_undeclared_reads_get_an_edge_and_a_gap(log):
    orders, customers = "model.shop.orders", "model.shop.customers"

    assert {gap[1:] for gap in log.rotated.gaps if gap[0] == "undeclared_read"} == {
        ("asset.sync", orders, "amount"),
        ("asset.sync", customers, None),
        ("asset.sync", customers, "id"),
    }
    assert log.project.rows(
        "impact_edges",
        "source_asset_id, source_column, derivation",
        "target_asset_id = 'asset.sync' and kind = 'read'",
    ) == [
        (customers, "id", "observed"),
        (orders, "amount", "observed"),
        (orders, "id", "asserted"),
        (orders, "id", "observed"),
        (orders, "status", "asserted"),
    ]


def test_a_shared_login_is_accounted_for_and_gives_no_edge(log):
    [shared] = [row for row in log.first.sweep["readers"] if row["user_name"] == "svc_bi"]

    assert [asset["name"] for asset in shared["registered_as"]] == ["panel_a", "panel_b"]
    assert log.project.rows(
        "impact_edges", "distinct derivation", "target_asset_id like 'asset.panel%'"
    ) == [("asserted",)]
    assert {gap[2:] for gap in log.rotated.gaps if gap[0] == "shared_login_read"} == {
        ("model.shop.orders", "region")
    }


def test_an_edge_that_nothing_confirms_is_marked(log):
    assert {gap[1] for gap in log.rotated.gaps if gap[0] == "only_asserted"} == {
        "asset.panel_a",
        "asset.panel_b",
        "asset.rumour",
    }


def test_malformed_rows_are_counted_while_the_log_holds_them(log):
    assert log.first.details["malformed_history_rows"].startswith(f"{len(MALFORMED)} of the rows")
    assert not log.first.sweep["complete"]
    assert "malformed_history_rows" not in log.rotated.details


def test_usage_names_its_log_and_window(log):
    usage = log.project.rows("impact_usage", "name, is_measured, queries, readers, attempts")
    window = "distinct log_name, window_start, window_end, covered_days, longest_hole_days"
    [(name, start, end, *days)] = log.project.rows("impact_usage", window)
    [(named,)] = log.project.rows("impact_usage", "first_named_at", "name = 'customers'")

    assert {
        ("orders", True, 13, 6, 2),
        ("unread", True, 0, 0, 0),
        ("sync", False, None, None, None),
    } < set(usage)
    assert (name, str(start), str(end), days) == (
        *("logs.query_log", "2026-03-01 01:00:00", "2026-03-12 04:00:00"),
        [4, 8],
    )
    assert str(named) == "2026-03-01 01:00:00"
    assert "8 days in a row" in log.rotated.details["history_hole"]


def test_no_query_text_is_stored(log):
    tables = log.project.sql(
        "select table_name from information_schema.tables where table_schema = 'main_impact'"
    )

    assert ("impact_table_reads",) in tables
    assert not [table for (table,) in tables if SECRET in str(log.project.rows(table))]


def test_a_login_does_not_take_another_assets_name(log):
    assert log.project.rows("impact_assets", "name", "asset_id = 'reader.customers'") == [
        ("reader.customers",)
    ]


def test_printed_rows_are_csv_and_take_no_name_that_is_in_use(log):
    assert sorted(log.first.sweep["register"]["assets"]["rows"]) == [
        '"o\'neil, ""al""","o\'neil, ""al""",job',
        "reader_customers,customers,job",
        "svc_count,svc_count,job",
        "svc_export,svc_export,job",
    ]


def test_a_late_registration_claims_reads_that_the_log_has_lost(log):
    project = log.project.write({"seeds/assets.csv": ASSETS + "tally,svc_count,\n"})
    project.sql("update main.query_log set client = 'Census'")
    project.configure(vars={"impact_as_of": "2026-04-20 12:00"}).refresh()

    assert ("svc_export", "Census") in project.rows("impact_readers", "user_name, client")
    assert project.rows("impact_readers", "reader_asset_id", "user_name = 'svc_count'") == [
        ("asset.tally",)
    ]
    assert project.rows("impact_assets", "name", "asset_id = 'reader.svc_count'") == []
    assert project.rows("impact_gaps", "hides", "gap_type = 'history_silent'") == [("readers",)]
    assert "holds no usable query from 2026-03-21" in project.error("impact_sweep", table="orders")


def test_more_days_than_the_calendar_has_mean_all_of_the_log(log):
    most = 999_999_999
    project = log.project.configure(
        vars={"impact_log_quiet_days": most, "impact_unused_days": most}
    )
    project.refresh()
    sweep = project.ask("impact_sweep", table="orders", days=most)

    assert project.rows("impact_gaps", "hides", "gap_type = 'history_silent'") == []
    assert sweep["window"]["start"] == "2026-03-01T01:00:00Z"


def test_stored_reads_still_count_once_the_log_is_unset(log):
    project = log.project
    readers = project.rows("impact_readers")

    outcome = project.configure(vars={"impact_history_input": None}).refresh()

    assert not {"stg_impact_history", *HISTORY_TABLES} & set(outcome.statuses)
    assert project.rows("impact_readers") == readers != []
    assert "svc_export" in effects(project.ask("impact", table="orders")["affected"])
