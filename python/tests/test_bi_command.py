"""What the importers share: the options, the seed, and the limits on files."""

import os
import struct
import sys
import tracemalloc
import zipfile
from pathlib import Path

import pytest

from dbt_impact import cli
from dbt_impact.bi import files
from dbt_impact.bi.sql_text import tables_in
from testkit.bi import run_import

WORKBOOK = """<workbook><datasources><datasource name='shop'>
<connection class='federated'><named-connections><named-connection name='c' caption='Warehouse'>
<connection class='postgres' dbname='{database}'/></named-connection></named-connections>
<relation connection='c' name='orders' table='{table}' type='table'/></connection>
<column name='[amount]'/><column name='[tax]'/></datasource></datasources>
<worksheets><worksheet name="{title}"><table><rows>[shop].[sum:amount:qk]</rows></table></worksheet>
</worksheets></workbook>"""


def workbook(title="Sales", table="[sales].[orders]", database="shop"):
    return WORKBOOK.format(title=title, table=table, database=database)


def save(path, *arguments, **more):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(workbook(*arguments, **more), encoding="utf-8")
    return path


def pack(path, text, method=zipfile.ZIP_DEFLATED, copies=1):
    with zipfile.ZipFile(path, "w", method) as archive:
        for number in range(copies):
            archive.writestr(f"{number}.twb", text)


@pytest.fixture
def books(tmp_path):
    return save(tmp_path / "books" / "sales.twb").parent


@pytest.fixture
def run(tmp_path):
    return lambda *arguments: run_import(tmp_path, "tableau", *arguments)


@pytest.fixture
def refusal(tmp_path, books, run, capsys):
    """Gives the error of an import, which must leave the last seed as it was."""
    before = run(books).text
    seed = tmp_path / "impact_bi_tableau.csv"

    def refused(*arguments):
        capsys.readouterr()
        typed = ["import", *map(str, arguments), "--output", str(seed)]
        assert cli.main([*typed, "--project-dir", str(tmp_path)]) == 2
        assert seed.read_text(encoding="utf-8") == before
        assert not list(tmp_path.glob(".*.tmp"))
        return capsys.readouterr().err

    return refused


def tables(seed):
    lines = (each for each in seed.lines if each["record"] == "table")
    return {f"{e['source_database']}.{e['source_schema']}.{e['source']}" for e in lines}


def reports(seed):
    return sorted(each["name"] for each in seed.assets.values() if each["record"] == "report")


@pytest.mark.parametrize(
    ("table", "database", "options", "expected"),
    [
        ("[orders]", "", ["--map-connection", "WAREHOUSE=Marts"], ".marts.orders"),
        ("[orders]", "", ["--map-connection", "*=shop.marts"], "shop.marts.orders"),
        ("[orders]", "", ["--map-connection", "other=marts"], "..orders"),
        ("[sales].[orders]", "shop", ["--map-connection", "*=prod.marts"], "shop.sales.orders"),
        ("[Sales].[orders]", "shop", ["--map-schema", "sales = marts"], "shop.marts.orders"),
        ("[sales].[orders]", "SHARE", ["--map-database", "share=shop"], "shop.sales.orders"),
    ],
)
def test_mapping_names(tmp_path, run, capsys, table, database, options, expected):
    assert tables(run(save(tmp_path / "a.twb", "Sales", table, database), *options)) == {expected}
    assert ("without a schema" in capsys.readouterr().err) == (expected == "..orders")


@pytest.mark.parametrize(
    ("pattern", "left"),
    [
        ("HR.*", {"shop.sales.orders"}),
        ("people", {"shop.sales.orders"}),
        ("shop.hr.*", {"shop.sales.orders"}),
        ("warehouse", set()),
        ("h", {"shop.sales.orders", "shop.hr.people"}),
    ],
)
def test_outside_leaves_out_tables_and_keeps_their_reports(books, run, pattern, left):
    save(books / "staff.twb", "Staff", "[hr].[people]")
    seed = run(books, "--outside", pattern)
    assert tables(seed) == left
    assert reports(seed) == ["Sales", "Staff"]
    assert not seed.problems("Staff")


