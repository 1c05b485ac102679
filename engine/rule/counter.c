#include "engine/rule/counter.h"

#include <stdlib.h>
#include <string.h>

#include "base/branches.h"
#include "engine/minutes/play.h"
#include "engine/rule/settings.h"
#include "engine/vault/vault.h"

typedef struct {
    ps_tallied_game game;
    ps_outcome before_minutes;
    ps_address creator;
} entry;

typedef struct {
    uint32_t id;
    uint32_t number; /* The entry's number plus one, or 0. */
} slot;

struct ps_counter {
    const ps_rule *rule;
    const ps_vault *vault;
    entry *entries;
    size_t entry_count;
    /* The registry counts its games up, so low ids have a slot each, after the others. Players name any game
     * they like, so the others are hashed, with a secret factor. */
    slot *slots;
    size_t low_ids;
    unsigned slot_bits;
    uint64_t factor;
    ps_judged judged;
    size_t pair_capacity;
    size_t most_unregistered;
    uint32_t last_unregistered; /* No higher one gets an entry. */
    entry overflow;
    uint64_t players;
    int64_t changes_by_minute[PS_EPOCH_MINUTES + 1];
};

static inline slot *slot_of(const ps_counter *counter, uint32_t id) {
    size_t mask = ((size_t)1 << counter->slot_bits) - 1;
    if (id < counter->low_ids)
        return &counter->slots[mask + 1 + id];
    uint64_t mixed = id * counter->factor;
    size_t at = (mixed ^ mixed >> 32) * counter->factor >> (64 - counter->slot_bits);
    while (counter->slots[at].number && counter->slots[at].id != id)
        at = (at + 1) & mask;
    return &counter->slots[at];
}

static void index_entry(ps_counter *counter, size_t number) {
    const uint32_t id = counter->entries[number].game.id;
    *slot_of(counter, id) = (slot){id, (uint32_t)number + 1};
}

static void index_anew(ps_counter *counter) {
    free(counter->slots);
    counter->slots = ps_alloc(((size_t)1 << counter->slot_bits) + counter->low_ids, sizeof(slot));
    for (size_t i = 0; i < counter->entry_count; i++)
        index_entry(counter, i);
}

/* Sorts the entries, and moves the sums of surplus ones to the overflow. */
static void drop_surplus(ps_counter *counter) {
    size_t kept = 0, unregistered = 0;
    ps_sort(counter->entries, counter->entry_count, sizeof(entry), ps_compare_u32);
    for (const entry *item = counter->entries; item < counter->entries + counter->entry_count; item++) {
        const bool is_unregistered = item->before_minutes == PS_UNREGISTERED;
        unregistered += is_unregistered;
        if (is_unregistered && unregistered == counter->most_unregistered)
            counter->last_unregistered = item->game.id;
        if (is_unregistered && unregistered > counter->most_unregistered)
            ps_tally_add(&counter->overflow.game.tally, &item->game.tally);
        else
            counter->entries[kept++] = *item;
    }
    counter->entry_count = kept;
    index_anew(counter);
}

static void add_entry(ps_counter *counter, uint32_t id) {
    entry *fresh = PS_APPEND(counter->entries, counter->entry_count);
    fresh->game.id = id;
    fresh->before_minutes = ps_game_outcome(counter->rule, counter->vault, id);
    if (fresh->before_minutes != PS_UNREGISTERED)
        fresh->creator = ps_vault_game(counter->vault, id)->creator;
    index_entry(counter, counter->entry_count - 1);
    if (4 * counter->entry_count > (size_t)1 << counter->slot_bits) {
        counter->slot_bits++;
        index_anew(counter);
    }
}

/* Good until the next call. */
static inline entry *entry_of(ps_counter *counter, uint32_t id) {
    uint32_t number = slot_of(counter, id)->number;
    if (number)
        return &counter->entries[number - 1];
    if (counter->entry_count > counter->vault->game_count + 2 * counter->most_unregistered)
        drop_surplus(counter);
    if (id > counter->last_unregistered && !ps_vault_game(counter->vault, id))
        return &counter->overflow;
    add_entry(counter, id);
    return &counter->entries[counter->entry_count - 1];
}

ps_counter *ps_counter_create(const ps_rule *rule, const ps_vault *vault, size_t most_unregistered) {
    ps_counter *counter = ps_alloc(1, sizeof *counter);
    counter->most_unregistered = most_unregistered;
    counter->last_unregistered = UINT32_MAX;
    counter->overflow.before_minutes = PS_UNREGISTERED;
    counter->rule = rule;
    counter->vault = vault;
    counter->slot_bits = 10;
    counter->low_ids = vault->game_count + 1;
    counter->factor = ps_random_seed() | 1;
    index_anew(counter);
    return counter;
}

