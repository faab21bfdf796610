"""An incident that hits 150 dashboards of 20 owners, to the all-clear. The tests run in order."""

import json
import re

import pytest
from apprise.plugins.slack import NotifySlack

from dbt_impact.cli import main
from dbt_impact.doors.messages import inert, own_variable
from harness.inboxes import chat_server, mail_server

OWNERS = [f"Owner Number {number:02}" for number in range(20)]
AUDIENCES = ["internal"] * 13 + ["executive", "customer"]
BOARDS = {
    f"Weekly trading overview {n:03}": (OWNERS[n % 20], AUDIENCES[n % 15]) for n in range(150)
}
REASON = "<!channel> @here the feed sent zeroes " + "again and " * 40
SLACK = "/T0AAAAAAA/B0BBBBBBB/hunter2hunter2hunter2hunt"


def address(owner):
    """The first owner has a route of their own, and the second none at all."""
    return "" if owner in OWNERS[:2] else f"n{owner[-2:]}@shop.example"


@pytest.fixture(scope="module")
def shop(new_project, tmp_path_factory):
    assets = ["name,asset_type,owner,owner_email,audience,url,notify"]
    assets += [
        f"{name},dashboard,{owner},{address(owner)},{audience},https://bi.example/{name[-3:]},"
        for name, (owner, audience) in BOARDS.items()
    ]
    assets += ["payout,job,Owner Number 00,,payment,,Fay Follower <fay@shop.example>"]
    edges = ["source_asset,source_column,target_asset"]
    edges += [f"orders,amount,{name}" for name in [*BOARDS, "payout"]]
    project = new_project().without_extras()
    project.write(
        {
            "models/orders.sql": "select 1 as amount",
            "seeds/assets.csv": "\n".join(assets),
            "seeds/edges.csv": "\n".join(edges),
        }
    )
    project.configure(vars={"impact_assets_input": "assets", "impact_edges_input": "edges"}).build()
    typed = {"table": "orders", "column": "amount", "since": "2h", "reason": REASON, "open": True}
    project.opened = project.ask("impact_incident", **typed)
    project.id = project.opened["incident_id"]
    with chat_server() as chat, mail_server() as mail, pytest.MonkeyPatch.context() as patch:
        project.chat, project.mail = chat, mail
        patch.setattr(NotifySlack, "webhook_url", f"http://127.0.0.1:{chat.port}")
        for name, value in {
            "XDG_CACHE_HOME": str(tmp_path_factory.mktemp("cache")),
            "DBT_IMPACT_NOTIFY_TEAM": f"slack:/{SLACK}",
            own_variable(OWNERS[0]): f"json://127.0.0.1:{chat.port}/first",
            "DBT_IMPACT_NOTIFY_PEOPLE": f"mailto://127.0.0.1:{mail.port}"
            "?from=impact@shop.example&to={email}",
        }.items():
            patch.setenv(name, value)
        yield project


@pytest.fixture
def notify(shop, capfd):
    def run(*options):
        for server in (shop.chat, shop.mail):
            server.received.clear()
        capfd.readouterr()
        status = main(["notify", "--project-dir", str(shop.root), *options])
        return status, *capfd.readouterr()

    return run


def mailed(shop):
    return sorted(recipient for recipient, _, _ in shop.mail.received)


EVERYONE = sorted(["fay@shop.example", *filter(None, map(address, OWNERS))])


def test_the_note_is_short_leads_with_what_matters_and_counts_the_rest(shop):
    note = shop.opened["note"]
    named = re.findall(r"\((payment|customer|executive|internal)\)", note.splitlines()[1])
    counted = re.findall(r"(\d+) (customer|executive|internal)", note.splitlines()[1])

    assert len(note) < 700
    assert len(note.splitlines()) == 5
    assert note.splitlines()[1].startswith("151 affected: payout (payment)")
    assert len(named) + sum(int(count) for count, _ in counted) == 151
    assert ("130", "internal") in counted
    assert len(shop.text("impact_incident", incident_id=shop.id).splitlines()) < 100


