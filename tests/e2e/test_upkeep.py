"""Backups, checks, pruning, damage, and many processes on one store."""

import json
import random
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import lmdb
import pytest
import xxhash
from harness import EPOCH, START, Desk, table
from model import keccak256

DAY = 86400
ROWS = [(START + 577 * n, f"player{n % 23}" * (1 + n % 5), 1 + n % 4, 400) for n in range(149)]


def day_of(desk, offset):
    return desk.write(f"day{offset}.csv", table([(time + offset * DAY, *rest) for time, *rest in ROWS]))


def crowd(desk, number):
    prefix = keccak256(b"%d" % number)[:34]
    rows = [(START + n, f"{prefix}{n:08x}", 1 + n % 5, 200) for n in range(3000)]
    return desk.write(f"crowd{number}.csv", table(rows))


def players(desk, *options):
    return desk.json("status", "--epoch", EPOCH, *options)["epochs"][0]["players"]


def waiting_reader(desk, *options):
    """It has its snapshot by the time that it reads its state file, which is more than a pipe holds."""
    process = desk.start("status", "--json", "--state", "/dev/stdin", *options)
    process.stdin.write(b" " * 100000)
    process.stdin.flush()
    return process


def test_a_backup_is_a_whole_store(desk):
    desk.run("snapshot", "backup", "copy", exit=1, says="no store")
    desk.settle(day_of(desk, 0))
    (desk.folder / "playshare.db").chmod(0o700)
    desk.run("snapshot", "backup", "backups/copy")
    assert (desk.folder / "backups/copy/data.mdb").stat().st_mode & 0o077 == 0
    desk.run("snapshot", "backup", "backups/copy", exit=2, says="--force")
    desk.refuses("snapshot", "backup", "--force", "./playshare.db/", exit=2, says="the store itself")
    bundle, log = desk.bundle(), desk.json("status", "--audit")
    for name in ("playshare.db", "out"):
        shutil.rmtree(desk.folder / name)
    shutil.copytree(desk.folder / "backups/copy", desk.folder / "playshare.db")
    assert desk.json("status", "--audit") == log and desk.json("snapshot", "check")["recounted_plans"] == 1
    assert desk.settle()["already_frozen"] and desk.bundle() == bundle


def test_a_backup_replaces_only_an_older_copy_that_is_not_in_use(desk):
    desk.run("ingest", day_of(desk, 0))
    desk.run("snapshot", "backup", "old")
    desk.run("ingest", day_of(desk, 1))
    desk.run("snapshot", "backup", "copy")
    desk.run("ingest", "--store", "new", "day0.csv")
    good, again = desk.files("copy"), ("snapshot", "backup", "--force", "copy")
    desk.run(*again, "--store", "new", exit=4, says="another store")
    desk.run(*again, "--store", "old", exit=4, says="a later state")
    with waiting_reader(desk, "--store", "copy") as reader:
        desk.run(*again, exit=75, says="has copy open")
        reader.kill()
    assert desk.files("copy") == good
    assert (desk.folder / "copy/lock.mdb").stat().st_mode == (desk.folder / "playshare.db/lock.mdb").stat().st_mode
    desk.run("snapshot", "backup", "--force", "old")
    assert len(desk.json("status", "--store", "old")["epochs"]) == 2


def test_a_backup_from_before_a_settlement_does_not_settle_it_again(desk):
    desk.run("ingest", day_of(desk, 0), day_of(desk, 1))
    desk.run("snapshot", "backup", "old")
    desk.settle("--amount", 600)
    desk.state(block=101, reserved="600", settled_epochs=[EPOCH])
    desk.settle("--store", "old", exit=4, says="settled")
    assert desk.settle("--store", "old", epoch=EPOCH + 1)["amount"] == "400"


def test_check_finds_a_ledger_that_promises_too_much(desk):
    desk.settle(day_of(desk, 0), "--amount", 900)
    desk.settle("--discard", epoch=EPOCH + 1)
    desk.run("snapshot", "check", says="The ledger adds up")
    desk.state(block=101, balance="899")
    desk.settle("--discard", epoch=EPOCH + 1)
    desk.run("snapshot", "check", exit=1, says="frozen plans promise")
    desk.run("snapshot", "backup", "copy")


def test_prune_drops_only_old_settled_minutes(desk):
    desk.run("ingest", *(day_of(desk, offset) for offset in range(5)))
    desk.state(timestamp=START + 5 * DAY)
    for offset in (0, 1, 4):
        desk.settle("--amount", 100, epoch=EPOCH + offset)
    desk.settle("--discard", epoch=EPOCH + 3)
    assert desk.json("snapshot", "prune", "--keep-days", 0)["pruned"] == []
    explained, bundle = desk.json("explain", "--game", 1, "--epoch", EPOCH), desk.bundle()
    desk.state(block=101, timestamp=START + 94 * DAY, reserved="200", settled_epochs=[EPOCH, EPOCH + 4])
    prune, before = ("snapshot", "prune", "--state", "state.json"), desk.files("playshare.db")
    assert desk.json(*prune, "--dry-run", "--keep-days", 89)["pruned"] == [EPOCH, EPOCH + 4]
    desk.run(*prune, "--keep-days", "-1", exit=2, says="--keep-days")
    assert desk.files("playshare.db") == before
    assert [desk.json(*prune)["pruned"] for _ in range(2)] == [[EPOCH], []]
    assert [desk.json("snapshot", "check")[key] for key in ("plans", "recounted_plans")] == [3, 2]
    assert desk.json("explain", "--game", 1, "--epoch", EPOCH)["lines"] == explained["lines"]
    desk.run("status", "--epoch", EPOCH, says=["pruned", "day0.csv"])
    desk.settle("--amount", 100, exit=1, says="no longer has the minutes")
    assert desk.bundle() == bundle
    desk.run("ingest", "day0.csv", "day3.csv", says=["does not bring its minutes back", "which is skipped"])
    # What comes after pruning is only a part of the day, and must never pass for the whole.
    desk.run("ingest", desk.write("late.csv", table([(START, "late", 1, 600)])))
    assert desk.json("snapshot", "export", "all.snapshot")["epochs"] == 4
    desk.state(block=102, timestamp=START + 94 * DAY)
    desk.settle("--replan", exit=4, says="pruned")


