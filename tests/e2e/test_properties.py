"""Seeded random days, against the plain model."""

import json
import os
import random
import subprocess
import uuid

import model
import pytest
from harness import EPOCH, HEADER, PROGRAM, START, Desk, creator, registry, sets, table


def random_day(rng, count):
    players = [f"0x{rng.getrandbits(160):040x}" for _ in range(count // 30 + 2)] + [creator(1), creator(2)]
    players += [str(uuid.UUID(int=rng.getrandbits(128))) for _ in range(5)]
    players += ["sam", "Sam", "José", 'a "b", c', "123", "x" * 20, "x" * 21, "y" * 200, "0x" + "g" * 40]

    def spelling(player):
        return player.upper() if model.identity(player.upper()) == player and rng.random() < 0.3 else player

    return [(START + rng.randrange(-3000, 89000), spelling(rng.choice(players)), int(rng.paretovariate(0.5)) % 40,
             rng.choice([0, 1, 30, 59, 60, 61, 600, 1920, rng.randrange(20000)])) for _ in range(count)]


def random_rule(rng):
    choices = dict(min_minutes=[0, 1, 2, 30], cap_minutes=[1, 45, 120, 1440], bonus_minutes=[0, 0, 7],
                   budget_minutes=[0, 1, 100, 240], min_players=[1, 1, 3], max_games=[1, 5, 200],
                   max_share_bps=[500, 1500, 3333, 10000], pay_hidden=[False, True], count_self_play=[False, True])
    return {name: rng.choice(values) for name, values in choices.items()}


@pytest.mark.parametrize("seed", range(40))
def test_the_plan_is_the_models(desk, seed):
    rng = random.Random(seed)
    rows, rule, games = random_day(rng, 600), random_rule(rng), registry(30)
    games[2]["hidden"] = True
    players = sorted({model.identity(row[1]) for row in rows})
    lists = dict(excluded_games=[4, 7], excluded_players=rng.sample(players, 4))
    if seed % 3 == 0:
        lists["eligible_players"] = rng.sample(players, 25)
    shift, marks_end = rng.choice([0, 12345]), seed % 4 == 0
    balance, reserved, keep, bps = rng.getrandbits(90) + 10**6, rng.randrange(999), rng.randrange(999), 9000 + seed
    desk.state(games=games, balance=balance, reserved=hex(reserved))
    options = sets(epoch__genesis=shift, payout__keep=keep, payout__bps=bps,
                   input__time_marks="end" if marks_end else "start", **{f"rule__{k}": v for k, v in rule.items()},
                   **{f"rule__{k}": desk.write(k, table([[e] for e in v], None)) for k, v in lists.items()})

    weights = model.weights(model.minute_sets(rows, START + shift, marks_end), games, **lists, **rule)
    amount = (balance - reserved - keep) * bps // 10000
    desk.settle(desk.write("day.csv", table(rows)), *options)
    bundle = desk.bundle()
    claims = json.loads(bundle["claims.json"])
    shares = [amount * weight // sum(weights.values()) for weight in weights.values()]
    assert bundle["settle.calldata"].decode() == model.calldata(EPOCH, weights, amount) + "\n"
    assert [int(claim["share"]) for claim in claims["claims"]] == shares and int(claims["dust"]) == amount - sum(shares)
    desk.run("verify", f"out/epoch-{EPOCH}")
    for game in {row[2] for row in rows}:
        told = desk.json("explain", "--game", game, *sets(epoch__genesis=shift))
        weight = sum(int(line[2]) for line in told["lines"])
        assert weight == weights.get(game, 0)
        assert divmod(amount * weight, sum(weights.values())) == (int(told["share"]), int(told["remainder"]))
    hashes = json.loads(bundle.pop("manifest.json"))["files"]
    assert hashes == {name: model.keccak256(content) for name, content in bundle.items()}


@pytest.mark.parametrize("seed", range(3))
def test_nothing_but_the_facts_changes_a_byte(tmp_path, seed):
    rng = random.Random(seed)
    rows = random_day(rng, 30000)

    def bundle(name, parts, *options, ingest_first=0, env=None):
        desk = Desk(tmp_path / name)
        desk.state(games=registry(30))
        files = [desk.write(f"{number}.data", part) for number, part in enumerate(parts)]
        for path in files[:ingest_first]:
            desk.run("ingest", path)
        desk.settle(*files[ingest_first:], *options, env=env)
        return desk.bundle()

    expected = bundle("plain", [table(rows)])
    assert bundle("sorted", [table(sorted(rows))], "--threads", 1) == expected
    assert bundle("duplicated", [table(rng.sample(rows * 2, 2 * len(rows)))], "--threads", 7) == expected
    assert bundle("split", [table(rows[i::9] + rows[:50]) for i in range(9)], ingest_first=7) == expected
    assert bundle("json", ["\n".join(json.dumps(dict(zip(HEADER, row))) for row in rows)]) == expected
    for kernel in ("scalar", "avx2", "avx512"):
        if Desk(tmp_path).run("--version", env={"PLAYSHARE_KERNEL": kernel}, exit=None).returncode == 0:
            assert bundle(kernel, [table(rows)], env={"PLAYSHARE_KERNEL": kernel}) == expected


def test_play_that_spills_gives_the_same_bytes(tmp_path):
    """The program makes two scratch files for the parser, and one more for each thing that spills."""
    rng = random.Random(1)
    day = table([(START + rng.randrange(86400), f"0x{rng.getrandbits(160):040x}", 1 + n % 5, 120)
                 for n in range(200000)])

    def settle(memory):
        desk = Desk(tmp_path / memory)
        scratch = desk.folder / "scratch"
        scratch.mkdir()
        trace = ["strace", "-f", "-qq", "-e", "trace=openat", "-o", "calls", PROGRAM]
        subprocess.run([*trace, "settle", f"--epoch={EPOCH}", "--state=state.json", desk.write("day.csv", day),
                        *sets(limits__memory=memory)], cwd=desk.folder, check=True, capture_output=True,
                       env={**os.environ, "TMPDIR": str(scratch), "ASAN_OPTIONS": "detect_leaks=0"})
        return (desk.folder / "calls").read_text().count(f'"{scratch}"'), desk.bundle()

    (roomy_files, expected), (tight_files, spilled) = settle("2G"), settle("32M")
    assert roomy_files == 2 and tight_files > 3
    assert spilled == expected
