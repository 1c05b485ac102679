/* Whether an epoch's play departs from that of the epochs before it, as when an export is short or a farm has
 * started. */
#ifndef PS_ENGINE_PLAN_ANOMALY_H
#define PS_ENGINE_PLAN_ANOMALY_H

#include "engine/plan/hold.h"
#include "engine/plan/plan.h"

enum { PS_RECENT_EPOCHS = 7 };

/* 0 turns a test off. */
typedef struct {
    uint64_t hour_minutes;
    uint64_t total_factor;
    uint64_t leap_bps;
    uint64_t newcomer_leap_bps;
    uint64_t shift_bps;
} ps_anomaly_limits;

/* Adds a hold for each anomaly. Only the plans' play by hour and their rankings are used. */
void ps_find_anomalies(const ps_plan *plan, const ps_plan recent[PS_RECENT_EPOCHS], ps_anomaly_limits limits,
                       ps_holds *out);

#endif
