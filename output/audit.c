#include "output/audit.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "engine/base/memory.h"

enum {
    OUTCOME_BITS = 3,
    MINUTE_BITS = 11,
    PAIR_BITS = 32 + MINUTE_BITS + OUTCOME_BITS,
    DIGIT_BITS = 11,
    ROW_MOST_BYTES = 64
};

/* A pair is one word that sorts by game, minutes and outcome, and is never 0. A player is their words, then a
 * 0. */
typedef struct {
    _Alignas(64) uint64_t *words;
    size_t word_count;
    size_t player_count;
} shard;

struct ps_audit {
    shard *shards; /* One for each thread. */
    size_t shard_count;
};

typedef struct {
    uint64_t key; /* The first pair, and what fits of the second's game. */
    const uint64_t *words;
} player;

ps_audit *ps_audit_create(void) {
    ps_audit *audit = ps_alloc(1, sizeof *audit);
    audit->shard_count = (size_t)omp_get_max_threads();
    audit->shards = ps_alloc_lines(audit->shard_count, sizeof(shard));
    return audit;
}

void ps_audit_free(ps_audit *audit) {
    if (!audit)
        return;
    for (size_t i = 0; i < audit->shard_count; i++)
        free(audit->shards[i].words);
    free(audit->shards);
    free(audit);
}

static void observe(void *audit, const ps_play *play, const ps_pair *pairs, size_t count) {
    (void)play;
    shard *own = &((ps_audit *)audit)->shards[omp_get_thread_num()];
    for (size_t i = 0; i < count; i++)
        *PS_APPEND(own->words, own->word_count) =
            ((uint64_t)pairs[i].game << MINUTE_BITS | pairs[i].minutes) << OUTCOME_BITS | pairs[i].outcome;
    *PS_APPEND(own->words, own->word_count) = 0;
    own->player_count++;
}

ps_pair_observer ps_audit_observer(ps_audit *audit) {
    return (ps_pair_observer){observe, audit};
}

static player *list_players(const ps_audit *audit, size_t *count) {
    const uint64_t spare_most = (UINT64_C(1) << (64 - PAIR_BITS)) - 1;
    *count = 0;
    for (size_t i = 0; i < audit->shard_count; i++)
        *count += audit->shards[i].player_count;
    player *players = ps_resize(NULL, *count, sizeof *players), *next = players;
    for (size_t i = 0; i < audit->shard_count; i++) {
        const uint64_t *words = audit->shards[i].words;
        for (size_t left = audit->shards[i].player_count; left > 0; left--) {
            uint64_t second =
                words[1] ? PS_MIN((words[1] >> (MINUTE_BITS + OUTCOME_BITS)) + 1, spare_most) : 0;
            *next++ = (player){words[0] << (64 - PAIR_BITS) | second, words};
            while (*words++)
                continue;
        }
    }
    return players;
}

static player *sort_by_key(player *players, size_t count) {
    player *spare = ps_resize(NULL, count, sizeof *spare);
    uint64_t used_bits = 0;
    for (size_t i = 0; i < count; i++)
        used_bits |= players[i].key;
    for (unsigned shift = 0; shift < 64 && used_bits >> shift; shift += DIGIT_BITS) {
        shift += (unsigned)__builtin_ctzll(used_bits >> shift);
        size_t starts[(1 << DIGIT_BITS) + 1] = {0};
        for (size_t i = 0; i < count; i++)
            starts[(players[i].key >> shift) % (1 << DIGIT_BITS) + 1]++;
        for (size_t digit = 0; digit < 1 << DIGIT_BITS; digit++)
            starts[digit + 1] += starts[digit];
        for (size_t i = 0; i < count; i++)
            spare[starts[(players[i].key >> shift) % (1 << DIGIT_BITS)]++] = players[i];
        player *sorted = spare;
        spare = players;
        players = sorted;
    }
    free(spare);
    return players;
}

static int by_words(const void *left, const void *right) {
    const uint64_t *a = ((const player *)left)->words, *b = ((const player *)right)->words;
    for (; *a && *a == *b; a++)
        b++;
    return PS_ORDER(*a, *b);
}

static char *put_number(char *at, uint64_t number) {
    size_t size = 1;
    for (uint64_t rest = number; rest >= 10; rest /= 10)
        size++;
    for (size_t i = size; i-- > 0; number /= 10)
        at[i] = (char)('0' + number % 10);
    at[size] = ',';
    return at + size + 1;
}

static void write_players(const player *players, size_t first, size_t end, ps_buffer *out) {
    for (size_t i = first; i < end; i++) {
        __builtin_prefetch(players[PS_MIN(i + 16, end - 1)].words);
        for (const uint64_t *word = players[i].words; *word; word++) {
            char *start = ps_buffer_room(out, ROW_MOST_BYTES);
            char *at = put_number(put_number(start, i + 1), *word >> (MINUTE_BITS + OUTCOME_BITS));
            at = put_number(at, (*word >> OUTCOME_BITS) % (1 << MINUTE_BITS));
            if (*word % (1 << OUTCOME_BITS) != PS_COUNTED)
                at = stpcpy(at, ps_outcome_name((ps_outcome)(*word % (1 << OUTCOME_BITS))));
            *at++ = '\n';
            ps_buffer_grew(out, (size_t)(at - start));
        }
    }
}

/* The first player at or after `at` whose key differs from the one before. */
static size_t group_start(const player *players, size_t count, size_t at) {
    while (at > 0 && at < count && players[at].key == players[at - 1].key)
        at++;
    return at;
}

void ps_audit_write(const ps_audit *audit, ps_buffer *out) {
    enum { PARTS = 16 };
    size_t count, starts[PARTS + 1];
    player *players = list_players(audit, &count);
    players = sort_by_key(players, count);
    for (size_t part = 0; part <= PARTS; part++)
        starts[part] = group_start(players, count, count * part / PARTS);
    ps_buffer_add_text(out, PS_AUDIT_HEADER);
#pragma omp parallel for ordered schedule(static, 1)
    for (size_t part = 0; part < PARTS; part++) {
        for (size_t start = starts[part], end; start < starts[part + 1]; start = end) {
            end = group_start(players, starts[part + 1], start + 1);
            bool more_pairs = players[start].key << PAIR_BITS;
            ps_sort(players + start, more_pairs ? end - start : 0, sizeof *players, by_words);
        }
        ps_buffer text = {0};
        write_players(players, starts[part], starts[part + 1], &text);
#pragma omp ordered
        ps_buffer_add_slice(out, ps_buffer_slice(&text));
        ps_buffer_free(&text);
    }
    free(players);
}
