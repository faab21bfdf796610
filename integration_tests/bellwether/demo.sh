#!/usr/bin/env bash
# Builds Bellwether on DuckDB and asks who reads ship_region. Run it with `make demo`.
set -euo pipefail
cd "$(dirname "$0")"

show() {
  printf '\n$ dbt run-operation %s --args '\''%s'\''\n\n' "$1" "$2"
  dbt --quiet run-operation "$1" --args "$2" "${@:3}"
}

rm -f bellwether.duckdb
echo "Building Bellwether and its registry..."
dbt --quiet deps
dbt --quiet build --exclude package:dbt_impact
dbt --quiet build -s +package:dbt_impact

show impact '{table: orders_daily, column: ship_region}'
