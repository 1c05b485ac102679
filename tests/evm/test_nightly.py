"""Which epochs a night plans, and which it holds."""

import json
import shutil

import model
import pytest
from harness import sets
from localchain import OPERATOR_KEY, OTHER_KEY, cast

VAULT = 9 * 10**17


def test_a_normal_night_is_silent_and_happens_once(rig):
    rig.configure(metrics__file="night.prom", nightly__harvest="true")
    rig.chain.send("rig(uint256,uint256)", 1000, 0)
    rig.play()
    rig.chain.wait_days()
    night = rig.nightly("--quiet")
    assert night.stdout + night.stderr == ""
    metrics = (rig.folder / "night.prom").read_text()
    assert "playshare_rows 72\n" in metrics and "playshare_epochs_due 0\n" in metrics
    rig.chain.rpc("anvil_mine", hex(70))
    log = rig.nightly(*sets(log__json="true"), says="from 0 new files").stderr
    assert [json.loads(line)["event"] for line in log.splitlines()] == ["final"]
    assert rig.assert_settled_once(0, transactions=2) == [VAULT + 1000]
    assert [entry["event"] for entry in rig.json("status", "--audit", "--epoch", rig.epoch)["audit"]] \
        == ["started", "planned", "signed", "settled", "mined", "final"]
    rig.nightly(*sets(approval__above=""), exit=2, says="approval.above")


