#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/memory.h"
#include "store/records/chain_state.h"
#include "store/records/generations.h"
#include "store/records/journal.h"
#include "workflow/chain/watch.h"
#include "workflow/night/night.h"
#include "workflow/night/steps.h"

static ps_status store_schedule(ps_night *night, const ps_schedule *schedule, ps_error *error) {
    PS_TRY(ps_store_lock(night->session->store, NULL, error));
    ps_store_set_schedule(night->session->store, schedule);
    PS_TRY(ps_start_watch(night->session, &night->chain, error));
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

int64_t ps_night_patience_ends(const ps_night *night, uint32_t epoch) {
    return ps_epoch_start(night->session->genesis, epoch + 1 + (uint32_t)night->options.empty_days);
}
