#!/usr/bin/env bash
# Builds Bellwether on DuckDB, asks who reads ship_region, and replays the night that it is dropped.
# Run it with `make demo`.
set -euo pipefail
cd "$(dirname "$0")"

show() {
  printf '\n$ dbt run-operation %s --args '\''%s'\''\n\n' "$1" "$2"
  dbt --quiet run-operation "$1" --args "$2" "${@:3}"
}

rm -f bellwether.duckdb
echo "Building Bellwether and its registry..."
[ -e dbt_packages/dbt_impact ] || dbt --quiet deps
dbt --quiet build --exclude package:dbt_impact
dbt --quiet build -s +package:dbt_impact

show impact '{table: orders_daily, column: ship_region}'

night_23=(--vars '{night: 23}')
printf '\nNight 23: orders_daily loses ship_region and gains promo_code. Every model builds...\n'
dbt --quiet build -s orders_daily+ "${night_23[@]}"
dbt --quiet build -s +package:dbt_impact "${night_23[@]}"

show impact_incident '{table: orders_daily, column: ship_region, since: "2026-03-23 02:00",
    reason: The nightly build replaced ship_region with promo_code, changed_by: Dana Fleece,
    open: true}' "${night_23[@]}"
show impact_status '{}' "${night_23[@]}"
