"""Nodes and signers that behave as Nitro, geth and Clef do, where anvil does not."""

import pytest
from harness import sets
from localchain import Proxy, cast, methods

IMPATIENT = sets(signer__wait_seconds=0)


def refusal(request, code, message):
    return 200, {"id": request["id"], "error": {"code": code, "message": message}}


def test_clef(due):
    def clef(request):
        if request["method"] != "account_signTransaction":
            return refusal(request, -32601, f"the method {request['method']} does not exist/is not available")
        call, *signature = request["params"]
        if call["to"] != cast("to-check-sum-address", call["to"]):
            return refusal(request, -32000, "Invalid checksum on recipient address")
        if not signature or not call["data"].startswith(cast("sig", signature[0])):
            return refusal(request, -32000, "validation failed: Transaction contains data, but the ABI is unknown")
        return 200, {"id": request["id"], "result": {"raw": due.chain.rpc("eth_signTransaction", call), "tx": {}}}

    signer = Proxy(due.chain)
    signer.fault = clef
    due.nightly(*sets(signer__rpc=signer.url, nightly__harvest="true"))
    signer.stop()
    due.assert_settled_once(0, transactions=2)


@pytest.mark.parametrize("reply", [{"error": {"code": -32000, "message": "sequencer is busy"}}, {"result": "0x00"}])
def test_a_sequencer_without_a_mempool_gets_no_higher_fee(due, reply):
    due.proxy.answer("eth_sendRawTransaction", **reply)
    due.nightly(*sets(signer__stuck_seconds=1, signer__wait_seconds=3), exit=75)
    due.proxy.heal()
    due.nightly()
    assert len(due.proxy.broadcasts()) > 2 and len(set(due.proxy.broadcasts())) == 1


def test_a_new_attempt_is_priced_from_the_base_fee(due):
    due.proxy.answer("eth_sendRawTransaction", error={"code": -32000, "message": "sequencer is busy"})
    due.nightly(*IMPATIENT, exit=75)
    due.proxy.heal()
    due.chain.rpc("anvil_setNextBlockBaseFeePerGas", hex(20 * 10**9))
    due.chain.rpc("evm_mine")
    due.nightly()
    due.assert_settled_once(0)
    assert len(set(due.proxy.broadcasts())) == 2


def test_a_cancellation_outbids_what_waits_in_a_mempool(due):
    due.chain.rpc("evm_setAutomine", False)
    due.nightly(*IMPATIENT, exit=75)
    due.run("submit", "--cancel", *IMPATIENT, exit=75)
    due.chain.rpc("evm_mine")
    due.nightly(exit=75, says="was cancelled")


def test_not_yet_is_no_failure(due):
    def young_node(request):
        if methods(request) == ["eth_getTransactionReceipt"]:
            return refusal(request, -32000, "transaction indexing is in progress")
        if methods(request) == ["eth_getBlockByNumber"] and request["params"][0] == "finalized":
            return refusal(request, -32000, "finalized block not found")

    due.proxy.fault = young_node
    due.nightly(*sets(signer__stuck_seconds=1, nightly__harvest="true"))
    due.assert_settled_once(0, transactions=2)


@pytest.mark.parametrize("cancel", [True, False])
def test_a_former_operators_harvest_is_given_up(due, cancel):
    due.configure(nightly__harvest="true")
    due.proxy.answer("eth_sendRawTransaction", result="0x00")
    due.nightly(*IMPATIENT, exit=75)
    due.proxy.heal()
    due.chain.operator = due.chain.people[1]
    due.chain.send("setOperator(address)", due.chain.operator)
    if cancel:
        due.run("submit", "--cancel", says="no longer under way")
    due.nightly()
    due.assert_settled_once(0, transactions=2 if cancel else 3)


def test_loopback_goes_past_a_proxy(due):
    captor = Proxy(due.chain)
    due.nightly(env={"http_proxy": captor.url, "all_proxy": captor.url, "no_proxy": "", "NO_PROXY": ""})
    captor.stop()
    assert not captor.requests
