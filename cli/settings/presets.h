/* rule.preset, and input.preset: the fields of vendors' exports. docs/telemetry.md names the documentation
 * behind each. */
#ifndef PS_CLI_SETTINGS_PRESETS_H
#define PS_CLI_SETTINGS_PRESETS_H

#include "cli/settings/settings.h"
#include "ingest/job.h"

/* The setting's own value if it is given, else the preset's, else its default. */
const char *ps_preset_text(const ps_settings *settings, ps_setting id);

/* Adds what the preset knows besides the fields' names. */
void ps_preset_complete(const ps_settings *settings, ps_input *input);

/* The settings with rule.preset's in place of those that are not given. They borrow their values, and are not
 * freed. */
ps_settings ps_with_rule_preset(const ps_settings *settings);

#endif
