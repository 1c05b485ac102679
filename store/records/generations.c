#include "store/records/generations.h"

#include <stdlib.h>
#include <string.h>

#include "aggregate/merge.h"
#include "base/memory.h"
#include "store/lmdb/guard.h"
#include "store/records/plans.h"

/* The upper bound keeps a small ingest quick. Generations below the lower one always join in. */
enum { MERGE_MOST_BYTES = 64 << 20, MERGE_ALWAYS_BYTES = 64 << 10 };

typedef struct {
    uint32_t partition;
    uint32_t size_bytes;
    uint64_t checksum;
} listed_block;

typedef struct {
    listed_block *blocks;
    size_t count;
} generation;

static void generation_codec(ps_codec *codec, void *record) {
    generation *listing = record;
    PS_CODEC_ARRAY(codec, listing->blocks, listing->count);
    for (size_t i = 0; i < listing->count; i++) {
        listing->blocks[i].partition = ps_codec_choice(codec, listing->blocks[i].partition, PS_PARTITIONS);
        ps_codec_u32(codec, &listing->blocks[i].size_bytes);
        ps_codec_u64(codec, &listing->blocks[i].checksum);
    }
}

static ps_key block_key(ps_key generation_key, const generation *listing, size_t sequence) {
    return (ps_key){PS_RECORD_BLOCK, generation_key.minor,
                    (uint64_t)listing->blocks[sequence].partition << 32 | sequence};
}

static ps_key sources_key(ps_key generation_key) {
    return (ps_key){PS_RECORD_SOURCES, generation_key.major, generation_key.minor};
}

static bool seek_in_epoch(const ps_store *store, uint32_t epoch, ps_key *key) {
    return ps_store_seek(store, key) && key->major == epoch;
}

/* The number of a block that fails its checksum, or `listing->count`. */
static size_t find_damage(const generation *listing, const ps_block *blocks) {
    size_t damaged = listing->count;
#pragma omp parallel for reduction(min : damaged) if (listing->count >= PS_PARTITIONS)
    for (size_t i = 0; i < listing->count; i++)
        if (blocks[i].bytes.size != listing->blocks[i].size_bytes ||
            ps_store_checksum(blocks[i].bytes) != listing->blocks[i].checksum)
            damaged = PS_MIN(damaged, i);
    return damaged;
}

static ps_status add_blocks(ps_store *store, ps_key key, ps_blocks *blocks, ps_error *error) {
    generation listing = {0};
    size_t first = blocks->count;
    ps_status status = ps_store_read(store, key, generation_codec, &listing, error);
    ps_guard_enter(ps_store_path(store));
    for (size_t i = 0; status == PS_OK && i < listing.count; i++) {
        ps_block block = {(uint32_t)key.major, listing.blocks[i].partition, {0}};
        status = ps_store_read_block(store, block_key(key, &listing, i), &block.bytes, error);
        ps_blocks_add(blocks, block);
    }
    size_t damaged =
        status == PS_OK && listing.count ? find_damage(&listing, blocks->items + first) : listing.count;
    ps_guard_leave();
    if (damaged < listing.count)
        status = ps_store_damaged(store, "fails its checksum", block_key(key, &listing, damaged), error);
    free(listing.blocks);
    return status;
}

ps_status ps_store_blocks(ps_store *store, uint32_t epoch, uint64_t limit, ps_blocks *blocks,
                          ps_error *error) {
    for (ps_key key = {PS_RECORD_GENERATION, epoch, 0};
         seek_in_epoch(store, epoch, &key) && key.minor < limit; key.minor++)
        PS_TRY(add_blocks(store, key, blocks, error));
    return PS_OK;
}

static ps_status add_sources(ps_store *store, ps_key key, bool late, ps_sources *sources, ps_error *error) {
    ps_sources stored = {0};
    ps_status status = ps_store_read(store, key, ps_sources_codec, &stored, error);
    for (size_t i = 0; status == PS_OK && i < stored.count; i++)
        ps_sources_add(sources, &stored.items[i])->late = late && !stored.items[i].repeat;
    ps_sources_free(&stored);
    return status;
}

static ps_status first_unpinned(ps_store *store, uint32_t epoch, uint64_t *number, ps_error *error) {
    ps_epoch_record epoch_record = {0};
    ps_status status = ps_store_epoch_record(store, epoch, &epoch_record, error);
    *number = epoch_record.pinned_below;
    ps_epoch_record_free(&epoch_record);
    return status;
}

ps_status ps_store_sources(ps_store *store, uint32_t epoch, ps_sources *sources, ps_error *error) {
    uint64_t unpinned;
    PS_TRY(first_unpinned(store, epoch, &unpinned, error));
    for (ps_key key = {PS_RECORD_SOURCES, epoch, 0}; seek_in_epoch(store, epoch, &key); key.minor++)
        PS_TRY(add_sources(store, key, ps_store_has_plan(store, epoch) && key.minor >= unpinned, sources,
                           error));
    return PS_OK;
}

