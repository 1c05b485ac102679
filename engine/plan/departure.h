/* Whether an epoch's play departs from that of the epochs before it, as when an export is short or a farm has
 * started. */
#ifndef PS_ENGINE_PLAN_DEPARTURE_H
#define PS_ENGINE_PLAN_DEPARTURE_H

#include "engine/plan/plan.h"

enum { PS_RECENT_EPOCHS = 7 };

/* 0 turns a test off. */
typedef struct {
    uint64_t hour_minutes;
    uint64_t total_factor;
    uint64_t leap_bps;
} ps_departure_limits;

/* Appends "; <what>" for each departure. Only the plans' play by hour and their games' points are used. */
void ps_find_departures(const ps_plan *plan, const ps_plan recent[PS_RECENT_EPOCHS],
                        ps_departure_limits limits, ps_buffer *out);

#endif
