"""The commands, on good and bad input."""

import json
import sys

import pytest

from dbt_impact.cli import main

SEED = "seeds/impact_parsed_lineage.csv"
WITH_SEED = "{impact_parsed_input: impact_parsed_lineage}"


@pytest.fixture
def root(project):
    project.model("m", "select fee from @loans")
    return project.write()


def run(root, *arguments):
    return main([*arguments, "--project-dir", str(root)])


def edit(path, change):
    document = json.loads(path.read_text())
    change(document)
    path.write_text(json.dumps(document))


def test_parse_reports_coverage_failures_and_the_var(project, root, capsys):
    project.model("broken", "select (")
    assert run(project.write(), "parse") == 0
    out, err = capsys.readouterr()
    assert "Parsed 2 of 2 models" in err
    assert "Models resolved: 1 of 2 (50.0%)\n  model.shop.broken: parse error" in out
    assert "impact_parsed_input: impact_parsed_lineage" in out
    assert "source.shop.loans,fee,model.shop.m,fee,copy" in (root / SEED).read_text()


def test_parse_follows_the_projects_settings(root, capsys):
    (root / "target").rename(root / "built")
    (root / "dbt_project.yml").write_text(
        "target-path: \"{{ env_var('NOT_SET_ANYWHERE', 'built') }}\"\nseed-paths: [data]\n"
        "vars: {impact_parsed_input: impact_parsed_lineage}\n"
    )
    moved = root / "data/impact/impact_parsed_lineage.csv"
    moved.parent.mkdir(parents=True)
    moved.touch()
    assert run(root, "parse") == 0
    assert list(root.rglob("*.csv")) == [moved]
    assert "model.shop.m" in moved.read_text()
    assert "impact_parsed_input" not in capsys.readouterr().out


@pytest.mark.parametrize(
    ("seeds", "delimiter"),
    [
        ("{+delimiter: ';'}", ";"),
        ('{+delimiter: ";", shop: {delimiter: "\\t", raw: {+delimiter: "|"}}}', "\t"),
        ("{+delimiter: ';', shop: {impact_parsed_lineage: {+delimiter: ','}}}", ","),
    ],
)
def test_a_new_seed_has_the_delimiter_that_dbt_will_expect(root, seeds, delimiter):
    (root / "dbt_project.yml").write_text(f"name: shop\nseeds: {seeds}")
    assert run(root, "parse") == 0
    assert (root / SEED).read_text().startswith(f"source_asset_id{delimiter}source_column")
    assert run(root, "parse", "--check") == 0


def test_a_seed_that_dbt_knows_has_the_delimiter_of_its_config(project):
    project.model("m", "select fee from @loans")
    project.model("impact_parsed_lineage", "", resource_type="seed", config={"delimiter": "|"})
    root = project.write()
    assert run(root, "parse") == 0
    assert (root / SEED).read_text().startswith("source_asset_id|source_column")


def test_no_catalog_is_a_warning(root, capsys):
    (root / "target/catalog.json").unlink()
    assert run(root, "parse") == 0
    assert "warning: no catalog" in capsys.readouterr().err
    assert "source.shop.loans,fee,model.shop.m,fee,copy" in (root / SEED).read_text()


def test_struct_members_in_the_catalog_are_not_columns(project, root):
    project.source("orders", ["item", "item.sku", "a.b"])
    project.model("m", "select * from @orders")
    item = lambda catalog: catalog["sources"]["source.shop.orders"]["columns"]["item"]  # noqa: E731
    edit(
        project.write() / "target/catalog.json", lambda c: item(c).update(type="STRUCT<sku STRING>")
    )
    run(root, "parse")
    assert "item.sku" not in (root / SEED).read_text()
    assert "orders,a.b,model.shop.m,a.b" in (root / SEED).read_text()


def set_metadata(**values):
    return lambda path: edit(path, lambda document: document["metadata"].update(values))


def set_in_model(**values):
    return lambda path: edit(
        path, lambda document: document["nodes"]["model.shop.m"].update(values)
    )


