#include "ingest/parquet/rows.h"

#include "aggregate/marks/width_class.h"
#include "ingest/parquet/convert.h"
#include "ingest/parquet/value.h"
#include "ingest/rows/cell.h"
#include "ingest/rows/marking.h"
#include "ingest/text/json/dig.h"

/* A set of leaves that holds fields, and its part of the batch at hand. */
typedef struct {
    const ps_leaf_set *set;
    ps_pages pages;
    uint32_t numbers[PS_BATCH_ROWS];
    ps_entries *entries; /* In place of those two, or NULL. */
} column;

/* What a field's values were converted to. */
typedef struct {
    ps_page_buffer dictionary;
    const char *entries;
    uint64_t dictionary_number;
    _Alignas(64) ps_mark plain[PS_BATCH_ROWS];
} conversion;

struct ps_parquet_rows {
    conversion converted[PS_FIELDS];
    const ps_footer *footer;
    const ps_header *header;
    ps_text_cells *cells;
    ps_converter *converter;
    ps_page_source source;
    column columns[PS_FIELDS];
    size_t column_count;
    column *column_of[PS_FIELDS];
    uint64_t first_row; /* Of the batch, in the file. */
    ps_buffer scratch;
};

static bool is_flat(const ps_parquet_rows *own, size_t field) {
    return own->column_of[field] && !own->header->inside[field].loose;
}

static ps_cell stored_cell(ps_parquet_rows *own, const column *from, size_t row) {
    return ps_page_cell(&from->pages, from->numbers[row], &own->scratch);
}

static ps_slice json_of(void *reader, size_t row, size_t field) {
    const column *from = ((const ps_parquet_rows *)reader)->column_of[field];
    if (from->entries)
        return ps_entries_object(from->entries, row);
    const bool has_text = from->numbers[row] != PS_NULL_VALUE && from->pages.leaf->type == PS_STORED_BYTES;
    return has_text ? ps_value_at(ps_pages_values(&from->pages), from->pages.leaf, from->numbers[row])
                    : ps_slice_of("");
}

static ps_cell cell_of(void *reader, size_t row, size_t field) {
    ps_parquet_rows *own = reader;
    if (!is_flat(own, field))
        return ps_text_cell(own->cells, row, field);
    ps_cell cell = stored_cell(own, own->column_of[field], row);
    cell.decimal = cell.decimal ? cell.decimal : own->cells->layout->decimal;
    return cell;
}

static uint64_t number_of_row(void *reader, size_t row) {
    return ((const ps_parquet_rows *)reader)->first_row + row + 1;
}

static bool is_data(void *reader, size_t row) {
    (void)reader;
    (void)row;
    return true;
}

/* Keeps the columns that are read, as a JSON object that the same settings can read. */
static bool reject_row(void *reader, size_t row, ps_reject_kind kind, size_t field, const char *reason) {
    ps_parquet_rows *own = reader;
    ps_buffer text = {0};
    (void)field;
    for (size_t i = 0; i < PS_FIELDS; i++) {
        const column *from = own->column_of[i];
        bool is_new = from != NULL;
        for (size_t earlier = 0; earlier < i; earlier++)
            is_new &= own->column_of[earlier] != from;
        if (!is_new)
            continue;
        ps_buffer_add_char(&text, text.size ? ',' : '{');
        ps_add_cell_json(
            &text, (ps_cell){PS_CELL_TEXT,
                             .text = ps_slice_of(own->footer->leaves.items[from->set->leaves[0]].path)});
        ps_buffer_add_char(&text, ':');
        ps_cell cell = from->entries ? (ps_cell){PS_CELL_NOT_TEXT, .text = json_of(own, row, i)}
                                     : stored_cell(own, from, row);
        cell.text.size = PS_MIN(cell.text.size, PS_ROW_MAX_BYTES);
        ps_add_cell_json(&text, cell);
    }
    ps_buffer_add_char(&text, '}');
    ps_consumer_reject(own->cells->consumer, number_of_row(own, row), ps_buffer_slice(&text), 1, kind,
                       reason);
    ps_buffer_free(&text);
    return true;
}

static column *column_for(ps_parquet_rows *own, const ps_leaf_set *set) {
    for (size_t i = 0; i < own->column_count; i++)
        if (own->columns[i].set == set)
            return &own->columns[i];
    column *added = &own->columns[own->column_count++];
    added->set = set;
    added->pages = (ps_pages){&own->source, .leaf = &own->footer->leaves.items[set->leaves[0]]};
    if (set->has_entries)
        added->entries = ps_entries_create(&own->source, &own->footer->leaves, set->leaves, set->count);
    return added;
}

