"""Exactly one settlement, whatever befalls the run."""

import itertools
import os
import shutil
import threading
from pathlib import Path

import pytest
from harness import ROOT, sets
from localchain import OPERATOR_KEY, OTHER_KEY, cast, methods, tool

SEND = ["eth_sendRawTransaction"]
IMPATIENT = sets(signer__wait_seconds=0)


def broadcasts(rig):
    return rig.proxy.broadcasts()


def drop_broadcasts(rig):
    rig.proxy.answer(SEND[0], result="0x00")


def heal(rig):
    rig.proxy.heal()


@pytest.mark.slow
def test_a_kill_at_each_request(make_rig):
    """Each step of a night lies between two requests. The node still gets the one at which the run dies."""
    rig = make_rig("Narrow")
    rig.configure(signer__rpc=rig.proxy.url)
    rig.play()
    rig.chain.wait_days()
    for fatal in itertools.count():
        before, turns, started, runs = rig.chain.rpc("evm_snapshot"), itertools.count(), threading.Event(), []

        def kill(request):
            if next(turns) == fatal:
                answer = rig.chain.post(request)
                started.wait()
                runs[0].kill()
                return 200, answer

        rig.proxy.fault = kill
        runs.append(rig.start("nightly", "telemetry"))
        started.set()
        runs[0].communicate()
        heal(rig)
        rig.nightly()
        rig.assert_settled_once(0)
        if runs[0].returncode == 0:
            break
        rig.chain.rpc("evm_revert", before)
        for folder in ("playshare.db", "out"):
            shutil.rmtree(rig.folder / folder)
    assert fatal > 30


def test_a_node_that_takes_the_transaction_and_then_goes_silent(due):
    def fault(request):
        if methods(request) == SEND:
            due.chain.post(request)
        return (504, b"") if broadcasts(due) else None

    due.proxy.fault = fault
    due.nightly(exit=75)
    assert due.stages() == {0: "sent"}
    heal(due)
    due.nightly()
    due.assert_settled_once(0)
    assert len(broadcasts(due)) == 1


def test_a_dropped_transaction_is_sent_again_as_it_was(due):
    drop_broadcasts(due)
    due.play(1)
    due.chain.wait_days()
    due.nightly(*IMPATIENT, *sets(nightly__first_epoch=due.epoch), exit=75, says="waits for the transaction")
    for way_back in ("--replan", "--discard"):
        due.refuses("settle", "--epoch", due.epoch, way_back, exit=4, says="may still be mined")
    heal(due)
    due.nightly()
    due.assert_settled_once(0, 1)
    assert len(broadcasts(due)) == 3 and broadcasts(due)[0] == broadcasts(due)[1]


def test_a_stuck_transaction_is_replaced_under_the_ceiling(due):
    due.nightly(*sets(signer__max_fee=1), exit=75, says="signer.max_fee")
    due.chain.rpc("evm_setAutomine", False)

    def mine_the_replacement(request):
        if methods(request) != SEND and len(set(broadcasts(due))) == 2:
            due.chain.rpc("evm_mine")

    due.proxy.fault = mine_the_replacement
    due.nightly(*sets(signer__stuck_seconds=1))
    due.assert_settled_once(0)
    assert len(set(broadcasts(due))) == 2


def test_cancelling_spends_the_nonce_and_frees_the_plan(due):
    drop_broadcasts(due)
    due.nightly(*IMPATIENT, exit=75)
    heal(due)
    due.run("submit", "--cancel", says="is planned")
    assert "error" in due.chain.post({"jsonrpc": "2.0", "id": 1, "method": SEND[0], "params": broadcasts(due)[:1]})
    due.run("settle", "--replan", "--amount", 999)
    due.run("submit", says="is settled")
    assert due.assert_settled_once(0, transactions=2) == [999]


def test_cancelling_finds_its_epoch_and_works_when_harvest_reverts(due):
    due.play(1)
    due.chain.wait_days()
    due.run("settle", "--epoch", due.epoch, "--amount", 100, "telemetry")
    due.run("settle", "--amount", 100)
    drop_broadcasts(due)
    due.run("submit", "--epoch", due.epoch + 1, *IMPATIENT, exit=75)
    heal(due)
    due.chain.send("rig(uint256,uint256)", 2**200, 0)
    due.run("submit", "--cancel")
    assert due.stages() == {0: "planned", 1: "planned"} and due.chain.nonce() == 1


def test_a_new_operator_takes_over_an_unmined_plan(due):
    drop_broadcasts(due)
    due.nightly(*IMPATIENT, exit=75)
    heal(due)
    due.chain.operator = due.chain.people[1]
    due.chain.send("setOperator(address)", due.chain.operator)
    due.nightly()
    due.assert_settled_once(0)


