"""Times taking in a query log on DuckDB, against a bare regex split of the same text into words.

Run it from integration_tests: python -m benchmarks.history
"""

from __future__ import annotations

import argparse
import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from harness.history import HISTORY_TABLES, use_history
from harness.project import Project
from harness.warehouses import DuckDB

TABLES = 2000
COLUMNS = 20
MODELS = ["stg_impact_history", *HISTORY_TABLES, "int_impact_readers"]
MODELS += ["impact_readers", "impact_usage"]
SPLIT = r"""
    select count(*), max(word)
    from (select unnest(regexp_split_to_array(query_text, '\W+')) as word from query_log)
"""
# Every text is unique. A job's runs differ in comments and literals, or in a name as well.
WORKLOADS = {"repeated": "job", "distinct": "n"}


def make_project(root: Path) -> Project:
    project = use_history(Project(root, DuckDB(root)), "2026-03-31 00:00")
    tables = [{"name": f"table_{number}"} for number in range(TABLES)]
    source = {"name": "estate", "schema": "main", "tables": tables}
    project.write({"models/estate.yml": {"version": 2, "sources": [source]}})
    columns = ", ".join(f"column_{number} int" for number in range(COLUMNS))
    project.sql(";".join(f"create table {table['name']} ({columns})" for table in tables))
    write_log(project, 0, "n")
    project.refresh()
    return project


def write_log(project: Project, queries: int, number: str) -> None:
    """Thirty days of 10,000 jobs under 200 logins. Every other job joins two tables."""
    project.sql(f"""
        create or replace table query_log as
        select
            timestamp '2026-03-01' + to_seconds(n * 2592000 // {max(queries, 1)}) as started_at,
            'login_' || job % 200 as user_name,
            n::text as query_id,
            format(
                '/* job {{0}}, run {{1}} */ select a.column_{{2}}, a.column_{{3}}, '
                'sum(a.column_{{4}}) as total, count(*) as n_{{7}} '
                'from main.table_{{5}} as a {{6}}'
                'where a.column_0 >= ''key-{{1}}'' and a.column_1 < {{1}} '
                'group by 1, 2 order by total desc limit 100',
                job, n, job % 7, 7 + job % 6, 13 + job % 7, job % {TABLES},
                if(job % 2 = 0, '', 'join table_' || (job * 7 + 1) % {TABLES}
                    || ' as b on a.column_0 = b.column_0 '),
                {number}
            ) as query_text
        from (select range as n, range * 7919 % 10000 as job from range({queries}))
    """)


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def take_in(project: Project) -> float:
    return cpu_seconds(lambda: project.dbt("run", "-s", *MODELS))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[250_000, 500_000, 1_000_000])
    parser.add_argument("--workloads", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        project = make_project(Path(folder))
        fixed = take_in(project)
        print(f"CPU seconds. With an empty log the command takes {fixed:.1f}, which is left out.")
        print("workload    queries   split  intake  ratio  unchanged  load")
        for workload in options.workloads:
            for size in options.sizes:
                write_log(project, size, WORKLOADS[workload])
                for table in HISTORY_TABLES:
                    project.sql(f"delete from main_impact.{table}")
                split = cpu_seconds(lambda: project.sql(SPLIT))
                first, again = take_in(project) - fixed, take_in(project) - fixed
                [(reads,)] = project.rows("impact_usage", "sum(queries)")
                assert reads == size + size // 2, f"{reads} reads were counted"
                print(
                    f"{workload:9} {size:9,} {split:7.1f} {first:7.1f} {first / split:6.2f}"
                    f" {again:10.1f} {os.getloadavg()[0]:5.1f}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
