"""Retiring tables from a copy of Bellwether that has 500 days of log.

Each fixture is a day of one story, and records what the registry and the plans said on it.
"""

import csv
import json
from datetime import date, timedelta

import duckdb
import psycopg2
import pytest

from harness.schemas import validator

START = date(2026, 3, 22)
FIELDS = (
    "name", "asset_type", "owner", "audience", "reads_as", "steward", "tier", "view_count",
    "registered_on", "last_viewed_on", "announced_on", "announced_to", "approved_by",
    "tombstoned_on", "drop_after", "recovery", "recovery_expires",
)  # fmt: skip
ONE = "select 1 as id"
VIEW = "{{ config(materialized='view') }}" + ONE
OLD_MODELS = {
    "old_report": """
        {{ config(alias='Old Report') }}
        {{ config(meta={'steward': 'Noor Bobbin', 'certified_on': '2025-01-06'}) }}
        select order_id from {{ ref('stg_orders') }}
    """,
    "old_view": VIEW,
    "wanted_view": VIEW,
    "keyed": "{{ config(materialized='incremental', unique_key='id') }} select 1 as id, 2 as size",
    "read_mart": """
        with shadowed as (select 1 as id)
        select staged.id from {{ ref('stg_quiet') }} as staged, {{ target.schema }}.hard_coded
        cross join {{ source('shop', 'rates') }} cross join shadowed -- from main.old_view
        {% if target.type == 'bigquery' %} cross join `main.shard_*`, a-b.main.dashed {% endif %}
        {% if target.type == 'snowflake' %} cross join shop..dotted {% endif %}
    """,
    "quiet_parent": ONE,
    "quiet_child": "select id from {{ ref('quiet_parent') }}",
    **dict.fromkeys(
        [
            "stg_quiet", "hard_coded", "shadowed", "quarterly", "read_long_ago", "only_failed",
            "behind_view", "young_parent", "under_board", "skipper", "backwards", "comeback",
            "unwatched_window", "vanished", "backdated", "deleted", "read_today", "shard_2026",
            "dashed", "dotted",
        ],
        ONE,
    ),
}  # fmt: skip
RETIRED = ("old_report", "old_view", "wanted_view", "comeback", "vanished", "backdated")
# Tables that dbt does not build: a row of the assets input, and a source.
BY_HAND = ("legacy.expired", "ops.feed")
PLANS = """
    {% macro plans(tables) %}
        {% for table in tables %}
            {% do dbt_impact.impact_retirement_plan(table, format='json') %}
        {% endfor %}
    {% endmacro %}
"""
SOURCES = """
    version: 2
    sources:
      - {name: shop, schema: main, tables: [{name: rates}]}
      - name: ops
        schema: ops
        tables: [
          {name: queries}, {name: assets},
          {name: feed, config: {meta: {recovery: A dump, recovery_expires: next spring}}}%s
        ]
"""


def day(number):
    return START + timedelta(days=number)


def text(value):
    return "null" if value is None else "'" + str(value).replace("'", "''") + "'"


def log(project, *rows):
    """Add (day, query) or (day, query, status) rows. Their times drift, as a person's do."""
    values = [
        (f"{day(number)} 0{number % 7}:{number * 17 % 60:02}:00", "wen", "person", query, *status)
        for number, query, *status in rows
    ]
    lines = [", ".join(map(text, (*row, "success")[:5])) for row in values]
    project.sql(f"insert into ops.queries values ({'), ('.join(lines)})")


def record(project, name, **fields):
    """Set fields of a row of the assets input."""
    if not project.sql(f"select 1 from ops.assets where name = {text(name)}"):
        project.sql(f"insert into ops.assets (name) values ({text(name)})")
    changes = ", ".join(f"{field} = {text(value)}" for field, value in fields.items())
    project.sql(f"update ops.assets set {changes} where name = {text(name)}")


def refresh_on(project, number, whole=False):
    """To save time, only the first refresh builds what retirement does not read."""
    project.configure(vars={"impact_as_of": f"{day(number)} 07:40"})
    if whole:
        project.refresh()
    else:
        project.dbt("run", "--select", "+impact_retirement,package:dbt_impact", "impact_coverage")
    columns = (
        "name",
        "usage_state",
        "usage_evidence",
        "registration",
        "warehouse_state",
        "findings",
    )
    rows = project.rows("impact_catalog", ", ".join(columns))
    return {row[0]: dict(zip(columns, row, strict=True)) for row in rows}


