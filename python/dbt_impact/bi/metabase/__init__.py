"""Reads a Metabase server through its API. docs/bi/metabase.md describes what is followed."""

from __future__ import annotations

from dbt_impact.bi.content import Content
from dbt_impact.bi.files import MALFORMED
from dbt_impact.bi.metabase.cards import Cards
from dbt_impact.bi.metabase.catalog import Catalog
from dbt_impact.bi.metabase.labels import Labels
from dbt_impact.bi.metabase.reports import Reports
from dbt_impact.bi.metabase.sandboxes import row_security
from dbt_impact.bi.metabase.server import Server
from dbt_impact.bi.options import Options
from dbt_impact.bi.uses import blind
from dbt_impact.errors import UserError


def read(sources: list[str], options: Options, content: Content) -> None:
    if len(sources) != 1 or not sources[0].lower().startswith(("http://", "https://")):
        raise UserError("give the address of one Metabase server, such as https://bi.example.com")
    try:
        _read(Server(sources[0]), options, content)
    except MALFORMED as error:
        raise UserError(
            f"the server does not answer as Metabase does ({type(error).__name__}); "
            "check the address"
        ) from None


def _read(server: Server, options: Options, content: Content) -> None:
    labels, catalog = Labels(server), Catalog(server, options)
    # A sandbox's own question reads the table without the sandbox.
    security = row_security(Cards(catalog, labels, content, {}))
    cards = Cards(catalog, labels, content, security)
    reports = Reports(cards, labels, content)

    dashboard_ids = server.dashboard_ids(options.progress)
    for done, dashboard_id in enumerate(dashboard_ids, 1):
        reports.add_dashboard(server.api.get(f"/api/dashboard/{dashboard_id}"))
        options.progress("dashboards", done, len(dashboard_ids))
    for document in server.documents():
        reports.add_document(document)
    for done, card in enumerate(server.live_cards, 1):
        reports.add_card(card)
        options.progress("questions and models", done, len(server.live_cards))

    # Metabase leaves out what a user may not see, with no sign that anything is missing.
    if not server.is_admin and (content.reports or content.datasets):
        name = "Collections that the import cannot see"
        cause = "the import had no admin rights; use an API key of the Administrators group"
        content.report("collection", "hidden", name).add(name, "", blind(cause))