ps_parquet_rows *ps_parquet_rows_create(const ps_parquet_bytes *bytes, const ps_footer *footer,
                                        const ps_selection *selection, ps_text_reader *text_reader) {
    static const ps_row_origin origin = {cell_of, number_of_row, is_data, reject_row};
    ps_parquet_rows *own = ps_alloc_lines(1, sizeof *own);
    ps_text_cells *cells = own->cells = &text_reader->cells;
    ps_text_reader_enter(text_reader, &selection->layout);
    cells->batch.origin = &origin;
    cells->batch.reader = own;
    cells->text = cells->own_text;
    own->footer = footer;
    own->header = &selection->layout.header;
    own->converter = ps_converter_create(cells->consumer, &selection->layout);
    own->source = (ps_page_source){bytes, cells->consumer->kernel, .spare_bytes = bytes->most_memory_bytes};
    for (size_t field = 0; field < PS_FIELDS; field++) {
        cells->columns[field].edges = NULL;
        if (own->header->columns[field] == PS_NO_COLUMN)
            continue;
        column *from = own->column_of[field] = column_for(own, &selection->sets[own->header->columns[field]]);
        if (from->entries)
            from->entries->path = ps_header_path_into(own->header, field, &(unsigned){0});
    }
    return own;
}

void ps_parquet_rows_free(ps_parquet_rows *rows) {
    ps_source_facts *facts = &rows->cells->consumer->found.facts;
    facts->digest[0] += rows->source.digest[0];
    facts->digest[1] += rows->source.digest[1];
    for (column *each = rows->columns; each < rows->columns + rows->column_count; each++) {
        ps_pages_close(&each->pages);
        if (each->entries)
            ps_entries_free(each->entries);
    }
    for (size_t field = 0; field < PS_FIELDS; field++)
        ps_page_buffer_free(&rows->converted[field].dictionary, &rows->source.spare_bytes);
    ps_page_source_free(&rows->source);
    ps_converter_free(rows->converter);
    ps_buffer_free(&rows->scratch);
    free(rows);
}

/* The batch's converted values of one field. The value with the number `first` is the first of `items`. */
typedef struct {
    const uint32_t *numbers;
    const void *items;
    uint32_t first;
    bool has_nulls;
} converted_column;

static bool is_end(const ps_consumer *consumer, ps_field field) {
    return field == PS_DURATION && consumer->unit == PS_UNIT_END;
}

static ps_status convert(ps_parquet_rows *own, ps_field field, converted_column *result, ps_error *error) {
    const column *from = own->column_of[field];
    const ps_pages *pages = &from->pages;
    conversion *kept = &own->converted[field];
    const ps_field form = field == PS_PLAYER_FALLBACK           ? PS_PLAYER
                          : is_end(own->cells->consumer, field) ? PS_TIME
                                                                : field;
    if (!pages->is_indexed) {
        uint32_t first = pages->next_plain;
        for (size_t row = 0; row < own->cells->batch.count && first == pages->next_plain; row++)
            first = PS_MIN(first, from->numbers[row]);
        ps_convert(own->converter, form, pages->leaf, &pages->plain, first, pages->next_plain - first,
                   kept->plain);
        *result = (converted_column){from->numbers, kept->plain, first, pages->has_nulls};
        return PS_OK;
    }
    if (!kept->entries || kept->dictionary_number != pages->dictionaries) {
        char *room;
        const size_t entry_bytes = ps_converted_bytes(form);
        PS_TRY(ps_page_room(&kept->dictionary, (pages->dictionary.count + 1) * entry_bytes,
                            &own->source.spare_bytes, &room, error));
        /* So that no entry lies in two cache lines. A null reads the first, even of an empty dictionary. */
        room += -(uintptr_t)room % entry_bytes;
        ps_convert(own->converter, form, pages->leaf, &pages->dictionary, 0, pages->dictionary.count, room);
        kept->dictionary_number = pages->dictionaries;
        kept->entries = room;
    }
    *result = (converted_column){from->numbers, kept->entries, 0, pages->has_nulls};
    return PS_OK;
}

/* Which rows have an id cannot be foreseen, so this does not branch on it. */
PS_HOT const ps_mark *player_or(converted_column from, size_t row, const ps_mark *for_null) {
    const bool is_null = from.has_nulls && from.numbers[row] == PS_NULL_VALUE;
    const ps_mark *choices[] = {
        (const ps_mark *)from.items + ((from.numbers[row] - from.first) & (is_null - 1U)), for_null};
    return choices[is_null];
}

