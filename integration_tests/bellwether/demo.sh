#!/usr/bin/env bash
# Builds Bellwether on DuckDB, asks who reads two of its columns, and replays the night that one of
# them is dropped, from the first note to the all-clear. Run it with `make demo`.
set -euo pipefail
cd "$(dirname "$0")"

# The story's date and state. Each command gets them, and none shows them.
story='{}'
refresh() { dbt --quiet build -s +package:dbt_impact --vars "$story"; }
say() { printf '\n# %s\n' "$*"; }
show() {
  printf '\n$ dbt-impact'
  for word in "$@"; do
    if [[ $word == *' '* ]]; then printf " '%s'" "$word"; else printf ' %s' "$word"; fi
  done
  printf '\n\n'
  dbt-impact "$@" --vars "$story" 2>&1
}

rm -f bellwether.duckdb
say "Building Bellwether and its registry..."
[ -e dbt_packages/dbt_impact ] || dbt --quiet deps
dbt --quiet build --exclude package:dbt_impact
story='{impact_bi_input: impact_bi_superset}'
refresh

say "Who would a change to tax_cents reach? Three dashboards are imported from Superset."
show ask orders_daily.tax_cents

say "Night 23: orders_daily loses ship_region and gains promo_code. Every model builds..."
story='{night: 23}'
dbt --quiet build -s orders_daily+ --vars "$story"
refresh
show incident orders_daily.ship_region --since "2026-03-23 02:00" --open --by "Noor Bobbin" \
  --reason "The nightly build replaced ship_region with promo_code" --changed-by "Dana Fleece"
incident=$(dbt-impact status --format json --vars "$story" | grep -o 'inc-[0-9a-f]*' | sed -n 1p)

say "Each person gets their own part. With --dry-run, nothing is sent."
export DBT_IMPACT_NOTIFY_TEAM=jsons://chat.bellwether.example/data-team
export DBT_IMPACT_NOTIFY_TO_MARCO_SPINDLE=jsons://chat.bellwether.example/marco
export DBT_IMPACT_NOTIFY_PEOPLE='mailtos://mail.bellwether.example?from=impact@bellwether.example&to={email}'
show notify --dry-run

say "The CRM still holds bad data, so the incident cannot be resolved yet."
if show resolve "$incident"; then exit 1; fi

say "At 09:30 Dana reverts the change, and at 09:45 Priya runs the sync again..."
story='{night: 22, impact_as_of: "2026-03-23 09:30"}'
dbt --quiet build -s orders_daily+ --vars "$story"
refresh
story='{night: 22, impact_as_of: "2026-03-23 10:00"}'
show resolve "$incident" --remark "Reverted, and the sync ran again" --by "Noor Bobbin"
show incident "$incident" --format markdown

say "The all-clear."
show notify --dry-run
