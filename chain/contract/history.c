#include "chain/contract/history.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"

enum { RECENT_EPOCHS = 128, GAMES_AT_ONCE = 500, GAMES_AT_ONCE_DIRECTLY = 50 };

typedef struct {
    ps_node *node;
    ps_chain_state *chain;
    const ps_hints *hints;
    uint64_t block;
    uint32_t current_epoch;
    bool *asked; /* For each epoch. */
    size_t found;
    ps_reads reads;
} search;

typedef struct {
    mpz_t amount_wei;
    mpz_t total_weight;
    mpz_t settled_at;
    mpz_t swept_at;
} epoch_header;

static ps_settlement *known(const search *job, uint32_t epoch) {
    return ps_search(&epoch, job->chain->settlements, job->chain->settlement_count, sizeof(ps_settlement),
                     ps_compare_u32);
}

/* Every game once: those of our own plan, then those that the latest known settlement paid, then the rest. */
static uint32_t *likely_games(const search *job, uint32_t epoch, size_t *likely) {
    const ps_chain_state *chain = job->chain;
    const ps_call *guess =
        ps_search(&epoch, job->hints->plans, job->hints->plan_count, sizeof(ps_call), ps_compare_u32);
    for (size_t i = 0; !guess && i < chain->settlement_count; i++)
        if (chain->settlements[i].call.epoch > epoch || i + 1 == chain->settlement_count)
            guess = &chain->settlements[i].call;
    uint32_t *ids = ps_alloc(chain->vault.game_count, sizeof *ids);
    size_t rest = chain->vault.game_count;
    *likely = 0;
    for (size_t i = 0; i < chain->vault.game_count; i++)
        ids[guess && ps_call_find(guess, chain->vault.games[i].id) ? (*likely)++ : --rest] =
            chain->vault.games[i].id;
    return ids;
}

static ps_status read_weights(search *job, const mpz_t total_weight, ps_call *call, ps_error *error) {
    size_t likely, count = job->chain->vault.game_count;
    uint32_t *ids = likely_games(job, call->epoch, &likely);
    ps_reads reads = {0};
    ps_status status = PS_OK;
    mpz_t weight, sum;
    mpz_inits(weight, sum, NULL);
    for (size_t at = 0, end; status == PS_OK && at < count && mpz_cmp(sum, total_weight) < 0; at = end) {
        end = at < likely
                  ? likely
                  : PS_MIN(count, at + (job->node->has_multicall ? GAMES_AT_ONCE : GAMES_AT_ONCE_DIRECTLY));
        for (size_t i = at; i < end; i++)
            ps_reads_add(&reads, "weightOf(uint256,uint256)", call->epoch, ids[i]);
        status = ps_reads_run(job->node, job->block, &reads, error);
        for (size_t i = at; status == PS_OK && i < end; i++) {
            if (ps_read_word(ps_reads_result(&reads, i - at), 0, weight) && mpz_sgn(weight) > 0) {
                ps_call_add(call, ids[i], weight);
                mpz_add(sum, sum, weight);
            }
        }
        ps_reads_clear(&reads);
    }
    if (status == PS_OK && mpz_cmp(sum, total_weight) != 0)
        status = ps_fail(error, PS_LATER,
                         "the weights of epoch %" PRIu32
                         " do not add up to its totalWeight. If this lasts, check chain.abi",
                         call->epoch);
    ps_sort(call->weights, call->count, sizeof(ps_weight), ps_compare_u32);
    mpz_clears(weight, sum, NULL);
    free(ids);
    return status;
}

static ps_status add_settlement(search *job, uint32_t epoch, const epoch_header *header, ps_error *error) {
    ps_call call;
    ps_call_init(&call);
    call.epoch = epoch;
    mpz_set(call.amount_wei, header->amount_wei);
    ps_status status = read_weights(job, header->total_weight, &call, error);
    if (status == PS_OK) {
        ps_settlement *added = ps_chain_state_add_settlement(job->chain, epoch);
        ps_call empty = added->call;
        *added = (ps_settlement){call,
                                 ps_alloc(call.count, sizeof(bool)),
                                 mpz_get_si(header->settled_at),
                                 0,
                                 job->block,
                                 job->block,
                                 false};
        call = empty;
        ps_chain_state_sort(job->chain);
        job->found++;
    }
    ps_call_free(&call);
    return status;
}

/* Once claimed, always claimed: only the others are asked for. */
static ps_status read_claims(search *job, const uint32_t *epochs, size_t count, ps_error *error) {
    ps_reads *reads = &job->reads;
    for (int taking = 0; taking <= 1; taking++) {
        for (size_t i = 0, number = 0; i < count; i++) {
            ps_settlement *settlement = known(job, epochs[i]);
            for (size_t j = 0; settlement && j < settlement->call.count; j++) {
                uint64_t claimed;
                if (settlement->claimed[j])
                    continue;
                if (!taking) {
                    ps_reads_add(reads, "claimed(uint256,uint256)", epochs[i],
                                 settlement->call.weights[j].game);
                } else if (ps_read_word_u64(ps_reads_result(reads, number++), 0, &claimed) && claimed) {
                    settlement->claimed[j] = true;
                    settlement->changed_block = job->block;
                }
            }
        }
        if (!taking)
            PS_TRY(ps_reads_run(job->node, job->block, reads, error));
    }
    return PS_OK;
}

