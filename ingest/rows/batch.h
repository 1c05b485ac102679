/* Some rows of a file, as columns that are the same for every format. A format's reader fills them, and
 * ingest/rows/marking.h turns them into marks. A value that the reader cannot convert by itself goes through
 * ingest/rows/cell.h. */
#ifndef PS_INGEST_ROWS_BATCH_H
#define PS_INGEST_ROWS_BATCH_H

#include <string.h>

#include "engine/minutes/mark.h"
#include "ingest/rows/report.h"
#include "ingest/rows/values/length.h"
#include "ingest/rows/values/number.h"

enum { PS_BATCH_ROWS = PS_MARK_BATCH, PS_WHOLE_ROW = PS_FIELDS /* In place of a field. */ };

typedef enum { PS_CELL_TEXT, PS_CELL_EMPTY, PS_CELL_NOT_TEXT } ps_cell_kind;

/* One value, as the file has it. */
typedef struct {
    ps_cell_kind kind;
    ps_slice text; /* Trimmed UTF-8, good until the next cell is read. */
    ps_decimal_mark decimal;
    bool has_own_unit; /* A length that is not in the consumer's unit. */
    ps_duration_unit unit;
    bool is_iso_time; /* It was stored as a time, so input.time_format does not apply. */
} ps_cell;

#define PS_EMPTY_CELL ((ps_cell){PS_CELL_EMPTY, .text = {"", 0}})

/* What only the reader knows of a batch's rows. Each function gets the batch's `reader`. */
typedef struct {
    /* Empty for a field that the file lacks. */
    ps_cell (*cell)(void *reader, size_t row, size_t field);
    /* The number by which a person finds the row in the file. NULL where the batch holds values and no rows.
     */
    uint64_t (*line)(void *reader, size_t row);
    /* False for filler, such as a repeated header, which is not counted at all. */
    bool (*is_data)(void *reader, size_t row);
    /* Hands the row, in a form that can be mended, to ps_consumer_reject. False if it proves to be filler. */
    bool (*reject)(void *reader, size_t row, ps_reject_kind kind, size_t field, const char *reason);
} ps_row_origin;

typedef struct {
    uint32_t seconds; /* Since some base. */
    uint32_t duration;
} ps_row_time;

/* What all rows of a batch share, where their times come as row times. */
typedef struct {
    int64_t time_base;
    uint32_t player_tag; /* PS_TAG_LIMIT for text of any size. */
    bool is_clock;       /* The time's digits are "HH:MM:SS", and else the last eight of a Unix time. */
    bool has_duration;
} ps_row_form;

/* Starts zeroed, but for its origin and reader. */
typedef struct {
    _Alignas(64) ps_mark marks[PS_BATCH_ROWS]; /* The player and the game. */
    int64_t times[PS_BATCH_ROWS];              /* In Unix seconds. */
    uint32_t durations[PS_BATCH_ROWS];
    bool dropped[PS_BATCH_ROWS];          /* Its event is not play, or it was rejected. */
    ps_row_time row_times[PS_BATCH_ROWS]; /* The times and durations in their narrow form. */
    size_t count;
    size_t dropped_count;
    uint32_t player_tag;                   /* Of all the rows, where that is known; else PS_TAG_LIMIT. */
    bool any_wide;                         /* A mark points to its player's id. */
    ps_buffer long_players[PS_BATCH_ROWS]; /* Those ids, where they are not in the file as they stand. */
    const ps_row_origin *origin;
    void *reader;
} ps_batch;

/* Before the columns are filled. */
static inline void ps_batch_start(ps_batch *batch) {
    if (batch->dropped_count > 0)
        memset(batch->dropped, 0, sizeof batch->dropped);
    batch->dropped_count = 0;
    batch->any_wide = false;
    batch->player_tag = PS_TAG_LIMIT;
}

static inline void ps_batch_drop(ps_batch *batch, size_t row) {
    batch->dropped[row] = true;
    batch->dropped_count++;
}

/* A long key is copied, unless it lasts until the batch has been marked. */
static inline void ps_batch_set_player(ps_batch *batch, size_t row, ps_player player, bool lasts) {
    const bool is_wide = ps_tag_bytes(player.tag) > PS_MARK_KEY_BYTES;
    if (is_wide && !lasts) {
        ps_buffer *kept = &batch->long_players[row];
        ps_buffer_clear(kept);
        ps_buffer_add(kept, player.bytes, ps_tag_bytes(player.tag));
        player.bytes = (const uint8_t *)kept->data;
    }
    batch->any_wide |= is_wide;
    ps_mark_set_player(&batch->marks[row], player);
}

static inline void ps_batch_free(ps_batch *batch) {
    for (size_t row = 0; row < PS_BATCH_ROWS; row++)
        ps_buffer_free(&batch->long_players[row]);
}

#endif
