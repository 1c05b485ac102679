#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/memory.h"
#include "store/records/chain_state.h"
#include "store/records/generations.h"
#include "store/records/journal.h"
#include "workflow/night/night.h"
#include "workflow/night/steps.h"

static ps_status store_schedule(ps_night *night, const ps_schedule *schedule, ps_error *error) {
    PS_TRY(ps_store_lock(night->session->store, NULL, error));
    ps_store_set_schedule(night->session->store, schedule);
    return ps_journal(night->session, schedule->first_epoch, "started", error,
                      "nightly settles from this epoch on");
}

ps_status ps_night_schedule(ps_night *night, ps_error *error) {
    ps_session *session = night->session;
    ps_schedule schedule = {0};
    PS_TRY(ps_store_schedule(session->store, &schedule, error));
    night->range =
        ps_find_due_range(&night->chain.vault, session->genesis, night->options.grace_seconds, schedule);
    const char *chosen = night->options.first_epoch;
    if (*chosen && !ps_epoch_parse(session->genesis, chosen, &night->range.first))
        return ps_fail(error, PS_USAGE,
                       "nightly.first_epoch must be an epoch's number or a date such as 2025-12-24, not %s",
                       ps_quoted(ps_slice_of(chosen)).text);
    return schedule.started
               ? PS_OK
               : ps_store_finish(session->store,
                                 store_schedule(night, &(ps_schedule){true, night->range.first}, error),
                                 error);
}

ps_status ps_night_is_due(ps_night *night, uint32_t epoch, bool *due, ps_error *error) {
    PS_TRY(ps_store_epoch_status(night->session->store, &night->chain, epoch, &night->epoch_status, error));
    *due = ps_is_due(night->range, epoch, night->epoch_status.stage);
    return PS_OK;
}

char *ps_night_path(const ps_night *night, const char *pattern, uint32_t epoch) {
    ps_buffer path = {0};
    ps_buffer_add_text(&path, "");
    for (ps_slice rest = ps_slice_of(pattern); rest.size;) {
        size_t used = 1;
        if (ps_slice_starts(rest, "{epoch}")) {
            ps_buffer_printf(&path, "%u", epoch);
            used = strlen("{epoch}");
        } else if (ps_slice_starts(rest, "{date}")) {
            ps_buffer_add_text(&path, ps_date_text(ps_epoch_start(night->session->genesis, epoch)).text);
            used = strlen("{date}");
        } else {
            ps_buffer_add_char(&path, rest.data[0]);
        }
        rest = ps_slice_from(rest, used);
    }
    return path.data;
}

static ps_awaited_file look_for(const char *path) {
    return !*path ? PS_FILE_UNSET : ps_path_exists(path) ? PS_FILE_THERE : PS_FILE_MISSING;
}

/* The rows that start in the epoch, and the latest time of any row that has a part in it or in a later one.
 */
static ps_status survey(ps_store *store, uint32_t epoch, uint64_t *rows, int64_t *latest, ps_error *error) {
    ps_status status = PS_OK;
    for (ps_key key = {PS_RECORD_SOURCES, epoch, 0}; status == PS_OK && ps_store_seek(store, &key);
         key = (ps_key){key.kind, key.major + 1, 0}) {
        ps_sources sources = {0};
        status = ps_store_sources(store, (uint32_t)key.major, &sources, error);
        for (size_t i = 0; i < sources.count; i++) {
            *latest = PS_MAX(*latest, sources.items[i].facts.last_past_time);
            for (size_t hour = 0; key.major == epoch && hour < PS_EPOCH_HOURS; hour++)
                *rows += sources.items[i].rows_by_hour[hour];
        }
        ps_sources_free(&sources);
    }
    return status;
}

ps_status ps_night_check_ready(ps_night *night, uint32_t epoch, ps_error *error) {
    char *weights = ps_night_path(night, night->options.weights, epoch),
         *ready_file = ps_night_path(night, night->options.ready_file, epoch);
    ps_readiness_facts facts = {look_for(weights), look_for(ready_file),
                                .end_time = ps_epoch_start(night->session->genesis, epoch + 1),
                                .tail_minutes = night->options.tail_minutes};
    ps_status status;
    PS_CHECK(survey(night->session->store, epoch, &facts.rows, &facts.latest_time, error));
    switch (ps_judge_readiness(&facts)) {
    case PS_READY:
        break;
    case PS_AWAITS_WEIGHTS:
        status = ps_fail(error, PS_LATER, "it waits for %s (nightly.weights)", weights);
        break;
    case PS_AWAITS_ANY_ROW:
        status = ps_fail(error, PS_NOTHING, "no row starts in it. Check that the exporter is alive");
        break;
    case PS_AWAITS_READY_FILE:
        status = ps_fail(error, PS_LATER, "it waits for %s (nightly.ready_file)", ready_file);
        break;
    case PS_AWAITS_LAST_ROWS:
        status = ps_fail(
            error, PS_LATER,
            "it waits for the rest of its telemetry: the latest row is from %s (nightly.tail_minutes)",
            ps_time_text(facts.latest_time).text);
        break;
    }
done:
    free(weights);
    free(ready_file);
    return status;
}