static ps_status take_header(search *job, uint32_t epoch, ps_slice data, int64_t *swept_at, ps_error *error) {
    const ps_abi *abi = &job->node->abi;
    epoch_header header;
    mpz_inits(header.amount_wei, header.total_weight, header.settled_at, header.swept_at, NULL);
    bool valid = ps_abi_number(abi, PS_ABI_AMOUNT, data, header.amount_wei) &&
                 ps_abi_number(abi, PS_ABI_TOTAL_WEIGHT, data, header.total_weight) &&
                 ps_abi_number(abi, PS_ABI_SETTLED_AT, data, header.settled_at) &&
                 ps_abi_number(abi, PS_ABI_SWEPT_AT, data, header.swept_at) &&
                 mpz_cmp_si(header.settled_at, job->chain->vault.timestamp) <= 0 &&
                 mpz_cmp_si(header.swept_at, job->chain->vault.timestamp) <= 0;
    ps_status status =
        valid ? PS_OK
              : ps_fail(error, PS_LATER,
                        "the answer to epochs(%" PRIu32
                        ") does not fit chain.abi. If this lasts, that file is not this contract's",
                        epoch);
    ps_settlement *old = known(job, epoch);
    if (valid && old &&
        (mpz_cmp_si(header.settled_at, old->settled_at) != 0 ||
         mpz_cmp(header.amount_wei, old->call.amount_wei) != 0))
        ps_chain_state_remove_settlement(job->chain, old);
    if (valid && mpz_sgn(header.settled_at) > 0 && !known(job, epoch))
        status = add_settlement(job, epoch, &header, error);
    *swept_at = mpz_get_si(header.swept_at);
    mpz_clears(header.amount_wei, header.total_weight, header.settled_at, header.swept_at, NULL);
    return status;
}

/* Reads each of these that can still change, unless this sync has already. Reorders the list. */
static ps_status read_epochs(search *job, uint32_t *epochs, size_t listed, ps_error *error) {
    size_t count = 0;
    for (size_t i = 0; i < listed; i++) {
        const ps_settlement *settlement = known(job, epochs[i]);
        if (epochs[i] >= job->current_epoch || job->asked[epochs[i]] || (settlement && settlement->swept_at))
            continue;
        job->asked[epochs[i]] = true;
        epochs[count++] = epochs[i];
        ps_reads_add(&job->reads, "epochs(uint256)", epochs[i], 0);
    }
    int64_t *swept_at = ps_alloc(count, sizeof *swept_at);
    ps_status status = ps_reads_run(job->node, job->block, &job->reads, error);
    for (size_t i = 0; status == PS_OK && i < count; i++)
        status = take_header(job, epochs[i], ps_reads_result(&job->reads, i), &swept_at[i], error);
    ps_reads_clear(&job->reads);
    if (status == PS_OK)
        status = read_claims(job, epochs, count, error);
    ps_reads_clear(&job->reads);
    /* Last, since a swept epoch is never read again. */
    for (size_t i = 0; status == PS_OK && i < count; i++) {
        ps_settlement *settlement = known(job, epochs[i]);
        if (settlement && swept_at[i]) {
            settlement->swept_at = swept_at[i];
            settlement->changed_block = job->block;
        }
    }
    free(swept_at);
    return status;
}

/* The `count` epochs below `*top`, which moves down. */
static ps_status read_below(search *job, uint32_t *top, uint32_t count, ps_error *error) {
    count = PS_MIN(count, *top);
    uint32_t *epochs = ps_alloc(count, sizeof *epochs);
    for (uint32_t i = 0; i < count; i++)
        epochs[i] = --*top;
    job->found = 0;
    ps_status status = read_epochs(job, epochs, count, error);
    free(epochs);
    return status;
}

/* Whether `reserved` holds more than the known settlements explain, beyond what it did at the last sync. */
static bool has_unexplained_money(const ps_chain_state *chain) {
    mpz_t gap;
    mpz_init(gap);
    ps_chain_state_owed(chain, gap);
    mpz_sub(gap, chain->vault.reserved_wei, gap);
    bool any = mpz_sgn(gap) > 0;
    mpz_add(gap, gap, chain->point.owed_wei);
    any = any && mpz_cmp(gap, chain->point.reserved_wei) != 0;
    mpz_clear(gap);
    return any;
}

static ps_status read_all(search *job, ps_error *error) {
    const ps_chain_state *chain = job->chain;
    uint32_t *epochs = NULL, top = job->current_epoch;
    size_t count = 0;
    for (size_t i = 0; i < chain->settlement_count; i++)
        *PS_APPEND(epochs, count) = chain->settlements[i].call.epoch;
    for (size_t i = 0; i < job->hints->epoch_count; i++)
        *PS_APPEND(epochs, count) = job->hints->epochs[i];
    ps_status status = read_epochs(job, epochs, count, error);
    free(epochs);
    PS_TRY(status);
    bool first = chain->point.block == 0,
         everything = job->hints->full || (first && job->node->has_multicall);
    PS_TRY(read_below(job, &top, RECENT_EPOCHS, error));
    while (top > 0 && (everything || job->found > 0 || has_unexplained_money(chain)))
        PS_TRY(read_below(job, &top, job->node->has_multicall ? 2 * GAMES_AT_ONCE : RECENT_EPOCHS, error));
    return PS_OK;
}

ps_status ps_history_read(ps_node *node, ps_chain_state *chain, uint32_t current_epoch, const ps_hints *hints,
                          ps_error *error) {
    search job = {
        node, chain, hints, chain->vault.block, current_epoch, ps_alloc(current_epoch, sizeof(bool)), 0, {0}};
    ps_status status = read_all(&job, error);
    free(job.asked);
    return status;
}
