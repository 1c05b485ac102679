"""Worked cases and public suites."""

import json
import shutil

import pytest
from harness import START, Desk, sets, shared

CASES = ["claim-would-overflow", "edges", "more-than-unallocated", "nobody-played", "own-weights", "real-nethack-day",
         "share-cap", "thirds", "tie-at-200"]
FAIR_CASES = ["few-newcomers", "fresh-wallets", "list-only", "no-newcomers-paid", "split-game", "three-tabs",
              "too-little-history"]


@pytest.mark.parametrize("name", [f"cases/{name}" for name in CASES] + [f"fair-cases/{name}" for name in FAIR_CASES])
def test_worked_case(desk, name):
    folder, scratch = shared(name), desk.folder
    expected = json.loads((folder / "expected.json").read_text())
    desk.folder = folder
    desk.run(*(folder / "args").read_text().split(), "--store", scratch / "store", "--out", scratch / "out",
             exit=expected["exit"])
    bundle = Desk(scratch).bundle(expected["epoch"])
    if expected["exit"]:
        assert not (scratch / "store").exists() and not bundle
        return
    claims = json.loads(bundle["claims.json"])
    assert bundle["settle.calldata"].decode() == expected["calldata"] + "\n"
    assert all(claims[key] == expected[key] for key in ("epoch", "amount", "total_weight", "dust"))
    assert [{key: claim[key] for key in ("game_id", "weight", "share")} for claim in claims["claims"]] \
        == expected["claims"]


def test_exports_as_windows_saves_them(desk):
    for case in sorted(path for path in shared("exports").iterdir() if path.is_dir()):
        expected = json.loads((case / "expected.json").read_text())
        for encoding, ending in (("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")):
            own = Desk(desk.folder / f"{case.name}-{encoding}")
            shutil.copytree(case, own.folder, dirs_exist_ok=True, symlinks=True)
            for path in own.folder.rglob("*"):
                if path.suffix in (".csv", ".json", ".ndjson", ".jsonl", ".txt", ".ini") and path.stat().st_size:
                    path.write_bytes(path.read_text().replace("\n", ending).encode(encoding))
            result = own.run(*(case / "args").read_text().split(), exit=None)
            assert result.returncode == expected["exit"], (case.name, encoding, result.stderr)
            assert all(word in result.stderr for word in expected.get("stderr_holds", [])), (case.name, result.stderr)
            if expected["exit"] == 0:
                weights = {str(claim["game_id"]): claim["weight"] for claim in own.claims()}
                assert weights == {game: str(weight) for game, weight in expected["weights"].items()}, case.name


def test_csv_spectrum(desk):
    """Each column in turn is read as the player, behind a time and a game that are put before each row."""
    for source in shared("data/csv-spectrum/csvs").iterdir():
        records = json.loads(shared(f"data/csv-spectrum/json/{source.stem}.json").read_text())
        text, quotes = b"", 0
        for line in source.read_bytes().splitlines(keepends=True):
            text += (b"" if quotes % 2 else f"{START},1,".encode() if text else b"ts,game,") + line
            quotes += line.count(b'"')
        for number, column in enumerate(records[0], 3):
            read = desk.json("ingest", "--dry-run", desk.write("a.csv", text),
                             *sets(input__player=number, input__max_rejected_bps=10000))["files"][0]
            assert [row["player"] for row in read["first_rows"]] \
                == [r[column].strip() for r in records if r[column] and r[column].isprintable()]


def test_json_test_suite(desk):
    values = [path.read_bytes() for path in shared("data/JSONTestSuite").glob("y_*.json")]
    rows = [b'{"x":%s,"ts":%d,"player":"p","game":1}' % (value, START) for value in values for _ in range(2)]
    lines = [row for row in rows if b"\n" not in row]
    assert desk.json("ingest", desk.write("a.json", b"[" + b",".join(rows) + b"]"))["input"]["accepted"] == len(rows)
    assert desk.json("ingest", desk.write("b.json", b"\n".join(lines)))["input"]["accepted"] == len(lines) > 180
