"""Files that change between nights, settings that change, and clocks that are wrong."""

import pytest
from harness import sets, table
from localchain import DAY


def bots(rig):
    return [(rig.chain.start_of(rig.epoch) + 60 * n, f"bot{n}", 1, 7000) for n in range(9)]


def weights(rig, day=0):
    return [int(claim["weight"]) for claim in rig.claims(rig.epoch + day)]


HONEST = [24000, 48000, 72000]


@pytest.mark.parametrize("frozen", [False, True])
def test_a_reexport_without_some_play_is_held_until_it_is_read_again(rig, frozen):
    rig.configure(nightly__first_epoch=rig.epoch)
    rig.play(extra=bots(rig))
    if frozen:
        rig.chain.wait_days()
    rig.nightly(*sets(signer__rpc=""))
    if not frozen:
        rig.chain.wait_days()
    rig.play()
    command = f"snapshot forget --epoch {rig.epoch}"
    for _ in range(2):
        rig.nightly(exit=75, says=["telemetry/0.csv", command])
    assert rig.chain.nonce() == 0
    rig.run(*command.split())
    rig.nightly()
    rig.assert_settled_once(0)
    assert weights(rig) == HONEST


def test_a_file_that_grows_or_moves_on_holds_nothing(rig):
    rig.configure(nightly__first_epoch=rig.epoch)
    for day, hours in ((0, range(9)), (0, range(24)), (1, range(24))):
        rig.play(day, hours, name="telemetry/current.csv")
        rig.nightly()
    rig.chain.wait_days(2)
    rig.nightly()
    rig.assert_settled_once(0, 1)
    assert weights(rig) == weights(rig, 1) == HONEST


def test_a_new_name_and_a_higher_allowance_bring_rejected_rows_back(rig):
    rig.configure(nightly__first_epoch=rig.epoch, input__game_names=rig.write("names.csv", "name,game_id\nGolf,1\n"))
    start = rig.chain.start_of(rig.epoch)
    rig.play(extra=[(start, f"fan{n}", "Chess", 600) for n in range(5)])
    rig.nightly(exit=3, says="1 telemetry file failed")
    rig.configure(input__max_rejected_bps=2000)
    rig.nightly()
    rig.configure(input__max_rejected_bps=3000)
    rig.write("names.csv", "name,game_id\nGolf,1\nChess,2\n")
    rig.chain.wait_days()
    rig.nightly()
    assert weights(rig) == [24000, 98000, 72000]
    rig.play(1)
    rig.nightly()
    rig.write("names.csv", "name,game_id\nGolf,3\nChess,2\n")
    rig.nightly(exit=4, says="snapshot forget")


def test_one_row_from_a_fast_clock_takes_no_vault(rig):
    rig.configure(nightly__first_epoch=rig.epoch)
    rig.crowd(0)
    rig.write("telemetry/ahead.csv", table([(rig.chain.start_of(rig.epoch) + 2 * DAY - 300, "hasty", 1, 240)]))
    rig.chain.wait_days()
    rig.nightly()
    rig.chain.fund(10**18)
    rig.chain.wait_days()
    rig.nightly(exit=75, says="clock may be wrong")
    rig.assert_settled_once(0)
