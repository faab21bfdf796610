"""LookML projects as they lie on disk: includes, imports, dashboards and broken files."""

import pytest

from testkit.bi import run_import

VIEW = "view: orders {\n  sql_table_name: shop.orders ;;\n  dimension: a {}\n  dimension: b {}\n}\n"
MODEL = 'include: "/views/**/*.view"\ninclude: "/*.dashboard"\nexplore: orders {}'
BOARD = """
- dashboard: board
  title: Board
  elements:
  - {name: first, explore: orders, fields: [orders.a]}
"""
PROJECT = {"models/shop.model.lkml": MODEL, "views/o.view.lkml": VIEW, "b.dashboard.lookml": BOARD}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return folder


def load(folder, *arguments):
    return run_import(folder, "looker", *arguments, "--dialect", "duckdb")


def unread(seed):
    return {each["name"] for each in seed.assets.values() if each["asset_type"] == "file"}


def refinement(column):
    return f"view: +orders {{ dimension: a {{ sql: ${{TABLE}}.{column} ;; }} }}"


def test_names_links_and_lines(tmp_path):
    seed = load(tmp_path, write(tmp_path / "p", PROJECT), "--url", "https://bi.test/")
    board, explore = seed.asset("Board"), seed.asset("Orders")
    assert board["asset_id"] == "bi.looker.dashboard.shop.board"
    assert (board["url"], board["folder"]) == ("https://bi.test/dashboards/shop::board", "shop")
    assert (explore["url"], explore["asset_type"]) == (
        "https://bi.test/explore/shop/orders",
        "explore",
    )
    assert seed.asset("orders")["file"] == "views/o.view.lkml"
    assert {e["line"] for e in seed.lines if e["source_column"] == "b" and e["line"]} == {"4"}


def test_files_from_windows_in_a_parent_folder(tmp_path):
    files = {
        f"my [old] work/{name.replace('lkml', 'LKML')}": "\ufeff" + text.replace("\n", "\r\n")
        for name, text in PROJECT.items()
    }
    seed = load(tmp_path, write(tmp_path / "p", files))
    assert seed.reports("shop.orders.a") == {"Board", "Orders"}
    assert seed.reports("shop.orders.b") == {"Orders"}
    assert not unread(seed)


def test_includes_decide_the_view_and_the_order_of_refinements(tmp_path):
    def model(label, *includes):
        lines = [f'include: "{each}"' for each in includes]
        return "\n".join([*lines, f'explore: orders {{ label: "{label}" }}'])

    files = {
        "one.model.lkml": model("One", "o.view", "x.lkml", "y.lkml"),
        "two.model.lkml": model("Two", "o.view.lkml", "y.lkml", "x.lkml"),
        "eu/three.model.lkml": model("Three", "*.view"),
        "both.model.lkml": model("Both", "/**/o.view"),
        "o.view.lkml": VIEW,
        "eu/o.view.lkml": VIEW.replace("shop.", "eu."),
        **{f"{each}.lkml": refinement(each) for each in "xyz"},
    }
    seed = load(tmp_path, write(tmp_path / "p", files))
    assert seed.reports("shop.orders.y") == {"One"}
    assert seed.reports("shop.orders.x") == {"Two"}
    assert seed.reports("eu.orders.a") == {"Three"}
    assert seed.reports("shop.orders.z") == seed.reports("shop.orders.a") == set()
    assert ("blind", "the view orders is defined more than once in the included files") in (
        seed.problems("Both")
    )


def test_an_imported_project_and_its_constants(tmp_path):
    hub = {
        "manifest.lkml": 'project_name: "hub" constant: schema { value: "demo" }',
        "o.view.lkml": VIEW.replace("shop.", "@{schema}."),
        "o.explore.lkml": 'include: "/o.view" explore: orders {}',
    }
    spoke = {
        "manifest.lkml": """local_dependency: {
            project: "hub"  override_constant: schema { value: "shop" } }""",
        "shop.model.lkml": 'include: "//hub/*.explore"\n' + refinement("c"),
    }
    folders = write(tmp_path / "spoke", spoke), write(tmp_path / "hub-main", hub)
    seed = load(tmp_path, *folders)
    assert seed.reports("shop.orders.b") == seed.reports("shop.orders.c") == {"Orders"}
    assert seed.reports("demo.orders.b") == seed.reports("shop.orders.a") == set()
    assert unread(load(tmp_path, folders[0])) == {"//hub"}


def test_a_part_of_a_project_says_what_is_missing(tmp_path):
    folder = write(tmp_path / "p", PROJECT)
    assert unread(load(tmp_path, folder / "models")) == {"views/**/*.view"}


def test_dashboards_that_extend_others(tmp_path):
    boards = """
- dashboard: base
  extension: required
  filters:
  - {name: Pick, type: field_filter, explore: orders, field: orders.b}
  elements:
  - name: first
    explore: orders
    fields: [g]
    dynamic_fields: [{dimension: g, args: [orders.a, [!ruby/hash:Some::Hash {label: x}]]}]
- dashboard: plain
  extends: base
- dashboard: wired
  extends: [base]
  elements:
  - {name: first, title: Renamed, listen: {Pick: orders.a}}
- dashboard: orphan
  extends: gone
"""
    seed = load(tmp_path, write(tmp_path / "p", PROJECT | {"b.dashboard.lookml": boards}))
    explore = ("Orders", "Orders")
    assert set(seed.tiles("shop.orders.a")) == {explore, ("Plain", "first"), ("Wired", "Renamed")}
    assert set(seed.tiles("shop.orders.b")) == {explore, ("Wired", "Pick (filter)")}
    assert {record for record, _ in seed.problems("Orphan")} == {"blind"}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("views/bad.view.lkml", "view: secret { ; }"),
        ("views/bad.view.lkml", "view: secret { sql_table_name: secret"),
        ("views/bad.view.lkml", 'view: secret { label: "secret'),
        ("views/bad.view.lkml", "view: secret {} } view: more {}"),
        ("views/bad.view.lkml", "view: secret { label: a label: b }"),
        ("views/bad.view.lkml", "view: secret {}\0"),
        ("bad.dashboard.lookml", "- dashboard: [secret"),
        ("bad.dashboard.lookml", "- view: secret"),
        ("bad.dashboard.lookml", "- {dashboard: bad, elements: [secret]}"),
    ],
)
def test_a_bad_file_does_not_stop_the_rest(tmp_path, name, text):
    seed = load(tmp_path, write(tmp_path / "p", PROJECT | {name: text}))
    assert unread(seed) == {name}
    assert "Board" in seed.reports("shop.orders.a")
    assert "secret" not in seed.text
