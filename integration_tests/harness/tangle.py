"""A project with all that is awkward to draw: odd names, a cycle, a hidden package, and a crowd."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable, Sequence

from harness.project import Project

ODD_NAMES = [
    '</script><img src=x onerror="window.ran=1">',
    '<!-- "] --> n0 & |pipe| {{x}} %% #35 &amp',
    "`ticks` **bold** __under__ [link](x) $$x$$ \\n",
    "1. direction TB lifestyle:#f00 fa:fa-user www.example.test",
    "- Zoë's 売上 📈 ﬂ°°60¶ß",
    "end",
    "*a* _b_ (__c__) d__e__f ~~g~~",
]
URLS = ["javascript:window.ran=1", 'https://bi.example.test/?a=1&b="><b>']
AUDIENCES = ["payment", "customer", "external", "executive", "unclassified", "internal"]
STEPS = [f"step_{number:02}" for number in range(20)]
LEAVES = {f"leaf_{number:03}": AUDIENCES[number % 6] for number in range(480)}


def parent_of(leaf: str) -> str:
    return STEPS[int(leaf[-3:]) // 24]


def as_csv(header: str, rows: Iterable[Sequence[str]]) -> bytes:
    text = io.StringIO()
    columns = header.split(",")
    padded = ([*row, *[""] * (len(columns) - len(row))] for row in rows)
    csv.writer(text).writerows([columns, *padded])
    return text.getvalue().encode()


def build(project: Project) -> Project:
    """
    odd -> each of ODD_NAMES             lonely
    crowd -> 20 steps -> 480 leaves      base, empty -> (vendor's middle) -> top
    loop.x -copy-> push -transform-> pull -copy-> push, and pull -inspect-> report -> digest
    loop.z -> bystander
    """
    urls = URLS + [""] * len(ODD_NAMES)
    assets = [(name, "internal", name, "", url) for name, url in zip(ODD_NAMES, urls, strict=False)]
    assets += [(step, "pipeline") for step in STEPS]
    assets += [(leaf, audience, f"Team {audience}") for leaf, audience in LEAVES.items()]
    assets += [("push", "pipeline"), ("pull", "internal", "Ida Warp", "banner")]
    assets += [("report", "payment", "Rex Weft", "hold"), ("digest", "executive"), ("bystander",)]

    edges = [("odd", "x", name) for name in ODD_NAMES]
    edges += [("crowd", "x", step, "x", "copy") for step in STEPS]
    edges += [(parent_of(leaf), "x", leaf) for leaf in LEAVES]
    edges += [("loop", "x", "push", "x", "copy"), ("push", "x", "pull", "y", "transform")]
    edges += [("pull", "y", "push", "x", "copy"), ("pull", "y", "report", "", "inspect")]
    edges += [("report", "", "digest"), ("loop", "z", "bystander")]

    alerts = [(name, "2026-03-23 06:00") for name in ["loop", "push", "report", "nobody"]]
    seeds = {
        "assets": as_csv("name,audience,owner,on_incident,url", assets),
        "edges": as_csv("source_asset,source_column,target_asset,target_column,kind", edges),
        "alerts": as_csv("asset,raised_at", alerts),
        "glossary": as_csv(
            "term,table_name,column_name", [("score", "loop", "x"), ("score", "pull", "y")]
        ),
    }
    tables = ["odd", "crowd", "loop", "lonely"]
    project.write({f"seeds/{name}.csv": content for name, content in seeds.items()})
    project.write({f"models/{name}.sql": "select 1 as x, 2 as z" for name in tables})
    project.write(
        {
            "models/base.sql": "select 1 as x where 1 = 0",
            "models/top.sql": "select x from {{ ref('vendor', 'middle') }}",
            "dbt_packages/vendor/dbt_project.yml": {"name": "vendor", "config-version": 2},
            "dbt_packages/vendor/models/middle.sql": "select x from {{ ref('shop', 'base') }}",
        }
    )
    settings = {"impact_hide_packages": ["vendor"], "impact_as_of": "2026-03-23 07:40"}
    project.configure(vars={f"impact_{name}_input": name for name in seeds} | settings)
    project.build()
    return project
