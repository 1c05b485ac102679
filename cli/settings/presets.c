#include "cli/settings/presets.h"

#include "base/memory.h"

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
    {[PS_INPUT_TIME] = "event_timestamp",
     [PS_INPUT_PLAYER] = "user_id",
     [PS_INPUT_PLAYER_FALLBACK] = "user_pseudo_id",
     [PS_INPUT_GAME] = "event_params.game_id",
     [PS_INPUT_DURATION] = "event_params.duration",
     [PS_INPUT_EVENT] = "event_name"},
};

const char *ps_preset_text(const ps_settings *settings, ps_setting id) {
    const char *value = NULL;
    if (ps_setting_given(settings, PS_INPUT_PRESET) && !ps_setting_given(settings, id))
        value = presets[ps_setting_choice(settings, PS_INPUT_PRESET)][id];
    return value ? value : ps_setting_text(settings, id);
}

void ps_preset_complete(const ps_settings *settings, ps_input *input) {
    enum { POSTHOG, SEGMENT, GAMEANALYTICS, PLAYFAB, GA4, NONE };
    const unsigned preset =
        ps_setting_given(settings, PS_INPUT_PRESET) ? ps_setting_choice(settings, PS_INPUT_PRESET) : NONE;
    input->gameless_events = ps_format(
        "%s",
        preset == POSTHOG ? "$*"
        : preset == GA4
            ? "first_visit,first_open,session_start,user_engagement,page_view,screen_view,scroll,click,file_"
              "download,view_search_results,form_*,video_*,app_*,os_update,ad_*,notification_*,firebase_*"
            : "");
    /* Segment's page, screen and identify calls have no event. */
    input->event_optional = preset == SEGMENT && !ps_setting_given(settings, PS_INPUT_EVENT);
    if (input->events.count == 0 && (preset == POSTHOG || preset == GA4 || input->event_optional))
        input->aliases[PS_EVENT] = ps_format("%s", presets[preset][PS_INPUT_EVENT]);
    if (preset != PLAYFAB)
        return;
    /* Data Connections has other names. Its Entity_Id differs from title to title, unlike the master account.
     */
    if (!ps_setting_given(settings, PS_INPUT_PLAYER))
        input->aliases[PS_PLAYER] = ps_format(
            "EntityLineage_master_player_account,EntityLineage.master_player_account,EntityId,Entity.Id");
    if (!ps_setting_given(settings, PS_INPUT_GAME))
        input->aliases[PS_GAME] = ps_format("TitleId,EntityLineage_title,EntityLineage.title");
    if (!ps_setting_given(settings, PS_INPUT_EVENT) && input->events.count > 0)
        input->aliases[PS_EVENT] = ps_format("EventName,FullName_Name,FullName.Name");
}

ps_settings ps_with_rule_preset(const ps_settings *settings) {
    static struct {
        ps_setting id;
        char value[8];
    } fair[] = {{PS_RULE_SHARE_MINUTES, "true"},
                {PS_RULE_CAP_MINUTES, "1440"},
                {PS_RULE_BUDGET_MINUTES, "120"},
                {PS_RULE_NEWCOMER_BPS, "2000"}};
    ps_settings merged = *settings;
    for (size_t i = 0; ps_setting_choice(settings, PS_RULE_PRESET) == 1 && i < PS_COUNT(fair); i++)
        if (!ps_setting_given(settings, fair[i].id))
            merged.values[fair[i].id] = fair[i].value;
    return merged;
}
