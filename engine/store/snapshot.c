#include "engine/store/snapshot.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "engine/base/files.h"
#include "engine/base/memory.h"
#include "engine/minutes/mark.h"
#include "engine/minutes/merge.h"
#include "engine/store/generations.h"

static const char magic[] = "playshare snapshot\n";

typedef struct {
    uint32_t format;
    int64_t genesis;
    ps_staged *play;
} contents;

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
    }
}

static XXH128_canonical_t checksum_of(ps_slice bytes) {
    XXH128_canonical_t canonical;
    XXH128_canonicalFromHash(&canonical, XXH3_128bits(bytes.data, bytes.size));
    return canonical;
}

static ps_status gather_epoch(ps_store *store, uint32_t epoch, ps_staged *play, ps_error *error) {
    ps_blocks stored = {0};
    ps_status status = ps_store_blocks(store, epoch, PS_ALL_GENERATIONS, &stored, error);
    if (status == PS_OK) {
        ps_merge_blocks(&stored, play->seed, ps_blocks_add_copy, &play->blocks);
        status = ps_store_sources(store, epoch, &play->sources, error);
    }
    ps_blocks_free(&stored);
    return status;
}

ps_status ps_snapshot_export(ps_store *store, const uint32_t *epochs, size_t *count, const char *path,
                             ps_error *error) {
    ps_staged play = {.seed = ps_store_seed(store)};
    ps_buffer bytes = {0};
    ps_status status = PS_OK;
    size_t listed = *count;
    *count = 0;
    for (size_t i = 0; i < listed && status == PS_OK; i++) {
        if (ps_store_has_play(store, epochs[i])) {
            status = gather_epoch(store, epochs[i], &play, error);
            ++*count;
        }
    }
    ps_blocks_sort(&play.blocks);
    ps_buffer_add_text(&bytes, magic);
    ps_encode(contents_codec, &(contents){PS_SNAPSHOT_FORMAT, ps_store_genesis(store), &play}, &bytes);
    ps_staged_free(&play);
    XXH128_canonical_t checksum = checksum_of(ps_buffer_slice(&bytes));
    ps_buffer_add(&bytes, &checksum, sizeof checksum);
    if (status == PS_OK)
        status = ps_file_replace(path, ps_buffer_slice(&bytes), error);
    ps_buffer_free(&bytes);
    return status;
}

static ps_status take_apart(const char *path, ps_slice bytes, int64_t genesis, ps_staged *staged,
                            ps_error *error) {
    if (!ps_slice_starts(bytes, magic))
        return ps_fail(error, PS_BAD_INPUT,
                       "%s is not a snapshot file. snapshot export writes those; telemetry goes to ingest",
                       path);
    ps_slice body = {bytes.data, bytes.size - sizeof(XXH128_canonical_t)};
    XXH128_canonical_t checksum = checksum_of(body);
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
    ps_buffer bytes = {0};
    ps_status status = ps_file_read(path, SIZE_MAX, &bytes, error);
    /* The blocks point into it. */
    *PS_APPEND(staged->blocks.owned, staged->blocks.owned_count) = bytes.data;
    return status == PS_OK ? take_apart(path, ps_buffer_slice(&bytes), genesis, staged, error) : status;
}
