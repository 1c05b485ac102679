"""The default rule in Polars, for the benchmark's plain CSV and NDJSON: polars_peer.py EPOCH FILE.

It has the same advantages as the DuckDB queries, and prints the same lines.
"""

import sys

import polars as pl


def weights(epoch: int, path: str) -> pl.DataFrame:
    schema = {"timestamp": pl.String, "player": pl.String, "game_id": pl.UInt32, "duration": pl.Int32}
    rows = pl.scan_csv(path, schema=schema) if path.endswith(".csv") else pl.scan_ndjson(path, schema=schema)
    second = pl.col("timestamp").str.to_datetime("%Y-%m-%dT%H:%M:%SZ").dt.epoch("s") - epoch * 86400
    first, last = pl.col("second") // 60, ((pl.col("second") + pl.col("duration").clip(1) - 1) // 60).clip(0, 1439)
    pairs = (rows.with_columns(second=second).filter(pl.col("second").is_between(0, 86399))
             .with_columns(first=first.cast(pl.Int16), last=last.cast(pl.Int16))
             .group_by(pl.col("player").str.to_lowercase(), "game_id").agg("first", "last")
             .select("player", "game_id", minutes=pl.concat_list("first", "last").list.n_unique().cast(pl.Int64)))
    credit = pl.col("minutes").clip(upper_bound=120)
    total = credit.sum().over("player")
    return (pairs.filter(pl.col("minutes") >= 2)
            .select("game_id", weight=1000 * credit * total.clip(upper_bound=240) // total)
            .group_by("game_id").sum().sort(["weight", "game_id"], descending=[True, False]).head(200).collect())


if __name__ == "__main__":
    print(weights(int(sys.argv[1]), sys.argv[2]).write_csv(include_header=False))
