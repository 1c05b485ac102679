"""Small days whose results were worked out from docs/rule.md, in the comments beside them."""

import model
import pytest
from harness import EPOCH, START, creator, registry, sets, table

ETH = 10**18


def played(player, game, minutes):
    return START, player, game, 60 * minutes


# Each has its rows, its state, its options, and the weight and share of each game that is paid.
PAID = {
    # The example in docs/rule.md. Bob's credits come to 300, so each is scaled by 240/300.
    "the manual's example": (
        [played("Ann", 1, 30), played("Bob", 1, 500), played("Bob", 2, 120), played("Bob", 3, 60), played("Cy", 2, 1),
         played(creator(3), 3, 900)], dict(balance=ETH), [],
        {1: (126000, 466666666666666666), 2: (96000, 355555555555555555), 3: (48000, 177777777777777777)}),
    # 100 wei in thirds leave one of dust.
    "dust": ([played(f"p{game}", game, 5) for game in (1, 2, 3)], dict(balance=100), [],
             {game: (5000, 33) for game in (1, 2, 3)}),
    # Game 1 has minute 0 from the day before and minute 1,439. Game 2 has the two minutes around one edge, sent twice.
    "the edges of a day and of a minute": (
        [(START - 30, "a", 1, 31), (START + 86399, "a", 1, 600), (START + 59, "b", 2, 2), (START + 59, "b", 2, 2),
         (START + 86400, "c", 3, 600)], {}, [], {1: (2000, 500), 2: (2000, 500)}),
    # C = 20,000 is the most with C <= half of C + 10,000 + 10,000. Half of 1,000 - 200 - 400 is paid.
    "a share cap, and money that is kept": (
        [played("a", 1, 100), played("b", 2, 10), played("c", 3, 10)], dict(reserved=200),
        sets(rule__max_share_bps=5000, payout__keep=400, payout__bps=5000),
        {1: (20000, 100), 2: (10000, 50), 3: (10000, 50)}),
    # 201 games tie, and the highest id is left out.
    "a tie at the cut": ([played(f"p{game}", game, 2) for game in range(1, 202)], dict(games=registry(201)), [],
                         {game: (2000, 5) for game in range(1, 201)}),
    "the operator's own weights": ([], {}, ["--weights", "weights.csv"], {1: (2**200, 250), 4: (3 * 2**200, 750)}),
}
REFUSED = {
    "nobody played": ([played("a", 1, 1)], {}, [], 5),
    "more than is unallocated": ([played("a", 1, 5)], dict(reserved=1), ["--amount", 1000], 4),
    # 2^60 * 3 * 2^200 is above 2^256.
    "a claim would overflow": ([], dict(balance=2**60), ["--weights", "weights.csv"], 4),
}


def settle(desk, rows, state, options, **expectations):
    desk.state(**state)
    desk.write("weights.csv", table([(4, 3 * 2**200), (2, 0), (1, 2**200)], ("game_id", "weight")))
    return desk.settle(desk.write("day.csv", table(rows)), *options, **expectations)


@pytest.mark.parametrize("name", PAID)
def test_a_day_that_is_paid(desk, name):
    *given, expected = PAID[name]
    plan = settle(desk, *given)
    assert {claim["game_id"]: (int(claim["weight"]), int(claim["share"])) for claim in desk.claims()} == expected
    assert int(plan["dust"]) == int(plan["amount"]) - sum(share for _, share in expected.values()) < len(expected)
    weights = {game: weight for game, (weight, _) in expected.items()}
    assert desk.bundle()["settle.calldata"].decode() == model.calldata(EPOCH, weights, int(plan["amount"])) + "\n"


@pytest.mark.parametrize("name", REFUSED)
def test_a_day_that_is_refused(desk, name):
    *given, exit = REFUSED[name]
    settle(desk, *given, exit=exit)
    assert not desk.files("playshare.db") and not desk.bundle()
