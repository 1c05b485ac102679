/* Decimal numbers as exports and spreadsheets write them, read exactly. */
#ifndef PS_INGEST_ROWS_VALUES_NUMBER_H
#define PS_INGEST_ROWS_VALUES_NUMBER_H

#include "base/buffer.h"

typedef enum {
    PS_READ,
    PS_UNREADABLE,
    PS_AMBIGUOUS /* Two readings give two values, and only a setting can tell which is meant. */
} ps_reading;

/* Which mark is the decimal one. That matters only for one mark before three digits, as in 1,234. */
typedef enum {
    PS_DECIMAL_UNKNOWN,
    PS_DECIMAL_POINT,
    PS_DECIMAL_COMMA,
    PS_DECIMAL_LIKELY_POINT /* 1.234 is a fraction, but 1,234 could be either. */
} ps_decimal_mark;

enum { PS_NUMBER_MAX_DIGITS = 120 };

typedef struct {
    bool negative; /* Never for zero. */
    bool scientific;
    int count;
    int point; /* How many digits stand before the decimal mark. It may lie outside them. */
    char digits[PS_NUMBER_MAX_DIGITS + 1];
} ps_number;

/* `text` is trimmed. Takes a sign, groups of thousands, a fraction and an exponent. */
ps_reading ps_number_parse(ps_slice text, ps_decimal_mark mark, ps_number *number);
bool ps_number_is_whole(const ps_number *number);
/* The magnitude times `factor`, at most 100,000, over 10 to the power `shift`, cut down. It stops at
 * INT64_MAX.
 */
int64_t ps_number_scaled(const ps_number *number, int factor, int shift);

/* A game's id: "12", or "12.0" from a column of floats. */
ps_reading ps_game_id_parse(ps_slice text, ps_decimal_mark mark, uint32_t *id);

/* The remedy for PS_AMBIGUOUS. */
#define PS_DECIMAL_REMEDY "could be a fraction or a group of thousands. Set input.decimal to point or comma"

#endif
