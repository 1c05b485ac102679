/* Dates and epochs, in UTC whatever the machine's zone is. */
#ifndef PS_BASE_CALENDAR_H
#define PS_BASE_CALENDAR_H

#include "base/text.h"

enum { PS_EPOCH_SECONDS = 86400, PS_EPOCH_MINUTES = 1440, PS_EPOCH_HOURS = 24 };

static inline int64_t ps_floor_divide(int64_t value, int64_t divisor) {
    return value / divisor - (value % divisor < 0);
}

bool ps_date_valid(int year, int month, int day);
/* Days since 1970-01-01. */
int64_t ps_days_from_date(int year, int month, int day);
/* "2025-12-24" and "2025-12-24T10:30:00Z". */
ps_phrase ps_date_text(int64_t unix_seconds);
ps_phrase ps_time_text(int64_t unix_seconds);
/* "40 seconds", "3 hours", "12 days". */
ps_phrase ps_duration_text(uint64_t seconds);

int64_t ps_epoch_start(int64_t genesis, uint32_t epoch);
/* The epoch that holds a time; negative before the genesis. */
int64_t ps_epoch_at(int64_t genesis, int64_t unix_seconds);
/* "epoch 20446 (2025-12-24)". */
ps_phrase ps_epoch_text(int64_t genesis, uint32_t epoch);
/* Reads "20446", or "2025-12-24" as the epoch that starts on that UTC date. */
bool ps_epoch_parse(int64_t genesis, const char *text, uint32_t *epoch);

#endif
