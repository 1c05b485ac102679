"""Snapshot files, and damage to the store."""

import random

from harness import EPOCH, START, Desk, sets, table

ROWS = [(START + 977 * n, f"player{n % 23}" * (1 + n % 5), 1 + n % 4, 400) for n in range(150)]


def test_regions_merge_in_any_order_and_any_number_of_times(desk):
    whole = Desk(desk.folder / "whole")
    whole.settle(whole.write("day.csv", table(ROWS)))
    for region in range(3):
        desk.run("ingest", "--store", f"region{region}", desk.write(f"{region}.csv", table(ROWS[region::3] + ROWS[:9])))
        desk.run("snapshot", "export", "--store", f"region{region}", f"{region}.snapshot")
    desk.run("snapshot", "merge", "--store", "hub", "2.snapshot", "0.snapshot", "2.snapshot")
    desk.run("snapshot", "export", "--store", "hub", "--epoch", EPOCH, "hub.snapshot")
    for name in ("1", "hub", "0", "1"):
        desk.run("snapshot", "merge", f"{name}.snapshot")
    desk.settle()
    assert desk.bundle() == whole.bundle()
    assert desk.json("status")["epochs"][0]["source_count"] == 3
    good = (desk.folder / "0.snapshot").read_bytes()
    for content, says in [(good[:-1], "cut short"), (good[:40] + b"x" + good[41:], "damaged"), (b"a,b", "not a snap")]:
        desk.refuses("snapshot", "merge", "2.snapshot", desk.write("bad", content), exit=3, says=says)
    desk.run("snapshot", "merge", "--store", "other", "0.snapshot", *sets(epoch__genesis=5), exit=4, says="genesis")


def test_a_damaged_store_gives_exit_1_or_the_right_answer(desk):
    desk.run("ingest", desk.write("a.csv", table(ROWS[:70])))
    desk.run("ingest", desk.write("b.csv", table(ROWS[70:])))
    expected, good, rng = desk.settle("--dry-run")["calldata"], desk.files("playshare.db")["data.mdb"], random.Random(8)
    used = [place for place, byte in enumerate(good) if byte]
    flips = [good[:at] + bytes([good[at] ^ 1 << rng.randrange(8)]) + good[at + 1:] for at in rng.sample(used, 200)]
    failures = 0
    for damaged in flips + [good[:size] for size in range(0, len(good), 4096)]:
        desk.write("playshare.db/data.mdb", damaged)
        result = desk.run("settle", "--epoch", EPOCH, "--state", "state.json", "--dry-run", "--json", exit=None)
        assert result.returncode in (0, 1)
        assert "store" in result.stderr if result.returncode else expected in result.stdout
        failures += result.returncode
    assert failures > 20
