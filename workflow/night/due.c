#include "workflow/night/due.h"

#include "base/calendar.h"
#include "base/memory.h"

ps_epoch_range ps_find_due_range(const ps_vault *vault, int64_t genesis, uint64_t grace_seconds,
                                 ps_schedule schedule) {
    const int64_t current = ps_epoch_at(genesis, vault->timestamp),
                  end = ps_epoch_at(genesis, vault->timestamp - (int64_t)grace_seconds);
    const uint32_t first = schedule.started       ? schedule.first_epoch
                           : vault->settled_count ? vault->settled_epochs[vault->settled_count - 1] + 1
                                                  : (uint32_t)PS_MAX(current - 1, 0);
    return (ps_epoch_range){first, (uint32_t)PS_MAX(end, 0)};
}

bool ps_is_due(ps_epoch_range range, uint32_t epoch, ps_stage stage) {
    return epoch >= range.first && epoch < range.end && stage < PS_STAGE_SETTLED && stage != PS_STAGE_SKIPPED;
}

ps_readiness ps_judge_readiness(const ps_readiness_facts *facts) {
    if (facts->weights == PS_FILE_MISSING)
        return PS_AWAITS_WEIGHTS;
    if (facts->weights == PS_FILE_UNSET && facts->rows == 0)
        return PS_AWAITS_ANY_ROW;
    if (facts->ready_file == PS_FILE_MISSING)
        return PS_AWAITS_READY_FILE;
    if (facts->weights == PS_FILE_THERE || facts->ready_file == PS_FILE_THERE || facts->tail_minutes == 0)
        return PS_READY;
    if (facts->is_lone)
        return PS_AWAITS_OTHER_PLAYERS;
    /* Once the exporter has moved on to later play, waiting tells nothing more. */
    if (facts->shortfall.minutes)
        return facts->out_of_patience || 3 * facts->later_players > facts->shortfall.usual_players
                   ? PS_READY_IN_DOUBT
                   : PS_AWAITS_LAST_PLAYERS;
    return facts->latest_time < facts->end_time - (int64_t)facts->tail_minutes * 60 ? PS_AWAITS_LAST_ROWS
                                                                                    : PS_READY;
}
