#include "engine/minutes/block.h"

#include <endian.h>
#include <string.h>

#include "base/branches.h"
#include "base/calendar.h"
#include "base/codec.h"

enum { MINUTE_MASK = (1 << PS_MINUTE_BITS) - 1, MORE_BYTES = 0x80 /* In a varint. */ };

/* Whether a run starts a player or a game cannot be foreseen. So both are always read, and masks decide
 * whether they count. */
typedef struct {
    const uint8_t *at;
    const uint8_t *end;
    uint64_t ahead;      /* Its low byte is the one at `at`. */
    uint64_t new_player; /* All ones or 0, for the next run. */
    uint64_t new_game;   /* Likewise. */
    uint64_t tag;
    uint64_t game;
    uint64_t lowest_first;
} reader;

static inline size_t bytes_left(const reader *own) {
    return (size_t)(own->end - own->at);
}

/* With zeros past the end. */
static inline uint64_t peek(const reader *own) {
    uint64_t word = 0;
    if (PS_LIKELY(bytes_left(own) >= sizeof word)) {
        memcpy(&word, own->at, sizeof word);
        return le64toh(word);
    }
    for (size_t i = 0; i < bytes_left(own); i++)
        word |= (uint64_t)own->at[i] << 8 * i;
    return word;
}

/* `player` means nothing unless the run starts one. */
static inline bool read_player(reader *own, ps_player *player) {
    size_t tag_bytes = 1;
    own->tag ^= (own->tag ^ (uint8_t)own->ahead) & own->new_player;
    if (!PS_LIKELY(!(own->tag & own->new_player & MORE_BYTES))) {
        const uint8_t *key = ps_varint_get(own->at, own->end, &own->tag);
        if (!key || own->tag >= PS_TAG_LIMIT)
            return false;
        tag_bytes = (size_t)(key - own->at);
    }
    const size_t size = (tag_bytes + ps_tag_bytes((uint32_t)own->tag)) & own->new_player;
    if (size >= bytes_left(own))
        return false;
    *player = (ps_player){(uint32_t)own->tag, own->at + tag_bytes};
    own->at += size;
    return true;
}

/* Leaves the run, and the byte after it, in `ahead`. */
static inline bool read_game(reader *own) {
    const uint64_t word = peek(own), more = word >> 7 & 1;
    uint64_t step = (word & 0x7F) | (word >> 1 & 0x7F << 7 & -more);
    size_t size = (1 + more) & own->new_game;
    own->ahead = word >> 8 * size;
    if (!PS_LIKELY(!(word & word >> 8 & own->new_game & MORE_BYTES))) {
        own->at = ps_varint_get(own->at, own->end, &step);
        if (!own->at || step > UINT32_MAX)
            return false;
        own->ahead = peek(own);
        size = 0;
    }
    own->game = (own->game & ~own->new_player) + (step & own->new_game);
    if (!(step | own->new_player | ~own->new_game) || own->game > UINT32_MAX ||
        size + PS_RUN_BYTES > bytes_left(own))
        return false;
    own->at += size;
    return true;
}

static inline bool read_run(reader *own, ps_run *run) {
    const uint64_t first = own->ahead & MINUTE_MASK, last = own->ahead >> PS_MINUTE_BITS & MINUTE_MASK;
    const uint64_t next = own->ahead >> 2 * PS_MINUTE_BITS & 3;
    if (first < (own->lowest_first & ~own->new_game) || last < first || last >= PS_EPOCH_MINUTES ||
        next > PS_NEXT_GAME)
        return false;
    *run = (ps_run){(uint32_t)own->game, (uint16_t)first, (uint16_t)last};
    own->at += PS_RUN_BYTES;
    own->ahead >>= 8 * PS_RUN_BYTES;
    own->lowest_first = last + 2;
    own->new_player = ps_unforeseeable(-(uint64_t)(next == PS_NEXT_PLAYER));
    own->new_game = ps_unforeseeable(-(uint64_t)(next != PS_NEXT_RUN));
    return true;
}

bool ps_block_read(ps_slice *rest, ps_plays *plays) {
    const uint8_t *start = (const uint8_t *)rest->data;
    reader own = {start, start + rest->size, *start, .new_player = UINT64_MAX, .new_game = UINT64_MAX};
    ps_player *players = plays->players;
    size_t *starts = plays->starts, count = 0, runs = 0;
    /* Once there are enough, the last player's other runs come one at a time. */
    for (size_t end = plays->enough_runs; (runs == 0 || !own.new_player) && own.at < own.end; end++) {
        plays->runs.count = runs;
        ps_run *run = ps_runs_reserve(&plays->runs, end - runs);
        for (; runs < end && own.at < own.end; runs++) {
            if (!read_player(&own, &players[count]))
                return false;
            starts[count] = runs;
            count += own.new_player & 1;
            if (!read_game(&own) || !read_run(&own, run++))
                return false;
        }
    }
    plays->count = count;
    starts[count] = plays->runs.count = runs;
    *rest = (ps_slice){(const char *)own.at, bytes_left(&own)};
    return own.new_player;
}

bool ps_block_valid(ps_block block, uint64_t seed) {
    ps_plays plays = ps_plays_create(block.partition, PS_PLAY_BATCH);
    ps_player before = {0};
    uint64_t hash_before = 0;
    bool valid = block.bytes.size > 0 && block.bytes.size <= PS_BLOCK_MAX_BYTES;
    while (valid && block.bytes.size > 0) {
        valid = ps_block_read(&block.bytes, &plays);
        for (size_t i = 0; valid && i < plays.count; i++) {
            const uint64_t hash = ps_player_hash(plays.players[i], seed);
            valid = ps_partition_of(hash) == block.partition &&
                    (!before.bytes || hash_before < hash ||
                     (hash_before == hash && ps_player_compare(before, plays.players[i]) < 0));
            before = plays.players[i];
            hash_before = hash;
        }
    }
    ps_plays_free(&plays);
    return valid;
}
