#include "ingest/text/player_memo.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "base/memory.h"
#include "ingest/rows/cell.h"

/* The players who are online at once fit, and seldom share a place. */
enum { PLACES = 1 << 18, MOST_BYTES = 4 << 20, LONGEST_CELL_BYTES = 512 };

/* An entry is this, the cell's bytes, and then the player's key unless the cell holds it. */
typedef struct {
    uint16_t cell_bytes;
    uint16_t key_at;
    uint16_t tag;
} head;

static const char *entry_at(const ps_player_memo *memo, uint64_t place) {
    return place > memo->forgotten_bytes ? memo->entries.data + (place - 1 - memo->forgotten_bytes) : NULL;
}

/* False unless the entry is the cell's. */
static inline bool recall(const char *entry, ps_batch *batch, ps_unusual_player cell) {
    head known;
    if (!entry)
        return false;
    memcpy(&known, entry, sizeof known);
    if (!ps_slice_equal((ps_slice){entry + sizeof known, known.cell_bytes}, cell.raw))
        return false;
    const bool in_cell = known.key_at < known.cell_bytes;
    const char *key = (in_cell ? cell.raw.data : entry + sizeof known) + known.key_at;
    ps_batch_set_player(batch, cell.row, (ps_player){known.tag, (const uint8_t *)key}, in_cell);
    return true;
}

/* Returns the entry's place. */
static uint64_t remember(ps_player_memo *memo, const ps_job *job, ps_slice raw, ps_player player) {
    if (memo->entries.size > PS_MIN(MOST_BYTES, job->budget_bytes / 32 / job->threads))
        ps_player_memo_clear(memo);
    const uint64_t place = memo->forgotten_bytes + memo->entries.size + 1;
    const size_t key_bytes = ps_tag_bytes(player.tag);
    const char *in_cell = memmem(raw.data, raw.size, player.bytes, key_bytes);
    const head known = {(uint16_t)raw.size, (uint16_t)(in_cell ? (size_t)(in_cell - raw.data) : raw.size),
                        (uint16_t)player.tag};
    ps_buffer_add(&memo->entries, &known, sizeof known);
    ps_buffer_add_slice(&memo->entries, raw);
    ps_buffer_add(&memo->entries, player.bytes, in_cell ? 0 : key_bytes);
    return place;
}

/* Each step is taken for all the cells, so that their waits for memory overlap. */
void ps_recall_players(ps_player_memo *memo, ps_consumer *consumer, ps_batch *batch,
                       const ps_unusual_player *cells, size_t count) {
    uint64_t *places[PS_BATCH_ROWS];
    if (!memo->places && count > 0)
        memo->places = ps_alloc(PLACES, sizeof *memo->places);
    for (size_t i = 0; i < count; i++) {
        places[i] = &memo->places[XXH3_64bits(cells[i].raw.data, cells[i].raw.size) % PLACES];
        __builtin_prefetch(places[i]);
    }
    for (size_t i = 0; i < count; i++) {
        const char *entry = entry_at(memo, *places[i]);
        if (!entry)
            continue;
        __builtin_prefetch(entry);
        __builtin_prefetch(entry + 63);
    }
    for (size_t i = 0; i < count; i++) {
        const ps_unusual_player cell = cells[i];
        if (recall(entry_at(memo, *places[i]), batch, cell) ||
            !ps_cell_own_player(consumer, batch, cell.row) || cell.raw.size > LONGEST_CELL_BYTES)
            continue;
        *places[i] = remember(memo, consumer->job, cell.raw, ps_mark_player(&batch->marks[cell.row]));
        /* So that a long key is taken from the cell where it can be, which a dictionary's entry needs. */
        recall(entry_at(memo, *places[i]), batch, cell);
    }
}

void ps_player_memo_clear(ps_player_memo *memo) {
    memo->forgotten_bytes += memo->entries.size;
    ps_buffer_clear(&memo->entries);
}

void ps_player_memo_free(ps_player_memo *memo) {
    ps_buffer_free(&memo->entries);
    free(memo->places);
}
