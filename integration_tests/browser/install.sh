#!/usr/bin/env bash
# Installs what the browser tests need on Debian or on GitHub's Ubuntu: a Chromium, and Mermaid.
set -euo pipefail
cd "$(dirname "$0")"

# Sites lag behind Mermaid's releases, so diagrams are checked with an old one and a new one.
mermaid_versions=(11.12.0 13.0.0)

missing=()
[ -n "${IMPACT_TEST_CHROMIUM:-}" ] || command -v chromium >/dev/null ||
  command -v google-chrome >/dev/null || missing+=(chromium fonts-dejavu-core)
command -v npm >/dev/null || missing+=(npm)
if [ ${#missing[@]} -gt 0 ]; then
  as_root=$([ "$(id -u)" = 0 ] || echo sudo)
  $as_root apt-get update -qq
  $as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
fi

# Mermaid's bundle holds its dependencies, so the version alone pins everything.
mkdir -p mermaid
cd mermaid
for version in "${mermaid_versions[@]}"; do
  if [ ! -f "$version.js" ]; then
    archive=$(npm pack --silent "mermaid@$version")
    tar -xzOf "$archive" package/dist/mermaid.min.js >"$version.part"
    mv "$version.part" "$version.js"
    rm "$archive"
  fi
done
