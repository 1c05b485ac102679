"""Figures that compare playshare with itself, or with the clock."""

import csv
import json
import os
import random
import shutil

from bench import Bench
from measure import Sample, middle, run
from workloads import EPOCH, WORKLOADS

CSV = WORKLOADS[0]


def row(label: str, figure: str) -> None:
    print(f"| {label} | {figure} |", flush=True)


def command(bench: Bench, *arguments: object) -> Sample:
    return run([str(bench.playshare), *map(str, arguments), "--quiet", "--config", os.devnull,
                "--store", str(bench.scratch / "store")])


def variations(bench: Bench) -> None:
    samples = [(bench.settle(CSV), bench.settle(CSV, "--set=output.audit=true"), bench.settle(CSV, threads=1),
                bench.settle(CSV, kernel="scalar"), bench.settle(CSV, "--set=limits.memory=64M"))
               for _ in range(bench.runs)]
    usual, audited, single, scalar, bounded = (middle(list(each)) for each in zip(*samples))
    assert len({sample.output for each in samples for sample in each}) == 1
    row("with `audit.csv`", f"{audited.seconds / usual.seconds:.2f} times as long")
    row("on one thread", f"{single.seconds / usual.seconds:.2f} times as long")
    row("with the portable kernel", f"{scalar.seconds / usual.seconds:.2f} times as long")
    row("with `limits.memory = 64M`",
        f"{bounded.seconds / usual.seconds:.2f} times as long, peak {bounded.peak_mib:.0f} MiB")


def stored_epoch(bench: Bench) -> None:
    bench.settle(CSV)
    with open(bench.scratch / f"epoch-{EPOCH}" / "games.csv") as games:
        pairs = sum(int(game["players"]) for game in csv.DictReader(games))
    size = (bench.scratch / "store" / "data.mdb").stat().st_size
    row("the store after one ingest", f"{size / pairs:.1f} bytes for each of {pairs:,} pairs")
    replans = [command(bench, "settle", "--replan", "--out", bench.scratch, "--set=output.audit=false",
                       f"--set=rule.cap_minutes={100 + number}") for number in range(bench.runs)]
    row("settling an epoch that is stored", f"{middle(replans).seconds * 1000:.0f} ms")


def year_of_plans(bench: Bench) -> None:
    state, rng = json.loads(bench.day.state().read_text()), random.Random(1)
    shutil.rmtree(bench.scratch)
    bench.scratch.mkdir()
    weights = bench.scratch / "weights.csv"
    for day in range(365):
        weights.write_text("game_id,weight\n" + "".join(f"{g},{rng.getrandbits(30) + 1}\n" for g in range(1, 201)))
        command(bench, "settle", "--state", bench.day.state(), "--epoch", EPOCH - day, "--weights", weights,
                "--amount", 10**15, "--out", bench.scratch)
    answers = [command(bench, "pending", "--json", "--creator", state["games"][0]["creator"]) for _ in range(21)]
    assert len(json.loads(answers[0].output)["rewards"]) == 2 * 365
    row("`pending`, on 365 epochs of 200 games", f"{middle(answers).seconds * 1000:.0f} ms")


def report(bench: Bench) -> None:
    print("\n| with the CSV in time order | figure |\n| --- | --- |")
    variations(bench)
    stored_epoch(bench)
    year_of_plans(bench)
