#include "output/verify/verify.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/memory.h"
#include "engine/plan/amount.h"
#include "engine/plan/planner.h"
#include "engine/rule/counter.h"
#include "engine/rule/settings.h"
#include "engine/vault/vault_json.h"
#include "output/bundle/bundle.h"
#include "output/bundle/manifest.h"
#include "output/verify/recount.h"

typedef struct {
    ps_bundle given;
    ps_bundle remade;
    json_t *manifest;
    /* What the manifest states. */
    ps_plan stated;
    ps_ranking scores;
    ps_tally tally;
} check;

static ps_status read_file(check *job, const char *path, ps_bundle_file file, ps_error *error) {
    struct stat info;
    if (stat(path, &info) != 0)
        return file == PS_FILE_AUDIT && errno == ENOENT ? PS_OK : ps_fail_system(error, "read", path);
    if (!S_ISREG(info.st_mode))
        return ps_fail(error, PS_FAILED, "%s is not a plain file", ps_bundle_names[file]);
    if (file == PS_FILE_MANIFEST && (size_t)info.st_size > ps_json_most_bytes())
        return ps_fail(error, PS_FAILED, "manifest.json " PS_JSON_TOO_LARGE);
    return ps_spill_read_file(&job->given.files[file], path, "", error);
}

static ps_status read_files(check *job, const char *folder, ps_error *error) {
    ps_status status = PS_OK;
    for (size_t i = PS_BUNDLE_FILES; i-- > 0 && status == PS_OK;) {
        char *path = ps_format("%s/%s", folder, ps_bundle_names[i]);
        status = read_file(job, path, (ps_bundle_file)i, error);
        free(path);
    }
    PS_TRY(status);
    if (ps_json_parse(job->given.files[PS_FILE_MANIFEST].bytes, &job->manifest, error) != PS_OK)
        return ps_fail(error, PS_FAILED, "manifest.json: %s", error->message);
    uint64_t format;
    if (!ps_json_to_u64(json_object_get(job->manifest, "format"), &format) ||
        format < PS_CLASSIC_BUNDLE_FORMAT || format > PS_FAIR_BUNDLE_FORMAT)
        return ps_fail(error, PS_FAILED,
                       "its format version is not %d or %d, the ones that this playshare knows. If it is "
                       "newer, upgrade playshare",
                       PS_CLASSIC_BUNDLE_FORMAT, PS_FAIR_BUNDLE_FORMAT);
    for (size_t i = 0; i < PS_FILE_MANIFEST; i++) {
        const ps_slice *file = &job->given.files[i].bytes;
        ps_slice listed =
            ps_json_slice(json_object_get(json_object_get(job->manifest, "files"), ps_bundle_names[i]));
        if ((file->data || listed.size) &&
            !ps_slice_is(listed, ps_hash_text(ps_keccak(file->data, file->size)).text))
            return ps_fail(error, PS_FAILED,
                           "%s is missing, or does not have the hash that the manifest gives",
                           ps_bundle_names[i]);
    }
    return PS_OK;
}

/* 0 for anything out of range, which then shows when the manifest is written again. */
static uint64_t number_in(const json_t *value, uint64_t highest) {
    uint64_t number;
    return ps_json_to_u64(value, &number) && number <= highest ? number : 0;
}

static bool read_rule(const json_t *object, ps_rule *rule) {
    const json_t *excluded = json_object_get(object, "excluded_games"),
                 *eligible = json_object_get(object, "eligible_players");
    for (size_t i = 0; i < PS_RULE_NUMBERS; i++)
        ps_rule_set(rule, i,
                    (uint32_t)number_in(json_object_get(object, ps_rule_numbers[i].name), UINT32_MAX));
    rule->pay_hidden = json_is_true(json_object_get(object, "pay_hidden"));
    rule->count_self_play = json_is_true(json_object_get(object, "count_self_play"));
    for (size_t i = 0; i < json_array_size(excluded); i++)
        *PS_APPEND(rule->excluded_games, rule->excluded_game_count) =
            (uint32_t)number_in(json_array_get(excluded, i), UINT32_MAX);
    rule->excluded_game_count = ps_sort_unique_u32(rule->excluded_games, rule->excluded_game_count);
    rule->excluded_players.size = number_in(json_object_get(object, "excluded_players"), INT64_MAX);
    rule->needs_eligibility = json_is_string(eligible);
    rule->eligible_players.size = number_in(eligible, INT64_MAX);
    const json_t *bps = json_object_get(object, "newcomer_bps"),
                 *proven = json_object_get(object, "proven_players");
    rule->share_minutes = json_is_true(json_object_get(object, "share_minutes"));
    ps_rule_set_newcomer_bps(rule, bps ? (uint32_t)number_in(bps, PS_BPS_WHOLE) : PS_BPS_WHOLE);
    rule->proven_days = (uint32_t)number_in(json_object_get(object, "proven_days"), UINT32_MAX);
    rule->has_proven_list = json_is_string(proven);
    rule->proven_players.size = number_in(proven, INT64_MAX);
    return ps_rule_is_within_bounds(rule);
}

static bool read_wei(const json_t *object, const char *key, mpz_t wei) {
    return ps_json_to_big(json_object_get(object, key), wei) && ps_fits_uint256(wei);
}

