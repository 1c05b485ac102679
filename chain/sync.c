#include "chain/sync.h"

#include <inttypes.h>
#include <string.h>

#include "base/calendar.h"
#include "base/memory.h"
#include "chain/contract/registry.h"
#include "engine/plan/amount.h"

enum { MOST_GAMES = 10000000 };

typedef struct {
    ps_node *node;
    int64_t genesis;
    ps_chain_state *chain;
    ps_block_header head;
    /* The block that the chain state's settlements are true of. */
    uint64_t known_block;
    ps_hash known_hash;
    bool start_again;
} attempt;

static ps_status read_head(attempt *sync, uint64_t lowest, ps_error *error) {
    for (unsigned tries = 0;; tries++) {
        PS_TRY(ps_node_block(sync->node, "latest", false, &sync->head, error));
        if (sync->head.number >= lowest)
            return PS_OK;
        if (!ps_rpc_back_off(sync->node->rpc, tries))
            return ps_fail(error, PS_LATER,
                           "the node lags: it is at block %" PRIu64 ", and the store has seen block %" PRIu64
                           ". Try again later",
                           sync->head.number, lowest);
    }
}

/* If the last sync's block is still on the chain, all that it found still holds. If not, only what was final
 * does. */
static ps_status undo_reorg(attempt *sync, ps_error *error) {
    ps_chain_state *chain = sync->chain;
    ps_block_header old = sync->head;
    if (sync->known_block > 0 && sync->known_block != sync->head.number)
        PS_TRY(ps_node_block(sync->node, ps_quantity_text(sync->known_block).text, true, &old, error));
    for (size_t i = chain->settlement_count; i-- > 0 && !ps_hash_equal(old.hash, sync->known_hash);) {
        ps_settlement *settlement = &chain->settlements[i];
        if (!settlement->final) {
            ps_chain_state_remove_settlement(chain, settlement);
        } else if (settlement->changed_block > chain->point.finalized_block) {
            settlement->swept_at = 0;
            memset(settlement->claimed, false, settlement->call.count);
        }
    }
    sync->known_block = sync->head.number;
    sync->known_hash = sync->head.hash;
    return PS_OK;
}

static ps_status check_figures(const attempt *sync, const ps_reads *reads, uint64_t *epoch, uint64_t *games,
                               ps_error *error) {
    ps_vault *vault = &sync->chain->vault;
    uint64_t paused = 0;
    mpz_t unallocated_wei;
    mpz_init(unallocated_wei);
    bool sane = ps_read_word(ps_reads_result(reads, 0), 0, vault->reserved_wei) &&
                ps_read_word(ps_reads_result(reads, 1), 0, unallocated_wei) &&
                ps_read_word_u64(ps_reads_result(reads, 2), 0, epoch) &&
                ps_read_word_u64(ps_reads_result(reads, 3), 0, games) && *games <= MOST_GAMES &&
                (reads->count == 4 || ps_read_word_u64(ps_reads_result(reads, 4), 0, &paused));
    ps_phrase unallocated = ps_big_text(unallocated_wei);
    mpz_add(unallocated_wei, unallocated_wei, vault->reserved_wei);
    bool balanced = mpz_cmp(unallocated_wei, vault->balance_wei) == 0;
    mpz_clear(unallocated_wei);
    vault->paused = paused != 0;
    if (!sane)
        return ps_fail(error, PS_REFUSED,
                       "the contract's answers are not those of Sandbox.sol. Check chain.contract");
    if (!balanced)
        return ps_fail(error, PS_REFUSED,
                       "unallocated() is %s wei, which is not the balance, %s, less reserved, %s. Check "
                       "chain.contract, or try another node",
                       unallocated.text, ps_big_text(vault->balance_wei).text,
                       ps_big_text(vault->reserved_wei).text);
    int64_t expected = ps_epoch_at(sync->genesis, vault->timestamp),
            latest = vault->timestamp - (int64_t)(*epoch % UINT32_MAX) * PS_EPOCH_SECONDS;
    if (expected != (int64_t)*epoch)
        return ps_fail(error, PS_REFUSED,
                       "currentEpoch() is %" PRIu64 ", but epoch.genesis = %" PRId64 " gives %" PRId64
                       ". Set it to the contract's own, which lies from %" PRId64 " to %" PRId64,
                       *epoch, sync->genesis, expected, latest - PS_EPOCH_SECONDS + 1, latest);
    return PS_OK;
}