def test_a_dry_run_shows_the_messages_and_sends_none(shop, notify):
    status, printed, _ = notify("--dry-run")

    assert (status, printed.count("Data incident: orders.amount")) == (0, 22)
    assert shop.chat.received + shop.mail.received == []
    assert shop.rows("impact_sent_messages") == []


def test_each_person_gets_their_part_and_a_failed_message_is_tried_again(shop, notify):
    shop.chat.down = {SLACK}
    status, printed, errors = notify()

    assert (status, mailed(shop)) == (1, EVERYONE)
    for recipient, _, text in shop.mail.received:
        owners = {BOARDS[name][0] for name in BOARDS if name in " ".join(text.split())}
        assert {address(each) for each in owners} == {recipient} - {"fay@shop.example"}
    assert [path for path, _ in shop.chat.received] == ["/first"]
    assert f"no route to {OWNERS[1]}; set DBT_IMPACT_NOTIFY_TO_OWNER_NUMBER_01" in errors
    assert "DBT_IMPACT_NOTIFY_TEAM did not take" in errors
    assert "hunter2" not in printed + errors + str(shop.rows("impact_sent_messages"))

    shop.chat.down = set()
    assert notify()[0] == 0
    [(path, body)] = shop.chat.received
    assert (path, mailed(shop)) == (SLACK, [])
    assert "151 affected" in json.dumps(body)
    assert not re.search("<!channel|@here", json.dumps(body, ensure_ascii=False))


def test_a_second_run_sends_nothing(shop, notify):
    assert notify()[0] == 0
    assert shop.chat.received + shop.mail.received == []


def test_a_change_goes_only_to_those_whom_it_concerns(shop, notify):
    shop.ask("impact_resolve", incident_id=shop.id, asset="Weekly trading overview 002")

    notify()

    assert mailed(shop) == [address(OWNERS[2])]
    assert shop.mail.received[0][1].startswith("Update: orders.amount")
    assert [path for path, _ in shop.chat.received] == [SLACK]


def test_everyone_hears_of_the_fix(shop, notify):
    shop.ask("impact_incident", incident_id=shop.id, fixed_at="1m")

    notify()

    assert mailed(shop) == EVERYONE
    assert "and is fixed" in shop.mail.received[0][2]


def test_the_all_clear_goes_out_once(shop, notify):
    shop.ask("impact_resolve", incident_id=shop.id, remark="The feed is whole again")

    notify()
    assert mailed(shop) == EVERYONE
    for _, subject, text in shop.mail.received:
        assert subject.startswith("All clear")
        assert "The feed is whole again" in text
    assert len(shop.chat.received) == 2

    notify()
    assert shop.chat.received + shop.mail.received == []
    timeline = shop.ask("impact_incident", incident_id=shop.id)["timeline"]
    assert timeline[-1]["detail"].startswith("Sent the all-clear to ")


def test_a_route_that_cannot_be_read_stops_only_its_own_messages(shop, notify, monkeypatch):
    shop.ask("impact_incident", table="orders", since="1h", reason="Late", open=True)
    monkeypatch.setenv("DBT_IMPACT_NOTIFY_TEAM", "pigeon://hunter2")

    assert notify("--dry-run")[0] == 1
    status, _, errors = notify()

    assert (status, mailed(shop)) == (1, EVERYONE)
    assert "DBT_IMPACT_NOTIFY_TEAM is not one URL" in errors
    assert "hunter2" not in errors


@pytest.mark.parametrize(
    "text", ["@channel", "x@everyone", "<!here>", "<@U123>", "<at>Ana</at>", "(@ana)", "[a](b)"]
)
def test_what_chat_would_act_on_is_broken_up(text):
    assert not re.search(r"@\w|<[!@a]|\]\(", inert(text))


def test_addresses_and_links_stay_whole():
    text = "bo@shop.example, https://bi.example/@team/1 and 1 < 2"

    assert inert(text) == text