@pytest.mark.parametrize(
    ("file", "damage", "cause", "command"),
    [
        ("manifest", lambda path: path.unlink(), "no manifest", "dbt docs generate"),
        ("manifest", lambda path: path.write_text(path.read_text()[:200]), "truncated", "dbt docs"),
        ("manifest", lambda path: path.write_bytes(b"\xff\xfe"), "not JSON", "dbt docs generate"),
        ("manifest", lambda path: path.write_text("[]"), "not a dbt manifest", "dbt docs generate"),
        ("manifest", set_in_model(compiled_code=None), "no compiled SQL", "dbt docs generate"),
        ("manifest", set_in_model(config=7), "damaged", "dbt docs generate"),
        ("manifest", set_metadata(dbt_schema_version="/manifest/v99.json"), "newer", "pip install"),
        ("manifest", set_metadata(dbt_schema_version="/manifest/v4.json"), "older", "upgrade dbt"),
        ("manifest", set_metadata(adapter_type="abacus"), "no SQL dialect", "--dialect"),
        ("catalog", lambda path: path.write_text("{"), "truncated", "dbt docs generate"),
    ],
)
def test_bad_input_is_one_line_and_keeps_the_seed(root, capsys, file, damage, cause, command):
    run(root, "parse")
    before = (root / SEED).read_bytes()
    capsys.readouterr()
    damage(root / f"target/{file}.json")
    assert run(root, "parse") == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert command in line
    assert (root / SEED).read_bytes() == before


def test_an_output_that_cannot_be_written_leaves_nothing_behind(root, capsys):
    (root / "out/seed.csv").mkdir(parents=True)
    assert run(root, "parse", "--output", str(root / "out/seed.csv")) == 2
    assert "cannot write" in capsys.readouterr().err
    assert [path.name for path in (root / "out").iterdir()] == ["seed.csv"]


def test_check_ignores_the_date_and_line_endings(root):
    run(root, "parse")
    (root / SEED).write_bytes((root / SEED).read_bytes().replace(b"\n", b"\r\n"))
    set_metadata(generated_at="2030-01-01T00:00:00Z")(root / "target/manifest.json")
    assert run(root, "parse", "--check") == 0


def test_check_sees_a_change_that_the_models_text_does_not_show(root, capsys):
    run(root, "parse")
    before = (root / SEED).read_bytes()
    set_in_model(compiled_code="select days as fee from main.loans")(root / "target/manifest.json")
    assert run(root, "parse", "--check") == 1
    assert "  model.shop.m\n" in capsys.readouterr().out
    assert (root / SEED).read_bytes() == before


def test_check_fails_without_a_seed(root, capsys):
    assert run(root, "parse", "--check") == 2
    assert "run `dbt-impact parse`" in capsys.readouterr().err


@pytest.mark.parametrize("built_first", [True, False])
def test_check_passes_whichever_branch_was_compiled(project, built_first):
    branch = "where days > (select max(fee) from {{ this }})"
    template = (
        f"select fee from {{{{ ref('loans') }}}} {{% if is_incremental() %}}{branch}{{% endif %}}"
    )

    def compile_project(built):
        sql = "select fee from @loans " + (branch.replace("{{ this }}", "main.m") if built else "")
        project.built.pop("model.shop.m", None)
        project.model(
            "m",
            sql,
            raw_code=template,
            built="fee" if built else None,
            config={"materialized": "incremental"},
        )
        return project.write()

    assert run(compile_project(built_first), "parse") == 0
    assert run(compile_project(not built_first), "parse", "--check") == 0


@pytest.fixture
def fake_dbt(root):
    """Logs each call with whether the seed exists, and fails if there is a file called `fail`."""
    script = root / "dbt"
    script.write_text(
        f"#!{sys.executable}\nimport json, os, sys\nos.chdir({str(root)!r})\n"
        f"print(json.dumps([os.path.exists({SEED!r}), *sys.argv[1:]]), file=open('calls', 'a'))\n"
        "sys.exit(os.path.exists('fail'))\n"
    )
    script.chmod(0o755)
    return str(script)


def calls(root):
    return [json.loads(line) for line in (root / "calls").read_text().splitlines()]


def test_refresh_passes_options_to_dbt(root, fake_dbt):
    options = ["--target", "prod", "--full-refresh", "--vars", "{a: 1}"]
    assert run(root, "refresh", "--dbt", fake_dbt, *options) == 0
    shared = ["--project-dir", str(root), "--vars", '{"a": 1}']
    no_tests = ["--exclude", "resource_type:test", "package:dbt_impact"]
    assert calls(root) == [
        [False, "docs", "generate", *no_tests, "--target", "prod", *shared],
        [False, "build", "--select", "+package:dbt_impact", *options[:3], *shared],
    ]


def test_refresh_writes_the_seed_if_the_var_is_set(root, fake_dbt):
    assert run(root, "refresh", "--dbt", fake_dbt, "--vars", WITH_SEED) == 0
    assert [call[0] for call in calls(root)] == [True, True]
    assert "loans,fee,model.shop.m,fee,copy" in (root / SEED).read_text()


def test_a_failed_first_refresh_leaves_no_seed(root, fake_dbt):
    (root / "fail").touch()
    assert run(root, "refresh", "--dbt", fake_dbt, "--vars", WITH_SEED) == 2
    assert not (root / SEED).exists()
    assert len(calls(root)) == 1