def test_the_same_content_gives_the_same_seed(tmp_path, books, run):
    first, second = books / "sales.twb", save(books / "staff.twb", "Staff", "[hr].[people]")
    old = run(first, second, "--as-of", "2024-01-31").text.splitlines()
    new = run(second, first, first).text.splitlines()
    moved = run(books.rename(tmp_path / "moved")).text.splitlines()
    assert old[:-1] == new[:-1] == moved[:-1]
    assert f"{len(old) - 2} lines" in old[-1]
    assert "imported on 2024-01-31" in old[-1]


def test_reports_that_are_gone_are_listed(books, run, capsys):
    staff = save(books / "staff.twb", "Staff")
    run(books)
    assert "gone" not in capsys.readouterr().err
    staff.unlink()
    run(books)
    assert "1 of the last import are gone: Staff\n" in capsys.readouterr().err


def test_a_seed_that_was_cut_short_is_replaced(tmp_path, books, run, capsys):
    header = run(books).text.splitlines()[0]
    (tmp_path / "impact_bi_tableau.csv").write_text(f"{header}\nbi.tableau.old,report")
    assert reports(run(books)) == ["Sales"]
    assert "gone: bi.tableau.old" in capsys.readouterr().err


@pytest.mark.parametrize("title", ["=1+1", "+5%", "-x", "@home", "'24", "Null", " =1"])
def test_a_title_is_no_formula(tmp_path, run, title):
    cell = "'" + title.strip()
    assert set(run(save(tmp_path / "a.twb", title)).tiles("sales.orders.amount")) == {(cell, cell)}


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        (["--map-schema", "sales"], "two names"),
        (["--dialect", "klingon"], "no SQL dialect"),
        (["--as-of", "2999-01-01"], "in the future"),
        (["--url", "bi.example.com"], "address alone"),
        (["--url", "https://ada:swordfish/1@bi.example.com"], "address alone"),
        (["--url", "https://bi.example.com/#token=swordfish"], "address alone"),
    ],
)
def test_bad_options(books, refusal, options, advice):
    error = refusal("tableau", books, *options)
    assert advice in error
    assert "swordfish" not in error


@pytest.mark.parametrize("tool", ["looker", "tableau", "powerbi", "metabase", "superset"])
def test_a_password_in_a_source_is_not_shown(refusal, tool):
    assert "swordfish" not in refusal(tool, "http://127.0.0.1:x/swordfish@127.0.0.1")


def test_sources_with_nothing_to_read(tmp_path, books, refusal):
    assert "no file or folder" in refusal("tableau", books, tmp_path / "typo")
    (books / "sales.twb").write_text("<workbook>")
    assert "found nothing" in refusal("tableau", books)


@pytest.mark.parametrize(
    ("tool", "library"), [("looker", "lkml"), ("tableau", "defusedxml"), ("metabase", "requests")]
)
def test_a_missing_extra(books, refusal, monkeypatch, tool, library):
    for name in list(sys.modules):
        if name.startswith((f"dbt_impact.bi.{tool}", "dbt_impact.bi.api", f"{library}.")):
            monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, library, None)
    assert f"dbt_impact[{tool}]" in refusal(tool, books)


def test_a_source_without_files_of_the_tool_is_named(tmp_path, books, run, capsys):
    pack(tmp_path / "more.zip", workbook())
    run(books, tmp_path / "more.zip")
    assert f"no file of tableau in {tmp_path / 'more.zip'}" in capsys.readouterr().err


def test_sources_of_the_same_name_stay_apart(tmp_path, run):
    seed = run(*(save(tmp_path / each / "a.twb", table=f"[{each}].[orders]") for each in "xyz"))
    assert reports(seed) == ["Sales"] * 3
    assert {each["file"] for each in seed.assets.values()} == {"x/a.twb", "y/a.twb", "z/a.twb"}


