"""Small files in each encoding, whole and damaged."""

import json

import pytest
from harness import START, registry, sets, table

ROWS = [(START, "Jos\u00e9", 1, 600), (START, "\U0001F600", 2, 600), (START, "ann", 3, 600)]


def test_one_bad_byte_in_a_state_spoils_no_other_title(desk):
    games = registry(3)
    games[0]["title"], games[1]["title"] = "Pok\u00e9mon \u56f2\u7881", "caf@"
    state = json.loads((desk.folder / desk.state(games=games)).read_text())
    desk.write("state.json", json.dumps(state, ensure_ascii=False).encode().replace(b"@", b"\xe9"))
    claims = desk.settle(desk.write("day.csv", table(ROWS)))["claims"]
    assert [claim["title"] for claim in claims] == ["Pok\u00e9mon \u56f2\u7881", "caf\u00e9", "Game 3"]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("lost", [0, 1, 2, 3])
def test_a_list_in_utf16_is_taken_only_whole(desk, encoding, lost):
    content = "Jos\u00e9\r\n\U0001F600".encode(encoding)
    banned = sets(rule__excluded_players=desk.write("banned.txt", content[:len(content) - lost]))
    day = desk.write("day.csv", table(ROWS))
    if lost:
        desk.settle(day, *banned, exit=3, says="banned.txt is broken UTF-16")
    else:
        assert [claim["game_id"] for claim in desk.settle(day, *banned)["claims"]] == [3]


@pytest.mark.parametrize("shift", range(4))
def test_characters_that_straddle_two_reads_stay_whole(desk, shift):
    rows = [(START, "x" * (shift + 1), 1, 600), *[(START, "\U0001F600" * 100, 2, 600)] * 2000]
    assert desk.settle(desk.write("day.csv", table(rows).encode("utf-16")))["players"] == 2
