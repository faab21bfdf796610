"""The walk against a plain Python search, on random graphs with cycles, stars and all kinds."""

import json
import random
from collections import defaultdict, deque
from itertools import pairwise
from types import SimpleNamespace

import pytest

from harness.project import names
from harness.schemas import validator

COLUMNS = ["a", "b", "c"]
KINDS = ["copy"] * 5 + ["transform"] * 3 + ["inspect", "mention", "read", "unknown"]
FLOWS = {"copy", "transform", "inspect", "read"}
SEEDS = range(40)
ASSETS = 9


def random_edges(seed):
    rng = random.Random(seed)
    nodes = [f"g{seed}_{n}" for n in range(ASSETS)]
    edges = set()
    for _ in range(rng.randint(9, 16)):
        source, target = rng.choice(nodes), rng.choice(nodes)
        for _ in range(rng.randint(1, 3)):
            kind = rng.choice(KINDS)
            source_column = "*" if kind == "unknown" else rng.choice(COLUMNS * 4 + ["*"])
            flows = kind in ("copy", "transform")
            target_column = rng.choice(COLUMNS * 4 + ["*"]) if flows else "*"
            edges.add((source, source_column, target, target_column, kind))
    return sorted(edges)


RING = [(f"ring_{n}", "a", f"ring_{(n + 1) % 33}", "a", "copy") for n in range(33)]
EDGES = RING + [edge for seed in SEEDS for edge in random_edges(seed)]
OUT = defaultdict(list)
for edge in EDGES:
    OUT[edge[0]].append(edge)
NAMED = sorted({end for e in EDGES for end in (e[0:2], e[2:4]) if end[1] != "*"})
NODES = sorted({name for edge in EDGES for name in (edge[0], edge[2])})


def search(asset, column):
    """Every (asset, column, effect) that a change reaches, with its fewest hops."""
    start = (asset, column, "copy")
    hops, queue, arrivals = {start: 0}, deque([start]), {}
    while queue:
        state = here, at, effect = queue.popleft()
        for _, source_column, target, target_column, kind in OUT[here]:
            if effect == "mention":
                continue
            if at == "*":
                reached = (target, "*", "unknown" if effect == "unknown" else "inherited")
            elif source_column in (at, "*"):
                reached = (target, target_column, effect if kind == "copy" else kind)
            else:
                continue
            arrivals.setdefault(reached, hops[state] + 1)
            if reached not in hops:
                hops[reached] = hops[state] + 1
                queue.append(reached)
    return arrivals


def expected(asset, column):
    found = defaultdict(dict)
    for (target, _, effect), hops in search(asset, column).items():
        if target != asset:
            found[target][effect] = min(hops, found[target].get(effect, hops))
    return {
        target: (min(hit.values()), set(hit) - ({"mention"} if FLOWS & set(hit) else set()))
        for target, hit in found.items()
    }


def reaches(asset, column, target, target_column):
    return any(
        (there, at) in ((target, target_column), (target, "*")) and effect != "mention"
        for there, at, effect in search(asset, column)
    )


IMPACTS = random.Random(1).sample([q for q in NAMED if expected(*q)], 4)
TRACES = random.Random(2).sample([e[2:4] for e in EDGES if e[3] != "*"], 10)
CYCLIC = max(
    (q for q in NAMED if reaches(*q, *q)),
    key=lambda q: len({effect for _, _, effect in search(*q)}),
)
QUESTIONS = [("impact", *q) for q in [*IMPACTS, CYCLIC]]
QUESTIONS += [("impact_trace", *q) for q in [*TRACES, CYCLIC]]
ASK_ALL = """
    {% macro ask_all(questions) %}
        {% for operation, table, column in questions %}
            {% do dbt_impact[operation](table=table, column=column, format='json') %}
        {% endfor %}
    {% endmacro %}
"""


@pytest.fixture(scope="module")
def walks(new_project):
    """What each strategy builds and answers.

    The table of edges takes the name of one of the walk's CTEs, which must not mix them up.
    """
    header = "source_asset,source_column,target_asset,target_column,kind"
    project = new_project().write(
        {
            "seeds/assets.csv": "\n".join(["name", *NODES]),
            "seeds/edges.csv": "\n".join([header, *map(",".join, EDGES)]),
            "macros/ask_all.sql": ASK_ALL,
        }
    )
    project.configure(
        models={"dbt_impact": {"graph": {"int_impact_edges": {"+alias": "frontier"}}}}
    )
    project.configure(vars={"impact_assets_input": "assets", "impact_edges_input": "edges"})
    project.configure(vars={"impact_as_of": "2026-03-23 07:00"})

    def walk(strategy):
        project.configure(vars={"impact_walk": strategy, "impact_blast_radius_tier": "all"})
        project.refresh()
        outcome = project.operation("ask_all", questions=QUESTIONS)
        answers = [json.loads(line) for line in outcome.printed.splitlines()]
        for answer in answers:
            validator(answer["operation"]).validate(answer)
        return SimpleNamespace(
            answers=dict(zip(QUESTIONS, answers, strict=True)),
            statements=outcome.statements,
            tables=project.sql("select table_name from information_schema.tables"),
            project=project,
            consumers=project.rows(
                "impact_consumers", "source_name, source_column, target_name, effects"
            ),
            blast_radius=project.rows(
                "impact_blast_radius", "source_name, source_column, target_name, hops, effects"
            ),
        )

    return {strategy: walk(strategy) for strategy in ("recursive", "levels")}


