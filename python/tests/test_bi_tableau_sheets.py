"""What Tableau's fields, worksheets and dashboards use."""

import pytest

from testkit.tableau import (
    ORDERS,
    calc,
    connection,
    dashboard,
    import_workbook,
    reaching,
    sheet,
    source,
    table,
)

TARGETS = source(
    connection(table("targets"), "targets.area targets.goal targets.status targets.memo"),
    "goals",
    "Goals",
)
OF_TARGETS = {"table": "targets", "among": "area goal status memo"}


def test_a_field_is_named_by_its_caption_and_an_unused_one_is_a_mention(tmp_path):
    columns = connection(table("orders"), "Total=orders.amount orders.tax orders.note")
    captions = "<column name='[Total]' caption='note'/>"
    found = import_workbook(
        tmp_path, source(columns + captions), sheet("A", "sum:Total:qk"), dashboard("Board", "A")
    )
    assert found.tiles("shop.orders.amount") == {("Board", "A"): {"transform"}}
    assert found.tiles("shop.orders.note") == {}
    assert found.naming("shop.orders.note") == {"Sales"}
    assert {e["detail"] for e in found.lines if e["target_column"] == "A"} == {"", "note"}


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("[Net] * 2", {"amount", "tax"}),
        ("{ FIXED [region] : SUM([amount]) }", {"region", "amount"}),
        ("SUM(amount) // [tax]\n + LEN('[note]') /* [id] */", {"amount"}),
        ("IF [status] = 'it''s' THEN [ds].[tax] END", {"status", "tax"}),
        ("REPLACE([note], '\\', '/') + [region]", {"note", "region"}),
        ('"a\\"" + [region] + "b"', {"region"}),
        ("[amount] * [Parameters].[Rate]", {"amount"}),
        ('RAWSQL_REAL("%1 - orders.tax", [amount])', {"amount", "tax"}),
        ("[odd]]name]", {"id"}),
        ("[Loop]", {"note"}),
    ],
)
def test_formulas(tmp_path, formula, expected):
    fields = calc("Net", "[amount] - [tax]") + calc("odd]]name", "[id]")
    fields += calc("Loop", "[X] + [note]" if "Loop" in formula else "1") + calc("X", formula)
    found = import_workbook(tmp_path, source(ORDERS + fields), sheet("A", "usr:X:qk"))
    assert reaching(found, "A") == expected
    assert not found.problems("A")


def test_groups_bins_and_sets(tmp_path):
    fields = """
        <column name='[Zone]'><calculation class='categorical-bin' column='[region]'>
          <bin value='"x"'><value>[note]</value></bin></calculation></column>
        <column name='[Band]'><calculation class='bin' formula='[tax]' size='5'/></column>
        <group name='[Top]'><groupfilter function='order' expression='SUM([amount])'>
          <groupfilter function='member' level='[none:id:nk]' member='"[note]"'/>
        </groupfilter></group>"""
    sheets = sheet("A", "Zone") + sheet("B", "none:Band:ok") + sheet("C", "io:Top:nk")
    found = import_workbook(tmp_path, source(ORDERS + fields), sheets)
    assert [reaching(found, each) for each in "ABC"] == [{"region"}, {"tax"}, {"amount", "id"}]


@pytest.mark.parametrize(
    "field",
    [calc("X", "[gone]"), "<column name='[X]'><calculation class='novel'/></column>", ""],
)
def test_a_field_that_is_not_understood_is_unknown_for_its_sheet_only(tmp_path, field):
    found = import_workbook(tmp_path, source(ORDERS + field), sheet("A", "X") + sheet("B", "id"))
    assert found.tiles("shop.orders.tax") == {("A", "A"): {"unknown"}}
    assert {record for record, _ in found.problems("A")} == {"problem"}


@pytest.mark.parametrize(
    ("view", "pane", "kind"),
    [
        ("<filter column='[ds].[none:tax:qk]' context='true'/>", "", "inspect"),
        (
            "<filter column='[ds].[id]'><groupfilter expression='SUM([tax]) > 1'/></filter>",
            "",
            "inspect",
        ),
        ("<computed-sort column='[ds].[id]' using='[ds].[sum:tax:qk]'/>", "", "inspect"),
        ("", "<reference-line value-column='[ds].[avg:tax:qk]'/>", "transform"),
        ("", "<encodings><color column='[ds].[pcto:sum:tax:qk:2]'/></encodings>", "transform"),
        ("", "<formatted-text><run>[ &lt;[ds].[tax]> [ds].[x]</run></formatted-text>", "transform"),
        ("", "<novel-feature anything='[ds].[tax]'/>", "transform"),
        (
            "<datasource-dependencies datasource='ds'><column name='[tax]'/>"
            "</datasource-dependencies>",
            "",
            "transform",
        ),
    ],
)
def test_the_places_where_a_sheet_uses_a_field(tmp_path, view, pane, kind):
    leftover = "<style><format field='[ds].[note]'/></style>"
    found = import_workbook(tmp_path, source(), sheet("A", "id", view=view, pane=pane + leftover))
    assert found.tiles("shop.orders.tax") == {("A", "A"): {kind}}
    assert reaching(found, "A") == {"id", "tax"}
    assert not found.problems("A")


