"""Read a BI tool's dashboards, and the columns that they use, into a seed."""

from __future__ import annotations

import csv
import logging
import re
import sys
from argparse import ArgumentParser, Namespace
from collections import Counter
from contextlib import suppress
from datetime import date, datetime, timedelta, timezone
from functools import cache
from importlib import import_module
from pathlib import Path

from dbt_impact.bi.content import Content
from dbt_impact.bi.graph import Graph
from dbt_impact.bi.options import Options, is_address
from dbt_impact.bi.seed import Line, seed_lines
from dbt_impact.bi.sql import engine_named
from dbt_impact.bi.uses import Kind, Uses
from dbt_impact.commands import common
from dbt_impact.errors import UserError, missing_extra
from dbt_impact.project import artifacts
from dbt_impact.project.seeds import write_csv
from dbt_impact.project.settings import Settings, configured_delimiter, read_settings

TOOLS = ("looker", "tableau", "powerbi", "metabase", "superset")
VAR = "impact_bi_input"

_MAX_LISTED = 10


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("tool", choices=TOOLS, type=str.lower)
    parser.add_argument("source", nargs="+", help="files or folders, or a server's URL")
    common.add_project_options(parser)
    parser.add_argument("--name", default="", help="a word for a second server of the same tool")
    parser.add_argument("--output", type=Path, help="default: seeds/impact_bi_<tool>.csv")
    parser.add_argument(
        "--url", default="", help="the tool's address, for links to what is in files"
    )
    parser.add_argument(
        "--as-of",
        type=date.fromisoformat,
        help="the day on which the files were saved (default: today)",
    )
    for flag, form, text in [
        ("--map-connection", "NAME=[DATABASE.]SCHEMA", "where its tables are if they do not say"),
        ("--map-database", "OLD=NEW", "dbt's name for a database"),
        ("--map-schema", "OLD=NEW", "dbt's name for a schema"),
        ("--outside", "PATTERN", "a connection or table that dbt does not feed, such as 'hr.*'"),
    ]:
        parser.add_argument(flag, action="append", default=[], metavar=form, help=text)


def run(args: Namespace) -> int:
    settings = read_settings(args.project_dir, args.target_path)
    if not settings.found and not args.output:
        raise UserError(f"no dbt_project.yml in {args.project_dir}; pass --project-dir or --output")
    if not re.fullmatch(r"\w*", args.name, re.ASCII):
        raise UserError("--name takes only letters, digits and _")
    stem = f"impact_bi_{args.tool}_{args.name.lower()}".rstrip("_")
    path = args.output or settings.seed_named(stem)
    today = datetime.now(timezone.utc).date()
    # East of Greenwich, it may be tomorrow already.
    if args.as_of and args.as_of > today + timedelta(days=1):
        raise UserError(f"--as-of {args.as_of} is in the future, so the import would not go stale")
    options = _options(args, settings)
    content = _read(Content(args.tool, args.name), args.source, options)

    graph = Graph(content, options)
    lines = seed_lines(graph, args.as_of or today)
    delimiter = configured_delimiter(args.project_dir, path)
    earlier = _reports_in(path, delimiter)
    write_csv(path, [Line._fields, *lines], delimiter)

    _report(graph, lines, path)
    if gone := [name for key, name in earlier.items() if key not in content.reports]:
        common.warn(f"{len(gone):,} of the last import are gone: {_some_of(sorted(set(gone)))}")
    named = settings.variables.get(VAR) or []
    named = [named] if isinstance(named, str) else named
    if path.stem not in named:
        value = f"[{', '.join([*named, path.stem])}]" if named else path.stem
        print(f"\nTo use it, add to dbt_project.yml:\n\nvars:\n  {VAR}: {value}")
    print("\nThen refresh the registry: dbt build -s +package:dbt_impact")
    return 0


def _read(content: Content, sources: list[str], options: Options) -> Content:
    logging.getLogger("sqlglot").setLevel(logging.ERROR)
    tool = content.tool
    try:
        import_module(f"dbt_impact.bi.{tool}").read(sources, options, content)
    except ModuleNotFoundError as error:
        raise missing_extra(error, tool) from None
    for file, cause in content.unread.items():
        common.warn(f"cannot read {file}: {cause}")
    if not content.datasets and len(content.reports) == len(content.unread):
        raise UserError(f"found nothing of {tool} that can be read, so the seed is left as it was")
    if content.empty_sources:
        common.warn(f"found no file of {tool} in {_some_of(content.empty_sources)}")
    return content


