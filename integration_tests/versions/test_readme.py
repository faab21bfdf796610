"""A stranger follows the README in a project of their own. Every step is read out of the README."""

import re
from pathlib import Path
from textwrap import dedent

import pytest
import yaml

README = (Path(__file__).resolve().parents[2] / "README.md").read_text(encoding="utf-8")
PARSE = "target/dbt_impact/parse.csv"
PROJECT = {
    "dbt_project.yml": "{name: kiosk, profile: kiosk}",
    "profiles.yml": "kiosk: {target: dev, outputs: {dev: {type: duckdb, path: kiosk.duckdb}}}",
    "models/orders_daily.sql": "select 1 as order_id, 'north' as ship_region, 5 as amount",
    "models/regions.sql": "select upper(ship_region) as region from {{ ref('orders_daily') }}",
    "models/takings.sql": "select sum(amount) as total from {{ ref('orders_daily') }}",
}
CLIENT = """
import duckdb, sys
with duckdb.connect("kiosk.duckdb") as connection:
    connection.execute(sys.argv[1])
    connection.execute("select order_id, ship_region from orders_daily").fetchall()
"""


def steps():
    section = README.split("## Use it in your project")[1].split("\n## ")[0]
    blocks = re.findall(r"(?ms)^ *```(\w+)\n(.*?)^ *```", section)
    return [(language, dedent(code)) for language, code in blocks]


def add_yaml(root, snippet):
    """Put a snippet in the file that its first line names. A key that is pasted again wins."""
    path = root / snippet.splitlines()[0].removeprefix("# ")
    document = yaml.safe_load(path.read_text()) if path.exists() else {}
    path.write_text(yaml.safe_dump(document | yaml.safe_load(snippet)))


@pytest.fixture(scope="module")
def kiosk(tmp_path_factory):
    root = tmp_path_factory.mktemp("kiosk")
    (root / "models").mkdir()
    for name, text in PROJECT.items():
        (root / name).write_text(text)
    return root


@pytest.fixture(scope="module")
def printed(run, dbt_release, repository, kiosk):
    """Each of the README's commands, with what it printed."""
    environment = dbt_release("1.11")
    there = {"cwd": kiosk, "first_on_path": environment}
    run(environment / "dbt", "build", **there)

    outputs = []
    for language, code in steps():
        if language == "yaml":
            code = re.sub("(?<=git: )<.*>", repository.as_uri(), code)
            add_yaml(kiosk, re.sub("(?<=revision: )<.*>", "tested", code))
            for statement in re.findall("# (call .*)", code):
                run(environment / "python", "-c", CLIENT, statement, **there)
        else:
            outputs += [(line, run("bash", "-c", line, **there)) for line in code.splitlines()]
    return outputs


def output_of(printed, words):
    [output] = [output for command, output in printed if words in command]
    return output


def test_dbt_has_nothing_to_warn_of(printed):
    for command, output in printed:
        assert command.startswith("pip") or "warning" not in output.lower(), output


def test_a_table_then_a_column(printed):
    table = output_of(printed, "impact --args '{table: orders_daily}'")
    column = output_of(printed, "column: ship_region}'")

    assert "orders_daily: 2 affected, 0 unaffected." in table
    assert "orders_daily.ship_region: 1 affected, 1 unaffected." in column
    assert re.search(r"(?m)^regions .* transform ", column)


def test_the_sweep_finds_the_client(printed):
    sweep = output_of(printed, "impact_sweep")

    assert "orders_daily: 1 reader, 0 accounted for, 1 not." in sweep
    assert re.search(r"(?m)^query_\w+ .* order_id, ship_region$", sweep)


def test_the_note_and_the_page(printed, kiosk):
    note = output_of(printed, "impact_incident")
    page = (kiosk / "impact.html").read_text(encoding="utf-8")

    assert note.startswith("Incident: orders_daily.ship_region has been wrong since ")
    assert note.splitlines()[1].startswith("1 affected: regions. 1 unaffected.")
    assert "no query history" not in note.lower()
    assert page.startswith("<!doctype html>") and page.endswith("</html>\n")
    assert "<h1>orders_daily.ship_region: 1 affected, 1 unaffected.</h1>" in page


@pytest.mark.usefixtures("printed")
def test_a_built_wheel_gives_the_same_parse_without_dbt(
    run, uv, new_environment, dbt_release, clone, kiosk
):
    run(uv, "build", "--wheel", cwd=clone)
    environment = new_environment(*clone.glob("dist/*.whl"))
    run(dbt_release("1.11") / "dbt", "docs", "generate", "--select", "package:kiosk", cwd=kiosk)

    checked = run(environment / "dbt-impact", "parse", "--check", "--output", PARSE, cwd=kiosk)

    assert not (environment / "dbt").exists()
    assert f"{PARSE} is up to date" in checked
