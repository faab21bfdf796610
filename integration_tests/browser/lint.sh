#!/usr/bin/env bash
# Lints the page's script and stylesheet with Biome, which it installs.
set -euo pipefail
cd "$(dirname "$0")"

# Biome is one binary, so the version alone pins everything.
version=2.6.12

if ! command -v npm >/dev/null; then
  echo "Linting the page needs npm. Install it, or run integration_tests/browser/install.sh." >&2
  exit 1
fi
biome=biome/$version/node_modules/.bin/biome
[ -x "$biome" ] ||
  npm install --silent --no-save --ignore-scripts --prefix "biome/$version" "@biomejs/biome@$version"

# A dbt package can only ship them inside macros. Blanking the lines of Jinja keeps the line numbers.
for file in script.js style.css; do
  sed -E 's/^\{[#%].*//' "../../macros/output/page/${file%.*}.sql" >"biome/$file"
done
"$biome" lint --error-on-warnings biome/script.js biome/style.css
