"""Which statements read a table, which columns they name, and who is on a schedule."""

from datetime import datetime, timedelta

import pytest

from harness.history import Query, load_history, use_history
from harness.statements import NOT_READS, READS

NOW = "2026-03-22 07:40"


def times(start, *steps):
    """A first time, and one more after each step of (days, minutes)."""
    moments = [datetime.fromisoformat(start)]
    for days, minutes in steps:
        moments.append(moments[-1] + timedelta(days=days, minutes=minutes))
    return moments


ERRATIC = times("2026-03-02 09:12", (1, 200), (2, -95), (4, 310), (1, -260), (6, 45))
# Each login's type and times, with its pattern and cadence.
HABITS = {
    "service_once": ("SERVICE", times("2026-03-20 11:00"), "scheduled", None),
    "untyped_once": (None, times("2026-03-20 11:00"), "ad_hoc", None),
    "untyped_twice": (None, times("2026-03-19 11:00", (1, 0)), "ad_hoc", None),
    "explorer": (None, ERRATIC, "ad_hoc", None),
    "person": ("PERSON", ERRATIC, "ad_hoc", None),
    "one_afternoon": (None, times("2026-03-20 13:00", *[(0, 5)] * 40), "ad_hoc", None),
    "nightly": (None, times("2026-03-19 04:00", (1, 1), (1, -1)), "scheduled", "daily"),
    "after_dbt": (None, times("2026-03-10 04:00", *[(1, 50), (1, -40)] * 4), "scheduled", "daily"),
    "hourly": (None, times("2026-03-21 00:05", *[(0, 60)] * 23), "scheduled", "continuous"),
    "weekly": (None, times("2026-03-02 09:00", (7, 0), (7, 0)), "scheduled", "weekly"),
    "monthly": (None, times("2026-01-01 06:00", (31, 90), (28, -40)), "scheduled", "monthly"),
    "quarterly": (None, times("2025-10-01 05:00", (92, 60)), "scheduled", "quarterly"),
    "laptop_cron": ("person", times("2026-03-17 08:00", *[(1, 0)] * 4), "scheduled", "daily"),
    "early_bird": ("person", times("2026-03-16 09:00", *[(1, 9), (1, -7)] * 2), "ad_hoc", None),
}
CLIENTS = {
    "Looker": ("-- Looker Query Context '{\"user_id\":7}'\nselect 1 from report", None),
    "Metabase": ("/* Metabase:: userID: 7 */ select 1 from report", "JDBC"),
    "Sigma": ('select 1 from report -- Sigma Σ {"sourceUrl":"x"}', None),
    "Tableau": ("select 1 from report", "Tableau Desktop 2025"),
    "psql": ("select 1 from report", "psql"),
}


@pytest.fixture(scope="module")
def shop(new_project):
    project = use_history(new_project().without_extras(), NOW)
    project.write(
        {
            "models/orders.sql": """
                select 1 as id, 'a' as region, 1 as amount, 'a' as status,
                    1 as "valid from", 1 as "größe", 1 as "no. of items"
            """,
            "models/customers.sql": "select 1 as x, 'a' as region, 'a' as status",
            "models/report.sql": "select id, 1 as orders from {{ ref('orders') }}",
            "models/habits.sql": "select 1 as id",
            "models/spaced.sql": "{{ config(alias='lines from shop') }} select 1 as id",
        }
    )
    [(database,)] = project.sql("select current_database()")
    at = "2026-03-21 10:00"
    load_history(
        project,
        [
            *(
                Query(at, f"case_{number}", text.replace("{database}", database))
                for number, text in enumerate([*READS, *NOT_READS])
            ),
            *(
                Query(str(moment), login, "select id from habits", user_type)
                for login, (user_type, moments, *_) in HABITS.items()
                for moment in moments
            ),
            *(Query(at, f"bi_{name}", text, client=by) for name, (text, by) in CLIENTS.items()),
            Query(at, "spacer", 'select id from main."Lines From Shop"'),
        ],
    )
    project.build()
    return project


@pytest.fixture(scope="module")
def columns_read(shop):
    """Maps each statement that reads orders to its columns."""
    statements = [*READS, *NOT_READS]
    rows = shop.rows("impact_readers", "user_name, column_names", "name = 'orders'")
    return {
        statements[int(login.removeprefix("case_"))]: set(names.split(";") if names else [])
        for login, names in rows
    }


@pytest.mark.parametrize("statement", READS)
def test_a_read_and_its_columns(columns_read, statement):
    assert columns_read[statement] == READS[statement]


@pytest.mark.parametrize("statement", NOT_READS)
def test_what_is_no_read(columns_read, statement):
    assert statement not in columns_read


def test_a_quoted_table_may_hold_spaces_and_keywords(shop):
    assert shop.rows("impact_readers", "name, column_names", "user_name = 'spacer'") == [
        ("spaced", "id")
    ]


def test_the_sweep_agrees_with_the_table(shop):
    readers = shop.ask("impact_sweep", table="orders")["readers"]

    assert {reader["user_name"]: set(reader["columns"]) for reader in readers} == {
        f"case_{number}": columns for number, columns in enumerate(READS.values())
    }
    assert {(reader["queries"], reader["matched_by"]) for reader in readers} == {(1, "text")}


def test_schedules_are_told_from_exploring(shop):
    rows = shop.rows("impact_readers", "user_name, pattern, cadence", "name = 'habits'")

    assert {row[0]: row[1:] for row in rows} == {name: row[2:] for name, row in HABITS.items()}


def test_only_scheduled_readers_join_the_graph(shop):
    affected = shop.ask("impact", table="habits", column="id")["affected"]

    assert {(row["asset_id"], row["audience"], *row["derivations"]) for row in affected} == {
        (f"reader.{login}", "unclassified", "observed")
        for login, habit in HABITS.items()
        if habit[2] == "scheduled"
    }


def test_a_reader_before_the_window_is_still_mentioned(shop):
    month, year = (shop.ask("impact_sweep", table="habits", days=days) for days in (30, 365))

    assert [reader["user_name"] for reader in month["earlier_readers"]] == ["quarterly"]
    [monthly] = [reader for reader in month["readers"] if reader["user_name"] == "monthly"]
    assert (monthly["queries"], monthly["pattern"]) == (1, "scheduled")
    assert (monthly["first_seen"], monthly["days_reading"]) == ("2026-01-01T06:00:00Z", 60)
    assert len(year["readers"]) == len(HABITS)
    assert year["window"]["start"] == "2025-10-01T05:00:00Z"


def test_clients_are_known_by_their_markers(shop):
    rows = shop.rows("impact_readers", "user_name, client", "user_name like 'bi%'")

    assert dict(rows) == {f"bi_{name}": name for name in CLIENTS}
