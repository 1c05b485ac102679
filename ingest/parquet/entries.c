#include "ingest/parquet/entries.h"

#include <stdlib.h>

#include "ingest/parquet/value.h"

enum { UNWANTED, WANTED, UNJUDGED };

/* An entry that may be wanted: its level among those at hand, and its row in the batch. */
typedef struct {
    uint16_t level;
    uint16_t row;
} listed_entry;

ps_entries *ps_entries_create(ps_page_source *source, const ps_leaves *leaves, const size_t *numbers,
                              size_t count) {
    ps_entries *entries = ps_alloc(1, sizeof *entries);
    entries->leaf_count = count;
    for (size_t i = 0; i < count; i++) {
        const ps_leaf *leaf = &leaves->items[numbers[i]];
        const ps_slice part = ps_slice_of(leaf->part);
        entries->leaves[i].pages = (ps_pages){source, .leaf = leaf};
        /* GA4's four members stand for the value itself. */
        if (i > 0 && !ps_slice_is(part, "value") && !ps_slice_ends(part, "_value"))
            entries->leaves[i].member = ps_slice_from(part, strlen("value."));
    }
    return entries;
}

void ps_entry_leaf_open(ps_entry_leaf *leaf, ps_column_chunk chunk, uint64_t first_row) {
    ps_pages_open(&leaf->pages, chunk, first_row);
    leaf->next = leaf->count = 0;
}

static ps_status refill(ps_entry_leaf *leaf, ps_error *error) {
    PS_TRY(ps_pages_fill(&leaf->pages, error));
    leaf->next = 0;
    leaf->count = PS_MIN(leaf->pages.levels_left, PS_BATCH_ROWS);
    return ps_pages_take(&leaf->pages, leaf->count, leaf->numbers, leaf->repetitions, error);
}

static bool has_ended(const ps_entry_leaf *leaf) {
    return leaf->next == leaf->count && ps_pages_ended(&leaf->pages);
}

static ps_status fail_apart(ps_error *error) {
    return ps_fail_corrupt(error, "the keys and values of a map or a list do not go together");
}

/* Gives the count of levels that all leaves have at hand. Their pages end in different places. */
static ps_status take_levels(ps_entries *entries, size_t *count, ps_error *error) {
    ps_entry_leaf *keys = entries->leaves, *end = keys + entries->leaf_count;
    *count = PS_BATCH_ROWS;
    for (ps_entry_leaf *leaf = keys; leaf < end; leaf++) {
        if (leaf->next == leaf->count)
            PS_TRY(refill(leaf, error));
        *count = PS_MIN(*count, leaf->count - leaf->next);
    }
    for (const ps_entry_leaf *leaf = keys + 1; leaf < end; leaf++)
        if (memcmp(leaf->repetitions + leaf->next, keys->repetitions + keys->next,
                   *count * sizeof *keys->repetitions) != 0)
            return fail_apart(error);
    return PS_OK;
}

/* By a key's number plus one, which makes a null the first. NULL for a page that has no dictionary. */
static uint8_t *verdicts_on_keys(ps_entries *entries) {
    const ps_pages *keys = &entries->leaves->pages;
    if (keys->is_indexed && (!entries->verdicts || entries->judged_dictionary != keys->dictionaries)) {
        entries->verdicts = ps_resize(entries->verdicts, keys->dictionary.count + 1, 1);
        entries->verdicts[0] = UNWANTED;
        memset(entries->verdicts + 1, UNJUDGED, keys->dictionary.count);
        entries->judged_dictionary = keys->dictionaries;
    }
    return keys->is_indexed ? entries->verdicts : NULL;
}

static bool is_wanted(ps_entries *entries, ps_consumer *consumer, uint32_t number, uint8_t *verdicts) {
    if (number == PS_NULL_VALUE)
        return false;
    if (verdicts && verdicts[number + 1] != UNJUDGED)
        return verdicts[number + 1] == WANTED;
    const ps_slice key = ps_page_cell(&entries->leaves->pages, number, &entries->memo.scratch).text;
    ps_path ended;
    const bool wanted = ps_path_follow(consumer->names, entries->path, key, &ended).loose || ended.loose;
    ps_consumer_note_name(consumer, key);
    if (verdicts)
        verdicts[number + 1] = wanted ? WANTED : UNWANTED;
    return wanted;
}

