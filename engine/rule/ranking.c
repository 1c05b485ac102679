#include "engine/rule/ranking.h"

#include <stdlib.h>

#include "base/codec.h"
#include "base/keccak.h"
#include "base/memory.h"
#include "engine/plan/amount.h"
#include "engine/rule/settings.h"

ps_ranked_game *ps_ranking_add(ps_ranking *ranking, uint32_t id) {
    ps_ranked_game *game = PS_APPEND(ranking->games, ranking->count);
    game->id = id;
    mpz_inits(game->score, game->weight, game->share_wei, NULL);
    return game;
}

const ps_ranked_game *ps_ranking_find(const ps_ranking *ranking, uint32_t id) {
    return ps_search(&id, ranking->games, ranking->count, sizeof(ps_ranked_game), ps_compare_u32);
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
        uint64_t minutes_over_cap = game->tally.points_over_cap / PS_POINTS_PER_MINUTE;
        ps_codec_u64(codec, &minutes_over_cap);
        if (!codec->out)
            game->tally.points_over_cap = minutes_over_cap * PS_POINTS_PER_MINUTE;
        ps_codec_u64(codec, &game->tally.points);
        game->outcome = ps_codec_choice(codec, game->outcome, PS_OUTCOMES);
        ps_codec_u32(codec, &game->rank);
        ps_codec_mpz(codec, game->score);
        ps_codec_mpz(codec, game->weight);
        ps_codec_mpz(codec, game->share_wei);
    }
    ps_codec_bool(codec, &table->cap_unmet);
}

void ps_fair_ranking_codec(ps_codec *codec, ps_ranking *ranking) {
    ps_codec_bool(codec, &ranking->tells_newcomers);
    ps_codec_u32(codec, &ranking->history_epochs);
    for (size_t i = 0; i < ranking->count; i++) {
        ps_game_tally *tally = &ranking->games[i].tally;
        ps_codec_u64(codec, &tally->points_shared_away);
        ps_codec_u64(codec, &tally->points_over_cap);
        ps_codec_u64(codec, &tally->newcomers);
        ps_codec_u64(codec, &tally->newcomer_points);
    }
}

void ps_ranking_free(ps_ranking *ranking) {
    for (size_t i = 0; i < ranking->count; i++)
        mpz_clears(ranking->games[i].score, ranking->games[i].weight, ranking->games[i].share_wei, NULL);
    free(ranking->games);
    *ranking = (ps_ranking){0};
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
