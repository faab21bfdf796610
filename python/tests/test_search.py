"""The quick searches find just what the plain regular expressions do."""

import re
import sys
from string import ascii_lowercase

import pytest

from dbt_impact.jinja import probes, templates, text
from dbt_impact.jinja.search import AnyOf, Words, folded

SAMPLES = """
is_incremental() should_full_refresh() flags.FULL_REFRESH THIS th\u0131\u017f run_started_at
target.name target['schema'] target.schema=='a' 'a'==target.schema x=target flags.WHICH
load_relation(a) load_cached_relation(a) adapter.get_relation(a) run_query(a) load_result(a)
statement(a) adapter.execute(a) schema=='a' database!='a' model.schema ref('a').database
datetime.now() date.today() datetime.utcnow() invocation_args_dict get_columns_in_relation(a)
get_columns_in_query(a) get_column_schema_from_query(a)
"""


@pytest.mark.parametrize(
    "search",
    [e for m in (probes, templates, text) for e in vars(m).values() if isinstance(e, AnyOf)],
)
def test_no_match_is_lost_for_want_of_a_clue(search):
    for pattern in search.patterns.values():
        matched = [each for each in SAMPLES.split() if re.search(pattern, each, search.flags)]
        assert matched, f"add a sample of {pattern}"
        assert list(filter(search.is_in, matched)) == matched


def test_folding_keeps_offsets_and_agrees_with_ignorecase():
    everything = "".join(map(chr, range(sys.maxunicode + 1)))
    lower = folded(everything)
    assert len(lower) == len(everything)
    for letter in ascii_lowercase:
        expected = [each.start() for each in re.finditer(letter, everything, re.I)]
        assert [each.start() for each in re.finditer(letter, lower)] == expected


@pytest.mark.parametrize("word", ["fee", "ID", "*", "a a", "größe", ""])
def test_whole_words_are_found_in_any_case(word):
    sql = "Fee, fees, late_fee, éfee, \u0130d, t.*, a*b, ba a a a, GRÖßE, fee"
    pattern = re.compile(rf"(?<!\w){re.escape(word)}(?!\w)", re.I)
    for start in range(len(sql)):
        for end in range(start, len(sql) + 1):
            expected = [each.start() for each in pattern.finditer(sql, start, end)]
            assert list(Words(sql).offsets(word, start, end)) == expected
