"""A seeded platform of regulars, visitors and weekends, and the attacks on it. All of it is synthetic."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

GAMES = 40
# The attacker has one honest game, with long sessions, and three more that are registered and idle.
OWN_GAME, IDLE_GAMES = 8, (41, 42, 43)


class Session(NamedTuple):
    second: int
    player: str
    game: int
    seconds: int


@dataclass(frozen=True)
class Regular:
    wallet: str
    keenness: float
    favourites: list[int]


def wallet(rng: random.Random) -> str:
    return f"0x{rng.getrandbits(160):040x}"


def by_popularity(rng: random.Random, count: int) -> list[int]:
    return rng.choices(range(1, GAMES + 1), [1 / rank for rank in range(1, GAMES + 1)], k=count)


def session(rng: random.Random, player: str, game: int, typical_minutes: float) -> Session:
    second = int(rng.gauss(19 * 3600, 5 * 3600)) % 86400
    seconds = int(rng.lognormvariate(0, 0.9) * typical_minutes * 60 * (5 if game == OWN_GAME else 1))
    return Session(second, player, game, min(seconds, 86400 - second))


class Platform:
    """About `players` come on a weekday, and a third more on a weekend. An eighth of them have never come before."""

    def __init__(self, players: int, seed: int) -> None:
        self.players = players
        self.rng = random.Random(seed)
        self.regulars = [self.regular(wallet(self.rng)) for _ in range(players * 7 // 4)]

    def regular(self, name: str) -> Regular:
        return Regular(name, self.rng.uniform(0.2, 0.8), by_popularity(self.rng, 3))

    def day(self, number: int) -> list[Session]:
        rng, sessions = self.rng, []
        busy = 4 / 3 if number % 7 >= 5 else 1
        for regular in self.regulars:
            if rng.random() < regular.keenness * busy:
                games = rng.choices(regular.favourites + by_popularity(rng, 1), [5, 2, 1, 2], k=rng.randint(1, 3))
                sessions += [session(rng, regular.wallet, game, 18 * busy) for game in games]
        for _ in range(int(self.players / 8 * busy)):
            visitor = wallet(rng)
            sessions += [session(rng, visitor, game, 10) for game in by_popularity(rng, rng.randint(1, 2))]
            if rng.random() < 0.1:
                self.regulars[rng.randrange(len(self.regulars))] = self.regular(visitor)
        return sessions


# An attack turns a day's honest sessions into what is logged. It is told how many days remain until it strikes.
Attack = Callable[[list[Session], int], Iterator[Session]]


def no_attack(honest: list[Session], _: int) -> Iterator[Session]:
    yield from honest


def farm(wallets: int, aged_days: int) -> Attack:
    """Each wallet plays two hours of the attacker's game at a time of its own, and some minutes of a decoy."""
    def attack(honest: list[Session], days_to_go: int) -> Iterator[Session]:
        yield from honest
        rng = random.Random(days_to_go)
        for name in (wallet(random.Random(f"farm {number}")) for number in range(wallets * (days_to_go <= aged_days))):
            yield Session(rng.randrange(80000), name, rng.randint(1, GAMES), rng.randrange(130, 300))
            if days_to_go == 0:
                yield Session(rng.randrange(78000), name, OWN_GAME, rng.randrange(6600, 7800))
    return attack


def tabs(honest: list[Session], days_to_go: int) -> Iterator[Session]:
    """The attacker's game opens the three idle ones beside itself."""
    for each in honest:
        yield each
        if each.game == OWN_GAME and days_to_go == 0:
            yield from (each._replace(game=game) for game in IDLE_GAMES)


def split(honest: list[Session], days_to_go: int) -> Iterator[Session]:
    """The attacker's game reports itself under four ids in turn, so that each player's cap starts again."""
    for each in honest:
        if each.game != OWN_GAME or days_to_go:
            yield each
            continue
        for part, offset in enumerate(range(0, max(each.seconds, 1), 1800)):
            yield Session(each.second + offset, each.player, (OWN_GAME, *IDLE_GAMES)[part % 4],
                          min(1800, each.seconds - offset))
