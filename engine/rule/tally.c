#include "engine/rule/tally.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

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
    slot *slots; /* Players name any game they like, so ids are hashed, with a secret factor. */
    unsigned slot_bits;
    uint64_t factor;
    ps_pair *pairs;
    size_t pair_capacity;
    uint64_t players;
    int64_t changes_by_minute[PS_EPOCH_MINUTES + 1];
};

const char *ps_outcome_name(ps_outcome outcome) {
    static const char *const names[PS_OUTCOMES] = {
        "",          "unregistered", "hidden",   "excluded_game",   "excluded_player", "not_eligible",
        "self_play", "too_short",    "no_score", "too_few_players", "below_cut"};
    return names[outcome];
}

static uint64_t sum_of(const uint64_t *by_outcome) {
    uint64_t sum = 0;
    for (size_t i = 0; i < PS_PAIR_OUTCOMES; i++)
        sum += by_outcome[i];
    return sum;
}

uint64_t ps_tally_players(const ps_game_tally *tally) {
    return sum_of(tally->pairs);
}

uint64_t ps_tally_minutes(const ps_game_tally *tally) {
    return sum_of(tally->minutes);
}

uint64_t ps_tally_full_points(const ps_game_tally *tally, const ps_rule *rule) {
    return PS_POINTS_PER_MINUTE * (tally->minutes[PS_COUNTED] - tally->minutes_over_cap +
                                   tally->pairs[PS_COUNTED] * rule->bonus_minutes);
}

void ps_tally_add(ps_game_tally *sum, const ps_game_tally *part) {
    for (size_t i = 0; i < PS_PAIR_OUTCOMES; i++) {
        sum->pairs[i] += part->pairs[i];
        sum->minutes[i] += part->minutes[i];
    }
    sum->minutes_over_cap += part->minutes_over_cap;
    bool overflowed = __builtin_add_overflow(sum->points, part->points, &sum->points);
    PS_ASSERT(!overflowed);
}

ps_outcome ps_game_outcome(const ps_rule *rule, const ps_vault *vault, uint32_t id) {
    const ps_game *game = ps_vault_game(vault, id);
    if (!game)
        return PS_UNREGISTERED;
    if (game->hidden && !rule->pay_hidden)
        return PS_HIDDEN;
    return ps_rule_excludes_game(rule, id) ? PS_EXCLUDED_GAME : PS_COUNTED;
}

static inline slot *slot_of(const ps_counter *counter, uint32_t id) {
    size_t mask = ((size_t)1 << counter->slot_bits) - 1;
    uint64_t mixed = id * counter->factor;
    size_t at = (mixed ^ mixed >> 32) * counter->factor >> (64 - counter->slot_bits);
    while (counter->slots[at].number && counter->slots[at].id != id)
        at = (at + 1) & mask;
    return &counter->slots[at];
}

static void add_entry(ps_counter *counter, uint32_t id) {
    entry *fresh = PS_APPEND(counter->entries, counter->entry_count);
    fresh->game.id = id;
    fresh->before_minutes = ps_game_outcome(counter->rule, counter->vault, id);
    if (fresh->before_minutes != PS_UNREGISTERED)
        fresh->creator = ps_vault_game(counter->vault, id)->creator;
    size_t first = counter->entry_count - 1;
    if (4 * counter->entry_count > (size_t)1 << counter->slot_bits) {
        free(counter->slots);
        counter->slots = ps_alloc((size_t)1 << ++counter->slot_bits, sizeof(slot));
        first = 0;
    }
    for (size_t i = first; i < counter->entry_count; i++)
        *slot_of(counter, counter->entries[i].game.id) = (slot){counter->entries[i].game.id, (uint32_t)i + 1};
}

/* Good until the next call. */
static inline entry *entry_of(ps_counter *counter, uint32_t id) {
    uint32_t number = slot_of(counter, id)->number;
    if (number)
        return &counter->entries[number - 1];
    add_entry(counter, id);
    return &counter->entries[counter->entry_count - 1];
}

ps_counter *ps_counter_create(const ps_rule *rule, const ps_vault *vault) {
    ps_counter *counter = ps_alloc(1, sizeof *counter);
    counter->rule = rule;
    counter->vault = vault;
    counter->slot_bits = 10;
    counter->slots = ps_alloc((size_t)1 << counter->slot_bits, sizeof(slot));
    counter->factor = ps_random_seed() | 1;
    return counter;
}

static uint64_t credit_of(const ps_rule *rule, ps_pair pair) {
    return (uint64_t)PS_MIN(pair.minutes, rule->cap_minutes) + rule->bonus_minutes;
}

