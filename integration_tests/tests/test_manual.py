"""The manual against the product."""

import re

import pytest

from harness.project import PACKAGE

PAGES = [PACKAGE / "README.md", PACKAGE / "CHANGELOG.md", *sorted((PACKAGE / "docs").rglob("*.md"))]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.+)$", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(
        r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8")
    ):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_every_var_is_listed():
    files = [*PACKAGE.glob("macros/**/*.sql"), *PACKAGE.glob("models/**/*.sql")]
    code = "".join(file.read_text(encoding="utf-8") for file in files)
    used = set(re.findall(r"(?:get_var|is_set|_setting|read_input)\(\s*'(impact_\w+)'", code))
    listed = set(re.findall(r"`(impact_\w+)`", (PACKAGE / "docs/vars.md").read_text("utf-8")))

    assert "impact_assets_input" in used
    assert used - listed == set()


def test_the_readmes_make_targets_exist():
    """integration_tests/versions runs the demo, and the README's other commands."""
    targets = re.findall(r"(?m)^make (\S+)", PAGES[0].read_text(encoding="utf-8"))
    recipes = dict(
        re.findall(r"(?m)^([\w-]+):.*\n((?:\t.*\n)+)", (PACKAGE / "Makefile").read_text())
    )

    assert targets == ["demo", "test"]
    assert "bellwether/demo.sh" in recipes["demo"]
    assert "pytest" in recipes["test"]
