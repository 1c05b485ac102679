#include "engine/rule/ranking.h"

#include <stdlib.h>

#include "base/memory.h"
#include "engine/plan/amount.h"

ps_ranked_game *ps_ranking_add(ps_ranking *ranking, uint32_t id) {
    ps_ranked_game *game = PS_APPEND(ranking->games, ranking->count);
    game->id = id;
    mpz_inits(game->score, game->weight, game->share_wei, NULL);
    return game;
}

const ps_ranked_game *ps_ranking_find(const ps_ranking *ranking, uint32_t id) {
    return ps_search(&id, ranking->games, ranking->count, sizeof(ps_ranked_game), ps_compare_u32);
}

static int best_first(const void *left, const void *right) {
    const ps_ranked_game *a = *(const ps_ranked_game *const *)left,
                         *b = *(const ps_ranked_game *const *)right;
    int order = mpz_cmp(b->score, a->score);
    return order ? order : PS_ORDER(a->id, b->id);
}

const ps_ranked_game **ps_ranking_order(const ps_ranking *ranking, size_t *count) {
    const ps_ranked_game **order = ps_alloc(ranking->count, sizeof(const ps_ranked_game *));
    *count = 0;
    for (size_t i = 0; i < ranking->count; i++)
        if (ranking->games[i].outcome == PS_COUNTED || ranking->games[i].outcome == PS_BELOW_CUT)
            order[(*count)++] = &ranking->games[i];
    ps_sort(order, *count, sizeof(const ps_ranked_game *), best_first);
    return order;
}

void ps_ranking_codec(ps_codec *codec, void *ranking) {
    ps_ranking *table = ranking;
    PS_CODEC_ARRAY(codec, table->games, table->count);
    for (size_t i = 0; i < table->count; i++) {
        ps_ranked_game *game = &table->games[i];
        if (!codec->out)
            mpz_inits(game->score, game->weight, game->share_wei, NULL);
        ps_codec_u32(codec, &game->id);
        for (size_t outcome = 0; outcome < PS_PAIR_OUTCOMES; outcome++) {
            ps_codec_u64(codec, &game->tally.pairs[outcome]);
            ps_codec_u64(codec, &game->tally.minutes[outcome]);
        }
        ps_codec_u64(codec, &game->tally.minutes_over_cap);
        ps_codec_u64(codec, &game->tally.points);
        game->outcome = ps_codec_choice(codec, game->outcome, PS_OUTCOMES);
        ps_codec_u32(codec, &game->rank);
        ps_codec_mpz(codec, game->score);
        ps_codec_mpz(codec, game->weight);
        ps_codec_mpz(codec, game->share_wei);
    }
    ps_codec_bool(codec, &table->cap_unmet);
}

void ps_ranking_free(ps_ranking *ranking) {
    for (size_t i = 0; i < ranking->count; i++)
        mpz_clears(ranking->games[i].score, ranking->games[i].weight, ranking->games[i].share_wei, NULL);
    free(ranking->games);
    *ranking = (ps_ranking){0};
}

/* Finds step 7's C for scores that are best first. Between two neighbouring scores, `capped` games weigh C
 * and the rest weigh their score, so the condition is linear: C * (10000 - bps * capped) <= bps * rest. */
static bool find_cap(mpz_t cap, const ps_ranked_game **kept, size_t count, uint32_t max_share_bps) {
    mpz_t rest;
    mpz_init(rest);
    for (size_t i = 0; i < count; i++)
        mpz_add(rest, rest, kept[i]->score);
    bool found = false;
    for (size_t capped = 1; capped <= count && !found; capped++) {
        mpz_srcptr highest = kept[capped - 1]->score, lowest = kept[PS_MIN(capped, count - 1)]->score;
        mpz_sub(rest, rest, highest);
        mpz_set(cap, highest);
        if (max_share_bps * capped < PS_BPS_WHOLE) {
            mpz_mul_ui(cap, rest, max_share_bps);
            mpz_fdiv_q_ui(cap, cap, PS_BPS_WHOLE - max_share_bps * capped);
            if (mpz_cmp(cap, highest) > 0)
                mpz_set(cap, highest);
        }
        found = mpz_cmp(cap, lowest) >= 0;
    }
    if (!found)
        mpz_set(cap, kept[count - 1]->score);
    mpz_clear(rest);
    return found;
}

static void cut_and_cap(ps_ranking *ranking, const ps_rule *rule) {
    size_t count;
    const ps_ranked_game **order = ps_ranking_order(ranking, &count);
    size_t kept = PS_MIN(count, rule->max_games);
    mpz_t cap;
    mpz_init(cap);
    ranking->cap_unmet = kept > 0 && !find_cap(cap, order, kept, rule->max_share_bps);
    for (size_t i = 0; i < count; i++) {
        ps_ranked_game *game = &ranking->games[order[i] - ranking->games];
        game->rank = (uint32_t)i + 1;
        if (i < kept)
            mpz_set(game->weight, mpz_cmp(game->score, cap) < 0 ? game->score : cap);
        else
            game->outcome = PS_BELOW_CUT;
    }
    mpz_clear(cap);
    free(order);
}

static ps_outcome outcome_before_cut(const ps_ranked_game *game, const ps_rule *rule, const ps_vault *vault) {
    ps_outcome before_minutes = ps_game_outcome(rule, vault, game->id);
    return before_minutes == PS_COUNTED && mpz_sgn(game->score) == 0 ? PS_NO_SCORE : before_minutes;
}

void ps_rank_tally(ps_ranking *ranking, const ps_tally *tally, const ps_rule *rule, const ps_vault *vault) {
    for (size_t i = 0; i < tally->game_count; i++) {
        ps_ranked_game *game = ps_ranking_add(ranking, tally->games[i].id);
        game->tally = tally->games[i].tally;
        mpz_set_ui(game->score, game->tally.points);
        game->outcome = outcome_before_cut(game, rule, vault);
        if (game->outcome == PS_COUNTED && game->tally.pairs[PS_COUNTED] < rule->min_players)
            game->outcome = PS_TOO_FEW_PLAYERS;
    }
    cut_and_cap(ranking, rule);
}

void ps_rank_scores(ps_ranking *ranking, const ps_ranking *scores, const ps_rule *rule,
                    const ps_vault *vault) {
    for (size_t i = 0; i < scores->count; i++) {
        ps_ranked_game *game = ps_ranking_add(ranking, scores->games[i].id);
        mpz_set(game->score, scores->games[i].score);
        game->outcome = outcome_before_cut(game, rule, vault);
    }
    cut_and_cap(ranking, rule);
}

ps_hash ps_scores_digest(const ps_ranking *scores) {
    ps_buffer lines = {0};
    for (size_t i = 0; i < scores->count; i++)
        if (mpz_sgn(scores->games[i].score) > 0)
            ps_buffer_printf(&lines, "%u,%s\n", scores->games[i].id,
                             ps_big_text(scores->games[i].score).text);
    ps_hash digest = ps_keccak(lines.data, lines.size);
    ps_buffer_free(&lines);
    return digest;
}