void ps_counter_add(ps_counter *counter, const ps_pair *pairs, size_t count) {
    const ps_rule *rule = counter->rule;
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += pairs[i].outcome == PS_COUNTED ? credit_of(rule, pairs[i]) : 0;
    for (size_t i = 0; i < count; i++) {
        ps_game_tally *tally = &entry_of(counter, pairs[i].game)->game.tally;
        tally->pairs[pairs[i].outcome]++;
        tally->minutes[pairs[i].outcome] += pairs[i].minutes;
        if (pairs[i].outcome != PS_COUNTED)
            continue;
        /* The settings' ranges keep this product below 2^64. */
        uint64_t points = PS_POINTS_PER_MINUTE * credit_of(rule, pairs[i]);
        if (rule->budget_minutes && total > rule->budget_minutes)
            points = points * rule->budget_minutes / total;
        tally->minutes_over_cap += pairs[i].minutes - PS_MIN(pairs[i].minutes, rule->cap_minutes);
        bool overflowed = __builtin_add_overflow(tally->points, points, &tally->points);
        PS_ASSERT(!overflowed);
    }
    counter->players++;
}

static void free_counter(ps_counter *counter) {
    free(counter->entries);
    free(counter->slots);
    free(counter->pairs);
    free(counter);
}

void ps_counter_finish(ps_counter *counter, ps_tally *tally) {
    *tally = (ps_tally){
        ps_alloc(counter->entry_count, sizeof(ps_tallied_game)), counter->entry_count, counter->players, {0}};
    for (size_t i = 0; i < counter->entry_count; i++)
        tally->games[i] = counter->entries[i].game;
    ps_sort(tally->games, tally->game_count, sizeof(ps_tallied_game), ps_compare_u32);
    int64_t playing = 0;
    for (size_t minute = 0; minute < PS_EPOCH_MINUTES; minute++) {
        playing += counter->changes_by_minute[minute];
        tally->minutes_by_hour[minute / 60] += (uint64_t)playing;
    }
    free_counter(counter);
}

static ps_outcome player_outcome(const ps_rule *rule, ps_player player) {
    if (ps_player_list_has(&rule->excluded_players, player))
        return PS_EXCLUDED_PLAYER;
    if (rule->needs_eligibility && !ps_player_list_has(&rule->eligible_players, player))
        return PS_NOT_ELIGIBLE;
    return PS_COUNTED;
}

static ps_outcome pair_outcome(const ps_rule *rule, const entry *game, ps_player player,
                               ps_outcome before_minutes, uint32_t minutes) {
    if (game->before_minutes != PS_COUNTED)
        return game->before_minutes;
    if (before_minutes != PS_COUNTED)
        return before_minutes;
    if (!rule->count_self_play && player.tag == PS_TAG_WALLET &&
        memcmp(player.bytes, game->creator.bytes, PS_WALLET_BYTES) == 0)
        return PS_SELF_PLAY;
    return minutes < rule->min_minutes ? PS_TOO_SHORT : PS_COUNTED;
}

typedef struct {
    ps_counter **counters; /* One for each thread. */
    const ps_pair_observer *observer;
} team;

static void count_play(void *context, const ps_play *play) {
    const team *all = context;
    ps_counter *counter = all->counters[omp_get_thread_num()];
    if (counter->pair_capacity < play->run_count) {
        counter->pair_capacity = 2 * play->run_count;
        counter->pairs = ps_resize(counter->pairs, counter->pair_capacity, sizeof(ps_pair));
    }
    ps_outcome before_minutes = player_outcome(counter->rule, play->player);
    size_t count = 0;
    for (size_t at = 0; at < play->run_count;) {
        uint32_t game = play->runs[at].game, minutes = ps_play_next_game(play, &at);
        ps_outcome outcome =
            pair_outcome(counter->rule, entry_of(counter, game), play->player, before_minutes, minutes);
        counter->pairs[count++] = (ps_pair){game, (uint16_t)minutes, (uint16_t)outcome};
    }
    for (size_t i = 0; i < play->run_count; i++) {
        counter->changes_by_minute[play->runs[i].first]++;
        counter->changes_by_minute[play->runs[i].last + 1]--;
    }
    ps_counter_add(counter, counter->pairs, count);
    if (all->observer)
        all->observer->visit(all->observer->context, play, counter->pairs, count);
}

static void absorb(ps_counter *sum, ps_counter *part) {
    for (size_t i = 0; i < part->entry_count; i++)
        ps_tally_add(&entry_of(sum, part->entries[i].game.id)->game.tally, &part->entries[i].game.tally);
    for (size_t i = 0; i <= PS_EPOCH_MINUTES; i++)
        sum->changes_by_minute[i] += part->changes_by_minute[i];
    sum->players += part->players;
    free_counter(part);
}

void ps_tally_epoch(ps_blocks *blocks, uint64_t seed, const ps_rule *rule, const ps_vault *vault,
                    const ps_pair_observer *observer, ps_tally *tally) {
    size_t threads = (size_t)omp_get_max_threads();
    PS_ASSERT(threads > 0);
    team all = {ps_alloc(threads, sizeof(ps_counter *)), observer};
    for (size_t i = 0; i < threads; i++)
        all.counters[i] = ps_counter_create(rule, vault);
    ps_merge_visit(blocks, seed, count_play, &all);
    for (size_t i = 1; i < threads; i++)
        absorb(all.counters[0], all.counters[i]);
    ps_counter_finish(all.counters[0], tally);
    free(all.counters);
}
