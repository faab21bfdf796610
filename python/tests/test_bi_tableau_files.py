"""How Tableau's files are read, refused and described."""

import io
import zipfile

import pytest

from dbt_impact.bi.tableau import document
from testkit.tableau import ORDERS, dashboard, import_files, reaching, sheet, source, workbook

BOOK = workbook(source(), sheet("A", "amount"), dashboard("Dashboard 1", "A"))


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return data.getvalue()


def reports(found):
    return [each for each in found.assets.values() if each["record"] == "report"]


def test_files_as_they_are_saved(tmp_path):
    files = {
        "Finance/Month end.TWB": b"\xef\xbb\xbf" + BOOK.replace("\n", "\r\n").encode(),
        "Wide.twb": BOOK.replace("utf-8", "utf-16").encode("utf-16"),
        "Wide.twbx": zipped({"Inner.twb": BOOK, "Data/x.hyper": "data"}),
        "Shared.tdsx": zipped({"Shared.tds": f"<datasource>{ORDERS}</datasource>"}),
    }
    found = import_files(tmp_path, files)
    assert sorted((each["folder"], each["file"]) for each in reports(found)) == [
        ("Finance/Month end", "Finance/Month end.TWB"),
        ("Wide", "Wide.twb"),
        ("Wide", "Wide.twbx"),
    ]
    assert reaching(found, "A") == {"amount"}
    assert found.naming("shop.orders.tax") == {"Sales", "Shared"}
    assert {e["line"] for e in found.lines if e["source_column"] == "tax"} == {"3", "5"}


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("Bad.twb", "<!DOCTYPE workbook><workbook/>", "has a DTD"),
        ("Bad.twb", "<!DOCTYPE w [<!ENTITY a 'b'>]><workbook>&a;</workbook>", "has a DTD"),
        ("Bad.twb", "<workbook>" + "<a>" * 300, "more than 200 levels"),
        ("Bad.twb", "<workbook>" + "<a/>" * 500, "more than 400 elements"),
        ("Bad.twb", BOOK[:-30], "damaged at line"),
        ("Bad.twb", "", "damaged at line"),
        ("Bad.twb", "<workbook><worksheets><worksheet/></worksheets></workbook>", "not laid out"),
        ("Bad.tds", "<html/>", "no Tableau data source"),
        ("Bad.twbx", "text", "no zip file"),
        ("Bad.twbx", zipped({"a.txt": ""}), "holds no .twb file"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "archive",
)
def test_a_bad_file_is_blind_and_does_not_stop_the_rest(tmp_path, monkeypatch, name, text, cause):
    monkeypatch.setattr(document, "MAX_ELEMENTS", 400)
    found = import_files(tmp_path, {name: text, "Good.twb": BOOK})
    ((record, detail),) = found.problems(name)
    assert record == "blind"
    assert cause in detail
    assert found.reports("shop.orders.amount") == {"Dashboard 1"}


def test_links_and_no_trace_of_a_connection(tmp_path):
    def location(name, path):
        old = "derived-from='https://old.corp.test/x'"
        return f"<repository-location {old} id='{name}' path='/t/main/{path}'/>"

    boards = dashboard("Own", "A", more=location("Own", "workbooks/Book_1"))
    boards += dashboard("Pasted", "A", more=location("Pasted", "workbooks/Other"))
    book = workbook(source(), sheet("A", "id"), boards, location("Book_1", "workbooks"))
    found = import_files(tmp_path, {"Book.twb": book}, "--url", "https://bi.example.com")
    assert found.asset("Own")["url"] == "https://bi.example.com/t/main/views/Book_1/Own"
    assert found.asset("Pasted")["url"] == "https://bi.example.com/t/main/workbooks/Book_1"
    assert not any(each in found.text for each in ("corp.test", "svc_reader", "hunter2"))


def test_an_id_outlives_a_new_title_and_packaging(tmp_path):
    def book(title):
        board = dashboard(title, "A", more="<simple-id uuid='{0A1B2C3D-0000}'/>")
        return workbook(source(), sheet("A", "id"), board)

    before = import_files(tmp_path / "1", {"Book.twb": book("Old")})
    after = import_files(tmp_path / "2", {"Book.twbx": zipped({"Book.twb": book("New")})})
    assert before.assets.keys() == after.assets.keys()
