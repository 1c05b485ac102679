/* Which epochs are due, and whether one is ready. This decides from facts alone, and reads nothing. */
#ifndef PS_WORKFLOW_NIGHT_DUE_H
#define PS_WORKFLOW_NIGHT_DUE_H

#include "engine/vault/epoch_status.h"
#include "store/records/journal.h"

typedef struct {
    uint32_t first;
    uint32_t end;
} ps_epoch_range;

/* The epochs that have ended `grace_seconds` ago, from the one that the schedule has, or that a first run
 * starts at. */
ps_epoch_range ps_find_due_range(const ps_vault *vault, int64_t genesis, uint64_t grace_seconds,
                                 ps_schedule schedule);
bool ps_is_due(ps_epoch_range range, uint32_t epoch, ps_stage stage);

typedef enum { PS_FILE_UNSET, PS_FILE_MISSING, PS_FILE_THERE } ps_awaited_file;

typedef struct {
    ps_awaited_file weights;
    ps_awaited_file ready_file;
    uint64_t rows;       /* That start in the epoch. */
    int64_t latest_time; /* Of any row that has a part in it, or in a later one. */
    int64_t end_time;
    uint64_t tail_minutes;
    ps_shortfall shortfall;
    bool is_lone; /* It has one player where several are usual, as when a fast clock dates a row ahead. */
    uint64_t later_players; /* The most that a later epoch has. */
    bool out_of_patience;   /* It has waited for nightly.empty_days. */
} ps_readiness_facts;

typedef enum {
    PS_READY,
    PS_READY_IN_DOUBT, /* It ends early, and no more is to be expected: a person has to judge. */
    PS_AWAITS_LAST_PLAYERS,
    PS_AWAITS_WEIGHTS,
    PS_AWAITS_ANY_ROW,
    PS_AWAITS_OTHER_PLAYERS,
    PS_AWAITS_READY_FILE,
    PS_AWAITS_LAST_ROWS
} ps_readiness;

ps_readiness ps_judge_readiness(const ps_readiness_facts *facts);

#endif
