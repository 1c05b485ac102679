#include "workflow/chain/connection.h"

bool ps_has_node(const ps_session *session) {
    return *session->chain_options.rpc.url && !*session->chain_options.state_path;
}

ps_status ps_load_abi(ps_session *session, ps_error *error) {
    const ps_chain_options *options = &session->chain_options;
    if (session->node.abi.document || !*options->abi_path)
        return PS_OK;
    return ps_abi_load(options->abi_path, options->field_names, options->field_settings, &session->node.abi,
                       error);
}

ps_status ps_connect(ps_session *session, ps_error *error) {
    const ps_chain_options *options = &session->chain_options;
    ps_node *node = &session->node;
    if (node->rpc)
        return PS_OK;
    if (!*options->rpc.url)
        return ps_fail(error, PS_USAGE,
                       "this needs a node. Set chain.rpc, or PLAYSHARE_CHAIN_RPC in the environment");
    if (!options->has_contract)
        return ps_fail(error, PS_USAGE, "set chain.contract to the address of Sandbox.sol");
    node->contract = options->contract;
    node->multicall = options->multicall;
    node->chain_id = options->chain_id;
    PS_TRY(ps_load_abi(session, error));
    return ps_rpc_open(options->rpc, &node->rpc, error);
}

ps_status ps_find_operator(ps_session *session, ps_address *address, ps_error *error) {
    *address = session->chain_options.operator_address;
    if (session->chain_options.has_operator)
        return PS_OK;
    if (!session->node.abi.has_operator)
        return ps_fail(error, PS_USAGE,
                       "set chain.operator to the address that calls settle(): the ABI has no operator()");
    return ps_node_operator(&session->node, address, error);
}
