#include "output/bundle/audit_order.h"

#include <stdlib.h>

#include "base/memory.h"

enum { PAIR_BITS = 32 + PS_GAME_SHIFT, DIGIT_BITS = 11, FLUSH_BYTES = 256 << 10 };

typedef struct {
    uint64_t key; /* The first pair, and what fits of the second's game. */
    const uint64_t *words;
} player;

int ps_audit_compare(const uint64_t *left, const uint64_t *right) {
    for (; *left && *left == *right; left++)
        right++;
    return PS_ORDER(*left, *right);
}

static size_t words_of(const uint64_t *words) {
    size_t count = 1;
    while (words[count++])
        continue;
    return count;
}

static player *list_players(const uint64_t *words, size_t count) {
    const uint64_t spare_most = (UINT64_C(1) << (64 - PAIR_BITS)) - 1;
    player *players = ps_resize(NULL, count, sizeof *players);
    for (size_t i = 0; i < count; i++, words += words_of(words)) {
        uint64_t second = words[1] ? PS_MIN((words[1] >> PS_GAME_SHIFT) + 1, spare_most) : 0;
        players[i] = (player){words[0] << (64 - PAIR_BITS) | second, words};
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
    return ps_audit_compare(((const player *)left)->words, ((const player *)right)->words);
}

void ps_audit_sort(const uint64_t *words, size_t count, ps_spill *sorted) {
    player *players = sort_by_key(list_players(words, count), count);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && players[end].key == players[start].key)
            end++;
        bool more_pairs = players[start].key << PAIR_BITS;
        ps_sort(players + start, more_pairs ? end - start : 0, sizeof *players, by_words);
    }
    ps_buffer part = {0};
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(players[PS_MIN(i + 16, count - 1)].words);
        ps_buffer_add(&part, players[i].words, words_of(players[i].words) * sizeof *words);
        if (part.size >= FLUSH_BYTES || i + 1 == count)
            ps_spill_drain(sorted, &part);
    }
    ps_spill_finish(sorted);
    ps_buffer_free(&part);
    free(players);
}
