"""whatif, and looking into a player or a game."""

import random

import model
from harness import EPOCH, START, registry, sets, table
from test_fair import DAY, FAIR, regulars
from test_properties import random_day


def shares(rows, epoch, amount, **rule):
    weights = model.weights(model.minute_sets(rows, epoch * DAY), registry(5), **rule)
    return {game: amount * weight // sum(weights.values()) for game, weight in weights.items()}


def test_whatif_replays_each_plan_and_changes_nothing(desk):
    rows = [(time % DAY // 2 + START + day * DAY, *rest) for day in range(3)
            for time, *rest in random_day(random.Random(day), 300)]
    desk.run("ingest", desk.write("days.csv", table(rows)))
    desk.settle("--amount", 300)
    desk.settle("--amount", 500, epoch=EPOCH + 1)
    desk.settle("--amount", 100, "--weights", desk.write("own.csv", "game_id,weight\n1,5\n"), epoch=EPOCH + 2)
    desk.state(block=101, reserved="300", settled_epochs=[EPOCH])
    desk.run("status", "--state", "state.json")
    late = [(START + 5, f"late{n}", 4, 3000) for n in range(9)]
    desk.run("ingest", desk.write("late.csv", table(late)))
    before = desk.files("playshare.db"), desk.files("out")

    def totals(day, **rule):
        days = shares(day, EPOCH, 300, **rule), shares(day, EPOCH + 1, 500, **rule)
        return {game: sum(each.get(game, 0) for each in days) for game in range(1, 6)}

    for options, day in (([], rows), (["--late"], rows + late)):
        told = desk.json("whatif", "--from", EPOCH, "--to", "2025-12-26", *sets(rule__cap_minutes=20), *options,
                         says="--weights")
        paid, would = totals(rows), totals(day, cap_minutes=20)
        assert told["games"] == [dict(game_id=game, paid=str(paid[game]), would=str(would[game]),
                                      difference=str(would[game] - paid[game])) for game in paid]
        assert told["left_out"] == [dict(epoch=EPOCH + 2, reason="weights")] and paid != would
    assert {game["difference"] for game in desk.json("whatif")["games"]} == {"0"}
    desk.run("whatif", *FAIR, says=["would move", "only planned"])
    desk.run("whatif", "--from", EPOCH + 1, "--to", EPOCH, exit=2, says="--from")
    assert (desk.files("playshare.db"), desk.files("out")) == before
    desk.run("snapshot", "prune", "--state", "state.json", "--keep-days", 0)
    assert desk.json("whatif", "--to", EPOCH + 1)["left_out"] == [dict(epoch=EPOCH, reason="pruned")]


def test_a_players_days(desk):
    wallet = "0x" + "ab" * 20
    own = [(START - day * DAY, wallet, 1, 600) for day in range(4)] + [(START, wallet, 2, 300), (START, wallet, 9, 600)]
    desk.settle(desk.write("days.csv", table(regulars(range(-7, 1)) + own)), *FAIR)
    days = desk.json("explain", "--player", wallet.upper(), *FAIR)["days"]
    assert [(day["epoch"], day["days_seen"], day["proven"]) for day in days] \
        == [(EPOCH - 3 + seen, seen, seen == 3) for seen in range(4)]
    assert [tuple(game.values()) for game in days[-1]["games"]] \
        == [(1, 10, 7500, None), (2, 5, 2500, None), (9, 10, 0, "unregistered")]
    desk.run("explain", "--player", "nobody", says="on 0 of 8")


def test_a_farm_with_decoys_is_signalled_and_its_list_excludes_it(desk):
    rng = random.Random(1)
    names = [f"0x{rng.getrandbits(160):040x}" for _ in range(40)] + ['#odd, "name"', "José"]
    farm = [row for name in names for row in ((START + rng.randrange(70000), name, 5, rng.randrange(6000, 7200)),
                                              (START + 80000, name, rng.randint(1, 3), rng.randrange(130, 300)))]
    honest = [(time, player, 1 + (game + shift) % 4, duration - shift * 60 - time % 7 * 60)
              for time, player, game, duration in regulars(range(-7, 1), 200) for shift in (0, 1, 2)]
    desk.settle(desk.write("days.csv", table(honest + farm)), *FAIR)
    signals = [signal for signal in desk.json("explain", "--signals", *FAIR)["signals"]
               if signal["kind"] in ("newcomer_game", "devoted_game")]
    assert sorted((signal["kind"], signal["game_id"]) for signal in signals) \
        == [("devoted_game", 5), ("newcomer_game", 5)]
    listed = desk.json("explain", "--game", 5, "--players", "--save", "farm.txt")["players"]
    assert sorted(player["player"] for player in listed) == sorted(names)
    assert all(len(player["other_games"]) == 1 and player["days_seen"] == 0 for player in listed)
    assert (desk.folder / "farm.txt").stat().st_mode & 0o077 == 0
    desk.run("explain", "--game", 5, "--players", "--save", "farm.txt", exit=2, says="--force")
    desk.settle("--replan", *FAIR, *sets(rule__excluded_players="farm.txt"))
    assert [claim["game_id"] for claim in desk.claims()] == [1, 2, 3, 4]
