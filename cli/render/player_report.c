#include "cli/render/player_report.h"

#include <inttypes.h>

#include "cli/render/advice.h"
#include "cli/render/player_list.h"
#include "cli/render/summary.h"
#include "engine/rule/outcome.h"
#include "engine/rule/standings.h"
#include "store/records/generations.h"
#include "store/records/plans.h"
#include "workflow/inquiry/players.h"

enum { SHOWN_PLAYERS = 50, SHOWN_GAMES = 8 };

static unsigned days_seen(const ps_pair *pair) {
    return pair->standing % PS_PROVEN;
}

static const char *standing_text(const ps_pair *pair) {
    return pair->standing & PS_PROVEN ? "proven" : "newcomer";
}

static json_t *pair_json(const ps_pair *pair) {
    return json_pack("{sI si so so}", "game_id", (json_int_t)pair->game, "minutes", pair->minutes, "points",
                     ps_json_count(pair->points), "dropped",
                     pair->outcome == PS_COUNTED ? json_null() : json_string(ps_outcome_name(pair->outcome)));
}

static json_t *standing_json(const ps_pair *pair) {
    return json_pack("{sb si}", "proven", (pair->standing & PS_PROVEN) != 0, "days_seen", days_seen(pair));
}

static json_t *show_day(ps_run_state *run, uint32_t epoch, const ps_named_players *found,
                        const ps_vault *vault) {
    json_t *day = standing_json(found->pairs), *games = json_array();
    ps_say(run, "%s: %s, seen on %u of the %d epochs before%s\n", ps_epoch_name(run, epoch).text,
           standing_text(found->pairs), days_seen(found->pairs), PS_HISTORY_EPOCHS,
           found->is_planned ? "" : "; no plan, so by today's settings");
    for (const ps_pair *pair = found->pairs; pair < found->pairs + found->pair_count; pair++) {
        ps_say(run, "  game %-6" PRIu32 " %5u minutes %10s points  %s%s%s\n", pair->game, pair->minutes,
               ps_grouped(pair->points).text, ps_title_text(vault, pair->game).text,
               pair->outcome == PS_COUNTED ? "" : "; dropped: ",
               pair->outcome == PS_COUNTED ? "" : ps_outcome_text(pair->outcome));
        ps_json_push(games, pair_json(pair));
    }
    json_object_update_new(day, json_pack("{sI sb so}", "epoch", (json_int_t)epoch, "planned",
                                          found->is_planned, "games", games));
    return day;
}

ps_status ps_report_player(ps_run_state *run, ps_slice id, uint32_t first_epoch, uint32_t last_epoch,
                           const ps_rule *rule, const ps_vault *vault, ps_error *error) {
    uint8_t decoded[PS_WALLET_BYTES];
    id = ps_player_trim(id);
    if (id.size == 0 || id.size > PS_PLAYER_MAX_BYTES)
        return ps_fail(error, PS_USAGE, "--player must be a player's id, of 1 to %d bytes",
                       PS_PLAYER_MAX_BYTES);
    const ps_player player = ps_player_from_text(id, decoded);
    json_t *days = json_array();
    json_object_update_new(run->json,
                           json_pack("{so so}", "player", ps_list_player(run, NULL, player), "days", days));
    size_t count, searched = 0, pruned = 0;
    uint32_t *epochs = ps_store_epochs(run->session.store, &count);
    ps_status status = PS_OK;
    for (size_t i = 0; i < count && status == PS_OK; i++) {
        if (epochs[i] < first_epoch || epochs[i] > last_epoch)
            continue;
        ps_named_players found = {.only_player = &player};
        pruned += ps_store_is_pruned(run->session.store, epochs[i]);
        searched += ps_store_has_play(run->session.store, epochs[i]);
        status = ps_name_players(run->session.store, epochs[i], rule, vault, &found, error);
        if (found.count > 0)
            ps_json_push(days, show_day(run, epochs[i], &found, vault));
        ps_named_players_free(&found);
    }
    ps_say(run, "%s played on %zu of %s with minutes. Points are before step 4b.\n", ps_quoted(id).text,
           json_array_size(days), ps_counted(searched, "epoch").text);
    if (pruned)
        ps_advise(run, "the minutes of %s were pruned, and are not shown",
                  ps_counted(pruned, "more epoch").text);
    free(epochs);
    return status;
}

