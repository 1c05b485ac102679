#include "ingest/parquet/convert.h"

#include <endian.h>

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

/* These three give the whole part of a number times `factor`, or -1 where that is not plain. */
static inline int64_t whole_of_float(ps_slice bytes, uint32_t factor, bool *is_exact) {
    const bool is_double = bytes.size == sizeof(double);
    const double number = ps_value_float(bytes), product = number * factor;
    if (!(product >= 0 && product < (is_double ? 0x1p53 : 0x1p24)))
        return -1;
    const int64_t whole = (int64_t)product;
    *is_exact = (double)(int64_t)number == number;
    /* What counts is the decimal number that was meant, which may lie on the other side of a whole one. */
    const double doubt = product * (is_double ? 0x1p-50 : 0x1p-22), rest = product - (double)whole;
    return factor == 1 || *is_exact || (rest > doubt && 1 - rest > doubt) ? whole : -1;
}

static int64_t whole_of_decimal(const ps_leaf *leaf, ps_slice bytes, uint32_t factor, bool *is_exact) {
    __extension__ typedef unsigned __int128 wide;
    static const uint32_t powers[] = {1,      10,      100,      1000,      10000,
                                      100000, 1000000, 10000000, 100000000, 1000000000};
    enum { MOST_SCALE = 38, STEP = PS_COUNT(powers) - 1 };
    uint64_t halves[2];
    int64_t narrow;
    wide value, power = powers[leaf->scale % STEP];
    if (leaf->type >= PS_STORED_BYTES && bytes.size - 1 < sizeof halves && !(bytes.data[0] & 0x80)) {
        /* Its bytes come highest first. Pages have room behind them. */
        memcpy(halves, bytes.data, sizeof halves);
        value = ((wide)be64toh(halves[0]) << 64 | be64toh(halves[1])) >> 8 * (sizeof halves - bytes.size);
    } else if (leaf->type < PS_STORED_BYTES && ps_value_integer(leaf, bytes, &narrow) && narrow >= 0) {
        value = (uint64_t)narrow;
    } else {
        return -1;
    }
    if (leaf->scale > MOST_SCALE || __builtin_mul_overflow(value, factor, &value))
        return -1;
    for (unsigned i = 0; i < leaf->scale / STEP; i++)
        power *= powers[STEP];
    const wide whole = value / power;
    *is_exact = whole * power == value;
    return whole <= INT64_MAX ? (int64_t)whole : -1;
}

static inline int64_t whole_part(const ps_leaf *leaf, ps_slice bytes, uint32_t factor, bool *is_exact) {
    int64_t value;
    *is_exact = true;
    if (leaf->meaning != PS_MEANS_NUMBER)
        return leaf->meaning == PS_MEANS_FLOAT ? whole_of_float(bytes, factor, is_exact) : -1;
    if (leaf->scale > 0 || leaf->type >= PS_STORED_BYTES || factor > 1)
        return whole_of_decimal(leaf, bytes, factor, is_exact);
    return ps_value_integer(leaf, bytes, &value) && value >= 0 ? value : -1;
}

static inline bool take_time(ps_consumer *consumer, const ps_leaf *leaf, ps_slice bytes, int64_t *time) {
    static const int64_t ten_digits = 1000000000, twelve_digits = 100000000000;
    bool is_exact;
    if (leaf->meaning != PS_MEANS_TIMESTAMP) {
        for (*time = whole_part(leaf, bytes, 1, &is_exact); *time >= twelve_digits;)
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
        int64_t value = whole_part(leaf, bytes, 1, &is_exact);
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
    const uint32_t factor = field == PS_DURATION ? ps_unit_factor(consumer->unit) : 1;
    const int64_t value = whole_part(leaf, bytes, factor, &is_exact);
    if (value < 0 || value > UINT32_MAX || field == PS_EVENT)
        return false;
    if (field == PS_GAME) {
        batch->marks[row].game = (uint32_t)value;
        return is_exact && consumer->job->input.games.names.count == 0;
    }
    batch->durations[row] =
        factor > 1 ? (uint32_t)value : ps_duration_seconds((uint32_t)value, consumer->unit);
    return batch->durations[row] <= PS_MAX_DURATION_SECONDS;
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

const ps_batch *ps_convert_batch(ps_converter *converter, ps_field field, const ps_leaf *leaf,
                                 const ps_values *values, size_t first, size_t count) {
    converter->leaf = leaf;
    converter->values = values;
    converter->field = field;
    converter->first = first;
    converter->cells.batch.count = count;
    ps_batch_start(&converter->cells.batch);
    fill_batch(converter);
    return &converter->cells.batch;
}

void ps_convert(ps_converter *converter, ps_field field, const ps_leaf *leaf, const ps_values *values,
                size_t first, size_t count, void *out) {
    for (size_t done = 0; done < count; done += PS_BATCH_ROWS) {
        const ps_batch *batch = ps_convert_batch(converter, field, leaf, values, first + done,
                                                 PS_MIN(count - done, PS_BATCH_ROWS));
        if (field == PS_PLAYER)
            keep_players(batch, (ps_mark *)out + done);
        else
            keep_numbers(batch, field, (int64_t *)out + done);
    }
}
