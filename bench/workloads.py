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
    parquet_writer: str = ""
    rows_divisor: int = 1
    parts: int = 1
    settings: dict[str, str] = field(default_factory=dict)


JSON_FORMS = ("ndjson", "unordered", "escaped", "posthog", "posthog-flags", "posthog-string", "ga4")
POSTHOG = {"input.preset": "posthog", "input.events": "heartbeat"}
GA4 = {"input.preset": "ga4"}
GA4_COLUMNS = ("{'event_timestamp': 'BIGINT', 'event_name': 'VARCHAR', 'user_pseudo_id': 'VARCHAR', 'event_params': "
               "'STRUCT(key VARCHAR, value STRUCT(string_value VARCHAR, int_value BIGINT, float_value DOUBLE, "
               "double_value DOUBLE))[]'}")
FROM_CSV = "FROM read_csv(FILE, types = {'timestamp': 'TIMESTAMP', 'player': 'VARCHAR'})"
ROWS_TO_CONVERT = {"csv": FROM_CSV, "ga4": f"FROM read_json(FILE, columns = {GA4_COLUMNS})",
                   "postgres": f"SELECT * REPLACE ((hash(player) >> 1)::BIGINT AS player) {FROM_CSV}"}
WORKLOADS = [
    Workload("csv", "CSV in time order"),
    Workload("shuffled", "CSV, shuffled", generator_options=("--shuffle",)),
    Workload("ndjson", "NDJSON in time order", form="ndjson"),
    Workload("uuid", "CSV, UUID players", generator_options=("--ids", "uuid")),
    Workload("text", "CSV, free-text players", generator_options=("--ids", "text")),
    Workload("unicode", "CSV, players in many scripts", generator_options=("--ids", "unicode")),
    Workload("reordered", "CSV, quoted, other order, Unix ms", form="reordered"),
    Workload("postgres", "CSV from Postgres", form="postgres"),
    Workload("spreadsheet", "CSV from a spreadsheet", form="spreadsheet", settings={"input.time_format": "mdy"}),
    Workload("posthog-csv", "CSV from PostHog", form="posthog-csv", rows_divisor=2, settings=POSTHOG),
    Workload("posthog", "NDJSON from PostHog", form="posthog", rows_divisor=2, settings=POSTHOG),
    Workload("posthog-flags", "NDJSON with feature flags as keys", form="posthog-flags", rows_divisor=4,
             settings=POSTHOG),
    Workload("posthog-string", "NDJSON with JSON inside a string", form="posthog-string", rows_divisor=4,
             settings=POSTHOG),
    Workload("ga4", "NDJSON from GA4", form="ga4", rows_divisor=4, settings=GA4),
    Workload("unordered", "NDJSON, keys in random order", form="unordered"),
    Workload("escaped", "NDJSON from Python, with escapes", form="escaped", rows_divisor=2),
    Workload("parquet-snappy", "Parquet by DuckDB, snappy", parquet_writer="snappy"),
    Workload("parquet-zstd", "Parquet by DuckDB, zstd", parquet_writer="zstd"),
    Workload("parquet-arrow", "Parquet by pyarrow", parquet_writer="pyarrow"),
    Workload("parquet-numbers", "Parquet from Postgres, numbers as players", form="postgres", parquet_writer="snappy"),
    Workload("parquet-posthog", "Parquet from PostHog", form="posthog-csv", parquet_writer="pyarrow-zstd",
             rows_divisor=2, settings=POSTHOG),
    Workload("parquet-ga4", "Parquet from GA4", form="ga4", parquet_writer="snappy", rows_divisor=4, settings=GA4),
    Workload("gzip", "gzip, one file", compressor="gzip"),
    Workload("zstd", "zstd, one file", compressor="zstd"),
    Workload("frames", "zstd, one file of many frames", compressor="pzstd"),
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
    duckdb: str

    @property
    def peer_python(self) -> Path:
        """Polars and pyarrow are beside DuckDB, in its conda prefix."""
        return Path(shutil.which(self.duckdb) or "").with_name("python")

    @property
    def folder(self) -> Path:
        return self.root / f"seed{self.seed}-rows{self.rows}-players{self.players}"

    def command(self, form: str, divisor: int = 1) -> list[str]:
        return [str(self.generator), "--seed", str(self.seed), "--rows", str(self.rows // divisor),
                "--players", str(self.players // divisor), "--epoch", str(EPOCH), "--format", form]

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
            make = self._compress if workload.compressor else self._convert if workload.parquet_writer else None
            (make or self._generate)(workload, draft)
            draft.rename(folder)
        return sorted(folder.iterdir())

    def gigabytes(self, workload: Workload) -> float:
        return sum(path.stat().st_size for path in self.files(workload)) / 1e9

    def _generate(self, workload: Workload, folder: Path) -> None:
        suffix = "ndjson" if workload.form in JSON_FORMS else "csv"
        with open(folder / f"day.{suffix}", "wb") as out:
            command = self.command(workload.form, workload.rows_divisor) + list(workload.generator_options)
            subprocess.run(command, stdout=out, check=True)

    def _convert(self, workload: Workload, folder: Path) -> None:
        plain = self.files(next(each for each in WORKLOADS if each.form == workload.form))[0]
        out = folder / "day.parquet"
        if workload.parquet_writer.startswith("pyarrow"):
            script = "import sys, pyarrow.csv as c, pyarrow.parquet as p; p.write_table(c.read_csv(sys.argv[1]), " \
                     "sys.argv[2], compression=sys.argv[3])"
            codec = workload.parquet_writer.partition("-")[2] or "snappy"
            subprocess.run([self.peer_python, "-c", script, plain, out, codec], check=True)
        else:
            rows = ROWS_TO_CONVERT[workload.form].replace("FILE", repr(str(plain)))
            copy = f"COPY ({rows}) TO '{out}' (COMPRESSION {workload.parquet_writer})"
            subprocess.run([self.duckdb, "-c", copy], check=True)

    def _compress(self, workload: Workload, folder: Path) -> None:
        plain = self.files(WORKLOADS[0])[0]
        suffix = "gz" if workload.compressor == "gzip" else "zst"
        part_bytes = plain.stat().st_size // workload.parts + 1
        with open(plain, "rb") as source:
            header = source.readline()
            for part in range(workload.parts):
                with open(folder / f"part{part:02}.csv.{suffix}", "wb") as out:
                    rows = header + source.read(part_bytes) + source.readline()
                    subprocess.run([workload.compressor, "-c"], input=rows, stdout=out, check=True)
