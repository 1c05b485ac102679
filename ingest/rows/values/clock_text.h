/* Digits in fixed places, as clocks and ISO dates have them. */
#ifndef PS_INGEST_ROWS_VALUES_CLOCK_TEXT_H
#define PS_INGEST_ROWS_VALUES_CLOCK_TEXT_H

#include "base/text.h"

/* Whether the text starts so. In the pattern, '0' is any digit and '?' is any byte. */
static inline bool ps_fits_pattern(ps_slice text, const char *pattern) {
    for (size_t i = 0; pattern[i]; i++)
        if (i >= text.size || (pattern[i] == '0' ? !ps_is_digit(text.data[i])
                                                 : pattern[i] != '?' && pattern[i] != text.data[i]))
            return false;
    return true;
}

static inline int ps_two_digits(const char *text) {
    return (text[0] - '0') * 10 + text[1] - '0';
}

#endif
