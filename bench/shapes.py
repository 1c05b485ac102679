"""Days of awkward shapes, at two sizes. Linear work takes four times as long on the larger, quadratic 16."""

import json
import os
import shutil
from collections.abc import Callable

from bench import Bench
from extras import command
from measure import middle
from workloads import EPOCH

START = EPOCH * 86400
HEADER = "timestamp,player,game_id,duration\n"
SMALL = 500_000

ROWS: dict[str, Callable[[int], str]] = {
    "one player in every game": lambda n: f"{START + n % 86000},solo,{n},90\n",
    "every row a new player, in one game": lambda n: f"{START + n % 86000},p{n},1,90\n",
    "ids with a common prefix of 100 bytes": lambda n: f"{START + n % 86000},{'x' * 100}{n // 4},{n % 7},90\n",
    "rows over a thousand epochs": lambda n: f"{START - n % 1000 * 86400 + n % 86000},p{n // 2000},{n % 7},90\n",
}


def json_row(n: int) -> str:
    return json.dumps({"timestamp": START + n % 86000, "player": f"0x{n // 40 + 1000:040x}", "game_id": n % 7}) + "\n"


def ingest_seconds(bench: Bench, row: Callable[[int], str], count: int, files: int) -> float:
    shutil.rmtree(bench.scratch, ignore_errors=True)
    folder = bench.scratch / "day"
    folder.mkdir(parents=True)
    for number in range(files):
        header, suffix = ("", "ndjson") if row(0).startswith("{") else (HEADER, "csv")
        (folder / f"{number}.{suffix}").write_text(header + "".join(map(row, range(number, count, files))))
    os.sync()
    samples = []
    for _ in range(bench.runs):
        shutil.rmtree(bench.scratch / "store", ignore_errors=True)
        samples.append(command(bench, "ingest", folder))
    return middle(samples).seconds


def report(bench: Bench) -> None:
    print(f"\n| shape | {SMALL:,} rows, s | {4 * SMALL:,} rows, s | ratio |\n|" + " --- |" * 4)
    cases = [(label, row, 0) for label, row in ROWS.items()]
    cases.append(("CSV files of 200 rows", lambda n: f"{START + n % 86000},p{n // 40},{n % 7},90\n", 200))
    cases.append(("NDJSON files of 200 rows", json_row, 200))
    for label, row, file_rows in cases:
        small, large = (ingest_seconds(bench, row, count, count // file_rows if file_rows else 1)
                        for count in (SMALL, 4 * SMALL))
        print(f"| {label} | {small:.2f} | {large:.2f} | {large / small:.1f} |", flush=True)
