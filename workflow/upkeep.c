#include "workflow/upkeep.h"

#include "output/bundle/bundle.h"
#include "store/records/chain_state.h"
#include "store/records/generations.h"
#include "store/records/history.h"
#include "store/records/lists.h"
#include "workflow/chain/state.h"
#include "workflow/settle/frozen.h"

/* A state file tells nothing of finality, so there being settled has to do. */
static bool is_beyond_change(const ps_chain_state *chain, uint32_t epoch) {
    const ps_settlement *figures = ps_chain_state_settlement(chain, epoch);
    return ps_vault_is_settled(&chain->vault, epoch) && (!figures || figures->final);
}

static ps_status drop_old(ps_session *session, ps_chain_state *chain, ps_pruning *pruning, ps_error *error) {
    PS_TRY(ps_store_align_chain_state(session->store, chain, error));
    for (size_t i = 0; i < chain->vault.settled_count; i++) {
        uint32_t epoch = chain->vault.settled_epochs[i];
        if (!ps_store_has_play(session->store, epoch) || !is_beyond_change(chain, epoch) ||
            ps_epoch_start(session->genesis, epoch + 1) + pruning->keep_seconds > chain->vault.timestamp)
            continue;
        *PS_APPEND(pruning->epochs, pruning->count) = epoch;
        if (pruning->dry_run)
            continue;
        PS_TRY(ps_store_keep_seen(session->store, &chain->vault, epoch, error));
        PS_TRY(ps_store_drop_play(session->store, epoch, true, error));
        PS_TRY(ps_journal(session, epoch, "pruned", error, "its minutes were dropped"));
    }
    return PS_OK;
}

ps_status ps_prune(ps_session *session, ps_chain_state *chain, ps_pruning *pruning, ps_error *error) {
    if (pruning->dry_run || ps_store_commit_number(session->store) == 0)
        return drop_old(session, chain, pruning, error);
    ps_status status;
    PS_CHECK(ps_store_lock(session->store, NULL, error));
    PS_CHECK(drop_old(session, chain, pruning, error));
    PS_CHECK(ps_store_tidy_lists(session->store, error));
    ps_store_tidy_seen(session->store, &chain->vault);
    status = ps_record_chain_state(session, chain, error);
done:
    return ps_store_finish(session->store, status, error);
}

static ps_status drop_reexported_plan(ps_session *session, uint32_t epoch, ps_error *error) {
    ps_epoch_record record = {0};
    ps_chain_state chain;
    ps_status status;
    ps_chain_state_init(&chain);
    PS_CHECK(ps_store_epoch_record(session->store, epoch, &record, error));
    if (!ps_notes_name_reexport(&record.notes))
        goto done;
    PS_CHECK(ps_store_chain_state(session->store, &chain, error));
    PS_CHECK(ps_check_changeable(session, &chain, epoch, false, error));
    PS_CHECK(
        ps_bundle_remove(*record.notes.bundle_folder ? record.notes.bundle_folder : "out", epoch, error));
    PS_CHECK(ps_store_discard(session->store, epoch, error));
    ps_store_delete(session->store, (ps_key){PS_RECORD_EPOCH, epoch, 0});
done:
    ps_chain_state_free(&chain);
    ps_epoch_record_free(&record);
    return status;
}

ps_status ps_forget(ps_session *session, uint32_t epoch, bool *any, ps_error *error) {
    ps_key sources = {PS_RECORD_SOURCES, epoch, 0};
    *any = ps_store_seek(session->store, &sources) && sources.major == epoch;
    if (*any) {
        PS_TRY(ps_store_lock(session->store, NULL, error));
        PS_TRY(drop_reexported_plan(session, epoch, error));
    }
    if (ps_store_has_plan(session->store, epoch))
        return ps_fail(error, PS_REFUSED,
                       "%s has a frozen plan, which rests on those minutes. Run settle --discard --epoch %u "
                       "first; or, if it is settled, snapshot prune",
                       ps_epoch_text(session->genesis, epoch).text, epoch);
    if (*any) {
        PS_TRY(ps_store_drop_play(session->store, epoch, false, error));
        PS_TRY(ps_journal(session, epoch, "forgotten", error, "its minutes and source records were dropped"));
        PS_TRY(ps_store_commit(session->store, error));
    }
    return PS_OK;
}
