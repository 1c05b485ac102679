"""What a byte of each kind of text costs, against the cheapest kind."""

from statistics import median

from bench import Bench
from measure import cache_anew
from workloads import WORKLOADS

TEXTS = [workload for workload in WORKLOADS if not workload.compressor and not workload.parquet_writer]


def report(bench: Bench) -> None:
    costs: dict[str, list[float]] = {workload.label: [] for workload in TEXTS}
    # In turn, so that a busy host slows every file alike.
    for _ in range(bench.runs):
        for workload in TEXTS:
            cache_anew(bench.day.files(workload))
            costs[workload.label].append(bench.settle(workload).seconds / bench.day.gigabytes(workload))
    ranked = sorted((median(samples), label) for label, samples in costs.items())
    print("\n| text | s for each GB | times the fastest |\n| --- | --- | --- |")
    for cost, label in ranked:
        print(f"| {label} | {cost:.3f} | {cost / ranked[0][0]:.1f} |")
