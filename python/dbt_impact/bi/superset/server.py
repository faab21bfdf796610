"""Reads the assets of a server through its REST API."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator
from datetime import date
from itertools import count
from typing import Any

from requests import PreparedRequest

from dbt_impact.bi.api import Api
from dbt_impact.bi.files import MALFORMED
from dbt_impact.bi.options import Options
from dbt_impact.bi.superset.assets import Assets, Json, Saved, link
from dbt_impact.bi.superset.parameters import BUILT_IN
from dbt_impact.errors import UserError

_PAGE_SIZE = 100
_LOGIN = "SUPERSET_USERNAME and SUPERSET_PASSWORD"
_TOKEN = "SUPERSET_ACCESS_TOKEN"
_PERMISSIONS = "(keys:!(permissions))"
_OWNERS = "owners.id,owners.first_name,owners.last_name,owners.email"
_CHART = "slice_name,viz_type,params,datasource_id,datasource_type,dashboards.id"
# Left to itself, the server also writes a sample query, for which it may connect to the warehouse.
_DATASET = (
    "id,table_name,sql,catalog,schema,main_dttm_col,always_filter_main_dttm,currency_code_column,"
    "template_params,fetch_values_predicate,created_on,"
    "database.id,database.database_name,database.backend,"
    "columns.column_name,columns.verbose_name,columns.expression,columns.is_dttm,"
    "metrics.metric_name,metrics.verbose_name,metrics.expression,metrics.currency"
)


def read_server(url: str, options: Options) -> Assets:
    try:
        return _Server(url, options).assets()
    except MALFORMED as error:
        raise UserError(
            f"the server does not answer as Superset 6 does ({type(error).__name__}); check the "
            "address, or import an export"
        ) from None


class _Server:
    def __init__(self, url: str, options: Options) -> None:
        self.options = options
        self.token = os.environ.get(_TOKEN, "").strip()
        self.can_log_in = not self.token
        self.api = Api(url, _LOGIN if self.can_log_in else _TOKEN)
        # As a mere header, the token would give way to a `.netrc` entry.
        self.api.session.auth = self._authorize
        if self.can_log_in:
            self._log_in()
        elif not re.fullmatch(r"[!-~]+", self.token):
            raise UserError(f"{_TOKEN} must hold the token alone, without `Bearer`")
        # The server answers 422 to a token that it did not sign.
        elif self._get("chart/_info", _PERMISSIONS, absent=(422,)) is None:
            raise UserError(f"the server did not issue this token; check {_TOKEN}")

    def assets(self) -> Assets:
        hidden = self._limits_of_sight()
        assets = Assets(hidden=hidden, is_whole=not hidden)
        datasets = self._datasets(assets)
        on_dashboard = self._charts(assets, datasets)
        for row in self._each("dashboard", f"dashboard_title,{_OWNERS}"):
            found = self._get(f"dashboard/{row['id']}")["result"]
            body = {
                "position": found["position_json"],
                "metadata": found["json_metadata"],
                "chart_ids": on_dashboard.get(row["id"], []),
            }
            assets.dashboards.append(self._saved("dashboards", row, "dashboard_title", body))
        if self._get("rowlevelsecurity/", "(page_size:1)", absent=(403, 404)) is None:
            assets.hidden.append("the login may not read the rules of row-level security")
        else:
            for rule in self._list("rowlevelsecurity", "id,clause,tables.id"):
                for table in (each["id"] for each in rule["tables"] if each["id"] in datasets):
                    assets.rules.setdefault(datasets[table], []).append(rule["clause"])
        return assets

    def _limits_of_sight(self) -> list[str]:
        """Superset leaves out of a list, with no error, what the caller may not see."""
        me = self._get("me/roles/", absent=(403, 404))
        if (
            not me
            or (os.environ.get("SUPERSET_ADMIN_ROLE") or "Admin") not in me["result"]["roles"]
        ):
            return ["only an admin sees every dashboard and chart"]
        # Where the Public role may read a list, the server can ignore the token for that list.
        for kind in ("dashboard", "chart", "dataset"):
            if "can_write" not in self._get(f"{kind}/_info", _PERMISSIONS)["permissions"]:
                return [f"the server lists {kind}s as it does for the Public role"]
        return []

    def _datasets(self, assets: Assets) -> dict[int, str]:
        """Add the datasets and their databases. Return the uuid of each dataset's id."""
        databases: dict[str, Saved] = {}
        for row in self._each("dataset", f"table_name,{_OWNERS}"):
            body = self._get(f"dataset/{row['id']}", f"(columns:!({_DATASET}))")["result"]
            key = body["database_uuid"] = str(body["database"]["id"])
            if key not in databases:
                databases[key] = self._database(key, body["database"])
            saved = self._saved("datasets", row, "table_name", body)
            if re.match(r"\d{4}-\d\d-\d\d", body.get("created_on") or ""):
                saved.created_on = date.fromisoformat(body["created_on"][:10])
            assets.datasets.append(saved)
        assets.databases += databases.values()
        return {each.number: each.uuid for each in assets.datasets if each.number}

    def _database(self, key: str, database: Json) -> Saved:
        # Only those who may edit a connection see its address. The rest learn its dialect.
        found = self._get(f"database/{key}/connection", absent=(403, 404))
        address = found and found["result"].get("sqlalchemy_uri")
        body = {"sqlalchemy_uri": address or f"{database['backend']}://"}
        return Saved(key, database["database_name"], body)

    def _charts(self, assets: Assets, datasets: dict[int, str]) -> dict[int, list[int]]:
        """Add the charts. Return the ids of those on each dashboard."""
        on_dashboard: dict[int, list[int]] = {}
        for row in self._each("chart", f"{_CHART},{_OWNERS}"):
            body = {"viz_type": row["viz_type"], "params": row["params"]}
            if row["datasource_type"] == "table":
                body["dataset_uuid"] = datasets.get(row["datasource_id"])
            if row["viz_type"] not in BUILT_IN:
                body["query_context"] = self._get(f"chart/{row['id']}")["result"]["query_context"]
            assets.charts.append(self._saved("charts", row, "slice_name", body))
            for dashboard in row["dashboards"]:
                on_dashboard.setdefault(dashboard["id"], []).append(row["id"])
        return on_dashboard

    def _saved(self, kind: str, row: Json, title_key: str, body: Json) -> Saved:
        saved = Saved(row["uuid"], row[title_key] or "", body, row["id"])
        saved.url = link(self.options.url or self.api.url, kind, saved)
        saved.owners = sorted(
            (f"{each['first_name']} {each['last_name']}".strip(), each.get("email") or "")
            for each in row["owners"]
        )
        return saved

    def _each(self, kind: str, columns: str) -> Iterator[Json]:
        rows = self._list(kind, f"id,uuid,{columns}")
        for done, row in enumerate(rows, 1):
            yield row
            self.options.progress(f"{kind}s", done, len(rows))

    def _list(self, kind: str, columns: str) -> list[Json]:
        """Every row. An edit meanwhile shifts the pages, so a list that does not add up fails."""
        rows: dict[int, Json] = {}
        totals = set()
        order = "order_column:changed_on_delta_humanized,order_direction:asc"
        for page in count():
            # The server may cap the size of a page, so a short one need not be the last.
            query = f"(columns:!({columns}),{order},page:{page},page_size:{_PAGE_SIZE})"
            answer = self._get(f"{kind}/", query)
            known = len(rows)
            rows |= {each["id"]: each for each in answer["result"]}
            totals.add(answer["count"])
            if len(rows) >= answer["count"] or len(rows) == known:
                break
        if totals != {len(rows)}:
            raise UserError(f"the server's {kind} list changed while it was read; import again")
        return [rows[each] for each in sorted(rows)]

    def _get(self, path: str, query: str = "", absent: Collection[int] = ()) -> Any:
        """`query` is in Rison, the notation of Superset's API."""
        path, params = f"/api/v1/{path}", {"q": query} if query else {}
        if self.can_log_in:
            answer = self.api.get(path, (401, *absent), **params)
            if answer is not None:
                return answer
            self._log_in()  # A token lasts 15 minutes by default.
        return self.api.get(path, absent, **params)

    def _log_in(self) -> None:
        username, password = map(os.environ.get, ("SUPERSET_USERNAME", "SUPERSET_PASSWORD"))
        if not username or not password:
            raise UserError(f"to read a server, set {_LOGIN}, or {_TOKEN}")
        provider = os.environ.get("SUPERSET_AUTH_PROVIDER", "").strip().lower() or "db"
        if provider not in ("db", "ldap"):
            raise UserError(f"SUPERSET_AUTH_PROVIDER must be db or ldap; otherwise set {_TOKEN}")
        self.token = ""
        login = {"username": username, "password": password, "provider": provider}
        self.token = self.api.post("/api/v1/security/login", login)["access_token"]

    def _authorize(self, request: PreparedRequest) -> PreparedRequest:
        if self.token:
            request.headers["Authorization"] = f"Bearer {self.token}"
        return request
