"""One cause, one alert."""

import pytest

from harness.project import names

MODELS = [f"late_{number:02}" for number in range(12)]
ORDERS, STOCK = "{{ source('raw', 'orders') }}", "{{ source('raw', 'stock') }}"
FRESH = {
    "loaded_at_field": "loaded_at",
    "freshness": {"error_after": {"count": 1, "period": "day"}},
}
FILES = {
    "models/sources.yml": {
        "sources": [
            {
                "name": "raw",
                "schema": "main",
                "tables": [
                    {"name": "alerts"},
                    {"name": "orders", "config": FRESH | {"meta": {"owner": "Ada Quill"}}},
                    {"name": "stock", "config": FRESH},
                ],
            }
        ]
    },
    "models/quiet.sql": f"select * from {ORDERS}",
    "models/mixed.sql": f"select 1 as one from {{{{ ref('late_11') }}}} as late, {STOCK} as stock",
    "seeds/assets.csv": "name\npush\npull\nreport\n",
    "seeds/edges.csv": "source_asset,target_asset\npush,pull\npull,push\npull,report\nquiet,pull\n",
} | {
    f"models/{name}.sql": f"select * from {{{{ ref('{parent}') }}}}"
    for name, parent in zip(MODELS, ["quiet"] * 6 + MODELS[:6], strict=True)
}


@pytest.fixture(scope="module")
def project(new_project):
    project = new_project().write(FILES)
    inputs = {"alerts": "raw.alerts", "assets": "assets", "edges": "edges"}
    project.configure(vars={f"impact_{name}_input": value for name, value in inputs.items()})
    project.configure(vars={"impact_timezone": "Asia/Tokyo"})
    hook = 'on-run-end: "{{ dbt_impact.record_runs(results) }}"\n'
    project.write({"dbt_project.yml": project.read("dbt_project.yml") + hook})
    project.sql("""
        create table main.alerts ("Asset" text, raised_at text, alert_type text, resolved_at text);
        create table main.orders as select cast(now() as timestamp) as loaded_at;
        create table main.stock as select * from main.orders
    """)
    # The hook has nowhere to write yet, and must not mind.
    project.dbt("source", "freshness")
    raise_alerts(project, *late(*MODELS), ("orders", "2026-03-23 08:00+01:00", None, None))
    project.refresh()
    return project


def late(*assets):
    return [(asset, "2026-03-23T06:00:00Z", None, None) for asset in assets]


def raise_alerts(project, *alerts):
    project.sql("delete from main.alerts")
    for alert in alerts:
        cells = ", ".join("null" if cell is None else f"'{cell}'" for cell in alert)
        project.sql(f"insert into main.alerts values ({cells})")


def groups(answer):
    return [(group["root"]["name"], names(group["symptoms"])) for group in answer["groups"]]


def test_twelve_alerts_and_a_root_that_comes_last_are_one_incident(project):
    assert project.rows("impact_alert_groups", "name, role, root_asset_id, message") == [
        *((name, "symptom", "source.shop.raw.orders", "waiting on raw.orders") for name in MODELS),
        ("raw.orders", "root", "source.shop.raw.orders", "late"),
    ]
    [(stored,)] = project.rows("impact_alert_groups", "raised_at", "role = 'root'")
    assert str(stored) == "2026-03-23 07:00:00"
    # Without an offset it is UTC, and is only shown in impact_timezone.
    raise_alerts(project, *late(*MODELS), ("orders", "2026-03-23 07:00", None, None))

    lines = project.text("impact_alerts").splitlines()

    assert lines[0].startswith("13 open alerts, 1 incident.")
    assert lines[2] == "raw.orders: late, raised 2026-03-23 16:00 JST. Owner: Ada Quill."
    assert lines[3:15] == [f"  - {name}: waiting on raw.orders" for name in MODELS]


