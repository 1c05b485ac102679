"""Runs each engine on a workload."""

import json
import os
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import duckdb_peer
from measure import Sample, read_plainly, run
from workloads import EPOCH, Day, Workload


@dataclass(frozen=True)
class Bench:
    playshare: Path
    duckdb: str
    day: Day
    threads: int
    runs: int

    @property
    def scratch(self) -> Path:
        return self.day.root / "scratch"

    def settle(self, workload: Workload, *options: str, threads: int = 0, kernel: str = "") -> Sample:
        """From an empty store to a durable bundle. The output is the weights, as the peers print them."""
        shutil.rmtree(self.scratch, ignore_errors=True)
        self.scratch.mkdir()
        settings = {"output.audit": "false", **workload.settings}
        command = [str(self.playshare), "settle", "--quiet", "--epoch", str(EPOCH), "--state", str(self.day.state()),
                   "--store", str(self.scratch / "store"), "--out", str(self.scratch), "--config", os.devnull,
                   "--threads", str(threads or self.threads), *(f"--set={k}={v}" for k, v in settings.items()),
                   *options, *map(str, self.day.files(workload))]
        os.sync()
        read_plainly(self.day.files(workload))
        sample = run(command, {"PLAYSHARE_KERNEL": kernel} if kernel else None)
        return Sample(sample.seconds, sample.peak_mib, self.weights())

    def weights(self) -> str:
        claims = json.loads((self.scratch / f"epoch-{EPOCH}" / "claims.json").read_text())["claims"]
        return "\n".join(f"{claim['game_id']},{claim['weight']}" for claim in claims)

    def read_alone(self, workload: Workload) -> Sample:
        """The least that any engine must do: read the bytes, or decompress them with the fastest tool."""
        files = self.day.files(workload)
        read_plainly(files, self.threads)
        if not workload.compressor:
            return read_plainly(files, self.threads)
        tool = "igzip" if workload.compressor == "gzip" else workload.compressor
        start = time.perf_counter()
        with ThreadPoolExecutor(self.threads) as pool:
            list(pool.map(lambda path: subprocess.run([tool, "-t", "-q", path], check=True), files))
        return Sample(time.perf_counter() - start, 0, "")

    def ask_polars(self, workload: Workload) -> Sample | None:
        """Polars is run on the plain wallet files only."""
        python = self.day.peer_python
        if workload.name not in ("csv", "shuffled", "ndjson") or not any(python.parent.glob("../lib/*/*/polars")):
            return None
        files = self.day.files(workload)
        read_plainly(files)
        return run([str(python), str(Path(__file__).with_name("polars_peer.py")), str(EPOCH), str(files[0])],
                   {"POLARS_MAX_THREADS": str(self.threads)})

    def ask_duckdb(self, workload: Workload, form: str) -> Sample:
        files = self.day.files(workload)
        read_plainly(files)
        return run([self.duckdb, "-csv", "-noheader", "-c", duckdb_peer.query(workload, files, form, self.threads)])
