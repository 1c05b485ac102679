#!/usr/bin/env python3
"""Prints what each attack takes of a day under each rule, and which hold fires. docs/rule.md has the table."""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from platform_model import IDLE_GAMES, OWN_GAME, Attack, Platform, Session, farm, no_attack, split, tabs

FIRST_EPOCH = 20437  # A Monday.
FAIR = ["--set=rule.preset=fair"]
RULES: dict[str, list[str]] = {
    "classic": [], "fair": FAIR,
    "fair with a list": [*FAIR, "--set=rule.proven_days=0", "--set=rule.proven_players=proven.txt"]}
HOLDS = {"newcomers": "newcomer_leap_bps", "shift": "shift_bps", "leap": "leap_bps", "total": "total_factor",
         "empty hour": "hour_minutes"}


class Operator:
    """Plans one day after another in a folder, and takes each plan as settled by the next night."""

    def __init__(self, program: Path, folder: Path, rule: list[str]) -> None:
        self.program, self.folder, self.rule = program, folder, [*rule, "--set=approval.first_plan=false"]
        self.epoch = FIRST_EPOCH - 1

    def run(self, *arguments: str) -> Any:
        command = [str(self.program), *arguments, *self.rule, f"--epoch={self.epoch}", "--json"]
        return json.loads(subprocess.run(command, cwd=self.folder, check=True, capture_output=True).stdout)

    def plan(self, sessions: Iterable[Session]) -> dict[int, int]:
        """Gives each game's weight."""
        self.epoch += 1
        start = self.epoch * 86400
        (self.folder / "day.csv").write_text("timestamp,player,game_id,duration\n" + "".join(
            f"{start + each.second},{each.player},{each.game},{each.seconds}\n" for each in sessions))
        (self.folder / "state.json").write_text(json.dumps({
            "chain_id": 4663, "contract": "0x" + "5a" * 20, "block": self.epoch, "timestamp": start + 90000,
            "balance": 10**18, "reserved": 0, "settled_epochs": list(range(FIRST_EPOCH, self.epoch)),
            "games": [{"id": game, "creator": f"0x{game:040x}"} for game in range(1, max(IDLE_GAMES) + 1)]}))
        self.run("settle", "day.csv", "--state=state.json", "--set=output.audit=false")
        claims = json.loads((self.folder / f"out/epoch-{self.epoch}/claims.json").read_text())["claims"]
        return {claim["game_id"]: int(claim["weight"]) for claim in claims}

    def is_held(self, *settings: str) -> bool:
        return self.run("approve", "--dry-run", *settings)["held_because"] is not None

    def holds(self) -> list[str]:
        """Tries each hold with the others turned off."""
        return [name for name, own in HOLDS.items()
                if self.is_held(*(f"--set=approval.{other}=0" for other in HOLDS.values() if other != own))]


def outcome(program: Path, rule: list[str], attack: Attack, players: int, days: int = 16) -> tuple[float, list[str]]:
    """The attacker's part of the last day, and the holds that fire on it."""
    platform = Platform(players, seed=1)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "proven.txt").write_text("".join(f"{regular.wallet}\n" for regular in platform.regulars))
        operator = Operator(program, Path(folder), rule)
        for day in range(days):
            weights = operator.plan(attack(platform.day(day), days - 1 - day))
        own = sum(weights.get(game, 0) for game in (OWN_GAME, *IDLE_GAMES))
        return own / sum(weights.values()), operator.holds()


def honest_holds(program: Path, players: int, days: int = 60) -> int:
    platform, held = Platform(players, seed=2), 0
    with tempfile.TemporaryDirectory() as folder:
        operator = Operator(program, Path(folder), FAIR)
        for day in range(days):
            operator.plan(platform.day(day))
            held += operator.is_held()
    return held


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path("build/playshare"))
    parser.add_argument("--players", type=int, default=3000, help="honest players on a weekday")
    options = parser.parse_args()
    program, players = options.program.resolve(), options.players
    attacks: dict[str, Attack] = {"none": no_attack, "three more tabs": tabs, "one game split in four": split}
    for aged_days, words in ((0, "fresh wallets"), (3, "wallets aged for three days")):
        attacks |= {f"{count:,} {words}": farm(count, aged_days) for count in (players // 10, players // 2)}
    print(f"| attack | {' | '.join(RULES)} |\n{'| --- ' * (len(RULES) + 1)}|")
    for name, attack in attacks.items():
        results = [outcome(program, rule, attack, players) for rule in RULES.values()]
        cells = [f"{part:.1%}" + (f", held: {', '.join(holds)}" if holds else "") for part, holds in results]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
    for count in (players, players // 10):
        print(f"With {count:,} players a day, {honest_holds(program, count)} of 60 honest days were held.")


if __name__ == "__main__":
    main()
