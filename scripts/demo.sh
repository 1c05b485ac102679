#!/usr/bin/env bash
# Settles a made-up day in build/demo, with no node and no settings.
set -euo pipefail
PATH=$PWD/build:$PATH
rm -rf build/demo
mkdir build/demo
cd build/demo

show() {
    printf '\n$ %s\n' "$*"
    "$@"
}

playshare-generate --format state --games 250 >state.json
playshare-generate --rows 400000 --players 10000 --games 250 >day.csv
show playshare settle --epoch 2025-12-24 --state state.json day.csv
echo
echo "All of this is in build/demo."
