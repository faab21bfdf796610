"""Writes small Tableau documents, laid out as Tableau saves them."""

from xml.sax.saxutils import escape, quoteattr

from testkit.bi import run_import

USER = "xmlns:user='http://www.tableausoftware.com/xml/user'"


def table(name):
    return f"<relation connection='c' name='{name}' table='[shop].[{name}]' type='table'/>"


def custom_sql(sql, name="q"):
    return f"<relation connection='c' name='{name}' type='text'>{escape(sql)}</relation>"


def equal(left, right):
    sides = f"<expression op='{left}'/><expression op='{right}'/>"
    return f"<expression op='='>{sides}</expression>"


def join(left, right, on):
    return f"<relation join='left' type='join'><clause>{on}</clause>{left}{right}</relation>"


def records(columns):
    """Each is `relation.column`, or `field=relation.column`."""
    found = ""
    for each in columns.split():
        local, _, remote = each.rpartition("=")
        parent, name = remote.split(".")
        kind = "real" if name in ("amount", "tax") else "string"
        found += (
            f"<metadata-record class='column'><remote-name>{name}</remote-name>"
            f"<local-name>[{local or name}]</local-name><parent-name>[{parent}]</parent-name>"
            f"<local-type>{kind}</local-type></metadata-record>\n"
        )
    return f"<metadata-records>{found}</metadata-records>"


def connection(relation, columns, kind="postgres", initial_sql="", more="dbname='dw'"):
    return (
        "<connection class='federated'><named-connections>"
        "<named-connection caption='db.corp.test' name='c'>"
        f"<connection class='{kind}' {more} server='db.corp.test' username='svc_reader' "
        f"password='hunter2' one-time-sql={quoteattr(initial_sql)}/>"
        f"</named-connection></named-connections>{relation}{records(columns)}</connection>"
    )


ORDERS = connection(
    table("orders"),
    "orders.id orders.amount orders.tax orders.region orders.status orders.note",
)


def calc(name, formula, more=""):
    calculation = f"<calculation class='tableau' formula={quoteattr(formula)}/>"
    return f"<column name='[{name}]' {more}>{calculation}</column>"


def source(body=ORDERS, name="ds", caption="Sales"):
    return f"<datasource caption='{caption}' name='{name}'>{body}</datasource>"


def sheet(name, *fields, view="", pane="", sources=("ds",)):
    listed = "".join(f"<datasource name='{each}'/>" for each in sources)
    shelf = " / ".join(each if "[" in each else f"[{sources[0]}].[{each}]" for each in fields)
    return (
        f"<worksheet name='{name}'><table><view><datasources>{listed}</datasources>{view}</view>"
        f"<panes><pane>{pane}</pane></panes><rows>{shelf}</rows><cols/></table></worksheet>"
    )


def dashboard(name, *sheets, more=""):
    zones = "".join(f"<zone name='{each}'/>" for each in sheets)
    layout = f"<zones><zone type-v2='layout-basic'>{zones}</zone></zones>"
    return f"<dashboard name='{name}'>{layout}{more}</dashboard>"


def workbook(sources, sheets, dashboards="", more=""):
    return (
        f"<?xml version='1.0' encoding='utf-8' ?>\n<workbook {USER}>\n"
        f"<datasources>{sources}</datasources>\n<worksheets>{sheets}</worksheets>\n"
        f"<dashboards>{dashboards}</dashboards>\n{more}</workbook>"
    )


def import_files(folder, files, *arguments):
    for name, text in files.items():
        path = folder / "in" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return run_import(folder, "tableau", folder / "in", *arguments)


def import_workbook(folder, *parts, arguments=(), **named):
    return import_files(folder, {"Book.twb": workbook(*parts, **named)}, *arguments)


def reaching(imported, tile, table="orders", among="id amount tax region status note"):
    """The columns of a table that surely reach a tile."""
    return {
        column
        for column in among.split()
        for (_, each), kinds in imported.tiles(f"shop.{table}.{column}").items()
        if each == tile and kinds - {"unknown", "mention"}
    }