def test_two_roots_share_a_symptom_and_other_types_stand_alone(project):
    volume = ("late_00", "2026-03-23", "Volume", None)
    raise_alerts(project, *late("mixed", " RAW.Orders ", "main.orders", "stock", "pull"), volume)

    answer = project.ask("impact_alerts")

    assert groups(answer) == [
        ("raw.orders", ["mixed", "pull"]),
        ("raw.stock", ["mixed"]),
        ("late_00", []),
    ]
    assert answer["groups"][1]["symptoms"][0]["message"] == "waiting on raw.orders, raw.stock"
    assert answer["groups"][0]["root"]["alerts"] == 2
    assert [row["audience"] for row in answer["groups"][0]["symptoms"]] == [
        "pipeline",
        "unclassified",
    ]


def test_a_cycle_has_one_root_and_a_resolved_alert_holds_nothing(project):
    resolved = ("orders", "2026-03-23 05:00", "freshness", "2026-03-23 05:30")
    raise_alerts(project, resolved, *late("report", "push", "pull", "late_06", "late_00"))

    assert groups(project.ask("impact_alerts")) == [
        ("pull", ["push", "report"]),
        ("late_00", ["late_06"]),
    ]


def test_no_alert_is_lost_to_a_bad_name_or_time(project):
    raise_alerts(project, *late("ordrs", None), ("stock", "01/02/2026", None, "soon"))

    answer = project.ask("impact_alerts")

    assert groups(answer) == [("(no name)", []), ("ordrs", []), ("raw.stock", [])]
    assert [gap["gap_type"] for gap in answer["gaps"]] == ["unknown_alert_asset"] * 2
    assert "soon" in answer["warnings"][0]


def test_source_freshness_raises_an_alert_and_a_pass_resolves_it(project):
    def check(succeeds):
        project.dbt("source", "freshness", succeeds=succeeds)
        return project.ask("impact_alerts")

    raise_alerts(project, *late("late_03"))
    project.sql("update main.orders set loaded_at = '2020-01-01'; drop table main.stock")
    project.dbt("source", "freshness", succeeds=False)
    answer = check(succeeds=False)
    assert groups(answer) == [("raw.orders", ["late_03"]), ("raw.stock", [])]
    assert answer["open_alerts"] == 3
    assert answer["groups"][1]["root"]["alert_type"] == "check_failed"

    project.sql("update main.orders set loaded_at = now()")
    project.sql("create table main.stock as select * from main.orders")
    assert groups(check(succeeds=True)) == [("late_03", [])]

    project.dbt("run", "-s", "impact_freshness_log", "impact_alert_groups", "--full-refresh")
    assert project.rows("impact_alert_groups", "name, role", "origin = 'source freshness'") == [
        ("raw.orders", "resolved"),
        ("raw.stock", "resolved"),
    ]


def test_removing_a_check_or_its_source_resolves_its_alert(project):
    def sources(*tables):
        [raw] = FILES["models/sources.yml"]["sources"]
        listed = [{"name": "alerts"}, {"name": "orders", "config": FRESH}, *tables]
        project.write({"models/sources.yml": {"sources": [raw | {"tables": listed}]}})

    raise_alerts(project)
    project.sql("update main.orders set loaded_at = '2020-01-01'")
    project.sql("update main.stock set loaded_at = '2020-01-01'")
    sources({"name": "stock", "config": FRESH}, {"name": "missing", "config": FRESH})
    project.dbt("source", "freshness", succeeds=False)
    assert project.ask("impact_alerts")["open_alerts"] == 3

    sources({"name": "stock"})
    assert groups(project.ask("impact_alerts")) == [("raw.orders", [])]

    project.dbt("run", "-s", "impact_freshness_log", "impact_alert_groups")
    assert project.rows("impact_alert_groups", "name", "resolved_at is null") == [("raw.orders",)]


def test_a_refresh_without_the_input_loses_no_alert(project):
    raise_alerts(project, *late("report"))
    build = ("run", "-s", "impact_freshness_log", "impact_alert_groups")
    project.dbt(*build)
    alerts = project.rows("impact_alert_groups")

    project.dbt(*build, "--vars", "{impact_alerts_input: null}")
    assert project.rows("impact_alert_groups", "name", "origin = 'input'") == []
    assert project.rows("impact_alert_groups", "name", "resolved_at is null") == [("raw.orders",)]
    project.dbt(*build)

    assert project.rows("impact_alert_groups") == alerts
