#include "ingest/parquet/convert.h"

#include "ingest/parquet/typed.h"
#include "ingest/parquet/value.h"
#include "ingest/rows/cell.h"

static ps_cell cell_of(void *reader, size_t row, size_t field) {
    ps_converter *own = reader;
    if (field != own->field)
        return PS_EMPTY_CELL;
    ps_cell cell = ps_value_cell(own->column.leaf, ps_stored_at(&own->column, row), &own->cells.scratch[0]);
    cell.decimal = cell.decimal ? cell.decimal : own->cells.layout->decimal;
    return cell;
}

static bool is_no_row(void *reader, size_t row) {
    (void)reader;
    (void)row;
    return false;
}

static bool reject_nothing(void *reader, size_t row, ps_reject_kind kind, size_t field, const char *reason) {
    (void)kind;
    (void)field;
    (void)reason;
    return is_no_row(reader, row);
}

ps_converter *ps_converter_create(ps_consumer *consumer, const ps_layout *layout) {
    static const ps_row_origin origin = {cell_of, NULL, is_no_row, reject_nothing};
    ps_converter *own = ps_alloc_lines(1, sizeof *own);
    own->cells.batch.origin = &origin;
    own->cells.batch.reader = own;
    own->cells.consumer = consumer;
    own->cells.layout = layout;
    return own;
}

void ps_converter_free(ps_converter *converter) {
    ps_text_cells_free(&converter->cells);
    free(converter);
}

static bool is_text(const ps_stored_column *column) {
    const ps_leaf *leaf = column->leaf;
    bool all = column->values->spans && (leaf->meaning == PS_MEANS_TEXT || leaf->meaning == PS_MEANS_BYTES);
    for (size_t row = 0; all && leaf->meaning == PS_MEANS_BYTES && row < column->count; row++)
        all = !ps_value_player(leaf, ps_stored_at(column, row), &(ps_player){0});
    return all;
}

static void decode_text(ps_converter *own) {
    ps_text_cells *cells = &own->cells;
    const ps_values *values = own->column.values;
    cells->text = values->text;
    cells->columns[own->field] = (ps_column){.edges = &values->spans[own->column.first].before, .stride = 2};
    cells->consumer->kernel->decode_field(cells, own->field);
    cells->columns[own->field].edges = NULL;
}

static void decode_typed(ps_converter *own) {
    ps_consumer *consumer = own->cells.consumer;
    ps_batch *batch = &own->cells.batch;
    bool taken[PS_BATCH_ROWS];
    ps_take_typed(consumer, batch, own->field, &own->column, taken);
    const bool *end = taken + batch->count;
    for (const bool *left = taken; (left = memchr(left, false, (size_t)(end - left))); left++)
        ps_cell_decode(consumer, batch, (size_t)(left - taken), own->field);
    /* As the kernels do for text. The batch has no fallback, so a placeholder is dropped. */
    if (own->field == PS_PLAYER)
        ps_drop_placeholders(consumer, batch);
}

static void keep_players(const ps_batch *batch, ps_mark *out) {
    memcpy(out, batch->marks, batch->count * sizeof *out);
    for (size_t row = 0; row < batch->count; row++)
        out[row].minutes = !batch->dropped[row];
    /* An id that had to be copied would be overwritten by the next batch's. */
    for (size_t row = 0; batch->any_wide && row < batch->count; row++)
        out[row].minutes &= (const char *)ps_mark_player(&out[row]).bytes != batch->long_players[row].data;
}

static void keep_numbers(const ps_batch *batch, ps_field field, int64_t *out) {
    if (field == PS_TIME)
        memcpy(out, batch->times, batch->count * sizeof *out);
    for (size_t row = 0; field != PS_TIME && row < batch->count; row++)
        out[row] = field == PS_GAME ? batch->marks[row].game : batch->durations[row];
    for (size_t row = 0; batch->dropped_count && row < batch->count; row++)
        out[row] = batch->dropped[row] ? PS_NOT_CONVERTED : out[row];
}

const ps_batch *ps_convert_batch(ps_converter *converter, ps_field field, ps_stored_column column) {
    converter->column = column;
    converter->field = field;
    converter->cells.batch.count = column.count;
    ps_batch_start(&converter->cells.batch);
    (is_text(&column) ? decode_text : decode_typed)(converter);
    return &converter->cells.batch;
}

void ps_convert(ps_converter *converter, ps_field field, const ps_leaf *leaf, const ps_values *values,
                size_t first, size_t count, void *out) {
    for (size_t done = 0; done < count; done += PS_BATCH_ROWS) {
        const ps_batch *batch = ps_convert_batch(
            converter, field,
            (ps_stored_column){leaf, values, first + done, PS_MIN(count - done, PS_BATCH_ROWS)});
        if (field == PS_PLAYER)
            keep_players(batch, (ps_mark *)out + done);
        else
            keep_numbers(batch, field, (int64_t *)out + done);
    }
}
