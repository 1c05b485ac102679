/* Lets the kernels read the ISO times of a day that they know by their time of day alone. */
#ifndef PS_INGEST_ROWS_VALUES_DAY_MEMO_H
#define PS_INGEST_ROWS_VALUES_DAY_MEMO_H

#include <string.h>

#include "ingest/rows/values/timestamp.h"

enum { PS_DAY_MEMO_BITS = 9, PS_DAY_MEMOS = 1 << PS_DAY_MEMO_BITS, PS_MEMO_BYTES = 48 };

/* What the ISO times of one day, zone and length share, learnt from the first of them. A time matches if each
 * of its bytes, XORed with `text`, is at most `limits`. That leaves the values of the clock's digits. */
typedef struct {
    char text[PS_MEMO_BYTES];
    uint8_t limits[PS_MEMO_BYTES];
    size_t size;
    int64_t midnight;
} ps_day_memo;

/* Of the day and the offset, since each player's device may write its own. Reads the eight bytes before the
 * time's end. */
static inline size_t ps_day_hash(const char *time, size_t size) {
    uint64_t end;
    memcpy(&end, time + size - sizeof end, sizeof end);
    /* In a clock and its offset, only the sign is odd and lacks bit 4. */
    const uint64_t signs = end & ~end >> 4 & 0x0101010101010101U;
    const size_t day = 31U * (uint8_t)time[6] + 10U * (uint8_t)time[8] + (uint8_t)time[9];
    return day + ((end & -signs) * 0x9E3779B97F4A7C15U >> (64 - PS_DAY_MEMO_BITS));
}

/* The days of a month, in eight lengths, each have a place of their own. */
static inline size_t ps_day_memo_place(size_t day_hash, size_t size) {
    return (day_hash + 64 * size) % PS_DAY_MEMOS;
}

void ps_day_memos_clear(ps_day_memo days[PS_DAY_MEMOS]);
/* Remembers the day of a time that was read from `text`, if that is in ISO form. False if not. */
bool ps_day_memos_learn(ps_day_memo days[PS_DAY_MEMOS], ps_slice text, const ps_time_rules *rules,
                        const ps_timestamp *time);

#endif
