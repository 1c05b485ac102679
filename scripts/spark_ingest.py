"""Ingests telemetry on a Spark cluster, into one snapshot file for `playshare snapshot merge`.

    spark-submit spark_ingest.py --out day.snapshot [--groups N] [--set section.key=value]... FILE...

Each executor needs playshare, and must see the files under the same paths. Minute sets merge by union, so a task that
runs twice changes nothing.
"""

import argparse
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from pyspark import SparkContext


@dataclass(frozen=True)
class Playshare:
    program: str
    settings: list[str]

    def snapshot_after(self, folder: str, *command: str) -> bytes:
        """Runs one command on a new store in `folder`, and exports that."""
        options = ["--quiet", "--config", os.devnull, "--store", f"{folder}/store",
                   *(f"--set={setting}" for setting in self.settings)]
        subprocess.run([self.program, *command, *options], check=True)
        subprocess.run([self.program, "snapshot", "export", f"{folder}/out", *options], check=True)
        return Path(folder, "out").read_bytes()

    def ingest(self, files: list[str]) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            return self.snapshot_after(folder, "ingest", *files)

    def merge(self, left: bytes, right: bytes) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "left").write_bytes(left)
            Path(folder, "right").write_bytes(right)
            return self.snapshot_after(folder, "snapshot", "merge", f"{folder}/left", f"{folder}/right")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--out", required=True, type=Path)
    parser.add_argument("--groups", type=int, default=16)
    parser.add_argument("--set", action="append", default=[])
    parser.add_argument("--playshare", default="playshare")
    asked = parser.parse_args()
    playshare = Playshare(asked.playshare, asked.set)
    files = [os.path.abspath(path) for path in asked.files]
    groups = [files[number::asked.groups] for number in range(min(asked.groups, len(files)))]
    with SparkContext(appName="playshare ingest") as spark:
        snapshots = spark.parallelize(groups, len(groups)).map(playshare.ingest)
        asked.out.write_bytes(snapshots.treeReduce(playshare.merge))


if __name__ == "__main__":
    main()
