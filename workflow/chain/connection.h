/* The node that the settings name. */
#ifndef PS_WORKFLOW_CHAIN_CONNECTION_H
#define PS_WORKFLOW_CHAIN_CONNECTION_H

#include "engine/vault/address.h"
#include "workflow/session.h"

bool ps_has_node(const ps_session *session);
/* Fills `session->node`, once. The ABI is loaded if it is set. */
ps_status ps_connect(ps_session *session, ps_error *error);
ps_status ps_load_abi(ps_session *session, ps_error *error);
/* chain.operator, else the contract's operator(). */
ps_status ps_find_operator(ps_session *session, ps_address *address, ps_error *error);

#endif
