"""A newcomer follows the tutorial in an empty folder, and sees what the page shows."""

import re
from pathlib import Path

import pytest

PAGE = (Path(__file__).resolve().parents[2] / "docs/tutorial.md").read_text(encoding="utf-8")
BLOCK = re.compile(r"(?ms)(?:^`(?P<file>[\w./]+)`:\n\n)?^```(?P<language>\w+)\n(?P<code>.*?)^```")
INCIDENT = r"inc-[0-9a-f]{8}"


def timeless(text):
    """On one line, since wrapping moves with the length of a time."""
    text = re.sub(r"(\d{4}-\d\d-\d\d )?\d\d:\d\d", "<time>", re.sub(INCIDENT, "<id>", text))
    return " ".join(text.split())


@pytest.fixture(scope="module")
def shown(run, dbt_release, repository, tmp_path_factory):
    """Each output on the page, with what the command before it printed."""
    root = tmp_path_factory.mktemp("tutorial")
    there = {"cwd": root, "first_on_path": dbt_release("1.11")}
    pairs, outputs = [], []
    for file, language, code in BLOCK.findall(PAGE):
        if file:
            code = code.replace("<this repository's URL>", repository.as_uri())
            (root / file).parent.mkdir(exist_ok=True)
            (root / file).write_text(code.replace("<a commit or tag>", "tested"))
        elif language == "sh":
            opened = "".join(re.findall(INCIDENT, "".join(outputs))[:1])
            lines = code.replace("<the id>", opened).splitlines()
            outputs += [run("bash", "-c", line, **there) for line in lines]
        elif language == "console":
            command, expected = code.removeprefix("$ ").split("\n", 1)
            pairs.append((expected, run("bash", "-c", f"! {command}", **there)))
        else:
            pairs.append((code, outputs[-1]))
    return pairs


def test_each_output_is_what_the_command_prints(shown):
    assert len(shown) == 5
    for expected, printed in shown:
        # A line of three dots stands for what the page leaves out.
        for part in expected.split("...\n"):
            assert timeless(part) in timeless(printed)


def test_each_step_narrows_or_adds_what_the_page_says(shown):
    by_table, by_column, with_sync = (printed for _, printed in shown[:3])

    assert "2 affected, 0 unaffected" in by_table
    assert "1 affected, 1 unaffected" in by_column
    assert "2 affected, 1 unaffected" in with_sync
