"""Reads Superset's dashboards, charts and datasets from an export or from a server."""

from __future__ import annotations

from dbt_impact.bi.content import Content
from dbt_impact.bi.options import Options
from dbt_impact.bi.superset.charts import Charts
from dbt_impact.bi.superset.dashboards import add_reports
from dbt_impact.bi.superset.datasets import Datasets
from dbt_impact.bi.superset.export import read_exports
from dbt_impact.bi.uses import blind
from dbt_impact.errors import UserError


def read(sources: list[str], options: Options, content: Content) -> None:
    if not any(each.lower().startswith(("http://", "https://")) for each in sources):
        assets = read_exports(sources, options, content)
        if assets.datasets:
            content.limits.append(
                "an export holds no row-level security rules, so if the server has any, "
                "import from its URL"
            )
    elif len(sources) == 1:
        # Only a server needs the library `requests`.
        from dbt_impact.bi.superset.server import read_server

        assets = read_server(sources[0], options)
    else:
        raise UserError("give either exports, or the URL of one server")

    datasets = Datasets(assets, options, content)
    add_reports(assets, datasets, Charts(assets, datasets, content), content)
    for cause in assets.hidden:
        title = "What the import's login cannot see"
        content.report("gap", "login", title).add(title, "", blind(cause))