@pytest.fixture(params=["recursive", "levels"])
def strategy(request):
    return request.param


@pytest.fixture
def walk(walks, strategy):
    return walks[strategy]


def test_the_graphs_hold_what_they_should():
    states = {state for node in NODES for column in COLUMNS for state in search(node, column)}
    assert {effect for _, _, effect in states} == FLOWS | {"inherited", "mention", "unknown"}
    assert sum(any(there == node for there, _, _ in search(node, "*")) for node in NODES) > 50


def test_every_table_and_column_downstream(walk):
    found = defaultdict(dict)
    for source, column, target, hops, effects in walk.blast_radius:
        found[source, column][target] = (hops, set(effects.split(";")))

    questions = NAMED + [(node, "*") for node in NODES]
    assert found == {question: hits for question in questions if (hits := expected(*question))}


def test_the_consumers_of_every_column(walk):
    """Each asset here is registered without an audience, and so is a consumer."""
    found = defaultdict(dict)
    for source, column, target, effects in walk.consumers:
        found[source, column][target] = set(effects.split(";"))

    assert found == {
        question: {target: effects for target, (_, effects) in hits.items()}
        for question in NAMED
        if (hits := expected(*question))
    }


def called(project, function, asset, column):
    typed = "null" if column == "*" else f"'{column}'"
    rows = project.sql(
        f"select name, hops, effects from main_impact.{function}('{asset}', {typed})"
    )
    return {name: (hops, set(effects.split(";"))) for name, hops, effects in rows}


def test_the_functions_give_the_operations_answers(walks):
    walk = walks["levels"]
    for question in [*IMPACTS, CYCLIC, ("ring_0", "a"), (CYCLIC[0], "*")]:
        assert called(walk.project, "impact_of", *question) == expected(*question)
    for question in [*TRACES, CYCLIC]:
        traced = walk.answers[("impact_trace", *question)]["upstream"]
        assert called(walk.project, "impact_upstream_of", *question) == {
            row["name"]: (row["hops"], set(row["effects"])) for row in traced
        }


@pytest.mark.parametrize("question", IMPACTS)
def test_impact_and_its_paths(walk, question):
    asset, column = question
    answer = walk.answers["impact", asset, column]

    hits = expected(asset, column)
    assert {a["name"]: (a["hops"], set(a["effects"])) for a in answer["affected"]} == hits
    assert set(names(answer["unaffected"])) == set(expected(asset, "*")) - set(hits)
    for hit in answer["affected"]:
        path = names(hit["path"])
        assert (path[0], path[-1], len(path)) == (asset, hit["name"], hit["hops"] + 1)
        for source, target in pairwise(path):
            assert target in [edge[2] for edge in OUT[source]]


@pytest.mark.parametrize("question", TRACES)
def test_a_trace_is_the_mirror_of_impact(walk, question):
    asset, column = question
    upstream = walk.answers["impact_trace", asset, column]["upstream"]

    ancestors = {node: hit[asset][0] for node in NODES if asset in (hit := expected(node, "*"))}
    assert {row["name"]: row["hops"] for row in upstream} == ancestors
    for row in upstream:
        is_any = any(s["own_column"] == "*" and s["effect"] != "inherited" for s in row["via"])
        sources = {c for c in COLUMNS if reaches(row["name"], c, asset, column)}
        assert sources == set(COLUMNS if is_any else row["columns"]), row["name"]


def test_only_the_walk_by_levels_makes_a_scratch_table_and_none_is_left(walk, strategy):
    assert any("impact_walk_" in sql for sql in walk.statements) == (strategy == "levels")
    assert [name for (name,) in walk.tables if name.startswith("impact_walk")] == []


@pytest.mark.parametrize("operation", ["impact", "impact_trace"])
def test_both_strategies_give_the_same_paths_and_last_steps(walks, operation):
    recursive, levels = (walk.answers[(operation, *CYCLIC)] for walk in walks.values())

    assert recursive == levels
    assert any(len(row["via"]) > 1 for row in levels.get("affected") or levels["upstream"])
