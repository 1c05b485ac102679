"""Snapshot files."""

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
