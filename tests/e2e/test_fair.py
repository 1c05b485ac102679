"""The fair rule: against the model, as properties, and what a frozen plan pins."""

import csv
import io
import json
import random
from pathlib import Path

import model
import pytest
import simulation
from harness import EPOCH, PROGRAM, START, Desk, registry, sets, table
from platform_model import farm
from test_properties import random_day, random_rule

DAY = 86400
FAIR = sets(rule__preset="fair")


def weights_of(desk, epoch=EPOCH):
    return {claim["game_id"]: int(claim["weight"]) for claim in desk.claims(epoch)}


def regulars(days, count=20):
    return [(START + day * DAY + 60 * n, f"regular{n}", 1 + n % 3, 1800) for day in days for n in range(count)]


@pytest.mark.parametrize("seed", range(30))
def test_the_plan_is_the_models(desk, seed):
    rng = random.Random(seed)
    rows, games = random_day(rng, 900), registry(30)
    rule = dict(random_rule(rng), share_minutes=seed % 5 > 0, newcomer_bps=rng.choice([0, 500, 2000, 9000, 10000]),
                proven_days=rng.choice([1, 3, 5]))
    players = sorted({model.identity(row[1]) for row in rows})
    earlier = [(START - day * DAY + 600, player, 99, 0) for day in rng.sample(range(1, 33), rng.choice([5, 8, 20]))
               for player in rng.sample(players, 12)]
    history = [{player for player, _ in model.minute_sets(rows + earlier, START - day * DAY)} for day in range(1, 29)]
    lists = dict(proven_players=rng.sample(players, 6)) if seed % 3 == 0 else {}
    if seed % 6 == 0:
        rule["proven_days"] = 0
    desk.state(games=games)
    desk.run("ingest", desk.write("earlier.csv", table(earlier)))
    desk.settle(desk.write("day.csv", table(rows)), *sets(**{f"rule__{k}": v for k, v in rule.items()}),
                *sets(**{f"rule__{k}": desk.write(k, table([[e] for e in v], None)) for k, v in lists.items()}))
    expected = model.weights(model.minute_sets(rows, START), games, history, **lists, **rule)
    assert weights_of(desk) == expected
    desk.run("verify", f"out/epoch-{EPOCH}")
    desk.run("snapshot", "check")
    for game in range(1, 9):
        for source in ([], [f"out/epoch-{EPOCH}"]):
            lines = desk.json("explain", "--game", game, *source)["lines"]
            assert sum(int(line[2]) for line in lines) == expected.get(game, 0)


@pytest.mark.parametrize("seed", range(8))
def test_splitting_and_tabs_gain_nothing(tmp_path, seed):
    """Rounding down can move less than a point for each pair, and never lifts a total above the minutes played."""
    rng = random.Random(seed)
    rows = [(START + 60 * minute, f"p{player}", rng.randint(1, 3), 0) for player in range(12)
            for minute in rng.sample(range(1440), rng.choice([20, 100, 700]))]

    def weights(name, day):
        desk = Desk(tmp_path / name)
        desk.settle(desk.write("day.csv", table(day)), *FAIR)
        return weights_of(desk)

    honest = weights("honest", rows)
    divided = weights("split", [(t, p, rng.choice([1, 4, 5]) if g == 1 else g, d) for t, p, g, d in rows])
    assert sum(divided.get(game, 0) for game in (1, 4, 5)) <= honest[1] + 12
    tabbed = weights("tabs", rows + [(t, p, tab, d) for t, p, g, d in rows if g == 1 for tab in (4, 5)])
    assert sum(tabbed.values()) <= sum(honest.values()) + 3 * 12
    assert sum(tabbed[game] for game in (1, 4, 5)) <= honest[1] + 12


@pytest.mark.parametrize("wallets", [3, 300, 30000])
def test_fresh_wallets_take_a_fifth_at_most(desk, wallets):
    fresh = [(START + n, f"0x{n + 1:040x}", 5, 7200) for n in range(wallets)]
    desk.settle(desk.write("days.csv", table(regulars(range(-7, 1)) + fresh)), *FAIR)
    assert weights_of(desk) == {1: 210000, 2: 210000, 3: 180000, 5: 150000}
    manifest = json.loads(desk.bundle()["manifest.json"])
    assert manifest["format"] == 2 and manifest["newcomers"]["step"] == "limited"
    assert b"regular" not in b"".join(desk.bundle().values())


