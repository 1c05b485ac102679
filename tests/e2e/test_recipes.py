"""The manual's recipes, against the real programs."""

import glob
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from harness import PROGRAM, ROOT, START, table

TELEMETRY = (ROOT / "docs/telemetry.md").read_text()


@pytest.fixture
def postgres():
    """The environment in which psql finds a server of the test's own, on a socket in a private folder."""
    programs = Path(max(glob.glob("/usr/lib/postgresql/*/bin/initdb"), default=shutil.which("initdb"))).parent
    with tempfile.TemporaryDirectory() as folder:
        # The server refuses to run as root.
        user = "nobody" if os.geteuid() == 0 else None
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            subprocess.run([programs / program, "-D", f"{folder}/data", *arguments], user=user, cwd=folder, check=True,
                           stdout=subprocess.DEVNULL)

        run("initdb", "--no-sync", "-A", "trust", "-U", "postgres")
        run("pg_ctl", "-w", "-o", f"-k {folder} -h ''", "start")
        yield {"PATH": f"{programs}:{os.environ['PATH']}", "PGHOST": folder, "PGUSER": "postgres",
               "PGTZ": "Asia/Kolkata"}
        run("pg_ctl", "-m", "immediate", "stop")


def test_the_postgres_recipe(desk, postgres):
    rows = [(START + 611 * n, f'player, "{n % 9}"', 1 + n % 4, n * 7 if n % 5 else "") for n in range(-3, 150)]
    values = ",".join(f"(to_timestamp({time}.25), '{player}', {game}, {seconds or 'NULL'})"
                      for time, player, game, seconds in rows)
    subprocess.run(["psql", "-c", "CREATE TABLE plays (ts timestamptz, player text, game_id int, seconds int);"
                    f"INSERT INTO plays VALUES {values}"], env=postgres, check=True)
    for _ in range(2):
        subprocess.run(re.search(r"^ +(psql .*)", TELEMETRY, re.M)[1], shell=True, cwd=desk.folder, env=postgres,
                       check=True)
    clean = desk.write("clean.csv", table([row for row in rows if START <= row[0] < START + 86400]))
    assert desk.settle("day.csv", "--dry-run")["calldata"] == desk.settle(clean, "--dry-run")["calldata"]


def test_the_recipe_for_starts_and_stops(desk, postgres):
    events = [(0, "ann", 1, "start"), (600, "ann", 1, "stop"), (600, "ann", 1, "start"), (900, "ann", 1, "stop"),
              (0, "bob", 2, "start"), (7200, "bob", 2, "start"), (7500, "bob", 2, "stop"), (60, "cy", 2, "stop")]
    values = ",".join(f"(to_timestamp({START + time}), '{player}', {game}, '{kind}')" for time, player, game,
                      kind in events)
    subprocess.run(["psql", "-c", "CREATE TABLE events (ts timestamptz, player text, game_id int, event text);"
                    f"INSERT INTO events VALUES {values}"], env=postgres, check=True)
    query = re.search(r"^ +(SELECT player.*?'start')$", TELEMETRY, re.M | re.S)[1]
    desk.settle(desk.write("day.csv", subprocess.check_output(["psql", "--csv", "-c", query], env=postgres)))
    assert [claim["weight"] for claim in desk.claims()] == ["15000", "6000"]


def test_the_systemd_units(tmp_path):
    for unit in ROOT.glob("docs/examples/playshare.*"):
        (tmp_path / unit.name).write_text(unit.read_text().replace("ExecStart=playshare", f"ExecStart={PROGRAM}"))
    result = subprocess.run(["systemd-analyze", "verify", *tmp_path.iterdir()], capture_output=True, text=True)
    assert result.returncode == 0 and "playshare" not in result.stderr, result.stderr
