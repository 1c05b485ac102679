#include "bench/day.h"

#include <math.h>
#include <stdlib.h>

enum { DAY_SECONDS = 86400, JITTER_MS = 3000, SESSIONS_FOR_EACH_PLAYER = 2 };

uint64_t day_random(uint64_t *state) {
    uint64_t value = *state += 0x9E3779B97F4A7C15U;
    value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9U;
    value = (value ^ value >> 27) * 0x94D049BB133111EBU;
    return value ^ value >> 31;
}

static double uniform(uint64_t *state) {
    return ((double)(day_random(state) >> 11) + 0.5) / 0x1p53;
}

static void *allocate(size_t count, size_t size) {
    void *memory = calloc(count + 1, size);
    if (!memory)
        abort();
    return memory;
}

/* Zipf's law, with ids that do not follow popularity. */
static uint32_t pick_game(uint64_t *state, uint32_t games) {
    uint64_t rank = (uint64_t)exp(uniform(state) * log(games + 1.0)) - 1;
    return (uint32_t)(rank * 1000003 % games) + 1;
}

static uint32_t pick_start_ms(uint64_t *state) {
    for (;;) {
        double time = uniform(state);
        if (uniform(state) * 1.6 < 1 + 0.6 * cos(2 * M_PI * (time - 20.0 / 24)))
            return (uint32_t)(time * DAY_SECONDS * 1000);
    }
}

static void play_sessions(day_spec spec, heartbeat *rows) {
    uint64_t state = spec.seed, count = 0;
    /* Log-normal lengths, whose mean is the median times e^0.5. */
    double median_beats = (double)spec.rows / SESSIONS_FOR_EACH_PLAYER / spec.players / exp(0.5);
    for (uint64_t session = 0; count < spec.rows; session++) {
        uint32_t player =
            session < spec.players ? (uint32_t)session : (uint32_t)(pow(uniform(&state), 2) * spec.players);
        uint64_t taste = spec.seed ^ (uint64_t)player << 24;
        uint32_t game = pick_game(uniform(&state) < 0.55 ? &taste : &state, spec.games);
        double normal = sqrt(-2 * log(uniform(&state))) * cos(2 * M_PI * uniform(&state));
        uint64_t beats = (uint64_t)(median_beats * exp(normal)) + 1, time = pick_start_ms(&state);
        for (; beats > 0 && count < spec.rows; beats--, time += (uint64_t)HEARTBEAT_SECONDS * 1000) {
            uint64_t jittered = time + day_random(&state) % JITTER_MS;
            if (jittered >= (uint64_t)DAY_SECONDS * 1000)
                break;
            heartbeat row = {(uint32_t)jittered, player, game};
            rows[count++] = row;
            if (day_random(&state) % 49 == 0 && count < spec.rows)
                rows[count++] = row;
        }
    }
}

heartbeat *day_generate(day_spec spec) {
    heartbeat *played = allocate(spec.rows, sizeof *played), *sorted = allocate(spec.rows, sizeof *sorted);
    uint64_t *starts = allocate(DAY_SECONDS, sizeof *starts);
    play_sessions(spec, played);
    for (uint64_t i = 0; i < spec.rows; i++)
        starts[played[i].millisecond / 1000 + 1]++;
    for (size_t second = 0; second < DAY_SECONDS; second++)
        starts[second + 1] += starts[second];
    for (uint64_t i = 0; i < spec.rows; i++)
        sorted[starts[played[i].millisecond / 1000]++] = played[i];
    free(starts);
    free(played);
    return sorted;
}

void day_shuffle(heartbeat *rows, uint64_t count, uint64_t seed) {
    for (; count > 1; count--) {
        uint64_t other = day_random(&seed) % count;
        heartbeat last = rows[count - 1];
        rows[count - 1] = rows[other];
        rows[other] = last;
    }
}
