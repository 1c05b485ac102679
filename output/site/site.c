#include "output/site/site.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "engine/plan/amount.h"
#include "engine/vault/reward.h"
#include "engine/vault/vault_json.h"
#include "output/bundle/manifest.h"
#include "output/explain.h"
#include "output/site/folder.h"

#define EMBED(symbol, path)                                                                    \
    __asm__(".pushsection .rodata\n" #symbol ":\n.incbin \"" path "\"\n.byte 0\n.popsection"); \
    extern const char symbol[] __attribute__((visibility("hidden"))) // NOLINT(bugprone-macro-parentheses)

EMBED(ps_site_page, PS_SITE_FOLDER "/index.html");
EMBED(ps_site_style, PS_SITE_FOLDER "/style.css");
EMBED(ps_site_script, PS_SITE_SCRIPT);

/* A game's days as JSON text, which takes far less room than values. web/types.d.ts has the form of each
 * view. */
typedef struct {
    ps_buffer data;
    ps_buffer view;
} history;

struct ps_site {
    ps_site_options options;
    const ps_vault *vault;
    ps_site_folder folder;
    json_t *epochs;
    json_t *day_versions;
    json_t *former_games; /* For each creator, the games that earned for them and are another's now. */
    history *histories;   /* For each game of the registry. */
};

/* One day, as its games are gone through. */
typedef struct {
    ps_site_day facts;
    const ps_call *call;
    const ps_ranked_game *last_paid;
    mpz_t total_weight;
    json_t *claims;
    json_t *games;
    json_t *steps; /* Each key of the explanations once, with its step and its place. */
} day_job;

static ps_status put_data(ps_site *site, const char *name, json_t *value, ps_error *error) {
    ps_buffer json = {0};
    ps_json_add(&json, value, false);
    const ps_status status =
        ps_site_put(&site->folder, ps_phrase_of("data/%s.json", name).text, ps_buffer_slice(&json), error);
    ps_buffer_free(&json);
    return status;
}

static ps_status put_view(ps_site *site, const char *name, json_t *value, ps_phrase *version,
                          ps_error *error) {
    ps_buffer json = {0};
    ps_json_add(&json, value, false);
    const ps_status status = ps_site_put_view(&site->folder, name, ps_buffer_slice(&json), version, error);
    ps_buffer_free(&json);
    return status;
}

ps_status ps_site_begin(ps_site_options options, ps_site **site, ps_error *error) {
    const ps_vault *vault = &options.chain->vault;
    *site = ps_duplicate(&(ps_site){options,
                                    vault,
                                    {.path = options.folder},
                                    json_array(),
                                    json_object(),
                                    json_object(),
                                    ps_alloc(vault->game_count, sizeof(history))},
                         1, sizeof **site);
    return ps_site_folder_open(&(*site)->folder, error);
}

static void append_row(ps_buffer *list, json_t *row) {
    ps_buffer_add_char(list, list->size ? ',' : '[');
    ps_json_add(list, row, false);
}

static json_t *field_or_null(const json_t *object, const char *key) {
    json_t *value = json_object_get(object, key);
    return value ? json_incref(value) : json_null();
}

/* NULL where the share is, or was, the present creator's for certain. */
static json_t *payees_of(ps_site *site, const day_job *day, const ps_game *game, ps_reward_status status) {
    const ps_payee payee =
        ps_payee_of(day->facts.payments, site->vault, game->id, status >= PS_REWARD_CLAIMED);
    if (ps_payee_is_known(payee) && ps_address_equal(payee.after, game->creator))
        return NULL;
    const ps_phrase names[] = {ps_address_text(payee.before), ps_address_text(payee.after)};
    for (size_t i = ps_address_is_zero(payee.before); i < PS_COUNT(names); i++) {
        if (!json_object_get(site->former_games, names[i].text))
            ps_json_set(site->former_games, names[i].text, json_object());
        ps_json_set(json_object_get(site->former_games, names[i].text),
                    ps_phrase_of("%" PRIu32, game->id).text, json_true());
    }
    return json_pack("[ss]", names[0].text, names[1].text);
}

/* Each line becomes its key's place, its points and its players. */
static json_t *packed_lines(day_job *day, const json_t *lines) {
    ps_buffer packed = {0};
    for (size_t i = 0; i < json_array_size(lines); i++) {
        const json_t *line = json_array_get(lines, i);
        const char *key = json_string_value(json_array_get(line, 1));
        if (!json_object_get(day->steps, key))
            ps_json_set(day->steps, key,
                        json_pack("[IO]", (json_int_t)json_object_size(day->steps), json_array_get(line, 0)));
        ps_buffer_printf(&packed, "%s%" JSON_INTEGER_FORMAT " %s %" JSON_INTEGER_FORMAT, i ? "," : "",
                         json_integer_value(json_array_get(json_object_get(day->steps, key), 0)),
                         json_string_value(json_array_get(line, 2)),
                         json_integer_value(json_array_get(line, 3)));
    }
    json_t *text = json_string(ps_buffer_text(&packed));
    ps_buffer_free(&packed);
    return text;
}

static void add_game(ps_site *site, day_job *day, const ps_game *game, history *own) {
    const ps_plan *plan = day->facts.plan;
    const ps_ranked_game *line = plan ? ps_ranking_find(&plan->ranking, game->id) : NULL;
    const ps_weight *paid = ps_call_find(day->call, game->id);
    if (!line && !paid)
        return;
    const ps_settlement *settled = day->facts.status->settled;
    json_t *entry = line ? ps_explain_json(plan, line, day->last_paid)
                         : json_pack("{sI}", "epoch", (json_int_t)day->call->epoch),
           *payees = NULL;
    if (paid) {
        const ps_reward_status status = ps_reward_status_of(
            day->facts.status->stage >= PS_STAGE_SETTLED,
            settled && settled->claimed[paid - day->call->weights], settled && settled->swept_at);
        mpz_t share_wei;
        mpz_init(share_wei);
        ps_share(share_wei, day->call->amount_wei, paid->weight, day->total_weight);
        json_t *claim = json_pack("{so so ss}", "weight", ps_json_big(paid->weight), "share",
                                  ps_json_big(share_wei), "status", ps_reward_status_name(status));
        mpz_clear(share_wei);
        json_object_update(entry, claim);
        ps_json_set(claim, "game_id", ps_json_count(game->id));
        ps_json_push(day->claims, claim);
        payees = payees_of(site, day, game, status);
    }
    const json_t *play = plan && !plan->own_scores ? entry : NULL;
    const bool is_open =
        settled && paid && !settled->swept_at && !settled->claimed[paid - day->call->weights];
    append_row(&own->view,
               json_pack("[IoooooIo*]", (json_int_t)day->call->epoch, field_or_null(entry, "share"),
                         field_or_null(entry, "status"), field_or_null(play, "players"),
                         field_or_null(play, "minutes"), field_or_null(entry, "rank"),
                         (json_int_t)(is_open ? settled->settled_at + PS_SWEEP_SECONDS : 0), payees));
    ps_json_push(day->games,
                 json_pack("[Iooooo]", (json_int_t)game->id, field_or_null(entry, "weight"),
                           field_or_null(entry, "status"), packed_lines(day, json_object_get(entry, "lines")),
                           field_or_null(entry, "left_out"), field_or_null(entry, "short_by")));
    append_row(&own->data, entry);
}

static json_t *summary_of(const ps_site *site, const day_job *day) {
    const ps_epoch_status *status = day->facts.status;
    json_t *summary =
        json_pack("{sI ss ss so so so sb}", "epoch", (json_int_t)day->call->epoch, "date",
                  ps_date_text(ps_epoch_start(site->options.genesis, day->call->epoch)).text, "status",
                  ps_stage_name(status->stage), "amount", ps_json_big(day->call->amount_wei), "total_weight",
                  ps_json_big(day->total_weight), "games", ps_json_count(day->call->count),
                  "differs_from_plan", status->differs);
    if (status->settled)
        ps_json_set(summary, "sweep_date",
                    json_string(ps_date_text(status->settled->settled_at + PS_SWEEP_SECONDS).text));
    if (day->facts.plan && !day->facts.plan->own_scores)
        ps_json_set(summary, "players", ps_json_count(day->facts.plan->players));
    return summary;
}

/* Takes over `view`, which has the day's figures so far. */
static ps_status put_day_view(ps_site *site, const day_job *day, json_t *view, ps_error *error) {
    const ps_plan *plan = day->facts.plan;
    const ps_settlement *settled = day->facts.status->settled;
    json_t *bundle = json_null();
    const ps_status status =
        plan ? ps_site_put_bundle(&site->folder, plan, day->facts.status->epoch_record.notes.bundle_folder,
                                  day->facts.is_recent, &bundle, error)
             : PS_OK;
    json_object_update_new(
        view, json_pack("{sO sO so sI so*}", "lines", day->games, "steps", day->steps, "bundle", bundle,
                        "settled_at", (json_int_t)(settled ? settled->settled_at : 0), "transaction",
                        day->facts.status->stage < PS_STAGE_SETTLED || ps_hash_is_zero(day->facts.transaction)
                            ? NULL
                            : json_string(ps_hash_text(day->facts.transaction).text)));
    if (plan)
        json_object_update_new(view,
                               json_pack("{so so sb}", "labels", ps_explain_labels(&plan->rule), "newcomers",
                                         ps_newcomers_json(plan), "own_scores", plan->own_scores));
    if (status != PS_OK) {
        json_decref(view);
        return status;
    }
    ps_phrase version;
    PS_TRY(put_view(site, ps_phrase_of("day-%" PRIu32, day->call->epoch).text, view, &version, error));
    ps_json_set(site->day_versions, ps_phrase_of("%" PRIu32, day->call->epoch).text,
                json_string(version.text));
    return PS_OK;
}

ps_status ps_site_add_day(ps_site *site, ps_site_day facts, ps_error *error) {
    /* A plan that the chain overruled explains nothing. */
    const ps_plan *plan = facts.plan = facts.status->differs ? NULL : facts.plan;
    day_job day = {facts,
                   ps_epoch_status_call(facts.status),
                   plan ? ps_last_at_cut(plan) : NULL,
                   .claims = json_array(),
                   json_array(),
                   json_object()};
    mpz_init(day.total_weight);
    ps_call_total_weight(day.call, day.total_weight);
    for (size_t i = 0; i < site->vault->game_count; i++)
        add_game(site, &day, &site->vault->games[i], &site->histories[i]);
    json_t *summary = summary_of(site, &day), *detail = json_copy(summary);
    ps_json_push(site->epochs, summary);
    if (plan)
        json_object_update_new(detail,
                               json_pack("{so so so so}", "dust", ps_json_big(plan->dust_wei), "ledger",
                                         ps_plan_ledger_json(plan), "rule", ps_rule_json(&plan->rule),
                                         "minutes_by_hour", ps_hours_json(plan->minutes_by_hour)));
    ps_status status = put_day_view(site, &day, json_copy(detail), error);
    ps_json_set(detail, "claims", day.claims);
    if (status == PS_OK)
        status =
            put_data(site, ps_phrase_of("epoch-%" PRIu32, day.call->epoch).text, json_incref(detail), error);
    json_decref(detail);
    json_decref(day.games);
    json_decref(day.steps);
    mpz_clear(day.total_weight);
    return status;
}

/* Fills `versions` for the games that have any day. The others get no files. */
static ps_status put_games(ps_site *site, json_t *versions, ps_error *error) {
    for (size_t i = 0; i < site->vault->game_count; i++) {
        history *own = &site->histories[i];
        const uint32_t id = site->vault->games[i].id;
        ps_phrase version;
        if (own->data.size == 0)
            continue;
        ps_buffer_add_char(&own->data, ']');
        ps_buffer_add_char(&own->view, ']');
        PS_TRY(ps_site_put(&site->folder, ps_phrase_of("data/game-%" PRIu32 ".json", id).text,
                           ps_buffer_slice(&own->data), error));
        PS_TRY(ps_site_put_view(&site->folder, ps_phrase_of("game-%" PRIu32, id).text,
                                ps_buffer_slice(&own->view), &version, error));
        ps_json_set(versions, ps_phrase_of("%" PRIu32, id).text, json_string(version.text));
    }
    return PS_OK;
}

static ps_status put_page(ps_site *site, ps_error *error) {
    PS_TRY(ps_site_put(&site->folder, "style.css", ps_slice_of(ps_site_style), error));
    PS_TRY(ps_site_put(&site->folder, "site.js", ps_slice_of(ps_site_script), error));
    /* The page has a "?" behind each of those two names, and nowhere else. */
    const ps_phrase versions[] = {ps_version_of(ps_slice_of(ps_site_style)),
                                  ps_version_of(ps_slice_of(ps_site_script))};
    ps_buffer page = {0};
    for (ps_slice rest = ps_slice_of(ps_site_page), part; ps_slice_split(&rest, '?', &part);) {
        ps_buffer_add_slice(&page, part);
        if (rest.size)
            ps_buffer_printf(&page, "?v=%s", versions[ps_slice_ends(part, ".js")].text);
    }
    const ps_status status = ps_site_put(&site->folder, "index.html", ps_buffer_slice(&page), error);
    ps_buffer_free(&page);
    return status;
}

/* What names other files is written after them, so that a visitor never follows a name too early. */
ps_status ps_site_finish(ps_site *site, const ps_ledger *ledger, size_t *changed_files, ps_error *error) {
    json_t *versions = json_object(),
           *index = json_pack("{so so sO sI sb}", "vault", ps_vault_to_json(site->vault), "ledger",
                              ps_ledger_json(ledger), "epochs", site->epochs, "genesis",
                              (json_int_t)site->options.genesis, "claims_known",
                              site->options.chain->point.block == site->vault->block);
    json_t *view = json_copy(index);
    ps_phrase version;
    ps_status status;
    json_object_update_new(view, json_pack("{so sO sO so so}", "game_versions", versions, "day_versions",
                                           site->day_versions, "former_games", site->former_games, "rpc",
                                           ps_json_text(site->options.public_rpc), "explorer",
                                           ps_json_text(site->options.explorer)));
    ps_json_set(index, "labels", ps_explain_labels(NULL));
    PS_CHECK(put_games(site, versions, error));
    PS_CHECK(put_data(site, "index", json_incref(index), error));
    PS_CHECK(put_view(site, "index", json_incref(view), &version, error));
    PS_CHECK(put_view(site, "version", json_string(version.text), NULL, error));
    PS_CHECK(put_page(site, error));
    ps_site_tidy(&site->folder);
    *changed_files = site->folder.changed;
done:
    json_decref(index);
    json_decref(view);
    return status;
}

void ps_site_free(ps_site *site) {
    for (size_t i = 0; i < site->vault->game_count; i++) {
        ps_buffer_free(&site->histories[i].data);
        ps_buffer_free(&site->histories[i].view);
    }
    free(site->histories);
    json_decref(site->epochs);
    json_decref(site->day_versions);
    json_decref(site->former_games);
    ps_string_set_free(&site->folder.kept);
    free(site);
}