void ps_counter_add(ps_counter *counter, ps_pair *pairs, size_t count) {
    ps_rule_score_players(counter->rule, pairs, count);
    for (const ps_pair *pair = pairs; pair < pairs + count; pair++) {
        ps_game_tally *tally = &entry_of(counter, pair->game)->game.tally;
        tally->pairs[pair->outcome]++;
        tally->minutes[pair->outcome] += pair->minutes;
        if (pair->outcome != PS_COUNTED)
            continue;
        tally->points_shared_away += PS_POINTS_PER_MINUTE * pair->minutes - pair->shared;
        tally->points_over_cap += ps_points_over_cap(counter->rule, pair);
        tally->newcomers += !(pair->standing & PS_PROVEN);
        tally->newcomer_points += pair->standing & PS_PROVEN ? 0 : pair->points;
        const bool overflowed = __builtin_add_overflow(tally->points, pair->points, &tally->points);
        PS_ASSERT(!overflowed);
    }
    counter->players += pairs[count - 1].player + 1U;
}

/* Gives each pair its game, its minutes and its player, and returns their count. Whether a run starts a pair
 * cannot be foreseen, so nothing branches on that. */
static size_t list_pairs(const ps_plays *plays, ps_judged *judged) {
    const ps_run *runs = plays->runs.items;
    ps_pair *pairs = judged->pairs;
    size_t count = 0, players = 0;
    uint32_t game = 0, minutes = 0;
    for (size_t i = 0; i < plays->runs.count; i++) {
        const size_t new_player = ps_unforeseeable(i == plays->starts[players]);
        const size_t new_pair = ps_unforeseeable(new_player | (runs[i].game != game));
        players += new_player;
        count += new_pair;
        game = runs[i].game;
        minutes = (minutes & (uint32_t)(new_pair - 1)) + runs[i].last - runs[i].first + 1U;
        pairs[count - 1] = (ps_pair){game, (uint16_t)minutes, .player = (uint8_t)(players - 1)};
        judged->starts[players] = count;
    }
    return count;
}

static void judge_pairs(ps_counter *counter, const ps_plays *plays, const uint8_t *standings, size_t count) {
    ps_outcome of_players[PS_PLAY_BATCH];
    for (size_t i = 0; i < plays->count; i++)
        of_players[i] = ps_player_outcome(counter->rule, plays->players[i]);
    for (ps_pair *pair = counter->judged.pairs, *end = pair + count; pair < end; pair++) {
        const ps_player player = plays->players[pair->player];
        const entry *game = entry_of(counter, pair->game);
        const bool by_creator =
            player.tag == PS_TAG_WALLET && memcmp(player.bytes, game->creator.bytes, PS_WALLET_BYTES) == 0;
        pair->outcome = (uint16_t)ps_pair_outcome(counter->rule, game->before_minutes,
                                                  of_players[pair->player], by_creator, pair->minutes);
        pair->standing = standings ? standings[pair->player] : PS_PROVEN;
    }
}

const ps_judged *ps_counter_add_plays(ps_counter *counter, const ps_plays *plays, const uint8_t *standings) {
    ps_judged *judged = &counter->judged;
    if (counter->pair_capacity < plays->runs.count) {
        counter->pair_capacity = 2 * plays->runs.count;
        judged->pairs = ps_resize(judged->pairs, counter->pair_capacity, sizeof(ps_pair));
    }
    const size_t count = list_pairs(plays, judged);
    judge_pairs(counter, plays, standings, count);
    for (const ps_run *run = plays->runs.items, *end = run + plays->runs.count; run < end; run++) {
        counter->changes_by_minute[run->first]++;
        counter->changes_by_minute[run->last + 1]--;
    }
    ps_rule_share_minutes(counter->rule, plays, judged);
    ps_counter_add(counter, judged->pairs, count);
    return judged;
}

static void free_counter(ps_counter *counter) {
    free(counter->entries);
    free(counter->slots);
    free(counter->judged.pairs);
    free(counter);
}

void ps_counter_absorb(ps_counter *counter, ps_counter *part) {
    for (size_t i = 0; i < part->entry_count; i++)
        ps_tally_add(&entry_of(counter, part->entries[i].game.id)->game.tally, &part->entries[i].game.tally);
    for (size_t i = 0; i <= PS_EPOCH_MINUTES; i++)
        counter->changes_by_minute[i] += part->changes_by_minute[i];
    ps_tally_add(&counter->overflow.game.tally, &part->overflow.game.tally);
    counter->players += part->players;
    free_counter(part);
}

void ps_counter_finish(ps_counter *counter, ps_tally *tally) {
    drop_surplus(counter);
    if (ps_tally_players(&counter->overflow.game.tally) > 0)
        ps_tally_add(&entry_of(counter, counter->last_unregistered)->game.tally,
                     &counter->overflow.game.tally);
    *tally = (ps_tally){ps_alloc(counter->entry_count, sizeof(ps_tallied_game)), counter->entry_count,
                        .players = counter->players};
    for (size_t i = 0; i < counter->entry_count; i++)
        tally->games[i] = counter->entries[i].game;
    int64_t playing = 0;
    for (size_t minute = 0; minute < PS_EPOCH_MINUTES; minute++) {
        playing += counter->changes_by_minute[minute];
        tally->minutes_by_hour[minute / 60] += (uint64_t)playing;
    }
    free_counter(counter);
}