ps_status ps_store_presence(ps_store *store, uint32_t epoch, ps_presence *presence, ps_error *error) {
    *presence = (ps_presence){0};
    if (ps_store_is_pruned(store, epoch))
        return ps_store_read(store, (ps_key){PS_RECORD_PRESENCE, epoch, 0}, ps_presence_codec, presence,
                             error);
    ps_blocks blocks = {0};
    const ps_status status = ps_store_blocks(store, epoch, PS_ALL_GENERATIONS, &blocks, error);
    if (status == PS_OK)
        ps_find_presence(&blocks, ps_store_seed(store), presence);
    ps_blocks_free(&blocks);
    return status;
}

bool ps_store_has_play(const ps_store *store, uint32_t epoch) {
    return seek_in_epoch(store, epoch, &(ps_key){PS_RECORD_GENERATION, epoch, 0});
}

bool ps_store_is_pruned(const ps_store *store, uint32_t epoch) {
    ps_key first = {PS_RECORD_SOURCES, epoch, 0};
    return seek_in_epoch(store, epoch, &first) &&
           !ps_store_has(store, (ps_key){PS_RECORD_GENERATION, epoch, first.minor});
}

static ps_status drop_generation(ps_store *store, ps_key key, ps_error *error) {
    generation listing = {0};
    ps_status status = ps_store_read(store, key, generation_codec, &listing, error);
    for (size_t i = 0; status == PS_OK && i < listing.count; i++)
        ps_store_delete(store, block_key(key, &listing, i));
    ps_store_delete(store, key);
    free(listing.blocks);
    return status;
}

ps_status ps_store_drop_play(ps_store *store, uint32_t epoch, bool keep_sources, ps_error *error) {
    const ps_key presence_key = {PS_RECORD_PRESENCE, epoch, 0};
    if (keep_sources) {
        ps_presence presence;
        PS_TRY(ps_store_presence(store, epoch, &presence, error));
        ps_store_write(store, presence_key, ps_presence_codec, &presence);
    } else {
        ps_store_delete(store, presence_key);
        ps_store_delete(store, (ps_key){PS_RECORD_SEEN, epoch, 0});
    }
    ps_store_delete(store, (ps_key){PS_RECORD_STANDINGS, epoch, 0});
    for (ps_key key = {PS_RECORD_GENERATION, epoch, 0}; seek_in_epoch(store, epoch, &key);)
        PS_TRY(drop_generation(store, key, error));
    for (ps_key key = {PS_RECORD_SOURCES, epoch, 0}; !keep_sources && seek_in_epoch(store, epoch, &key);)
        ps_store_delete(store, key);
    return PS_OK;
}

/* The generation that is being put together. */
typedef struct {
    uint32_t epoch;
    ps_blocks blocks;
    ps_sources sources;
} draft;

static size_t size_of(const ps_blocks *blocks) {
    size_t bytes = 0;
    for (size_t i = 0; i < blocks->count; i++)
        bytes += blocks->items[i].bytes.size;
    return bytes;
}

/* Finds the newest generation from `lowest` on, if it is small enough to join `bytes`. Merging only
 * neighbours of like size keeps the number of generations, and the work for each byte, logarithmic. */
static ps_status find_mergeable(ps_store *store, uint32_t epoch, uint64_t lowest, size_t bytes,
                                ps_key *newest, bool *found, ps_error *error) {
    *found = false;
    for (ps_key key = {PS_RECORD_GENERATION, epoch, lowest}; seek_in_epoch(store, epoch, &key); key.minor++) {
        *newest = key;
        *found = true;
    }
    if (!*found)
        return PS_OK;
    generation listing = {0};
    ps_status status = ps_store_read(store, *newest, generation_codec, &listing, error);
    size_t stored_bytes = 0;
    for (size_t i = 0; i < listing.count; i++)
        stored_bytes += listing.blocks[i].size_bytes;
    *found = stored_bytes <= 2 * bytes + MERGE_ALWAYS_BYTES && stored_bytes + bytes <= MERGE_MOST_BYTES;
    free(listing.blocks);
    return status;
}

static ps_status absorb_neighbours(ps_store *store, draft *fresh, ps_blocks *keeper, ps_error *error) {
    uint64_t unpinned;
    size_t own_blocks = fresh->blocks.count;
    PS_TRY(first_unpinned(store, fresh->epoch, &unpinned, error));
    for (;;) {
        ps_key key;
        bool found;
        PS_TRY(find_mergeable(store, fresh->epoch, unpinned, size_of(&fresh->blocks), &key, &found, error));
        if (!found)
            break;
        PS_TRY(add_blocks(store, key, &fresh->blocks, error));
        PS_TRY(add_sources(store, sources_key(key), false, &fresh->sources, error));
        PS_TRY(drop_generation(store, key, error));
        ps_store_delete(store, sources_key(key));
    }
    if (fresh->blocks.count > own_blocks) {
        size_t first = keeper->count;
        ps_merge_blocks(&fresh->blocks, ps_store_seed(store), keeper);
        fresh->blocks.count = 0;
        for (size_t i = first; i < keeper->count; i++)
            ps_blocks_add(&fresh->blocks, keeper->items[i]);
    }
    return PS_OK;
}

