"""What a sync costs, what it checks, and how it bears a faulty node."""

import itertools
import json
import time

import pytest
from harness import sets
from localchain import methods


@pytest.mark.slow
def test_a_first_sync_of_2000_games_and_90_epochs(make_rig):
    rig = make_rig(games=2000)
    rig.chain.wait_days(90)
    for day in range(90):
        # Other winners each day, and always the game that is asked for last: the dearest case.
        rig.chain.settle(rig.epoch + day, {day + 1: 1, **{100 + (day * 20 + n) % 1900: n + 1 for n in range(199)}},
                         10**15)
    assert rig.json("sync")["requests"] == len(rig.proxy.requests) <= 1000
    rig.assert_books_agree()
    rig.proxy.requests.clear()
    assert rig.json("sync")["requests"] <= 60
    assert "199ed01b" not in json.dumps(rig.proxy.requests)


@pytest.mark.parametrize("multicall", [True, False])
def test_an_old_epoch_that_someone_else_settles_is_found(make_rig, multicall):
    rig = make_rig(multicall=multicall)
    rig.run("sync")
    rig.chain.settle(rig.epoch - 700, {1: 1, 3: 2}, 100)
    rig.run("sync")
    assert [(entry["epoch"], entry["unclaimed"], entry["dust"]) for entry in rig.assert_books_agree()["epochs"]] \
        == [(rig.epoch - 700, "99", "1")]


def test_an_exported_state_gives_the_same_bundle_offline(rig):
    rig.chain.publish(1, title=b"\x1b[2J\xff\x00" + b"long " * 5000)
    rig.chain.wait_days()
    day = rig.play(extra=[(rig.chain.start_of(rig.epoch), "someone", 4, 600)])
    rig.run("sync", "--export", "exported.json")
    assert "\x1b" not in rig.run("settle", day).stdout
    rig.run("settle", day, "--state", "exported.json", "--store", "offline", "--out", "elsewhere",
            "--config", "/dev/null")
    assert rig.bundle(rig.epoch) == rig.bundle(rig.epoch, "elsewhere")


@pytest.mark.parametrize("setting, exit, says", [
    (dict(chain__id=1), 4, "is on chain 4663"), (dict(chain__contract="0x" + "12" * 20), 4, "no code"),
    (dict(epoch__genesis=86400), 4, "epoch.genesis"), (dict(chain__field_title="name"), 2, "string uri, string title"),
    (dict(chain__abi=""), 2, "chain.abi")])
def test_a_wrong_setting_is_found_out(rig, setting, exit, says):
    rig.refuses("sync", *sets(**setting), exit=exit, says=says)


def each(request, make):
    answers = [{"jsonrpc": "2.0", "id": call["id"], **make} for call in
               (request if isinstance(request, list) else [request])]
    return 200, answers if isinstance(request, list) else answers[0]


FAULTS = {
    "429": lambda request: (429, b""),
    "HTML": lambda request: (403, b"<html>SECRETKEY123 is blocked</html>"),
    "HTML in a 200": lambda request: (200, b"<html></html>"),
    "error in a 200": lambda request: each(request, {"error": {"code": -32005, "message": "key SECRETKEY123: slow"}}),
    "empty": lambda request: each(request, {"result": "0x"}),
    "null": lambda request: each(request, {"result": None}),
    "no answers": lambda request: (200, []),
    "expired": lambda request: each(request, {"error": {"code": -32000, "message": "missing trie node"}}),
    "oversized": lambda request: (200, b" " * (17 << 20)),
    "stalled": lambda request: time.sleep(1.1),
}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("multicall", [True, False])
def test_a_fault_is_retried_and_never_believed(make_rig, fault, multicall):
    rig = make_rig("Narrow", multicall)
    rig.configure(chain__timeout_seconds=1 if fault == "stalled" else 60, chain__rpc="")
    node = {"PLAYSHARE_CHAIN_RPC": rig.proxy.url}
    rig.chain.settle(rig.epoch - 1, {0: 1, 2: 2}, 100)
    rig.proxy.fault = lambda request: FAULTS[fault](request) if "eth_call" in methods(request) else None
    failed = rig.run("sync", *sets(chain__retries=1), exit=75, env=node)
    assert "SECRETKEY" not in failed.stdout + failed.stderr and not rig.files("playshare.db")
    turns = itertools.count()
    rig.proxy.fault = lambda request: FAULTS[fault](request) \
        if "eth_call" in methods(request) and next(turns) in (1, 2, 6) else None
    rig.run("sync", env=node)
    assert rig.assert_books_agree()["epochs"][0]["unclaimed"] == "99"


@pytest.mark.parametrize("most", [0, 7])
def test_batches_shrink_and_may_come_short_and_reordered(make_rig, most):
    rig = make_rig(multicall=False, games=40)
    rig.chain.settle(rig.epoch - 1, {1: 1, 40: 2}, 100)

    def fault(request):
        if isinstance(request, list):
            refusal = {"id": None, "error": {"code": -32600, "message": "batch too large"}}
            return 200, refusal if len(request) > most else rig.chain.post(request)[:0:-1]

    rig.proxy.fault = fault
    rig.run("sync")
    assert rig.assert_books_agree()["epochs"][0]["unclaimed"] == "99"


def test_a_node_that_lags_is_not_believed(rig):
    before = rig.chain.rpc("evm_snapshot")
    rig.chain.wait_days()
    rig.run("sync")
    rig.chain.rpc("evm_revert", before)
    rig.refuses("sync", exit=75, says="lags")