@pytest.mark.parametrize("flip_count", [45, pytest.param(300, marks=pytest.mark.slow)])
def test_a_damaged_store_gives_exit_1_or_the_right_answer(desk, flip_count):
    desk.run("ingest", desk.write("a.csv", table(ROWS[:70])))
    desk.settle(day_of(desk, 1), "--amount", 100, epoch=EPOCH + 1)
    desk.run("ingest", desk.write("b.csv", table(ROWS[70:])))
    expected, good, rng = desk.settle("--dry-run")["calldata"], desk.files("playshare.db"), random.Random(8)
    data = good["data.mdb"]
    used = [place for place, byte in enumerate(data) if byte]
    heads = [page + offset for page in range(0, len(data), 4096) for offset in range(152 if page < 8192 else 24)]
    flips = [data[:at] + bytes([data[at] ^ 1 << rng.randrange(8)]) + data[at + 1:]
             for at in rng.sample(used, flip_count * 2 // 3) + rng.sample(heads, flip_count // 3)]
    failures = 0
    for damaged in flips + [data[:size] for size in range(0, len(data), 4096)]:
        shutil.rmtree(desk.folder / "playshare.db")
        for name, content in {**good, "data.mdb": damaged}.items():
            desk.write(f"playshare.db/{name}", content)
        checked = desk.run("snapshot", "check", exit=None)
        read, written = (desk.run("settle", "--epoch", EPOCH, "--state", "state.json", "--json", *options, exit=None)
                         for options in (["--dry-run"], []))
        for result in (checked, read, written):
            assert result.returncode == 0 or result.returncode == 1 and "store" in result.stderr
        assert all(result.returncode or expected in result.stdout for result in (read, written))
        assert checked.returncode >= read.returncode
        failures += checked.returncode
    assert failures > flip_count / 15


def test_a_newer_store_or_snapshot_is_refused(desk):
    desk.run("ingest", day_of(desk, 0))
    desk.run("snapshot", "export", "play")
    magic, body = b"playshare snapshot\n", (desk.folder / "play").read_bytes()[:-16]
    newer = body.replace(magic + b"\x01", magic + b"\x02")
    desk.refuses("snapshot", "merge", desk.write("play", newer + xxhash.xxh3_128_digest(newer)), exit=3,
                 says=["version 2", "Upgrade playshare"])
    with lmdb.open(str(desk.folder / "playshare.db")) as store, store.begin(write=True) as change:
        root = b"\x02" + change.get(bytes(17))[1:-8]
        change.put(bytes(17), root + xxhash.xxh3_64_digest(root))
    for command in (["status"], ["ingest", "day0.csv"], ["snapshot", "check"]):
        desk.refuses(*command, exit=1, says=["version 2", "Upgrade playshare"])


def test_eight_readers_and_two_writers_while_the_map_grows(desk):
    files, done = [crowd(desk, number) for number in range(24)], threading.Event()
    desk.run("ingest", files[0])

    def write(own):
        for name in own:
            desk.run("ingest", name)

    def read(number):
        seen = []
        while not done.is_set() or not seen:
            if number % 4 == 0:
                desk.run("snapshot", "backup", "--force", f"copy{number}")
            seen.append(players(desk, "--store", "playshare.db" if number % 4 else f"copy{number}"))
        return seen

    with ThreadPoolExecutor(10) as pool:
        readers = [pool.submit(read, number) for number in range(8)]
        try:
            list(pool.map(write, [files[1::2], files[2::2]]))
        finally:
            done.set()
    for seen in (reader.result() for reader in readers):
        assert seen == sorted(seen) and all(count % 3000 == 0 for count in seen)
    assert (desk.folder / "playshare.db/data.mdb").stat().st_size > 2 << 20
    whole = Desk(desk.folder / "whole")
    assert desk.settle()["calldata"] == whole.settle(*(f"../{name}" for name in files))["calldata"]
    desk.run("snapshot", "check")


def test_200_killed_readers(desk):
    """One reader outlives the others, since LMDB clears its table of readers when the last has gone."""
    desk.run("ingest", day_of(desk, 0))
    state, survivor = (desk.folder / "state.json").read_bytes(), waiting_reader(desk)
    for _ in range(200):
        with waiting_reader(desk) as victim:
            victim.kill()
    desk.settle(day_of(desk, 1))
    assert [entry["status"] for entry in json.loads(survivor.communicate(state)[0])["epochs"]] == ["open"]
    assert desk.json("snapshot", "check")["plans"] == 1
