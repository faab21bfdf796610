"""The schemas themselves. `Project.ask` holds every answer in the suite to them."""

import copy
import json
import re

import pytest
from jsonschema import Draft202012Validator

from harness.project import PACKAGE
from harness.schemas import SCHEMAS, validator


def test_each_operation_has_a_valid_schema():
    macros = "".join(path.read_text(encoding="utf-8") for path in PACKAGE.glob("macros/**/*.sql"))
    operations = set(re.findall(r"print_answer\(\s*'(\w+)'", macros))
    operations.remove("notify")  # Its JSON is only for the command that sends the messages.

    assert {path.stem for path in SCHEMAS.iterdir()} == operations | {"common"}
    for path in SCHEMAS.iterdir():
        Draft202012Validator.check_schema(json.loads(path.read_text(encoding="utf-8")))


@pytest.fixture(scope="module")
def answer(bellwether):
    return bellwether.ask("impact", table="orders_daily", column="ship_region")


@pytest.mark.parametrize(
    ("change", "is_valid"),
    [
        (lambda answer: answer.update(added=1), True),
        (lambda answer: answer["affected"][0].update(added=1), True),
        (lambda answer: answer.pop("complete"), False),
        (lambda answer: answer.update(operation="impact_trace"), False),
        (lambda answer: answer.update(refreshed_at="2026-03-22 07:40"), False),
        (lambda answer: answer.update(since=answer["refreshed_at"]), False),
        (lambda answer: answer["coverage"][0].update(total="11"), False),
        (lambda answer: answer["affected"][0].update(effects=[]), False),
        (lambda answer: answer["affected"][0].update(audience="everyone"), False),
        (lambda answer: answer["affected"][0]["via"][0].pop("derivation"), False),
        (lambda answer: answer["unaffected"][0].pop("asset_id"), False),
    ],
)
def test_added_keys_pass_and_listed_ones_are_strict(answer, change, is_valid):
    changed = copy.deepcopy(answer)
    change(changed)

    assert validator("impact").is_valid(changed) == is_valid


def test_the_guard_answers_in_its_schema(bellwether):
    assert bellwether.ask("impact_guard", asset="crm_customer_sync")["holds"] == []