def _options(args: Namespace, settings: Settings) -> Options:
    @cache
    def project_dialect() -> str:
        with suppress(UserError, ValueError):
            adapter = artifacts.load(settings.target_dir / "manifest.json", None).adapter
            return engine_named(adapter).name
        common.warn("reading SQL as Postgres's; pass --dialect, or run `dbt parse` first")
        return "postgres"

    try:
        engine_named(args.dialect or "postgres")
    except ValueError:
        raise UserError(
            f"no SQL dialect is called {args.dialect!r}; try --dialect postgres"
        ) from None
    if args.url and not is_address(args.url):
        raise UserError("give --url as the tool's address alone, such as https://bi.example.com")
    connections = _pairs("--map-connection", args.map_connection)
    return Options(
        dialect=args.dialect,
        project_dialect=project_dialect,
        url=args.url.rstrip("/"),
        connections={name: to.rpartition(".")[::2] for name, to in connections.items()},
        databases=_pairs("--map-database", args.map_database),
        schemas=_pairs("--map-schema", args.map_schema),
        outside=tuple(each.strip().lower() for each in args.outside),
        progress=lambda noun, done, total: common.progress("Read", noun)(done, total),
    )


def _pairs(flag: str, typed: list[str]) -> dict[str, str]:
    pairs = {}
    for each in typed:
        old, _, new = (part.strip().lower() for part in each.rpartition("="))
        if not old or not new:
            raise UserError(f"{flag} takes two names with = between them, not {each!r}")
        pairs[old] = new
    return pairs


def _reports_in(path: Path, delimiter: str) -> dict[str, str]:
    with suppress(OSError, UnicodeError, csv.Error, KeyError):
        lines = csv.DictReader(
            path.read_text("utf-8-sig").splitlines(), restval="", delimiter=delimiter
        )
        reports = (each for each in lines if each["record"] == "report")
        return {
            e["asset_id"]: e["name"] or e["asset_id"] for e in reports if e["asset_type"] != "file"
        }
    return {}


def _report(graph: Graph, lines: list[Line], path: Path) -> None:
    content = graph.content
    assets = Counter(each.type for each in (*content.reports.values(), *content.datasets.values()))
    counts = (f"{count:,} {noun}{'s' * (count != 1)}" for noun, count in assets.items())
    print(f"Wrote {', '.join(counts)} to {path}")

    fields: list[Uses] = [e.column(name) for e in content.datasets.values() for name in e.fields]
    fields += [uses for tiles in graph.tiles.values() for key, uses in tiles.items() if key[1]]
    causes = [{e.cause for e in graph.behind(uses) if e.kind is Kind.UNKNOWN} for uses in fields]
    print(f"Fields resolved: {common.fraction(causes.count(set()), len(fields))}")
    names = {line.asset_id: line.name for line in lines if line.name}
    problems: dict[str, list[str]] = {}
    for line in lines:
        if line.record in ("problem", "blind"):
            problems.setdefault(line.detail, []).append(names[line.asset_id])
    for cause, where in sorted(problems.items(), key=lambda each: -len(each[1]))[:_MAX_LISTED]:
        print(f"  {_some_of(sorted(set(where)), 3)}: {cause}")
    if len(problems) > _MAX_LISTED:
        print(f"  and {len(problems) - _MAX_LISTED:,} more causes, which impact_gaps will list")

    for limit in content.limits:
        print(f"Note: {limit}")

    tables = {line[2:5] for line in lines if line.record in ("edge", "maybe")}
    schemas = Counter(schema or "no schema" for _, schema, _ in tables)
    listed = [f"{schema} ({count})" for schema, count in schemas.most_common()]
    print(f"Tables read: {len(tables):,}" + (f", in {_some_of(listed)}" if tables else ""))
    if "no schema" in schemas:
        sys.stdout.flush()
        common.warn(
            "a table without a schema matches no dbt relation; say where such tables are, as in "
            "--map-connection '*=analytics'"
        )


def _some_of(names: list[str], most: int = _MAX_LISTED) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if names[most:] else "")
