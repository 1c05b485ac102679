/* A seeded, made-up day of play: sessions of 30-second heartbeats, busier in the evening, with a few games
 * and a few players far ahead of the rest. */
#ifndef PS_BENCH_DAY_H
#define PS_BENCH_DAY_H

#include <stddef.h>
#include <stdint.h>

enum { HEARTBEAT_SECONDS = 30 };

typedef struct {
    uint64_t seed;
    uint64_t rows;
    uint32_t players;
    uint32_t games;
} day_spec;

typedef struct {
    uint32_t millisecond; /* Of the day. */
    uint32_t player;
    uint32_t game; /* From 1. */
} heartbeat;

/* `spec.rows` heartbeats, 2% of them duplicates, in time order. The caller frees them. */
heartbeat *day_generate(day_spec spec);
void day_shuffle(heartbeat *rows, uint64_t count, uint64_t seed);
/* SplitMix64. */
uint64_t day_random(uint64_t *state);

#endif
