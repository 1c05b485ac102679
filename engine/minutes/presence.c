#include "engine/minutes/presence.h"

void ps_presence_add_play(ps_presence *presence, const ps_play *play) {
    uint16_t last = 0;
    for (size_t i = 0; i < play->run_count; i++) {
        last = PS_MAX(last, play->runs[i].last);
        presence->minutes += play->runs[i].last - play->runs[i].first + 1U;
    }
    presence->players++;
    presence->last_seen[last]++;
}

void ps_presence_add(ps_presence *sum, const ps_presence *part) {
    sum->players += part->players;
    sum->minutes += part->minutes;
    for (size_t i = 0; i < PS_EPOCH_MINUTES; i++)
        sum->last_seen[i] += part->last_seen[i];
}

void ps_presence_codec(ps_codec *codec, void *presence) {
    ps_presence *record = presence;
    ps_codec_u64(codec, &record->players);
    ps_codec_u64(codec, &record->minutes);
    for (size_t i = 0; i < PS_EPOCH_MINUTES; i++)
        ps_codec_u64(codec, &record->last_seen[i]);
}

uint64_t ps_closing_players(const ps_presence *presence, uint64_t minutes) {
    uint64_t players = 0;
    for (size_t i = PS_EPOCH_MINUTES - PS_MIN(minutes, PS_EPOCH_MINUTES); i < PS_EPOCH_MINUTES; i++)
        players += presence->last_seen[i];
    return players;
}

bool ps_is_stray(uint64_t own_players, uint64_t players) {
    return own_players == 0 || (own_players < 10 && own_players * 10 < players);
}

/* A third of the usual or less, where chance is no likely cause: the gap is three standard deviations of a
 * count of that size, or the count has never varied. */
static bool is_short(uint64_t players, uint64_t usual, bool steady) {
    return usual > 0 && 3 * players <= usual &&
           (steady || (usual - players) * (usual - players) >= 9 * usual);
}

ps_shortfall ps_find_shortfall(const ps_presence *presence, const ps_presence *earlier, size_t count,
                               uint64_t tail_minutes) {
    PS_ASSERT(count <= PS_MOST_COMPARED_DAYS);
    /* A small platform's last minutes are too sparse to judge by, and its last hours are not. */
    for (uint64_t stretch = 1; count > 0 && stretch <= 16; stretch *= 4) {
        const uint32_t minutes = (uint32_t)PS_MIN(stretch * tail_minutes, PS_EPOCH_MINUTES);
        uint64_t counts[PS_MOST_COMPARED_DAYS];
        for (size_t i = 0; i < count; i++)
            counts[i] = ps_closing_players(&earlier[i], minutes);
        ps_sort(counts, count, sizeof *counts, ps_compare_u64);
        const ps_shortfall found = {minutes, ps_closing_players(presence, minutes), counts[(count - 1) / 2]};
        if (is_short(found.players, found.usual_players, count > 1 && counts[0] == counts[count - 1]))
            return found;
    }
    return (ps_shortfall){0};
}