def test_after_a_revert_the_plan_is_unsent(due):
    due.proxy.fault = lambda request: due.chain.send("pause()") and None if methods(request) == SEND else None
    due.nightly(exit=4, says="reverted")
    assert due.stages() == {0: "planned"}
    heal(due)
    due.chain.send("unpause()")
    due.nightly()
    due.assert_settled_once(0, transactions=2)


def hide_receipts(rig):
    rig.proxy.fault = lambda request: (200, {"id": request["id"], "result": None}) \
        if methods(request) == ["eth_getTransactionReceipt"] else None


def test_a_node_without_receipts_still_shows_whose_settlement_it_was(due):
    hide_receipts(due)
    due.nightly(*IMPATIENT, exit=None)
    due.nightly()
    due.assert_settled_once(0)
    assert "the node has no receipt" in due.run("status", "--audit").stdout


def test_a_nonce_that_something_else_spends_is_given_up(due):
    drop_broadcasts(due)
    due.nightly(*IMPATIENT, exit=75)
    heal(due)
    due.chain.send("harvest()", sender=due.chain.operator)
    due.nightly()
    due.assert_settled_once(0, transactions=2)
    assert "superseded" in due.run("status", "--audit").stdout


@pytest.mark.parametrize("receipts", [True, False])
def test_a_cancellation_that_loses_the_race(due, receipts):
    drop_broadcasts(due)
    due.nightly(*IMPATIENT, exit=75)
    (heal if receipts else hide_receipts)(due)
    others = due.proxy.fault
    due.proxy.fault = lambda request: (200, due.chain.post({**request, "params": broadcasts(due)[:1]})) \
        if methods(request) == SEND else others(request)
    due.run("submit", "--cancel", *sets(signer__stuck_seconds=1), exit=4, says="mined first")
    due.assert_settled_once(0)


def test_a_cancellation_that_is_mined_later_leaves_the_plan_unsent(due):
    drop_broadcasts(due)
    due.nightly(*IMPATIENT, exit=75)
    due.run("submit", "--cancel", *IMPATIENT, exit=75, says="its cancellation")
    heal(due)
    due.nightly(exit=75, says="was cancelled")
    assert due.stages() == {0: "planned"} and due.chain.nonce() == 1


def test_a_plan_that_someone_else_settles_otherwise_is_not_sent(due):
    due.run("settle", "--amount", 100, "telemetry")
    due.chain.settle(due.epoch, {1: 1}, 5)
    due.run("submit", "--epoch", due.epoch, exit=4, says="other figures")
    assert not broadcasts(due)


def test_a_fee_ceiling_leaves_a_stuck_transaction_as_it_is(due):
    drop_broadcasts(due)
    base_fee = int(due.chain.rpc("eth_getBlockByNumber", "latest", False)["baseFeePerGas"], 16)
    due.nightly(*sets(signer__max_fee=base_fee, signer__stuck_seconds=1, signer__wait_seconds=3), exit=75,
                says="cannot be replaced")
    assert len(set(broadcasts(due))) == 1


def test_a_plan_that_changes_at_the_signer_is_not_sent(due):
    def replan(request):
        if methods(request) == ["eth_signTransaction"]:
            due.run("settle", "--replan", "--amount", 77)

    due.proxy.fault = replan
    due.nightly(*sets(signer__rpc=due.proxy.url), exit=75, says="changed while it was being signed")
    assert not broadcasts(due)
    due.nightly()
    assert due.assert_settled_once(0) == [77]


def test_a_vault_that_is_paused_while_the_transaction_waits(due):
    drop_broadcasts(due)
    due.nightly(*IMPATIENT, exit=75)
    due.chain.send("pause()")
    due.nightly(exit=4, says="may still be mined")
    assert len(broadcasts(due)) == 1


@pytest.mark.parametrize("answer, exit, says", [
    ({"error": {"code": 4001, "message": "request denied"}}, None, "request denied"),
    ({"result": {"raw": "nonsense"}}, 4, "hex digits"), ({"result": {"raw": "0x02c0"}}, 4, "signer")])
def test_a_signer_that_does_not_sign(due, answer, exit, says):
    due.proxy.fault = lambda request: (200, {"id": request["id"], **answer}) \
        if methods(request) == ["eth_signTransaction"] else None
    assert due.nightly(*sets(signer__rpc=due.proxy.url), exit=exit, says=says).returncode and not broadcasts(due)
    due.nightly(*sets(signer__command="true"), exit=2, says="not both")


