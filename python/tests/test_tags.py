"""Where a Jinja tag ends."""

import pytest

from dbt_impact.jinja.tags import tag_texts, text_between, without_comments


@pytest.mark.parametrize(
    "tag",
    [
        "{{ {'a': {'b': fee}}['a'] }}",
        "{{ config(post_hook='analyze {{ this }}') }}",
        "{%- if name like '%}' -%}",
        "{{ '{# no comment #}' }}",
        "{% set days =\r\n  3 %}",
        "{% raw %}",
        "{{ var(\\'escaped\\') }}",
    ],
)
def test_a_tag_is_read_whole(tag):
    template = f"select {tag} from loans"

    assert tag_texts(template) == [tag]
    assert text_between(template) == ["select ", " from loans"]
    assert without_comments(template + "{# {{ gone }} #}") == template


def test_an_opening_that_never_closes_is_text():
    assert tag_texts("select '{%' || {{ fee }}") == ["{{ fee }}"]
