"""The benchmark's files: what each holds, and how each engine is told to read it."""

import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

EPOCH = 20446
HOURS = 24


@dataclass(frozen=True)
class Workload:
    name: str
    label: str
    form: str = "csv"
    generator_options: tuple[str, ...] = ()
    compressor: str = ""
    parts: int = 1
    settings: dict[str, str] = field(default_factory=dict)


WORKLOADS = [
    Workload("csv", "CSV in time order"),
    Workload("shuffled", "CSV, shuffled", generator_options=("--shuffle",)),
    Workload("ndjson", "NDJSON in time order", form="ndjson"),
    Workload("uuid", "CSV, UUID players", generator_options=("--ids", "uuid")),
    Workload("text", "CSV, free-text players", generator_options=("--ids", "text")),
    Workload("reordered", "CSV, quoted, other order, Unix ms", form="reordered"),
    Workload("posthog", "PostHog-shaped NDJSON", form="posthog",
             settings={"input.preset": "posthog", "input.events": "heartbeat"}),
    Workload("gzip", "gzip, one file", compressor="gzip"),
    Workload("zstd", "zstd, one file", compressor="zstd"),
    Workload("gzip24", "gzip, 24 files", compressor="gzip", parts=HOURS),
    Workload("zstd24", "zstd, 24 files", compressor="zstd", parts=HOURS),
]


@dataclass(frozen=True)
class Day:
    """One generated day. Its files are made on first use, and kept."""

    generator: Path
    root: Path
    seed: int
    rows: int
    players: int

    @property
    def folder(self) -> Path:
        return self.root / f"seed{self.seed}-rows{self.rows}-players{self.players}"

    def command(self, form: str) -> list[str]:
        return [str(self.generator), "--seed", str(self.seed), "--rows", str(self.rows),
                "--players", str(self.players), "--epoch", str(EPOCH), "--format", form]

    def state(self) -> Path:
        self.folder.mkdir(parents=True, exist_ok=True)
        path = self.folder / "state.json"
        path.write_bytes(subprocess.check_output(self.command("state")))
        return path

    def files(self, workload: Workload) -> list[Path]:
        folder = self.folder / workload.name
        if not folder.exists():
            draft = folder.with_suffix(".draft")
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir(parents=True)
            (self._compress if workload.compressor else self._generate)(workload, draft)
            draft.rename(folder)
        return sorted(folder.iterdir())

    def _generate(self, workload: Workload, folder: Path) -> None:
        suffix = "ndjson" if workload.form in ("ndjson", "posthog") else "csv"
        with open(folder / f"day.{suffix}", "wb") as out:
            command = self.command(workload.form) + list(workload.generator_options)
            subprocess.run(command, stdout=out, check=True)

    def _compress(self, workload: Workload, folder: Path) -> None:
        plain = self.files(WORKLOADS[0])[0]
        suffix = {"gzip": "gz", "zstd": "zst"}[workload.compressor]
        part_bytes = plain.stat().st_size // workload.parts + 1
        with open(plain, "rb") as source:
            header = source.readline()
            for part in range(workload.parts):
                with open(folder / f"part{part:02}.csv.{suffix}", "wb") as out:
                    rows = header + source.read(part_bytes) + source.readline()
                    subprocess.run([workload.compressor, "-c"], input=rows, stdout=out, check=True)
