"""Nights that would pay the wrong money, if nothing held them."""

import shutil

import pytest
from harness import sets
from localchain import DAY, OTHER_KEY, cast, methods

VAULT = 9 * 10**17


def test_a_sync_that_fails_while_sending_leaves_no_half_view(rig):
    rig.configure(nightly__first_epoch=rig.epoch)
    rig.play(0)
    rig.chain.wait_days()
    rig.proxy.answer("eth_sendRawTransaction", result="0x00")
    rig.nightly(*sets(signer__wait_seconds=0), exit=75)
    rig.play(1)
    rig.chain.fund(VAULT)
    rig.chain.wait_days()
    failures = iter(range(6))
    # The balance is read first, and the contract's figures then fail until the retries are used up.
    rig.proxy.fault = lambda request: (503, b"") if len(rig.proxy.broadcasts()) > 1 and "eth_call" in methods(request) \
        and next(failures, None) is not None else None
    rig.nightly(exit=None)
    rig.nightly()
    assert rig.assert_settled_once(0, 1) == [VAULT, VAULT]


def test_all_plans_wait_until_one_has_been_approved(rig):
    rig.configure(approval__first_plan="true", nightly__first_epoch=rig.epoch)
    for day in range(3):
        rig.play(day)
    rig.chain.wait_days(3)
    assert rig.nightly(exit=75).stdout.count("approval.first_plan") == 3
    rig.run("submit", "--epoch", rig.epoch + 2, exit=75, says="approval.first_plan")
    rig.assert_settled_once()
    rig.run("approve")
    rig.nightly()
    rig.assert_settled_once(0, 1, 2)


@pytest.fixture
def half_day(rig):
    """Three usual days, and one whose export ends at noon but for one client's rows."""
    for day in range(3):
        rig.crowd(day)
    end = rig.chain.start_of(rig.epoch + 4)
    rig.crowd(3, range(12), [(end - 120, "eager", 1, 60), (end + 60, "eager", 1, 60)])
    rig.chain.wait_days(4)
    rig.nightly(exit=75, says=["rest of its telemetry", "are usual"])
    assert rig.stages()[3] == "open"
    return rig


def test_one_client_cannot_make_half_a_day_look_whole(half_day):
    half_day.crowd(3, range(12, 24), name="telemetry/rest.csv")
    half_day.nightly()
    half_day.assert_settled_once(3)


@pytest.mark.parametrize("exporter_goes_on", [True, False])
def test_a_day_that_stays_short_is_held_and_does_not_wait_for_ever(half_day, exporter_goes_on):
    if exporter_goes_on:
        half_day.crowd(4, range(2))
    else:
        half_day.chain.wait_days(3)
    half_day.nightly(exit=75, says="may end early")
    half_day.run("approve", says="may end early")
    half_day.nightly(exit=None)
    half_day.assert_settled_once(3)


def test_pruned_days_still_show_what_is_usual(rig):
    rig.configure(nightly__first_epoch=rig.epoch)
    rig.crowd(0), rig.crowd(1)
    rig.chain.wait_days(2)
    rig.nightly()
    rig.chain.rpc("anvil_mine", hex(100), "0x1")
    rig.run("sync")
    assert len(rig.json("snapshot", "prune", "--keep-days", 0)["pruned"]) == 2
    rig.crowd(2, range(12), [(rig.chain.start_of(rig.epoch + 3) - 60, "eager", 1, 60)])
    rig.chain.wait_days()
    rig.nightly(exit=75, says="are usual")


def test_an_old_signature_does_not_approve_under_a_new_rule(due):
    due.configure(approval__first_plan="true", approval__approvers=due.chain.people[0])
    due.nightly(exit=75)

    def signed():
        deadline = due.json("approve", "--typed-data", "typed.json")["typed_data"]["message"]["deadline"]
        return "approve", "--deadline", deadline, "--signature", cast(
            "wallet", "sign", "--private-key", OTHER_KEY, "--data", "--from-file", due.folder / "typed.json")

    old = signed()
    due.configure(rule__excluded_players=due.write("bots.txt", "player0\n"))
    due.refuses(*old, exit=4, says="deadline and rule")
    due.nightly(exit=75)
    due.run(*signed())
    due.nightly()
    due.assert_settled_once(0)


def test_a_leap_in_the_platforms_own_weights_is_held(rig):
    rig.configure(nightly__weights="{epoch}.csv", nightly__first_epoch=rig.epoch)
    for day in range(8):
        rig.write(f"{rig.epoch + day}.csv", f"game_id,weight\n1,{2**100 if day < 7 else 2**110}\n2,{2**103}\n")
    rig.chain.wait_days(8)
    rig.nightly(exit=75, says="game 1's share leaps")
    rig.assert_settled_once(*range(7))


@pytest.mark.parametrize("command", ["nightly", "ingest"])
def test_rows_dated_years_back_are_no_baseline(rig, command):
    start = rig.chain.start_of(rig.epoch)
    rig.crowd(0, extra=[(start - n * DAY, "wrong clock", 3, 600) for n in range(1, 400)])
    rig.chain.wait_days()
    rig.run(command, "telemetry", "--quiet", says="long before" if command == "nightly" else "")
    rig.nightly(says="0 new files")
    rig.assert_settled_once(0)
    assert len(rig.stages()) <= (30 if command == "nightly" else 400)


def test_a_second_computation_holds_the_plan_until_it_agrees(due):
    due.write("check.sh", 'cp "$1/settle.calldata" seen && exit "$(cat verdict)"\n')
    due.write("verdict", "7")
    due.configure(approval__command="sh check.sh")
    due.nightly("--out", "else where", exit=75, says="exited with 7")
    due.run("submit", exit=75, says="exited with 7")
    due.run("submit", "--safe", "batch.json", exit=75)
    due.run("submit", *sets(approval__command="no-such-program"), exit=75, says="cannot run")
    assert (due.folder / "seen").read_bytes() == due.bundle(due.epoch, "else where")["settle.calldata"]
    due.write("verdict", "0")
    due.run("approve")
    due.write("verdict", "1")
    due.nightly(exit=75, says="before approval.command failed")
    due.write("verdict", "0")
    shutil.rmtree(due.folder / "else where")
    due.run("submit", exit=75, says="not this plan's bundle")
    assert due.chain.nonce() == 0
    due.nightly()
    due.assert_settled_once(0)
