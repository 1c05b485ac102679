#!/usr/bin/env bash
# Settles a made-up week in build/demo, under the fair rule and with no node, and writes its site.
set -euo pipefail
PATH=$PWD/build:$PATH
rm -rf build/demo
mkdir build/demo
cd build/demo

show() {
    printf '\n$ %s\n' "$*"
    "$@"
}

# make_day EPOCH: its telemetry, and a vault that has had 1.25 ETH a day and has settled the days before.
make_day() {
    local before=$(($1 - 20439))
    playshare-generate --epoch "$1" --rows $((240000 + before * 25000 + $1 % 3 * 30000)) \
        --players $((6000 + before * 700)) --games 250 >day.csv
    playshare-generate --format state --epoch "$1" --games 250 |
        sed -e "s/\"balance\": \"[0-9]*\"/\"balance\": \"$(((before + 1) * 125))0000000000000000\"/" \
            -e "s/\"reserved\": \"0\"/\"reserved\": \"$((before * 125))0000000000000000\"/" \
            -e "s/\"settled_epochs\": \[\]/\"settled_epochs\": [$(seq -s, 20439 $(($1 - 1)))]/" >state.json
}

show playshare init
for epoch in {20439..20445}; do
    make_day "$epoch"
    # For its first week a store warns that it cannot yet tell who is new.
    playshare settle --quiet --state state.json day.csv 2>>first-week.log
done
make_day 20446
show playshare settle --epoch 2025-12-24 --state state.json day.csv
show playshare explain --game 4
show playshare verify out/epoch-20446
playshare report --quiet --out site
printf '\nAll of this is in build/demo. The site for builders, with a week of epochs:\n  file://%s/site/index.html\n' "$PWD"
