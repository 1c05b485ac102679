/* The single steps of sending: each leaves the store so that a run may be killed after it. */
#ifndef PS_CLI_SENDING_FLIGHT_H
#define PS_CLI_SENDING_FLIGHT_H

#include "chain/signing/signer.h"
#include "cli/run.h"
#include "store/records/books.h"

typedef struct {
    ps_run_state *run;
    ps_view *view;
    ps_signer signer;
    uint32_t epoch; /* PS_NO_EPOCH for a harvest of its own. */
    ps_book book;
} ps_flight;

typedef struct {
    bool found;
    bool succeeded;
    bool was_settle;
    uint64_t block;
    ps_hash hash;
} ps_receipt;

/* Signs the calldata with the flight's nonce, or a new one if it has none, and stores it durably. With fees
 * above the last attempt's; if the ceiling leaves no room for that, or for the base fee, it is PS_LATER. */
ps_status ps_flight_sign(ps_flight *flight, ps_slice calldata, uint64_t gas, ps_error *error);
/* Broadcasts the last attempt. `complaint` gets what the node had against it, which proves nothing. */
void ps_flight_broadcast(ps_flight *flight, ps_phrase *complaint);
ps_status ps_flight_find_receipt(ps_flight *flight, ps_receipt *receipt, ps_error *error);
/* Whether the nonce is spent as of the view's block. */
ps_status ps_flight_is_spent(ps_flight *flight, bool *spent, ps_error *error);
/* Stores where the settlement was mined, or with a `block` of 0 that none of the attempts can be any more. */
ps_status ps_flight_land(ps_flight *flight, uint64_t block, const char *event, const char *detail,
                         ps_error *error);

/* The last attempt, decoded. */
ps_transaction ps_flight_last(const ps_flight *flight);
bool ps_is_settle(ps_slice calldata);

#endif
