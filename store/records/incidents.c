#include "store/records/incidents.h"

#include <string.h>

static const ps_key incidents_key = {.kind = PS_RECORD_INCIDENTS};

const char *ps_event_name(ps_event event) {
    static const char *const names[PS_EVENTS] = {
        "held",    "waiting",    "settled",  "skipped", "failed", "late_rows", "foreign_settlement",
        "low_gas", "near_sweep", "unpayable"};
    return names[event];
}

ps_incident *ps_incidents_find(const ps_incidents *incidents, ps_event event, uint32_t epoch,
                               uint64_t subject) {
    for (size_t i = 0; i < incidents->count; i++) {
        ps_incident *item = &incidents->items[i];
        if (item->event == event && item->epoch == epoch && item->subject == subject && !item->over)
            return item;
    }
    return NULL;
}

void ps_incidents_add(ps_incidents *incidents, ps_event event, uint32_t epoch, uint64_t subject,
                      const char *text) {
    if (!ps_incidents_find(incidents, event, epoch, subject))
        *PS_APPEND(incidents->items, incidents->count) =
            (ps_incident){event, epoch, subject, .text = ps_format("%s", text)};
}

void ps_incidents_remove(ps_incidents *incidents, ps_incident *incident) {
    free(incident->text);
    memmove(incident, incident + 1,
            (size_t)(incidents->items + --incidents->count - incident) * sizeof *incident);
}

void ps_incidents_free(ps_incidents *incidents) {
    for (size_t i = 0; i < incidents->count; i++)
        free(incidents->items[i].text);
    free(incidents->items);
    *incidents = (ps_incidents){0};
}

static void incidents_codec(ps_codec *codec, void *record) {
    ps_incidents *incidents = record;
    PS_CODEC_ARRAY(codec, incidents->items, incidents->count);
    for (size_t i = 0; i < incidents->count; i++) {
        ps_incident *item = &incidents->items[i];
        item->event = ps_codec_choice(codec, item->event, PS_EVENTS);
        ps_codec_u32(codec, &item->epoch);
        ps_codec_u64(codec, &item->subject);
        ps_codec_text(codec, &item->text);
        ps_codec_bool(codec, &item->seen);
        ps_codec_bool(codec, &item->sent);
        ps_codec_bool(codec, &item->over);
    }
}

ps_status ps_store_incidents(ps_store *store, ps_incidents *incidents, ps_error *error) {
    return ps_store_read(store, incidents_key, incidents_codec, incidents, error);
}

void ps_store_set_incidents(ps_store *store, const ps_incidents *incidents) {
    if (incidents->count)
        ps_store_write(store, incidents_key, incidents_codec, incidents);
    else
        ps_store_delete(store, incidents_key);
}

/* Without a text, it ends the incident. */
static ps_status change(ps_store *store, ps_event event, uint32_t epoch, const char *text, ps_error *error) {
    if (!ps_store_has(store, (ps_key){.kind = PS_RECORD_SCHEDULE}))
        return PS_OK;
    ps_incidents incidents = {0};
    const ps_status status = ps_store_incidents(store, &incidents, error);
    ps_incident *known = ps_incidents_find(&incidents, event, epoch, 0);
    if (text)
        ps_incidents_add(&incidents, event, epoch, 0, text);
    else if (known)
        known->over = true;
    ps_store_set_incidents(store, &incidents);
    ps_incidents_free(&incidents);
    return status;
}

ps_status ps_store_raise(ps_store *store, ps_event event, uint32_t epoch, const char *text, ps_error *error) {
    return change(store, event, epoch, text, error);
}

ps_status ps_store_end_incident(ps_store *store, ps_event event, uint32_t epoch, ps_error *error) {
    return change(store, event, epoch, NULL, error);
}
