"""Files that are large enough to be mapped, and to be halved among threads."""

import json
import random
import subprocess

import model
import pytest
from harness import EPOCH, HEADER, START, registry, sets, table

RANDOM = random.Random(7)
ROWS = [(START + 5 * n + RANDOM.randrange(9), f"0x{RANDOM.randrange(1, 300):040x}", RANDOM.randrange(1, 6),
         RANDOM.choice([0, 30, 45, 600])) for n in range(16000)]
EXPECTED = model.calldata(EPOCH, model.weights(model.minute_sets(ROWS, START), registry(5)), 1000)
COPIES = 28
DECOY = f"{START},decoy,5,6000,\n"


def objects(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def event(time, player, game, duration, inner):
    properties = {"flags": ["a"] * (time % 4), "game_id": game, "duration": duration, "$set": {"game_id": 0}}
    return {"uuid": f"{time:036}", **({"utm": 'say "hi"' * (time % 30)} if time % 3 else {}), "timestamp": time,
            "properties": json.dumps(properties) if inner and time % 50 == 0 else properties, "distinct_id": player}


POSTHOG = sets(input__preset="posthog")
# The header, the rows that are repeated, a row to reject, and options.
FORMS = {
    "plain": (table([]), table(ROWS, None), f"{START},0x{1:040x},golf,30\n", []),
    "rows inside quotes": (table([], (*HEADER, "note")), table([(*row, DECOY * (row[0] % 2)) for row in ROWS], None),
                           f'{START},bob,golf,30,"\n"\n', []),
    "short objects": ("", objects(dict(zip(HEADER, row)) for row in ROWS), '{"timestamp":01}\n', []),
    "wide objects": ("", objects(event(*row, False) for row in ROWS), '{"uuid":"\\x"}\n', POSTHOG),
    "inner JSON": ("", objects(event(*row, True) for row in ROWS), '{"properties":"{"}\n', POSTHOG),
}
OTHER_HEADERS = {"plain": "timestamp,player,duration,game_id\n",
                 "rows inside quotes": "timestamp,player,duration,game_id,note\n"}


def assemble(form, odd_rows):
    """Puts each odd row after the copy with its number. Returns the text, and the lines of those rows."""
    header, body = FORMS[form][:2]
    parts, lines, line = [header], [], 1 + header.count("\n")
    for copy in range(COPIES):
        parts.append(body)
        line += body.count("\n")
        if copy in odd_rows:
            parts.append(odd_rows[copy])
            lines.append(line)
            line += odd_rows[copy].count("\n")
    return "".join(parts), lines


@pytest.mark.parametrize("form", FORMS)
def test_any_number_of_threads_gives_the_plan_the_lines_and_the_digest_of_a_pipe(desk, form):
    bad, options = FORMS[form][2:]
    text, lines = assemble(form, {copy: bad for copy in (0, 9, 15, 22, COPIES - 1)})
    desk.write("day", text)
    digests = set()
    for threads, path in ((1, "-"), (2, "day"), (5, "day")):
        name = "day" if path == "day" else ""
        store = ["--store", f"store{threads}"]
        plan = desk.settle(path, "--threads", threads, *store, *options, stdin=text.encode() * (path == "-"),
                           says=[f"{name}:{line}: " for line in lines])
        assert plan["calldata"] == EXPECTED
        assert (plan["input"]["accepted"], plan["input"]["rejected"]) == (COPIES * len(ROWS), len(lines))
        digests.add(desk.json("status", "--epoch", EPOCH, *store)["epochs"][0]["sources"][0]["digest"])
    assert len(digests) == 1


@pytest.mark.parametrize("write", [
    table,
    lambda rows: table(rows, delimiter=";"),
    lambda rows: "".join(json.dumps(dict(zip(HEADER, row)), ensure_ascii=False) + "\n" for row in rows),
], ids=["commas", "semicolons", "JSON"])
def test_names_in_many_scripts_are_told_apart_and_trimmed_far_into_a_file(desk, write):
    words, pads = ["Füchsin", "夜🦉", "Луна", "ゼド", "a+b", "O’Brien", "x"], [" ", "\u00a0", "\u3000", "\u200b"]
    draw = random.Random(3)

    def name(wallet):
        number = int(wallet, 16)
        text = f"{words[number % 7]} {number} {words[number // 7 % 7]}"
        return draw.choices([text, draw.choice(pads) + text, text + draw.choice(pads)], [98, 1, 1])[0]

    desk.write("day", write([(time, name(wallet), *rest) for time, wallet, *rest in ROWS * 8]))
    assert desk.settle("day", "--threads", 1)["calldata"] == EXPECTED


@pytest.mark.parametrize("form", OTHER_HEADERS)
def test_the_earliest_fault_is_named_although_a_later_one_is_met_first(desk, form):
    fault = OTHER_HEADERS[form]
    for copies in ((12, 15), (25,)):
        text, lines = assemble(form, {copy: fault for copy in copies})
        desk.refuses("ingest", desk.write("day", text), "--threads", 2, exit=3, says=f"line {lines[0]}: ")


def test_rows_past_a_fault_are_neither_counted_nor_saved_as_rejected(desk):
    bad, fault = FORMS["plain"][2], OTHER_HEADERS["plain"]
    text, lines = assemble("plain", {2: bad * 2, 11: bad + fault + bad, **{copy: bad for copy in range(12, COPIES)}})
    files = desk.write("a.csv", text), desk.write("b.csv", table(ROWS) + bad)
    for threads in (1, 2, 8):
        desk.refuses("ingest", *files, "--threads", threads, exit=3,
                     says=[f"line {lines[1] + 1}: ", " 3 rows rejected"])
    saved = list((desk.folder / "playshare.db-rejects").glob("*.csv"))
    assert [path.read_text() for path in saved] == [table([]) + bad * 3]


def test_a_quote_that_is_open_across_the_middle_hides_its_rows(desk):
    header, body = table([], (*HEADER, "note")), table([(*row, "") for row in ROWS], None)
    note = table([(*ROWS[0], DECOY * ((3 << 20) // len(DECOY)))], None)
    day = desk.write("day.csv", header + body * 12 + note + body * 12)
    assert desk.settle(day, "--threads", 2)["calldata"] == EXPECTED


def test_an_audit_file_of_several_parts_is_whole_and_has_its_hash(desk):
    players = range(1, 160_001)
    desk.settle(desk.write("day.csv", table([(START, f"p{n}", 3, 120) for n in players])), "--threads", 2)
    bundle = desk.bundle()
    assert bundle["audit.csv"].decode().splitlines()[1:] == [f"{n},3,2," for n in players]
    assert json.loads(bundle["manifest.json"])["files"]["audit.csv"] == model.keccak256(bundle["audit.csv"])


@pytest.mark.parametrize("marks_end", [False, True])
def test_shuffled_rows_of_several_days_count_in_the_hours_in_which_they_start(desk, marks_end):
    rng = random.Random(3)
    rows = [(START + rng.choice([rng.randrange(86400), rng.randrange(86400), 86400 + rng.randrange(-200, 100)]),
             f"0x{n + 1:040x}", 1, rng.choice([0, 30, 119])) for n in range(5000)]
    desk.run("ingest", desk.write("day.csv", table([(row[0] + row[3] * marks_end, *row[1:]) for row in rows])),
             *sets(input__time_marks="end" if marks_end else "start"))
    for day in (0, 1):
        hours = desk.json("status", "--epoch", EPOCH + day)["epochs"][0]["rows_by_hour"]
        assert hours == [sum((row[0] - START) // 3600 == 24 * day + hour for row in rows) for hour in range(24)]


def test_threads_that_openmp_binds_do_not_stop_the_worker(desk):
    day = desk.write("day.csv", table(ROWS))
    assert desk.settle(day, "--threads", 2, env={"OMP_PROC_BIND": "true"})["calldata"] == EXPECTED


def test_more_escaped_ids_than_are_remembered_stay_apart(desk):
    """Each player's rows are all for the same minutes, so an id that came out otherwise would change a weight."""
    rows = [(START, f"игрок-{n}" + "-далеко" * (n % 3), n % 5 + 1, 300)
            for last in range(30_000) for n in (last, last // 2, max(last - 40, 0))]
    day = desk.write("day.ndjson", objects(dict(zip(("time", "player", "game", "duration"), row)) for row in rows))
    expected = model.calldata(EPOCH, model.weights(model.minute_sets(rows, START), registry(5)), 1000)
    assert desk.settle(day, "--threads", 2, "--set", "limits.memory=64M")["calldata"] == expected


def zstd_frames(cuts):
    header, body = (part.encode() for part in FORMS["plain"][:2])
    text = header + body * COPIES
    return [subprocess.check_output(["zstd", "-1c"], input=text[start:end])
            for start, end in zip([0, *cuts], [*cuts, None])]


@pytest.mark.parametrize("threads", [1, 2, 4])
@pytest.mark.parametrize("cuts", [[9, 700_000, 1_500_001, 1_500_040, 2_400_000, 21_000_000, 22_000_000],
                                  range(800_001, 24_000_000, 800_001)], ids=["any sizes", "one size"])
def test_zstd_frames_are_read_in_order(desk, cuts, threads):
    frames = zstd_frames(cuts)
    data = b"".join(frames)
    plan = desk.settle("--dry-run", desk.write("day.zst", data), "--threads", threads)
    assert (plan["calldata"], plan["input"]["accepted"]) == (EXPECTED, COPIES * len(ROWS))
    desk.refuses("ingest", desk.write("cut.zst", data[:-9]), "--threads", threads, exit=3, says="cut short")
    for wrong in (4, 5, len(frames) - 1):
        data = b"".join(frame[:-2] + b"!!" if number == wrong else frame for number, frame in enumerate(frames))
        desk.refuses("ingest", desk.write("bad.zst", data), "--threads", threads, exit=3, says="corrupt")


@pytest.mark.parametrize("threads", [1, 2, 4])
def test_the_limit_on_a_zstd_window_holds_in_every_frame(desk, threads):
    start = b"".join(zstd_frames([4_000_000, 8_000_000]))
    for window in (27, 28):
        last = subprocess.check_output(["zstd", "-c", f"--long={window}"], input=FORMS["plain"][1].encode())
        desk.write(f"{window}.zst", start + last)
    assert desk.settle("--dry-run", "27.zst", "--threads", threads)["calldata"] == EXPECTED
    desk.refuses("ingest", "28.zst", "--threads", threads, exit=3, says="window above 128 MiB")
