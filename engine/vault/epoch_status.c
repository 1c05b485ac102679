#include "engine/vault/epoch_status.h"

const char *ps_stage_name(ps_stage stage) {
    static const char *const names[] = {"open", "skipped", "planned", "sent", "settled", "final", "swept"};
    return names[stage];
}

void ps_epoch_status_init(ps_epoch_status *epoch_status) {
    *epoch_status = (ps_epoch_status){0};
    ps_call_init(&epoch_status->planned);
}

void ps_epoch_status_free(ps_epoch_status *epoch_status) {
    ps_epoch_record_free(&epoch_status->epoch_record);
    ps_call_free(&epoch_status->planned);
}

static ps_stage stage_of(const ps_epoch_status *epoch_status, bool settled) {
    if (epoch_status->settled && epoch_status->settled->swept_at)
        return PS_STAGE_SWEPT;
    if (settled)
        return epoch_status->settled && epoch_status->settled->final ? PS_STAGE_FINAL : PS_STAGE_SETTLED;
    /* One that was mined and is not settled has been dropped by a reorg. */
    if (epoch_status->epoch_record.attempt_count > 0 && epoch_status->epoch_record.mined_block == 0)
        return PS_STAGE_SENT;
    return epoch_status->has_plan               ? PS_STAGE_PLANNED
           : epoch_status->epoch_record.skipped ? PS_STAGE_SKIPPED
                                                : PS_STAGE_OPEN;
}

const ps_call *ps_epoch_status_call(const ps_epoch_status *epoch_status) {
    return epoch_status->settled    ? &epoch_status->settled->call
           : epoch_status->has_plan ? &epoch_status->planned
                                    : NULL;
}

void ps_epoch_status_conclude(ps_epoch_status *epoch_status, const ps_chain_state *chain, uint32_t epoch) {
    epoch_status->settled = ps_chain_state_settlement(chain, epoch);
    epoch_status->differs = epoch_status->has_plan && epoch_status->settled &&
                            !ps_call_equal(&epoch_status->planned, &epoch_status->settled->call);
    epoch_status->stage = stage_of(epoch_status, ps_vault_is_settled(&chain->vault, epoch));
}
