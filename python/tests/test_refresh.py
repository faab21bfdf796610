"""`dbt-impact refresh` with the real dbt."""

import json

import duckdb
import pytest

from dbt_impact.cli import main
from dbt_impact.commands.dbt import Dbt
from testkit.examples import DBT, dbt, install_package

PROJECT = "name: shop\nprofile: shop\nvars: {loaded_at: '{{ run_started_at }}'}\n"
PROFILES = """
shop:
  target: test
  outputs:
    test: {type: duckdb, path: shop.duckdb}
    other: {type: duckdb, path: shop.duckdb, schema: other}
"""
LOANS = "{{ source('bank', 'loans') }}"
# Their Jinja reads the warehouse or the target, or the parse needs their columns in the warehouse.
EACH_TIME = {
    "listing": f"""select {{% for column in adapter.get_columns_in_relation({LOANS[2:-2]}) %}}
        {{{{ column.name }}}}, {{% endfor %}} 1 as one from {LOANS}""",
    "querying": "select {{ chosen() }} as picked from " + LOANS,
    "by_target": "select {{ 'fee' if target.name == 'test' else 'days' }} as picked from " + LOANS,
    "by_clock": "select {{ 'fee' if var('loaded_at') > '2000' else 'days' }} from " + LOANS,
    "growing": "{{ config(materialized='incremental') }} select fee from " + LOANS,
}
KEPT = {
    "plain": "select fee from " + LOANS,
    "starred": "select * from " + LOANS,
    "by_macro": "select {{ price() }} as picked from " + LOANS,
    "by_var": "select {{ var('column', 'fee') }} as picked from " + LOANS,
    "by_env_var": "select {{ env_var('SHOP_COLUMN', 'fee') }} as picked from " + LOANS,
    "inlined": "{{ config(materialized='ephemeral') }} select fee as cost from " + LOANS,
    "inlining": "select * from {{ ref('inlined') }}",
    "stamped": "select '{{ var('loaded_at') }}' as loaded_at from " + LOANS,
    "child": "select * from {{ ref('plain') }}",
}
CHOSEN = """{% macro chosen() %}
    {{ run_query('select name from bank.choice')[0][0] if execute else 'fee' }}
{% endmacro %}"""


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(text)


def sql(root, statement):
    with duckdb.connect(str(root / "shop.duckdb")) as connection:
        return connection.execute(statement).fetchall()


