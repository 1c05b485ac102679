#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/memory.h"
#include "store/records/chain_state.h"
#include "store/records/generations.h"
#include "store/records/journal.h"
#include "workflow/night/night.h"

static ps_status store_schedule(ps_night *night, const ps_schedule *schedule, ps_error *error) {
    PS_TRY(ps_store_lock(night->run->store, NULL, error));
    ps_store_set_schedule(night->run->store, schedule);
    return ps_journal(night->run, schedule->first_epoch, "started", error,
                      "nightly settles from this epoch on");
}

ps_status ps_night_schedule(ps_night *night, ps_error *error) {
    ps_run_state *run = night->run;
    const ps_vault *vault = &night->chain.vault;
    int64_t current = ps_epoch_at(run->genesis, vault->timestamp);
    int64_t end =
        ps_epoch_at(run->genesis,
                    vault->timestamp - (int64_t)ps_setting_number(&run->settings, PS_NIGHTLY_GRACE_SECONDS));
    ps_schedule schedule = {0};
    PS_TRY(ps_store_schedule(run->store, &schedule, error));
    night->end_epoch = (uint32_t)PS_MAX(end, 0);
    night->first_epoch = schedule.started       ? schedule.first_epoch
                         : vault->settled_count ? vault->settled_epochs[vault->settled_count - 1] + 1
                                                : (uint32_t)PS_MAX(current - 1, 0);
    const char *chosen = ps_setting_text(&run->settings, PS_NIGHTLY_FIRST_EPOCH);
    if (*chosen && !ps_epoch_parse(run->genesis, chosen, &night->first_epoch))
        return ps_fail(error, PS_USAGE,
                       "nightly.first_epoch must be an epoch's number or a date such as 2025-12-24, not %s",
                       ps_quoted(ps_slice_of(chosen)).text);
    return schedule.started
               ? PS_OK
               : ps_store_finish(run->store,
                                 store_schedule(night, &(ps_schedule){true, night->first_epoch}, error),
                                 error);
}

ps_status ps_night_is_due(ps_night *night, uint32_t epoch, bool *due, ps_error *error) {
    PS_TRY(ps_store_epoch_status(night->run->store, &night->chain, epoch, &night->epoch_status, error));
    *due = epoch >= night->first_epoch && epoch < night->end_epoch &&
           night->epoch_status.stage < PS_STAGE_SETTLED && night->epoch_status.stage != PS_STAGE_SKIPPED;
    return PS_OK;
}

char *ps_night_path(const ps_night *night, ps_setting id, uint32_t epoch) {
    ps_buffer path = {0};
    ps_buffer_add_text(&path, "");
    for (ps_slice rest = ps_slice_of(ps_setting_text(&night->run->settings, id)); rest.size;) {
        size_t used = 1;
        if (ps_slice_starts(rest, "{epoch}")) {
            ps_buffer_printf(&path, "%u", epoch);
            used = strlen("{epoch}");
        } else if (ps_slice_starts(rest, "{date}")) {
            ps_buffer_add_text(&path, ps_date_text(ps_epoch_start(night->run->genesis, epoch)).text);
            used = strlen("{date}");
        } else {
            ps_buffer_add_char(&path, rest.data[0]);
        }
        rest = ps_slice_from(rest, used);
    }
    return path.data;
}

static ps_status await_file(const ps_night *night, ps_setting id, uint32_t epoch, ps_error *error) {
    char *path = ps_night_path(night, id, epoch);
    ps_status status = !*path || ps_path_exists(path) ? PS_OK
                                                      : ps_fail(error, PS_LATER, "it waits for %s (%s)", path,
                                                                ps_setting_specs[id].name);
    free(path);
    return status;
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
    const ps_settings *settings = &night->run->settings;
    if (ps_setting_given(settings, PS_NIGHTLY_WEIGHTS)) {
        PS_TRY(await_file(night, PS_NIGHTLY_WEIGHTS, epoch, error));
        return await_file(night, PS_NIGHTLY_READY_FILE, epoch, error);
    }
    uint64_t rows = 0;
    int64_t latest = 0, tail_seconds = (int64_t)ps_setting_number(settings, PS_NIGHTLY_TAIL_MINUTES) * 60;
    PS_TRY(survey(night->run->store, epoch, &rows, &latest, error));
    if (rows == 0)
        return ps_fail(error, PS_NOTHING, "no row starts in it. Check that the exporter is alive");
    if (ps_setting_given(settings, PS_NIGHTLY_READY_FILE))
        return await_file(night, PS_NIGHTLY_READY_FILE, epoch, error);
    if (tail_seconds && latest < ps_epoch_start(night->run->genesis, epoch + 1) - tail_seconds)
        return ps_fail(
            error, PS_LATER,
            "it waits for the rest of its telemetry: the latest row is from %s (nightly.tail_minutes)",
            ps_time_text(latest).text);
    return PS_OK;
}
