"""Finds SQL that a model runs, but that its compiled text does not show.

There are two kinds: a branch that depends on the state of the warehouse or on the target and was
not taken, and a query that Jinja runs while compiling. variants.py can make SQL of many such
branches. In the rest the names are collected, and each is taken to choose rows if a column has that
name. A branch on a var, the environment or the adapter is not among them, since the fingerprint
holds those.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from itertools import zip_longest

from dbt_impact.jinja.macros import Macros
from dbt_impact.jinja.probes import has_probe, probed_sql
from dbt_impact.jinja.search import AnyOf
from dbt_impact.jinja.tags import tag_texts, tags_in, text_between, without, without_comments
from dbt_impact.jinja.text import (
    INLINE_CONDITION,
    STRING,
    assignment_of,
    blocks_in,
    bodies_of,
    captures_in,
    code_in,
    condition_of,
    defined_by,
    flat,
    own_text,
    runs_query,
    set_within,
    statements_in,
    variables_in,
    was_compiled,
    with_definitions,
)

_CONFIG = re.compile(r"\{\{-?\s*config\s*\(.*\)\s*-?\}\}", re.S)
_STATEFUL = AnyOf(
    {
        "is_incremental full_refresh": r"\b(is_incremental|should_full_refresh|full_refresh)\b",
        "this": r"\bthis\b",
        "run_started_at": r"\brun_started_at\b",
        "target": r"\btarget\.(profile_)?name\b|\btarget\s*\[\s*.(?!type)\w"
        r"|\btarget\.(?!type)\w+\s*([=!]=|in\b|not\b|[.|])|([=!]=|\bin)\s*target\.(?!type)",
    },
    re.I,
)
# Common macros test these to decide whether to raise an error, so there `probed_sql` judges them.
_STATEFUL_IN_MODEL = AnyOf(
    {
        **_STATEFUL.patterns,
        "flags.which _relation run_query": r"\b(flags\.which|(load|get)_relation|run_query)\b",
        "schema database": r"(?<![\w.])(schema|database)\s*[=!]=",
    },
    re.I,
)
# Values that another target or run has otherwise. They matter only once a condition takes them.
_SUPPLIED = AnyOf(
    {
        "target": r"(?<![\w.])target\s*(?:\.(?!type\b|get\(.type)|\[(?!.type))"
        r"|=\s*target\s*-?(?:%\}|$)",
        ".schema .database": r"(?:\bmodel|\b(?:ref|source)\([^()]*\))\.(?:schema|database)\b",
        "now( today(": r"\b(?:date|datetime)\.(?:now|today|utcnow)\(",
        "invocation_args_dict": r"\binvocation_args_dict\b",
    }
)
_PICKS_BY_LOGIC = re.compile(r"""\band\s+(['"])\w+\1\s+or\b""")
_TARGET_NAME = r"target(?:\.(?:profile_)?name\b|\s*\[\s*.name.\s*\])"
_PICKS_BY_TARGET = re.compile(
    rf"(?:\[|\.get\(|\bvar\([^()]*)\s*(?:{_TARGET_NAME}|target\.(?!type))"
)
_PASSED_STATE = re.compile(
    rf"\b(?:is_incremental|should_full_refresh|{_TARGET_NAME}|target\.(?!type)\w+\s*[=!]=)"
)
# A name with the target's in it, which is neither a schema's nor within a string.
_NAME_WITH_TARGET = re.compile(
    rf"(?<![\w'./-])(?=\w|\{{\{{[^{{}}]*\}}\}}\w)\w*\{{\{{-?\s*{_TARGET_NAME}[^{{}}]*\}}\}}\w*(?![\w.'])"
    rf"|['\"]\w+['\"]\s*[~+]\s*{_TARGET_NAME}|{_TARGET_NAME}\s*[~+]\s*['\"]\w+['\"]"
)
_NAMES_A_TABLE = re.compile(r"schema|database|relation|table|\b(from|join)\b|\b(var|source|ref)\(")
_PLAIN_TAG = re.compile(
    r"\{\{-?\s*(this|(ref|source|var)\s*\([^()]*\))\s*-?\}\}|\{%[-+]?\s*(if|elif|else|endif)\b.*",
    re.S,
)
_SQL_COMMENT = re.compile(r"^\s*--[^\n]*|/\*.*?\*/", re.S | re.M)
_BUILT_NAME = re.compile(r"""\w\{\{|\}\}\w|\w['"]\s*~|~\s*['"]\w""")
_STAR = re.compile(
    r"(\bselect|\bdistinct|\ball|\btop\s+\d+|,|\.)\s*\*|\bnatural\s|\bcolumns\s*\(", re.I
)
_CTE = re.compile(r"(?:\bwith|\)\s*,)\s*(\w+)\s+as\s*\(")
_SIMPLE_STAR = re.compile(r"\bselect\s+\*\s+from\s+(\w+)(?=\s*(?:\)|;|$|where\b|order\b))", re.I)
_MESSAGE = re.compile(r"\b(?:raise_compiler_error|warn|log)\s*\(.*?\)\s*-?[%}]\}", re.S)
_WHOLE_ROW = re.compile(
    r"\b(distinct|except|intersect|minus|union(?!\s+all)|by\s+(\d+|all))\b", re.I
)
_OWN_ROWS = re.compile(r"(\bselect\s|\()\s*distinct\b|\bby\s+(?:\d+|all)\b", re.I)
_WORD = re.compile(r'(?:\b(\w+)\.)?(?:["`]([^"`\n]+)["`]|\b(\w[\w$]*))')


@dataclass
class Hidden:
    """The text that stands for SQL which was not compiled."""

    branches: list[str] = field(default_factory=list)
    queries: list[str] = field(default_factory=list)
    #: Whether there is no query and no such branch at all, compiled or not.
    is_static: bool = False
    #: Whether another run may leave out SQL that was compiled, with a result that is not parsed.
    may_lose_sql: bool = False

    @property
    def is_partial(self) -> bool:
        """Whether some run has other SQL than what is parsed."""
        return bool(self.branches or self.queries or self.may_lose_sql)


def stateful_branches_of(template: str, macros: Macros) -> tuple[str, ...]:
    """The text of each of a model's own branches that another run may take."""
    return _stateful_branches(_without_config(template), _STATEFUL_IN_MODEL, macros)


@cache
def _without_config(template: str) -> str:
    template = without_comments(template)
    return without(template, [tag for tag in tags_in(template) if _CONFIG.fullmatch(tag.text)])


def hidden_sql(
    template: str, macros: Macros, compiled: str, parsed: Mapping[str, list[str]]
) -> Hidden:
    """`parsed` has the branches that are parsed after all, each with the tags left to look at."""
    template = _without_config(template)
    sources = [template, *macros.behind(template)]

    def stateful_branches(source: str) -> tuple[str, ...]:
        state = _STATEFUL_IN_MODEL if source is template else _STATEFUL
        return _stateful_branches(source, state, macros)

    hidden = Hidden()
    if any(_builds_name_from_target(source) for source in sources):
        hidden.branches.append("select *")  # On another target it could be any column.
    hidden.is_static = not hidden.branches and not any(
        runs_query(source) or stateful_branches(source) for source in sources
    )
    if hidden.is_static and not any(map(has_probe, sources)):
        return hidden
    hidden.may_lose_sql = any(
        branch not in parsed if source is template else not runs_query(source)
        for source in sources
        for branch in stateful_branches(source)
    )
    compiled = flat(compiled)
    statements = statements_in(template)

    def uncompiled(source: str) -> list[str]:
        written = template if source is template else template + source
        branches = stateful_branches(source)
        return [each for each in branches if not was_compiled(each, written, compiled)]

    def with_inputs(text: str) -> list[str]:
        texts = with_definitions(text, statements)
        return [*texts, *macros.behind(" ".join(texts))]

    unrun = dict.fromkeys(tag for tags in parsed.values() for tag in tags)
    for branch in (*(each for each in uncompiled(template) if each not in parsed), *unrun):
        hidden.branches += with_inputs(branch)
    for statement in statements:
        called = macros.behind(statement)
        if any(runs_query(source) for source in (statement, *called)):
            hidden.queries += with_inputs(statement)
        # A macro that runs a query branches to decide how to run it, and returns values, not SQL.
        for branch in (
            each for macro in called if not runs_query(macro) for each in uncompiled(macro)
        ):
            hidden.branches.append(branch)
            if not all(_PLAIN_TAG.fullmatch(tag) for tag in tag_texts(branch)):
                hidden.branches += with_inputs(statement)
    hidden.branches += map(_as_plain_sql, probed_sql(template, macros, compiled))
    hidden.branches = [each for each in dict.fromkeys(hidden.branches) if each.strip("; \n")]
    return hidden


def _as_plain_sql(template: str) -> str:
    """Its SQL, less DISTINCT and GROUP BY in its own queries, which read only what they name."""
    text = sql_in([template])
    if whole_query := re.search(r"(?is)\bselect\b.*\bfrom\b", text):
        start = whole_query.start()
        text = text[:start] + _OWN_ROWS.sub(r"\1", text[start:])
    # The semicolon keeps its last comma and the next text's star from reading as a select list.
    return text + ";"


def sql_in(texts: list[str]) -> str:
    """The parts of these templates that can end up in SQL: their own text, and Jinja's strings."""

    return "\n".join(map(_sql_of, dict.fromkeys(texts)))


@cache
def _sql_of(template: str) -> str:
    parts = []
    for text, tag in zip_longest(text_between(template), tag_texts(template)):
        this = "{{ this }}" if tag and re.search(r"\bthis\b", tag) else ""
        parts += [text, " ".join(["", this, *strings_in(tag), ""]) if tag else ""]
    return _SQL_COMMENT.sub("", "".join(parts))


def strings_in(code: str) -> list[str]:
    return [each[1:-1] for each in STRING.findall(code)]


def code_behind(tag: str, template: str) -> str:
    """The tag, and the statements of the template that could give its variables a value."""
    return " ".join(with_definitions(tag, statements_in(template)))


def possible_output(call: re.Pattern[str], template: str, compiled: str) -> str:
    """The compiled SQL without the parts that the call cannot have written.

    Those are the template's own text, and all between two landmarks with no trace of the call
    between them. A landmark is a piece of that text which occurs once in the template and in SQL.
    """
    compiled, written = flat(compiled), own_text(template)
    # The call could as well have written a single name with its comma.
    pieces = [
        flat(each) if len(re.findall(r"\w+|[()]", each)) > 1 else ""
        for each in text_between(template)
    ]
    kept = list(compiled)
    last: int | None = 0
    for piece, tag in zip(pieces, [*tag_texts(template), ""], strict=True):
        if piece and compiled.count(piece) == written.count(piece) == 1:
            start = compiled.index(piece)
            since = start if last is None else min(start, last)
            last = start + len(piece)
            kept[since:last] = " " * (last - since)
        if re.search(r"\b(end)?(set|call|filter)\b", tag) or call.search(
            code_behind(tag, template)
        ):
            last = None
    text = "".join(kept)
    for piece in sorted(filter(None, pieces), key=len, reverse=True):
        text = text.replace(piece, " ", 1)
    return text


def names_in(text: str) -> set[tuple[str, str]]:
    """Each (qualifier, name) in the text, in lower case. The qualifier may be empty."""
    found = set()
    for qualifier, quoted, bare in _WORD.findall(text.lower()):
        found |= {(qualifier, quoted or bare), ("", qualifier)}
        found |= {("", word) for word in re.findall(r"\w+", quoted)}
    return found


def reads_unnamed_columns(texts: list[str]) -> bool:
    """Whether there is a star, or a macro that lists a table's columns as one would."""

    def without_own_stars(sql: str) -> str:
        """A star over a CTE of the same text gives only the columns that the CTE names."""
        ctes = set(_CTE.findall(sql.lower()))
        return _SIMPLE_STAR.sub(lambda star: "" if star[1].lower() in ctes else star[0], sql)

    sql = "\n".join(without_own_stars(sql_in([each])) for each in texts)
    return bool(_STAR.search(sql)) or any("columns_in_relation" in each for each in texts)


def builds_names(texts: list[str]) -> bool:
    """Whether Jinja puts a word together, so that no text need hold a column's whole name."""
    return any(_BUILT_NAME.search(_MESSAGE.sub("", each)) for each in texts)


def compares_rows(text: str) -> bool:
    return bool(_WHOLE_ROW.search(re.sub(r"(?i)distinct\s+from", "", text)))


@cache
def _builds_name_from_target(source: str) -> bool:
    lines = _SQL_COMMENT.sub("", source).splitlines() if "target" in source else ()
    return any(
        _NAME_WITH_TARGET.search(e) and not _NAMES_A_TABLE.search(_before_from(e)) for e in lines
    )


def _before_from(line: str) -> str:
    """A line's select list, if the target's name is in that and not after it."""
    select_list = re.split(r"(?i)\bfrom\b", line)[0]
    return select_list if _NAME_WITH_TARGET.search(select_list) else line.lower()


@cache
def _gives_state(source: str) -> bool:
    """Whether a macro or a var depends on the run, or gives a value of the target as it is."""
    # In a message, `this` is only a word.
    code = STRING.sub(lambda string: "" if " " in string[0] else string[0], code_in(source))
    given = re.findall(r"(?:\breturn\(|\{\{-?(?!\s*return))\s*([^{}]*)", code)
    return _STATEFUL.is_in(code) or any(
        _SUPPLIED.starts(each.removeprefix("modules.datetime.")) for each in given
    )


@cache
def _names_state(code: str, state: AnyOf) -> bool:
    return state.is_in(code) or _SUPPLIED.is_in(code)


@cache
def _stateful_branches(source: str, state: AnyOf, macros: Macros) -> tuple[str, ...]:
    """The body of every branch of each `if` that may go another way on another run."""
    variables: set[str] = set()

    def stateful(code: str) -> bool:
        return (
            _names_state(code, state)
            or bool(variables and variables & variables_in(code))
            or any(map(_gives_state, macros.behind(code)))
        )

    if "target" not in source and not stateful(source):
        return ()
    assignments = list(filter(None, map(assignment_of, tags_in(source))))
    passed = {name for name, code in assignments if _PASSED_STATE.search(code)}
    # A variable also takes after the condition under which it is set.
    size = -1
    while len(variables) > size:
        size = len(variables)
        variables |= {name for name, code in assignments if stateful(f"={code}")}
        for capture in captures_in(source):
            if _SUPPLIED.is_in(code_in(capture)):
                variables |= defined_by(tag_texts(capture)[0])
        for tags in blocks_in(source):
            if any(stateful(condition_of(each)) for each in tags):
                variables |= set_within(source, tags)
    branches = []
    for found in tags_in(source):
        tag = found.text
        # Besides `a if condition else b`, a mapping or a macro can choose by what it is given.
        is_given_state = _PASSED_STATE.search(tag) or passed & variables_in(tag) - defined_by(tag)
        if _PICKS_BY_TARGET.search(tag) or (
            not found.is_branching
            and (
                stateful(" ".join(INLINE_CONDITION.findall(tag)))
                or (_PICKS_BY_LOGIC.search(tag) and stateful(tag))
                or (is_given_state and ("[" in tag or macros.called_in(tag)))
            )
        ):
            branches.append(tag)
    for tags in blocks_in(source):
        if any(stateful(condition_of(each)) for each in tags):
            branches += bodies_of(source, tags)
    return tuple(branches)
