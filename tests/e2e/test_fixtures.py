"""What format version 1 wrote must open in every later build. Never regenerate these files."""

import json
import shutil

import pytest
from harness import EPOCH, ROOT, sets


@pytest.fixture
def old(desk):
    shutil.copytree(ROOT / "tests/fixtures/format-1", desk.folder, dirs_exist_ok=True)
    return desk


def test_the_store_opens_whole(old):
    store, claims = ("--store", "store"), old.claims_in(f"epoch-{EPOCH}")
    assert [(entry["status"], entry["rows"]) for entry in old.json("status", *store)["epochs"]] \
        == [("settled", 75), ("open", 72)]
    assert [old.json("pending", "--game", game, *store)["total"] for game in (1, 2)] == ["0", claims[1]["share"]]
    assert old.json("snapshot", "check", *store)["recounted_plans"] == 1
    assert "approved" in [entry["event"] for entry in old.json("status", "--audit", *store)["audit"]]
    old.run("settle", "--epoch", EPOCH, *store, *sets(rule__excluded_players=old.write("bots", "bot")))
    assert old.bundle() == old.files(f"epoch-{EPOCH}")


def test_the_bundle_verifies_and_a_newer_one_is_refused(old):
    assert old.json("verify", f"epoch-{EPOCH}")["recomputed"]
    manifest = old.folder / f"epoch-{EPOCH}/manifest.json"
    manifest.write_text(manifest.read_text().replace('"format": 1', '"format": 3'))
    old.run("verify", f"epoch-{EPOCH}", exit=1, says="upgrade playshare")


def test_the_snapshot_merges(old):
    old.run("snapshot", "merge", "play.snapshot")
    old.write("state.json", json.dumps(json.loads(old.files(f"epoch-{EPOCH}")["manifest.json"])["vault"]))
    plan = old.settle(*sets(rule__excluded_players=old.write("bots", "bot")))
    assert plan["claims"] == old.claims_in(f"epoch-{EPOCH}")
