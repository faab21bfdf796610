"""Sends an incident's messages, by routes that the environment gives as Apprise URLs."""

from __future__ import annotations

import logging
import re
import unicodedata
from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import quote

from dbt_impact.errors import UserError, missing_extra

TEAM = "DBT_IMPACT_NOTIFY_TEAM"
PEOPLE = "DBT_IMPACT_NOTIFY_PEOPLE"

_ADDRESS = re.compile(r"[\w.+'-]+@[\w.-]+")
# @channel, Slack's <!here> and <@U1>, Teams's <at>, and a link under other words.
_ACTIVE = re.compile(r"(?i)(?<![\w/])@(?=\S)|@(?=(?:everyone|here|channel|all)\b)|<(?=\S)|\](?=\()")


class Route(NamedTuple):
    #: The environment variable. Only this is ever shown, since the URL holds secrets.
    variable: str
    url: str


def own_variable(name: str) -> str:
    """DBT_IMPACT_NOTIFY_TO_ZOE_O_NEIL for Zoë O'Neil."""
    letters = (
        each for each in unicodedata.normalize("NFKD", name) if not unicodedata.combining(each)
    )
    return "DBT_IMPACT_NOTIFY_TO_" + re.sub(r"\W+", "_", "".join(letters).upper()).strip("_")


def route_of(message: Mapping[str, Any], environment: Mapping[str, str]) -> Route | None:
    variable = own_variable(message["recipient"]) if message["recipient"] else TEAM
    if url := environment.get(variable, "").strip():
        return Route(variable, url)
    url = environment.get(PEOPLE, "").strip()
    if url and "{email}" not in url:
        raise UserError(f"{PEOPLE} has no {{email}}, so all would go to one place; put that in it")
    if url and _ADDRESS.fullmatch(message["email"] or ""):
        return Route(PEOPLE, url.replace("{email}", quote(message["email"], safe="@")))
    return None


def inert(text: str) -> str:
    """A space of no width keeps chat from acting on what people wrote."""
    return _ACTIVE.sub("\\g<0>\u200b", text)


def sender_for(route: Route) -> Any:
    """What sends by the route, or None if its URL cannot be read."""
    try:
        import apprise
    except ModuleNotFoundError as error:
        raise missing_extra(error, "notify") from None
    # Its log would show parts of the URL.
    logging.getLogger("apprise").disabled = True
    sender = apprise.Apprise()
    return sender if sender.add([route.url]) and len(sender) == 1 else None


def send(sender: Any, message: Mapping[str, Any]) -> bool:
    kind = "success" if message["kind"] == "all_clear" else "warning"
    title, body = inert(message["title"]), inert(message["body"])
    return bool(sender.notify(title=title, body=body, notify_type=kind, body_format="text"))