def plans(project, *tables):
    """One dbt command asks for them all, as starting one costs more than a plan."""
    answers = [json.loads(line) for line in project.text("plans", tables=tables).splitlines()]
    for answer in answers:
        validator("impact_retirement_plan").validate(answer)
    return dict(zip(tables, answers, strict=True))


def can_read(project, relation):
    try:
        project.sql(f"select * from main.{relation}")
    except (duckdb.CatalogException, psycopg2.errors.UndefinedTable):
        return False
    return True


def blocked(plan, step, words):
    return plan["step"] == step and any(words in blocker for blocker in plan["blockers"])


@pytest.fixture(scope="module")
def shop(new_project):
    project = new_project("bellwether")
    project.write({f"models/{name}.sql": sql for name, sql in OLD_MODELS.items()})
    project.write(
        {
            "macros/plans.sql": PLANS,
            "models/young.sql": "select id from {{ ref('young_parent') }}",
            "models/sources.yml": SOURCES % "",
            "seeds/rates.csv": "rate\n1\n",
            "seeds/registry/bellwether_edges.csv": "\n".join(
                project.read("seeds/registry/bellwether_edges.csv").splitlines()
                + [f"under_board,id,{board}_board" for board in ("dead", "left", "busy", "new")]
            ),
        }
    )
    project.configure(vars={"impact_history_input": None, "impact_assets_input": "ops.assets"})
    project.sql("create schema ops")
    project.sql(f"create table ops.assets ({' text, '.join(FIELDS)} text)")
    project.sql(
        "create table ops.queries"
        " (started_at timestamp, user_name text, user_type text, query_text text, status text)"
    )
    project.sql("create schema legacy")
    for name in ("ops.late", "legacy.under_view", *BY_HAND):
        project.sql(f"create table {name} as {ONE}")
    for row in csv.DictReader(project.read("seeds/registry/bellwether_assets.csv").splitlines()):
        record(project, row["name"], asset_type=row["asset_type"], audience=row["audience"])

    board = {"asset_type": "dashboard", "audience": "internal"}
    record(project, "dead_board", **board, view_count=0, registered_on=day(-600))
    record(project, "left_board", **board, view_count=80, last_viewed_on=day(-450))
    record(project, "busy_board", **board, view_count=900, last_viewed_on=day(-1))
    record(project, "new_board", **board, view_count=0, registered_on=day(-10))
    record(project, "courier_payouts", view_count=0, registered_on=day(-600))
    for name in ("legacy.expired", "legacy.under_view", "nowhere.ledger"):
        record(project, name, asset_type="table", registered_on=day(-600))
    record(project, "ops.feed", registered_on=day(-600))
    for name in ("quiet_child", "stg_quiet", "under_board", "behind_view", "refunds_daily"):
        record(project, name, tier=1)
    for name in (*RETIRED[1:], *BY_HAND, "quiet_parent", "backwards", "unwatched_window"):
        record(project, name, announced_on=day(-14), announced_to="#data-users")
    record(project, "skipper", tombstoned_on=day(-2), drop_after=day(30))
    record(project, "backwards", tombstoned_on=day(-20))
    record(project, "unwatched_window", tombstoned_on=day(-2), drop_after=day(-2))

    def built(name, number):
        comment = json.dumps({"app": "dbt", "node_id": f"model.bellwether.{name}"})
        return number, f"/* {comment} */ create table tmp as select * from main.{name}"

    old = [*OLD_MODELS, "stg_orders", "stg_customers"]
    log(project, *[built(name, number) for name in old for number in (-500, -1)])
    log(project, *[(number, "select id from main.read_mart") for number in range(-500, 60)])
    log(project, *[(number, "select * from quarterly") for number in range(-460, 0, 92)])
    log(
        project,
        (-401, "select * from read_long_ago"),
        (-200, "select * from only_failed", "failed"),
        (-100, "select size from keyed"),
        (-100, "select signed_up_on from stg_customers"),
    )

    project.dbt("build", "--exclude", "package:dbt_impact", "read_mart")
    project.dbt("run", "--select", "read_mart")
    project.sql("create schema desk; create view desk.by_hand as select * from main.behind_view")
    project.sql("create view desk.of_legacy as select * from legacy.under_view")
    return project


@pytest.fixture(scope="module")
def without_history(shop):
    return refresh_on(shop, 0, whole=True)


