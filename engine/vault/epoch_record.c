#include "engine/vault/epoch_record.h"

#include <stdlib.h>

void ps_epoch_record_codec(ps_codec *codec, void *epoch_record) {
    ps_epoch_record *record = epoch_record;
    ps_approval *approval = &record->approval;
    ps_codec_bool(codec, &record->skipped);
    ps_codec_u64(codec, &record->pinned_below);
    ps_codec_bool(codec, &record->first_plan);
    ps_codec_bool(codec, &record->notes.file_failed);
    ps_codec_bool(codec, &record->with_safe);
    ps_codec_i64(codec, &approval->deadline);
    ps_codec_bytes(codec, &approval->calldata_hash, sizeof approval->calldata_hash);
    ps_codec_bytes(codec, &approval->rule_digest, sizeof approval->rule_digest);
    ps_codec_bytes(codec, approval->signature, sizeof approval->signature);
    ps_codec_bytes(codec, &record->sender, sizeof record->sender);
    ps_codec_u64(codec, &record->nonce);
    PS_CODEC_ARRAY(codec, record->attempts, record->attempt_count);
    for (size_t i = 0; i < record->attempt_count; i++) {
        ps_codec_buffer(codec, &record->attempts[i].raw);
        ps_codec_i64(codec, &record->attempts[i].signed_at);
    }
    ps_codec_u64(codec, &record->mined_block);
}

void ps_plan_notes_codec(ps_codec *codec, void *notes) {
    ps_plan_notes *record = notes;
    ps_codec_u32(codec, &record->shortfall.minutes);
    ps_codec_u64(codec, &record->shortfall.players);
    ps_codec_u64(codec, &record->shortfall.usual_players);
    ps_codec_text(codec, &record->bundle_folder);
    ps_codec_text(codec, &record->reexported_file);
}

bool ps_epoch_record_is_under_way(const ps_epoch_record *epoch_record, bool settled) {
    return epoch_record->attempt_count > 0 && !(settled && epoch_record->mined_block);
}

void ps_epoch_record_drop_attempts(ps_epoch_record *epoch_record) {
    for (size_t i = 0; i < epoch_record->attempt_count; i++)
        ps_buffer_free(&epoch_record->attempts[i].raw);
    free(epoch_record->attempts);
    epoch_record->attempts = NULL;
    epoch_record->attempt_count = epoch_record->mined_block = 0;
}

void ps_epoch_record_free(ps_epoch_record *epoch_record) {
    ps_epoch_record_drop_attempts(epoch_record);
    free(epoch_record->notes.bundle_folder);
    free(epoch_record->notes.reexported_file);
    *epoch_record = (ps_epoch_record){0};
}
