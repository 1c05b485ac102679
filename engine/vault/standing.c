#include "engine/vault/standing.h"

#include <stdlib.h>

void ps_standing_codec(ps_codec *codec, void *standing) {
    ps_standing *record = standing;
    ps_approval *approval = &record->approval;
    ps_codec_bool(codec, &record->skipped);
    ps_codec_u64(codec, &record->pinned_below);
    ps_codec_bool(codec, &record->first_plan);
    ps_codec_bool(codec, &record->file_failed);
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

bool ps_standing_is_under_way(const ps_standing *standing, bool settled) {
    return standing->attempt_count > 0 && !(settled && standing->mined_block);
}

void ps_standing_drop_attempts(ps_standing *standing) {
    for (size_t i = 0; i < standing->attempt_count; i++)
        ps_buffer_free(&standing->attempts[i].raw);
    free(standing->attempts);
    standing->attempts = NULL;
    standing->attempt_count = standing->mined_block = 0;
}

void ps_standing_free(ps_standing *standing) {
    ps_standing_drop_attempts(standing);
    *standing = (ps_standing){0};
}
