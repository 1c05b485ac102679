#include <unistd.h>

/* Tells the operator of each incident once. One is stored before it is sent, and marked afterwards. */

#include "base/clock.h"
#include "base/files.h"
#include "workflow/night/steps.h"

/* More late rows for an epoch are no news within this time. */
enum { LATE_ROWS_EPOCHS = 90 };

/* Where the store cannot be used, this file in its folder keeps the failure from being sent each hour. */
#define FAILURE_SENT "failure-sent"

static bool is_over(ps_night *night, const ps_incident *incident) {
    ps_error ignored;
    bool due = true;
    if (incident->event == PS_EVENT_SETTLED || incident->event == PS_EVENT_SKIPPED)
        return true;
    if (!night->looked_round ||
        ps_incidents_find(&night->found, incident->event, incident->epoch, incident->subject))
        return false;
    switch (incident->event) {
    case PS_EVENT_HELD:
    case PS_EVENT_WAITING:
        /* One that only meets other trouble tonight is still the same incident. */
        return ps_night_is_due(night, incident->epoch, &due, &ignored) == PS_OK && !due;
    case PS_EVENT_LATE_ROWS:
        return incident->epoch + LATE_ROWS_EPOCHS < night->range.end;
    case PS_EVENT_UNPAYABLE:
        return night->tried_all_claims || !night->options.claim;
    case PS_EVENT_LOW_GAS:
        return night->gas_is_ample;
    default:
        return true;
    }
}

static void merge(ps_night *night, ps_incidents *stored) {
    for (size_t i = 0; i < night->found.count; i++) {
        const ps_incident *item = &night->found.items[i];
        ps_incidents_add(stored, item->event, item->epoch, item->subject, item->text);
    }
    for (size_t i = stored->count; i-- > 0;) {
        ps_incident *item = &stored->items[i];
        item->over = item->over || is_over(night, item);
        night->event_counts[item->event] += !item->seen || (!item->over && item->event != PS_EVENT_LATE_ROWS);
        item->seen = true;
        if (item->over && (item->sent || !*night->options.notify.command))
            ps_incidents_remove(stored, item);
    }
}

/* Merges in what the night found, or else marks `sent` as that. Leaves the result in `stored`. */
static ps_status update(ps_night *night, const ps_incident *sent, ps_incidents *stored, ps_error *error) {
    ps_store *store = night->session->store;
    ps_status status;
    PS_CHECK(ps_store_lock(store, NULL, error));
    PS_CHECK(ps_store_incidents(store, stored, error));
    if (!sent)
        merge(night, stored);
    for (size_t i = 0; sent && i < stored->count; i++) {
        ps_incident *item = &stored->items[i];
        if (item->sent || item->event != sent->event || item->epoch != sent->epoch ||
            item->subject != sent->subject)
            continue;
        item->sent = true;
        if (item->over)
            ps_incidents_remove(stored, item);
        break;
    }
    ps_store_set_incidents(store, stored);
done:
    return ps_store_finish(store, status, error);
}

static bool send(ps_night *night, const ps_incident *incident) {
    ps_buffer line = {0};
    ps_error error;
    ps_json_add(&line,
                json_pack("{ss so so}", "event", ps_event_name(incident->event), "epoch",
                          incident->epoch == PS_NO_EPOCH ? json_null() : ps_json_count(incident->epoch),
                          "text", ps_json_text(incident->text)),
                false);
    const bool sent =
        ps_program_run(night->options.notify, NULL, ps_buffer_slice(&line), NULL, &error) == PS_OK;
    if (!sent)
        ps_tell(night->session, (ps_notice){PS_NOTICE_NOT_NOTIFIED, incident->epoch, .text = error.message});
    ps_buffer_free(&line);
    return sent;
}

static ps_status send_stored(ps_night *night, const ps_incidents *stored, ps_error *error) {
    /* A program that hangs costs the night its time once, and not for each incident. */
    int64_t patience_ms = (int64_t)night->options.notify.timeout_seconds * 1000;
    for (size_t i = 0; i < stored->count && patience_ms > 0; i++) {
        const int64_t start_ms = ps_monotonic_ms();
        if (stored->items[i].sent)
            continue;
        if (!send(night, &stored->items[i])) {
            patience_ms -= ps_monotonic_ms() - start_ms;
            continue;
        }
        ps_incidents after = {0};
        const ps_status status = update(night, &stored->items[i], &after, error);
        ps_incidents_free(&after);
        PS_TRY(status);
    }
    return PS_OK;
}

void ps_night_notify(ps_night *night, const ps_error *failure) {
    const bool wanted = *night->options.notify.command;
    char *marker = ps_format("%s/" FAILURE_SENT, night->options.store_path);
    ps_incidents stored = {0};
    ps_error error;
    if (failure)
        ps_night_note_failure(night, PS_NO_EPOCH, failure->status, "the night", failure);
    ps_store *store = night->session->store;
    if (store && (wanted || ps_store_commit_number(store) > 0) &&
        update(night, NULL, &stored, &error) == PS_OK) {
        unlink(marker);
        if (wanted && send_stored(night, &stored, &error) != PS_OK)
            ps_tell(night->session, (ps_notice){PS_NOTICE_NOT_NOTIFIED, PS_NO_EPOCH, .text = error.message});
    } else if (night->found.count > 0) {
        const ps_incident *last = &night->found.items[night->found.count - 1];
        night->event_counts[last->event] = 1;
        if (wanted && !ps_path_exists(marker) && send(night, last))
            ps_file_write(marker, ps_slice_of(""), &error);
    }
    ps_incidents_free(&stored);
    free(marker);
}
