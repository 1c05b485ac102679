#include "cli/render/signal_report.h"

#include <inttypes.h>
#include <string.h>

#include "aggregate/signals.h"
#include "base/files.h"
#include "cli/render/advice.h"
#include "cli/run.h"
#include "store/records/generations.h"

enum { SHOWN_PLAYERS = 3 };

static ps_phrase describe(const ps_signal *signal) {
    ps_phrase players = ps_counted(signal->count, "player");
    if (signal->kind == PS_NEVER_STOPS)
        return ps_phrase_of("%s with 20 hours of play or more", players.text);
    if (signal->kind == PS_SAME_MINUTES)
        return ps_phrase_of("%s with the very same %" PRIu32 " minutes, in game %" PRIu32, players.text,
                            signal->minutes, signal->game);
    return ps_phrase_of("%s of game %" PRIu32 ", nearly all that it has, who play nothing else", players.text,
                        signal->game);
}

/* Quoted wherever the list's reader would otherwise take the id for something else. */
static void add_entry(ps_run_state *run, ps_buffer *list, const ps_buffer *id) {
    if (id->size != strcspn(id->data, "\r\n")) {
        ps_advise(run, "the player %s has a line break or a NUL, and cannot stand in a list",
                  ps_quoted(ps_buffer_slice(id)).text);
        return;
    }
    const char *quote = id->data[strcspn(id->data, "\"#,;=\x1A\xEF")] ? "\"" : "";
    ps_buffer_add_text(list, quote);
    for (const char *at = id->data; *at; at++)
        ps_buffer_printf(list, "%s%c", *at == '"' ? "\"" : "", *at);
    ps_buffer_printf(list, "%s\n", quote);
}

static json_t *show_signal(ps_run_state *run, const ps_signal *signal, ps_buffer *list) {
    static const char *const kinds[] = {"never_stops", "same_minutes", "captive_game"};
    json_t *players = json_array();
    ps_buffer id = {0};
    ps_say(run, "%s\n", describe(signal).text);
    ps_buffer_printf(list, "# %s\n", describe(signal).text);
    for (size_t i = 0; i < signal->count; i++) {
        ps_buffer_clear(&id);
        ps_player_add_text(&id, signal->players[i]);
        if (i <= SHOWN_PLAYERS)
            ps_say(run, "  %s\n", i < SHOWN_PLAYERS ? ps_quoted(ps_buffer_slice(&id)).text : "...");
        ps_json_push(players, ps_json_text(id.data));
        if (ps_given(run, PS_OPT_SAVE))
            add_entry(run, list, &id);
    }
    ps_buffer_free(&id);
    return json_pack("{ss so* so}", "kind", kinds[signal->kind], "game_id",
                     signal->kind == PS_NEVER_STOPS ? NULL : ps_json_count(signal->game), "players", players);
}

ps_status ps_report_signals(ps_run_state *run, uint32_t epoch, const ps_owner *owner, ps_error *error) {
    const char *path = ps_option_or(run, PS_OPT_SAVE, NULL);
    if (path && ps_path_exists(path) && !ps_given(run, PS_OPT_FORCE))
        return ps_fail(error, PS_USAGE, "%s is there already. Name another file, or add --force", path);
    ps_advise_if_pruned(run, epoch);
    ps_blocks blocks = {0};
    ps_signals signals = {0};
    ps_buffer list = {0};
    json_t *found = json_array();
    ps_json_set(run->json, "signals", found);
    ps_status status;
    PS_CHECK(ps_store_blocks(run->session.store, epoch, PS_ALL_GENERATIONS, &blocks, error));
    ps_find_signals(&blocks, ps_store_seed(run->session.store), &signals);
    for (size_t i = 0; i < signals.count; i++)
        if (!owner->by_game || signals.items[i].kind == PS_NEVER_STOPS ||
            signals.items[i].game == owner->game)
            ps_json_push(found, show_signal(run, &signals.items[i], &list));
    ps_say(run, "%s in %s. Signals are hints, not proof, and change no weight.\n",
           ps_counted(json_array_size(found), "signal").text, ps_epoch_name(run, epoch).text);
    if (path) {
        PS_CHECK(ps_file_replace_as(path, ps_buffer_slice(&list), PS_PRIVATE_FILE, error));
        ps_say(run, "Wrote %s%s.\n", path, list.size ? "" : ", which is empty");
    }
done:

    ps_buffer_free(&list);
    ps_signals_free(&signals);
    ps_blocks_free(&blocks);
    return status;
}
