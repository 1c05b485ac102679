#include "cli/settings/presets.h"

/* In the order of input.preset's choices. */
static const char *const presets[][PS_SETTINGS] = {
    {[PS_INPUT_TIME] = "timestamp",
     [PS_INPUT_PLAYER] = "distinct_id",
     [PS_INPUT_GAME] = "properties.game_id",
     [PS_INPUT_DURATION] = "properties.duration",
     [PS_INPUT_EVENT] = "event"},
    {[PS_INPUT_TIME] = "timestamp",
     [PS_INPUT_PLAYER] = "userId",
     [PS_INPUT_PLAYER_FALLBACK] = "anonymousId",
     [PS_INPUT_GAME] = "properties.game_id",
     [PS_INPUT_DURATION] = "properties.duration",
     [PS_INPUT_EVENT] = "event"},
    /* A session_end event comes at the session's end, and carries its length. */
    {[PS_INPUT_TIME] = "data.client_ts",
     [PS_INPUT_PLAYER] = "data.user_id",
     [PS_INPUT_GAME] = "game_id",
     [PS_INPUT_DURATION] = "data.length",
     [PS_INPUT_TIME_MARKS] = "end",
     [PS_INPUT_EVENT] = "data.category"},
    {[PS_INPUT_TIME] = "Timestamp",
     [PS_INPUT_PLAYER] = "EntityId",
     [PS_INPUT_GAME] = "TitleId",
     [PS_INPUT_EVENT] = "EventName"},
};

const char *ps_preset_text(const ps_settings *settings, ps_setting id) {
    const char *value = NULL;
    if (ps_setting_given(settings, PS_INPUT_PRESET) && !ps_setting_given(settings, id))
        value = presets[ps_setting_choice(settings, PS_INPUT_PRESET)][id];
    return value ? value : ps_setting_text(settings, id);
}
