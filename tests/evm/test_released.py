"""What release 1.0.0 offered and wrote, kept in tests/fixtures/1.0.0. Never regenerate those files.

Its store has two approved plans for the rig's chain, and a signed transaction for the first that was never mined."""

import json
import re
import shutil

import pytest
from harness import EPOCH, ROOT, sets
from localchain import methods

RELEASED = ROOT / "tests/fixtures/1.0.0"
INTERFACE = json.loads((RELEASED / "interface.json").read_text())


def restore(desk):
    shutil.copytree(RELEASED / "store", desk.folder / "playshare.db")
    desk.write("banned.txt", "player2\n")


def released_bundle(epoch):
    return {path.name: path.read_bytes() for path in (RELEASED / f"out/epoch-{epoch}").iterdir()}


def assert_has_all_of(found, released):
    """Objects may have gained keys."""
    if isinstance(released, dict):
        for key, value in released.items():
            assert_has_all_of(found[key], value)
    elif isinstance(released, list):
        for pair in zip(found, released, strict=True):
            assert_has_all_of(*pair)
    else:
        assert found == released


@pytest.mark.parametrize("command", INTERFACE["commands"])
def test_a_command_keeps_its_flags(desk, command):
    flags = re.findall(r"^  (--[\w-]+(?: [A-Z=]+)?)", desk.run(*command.split(), "--help").stdout, re.M)
    assert set(flags) >= set(INTERFACE["commands"][command])


def test_the_settings_keep_their_names_and_defaults(desk):
    desk.run("init", *sets(rule__preset="classic"))
    defaults = {}
    for line in (desk.folder / "playshare.ini").read_text().splitlines():
        if line.startswith("["):
            section = line[1:-1]
        elif setting := re.fullmatch(r"#(\w+) = ?(.*)", line):
            defaults[f"{section}.{setting[1]}"] = setting[2]
    assert_has_all_of(defaults, INTERFACE["settings"])


def test_the_store_gives_the_same_answers(desk):
    restore(desk)
    as_recorded = sets(approval__above=1, approval__first_plan="false", rule__excluded_players="banned.txt")
    for query, answer in json.loads((RELEASED / "answers.json").read_text()).items():
        assert_has_all_of(desk.json(*query.split(), *as_recorded), answer)


def test_the_snapshot_gives_the_bundles_and_they_verify(desk):
    desk.run("snapshot", "merge", RELEASED / "play.snapshot")
    for epoch in (EPOCH, EPOCH + 1):
        bundle = released_bundle(epoch)
        manifest = json.loads(bundle["manifest.json"])
        desk.write("state.json", json.dumps(manifest["vault"]))
        desk.settle("--amount", manifest["amount"], *sets(rule__excluded_players=desk.write("bans", "player2")),
                    epoch=epoch)
        assert desk.bundle(epoch) == bundle
        assert desk.json("verify", RELEASED / f"out/epoch-{epoch}")["recomputed"]


def test_its_signed_bytes_are_sent_and_its_approvals_hold_good(rig):
    restore(rig)
    rig.chain.wait_days(2)
    rig.configure(approval__above=1, approval__first_plan="true", rule__excluded_players="banned.txt")
    signed = [entry["detail"] for entry in rig.json("status", "--audit")["audit"] if entry["event"] == "signed"]
    rig.nightly()
    rig.assert_settled_once(0, 1)
    assert rig.chain.rpc("eth_getTransactionReceipt", signed[0].split()[-1])["status"] == "0x1"
    assert sum(methods(request) == ["eth_sendRawTransaction"] for request in rig.proxy.requests) == 2
    assert [rig.bundle(epoch) for epoch in (EPOCH, EPOCH + 1)] == [released_bundle(EPOCH), released_bundle(EPOCH + 1)]
