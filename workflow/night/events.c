/* What befalls single epochs in a night. */

#include "engine/cause.h"
#include "workflow/night/steps.h"

void ps_night_note_failure(ps_night *night, uint32_t epoch, uint64_t subject, const char *what,
                           const ps_error *failure) {
    const bool may_quote = failure->status == PS_BAD_INPUT || failure->status == PS_USAGE;
    char *text = may_quote ? ps_format("%s failed for %s. The run's own output has the details", what,
                                       failure->status == PS_USAGE ? "its settings" : "bad input")
                           : ps_format("%s failed: %s", what, failure->message);
    ps_incidents_add(&night->found, PS_EVENT_FAILED, epoch, subject, text);
    free(text);
}

static void note_incident(ps_night *night, ps_notice_kind kind, uint32_t epoch, const char *name,
                          const ps_error *failure) {
    char *text = ps_format("%s: %s", name, failure->message);
    if (kind == PS_NOTICE_REFUSED)
        ps_night_note_failure(night, epoch, 0, name, failure);
    else if (kind == PS_NOTICE_HELD)
        ps_incidents_add(&night->found, PS_EVENT_HELD, epoch, 0, text);
    else
        ps_incidents_add(&night->waits, PS_EVENT_WAITING, epoch, 0, text);
    free(text);
}

ps_status ps_night_absorb(ps_night *night, uint32_t epoch, ps_status status, ps_error *error) {
    static const char *const events[] = {
        [PS_NOTICE_HELD] = "held", [PS_NOTICE_WAITING] = "waiting", [PS_NOTICE_REFUSED] = "refused"};
    if (status == PS_OK || status == PS_FAILED || status == PS_USAGE)
        return status;
    const ps_error failure = *error;
    const ps_notice_kind kind = status != PS_LATER               ? PS_NOTICE_REFUSED
                                : failure.cause == PS_CAUSE_HELD ? PS_NOTICE_HELD
                                                                 : PS_NOTICE_WAITING;
    const ps_phrase name = epoch == PS_NO_EPOCH ? ps_phrase_of("harvest or claim")
                                                : ps_epoch_text(night->session->genesis, epoch);
    note_incident(night, kind, epoch, name.text, &failure);
    ps_tell(night->session, (ps_notice){kind, epoch, .text = failure.message});
    PS_TRY(ps_journal_alone(night->session, epoch, events[kind], failure.message, error));
    if (night->worst.status == PS_OK || (night->worst.status == PS_LATER && status != PS_LATER)) {
        night->worst = failure;
        ps_error_locate(&night->worst, "%s", name.text);
    }
    return PS_OK;
}