def test_a_new_store_says_that_it_cannot_tell_who_is_new(desk):
    day = desk.write("days.csv", table(regulars(range(-6, 1)) + [(START, "fresh", 5, 7200)]))
    desk.settle(day, *FAIR, "--quiet", says="newcomers")
    assert weights_of(desk)[5] == 120000


def test_a_frozen_plan_pins_who_was_proven(desk):
    fresh = [(START + n, f"fresh{n}", 5, 7200) for n in range(9)]
    options = [*FAIR, *sets(rule__proven_players=desk.write("proven.txt", "nobody\n"))]
    desk.settle(desk.write("days.csv", table(regulars(range(-7, 1)) + fresh)), *options)
    frozen = desk.bundle()
    desk.run("ingest", desk.write("late.csv",
                                  table([(t - day * DAY, *rest) for t, *rest in fresh for day in (1, 2, 3)])))
    (desk.folder / f"out/epoch-{EPOCH}/audit.csv").unlink()
    desk.settle(*options)
    assert desk.bundle() == frozen
    desk.run("snapshot", "check")
    desk.write("proven.txt", "fresh1\n")
    desk.settle(*options, exit=4, says="rule.proven_players")
    assert desk.bundle() == frozen
    desk.settle(*options, "--replan")
    assert weights_of(desk)[5] == 9 * 120000


def test_pruning_keeps_what_the_next_epochs_need(tmp_path):
    days = table(regulars(range(-8, 1)) + [(START + n, f"fresh{n}", 5, 7200) for n in range(9)])

    def bundle(name, prune):
        desk = Desk(tmp_path / name)
        desk.run("ingest", desk.write("days.csv", days))
        desk.settle(*FAIR, "--amount", 10, epoch=EPOCH - 1)
        earlier = desk.bundle(EPOCH - 1)
        desk.state(block=101, reserved="10", settled_epochs=list(range(EPOCH - 8, EPOCH)))
        if prune:
            assert len(desk.json("snapshot", "prune", "--state", "state.json", "--keep-days", 0)["pruned"]) == 8
        desk.settle(*FAIR)
        desk.run("snapshot", "check")
        assert desk.bundle(EPOCH - 1) == earlier and weights_of(desk)[5] == 150000
        return desk.bundle()

    assert bundle("pruned", True) == bundle("whole", False)


@pytest.mark.parametrize("column, value", [("shared", "1799999"), ("shared", "15000"), ("proven", "0")])
def test_verify_recounts_the_new_columns(desk, column, value):
    desk.settle(desk.write("days.csv", table(regulars(range(-7, 1)) + [(START, "fresh", 5, 600)])), *FAIR)
    files = desk.bundle()
    rows = list(csv.DictReader(io.StringIO(files["audit.csv"].decode())))
    rows[0][column] = value
    forged = table([row.values() for row in rows], rows[0].keys()).encode()
    desk.write(f"out/epoch-{EPOCH}/audit.csv", forged)
    desk.write(f"out/epoch-{EPOCH}/manifest.json", files["manifest.json"].replace(
        model.keccak256(files["audit.csv"]).encode(), model.keccak256(forged).encode()))
    desk.run("verify", f"out/epoch-{EPOCH}", exit=1, says="does not verify")


@pytest.mark.parametrize("settings, named", [
    (dict(rule__newcomer_bps=10001), "rule.newcomer_bps"), (dict(rule__proven_days=29), "rule.proven_days"),
    (dict(rule__preset="fairest"), "rule.preset"), (dict(rule__share_minutes="half"), "rule.share_minutes"),
    (dict(rule__preset="fair", rule__proven_days=0), "rule.proven_players"),
    (dict(approval__shift_bps=-1), "approval.shift_bps")])
def test_bad_settings_are_named(desk, settings, named):
    desk.settle(desk.write("day.csv", table(regulars([0]))), *sets(**settings), exit=2, says=named)


def test_a_setting_that_is_given_wins_over_the_preset(desk):
    desk.write("playshare.ini", "[rule]\nbudget_minutes = 10\npreset = fair\n")
    desk.settle(desk.write("day.csv", table(regulars([0], 1))), "--config", "playshare.ini")
    assert weights_of(desk) == {1: 10000}


@pytest.mark.slow
def test_farms_are_held_and_honest_days_are_not():
    assert simulation.honest_holds(Path(PROGRAM), 300) <= 1
    for aged_days, hold in ((0, "newcomers"), (3, "shift")):
        assert hold in simulation.outcome(Path(PROGRAM), simulation.FAIR, farm(60, aged_days), 300)[1]
    assert simulation.outcome(Path(PROGRAM), [], farm(30, 0), 300)[1] == []
