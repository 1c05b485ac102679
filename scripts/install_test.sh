#!/usr/bin/env bash
# Builds a clone of a git URL, installs it both ways, removes the clone, and then uses what was installed.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# A repository of the working tree, so that changes count before they are committed.
origin=(git --git-dir="$work/origin.git" --work-tree=. -c user.name=test -c user.email=)
git init -q --bare "$work/origin.git"
"${origin[@]}" add -A
"${origin[@]}" commit -q -m "The working tree"
git clone -q "file://$work/origin.git" "$work/clone"

cd "$work"
cmake -S clone -B clone/build -DPLAYSHARE_TESTS=OFF >/dev/null
cmake --build clone/build --parallel "$(nproc)" >/dev/null
cmake --install clone/build --prefix "$work/prefix" >/dev/null
cpack --config clone/build/CPackConfig.cmake -B packages >/dev/null
clone/build/playshare-generate --rows 20000 --players 500 >day.csv
clone/build/playshare-generate --format state >state.json
cp clone/tests/completion.zsh .
rm -rf clone origin.git

dpkg-deb --extract packages/*.deb unpacked
apt-get install --simulate "$work"/packages/*.deb >/dev/null
depends=$(dpkg-deb --field packages/*.deb Depends)
for library in libcurl4 libgmp libgomp liblmdb libxxhash libnettle libjansson libinih libisal libzstd libsecp256k1 libseccomp \
    libutf8proc libsnappy liblz4 libbrotli; do
    grep -q "$library" <<<"$depends"
done

# bash_offers PREFIX WORD...: what bash offers for the last word.
bash_offers() {
    # shellcheck source=/dev/null
    source "$1/share/bash-completion/completions/playshare"
    COMP_WORDS=(playshare "${@:2}")
    COMP_CWORD=$(($# - 1))
    _playshare playshare "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    echo "${COMPREPLY[*]}"
}

for prefix in "$work/prefix" "$work/unpacked/usr"; do
    echo "Trying ${prefix#"$work/"}"
    cd "$(mktemp -d -p "$work")"
    cp "$prefix/share/doc/playshare/examples/playshare.ini" .
    "$prefix/bin/playshare" settle --quiet --epoch 2025-12-24 --state ../state.json ../day.csv
    "$prefix/bin/playshare" verify out/epoch-20446 >/dev/null
    "$prefix/bin/playshare" report --quiet --out site
    grep -q '<script' site/index.html
    test -s "$prefix/lib/systemd/system/playshare.service" -a -s "$prefix/lib/systemd/system/playshare.timer"
    mandoc -T lint -W error "$prefix/share/man/man1/playshare.1"
    manual=$(mandoc "$prefix/share/man/man1/playshare.1" | sed 's/.\x08//g')
    [[ $manual == *--keep-days*rule.cap_minutes* ]]
    [[ $(bash_offers "$prefix" su) == submit && $(bash_offers "$prefix" snapshot b) == backup ]]
    [[ $(bash_offers "$prefix" settle --rep) == --replan && $(bash_offers "$prefix" status --rep) == "" ]]
    [[ $(bash_offers "$prefix" sync --set rule.cap) == rule.cap_minutes= ]]
    timeout 60 zsh -f ../completion.zsh "$prefix/share/zsh/vendor-completions"
done
echo "Both installations work."
