"""The page, as someone on call uses it."""

import itertools
import re

import pytest

from harness import tangle

ROWS = "#ranked tbody tr:not([hidden]) th"


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def node(page, name):
    return page.locator(".node").filter(has=page.locator("b").get_by_text(name, exact=True))


def facts(page):
    return dict(zip(texts(page, "#detail dt"), texts(page, "#detail dd"), strict=True))


def corners(page, selector):
    return page.locator(selector).evaluate_all(
        "all => all.map(one => one.getBoundingClientRect().toJSON())"
    )


def test_verdict_then_trust_then_graph_and_nothing_overlaps(visit, question):
    page = visit(question)

    parts = corners(page, "h1, #trust, #graph-card:not([hidden]), #ranked")
    assert all(above["bottom"] <= below["top"] for above, below in itertools.pairwise(parts))
    boxes = corners(page, ".node, .fold")
    assert bool(boxes) == (question != "no_alerts")
    for a, b in itertools.combinations(boxes, 2):
        assert abs(a["x"] - b["x"]) >= min(a["width"], b["width"]) or (
            abs(a["y"] - b["y"]) >= a["height"]
        )
    assert not re.search(r"\b(undefined|null|None|NaN)\b", page.inner_text("body"))
    page.set_viewport_size({"width": 400, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 400


def test_columns_are_hops_and_data_flows_to_the_right(visit):
    chain = ["loop", "push", "pull", "report", "digest"]
    for page in (visit("cycle"), visit("trace")):
        assert sorted(chain, key=lambda name: node(page, name).bounding_box()["x"]) == chain


def test_choosing_lights_the_path_and_explains(visit):
    page = visit("cycle")
    assert texts(page, ROWS) == ["report", "digest", "pull", "push"]

    node(page, "report").click()

    assert texts(page, ".node.lit b") == ["loop", "push", "pull", "report"]
    assert texts(page, "#graph text.lit") == ["copy", "transform", "inspect"]
    shown = facts(page)
    assert [shown[title] for title in ("Owner", "On incident", "Columns", "Derivation")] == [
        "Rex Weft", "hold", "y", "asserted",
    ]  # fmt: skip
    assert texts(page, ".steps code") == ["pull.y", "report"]
    assert texts(page, "tr.chosen th") == ["report"]


def test_a_parsed_edge_shows_its_clause(visit):
    page = visit("parsed")

    node(page, "revenue_daily").click()

    assert texts(page, ".steps small") == ["inspect · clause: where · parsed"]


def test_the_keyboard_is_enough(visit):
    page = visit("cycle")

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)
        return page.inner_text("#detail h2")

    assert press("/", "Tab", "Tab", "Tab", "ArrowRight", "ArrowRight", "Enter") == "pull"
    assert press("ArrowLeft", "Space") == "push"
    assert press("Tab", "Tab", "ArrowUp", "ArrowUp", "Enter") == "digest"
    assert press("/", *"rex", "Enter") == "report"
    assert press("Escape") == "Choose an asset"
    assert len(texts(page, ROWS)) == 4


def test_kinds_and_audiences_differ_without_colour(visit):
    page = visit("cycle")
    lines = page.locator("#legend path").evaluate_all(
        "all => all.map(getComputedStyle).map(line => line.strokeDasharray + line.strokeWidth)"
    )

    assert len(set(lines)) == len(lines) == 4
    assert texts(page, ".node .tag") == ["pipeline", "internal", "payment", "executive"]


def luminance(colour):
    parts = [int(part) / 255 for part in re.findall(r"\d+", colour)[:3]]
    linear = [
        part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in parts
    ]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_both_themes_have_contrast(visit, scheme):
    page = visit("crowd", color_scheme=scheme)

    def card():
        return luminance(
            page.locator("#trust").evaluate("e => getComputedStyle(e).backgroundColor")
        )

    paper = card()
    assert (paper > 0.5) == (scheme == "light")
    inks = page.locator("h1, .measure, .incomplete, td, td .tag").evaluate_all(
        "all => [...new Set(all.map(one => getComputedStyle(one).color))]"
    )
    for ink in map(luminance, inks):
        assert (max(ink, paper) + 0.05) / (min(ink, paper) + 0.05) >= 4.5
    page.click("#theme")
    assert (card() > 0.5) == (scheme == "dark")


def test_five_hundred_fold_and_any_one_can_be_reached(visit):
    page = visit("crowd")
    shown = texts(page, ".node b")
    folded = [int(text.split()[1]) for text in texts(page, ".fold b")]

    assert len(texts(page, ROWS)) == len(shown) - 1 + sum(folded) == 500
    assert len(shown) < 20
    assert {tangle.LEAVES[name] for name in shown if name in tangle.LEAVES} == {"payment"}

    page.locator(ROWS, has_text="leaf_479").click()
    assert texts(page, ".node.lit b") == ["crowd", tangle.parent_of("leaf_479"), "leaf_479"]
    assert page.locator(".edge.lit").count() == 2

    for fold in ("#fold-1", "#fold-2"):
        page.click(fold)
    assert page.locator(".node").count() == 501


def test_search_and_filters_combine(visit):
    page = visit("crowd")

    page.select_option("#effect", "copy")
    assert texts(page, ROWS) == tangle.STEPS
    page.select_option("#effect", "read")
    page.select_option("#audience", "external")
    page.fill("#search", " LEAF_00")

    assert texts(page, ROWS) == ["leaf_002", "leaf_008"]
    assert texts(page, ".node b") == ["crowd", "step_00", "leaf_002", "leaf_008"]
    assert page.inner_text("#matches") == "2 of 500 match."


def test_a_search_tells_unaffected_from_not_shown(visit):
    spared, cut = visit("cycle"), visit("cut")

    spared.fill("#search", "byst")
    cut.fill("#search", "report")

    assert "Unaffected: bystander." in spared.inner_text("#matches")
    assert cut.inner_text("#matches") == "0 of 2 match. 2 beyond max_hops were not searched."


def test_users_text_stays_text_and_only_web_addresses_link(visit):
    page = visit("odd")
    links = []

    for name in tangle.ODD_NAMES:
        node(page, name).click()
        assert (page.inner_text("#detail h2"), facts(page)["Owner"]) == (name, name)
        links += [link.get_attribute("href") for link in page.locator("a").all()]

    assert links == [url for url in tangle.URLS if url.startswith("https://")]
    assert page.locator("img").count() == 0
    assert page.evaluate("window.ran") is None


def test_without_scripts_the_verdict_and_the_table_remain(visit):
    page = visit("cycle", java_script_enabled=False)

    assert page.inner_text("h1") == "loop.x: 4 affected, 1 unaffected."
    assert page.inner_text(".incomplete").startswith("Not complete")
    assert page.is_visible(".gaps li >> nth=0")
    assert texts(page, ROWS) == ["report", "digest", "pull", "push"]
