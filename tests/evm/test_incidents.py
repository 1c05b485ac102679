"""Trouble is told, and told once."""

import json
import re
import shutil
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from harness import ROOT, sets

EVENTS = ["held", "waiting", "settled", "skipped", "failed", "late_rows", "foreign_settlement", "low_gas", "near_sweep",
          "unpayable"]


@pytest.mark.parametrize("planned", [True, False])
def test_a_foreign_settlement_holds_all_plans_until_it_is_acknowledged(rig, planned):
    rig.listen()
    rig.configure(nightly__first_epoch=rig.epoch)
    rig.nightly()
    rig.chain.wait_days()
    if planned:
        rig.run("settle", "--amount", 1000, rig.play())
    rig.chain.settle(rig.epoch, {3: 1}, 77)
    rig.run("sync", "--quiet", *sets(signer__rpc=""), says="NOT AS THIS STORE PLANNED")
    rig.play(1)
    rig.chain.wait_days()
    rig.nightly("--quiet", exit=4, says=f"--acknowledge --epoch {rig.epoch}")
    rig.run("approve", says="no approval lifts")
    rig.nightly(exit=75, says="--acknowledge")
    rig.run("submit", exit=75, says="--acknowledge")
    assert rig.notices().count(("foreign_settlement", 0)) == 1 and rig.chain.nonce() == 1
    rig.refuses("approve", "--acknowledge", "--epoch", rig.epoch + 1, exit=4, says="no alarm")
    rig.run("approve", "--acknowledge", "--epoch", rig.epoch)
    rig.nightly()
    assert rig.notices() == [("settled", 1)]


def test_history_and_a_lost_stores_pending_transaction_raise_no_alarm(rig):
    rig.chain.wait_days()
    rig.chain.settle(rig.epoch, {3: 1}, 77)
    rig.play(1)
    rig.chain.wait_days()
    rig.chain.rpc("evm_setAutomine", False)
    assert "PLANNED" not in rig.nightly(*sets(signer__wait_seconds=0), exit=75).stderr
    shutil.rmtree(rig.folder / "playshare.db")
    rig.run("nightly", exit=75)
    rig.chain.rpc("evm_mine")
    assert rig.nightly("--quiet").stderr == ""


def test_a_head_that_has_stopped(rig):
    rig.listen()
    rig.configure(chain__max_lag_seconds=1, nightly__first_epoch=rig.epoch)
    rig.nightly()
    time.sleep(2.1)
    for _ in range(2):
        rig.nightly(exit=75, says="chain.max_lag_seconds")
    assert rig.notices() == [("failed", None)]
    rig.nightly(*sets(chain__max_lag_seconds=0))
    rig.chain.rpc("evm_mine")
    rig.nightly()


def test_late_rows_for_a_settled_epoch(due):
    due.listen()
    due.nightly()
    due.play(extra=[(due.chain.start_of(due.epoch + 1), "early bird", 1, 600)])
    assert due.nightly("--quiet").stderr == ""
    due.play(name="telemetry/late.csv", extra=[(due.chain.start_of(due.epoch), "latecomer", 1, 600)])
    assert "--replan" not in due.nightly("--quiet", says="cannot be undone").stderr
    due.nightly()
    assert due.notices() == [("settled", 0), ("late_rows", 0)]


def test_a_notice_that_fails_is_tried_again_and_fails_no_night(due):
    due.listen()
    due.write("deaf", "")
    due.nightly(says="notify.command")
    due.nightly(*sets(notify__command="sleep 60", notify__timeout_seconds=1), says="more than 1 seconds")
    due.nightly(*sets(notify__command="no-such-program"), says="cannot run")
    (due.folder / "deaf").unlink()
    due.nightly(), due.nightly()
    assert due.notices() == [("settled", 0)] and set(due.heard[0]) == {"event", "epoch", "text"}


def test_each_standing_trouble_is_told_once_and_has_its_metric(rig):
    def two_nights(*expected):
        for _ in range(2):
            rig.nightly(exit=None)
        metrics = dict(re.findall(r"^playshare_event_(\w+) (\d+)$", (rig.folder / "metrics").read_text(), re.M))
        assert sorted(rig.notices(), key=str) == sorted(expected, key=str) and list(metrics) == EVENTS
        assert not re.search("SECRET|secret", json.dumps(rig.heard))
        return {event for event, count in metrics.items() if count != "0"}

    rig.listen()
    rig.configure(metrics__file="metrics", approval__above="0.1eth", nightly__empty_days=1)
    rig.chain.wait_days()
    two_nights()
    rig.chain.rpc("anvil_mine", "0x2", hex(6 * 3600))
    assert two_nights(("waiting", 0)) == {"waiting"}
    rig.write("telemetry/bad.csv", "time,player,game\nsecret player,secret player,1\n")
    assert two_nights(("failed", None)) == {"waiting", "failed"}
    (rig.folder / "telemetry/bad.csv").unlink()
    rig.play(1)
    rig.chain.wait_days()
    assert two_nights(("skipped", 0), ("held", 1)) == {"held"}
    rig.chain.rpc("anvil_setBalance", rig.chain.operator, hex(10**16))
    rig.run("approve")
    assert two_nights(("settled", 1), ("low_gas", None)) == {"low_gas"}
    rig.chain.rpc("anvil_setBalance", rig.chain.operator, hex(10**19))
    rig.configure(nightly__first_epoch=rig.epoch + 200)
    rig.chain.wait_days(80)
    assert two_nights(("near_sweep", 1)) == {"near_sweep"}
    rig.proxy.fault = lambda request: (503, b"")
    assert "failed" in two_nights(("failed", None))
    (rig.folder / "playshare.db/data.mdb").write_bytes(b"damage" * 9999)
    assert two_nights(("failed", None)) == {"failed"}
    rules = (ROOT / "docs/examples/alerts.yml").read_text()
    assert all(f"playshare_event_{event}" in rules for event in EVENTS)


def test_the_documented_webhook(due):
    posts = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            posts.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_error(500) if len(posts) == 1 else (self.send_response(204), self.end_headers())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        due.write("url", f"http://127.0.0.1:{server.server_port}/hook\n")
        due.configure(notify__command=f"{ROOT}/docs/examples/webhook.sh url")
        for _ in range(3):
            due.nightly(env={"no_proxy": "127.0.0.1"})
        server.shutdown()
    assert [post["event"] for post in posts] == ["settled"] * 2