static void write_draft(ps_store *store, draft *fresh) {
    ps_key key = {PS_RECORD_GENERATION, fresh->epoch, ps_store_take_generation(store)};
    generation listing = {ps_alloc(fresh->blocks.count, sizeof(listed_block)), fresh->blocks.count};
    ps_blocks_sort(&fresh->blocks);
    const ps_block *blocks = fresh->blocks.items;
#pragma omp parallel for if (listing.count >= PS_PARTITIONS)
    for (size_t i = 0; i < listing.count; i++)
        listing.blocks[i] = (listed_block){blocks[i].partition, (uint32_t)blocks[i].bytes.size,
                                           ps_store_checksum(blocks[i].bytes)};
    for (size_t i = 0; i < listing.count; i++)
        ps_store_write_block(store, block_key(key, &listing, i), blocks[i].bytes);
    ps_sources_sort(&fresh->sources);
    ps_store_write(store, key, generation_codec, &listing);
    ps_store_write(store, sources_key(key), ps_sources_codec, &fresh->sources);
    free(listing.blocks);
}

/* A file that has only grown into the next day, or was saved anew, brings no late play. */
static ps_status adds_minutes(ps_store *store, const draft *fresh, bool *any, ps_error *error) {
    ps_blocks blocks = {0};
    ps_presence before, after;
    const ps_status status = ps_store_blocks(store, fresh->epoch, PS_ALL_GENERATIONS, &blocks, error);
    if (status == PS_OK) {
        ps_find_presence(&blocks, ps_store_seed(store), &before);
        ps_blocks_add_epoch(&blocks, &fresh->blocks, fresh->epoch);
        ps_find_presence(&blocks, ps_store_seed(store), &after);
        *any = after.minutes > before.minutes;
    }
    ps_blocks_free(&blocks);
    return status;
}

/* Without the minutes, the rows in each hour have to tell. */
static bool adds_rows(const ps_sources *all, size_t known) {
    bool any = false;
    for (size_t i = known; i < all->count && !any; i++) {
        any = true;
        for (size_t j = 0; j < known && any; j++)
            any = memcmp(all->items[i].rows_by_hour, all->items[j].rows_by_hour,
                         sizeof all->items->rows_by_hour) != 0;
    }
    return any;
}

static ps_status publish_epoch(ps_store *store, ps_staged *staged, uint32_t epoch, ps_late_epochs *late,
                               ps_error *error) {
    draft fresh = {.epoch = epoch};
    ps_sources all = {0};
    ps_status status;
    PS_CHECK(ps_store_sources(store, epoch, &all, error));
    const size_t known = all.count;
    const bool any_new = ps_sources_unite(&all, &staged->sources, epoch),
               pruned = ps_store_is_pruned(store, epoch);
    bool is_late = any_new && pruned && adds_rows(&all, known);
    if (any_new && !pruned)
        ps_blocks_add_epoch(&fresh.blocks, &staged->blocks, epoch);
    if (fresh.blocks.count && ps_store_has_plan(store, epoch))
        PS_CHECK(adds_minutes(store, &fresh, &is_late, error));
    if (is_late)
        *PS_APPEND(late->epochs, late->count) = epoch;
    for (size_t i = known; i < all.count; i++)
        ps_sources_add(&fresh.sources, &all.items[i]);
    if (fresh.sources.count > 0 && pruned) {
        ps_store_write(store, (ps_key){PS_RECORD_SOURCES, epoch, ps_store_take_generation(store)},
                       ps_sources_codec, &fresh.sources);
    } else if (fresh.sources.count > 0) {
        PS_CHECK(absorb_neighbours(store, &fresh, &staged->merged, error));
        write_draft(store, &fresh);
    }
done:
    ps_blocks_free(&fresh.blocks);
    ps_sources_free(&fresh.sources);
    ps_sources_free(&all);
    return status;
}

ps_status ps_store_publish(ps_store *store, ps_staged *staged, ps_late_epochs *late, ps_error *error) {
    PS_ASSERT(staged->blocks.count == 0 || staged->seed == ps_store_seed(store));
    const ps_source *sources = staged->sources.items;
    for (size_t i = 0; i < staged->sources.count; i++)
        if (i == 0 || sources[i].epoch != sources[i - 1].epoch)
            PS_TRY(publish_epoch(store, staged, sources[i].epoch, late, error));
    return PS_OK;
}
