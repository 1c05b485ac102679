#include "store/records/tally.h"

#include "store/records/generations.h"
#include "store/records/history.h"

ps_status ps_store_tally(ps_store *store, uint32_t epoch, uint64_t limit, const ps_staged *staged,
                         const ps_rule *rule, const ps_vault *vault, const ps_pair_observer *observer,
                         ps_tally *tally, ps_error *error) {
    ps_blocks blocks = {0};
    ps_standings standings = {0};
    ps_status status;
    PS_CHECK(ps_store_blocks(store, epoch, limit, &blocks, error));
    if (staged)
        ps_blocks_add_epoch(&blocks, &staged->blocks, epoch);
    if (ps_rule_is_fair(rule) || rule->tells_newcomers)
        PS_CHECK(ps_store_standings(store, epoch, &blocks, limit != PS_ALL_GENERATIONS, staged, rule,
                                    &standings, error));
    ps_tally_epoch(&blocks, ps_store_seed(store), rule, vault, &standings, observer, tally);
done:
    tally->standings = standings;
    ps_blocks_free(&blocks);
    return status;
}
