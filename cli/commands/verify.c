#include <inttypes.h>
#include <string.h>

#include "chain/contract/reads.h"
#include "cli/commands.h"
#include "engine/plan/amount.h"
#include "output/verify/verify.h"
#include "workflow/chain/connection.h"

typedef enum { NOT_ASKED, NOT_SETTLED, WEIGHTS_AGREE, SHARES_AGREE, ALL_AGREES } chain_finding;

static void state(ps_run_state *run, const char *list, const char *sentence) {
    if (!json_object_get(run->json, list)) {
        ps_json_set(run->json, list, json_array());
        ps_say(run, "\n%s\n", list[0] == 'p' ? "Proved:" : "Still rests on trust in the operator:");
    }
    ps_json_push(json_object_get(run->json, list), json_string(sentence));
    ps_say(run, "  - %s\n", sentence);
}

/* For each game its weight and what is pending, which need no ABI file; with one, the epoch's totals too. */
static ps_status compare_reads(ps_run_state *run, const ps_plan *plan, const ps_reads *reads,
                               chain_finding *finding, ps_error *error) {
    const ps_abi *abi = &run->session.node.abi;
    bool settled = false, same = true, any_pending = false;
    size_t at = 0;
    mpz_t value;
    mpz_init(value);
    for (const ps_ranked_game *game = plan->ranking.games; game < plan->ranking.games + plan->ranking.count;
         game++) {
        if (game->outcome != PS_COUNTED)
            continue;
        same &= ps_read_word(ps_reads_result(reads, at++), 0, value) && mpz_cmp(value, game->weight) == 0;
        settled |= mpz_sgn(value) > 0;
        same &= ps_read_word(ps_reads_result(reads, at++), 0, value) &&
                (mpz_sgn(value) == 0 || mpz_cmp(value, game->share_wei) == 0);
        any_pending |= mpz_sgn(value) > 0;
    }
    if (abi->document) {
        ps_slice header = ps_reads_result(reads, at);
        same &= ps_abi_number(abi, PS_ABI_AMOUNT, header, value) && mpz_cmp(value, plan->amount_wei) == 0;
        same &=
            ps_abi_number(abi, PS_ABI_TOTAL_WEIGHT, header, value) && mpz_cmp(value, plan->total_weight) == 0;
        settled |= mpz_sgn(value) > 0;
    }
    mpz_clear(value);
    *finding = !settled        ? NOT_SETTLED
               : abi->document ? ALL_AGREES
               : any_pending   ? SHARES_AGREE
                               : WEIGHTS_AGREE;
    return settled && !same ? ps_fail(error, PS_FAILED,
                                      "the bundle is consistent, but the chain settled epoch %" PRIu32
                                      " with other figures",
                                      plan->epoch)
                            : PS_OK;
}

static ps_status ask_chain(ps_run_state *run, const ps_plan *plan, chain_finding *finding, ps_error *error) {
    ps_block_header head;
    ps_phrase contract = ps_address_text(plan->vault.contract);
    ps_chain_options *options = &run->session.chain_options;
    if (!options->has_contract)
        options->contract = plan->vault.contract;
    options->has_contract = true;
    PS_TRY(ps_connect(&run->session, error));
    if (run->session.node.chain_id != plan->vault.chain_id ||
        !ps_address_equal(run->session.node.contract, plan->vault.contract))
        return ps_fail(error, PS_FAILED,
                       "the bundle is for contract %s on chain %" PRIu64
                       ", not for chain.contract and chain.id",
                       contract.text, plan->vault.chain_id);
    PS_TRY(ps_node_check(&run->session.node, error));
    PS_TRY(ps_node_block(&run->session.node, "latest", false, &head, error));
    ps_reads reads = {0};
    for (size_t i = 0; i < 2 * plan->ranking.count; i++)
        if (plan->ranking.games[i / 2].outcome == PS_COUNTED)
            ps_reads_add(&reads, i % 2 ? "pending(uint256,uint256)" : "weightOf(uint256,uint256)",
                         plan->epoch, plan->ranking.games[i / 2].id);
    if (run->session.node.abi.document)
        ps_reads_add(&reads, "epochs(uint256)", plan->epoch, 0);
    ps_status status = ps_reads_run(&run->session.node, head.number, &reads, error);
    if (status == PS_OK)
        status = compare_reads(run, plan, &reads, finding, error);
    ps_reads_clear(&reads);
    return status;
}

