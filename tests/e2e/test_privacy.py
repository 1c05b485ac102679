"""Where players' ids are kept, who can read them, and when they go."""

import fcntl
import os
import random

import lmdb
from harness import EPOCH, START, sets, table


def modes(desk, *names):
    paths = [found for name in names for found in (desk.folder / name, *(desk.folder / name).rglob("*"))]
    return {path.name: path.stat().st_mode & 0o777 for path in paths if not path.name.endswith(".lock")}


def records(desk):
    with lmdb.open(str(desk.folder / "playshare.db"), readonly=True, lock=False) as store, store.begin() as snapshot:
        return b"".join(value for _, value in snapshot.cursor())


def test_new_files_with_ids_are_private_and_a_reader_who_is_let_in_stays_in(desk):
    desk.write("day.csv", table([(START, "player", 1, 400), ("never", "player", 1, 400)]))
    desk.run("ingest", "day.csv", *sets(input__max_rejected_bps=5000))
    desk.run("snapshot", "export", "snapshot")
    desk.run("snapshot", "backup", "backup")
    desk.run("explain", "--signals", "--epoch", EPOCH, "--save", "list")
    assert set(modes(desk, "playshare.db", "playshare.db-rejects", "snapshot", "backup", "list").values()) \
        == {0o600, 0o700}
    for name in ("data.mdb", "last-commit"):
        (desk.folder / "playshare.db" / name).chmod(0o640)
    desk.settle()
    assert modes(desk, "playshare.db")["last-commit"] == 0o640


def test_a_changing_list_takes_little_room_and_prune_takes_its_ids(desk):
    rng, days = random.Random(1), 12
    banned = {f"banned-{rng.getrandbits(64):x}" for _ in range(3000)}
    desk.state(timestamp=START + 86400 * days)
    for day in range(days):
        banned = set(rng.sample(sorted(banned), len(banned) - 3)) | {f"only-on-day-{day}-"}
        banned -= {f"only-on-day-{day - 1}-"}
        desk.write("day.csv", table([(START + 86400 * day, name, 1, 400) for name in ("player", min(banned))]))
        desk.settle("day.csv", "--amount", 1, *sets(rule__excluded_players=desk.write("bans", "\n".join(banned))),
                    epoch=EPOCH + day)
    assert len(records(desk)) < 3 * len("".join(banned))
    assert desk.json("snapshot", "check")["recounted_plans"] == days
    for pruned in ([0, 1, 5, 11], range(days)):
        desk.state(timestamp=START + 86400 * days, settled_epochs=[EPOCH + day for day in pruned])
        desk.run("snapshot", "prune", "--keep-days", 0, "--state", "state.json")
        assert desk.json("snapshot", "check")["recounted_plans"] == days - len(pruned)
        assert [day for day in range(days) if f"only-on-day-{day}-".encode() not in records(desk)] == list(pruned)
    assert b"banned" not in records(desk)


def test_files_that_are_read_again_bring_no_ids_back_into_a_pruned_epoch(desk):
    desk.write("telemetry/day.csv", table([(START, "someone private", 1, 400)]))
    desk.settle("telemetry")
    desk.state(settled_epochs=[EPOCH])
    desk.run("snapshot", "prune", "--keep-days", 0, "--state", "state.json")
    desk.write("telemetry/day.csv", table([(START, "someone private", 1, 400)], delimiter=";"))
    for files in ("1 new file", "0 new files"):
        assert "late" not in desk.run("nightly", "--state", "state.json", "telemetry", exit=None, says=files).stderr
    assert b"someone private" not in records(desk)
    desk.run("snapshot", "check")


def test_a_process_with_the_same_id_in_another_container(desk):
    desk.run("ingest", desk.write("day.csv", table([(START, "player", 1, 400)])))
    fd = os.open(desk.folder / "playshare.db/lock.mdb", os.O_RDWR)
    # As a reader of every process id would: LMDB locks the byte of its own.
    fcntl.lockf(fd, fcntl.LOCK_EX, 1 << 22, 1)
    desk.run("status", exit=75, says="another container")
    os.close(fd)
    desk.run("status")