@pytest.mark.parametrize(
    "caption", ["caption='[VAT] * 1234' user:unnamed='A'", "caption='ABS([VAT] * 1234)'"]
)
def test_a_calculation_typed_into_a_shelf_keeps_its_formula_out_of_the_seed(tmp_path, caption):
    typed = calc("C1", "ABS([tax] * 1234)", caption)
    view = f"<datasource-dependencies datasource='ds'>{typed}</datasource-dependencies>"
    found = import_workbook(tmp_path, source(), sheet("A", "sum:C1:qk", view=view))
    assert reaching(found, "A") == {"tax"}
    assert "1234" not in found.text


def test_measure_values(tmp_path):
    listed = """<filter column='[ds].[:Measure Names]'>
        <groupfilter function='member' level='[:Measure Names]' member='"[ds].[sum:tax:qk]"'/>
        </filter><manual-sort column='[ds].[:Measure Names]'>
        <dictionary><bucket>"[ds].[sum:amount:qk]"</bucket></dictionary></manual-sort>"""
    sheets = sheet("Some", "Multiple Values", view=listed) + sheet("All", "Multiple Values")
    tooltip = "<formatted-text><run>&lt;[ds].[Multiple Values]></run></formatted-text>"
    sheets += sheet("Tip", "sum:tax:qk", pane=tooltip)
    found = import_workbook(tmp_path, source(), sheets)
    assert found.tiles("shop.orders.tax")["Some", "Some"] == {"transform"}
    assert reaching(found, "Some") == reaching(found, "Tip") == {"tax"}
    assert reaching(found, "All") == {"tax", "amount"}


def test_a_shared_filter_counts_for_the_sheets_of_its_data_source(tmp_path):
    shared = "<shared-views><shared-view name='ds'><filter column='[ds].[none:status:nk]'/>"
    sheets = sheet("A", "id") + sheet("B", "goal", sources=["goals"])
    found = import_workbook(
        tmp_path, source() + TARGETS, sheets, more=shared + "</shared-view></shared-views>"
    )
    assert found.tiles("shop.orders.status") == {("A", "A"): {"inspect"}}


def test_hierarchies_and_default_sorts(tmp_path):
    more = """<drill-paths><drill-path name='Place'>
        <field>[status]</field><field>[region]</field><field>[id]</field></drill-path></drill-paths>
        <default-sorts><sort column='[none:region:nk]' using='[sum:tax:qk]'/></default-sorts>"""
    found = import_workbook(tmp_path, source(ORDERS + more), sheet("A", "none:region:nk"))
    assert reaching(found, "A") == {"region", "id", "tax"}
    assert found.tiles("shop.orders.id") == {("A", "A"): {"read"}}


def test_a_blend_joins_on_the_linked_dimensions_in_use(tmp_path):
    links = """<datasource-relationships><datasource-relationship source='ds' target='goals'>
        <column-mapping><map key='[ds].[none:region:nk]' value='[goals].[none:area:nk]'/>
        <map key='[ds].[none:note:nk]' value='[goals].[none:memo:nk]'/></column-mapping>
        </datasource-relationship></datasource-relationships>"""
    blend = sheet("A", "region", "status", "[goals].[sum:goal:qk]", sources=["ds", "goals"])
    found = import_workbook(tmp_path, source() + TARGETS, blend + sheet("B", "region"), more=links)
    assert reaching(found, "A", **OF_TARGETS) == {"goal", "area", "status"}
    assert reaching(found, "A") == {"region", "status"}
    assert reaching(found, "B", **OF_TARGETS) == set()


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        ("", {"amount", "region", "status"}),
        (
            "<link expression='tsl:Board?%5Bds%5D.%5Bnote%5D~s0=&lt;[region]~na>'/>",
            {"amount", "region", "note"},
        ),
    ],
)
def test_a_filter_action_counts_for_its_targets(tmp_path, link, expected):
    action = f"""<actions><action><source type='sheet' dashboard='Board' worksheet='Map'/>{link}
        <command command='tsc:tsl-filter'><param name='exclude' value='Map,Other'/>
        <param name='target' value='Board'/></command></action></actions>"""
    sheets = sheet("Map", "none:region:nk", "none:status:nk", "sum:tax:qk")
    sheets += sheet("Total", "sum:amount:qk") + sheet("Other", "id")
    board = dashboard("Board", "Map", "Total", "Other")
    found = import_workbook(tmp_path, source(), sheets, board, action)
    assert reaching(found, "Total") == expected
    assert reaching(found, "Other") == {"id"}


