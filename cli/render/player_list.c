#include "cli/render/player_list.h"

#include <string.h>

#include "base/files.h"

ps_status ps_check_list_target(const ps_run_state *run, ps_error *error) {
    const char *path = ps_option_or(run, PS_OPT_SAVE, NULL);
    if (path && ps_path_exists(path) && !ps_given(run, PS_OPT_FORCE))
        return ps_fail(error, PS_USAGE, "%s is there already. Name another file, or add --force", path);
    return PS_OK;
}

/* Quoted wherever the list's reader would otherwise take the id for something else. */
static void add_entry(ps_run_state *run, ps_buffer *list, const ps_buffer *id) {
    if (ps_player_fault(ps_buffer_slice(id))) {
        ps_advise(run, "the player %s has a control character, and cannot stand in a list",
                  ps_quoted(ps_buffer_slice(id)).text);
        return;
    }
    const char *quote = id->data[strcspn(id->data, "\"#,;=\xEF")] ? "\"" : "";
    ps_buffer_add_text(list, quote);
    for (const char *at = id->data; *at; at++)
        ps_buffer_printf(list, "%s%c", *at == '"' ? "\"" : "", *at);
    ps_buffer_printf(list, "%s\n", quote);
}

json_t *ps_list_player(ps_run_state *run, ps_buffer *list, ps_player player) {
    ps_buffer id = {0};
    ps_player_add_text(&id, player);
    if (ps_given(run, PS_OPT_SAVE))
        add_entry(run, list, &id);
    json_t *text = ps_json_text(id.data);
    ps_buffer_free(&id);
    return text;
}

ps_status ps_save_list(ps_run_state *run, const ps_buffer *list, ps_error *error) {
    const char *path = ps_option_or(run, PS_OPT_SAVE, NULL);
    if (!path)
        return PS_OK;
    PS_TRY(ps_file_replace_as(path, ps_buffer_slice(list), PS_PRIVATE_FILE, error));
    ps_say(run, "Wrote %s%s.\n", path, list->size ? "" : ", which is empty");
    return PS_OK;
}
