#include "cli/commands.h"
#include "cli/render/advice.h"
#include "cli/render/intake.h"
#include "cli/render/summary.h"
#include "cli/settings/configure.h"
#include "cli/settings/workflows.h"
#include "engine/plan/amount.h"
#include "engine/plan/planner.h"
#include "ingest/tables/tables.h"
#include "store/records/plans.h"
#include "workflow/chain/state.h"
#include "workflow/intake.h"
#include "workflow/settle/frozen.h"

enum { SHOWN_GAMES = 10 };

typedef struct {
    ps_rule rule;
    ps_payout payout;
    mpz_t amount_wei;
    ps_ranking scores;
    ps_chain_state chain;
    ps_intake intake;
    ps_planning planning;
} settlement;

static ps_status choose_epoch(const ps_run_state *run, const ps_vault *vault, uint32_t *epoch,
                              ps_error *error) {
    if (ps_given(run, PS_OPT_EPOCH))
        return ps_epoch_option(run, epoch, error);
    int64_t current = ps_epoch_at(run->session.genesis, vault->timestamp);
    if (current < 1)
        return ps_fail(error, PS_REFUSED,
                       "no epoch has finished at the vault state's time, %s. Check epoch.genesis",
                       ps_time_text(vault->timestamp).text);
    *epoch = (uint32_t)current - 1;
    return PS_OK;
}

static ps_status discard(ps_run_state *run, settlement *work, ps_error *error) {
    bool dry_run = ps_given(run, PS_OPT_DRY_RUN);
    if (run->arguments.word_count || ps_given(run, PS_OPT_REPLAN) || ps_given(run, PS_OPT_AMOUNT) ||
        ps_given(run, PS_OPT_WEIGHTS))
        return ps_fail(error, PS_USAGE, "--discard goes with none of PATH, --replan, --amount and --weights");
    uint32_t epoch;
    PS_TRY(ps_chain_state_latest(&run->session, &work->chain, error));
    if (!ps_given(run, PS_OPT_EPOCH))
        PS_TRY(ps_chain_state_require(&work->chain, error));
    PS_TRY(choose_epoch(run, &work->chain.vault, &epoch, error));
    const ps_discard_request request = {epoch, ps_option_or(run, PS_OPT_OUT, "out"),
                                        ps_given(run, PS_OPT_WITHDRAWN), dry_run};
    PS_TRY(ps_discard(&run->session, &work->chain, request, &work->planning.plan, error));
    mpz_srcptr freed_wei = work->planning.plan.amount_wei;
    ps_advise_on_old_calldata(run);
    ps_say(run,
           dry_run ? "Dry run: this would skip %s, and free %s ETH.\n"
                   : "Marked %s skipped, and freed %s ETH.\n",
           ps_epoch_name(run, epoch).text, ps_eth_text(freed_wei).text);
    json_object_update_new(run->json, json_pack("{sI so sb}", "epoch", (json_int_t)epoch, "freed",
                                                ps_json_big(freed_wei), "dry_run", dry_run));
    return PS_OK;
}

static ps_status read_request(ps_run_state *run, settlement *work, ps_error *error) {
    const char *amount = ps_option_or(run, PS_OPT_AMOUNT, NULL),
               *weights = ps_option_or(run, PS_OPT_WEIGHTS, NULL);
    ps_request *request = &work->planning.request;
    *request = (ps_request){0,
                            run->session.genesis,
                            &work->rule,
                            &work->payout,
                            amount ? work->amount_wei : NULL,
                            weights ? &work->scores : NULL,
                            1};
    if (amount && !ps_amount_parse(ps_slice_of(amount), work->amount_wei))
        return ps_fail(
            error, PS_USAGE,
            "--amount must be a whole number of wei, or an exact amount such as 1.5eth or 20gwei, not %s",
            ps_quoted(ps_slice_of(amount)).text);
    ps_configure_payout(&run->settings, &work->payout);
    PS_TRY(ps_configure_rule(&run->settings, &work->rule, error));
    PS_TRY(ps_configure_intake(run, &work->intake, error));
    if (weights)
        PS_TRY(ps_read_weights(weights, ps_configure_decimal(&run->settings), &work->scores, error));
    /* Telemetry must not be older than the state that calls its epoch finished. */
    if (ps_chain_state_is_at_hand(&run->session))
        ps_intake_start(&run->session, &work->intake);
    PS_TRY(ps_chain_state_latest(&run->session, &work->chain, error));
    PS_TRY(ps_chain_state_require(&work->chain, error));
    PS_TRY(choose_epoch(run, &work->chain.vault, &request->epoch, error));
    /* Before waiting for the telemetry, which may take a while. */
    return ps_store_has_plan(run->session.store, request->epoch)
               ? PS_OK
               : ps_plan_check_epoch(&work->chain.vault, run->session.genesis, request->epoch, error);
}

