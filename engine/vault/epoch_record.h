/* What has been decided and done about one epoch, besides its plan. */
#ifndef PS_ENGINE_VAULT_EPOCH_RECORD_H
#define PS_ENGINE_VAULT_EPOCH_RECORD_H

#include "base/codec.h"
#include "base/keccak.h"
#include "engine/minutes/presence.h"
#include "engine/vault/address.h"

/* The key of the record that follows an errand: a claim, or a harvest() of its own. It is also "no epoch". */
#define PS_NO_EPOCH UINT32_MAX

enum { PS_SIGNATURE_BYTES = 65 };

typedef struct {
    int64_t deadline; /* By the chain's clock. 0 where there is no approval. */
    ps_hash calldata_hash;
    ps_hash rule_digest; /* Of the circumstances that it was given in: see ps_circumstances. */
    uint8_t signature[PS_SIGNATURE_BYTES];
} ps_approval;

/* A signed transaction. All of an epoch's share one nonce, so at most one of them can be mined. */
typedef struct {
    ps_buffer raw;
    int64_t signed_at; /* By this machine's clock. */
} ps_attempt;

/* The circumstances in which a plan was frozen. Starts zeroed. */
typedef struct {
    bool file_failed;       /* A telemetry file failed in that run. */
    ps_shortfall shortfall; /* Its telemetry may end early. */
    char *bundle_folder;    /* Absolute; NULL or empty where it is not known. */
    char *reexported_file;  /* One that has lost play since; likewise. */
} ps_plan_notes;

static inline bool ps_notes_name_reexport(const ps_plan_notes *notes) {
    return notes->reexported_file && *notes->reexported_file;
}

/* All but `file_failed`, which the epoch record's own bytes hold. */
void ps_plan_notes_codec(ps_codec *codec, void *notes);

/* Starts zeroed, which is also how an epoch without a record stands. */
typedef struct {
    bool skipped;
    uint64_t pinned_below; /* The plan saw the generations with lower numbers. */
    bool first_plan;
    ps_plan_notes notes;
    bool with_safe; /* The plan went out as a batch for a Safe. */
    ps_approval approval;
    ps_address sender;
    uint64_t nonce;
    ps_attempt *attempts; /* Kept after a settlement, since a reorg may call for them again. */
    size_t attempt_count;
    uint64_t mined_block; /* Of the receipt, or 0. */
} ps_epoch_record;

void ps_epoch_record_codec(ps_codec *codec, void *epoch_record);
/* Whether one of its transactions may still be mined. */
bool ps_epoch_record_is_under_way(const ps_epoch_record *epoch_record, bool settled);
/* For when the nonce is spent, and none of them can be mined any more. */
void ps_epoch_record_drop_attempts(ps_epoch_record *epoch_record);
void ps_epoch_record_free(ps_epoch_record *epoch_record);

#endif