typedef struct {
    const ps_named_player *player;
    const ps_pair *pair;
} line;

static int most_points_first(const void *left, const void *right) {
    const line *a = left, *b = right;
    return a->pair->points != b->pair->points ? PS_ORDER(b->pair->points, a->pair->points)
                                              : PS_ORDER(a->player, b->player);
}

static json_t *show_line(ps_run_state *run, const ps_named_players *found, line own, bool shown,
                         ps_buffer *list) {
    json_t *entry = pair_json(own.pair), *others = json_array(),
           *id = ps_list_player(run, list, own.player->player);
    ps_buffer games = {0};
    for (const ps_pair *pair = found->pairs + own.player->first_pair;
         pair < found->pairs + own.player->first_pair + own.player->pair_count; pair++) {
        if (pair == own.pair)
            continue;
        if (json_array_size(others) <= SHOWN_GAMES)
            ps_buffer_printf(&games, json_array_size(others) < SHOWN_GAMES ? " %" PRIu32 : " ...%.0" PRIu32,
                             json_array_size(others) < SHOWN_GAMES ? pair->game : 0);
        ps_json_push(others, ps_json_count(pair->game));
    }
    if (shown)
        ps_say(run, "  %9s %8u %10u  %-9s %-44s%s%s%s\n", ps_grouped(own.pair->points).text,
               own.pair->minutes, days_seen(own.pair), standing_text(own.pair),
               ps_quoted(ps_json_slice(id)).text, ps_buffer_text(&games),
               own.pair->outcome == PS_COUNTED ? "" : "; dropped: ",
               own.pair->outcome == PS_COUNTED ? "" : ps_outcome_text(own.pair->outcome));
    ps_buffer_free(&games);
    json_object_del(entry, "game_id");
    json_object_update_new(entry, standing_json(own.pair));
    json_object_update_new(entry, json_pack("{so so}", "player", id, "other_games", others));
    return entry;
}

ps_status ps_report_players(ps_run_state *run, uint32_t game, uint32_t epoch, const ps_rule *rule,
                            const ps_vault *vault, ps_error *error) {
    ps_named_players found = {.only_game = &game};
    ps_buffer list = {0};
    line *lines = NULL;
    ps_status status;
    ps_advise_if_pruned(run, epoch);
    PS_CHECK(ps_name_players(run->session.store, epoch, rule, vault, &found, error));
    lines = ps_alloc(found.count, sizeof *lines);
    for (size_t i = 0; i < found.count; i++)
        lines[i] = (line){&found.players[i], ps_pair_of(&found, &found.players[i], game)};
    ps_sort(lines, found.count, sizeof *lines, most_points_first);
    json_t *players = json_array();
    json_object_update_new(run->json, json_pack("{sI sI so}", "epoch", (json_int_t)epoch, "game_id",
                                                (json_int_t)game, "players", players));
    ps_say(run,
           "%s of game %" PRIu32 " in %s\n     points  minutes  days seen            player, other games\n",
           ps_counted(found.count, "player").text, game, ps_epoch_name(run, epoch).text);
    for (size_t i = 0; i < found.count; i++)
        ps_json_push(players, show_line(run, &found, lines[i], i < SHOWN_PLAYERS, &list));
    if (found.count > SHOWN_PLAYERS)
        ps_say(run, "  and %zu more, which --json and --save list\n", found.count - SHOWN_PLAYERS);
    status = ps_save_list(run, &list, error);
done:
    free(lines);
    ps_buffer_free(&list);
    ps_named_players_free(&found);
    return status;
}
