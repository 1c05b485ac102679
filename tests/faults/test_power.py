"""No power cut loses a transaction that was broadcast, or a plan that was reported."""

import random
import shutil

import pytest
from harness import EPOCH, START, Desk, large_day, table
from injection import INJECTOR
from power import trace

pytestmark = pytest.mark.skipif(not INJECTOR.exists(), reason="the sanitizers cannot run under strace")


def cuts(desk, command, scratch):
    """Yields what may be left after a cut at each point, and what had been said by then."""
    rng = random.Random(1)
    for disk, said in trace(desk, command, scratch / "trace"):
        for share in (0, rng.random()):
            shutil.rmtree(scratch / "left", ignore_errors=True)
            disk.root.save(scratch / "left", lambda: rng.random() < share)
            left = Desk(scratch / "left")
            left.run("snapshot", "check")
            yield left, said


def stage(desk, epoch):
    return desk.json("status", "--epoch", epoch)["epochs"][0]["status"]


def test_a_night(due, tmp_path_factory):
    seen = set()
    for left, said in cuts(due, ["nightly", "telemetry"], tmp_path_factory.mktemp("cut")):
        found = stage(left, due.epoch)
        seen.add(found)
        if b"eth_sendRawTransaction" in said:
            assert found in ("sent", "settled")
        if left.bundle(due.epoch):
            assert found != "open" and left.bundle(due.epoch) == due.bundle(due.epoch)
    assert seen == {"open", "planned", "sent", "settled"} and found == "settled"


@pytest.mark.parametrize("replan, large", [(False, False), (True, False), (False, True)])
def test_a_settle(desk, replan, large, tmp_path_factory):
    rows = [(START + 600 * n, f"player{n}", 1 + n % 4, 400) for n in range(140)]
    desk.write("day.csv", large_day() if large else table(rows))
    if replan:
        desk.settle("day.csv", "--amount", 5)
    command = ["settle", "--epoch", EPOCH, "--state", "state.json", "--replan", "--amount", 7, "day.csv"]
    for left, said in cuts(desk, command, tmp_path_factory.mktemp("cut")):
        frozen = left.json("status", "--epoch", EPOCH)["epochs"][0]["amount"]
        assert frozen in (["7"] if said else ["7", "5" if replan else None])
        if said or "settle.calldata" in left.bundle():
            assert int(left.bundle()["settle.calldata"][202:266], 16) == int(frozen)
    assert said


def test_a_new_store_is_in_its_folder_before_its_first_commit_is_noted(desk, tmp_path):
    desk.write("day.csv", table([(START, "player", 1, 400)]))
    steps = trace(desk, ["ingest", "day.csv"], tmp_path / "trace")
    stores = (disk.root.content().get("playshare.db") for disk, _ in steps)
    noted = ["data.mdb" in store.synced for store in stores if store and "last-commit" in store.content()]
    assert noted and all(noted)


def test_a_backup(desk, tmp_path_factory):
    desk.settle(desk.write("day.csv", table([(START, "player", 1, 400)])))
    for left, said in cuts(desk, ["snapshot", "backup", "backup"], tmp_path_factory.mktemp("cut")):
        assert left.json("snapshot", "check", "--store", "backup")["plans"] in ([1] if said else [0, 1])
    assert said
