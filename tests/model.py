"""The rule, written plainly from docs/rule.md. It shares nothing with the program."""

import re
from collections import Counter, defaultdict

from Cryptodome.Hash import keccak

DEFAULTS = dict(min_minutes=2, cap_minutes=120, bonus_minutes=0, budget_minutes=240, min_players=1, max_games=200,
                max_share_bps=10000, pay_hidden=False, count_self_play=False, share_minutes=False, newcomer_bps=10000,
                proven_days=3)
FAIR = dict(share_minutes=True, cap_minutes=1440, budget_minutes=120, newcomer_bps=2000)


def keccak256(data):
    return "0x" + keccak.new(digest_bits=256, data=data).hexdigest()


def identity(player):
    player = player.strip()
    caseless = r"0[xX][0-9a-fA-F]{40}|[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
    return player.lower() if re.fullmatch(caseless, player) else player


def minute_sets(rows, start, marks_end=False):
    sets = defaultdict(set)
    for time, player, game, duration in rows:
        first = time - duration * marks_end - start
        for minute in range(max(first // 60, 0), min((first + max(duration, 1) - 1) // 60, 1439) + 1):
            sets[identity(player), game].add(minute)
    return sets


def player_points(sets, games, excluded_games=(), excluded_players=(), eligible_players=None, **settings):
    """Steps 1 to 4."""
    rule = {**DEFAULTS, **settings}
    registry = {game["id"]: game for game in games}
    counted = defaultdict(dict)
    for (player, game), minutes in sets.items():
        if game not in registry or game in excluded_games or (registry[game].get("hidden") and not rule["pay_hidden"]):
            continue
        if player in excluded_players or (eligible_players is not None and player not in eligible_players):
            continue
        if player == registry[game]["creator"].lower() and not rule["count_self_play"]:
            continue
        if len(minutes) >= rule["min_minutes"]:
            counted[player][game] = minutes
    points = defaultdict(dict)
    for player, own in counted.items():
        tabs = Counter(minute for minutes in own.values() for minute in minutes)
        credits = {game: min(sum(1000 // tabs[m] if rule["share_minutes"] else 1000 for m in minutes),
                             1000 * rule["cap_minutes"]) + 1000 * rule["bonus_minutes"] for game,
                   minutes in own.items()}
        total = sum(credits.values())
        for game, credit in credits.items():
            points[game][player] = credit * min(total, 1000 * rule["budget_minutes"] or total) // (total or 1)
    return points


def weights(sets, games, history=(), proven_players=None, **settings):
    """`history` has the players of each of the 28 epochs before."""
    rule = {**DEFAULTS, **settings}
    points = player_points(sets, games, **settings)

    def is_proven(player):
        return player in (proven_players or ()) or 0 < rule["proven_days"] <= sum(player in day for day in history)

    old = {game: sum(value for player, value in each.items() if is_proven(player)) for game, each in points.items()}
    new = {game: sum(each.values()) - old[game] for game, each in points.items()}
    if rule["newcomer_bps"] < 10000 and sum(old.values()) \
            and (proven_players is not None or sum(map(bool, history)) >= 7):
        limit = sum(old.values()) * rule["newcomer_bps"] // (10000 - rule["newcomer_bps"])
        if sum(new.values()) > limit:
            new = {game: value * limit // sum(new.values()) for game, value in new.items()}
    scores = {game: old[game] + new[game] for game, each in points.items()
              if len(each) >= rule["min_players"] and old[game] + new[game]}
    kept = dict(sorted(scores.items(), key=lambda item: (-item[1], item[0]))[:rule["max_games"]])
    if not kept:
        return {}
    low, high = min(kept.values()), max(kept.values())
    while low < high:
        middle = (low + high + 1) // 2
        fits = middle * 10000 <= rule["max_share_bps"] * sum(min(score, middle) for score in kept.values())
        low, high = (middle, high) if fits else (low, middle - 1)
    return {game: min(score, low) for game, score in sorted(kept.items())}


def calldata(epoch, weights, amount):
    count = len(weights)
    words = [epoch, 128, 160 + 32 * count, amount, count, *weights, count, *weights.values()]
    return "0xa1d52593" + "".join(f"{word:064x}" for word in words)
