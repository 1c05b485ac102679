"""Runs the program in a folder of its own, as an operator would."""

import csv
import io
import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = str(Path(os.environ.get("PLAYSHARE", ROOT / "build" / "playshare")).resolve())
EPOCH = 20446
START = EPOCH * 86400
HEADER = ("timestamp", "player", "game_id", "duration")


def shared(path):
    """Public data that is kept beside the project, not in it."""
    found = ROOT.parent / "shared" / path
    if not found.exists():
        pytest.skip(f"../shared/{path} is absent")
    return found


def creator(game):
    return f"0x{0xc0ffee00 + game:040x}"


def registry(count):
    return [{"id": game, "creator": creator(game), "title": f"Game {game}"} for game in range(1, count + 1)]


def table(rows, header=HEADER, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows([header, *rows] if header else rows)
    return text.getvalue()


def large_day():
    """Few rows, whose long ids make enough blocks for the store to write them ahead of its commit."""
    return table([(START + 30 * n, f"{n:x<999}p", 1 + n % 4, 400) for n in range(2400)])


def sets(**settings):
    """sets(rule__min_minutes=1) gives the option --set=rule.min_minutes=1."""
    return [f"--set={name.replace('__', '.')}={value}" for name, value in settings.items()]


class Desk:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir(exist_ok=True)
        self.state()

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def state(self, name="state.json", **changes):
        state = {"chain_id": 4663, "contract": "0x" + "5a" * 20, "block": 100, "timestamp": START + 3 * 86400,
                 "balance": "1000", "reserved": "0", "settled_epochs": [], "games": registry(5), **changes}
        return self.write(name, json.dumps({key: value for key, value in state.items() if value is not None}))

    def start(self, *arguments, env=None, **options):
        return subprocess.Popen([PROGRAM, *map(str, arguments)], cwd=self.folder, env={**os.environ, **(env or {})},
                                **{"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE,
                                   **options})

    def run(self, *arguments, exit=0, says=(), stdin=b"", env=None):
        process = self.start(*arguments, env=env)
        out, err = (stream.decode() for stream in process.communicate(stdin, timeout=120))
        assert exit is None or process.returncode == exit, out + err
        for part in [says] if isinstance(says, str) else says:
            assert part in out + err
        return subprocess.CompletedProcess(arguments, process.returncode, out, err)

    def json(self, *arguments, **expectations):
        return json.loads(self.run(*arguments, "--json", **expectations).stdout)

    def settle(self, *arguments, epoch=EPOCH, **expectations):
        return self.json("settle", "--epoch", epoch, "--state", "state.json", *arguments, **expectations)

    def files(self, folder):
        return {str(path.relative_to(self.folder / folder)): path.read_bytes()
                for path in (self.folder / folder).rglob("*") if path.is_file() and "lock" not in path.name}

    def bundle(self, epoch=EPOCH, out="out"):
        return self.files(f"{out}/epoch-{epoch}")

    def claims(self, epoch=EPOCH):
        return self.claims_in(f"out/epoch-{epoch}")

    def claims_in(self, folder):
        return json.loads(self.files(folder)["claims.json"])["claims"]

    def refuses(self, *arguments, exit, says):
        """The command fails with that code and message, and changes neither the store nor the bundles."""
        before = self.files("playshare.db"), self.files("out")
        self.run(*arguments, exit=exit, says=says)
        assert (self.files("playshare.db"), self.files("out")) == before
