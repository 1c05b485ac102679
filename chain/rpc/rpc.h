/* JSON-RPC with a node that may throttle, stall, or answer nonsense. An error is never taken for an empty
 * answer. */
#ifndef PS_CHAIN_RPC_RPC_H
#define PS_CHAIN_RPC_RPC_H

#include "base/json.h"
#include "base/text.h"

typedef struct {
    const char *url;
    const char *name; /* For messages, in place of the URL: "the node". */
    unsigned timeout_seconds;
    unsigned retries;
    unsigned backoff_ms;          /* Before the first retry; it then doubles. */
    unsigned requests_per_second; /* The pace from the node's first sign of throttling on. */
} ps_rpc_options;

typedef struct ps_rpc ps_rpc;

ps_status ps_rpc_open(ps_rpc_options options, ps_rpc **rpc, ps_error *error);
void ps_rpc_close(ps_rpc *rpc);
uint64_t ps_rpc_request_count(const ps_rpc *rpc);

/* What a result must look like. Any other counts as a fault. */
typedef enum {
    PS_WANT_QUANTITY,
    PS_WANT_DATA,
    PS_WANT_SOME_DATA,
    PS_WANT_OBJECT,
    PS_WANT_OBJECT_OR_NULL,
    PS_WANT_ANYTHING
} ps_rpc_want;

typedef enum {
    PS_RPC_FAULT, /* Worth another try. */
    PS_RPC_ANSWERED,
    PS_RPC_REVERTED,
    PS_RPC_NOT_YET, /* The node has yet to find out. The result is null. */
    PS_RPC_STATE_GONE,
    PS_RPC_NO_METHOD,
    PS_RPC_DECLINED /* The node understood, and said no. */
} ps_rpc_outcome;

/* Set the first four, and zero the rest. It owns `params` and `result`. */
typedef struct {
    const char *method;
    json_t *params;
    ps_rpc_want want;
    bool may_run_out_of_gas; /* That then counts as a revert, and not as the node's own limit. */
    ps_rpc_outcome outcome;
    json_t *result; /* After a revert, its data, if the node gave any. */
    ps_phrase fault;
} ps_rpc_call;

void ps_rpc_call_free(ps_rpc_call *call);

/* One request, without any retry: a batch if there are several calls. Sets each outcome. */
void ps_rpc_exchange(ps_rpc *rpc, ps_rpc_call *calls, size_t count);
/* Waits before retry number `attempt`, from 0. False once the retries are used up. */
bool ps_rpc_back_off(ps_rpc *rpc, unsigned attempt);
/* Retries until each call is answered, has reverted or is told "not yet", in batches that shrink when they
 * are refused. Else PS_LATER. */
ps_status ps_rpc_ask(ps_rpc *rpc, ps_rpc_call *calls, size_t count, ps_error *error);
/* Whether the last request was turned away for coming too fast. */
bool ps_rpc_was_throttled(const ps_rpc *rpc);
/* Sets PS_LATER, with the call's fault. */
ps_status ps_rpc_give_up(ps_rpc *rpc, const ps_rpc_call *call, ps_error *error);
/* Whether the last thing given up on was state that the node no longer has. Asking resets it. */
bool ps_rpc_lost_state(ps_rpc *rpc);

#endif
