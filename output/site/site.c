#include "output/site/site.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/files.h"
#include "base/memory.h"
#include "engine/plan/amount.h"
#include "engine/vault/reward.h"
#include "engine/vault/vault_json.h"
#include "output/bundle/manifest.h"
#include "output/explain.h"

#define EMBED(symbol, file)                                                          \
    __asm__(".pushsection .rodata\n" #symbol ":\n.incbin \"" PS_SITE_FOLDER "/" file \
            "\"\n.byte 0\n.popsection");                                             \
    extern const char symbol[] __attribute__((visibility("hidden"))) // NOLINT(bugprone-macro-parentheses)

EMBED(ps_site_page, "index.html");
EMBED(ps_site_style, "style.css");
EMBED(ps_site_parts, "parts.js");
EMBED(ps_site_pages, "pages.js");

struct ps_site {
    const char *folder;
    const ps_chain_state *chain;
    int64_t genesis;
    json_t *epochs;
    ps_buffer *histories; /* For each game of the registry, its days as JSON text, which takes far less room
                             than values. */
};

static ps_status write_file(const ps_site *site, const char *name, ps_slice content, ps_error *error) {
    char *path = ps_format("%s/%s", site->folder, name);
    ps_status status = ps_file_write(path, content, error);
    free(path);
    return status;
}

static ps_status write_data(const ps_site *site, const char *name, ps_buffer *json, ps_error *error) {
    ps_buffer script = {0};
    ps_buffer_printf(&script, "receiveData(\"%s\", ", name);
    for (size_t i = 0; i < json->size; i++) {
        /* So that no title can end a script, wherever the text is put. */
        if (json->data[i] == '<')
            ps_buffer_add_text(&script, "\\u003c");
        else
            ps_buffer_add_char(&script, json->data[i]);
    }
    ps_buffer_add_text(&script, ");\n");
    ps_status status =
        write_file(site, ps_phrase_of("data/%s.json", name).text, ps_buffer_slice(json), error);
    if (status == PS_OK)
        status = write_file(site, ps_phrase_of("data/%s.js", name).text, ps_buffer_slice(&script), error);
    ps_buffer_free(&script);
    ps_buffer_free(json);
    return status;
}

static ps_status write_value(const ps_site *site, const char *name, json_t *value, ps_error *error) {
    ps_buffer json = {0};
    ps_json_add(&json, value, false);
    return write_data(site, name, &json, error);
}

ps_status ps_site_begin(const char *folder, const ps_chain_state *chain, int64_t genesis, ps_site **site,
                        ps_error *error) {
    *site = ps_duplicate(&(ps_site){folder, chain, genesis, json_array(),
                                    ps_alloc(chain->vault.game_count, sizeof(ps_buffer))},
                         1, sizeof **site);
    char *data = ps_format("%s/data", folder);
    ps_status status = ps_folder_create(data, error);
    free(data);
    return status;
}

static const char *status_of(const ps_epoch_status *epoch_status, size_t weight) {
    const ps_settlement *known = epoch_status->settled;
    return ps_reward_status_name(ps_reward_status_of(
        epoch_status->stage >= PS_STAGE_SETTLED, known && known->claimed[weight], known && known->swept_at));
}

/* Adds the epoch to each game's history, and returns its table of claims. A plan that the chain overruled
 * explains nothing. */