static void report(ps_run_state *run, const settlement *work) {
    const ps_planning *planning = &work->planning;
    if (run->arguments.word_count) {
        ps_intake_summarise(run, &work->intake);
        ps_say(run, "\n");
    }
    ps_summarise_plan(run, &planning->plan, planning->dry_run ? PS_MAX_GAMES : SHOWN_GAMES);
    ps_json_set(run->json, "dry_run", json_boolean(planning->dry_run));
    ps_json_set(run->json, "already_frozen", json_boolean(planning->was_frozen));
    if (planning->gas) {
        ps_say(run, "\nSimulated from the operator's address: it succeeds, with about %s gas.\n",
               ps_grouped(planning->gas).text);
        ps_json_set(run->json, "gas", ps_json_count(planning->gas));
    }
    if (planning->dry_run) {
        ps_say(run, "\nDry run: nothing was stored or written.%s\n",
               planning->was_frozen ? " This plan is frozen already." : "");
        return;
    }
    ps_json_set(run->json, "bundle", ps_json_text(planning->bundle.path));
    ps_say(run, "\nThe plan %s in %s. Its bundle is %s:\n ",
           planning->was_frozen ? "was frozen already" : "is now frozen", ps_store_option(run),
           planning->bundle.path);
    for (size_t i = 0; i < PS_BUNDLE_FILES; i++)
        if (planning->bundle.files[i].bytes.size)
            ps_say(run, " %s", ps_bundle_names[i]);
    ps_say(run, "\n");
}

static ps_status settle(ps_run_state *run, settlement *work, ps_error *error) {
    ps_planning *planning = &work->planning;
    PS_TRY(read_request(run, work, error));
    PS_TRY(ps_intake_read(&run->session, &work->intake, work->intake.files.items, work->intake.files.count,
                          error));
    planning->chain = &work->chain;
    planning->staged = &work->intake.ingest.staged;
    planning->out = ps_option_or(run, PS_OPT_OUT, "out");
    planning->audit = ps_setting_flag(&run->settings, PS_OUTPUT_AUDIT);
    planning->withdrawn = ps_given(run, PS_OPT_WITHDRAWN);
    planning->replan = ps_given(run, PS_OPT_REPLAN);
    planning->dry_run = ps_given(run, PS_OPT_DRY_RUN);
    PS_TRY(ps_planning_run(&run->session, planning, error));
    report(run, work);
    ps_advise_on_plan(run, planning);
    return PS_OK;
}

ps_status ps_command_settle(ps_run_state *run, ps_error *error) {
    PS_TRY(ps_open_store(run, !ps_given(run, PS_OPT_DRY_RUN), error));
    settlement work = {0};
    ps_payout_init(&work.payout);
    mpz_init(work.amount_wei);
    ps_chain_state_init(&work.chain);
    ps_planning_init(&work.planning);
    ps_status status = (ps_given(run, PS_OPT_DISCARD) ? discard : settle)(run, &work, error);
    ps_planning_free(&work.planning);
    ps_intake_free(&work.intake);
    ps_chain_state_free(&work.chain);
    ps_ranking_free(&work.scores);
    mpz_clear(work.amount_wei);
    ps_payout_free(&work.payout);
    ps_rule_free(&work.rule);
    return status;
}
