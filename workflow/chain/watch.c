#include "workflow/chain/watch.h"

#include <inttypes.h>
#include <time.h>

#include "engine/plan/amount.h"
#include "store/lmdb/folder.h"
#include "store/records/journal.h"
#include "store/records/plans.h"
#include "store/records/watch.h"
#include "workflow/chain/connection.h"

bool ps_is_foreign(const ps_settlement_facts *facts) {
    return !facts->recovering &&
           (facts->has_plan ? facts->newly_differs : facts->since_last_sync && facts->has_signer);
}

static ps_status compare_with_plan(ps_store *store, const ps_settlement *before, const ps_settlement *now,
                                   ps_settlement_facts *facts, ps_error *error) {
    facts->has_plan = ps_store_has_plan(store, now->call.epoch);
    if (!facts->has_plan)
        return PS_OK;
    ps_call planned;
    ps_call_init(&planned);
    const ps_status status = ps_store_call(store, now->call.epoch, &planned, error);
    facts->newly_differs =
        !ps_call_equal(&planned, &now->call) && (!before || ps_call_equal(&planned, &before->call));
    ps_call_free(&planned);
    return status;
}

static ps_status judge_settlement(ps_session *session, const ps_chain_state *old, const ps_settlement *now,
                                  ps_settlement_facts facts, ps_watch *watch, ps_error *error) {
    const uint32_t epoch = now->call.epoch;
    const ps_settlement *before = ps_chain_state_settlement(old, epoch);
    if (before && ps_call_equal(&before->call, &now->call))
        return PS_OK;
    facts.since_last_sync = old->origin != PS_FROM_NOWHERE && !ps_vault_is_settled(&old->vault, epoch) &&
                            now->settled_at >= old->vault.timestamp;
    PS_TRY(compare_with_plan(session->store, before, now, &facts, error));
    const bool excused =
        facts.since_last_sync && watch->excused > 0 && now->settled_at <= watch->excused_until;
    watch->excused -= excused;
    if (excused || !ps_is_foreign(&facts))
        return PS_OK;
    ps_store_set_alarm(session->store, (ps_alarm_record){epoch, PS_ALARM_RAISED});
    ps_tell(session, (ps_notice){PS_NOTICE_FOREIGN_SETTLEMENT, .epoch = epoch});
    return ps_journal(session, epoch, "alarm", error, "%s ETH went to %s, %s",
                      ps_eth_text(now->call.amount_wei).text, ps_counted(now->call.count, "game").text,
                      facts.has_plan ? "which is not the plan" : "without a plan of this store's");
}

ps_status ps_watch_chain(ps_session *session, const ps_chain_state *old, const ps_chain_state *chain,
                         ps_error *error) {
    if (chain->origin != PS_FROM_NODE)
        return PS_OK;
    ps_watch watch;
    ps_schedule schedule = {0};
    uint64_t copied_at;
    PS_TRY(ps_store_watch(session->store, &watch, error));
    PS_TRY(ps_store_schedule(session->store, &schedule, error));
    PS_TRY(ps_folder_read_commit(ps_store_path(session->store), PS_COPIED_AT, &copied_at, error));
    watch.has_signer |= schedule.started && session->chain_options.has_signer;
    const ps_settlement_facts facts = {.has_signer = watch.has_signer,
                                       .recovering = copied_at && copied_at != watch.recovered_from};
    for (size_t i = 0; i < chain->settlement_count; i++)
        PS_TRY(judge_settlement(session, old, &chain->settlements[i], facts, &watch, error));
    watch.recovered_from = copied_at;
    if (watch.head_block != chain->vault.block) {
        watch.head_block = chain->vault.block;
        watch.head_seen_at = time(NULL);
    }
    ps_store_set_watch(session->store, &watch);
    return PS_OK;
}

ps_status ps_note_signer(ps_session *session, ps_error *error) {
    ps_watch watch;
    PS_TRY(ps_store_watch(session->store, &watch, error));
    watch.has_signer = true;
    ps_store_set_watch(session->store, &watch);
    return PS_OK;
}

ps_status ps_start_watch(ps_session *session, const ps_chain_state *chain, ps_error *error) {
    ps_watch watch;
    ps_address sender;
    uint64_t mined, pending;
    PS_TRY(ps_store_watch(session->store, &watch, error));
    if (!session->chain_options.has_signer || watch.has_signer)
        return PS_OK;
    PS_TRY(ps_find_operator(session, &sender, error));
    PS_TRY(
        ps_node_sent_count(&session->node, sender, ps_quantity_text(chain->vault.block).text, &mined, error));
    PS_TRY(ps_node_sent_count(&session->node, sender, "pending", &pending, error));
    watch.has_signer = true;
    watch.excused = pending - PS_MIN(mined, pending);
    watch.excused_until = chain->vault.timestamp + PS_EPOCH_SECONDS;
    ps_store_set_watch(session->store, &watch);
    return PS_OK;
}

ps_status ps_check_head_moves(ps_session *session, ps_error *error) {
    const int64_t most_seconds = (int64_t)session->chain_options.max_lag_seconds;
    ps_watch watch;
    PS_TRY(ps_store_watch(session->store, &watch, error));
    /* By the machine's clock alone, since a test chain's may be anywhere. */
    const int64_t seconds = time(NULL) - watch.head_seen_at;
    if (!ps_has_node(session) || most_seconds == 0 || watch.head_seen_at == 0 || seconds <= most_seconds)
        return PS_OK;
    return ps_fail(error, PS_LATER,
                   "the node has stalled: it has shown no new block after %" PRIu64
                   " for %s (chain.max_lag_seconds). Check it, or set chain.rpc to another",
                   watch.head_block, ps_duration_text((uint64_t)seconds).text);
}

ps_phrase ps_alarm_text(int64_t genesis, uint32_t epoch) {
    return ps_phrase_of(
        "%s was settled on chain, but NOT AS THIS STORE PLANNED. If it was not you, the operator's key may "
        "be stolen. All plans are held until approve --acknowledge --epoch %u",
        ps_epoch_text(genesis, epoch).text, epoch);
}

ps_status ps_acknowledge(ps_session *session, uint32_t epoch, bool dry_run, ps_error *error) {
    ps_alarm_record alarm = {.epoch = epoch};
    PS_TRY(ps_store_next_alarm(session->store, &alarm, error));
    if (!ps_store_has(session->store, (ps_key){PS_RECORD_ALARM, epoch, 0}))
        return ps_fail(error, PS_REFUSED, "%s has no alarm to acknowledge%s",
                       ps_epoch_text(session->genesis, epoch).text,
                       alarm.state ? ps_phrase_of(", but epoch %u has", alarm.epoch).text : "");
    if (dry_run || !alarm.state || alarm.epoch != epoch)
        return PS_OK;
    ps_status status;
    PS_CHECK(ps_store_lock(session->store, NULL, error));
    ps_store_set_alarm(session->store, (ps_alarm_record){epoch, PS_ALARM_ACKNOWLEDGED});
    status = ps_journal(session, epoch, "acknowledged", error, "the alarm no longer holds plans");
done:
    return ps_store_finish(session->store, status, error);
}
