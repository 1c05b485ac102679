#include "base/files.h"
#include "cli/commands.h"
#include "cli/settings/settings_file.h"

ps_status ps_command_init(ps_run_state *run, ps_error *error) {
    const char *path = ps_option_or(run, PS_OPT_CONFIG, PS_SETTINGS_FILE);
    if (ps_path_exists(path) && !ps_given(run, PS_OPT_FORCE))
        return ps_fail(error, PS_USAGE,
                       "%s is there already. Edit it, name another file with --config, or add --force", path);
    if (!ps_setting_given(&run->settings, PS_RULE_PRESET))
        PS_TRY(ps_settings_assign(&run->settings, "rule.preset=fair", error));
    ps_buffer text = {0};
    ps_settings_write(&run->settings, &text);
    ps_status status = ps_file_replace(path, ps_buffer_slice(&text), error);
    ps_buffer_free(&text);
    PS_TRY(status);
    ps_say(run, "Wrote %s. To see how your telemetry will be read: playshare ingest --dry-run FILE\n", path);
    ps_json_set(run->json, "path", ps_json_text(path));
    return PS_OK;
}
