/* Elapsed time, which setting the machine's date does not move. */
#ifndef PS_BASE_CLOCK_H
#define PS_BASE_CLOCK_H

#include <stdint.h>

int64_t ps_monotonic_ns(void);
int64_t ps_monotonic_ms(void);
void ps_sleep_ms(uint64_t milliseconds);

#endif
