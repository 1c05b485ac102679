#ifndef PLAYSHARE_INGEST_ROWS_VALUES_HOUR_MEMO_H
#define PLAYSHARE_INGEST_ROWS_VALUES_HOUR_MEMO_H

#include <string.h>

#include "base/buffer.h"
#include "base/memory.h"
#include "ingest/rows/values/clock_text.h"
#include "ingest/rows/values/timestamp.h"

/* Lets the kernels read a time in any form or pattern by its minutes and seconds alone, once they know its
 * hour. Nothing here understands the form: it is learnt by changing digits, and asking ps_timestamp_parse
 * again. */

enum { PS_HOUR_MEMO_BITS = 9, PS_HOUR_MEMO_BYTES = 64 };

/* A time matches if each of its bytes, XORed with `text`, is at most `limits`. */
typedef struct {
    char text[PS_HOUR_MEMO_BYTES];
    uint8_t limits[PS_HOUR_MEMO_BYTES];
    int64_t start;
    uint8_t minutes_at;
    bool has_seconds;
} ps_hour_memo;

/* Starts zeroed. */
typedef struct {
    uint8_t sizes[1 << PS_HOUR_MEMO_BITS]; /* 0 for a place without a memo. */
    ps_hour_memo items[1 << PS_HOUR_MEMO_BITS];
    uint64_t misses;
} ps_hour_memos;

/* By what stands before the first colon, and by a letter such as that of "PM". Reads eight bytes from the
 * time's start and before that colon. */
static inline size_t ps_hour_memo_place(const char *time, size_t size, size_t colon) {
    uint64_t front, hour;
    memcpy(&front, time, sizeof front);
    memcpy(&hour, time + PS_MAX(colon, sizeof hour) - sizeof hour, sizeof hour);
    const uint8_t letter = (uint8_t)time[size - 2];
    const uint64_t key = colon < sizeof hour ? (uint8_t)time[0] + 256U * (uint8_t)time[1]
                                             : front * 0xD6E8FEB86659FD93U + __builtin_bswap64(hour);
    return (key + (size << 24) + (letter > '9' ? (uint64_t)letter << 32 : 0)) * 0x9E3779B97F4A7C15U >>
           (64 - PS_HOUR_MEMO_BITS);
}

static inline int64_t ps_hour_memo_time(const ps_hour_memo *memo, const char *time) {
    const char *clock = time + memo->minutes_at;
    return memo->start + (int64_t)ps_two_digits(clock) * 60 +
           (memo->has_seconds ? ps_two_digits(clock + 3) : 0);
}

void ps_hour_memos_clear(ps_hour_memos *memos);
void ps_hour_memos_learn(ps_hour_memos *memos, ps_slice text, const ps_time_rules *rules,
                         int64_t unix_seconds);

#endif
