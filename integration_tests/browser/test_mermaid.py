"""Each diagram goes through Mermaid's own parser and renderer."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import Error

from harness import tangle

BUNDLES = sorted((Path(__file__).parent / "mermaid").glob("*.js"))
assert BUNDLES, "No Mermaid. Run integration_tests/browser/install.sh."

RENDER = """async (source) => {
    await mermaid.parse(source);
    document.body.innerHTML = (await mermaid.render("diagram", source)).svg;
}"""


@pytest.fixture(scope="module", params=BUNDLES, ids=lambda path: path.stem)
def page(browser, request):
    page = browser.new_page(offline=True)
    page.add_script_tag(path=request.param)
    yield page
    page.close()


def render(page, path):
    """The text of each box."""
    page.evaluate(RENDER, path.read_text(encoding="utf-8"))
    return page.locator("g.node").all_text_contents()


def test_the_parser_does_refuse_what_is_broken(page):
    with pytest.raises(Error):
        page.evaluate(RENDER, 'flowchart LR\n a["say "hi"] -->')


def test_every_box_is_rendered(page, drawn, question):
    path = drawn(question, "mermaid")
    classes = [line.split() for line in path.read_text(encoding="utf-8").splitlines()]

    boxes = render(page, path)

    assert len(boxes) == sum(len(line[1].split(",")) for line in classes if line[0] == "class")
    assert sum("Coverage:" in box for box in boxes) == 1


def test_names_stay_text(page, drawn):
    # A renderer may break a line at any space, and zero-width ones do not show.
    boxes = [re.sub(r"[\s\ufeff]", "", box) for box in render(page, drawn("odd", "mermaid"))]

    for name in tangle.ODD_NAMES:
        assert any(box.startswith("".join(name.split()) + "xinternal") for box in boxes), boxes
    assert page.locator("g.node :is(img, a, strong, em, i, code, math)").count() == 0
    assert page.evaluate("window.ran") is None
