"""Paying out: claim, nightly.claim, whose a share was, and statement."""

import csv
import io
import json
import random
import time

import pytest
from harness import sets, table
from localchain import methods
from model import keccak256

# Runtime code for creators that take no ETH.
REVERTS, BURNS_GAS, REVERTS_WHEN_MINED = "0x5f5ffd", "0x5b5f56", "0x3a600557005b5f5ffd"
# It takes ETH with under 400,000 gas, and burns all that it gets above 28 million. In between, it reverts.
MISLEADS_ESTIMATES = "0x6301ab3f005a11601a5762061a805a116016570000005b5f5ffd5b620186a05a11601a5700"


def address(number):
    return f"0x{0xb0b00000 + number:040x}"


def balance(rig, owner):
    return int(rig.chain.rpc("eth_getBalance", owner, "latest"), 16)


def own_creators(rig, count=3):
    for number in range(count):
        rig.chain.send("transferGame(uint256,address)", rig.chain.first_id + number, address(number),
                       sender=rig.chain.people[0])


@pytest.fixture
def settled(due):
    own_creators(due)
    due.nightly()
    return due


def shares(rig, day=0):
    return [int(claim["share"]) for claim in rig.claims(rig.epoch + day)]


def statement(rig, owner, *options):
    return list(csv.DictReader(io.StringIO(rig.run("statement", "--creator", owner, *options).stdout)))


def test_claim_pays_everyone_once(settled):
    rig, due = settled, shares(settled)
    before = rig.files("playshare.db")
    assert rig.json("claim", "--dry-run")["claims"][0]["amount"] == str(sum(due))
    assert rig.files("playshare.db") == before and rig.chain.nonce() == 1
    assert rig.json("claim", *sets(claim__min_share=due[1]))["too_small"] == 1
    assert [balance(rig, address(n)) for n in range(3)] == [0, *due[1:]]
    rig.run("claim", "--epoch", rig.epoch + 1, exit=4, says="not settled")
    rig.run("claim", "--epoch", rig.epoch)
    assert [balance(rig, address(n)) for n in range(3)] == due
    rig.run("claim", exit=5, says="nothing to claim")
    assert rig.chain.nonce() == 3
    rig.assert_books_agree()

    row, = statement(rig, address(0))
    assert (row["date"], row["share_wei"], row["status"], row["creator_known"]) \
        == ("2025-12-24", str(due[0]), "claimed", "true")
    assert [rig.chain.rpc("eth_getTransactionByHash", row[f"{kind}_transaction"])["nonce"]
            for kind in ("settle", "claim")] == ["0x0", "0x2"]
    assert statement(rig, address(0), "--from", "2025-12-25") == []


def test_a_batch_for_a_safe(settled):
    rig = settled
    rig.play(1)
    rig.chain.fund(10**17)
    rig.chain.wait_days()
    rig.nightly()
    rig.run("claim", "--safe", "batch.json", *sets(signer__rpc=""))
    batch = json.loads((rig.folder / "batch.json").read_text())

    def serialised(value):
        if isinstance(value, dict):
            keys = json.dumps(sorted(value), separators=",:")
            return "{" + keys + "".join(serialised(value[key]) + "," for key in sorted(value)) + "}"
        return "[" + ",".join(map(serialised, value)) + "]" if isinstance(value, list) else json.dumps(value)

    assert batch["meta"]["checksum"] == keccak256(serialised({**batch, "meta": {"name": None}}).encode())
    for transaction in batch["transactions"]:
        rig.chain.send_data(transaction["data"])
    assert balance(rig, address(2)) == shares(rig)[2] + shares(rig, 1)[2] and rig.chain.nonce() == 2


@pytest.mark.parametrize("code", [REVERTS, BURNS_GAS, REVERTS_WHEN_MINED, MISLEADS_ESTIMATES])
def test_one_creator_blocks_nobody(settled, code):
    rig, due = settled, shares(settled)
    rig.chain.rpc("anvil_setCode", address(1), code)
    rig.listen()
    rig.configure(nightly__claim="true")
    rig.nightly()
    assert rig.chain.nonce() == 1, "the settlement is not final yet"
    rig.chain.rpc("anvil_mine", "0x50")
    rig.nightly("--quiet", says=f"game {rig.chain.first_id + 1} is left out")
    assert [balance(rig, address(n)) for n in range(3)] == [due[0], 0, due[2]]
    sent = rig.chain.nonce()
    rig.nightly()
    assert rig.chain.nonce() == sent and rig.notices().count(("unpayable", None)) == 1
    rig.chain.rpc("anvil_setCode", address(1), "0x")
    rig.run("claim")
    assert balance(rig, address(1)) == due[1]


@pytest.mark.parametrize("variant", ["Wide", "Narrow"])
def test_a_paused_vault_waits(make_rig, variant):
    rig = make_rig(variant)
    rig.play()
    rig.chain.wait_days()
    rig.nightly()
    rig.chain.send("pause()")
    assert "left out" not in rig.run("claim", exit=75, says="paused").stderr
    rig.chain.send("unpause()")
    rig.run("claim")
    assert rig.chain.read("reserved()") < 3 and rig.chain.nonce() == 2


def test_a_dropped_claim_goes_out_again_before_the_next_settlement(settled):
    rig = settled
    rig.proxy.answer("eth_sendRawTransaction", result="0x" + "1" * 64)
    rig.run("claim", *sets(signer__wait_seconds=0), exit=75, says="not mined yet")
    rig.proxy.heal()
    rig.play(1)
    rig.chain.fund(10**17)
    rig.chain.wait_days()
    rig.nightly()
    assert balance(rig, address(0)) == shares(rig)[0] and rig.chain.nonce() == 3
    assert statement(rig, address(0))[0]["claim_transaction"] == keccak256(bytes.fromhex(rig.proxy.broadcasts()[1][2:]))