def test_columns_need_no_var_and_no_seed(tmp_path, monkeypatch, capfd):
    files = {
        "dbt_project.yml": PROJECT,
        "profiles.yml": PROFILES.replace("target: test", "target: absent"),
        "models/loans.sql": "select 1 as fee, 2 as days",
        "models/costs.sql": "select fee as cost from {{ ref('loans') }}",
    }
    write(tmp_path, files)
    install_package(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DO_NOT_TRACK", "1")

    assert main(["refresh", "--dbt", DBT, "--target", "test", "--profiles-dir", "."]) == 0

    assert capfd.readouterr().out.endswith("\nModels resolved: 2 of 2 (100.0%)\n")
    assert not (tmp_path / "seeds").exists()
    assert sql(
        tmp_path,
        "select source_asset_id, source_column, target_asset_id, target_column, kind "
        "from main_impact.impact_edges where derivation = 'parsed'",
    ) == [("model.shop.loans", "fee", "model.shop.costs", "cost", "copy")]


class Shop:
    """A project that is compiled and parsed for real. The package's build is left out."""

    def __init__(self, root):
        self.root = root
        self.runs = []

    def refresh(self, *options):
        """Return the parse. `runs` gets the names that each run of dbt compiled."""
        self.runs.clear()
        assert main(["refresh", "--dbt", DBT, *options]) == 0
        return (self.root / "target/dbt_impact/parse.csv").read_text()

    def parse_afresh(self, *options):
        dbt(self.root, "docs", "generate", *options)
        assert main(["parse", "--output", "whole.csv"]) == 0
        return (self.root / "whole.csv").read_text()


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """The tests below are one story, in order."""
    shop = Shop(tmp_path_factory.mktemp("shop"))
    write(shop.root, {f"models/{name}.sql": text for name, text in (EACH_TIME | KEPT).items()})
    files = {
        "dbt_project.yml": PROJECT,
        "profiles.yml": PROFILES,
        "macros/price.sql": "{% macro price() %}fee{% endmacro %}",
        "macros/chosen.sql": CHOSEN,
        "models/bank.yml": "sources: [{name: bank, tables: [{name: loans}]}]",
        "tests/has_loans.sql": "select 1 from {{ ref('plain') }} where false",
    }
    write(shop.root, files)
    sql(
        shop.root,
        "create schema bank; create table bank.loans (fee int, days int);"
        "create table bank.choice as select 'fee' as name; create table growing (fee int)",
    )
    generate = Dbt.generate

    def generate_and_note(self, names):
        is_all = generate(self, names)
        results = json.loads((shop.root / "target/run_results.json").read_text())["results"]
        shop.runs.append({each["unique_id"].split(".")[2] for each in results})
        return is_all

    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(shop.root)
        patch.setenv("DO_NOT_TRACK", "1")
        patch.setattr(Dbt, "generate", generate_and_note)
        patch.setattr(Dbt, "build", lambda self, parse_file: 0)
        yield shop


def test_the_first_run_compiles_every_model_and_no_test(shop):
    shop.refresh()

    assert [names | {"inlined"} for names in shop.runs] == [{*EACH_TIME, *KEPT}]
    assert not (shop.root / "target/catalog.json").exists()


def test_edits_and_a_changed_warehouse_take_one_run_and_give_what_a_full_one_does(shop):
    edits = {
        "models/inlined.sql": KEPT["inlined"].replace("fee as cost", "days as term"),
        "models/added.sql": KEPT["plain"],
        "macros/price.sql": "{% macro price() %}days{% endmacro %}",
    }
    write(shop.root, edits)
    sql(
        shop.root,
        "alter table bank.loans add promo int; update bank.choice set name = 'days';"
        "alter table growing add retired int",
    )

    parse = shop.refresh()

    [compiled] = shop.runs
    assert compiled - {"inlined"} == {*EACH_TIME, "inlining", "added", "by_macro"}
    for line in [
        "loans,promo,model.shop.listing,promo,",
        "loans,promo,model.shop.starred,promo,",
        "loans,days,model.shop.querying,picked,",
        "loans,days,model.shop.by_macro,picked,",
        "inlined,term,model.shop.inlining,term,",
        ",,model.shop.growing,retired,",
    ]:
        assert line in parse
    assert parse == shop.parse_afresh()


def test_changes_that_no_file_of_a_model_shows_take_another_run(shop, monkeypatch):
    catalog = (shop.root / "target/catalog.json").read_text()
    write(shop.root, {"dbt_project.yml": PROJECT + "models: {shop: {plain: {+alias: renamed}}}"})
    monkeypatch.setenv("SHOP_COLUMN", "days")

    parse = shop.refresh("--vars", "{column: promo}")

    assert shop.runs == [set(EACH_TIME), {"by_var", "by_env_var", "plain", "child"}]
    assert (shop.root / "target/catalog.json").read_text() == catalog
    assert "loans,promo,model.shop.by_var,picked," in parse
    assert parse == shop.parse_afresh("--vars", "{column: promo}")


def test_another_target_shares_nothing_even_if_only_the_profile_picks_it(shop):
    write(shop.root, {"profiles.yml": PROFILES.replace("target: test", "target: other")})

    parse = shop.refresh()

    assert set().union(*shop.runs) >= {*EACH_TIME, *KEPT} - {"inlined"}
    assert "loans,days,model.shop.by_target,picked," in parse
    assert parse == shop.parse_afresh()


def test_a_model_that_does_not_compile_shows_dbts_error(shop, capfd):
    write(shop.root, {"models/added.sql": "select {{ absent() }}"})

    assert main(["refresh", "--dbt", DBT]) == 2
    assert "'absent' is undefined" in capfd.readouterr().out
