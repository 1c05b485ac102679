"""The rule, written plainly from docs/rule.md. It shares nothing with the program."""

import re
from collections import defaultdict

from Cryptodome.Hash import keccak

DEFAULTS = dict(min_minutes=2, cap_minutes=120, bonus_minutes=0, budget_minutes=240, min_players=1, max_games=200,
                max_share_bps=10000, pay_hidden=False, count_self_play=False)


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


def weights(sets, games, excluded_games=(), excluded_players=(), eligible_players=None, **settings):
    rule = {**DEFAULTS, **settings}
    registry = {game["id"]: game for game in games}
    credits = defaultdict(dict)
    for (player, game), minutes in sets.items():
        if game not in registry or game in excluded_games or (registry[game].get("hidden") and not rule["pay_hidden"]):
            continue
        if player in excluded_players or (eligible_players is not None and player not in eligible_players):
            continue
        if player == registry[game]["creator"].lower() and not rule["count_self_play"]:
            continue
        if len(minutes) >= rule["min_minutes"]:
            credits[player][game] = min(len(minutes), rule["cap_minutes"]) + rule["bonus_minutes"]
    points = defaultdict(list)
    for own in credits.values():
        total = sum(own.values())
        for game, credit in own.items():
            points[game].append(1000 * credit * min(total, rule["budget_minutes"] or total) // (total or 1))
    scores = {game: sum(each) for game, each in points.items() if len(each) >= rule["min_players"] and sum(each)}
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
