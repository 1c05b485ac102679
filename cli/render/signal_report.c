#include "cli/render/signal_report.h"

#include <inttypes.h>
#include <string.h>

#include "aggregate/signals.h"
#include "base/files.h"
#include "cli/render/advice.h"
#include "cli/render/player_list.h"
#include "cli/run.h"
#include "store/records/generations.h"
#include "workflow/inquiry/outliers.h"

enum { SHOWN_PLAYERS = 3 };

static ps_phrase describe(const ps_signal *signal) {
    ps_phrase players = ps_counted(signal->count, "player");
    if (signal->kind == PS_NEVER_STOPS)
        return ps_phrase_of("%s with 20 hours of play or more", players.text);
    if (signal->kind == PS_SAME_MINUTES)
        return ps_phrase_of("%s with the very same %" PRIu32 " minutes, in game %" PRIu32, players.text,
                            signal->minutes, signal->game);
    if (signal->kind != PS_CAPTIVE_GAME)
        return ps_phrase_of("%s %s give game %" PRIu32 " %u%% of its points, where %u%% is usual",
                            players.text,
                            signal->kind == PS_NEWCOMER_GAME ? "who are newcomers" : "who play little else",
                            signal->game, signal->part_bps / 100, signal->usual_bps / 100);
    return ps_phrase_of("%s of game %" PRIu32 ", nearly all that it has, who play nothing else", players.text,
                        signal->game);
}

static json_t *show_signal(ps_run_state *run, const ps_signal *signal, ps_buffer *list) {
    static const char *const kinds[] = {"never_stops", "same_minutes", "captive_game", "newcomer_game",
                                        "devoted_game"};
    json_t *players = json_array();
    ps_say(run, "%s\n", describe(signal).text);
    ps_buffer_printf(list, "# %s\n", describe(signal).text);
    for (size_t i = 0; i < signal->count; i++) {
        json_t *id = ps_list_player(run, list, signal->players[i]);
        if (i <= SHOWN_PLAYERS)
            ps_say(run, "  %s\n", i < SHOWN_PLAYERS ? ps_quoted(ps_json_slice(id)).text : "...");
        ps_json_push(players, id);
    }
    return json_pack("{ss so* so}", "kind", kinds[signal->kind], "game_id",
                     signal->kind == PS_NEVER_STOPS ? NULL : ps_json_count(signal->game), "players", players);
}

ps_status ps_report_signals(ps_run_state *run, uint32_t epoch, const ps_owner *owner, const ps_rule *rule,
                            const ps_vault *vault, ps_error *error) {
    ps_named_players named = {0};
    ps_advise_if_pruned(run, epoch);
    ps_blocks blocks = {0};
    ps_signals signals = {0};
    ps_buffer list = {0};
    json_t *found = json_array();
    ps_json_set(run->json, "signals", found);
    ps_status status;
    PS_CHECK(ps_store_blocks(run->session.store, epoch, PS_ALL_GENERATIONS, &blocks, error));
    ps_find_signals(&blocks, ps_store_seed(run->session.store), &signals);
    PS_CHECK(ps_name_players(run->session.store, epoch, rule, vault, &named, error));
    ps_find_outliers(&named, &signals);
    for (size_t i = 0; i < signals.count; i++)
        if (!owner->by_game || signals.items[i].kind == PS_NEVER_STOPS ||
            signals.items[i].game == owner->game)
            ps_json_push(found, show_signal(run, &signals.items[i], &list));
    ps_say(run, "%s in %s. Signals are hints, not proof, and change no weight.\n",
           ps_counted(json_array_size(found), "signal").text, ps_epoch_name(run, epoch).text);
    status = ps_save_list(run, &list, error);
done:
    ps_named_players_free(&named);

    ps_buffer_free(&list);
    ps_signals_free(&signals);
    ps_blocks_free(&blocks);
    return status;
}