@pytest.fixture(scope="module")
def first_day(shop, without_history):
    shop.configure(vars={"impact_history_input": "ops.queries"})
    shop.sql("insert into main.bellwether_edges values ('read_today', 'id', 'misspelt_board')")
    catalog = refresh_on(shop, 0)
    columns = "rank, name, column_name, verdict, is_candidate, strength"
    log(shop, (0, "select * from read_today"))
    later = {"impact_as_of": f"{day(100)} 07:40"}
    return {
        "catalog": catalog,
        "retirement": sorted(shop.rows("impact_retirement", columns)),
        "gaps": shop.rows("impact_gaps", "detail", "gap_type = 'retirement_gate_skipped'"),
        "plans": plans(
            shop, "old_report", "quarterly", "skipper", "backwards", "quiet_parent", "read_today"
        ),
        "much_later": shop.configure(vars=later).text("impact_retirement_plan", table="old_view"),
    }


@pytest.fixture(scope="module")
def tombstone_day(shop, first_day):
    record(shop, "old_report", announced_on=day(0), announced_to="all", approved_by="dana fleece")
    refresh_on(shop, 1)
    before = plans(shop, *RETIRED[:3])
    for plan in before.values():
        shop.sql(plan["sql"]["tombstone"])
    for name in (*RETIRED[3:], *BY_HAND):
        shop.sql(f"alter table {name} rename to {name.split('.')[-1]}__tombstone")
    return {
        "before": before,
        "readable": can_read(shop, '"Old Report"') or can_read(shop, "old_view"),
    }


@pytest.fixture(scope="module")
def tenth_day(shop, tombstone_day):
    shop.write({f"models/{name}.sql": None for name in (*RETIRED, "deleted")})
    for name in (*RETIRED, *BY_HAND):
        record(shop, name, tombstoned_on=day(1), drop_after=day(31))
    record(shop, "dead_board", announced_on=day(0), announced_to="all")
    record(shop, "dead_board", tombstoned_on=day(1), drop_after=day(31))
    record(shop, "backdated", tombstoned_on=day(-10))
    shop.sql("create table main.comeback as " + ONE)
    shop.sql("drop table main.vanished__tombstone")
    log(shop, (6, "select * from main.wanted_view", "failed"))
    # The log forgets, and only then is an old table declared.
    shop.sql(f"delete from ops.queries where started_at < '{day(0)}'")
    shop.write({"models/sources.yml": SOURCES % ", {name: late}"})
    record(shop, "ops.late", registered_on=day(-900))

    catalog = refresh_on(shop, 10)
    found = plans(shop, "old_report", "wanted_view", "comeback", "vanished", "backdated")
    shop.sql(found["wanted_view"]["sql"]["undo"])
    return {"catalog": catalog, "plans": found, "restored": can_read(shop, "wanted_view")}


@pytest.fixture(scope="module")
def drop_day(shop, tenth_day):
    record(shop, "old_report", recovery="Restore ops.kept", recovery_expires=day(90))
    record(shop, "old_view", recovery="Its SQL is in git")
    record(shop, "legacy.expired", recovery="Time travel", recovery_expires=day(31))
    backup = '/* {"app": "dbt", "node_id": "operation.dbt_impact.backup"} */'
    log(shop, (20, f'create table ops.kept as select * from "Old Report__tombstone" {backup}'))
    refresh_on(shop, 32)
    found = plans(shop, "old_report", "old_view", "dead_board", *BY_HAND)
    for name in ("old_report", "old_view"):
        shop.sql(found[name]["sql"]["drop"])
    log(shop, (32, "select * from legacy.expired__tombstone"))
    return {
        "plans": found,
        "readable": can_read(shop, '"Old Report__tombstone"')
        or can_read(shop, "old_view__tombstone"),
        "gone": shop.text("impact_retirement_plan", table="main.Old Report", format="markdown"),
        "found_by_new_name": plans(shop, "legacy.expired")["legacy.expired"],
    }


@pytest.fixture(scope="module")
def after_a_hole(shop, drop_day):
    shop.sql(f"delete from ops.queries where started_at between '{day(35)}' and '{day(40)}'")
    return refresh_on(shop, 45)


def test_with_no_history_nothing_is_unread(without_history):
    assert "unread" not in {row["usage_state"] for row in without_history.values()}
    assert without_history["old_report"]["usage_state"] == "no_history"


