#include "workflow/holds/holds.h"

#include <stdlib.h>
#include <string.h>

#include "engine/cause.h"
#include "output/bundle/bundle.h"
#include "store/records/generations.h"
#include "store/records/incidents.h"
#include "store/records/plans.h"
#include "store/records/tally.h"
#include "workflow/holds/reasons.h"

enum { MOST_EARLIER = 4 * PS_RECENT_EPOCHS };

/* A few rows with wrong clocks make an epoch too, but say nothing of what is usual. */
static bool is_baseline(const ps_plan *earlier, bool planned, const ps_plan *judged) {
    if (planned)
        return earlier->players > 0 || judged->own_scores;
    return !ps_is_stray(earlier->players, judged->players);
}

/* A plan under the classic rule does not know its newcomers, so they are counted now, where its minutes are
 * left. */
static ps_status learn_newcomers(ps_store *store, const ps_rule *rule, ps_plan *plan, ps_error *error) {
    if (!rule->tells_newcomers || plan->ranking.tells_newcomers || plan->own_scores ||
        ps_store_is_pruned(store, plan->epoch))
        return PS_OK;
    ps_tally tally = {0};
    const ps_status status =
        ps_store_tally(store, plan->epoch, PS_ALL_GENERATIONS, NULL, rule, &plan->vault, NULL, &tally, error);
    for (ps_ranked_game *game = plan->ranking.games; game < plan->ranking.games + plan->ranking.count;
         game++) {
        const ps_tallied_game *now =
            ps_search(&game->id, tally.games, tally.game_count, sizeof *now, ps_compare_u32);
        game->tally = now ? now->tally : (ps_game_tally){0};
    }
    plan->ranking.tells_newcomers = true;
    ps_tally_free(&tally);
    return status;
}

/* An epoch's play, from its plan or else from its minutes. */
static ps_status load_earlier(ps_store *store, const ps_plan *judged, const ps_rule *rule, uint32_t epoch,
                              ps_earlier_epoch *earlier, ps_error *error) {
    ps_epoch_record record = {0};
    ps_tally tally = {0};
    ps_status status;
    PS_CHECK(ps_store_epoch_record(store, epoch, &record, error));
    earlier->accepted = record.approval.deadline != 0;
    if (ps_store_has_plan(store, epoch)) {
        PS_CHECK(ps_store_plan(store, epoch, &earlier->play, error));
        status = learn_newcomers(store, rule, &earlier->play, error);
    } else if (!record.skipped && epoch + MOST_EARLIER >= judged->epoch &&
               !ps_store_is_pruned(store, epoch)) {
        PS_CHECK(ps_store_tally(store, epoch, PS_ALL_GENERATIONS, NULL, rule, &judged->vault, NULL, &tally,
                                error));
        ps_rank_tally(&earlier->play.ranking, &tally, rule, &judged->vault);
        earlier->play.players = tally.players;
        memcpy(earlier->play.minutes_by_hour, tally.minutes_by_hour, sizeof tally.minutes_by_hour);
    }
done:
    ps_tally_free(&tally);
    ps_epoch_record_free(&record);
    return status;
}

/* Goes back until enough accepted epochs are found. */
static ps_status load_history(ps_store *store, const ps_vault *vault, const ps_plan *plan,
                              const ps_rule *rule, ps_earlier_epoch *earlier, size_t *count,
                              ps_error *error) {
    size_t known, accepted = 0;
    uint32_t *epochs = ps_store_epochs(store, &known);
    ps_status status = PS_OK;
    while (known-- > 0 && *count < MOST_EARLIER && accepted < PS_RECENT_EPOCHS && status == PS_OK) {
        if (epochs[known] >= plan->epoch)
            continue;
        ps_earlier_epoch *next = &earlier[*count];
        ps_plan_init(&next->play);
        status = load_earlier(store, plan, rule, epochs[known], next, error);
        if (status == PS_OK && is_baseline(&next->play, ps_store_has_plan(store, epochs[known]), plan)) {
            next->accepted |= ps_vault_is_settled(vault, epochs[known]);
            accepted += next->accepted;
            ++*count;
        } else {
            ps_plan_free(&next->play);
        }
    }
    free(epochs);
    return status;
}

static ps_status is_precedent(ps_store *store, const ps_vault *vault, uint32_t epoch,
                              const ps_hold_options *options, bool *accepted, ps_error *error) {
    ps_epoch_record record = {0};
    ps_plan plan;
    ps_status status;
    ps_plan_init(&plan);
    *accepted =
        ps_vault_is_settled(vault, epoch) && !ps_store_has(store, (ps_key){PS_RECORD_ALARM, epoch, 0});
    PS_CHECK(ps_store_epoch_record(store, epoch, &record, error));
    if (!*accepted && record.approval.deadline) {
        PS_CHECK(ps_store_plan(store, epoch, &plan, error));
        *accepted = ps_judge_signature(&plan, &record.approval, options) == PS_APPROVAL_VALID;
    }
done:
    ps_plan_free(&plan);
    ps_epoch_record_free(&record);
    return status;
}

