#include "workflow/inquiry/outliers.h"

enum { LEAST_PLAYERS = 10, FAR_BPS = 2000 };

typedef struct {
    uint64_t points;
    uint64_t players;
    uint64_t points_of_kind;
    ps_signal signal; /* With the players of that kind. */
} game_part;

static bool is_of_kind(ps_signal_kind kind, const ps_named_player *player, const ps_pair *pair) {
    return kind == PS_NEWCOMER_GAME ? !(pair->standing & PS_PROVEN) : 3 * pair->points >= 2 * player->points;
}

static game_part *sum_games(const ps_named_players *found, ps_signal_kind kind, size_t *count) {
    ps_string_set numbers = {0};
    game_part *games = NULL;
    for (size_t i = 0; i < found->count; i++) {
        const ps_named_player *player = &found->players[i];
        for (const ps_pair *pair = found->pairs + player->first_pair;
             pair < found->pairs + player->first_pair + player->pair_count; pair++) {
            if (pair->points == 0)
                continue;
            const size_t number =
                ps_string_set_add(&numbers, (ps_slice){(const char *)&pair->game, sizeof pair->game});
            if (!games || number == *count)
                PS_APPEND(games, *count)->signal = (ps_signal){kind, .game = pair->game};
            game_part *game = &games[number];
            game->points += pair->points;
            game->players++;
            if (is_of_kind(kind, player, pair)) {
                game->points_of_kind += pair->points;
                *PS_APPEND(game->signal.players, game->signal.count) = player->player;
            }
            game->signal.part_bps = (uint32_t)(game->points_of_kind * PS_BPS_WHOLE / game->points);
        }
    }
    ps_string_set_free(&numbers);
    return games;
}

static int highest_part_first(const void *left, const void *right) {
    const ps_signal *a = &((const game_part *)left)->signal, *b = &((const game_part *)right)->signal;
    return a->part_bps != b->part_bps ? PS_ORDER(b->part_bps, a->part_bps) : PS_ORDER(a->game, b->game);
}

/* What is usual is the median among the games that have enough players to tell. */
static void find_of_kind(const ps_named_players *found, ps_signal_kind kind, ps_signals *signals) {
    size_t count = 0, judged = 0;
    game_part *games = sum_games(found, kind, &count);
    uint32_t *parts = ps_alloc(count + 1, sizeof *parts);
    ps_sort(games, count, sizeof *games, highest_part_first);
    for (size_t i = 0; i < count; i++)
        if (games[i].players >= LEAST_PLAYERS)
            parts[judged++] = games[i].signal.part_bps;
    for (size_t i = 0; i < count; i++) {
        games[i].signal.usual_bps = parts[judged / 2];
        if (games[i].signal.count >= LEAST_PLAYERS &&
            games[i].signal.part_bps >= games[i].signal.usual_bps + FAR_BPS)
            *PS_APPEND(signals->items, signals->count) = games[i].signal;
        else
            free(games[i].signal.players);
    }
    free(parts);
    free(games);
}

void ps_find_outliers(const ps_named_players *found, ps_signals *signals) {
    find_of_kind(found, PS_NEWCOMER_GAME, signals);
    find_of_kind(found, PS_DEVOTED_GAME, signals);
}
