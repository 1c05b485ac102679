#include "engine/minutes/source.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/string_set.h"

uint64_t ps_rows_skipped(const ps_row_counts *counts) {
    return counts->skipped_events + counts->skipped_early;
}

uint64_t ps_rows_accepted(const ps_row_counts *counts) {
    return counts->rows - ps_rows_skipped(counts) - counts->rejected;
}

void ps_row_counts_add(ps_row_counts *sum, const ps_row_counts *part) {
    sum->rows += part->rows;
    sum->skipped_events += part->skipped_events;
    sum->skipped_early += part->skipped_early;
    sum->early_seconds += part->early_seconds;
    sum->rejected += part->rejected;
}

ps_source *ps_sources_add(ps_sources *sources, const ps_source *source) {
    ps_source *copy = PS_APPEND(sources->items, sources->count);
    *copy = *source;
    copy->name = ps_format("%s", source->name);
    return copy;
}

typedef struct {
    ps_string_set contents;
    ps_string_set files;
    ps_buffer key;
} seen;

/* Says whether the file, and whether its content, were seen before. */
static bool remember(seen *known, const ps_source *source, bool *same_content) {
    size_t contents = known->contents.count, files = known->files.count;
    ps_buffer_clear(&known->key);
    ps_buffer_add(&known->key, source->facts.digest, sizeof source->facts.digest);
    ps_buffer_add(&known->key, &source->settings_digest, sizeof source->settings_digest);
    /* The same bytes give more rows once the clock has caught up with them. */
    ps_buffer_add(&known->key, &source->facts.counts, sizeof source->facts.counts);
    *same_content = ps_string_set_add(&known->contents, ps_buffer_slice(&known->key)) < contents;
    ps_buffer_add(&known->key, &source->modified_ns, sizeof source->modified_ns);
    ps_buffer_add_text(&known->key, source->name);
    return ps_string_set_add(&known->files, ps_buffer_slice(&known->key)) < files;
}

bool ps_sources_unite(ps_sources *sources, const ps_sources *more, uint32_t epoch) {
    seen known = {0};
    bool same_content, any_new = false;
    for (size_t i = 0; i < sources->count; i++)
        remember(&known, &sources->items[i], &same_content);
    for (size_t i = 0; i < more->count; i++) {
        if (more->items[i].epoch != epoch || remember(&known, &more->items[i], &same_content))
            continue;
        ps_sources_add(sources, &more->items[i])->repeat = same_content;
        any_new |= !same_content;
    }
    ps_string_set_free(&known.contents);
    ps_string_set_free(&known.files);
    ps_buffer_free(&known.key);
    return any_new;
}

void ps_sources_rows_by_hour(const ps_sources *sources, uint64_t rows_by_hour[PS_EPOCH_HOURS]) {
    for (size_t hour = 0; hour < PS_EPOCH_HOURS; hour++) {
        rows_by_hour[hour] = 0;
        for (size_t i = 0; i < sources->count; i++)
            rows_by_hour[hour] += sources->items[i].repeat ? 0 : sources->items[i].rows_by_hour[hour];
    }
}

static int by_epoch_and_name(const void *left, const void *right) {
    const ps_source *a = left, *b = right;
    return a->epoch != b->epoch ? PS_ORDER(a->epoch, b->epoch) : strcmp(a->name, b->name);
}

void ps_sources_sort(ps_sources *sources) {
    ps_sort(sources->items, sources->count, sizeof(ps_source), by_epoch_and_name);
}

void ps_source_facts_codec(ps_codec *codec, ps_source_facts *facts) {
    ps_codec_u64(codec, &facts->digest[0]);
    ps_codec_u64(codec, &facts->digest[1]);
    ps_codec_u64(codec, &facts->counts.rows);
    ps_codec_u64(codec, &facts->counts.skipped_events);
    ps_codec_u64(codec, &facts->counts.skipped_early);
    ps_codec_u64(codec, &facts->counts.early_seconds);
    ps_codec_u64(codec, &facts->counts.rejected);
    ps_codec_i64(codec, &facts->first_time);
    ps_codec_i64(codec, &facts->last_time);
    ps_codec_i64(codec, &facts->last_past_time);
}

void ps_sources_codec(ps_codec *codec, void *sources) {
    ps_sources *list = sources;
    PS_CODEC_ARRAY(codec, list->items, list->count);
    for (size_t i = 0; i < list->count; i++) {
        ps_source *source = &list->items[i];
        ps_codec_u32(codec, &source->epoch);
        ps_codec_text(codec, &source->name);
        ps_codec_u64(codec, &source->size_bytes);
        ps_codec_i64(codec, &source->modified_ns);
        ps_codec_u64(codec, &source->settings_digest);
        ps_codec_u32(codec, &source->epoch_count);
        ps_source_facts_codec(codec, &source->facts);
        for (size_t hour = 0; hour < PS_EPOCH_HOURS; hour++)
            ps_codec_u64(codec, &source->rows_by_hour[hour]);
        ps_codec_bool(codec, &source->repeat);
    }
}

void ps_sources_free(ps_sources *sources) {
    for (size_t i = 0; i < sources->count; i++)
        free(sources->items[i].name);
    free(sources->items);
    *sources = (ps_sources){0};
}
