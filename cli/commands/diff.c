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
    ps_buffer_free(&text);
    free(inside);
    return status;
}

static int gains_first(const void *left, const void *right) {
    const row *a = left, *b = right;
    int order = mpz_cmp(b->change_wei, a->change_wei);
    return order ? order : PS_ORDER(a->game, b->game);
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
    if (status == PS_OK)
        show(run, &both);
    for (size_t i = 0; i < both.count; i++)
        mpz_clears(both.rows[i].shares_wei[0], both.rows[i].shares_wei[1], both.rows[i].change_wei, NULL);
    free(both.rows);
    json_decref(both.documents[0]);
    json_decref(both.documents[1]);
    return status;
}
