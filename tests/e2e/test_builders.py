"""explain, verify, diff and pending."""

import json
import random
import re
import shutil
import subprocess

import model
import pytest
from harness import EPOCH, PROGRAM, START, creator, registry, sets, table

DAY = [(START, "ann", 1, 9000), (START, "ann", 2, 600), (START, "bob", 2, 300), (START, "bob", 3, 30),
       (START, "eve", 3, 240), (START, creator(1), 1, 600), (START, "zed", 4, 120), (START, "bot", 4, 900)]
BUNDLE = f"out/epoch-{EPOCH}"


@pytest.fixture
def settled(desk):
    desk.settle(desk.write("day.csv", table(DAY)), "--amount", 900,
                *sets(rule__max_games=3, rule__excluded_players=desk.write("bots", "bot")))
    return desk


def test_explain_says_why_and_how_far(settled):
    settled.run("explain", "--game", 1, says=["The creator's own play (1 player)", "-30000", "Rank 1", "776 wei"])
    settled.run("explain", "--game", 4, "--epoch", EPOCH, says=["Below the cut", "2001 points short"])
    settled.run("explain", "--creator", creator(5), says="None of its play counts")


def test_verify_fails_on_any_changed_figure_even_with_fresh_hashes(settled):
    settled.run("verify", BUNDLE, says=["follow from audit.csv", "trust"])
    original, rng, tried = settled.bundle(), random.Random(6), 0
    manifest = original["manifest.json"].decode()
    for name, content in original.items():
        # The manifest's other figures, such as the block, are stated facts that nothing else depends on.
        figures = rb'"(?:amount|total_weight|dust|epoch|players|balance|reserved|free|cap_minutes)": "?(\d)' \
            if name == "manifest.json" else rb"(\d)"
        places = [match.start(1) for match in re.finditer(figures, content)]
        for place in rng.sample(places, min(len(places), 25)):
            forged = content[:place] + b"%d" % ((content[place] - 47) % 10) + content[place + 1:]
            settled.write(f"{BUNDLE}/manifest.json",
                          manifest.replace(model.keccak256(content), model.keccak256(forged)))
            settled.write(f"{BUNDLE}/{name}", forged)
            settled.run("verify", BUNDLE, exit=1, says="does not verify")
            tried += 1
        settled.write(f"{BUNDLE}/{name}", content)
    assert tried > 150
    (settled.folder / BUNDLE / "audit.csv").unlink()
    settled.run("verify", BUNDLE, exit=1, says="audit.csv is missing")


def test_verify_says_when_it_could_not_recompute(desk):
    desk.settle(desk.write("day.csv", table(DAY)), "--amount", 5, *sets(output__audit="false"))
    desk.settle("--weights", desk.write("w.csv", f"game_id,weight\n1,{2**200}\n2,0\n"), epoch=EPOCH + 1)
    for epoch in (EPOCH, EPOCH + 1):
        desk.run("verify", f"out/epoch-{epoch}", says="no audit.csv")


def test_diff_tries_a_rule_before_it_is_adopted(settled):
    trial = settled.settle("--dry-run", "--replan", *sets(rule__budget_minutes=1))
    changes = settled.json("diff", BUNDLE, settled.write("trial.json", json.dumps(trial)))["changes"]
    before, after = ({c["game_id"]: int(c["share"]) for c in claims} for claims in (settled.claims(), trial["claims"]))
    assert {c["game_id"]: int(c["change"]) for c in changes} == {g: after[g] - before.get(g, 0) for g in after}
    settled.run("diff", BUNDLE, BUNDLE, says="3 unchanged")


def test_signals_can_be_saved_as_an_exclusion_list(desk):
    rng = random.Random(1)
    people = [(START + rng.randrange(80000), f"person{n}", game, 900) for n in range(30) for game in (1, 2)]
    farm = [(START + 600, f'#bot,"{n}', 1, 1800) for n in range(6)] + [(START, "sleepless", 2, 86400)]
    farm += [(START + 777 * n, f"captive{n}", 3, 600) for n in range(12)]
    desk.run("ingest", desk.write("day.csv", table(people + farm)))
    signals = desk.json("explain", "--signals", "--epoch", EPOCH, "--save", "farm.txt")["signals"]
    assert [(s["kind"], len(s["players"])) for s in signals] \
        == [("never_stops", 1), ("same_minutes", 6), ("captive_game", 12)]
    assert desk.settle(*sets(rule__excluded_players="farm.txt"))["calldata"] \
        == model.calldata(EPOCH, model.weights(model.minute_sets(people, START), registry(5)), 1000)


def test_pending_shows_plans_and_an_estimate(settled):
    settled.run("ingest", settled.write("now.csv", table([(START + 3 * 86400, "ann", 2, 600)])))
    answer = settled.json("pending", "--creator", creator(2), "--estimate")
    assert answer["total"] == "0"
    assert [(r["epoch"], r["share"], r["status"]) for r in answer["rewards"] + answer["estimates"]] \
        == [(EPOCH, "97", "planned"), (EPOCH + 3, "100", "estimate")]


def test_pending_works_for_a_user_who_cannot_write_the_data(settled):
    (settled.folder / "playshare.db").chmod(0o755)
    for path in (settled.folder / "playshare.db").iterdir():
        path.chmod(0o666 if path.name == "lock.mdb" else 0o444)
    reader = {}
    if (settled.folder / "day.csv").stat().st_uid == 0:
        settled.folder.chmod(0o755)
        reader = {"user": 65534, "group": 65534, "env": {"ASAN_OPTIONS": "detect_leaks=0"}}
    shutil.copy(PROGRAM, settled.folder)
    answer = subprocess.check_output(["./playshare", "pending", "--game", "1"], cwd=settled.folder, **reader)
    assert b"planned" in answer
