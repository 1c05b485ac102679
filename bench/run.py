"""Benchmarks playshare against DuckDB on a generated day. docs/performance.md gives the method."""

import argparse
import os
import sys
from pathlib import Path

import duckdb_peer
import extras
import shapes
from bench import Bench
from measure import Sample, middle, read_plainly
from workloads import WORKLOADS, Day, Workload


def check_agreement(workload: Workload, samples: list[Sample]) -> None:
    weights = {frozenset(sample.output.split()) for sample in samples}
    if len(weights) != 1 or not next(iter(weights)):
        sys.exit(f"{workload.name}: the engines' weights differ")


def compare(bench: Bench, workload: Workload) -> None:
    files = bench.day.files(workload)
    trials = {form: bench.ask_duckdb(workload, form) for form in duckdb_peer.PAIRS}
    best = min(trials, key=lambda form: trials[form].seconds)
    ours, theirs, reads = [], [], []
    for _ in range(bench.runs):
        ours.append(bench.settle(workload))
        theirs.append(bench.ask_duckdb(workload, best))
        reads.append(read_plainly(files))
    polars = bench.ask_polars(workload)
    check_agreement(workload, [*ours, *theirs, *trials.values(), *([polars] if polars else [])])
    own, peer = middle(ours), middle(theirs)
    print(f"| {workload.label} | {sum(path.stat().st_size for path in files) / 1e9:.2f} | {own.seconds:.2f} "
          f"| {peer.seconds:.2f} ({best}) | **{peer.seconds / own.seconds:.1f}** | {middle(reads).seconds:.2f} "
          f"| {own.peak_mib:,.0f} | {peer.peak_mib:,.0f} | {f'{polars.seconds:.1f}' if polars else ''} |",
          flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="default: extras shapes " + " ".join(w.name for w in WORKLOADS))
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--duckdb", default="duckdb")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rows", type=int, default=20_000_000)
    parser.add_argument("--players", type=int, help="default: one for every 40 rows")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--runs", type=int, default=5)
    asked = parser.parse_args()
    if unknown := set(asked.names) - {"extras", "shapes"} - {workload.name for workload in WORKLOADS}:
        parser.error(f"no such workload: {', '.join(sorted(unknown))}")
    day = Day(asked.build / "playshare-generate", asked.build / "bench", asked.seed, asked.rows,
              asked.players or asked.rows // 40)
    bench = Bench(asked.build / "playshare", asked.duckdb, day, asked.threads, asked.runs)
    print(f"{day.rows:,} rows, {bench.threads} threads, medians of {bench.runs} runs\n")
    print("| work | GB | playshare, s | DuckDB, s (query) | times faster | plain read, s "
          "| playshare, MiB | DuckDB, MiB | Polars, s |\n|" + " --- |" * 9)
    for workload in WORKLOADS:
        if workload.name in asked.names or not asked.names:
            compare(bench, workload)
    for name, report in (("extras", extras.report), ("shapes", shapes.report)):
        if name in asked.names or not asked.names:
            report(bench)


if __name__ == "__main__":
    main()
