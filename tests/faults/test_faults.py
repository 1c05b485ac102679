"""After any fault the store opens and holds all of a change or none, and the next run ends as an undisturbed one."""

import os
import subprocess

import pytest
from harness import EPOCH, PROGRAM, START, large_day, table
from injection import FAULTS, Trials

ROWS = [(START + 577 * n, f"player{n % 5}" * (1 + n % 5), 1 + n % 4, 400) for n in range(149)]
SETTLE = ["settle", "--epoch", EPOCH, "--state", "state.json"]
INGEST = ["ingest", "early.csv"]
# What has been run before, and the command that goes wrong.
STORIES = {
    "first-ingest": ([], ["ingest", "late.csv"]),
    "ingest": ([INGEST], ["ingest", "late.csv"]),
    "settle": ([INGEST], [*SETTLE, "late.csv"]),
    "large-settle": ([INGEST], [*SETTLE, "large.csv"]),
    "replan": ([INGEST, SETTLE], [*SETTLE, "--replan", "late.csv"]),
    "merge": ([INGEST, ["ingest", "--store", "far", "late.csv"], ["snapshot", "export", "--store", "far", "snapshot"]],
              ["snapshot", "merge", "snapshot"]),
    "backup": ([INGEST, ["snapshot", "backup", "backup"], SETTLE], ["snapshot", "backup", "--force", "backup"]),
}


def content(desk, epoch=EPOCH, store="playshare.db"):
    checked, status = (desk.json(*query, "--store", store) for query in (["snapshot", "check"], ["status"]))
    play = desk.json("status", "--epoch", epoch, "--store", store)["epochs"][0]
    return (checked["plans"], {key: status["vault"][key] for key in ("balance", "reserved", "free")}
            if status.get("vault") else None, play["minutes_by_hour"], play.get("calldata_hash"),
            [(entry["epoch"], entry["status"], entry["rows"]) for entry in status["epochs"]])


def assert_all_or_none(desk, trials, observe):
    before, results = observe(), iter(trials)
    next(results)
    after, bundles = observe(), desk.files("out")
    assert after != before
    for result in results:
        found = observe()
        assert found == after or found == before and result.returncode != 0
        assert "damaged" not in result.stderr
        # Calldata never shows for a plan that the store lacks.
        if shown := desk.bundle().get("settle.calldata"):
            frozen = desk.settle("--dry-run")
            assert frozen["already_frozen"] and frozen["calldata"] == shown.decode().strip()
        desk.run(*trials.command)
        assert observe() == after and desk.files("out") == bundles


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("story", STORIES)
def test_a_command_without_a_node(desk, story, fault, record_property):
    desk.write("early.csv", table(ROWS[:70]))
    desk.write("late.csv", table(ROWS[70:]))
    desk.write("large.csv", large_day())
    earlier, command = STORIES[story]
    for each in earlier:
        desk.run(*each)
    trials = Trials(desk, command, fault)
    assert_all_or_none(desk, trials, lambda: content(desk, store="backup" if story == "backup" else "playshare.db"))
    record_property("fault_points", trials.struck)


@pytest.mark.parametrize("fault", FAULTS)
def test_sync(make_rig, fault, record_property):
    rig = make_rig("Narrow")
    rig.run("sync")
    rig.chain.wait_days()
    rig.chain.settle(rig.epoch, {0: 1, 1: 2}, 1000)
    trials = Trials(rig, ["sync"], fault)
    assert_all_or_none(rig, trials, lambda: content(rig, rig.epoch))
    record_property("fault_points", trials.struck)


@pytest.mark.parametrize("fault", FAULTS)
def test_nightly(make_rig, fault, record_property):
    """A night is several commits, so only its end is compared."""
    rig = make_rig("Narrow")
    rig.play()
    rig.chain.wait_days()
    trials, start, ends = Trials(rig, ["nightly", "telemetry"], fault), rig.chain.rpc("evm_snapshot"), []
    for _ in trials:
        rig.run("snapshot", "check")
        rig.nightly()
        rig.assert_settled_once(0)
        ends.append(rig.files("out"))
        assert ends[-1] == ends[0]
        rig.chain.rpc("evm_revert", start)
        start = rig.chain.rpc("evm_snapshot")
    record_property("fault_points", trials.struck)


def test_a_closed_pipe_or_a_full_device_does_not_undo_the_work(desk):
    command = [PROGRAM, *map(str, SETTLE), desk.write("day.csv", table(ROWS))]
    reader, writer = os.pipe()
    os.close(reader)
    assert subprocess.run(command, cwd=desk.folder, stdout=writer, stderr=writer).returncode == 0
    os.close(writer)
    first = desk.bundle()
    with open("/dev/full", "w") as full:
        result = subprocess.run(command, cwd=desk.folder, stdout=full, stderr=subprocess.PIPE, text=True)
    assert result.returncode == 1 and "the work is done" in result.stderr
    assert desk.bundle() == first and desk.settle()["already_frozen"]
