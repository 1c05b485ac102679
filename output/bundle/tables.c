#include "output/bundle/tables.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "engine/plan/amount.h"

void ps_csv_add_text(ps_buffer *out, const char *text) {
    ps_slice trimmed = ps_trim(ps_slice_of(text));
    bool formula = (trimmed.size && strchr("=+-@", trimmed.data[0])) || text[0] == '\t' || text[0] == '\r';
    /* Semicolons and tabs too, since a spreadsheet may split on them and find a formula behind. */
    bool quoted = formula || text[strcspn(text, ",;\t\"\r\n")];
    ps_buffer_add_text(out, formula ? "\"'" : quoted ? "\"" : "");
    for (; *text; text++) {
        if (*text == '"')
            ps_buffer_add_char(out, '"');
        if (((uint8_t)*text < ' ' && !strchr("\t\r\n", *text)) || *text == '\x7F')
            ps_utf8_add(out, PS_REPLACEMENT_CHARACTER);
        else
            ps_buffer_add_char(out, *text);
    }
    ps_buffer_add_text(out, quoted ? "\"" : "");
}

void ps_write_calldata(const ps_plan *plan, ps_buffer *out) {
    ps_buffer calldata = {0};
    ps_plan_calldata(plan, &calldata);
    ps_hex_add(out, calldata.data, calldata.size);
    ps_buffer_add_char(out, '\n');
    ps_buffer_free(&calldata);
}

typedef struct {
    const ps_ranked_game *line;
    const ps_game *game;
} claim;

/* By rising game id. */
static size_t list_claims(const ps_plan *plan, claim claims[PS_MAX_GAMES]) {
    size_t count = 0;
    for (size_t i = 0; i < plan->ranking.count; i++) {
        const ps_ranked_game *line = &plan->ranking.games[i];
        if (line->outcome != PS_COUNTED)
            continue;
        const ps_game *game = ps_vault_game(&plan->vault, line->id);
        PS_ASSERT(game && count < PS_MAX_GAMES);
        claims[count++] = (claim){line, game};
    }
    return count;
}

void ps_write_claims_csv(const ps_plan *plan, ps_buffer *out) {
    claim claims[PS_MAX_GAMES];
    ps_buffer_add_text(out, "epoch,game_id,title,creator,weight,share_wei,share_eth\n");
    for (size_t i = 0, count = list_claims(plan, claims); i < count; i++) {
        const ps_ranked_game *line = claims[i].line;
        ps_buffer_printf(out, "%" PRIu32 ",%" PRIu32 ",", plan->epoch, line->id);
        ps_csv_add_text(out, claims[i].game->title);
        ps_buffer_printf(out, ",%s,%s,%s,%s\n", ps_address_text(claims[i].game->creator).text,
                         ps_big_text(line->weight).text, ps_big_text(line->share_wei).text,
                         ps_eth_text(line->share_wei).text);
    }
}

json_t *ps_claims_json(const ps_plan *plan) {
    claim claims[PS_MAX_GAMES];
    json_t *list = json_array();
    for (size_t i = 0, count = list_claims(plan, claims); i < count; i++)
        ps_json_push(list, json_pack("{sI so ss so so}", "game_id", (json_int_t)claims[i].game->id, "title",
                                     ps_json_text(claims[i].game->title), "creator",
                                     ps_address_text(claims[i].game->creator).text, "weight",
                                     ps_json_big(claims[i].line->weight), "share",
                                     ps_json_big(claims[i].line->share_wei)));
    return json_pack("{sI so so so so}", "epoch", (json_int_t)plan->epoch, "amount",
                     ps_json_big(plan->amount_wei), "total_weight", ps_json_big(plan->total_weight), "dust",
                     ps_json_big(plan->dust_wei), "claims", list);
}

void ps_write_claims_json(const ps_plan *plan, ps_buffer *out) {
    ps_json_add(out, ps_claims_json(plan), true);
}

static int by_creator_and_game(const void *left, const void *right) {
    const ps_game *a = ((const claim *)left)->game, *b = ((const claim *)right)->game;
    int order = memcmp(&a->creator, &b->creator, sizeof a->creator);
    return order ? order : PS_ORDER(a->id, b->id);
}

static void write_creator(const ps_plan *plan, const claim *claims, size_t count, ps_buffer *out) {
    uint32_t ids[PS_MAX_GAMES];
    ps_buffer calldata = {0};
    mpz_t total_wei;
    mpz_init(total_wei);
    ps_buffer_printf(out, "%" PRIu32 ",%s,", plan->epoch, ps_address_text(claims[0].game->creator).text);
    for (size_t i = 0; i < count; i++) {
        ids[i] = claims[i].game->id;
        mpz_add(total_wei, total_wei, claims[i].line->share_wei);
        ps_buffer_printf(out, "%s%" PRIu32, i ? " " : "", ids[i]);
    }
    ps_buffer_printf(out, ",%s,%s,", ps_big_text(total_wei).text, ps_eth_text(total_wei).text);
    ps_claim_many_encode(plan->epoch, ids, count, &calldata);
    ps_hex_add(out, calldata.data, calldata.size);
    ps_buffer_add_char(out, '\n');
    mpz_clear(total_wei);
    ps_buffer_free(&calldata);
}

void ps_write_creators_csv(const ps_plan *plan, ps_buffer *out) {
    claim claims[PS_MAX_GAMES];
    size_t count = list_claims(plan, claims);
    ps_sort(claims, count, sizeof *claims, by_creator_and_game);
    ps_buffer_add_text(out, "epoch,creator,games,total_wei,total_eth,claim_many_calldata\n");
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && ps_address_equal(claims[end].game->creator, claims[start].game->creator))
            end++;
        write_creator(plan, claims + start, end - start, out);
    }
}

void ps_write_games_csv(const ps_plan *plan, ps_buffer *out) {
    const bool is_fair = ps_rule_is_fair(&plan->rule);
    ps_buffer_printf(out, "game_id,title,players,minutes,counted_players,score,rank,weight,left_out%s\n",
                     is_fair ? ",newcomers,newcomer_points,newcomer_points_removed" : "");
    for (size_t i = 0; i < plan->ranking.count; i++) {
        const ps_ranked_game *line = &plan->ranking.games[i];
        const ps_game *game = ps_vault_game(&plan->vault, line->id);
        ps_buffer_printf(out, "%" PRIu32 ",", line->id);
        ps_csv_add_text(out, game ? game->title : "");
        if (plan->own_scores)
            ps_buffer_add_text(out, ",,,");
        else
            ps_buffer_printf(out, ",%" PRIu64 ",%" PRIu64 ",%" PRIu64, ps_tally_players(&line->tally),
                             ps_tally_minutes(&line->tally), line->tally.pairs[PS_COUNTED]);
        ps_buffer_printf(out, ",%s,%.0" PRIu32 ",%s,%s", ps_big_text(line->score).text, line->rank,
                         ps_big_text(line->weight).text, ps_outcome_name(line->outcome));
        if (is_fair && !plan->own_scores)
            ps_buffer_printf(out, ",%" PRIu64 ",%" PRIu64 ",%" PRIu64, line->tally.newcomers,
                             line->tally.newcomer_points, line->tally.points - mpz_get_ui(line->score));
        ps_buffer_add_text(out, is_fair && plan->own_scores ? ",,,\n" : "\n");
    }
}
