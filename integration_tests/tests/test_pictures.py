"""What the diagram and the page hold. How they render is tested in integration_tests/browser."""

import json
import re
from collections import Counter
from html.parser import HTMLParser

import pytest

from harness import tangle


@pytest.fixture(scope="module")
def project(new_project):
    return tangle.build(new_project())


class Diagram:
    def __init__(self, project, operation, **arguments):
        self.source = project.text(operation, format="mermaid", **arguments)
        labels = re.findall(r'^ +(\w+)[^\w\s"]+"(.*)"\W+$', self.source, re.MULTILINE)
        boxes = {key: label.split("<br>") for key, label in labels}
        self.caption = " ".join(boxes.pop("caption"))
        self.boxes = {lines[0]: lines[1:] for lines in boxes.values()}
        self.links = {
            (boxes[start][0], kinds, boxes[end][0])
            for start, kinds, end in re.findall(r'(\w+) \S+\|"(.*)"\| (\w+)', self.source)
        }


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.attributes, self.texts = Counter(), set(), []
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags[tag] += 1
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, text):
        self.texts.append(text)


def test_a_cycle_with_its_kinds_audiences_and_verdict(project):
    diagram = Diagram(project, "impact", table="loop", column="x")

    assert diagram.links == {
        ("loop", "copy", "push"),
        ("push", "transform", "pull"),
        ("pull", "copy", "push"),
        ("pull", "inspect", "report"),
        ("report", "inherited", "digest"),
    }
    assert diagram.boxes["report"][-1] == "payment, hold"
    assert diagram.boxes["digest"] == ["executive, hold (suggested)"]
    assert diagram.caption.startswith("loop.x: 4 affected, 1 unaffected. Not complete")
    assert "Coverage: " in diagram.caption


def test_a_trace_points_the_way_that_data_flows_and_says_what_it_cut(project):
    diagram = Diagram(project, "impact_trace", table="report", max_hops=2)

    assert {(start, end) for start, _, end in diagram.links} == {
        ("pull", "report"), ("push", "pull"), ("pull", "push"),
    }  # fmt: skip
    assert "max_hops 2: 1 more not shown" in diagram.caption


def test_a_table_of_a_term_that_another_hits_is_drawn_once(project):
    diagram = Diagram(project, "impact", term="score")

    assert diagram.source.count('"pull<br>') == 1
    assert set(diagram.boxes) == {"loop", "pull", "push", "report", "digest"}
    assert ("push", "transform", "pull") in diagram.links


def test_a_hidden_package_is_bridged_and_a_suspect_is_flagged(project):
    diagram = Diagram(project, "impact_trace", table="top", check=True)

    assert diagram.links == {("base", "indirect", "top")}
    assert "middle" not in diagram.source
    assert diagram.boxes["base"][-2:] == ["pipeline, suspect", "no rows"]


def test_alerts_hang_on_their_root(project):
    diagram = Diagram(project, "impact_alerts")

    assert diagram.links == {("loop", "waiting", "push"), ("loop", "waiting", "report")}
    assert diagram.boxes["nobody"] == ["late"]
    assert diagram.boxes["report"] == ["payment", "waiting on loop"]


def test_folding_accounts_for_every_asset_and_keeps_the_most_urgent(project):
    diagram = Diagram(project, "impact", table="crowd", column="x")

    counts = Counter()
    for title in diagram.boxes.keys() - {"crowd"}:
        if fold := re.match(r"(\d+) more: (\w+)", title):
            counts[fold[2]] += int(fold[1])
        else:
            counts[tangle.LEAVES.get(title, "pipeline")] += 1
    assert counts == Counter(tangle.LEAVES.values()) + Counter(pipeline=len(tangle.STEPS))
    assert len(diagram.boxes) <= 24
    assert {("crowd", "copy", "step_00"), ("step_00", "read", "leaf_000")} <= diagram.links
    assert {end for _, _, end in diagram.links} == diagram.boxes.keys() - {"crowd"}
    assert "Folded" in diagram.caption


def test_the_page_stands_alone_and_users_text_stays_text(project):
    reason = "<b>Oops</b> <!-- & </style>"
    source = project.text(
        "impact_incident", table="odd", column="x", since="3h", reason=reason, format="html"
    )
    page = Page(source)

    assert source.startswith("<!doctype html>") and source.endswith("</html>")
    assert (page.tags["script"], page.tags["style"], page.tags["img"]) == (2, 1, 0)
    assert not page.attributes & {"src", "href", "onerror"}
    assert set(tangle.ODD_NAMES) <= set(page.texts)
    assert any(text.endswith(reason) for text in page.texts)
    data = json.loads(next(text for text in page.texts if text.startswith('{"nodes"')))
    assert {node["name"] for node in data["nodes"]} == {"odd", *tangle.ODD_NAMES}


def test_an_operation_without_a_graph_refuses_before_it_acts(project):
    outcome = project.operation("impact_resolve", False, incident_id="inc-1", format=" HTML")

    assert "impact_resolve has no graph to draw as HTML. Use one of: text, json" in outcome.log
    assert not any("impact_" in statement for statement in outcome.statements)