def test_a_revert_on_chain_is_held_against_that_creator_alone(settled):
    rig, (_, heir, _) = settled, settled.chain.people[:3]
    rig.configure(nightly__claim="true")
    rig.chain.rpc("anvil_setCode", address(1), REVERTS_WHEN_MINED)
    rig.chain.rpc("anvil_mine", "0x50")
    rig.nightly(says="left out")
    rig.chain.rpc("anvil_impersonateAccount", address(1))
    rig.chain.rpc("anvil_setBalance", address(1), hex(10**18))
    rig.chain.send("transferGame(uint256,address)", 2, heir, sender=address(1))
    rig.proxy.answer("eth_sendRawTransaction", result="0x" + "1" * 64)
    rig.nightly(*sets(signer__wait_seconds=0), exit=75, says="not mined yet")
    rig.proxy.heal()
    rig.chain.send("pause()")
    rig.nightly(exit=75, says="paused")
    rig.chain.send("unpause()")
    assert "left out" not in rig.nightly().stderr and rig.chain.read("reserved()") < 3


def test_a_share_that_its_builder_claimed_first_gets_no_transaction_of_ours(settled):
    rig = settled
    rig.proxy.answer("eth_sendRawTransaction", result="0x" + "1" * 64)
    rig.run("claim", *sets(signer__wait_seconds=0), exit=75)
    rig.chain.send("claim(uint256,uint256)", rig.epoch, 1)
    rig.chain.rpc("eth_sendRawTransaction", rig.proxy.broadcasts()[-1])
    rig.proxy.heal()
    rig.run("claim", exit=5)
    assert [bool(statement(rig, address(n))[0]["claim_transaction"]) for n in range(3)] == [False, True, True]
    bundle = f"out/epoch-{rig.epoch}"
    rig.run("verify", bundle, bundle, *sets(chain__abi=""), says="amount was NOT compared")


def test_a_strangers_settlement_is_not_paid_out(settled):
    rig = settled
    rig.chain.fund(10**17)
    rig.chain.wait_days()
    rig.chain.settle(rig.epoch + 1, {1: 1}, 10**17)
    rig.run("claim", says="until its alarm is acknowledged")
    assert rig.chain.read("pending(uint256,uint256)", rig.epoch + 1, 1) == 10**17


def test_a_claimed_share_stays_with_the_creator_of_the_time(due):
    rig, (first, second, third) = due, due.chain.people[:3]

    def next_day(day):
        rig.play(day)
        rig.chain.fund(10**17)
        rig.chain.wait_days()
        rig.nightly()

    def rows(owner):
        return [(int(row["epoch"]) - rig.epoch, row["status"], row["creator_known"])
                for row in statement(rig, owner) if row["game_id"] == "1"]

    rig.nightly()
    rig.run("claim")
    next_day(1)
    rig.chain.send("transferGame(uint256,address)", 1, second, sender=first)
    rig.run("sync")
    assert (rows(first), rows(second)) == ([(0, "claimed", "true")], [(1, "claimable", "true")])
    assert [reward["epoch"] for reward in rig.json("pending", "--creator", second)["rewards"]] == [rig.epoch + 1]
    # Between two syncs, nothing shows which came first.
    rig.chain.send("claim(uint256,uint256)", rig.epoch + 1, 1)
    rig.chain.send("transferGame(uint256,address)", 1, third, sender=second)
    rig.run("sync")
    assert rows(second) == rows(third) == [(1, "claimed", "false")]
    rig.run("statement", "--creator", third, "--quiet", says="cannot know")


@pytest.mark.slow
def test_200_games_one_reverting_creator_and_kills(make_rig):
    rig, rng = make_rig(games=0), random.Random(1)
    for number in range(20):
        rig.chain.publish(10, address(number))
    rig.chain.rpc("anvil_setCode", address(7), REVERTS)
    rig.configure(nightly__claim="true", nightly__tail_minutes=0, nightly__first_epoch=rig.epoch)
    for day in range(2):
        start = rig.chain.start_of(rig.epoch + day)
        rig.write(f"telemetry/{day}.csv",
                  table([(start, f"p{n}", n + 1, rng.randrange(200, 7000)) for n in range(200)]))
    rig.chain.wait_days(2)

    def killed_at_broadcast(forward):
        process = rig.start("nightly", "telemetry")

        def fault(request):
            if methods(request) == ["eth_sendRawTransaction"]:
                process.kill()
                time.sleep(0.05)
                return None if forward else (500, b"")

        rig.proxy.fault = fault
        process.communicate()
        rig.proxy.heal()
        rig.chain.rpc("anvil_mine", "0x50")
        return process.returncode

    endings = []
    for _ in range(11):
        endings.append(killed_at_broadcast(forward=endings.count(-9) % 2 == 1))
    assert endings.count(-9) == 8 and endings[-1] == 0
    both = [shares(rig, day) for day in range(2)]
    for number in range(20):
        due = sum(sum(day[10 * number:10 * number + 10]) for day in both)
        assert balance(rig, address(number)) == (0 if number == 7 else due)
    dust = sum(int(json.loads(rig.bundle(rig.epoch + day)["claims.json"])["dust"]) for day in range(2))
    assert rig.chain.read("reserved()") == sum(sum(day[70:80]) for day in both) + dust
    assert rig.chain.nonce() == 4
    rig.assert_books_agree()