@pytest.mark.parametrize(
    ("name", "state", "evidence"),
    [
        ("old_report", "unread", f"covers {day(-500)} to {day(0)}"),
        ("read_long_ago", "unread", "No read"),
        ("quiet_parent", "unread", "No read"),
        ("shadowed", "unread", "No read"),
        ("quarterly", "rarely_read", "4 read(s) and 0 failed attempt(s), on 4 day(s)"),
        ("only_failed", "rarely_read", "1 failed attempt"),
        ("young", "too_new", str(day(0))),
        ("young_parent", "too_new", "young is downstream"),
        ("stg_quiet", "in_use", "read_mart is downstream"),
        ("hard_coded", "in_use", "read_mart is downstream"),
        ("shard_2026", "in_use", "read_mart is downstream"),
        ("dashed", "in_use", "read_mart is downstream"),
        ("dotted", "in_use", "read_mart is downstream"),
        ("rates", "in_use", "read_mart is downstream"),
        ("raw_orders", "in_use", "is a consumer"),
        ("under_board", "in_use", "is a consumer"),
        ("bellwether_edges", "in_use", "dbt_impact reads it"),
        ("behind_view", "too_new", "the view desk.by_hand"),
        ("legacy.expired", "unread", "No read"),
        ("legacy.under_view", "too_new", "the view desk.of_legacy"),
        ("nowhere.ledger", "not_measured", "was not found"),
        ("courier_payouts", "not_measured", "without being viewed"),
        ("dead_board", "unread", "no view"),
        ("left_board", "unread", "no view"),
        ("busy_board", "in_use", "900 view(s)"),
        ("new_board", "too_new", str(day(-10))),
        ("board_pack", "not_measured", "no view count"),
    ],
)
def test_verdicts(first_day, name, state, evidence):
    row = first_day["catalog"][name]

    assert row["usage_state"] == state
    assert evidence in row["usage_evidence"]


def test_only_the_unread_are_candidates_and_they_rank_first(first_day):
    rows = first_day["retirement"]
    tables = {name: rest for _, name, column, *rest in rows if column == "*"}

    assert tables["old_report"] == ["unread", True, "strong"]
    assert tables["quarterly"] == ["rarely_read", False, "weak"]
    assert not {"stg_quiet", "stg_orders", "read_mart"} & set(tables)
    order = ["strong", "moderate", "weak"]
    assert [row[5] for row in rows] == sorted((row[5] for row in rows), key=order.index)


def test_unread_columns(first_day):
    columns = {(row[1], row[2]) for row in first_day["retirement"] if row[2] != "*" and row[4]}

    # A person read signed_up_on. The unparsed old_report may read any column of stg_orders,
    # and dbt needs the key of `keyed`.
    assert columns == {("stg_customers", "full_name")}


def test_findings_keep_both_facts(first_day):
    def having(finding):
        rows = first_day["catalog"].values()
        return {row["name"] for row in rows if finding in (row["findings"] or "")}

    # refunds_daily and orders_daily have consumers, and this log has no read of either.
    assert having("tier_1_without_reads") == {
        *("quiet_child", "behind_view", "refunds_daily", "orders_daily")
    }
    assert having("heavily_read_without_steward") == {"read_mart", "busy_board"}


def test_gate_1_needs_non_use_in_the_live_log_too(first_day):
    found = first_day["plans"]

    assert blocked(found["quarterly"], 1, "Rarely read")
    assert first_day["catalog"]["read_today"]["usage_state"] == "unread"
    assert blocked(found["read_today"], 1, f"wen read or tried to read read_today on {day(0)}")


def test_a_gap_that_could_hide_a_reader_blocks_gate_1_and_weakens_the_row(first_day):
    assert blocked(first_day["plans"]["read_today"], 1, "A gap could hide a reader")
    assert [row[5] for row in first_day["retirement"] if row[1] == "read_today"] == ["moderate"]


def test_gate_1_needs_fresh_evidence(first_day):
    said = " ".join(first_day["much_later"].split())

    assert said.startswith("old_view: gate 1 of 5")
    assert "The registry is 100 days old" in said
    assert "impact_inventories.bi was confirmed on 2026-03-02" in said
    assert max(map(len, first_day["much_later"].splitlines())) <= 100