/* A value that is a struct gives a member for each of its leaves. */
static void add_entry(ps_entries *entries, size_t level, size_t object_start) {
    const ps_entry_leaf *keys = entries->leaves;
    ps_buffer *out = &entries->objects;
    for (const ps_entry_leaf *leaf = keys + 1; leaf < keys + entries->leaf_count; leaf++) {
        const uint32_t number = leaf->numbers[leaf->next + level];
        if (number == PS_NULL_VALUE || out->size - object_start > PS_ROW_MAX_BYTES)
            continue;
        ps_buffer_add_char(out, out->size > object_start ? ',' : '{');
        ps_add_value_json(out, &entries->memo, &keys->pages, keys->numbers[keys->next + level], true);
        ps_buffer_add_char(out, ':');
        if (leaf->member.data) {
            ps_buffer_add_char(out, '{');
            ps_add_cell_json(out, (ps_cell){PS_CELL_TEXT, .text = leaf->member});
            ps_buffer_add_char(out, ':');
        }
        ps_add_value_json(out, &entries->memo, &leaf->pages, number, false);
        if (!leaf->member.data)
            return;
        ps_buffer_add_char(out, '}');
    }
}

static void close_objects(ps_entries *entries, size_t count) {
    for (; entries->closed < count; entries->closed++) {
        if (entries->objects.size == entries->starts[entries->closed])
            ps_buffer_add_char(&entries->objects, '{');
        ps_buffer_add_char(&entries->objects, '}');
        entries->starts[entries->closed + 1] = entries->objects.size;
    }
}

/* Uses up to `levels`, and stops before the one that would begin more than `rows`. Which keys are wanted
 * cannot be foreseen, so they are listed first. */
static ps_status add_levels(ps_entries *entries, ps_consumer *consumer, size_t levels, size_t rows,
                            size_t *begun, ps_error *error) {
    ps_entry_leaf *keys = entries->leaves;
    const uint32_t *numbers = keys->numbers + keys->next, *repetitions = keys->repetitions + keys->next;
    uint8_t *verdicts = verdicts_on_keys(entries);
    listed_entry listed[PS_BATCH_ROWS] = {0}, *end = listed;
    size_t level = 0, count = *begun;
    if (count == 0 && repetitions[0] != 0)
        return fail_apart(error);
    for (; level < levels && (count += repetitions[level] == 0) <= rows; level++) {
        *end = (listed_entry){(uint16_t)level, (uint16_t)(count - 1)};
        end += !verdicts || verdicts[(uint32_t)(numbers[level] + 1)] != UNWANTED;
    }
    *begun = count;
    for (const listed_entry *entry = listed; entry < end; entry++) {
        if (!is_wanted(entries, consumer, numbers[entry->level], verdicts))
            continue;
        close_objects(entries, entry->row);
        add_entry(entries, entry->level, entries->starts[entry->row]);
        if (entries->objects.size > keys->pages.source->bytes->most_memory_bytes)
            return ps_fail_too_large(error, "a batch of entries", entries->objects.size);
    }
    for (ps_entry_leaf *leaf = keys; leaf < keys + entries->leaf_count; leaf++)
        leaf->next += level;
    return PS_OK;
}

ps_status ps_entries_take(ps_entries *entries, ps_consumer *consumer, size_t rows, ps_error *error) {
    ps_buffer_clear(&entries->objects);
    entries->closed = 0;
    /* A row ends only where the next begins, or with the column. */
    for (size_t begun = 0, levels; begun < rows || (begun == rows && !has_ended(entries->leaves));) {
        PS_TRY(take_levels(entries, &levels, error));
        PS_TRY(add_levels(entries, consumer, levels, rows, &begun, error));
    }
    close_objects(entries, rows);
    return PS_OK;
}

ps_status ps_entries_check_end(const ps_entries *entries, ps_error *error) {
    for (const ps_entry_leaf *leaf = entries->leaves; leaf < entries->leaves + entries->leaf_count; leaf++)
        if (!has_ended(leaf))
            return ps_fail_corrupt(error, "a column has too many values");
    return PS_OK;
}

void ps_entries_free(ps_entries *entries) {
    for (size_t i = 0; i < entries->leaf_count; i++)
        ps_pages_close(&entries->leaves[i].pages);
    free(entries->verdicts);
    ps_value_memo_free(&entries->memo);
    ps_buffer_free(&entries->objects);
    free(entries);
}
