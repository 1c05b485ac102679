"""The books against a real EVM."""

import random

import pytest
from harness import sets
from localchain import Reverted, cast

SETTLE = "settle(uint256,uint256[],uint256[],uint256)"


class History:
    def __init__(self, rig, seed):
        self.rig, self.chain, self.rng = rig, rig.chain, random.Random(seed)
        self.creators = {self.chain.first_id + n: self.chain.people[0] for n in range(3)}
        self.pairs = []

    def check(self):
        self.rig.run("sync")
        self.rig.assert_books_agree()
        owed = dict(zip(self.pairs, self.chain.read_many("pending(uint256,uint256)", self.pairs)))
        for person in set(self.creators.values()):
            answer = self.rig.json("pending", "--creator", person)
            claimable = {(r["epoch"], r["game_id"]): int(r["share"]) for r in answer["rewards"]
                         if r["status"] == "claimable" and r["share"] != "0"}
            assert claimable == {pair: wei for pair, wei in owed.items() if wei and self.creators[pair[1]] == person}
            assert int(answer["total"]) == sum(claimable.values())

    def publish(self):
        self.creators[max(self.creators) + 1] = person = self.rng.choice(self.chain.people[:2])
        self.chain.publish(1, person, self.rng.randbytes(self.rng.randrange(70)))

    def hide(self):
        self.chain.send("setHidden(uint256,bool)", self.rng.choice(list(self.creators)[1:]), self.rng.random() < 0.6)

    def transfer(self):
        game, heir = self.rng.choice(list(self.creators)), self.rng.choice(self.chain.people[:2])
        self.chain.send("transferGame(uint256,address)", game, heir, sender=self.creators[game])
        self.creators[game] = heir

    def harvest(self):
        self.chain.send("rig(uint256,uint256)", self.rng.getrandbits(60), 0)
        data = self.rig.run("calldata", "harvest").stdout.strip()
        assert data == cast("calldata", "harvest()")
        self.chain.send_data(data)

    def send_calls(self, *arguments):
        calls = self.rig.json("calldata", *arguments, exit=None).get("calls", [])[:4]
        for call in calls:
            self.chain.send_data(call["data"])
        return calls

    def claim(self):
        game = self.rng.choice(list(self.creators))
        for call in self.send_calls("claim", "--game", game):
            assert call["data"] == cast("calldata", "claimMany(uint256,uint256[])", call["epoch"], [game])

    def sweep(self):
        for call in self.send_calls("sweep"):
            assert call["data"] == cast("calldata", "sweepUnclaimed(uint256)", call["epoch"])

    def pause(self):
        self.chain.send("pause()")
        self.check()
        self.chain.send("unpause()")

    def settle(self, epoch, reorg):
        games = {min(self.creators), *self.rng.sample(list(self.creators), 2)}
        weights = "game_id,weight\n" + "".join(f"{game},{self.rng.getrandbits(40) + 1}\n" for game in games)
        plan = self.rig.json("settle", "--weights", self.rig.write("w.csv", weights), *sets(payout__bps=6000))
        ids = [claim["game_id"] for claim in plan["claims"]]
        assert plan["gas"] > 21000 and plan["calldata"] == cast(
            "calldata", SETTLE, epoch, ids, [int(claim["weight"]) for claim in plan["claims"]], plan["amount"])
        if reorg:
            before = self.chain.rpc("evm_snapshot")
            self.chain.send_data(plan["calldata"], self.chain.operator)
            self.chain.send("claim(uint256,uint256)", epoch, ids[0])
            self.rig.run("sync")
            self.chain.reorg_to(before)
            self.rig.run("sync", says="no longer shows")
            assert self.rig.stages()[epoch - self.rig.epoch] == "planned"
            self.check()
        self.chain.send_data(plan["calldata"], self.chain.operator)
        self.pairs += [(epoch, game) for game in ids]


@pytest.mark.parametrize("variant, multicall", [("Wide", True), ("Narrow", False)])
@pytest.mark.slow
def test_120_days(make_rig, variant, multicall):
    rig = make_rig(variant, multicall)
    history = History(rig, 4663)
    steps = [history.publish, history.hide, history.transfer, history.harvest, history.claim, history.claim,
             history.pause]
    for day in range(120):
        rig.chain.fund(history.rng.getrandbits(59))
        rig.chain.wait_days()
        if day % 3 == 0:
            history.settle(rig.epoch + day, reorg=day in (12, 99))
            history.check()
        (history.sweep if day % 8 == 0 else history.rng.choice(steps))()
        history.check()
    assert {"settled", "final", "swept"} <= set(rig.stages().values())
    newcomer = ("--store", "builder.db")
    rig.run("sync", *newcomer)
    for game in history.creators:
        # A store that came late cannot know whose the claimed shares were.
        late, own = ([{**reward, "creator_known": None}
                      for reward in rig.json("pending", "--game", game, *store)["rewards"]]
                     for store in (newcomer, ()))
        assert late == own


