"""The site's check under Node, against verify."""

import json
import random
import re
import shutil
import subprocess

import model
import pytest
from harness import EPOCH, ROOT, START, registry, sets, table

CHECK = ROOT / "output/site/web/check/main.js"
TITLES = [" =1+1", 'a "b", c;\td\r\ne', "\x1f\x7f\\u001f é\u2028", "\u3000@x", "", "😀</script>"]


def refused_by_node(desk, folders):
    result = subprocess.run(["node", CHECK, *folders], cwd=desk.folder, capture_output=True, text=True)
    assert "TypeError" not in result.stderr and "Cannot" not in result.stderr, result.stderr
    refused = set(re.findall(r"^(\S+) does not check out", result.stderr, re.M))
    assert result.returncode == bool(refused) and result.stdout.count("checks out.") == len(folders) - len(refused)
    return refused


def forge(rng, files):
    """Changes a digit, a word, a line or a byte in one file, and mostly mends its hash."""
    name = rng.choice([*files, "manifest.json", "audit.csv" if "audit.csv" in files else "games.csv"])
    content, lines = files[name], files[name].splitlines(keepends=True)
    place, at = rng.choice(list(re.finditer(rb"\d", content))).start(), rng.randrange(len(lines))
    word = rng.choice(list(re.finditer(rb"[a-z_]{4,}|,(?=\n)|$", content)))
    words = [b"", b"true", b"false", b"null", b"too_short", b",self_play", b",excluded_player", b"not_eligible",
             b"hidden"]
    forged = rng.choice([content[:place] + b"%d" % rng.randrange(10) + content[place + 1:]] * 4 + [
        content[:word.start()] + rng.choice(words) + content[word.end():],
        b"".join(lines[:at] + lines[at + 1:]), b"".join(lines[:at] + [lines[at - 1]] + lines[at:]),
        content[:place] + rng.choice([b"0", b" ", b"\xff", b"-", b"\r"]) + content[place:]])
    manifest = files["manifest.json"]
    if rng.random() < 0.95:
        manifest = manifest.replace(model.keccak256(content).encode(), model.keccak256(forged).encode())
    return {**files, "manifest.json": manifest, name: forged}


@pytest.mark.parametrize("kind", ["classic", "fair", "fair-list", "no-audit", "fair-no-audit", "weights",
                                  "fair-weights"])
def test_it_agrees_with_verify_on_every_forgery(desk, kind):
    rng = random.Random(kind)
    games = [{**game, "title": title, "hidden": game["id"] == 6} for game, title in zip(registry(7), TITLES + ["x"])]
    players = [f"p{n}" for n in range(12)] + [games[0]["creator"]]
    rows = [(START - day * 86400, player, 1, 0) for day in range(1, 9) for player in players[:5]]
    rows += [(START + rng.randrange(9000), rng.choice(players), rng.randint(1, 8), rng.choice([0, 300, 9000]))
             for _ in range(70)]
    desk.state(games=games, balance=10**19 + 7)
    options = sets(rule__preset="fair" if "fair" in kind else "classic", output__audit="no-audit" not in kind,
                   rule__max_games=4, rule__max_share_bps=2600, rule__bonus_minutes=1,
                   rule__excluded_players=desk.write("out.txt", "p3\n"),
                   rule__excluded_games=desk.write("games.txt", "7\n"))
    if "list" in kind:
        options += sets(rule__proven_days=0, rule__proven_players=desk.write("proven.txt", "p1\np2\n"),
                        rule__eligible_players=desk.write("in.txt", "\n".join(players[1:])))
    scores = "game_id,weight\n" + "".join(f"{game},{rng.getrandbits(90) * (game != 2)}\n" for game in range(1, 8))
    desk.settle(*options, *["--weights", desk.write("w.csv", scores)] if "weights" in kind
                else [desk.write("d.csv", table(rows))])
    honest, folders = f"out/epoch-{EPOCH}", [f"forged/{number}" for number in range(150)]
    for folder in folders:
        for name, content in forge(rng, desk.bundle()).items():
            desk.write(f"{folder}/{name}", content)
    verdicts = json.loads(desk.run("verify", honest, *folders, "--json", exit=1).stdout)["bundles"]
    refused = {verdict["bundle"] for verdict in verdicts if not verdict["verified"]}
    assert honest not in refused and len(refused) > 90
    assert refused_by_node(desk, [honest, *folders]) == refused


def test_bundles_of_many_unregistered_games_and_of_long_files(desk):
    rows = [(START, f"p{n % 7000}", 1 + n % 5 if n % 6 else 10 + n, 60 * (2 + n % 9)) for n in range(66000)]
    desk.settle(desk.write("day.csv", table(rows)))
    assert refused_by_node(desk, [f"out/epoch-{EPOCH}"]) == set()


def test_it_is_an_approval_command(due):
    shutil.copytree(CHECK.parent, due.folder / "check")
    due.configure(approval__command="node check/main.js")
    due.nightly(*sets(signer__rpc=""))
    claims = due.folder / f"out/epoch-{due.epoch}/claims.csv"
    honest = claims.read_text()
    claims.write_text(honest.replace("A game", "B game"))
    due.nightly(exit=75, says="approval.command")
    claims.write_text(honest)
    due.nightly()
    due.assert_settled_once(0)