static ps_status read_vault(attempt *sync, uint64_t *epoch, ps_error *error) {
    static const char *const getters[] = {"reserved()", "unallocated()", "currentEpoch()", "gameCount()",
                                          "paused()"};
    ps_node *node = sync->node;
    ps_vault *vault = &sync->chain->vault;
    ps_vault_free(vault);
    ps_vault_init(vault);
    vault->chain_id = node->chain_id;
    vault->contract = node->contract;
    vault->block = sync->head.number;
    vault->timestamp = sync->head.timestamp;
    PS_TRY(ps_node_balance(node, node->contract, ps_quantity_text(vault->block).text, vault->balance_wei,
                           error));
    ps_reads reads = {0};
    uint64_t games = 0;
    for (size_t i = 0; i < PS_COUNT(getters) - !node->abi.has_paused; i++)
        ps_reads_add(&reads, getters[i], 0, 0);
    ps_status status = ps_reads_run(node, vault->block, &reads, error);
    if (status == PS_OK)
        status = check_figures(sync, &reads, epoch, &games, error);
    ps_reads_clear(&reads);
    return status == PS_OK ? ps_registry_read(node, vault->block, (uint32_t)games, vault, error) : status;
}

static void conclude(const attempt *sync, const ps_block_header *finalized) {
    ps_chain_state *chain = sync->chain;
    for (size_t i = 0; i < chain->settlement_count; i++) {
        ps_settlement *settlement = &chain->settlements[i];
        /* Ten blocks share a second, so an equal timestamp proves nothing. */
        settlement->final |=
            settlement->seen_block <= finalized->number || settlement->settled_at < finalized->timestamp;
        *PS_APPEND(chain->vault.settled_epochs, chain->vault.settled_count) = settlement->call.epoch;
    }
    chain->origin = PS_FROM_NODE;
    chain->point.block = sync->head.number;
    chain->point.block_hash = sync->head.hash;
    chain->point.finalized_block = PS_MIN(finalized->number, sync->head.number);
    mpz_set(chain->point.reserved_wei, chain->vault.reserved_wei);
    ps_chain_state_owed(chain, chain->point.owed_wei);
}

static ps_status try_once(attempt *sync, uint64_t lowest, const ps_hints *hints, ps_error *error) {
    ps_block_header finalized, again;
    uint64_t epoch = 0;
    PS_TRY(read_head(sync, lowest, error));
    PS_TRY(undo_reorg(sync, error));
    PS_TRY(read_vault(sync, &epoch, error));
    PS_TRY(ps_history_read(sync->node, sync->chain, (uint32_t)epoch, hints, error));
    PS_TRY(ps_node_block(sync->node, "finalized", true, &finalized, error));
    PS_TRY(ps_node_block(sync->node, ps_quantity_text(sync->head.number).text, true, &again, error));
    sync->start_again = !ps_hash_equal(again.hash, sync->head.hash);
    if (sync->start_again)
        return ps_fail(error, PS_LATER, "the chain kept changing under the sync. Try again later");
    conclude(sync, &finalized);
    return PS_OK;
}

ps_status ps_sync(ps_node *node, int64_t genesis, const ps_hints *hints, ps_chain_state *chain,
                  ps_error *error) {
    PS_TRY(ps_node_check(node, error));
    attempt sync = {node, genesis, chain, {0}, chain->point.block, chain->point.block_hash, false};
    uint64_t lowest = chain->vault.block;
    size_t most_known = chain->settlement_count;
    for (unsigned restarts = 0;; restarts++) {
        sync.start_again = false;
        ps_status status = try_once(&sync, lowest, hints, error);
        if (status != PS_LATER || !(ps_rpc_lost_state(node->rpc) || sync.start_again))
            return status;
        /* A long first sync may outlast the node's state many times over, and gets further each time. */
        restarts = chain->settlement_count > most_known ? 0 : restarts;
        most_known = PS_MAX(most_known, chain->settlement_count);
        if (!ps_rpc_back_off(node->rpc, restarts))
            return status;
    }
}
