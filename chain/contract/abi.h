/* What playshare takes from the operator's ABI file: the places of struct fields, by name, and the errors. */
#ifndef PS_CHAIN_CONTRACT_ABI_H
#define PS_CHAIN_CONTRACT_ABI_H

#include "base/json.h"
#include "base/text.h"
#include "engine/plan/call.h"

typedef enum {
    PS_ABI_CREATOR,
    PS_ABI_TITLE,
    PS_ABI_HIDDEN,
    PS_ABI_AMOUNT,
    PS_ABI_TOTAL_WEIGHT,
    PS_ABI_SETTLED_AT,
    PS_ABI_SWEPT_AT,
    PS_ABI_FIELDS
} ps_abi_field;

typedef struct {
    bool indirect; /* The struct has dynamic members, so the data starts with its offset. */
    uint64_t offset;
    unsigned bits;
    bool dynamic;
} ps_abi_place;

/* Starts zeroed, which stands for no file. */
typedef struct {
    json_t *document;
    const json_t *entries;
    ps_abi_place places[PS_ABI_FIELDS];
    unsigned weight_bits;
    bool has_paused;
    bool has_operator;
} ps_abi;

/* Takes a bare array, or a Foundry or Hardhat artifact. `names` and their `settings` are by ps_abi_field. */
ps_status ps_abi_load(const char *path, const char *const *names, const char *const *settings, ps_abi *abi,
                      ps_error *error);
void ps_abi_free(ps_abi *abi);

/* Each reads a field from what getGame or epochs returned. False if the data does not fit the ABI. */
bool ps_abi_number(const ps_abi *abi, ps_abi_field field, ps_slice data, mpz_t value);
bool ps_abi_text(const ps_abi *abi, ps_abi_field field, ps_slice data, ps_slice *text);
/* Dynamic bytes whose offset, counted from `base`, is in the word at `at`. */
bool ps_abi_bytes(ps_slice data, uint64_t base, uint64_t at, ps_slice *bytes);

/* Refuses a call whose figures the contract's own fields could not hold. */
ps_status ps_abi_check_fits(const ps_abi *abi, const ps_call *call, ps_error *error);
/* Appends revert data as "NotOperator()", Error(string)'s text, or a panic's meaning. Safe to print. */
void ps_abi_explain_revert(const ps_abi *abi, ps_slice data, ps_buffer *out);

#endif
