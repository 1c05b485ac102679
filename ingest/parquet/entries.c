#include "ingest/parquet/entries.h"

#include <stdio.h>

#include "ingest/parquet/value.h"

enum { UNJUDGED, UNWANTED, WANTED };

void ps_add_cell_json(ps_buffer *out, ps_cell cell) {
    /* Only a stored number is sure of its decimal mark. */
    const bool is_number = cell.decimal == PS_DECIMAL_POINT && cell.text.size &&
                           ps_is_digit(cell.text.data[cell.text.size - 1]) &&
                           ps_count_digits(cell.text, 0) > 0 && memchr(cell.text.data, '.', cell.text.size);
    if (cell.kind != PS_CELL_TEXT || is_number) {
        ps_buffer_add_slice(out, cell.text.size ? cell.text : ps_slice_of("null"));
        return;
    }
    char *start = ps_buffer_room(out, 6 * cell.text.size + 3), *at = start;
    *at++ = '"';
    for (size_t i = 0; i < cell.text.size; i++) {
        const uint8_t byte = (uint8_t)cell.text.data[i];
        if (byte < ' ' || byte == '"' || byte == '\\')
            at += snprintf(at, 7, byte < ' ' ? "\\u%04x" : "\\%c", byte);
        else
            *at++ = (char)byte;
    }
    *at++ = '"';
    ps_buffer_grew(out, (size_t)(at - start));
}

static ps_status refill(ps_entry_leaf *leaf, ps_error *error) {
    PS_TRY(ps_pages_fill(&leaf->pages, error));
    leaf->next = 0;
    leaf->count = PS_MIN(leaf->pages.levels_left, PS_BATCH_ROWS);
    return ps_pages_take(&leaf->pages, leaf->count, leaf->numbers, leaf->repetitions, error);
}

static ps_cell cell_at_hand(ps_entries *entries, const ps_entry_leaf *leaf) {
    const uint32_t number = leaf->numbers[leaf->next];
    return number == PS_NULL_VALUE
               ? PS_EMPTY_CELL
               : ps_value_cell(leaf->pages.leaf,
                               ps_value_at(ps_pages_values(&leaf->pages), leaf->pages.leaf, number),
                               &entries->scratch);
}

static bool is_wanted(ps_entries *entries, ps_consumer *consumer) {
    const ps_entry_leaf *keys = entries->leaves;
    const uint32_t number = keys->numbers[keys->next];
    uint8_t own = UNJUDGED, *verdict = &own;
    if (number == PS_NULL_VALUE)
        return false;
    if (keys->pages.is_indexed) {
        if (entries->judged_dictionary != keys->pages.dictionaries) {
            free(entries->verdicts);
            entries->verdicts = ps_alloc(keys->pages.dictionary.count, 1);
            entries->judged_dictionary = keys->pages.dictionaries;
        }
        verdict = &entries->verdicts[number];
    }
    if (*verdict == UNJUDGED) {
        const ps_slice key = cell_at_hand(entries, keys).text;
        ps_path ended;
        *verdict = ps_path_follow(consumer->names, entries->path, key, &ended).loose || ended.loose
                       ? WANTED
                       : UNWANTED;
        ps_consumer_note_name(consumer, key);
    }
    return *verdict == WANTED;
}

/* A value that is a struct gives a member for each of its leaves. GA4's four stand for the value itself. */
static void add_entry(ps_entries *entries, ps_buffer *out, size_t start) {
    for (size_t i = 1; i < entries->leaf_count && out->size - start <= PS_ROW_MAX_BYTES; i++) {
        const ps_entry_leaf *leaf = &entries->leaves[i];
        const ps_slice part = ps_slice_of(leaf->pages.leaf->part);
        const bool is_whole = ps_slice_is(part, "value") || ps_slice_ends(part, "_value");
        if (leaf->numbers[leaf->next] == PS_NULL_VALUE)
            continue;
        ps_buffer_add_text(out, out->size > start ? "," : "");
        ps_add_cell_json(out, (ps_cell){PS_CELL_TEXT, .text = cell_at_hand(entries, entries->leaves).text});
        ps_buffer_add_text(out, is_whole ? ":" : ":{");
        if (!is_whole) {
            ps_add_cell_json(out, (ps_cell){PS_CELL_TEXT, .text = ps_slice_from(part, strlen("value."))});
            ps_buffer_add_char(out, ':');
        }
        ps_add_cell_json(out, cell_at_hand(entries, leaf));
        if (is_whole)
            return;
        ps_buffer_add_char(out, '}');
    }
}

ps_status ps_entries_add_row(ps_entries *entries, ps_consumer *consumer, ps_buffer *out, ps_error *error) {
    ps_entry_leaf *keys = entries->leaves, *end = keys + entries->leaf_count;
    ps_buffer_add_char(out, '{');
    const size_t start = out->size;
    for (bool is_first = true; is_first || keys->next < keys->count || !ps_pages_ended(&keys->pages);
         is_first = false) {
        for (ps_entry_leaf *leaf = keys; leaf < end; leaf++) {
            if (leaf->next == leaf->count)
                PS_TRY(refill(leaf, error));
            if (leaf->repetitions[leaf->next] != (is_first ? 0 : keys->repetitions[keys->next]))
                return ps_fail_corrupt(error, "the keys and values of a map or a list do not go together");
        }
        if (!is_first && keys->repetitions[keys->next] == 0)
            break;
        if (is_wanted(entries, consumer))
            add_entry(entries, out, start);
        for (ps_entry_leaf *leaf = keys; leaf < end; leaf++)
            leaf->next++;
    }
    ps_buffer_add_char(out, '}');
    return PS_OK;
}

ps_status ps_entries_check_end(const ps_entries *entries, ps_error *error) {
    for (const ps_entry_leaf *leaf = entries->leaves; leaf < entries->leaves + entries->leaf_count; leaf++)
        if (leaf->next < leaf->count || !ps_pages_ended(&leaf->pages))
            return ps_fail_corrupt(error, "a column has too many values");
    return PS_OK;
}

void ps_entries_free(ps_entries *entries) {
    for (size_t i = 0; i < entries->leaf_count; i++)
        ps_pages_close(&entries->leaves[i].pages);
    free(entries->verdicts);
    ps_buffer_free(&entries->scratch);
}