static void tell(ps_run_state *run, const ps_plan *plan, bool audited, chain_finding finding) {
    static const char *const of_chain[] = {
        "That this is what is on chain. Set chain.rpc to compare.",
        "That this will be sent: the chain has none of its weights.",
        "The amount on chain, since no share is pending there. Set chain.abi to compare it.",
        "The totals on chain. Set chain.abi to compare them."};
    static const char *const in_short[] = {"", " It is NOT on chain.",
                                           " Its amount was NOT compared with the chain.",
                                           " The chain agrees.", " The chain agrees."};
    ps_say(run, "The bundle for %s verifies: %s ETH to %s, for contract %s.%s\n",
           ps_epoch_text(plan->genesis, plan->epoch).text, ps_eth_text(plan->amount_wei).text,
           ps_counted(ps_plan_paid_count(plan), "game").text, ps_address_text(plan->vault.contract).text,
           in_short[finding]);
    state(run, "proved", "Every file has the hash that the manifest gives.");
    state(run, "proved",
          "The calldata, the tables and the manifest agree, and shares and dust add up to the amount.");
    state(run, "proved",
          audited ? "The weights follow from audit.csv by the bundle's own rule."
                  : "The weights follow from the scores in games.csv by steps 6 and 7 of the rule.");
    if (finding >= WEIGHTS_AGREE)
        state(run, "proved",
              finding == ALL_AGREES ? "The chain has this amount and these weights."
              : finding == WEIGHTS_AGREE
                  ? "The chain has these weights."
                  : "The chain has these weights, and what is pending there equals these shares.");
    state(run, "trusted",
          audited ? "That audit.csv is the play that really happened, and that the right players were "
                    "dropped by the lists or as creators."
                  : "The scores themselves: the bundle has no audit.csv to recompute them from.");
    if (ps_rule_is_fair(&plan->rule) && !plan->own_scores)
        state(run, "trusted",
              "Who was proven, and how minutes were shared, within what their numbers allow.");
    state(run, "trusted", "The choice of rule and amount, and the vault state and registry in the manifest.");
    if (finding != ALL_AGREES)
        state(run, "trusted", of_chain[finding]);
    json_object_update_new(run->json,
                           json_pack("{sb sI sb sb}", "verified", true, "epoch", (json_int_t)plan->epoch,
                                     "recomputed", audited, "on_chain", finding >= WEIGHTS_AGREE));
}

static ps_status verify(ps_run_state *run, const char *folder, ps_error *error) {
    ps_plan plan;
    bool audited = false;
    chain_finding finding = NOT_ASKED;
    ps_plan_init(&plan);
    ps_status status = ps_bundle_verify(folder, &plan, &audited, error);
    if (status == PS_OK && ps_has_node(&run->session))
        status = ask_chain(run, &plan, &finding, error);
    if (status == PS_OK)
        tell(run, &plan, audited, finding);
    ps_plan_free(&plan);
    return status;
}

/* Each gets one line, and its own result in a list. A bundle that fails does not stop the others. */
static ps_status verify_many(ps_run_state *run, ps_error *error) {
    json_t *all = run->json, *results = json_array();
    size_t failed = 0;
    ps_status worst = PS_OK;
    for (size_t i = 0; i < run->arguments.word_count; i++) {
        const size_t said = run->text.size;
        run->json = json_pack("{so sb}", "bundle", ps_json_text(run->arguments.words[i]), "verified", false);
        const ps_status status = verify(run, run->arguments.words[i], error);
        if (status == PS_OK) {
            run->text.size = said + strcspn(run->text.data + said, "\n") + 1;
        } else {
            ps_json_set(run->json, "error", ps_json_text(error->message));
            ps_alarm(run, "%s", error->message);
            worst = worst == PS_FAILED ? worst : status;
            failed++;
        }
        ps_json_push(results, run->json);
    }
    run->json = all;
    json_object_update_new(all, json_pack("{sb so}", "verified", failed == 0, "bundles", results));
    ps_say(run, "Verify one alone to see what that proves, and what still rests on trust.\n");
    return failed
               ? ps_fail(error, worst, "%zu of %zu bundles did not verify", failed, run->arguments.word_count)
               : PS_OK;
}

ps_status ps_command_verify(ps_run_state *run, ps_error *error) {
    return run->arguments.word_count > 1 ? verify_many(run, error)
                                         : verify(run, run->arguments.words[0], error);
}
