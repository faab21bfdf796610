"""How text is laid out in 100 columns."""

import json

import pytest

TEST = "accepted_values_orders_daily_status__" + "__".join(["placed", "shipped", "returned"] * 4)
COLUMN = "lifetime_value_in_cents_before_any_refund"
NAME = "weekly_regional_board_pack_draft"
REASON = "It ran after the table that it reads went bad, and has not been run again since then"
DOCUMENTS = {
    "prose": [
        {"text": f"Tests: unique_id, {TEST}, not_null_id."},
        {"list": [f"{TEST} failed."]},
    ],
    "table": [
        {
            "header": ["Asset", "Why", "Owner", "Columns"],
            "rows": [[NAME, REASON, "Tomas Reel of Payments", COLUMN]],
        }
    ],
    "unspaced": [{"text": "羊" * 120}],
    "overfull": [{"header": ["A", "B", "C"], "rows": [["x", "y" * 90, "z" * 90]]}],
}


@pytest.fixture(scope="module")
def rendered(bellwether):
    blocks = json.dumps(list(DOCUMENTS.values()), ensure_ascii=False)
    template = (
        f"{{% for blocks in {blocks} if execute %}}"
        "{% do print(dbt_impact.render_text(blocks) ~ '<end>') %}{% endfor %} select 1"
    )
    printed = bellwether.dbt("compile", "--inline", template).printed
    return dict(zip(DOCUMENTS, printed.split("<end>"), strict=False))


def test_a_name_longer_than_the_line_stays_whole(rendered):
    assert len(TEST) > 100
    assert rendered["prose"].count(TEST) == 2


def test_a_table_wraps_its_sentences_before_it_splits_a_name(rendered):
    assert {NAME, COLUMN, *REASON.split()} <= set(rendered["table"].split())
    assert max(map(len, rendered["table"].splitlines())) <= 100


def test_what_has_no_spaces_to_wrap_at_still_fits(rendered):
    assert [len(line) for line in rendered["unspaced"].split()] == [50, 50, 20]
    assert max(map(len, rendered["overfull"].splitlines())) <= 100
    assert (rendered["overfull"].count("y"), rendered["overfull"].count("z")) == (90, 90)


@pytest.mark.parametrize(
    ("question", "summary"),
    [
        ({"column": "status"}, "4 direct, 3 inherited, 0 unknown. A drop would reach no further."),
        ({}, "The question is about the whole table"),
    ],
)
def test_the_summary_gives_no_count_that_would_mislead(bellwether, question, summary):
    assert (
        bellwether.text("impact", table="orders_daily", **question)
        .split("\n")[2]
        .startswith(summary)
    )
