/* What every workflow works with: the store, the way to the chain, and someone to tell. */
#ifndef PS_WORKFLOW_SESSION_H
#define PS_WORKFLOW_SESSION_H

#include "chain/node.h"
#include "store/store.h"
#include "workflow/notice.h"

/* The chain.* settings, and what the command says of the chain. Borrows its texts, which are empty where
 * unset. */
typedef struct {
    ps_rpc_options rpc;
    const char *state_path; /* A state file, which then stands in for the node. */
    const char *abi_path;
    const char *field_names[PS_ABI_FIELDS];
    const char *field_settings[PS_ABI_FIELDS];
    uint64_t chain_id;
    bool chain_id_given;
    bool has_contract;
    bool has_operator;
    ps_address contract;
    ps_address operator_address;
    ps_address multicall;
    bool has_signer;
    uint64_t max_lag_seconds;
    bool full;            /* Ask for every epoch since the genesis. */
    uint32_t asked_epoch; /* One to ask for in any case, or PS_NO_EPOCH. */
} ps_chain_options;

typedef struct {
    ps_store *store;
    int64_t genesis;
    uint64_t budget_bytes; /* What may be held in memory before it spills. */
    ps_chain_options chain_options;
    const ps_job *job; /* Of the telemetry that was read last, or NULL. */
    ps_node node;      /* Zeroed until ps_connect. */
    ps_listener listener;
} ps_session;

void ps_tell(const ps_session *session, ps_notice notice);
/* Adds a decision to the store's journal. Needs the lock. */
ps_status ps_journal(ps_session *session, uint32_t epoch, const char *event, ps_error *error,
                     const char *format, ...) PS_PRINTF(5, 6);
/* The same as a commit of its own. */
ps_status ps_journal_alone(ps_session *session, uint32_t epoch, const char *event, const char *detail,
                           ps_error *error);

void ps_session_close(ps_session *session);

#endif
