"""An operator's desk, set up for a local chain behind a proxy."""

import json

from harness import Desk, table
from localchain import DAY, Chain, Proxy


class Rig(Desk):
    def __init__(self, folder, variant="Wide", multicall=True, games=3):
        super().__init__(folder)
        self.chain = Chain(folder, variant, multicall)
        self.proxy = Proxy(self.chain)
        self.epoch = self.chain.first_epoch
        self.settings = {**self.chain.settings(), "chain.rpc": self.proxy.url, "signer.rpc": self.chain.url,
                         "approval.above": "none", "approval.first_plan": "false", "signer.wait_seconds": 20}
        self.configure()
        self.chain.publish(games)
        self.chain.fund(9 * 10**17)
        (folder / "telemetry").mkdir()

    def stop(self):
        self.proxy.stop()
        self.chain.stop()

    def configure(self, **changes):
        self.settings.update({name.replace("__", "."): value for name, value in changes.items()})
        self.write("playshare.ini", "".join(f"{name} = {value}\n" for name, value in self.settings.items()))

    def play(self, day=0, hours=range(24), name=None, extra=()):
        """Three players, in every hour up to its last minute."""
        start, first = self.chain.start_of(self.epoch) + day * DAY, self.chain.first_id
        rows = [(start + hour * 3600 + 3540 - 60 * n, f"player{n}", first + n, 60 + 60 * n)
                for hour in hours for n in range(3)]
        return self.write(name or f"telemetry/{day}.csv", table([*rows, *extra]))

    def nightly(self, *arguments, **expectations):
        return self.run("nightly", "telemetry", *arguments, **expectations)

    def listen(self):
        """Sets a notify.command that keeps what it is given, and fails while the file `deaf` is there."""
        self.write("listen.sh", "test ! -e deaf && cat >> notices\n")
        self.write("notices", "")
        self.configure(notify__command="sh listen.sh")

    def notices(self):
        """The events and days that it was given since the last call."""
        self.heard = [json.loads(line) for line in (self.folder / "notices").read_text().splitlines()]
        self.write("notices", "")
        return [(notice["event"], notice["epoch"] and notice["epoch"] - self.epoch) for notice in self.heard]

    def crowd(self, day, hours=range(24), extra=(), name=None):
        """Forty other players in each hour, some of whom stay to its end."""
        start = self.chain.start_of(self.epoch + day)
        rows = [(start + hour * 3600 + 80 * n + day % 7, f"guest{hour}-{n}", self.chain.first_id + n % 3, 300)
                for hour in hours for n in range(40 + day % 2)]
        return self.write(name or f"telemetry/{day}.csv", table([*rows, *extra]))

    def stages(self):
        return {entry["epoch"] - self.epoch: entry["status"] for entry in self.json("status")["epochs"]}

    def assert_books_agree(self):
        status, chain = self.json("status"), self.chain
        vault = status["vault"]
        assert [int(vault[key]) for key in ("balance", "reserved", "unallocated", "owed")] \
            == [chain.balance(), chain.read("reserved()"), chain.read("unallocated()"), chain.read("reserved()")]
        return status

    def assert_settled_once(self, *days, transactions=None):
        """Just these are settled, each with its bundle's figures, by one transaction each."""
        entries = [entry for entry in self.assert_books_agree()["epochs"] if "settled_at" in entry]
        assert [entry["epoch"] - self.epoch for entry in entries] == list(days)
        for entry in entries:
            for claim in self.claims(entry["epoch"]):
                assert self.chain.read("pending(uint256,uint256)", entry["epoch"], claim["game_id"]) \
                    == int(claim["share"])
        assert self.chain.nonce() == (len(days) if transactions is None else transactions)
        return [int(entry["amount"]) for entry in entries]
