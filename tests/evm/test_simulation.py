"""120 seeded nights with every kind of trouble, run as an hourly cron would."""

import itertools
import random
import threading
import time

import pytest
from harness import sets

NIGHTS = 120


class Nights:
    def __init__(self, rig, seed):
        self.rig, self.chain, self.rng = rig, rig.chain, random.Random(seed)

    def good(self, day):
        self.rig.crowd(day)
        assert self.rig.nightly("--quiet").stderr == ""
        return [("settled", day)]

    def killed(self, day):
        self.rig.crowd(day)
        fatal, turns, started, runs = self.rng.randrange(40), itertools.count(), threading.Event(), []
        self.rig.proxy.fault = lambda request: started.wait() and runs[0].kill() if next(turns) == fatal else None
        runs.append(self.rig.start("nightly", "telemetry"))
        started.set()
        runs[0].communicate()
        self.rig.proxy.heal()
        return [("settled", day)]

    def dropped(self, day):
        self.rig.crowd(day)
        self.rig.proxy.answer("eth_sendRawTransaction", result="0x00")
        self.rig.nightly(*sets(signer__wait_seconds=0), exit=75)
        self.rig.proxy.heal()
        return [("settled", day)]

    def stalled(self, day):
        self.good(day)
        time.sleep(2.1)
        for _ in range(2):
            self.rig.nightly(*sets(chain__max_lag_seconds=1), exit=75)
        return [("settled", day), ("failed", None)]

    def foreign(self, day):
        self.chain.settle(self.rig.epoch + day, {3: 1}, 12345)
        self.rig.crowd(day)
        self.rig.nightly(exit=4)
        self.rig.nightly(exit=75)
        self.rig.run("approve", "--acknowledge", "--epoch", self.rig.epoch + day)
        return [("foreign_settlement", day)]

    def late(self, day):
        self.good(day)
        self.rig.crowd(day, [], [(self.chain.start_of(self.rig.epoch + day), "late", 1, 600)], f"telemetry/{day}b.csv")
        return [("settled", day), ("late_rows", day)]

    def half(self, day):
        self.rig.crowd(day, range(12), [(self.chain.start_of(self.rig.epoch + day + 1) - 60, "eager", 1, 60)])
        self.rig.nightly(exit=75)
        self.rig.nightly(*sets(notify__overdue_seconds=0), exit=75)
        self.rig.crowd(day, range(12, 24), name=f"telemetry/{day}b.csv")
        return [("waiting", day), ("settled", day)]


@pytest.mark.slow
def test_120_nights(rig):
    rig.listen()
    nights = Nights(rig, 13)
    troubles = [nights.killed] * 14 + [nights.dropped, nights.late, nights.half] * 5
    troubles += [nights.stalled, nights.foreign] * 2
    later = troubles + [nights.good] * (NIGHTS - 3 - len(troubles))
    nights.rng.shuffle(later)
    for day, night in enumerate([nights.good] * 3 + later):
        rig.chain.fund(nights.rng.getrandbits(59) + 1)
        rig.chain.wait_days()
        expected = night(day)
        rig.nightly()
        assert rig.notices() == expected, (day, night.__name__)
        if night != nights.foreign:
            owed = [int(claim["share"]) for claim in rig.claims(rig.epoch + day)]
            assert rig.chain.read_many("pending(uint256,uint256)", [(rig.epoch + day, n) for n in (1, 2, 3)]) == owed
        rig.chain.send("claimMany(uint256,uint256[])", rig.epoch + day, [3] if night == nights.foreign else [1, 2, 3])
    rig.run("sync")
    assert len([entry for entry in rig.assert_books_agree()["epochs"] if "settled_at" in entry]) == NIGHTS
    assert rig.chain.nonce() == NIGHTS
    rig.run("snapshot", "check")