def test_metrics_keep_the_last_success_through_a_bad_night(due):
    def last_success():
        return next(line for line in (due.folder / "metrics").read_text().splitlines()
                    if line.startswith("playshare_last_success"))

    due.configure(metrics__file="metrics")
    due.nightly()
    good = last_success()
    due.proxy.fault = lambda request: (503, b"")
    due.nightly(exit=75)
    assert last_success() == good and int(good.split()[1]) > 0


def test_a_reorg_drops_the_settlement(due):
    before = due.chain.rpc("evm_snapshot")
    due.nightly()
    due.chain.reorg_to(before)
    due.run("sync")
    assert due.stages() == {0: "planned"}
    due.nightly()
    due.assert_settled_once(0)
    assert len(set(broadcasts(due))) == 1


def test_a_lost_store_does_not_settle_again(due):
    due.chain.rpc("evm_setAutomine", False)
    due.nightly(*IMPATIENT, exit=75)
    shutil.rmtree(due.folder / "playshare.db")
    due.nightly(exit=75, says="does not know")
    due.chain.rpc("evm_setAutomine", True)
    due.chain.rpc("evm_mine")
    shutil.rmtree(due.folder / "playshare.db")
    due.nightly()
    due.assert_settled_once(0)


@pytest.mark.parametrize("age", ["before the plan", "with another plan", "before the receipt"])
def test_a_backup_from_before_the_last_settlement(due, age):
    if age == "before the receipt":
        drop_broadcasts(due)
        due.nightly(*IMPATIENT, exit=75)
        heal(due)
    else:
        due.run("nightly", exit=75)
    if age == "with another plan":
        due.run("settle", "--amount", 5, "telemetry")
    due.run("snapshot", "backup", "backup")
    if age == "with another plan":
        due.run("settle", "--replan", "--amount", 7)
    due.nightly()
    shutil.rmtree(due.folder / "playshare.db")
    shutil.copytree(due.folder / "backup", due.folder / "playshare.db")
    due.play(1)
    due.chain.fund(10**17)
    due.chain.wait_days()
    assert ("OTHER FIGURES" in due.nightly().stderr) == (age == "with another plan")
    due.assert_settled_once(0, 1)
    due.run("snapshot", "check")


def test_prune_waits_for_finality(due):
    due.nightly()
    assert due.json("snapshot", "prune", "--keep-days", 0)["pruned"] == []
    due.chain.rpc("anvil_mine", hex(100), "0x1")
    due.run("sync")
    assert due.json("snapshot", "prune", "--keep-days", 0)["pruned"] == [due.epoch]
    assert "0 new files" in due.nightly().stdout


def test_a_second_run_finds_the_lock(due):
    second = []
    due.proxy.fault = lambda request: second.append(due.nightly(exit=None)) if methods(request) == SEND else None
    due.nightly()
    assert second[0].returncode == 75 and "lock" in second[0].stderr
    due.assert_settled_once(0)


@pytest.mark.parametrize("change, says", [
    ({"to": "0x" + "12" * 20}, "target"), ({"value": "0x1"}, "value"), ({"data": "0x4641257d"}, "calldata"),
    ({"nonce": "0x5"}, "nonce"), ({"chainId": "0x1"}, "chain"), ({"maxFeePerGas": hex(10**12)}, "fee"),
    ({"key": OTHER_KEY}, "sender")])
def test_a_signer_that_returns_another_transaction(due, change, says):
    def sign(request):
        if methods(request) == ["eth_signTransaction"]:
            tx = {"key": OPERATOR_KEY, **request["params"][0], **change}
            numbers = {"nonce": "nonce", "gas-limit": "gas", "gas-price": "maxFeePerGas", "value": "value",
                       "chain": "chainId"}
            return 200, {"id": request["id"], "result": {"raw": cast(
                "mktx", "--legacy", "--private-key", tx["key"], "--rpc-url", due.chain.url, tx["to"], tx["data"],
                *(f"--{flag}={int(tx[key], 16)}" for flag, key in numbers.items()))}}

    due.proxy.fault = sign
    due.configure(signer__rpc=due.proxy.url)
    assert says in due.nightly(exit=4).stderr.split("asked for:")[1] and not broadcasts(due)
    change = {}
    due.nightly()
    due.assert_settled_once(0)


def test_the_documented_signer_with_a_keystore(due):
    cast("wallet", "import", "operator", "--keystore-dir", due.folder, "--private-key", OPERATOR_KEY,
         "--unsafe-password", "secret")
    due.write("pass $(word)", "secret")
    due.configure(signer__rpc="", signer__command=f"{ROOT}/docs/examples/cast-signer.sh operator 'pass $(word)'")
    due.nightly(*sets(signer__command="false"), exit=75, says="signer.command")
    due.nightly(env={"PATH": f"{Path(tool('cast')).parent}:{os.environ['PATH']}"})
    due.assert_settled_once(0)
