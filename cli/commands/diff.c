#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/encoding.h"
#include "base/files.h"
#include "base/memory.h"
#include "cli/commands.h"
#include "engine/plan/amount.h"

typedef struct {
    uint32_t game;
    const json_t *claim; /* From the later side that has it. */
    mpz_t shares_wei[2];
    mpz_t change_wei;
} row;

typedef struct {
    json_t *documents[2];
    json_t *manifests[2]; /* Of bundles. A dry run's own document has the same facts. */
    row *rows;
    size_t count;
} comparison;

static row *row_for(comparison *both, uint32_t game) {
    for (size_t i = 0; i < both->count; i++)
        if (both->rows[i].game == game)
            return &both->rows[i];
    row *added = PS_APPEND(both->rows, both->count);
    added->game = game;
    mpz_inits(added->shares_wei[0], added->shares_wei[1], added->change_wei, NULL);
    return added;
}

static bool take_claims(comparison *both, size_t side) {
    const json_t *claims = json_object_get(both->documents[side], "claims");
    bool valid = json_is_array(claims) && json_array_size(claims) <= UINT16_MAX;
    for (size_t i = 0; valid && i < json_array_size(claims); i++) {
        const json_t *claim = json_array_get(claims, i);
        uint64_t game;
        valid = ps_json_to_u64(json_object_get(claim, "game_id"), &game) && game <= UINT32_MAX;
        row *own = row_for(both, (uint32_t)game);
        own->claim = claim;
        valid = valid && ps_json_to_big(json_object_get(claim, "share"), own->shares_wei[side]) &&
                ps_fits_uint256(own->shares_wei[side]);
        mpz_sub(own->change_wei, own->shares_wei[1], own->shares_wei[0]);
    }
    return valid;
}

static ps_status read_side(comparison *both, size_t side, const char *name, ps_error *error) {
    char *inside = ps_format("%s/claims.json", name);
    ps_buffer text = {0};
    ps_status status = ps_text_file_read(ps_path_exists(inside)   ? inside
                                         : strcmp(name, "-") == 0 ? "/dev/stdin"
                                                                  : name,
                                         ps_json_most_bytes(), NULL, &text, error);
    if (status == PS_OK && (ps_json_parse(ps_buffer_slice(&text), &both->documents[side], error) != PS_OK ||
                            !take_claims(both, side)))
        status = ps_fail(error, PS_BAD_INPUT,
                         "%s is neither a bundle nor the output of settle --dry-run --json", name);
    char *manifest = ps_format("%s/manifest.json", name);
    ps_error ignored;
    ps_buffer_clear(&text);
    if (ps_path_exists(inside) && ps_file_read(manifest, ps_json_most_bytes(), &text, &ignored) == PS_OK)
        ps_json_parse(ps_buffer_slice(&text), &both->manifests[side], &ignored);
    free(manifest);
    ps_buffer_free(&text);
    free(inside);
    return status;
}

static int gains_first(const void *left, const void *right) {
    const row *a = left, *b = right;
    int order = mpz_cmp(b->change_wei, a->change_wei);
    return order ? order : PS_ORDER(a->game, b->game);
}

static ps_phrase value_text(const json_t *value) {
    return !value || json_is_null(value) ? ps_phrase_of("none")
           : json_is_boolean(value)      ? ps_phrase_of("%s", json_is_true(value) ? "true" : "false")
           : json_is_array(value)        ? ps_counted(json_array_size(value), "game")
                                         : ps_printable(ps_json_slice(value), 40);
}

/* What may have caused the changes: the settings of the rule, or what step 4b found. */
static void show_causes(ps_run_state *run, const comparison *both, const char *part) {
    const json_t *sides[2];
    json_t *keys = json_object(), *changes = json_object(), *value;
    const char *key;
    for (size_t side = 0; side < 2; side++) {
        sides[side] =
            json_object_get(both->manifests[side] ? both->manifests[side] : both->documents[side], part);
        json_object_update(keys, (json_t *)sides[side]);
    }
    json_object_foreach (keys, key, value) {
        const json_t *a = json_object_get(sides[0], key), *b = json_object_get(sides[1], key);
        if (json_equal(a, b) || strcmp(key, "version") == 0)
            continue;
        ps_say(run, "%s.%s is %s in A, and %s in B.\n", part, ps_printable(ps_slice_of(key), 40).text,
               value_text(a).text, value_text(b).text);
        ps_json_set(changes, key, json_pack("{sO? sO?}", "a", a, "b", b));
    }
    ps_json_set(run->json, part, changes);
    json_decref(keys);
}

static void show(ps_run_state *run, comparison *both) {
    json_t *changes = json_array();
    size_t gains = 0, losses = 0;
    ps_sort(both->rows, both->count, sizeof(row), gains_first);
    for (size_t i = 0; i < both->count; i++) {
        const row *own = &both->rows[i];
        int sign = mpz_sgn(own->change_wei);
        if (sign == 0)
            continue;
        ps_slice title = ps_json_slice(json_object_get(own->claim, "title")),
                 creator = ps_json_slice(json_object_get(own->claim, "creator"));
        ps_say(run, "%s  %6" PRIu32 "  %-22s %-22s %s%-22s %s  %s\n",
               gains + losses ? ""
                              : "    game  A, ETH                 B, ETH                 change              "
                                "    creator, title\n",
               own->game, ps_eth_text(own->shares_wei[0]).text, ps_eth_text(own->shares_wei[1]).text,
               sign > 0 ? "+" : "", ps_eth_text(own->change_wei).text, ps_printable(creator, 42).text,
               ps_printable(title, 40).text);
        *(sign > 0 ? &gains : &losses) += 1;
        ps_json_push(changes, json_pack("{sI so so so so so}", "game_id", (json_int_t)own->game, "title",
                                        ps_json_text(title.data), "creator", ps_json_text(creator.data), "a",
                                        ps_json_big(own->shares_wei[0]), "b", ps_json_big(own->shares_wei[1]),
                                        "change", ps_json_big(own->change_wei)));
    }
    ps_say(run, "From A to B: %s gaining, %zu losing, %zu unchanged.\n", ps_counted(gains, "game").text,
           losses, both->count - gains - losses);
    ps_json_set(run->json, "changes", changes);
}

ps_status ps_command_diff(ps_run_state *run, ps_error *error) {
    comparison both = {0};
    ps_status status = PS_OK;
    run->is_answer = true;
    for (size_t side = 0; side < 2 && status == PS_OK; side++)
        status = read_side(&both, side, run->arguments.words[side], error);
    if (status == PS_OK) {
        show_causes(run, &both, "rule");
        show_causes(run, &both, "newcomers");
        show(run, &both);
    }
    for (size_t i = 0; i < both.count; i++)
        mpz_clears(both.rows[i].shares_wei[0], both.rows[i].shares_wei[1], both.rows[i].change_wei, NULL);
    free(both.rows);
    for (size_t side = 0; side < 2; side++) {
        json_decref(both.documents[side]);
        json_decref(both.manifests[side]);
    }
    return status;
}