/* Hands the plan's bundle to approval.command. */
static ps_status run_check(const ps_plan *plan, const ps_epoch_record *record, const ps_hold_options *options,
                           ps_error *error) {
    const char *written = record->notes.bundle_folder;
    const char *out = options->out ? options->out : written && *written ? written : "out";
    char *path = ps_bundle_path(out, plan->epoch);
    const ps_status status =
        ps_bundle_is_current(out, plan)
            ? ps_program_run(options->check, path, ps_slice_of(""), NULL, error)
            : ps_fail(error, PS_LATER, "%s is not this plan's bundle, which settle writes again", path);
    free(path);
    return status;
}

ps_status ps_judge_stored(ps_store *store, const ps_vault *vault, const ps_plan *plan,
                          const ps_hold_options *options, ps_verdict *verdict, ps_error *error) {
    ps_epoch_record record = {0};
    ps_earlier_epoch earlier[MOST_EARLIER];
    ps_status status;
    ps_plan judged;
    ps_rule rule = options->rule; /* A shallow copy. */
    rule.tells_newcomers = options->limits.newcomer_leap_bps > 0;
    ps_plan_init(&judged);
    ps_hold_facts facts = {
        .plan = &judged, .record = &record, .chain_time = vault->timestamp, .earlier = earlier};
    *verdict = (ps_verdict){0};
    PS_CHECK(ps_store_epoch_record(store, plan->epoch, &record, error));
    PS_CHECK(ps_store_plan(store, plan->epoch, &judged, error));
    PS_CHECK(learn_newcomers(store, &rule, &judged, error));
    PS_CHECK(load_history(store, vault, plan, &rule, earlier, &facts.earlier_count, error));
    PS_CHECK(ps_store_next_alarm(store, &facts.alarm, error));
    for (ps_key key = {.kind = PS_RECORD_PLAN}; !facts.has_precedent && ps_store_seek(store, &key);
         key.major++)
        PS_CHECK(is_precedent(store, vault, (uint32_t)key.major, options, &facts.has_precedent, error));
    ps_error fault;
    facts.check_failed = *options->check.command && record.attempt_count == 0 &&
                         run_check(plan, &record, options, &fault) != PS_OK;
    *verdict = ps_judge(&facts, options);
    if (facts.check_failed)
        verdict->check_fault = ps_phrase_of("%.200s", fault.message);
done:
    for (size_t i = 0; i < facts.earlier_count; i++)
        ps_plan_free(&earlier[i].play);
    ps_plan_free(&judged);
    ps_epoch_record_free(&record);
    return status;
}

ps_status ps_check_not_held(ps_store *store, const ps_vault *vault, uint32_t epoch,
                            const ps_hold_options *options, ps_error *error) {
    ps_plan plan;
    ps_verdict verdict = {0};
    ps_buffer reasons = {0};
    ps_status status;
    ps_plan_init(&plan);
    PS_CHECK(ps_store_plan(store, epoch, &plan, error));
    PS_CHECK(ps_judge_stored(store, vault, &plan, options, &verdict, error));
    if (!ps_verdict_is_held(&verdict))
        goto done;
    ps_add_hold_reasons(&reasons, &verdict, &plan, options);
    if (verdict.approval > PS_APPROVAL_VALID)
        ps_buffer_printf(&reasons, "; and its approval %s", ps_approval_state_text(verdict.approval));
    status = ps_fail_for(
        error, PS_LATER, PS_CAUSE_HELD,
        PS_HELD_LEAD "%s. Look at it with approve --dry-run --epoch %u; then approve, replan or discard it",
        reasons.data, epoch);
done:
    ps_buffer_free(&reasons);
    free(verdict.holds.items);
    ps_plan_free(&plan);
    return status;
}

ps_status ps_record_approval(ps_session *session, uint32_t epoch, const ps_approval *approval,
                             const char *approver, ps_error *error) {
    ps_store *store = session->store;
    ps_plan now;
    ps_epoch_record record = {0};
    ps_status status;
    ps_plan_init(&now);
    PS_CHECK(ps_store_lock(store, NULL, error));
    if (ps_store_has_plan(store, epoch))
        PS_CHECK(ps_store_plan(store, epoch, &now, error));
    if (!ps_hash_equal(ps_plan_hash(&now), approval->calldata_hash))
        PS_CHECK(ps_fail(error, PS_REFUSED, "the plan has changed in the meantime. Look at it again"));
    PS_CHECK(ps_store_epoch_record(store, epoch, &record, error));
    record.approval = *approval;
    ps_store_set_epoch_record(store, epoch, &record);
    PS_CHECK(ps_store_end_incident(store, PS_EVENT_HELD, epoch, error));
    status = ps_journal(session, epoch, "approved", error, "%s by %s, until %s",
                        ps_hash_text(approval->calldata_hash).text, approver,
                        ps_time_text(approval->deadline).text);
done:
    ps_epoch_record_free(&record);
    ps_plan_free(&now);
    return ps_store_finish(store, status, error);
}