def test_a_hidden_folder_counts_if_it_is_named(tmp_path, books, run):
    hidden = save(books / ".old" / "a.twb", "Old").parent
    assert reports(run(books)) == ["Sales"]
    assert reports(run(books, hidden)) == ["Old", "Sales"]


@pytest.mark.skipif(os.name == "nt", reason="links need special rights")
def test_links_are_followed_once(tmp_path, books, run):
    shared = save(tmp_path / "shared" / "staff.twb", "Staff").parent
    for link, target in [("shared", shared), ("again", books), ("up", tmp_path), ("gone.twb", "x")]:
        (books / link).symlink_to(target)
    (shared / "loop").symlink_to(shared)
    assert reports(run(books)) == ["Sales", "Staff", "gone.twb"]


def test_a_folder_that_cannot_be_listed_is_blind(books, run, monkeypatch):
    locked, listing = save(books / "locked" / "a.twb").parent, Path.iterdir

    def iterdir(path):
        if path.name == locked.name:
            raise PermissionError(13, "Permission denied")
        return listing(path)

    monkeypatch.setattr(Path, "iterdir", iterdir)
    assert run(books).problems("locked") == {
        ("blind", "the file cannot be read: Permission denied")
    }


@pytest.mark.parametrize(
    ("limit", "value", "cause"),
    [
        ("MAX_FILE_BYTES", 1000, "larger than"),
        ("MAX_UNPACKED_BYTES", 5000, "unpacks to more than"),
        ("MAX_MEMBERS", 2, "more than 2 members"),
    ],
)
def test_an_archive_past_a_limit(books, run, monkeypatch, limit, value, cause):
    monkeypatch.setattr(files, limit, value)
    pack(books / "big.twbx", workbook("Big") + " " * 2000, copies=3)
    seed = run(books)
    assert reports(seed) == ["Sales", "big.twbx"]
    assert cause in str(seed.problems("big.twbx"))


def test_xml_with_too_many_elements_is_refused_before_it_is_parsed(books, run):
    (books / "big.twb").write_text("<workbook>&" + "<a/>" * 2_000_000)
    assert "2,000,000 elements" in str(run(books).problems("big.twb"))


def test_an_archive_that_cannot_be_unpacked_in_steps(books, run):
    pack(books / "odd.twbx", workbook(), zipfile.ZIP_LZMA)
    assert "Deflate" in str(run(books).problems("odd.twbx"))


def test_a_member_that_understates_its_size_is_not_unpacked(tmp_path):
    path = tmp_path / "a.twbx"
    pack(path, " " * 20_000_000)
    data = bytearray(path.read_bytes())
    struct.pack_into("<I", data, data.rindex(b"PK\x01\x02") + 24, 100)
    path.write_bytes(data)
    tracemalloc.start()
    try:
        with pytest.raises(files.BadFile, match="damaged"):
            files.archive_members(path, ".twb")
        assert tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("sql", "names", "is_open"),
    [
        ("select 1 from s.one x, (select 1 from s.two) y, s.three", "one two three", False),
        ("select 1 from s.one x join s.two y on f(x.a, y.b), s.three", "one two three", False),
        ("select 1 from ((s.one join s.two on 1) join s.three on 1)", "one two three", False),
        ("select [a], b from s.one join [s].[two] on 1 order by c, d", "one two", False),
        ("select extract(day from c), d is distinct from e, f from s.one", "one", False),
        ("select 1 from (with w as (select 1 from s.one) select b, c from w) x", "one", False),
        ("exec s.fill; select 1 from s.one", "one", True),
        ("select 1 from s.one join s.two on 1, {{ other }}", "one two", True),
    ],
)
def test_the_tables_of_sql_that_cannot_be_parsed(sql, names, is_open):
    paths, may_read_others = tables_in(sql)
    assert set(paths) == {("s", each) for each in names.split()}
    assert may_read_others == is_open
