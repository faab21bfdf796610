"""The files of a Superset export, good and bad."""

import shutil
import subprocess
import sys

import pytest

from testkit.bi import run_import
from testkit.superset import causes, chart, dashboard, dataset, orders, reached, write_export

TILE = chart("Tile", number=4, groupby=["id"])
ASSETS = (orders(), TILE, {**dashboard("Board", [TILE]), "id": 9})
LAUGHS = "a0: &a0 [x, x]\n" + "".join(
    f"a{at + 1}: &a{at + 1} [*a{at}, *a{at}, *a{at}]\n" for at in range(40)
)


@pytest.fixture
def export(tmp_path):
    return write_export(tmp_path / "my repo" / "export", *ASSETS)


def test_a_zip_gives_what_its_folder_gives(tmp_path, export, capsys):
    archive = shutil.make_archive(tmp_path / "export", "zip", export.parent)

    unpacked, zipped = (
        run_import(tmp_path, "superset", each, "--url", "https://bi.example.com/")
        for each in (export, archive)
    )

    assert [{**e, "file": ""} for e in zipped.lines] == [{**e, "file": ""} for e in unpacked.lines]
    assert zipped.asset("Board")["url"] == "https://bi.example.com/superset/dashboard/9/"
    assert unpacked.asset("Board")["file"] == "dashboards/Board_9.yaml"
    assert "holds no row-level security" in capsys.readouterr().out


def test_files_as_people_save_them_among_other_yaml(tmp_path, export):
    path = export / "charts" / "Tile_4.yaml"
    text = path.read_text() + "first: &a [1]\nagain: *a\n"
    path.unlink()
    path.with_suffix(".YML").write_text(text, encoding="utf-8-sig", newline="\r\n")
    helm = export.parent / "charts"
    helm.mkdir()
    (helm / "deployment.yaml").write_text("{{- if .Values }}: [")

    imported = run_import(tmp_path, "superset", export.parent)

    assert reached(imported) == {"id"}
    assert not causes(imported, "blind")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "it is no dashboard, chart, dataset or database"),
        ("dashboard_title: [secret", "it is not valid YAML"),
        ("a: !!python/name:os.getcwd secret", "it is not valid YAML"),
        (LAUGHS, "its aliases repeat more than"),
        ("a: &a [*a]", "its aliases repeat more than"),
        ("- " * 100_000, "it is nested more than"),
        ("dashboard_title: B\nuuid: b\nposition: 7", "it is not laid out as the tool writes it"),
    ],
    ids=["empty", "cut short", "object", "aliases", "cycle", "deep", "layout"],
)
def test_a_bad_file_is_a_gap_and_does_not_stop_the_rest(tmp_path, export, text, cause):
    (export / "dashboards" / "bad.yaml").write_text(text)

    imported = run_import(tmp_path, "superset", export)

    (found,) = causes(imported, "blind")
    assert cause in found
    assert "secret" not in imported.text
    assert reached(imported) == {"id"}


def test_every_version_of_an_asset_counts(tmp_path, export):
    other = write_export(tmp_path / "other" / "export", chart("Tile", number=4, groupby=["tax"]))

    imported = run_import(tmp_path, "superset", export, other)

    assert reached(imported, tile="Tile") == {"id", "tax"}


def test_a_number_that_ends_a_title_is_no_id(tmp_path):
    view = dataset("view", "id", sql="select id from {{ dataset(2024) }}")
    write_export(tmp_path, dataset("orders_2024", "id"), view, chart("Tile", on="view"))

    assert causes(run_import(tmp_path, "superset", tmp_path), "blind")


def test_files_need_no_http_library(tmp_path, export):
    script = "import sys; sys.modules['requests'] = None; from dbt_impact import cli; "
    script += "sys.exit(cli.main(sys.argv[1:]))"
    typed = ["import", "superset", export, "--output", tmp_path / "seed.csv"]

    subprocess.run([sys.executable, "-c", script, *typed], check=True, cwd=tmp_path)