static ps_status read_manifest(check *job, ps_error *error) {
    const json_t *manifest = job->manifest, *payout = json_object_get(manifest, "payout");
    ps_plan *stated = &job->stated;
    stated->epoch = (uint32_t)number_in(json_object_get(manifest, "epoch"), UINT32_MAX);
    stated->genesis = (int64_t)number_in(json_object_get(manifest, "genesis"), UINT64_C(1) << 40);
    stated->own_scores = ps_slice_is(ps_json_slice(json_object_get(manifest, "scores")), "weights");
    stated->players = number_in(json_object_get(manifest, "players"), INT64_MAX);
    for (size_t hour = 0; hour < PS_EPOCH_HOURS; hour++)
        stated->minutes_by_hour[hour] =
            number_in(json_array_get(json_object_get(manifest, "minutes_by_hour"), hour), UINT64_C(1) << 56);
    stated->payout.bps = (uint32_t)number_in(json_object_get(payout, "bps"), PS_BPS_WHOLE);
    stated->payout.has_max = read_wei(payout, "max", stated->payout.max_wei);
    if (!read_rule(json_object_get(manifest, "rule"), &stated->rule) ||
        !read_wei(manifest, "amount", stated->amount_wei) ||
        !read_wei(payout, "keep", stated->payout.keep_wei) ||
        !read_wei(json_object_get(json_object_get(manifest, "ledger"), "before"), "promised",
                  stated->promised_wei))
        return ps_fail(error, PS_FAILED, "manifest.json: its rule, amount, payout or ledger is malformed");
    if (ps_vault_from_json(json_object_get(manifest, "vault"), &stated->vault, error) != PS_OK)
        return ps_fail(error, PS_FAILED, "manifest.json: vault: %s", error->message);
    return PS_OK;
}

/* Version 1.0.0 gave a line to every unregistered game. */
static size_t most_unregistered(ps_slice games) {
    size_t lines = 0;
    for (ps_slice line; ps_slice_split(&games, '\n', &line);)
        lines += ps_slice_ends(line, ",,0,unregistered");
    return PS_MAX(lines, PS_MOST_UNREGISTERED);
}

static ps_status recount(check *job, bool audited, ps_error *error) {
    const ps_plan *stated = &job->stated;
    if (audited) {
        ps_audit *audit = ps_audit_create(&stated->rule);
        ps_status status = ps_recount_audit(
            job->given.files[PS_FILE_AUDIT].bytes, &stated->rule, &stated->vault,
            most_unregistered(job->given.files[PS_FILE_GAMES].bytes), audit, &job->tally, error);
        job->remade.audit_hash = ps_audit_write(audit, &job->remade.files[PS_FILE_AUDIT]);
        ps_audit_free(audit);
        PS_TRY(status);
    } else {
        PS_TRY(ps_recount_games(job->given.files[PS_FILE_GAMES].bytes, &job->scores, error));
        job->tally = (ps_tally){ps_alloc(job->scores.count, sizeof(ps_tallied_game)), job->scores.count,
                                .players = stated->players};
        for (size_t i = 0; i < job->scores.count; i++)
            job->tally.games[i] = (ps_tallied_game){job->scores.games[i].id, job->scores.games[i].tally};
    }
    job->tally.standings.history_epochs = (uint32_t)number_in(
        json_object_get(json_object_get(job->manifest, "newcomers"), "history_epochs"), PS_HISTORY_EPOCHS);
    uint64_t unaccounted = 0;
    for (size_t hour = 0; hour < PS_EPOCH_HOURS; hour++)
        unaccounted += job->tally.minutes_by_hour[hour] = stated->minutes_by_hour[hour];
    for (size_t i = 0; i < job->tally.game_count; i++)
        unaccounted -= ps_tally_minutes(&job->tally.games[i].tally);
    return unaccounted ? ps_fail(error, PS_FAILED,
                                 "the manifest's minutes by hour do not add up to the games' minutes")
                       : PS_OK;
}

static ps_status compare(const check *job, ps_error *error) {
    for (size_t i = 0; i < PS_BUNDLE_FILES; i++) {
        ps_slice given = job->given.files[i].bytes, remade = job->remade.files[i].bytes;
        size_t line = 1;
        for (size_t at = 0; at < given.size && at < remade.size && given.data[at] == remade.data[at]; at++)
            line += given.data[at] == '\n';
        if (!ps_slice_equal(given, remade))
            return ps_fail(error, PS_FAILED,
                           "%s differs, on line %zu, from what the bundle's own rule and play give",
                           ps_bundle_names[i], line);
    }
    return PS_OK;
}

static ps_status run_check(check *job, const char *folder, ps_plan *plan, bool *audited, ps_error *error) {
    PS_TRY(read_files(job, folder, error));
    PS_TRY(read_manifest(job, error));
    *audited = job->given.files[PS_FILE_AUDIT].bytes.data && !job->stated.own_scores;
    PS_TRY(recount(job, *audited, error));
    ps_request request = ps_plan_request(&job->stated);
    request.scores = job->stated.own_scores ? &job->scores : NULL;
    if (ps_plan_make(plan, &request, &job->stated.vault, job->stated.promised_wei, &job->tally, NULL,
                     error) != PS_OK)
        return ps_fail(error, PS_FAILED, "its own figures give no valid plan (%s)", error->message);
    ps_bundle_render(&job->remade, plan);
    return compare(job, error);
}

ps_status ps_bundle_verify(const char *folder, ps_plan *plan, bool *audited, ps_error *error) {
    if (!ps_path_exists(folder))
        return ps_fail(error, PS_FAILED, "there is no %s. Name a bundle's folder, such as out/epoch-20446",
                       folder);
    check job = {0};
    ps_plan_init(&job.stated);
    ps_status status = run_check(&job, folder, plan, audited, error);
    ps_bundle_free(&job.given);
    ps_bundle_free(&job.remade);
    json_decref(job.manifest);
    ps_plan_free(&job.stated);
    ps_ranking_free(&job.scores);
    ps_tally_free(&job.tally);
    return status == PS_OK ? PS_OK
                           : ps_fail(error, PS_FAILED, "%s does not verify: %s", folder, error->message);
}
