"""Queries whose text is very long, is cut off, or names its table only at run time."""

import pytest

from harness.history import Query, load_history, use_history

REPEATED = " union all ".join(["select fee from loans"] * 3_000)
ALIASED = " union all ".join(f"select l{n}.fee from loans l{n}" for n in range(3_000))
# Each login's query, and the columns of loans that it reads, or None if it shows none.
WHOLE = {
    "repeated": (REPEATED, "fee"),
    "aliased": (ALIASED, "*"),
    "literal": ("do $$ begin execute 'select fee from loans'; end $$", "*;fee"),
    "prepared": ("begin; execute nightly(1); commit", None),
    "remark": ("select fee from loans -- (fees, and so on...", "fee"),
    "file": ("select 1 from 'loans.csv'", None),
    "bulk": ("insert into notes (note) values ('a'), ('b", None),
}
PARTIAL = {
    "too_long": (" union all ".join([REPEATED] * 11), "*;fee"),
    "in_bracket": ("select fee from loans where fee in (select x fro", "*;fee"),
    "in_string": ("select fee from loans where branch = 'nor", "*;branch;fee"),
    "elided": ("select fee, branch, ...", None),
    "after_keyword": ("select fee from loans join", "*;fee"),
    "variable": ("select fee from identifier($source)", None),
    "joined": ("do $$ begin execute 'select fee from ' || source; end $$", None),
    "argument": ("select fee from query_table(getvariable('source'))", None),
}


@pytest.fixture(scope="module")
def shop(new_project):
    project = use_history(new_project().without_extras(), "2026-03-22 07:40")
    project.write({"models/loans.sql": "select 1 as fee, 2 as days, 'a' as branch"})
    queries = (WHOLE | PARTIAL).items()
    load_history(project, [Query("2026-03-22 04:00", user, text) for user, (text, _) in queries])
    project.build()
    return project


def test_a_text_that_may_hide_columns_reads_them_all(shop):
    found = dict(shop.rows("impact_readers", "user_name, column_names", "name = 'loans'"))
    expected = {user: read.split(";") for user, (_, read) in (WHOLE | PARTIAL).items() if read}

    assert {user: "*" in read for user, read in found.items()} == {
        user: "*" in read for user, read in expected.items()
    }
    assert found["repeated"] == "fee"


def test_only_a_text_that_may_hide_a_table_is_a_gap(shop):
    gaps = shop.rows("impact_gaps", "detail", "gap_type = 'history_without_text'")

    assert {detail.split(" by ")[1].split(",")[0] for (detail,) in gaps} == set(PARTIAL)
    assert not shop.ask("impact_sweep", table="loans")["complete"]


@pytest.mark.only_on("duckdb")
def test_the_long_texts_take_little_memory(shop):
    output = shop.warehouse.output() | {"settings": {"memory_limit": "300MB", "temp_directory": ""}}
    shop.write({"profiles.yml": {"shop": {"target": "test", "outputs": {"test": output}}}})

    readers = shop.ask("impact_sweep", table="loans")["readers"]

    assert {"repeated", "aliased", "too_long"} < {reader["user_name"] for reader in readers}