/* False unless every row has a converted value. */
PS_CLONED static bool copy_players(ps_batch *batch, converted_column players, converted_column fallbacks,
                                   uint32_t *highest_tag) {
    static const ps_mark nobody;
    const size_t count = batch->count;
    const ps_mark *chosen[PS_BATCH_ROWS];
    /* A large dictionary is far from the processor, so all the rows' entries are asked for first. */
    if (players.has_nulls) {
        for (size_t row = 0; row < count; row++)
            __builtin_prefetch(
                chosen[row] = player_or(players, row,
                                        fallbacks.numbers ? player_or(fallbacks, row, &nobody) : &nobody));
    } else {
#pragma GCC unroll 8
        for (size_t row = 0; row < count; row++)
            __builtin_prefetch(chosen[row] = player_or(players, row, &nobody));
    }
    uint32_t highest = 0, converted = true;
#pragma GCC unroll 4
    for (size_t row = 0; row < count; row++) {
        const ps_mark *mark = chosen[row];
        converted &= mark->minutes;
        highest = PS_MAX(highest, mark->place);
        ps_copy_record(&batch->marks[row], mark, sizeof *mark);
    }
    *highest_tag = highest;
    return converted;
}

PS_HOT void put_number(ps_batch *batch, ps_field field, size_t row, int64_t value) {
    if (field == PS_TIME)
        batch->times[row] = value;
    else if (field == PS_GAME)
        batch->marks[row].game = (uint32_t)value;
    else if (field == PS_DURATION)
        batch->durations[row] = (uint32_t)value;
}

static void gather_players(ps_consumer *consumer, ps_batch *batch, converted_column players,
                           converted_column fallbacks) {
    uint32_t highest_tag;
    const bool all_converted = copy_players(batch, players, fallbacks, &highest_tag);
    uint16_t rows[PS_BATCH_ROWS], *end = rows;
    for (size_t row = 0, count = all_converted ? 0 : batch->count; row < count; row++) {
        *end = (uint16_t)row;
        end += !batch->marks[row].minutes & !batch->dropped[row];
    }
    for (const uint16_t *row = rows; row < end; row++)
        ps_cell_player(consumer, batch, *row);
    batch->any_wide |= highest_tag > PS_MARK_KEY_BYTES + 1;
    batch->player_tag = all_converted && highest_tag == PS_TAG_WALLET ? PS_TAG_WALLET : PS_TAG_LIMIT;
}

/* Without a dictionary or a null, the values lie as the rows do, and need no gathering. */
PS_HOT void take_in_order(ps_parquet_rows *own, ps_field field, const ps_pages *pages) {
    ps_batch *batch = &own->cells->batch;
    const size_t count = batch->count;
    const ps_batch *converted =
        ps_convert_batch(own->converter, field,
                         (ps_stored_column){pages->leaf, &pages->plain, pages->next_plain - count, count});
    if (field == PS_TIME)
        memcpy(batch->times, converted->times, count * sizeof *batch->times);
    if (field == PS_DURATION)
        memcpy(batch->durations, converted->durations, count * sizeof *batch->durations);
#pragma GCC unroll 8
    for (size_t row = 0; field == PS_GAME && row < count; row++)
        batch->marks[row].game = converted->marks[row].game;
    if (field == PS_PLAYER) {
        memcpy(batch->marks, converted->marks, count * sizeof *batch->marks);
        batch->any_wide |= converted->any_wide;
        batch->player_tag = converted->dropped_count ? PS_TAG_LIMIT : converted->player_tag;
    }
    for (size_t row = 0; converted->dropped_count && row < count; row++)
        if (converted->dropped[row])
            ps_cell_decode(own->cells->consumer, batch, row, field);
}

/* Nulls cannot be foreseen, so this does not branch on them. */
PS_HOT int64_t number_at(const ps_batch *batch, converted_column from, size_t row, int64_t for_null,
                         bool are_ends) {
    const uint64_t null_mask = -(uint64_t)(from.has_nulls && from.numbers[row] == PS_NULL_VALUE);
    uint64_t value = ((const uint64_t *)from.items)[(from.numbers[row] - from.first) & ~null_mask];
    if (are_ends) {
        const uint64_t length = value - (uint64_t)batch->times[row];
        value =
            (int64_t)value >= 0 && length <= PS_MAX_DURATION_SECONDS ? length : (uint64_t)PS_NOT_CONVERTED;
    }
    return (int64_t)((value & ~null_mask) | ((uint64_t)for_null & null_mask));
}

/* False unless every row has a converted value. */
PS_HOT bool copy_numbers(ps_batch *batch, ps_field field, converted_column from, int64_t for_null,
                         bool are_ends) {
    int64_t signs = 0;
#pragma GCC unroll 8
    for (size_t row = 0, count = batch->count; row < count; row++) {
        const int64_t value = number_at(batch, from, row, for_null, are_ends);
        signs |= value;
        put_number(batch, field, row, value);
    }
    return signs >= 0;
}

