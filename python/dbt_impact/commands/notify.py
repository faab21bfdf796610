"""Tell each owner and follower their part of each incident, and the team the whole."""

from __future__ import annotations

import json
import os
import sys
import textwrap
from argparse import ArgumentParser, Namespace
from importlib.util import find_spec
from typing import Any

from dbt_impact.commands import ask
from dbt_impact.doors import messages
from dbt_impact.doors.registry import Registry

Message = dict[str, Any]

_KINDS = {"opened": "the first note", "changed": "an update", "all_clear": "the all-clear"}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="show the messages, and send none")
    ask.add_place_options(parser)


def run(args: Namespace) -> int:
    registry = Registry(ask.place_of(args))
    unsent = json.loads(registry.run("unsent_messages"))["messages"]
    routes = [messages.route_of(each, os.environ) for each in unsent]
    if args.dry_run:
        for message, route in zip(unsent, routes, strict=True):
            print(
                f"To {_name(message)}, " + (f"by {route.variable}:" if route else "with NO ROUTE:")
            )
            print(textwrap.indent(f"{message['title']}\n{message['body']}", "  "), end="\n\n")
    _report_unrouted([each for each, route in zip(unsent, routes, strict=True) if not route])
    routed = [(each, route) for each, route in zip(unsent, routes, strict=True) if route]
    # A dry run does without the library.
    can_check = not args.dry_run or find_spec("apprise")
    senders = [messages.sender_for(route) for _, route in routed if can_check]
    pairs = zip(routed, senders, strict=False)
    unread = sorted({route.variable for (_, route), sender in pairs if sender is None})
    for variable in unread:
        print(f"error: {variable} is not one URL that Apprise knows", file=sys.stderr)
    if args.dry_run or not routed:
        print(f"Nothing was sent. {len(unsent)} waiting." if unsent else "Nothing to send.")
        return 1 if unread else 0

    # If this cannot be recorded, every run would send it all again.
    _record(registry, [each | {"outcome": "sending"} for each, _ in routed])
    done: list[Message] = []
    try:
        for (message, route), sender in zip(routed, senders, strict=True):
            is_sent = sender is not None and messages.send(sender, message)
            done.append(message | {"outcome": "sent" if is_sent else "failed"})
            what = f"{_KINDS[message['kind']]} of {message['incident_id']} to {_name(message)}"
            if is_sent:
                print(f"Sent {what}", flush=True)
            else:
                print(f"error: {route.variable} did not take {what}", file=sys.stderr)
    finally:
        _record(registry, done)
    if failed := sum(each["outcome"] == "failed" for each in done):
        print(f"{failed} of {len(done)} failed. The next run tries them again.", file=sys.stderr)
    return 1 if failed else 0


def _record(registry: Registry, done: list[Message]) -> None:
    if done:
        registry.run("record_messages", messages=[each | {"body": None} for each in done])


def _name(message: Message) -> str:
    return " ".join((message["recipient"] or "the team").split())


def _report_unrouted(unrouted: list[Message]) -> None:
    for name, message in {_name(each): each for each in unrouted}.items():
        variables = [messages.own_variable(name) if message["recipient"] else messages.TEAM]
        variables += [messages.PEOPLE] if message["email"] else []
        print(f"warning: no route to {name}; set {' or '.join(variables)}", file=sys.stderr)
