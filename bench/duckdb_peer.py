"""The default rule as DuckDB queries. The runner tries each form once on each file, and times the fastest.

They are given every advantage: column types are declared, no row is checked, a heartbeat is known to touch two
minutes at most, and nothing is stored.
"""

from pathlib import Path

from workloads import EPOCH, Workload

CSV_COLUMNS = "{'timestamp': 'TIMESTAMP', 'player': 'VARCHAR', 'game_id': 'UINTEGER', 'duration': 'INTEGER'}"
ISO_SECOND = "epoch_ms(timestamp) // 1000"

POSTGRES = ("SELECT player, game_id, coalesce(floor(duration), 0)::INTEGER AS duration, "
            f"{ISO_SECOND} AS second FROM SOURCE")
POSTHOG_STRING = ("SELECT player, found[1]::UINTEGER AS game_id, found[2]::INTEGER AS duration, second FROM ("
                  f"SELECT distinct_id AS player, {ISO_SECOND} AS second, "
                  "json_extract_string(properties, ['game_id', 'duration']) AS found "
                  "FROM SOURCE WHERE event = 'heartbeat')")
GA4 = ("SELECT user_pseudo_id AS player, event_timestamp // 1000000 AS second, "
       "list_filter(event_params, lambda p: p.key = 'game_id')[1].value.int_value::UINTEGER AS game_id, "
       "list_filter(event_params, lambda p: p.key = 'duration')[1].value.int_value::INTEGER AS duration FROM SOURCE")

ROWS = {
    "csv": f"SELECT player, game_id, duration, {ISO_SECOND} AS second "
           f"FROM read_csv(FILES, header = true, auto_detect = false, columns = {CSV_COLUMNS})",
    "reordered": "SELECT player, game_id, duration, timestamp // 1000 AS second "
                 "FROM read_csv(FILES, header = true, auto_detect = false, columns = {'game_id': 'UINTEGER', "
                 "'platform': 'VARCHAR', 'duration': 'INTEGER', 'timestamp': 'BIGINT', 'player': 'VARCHAR'})",
    "postgres": POSTGRES.replace(
        "SOURCE", "read_csv(FILES, header = true, auto_detect = false, columns = {'id': 'BIGINT', 'timestamp': "
                  "'TIMESTAMP', 'player': 'VARCHAR', 'game_id': 'UINTEGER', 'duration': 'DOUBLE', "
                  "'agent': 'VARCHAR'})"),
    "spreadsheet": f"SELECT player, game_id, duration, {ISO_SECOND} AS second FROM read_csv(FILES, header = true, "
                   f"auto_detect = false, timestampformat = '%m/%d/%Y %I:%M:%S %p', columns = {CSV_COLUMNS})",
    "posthog-csv": POSTHOG_STRING.replace(
        "SOURCE", "read_csv(FILES, header = true, auto_detect = false, escape = '\"', columns = {'uuid': 'VARCHAR', "
                  "'event': 'VARCHAR', 'properties': 'VARCHAR', 'distinct_id': 'VARCHAR', 'timestamp': 'TIMESTAMP'})"),
    "ndjson": f"SELECT player, game_id, duration, {ISO_SECOND} AS second "
              f"FROM read_json(FILES, format = 'newline_delimited', columns = {CSV_COLUMNS})",
    "posthog": f"SELECT distinct_id AS player, properties.game_id, properties.duration, {ISO_SECOND} AS second "
               "FROM read_json(FILES, format = 'newline_delimited', columns = {'timestamp': 'TIMESTAMP', "
               "'distinct_id': 'VARCHAR', 'event': 'VARCHAR', "
               "'properties': 'STRUCT(game_id UINTEGER, duration INTEGER)'}) WHERE event = 'heartbeat'",
    "posthog-string": POSTHOG_STRING.replace(
        "SOURCE", "read_json(FILES, format = 'newline_delimited', columns = {'timestamp': 'TIMESTAMP', "
                  "'distinct_id': 'VARCHAR', 'event': 'VARCHAR', 'properties': 'VARCHAR'})"),
    "ga4": GA4.replace(
        "SOURCE", "read_json(FILES, format = 'newline_delimited', columns = {'event_timestamp': 'BIGINT', "
                  "'user_pseudo_id': 'VARCHAR', "
                  "'event_params': 'STRUCT(key VARCHAR, value STRUCT(int_value BIGINT))[]'})"),
}

ROWS["unordered"] = ROWS["escaped"] = ROWS["ndjson"]
ROWS["posthog-flags"] = ROWS["posthog"]

PARQUET_ROWS = {
    "csv": f"SELECT player, game_id, duration, {ISO_SECOND} AS second FROM read_parquet(FILES)",
    "postgres": POSTGRES.replace("SOURCE", "read_parquet(FILES)"),
    "posthog-csv": POSTHOG_STRING.replace("SOURCE", "read_parquet(FILES)"),
    "ga4": GA4.replace("SOURCE", "read_parquet(FILES)"),
}

PAIRS = {
    "bitstring": """
        SELECT lower(player) AS player, game_id, bit_count(bit_or(minutes)) AS minutes FROM (
            SELECT player, game_id, bitstring_agg(first, 0, 1439) | bitstring_agg(last, 0, 1439) AS minutes
            FROM spans GROUP BY ALL) GROUP BY ALL""",
    "distinct": """
        SELECT lower(player) AS player, game_id, count(DISTINCT minute) AS minutes
        FROM (SELECT player, game_id, unnest([first, last]) AS minute FROM spans) GROUP BY ALL""",
    "words": """
        SELECT player, game_id, sum(bit_count(bits)) AS minutes FROM (
            SELECT lower(player) AS player, game_id, part.word, bit_or(part.bits) AS bits FROM (
                SELECT player, game_id, unnest([{'word': word, 'bits': bits & 4294967295},
                                                {'word': word + 1, 'bits': bits >> 32}]) AS part FROM (
                    SELECT player, game_id, first >> 5 AS word,
                           bit_or((2::BIGINT << ((first & 31) + last - first)) - (1::BIGINT << (first & 31))) AS bits
                    FROM spans GROUP BY ALL))
            WHERE part.bits != 0 GROUP BY ALL) GROUP BY ALL""",
}


def query(workload: Workload, files: list[Path], form: str, threads: int) -> str:
    """Prints one line, "game_id,weight", for each game that is paid."""
    rows = (PARQUET_ROWS if workload.parquet_writer else ROWS)[workload.form]
    rows = rows.replace("FILES", repr(list(map(str, files))))
    # A number has no letters whose case could differ.
    pairs = PAIRS[form].replace("lower(player)", "player") if workload.name == "parquet-numbers" else PAIRS[form]
    start = EPOCH * 86400
    return f"""
        SET threads = {threads}; SET preserve_insertion_order = false;
        WITH spans AS (
            SELECT player, game_id, ((second - {start}) // 60)::SMALLINT AS first,
                   least((second - {start} + greatest(duration, 1) - 1) // 60, 1439)::SMALLINT AS last
            FROM ({rows}) WHERE second BETWEEN {start} AND {start + 86399}),
        credits AS (
            SELECT game_id, least(minutes, 120) AS credit, sum(least(minutes, 120)) OVER (PARTITION BY player) AS total
            FROM ({pairs}) WHERE minutes >= 2)
        SELECT game_id, sum(1000 * credit * least(total, 240) // total) AS weight
        FROM credits GROUP BY game_id ORDER BY weight DESC, game_id LIMIT 200;"""