@pytest.mark.parametrize("variant", ["Wide", "Narrow"])
def test_a_catch_up_shares_the_vault(make_rig, variant):
    rig = make_rig(variant)
    rig.configure(nightly__first_epoch=rig.epoch)
    for day in range(3):
        rig.play(day)
    rig.chain.wait_days(3)
    if variant == "Narrow":
        rig.nightly(exit=75, says=["one settlement a day", "The lag is 2 epochs"])
        for _ in range(2):
            rig.chain.wait_days()
            rig.nightly(exit=75)
    else:
        rig.nightly()
    assert rig.assert_settled_once(0, 1, 2) == [VAULT // 3] * 3


def test_a_day_missing_between_two_keeps_its_share(rig):
    rig.configure(nightly__first_epoch=rig.epoch)
    rig.play(0), rig.play(2)
    rig.chain.wait_days(3)
    rig.nightly(exit=75, says="no row starts")
    rig.assert_settled_once(0, 2)
    rig.play(1)
    rig.nightly()
    assert sum(rig.assert_settled_once(0, 1, 2)) == VAULT


def test_half_a_day_waits_and_late_telemetry_changes_nothing(rig):
    rig.play(hours=range(12))
    rig.chain.wait_days()
    rig.nightly(exit=75, says="rest of its telemetry")
    rig.nightly(*sets(input__default_duration=5), exit=4, says="snapshot forget")
    rig.play()
    rig.nightly(*sets(nightly__ready_file="done-{date}"), exit=75, says="done-2025-12-24")
    rig.nightly()
    rig.play(name="telemetry/late.csv", extra=[(rig.chain.start_of(rig.epoch), "latecomer", 1, 600)])
    rig.nightly(says="late telemetry")
    rig.assert_settled_once(0)


def test_a_dead_exporter_waits_and_is_then_skipped_loudly(rig):
    rig.chain.wait_days()
    rig.nightly(exit=75, says="Check that the exporter is alive")
    rig.chain.wait_days(3)
    rig.write("telemetry/cut.csv.gz", b"\x1f\x8b")
    rig.nightly(exit=75, says="not skipped while a telemetry file fails")
    (rig.folder / "telemetry/cut.csv.gz").unlink()
    rig.play(3)
    rig.nightly("--quiet", exit=75, says="is skipped")
    assert rig.stages()[0] == "skipped" and rig.assert_settled_once(3) == [VAULT // 3]


def test_weights_from_the_platform_and_no_signer(rig):
    rig.configure(nightly__weights="weights/{epoch}.csv", signer__rpc="")
    rig.chain.wait_days()
    rig.nightly(exit=75, says=f"weights/{rig.epoch}.csv")
    rig.write(f"weights/{rig.epoch}.csv", "game_id,weight\n2,5\n")
    rig.nightly()
    bundle = rig.bundle(rig.epoch)
    shutil.rmtree(rig.folder / "out")
    rig.nightly()
    assert rig.bundle(rig.epoch) == bundle and rig.stages() == {0: "planned"} and rig.chain.nonce() == 0


@pytest.mark.parametrize("settings, reason", [
    (dict(approval__first_plan="true"), "first plan"), (dict(approval__above="0.5eth"), "approval.above"),
    (dict(rule__max_share_bps=100), "cannot be met"), ({}, "a telemetry file failed")])
def test_a_doubtful_plan_waits_for_approval(rig, settings, reason):
    rig.configure(**settings)
    rig.play()
    if not settings:
        rig.write("telemetry/broken.csv", "what,is,this\n")
    rig.chain.wait_days()
    rig.nightly(exit=75, says=reason)
    (rig.folder / "telemetry/broken.csv").unlink(missing_ok=True)
    rig.run("submit", exit=75, says=reason)
    rig.run("submit", "--safe", "batch.json", exit=75, says=reason)
    assert rig.chain.nonce() == 0 and not (rig.folder / "batch.json").exists()
    rig.run("approve", says=reason)
    rig.nightly()
    rig.assert_settled_once(0)


@pytest.mark.parametrize("hours, bots, reason", [
    ([*range(5), *range(6, 24)], 0, "no play in hour 5"), (range(20, 24), 0, "far below"), (range(24), 3, "leaps")])
def test_play_that_departs_is_held(rig, hours, bots, reason):
    for day in range(7):
        rig.play(day)
    for day in (7, 8):
        rig.play(day, hours, extra=[(rig.chain.start_of(rig.epoch + day), f"bot{n}", 1, 3600) for n in range(bots)])
    rig.chain.wait_days(9)
    assert rig.nightly(*sets(nightly__first_epoch=rig.epoch + 7), exit=75).stdout.count(reason) == 2
    rig.assert_settled_once()


def test_a_bot_farm_found_after_freezing_and_approving(rig):
    rig.configure(approval__first_plan="true")
    rig.play(extra=[(rig.chain.start_of(rig.epoch), "bot", 1, 7200)])
    rig.chain.wait_days()
    rig.nightly(exit=75)
    rig.run("approve")
    rig.configure(rule__excluded_players=rig.write("bots.txt", "bot\n"))
    rig.nightly(exit=75, says="no longer the one that is set")
    rig.run("settle", "--replan")
    rig.nightly(exit=75, says="first plan")
    rig.run("approve")
    rig.nightly()
    rig.assert_settled_once(0)
    assert rig.chain.read("weightOf(uint256,uint256)", rig.epoch, 1) == 24000


def test_approvals_are_signed_by_an_approver_and_expire(rig):
    rig.configure(approval__first_plan="true", approval__approvers=rig.chain.people[0], approval__valid_seconds=600)
    rig.play()
    rig.chain.wait_days()
    rig.nightly(exit=75)

    def signed(key):
        deadline = rig.json("approve", "--typed-data", "typed.json")["typed_data"]["message"]["deadline"]
        return "approve", "--deadline", deadline, "--signature", cast(
            "wallet", "sign", "--private-key", key, "--data", "--from-file", rig.folder / "typed.json")

    rig.run("approve", exit=75, says="awaits")
    rig.refuses(*signed(OPERATOR_KEY), exit=4, says="not by one of")
    approval = signed(OTHER_KEY)
    rig.run(*approval)
    rig.nightly(*sets(approval__approvers=rig.chain.owner), exit=75, says="not signed by one of")
    rig.chain.rpc("anvil_mine", "0x2", hex(700))
    rig.nightly(exit=75, says="has expired")
    rig.refuses(*approval, exit=4, says="expired")
    approval = signed(OTHER_KEY)
    rig.run("settle", "--replan", "--amount", 12345)
    rig.refuses(*approval, exit=4, says="not for this plan")
    rig.run(*signed(OTHER_KEY))
    rig.nightly()
    assert rig.assert_settled_once(0) == [12345]


def serialise(value):
    if isinstance(value, dict):
        return "{" + serialise(sorted(value)) + "".join(serialise(value[key]) + "," for key in sorted(value)) + "}"
    return "[" + ",".join(map(serialise, value)) + "]" if isinstance(value, list) else json.dumps(value)


def test_a_batch_for_a_safe(rig):
    known = {"chainId": "4663", "createdAt": 0, "meta": {"name": None}, "transactions": [], "version": "1.0"}
    assert model.keccak256(serialise(known).encode()).startswith("0xb007a25fd15cac6f")
    rig.chain.wait_days()
    rig.run("settle", rig.play())
    rig.run("submit", "--safe", "batch.json")
    rig.nightly(exit=75, says="went to a Safe")
    for way_back in ("--replan", "--discard"):
        rig.refuses("settle", way_back, exit=4, says="--withdrawn")
    rig.run("settle", "--replan", "--withdrawn")
    batch = json.loads((rig.folder / "batch.json").read_text())
    assert batch["meta"]["checksum"] == model.keccak256(serialise({**batch, "meta": {"name": None}}).encode())
    rig.chain.send_data(batch["transactions"][0]["data"], rig.chain.operator)
    rig.nightly()
    rig.assert_settled_once(0)
