#include "store/records/history.h"

#include <sys/mman.h>
#include <unistd.h>

#include "aggregate/roster.h"
#include "store/records/generations.h"

typedef struct {
    uint64_t *hashes;
    size_t count;
} seen_players;

/* They rise, so their differences are stored. */
static void seen_codec(ps_codec *codec, void *record) {
    seen_players *seen = record;
    PS_CODEC_ARRAY(codec, seen->hashes, seen->count);
    for (uint64_t i = 0, last = 0; i < seen->count; last = seen->hashes[i++]) {
        uint64_t step = seen->hashes[i] - last;
        ps_codec_u64(codec, &step);
        seen->hashes[i] = last + step;
    }
}

/* Stored blocks are read where the file is mapped, and four weeks of them would all count as this process's
 * memory. */
static void let_go(const ps_block *stored, size_t count) {
    const size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    for (size_t i = 0; i < count; i++) {
        const size_t lead = (uintptr_t)stored[i].bytes.data % page_bytes;
        madvise((void *)(stored[i].bytes.data - lead), lead + stored[i].bytes.size, MADV_DONTNEED);
    }
}

static ps_status meet_epoch(ps_store *store, uint32_t epoch, const ps_staged *staged, ps_roster *roster,
                            uint32_t *lost, ps_error *error) {
    const ps_key key = {PS_RECORD_SEEN, epoch, 0};
    seen_players seen = {0};
    ps_blocks blocks = {0};
    ps_status status;
    if (ps_store_is_pruned(store, epoch)) {
        *lost += !ps_store_has(store, key);
        PS_CHECK(ps_store_read(store, key, seen_codec, &seen, error));
        if (seen.count > 0)
            ps_roster_meet_hashes(roster, seen.hashes, seen.count);
        goto done;
    }
    PS_CHECK(ps_store_blocks(store, epoch, PS_ALL_GENERATIONS, &blocks, error));
    const size_t stored_count = blocks.count;
    ps_block *stored = ps_duplicate(blocks.items, stored_count, sizeof *stored);
    if (staged)
        ps_blocks_add_epoch(&blocks, &staged->blocks, epoch);
    if (blocks.count > 0)
        ps_roster_meet_blocks(roster, &blocks);
    let_go(stored, stored_count);
    free(stored);
done:
    ps_blocks_free(&blocks);
    free(seen.hashes);
    return status;
}

ps_status ps_store_standings(ps_store *store, uint32_t epoch, ps_blocks *blocks, bool pinned,
                             const ps_staged *staged, const ps_rule *rule, ps_standings *standings,
                             ps_error *error) {
    if (pinned) {
        PS_TRY(ps_store_read(store, (ps_key){PS_RECORD_STANDINGS, epoch, 0}, ps_standings_codec, standings,
                             error));
        if (standings->by_partition && standings->proven_days == rule->proven_days &&
            ps_hash_equal(standings->list_digest, rule->proven_players.digest))
            return PS_OK;
        ps_standings_free(standings);
    }
    ps_roster *roster = ps_roster_create(blocks, ps_store_seed(store));
    ps_status status = PS_OK;
    uint32_t lost = 0;
    for (uint32_t earlier = epoch - PS_MIN(epoch, PS_HISTORY_EPOCHS); earlier < epoch && status == PS_OK;
         earlier++)
        status = meet_epoch(store, earlier, staged, roster, &lost, error);
    ps_roster_judge(roster, rule, standings);
    standings->lost_epochs = lost;
    ps_roster_free(roster);
    return status;
}

void ps_store_pin_standings(ps_store *store, uint32_t epoch, const ps_standings *standings) {
    const ps_key key = {PS_RECORD_STANDINGS, epoch, 0};
    if (standings && standings->by_partition)
        ps_store_write(store, key, ps_standings_codec, standings);
    else
        ps_store_delete(store, key);
}

static bool is_needed(const ps_store *store, const ps_vault *vault, uint32_t epoch) {
    for (uint32_t later = epoch + 1; later <= epoch + PS_HISTORY_EPOCHS; later++)
        if (!ps_vault_is_settled(vault, later) &&
            (vault->settled_count == 0 || later > vault->settled_epochs[vault->settled_count - 1] ||
             ps_store_has_play(store, later)))
            return true;
    return false;
}

ps_status ps_store_keep_seen(ps_store *store, const ps_vault *vault, uint32_t epoch, ps_error *error) {
    ps_blocks blocks = {0};
    if (!is_needed(store, vault, epoch))
        return PS_OK;
    const ps_status status = ps_store_blocks(store, epoch, PS_ALL_GENERATIONS, &blocks, error);
    if (status == PS_OK) {
        ps_roster *roster = ps_roster_create(&blocks, ps_store_seed(store));
        seen_players seen;
        seen.hashes = ps_roster_hashes(roster, &seen.count);
        ps_store_write(store, (ps_key){PS_RECORD_SEEN, epoch, 0}, seen_codec, &seen);
        free(seen.hashes);
        ps_roster_free(roster);
    }
    ps_blocks_free(&blocks);
    return status;
}

void ps_store_tidy_seen(ps_store *store, const ps_vault *vault) {
    for (ps_key key = {.kind = PS_RECORD_SEEN}; ps_store_seek(store, &key); key.major++)
        if (!is_needed(store, vault, (uint32_t)key.major))
            ps_store_delete(store, key);
}