def test_gate_2_drafts_the_announcement_and_wants_the_owner(first_day):
    plan = first_day["plans"]["old_report"]

    assert blocked(plan, 2, "its owner, Dana Fleece, must approve")
    assert plan["announcement"]["to"] == ["Dana Fleece", "Noor Bobbin"]
    assert "old_report (main.Old Report)" in plan["announcement"]["body"]


def test_a_skipped_gate_is_named(first_day):
    assert blocked(first_day["plans"]["skipper"], 2, "Gate 2 (announced) was skipped")
    assert blocked(first_day["plans"]["backwards"], 2, "is before announced_on")
    assert [detail.split(":")[0] for (detail,) in first_day["gaps"]] == [
        "The retirement of backwards skips gate 2 (announced)",
        "The retirement of skipper skips gate 2 (announced)",
        "The retirement of unwatched_window skips gate 4 (observed)",
    ]


def test_no_sql_before_its_gate_or_under_a_dependant(first_day):
    assert blocked(first_day["plans"]["quiet_parent"], 3, "remove them first: quiet_child")
    assert [plan["sql"] for plan in first_day["plans"].values()] == [{}] * 6


def test_gate_3_renames_and_wants_dbt_to_let_go(tombstone_day):
    for plan in tombstone_day["before"].values():
        assert (plan["step"], list(plan["sql"])) == (3, ["tombstone"])
    assert not tombstone_day["readable"]
    assert blocked(tombstone_day["before"]["old_report"], 3, "dbt would build it again")


def test_gate_4_watches_a_table_whose_node_is_deleted(tenth_day):
    plan = tenth_day["plans"]["old_report"]

    assert blocked(plan, 4, f"observed until {day(31)}")
    assert list(plan["sql"]) == ["undo"]
    assert tenth_day["catalog"]["old_report"]["warehouse_state"] == "tombstoned"


def test_a_failed_read_in_the_window_sends_it_back(tenth_day):
    assert blocked(tenth_day["plans"]["wanted_view"], 1, f"on {day(6)}, after the tombstone")
    assert tenth_day["restored"]


def test_a_tombstone_that_did_not_hold_is_no_tombstone(tenth_day):
    found = tenth_day["plans"]

    assert blocked(found["comeback"], 3, "something has built it again")
    assert blocked(found["vanished"], 3, "Neither it nor its tombstone")
    assert blocked(found["backdated"], 3, f"under its own name on {day(1)}")
    assert found["comeback"]["sql"] == found["vanished"]["sql"] == {}


def test_a_deleted_model_leaves_an_orphan_that_is_still_measured(tenth_day):
    orphans = {
        name: row["usage_state"]
        for name, row in tenth_day["catalog"].items()
        if row["registration"] == "orphan"
    }

    assert orphans == {"deleted": "unread"}


def test_days_lost_before_a_table_was_declared_do_not_count(tenth_day):
    row = tenth_day["catalog"]["ops.late"]

    assert row["usage_state"] == "log_too_short"
    assert f"only since {day(0)}" in row["usage_evidence"]


def test_gate_5_drops_with_a_way_back(drop_day):
    for name in ("old_report", "old_view"):
        plan = drop_day["plans"][name]
        assert (plan["step"], plan["blockers"], list(plan["sql"])) == (5, [], ["drop"])
        assert "cascade" not in plan["sql"]["drop"].lower()
    assert not drop_day["readable"]
    assert "it is gone from the warehouse" in drop_day["gone"]


def test_gate_5_refuses_a_way_back_that_has_expired(drop_day):
    expired, unreadable = (drop_day["plans"][name] for name in BY_HAND)

    assert blocked(expired, 5, f"ran out on {day(31)}")
    assert blocked(unreadable, 5, "next spring")
    assert list(expired["sql"]) == list(unreadable["sql"]) == ["undo"]


def test_a_dashboard_is_observed_through_a_new_bi_list(drop_day):
    assert blocked(drop_day["plans"]["dead_board"], 4, "BI tool's list")


def test_reading_the_tombstone_by_its_new_name_counts(drop_day):
    assert blocked(drop_day["found_by_new_name"], 1, "sends it back to gate 1")


def test_a_hole_in_the_log_ends_every_candidacy(after_a_hole):
    row = after_a_hole["quiet_child"]

    assert row["usage_state"] == "log_too_short"
    assert f"hole after {day(34)}" in row["usage_evidence"]
    unread = {name for name, row in after_a_hole.items() if row["usage_state"] == "unread"}
    assert unread == {"dead_board", "left_board"}
