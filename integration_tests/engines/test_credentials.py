"""Taking credentials out of a text, by each engine's own regular expressions."""

import csv
import io
import json

from harness.probe import install_queries, run_queries
from harness.project import PACKAGE
from harness.releases import FIRST_RELEASE, install, unpack

CLEANED = {
    "mysql://etl:hunter2@db.test:3306": "mysql://db.test:3306",
    "mysql://etl:p@ss/hunter2?#@db.test:3306": "mysql://db.test:3306",
    "mysql://etl:12/hunter2@db.test:3306": "mysql://db.test:3306",
    "scott/hunter2@db.test": "scott@db.test",
    "redis://:12hunter2@db.test": "redis://db.test",
    "redis://hunter2:1234@db.test": "redis://db.test",
    "postgres://me@corp.test:hunter2@db.test": "postgres://db.test",
    "https://hunter2@git.test/a/b": "https://git.test/a/b",
    "s3a://AKIA:/hunter2+x@bucket": "s3a://bucket",
    "etl:hunter2@tcp(db.test:3306)": "etl@tcp(db.test:3306)",
    "jdbc:oracle:thin:scott/hunter2@db.test:1521": "jdbc:oracle:thin:@db.test:1521",
    "sqlserver://db.test:1433;user=a@b;Password=x&y/hunter2;db=a": "sqlserver://db.test:1433;db=a",
    "Driver=x; PWD = {a;}}hunter2};Server=db.test": "Driver=x;Server=db.test",
    "Endpoint=sb://bus.test/;SharedAccessKey=hunter2=": "Endpoint=sb://bus.test/",
    "jdbc:teradata://db.test/DATABASE=a,PASSWORD=hunter2": "jdbc:teradata://db.test/DATABASE=a",
    "host=db.test password='a;b hunter2'": "host=db.test",
    "mysql://address=(host=db.test)(password=hunter2)": "mysql://address=(host=db.test)",
    "mysql://db.test/a?user=etl&password=a;hunter2&ssl=1": "mysql://db.test/a?ssl=1",
    "https://api.test/v1?table=a&API_KEY=hunter2": "https://api.test/v1?table=a",
    "a.csv?X-Amz-Credential=hunter2&X-Amz-Signature=hunter2/x": "a.csv",
    "a.csv?sv=2026&sig=hunter2%3D": "a.csv?sv=2026",
    "https://app.test/#access_token=hunter2": "https://app.test/",
}
UNTOUCHED = [
    "abfss://lake@account.dfs.core.windows.net",
    "https://api.test:8443/users/ada@shop.test",
    "jdbc:oracle:thin:@db.test:1521",
    "cassandra://db.test?keyspace=shop&author=ada",
    "s3://lake/token=btc/key=1",
    "arn:aws:glue:eu-west-1:123",
    "Is R&D up?",
]


def test_each_kind_of_credential_goes_and_nothing_else(new_project):
    expected = CLEANED | {text: text for text in UNTOUCHED}
    query = f"""
        select given, {{{{ dbt_impact.without_credentials('given') }}}} as cleaned
        from (
            {{% for text in {json.dumps(list(expected))} %}}
            select {{{{ dbt_impact.sql_literal(text) }}}} as given
            {{{{ 'union all' if not loop.last }}}}
            {{% endfor %}}
        ) as texts
    """
    project = new_project()
    install_queries(project, {"texts": query})

    rows = run_queries(project, "texts")["texts"]

    assert {row["given"]: row["cleaned"] for row in rows} == expected


def test_an_upgrade_takes_them_out_of_the_stored_events(new_project):
    event = {
        "eventType": "COMPLETE",
        "eventTime": "2026-03-16T06:00:00Z",
        "run": {"runId": "1"},
        "job": {"namespace": "scheduler", "name": "load"},
        "inputs": [{"namespace": "sqlserver://db.test;password=a/hunter2", "name": "dbo.a"}],
    }
    seed = io.StringIO()
    csv.writer(seed).writerows([["event"], [json.dumps(event)]])
    project = new_project().write({"seeds/events.csv": seed.getvalue().encode()})
    project.configure(vars={"impact_events_input": "events"})
    query = "select dataset_key, namespace from {{ dbt_impact.own_relation('%s') }} where %s"
    queries = {
        "former": query % ("stg_impact_events", "fact = 'input'"),
        "inputs": query % ("impact_event_datasets", "side = 'input'"),
    }
    install_queries(project, queries)
    install(project, unpack(FIRST_RELEASE, project.root / "first_release"))
    project.dbt("build", "-s", "+stg_impact_events")
    assert "hunter2" in str(run_queries(install(project, PACKAGE), "former"))

    project.dbt("run", "-s", "+impact_events")

    assert run_queries(project, "former")["former"] == []
    assert run_queries(project, "inputs")["inputs"] == [
        {"dataset_key": "dataset.sqlserver://db.test/dbo.a", "namespace": "sqlserver://db.test"}
    ]
