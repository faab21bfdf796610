"""The seed's contract with the dbt package."""

import hashlib

import pytest

from dbt_impact.lineage import seed
from testkit.project import FakeProject, columns_with, edges_into, status


def test_the_file_is_sorted_utf8_with_a_format_row(project, tmp_path):
    project.model(
        "m", 'select fee as "é" from @loans l join @returns using (loan_id) where l.loan_id > 0'
    )
    seed.write(project.rows(), tmp_path / "seed.csv")
    header, *lines, last = (tmp_path / "seed.csv").read_bytes().decode().split("\n")
    assert header == (
        "source_asset_id,source_column,target_asset_id,target_column,kind,clause,status,"
        "fingerprint,detail,source_member,target_member,expression,line,named_line,on_drop"
    )
    assert last == ""
    assert lines == sorted(lines, key=lambda line: line.split(","))
    assert ",*,*,*,,2026-03-04,format,v2,dbt-impact parse,,,,,," in lines
    assert 'source.shop.loans,fee,model.shop.m,é,copy,select,,,,,,"fee as ""é""",,,' in lines
    assert (
        "source.shop.loans,loan_id,model.shop.m,*,inspect,join;where,,,,,,using (loan_id),,,"
        in lines
    )


def test_columns_on_no_edge_are_listed(project):
    project.model("m", "select fee, 1 as one from @loans, @returns where fine > days")
    assert columns_with(project.rows(), "column") == {
        "loans.loan_id",
        "loans.branch",
        "returns.loan_id",
        "m.one",
    }


def test_a_status_row_counts_its_edges(project):
    project.model("m", "select fee * days as gross from @loans where days > 0 and days < 9")
    project.model("broken", "select from from @loans where")
    rows = project.rows()
    assert status(rows).clause == "3"
    assert status(rows, "broken").clause == "0"
    miscounted = [row._replace(clause="4") if row == status(rows) else row for row in rows]
    assert seed.changed_assets(miscounted, rows) == ["model.shop.m"]


def test_the_fingerprint_digests_what_the_package_can_see(project):
    config = {
        "materialized": "incremental",
        "unique_key": ["fee"],
        "check_cols": [],
        "pre-hook": [{"sql": "select 'é'", "transaction": True}],
    }
    project.model(
        "m", "select fee from @returns, @loans, @loans b", config=config, raw_code="a\r\nb\n"
    )
    text = (
        '["a\\nb", ["source.shop.loans", "source.shop.returns"], "incremental", '
        '{"unique_key": ["fee"]}, {}, ["select \'\\u00e9\'"], []]'
    )
    own, nothing = (hashlib.md5(each.encode()).hexdigest() for each in (text, "[]"))
    assert status(project.rows()).fingerprint == own[:12] + nothing[:10] * 2


@pytest.mark.parametrize(
    ("code", "distinct"), [("select 1", 1), ("", 2), (None, 2), ("--placeholder--", 2)]
)
def test_the_checksum_counts_only_where_dbt_gives_no_text(project, code, distinct):
    found = set()
    for checksum in ("before", "after"):
        project.model("m", "select 1 as one", raw_code=code, checksum={"checksum": checksum})
        found.add(status(project.rows()).fingerprint)
    assert len(found) == distinct


def test_one_seed_serves_every_target(tmp_path):
    def rows(database, schema, materialized):
        project = FakeProject(tmp_path / database, database=database)
        project.source("loans", "fee", schema=schema)
        project.model(
            "m", "select (select max(fee) from @loans)", config={"materialized": materialized}
        )
        project.model("broken", "select from from @loans where")
        return project.rows()

    assert rows("dev", "ana", "view") == rows("production", "analytics", "table")


@pytest.mark.parametrize("name", ["007", "NULL", "true", "1e3", "-1.5", " a", "a ", "*", '"a', ""])
def test_fragile_names_are_quoted(name):
    assert seed.cell(name) == f'"{name}"'


@pytest.mark.parametrize("name", ["fee", "a b", "2nd", "a,b", "nullable", 'a"'])
def test_other_names_are_not(name):
    assert seed.cell(name) == name


def test_the_packages_own_nodes_are_left_out(project):
    project.model("impact_status", "select fee from @loans", package_name="dbt_impact")
    project.model("impact_parsed_lineage", "", resource_type="seed", built="kind")
    project.model(
        "m", "select fee, banner, kind from @loans, @impact_status, @impact_parsed_lineage"
    )
    rows = project.rows()
    assert status(rows).status == "resolved"
    assert edges_into(rows) == {"fee = loans.fee"}
    assert not [row for row in rows if "impact_" in row.source_asset_id + row.target_asset_id]