def test_a_url_action_counts_for_its_source(tmp_path):
    action = """<actions><action><source type='sheet' worksheet='A'/>
        <link expression='https://crm.test/&lt;ATTR([note])>'/></action>
        <action><source type='datasource' datasource='ds'/>
        <link expression='https://crm.test/&lt;[note]>'/></action></actions>"""
    found = import_workbook(tmp_path, source(), sheet("A", "id") + sheet("B", "id"), more=action)
    assert found.reports("shop.orders.note") == {"A"}


def test_a_parameter_that_a_field_sets(tmp_path):
    parameters = source(
        calc("P", "1", "default-value-field='[goals].[goal]'") + calc("Q", "1"), "Parameters"
    )
    action = """<actions><edit-parameter-action><params>
        <param name='source-field' value='[goals].[none:area:nk]'/>
        <param name='target-parameter' value='[Parameters].[Q]'/>
        </params></edit-parameter-action></actions>"""
    fields = calc("X", "[Parameters].[P]") + calc("Y", "[Parameters].[Q]")
    sources = parameters + source(ORDERS + fields) + TARGETS
    found = import_workbook(tmp_path, sources, sheet("A", "X") + sheet("B", "Y"), more=action)
    assert [reaching(found, each, **OF_TARGETS) for each in "AB"] == [{"goal"}, {"area"}]


def test_what_becomes_a_report(tmp_path):
    tooltip = '<formatted-text><run>&lt;Sheet name="Tip" maxwidth="3"></run></formatted-text>'
    sheets = sheet("A", "id", pane=tooltip) + sheet("Tip", "tax") + sheet("Loose", "region")
    sheets += sheet("Hidden", "note") + sheet("Told", "status")
    story = """<dashboard name='Tale' type='storyboard'><zones><zone type-v2='flipboard'>
        <story-point captured-sheet='Board'/><story-point captured-sheet='Told'/>
        <story-point captured-sheet=''/></zone></zones></dashboard>"""
    windows = "<windows><window name='Tip' hidden='true'/><window name='Hidden' hidden='true'/>"
    boards = dashboard("Board", "A") + dashboard("Empty") + story
    found = import_workbook(tmp_path, source(), sheets, boards, windows + "</windows>")
    assert {each["name"]: each["asset_type"] for each in found.assets.values()} == {
        "Board": "dashboard",
        "Empty": "dashboard",
        "Tale": "story",
        "Loose": "worksheet",
        "Sales": "data source",
    }
    assert set(found.tiles("shop.orders.tax")) == {("Board", "A"), ("Tale", "A")}
    assert set(found.tiles("shop.orders.status")) == {("Tale", "Told")}
    assert found.reports("shop.orders.note") == set()
    assert not found.problems("Tale")


def test_a_field_that_shows_and_hides_a_zone(tmp_path):
    graph = """<datagraph><single-value-field-node fieldname='[ds].[status]'/>
        <dashboard-zone-visibility-node dashboard-identifier='{B1}'/></datagraph>"""
    boards = "".join(dashboard(e, "A", more=f"<simple-id uuid='{{{e}}}'/>") for e in ("B1", "B2"))
    found = import_workbook(tmp_path, source(), sheet("A", "id"), boards, graph)
    assert found.tiles("shop.orders.status") == {("B1", "Controls"): {"inspect"}}


def test_an_extension_with_full_access_may_read_any_field(tmp_path):
    boards = dashboard("With", "A", more="<zone><add-in/></zone>") + dashboard("Without", "A")
    manifest = "<referenced-extensions><permission>full data</permission></referenced-extensions>"
    found = import_workbook(tmp_path, source(), sheet("A", "id"), boards, manifest)
    assert found.tiles("shop.orders.tax") == {("With", "Controls"): {"unknown"}}


def test_a_missing_sheet_or_data_source_is_blind(tmp_path):
    sheets = sheet("A", "id", sources=["lost"])
    found = import_workbook(tmp_path, source(), sheets, dashboard("Board", "Lost"))
    assert found.problems("A") == {("blind", "it uses a data source that its file lacks")}
    assert found.problems("Board") == {("blind", "it shows a sheet that its file lacks")}