PS_HOT void gather_numbers(ps_consumer *consumer, ps_batch *batch, ps_field field, converted_column from) {
    const bool are_ends = is_end(consumer, field);
    const int64_t for_null = field == PS_DURATION ? consumer->job->input.default_duration : PS_NOT_CONVERTED;
    /* Constants give the usual column a loop without tests. */
    if (from.has_nulls || are_ends
            ? copy_numbers(batch, field, from, for_null, are_ends)
            : copy_numbers(batch, field, (converted_column){from.numbers, from.items, from.first, false}, 0,
                           false))
        return;
    /* The rows without a converted value are listed first, since other events come mixed with play. */
    uint16_t rows[PS_BATCH_ROWS], *end = rows;
    for (size_t row = 0, count = batch->count; row < count; row++) {
        *end = (uint16_t)row;
        end += (number_at(batch, from, row, for_null, are_ends) == PS_NOT_CONVERTED) & !batch->dropped[row];
    }
    for (const uint16_t *row = rows; row < end; row++) {
        /* An event fails to convert only by not being play. */
        if (field == PS_EVENT && from.numbers[*row] != PS_NULL_VALUE)
            ps_cell_skip(consumer, batch, *row);
        else
            ps_cell_decode(consumer, batch, *row, field);
    }
}

PS_HOT ps_status decode_field(ps_parquet_rows *own, ps_field field, ps_error *error) {
    ps_consumer *consumer = own->cells->consumer;
    converted_column values, fallbacks = {0};
    if (!is_flat(own, field)) {
        consumer->kernel->decode_field(own->cells, field);
        return PS_OK;
    }
    const ps_pages *pages = &own->column_of[field]->pages;
    if (!pages->is_indexed && !pages->has_nulls && field != PS_EVENT && !is_end(consumer, field)) {
        take_in_order(own, field, pages);
        return PS_OK;
    }
    PS_TRY(convert(own, field, &values, error));
    if (field == PS_PLAYER && is_flat(own, PS_PLAYER_FALLBACK) && pages->has_nulls &&
        !*consumer->names->given[PS_PLAYER])
        PS_TRY(convert(own, PS_PLAYER_FALLBACK, &fallbacks, error));
    if (field == PS_PLAYER)
        gather_players(consumer, &own->cells->batch, values, fallbacks);
    else
        gather_numbers(consumer, &own->cells->batch, field, values);
    return PS_OK;
}

/* A batch ends where any page does, so that its values stay where they are. */
static ps_status take_batch(ps_parquet_rows *own, size_t count, ps_error *error) {
    column *end = own->columns + own->column_count;
    for (column *each = own->columns; each < end; each++) {
        if (each->entries)
            continue;
        PS_TRY(ps_pages_fill(&each->pages, error));
        count = PS_MIN(count, each->pages.levels_left);
    }
    for (column *each = own->columns; each < end; each++)
        PS_TRY(each->entries ? ps_entries_take(each->entries, own->cells->consumer, count, error)
                             : ps_pages_take(&each->pages, count, each->numbers, NULL, error));
    own->cells->batch.count = count;
    return PS_OK;
}

static ps_status mark_batch(ps_parquet_rows *own, ps_error *error) {
    ps_text_cells *cells = own->cells;
    ps_batch_start(&cells->batch);
    cells->extracts_end = PS_EXTRACTS_AT;
    if (cells->layout->has_inner_json)
        ps_json_dig(cells, json_of);
    if (cells->consumer->job->input.events.count > 0)
        PS_TRY(decode_field(own, PS_EVENT, error));
    PS_TRY(decode_field(own, PS_TIME, error));
    PS_TRY(decode_field(own, PS_PLAYER, error));
    PS_TRY(decode_field(own, PS_GAME, error));
    PS_TRY(decode_field(own, PS_DURATION, error));
    cells->consumer->sampling = cells->consumer->job->preview && own->first_row == 0;
    ps_mark_batch(cells->consumer, &cells->batch);
    return PS_OK;
}

ps_status ps_parquet_rows_read(ps_parquet_rows *rows, const ps_row_group *group, uint64_t first,
                               uint64_t count, ps_error *error) {
    column *end = rows->columns + rows->column_count;
    for (column *each = rows->columns; each < end; each++) {
        for (size_t i = 0; i < each->set->count; i++) {
            ps_column_chunk chunk;
            PS_TRY(ps_footer_chunk(rows->footer, group, each->set->leaves[i], &chunk, error));
            if (each->entries)
                ps_entry_leaf_open(&each->entries->leaves[i], chunk, first);
            else
                ps_pages_open(&each->pages, chunk, first);
        }
    }
    for (size_t done = 0; done < count;) {
        rows->first_row = group->first_row + first + done;
        PS_TRY(take_batch(rows, PS_MIN(count - done, PS_BATCH_ROWS), error));
        done += rows->cells->batch.count;
        PS_TRY(mark_batch(rows, error));
    }
    for (column *each = rows->columns; each < end; each++)
        if (each->entries && first + count == group->rows)
            PS_TRY(ps_entries_check_end(each->entries, error));
    return PS_OK;
}
