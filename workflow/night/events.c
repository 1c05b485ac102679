#include "workflow/night/night.h"

#include "workflow/holds/holds.h"

void ps_night_tell(ps_night *night, uint32_t epoch, const char *state, const char *detail) {
    ps_run_state *run = night->run;
    ps_say(run, "%s: %s", epoch == PS_NO_EPOCH ? "harvest" : ps_epoch_name(run, epoch).text, state);
    ps_slice shown = ps_slice_of(detail);
    if (ps_slice_starts(shown, PS_HELD_MESSAGE))
        shown = ps_slice_from(shown, sizeof PS_HELD_MESSAGE - 1);
    else if (shown.size)
        ps_say(run, ": ");
    ps_add_printable(&run->text, shown, SIZE_MAX);
    ps_say(run, "\n");
    ps_json_push(json_object_get(run->json, "events"),
                 json_pack("{so ss so}", "epoch", epoch == PS_NO_EPOCH ? json_null() : ps_json_count(epoch),
                           "event", state, "detail", ps_json_text(detail)));
}

ps_status ps_night_absorb(ps_night *night, uint32_t epoch, ps_status status, ps_error *error) {
    if (status == PS_OK || status == PS_FAILED || status == PS_USAGE)
        return status;
    const char *state = status != PS_LATER                                              ? "refused"
                        : ps_slice_starts(ps_slice_of(error->message), PS_HELD_MESSAGE) ? "held"
                                                                                        : "waiting";
    ps_error cause = *error;
    ps_night_tell(night, epoch, state, cause.message);
    PS_TRY(ps_journal_alone(night->run, epoch, state, cause.message, error));
    if (night->worst.status == PS_OK || (night->worst.status == PS_LATER && status != PS_LATER)) {
        night->worst = cause;
        ps_error_locate(&night->worst, "%s",
                        epoch == PS_NO_EPOCH ? "harvest" : ps_epoch_name(night->run, epoch).text);
    }
    return PS_OK;
}