def test_each_refusal_mirrors_a_revert(rig):
    chain, epoch = rig.chain, rig.epoch

    def both_refuse(weights, amount, says):
        table = rig.write("w.csv", "game_id,weight\n" + "".join(f"{g},{w}\n" for g, w in weights.items()))
        rig.refuses("settle", "--epoch", epoch, "--weights", table, "--amount", amount, exit=4, says=says)
        with pytest.raises(Reverted):
            chain.settle(epoch, weights, amount)
            chain.send("claim(uint256,uint256)", epoch, 1)

    both_refuse({1: 1}, 5, "has not finished")
    chain.wait_days()
    chain.send("pause()")
    both_refuse({1: 1}, 5, "paused")
    chain.send("unpause()")
    both_refuse({1: 1}, chain.balance() + 1, "that are free")
    both_refuse({1: 2**255, 2: 2**255}, 1, "totalWeight")
    both_refuse({1: 2**250}, 64, "revert for ever")
    both_refuse({1: 1}, 5, "already settled")


def test_the_simulation_and_the_abi_catch_the_rest(make_rig):
    rig = make_rig("Narrow")
    rig.chain.wait_days(2)
    settle = ("settle", "--weights", rig.write("w.csv", "game_id,weight\n0,1\n"))
    rig.refuses(*settle, *sets(chain__operator=rig.chain.owner), exit=4, says=f"NotAllowed({rig.chain.owner})")
    rig.refuses("settle", "--weights", rig.write("wide.csv", f"game_id,weight\n0,{2**96}\n"), exit=4, says="uint96")
    rig.chain.send("pause()")
    rig.refuses(*settle, exit=4, says="Paused()")
    rig.chain.send("unpause()")
    rig.chain.settle(rig.epoch, {1: 1}, 5)
    rig.refuses(*settle, exit=4, says='Error("once a day")')
    rig.refuses("calldata", "sweep", "--epoch", rig.epoch, exit=4, says="90 days")


def test_other_figures_and_unbalanced_books_are_loud(rig):
    rig.chain.wait_days()
    rig.run("settle", rig.play())
    rig.chain.settle(rig.epoch, {2: 1}, 77)
    rig.run("sync", "--quiet", says="OTHER FIGURES")
    assert rig.json("pending", "--game", 2)["total"] == "77" and rig.json("pending", "--game", 1)["rewards"] == []
    rig.run("status", says="NOT AS PLANNED")
    rig.refuses("settle", exit=4, says="other figures")
    rig.chain.send("rig(uint256,uint256)", 0, 5)
    rig.run("sync", "--quiet", says="a difference of 5 wei")


@pytest.mark.parametrize("variant", ["Wide", "Narrow"])
def test_a_builder_needs_only_a_node_and_the_address(make_rig, variant):
    rig = make_rig(variant)
    chain, bundle = rig.chain, f"out/epoch-{rig.epoch}"
    bare = ("--config", "/dev/null", "--store", "none", *sets(chain__rpc=chain.url, chain__contract=chain.address))
    chain.wait_days()
    plan = rig.json("settle", rig.play())
    rig.run("verify", bundle, says="none of its weights")
    before = chain.rpc("evm_snapshot")
    chain.settle(rig.epoch, {claim["game_id"]: int(claim["weight"]) for claim in plan["claims"]}, 1000)
    for options in ((), bare):
        rig.run("verify", bundle, *options, exit=1, says="other figures")
    chain.reorg_to(before)
    chain.send_data(plan["calldata"], chain.operator)
    assert rig.json("verify", bundle)["on_chain"] and rig.json("verify", bundle, *bare)["on_chain"]
    answer = rig.json("pending", "--creator", chain.people[0], *bare)
    assert int(answer["total"]) == int(plan["amount"]) - int(plan["dust"])
    chain.send_data(answer["claims"][0]["calldata"])
    assert chain.read("reserved()") == int(plan["dust"]) and not (rig.folder / "none").exists()
