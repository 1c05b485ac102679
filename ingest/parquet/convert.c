#include "ingest/parquet/convert.h"

#include "ingest/parquet/value.h"
#include "ingest/rows/cell.h"

static ps_cell cell_of(void *reader, size_t row, size_t field) {
    ps_converter *own = reader;
    if (field != own->field)
        return PS_EMPTY_CELL;
    ps_cell cell = ps_value_cell(own->leaf, ps_value_at(own->values, own->leaf, own->first + row),
                                 &own->cells.scratch[0]);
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

/* A number's whole part, which is all that counts unless it is multiplied. -1 where that is not plain. */
static inline int64_t whole_part(const ps_leaf *leaf, ps_slice bytes, bool *is_exact) {
    int64_t value;
    if (leaf->meaning == PS_MEANS_FLOAT) {
        const double number = ps_value_float(bytes);
        value =
            number >= 0 && number < (bytes.size == sizeof number ? 0x1p53 : 0x1p24) ? (int64_t)number : -1;
        *is_exact = (double)value == number;
        return value;
    }
    *is_exact = true;
    if (leaf->meaning != PS_MEANS_NUMBER || !ps_value_integer(leaf, bytes, &value) || value < 0)
        return -1;
    for (unsigned i = 0; i < leaf->scale; i++, value /= 10)
        *is_exact &= value % 10 == 0;
    return value;
}

static inline bool take_time(ps_consumer *consumer, const ps_leaf *leaf, ps_slice bytes, int64_t *time) {
    static const int64_t ten_digits = 1000000000, twelve_digits = 100000000000;
    bool is_exact;
    if (leaf->meaning != PS_MEANS_TIMESTAMP) {
        for (*time = whole_part(leaf, bytes, &is_exact); *time >= twelve_digits;)
            *time /= 1000;
        return *time >= ten_digits && consumer->has_plain_numbers;
    }
    const int64_t seconds = *time = ps_value_seconds(leaf, bytes);
    consumer->found.zone_assumed |= leaf->is_local;
    return seconds >= ten_digits && seconds < twelve_digits &&
           (!leaf->is_local || ps_zone_to_utc(&consumer->job->zone, seconds, time));
}

static bool take_player(const ps_leaf *leaf, ps_slice bytes, ps_mark *mark) {
    uint8_t digits[PS_MARK_KEY_BYTES], *end = digits + sizeof digits, *at = end;
    ps_player player;
    bool is_exact;
    if (!ps_value_player(leaf, bytes, &player)) {
        int64_t value = whole_part(leaf, bytes, &is_exact);
        if (value <= 0 || !is_exact)
            return false;
        for (; value; value /= 10)
            *--at = (uint8_t)('0' + value % 10);
        player = (ps_player){(uint32_t)(end - at) + 1, at};
    }
    ps_mark_set_player(mark, player);
    return true;
}

/* The shortcuts for values that are not text. */
static inline bool take_typed(ps_consumer *consumer, ps_batch *batch, ps_field field, const ps_leaf *leaf,
                              ps_slice bytes, size_t row) {
    bool is_exact = false;
    if (field == PS_TIME)
        return take_time(consumer, leaf, bytes, &batch->times[row]);
    if (field == PS_PLAYER)
        return take_player(leaf, bytes, &batch->marks[row]);
    const int64_t value = whole_part(leaf, bytes, &is_exact);
    if (value < 0 || value > UINT32_MAX || field == PS_EVENT)
        return false;
    if (field == PS_GAME) {
        batch->marks[row].game = (uint32_t)value;
        return is_exact && consumer->job->input.games.names.count == 0;
    }
    batch->durations[row] = ps_duration_seconds((uint32_t)value, consumer->unit);
    return (is_exact || ps_unit_factor(consumer->unit) == 1) &&
           batch->durations[row] <= PS_MAX_DURATION_SECONDS;
}

static void fill_batch(ps_converter *own) {
    ps_text_cells *cells = &own->cells;
    const ps_leaf leaf = *own->leaf;
    const ps_field field = own->field;
    const ps_values values = *own->values;
    bool is_text = values.spans && (leaf.meaning == PS_MEANS_TEXT || leaf.meaning == PS_MEANS_BYTES);
    for (size_t row = 0; is_text && leaf.meaning == PS_MEANS_BYTES && row < cells->batch.count; row++)
        is_text = !ps_value_player(&leaf, ps_value_at(&values, &leaf, own->first + row), &(ps_player){0});
    if (is_text) {
        cells->text = values.text;
        cells->columns[field] = (ps_column){.edges = &values.spans[own->first].before, .stride = 2};
        cells->consumer->kernel->decode_field(cells, field);
        cells->columns[field].edges = NULL;
        return;
    }
    for (size_t row = 0, count = cells->batch.count; row < count; row++)
        if (!take_typed(cells->consumer, &cells->batch, field, &leaf,
                        ps_value_at(&values, &leaf, own->first + row), row))
            ps_cell_decode(cells->consumer, &cells->batch, row, field);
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

void ps_convert(ps_converter *converter, ps_field field, const ps_leaf *leaf, const ps_values *values,
                size_t first, size_t count, void *out) {
    ps_batch *batch = &converter->cells.batch;
    converter->leaf = leaf;
    converter->values = values;
    converter->field = field;
    for (size_t done = 0; done < count; done += batch->count) {
        converter->first = first + done;
        batch->count = PS_MIN(count - done, PS_BATCH_ROWS);
        ps_batch_start(batch);
        fill_batch(converter);
        if (field == PS_PLAYER)
            keep_players(batch, (ps_mark *)out + done);
        else
            keep_numbers(batch, field, (int64_t *)out + done);
    }
}
