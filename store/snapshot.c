#include "store/snapshot.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "aggregate/merge.h"
#include "base/files.h"
#include "base/memory.h"
#include "engine/minutes/mark.h"
#include "store/records/generations.h"

static const char magic[] = "playshare snapshot\n";

/* A file is written a block at a time, since it may be larger than the memory. */
typedef struct {
    ps_spill bytes;
    XXH3_state_t *hash;
} draft;

typedef struct {
    uint32_t format;
    int64_t genesis;
    ps_staged *play;
    draft *written; /* NULL when reading. */
} contents;

static void add_to_draft(draft *file, ps_buffer *part) {
    XXH3_128bits_update(file->hash, part->data, part->size);
    ps_spill_drain(&file->bytes, part);
}

static void contents_codec(ps_codec *codec, void *record) {
    contents *file = record;
    ps_blocks *blocks = &file->play->blocks;
    ps_codec_u32(codec, &file->format);
    if (file->format != PS_SNAPSHOT_FORMAT)
        return;
    ps_codec_i64(codec, &file->genesis);
    ps_codec_u64(codec, &file->play->seed);
    ps_sources_codec(codec, &file->play->sources);
    PS_CODEC_ARRAY(codec, blocks->items, blocks->count);
    for (size_t i = 0; i < blocks->count; i++) {
        blocks->items[i].epoch = ps_codec_choice(codec, blocks->items[i].epoch, PS_EPOCH_LIMIT);
        blocks->items[i].partition = ps_codec_choice(codec, blocks->items[i].partition, PS_PARTITIONS);
        ps_codec_slice(codec, &blocks->items[i].bytes);
        if (file->written)
            add_to_draft(file->written, codec->out);
    }
}

static XXH128_canonical_t canonical(XXH128_hash_t hash) {
    XXH128_canonical_t bytes;
    XXH128_canonicalFromHash(&bytes, hash);
    return bytes;
}

static ps_status write_file(const char *path, int64_t genesis, ps_staged *play, ps_error *error) {
    draft file = {.hash = XXH3_createState()};
    if (XXH3_128bits_reset(file.hash) != XXH_OK)
        ps_die("out of memory");
    ps_buffer part = {0};
    ps_blocks_sort(&play->blocks);
    ps_buffer_add_text(&part, magic);
    ps_encode(contents_codec, &(contents){PS_SNAPSHOT_FORMAT, genesis, play, &file}, &part);
    add_to_draft(&file, &part);
    XXH128_canonical_t checksum = canonical(XXH3_128bits_digest(file.hash));
    ps_spill_add(&file.bytes, (ps_slice){(const char *)&checksum, sizeof checksum});
    ps_status status = ps_file_replace_as(path, ps_spill_finish(&file.bytes), PS_PRIVATE_FILE, error);
    ps_buffer_free(&part);
    ps_spill_free(&file.bytes);
    XXH3_freeState(file.hash);
    return status;
}

static ps_status gather_epoch(ps_store *store, uint32_t epoch, ps_staged *play, ps_error *error) {
    ps_blocks stored = {0};
    ps_status status = ps_store_blocks(store, epoch, PS_ALL_GENERATIONS, &stored, error);
    if (status == PS_OK) {
        ps_merge_blocks(&stored, play->seed, &play->blocks);
        status = ps_store_sources(store, epoch, &play->sources, error);
    }
    ps_blocks_free(&stored);
    return status;
}

ps_status ps_snapshot_export(ps_store *store, const uint32_t *epochs, size_t *count, const char *path,
                             ps_error *error) {
    ps_staged play = {.seed = ps_store_seed(store)};
    ps_status status = PS_OK;
    size_t listed = *count;
    *count = 0;
    for (size_t i = 0; i < listed && status == PS_OK; i++) {
        if (ps_store_has_play(store, epochs[i]) && !ps_store_is_pruned(store, epochs[i])) {
            status = gather_epoch(store, epochs[i], &play, error);
            ++*count;
        }
    }
    if (status == PS_OK)
        status = write_file(path, ps_store_genesis(store), &play, error);
    ps_staged_free(&play);
    return status;
}

static ps_status take_apart(const char *path, ps_slice bytes, int64_t genesis, ps_staged *staged,
                            ps_error *error) {
    if (!ps_slice_starts(bytes, magic))
        return ps_fail(error, PS_BAD_INPUT,
                       "%s is not a snapshot file. snapshot export writes those; telemetry goes to ingest",
                       path);
    ps_slice body = {bytes.data, bytes.size - sizeof(XXH128_canonical_t)};
    XXH128_canonical_t checksum = canonical(XXH3_128bits(body.data, body.size));
    if (body.size < strlen(magic) || memcmp(&checksum, body.data + body.size, sizeof checksum) != 0)
        return ps_fail(error, PS_BAD_INPUT, "%s is damaged or cut short. Copy or export it again", path);
    contents file = {.play = staged};
    bool intact = ps_decode(contents_codec, ps_slice_from(body, strlen(magic)), &file);
    if (file.format > PS_SNAPSHOT_FORMAT)
        return ps_fail(error, PS_BAD_INPUT,
                       "%s has format version %" PRIu32
                       ", and this playshare knows version %d. Upgrade playshare",
                       path, file.format, PS_SNAPSHOT_FORMAT);
    ps_blocks_sort(&staged->blocks);
    ps_sources_sort(&staged->sources);
    if (!intact || !ps_staged_is_sound(staged))
        return ps_fail(error, PS_BAD_INPUT, "%s is malformed. Export it again", path);
    if (file.genesis != genesis)
        return ps_fail(error, PS_REFUSED,
                       "%s belongs to epoch.genesis = %" PRId64 ", not %" PRId64
                       ", so its epochs are other days",
                       path, file.genesis, genesis);
    return PS_OK;
}

ps_status ps_snapshot_read(const char *path, int64_t genesis, ps_staged *staged, ps_error *error) {
    /* The blocks point into it. */
    ps_spill *file = PS_APPEND(staged->blocks.owned, staged->blocks.owned_count);
    PS_TRY(ps_spill_read_file(file, path, magic, error));
    return take_apart(path, file->bytes, genesis, staged, error);
}