static json_t *add_games(ps_site *site, const ps_epoch_status *epoch_status, const ps_plan *plan,
                         const mpz_t total) {
    const ps_call *call = ps_epoch_status_call(epoch_status);
    const ps_ranked_game *last_paid = plan ? ps_last_at_cut(plan) : NULL;
    json_t *claims = json_array();
    mpz_t share_wei;
    mpz_init(share_wei);
    for (size_t i = 0; i < site->chain->vault.game_count; i++) {
        uint32_t id = site->chain->vault.games[i].id;
        const ps_ranked_game *line = plan ? ps_ranking_find(&plan->ranking, id) : NULL;
        const ps_weight *paid = ps_call_find(call, id);
        if (!line && !paid)
            continue;
        json_t *day = line ? ps_explain_json(plan, line, last_paid)
                           : json_pack("{sI}", "epoch", (json_int_t)call->epoch);
        if (paid) {
            ps_share(share_wei, call->amount_wei, paid->weight, total);
            json_t *claim =
                json_pack("{so so ss}", "weight", ps_json_big(paid->weight), "share", ps_json_big(share_wei),
                          "status", status_of(epoch_status, (size_t)(paid - call->weights)));
            json_object_update(day, claim);
            ps_json_set(claim, "game_id", ps_json_count(id));
            ps_json_push(claims, claim);
        }
        ps_buffer_add_char(&site->histories[i], site->histories[i].size ? ',' : '[');
        ps_json_add(&site->histories[i], day, false);
    }
    mpz_clear(share_wei);
    return claims;
}

ps_status ps_site_add_epoch(ps_site *site, const ps_epoch_status *epoch_status, const ps_plan *plan,
                            ps_error *error) {
    const ps_call *call = ps_epoch_status_call(epoch_status);
    plan = epoch_status->differs ? NULL : plan;
    mpz_t total;
    mpz_init(total);
    ps_call_total_weight(call, total);
    json_t *summary = json_pack("{sI ss ss so so so sb}", "epoch", (json_int_t)call->epoch, "date",
                                ps_date_text(ps_epoch_start(site->genesis, call->epoch)).text, "status",
                                ps_stage_name(epoch_status->stage), "amount", ps_json_big(call->amount_wei),
                                "total_weight", ps_json_big(total), "games", ps_json_count(call->count),
                                "differs_from_plan", epoch_status->differs);
    if (epoch_status->settled)
        ps_json_set(summary, "sweep_date",
                    json_string(ps_date_text(epoch_status->settled->settled_at + PS_SWEEP_SECONDS).text));
    if (plan && !plan->own_scores)
        ps_json_set(summary, "players", ps_json_count(plan->players));
    json_t *detail = json_copy(summary);
    ps_json_push(site->epochs, summary);
    ps_json_set(detail, "claims", add_games(site, epoch_status, plan, total));
    mpz_clear(total);
    if (plan)
        json_object_update_new(detail,
                               json_pack("{so so so so}", "dust", ps_json_big(plan->dust_wei), "ledger",
                                         ps_plan_ledger_json(plan), "rule", ps_rule_json(&plan->rule),
                                         "minutes_by_hour", ps_hours_json(plan->minutes_by_hour)));
    return write_value(site, ps_phrase_of("epoch-%" PRIu32, call->epoch).text, detail, error);
}

ps_status ps_site_finish(ps_site *site, const ps_ledger *ledger, ps_error *error) {
    const ps_vault *vault = &site->chain->vault;
    for (size_t i = 0; i < vault->game_count; i++) {
        ps_buffer_add_text(&site->histories[i], site->histories[i].size ? "]" : "[]");
        PS_TRY(write_data(site, ps_phrase_of("game-%" PRIu32, vault->games[i].id).text, &site->histories[i],
                          error));
    }
    PS_TRY(write_value(site, "index",
                       json_pack("{so so sO so sI sb}", "vault", ps_vault_to_json(vault), "ledger",
                                 ps_ledger_json(ledger), "epochs", site->epochs, "labels",
                                 ps_explain_labels(&(ps_rule){0}), "genesis", (json_int_t)site->genesis,
                                 "claims_known", site->chain->point.block == vault->block),
                       error));
    PS_TRY(write_file(site, "style.css", ps_slice_of(ps_site_style), error));
    PS_TRY(write_file(site, "parts.js", ps_slice_of(ps_site_parts), error));
    PS_TRY(write_file(site, "pages.js", ps_slice_of(ps_site_pages), error));
    return write_file(site, "index.html", ps_slice_of(ps_site_page), error);
}

void ps_site_free(ps_site *site) {
    for (size_t i = 0; i < site->chain->vault.game_count; i++)
        ps_buffer_free(&site->histories[i]);
    free(site->histories);
    json_decref(site->epochs);
    free(site);
}
