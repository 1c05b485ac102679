#include "base/clock.h"

#include <time.h>

int64_t ps_monotonic_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

int64_t ps_monotonic_ms(void) {
    return ps_monotonic_ns() / 1000000;
}

void ps_sleep_ms(uint64_t milliseconds) {
    nanosleep(&(struct timespec){(time_t)(milliseconds / 1000), (long)(milliseconds % 1000) * 1000000}, NULL);
}
