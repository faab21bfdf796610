"""The seed digests the values that dbt compiled with, and never those of a later shell."""

import json
import os
from dataclasses import replace

import msgpack
import pytest

from dbt_impact.cli import main
from dbt_impact.lineage import seed
from dbt_impact.project.fingerprint import Fingerprints
from dbt_impact.project.values import Values
from testkit.project import status

TEMPLATES = {
    "by_var": "select {{ var('column') }} from x",
    "by_env": "select {{ env_var('PICKED') }} from x",
    "plain": "select fee from x",
}
LONG_AGO = (1, 1)


@pytest.fixture
def root(project):
    for name, template in TEMPLATES.items():
        project.model(name, "select fee from @loans", raw_code=template, created_at=7.5)
    root = project.write()
    manifest = json.loads((root / "target/manifest.json").read_text())
    manifest["metadata"] |= {"project_name": "shop", "invocation_id": "compile"}
    (root / "target/manifest.json").write_text(json.dumps(manifest))
    (root / "dbt_project.yml").write_text("name: shop\nvars: {column: fee}")
    os.utime(root / "dbt_project.yml", LONG_AGO)
    record_run(root)
    record_parse(root)
    return root


def record_run(root, invocation="compile", **variables):
    results = {"metadata": {"invocation_id": invocation}, "args": {"vars": variables}}
    (root / "target/run_results.json").write_text(json.dumps(results))


def record_parse(root, created_at=7.5, picked="fee"):
    ids = [f"model.shop.{name}" for name in TEMPLATES]
    saved = {
        "nodes": {each: {"unique_id": each, "created_at": created_at} for each in ids},
        "env_vars": {"PICKED": picked},
        "state_check": {"project_hashes": {}},
    }
    (root / "target/partial_parse.msgpack").write_bytes(msgpack.packb(saved))


def fingerprints(root):
    assert main(["parse", "--project-dir", str(root)]) == 0
    rows = seed.read(root / "seeds/impact_parsed_lineage.csv")
    return {name: status(rows, name).fingerprint for name in TEMPLATES}


@pytest.mark.parametrize(
    ("change", "changed"),
    [
        (lambda root: record_run(root, column="days"), {"by_var"}),
        (lambda root: record_run(root, column="fee", other=1), set()),
        (lambda root: record_parse(root, picked="days"), {"by_env"}),
    ],
)
def test_the_values_come_from_dbts_records(root, monkeypatch, capsys, change, changed):
    before = fingerprints(root)
    monkeypatch.setenv("PICKED", "branch")
    change(root)
    after = fingerprints(root)

    assert {name for name in TEMPLATES if before[name] != after[name]} == changed
    assert "warning" not in capsys.readouterr().err


@pytest.mark.parametrize(
    ("damage", "model"),
    [
        (lambda root: (root / "target/run_results.json").unlink(), "by_var"),
        (lambda root: record_run(root, invocation="a later command"), "by_var"),
        (lambda root: (root / "dbt_project.yml").touch(), "by_var"),
        (lambda root: (root / "target/partial_parse.msgpack").unlink(), "by_env"),
        (lambda root: (root / "target/partial_parse.msgpack").write_bytes(b"\x85cut"), "by_env"),
        (lambda root: record_parse(root, created_at=9.0), "by_env"),
    ],
)
def test_a_value_that_no_record_vouches_for_matches_nothing(root, capsys, damage, model):
    damage(root)
    found = fingerprints(root)

    assert {name for name in TEMPLATES if found[name].endswith("unrecorded")} == {model}
    assert "take 1 of the models for stale; run `dbt-impact refresh`" in capsys.readouterr().err


def test_a_computed_environment_variable_leaves_the_model_at_table_level(project):
    template = "select {{ env_var('COLUMN_' ~ var('region')) }} from x"
    project.model("m", "select fee from @loans", raw_code=template)

    assert status(project.rows()).detail == "it computes the name of an environment variable"


def test_a_var_of_another_models_hook_counts_for_the_table_that_it_fills(project):
    hook = "insert into {{ ref('m') }} select fee from {{ var('origin') }}"
    project.model("m", "select 0 as fee")
    project.model("bystander", "select 0 as fee")
    project.model("filler", "select 1 as one", config={"post-hook": [{"sql": hook}]})
    loaded = project.load()

    def of(model, origin):
        values = Values("shop", {"shop": {"vars": {"origin": origin}}}, {})
        return Fingerprints(replace(loaded, values=values)).of(loaded.assets[f"model.shop.{model}"])

    assert of("m", "loans") != of("m", "returns")
    assert of("bystander", "loans") == of("bystander", "returns")
